//! Accesses that read and write at once: the instructions, PNaCl's intrinsics for them, and the exclusive load and
//! conditional store that `lower-cmpxchg` calls.

use phiddle_ir::{Context, Detail, GlobalId, Inst, IntPredicate, Opcode, RmwOp, TypeId};

use super::{ExecResult, Interpreter, Termination, halt};
use crate::Scalar;
use crate::memory::Kind;
use crate::semantics::Operand;

/// What the running thread holds besides its calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Atomics {
    /// The address and the length of its last exclusive load, until that is used or another thread writes there.
    pub reservation: Option<(u64, u64)>,
    /// Whether an access that may fail for no reason does so. In a plain run it never does.
    pub fails_spuriously: bool,
    /// Whether there has been such an access.
    pub could_fail: bool,
    /// Its copy of `@__tls_template`, or 0 until it asks for one.
    pub thread_pointer: u64,
}

/// A declared function that stands for an atomic operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Atomic {
    Load,
    Store,
    Modify,
    Exchange,
    Fence,
    IsLockFree,
    ThreadPointer,
    LoadExclusive,
    StoreConditional,
    /// The test of the clock that `lower-pthread-locks` puts after a timed wait.
    IsBeforeDeadline,
}

impl Atomic {
    /// The operation that a name stands for, whatever its suffix.
    pub fn named(name: &str) -> Option<Self> {
        const STEMS: [(&str, Atomic); 11] = [
            ("llvm.nacl.atomic.load", Atomic::Load),
            ("llvm.nacl.atomic.store", Atomic::Store),
            ("llvm.nacl.atomic.rmw", Atomic::Modify),
            ("llvm.nacl.atomic.cmpxchg", Atomic::Exchange),
            ("llvm.nacl.atomic.fence", Atomic::Fence),
            ("llvm.nacl.atomic.is.lock.free", Atomic::IsLockFree),
            ("llvm.nacl.read.tp", Atomic::ThreadPointer),
            ("phiddle.load.exclusive", Atomic::LoadExclusive),
            ("phiddle.store.conditional", Atomic::StoreConditional),
            ("phiddle.fence", Atomic::Fence),
            ("phiddle.is.before.deadline", Atomic::IsBeforeDeadline),
        ];
        let has_stem = |stem| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        STEMS.iter().find(|row| has_stem(row.0)).map(|row| row.1)
    }
}

/// The operations of `llvm.nacl.atomic.rmw`, which counts from 1.
const NACL_OPERATIONS: [RmwOp; 6] = [RmwOp::Add, RmwOp::Sub, RmwOp::Or, RmwOp::And, RmwOp::Xor, RmwOp::Xchg];

impl Interpreter {
    /// `atomicrmw`: gives the old value.
    pub(super) fn modify(
        &mut self,
        ctx: &Context,
        (pointer, align): (Scalar, u64),
        op: RmwOp,
        operand: Operand<'_>,
    ) -> ExecResult<Vec<Scalar>> {
        let (ty, old) = (operand.0, self.load(ctx, pointer, align, operand.0)?);
        let inst = Inst::new(Opcode::AtomicRmw, ty);
        let new = self.compute(ctx, &inst, &[(ty, &old), operand], |it, out| it.modified(op, out))?;
        self.store(ctx, pointer, align, (ty, &new))?;
        Ok(old)
    }

    /// `cmpxchg`: gives the pair of the old value and whether the new one was stored.
    pub(super) fn exchange(
        &mut self,
        ctx: &Context,
        (pointer, align): (Scalar, u64),
        [expected, new]: [Operand<'_>; 2],
        is_weak: bool,
    ) -> ExecResult<Vec<Scalar>> {
        let mut pair = self.load(ctx, pointer, align, expected.0)?;
        let test = Inst { detail: Detail::ICmp(IntPredicate::Eq), ..Inst::new(Opcode::ICmp, TypeId::I1) };
        let is_equal = self.compute(ctx, &test, &[(expected.0, &pair), expected], |it, out| it.evaluate(out))?;
        let succeeds = self.require_known(&is_equal, "`cmpxchg` compares")? == 1 && !(is_weak && self.gives_up());
        // One that fails still needs memory that may be written.
        if succeeds || self.memory.at(pointer.bits).is_constant {
            self.store(ctx, pointer, align, new)?;
        }
        pair.push(Scalar::known(succeeds.into()));
        Ok(pair)
    }

    /// Whether an access that would succeed, but need not, fails.
    fn gives_up(&mut self) -> bool {
        self.atomics.could_fail = true;
        self.atomics.fails_spuriously
    }

    /// Calls the declared function `id`, and gives its result of type `result`.
    pub(super) fn call_atomic(
        &mut self,
        ctx: &Context,
        (id, atomic): (GlobalId, Atomic),
        result: TypeId,
        arguments: &[Operand<'_>],
    ) -> ExecResult<Vec<Scalar>> {
        let is_number = |ty| ctx.types.is_ptr(ty) || ctx.types.is_int(ty);
        let has_numbers = arguments.iter().all(|argument| is_number(argument.0));
        let accessed = match (atomic, arguments) {
            (Atomic::Store, [value, ..]) | (Atomic::StoreConditional, [_, value, ..]) => value.0,
            _ => result,
        };
        let len = self.layouts.of(ctx, accessed)?.bytes;
        let align = len.next_power_of_two();
        match (atomic, arguments) {
            _ if !has_numbers => {}
            (Atomic::Fence, _) if result == TypeId::VOID => return Ok(Vec::new()),
            (Atomic::IsLockFree, [_, _]) if result == TypeId::I1 => return Ok(vec![Scalar::known(1)]),
            // A program has no clock, so it cannot tell that every deadline has passed. The explorer tries both results.
            (Atomic::IsBeforeDeadline, [_]) if result == TypeId::I1 => {
                return Ok(vec![Scalar::known(self.gives_up().into())]);
            }
            (Atomic::ThreadPointer, []) if is_number(result) && len <= 8 => {
                return Ok(vec![Scalar::known(self.thread_pointer(ctx)?)]);
            }
            (Atomic::Load | Atomic::LoadExclusive, [pointer, _]) if is_number(result) => {
                if atomic == Atomic::LoadExclusive {
                    self.atomics.reservation = Some((pointer.1[0].bits, len));
                }
                return self.load(ctx, pointer.1[0], align, result);
            }
            (Atomic::Store, [value, pointer, _]) if result == TypeId::VOID => {
                return self.store(ctx, pointer.1[0], align, *value).map(|()| Vec::new());
            }
            (Atomic::Modify, [op, pointer, operand, _]) if operand.0 == result && ctx.types.is_int(result) => {
                if let Some(&op) = (1..).zip(&NACL_OPERATIONS).find(|row| row.0 == op.1[0].bits).map(|row| row.1) {
                    return self.modify(ctx, (pointer.1[0], align), op, *operand);
                }
            }
            (Atomic::Exchange, [pointer, expected, new, _, _]) if expected.0 == result && new.0 == result => {
                let mut pair = self.exchange(ctx, (pointer.1[0], align), [*expected, *new], false)?;
                pair.pop();
                return Ok(pair);
            }
            (Atomic::StoreConditional, [pointer, value, _, may_fail]) if result == TypeId::I1 => {
                // Even one that fails needs memory that is there.
                self.load(ctx, pointer.1[0], align, value.0)?;
                let may_fail = self.require_known(may_fail.1, "a conditional store is given")? != 0;
                let is_reserved = self.atomics.reservation.take() == Some((pointer.1[0].bits, len));
                let succeeds = is_reserved && !(may_fail && self.gives_up());
                if succeeds {
                    self.store(ctx, pointer.1[0], align, *value)?;
                }
                return Ok(vec![Scalar::known(succeeds.into())]);
            }
            _ => {}
        }
        halt(Termination::Unsupported(format!("the function `{}` with these arguments", self.global_name(ctx, id))))
    }

    fn thread_pointer(&mut self, ctx: &Context) -> ExecResult<u64> {
        if self.atomics.thread_pointer == 0 {
            let template = self.module.find(ctx, "__tls_template");
            let from = template.map_or(Ok(0), |template| self.address(ctx, template))?;
            let size = self.memory.at(from).size;
            let align = template.and_then(|template| self.module.global(template)?.align).map_or(1, |it| it.bytes());
            let copy = self.allocate(size, align.max(64), Kind::Runtime("the thread-local variables"))?;
            let to = self.memory.objects[copy].start;
            self.copy(ctx, "`llvm.nacl.read.tp`", [to, from].map(Scalar::known), size, false)?;
            self.atomics.thread_pointer = to;
        }
        Ok(self.atomics.thread_pointer)
    }
}
