//! The result of a refinement check. In messages, code stands between backticks.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Whether the target refines the source. It displays as the message that follows its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// It does, for all inputs.
    Proved {
        /// The verdict as a sentence.
        message: String,
        /// The reachable functions that differ between the modules, each with its `@`. The proof assumes that they are
        /// refined too.
        changed_callees: Vec<String>,
    },
    /// It does not: the interpreter ran both on this input.
    Wrong(Counterexample),
    /// The two agree on every input that was run, and the solver found no difference.
    Tested {
        /// The verdict as a sentence, which says why there is no proof.
        message: String,
        /// The number of inputs, not counting those on which the source has undefined behaviour.
        inputs: u32,
    },
    /// There is neither a proof nor a conclusive test, for this reason.
    Unknown(String),
}

/// An input on which the target does not refine the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    /// The verdict as a sentence.
    pub message: String,
    /// Each parameter's type and name, with its argument as a run takes it.
    pub arguments: Vec<(String, String)>,
    /// What the source does, as in "returns `i8 3`".
    #[serde(rename = "before")]
    pub source: String,
    /// What the target does instead.
    #[serde(rename = "after")]
    pub target: String,
}

impl Verdict {
    /// `proved`, `wrong`, `tested` or `unknown`.
    pub fn name(&self) -> &'static str {
        ["wrong", "unknown", "tested", "proved"][usize::from(self.rank())]
    }

    /// Lower is worse, so the minimum of several verdicts summarises them.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Wrong(_) => 0,
            Self::Unknown(_) => 1,
            Self::Tested { .. } => 2,
            Self::Proved { .. } => 3,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Proved { message, .. }
        | Self::Wrong(Counterexample { message, .. })
        | Self::Tested { message, .. }
        | Self::Unknown(message)) = self;
        f.write_str(message)
    }
}
