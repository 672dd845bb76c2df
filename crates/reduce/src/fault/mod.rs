//! The faults that a reduction can keep, each with the oracle that recognises it in a candidate.

mod invalid;
mod pair;
mod undefined;

use phiddle_interpreter::{Interpreter, Options, StopReason};
use phiddle_verify::{Document, Verified};

use crate::search::Monitor;
use crate::subject::{Evidence, Subject};

/// The number of steps between two readings of the clock.
const SLICE_STEPS: u64 = 1 << 18;

/// A module with one fault, which [`reduce`](crate::reduce) keeps.
pub struct Fault {
    pub(crate) document: Document,
    pub(crate) evidence: Evidence,
    pub(crate) oracle: Box<dyn Oracle>,
}

/// An edited version of the smallest module so far.
pub(crate) struct Candidate<'a> {
    pub document: &'a Document,
    /// The anchors of `previous`, mapped through the edits.
    pub anchors: Vec<u32>,
    pub previous: &'a Subject,
    /// Whether the edits may treat the two functions of a pair differently.
    pub is_one_sided: bool,
}

pub(crate) trait Oracle {
    /// The evidence for the fault in `candidate`, or `None` if that lacks it.
    fn test(&self, candidate: Candidate<'_>, monitor: &dyn Monitor) -> Option<Evidence>;

    /// The fault of `subject`, as a phrase.
    fn describe(&self, subject: &Subject) -> String;
}

/// Runs until the end, the first undefined behaviour or the timeout. Fails if `options` do not fit the module.
fn run_module(
    (document, module): (&Document, &Verified),
    options: Options,
    input: &[u8],
    monitor: &dyn Monitor,
) -> Result<Interpreter, String> {
    let options = Options { is_watched: true, keep_going: false, ..options };
    let mut interpreter = Interpreter::new(document.ctx(), module, options)?;
    interpreter.feed(input, true);
    while interpreter.run(document.ctx(), SLICE_STEPS) == StopReason::Paused && !monitor.is_timed_out() {}
    Ok(interpreter)
}

/// `message` without the words that satisfy `is_incidental`. A word includes its sigil.
fn mask_words(message: &str, is_incidental: fn(&str) -> bool) -> String {
    let words = message.split(|character: char| character.is_whitespace() || "`,:()".contains(character));
    words.filter(|word| !word.is_empty() && !is_incidental(word)).collect::<Vec<_>>().join(" ")
}
