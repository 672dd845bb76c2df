//! Runs the threads of a program on one [`Interpreter`], one step at a time. This is the interface for a model checker.
//!
//! A step runs one *visible operation*, which other threads could observe, and the invisible instructions around it.
//! The [`ThreadRunner`] keeps no program state between steps. The caller owns each suspended [`Thread`] and the
//! [`SyncState`], and implements the memory model: before a step it sets the runner's [`Memory`] to the thread's view,
//! and afterwards it reads the step's [`MemoryAccess`]es.

mod liveness;
mod placement;
mod pthread;
mod step;
mod svcomp;
mod thread;
mod trace_format;
mod transition;

use std::collections::VecDeque;

use phiddle_ir::{Context, GlobalId};
use phiddle_verify::Verified;
use rustc_hash::FxHashMap;

pub(super) use self::placement::Placement;
use self::thread::ThreadControl;
pub use self::thread::{StoredScalar, Thread, ThreadStatus};
pub use self::transition::{StepEvent, StepResult, SyncObject, SyncState, ThreadStop};
use super::{InstLocation, Interpreter, Limits, Options, Termination};
use crate::Scalar;
pub use crate::memory::{AccessKind, Memory, MemoryAccess, Object};

/// The maximum number of threads in one run, including the main thread.
pub const MAX_THREADS: usize = 32;

/// Executes steps of threads, with POSIX threads and the `__VERIFIER_` functions built in.
pub struct ThreadRunner {
    interpreter: Interpreter,
    live: liveness::SlotLiveness,
    locals: thread::ThreadLocals,
    callees: FxHashMap<GlobalId, step::CalleeKind>,
    /// The main thread's outermost calls, after the one that it starts in.
    pending_calls: VecDeque<(GlobalId, Option<Vec<Scalar>>)>,
    /// Of the running thread.
    own: ThreadControl,
    sync_accesses: Vec<(SyncObject, AccessKind)>,
    work: u64,
    /// Whether steps fill in [`StepEvent::description`].
    pub records_trace: bool,
}

impl ThreadRunner {
    /// A runner for the module's `main` or its only function, with the main thread; or why the program cannot start.
    pub fn new(ctx: &Context, module: &Verified) -> Result<(Self, Thread), String> {
        let limits = Limits { memory: 16 << 20, depth: 10_000, output: 1 << 20, ..Limits::default() };
        let options =
            Options { function: super::default_entry(ctx, module), is_watched: true, limits, ..Options::default() };
        let mut interpreter = Interpreter::start(ctx, module, options, None, true)?;
        interpreter.feed(&[], true);
        let mut locals = thread::ThreadLocals::default();
        for (id, global) in module.module().globals().filter(|(id, _)| !ctx.global_name(*id).starts_with(b"llvm.")) {
            // An address that was given out later would belong to whichever thread asked first.
            let object = interpreter.address(ctx, id).map_or(0, |address| interpreter.memory.id_at(address));
            let initializer = global.variable().and_then(|it| it.initializer).filter(|_| global.thread_local.is_some());
            let is_supported = interpreter.memory.objects[object].is_alive;
            locals.variables.extend(initializer.filter(|_| is_supported).map(|first| (id, first, object)));
        }
        interpreter.memory.journal = Some(Vec::new());
        let mut runner = Self {
            pending_calls: interpreter.pending_calls.clone(),
            interpreter,
            live: liveness::SlotLiveness::default(),
            locals,
            callees: FxHashMap::default(),
            own: ThreadControl::default(),
            sync_accesses: Vec::new(),
            work: 0,
            records_trace: false,
        };
        let main = match runner.interpreter.end.take() {
            None => runner.suspend(ctx).map_err(|halt| halt.0),
            end => Err(end),
        };
        let main = main.map_err(|end| match end {
            Some(Termination::Unsupported(what)) => format!("the program cannot start: {what} is not supported"),
            Some(Termination::Limit(which)) => format!("the program cannot start: {which}"),
            _ => "the program cannot start".into(),
        })?;
        Ok((runner, main))
    }

    /// The memory as the last step left it.
    pub fn memory(&self) -> &Memory {
        &self.interpreter.memory
    }

    /// The memory that the next step will see.
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.interpreter.memory
    }

    /// The memory accesses of the last step, in program order.
    pub fn memory_accesses(&self) -> &[MemoryAccess] {
        self.interpreter.memory.journal.as_deref().unwrap_or_default()
    }

    /// The accesses of the last step to shared state other than memory.
    pub fn sync_accesses(&self) -> &[(SyncObject, AccessKind)] {
        &self.sync_accesses
    }

    /// The thread that allocated `object`, unless it existed when the program started.
    pub fn get_owner(&self, object: usize) -> Option<u8> {
        self.interpreter.placement.as_ref()?.owners.get(&object).copied()
    }

    /// The next instruction of `thread`, if it is running.
    pub fn get_location(&self, thread: &Thread) -> Option<InstLocation> {
        self.interpreter.location_at(thread.pc)
    }

    /// The approximate number of bytes that it uses.
    pub fn bytes(&self) -> u64 {
        4 * self.interpreter.memory.used + self.interpreter.memory.objects.len() as u64 * 512 + self.live.bytes
    }

    /// The work done so far, in units of about 0.1 microseconds.
    pub fn work(&self) -> u64 {
        self.work + self.live.work / 8
    }
}
