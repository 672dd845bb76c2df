/** LLVM's worker. Its WebAssembly is compiled once; each run gets a new instance and a new file system in memory. */
import type { Tree } from "@yowasp/clang";
import { parseTar } from "nanotar";
import type { EngineMessage, Invocation, ToolOutput } from "./messages";
import { deleteOutdatedParts, interceptFetch, loadCppHeaders } from "./parts";

const MAX_OUTPUT_BYTES = 64 << 20;
const CPP_INCLUDE_OPTIONS = ["-isystem", "/cpp/wasm32-wasip1/c++/v1", "-isystem", "/cpp/c++/v1"];

const post = (message: EngineMessage): void => {
  postMessage(message);
};

const reportProgress = (byteCount: number): void => {
  post({ kind: "progress", byteCount });
};

type Engine = typeof import("@yowasp/clang");

let engine: Engine | undefined;
let cppHeaders: Tree | undefined;
/** The last output of the driver, which depends on its arguments alone. Skipping the driver saves a third of a compilation. */
let lastDriverRun: { key: string; output: ToolOutput } | undefined;

async function loadEngine(): Promise<Engine> {
  interceptFetch(reportProgress);
  const loaded = await import("@yowasp/clang");
  await loaded.runLLVM(undefined, {}, { fetchProgress: () => undefined });
  await deleteOutdatedParts();
  return loaded;
}

function buildTree(tar: ArrayBuffer): Tree {
  const root: Tree = {};
  for (const { name, data = new Uint8Array() } of parseTar(tar)) {
    const segments = name.split("/");
    const fileName = segments.pop() ?? "";
    segments.reduce((directory, segment) => (directory[segment] ??= {}) as Tree, root)[fileName] = data;
  }
  return root;
}

async function runTool({ runLLVM, Exit }: Engine, args: string[], files: Tree): Promise<ToolOutput> {
  const chunks: Record<"stdout" | "stderr", Uint8Array<ArrayBuffer>[]> = { stdout: [], stderr: [] };
  let byteCount = 0;
  const createSink = (stream: keyof typeof chunks) => (bytes: Uint8Array | null) => {
    byteCount += bytes?.length ?? 0;
    if (byteCount > MAX_OUTPUT_BYTES) throw new Error(`it printed more than ${MAX_OUTPUT_BYTES >> 20} MiB`);
    if (bytes) chunks[stream].push(bytes.slice());
  };
  let isSuccess = true;
  try {
    await runLLVM(args, files, { stdin: () => null, stdout: createSink("stdout"), stderr: createSink("stderr"), decodeASCII: false });
  } catch (error) {
    isSuccess = false;
    // Anything else is a trap or a stack overflow, which ends only this instance.
    if (!(error instanceof Exit)) chunks.stderr.push(new TextEncoder().encode(`\nerror: LLVM stopped: ${String(error)}\n`));
  }
  return { isSuccess, stdout: concatenate(chunks.stdout), stderr: concatenate(chunks.stderr) };
}

function concatenate(chunks: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** WASI cannot start a process, so the driver only prints its `-cc1` command, which is then run. */
async function runDriver(loaded: Engine, args: string[], files: Tree): Promise<ToolOutput> {
  const key = JSON.stringify(args);
  if (lastDriverRun?.key !== key) lastDriverRun = { key, output: await runTool(loaded, [...args, "-###"], files) };
  const lines = new TextDecoder().decode(lastDriverRun.output.stderr).split("\n");
  const command = lines.find((line) => line.includes(' "-cc1" '));
  if (!lastDriverRun.output.isSuccess || !command) return { ...lastDriverRun.output, isSuccess: false };
  const words = Array.from(command.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, word = ""]) => word.replace(/\\(.)/g, "$1"));
  const output = await runTool(loaded, words.slice(words.indexOf("-cc1") - 1), files);
  const warnings = lines.filter((line) => line.startsWith("clang: warning: ")).map((line) => `${line}\n`);
  return { ...output, stderr: concatenate([new TextEncoder().encode(warnings.join("")), output.stderr]) };
}

async function handleInvocation({ arguments: args, fileName, input }: Invocation): Promise<void> {
  const files: Tree = { [fileName]: input };
  const isCpp = args.includes("c++");
  try {
    engine ??= await loadEngine();
    if (isCpp) files.cpp = cppHeaders ??= buildTree(await (await loadCppHeaders(reportProgress)).arrayBuffer());
  } catch (error) {
    post({ kind: "unavailable", reason: error instanceof Error ? error.message : String(error) });
    return;
  }
  post({ kind: "running" });
  const run = args.includes("-cc1") ? runTool : runDriver;
  post({ kind: "output", output: await run(engine, isCpp ? [...args, ...CPP_INCLUDE_OPTIONS] : args, files) });
}

addEventListener("message", (event: MessageEvent<Invocation>) => void handleInvocation(event.data));
