//! The interface of whatever runs LLVM's tools.

use std::rc::Rc;

use phiddle_ir::LlvmVersion;
use phiddle_protocol::llvm::{Invocation, ToolOutput};

/// The version of the LLVM in the page. A browser test compares it with what the engine reports.
pub const ENGINE_VERSION: &str = "22.1.6";

/// Why a call has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    /// The engine has yet to run. The call can be repeated once it has.
    #[error("Waiting for LLVM.")]
    Pending,
    /// The tool is not installed or cannot be started, or the call is invalid.
    #[error("{0}")]
    Unavailable(String),
    /// The tool failed.
    #[error("{0}")]
    Failed(String),
}

/// Runs LLVM's tools.
pub trait Toolchain {
    /// Whether it is an installed LLVM, with `opt` and `llvm-dis`. Otherwise it is the engine, which has only `clang`.
    fn is_native(&self) -> bool;

    /// The version whose syntax the tools are given.
    fn get_version(&self) -> LlvmVersion {
        LlvmVersion::V22
    }

    /// The output of `invocation`, whatever its exit status.
    fn run(&self, invocation: Invocation) -> Result<Rc<ToolOutput>, ToolError>;
}

/// Runs `invocation`, and turns a failure into an error with the tool's own explanation.
pub(crate) fn run_checked(toolchain: &dyn Toolchain, invocation: Invocation) -> Result<Rc<ToolOutput>, ToolError> {
    const MAX_LENGTH: usize = 400;
    let output = toolchain.run(invocation)?;
    if output.is_success {
        return Ok(output);
    }
    let mut lines = output.stderr.lines().filter(|line| !line.starts_with([' ', '#', '@', '!']) && !line.is_empty());
    let is_cause = |line: &&str| ["error:", "ERROR:", "Assertion"].iter().any(|word| line.contains(word));
    let cause = lines.clone().find(is_cause).or_else(|| lines.next_back()).unwrap_or("it printed no message");
    Err(ToolError::Failed(format!("LLVM failed: {}", &cause[..cause.floor_char_boundary(MAX_LENGTH)])))
}
