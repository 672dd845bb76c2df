//! The inputs and the result of one step of a thread.

use phiddle_ir::GlobalId;

use super::thread::{Thread, ThreadStatus};
use crate::Scalar;
use crate::execution::{ExecResult, Halt, InstLocation, Termination, UbReport, halt};

/// The shared state of a program, other than its memory and its output.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SyncState {
    /// The exit status, once a thread has ended the program.
    pub exit_status: Option<i32>,
    /// A bit for each thread that has been joined or detached.
    pub(super) claimed: u32,
    /// Sorted: threads with the address and the length that they have reserved.
    pub(super) reservations: Vec<(u8, (u64, u64))>,
    /// Sorted: threads with the condition variable that they wait on.
    pub(super) waiters: Vec<(u8, u64)>,
}

impl SyncState {
    /// The approximate number of bytes that it owns on the heap.
    pub fn heap_size(&self) -> u64 {
        64 * (self.reservations.len() + self.waiters.len()) as u64
    }
}

/// Something other than memory on which two steps can conflict.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SyncObject {
    /// The output and the exit status.
    Output,
    /// The number of threads.
    ThreadCount,
    /// Whether this thread exists, has finished, and has been joined.
    Thread(u8),
    /// The waiters on the condition variable at this address.
    Waiters(u64),
}

/// Why a thread stopped abnormally.
pub enum ThreadStop {
    /// It aborted, with this message and this call stack.
    Aborted(String, Vec<InstLocation>),
    /// It has undefined behaviour.
    Undefined(UbReport),
    /// It reached a limit or an unsupported construct, with this message and at this instruction.
    Unexplored(String, Option<InstLocation>),
    /// It called `__VERIFIER_assume` with a false condition.
    AssumptionFailed,
}

/// The visible operation of a step.
#[derive(Default)]
pub struct StepEvent {
    /// The number of nondeterministic choices that the step has, or 0 if it is deterministic.
    pub choices: u8,
    /// Whether the choice taken is a spurious failure or wake-up, on which no program can rely for progress.
    pub is_spurious: bool,
    /// Whether the choices are only a sample of the possible values.
    pub is_sampled: bool,
    /// Why the thread stopped, if it did so abnormally.
    pub stop: Option<Box<ThreadStop>>,
    /// The instruction.
    pub location: Option<InstLocation>,
    /// What it did, as a predicate, if [`ThreadRunner::records_trace`] is set.
    pub description: String,
}

/// The result of [`ThreadRunner::step`].
pub struct StepResult {
    /// The thread after the step, or `None` if it is blocked.
    pub thread: Option<Thread>,
    /// The threads that the step created, in order.
    pub spawned: Vec<Thread>,
    /// The shared state after the step.
    pub sync: SyncState,
    /// The bytes that the step printed.
    pub output: Vec<u8>,
    /// Whether it wrote to memory other than a stack or a lock.
    pub writes_data: bool,
    /// Whether the thread stopped inside an atomic section. Then every change but the one to `thread` must be discarded.
    pub needs_rollback: bool,
    /// Its visible operation.
    pub event: StepEvent,
}

/// A step in progress.
#[derive(Default)]
pub(super) struct TransitionBuilder<'a> {
    pub event: StepEvent,
    pub choice: u8,
    pub sync: SyncState,
    /// The status of each thread before the step.
    pub threads: &'a [ThreadStatus],
    /// The threads that it creates, each with its function and its argument.
    pub launches: Vec<(GlobalId, Scalar)>,
    /// The nesting depth of atomic sections.
    pub sections: u32,
    /// Whether the step is, or has, an atomic section.
    pub is_section: bool,
    pub is_locking: bool,
}

impl TransitionBuilder<'_> {
    /// Whether no second thread has been created. Until then no access is visible.
    pub fn is_single_threaded(&self) -> bool {
        self.threads.len() + self.launches.len() == 1
    }

    /// Which of `count` ways this step goes.
    pub fn choose(&mut self, count: u8) -> ExecResult<u8> {
        if count < 2 {
            return Ok(0);
        }
        if std::mem::replace(&mut self.event.choices, count) > 0 {
            return halt(Termination::Unsupported("a second nondeterministic choice within an atomic section".into()));
        }
        Ok(self.choice.min(count - 1))
    }

    pub fn stop<T>(&mut self, stop: ThreadStop) -> ExecResult<T> {
        self.event.stop = Some(Box::new(stop));
        halt(Termination::Undefined)
    }
}

/// The thread cannot go on until another has done something.
pub(super) fn block<T>() -> ExecResult<T> {
    Err(Box::new(Halt(None)))
}
