//! Bitcode to text.

use phiddle_protocol::llvm::Invocation;

use crate::toolchain::{ToolError, Toolchain, run_checked};

const FILE_NAME: &str = "input.bc";

/// A triple that the engine accepts and that no real module has.
const PROBE_TRIPLE: &str = "wasm32-phiddle-unknown";

/// The text of the module in `bitcode`.
pub fn disassemble(bitcode: &[u8], toolchain: &dyn Toolchain) -> Result<String, ToolError> {
    let run = |arguments: &[&str], file_name: &str| {
        let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
        run_checked(toolchain, Invocation { arguments, file_name: file_name.to_owned(), input: bitcode.to_vec() })
    };
    if toolchain.is_native() {
        return Ok(run(&["llvm-dis", "-o", "-", "-"], "-")?.stdout.clone());
    }
    let run_clang = |triple: &str, rest: &[&str]| {
        let common = ["clang", "-cc1", "-triple", triple, "-emit-llvm", "-disable-llvm-passes", "-o", "-"];
        run(&[&common, rest].concat(), FILE_NAME)
    };
    // Clang replaces a module's triple with its own. Only the warning of its linker names the original.
    let probe = run_clang(PROBE_TRIPLE, &["-mlink-bitcode-file", FILE_NAME, "-x", "c", "-"])?;
    let original = probe.stderr.split_once(&format!("target triples: '{FILE_NAME}' is '"));
    let original = original.and_then(|parts| parts.1.split_once("' whereas ")).map(|parts| parts.0);
    let text = &run_clang(PROBE_TRIPLE, &[FILE_NAME])?.stdout;
    let line = original.map_or_else(String::new, |triple| format!("target triple = \"{triple}\"\n"));
    Ok(text.replacen(&format!("target triple = \"{PROBE_TRIPLE}\"\n"), &line, 1))
}
