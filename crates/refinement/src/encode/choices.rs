//! Nondeterminism that an execution resolves once, such as the value of a frozen poison or the payload of a NaN.
//!
//! The target's choices are variables, so a proof covers all of them. The source needs only one that suits, and a
//! [`ChoiceStrategy`] guesses it.

use super::{EncodedFunction, Encoder};
use crate::terms::Term;

/// The width of a [`Freedom::Seed`].
const SEED_BITS: u32 = 8;

/// How a function resolves its choices.
#[derive(Clone, Copy)]
pub(crate) enum ChoiceStrategy<'a> {
    /// In every way. This is for the target; the others are for the source.
    Universal,
    /// As the target does.
    Mirror(&'a EncodedFunction),
    /// With this number, where any value is allowed.
    Constant(&'a EncodedFunction, i64),
    /// With the target's result, where any value is allowed.
    Result(&'a EncodedFunction),
}

/// Which values a choice may take. Its `purpose` is always one of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Freedom {
    Any,
    /// A member of the input set that `purpose` represents.
    Member,
    /// Whatever the machine does. The source can rely only on `purpose`, and on what the target's machine does.
    Unspecified,
    /// An extra operand of an uninterpreted function, which picks among the results that an operation allows.
    Seed,
}

pub(crate) struct Choice {
    pub freedom: Freedom,
    pub purpose: Term,
    /// When control reaches the choice.
    pub when: Term,
    pub value: Term,
}

impl Encoder<'_> {
    /// A value that is as wide as `purpose`, which must have no samples.
    pub(super) fn choose(&mut self, freedom: Freedom, purpose: Term) -> Term {
        let (t, width, made) = (self.t, self.t.width(purpose), &self.encoded.choices);
        let is_alike = |choice: &&Choice| choice.freedom == freedom && t.width(choice.value) == width;
        let rank = made.iter().filter(is_alike).count();
        let value = match (self.strategy, freedom) {
            (ChoiceStrategy::Universal, _) => Some(t.unknown(&format!("choice {}", made.len()), width, &[])),
            (ChoiceStrategy::Constant(_, number), Freedom::Any) => Some(t.int(width, number)),
            (ChoiceStrategy::Result(target), Freedom::Any) => {
                let lanes = target.result.iter().map(|lane| lane.bits).filter(|&bits| t.width(bits) == width);
                lanes.cycle().nth(rank).map(|bits| self.env.get_representative(bits))
            }
            (
                ChoiceStrategy::Mirror(target) | ChoiceStrategy::Constant(target, _) | ChoiceStrategy::Result(target),
                _,
            ) => {
                let is_twin = |choice: &&Choice| is_alike(choice) && choice.purpose == purpose;
                let twins: Vec<_> = target.choices.iter().filter(is_twin).collect();
                let occurrence = made.iter().filter(is_twin).count();
                match (twins.get(occurrence).or(twins.last()), freedom) {
                    (Some(twin), _) if twin.when == self.here => Some(twin.value),
                    // The target has moved or duplicated the instruction: take the first copy that it executes.
                    (Some(twin), _) => {
                        let later = twins.iter().skip(occurrence).rev();
                        Some(later.fold(twin.value, |rest, copy| t.choose(copy.when, copy.value, rest)))
                    }
                    (None, Freedom::Any | Freedom::Seed) => {
                        target.choices.iter().filter(is_alike).nth(rank).map(|choice| choice.value)
                    }
                    (None, _) => None,
                }
            }
        };
        let choice = Choice { freedom, purpose, when: self.here, value: value.unwrap_or(purpose) };
        self.encoded.choices.push_mut(choice).value
    }

    /// `operands`, and a seed that selects one of the results that the operation `name` allows for them.
    pub(super) fn append_seed(&mut self, name: &str, operands: &[Term]) -> Vec<Term> {
        let representatives: Vec<_> = operands.iter().map(|&it| self.env.get_representative(it)).collect();
        let purpose = self.t.unknown(&format!("seed of {name}"), SEED_BITS, &representatives);
        [operands, &[self.choose(Freedom::Seed, purpose)]].concat()
    }
}
