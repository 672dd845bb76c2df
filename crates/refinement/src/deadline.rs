//! The time budget of a check, and a deadline that is cheap to poll.

use std::cell::Cell;

/// Returns the fraction of its time that a check has used. Proving ends at 0.8, and testing at 1. The caller supplies
/// it, so this crate reads no clock.
pub type TimeBudget<'a> = &'a dyn Fn() -> f64;

/// The end of some work's time. Once it has passed, it stays so.
pub(crate) struct Deadline<'a> {
    is_over: &'a dyn Fn() -> bool,
    asked: Cell<u8>,
    has_passed: Cell<bool>,
}

impl<'a> Deadline<'a> {
    pub fn new(is_over: &'a dyn Fn() -> bool) -> Self {
        Self { is_over, asked: Cell::new(0), has_passed: Cell::new(false) }
    }

    /// Every 256th call looks at the clock.
    pub fn has_passed(&self) -> bool {
        self.asked.update(|asked| asked.wrapping_add(1));
        self.has_passed.update(|has_passed| has_passed || self.asked.get() == 0 && (self.is_over)());
        self.has_passed.get()
    }
}
