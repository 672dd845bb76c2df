//! `FILE` as IR: text as it is, bitcode through `llvm-dis`, and C or C++ through `clang`. Also the option `--cflags`.

use std::path::Path;
use std::sync::OnceLock;

use phiddle_core::llvm::{Invocation, ToolError, create_clang_arguments, disassemble, is_bitcode, remove_line_tables};

use crate::outcome::Failure;
use crate::{dialect, files, report, toolchain};

const OPTION: &str = "cflags";

static FLAGS: OnceLock<String> = OnceLock::new();

/// Adds the option to a subcommand, if that reads IR.
pub fn add_option(command: clap::Command) -> clap::Command {
    if !dialect::reads_ir(&command) {
        return command;
    }
    let help = "Clang's flags for a C or C++ file, as in `--cflags '-std=c23 -Iinclude'`";
    command.arg(clap::Arg::new(OPTION).long(OPTION).value_name("FLAGS").allow_hyphen_values(true).help(help))
}

/// Takes the option's value from the parsed command line.
pub fn read_option(matches: &clap::ArgMatches) {
    if let Some(flags) = matches.subcommand().and_then(|(_, matches)| matches.try_get_one::<String>(OPTION).ok()?) {
        FLAGS.get_or_init(|| flags.clone());
    }
}

/// The option's value, or the empty string.
pub fn get_flags() -> &'static str {
    FLAGS.get().map_or("", String::as_str)
}

/// `c` or `c++`, by the extension of `path`.
pub fn get_language(path: &Path) -> Option<&'static str> {
    phiddle_core::llvm::get_source_language(path.extension()?.to_str()?)
}

/// The IR of a file. Debug information is there only if the file or the flags have it.
pub fn read_ir(path: &Path) -> Result<Vec<u8>, Failure> {
    Ok(read_ir_with_positions(path)?.0)
}

/// The same, with the positions of the instructions if the file is source code.
pub fn read_ir_with_positions(path: &Path) -> Result<(Vec<u8>, Option<String>), Failure> {
    let (text, has_added_line_tables) = convert_file(path, &[])?;
    if !has_added_line_tables {
        return Ok((text, None));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (ir, positions) = remove_line_tables(&String::from_utf8_lossy(&text), &name)?;
    Ok((ir.into_bytes(), Some(positions)))
}

/// The IR of a file. Source code gets debug information that embeds it, so that a report can quote its lines.
pub fn read_ir_with_source(path: &Path) -> Result<Vec<u8>, Failure> {
    Ok(convert_file(path, &["-gdwarf-5", "-gembed-source"])?.0)
}

/// The IR, and whether it has line tables that nobody asked for. Clang gets `default_flags` before the user's.
fn convert_file(path: &Path, default_flags: &[&str]) -> Result<(Vec<u8>, bool), Failure> {
    let (bytes, tools) = (files::read(path)?, toolchain::get_tools());
    let Some(language) = get_language(path) else {
        let text = if is_bitcode(&bytes) { disassemble(&bytes, tools.get_toolchain()?)?.into_bytes() } else { bytes };
        return Ok((text, false));
    };
    let flags =
        shlex::split(get_flags()).ok_or_else(|| Failure::Usage("a quote in `--cflags` is never closed".to_owned()))?;
    let flags = Vec::from_iter(default_flags.iter().map(|&flag| flag.to_owned()).chain(flags));
    let name = path.to_str().ok_or_else(|| Failure::Usage(format!("the name {} is not UTF-8", path.display())))?;
    // Clang would take such a name for an option, or for a file of options.
    let file_name = if name.starts_with(['-', '@']) { format!("./{name}") } else { name.to_owned() };
    let (arguments, adds_line_tables) = create_clang_arguments(language, &flags, &file_name);
    let output = tools.get_toolchain()?.run(Invocation { arguments, file_name, input: Vec::new() })?;
    if !output.stderr.is_empty() {
        report::say(output.stderr.trim_end());
    }
    if output.is_success { Ok((output.stdout.clone().into_bytes(), adds_line_tables)) } else { Err(Failure::No) }
}

impl From<ToolError> for Failure {
    fn from(error: ToolError) -> Self {
        Self::Usage(error.to_string())
    }
}
