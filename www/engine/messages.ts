/** What the page and LLVM's worker exchange, and the list of the engine's files. */

/** One run of Clang. See `crates/protocol/src/llvm.rs`. */
export interface Invocation {
  arguments: string[];
  fileName: string;
  input: Uint8Array;
}

export interface ToolOutput {
  isSuccess: boolean;
  stdout: Uint8Array;
  stderr: Uint8Array;
}

export type EngineMessage =
  | { kind: "progress"; byteCount: number }
  /** Everything that the invocation needs is loaded. */
  | { kind: "running" }
  | { kind: "output"; output: ToolOutput }
  | { kind: "unavailable"; reason: string };

/** A piece of a gzipped file. Its path is relative to the site. */
export interface Part {
  path: string;
  size: number;
}

export interface Manifest {
  workerPath: string;
  /** The parts of each file that the package fetches. */
  files: Record<string, Part[]>;
  cppHeaders: Part[];
}

/** Caches belong to the origin, which other sites may share. The service worker deletes only names that start otherwise. */
export const getCacheName = (site: URL): string => `phiddle-llvm ${site.href}`;
