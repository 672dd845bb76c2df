//! The installed LLVM: finding its programs, and running them without a shell.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::rc::Rc;

use phiddle_core::llvm::{Invocation, ToolError, ToolOutput, Toolchain, Tools};
use phiddle_core::types::LlvmVersion;

use crate::dialect;

/// The oldest version whose programs are looked for under a suffix. Those before it print typed pointers.
const OLDEST_SUFFIX: u32 = 15;

struct InstalledLlvm;

/// The installed LLVM, for a request. No program is looked for until one is needed.
pub fn get_tools() -> Tools {
    Tools(Some(Rc::new(InstalledLlvm)))
}

/// The program that `PHIDDLE_NAME` names, or else the best version of `name` on the `PATH`.
fn find_program(name: &str) -> Result<PathBuf, ToolError> {
    let variable = format!("PHIDDLE_{}", name.to_ascii_uppercase().replace('-', "_"));
    if let Some(path) = std::env::var_os(&variable).filter(|path| !path.is_empty()) {
        return which::which(&path)
            .map_err(|_| ToolError::Unavailable(format!("{variable} is `{}`, which is no program", path.display())));
    }
    let add_suffix = |version: u32| format!("{name}-{version}");
    let supported = dialect::get_pinned_version().into_iter().chain(LlvmVersion::ALL.iter().copied());
    let older = (OLDEST_SUFFIX..LlvmVersion::OLDEST.get_number()).rev().map(add_suffix);
    let mut candidates = supported.map(LlvmVersion::get_number).map(add_suffix).chain([name.to_owned()]).chain(older);
    candidates.find_map(|candidate| which::which(candidate).ok()).ok_or_else(|| {
        let (package, version) = (if name == "clang" { "clang" } else { "llvm" }, LlvmVersion::OLDEST.get_number());
        ToolError::Unavailable(format!(
            "this needs LLVM's `{name}`, and neither that nor `{name}-{version}` is on the PATH. Install it, as with \
             `apt install {package}-{version}` or `brew install llvm`, or set {variable} to its path"
        ))
    })
}

impl Toolchain for InstalledLlvm {
    fn is_native(&self) -> bool {
        true
    }

    fn get_version(&self) -> LlvmVersion {
        dialect::get_pinned_version().unwrap_or(LlvmVersion::OLDEST)
    }

    fn run(&self, Invocation { arguments, input, .. }: Invocation) -> Result<Rc<ToolOutput>, ToolError> {
        let program = find_program(&arguments[0])?;
        let describe_error = |error| ToolError::Unavailable(format!("cannot run {}: {error}", program.display()));
        let mut command = Command::new(&program);
        command.args(&arguments[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(describe_error)?;
        let mut stdin = child.stdin.take().expect("standard input is piped");
        let output = std::thread::scope(|scope| {
            // A program that exits before it has read its input says why on standard error.
            scope.spawn(move || stdin.write_all(&input));
            child.wait_with_output()
        });
        let output = output.map_err(describe_error)?;
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
        Ok(Rc::new(ToolOutput { is_success: output.status.success(), stdout, stderr }))
    }
}
