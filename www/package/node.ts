/** The entry for Node, whose `fetch` reads no files. */
import { readFile } from "node:fs/promises";
import { type Phiddle, type Source, load as loadFrom } from "./index.js";

export * from "./index.js";

/** Loads the core. By default it comes from `phiddle.wasm`, beside this file. */
export async function load(source: Source = new URL("phiddle.wasm", import.meta.url)): Promise<Phiddle> {
  return loadFrom(source instanceof URL && source.protocol === "file:" ? await readFile(source) : source);
}
