//! Reports of undefined behaviour.

use super::{ExecResult, InstLocation, Interpreter, Termination, halt};
use crate::value::taint_of;
use crate::{Cause, Origin, Scalar};

/// How many of the innermost calls a report lists.
const STACK_SHOWN: usize = 20;

/// An instruction whose behaviour is undefined. In its words, code stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UbReport {
    /// What it did.
    pub message: String,
    /// The instruction, and then the calls that led to it.
    pub stack: Vec<InstLocation>,
    /// How many steps had run before it.
    pub step: u64,
    /// Where the poison, the undefined value or the memory came from.
    pub origin: Option<UbOrigin>,
}

/// An earlier instruction that has a part in undefined behaviour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UbOrigin {
    /// The instruction.
    pub location: InstLocation,
    /// How many steps had run before it.
    pub step: u64,
    /// Its part, as a sentence about "this".
    pub message: String,
}

/// What to call a value with this taint.
pub(super) fn noun(taint: Origin) -> &'static str {
    match taint.cause() {
        Cause::Uninitialised => "an uninitialised value",
        Cause::Undef | Cause::Padding => "`undef`",
        _ => "poison",
    }
}

/// The part of the instruction that `taint` names, as a sentence about "this".
fn describe_origin(taint: Origin) -> String {
    format!("this {}{}", if taint.is_poison() { "produced poison: it " } else { "" }, taint.cause())
}

impl Interpreter {
    /// The instruction that produced the poison that the entry function returned, if it returned any.
    pub fn find_poison_result_origin(&self) -> Option<UbOrigin> {
        let taint = self.get_result().iter().find(|scalar| scalar.is_poison())?.taint()?;
        Some(UbOrigin {
            location: self.location_at(taint.site())?,
            step: taint.step(),
            message: describe_origin(taint),
        })
    }

    /// Reports the current instruction, unless that has been done. The run stops, unless it is to keep going.
    #[cold]
    pub(super) fn undefined(&mut self, message: impl FnOnce() -> String, taint: Option<Origin>) -> ExecResult {
        self.observation.blames_undef |= taint.is_some_and(|taint| !taint.is_poison());
        self.undefined_by(|_| (message(), taint.map(|taint| (taint, describe_origin(taint)))))
    }

    /// As [`Self::undefined`], with any earlier instruction to blame.
    #[cold]
    pub(super) fn undefined_by(
        &mut self,
        words: impl FnOnce(&Self) -> (String, Option<(Origin, String)>),
    ) -> ExecResult {
        if self.reported.insert(self.pc) {
            let (message, origin) = words(self);
            let origin = origin.and_then(|(origin, message)| {
                Some(UbOrigin { location: self.location_at(origin.site())?, step: origin.step(), message })
            });
            self.reports.push(UbReport {
                message,
                stack: self.stack().take(STACK_SHOWN).collect(),
                step: self.steps,
                origin,
            });
        }
        if self.options.keep_going { Ok(()) } else { halt(Termination::Undefined) }
    }

    /// Reports undefined behaviour after which there is no way on.
    pub(super) fn report_fatal_ub<T>(
        &mut self,
        message: impl FnOnce() -> String,
        taint: Option<Origin>,
    ) -> ExecResult<T> {
        self.reported.remove(&self.pc);
        self.undefined(message, taint).and(halt(Termination::Undefined))
    }

    /// The low bits of a value that must be known. `action` says what is done with it.
    #[inline]
    pub(super) fn require_known(&mut self, value: &[Scalar], action: &str) -> ExecResult<u64> {
        if let Some(taint) = taint_of(value) {
            self.undefined(|| format!("{action} {}", noun(taint)), Some(taint))?;
        }
        Ok(value.first().map_or(0, |scalar| scalar.bits))
    }

    /// A count or a size, which must be known; all ones if it needs more than 64 bits.
    pub(super) fn size_operand(&mut self, value: &[Scalar], action: &str) -> ExecResult<u64> {
        let low = self.require_known(value, action)?;
        Ok(if value[1..].iter().all(|limb| limb.bits == 0) { low } else { u64::MAX })
    }
}
