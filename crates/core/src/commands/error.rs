//! Why a command has no result.

use phiddle_driver::DriverError;
use phiddle_passes::PipelineError;
use phiddle_text::list;

use super::diagnostics::DiagnosticReport;
use crate::link::LinkError;

/// Why a command has no result.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// The command needs a valid module.
    #[error("the IR is not valid{}", report.describe_first_error())]
    InvalidIr {
        /// The module's diagnostics.
        report: DiagnosticReport,
        /// Whether the module is the target of a check, and not the command's text.
        is_target: bool,
    },
    /// The request does not fit the command or the module.
    #[error("{0}")]
    InvalidRequest(String),
    /// An SVG was requested for these functions.
    #[error("an SVG shows one function; name it with `function`: {}", list(.0, "or"))]
    AmbiguousFunction(Vec<String>),
    /// The module has no fault to keep, for these reasons.
    #[error("there is nothing to reduce: {reasons}")]
    NoFault {
        /// Why each kind of fault does not apply.
        reasons: String,
        /// Whether the timeout ended the search for a fault.
        is_timed_out: bool,
    },
    /// The lesson cannot be parsed.
    #[error("{0}")]
    InvalidLesson(String),
    /// The list of passes cannot be parsed.
    #[error(transparent)]
    InvalidPipeline(#[from] PipelineError),
    /// A pass has no output.
    #[error(transparent)]
    Driver(#[from] DriverError),
    /// A link cannot be made or read.
    #[error(transparent)]
    Link(#[from] LinkError),
}
