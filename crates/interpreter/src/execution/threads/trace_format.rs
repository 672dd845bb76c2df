//! Describes steps and states for a trace.

use std::collections::BTreeMap;

use phiddle_ir::{Context, Detail, Opcode, Ordering, TypeId, Value};

use super::pthread::{Function, thread_of};
use super::step::CalleeKind;
use super::thread::{Thread, ThreadStatus};
use super::transition::TransitionBuilder;
use super::{ThreadRunner, svcomp};
use crate::Scalar;
use crate::execution::atomics::Atomic;
use crate::execution::bytecode::{Op, Site};
use crate::execution::{ExecResult, Termination};
use crate::memory::AccessKind;

/// What must be noted of an event before it happens.
pub(super) struct PendingEvent {
    site: Site,
    callee: Option<(CalleeKind, String)>,
    arguments: Vec<Scalar>,
    /// How long the journal was.
    accesses: usize,
    was_waiting: bool,
    waiters: Vec<(u8, u64)>,
}

impl ThreadRunner {
    pub(super) fn before_event(
        &self,
        ctx: &Context,
        op: Op,
        callee: Option<CalleeKind>,
        builder: &TransitionBuilder,
    ) -> PendingEvent {
        let interpreter = &self.interpreter;
        let slots = match op {
            Op::Call { first, len } => &interpreter.code.arguments[first as usize + 1..(first + len) as usize],
            _ => &[],
        };
        PendingEvent {
            site: interpreter.code.sites[interpreter.pc as usize],
            callee: callee.zip(self.get_called_function(op).map(|id| interpreter.global_name(ctx, id))),
            arguments: slots.iter().map(|&slot| interpreter.slots[slot as usize]).collect(),
            accesses: interpreter.memory.journal.as_ref().map_or(0, Vec::len),
            was_waiting: self.own.is_waiting,
            waiters: builder.sync.waiters.clone(),
        }
    }

    /// What an event did, as words that follow the thread's name. For one that is blocked, what it waits for.
    pub(super) fn after_event(
        &mut self,
        ctx: &Context,
        event: PendingEvent,
        done: &ExecResult,
        builder: &TransitionBuilder,
    ) -> String {
        let function = self.interpreter.code.functions[event.site.function as usize].clone();
        let (inst, result) = (&function.body[event.site.inst], function.results[event.site.inst] as usize);
        let first = event.arguments.first().map_or(0, |first| first.bits);
        let code = self.interpreter.slots.get(result).filter(|_| inst.ty != TypeId::VOID).map_or(0, |it| it.bits);
        match (done.as_ref().map_err(|halt| &halt.0), &event.callee) {
            (Err(Some(Termination::Returned { value: Some(value), .. })), _) => {
                format!("ends the program with {value}")
            }
            (Err(Some(Termination::Returned { .. })), _) => "ends the program".into(),
            (Err(Some(Termination::Exited(status))), _) => format!("ends the program with status {status}"),
            (Err(Some(Termination::Aborted(_))), Some((_, name))) if name.contains("assert") => {
                "fails an assertion".into()
            }
            (Err(Some(_)), Some((_, name))) => format!("calls `{name}`"),
            (Err(Some(_)), None) => format!("tries `{}`", inst.op),
            (Err(None), Some((CalleeKind::Pthread(Function::Join), _))) => {
                format!("waits for thread {}", thread_of(first))
            }
            (Err(None), Some((CalleeKind::Pthread(Function::Wait | Function::TimedWait), _)))
                if !event.waiters.contains(&(self.own.id, first)) =>
            {
                format!("waits for {}", self.address_name(ctx, event.arguments[1].bits))
            }
            (Err(None), _) => format!("waits for {}", self.address_name(ctx, first)),
            (Ok(()), Some((CalleeKind::Pthread(function), name))) => {
                self.describe_pthread(ctx, (*function, name), &event, code, builder)
            }
            (Ok(()), Some((CalleeKind::Verifier(svcomp::Function::Bool | svcomp::Function::Number), _))) => {
                format!("chooses {}", self.result_text(ctx, inst.ty, result))
            }
            (Ok(()), Some((CalleeKind::Verifier(svcomp::Function::AtomicBegin), _))) => "runs an atomic section".into(),
            (Ok(()), Some((CalleeKind::Verifier(svcomp::Function::Assert), _))) => "passes an assertion".into(),
            (Ok(()), Some((CalleeKind::Atomic(Atomic::IsBeforeDeadline), _))) => {
                if code == 0 { "finds that its deadline has passed" } else { "wakes before its deadline" }.into()
            }
            (Ok(()), Some((callee, name))) if !matches!(callee, CalleeKind::Atomic(it) if *it != Atomic::ThreadPointer) =>
            {
                format!("calls `{name}`")
            }
            _ if self.own.status != ThreadStatus::Running => "finishes".into(),
            _ if inst.op == Opcode::Ret => {
                format!("returns from `{}`", self.interpreter.global_name(ctx, function.global))
            }
            _ => self.describe_access(ctx, &event, builder).unwrap_or_else(|| format!("runs `{}`", inst.op)),
        }
    }

    /// An object's name, with the offset of an address in it.
    fn address_name(&self, ctx: &Context, address: u64) -> String {
        let object = self.interpreter.memory.at(address);
        match (self.interpreter.object_name(ctx, object), address.wrapping_sub(object.start)) {
            (name, 0) => name,
            (name, offset) => format!("{name}{:+}", offset as i64),
        }
    }

    fn value_text(&mut self, ctx: &Context, ty: TypeId, value: &[Scalar]) -> String {
        // Compilers pass pointers through atomics as integers.
        let points = |it: &Scalar| it.bits >> 32 != 0 && self.interpreter.memory.id_at(it.bits) != 0;
        let ty = if ty == TypeId::I64 && value.iter().all(points) { TypeId::PTR } else { ty };
        match value {
            [pointer]
                if ctx.types.is_ptr(ty) && pointer.unknown == 0 && self.interpreter.memory.id_at(pointer.bits) != 0 =>
            {
                self.address_name(ctx, pointer.bits)
            }
            _ => self.interpreter.show(ctx, ty, value),
        }
    }

    fn result_text(&mut self, ctx: &Context, ty: TypeId, slot: usize) -> String {
        let len = self.interpreter.layouts.of(ctx, ty).map_or(0, |shape| shape.scalars);
        let value = self.interpreter.slots[slot..][..len].to_vec();
        if len == 0 { "nothing".into() } else { self.value_text(ctx, ty, &value) }
    }

    fn describe_access(&mut self, ctx: &Context, event: &PendingEvent, builder: &TransitionBuilder) -> Option<String> {
        let function = self.interpreter.code.functions[event.site.function as usize].clone();
        let (body, id) = (&*function.body, event.site.inst);
        let accesses = &self.interpreter.memory.journal.as_ref()?[event.accesses..];
        let (access, wrote) = (*accesses.first()?, accesses.iter().any(|access| access.kind == AccessKind::Write));
        let atomic = if let Some((CalleeKind::Atomic(atomic), _)) = event.callee { Some(atomic) } else { None };
        let operand = |index: usize| body.type_of(ctx, body.operands(id)[index]);
        let (op, ty) = match (body[id].op, atomic) {
            (Opcode::Store, _) => (Opcode::Store, operand(0)),
            (_, Some(Atomic::Store)) => (Opcode::Store, operand(1)),
            (_, Some(Atomic::StoreConditional)) => (Opcode::Store, operand(2)),
            (Opcode::Load, _) | (_, Some(Atomic::Load | Atomic::LoadExclusive)) => (Opcode::Load, body[id].ty),
            (Opcode::AtomicRmw, _) | (_, Some(_)) => (Opcode::AtomicRmw, body[id].ty),
            (Opcode::VaArg, _) => return None,
            _ => (Opcode::AtomicRmw, operand(1)),
        };
        let target =
            self.address_name(ctx, self.interpreter.memory.objects[access.object].start + access.offset as u64);
        let shape = self.interpreter.layouts.of(ctx, ty).ok()?;
        let now = self.value_text(ctx, ty, &self.interpreter.read((access.object, access.offset), &shape));
        Some(match (op, wrote) {
            _ if builder.event.is_spurious => format!("fails spuriously on {target}, which stays {now}"),
            (Opcode::Load, _) => format!("reads {now} from {target}"),
            (Opcode::Store, true) => format!("writes {now} to {target}"),
            (Opcode::Store, false) => format!("has lost its reservation of {target}"),
            (_, true) => {
                format!("changes {target} from {} to {now}", self.result_text(ctx, ty, function.results[id] as usize))
            }
            (_, false) => format!("fails to exchange {target}, which is {now}"),
        })
    }

    fn describe_pthread(
        &self,
        ctx: &Context,
        (function, name): (Function, &str),
        event: &PendingEvent,
        code: u64,
        builder: &TransitionBuilder,
    ) -> String {
        let first = event.arguments.first().map_or(0, |first| first.bits);
        let lock = self.address_name(ctx, first);
        match function {
            Function::Create => {
                let id = builder.threads.len() + builder.launches.len() - 1;
                format!("starts thread {id} in {}", self.address_name(ctx, event.arguments[2].bits))
            }
            Function::Exit => "finishes".into(),
            Function::Wait | Function::TimedWait if self.own.is_waiting => format!("starts to wait for {lock}"),
            Function::Wait | Function::TimedWait if event.was_waiting => match (builder.event.is_spurious, code) {
                (true, _) => format!("wakes spuriously from {lock}"),
                (_, 0) => format!("wakes from {lock}"),
                _ => format!("times out on {lock}"),
            },
            Function::Signal | Function::Broadcast => {
                let woken = event.waiters.iter().filter(|waiter| !builder.sync.waiters.contains(waiter));
                let woken: Vec<_> = woken.map(|waiter| format!("thread {}", waiter.0)).collect();
                format!("signals {lock}, waking {}", if woken.is_empty() { "nobody".into() } else { woken.join(", ") })
            }
            Function::TryLock | Function::TryRead | Function::TryWrite if code != 0 => format!("finds {lock} busy"),
            _ if code != 0 => format!("gets an error from `{name}`"),
            Function::Join => format!("joins thread {}", thread_of(first)),
            Function::Lock | Function::TryLock => format!("locks {lock}"),
            Function::Read | Function::TryRead => format!("locks {lock} to read"),
            Function::Write | Function::TryWrite => format!("locks {lock} to write"),
            Function::Unlock | Function::Leave => format!("unlocks {lock}"),
            _ => format!("calls `{name}`"),
        }
    }

    /// The live values of `thread`, formatted as the debugger shows them.
    pub fn format_values(&mut self, ctx: &Context, thread: &Thread) -> Vec<(Value, String)> {
        let mut values = Vec::new();
        if thread.status() == ThreadStatus::Running && self.resume(ctx, thread).is_ok() {
            let (pc, function) =
                (self.interpreter.pc, self.interpreter.code.sites[self.interpreter.pc as usize].function);
            let live = self.live.slots(ctx, &mut self.interpreter, pc, false).unwrap_or_default();
            values = self.interpreter.values_among(ctx, &|slot| live.binary_search(&slot).is_ok());
            self.work += self.interpreter.code.functions[function as usize].ops.len() as u64;
        }
        values
    }

    /// The variables and heap blocks of [`Self::memory`], each with its formatted content.
    pub fn format_objects(&mut self, ctx: &Context) -> Vec<(String, String)> {
        self.interpreter.stack.clear();
        self.interpreter.frames.drain(..).for_each(|frame| self.interpreter.code.active[frame.function as usize] = 0);
        self.interpreter.objects(ctx)
    }

    /// The orderings short of `seq_cst` in the functions that have run, each with how many instructions ask for it.
    pub fn weak_orderings(&self, ctx: &Context) -> Vec<(Ordering, usize)> {
        let mut counts = BTreeMap::new();
        for body in self.interpreter.code.functions.iter().map(|function| &function.body) {
            for inst in body.inst_ids() {
                let asked = match (body[inst].detail, body.call(inst)) {
                    (Detail::Access(access), _) => [access.ordering, access.failure],
                    (_, Some(call)) => {
                        let position = match ctx.as_global(call.callee).and_then(|id| self.callees.get(&id)) {
                            Some(CalleeKind::Atomic(Atomic::LoadExclusive)) => 1,
                            Some(CalleeKind::Atomic(Atomic::StoreConditional)) => 2,
                            _ => continue,
                        };
                        let ordering = match call.args.get(position).and_then(|&order| ctx.as_unsigned(order)) {
                            Some(0) => Ordering::Monotonic,
                            Some(1 | 2) => Ordering::Acquire,
                            Some(3) => Ordering::Release,
                            Some(4) => Ordering::AcqRel,
                            _ => continue,
                        };
                        [Some(ordering), None]
                    }
                    _ => continue,
                };
                for ordering in Ordering::ALL.iter().filter(|&&it| it != Ordering::SeqCst && asked.contains(&Some(it)))
                {
                    *counts.entry(*ordering).or_default() += 1;
                }
            }
        }
        counts.into_iter().collect()
    }
}
