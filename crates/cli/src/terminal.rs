//! The terminal as the host of a command on one file.

use std::any::Any;
use std::cell::Cell;
use std::path::Path;
use std::time::Instant;

use phiddle_core::commands::{CommandError, DiagnosticReport, Host, Task};
use phiddle_core::presentation::list;

use crate::outcome::{Failure, Outcome};
use crate::progress::{self, Measure};
use crate::report;

pub struct Terminal<'a> {
    path: &'a Path,
    start: Instant,
    has_shown_errors: Cell<bool>,
}

impl<'a> Terminal<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, start: Instant::now(), has_shown_errors: Cell::new(false) }
    }

    /// The failure for `error`. The diagnostics of an invalid file are shown.
    pub fn report_failure(&self, error: CommandError) -> Failure {
        match error {
            CommandError::InvalidIr { report, .. } => {
                self.report_errors(&report);
                Failure::No
            }
            CommandError::AmbiguousFunction(names) => {
                Failure::Usage(format!("an SVG shows one function; name it with `--function`: {}", list(names, "or")))
            }
            CommandError::InvalidLesson(message) => Failure::Usage(format!("{}: {message}", self.path.display())),
            error => error.into(),
        }
    }

    /// Fails if the file has errors, which a command has worked around.
    pub fn check_validity(&self) -> Outcome {
        if self.has_shown_errors.get() { Err(Failure::No) } else { Ok(()) }
    }
}

impl Host for Terminal<'_> {
    fn get_time(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    fn begin_task(&self, task: Task) {
        match task {
            Task::RunPasses(run_count) => progress::begin("Running passes", Measure::OutOf(run_count)),
            Task::Check => progress::begin("Checking", Measure::Count("functions done")),
            Task::Reduce => progress::begin("Reducing", Measure::Count("bytes left")),
            Task::Explore => progress::begin("Exploring", Measure::Count("states")),
        }
    }

    fn report_progress(&self, done: u64) {
        progress::reach(done);
    }

    fn report_errors(&self, report: &DiagnosticReport) {
        self.has_shown_errors.set(true);
        report::show(self.path, report);
    }

    /// The process exits sooner than a large module could be freed.
    fn release(&self, value: Box<dyn Any>) {
        std::mem::forget(value);
    }
}
