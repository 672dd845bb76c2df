//! The result of a check. In the [`Display`](fmt::Display) text of each type, code stands between backticks.

use std::fmt;

use crate::counterexample::Counterexample;
use crate::reasons::{ProofError, UnknownReason, format_names};

/// The maximum numbers of loops, and of values for each, that a message lists.
const MAX_LISTED_LOOPS: usize = 3;
const MAX_LISTED_VALUES: usize = 5;

/// Whether the target refines the source.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It does, for all inputs.
    Proved,
    /// It does not: the interpreter ran both on this input.
    Wrong(Box<Counterexample>),
    /// The two agree on every input that was run, and the solver found no difference.
    Tested {
        /// The number of inputs, not counting those on which the source has undefined behaviour.
        input_count: u32,
        /// Why there is no proof.
        reason: ProofError,
    },
    /// There is neither a proof nor a conclusive test.
    Unknown(UnknownReason),
}

/// A verdict, with the callees that it depends on.
#[derive(Clone, Debug)]
pub struct CheckResult {
    /// The verdict.
    pub verdict: Verdict,
    /// The reachable functions that differ between the modules, each with its `@`. A proof assumes that they are
    /// refined too, and a counterexample may be caused by one of them.
    pub changed_callees: Vec<String>,
    /// If the proof is by simulation: what it shows of each loop of the source.
    pub invariants: Vec<LoopInvariant>,
}

/// The relation between the source and the target that holds in every iteration of a loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopInvariant {
    /// The header of the source's loop, with its `%`.
    pub header: String,
    /// The block of the source at whose start the relation holds.
    pub block: String,
    /// Each value of the source with the value of the target that refines it, in words. Memory is refined too.
    pub values: Vec<[String; 2]>,
}

impl fmt::Display for LoopInvariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "In every iteration of `{}`", self.header)?;
        if self.block != self.header {
            write!(f, ", at `{}`", self.block)?;
        }
        write!(f, ", the two agree on memory")?;
        let (listed, others) = self.values.split_at(self.values.len().min(MAX_LISTED_VALUES));
        for (index, [source, target]) in listed.iter().enumerate() {
            let separator = if index + 1 == self.values.len() { " and" } else { "," };
            write!(f, "{separator} {source}")?;
            if source != target {
                write!(f, " (in the target, {target})")?;
            }
        }
        if others.is_empty() { Ok(()) } else { write!(f, " and {} more", others.len()) }
    }
}

impl From<UnknownReason> for CheckResult {
    fn from(reason: UnknownReason) -> Self {
        Self { verdict: Verdict::Unknown(reason), changed_callees: Vec::new(), invariants: Vec::new() }
    }
}

impl CheckResult {
    /// `proved`, `wrong`, `tested` or `unknown`.
    pub fn name(&self) -> &'static str {
        ["wrong", "unknown", "tested", "proved"][usize::from(self.rank())]
    }

    /// Lower is worse, so the minimum of several results summarises them.
    pub fn rank(&self) -> u8 {
        match self.verdict {
            Verdict::Wrong(_) => 0,
            Verdict::Unknown(_) => 1,
            Verdict::Tested { .. } => 2,
            Verdict::Proved => 3,
        }
    }
}

/// The sentence that follows the verdict's name.
impl fmt::Display for CheckResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_changed_callees = !self.changed_callees.is_empty();
        match &self.verdict {
            Verdict::Proved => {
                let condition = if has_changed_callees { ", if its callees do" } else { "" };
                write!(f, "the target refines the source for all inputs{condition}")?;
                let (listed, others) = self.invariants.split_at(self.invariants.len().min(MAX_LISTED_LOOPS));
                listed.iter().try_for_each(|invariant| write!(f, ". {invariant}"))?;
                if !others.is_empty() {
                    write!(f, ". The proof covers {}", phiddle_text::count(others.len() as u32, "more loop"))?;
                }
            }
            Verdict::Wrong(counterexample) => counterexample.fmt(f)?,
            Verdict::Tested { input_count, reason } => {
                let inputs = phiddle_text::count(*input_count, "input");
                write!(f, "the source and the target agree on {inputs}. There is no proof: {reason}")?;
            }
            Verdict::Unknown(reason) => reason.fmt(f)?,
        }
        if has_changed_callees {
            write!(f, ". Changed callees: {}", format_names(&self.changed_callees))
        } else {
            Ok(())
        }
    }
}
