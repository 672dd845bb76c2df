/** Phiddle's core as an ES module. It only names the commands; `crates/core/src/commands` answers them. */
import { create } from "./core.js";
import type * as T from "./types.js";

export type * from "./types.js";

/** The core. Each call is synchronous, and keeps nothing for the next. */
export interface Phiddle {
  /** Says whether a module is valid, and if not, why. */
  verify(ir: string, options?: T.VerifyOptions): T.Verdict;
  /** Runs passes, and prints the module. */
  opt(ir: string, options?: T.PassOptions): T.Optimised;
  /** Draws control-flow graphs: one function as SVG, or any number as DOT. */
  cfg(ir: string, options?: T.CfgOptions): string;
  /** The coordinates of those graphs' blocks and edges. */
  layout(ir: string, options?: T.GraphOptions): T.Layout;
  /** Runs a function, and explains any undefined behaviour. */
  run(ir: string, options?: T.RunOptions): T.Run;
  /** Recurrences, trip counts, monotonicity and dependences. */
  loops(ir: string, options?: T.LoopsOptions): T.LoopsResult;
  /** Proves that the target refines the source, or finds a counterexample. */
  check(ir: string, options?: T.CheckOptions): T.Checked;
  /** Runs threads in every order, and looks for failed assertions, deadlocks and undefined behaviour. */
  explore(ir: string, options?: T.ExploreOptions): T.Explored;
  /** Shrinks a module while it keeps its error, its wrong pair or its undefined behaviour. */
  reduce(ir: string, options?: T.ReduceOptions): T.Reduced;
  /** A C header for the named types and the external functions. */
  header(ir: string, options?: T.ReadOptions): string;
  /** A link that opens a text in the page. The text need not be valid. */
  link(ir: string, options: T.LinkOptions): string;
  /** What a link holds. */
  decodeLink(url: string): T.Playground;
  /** Every pass. */
  passes(): T.PassInfo[];
}

/** The WebAssembly file: where to fetch it, its bytes, or its compiled form. */
export type Source = string | URL | BufferSource | WebAssembly.Module;

/** A call that has no answer: its options are wrong, or it needs valid IR. */
export class PhiddleError extends Error {
  override readonly name = "PhiddleError";

  constructor(
    message: string,
    /** What is wrong with the IR, if that is the cause. */
    readonly diagnostics: T.Diagnostic[] = [],
  ) {
    super(message);
  }
}

async function compile(source: Source): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  const response = await fetch(source);
  if (!response.ok) throw new PhiddleError(`cannot load ${response.url}: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Loads the core. By default it comes from `phiddle.wasm`, beside this file. */
export async function load(source: Source = new URL("phiddle.wasm", import.meta.url)): Promise<Phiddle> {
  const module = await compile(source);
  let core = create();
  await core({ module_or_path: module });

  // Encoding into memory that was used before is five times as fast as into new. A UTF-16 unit takes at most 3 bytes.
  let scratch = new Uint8Array();
  function utf8(text: string): Uint8Array {
    if (scratch.length < 3 * text.length) scratch = new Uint8Array(3 * text.length);
    return scratch.subarray(0, new TextEncoder().encodeInto(text, scratch).written);
  }

  function answer(command: string, text: string, options: string): string {
    try {
      return core.call(command, utf8(text), options);
    } catch (error) {
      // A trap, as when memory runs out, leaves the instance in no state for another call.
      core = create();
      core.initSync({ module });
      throw error;
    }
  }

  function call(command: string, text: unknown, options: object = {}): never {
    if (typeof text !== "string") throw new TypeError(`${command} takes a string first, not ${typeof text}`);
    const reply = JSON.parse(answer(command, text, JSON.stringify(options))) as
      | { value: never }
      | { error: string; diagnostics: T.Diagnostic[] };
    if ("error" in reply) throw new PhiddleError(reply.error, reply.diagnostics);
    return reply.value;
  }

  // Numbers cross as text, since an integer of the IR may need more than 53 bits.
  const spelt = (set: T.LoopsOptions["set"] = {}) =>
    Object.fromEntries(Object.entries(set).map(([name, value]) => [name, String(value)]));

  return {
    verify: (ir, options) => call("verify", ir, options),
    opt: (ir, options) => call("opt", ir, options),
    cfg: (ir, options) => call("cfg", ir, options),
    layout: (ir, options) => call("layout", ir, options),
    run: (ir, options) => call("run", ir, { ...options, arguments: options?.arguments?.map(String) }),
    loops: (ir, options) => call("loops", ir, { ...options, set: spelt(options?.set) }),
    check: (ir, options) => call("check", ir, options),
    explore: (ir, options) => call("explore", ir, options),
    reduce: (ir, options) => call("reduce", ir, { ...options, arguments: options?.arguments?.map(String) }),
    header: (ir, options) => call("header", ir, options),
    link: (ir, options) => call("link", ir, options),
    decodeLink: (url) => call("decodeLink", url),
    passes: () => call("passes", ""),
  };
}
