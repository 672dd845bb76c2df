//! The sources of odds, and their words.

use std::fmt;

use crate::BranchFeature;

/// A heuristic: the side of which all its clues hold is the likelier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// The probability of that side, were this the only evidence.
    pub rate: f64,
    /// What it asks. At least one is a trait, so no rule holds of both sides.
    pub clues: &'static [BranchFeature],
}

impl Rule {
    pub(crate) const fn new(rate: f64, clues: &'static [BranchFeature]) -> Self {
        Self { rate, clues }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = |settings: bool| {
            let clues = self.clues.iter().filter(|clue| matches!(clue, BranchFeature::When(_)) == settings);
            clues.map(|clue| clue.words()).collect::<Vec<_>>().join(" and ")
        };
        let (traits, settings) = (words(false), words(true));
        write!(
            f,
            "the side that {traits} tends to be taken{}{settings}",
            if settings.is_empty() { "" } else { " when " }
        )
    }
}

/// Why a block's edges have the odds that they have. It displays as a clause that can follow "because".
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ProbabilitySource {
    /// Nothing is known.
    #[default]
    Unknown,
    /// All edges lead to one block.
    OnlyWay,
    /// The condition is a constant.
    Constant,
    /// There are `!prof` weights, which no guess accounts for.
    Profile,
    /// The condition comes from `llvm.expect`.
    Expect,
    /// The branch is marked `!unpredictable`.
    Unpredictable,
    /// The votes cancel out.
    Balanced,
    /// The other edges lead to failure.
    AvoidsFailure,
    /// This is the strongest rule on the side that won the vote.
    Rule(&'static Rule),
    /// The `!prof` weights look like a guess that was made before the code changed, and this rule still agrees.
    Agreed(&'static Rule),
}

impl fmt::Display for ProbabilitySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "there is no `!prof` or `llvm.expect`, and no heuristic applies",
            Self::OnlyWay => "there is only one successor",
            Self::Constant => "the condition is a constant",
            Self::Profile => "the `!prof` weights say so",
            Self::Expect => "`llvm.expect` says so",
            Self::Unpredictable => "the branch is marked `!unpredictable`",
            Self::Balanced => "the evidence for the two sides is equally strong",
            Self::AvoidsFailure => "a path to an exception, `unreachable` or a `cold` or `noreturn` call is rare",
            Self::Rule(rule) => return rule.fmt(f),
            Self::Agreed(rule) => return write!(f, "{}, and {rule}", Self::Profile),
        })
    }
}
