//! What the page asks of its second worker, which only checks.

use serde::{Deserialize, Serialize};

use crate::{Pass, StepRange};

/// Is a function at one step refined by the same at a later step?
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The module, unless it is that of the last job.
    pub text: Option<String>,
    /// The pipeline.
    pub passes: Vec<Pass>,
    /// The function, without its `@`.
    pub function: String,
    /// The two steps. In a pair, `@tgt` is the step after the last pass.
    pub stage: StepRange,
    /// Whether to assume that no input is `undef`.
    pub disable_undef_input: bool,
}
