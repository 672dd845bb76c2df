//! The steps of one function in a log.

use phiddle_ir::{GlobalId, Module};
use phiddle_text::Source;

use super::remarks::LogRemark;

/// How much of the function the log gives at a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// All of it.
    Whole,
    /// A part. The rest is as it was last printed, and may be out of date.
    Partial,
    /// One loop, with stubs around it, since no whole dump comes before.
    Loop,
    /// None of it, although the pass may have changed it.
    Nothing,
}

/// The function after one pass.
pub struct LogStep {
    /// The pass and its loop. If the log cannot separate the changes of several passes, all are named.
    pub name: String,
    /// The module, unless it is that of the step before. It has not been verified, or matched with other steps.
    pub module: Option<Module>,
    /// How much of the function is known.
    pub coverage: Coverage,
    /// Why the module must not be taken for the output of the pass: it is incomplete, or has a syntax error.
    pub error: Option<String>,
    /// What a reader must know to trust the comparison. Code stands between backticks.
    pub note: Option<String>,
    /// The remarks of the pass.
    pub remarks: Vec<LogRemark>,
}

/// A function at each step of a log.
pub struct History {
    /// The context of the modules.
    pub source: Source,
    /// The function, in each step's module.
    pub function: GlobalId,
    /// The steps. There is at least one, and the first has a module.
    pub steps: Vec<LogStep>,
}
