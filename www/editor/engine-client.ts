/** The page's side of LLVM's worker: consent, progress, and one invocation at a time. */
import { type EngineMessage, type Invocation, type Manifest, type ToolOutput, getCacheName } from "../engine/messages";
import { createButton, createElement } from "./elements";

/** `tools/bundle.ts` defines it. */
declare const MANIFEST: Manifest;

const TIMEOUT_MS = 60_000;
/** How long a superseded run may delay the next. Ending it costs a new compilation of the engine. */
const SUPERSEDED_TIMEOUT_MS = 8000;

interface Request {
  invocation: Invocation;
  resolve(output?: ToolOutput): void;
}

const site = new URL(".", document.baseURI);
const parts = Object.values(MANIFEST.files).flat();
const downloadSize = parts.reduce((total, { size }) => total + size, 0);
const formatMegabytes = (byteCount: number): string => `${Math.round(byteCount / 1e6)} MB`;

let worker: Worker | undefined;
/** The request that the worker has. It stays here after it is superseded, until the worker is free. */
let active: (Request & { startTime?: number }) | undefined;
let queued: Request | undefined;
let timer: number | undefined;
let hasConsent = false;
/** Whether the notice waits for the user. */
let isPrompting = false;
let loadedByteCount = 0;

async function isCached(): Promise<boolean> {
  try {
    const cache = await caches.open(getCacheName(site));
    const responses = await Promise.all(parts.map(({ path }) => cache.match(new URL(path, site))));
    return responses.every(Boolean);
  } catch {
    return false;
  }
}

function showNotice(className: string, ...children: (Node | string)[]): void {
  const notice = createElement("div", `notice ${className}`, ...children);
  notice.role = "status";
  document.querySelector("#llvm")?.replaceChildren(...(children.length > 0 ? [notice] : []));
}

function promptForDownload(problem?: string): void {
  const button = createButton("button primary", problem ? "Try again" : `Download LLVM (${formatMegabytes(downloadSize)})`, () => {
    [hasConsent, isPrompting] = [true, false];
    void startNext();
  });
  button.dataset.testid = "load-llvm";
  const licences = Object.assign(createElement("a", "", "Licences"), { href: "llvm/licences.txt", target: "_blank" });
  const offer = "This needs Clang and LLVM. They are downloaded once from this site, run in your browser, and then work offline. ";
  showNotice(problem ? "trouble" : "", createElement("span", "", ...(problem ? [problem] : [offer, licences])), button);
  isPrompting = true;
}

function showProgress(): void {
  const progress = Object.assign(createElement("progress", ""), { max: downloadSize, value: loadedByteCount, ariaLabel: "Loading LLVM" });
  const cancel = createButton("button", "Cancel", () => {
    hasConsent = false;
    abortLoading();
  });
  showNotice("", createElement("span", "", `Loading LLVM (${formatMegabytes(downloadSize)})`), progress, cancel);
}

function stopWorker(): void {
  clearTimeout(timer);
  worker?.terminate();
  [worker, active] = [undefined, undefined];
}

/** Keeps the latest request for when the user agrees again. */
function abortLoading(problem?: string): void {
  queued ??= active;
  stopWorker();
  promptForDownload(problem);
}

function finishRun(output: ToolOutput): void {
  clearTimeout(timer);
  active?.resolve(output);
  active = undefined;
  void startNext();
}

function failRun(reason: string): void {
  const request = active;
  stopWorker();
  request?.resolve({ isSuccess: false, stdout: new Uint8Array(), stderr: new TextEncoder().encode(`error: ${reason}`) });
  void startNext();
}

function scheduleTimeout(): void {
  if (active?.startTime === undefined) return;
  clearTimeout(timer);
  const delay = active.startTime + (queued ? SUPERSEDED_TIMEOUT_MS : TIMEOUT_MS) - performance.now();
  timer = setTimeout(failRun, delay, `LLVM did not finish in ${TIMEOUT_MS / 1000} seconds`);
}

function handleMessage({ data }: MessageEvent<EngineMessage>): void {
  if (data.kind === "progress") {
    loadedByteCount += data.byteCount;
    document.querySelector("#llvm progress")?.setAttribute("value", String(loadedByteCount));
  } else if (data.kind === "running") {
    showNotice("");
    if (active) active.startTime = performance.now();
    scheduleTimeout();
  } else if (data.kind === "output") {
    finishRun(data.output);
  } else {
    abortLoading(`LLVM could not be loaded: ${data.reason}. Your work is safe.`);
  }
}

function startWorker(): Worker {
  const started = new Worker(new URL(MANIFEST.workerPath, site), { type: "module" });
  // A message that was posted before a worker was terminated may still arrive.
  started.addEventListener("message", (event: MessageEvent<EngineMessage>) => {
    if (started === worker) handleMessage(event);
  });
  started.addEventListener("error", (event) => {
    event.preventDefault();
    if (active?.startTime === undefined) abortLoading("LLVM could not be loaded. Check the connection. Your work is safe.");
    else failRun("LLVM's worker stopped");
  });
  loadedByteCount = 0;
  showProgress();
  return started;
}

async function startNext(): Promise<void> {
  hasConsent ||= await isCached();
  if (active || !queued || isPrompting) return;
  if (!hasConsent) {
    promptForDownload();
    return;
  }
  [active, queued] = [queued, undefined];
  (worker ??= startWorker()).postMessage(active.invocation);
}

/** Supersedes any earlier call, which then gives `undefined`. Without `invocation`, it does nothing else. */
export function runLlvm(invocation?: Invocation): Promise<ToolOutput | undefined> {
  return new Promise((resolve) => {
    active?.resolve();
    queued?.resolve();
    queued = invocation && { invocation, resolve };
    if (!queued) {
      resolve(undefined);
      if (isPrompting) showNotice("");
      isPrompting = false;
    }
    scheduleTimeout();
    void startNext();
  });
}
