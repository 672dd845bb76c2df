//! A suspended thread, and context switches between it and the interpreter.

use phiddle_ir::{BlockId, ConstId, Context, GlobalId, Module};

use super::ThreadRunner;
use crate::execution::{ExecResult, Frame, Termination, halt};
use crate::memory::Kind;
use crate::{Origin, Scalar};

/// A [`Scalar`], without what does not matter to the future.
pub type StoredScalar = (u64, u64, u32);

pub(super) fn store_scalar(scalar: Scalar) -> StoredScalar {
    (scalar.bits, scalar.unknown, scalar.taint().map_or(0, Origin::pack_without_step))
}

pub(super) fn load_scalar((bits, unknown, origin): StoredScalar) -> Scalar {
    Scalar { bits, unknown, origin: Origin::unpack_without_step(origin) }
}

/// Whether a thread can still take steps.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum ThreadStatus {
    /// It can, unless it is blocked.
    #[default]
    Running,
    /// Its function has returned this.
    Finished(StoredScalar),
    /// It has ended the program, failed, or met a bound. The others go on, since it could have been slower to do so.
    Stopped,
}

/// A loop that may only go round so often. An iteration that writes nothing and changes no live value does not count.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LoopBound {
    /// How many calls are under way in it.
    pub depth: usize,
    pub header: BlockId,
    pub limit: u64,
    pub counted: u64,
    /// A hash of the live values when it was last at its header, once it has been.
    pub values: Option<u64>,
    pub has_written: bool,
}

/// What a thread holds that the interpreter knows nothing of.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct ThreadControl {
    pub id: u8,
    pub status: ThreadStatus,
    /// Whether it is inside a wait for a condition, and has let go of the mutex.
    pub is_waiting: bool,
    pub bounds: Vec<LoopBound>,
}

/// A suspended thread: its call stack and its live values. Equal threads behave alike.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Thread {
    pub(super) own: ThreadControl,
    pub(super) pc: u32,
    /// From the innermost call outwards, and likewise their live slots.
    frames: Vec<Frame>,
    values: Vec<StoredScalar>,
    /// Its copies of the thread-local variables, unless it is the first thread, and then its `alloca`s.
    stack: Vec<usize>,
    allocations: usize,
    thread_pointer: u64,
    /// How many outermost calls are still to come.
    pending_calls: usize,
    is_in_entry: bool,
    outcome: Option<Termination>,
}

impl Thread {
    /// Thread number `id`, which takes no more steps.
    pub(super) fn terminated(id: u8, status: ThreadStatus) -> Self {
        Self { own: ThreadControl { id, status, ..ThreadControl::default() }, ..Self::default() }
    }

    /// Whether it can still take steps.
    pub fn status(&self) -> ThreadStatus {
        self.own.status
    }

    /// The approximate number of bytes that it owns on the heap.
    pub fn heap_size(&self) -> u64 {
        64 + 32 * (self.values.len() + self.frames.len() + self.stack.len()) as u64
    }
}

/// The thread-local variables.
#[derive(Default)]
pub(super) struct ThreadLocals {
    /// Each with its first value, and the object that the first thread has for it.
    pub variables: Vec<(GlobalId, ConstId, usize)>,
    /// The constants that name one, with their slots, among the first `seen` that were compiled.
    constants: Vec<(ConstId, u32)>,
    seen: usize,
}

fn names_local(ctx: &Context, module: &Module, constant: ConstId) -> bool {
    let is_local = |id| module.global(id).is_some_and(|global| global.thread_local.is_some());
    crate::globals_in(ctx, [constant]).into_iter().any(is_local)
}

impl ThreadRunner {
    /// Empties the interpreter, for a thread that has done nothing yet.
    fn reset_interpreter(&mut self, id: u8) {
        let interpreter = &mut self.interpreter;
        interpreter.frames.drain(..).for_each(|frame| interpreter.code.active[frame.function as usize] = 0);
        interpreter.saved.clear();
        interpreter.stack.clear();
        interpreter.pending_calls.clear();
        (interpreter.atomics, interpreter.outcome, interpreter.is_in_entry) = Default::default();
        (interpreter.pc, interpreter.steps, interpreter.extra_fuel, interpreter.jumped) = (0, 0, 0, (0, u32::MAX));
        let placement = interpreter.placement.get_or_insert_default();
        (placement.thread, placement.allocations) = (id, 0);
        self.own = ThreadControl { id, ..ThreadControl::default() };
    }

    /// Makes a thread the running one.
    pub(super) fn resume(&mut self, ctx: &Context, thread: &Thread) -> ExecResult {
        self.reset_interpreter(thread.own.id);
        let (interpreter, mut values) = (&mut self.interpreter, &thread.values[..]);
        for (depth, frame) in thread.frames.iter().enumerate().rev() {
            let pc = if depth == 0 { thread.pc } else { thread.frames[depth - 1].caller };
            let slots = self.live.slots(ctx, interpreter, pc, depth > 0)?;
            interpreter.passing.clear();
            interpreter.pc = frame.caller;
            interpreter.enter(frame.function, frame.first_object, frame.varargs)?;
            let own = values.split_off(values.len() - slots.len()..).unwrap_or_default();
            slots.iter().zip(own).for_each(|(&slot, &held)| interpreter.slots[slot as usize] = load_scalar(held));
        }
        interpreter.stack.extend_from_slice(&thread.stack);
        interpreter
            .pending_calls
            .extend(self.pending_calls.iter().skip(self.pending_calls.len() - thread.pending_calls).cloned());
        (interpreter.pc, interpreter.is_in_entry, interpreter.outcome) =
            (thread.pc, thread.is_in_entry, thread.outcome.clone());
        interpreter.atomics.thread_pointer = thread.thread_pointer;
        interpreter.placement.get_or_insert_default().allocations = thread.allocations;
        self.own = thread.own.clone();
        self.work += (thread.values.len() + thread.stack.len() + thread.frames.len()) as u64;
        self.point_at_locals(ctx)
    }

    /// Makes the names of the thread-local variables mean the running thread's copies.
    fn point_at_locals(&mut self, ctx: &Context) -> ExecResult {
        let (interpreter, locals) = (&mut self.interpreter, &mut self.locals);
        if locals.variables.is_empty() {
            return Ok(());
        }
        for (index, &(global, _, first)) in locals.variables.iter().enumerate() {
            let object = if self.own.id == 0 { first } else { interpreter.stack[index] };
            interpreter.addresses.globals.insert(global, interpreter.memory.objects[object].start);
        }
        interpreter.addresses.aliases.clear();
        if std::mem::replace(&mut locals.seen, interpreter.code.constants.len()) != locals.seen {
            let all = interpreter.code.constants.iter().map(|(&constant, &slot)| (constant, slot));
            locals.constants = all.filter(|it| names_local(ctx, &interpreter.module, it.0)).collect();
        }
        for &(constant, slot) in &locals.constants {
            let value = interpreter.constant(ctx, constant)?;
            interpreter.slots[slot as usize..][..value.len()].copy_from_slice(&value);
        }
        Ok(())
    }

    /// Takes the running thread out of the interpreter.
    pub(super) fn suspend(&mut self, ctx: &Context) -> ExecResult<Thread> {
        if self.own.status != ThreadStatus::Running {
            return Ok(Thread::terminated(self.own.id, self.own.status));
        }
        let interpreter = &mut self.interpreter;
        let mut thread = Thread {
            own: self.own.clone(),
            pc: interpreter.pc,
            stack: interpreter.stack.clone(),
            allocations: interpreter.placement.as_ref().map_or(0, |placement| placement.allocations),
            thread_pointer: interpreter.atomics.thread_pointer,
            pending_calls: interpreter.pending_calls.len(),
            is_in_entry: interpreter.is_in_entry,
            outcome: interpreter.outcome.clone(),
            ..Thread::default()
        };
        while let Some(&frame) = interpreter.frames.last() {
            let pc = thread.frames.last().map_or(thread.pc, |callee| callee.caller);
            let slots = self.live.slots(ctx, interpreter, pc, !thread.frames.is_empty())?;
            thread.values.extend(slots.iter().map(|&slot| store_scalar(interpreter.slots[slot as usize])));
            thread.frames.extend(interpreter.frames.pop());
            interpreter.uncover(frame);
        }
        Ok(thread)
    }

    /// Makes a thread that is about to run a function.
    pub(super) fn launch(&mut self, ctx: &Context, id: u8, function: GlobalId, argument: Scalar) -> ExecResult<Thread> {
        self.reset_interpreter(id);
        let interpreter = &mut self.interpreter;
        for &(global, initializer, first) in &self.locals.variables {
            let align = interpreter.module.global(global).and_then(|it| it.align).map_or(64, |align| align.bytes());
            let copy = interpreter.allocate(interpreter.memory.objects[first].size, align, Kind::Global(global))?;
            interpreter.stack.push(copy);
            interpreter.memory.objects[copy].unknown.fill(0);
            interpreter.initialise(ctx, (copy, 0), initializer)?;
        }
        let Some(body) = interpreter.module.body(function).cloned() else {
            return halt(Termination::Unsupported(format!(
                "the function `{}`",
                interpreter.global_name(ctx, function)
            )));
        };
        let position = interpreter.compiled(ctx, function, &body)?;
        interpreter.passing = body.params.iter().map(|_| argument).collect();
        interpreter.enter(position, interpreter.stack.len(), 0)?;
        self.suspend(ctx)
    }
}
