//! One step of one thread.

use phiddle_ir::{Context, Detail, Flags, GlobalId, Opcode};

use super::thread::{Thread, ThreadStatus, store_scalar};
use super::transition::{StepResult, SyncObject, SyncState, ThreadStop, TransitionBuilder};
use super::{ThreadRunner, pthread, svcomp};
use crate::Scalar;
use crate::execution::atomics::Atomic;
use crate::execution::bytecode::Op;
use crate::execution::{ExecResult, Termination, halt};
use crate::memory::{AccessKind, Kind};

/// The fuel after which a step ends, even if it has no visible operation.
const MAX_STEP_FUEL: u64 = 10_000;

/// What a function is to the threads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CalleeKind {
    /// Its call is nothing that another thread could notice.
    Invisible,
    /// The interpreter runs it, and it may touch memory or print.
    Library,
    Atomic(Atomic),
    /// It is defined, and runs without interruption.
    Section,
    Pthread(pthread::Function),
    Verifier(svcomp::Function),
}

impl ThreadRunner {
    /// The function that the op at `pc` calls.
    pub(super) fn get_called_function(&self, op: Op) -> Option<GlobalId> {
        let Op::Call { first, .. } = op else { return None };
        let pointer = self.interpreter.slots[self.interpreter.code.arguments[first as usize] as usize];
        let object = self.interpreter.memory.at(pointer.bits);
        let is_exact = pointer.unknown == 0 && object.start == pointer.bits;
        if let (Kind::Function(id), true) = (object.kind, is_exact) { Some(id) } else { None }
    }

    pub(super) fn callee(&mut self, ctx: &Context, id: GlobalId) -> CalleeKind {
        *self.callees.entry(id).or_insert_with(|| {
            let name = String::from_utf8_lossy(ctx.global_name(id));
            // Apple's headers ask for some functions by their assembler names.
            let name = name.strip_prefix("\u{1}_").unwrap_or(&name);
            let accesses = ["llvm.mem", "llvm.lifetime.", "llvm.stackrestore", "llvm.va_", "llvm.load.", "llvm.trap"];
            match self.interpreter.module.body(id) {
                Some(_) if name.starts_with("__VERIFIER_atomic_") => CalleeKind::Section,
                Some(_) => CalleeKind::Invisible,
                None if let Some(atomic) = Atomic::named(name) => CalleeKind::Atomic(atomic),
                None if let Some(function) = pthread::Function::named(name) => CalleeKind::Pthread(function),
                None if let Some(function) = svcomp::Function::named(name) => CalleeKind::Verifier(function),
                None if name.starts_with("llvm.") && !accesses.iter().any(|it| name.starts_with(it)) => {
                    CalleeKind::Invisible
                }
                None if matches!(name, "malloc" | "calloc") => CalleeKind::Invisible,
                None => CalleeKind::Library,
            }
        })
    }

    /// Whether the next op needs a step of its own: others could notice it, or it may block or go several ways.
    fn is_event(&mut self, ctx: &Context, op: Op, callee: Option<CalleeKind>, is_single_threaded: bool) -> bool {
        let interpreter = &self.interpreter;
        let site = interpreter.code.sites[interpreter.pc as usize];
        let body = &interpreter.code.functions[site.function as usize].body;
        match (op, callee) {
            (_, Some(CalleeKind::Pthread(function))) => function.is_event(),
            (_, Some(CalleeKind::Verifier(function))) => function.is_event(),
            (_, Some(CalleeKind::Atomic(Atomic::Fence | Atomic::IsLockFree))) => false,
            (_, Some(CalleeKind::Atomic(_) | CalleeKind::Section | CalleeKind::Library)) => true,
            // An argument that is `byval` is read from memory.
            (_, Some(CalleeKind::Invisible)) => {
                let own = self
                    .get_called_function(op)
                    .and_then(|id| interpreter.module.global(id)?.function())
                    .map(|it| &it.attrs);
                let lists = body.call(site.inst).map(|call| &call.site.attrs).into_iter().chain(own);
                let mut sets = lists.flat_map(|list| &ctx.attr_lists[list.params]);
                !is_single_threaded && sets.any(|&set| ctx.attr(set, phiddle_ir::AttrKind::ByVal).is_some())
            }
            (Op::Return { .. }, _) => {
                let frees = interpreter.frames.last().is_some_and(|frame| interpreter.stack.len() > frame.first_object);
                interpreter.frames.len() == 1 || frees && !is_single_threaded
            }
            (Op::General, _) => match (&body[site.inst], body[site.inst].detail) {
                (inst, Detail::Access(access)) if inst.op != Opcode::Fence => {
                    !is_single_threaded || access.failure.is_some() && inst.flags.contains(Flags::WEAK)
                }
                (inst, _) => inst.op == Opcode::VaArg && !is_single_threaded,
            },
            _ => false,
        }
    }

    /// Runs one step of `thread`, which must be running, on [`Self::memory`]. `statuses` has the status of each thread,
    /// and `choice` selects one of the step's [`StepEvent::choices`].
    pub fn step(
        &mut self,
        ctx: &Context,
        thread: &Thread,
        statuses: &[ThreadStatus],
        sync: SyncState,
        choice: u8,
    ) -> StepResult {
        let mut builder = TransitionBuilder { choice, sync, threads: statuses, ..TransitionBuilder::default() };
        self.interpreter.memory.journal.get_or_insert_default().clear();
        self.interpreter.reported.clear();
        self.interpreter.forget_output();
        self.sync_accesses.clear();

        let (id, mut spawned) = (thread.own.id, Vec::new());
        let ran = self.resume(ctx, thread).and_then(|()| self.advance(ctx, &mut builder));
        self.work += 8 + self.interpreter.fuel_used();
        let thread = match ran.and_then(|()| self.suspend_and_spawn(ctx, &mut builder, &mut spawned)) {
            Ok(thread) => Some(thread),
            Err(halt) => halt.0.map(|end| {
                self.record_termination(&mut builder, end);
                Thread::terminated(id, ThreadStatus::Stopped)
            }),
        };
        let output: Vec<u8> = self.interpreter.take_output().into_iter().flat_map(|part| part.1).collect();
        if !output.is_empty() {
            self.sync_accesses.push((SyncObject::Output, AccessKind::Write));
        }

        let mut writes_data = false;
        for access in self.memory_accesses().iter().filter(|access| access.kind != AccessKind::Read) {
            let object = &self.interpreter.memory.objects[access.object];
            let start = object.start + access.offset as u64;
            let overlaps =
                |(address, len): (u64, u64)| address < start + access.len as u64 && start < address.saturating_add(len);
            builder.sync.reservations.retain(|&(owner, range)| owner == id || !overlaps(range));
            writes_data |= access.kind == AccessKind::Write && object.kind != Kind::Stack && !builder.is_locking;
        }
        let needs_rollback = builder.is_section && builder.event.stop.is_some();
        StepResult { thread, spawned, sync: builder.sync, output, writes_data, needs_rollback, event: builder.event }
    }

    /// Runs up to the second event.
    fn advance(&mut self, ctx: &Context, builder: &mut TransitionBuilder) -> ExecResult {
        let own = builder.sync.reservations.iter().position(|it| it.0 == self.own.id);
        self.interpreter.atomics.reservation = own.map(|own| builder.sync.reservations.remove(own).1);
        // How deep the calls were when a function that is an atomic section was called.
        let (mut section_depth, mut checked) = (None, 0);
        while self.own.status == ThreadStatus::Running {
            section_depth.take_if(|depth| self.interpreter.frames.len() <= *depth);
            let in_section = builder.sections > 0 || section_depth.is_some();
            let (steps, last) = (self.interpreter.steps, if in_section { 10 * MAX_STEP_FUEL } else { MAX_STEP_FUEL });
            builder.is_section &= in_section;
            if self.interpreter.fuel_used() >= last {
                let message = || Termination::Limit(format!("an atomic section took more than {last} instructions"));
                return if in_section { halt(message()) } else { Ok(()) };
            }
            // A bounded loop is watched at every edge.
            self.interpreter.run_fast(if self.own.bounds.is_empty() { last } else { steps + 1 });
            if self.interpreter.steps == steps {
                let op = self.interpreter.code.ops[self.interpreter.pc as usize];
                let callee = self.get_called_function(op).map(|id| self.callee(ctx, id));
                let is_event = !in_section && self.is_event(ctx, op, callee, builder.is_single_threaded());
                if is_event && builder.event.location.is_some() {
                    return Ok(());
                }
                if callee == Some(CalleeKind::Section) && !in_section {
                    (section_depth, builder.is_section) = (Some(self.interpreter.frames.len()), true);
                }
                if is_event {
                    builder.event.location = self.interpreter.location_at(self.interpreter.pc);
                }
                let pending = (is_event && self.records_trace).then(|| self.before_event(ctx, op, callee, builder));
                let done = self.perform(ctx, op, callee, builder);
                if let Some(pending) = pending {
                    builder.event.description = self.after_event(ctx, pending, &done, builder);
                }
                done?;
                (self.interpreter.steps, self.work) = (steps + 1, self.work + 2);
            }
            self.watch_bounds(ctx, builder, &mut checked)?;
        }
        Ok(())
    }

    fn perform(
        &mut self,
        ctx: &Context,
        op: Op,
        callee: Option<CalleeKind>,
        builder: &mut TransitionBuilder,
    ) -> ExecResult {
        let interpreter = &mut self.interpreter;
        match (op, callee) {
            (Op::Call { first, len }, Some(callee @ (CalleeKind::Pthread(_) | CalleeKind::Verifier(_)))) => {
                let slots = &interpreter.code.arguments[first as usize + 1..(first + len) as usize];
                let arguments: Vec<_> = slots.iter().map(|&slot| interpreter.slots[slot as usize]).collect();
                let site = interpreter.code.sites[interpreter.pc as usize];
                let result = match callee {
                    CalleeKind::Pthread(function) => self.pthread(ctx, function, &arguments, builder)?,
                    CalleeKind::Verifier(function) => Some(self.verifier(function, &arguments, builder)?),
                    _ => None,
                };
                if let Some(bits) = result {
                    let function = self.interpreter.code.functions[site.function as usize].clone();
                    let result = self.interpreter.result(ctx, function.body[site.inst].ty, bits)?;
                    self.interpreter.finish(&function, site, &result);
                }
                Ok(())
            }
            (Op::Return { from, len }, _) if interpreter.frames.len() == 1 && self.own.id > 0 => {
                let result = if len == 0 { Scalar::known(0) } else { interpreter.slots[from as usize] };
                self.finish_thread(result);
                Ok(())
            }
            _ => {
                interpreter.atomics.fails_spuriously = builder.choice == 1;
                interpreter.execute(ctx, op)?;
                if std::mem::take(&mut interpreter.atomics.could_fail) {
                    builder.event.is_spurious = builder.choose(2)? == 1;
                }
                Ok(())
            }
        }
    }

    pub(super) fn finish_thread(&mut self, result: Scalar) {
        self.interpreter.release_stack(0);
        (self.own.status, self.interpreter.atomics.reservation) = (ThreadStatus::Finished(store_scalar(result)), None);
        self.sync_accesses.push((SyncObject::Thread(self.own.id), AccessKind::Write));
    }

    /// Returns the running thread, suspended, and adds the threads that it created to `spawned`.
    fn suspend_and_spawn(
        &mut self,
        ctx: &Context,
        builder: &mut TransitionBuilder,
        spawned: &mut Vec<Thread>,
    ) -> ExecResult<Thread> {
        let id = self.own.id;
        builder.sync.reservations.extend(self.interpreter.atomics.reservation.map(|range| (id, range)));
        builder.sync.reservations.sort_unstable();
        let thread = self.suspend(ctx)?;
        for &(function, argument) in &builder.launches {
            spawned.push(self.launch(ctx, (builder.threads.len() + spawned.len()) as u8, function, argument)?);
        }
        Ok(thread)
    }

    /// Notes why the interpreter has halted.
    fn record_termination(&mut self, builder: &mut TransitionBuilder, end: Termination) {
        let (interpreter, id) = (&mut self.interpreter, self.own.id);
        let here = interpreter.location_at(interpreter.pc);
        builder.event.location = builder.event.location.or(here);
        let stop = match end {
            Termination::Exited(_) if id > 0 && self.pending_calls.back().is_some_and(|last| last.1.is_none()) => {
                ThreadStop::Unexplored("`exit` with destructors is supported only in the first thread".into(), here)
            }
            Termination::Returned { status, .. } | Termination::Exited(status) => {
                builder.sync.exit_status.get_or_insert(status);
                return self.sync_accesses.push((SyncObject::Output, AccessKind::Write));
            }
            Termination::Aborted(why) => ThreadStop::Aborted(why, interpreter.stack().take(10).collect()),
            Termination::Undefined => match interpreter.reports.pop() {
                Some(report) => ThreadStop::Undefined(report),
                // `TransitionBuilder::stop` has said why.
                None => return,
            },
            Termination::Unsupported(what) => ThreadStop::Unexplored(format!("{what} is not supported"), here),
            Termination::Limit(which) => ThreadStop::Unexplored(which, here),
        };
        builder.event.stop = Some(Box::new(stop));
    }
}
