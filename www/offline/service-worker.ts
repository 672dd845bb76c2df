/**
 * Keeps the site for offline use.
 *
 * A build is stored whole or not at all, and only then takes over. Pages opened from then on are of that build, and
 * pages that were open go on finding the files of theirs, whose names hold their hashes.
 */

declare const self: ServiceWorkerGlobalScope;
/** The build's name, and each of its files with its hash. `crates/xtask/src/stamp.rs` writes it. */
declare const BUILD: { name: string; files: Record<string, string> };

const { scope } = self.registration;
/** Caches belong to the origin, which other sites may share. */
const PREFIX = `phiddle ${scope} `;
const CACHE = PREFIX + BUILD.name;

/** The hashes refuse a host that is halfway through a deployment. The browser then tries again at the next visit. */
async function store(): Promise<void> {
  const cache = await caches.open(CACHE);
  if (await cache.match(scope)) return;
  const files = Object.entries(BUILD.files);
  await cache.addAll(files.map(([name, integrity]) => new Request(name, { integrity, cache: "no-cache" })));
}

async function builds(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX));
}

async function find(request: Request): Promise<Response | undefined> {
  const path = request.url.replace(/[?#].*/, "");
  const isPage = path === scope || path === `${scope}index.html`;
  for (const cacheName of isPage ? [CACHE] : [CACHE, ...(await builds())]) {
    const found = await caches.match(isPage ? scope : path, { cacheName, ignoreVary: true });
    if (found) return found;
  }
  return undefined;
}

/** Deletes the other builds if the page that reported, which is of this one, is the only page. */
async function tidy(): Promise<void> {
  const pages = (await self.clients.matchAll({ includeUncontrolled: true })).filter(({ url }) => url.startsWith(scope));
  const others = (await builds()).filter((name) => name !== CACHE);
  if (pages.length === 1 && !self.registration.installing && !self.registration.waiting) {
    await Promise.all(others.map((name) => caches.delete(name)));
  }
}

self.addEventListener("install", (event) => {
  event.waitUntil(store().then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  event.waitUntil(self.clients.claim());
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(scope)) return;
  const stored = find(request).catch(() => undefined);
  event.respondWith(stored.then((found) => found ?? fetch(request)));
});

// A page reports its build. Storing again mends a cache that another site of the origin has deleted.
self.addEventListener("message", (event) => {
  if (event.data === BUILD.name) event.waitUntil(store().then(tidy));
  else event.source?.postMessage("outdated");
});

export {};
