//! What a command needs from the program that calls it.

use std::any::Any;

use super::diagnostics::DiagnosticReport;

/// A long phase of a command, and the unit of its progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Runs of a pass on a function, of about this many.
    RunPasses(u64),
    /// Functions checked.
    Check,
    /// States visited.
    Explore,
    /// Bytes left of a module that is reduced.
    Reduce,
}

/// The clock and the user interface of a command's caller.
pub trait Host {
    /// The time in seconds since any fixed moment.
    fn get_time(&self) -> f64;

    /// Called when `task` starts.
    fn begin_task(&self, _task: Task) {}

    /// Called with the number of units of the task that are done.
    fn report_progress(&self, _done: u64) {}

    /// Called with the diagnostics of an invalid module that the command goes on to draw or analyse.
    fn report_errors(&self, _report: &DiagnosticReport) {}

    /// Takes a large value that is no longer needed. A process that is about to exit can leak it.
    fn release(&self, _value: Box<dyn Any>) {}
}

/// A clock is a host that shows nothing.
impl<F: Fn() -> f64> Host for F {
    fn get_time(&self) -> f64 {
        self()
    }
}
