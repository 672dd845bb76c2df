/** Loads the engine's files from the cache, or else from the site. */
import { type Manifest, type Part, getCacheName } from "./messages";

/** `tools/engine.ts` defines it. */
declare const MANIFEST: Manifest;

const site = new URL("..", location.href);
const nativeFetch = fetch;

/** A site without TLS has no cache, and then downloads at each visit. */
const openCache = async (): Promise<Cache | undefined> => {
  try {
    return await caches.open(getCacheName(site));
  } catch {
    return undefined;
  }
};

async function loadPart({ path, size }: Part, reportProgress: (byteCount: number) => void): Promise<Blob> {
  const [url, cache] = [new URL(path, site), await openCache()];
  const cached = await cache?.match(url);
  if (cached) {
    reportProgress(size);
    return cached.blob();
  }
  const response = await nativeFetch(url);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status} for ${path}`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      reportProgress(chunk.length);
      controller.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body.pipeThrough(counter)).blob();
  if (blob.size !== size) throw new Error(`${path} has ${blob.size} bytes, not ${size}`);
  // Where the storage is full, LLVM still works until the page is closed.
  await cache?.put(url, new Response(blob)).catch(() => undefined);
  return blob;
}

/** The decompressed content of `parts`. */
export async function loadFile(parts: Part[], reportProgress: (byteCount: number) => void): Promise<Response> {
  const blobs = await Promise.all(parts.map((part) => loadPart(part, reportProgress)));
  const stream = new Blob(blobs).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "content-type": "application/wasm" } });
}

/** Makes `fetch` give the package its files, for which it has no option. Call it before the package is evaluated. */
export function interceptFetch(reportProgress: (byteCount: number) => void): void {
  globalThis.fetch = async (resource) => {
    const name = (resource instanceof Request ? resource.url : String(resource)).replace(/.*\//, "");
    const parts = MANIFEST.files[name];
    if (!parts) throw new Error(`the engine has no file ${name}`);
    return loadFile(parts, reportProgress);
  };
}

export const loadCppHeaders = (reportProgress: (byteCount: number) => void): Promise<Response> =>
  loadFile(MANIFEST.cppHeaders, reportProgress);

/** Deletes the cached parts of other versions of the engine. */
export async function deleteOutdatedParts(): Promise<void> {
  const cache = await openCache();
  const current = [...Object.values(MANIFEST.files), MANIFEST.cppHeaders].flat().map(({ path }) => new URL(path, site).href);
  for (const request of (await cache?.keys()) ?? []) {
    if (!current.includes(request.url)) await cache?.delete(request);
  }
}
