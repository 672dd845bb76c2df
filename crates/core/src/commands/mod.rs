//! Work on a whole file at once, for the command line and the JavaScript module.
//!
//! Each command takes a text, a typed request and a [`Host`], and returns a typed result or a [`CommandError`]. The serde
//! form of a request or a result is the JavaScript module's, and that of `--json`. A request rejects unknown fields.

mod analyze;
mod check;
mod check_steps;
mod diagnostics;
mod diff;
mod diff_steps;
mod error;
mod explain;
mod explore;
mod functions;
mod grade;
mod graph;
mod host;
mod json;
mod link;
mod loops;
mod opt;
mod reduce;
mod request;
mod run;
mod steps;
pub(crate) mod tools;
#[cfg(test)]
mod typescript;
mod verify;

pub use phiddle_render::format_unified_diff;

pub use self::analyze::{AnalysisOutput, AnalyzeRequest, AnalyzeResult, FunctionAnalyses, analyze};
pub use self::check::{CheckRequest, CheckResult, CheckVerdict, Counterexample, FunctionVerdict, check};
pub use self::diagnostics::{Diagnostic, DiagnosticReport, Fix, RelatedRange, SourceRange, TextEdit};
pub use self::diff::{DiffResult, DiffRow, diff};
pub use self::diff_steps::{ModuleDiff, StepDiff, diff_modules, diff_steps};
pub use self::error::CommandError;
pub use self::explain::{CodeExplanation, explain, list_codes};
pub use self::explore::{ExploreRequest, ExploreResult, ExploreVerdict, ScheduleEvent, explore};
pub use self::grade::{GradeRequest, GradeResult, grade};
pub use self::graph::{CfgRequest, GraphFormat, LayoutRequest, LayoutResult, cfg, layout};
pub use self::host::{Host, Task};
pub use self::json::{call_json, format_diagnostics_json, format_json};
pub use self::link::{LessonLink, LinkRequest, link, link_lesson};
pub use self::loops::{AccessReport, FunctionLoops, LoopsRequest, LoopsResult, loops};
pub use self::opt::{OptRequest, OptResult, Remark, header, opt};
pub use self::reduce::{FaultKind, ReduceRequest, ReduceResult, reduce};
pub use self::request::{FunctionRequest, ReadRequest, normalize_pipeline};
pub use self::run::{Execution, Frame, RunEnd, RunRequest, RunResult, UbOrigin, UbReport, run};
pub use self::steps::is_pass_log;
pub use self::verify::{AppliedFix, FixResult, VerifyRequest, VerifyResult, fix, verify};
pub use crate::source_position::SourcePosition;
