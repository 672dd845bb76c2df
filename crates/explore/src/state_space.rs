//! The states of a program, and the transitions between them.
//!
//! A state is an index into a table of interned lists. Its list holds a version of memory, the shared state, and each
//! thread. Those are interned indices too, so states share their parts, and equal states have equal indices.

use phiddle_interpreter::InstLocation;
use phiddle_interpreter::threads::{StepEvent, SyncState, Thread, ThreadRunner, ThreadStatus};
use phiddle_ir::{Context, GlobalId, Value};
use phiddle_verify::Verified;

use crate::footprint::{Cells, Footprint, OwnershipClass};
use crate::intern::{ListInterner, RecordInterner};
use crate::memory_model::{MemoryModel, SequentialConsistency};
use crate::schedule::ScheduleStep;

/// The initial state.
pub(crate) const START: u32 = 1;

/// The indices of the parts in a state's list. The threads come last.
const VERSION: usize = 0;
const SHARED: usize = 1;
const FIRST_THREAD: usize = 2;

/// The result of one step from a state.
pub(crate) struct Transition {
    /// The successor state, or `None` if the thread is blocked.
    pub next: Option<u32>,
    /// Whether it printed, or changed memory other than locks and stacks.
    pub has_effect: bool,
    pub footprint: Footprint,
    pub event: StepEvent,
}

/// A state, formatted for display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateView {
    /// The variables and heap blocks, each with its content.
    pub objects: Vec<(String, String)>,
    /// The function that the thread is in, and its live values.
    pub values: Option<(GlobalId, Vec<(Value, String)>)>,
    /// The output so far.
    pub output: String,
}

/// The states that have been reached.
pub(crate) struct StateSpace {
    pub runner: ThreadRunner,
    model: Box<dyn MemoryModel>,
    states: ListInterner,
    /// Each shared state, after the index of its output.
    shared: RecordInterner<(u32, SyncState)>,
    threads: RecordInterner<Thread>,
    /// Each list is the index of an earlier output, followed by the bytes that were printed after it.
    output: ListInterner,
    cells: Cells,
    /// A buffer that every step reuses.
    statuses: Vec<ThreadStatus>,
}

impl StateSpace {
    /// The state space of the module's `main` or its only function, or why the program cannot start.
    pub fn new(ctx: &Context, module: &Verified) -> Result<Self, String> {
        let (runner, main) = ThreadRunner::new(ctx, module)?;
        let (mut states, mut shared, mut threads) = (ListInterner::new(), RecordInterner::new(), RecordInterner::new());
        states.intern(&[0, shared.intern(Default::default(), |_| 0), threads.intern(main, Thread::heap_size)]);
        let model = Box::new(SequentialConsistency::new(runner.memory()));
        let (output, cells) = (ListInterner::new(), Cells::default());
        Ok(Self { runner, model, states, shared, threads, output, cells, statuses: Vec::new() })
    }

    /// Runs one step of a thread that is running in `state`.
    pub fn step(&mut self, ctx: &Context, state: u32, ScheduleStep { thread, choice }: ScheduleStep) -> Transition {
        let mut parts = self.states.get(state).to_vec();
        let (index, (output, sync)) = (FIRST_THREAD + usize::from(thread), self.shared.get(parts[SHARED]).clone());
        self.statuses.clear();
        self.statuses.extend(parts[FIRST_THREAD..].iter().map(|&it| self.threads.get(it).status()));

        self.model.load_view(parts[VERSION], thread, self.runner.memory_mut());
        let result = self.runner.step(ctx, self.threads.get(parts[index]), &self.statuses, sync, choice);
        let version = self.model.commit(self.runner.memory_accesses(), self.runner.memory());

        let footprint = self.compute_footprint(thread);
        let has_effect = !result.output.is_empty() || result.writes_data && version != parts[VERSION];
        let next = result.thread.map(|suspended| {
            parts[index] = self.threads.intern(suspended, Thread::heap_size);
            if !result.needs_rollback {
                let output = self.append_output(output, &result.output);
                parts[VERSION] = version;
                parts[SHARED] = self.shared.intern((output, result.sync), |it| it.1.heap_size());
                parts.extend(result.spawned.into_iter().map(|it| self.threads.intern(it, Thread::heap_size)));
            }
            self.states.intern(&parts)
        });
        Transition { next, has_effect, footprint, event: result.event }
    }

    /// The footprint of the step that `thread` has just taken.
    fn compute_footprint(&mut self, thread: u8) -> Footprint {
        let mut footprint = Footprint::default();
        for &(object, kind) in self.runner.sync_accesses() {
            self.cells.add_sync_access(&mut footprint, object, kind);
        }
        if self.statuses.len() > 1 {
            let objects = self.runner.memory().objects();
            for &access in self.runner.memory_accesses().iter().filter(|access| !objects[access.object].is_constant) {
                let ownership = match self.runner.get_owner(access.object) {
                    None => OwnershipClass::Shared,
                    Some(owner) if owner == thread => OwnershipClass::Own,
                    Some(_) => OwnershipClass::Foreign,
                };
                self.cells.add_memory_access(&mut footprint, access, ownership);
            }
        }
        footprint
    }

    fn append_output(&mut self, output: u32, bytes: &[u8]) -> u32 {
        if bytes.is_empty() {
            return output;
        }
        self.output.intern(&Vec::from_iter([output].into_iter().chain(bytes.iter().map(|&byte| byte.into()))))
    }

    /// The text of the output with this index.
    pub fn format_output(&self, mut output: u32) -> String {
        let mut bytes = Vec::new();
        while let Some((&earlier, part)) = self.output.get(output).split_first() {
            bytes.extend(part.iter().rev().map(|&byte| byte as u8));
            output = earlier;
        }
        bytes.reverse();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The interned index of each thread of `state`.
    pub fn get_threads(&self, state: u32) -> &[u32] {
        &self.states.get(state)[FIRST_THREAD..]
    }

    fn get_thread(&self, state: u32, thread: u8) -> Option<&Thread> {
        self.get_threads(state).get(usize::from(thread)).map(|&it| self.threads.get(it))
    }

    fn iter_statuses(&self, state: u32) -> impl Iterator<Item = ThreadStatus> {
        self.get_threads(state).iter().map(|&thread| self.threads.get(thread).status())
    }

    /// A bit mask of the threads that are running.
    pub fn get_running(&self, state: u32) -> u32 {
        self.iter_statuses(state).enumerate().map(|(id, status)| u32::from(status == ThreadStatus::Running) << id).sum()
    }

    /// Whether the run has ended or been abandoned in `state`, so that blocked threads are no deadlock.
    pub fn is_terminal(&self, state: u32) -> bool {
        self.get_running(state) == 0 || self.iter_statuses(state).any(|status| status == ThreadStatus::Stopped)
    }

    /// The exit status and the index of the output, if the program can exit in `state`.
    pub fn get_exit(&self, state: u32) -> Option<(i32, u32)> {
        let all_finished = || self.iter_statuses(state).all(|status| matches!(status, ThreadStatus::Finished(_)));
        let (output, sync) = self.shared.get(self.states.get(state)[SHARED]);
        Some((sync.exit_status.or_else(|| all_finished().then_some(0))?, *output))
    }

    /// The next instruction of `thread`, if it is running.
    pub fn get_location(&self, state: u32, thread: u8) -> Option<InstLocation> {
        self.runner.get_location(self.get_thread(state, thread)?)
    }

    /// `state` as `thread` sees it.
    pub fn inspect(&mut self, ctx: &Context, state: u32, thread: u8) -> StateView {
        let (location, parts) = (self.get_location(state, thread), self.states.get(state));
        self.model.load_view(parts[VERSION], thread, self.runner.memory_mut());
        let values = location.map(|location| {
            let suspended = self.threads.get(parts[FIRST_THREAD + usize::from(thread)]);
            (location.function, self.runner.format_values(ctx, suspended))
        });
        let output = self.format_output(self.shared.get(parts[SHARED]).0);
        StateView { objects: self.runner.format_objects(ctx), values, output }
    }

    /// The name of the memory model.
    pub fn model_name(&self) -> &'static str {
        self.model.name()
    }

    /// The approximate number of bytes that it uses.
    pub fn bytes(&self) -> u64 {
        let tables = self.states.bytes() + self.output.bytes() + self.shared.bytes() + self.threads.bytes();
        tables + self.runner.bytes() + self.model.bytes() + self.cells.bytes()
    }

    /// The work done so far, in units of about 0.1 microseconds.
    pub fn work(&self) -> u64 {
        self.runner.work() + self.model.work() / 8
    }
}
