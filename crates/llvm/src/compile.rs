//! C and C++ to IR.

use phiddle_protocol::SourceFile;
use phiddle_protocol::llvm::Invocation;
use phiddle_text::{Diagnostic, Printer, Source};

use crate::clang_diagnostics::parse_diagnostics;
use crate::line_table::LineTable;
use crate::toolchain::{ToolError, Toolchain};

/// The name of the source file in the engine.
pub const SOURCE_FILE_NAME: &str = "source";

/// The longest source file that the page compiles.
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// The starts of the flags that the page accepts. A link supplies them, so none may pass arguments through to another tool.
const ALLOWED_FLAGS: [&str; 15] = [
    "-O",
    "-g",
    "-std=",
    "-D",
    "-U",
    "-W",
    "-w",
    "-f",
    "-m",
    "--target=",
    "-pthread",
    "-pedantic",
    "-ansi",
    "-nostdinc",
    "-trigraphs",
];

/// The starts of those among them that do, or that name a file, or that change what Clang prints.
const FORBIDDEN_FLAGS: [&str; 16] = [
    "-mllvm",
    "-mmlir",
    "-Wa,",
    "-Wl,",
    "-Wp,",
    "-fplugin",
    "-fpass-plugin",
    "-fsyntax-only",
    "-fdiagnostics",
    "-fcolor",
    "-fno-caret",
    "-fno-show",
    "-fmodule",
    "-fmessage-length",
    "-fdriver-only",
    "-gen",
];

/// What Clang made of a source file.
pub struct CompileOutput {
    /// Its diagnostics, with spans in the source file.
    pub diagnostics: Vec<Diagnostic>,
    /// Unless there are errors: the IR, and the positions of its instructions as [`LineTable::parse`] takes them.
    pub ir: Option<(String, String)>,
}

/// Whether `flags` ask for debug information.
fn has_debug_flag(flags: &[String]) -> bool {
    flags.iter().rfind(|flag| flag.starts_with("-g") && !flag.starts_with("-gno")).is_some_and(|flag| flag != "-g0")
}

/// The call that prints the IR of `file_name`, and whether its line tables are only Phiddle's addition.
///
/// Unless `flags` have an `-O` option, the IR is what `-O2`'s passes would be given: it has alias and lifetime information,
/// and neither `optnone` nor `noinline`.
pub fn create_clang_arguments(language: &str, flags: &[String], file_name: &str) -> (Vec<String>, bool) {
    let mut arguments = vec!["clang", "-S", "-emit-llvm", "-fno-discard-value-names"];
    if !flags.iter().any(|flag| flag.starts_with("-O")) {
        arguments.extend(["-O2", "-Xclang", "-disable-llvm-passes"]);
    }
    arguments.extend(flags.iter().map(String::as_str));
    let adds_line_tables = !has_debug_flag(flags);
    arguments.extend(adds_line_tables.then_some("-gline-tables-only"));
    arguments.extend(["-o", "-", "-x", language, file_name]);
    (arguments.into_iter().map(str::to_owned).collect(), adds_line_tables)
}

/// `ir` without its line tables, and the positions in `file_name` that they gave, as [`LineTable::parse`] takes them.
pub fn remove_line_tables(ir: &str, file_name: &str) -> Result<(String, String), ToolError> {
    let mut source = Source::new(ir.into());
    if let Some(error) = source.diagnostics().into_iter().find(Diagnostic::is_error) {
        return Err(ToolError::Failed(format!("Clang's output cannot be parsed: {}", error.message)));
    }
    let mut module = source.module().clone();
    let table = LineTable::extract(&mut source.ctx, &mut module, file_name);
    Ok((Printer::new(&source.ctx, &module).module_text(), table.format(&module)))
}

fn split_flags(text: &str) -> Result<Vec<String>, ToolError> {
    let flags =
        shlex::split(text).ok_or_else(|| ToolError::Unavailable("A quote in the flags is never closed.".into()))?;
    let has_prefix = |flag: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| flag.starts_with(prefix));
    // `-D` alone would take the next argument as its value.
    let is_allowed = |flag: &String| {
        has_prefix(flag, &ALLOWED_FLAGS)
            && !has_prefix(flag, &FORBIDDEN_FLAGS)
            && !matches!(&**flag, "-D" | "-U")
            && !flag.contains(char::is_control)
    };
    match flags.iter().find(|flag| !is_allowed(flag)) {
        Some(flag) => Err(ToolError::Unavailable(format!(
            "The page does not take the flag `{flag}`. It takes `-O`, `-g`, `-std=`, `-DNAME`, `-UNAME`, `--target=`, \
             `-pthread`, and most of `-W`, `-f` and `-m`."
        ))),
        None => Ok(flags),
    }
}

/// Compiles `source` with the engine. Its lines must end in line feeds.
pub fn compile(source: &SourceFile, toolchain: &dyn Toolchain) -> Result<CompileOutput, ToolError> {
    if !["c", "c++"].contains(&&*source.language) {
        return Err(ToolError::Unavailable(format!("The language is `c` or `c++`, not `{}`.", source.language)));
    } else if source.text.len() > MAX_SOURCE_BYTES {
        return Err(ToolError::Unavailable(format!("The source is longer than {} MiB.", MAX_SOURCE_BYTES >> 20)));
    }
    let own_flags = split_flags(&source.flags)?;
    let mut flags =
        vec!["-fdiagnostics-print-source-range-info", "-fdiagnostics-parseable-fixits", "-fvisibility=default"];
    // Without vector instructions, the vectorizer has nothing to do.
    let target = own_flags.iter().rev().find_map(|flag| flag.strip_prefix("--target="));
    flags.extend(target.is_none_or(|triple| triple.starts_with("wasm")).then_some("-msimd128"));
    let flags: Vec<_> = flags.into_iter().map(str::to_owned).chain(own_flags).collect();
    let (arguments, adds_line_tables) = create_clang_arguments(&source.language, &flags, SOURCE_FILE_NAME);
    let input = source.text.clone().into_bytes();
    let output = toolchain.run(Invocation { arguments, file_name: SOURCE_FILE_NAME.to_owned(), input })?;
    let diagnostics = parse_diagnostics(&output.stderr, &source.text);
    let ir = match (output.is_success, adds_line_tables) {
        (true, true) => Some(remove_line_tables(&output.stdout, SOURCE_FILE_NAME)?),
        (true, false) => Some((output.stdout.clone(), String::new())),
        (false, _) if diagnostics.iter().any(Diagnostic::is_error) => None,
        (false, _) => {
            let cause = output.stderr.lines().next_back().unwrap_or("it printed no message");
            return Err(ToolError::Failed(format!("Clang failed: {cause}")));
        }
    };
    Ok(CompileOutput { diagnostics, ir })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_that_reach_other_tools_or_files_are_rejected() {
        assert_eq!(split_flags("-O1 '-DA=b c' -fwrapv").unwrap(), ["-O1", "-DA=b c", "-fwrapv"]);
        for flags in
            ["-Xclang -load", "-mllvm", "@file", "-o x", "-Wp,-MD,x", "-fplugin=x", "-D", "'-DA\n'", "'-O1", "a.c"]
        {
            assert!(matches!(split_flags(flags), Err(ToolError::Unavailable(_))), "{flags}");
        }
    }
}
