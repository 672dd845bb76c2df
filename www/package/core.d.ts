/** wasm-bindgen's glue, which `cargo xtask npm` wraps in a function so that there can be several instances. */

interface Core {
  (source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(source: { module: WebAssembly.Module }): unknown;
  call(command: string, text: Uint8Array, options: string): string;
}

export function create(): Core;
