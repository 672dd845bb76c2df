//! The core as the npm package's WebAssembly. `www/package/index.ts` gives each command its name and its types.

use phiddle_core::commands::call_json;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Date;

/// Runs a command, as [`call_json`] does. The text comes as UTF-8, since wasm-bindgen would copy a string one character
/// at a time.
#[wasm_bindgen]
pub fn call(command: &str, text: &[u8], options: &str) -> String {
    call_json(command, str::from_utf8(text).unwrap_throw(), options, &|| Date::now() / 1000.0)
}

fn main() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}
