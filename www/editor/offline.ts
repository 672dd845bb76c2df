/** The page's side of `offline/service-worker.ts`. */

async function register(build: string, outdated: () => void): Promise<void> {
  const workers = navigator.serviceWorker;
  const report = () => workers.controller?.postMessage(build);
  workers.addEventListener("controllerchange", report);
  workers.onmessage = outdated;
  report();
  const registration = await workers.register("service-worker.js", { updateViaCache: "none" });
  // Browsers look for an update only when a page loads, and a tab may stay open for weeks.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) registration.update().catch(() => undefined);
  });
}

/** Has the site stored for offline use, and calls `outdated` once a reload would bring another build. */
export function keepOffline(outdated: () => void): void {
  const build = document.querySelector<HTMLMetaElement>("meta[name=phiddle-build]")?.content;
  // A frame stores nothing for a visitor of another site. Where service workers are refused, the page works online.
  if (build && window.top === window) register(build, outdated).catch(() => undefined);
}
