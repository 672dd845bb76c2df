//! What an instruction does besides giving a result (LangRef, "Function Attributes" and "Volatile Memory Accesses").

use phiddle_ir::{AttrKind, Call, ConstKind, Flags, InstId, Opcode, Ordering, TypeId, Value};

use crate::{FunctionView, MemoryEffects};

/// An instruction's effects. Each is an upper bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// It may read memory.
    pub reads: bool,
    /// It may write memory, or make another thread's writes visible.
    pub writes: bool,
    /// Of the memory that the program can name, it touches only what its pointer operands point into.
    pub is_confined: bool,
    /// It may throw an exception.
    pub unwinds: bool,
    /// It may never come back.
    pub may_not_return: bool,
    /// It must stay where it is for another reason: it is volatile or ordered, or a part of the control flow.
    pub is_pinned: bool,
    /// Its behaviour is undefined for some operands or some states of memory.
    pub may_trap: bool,
}

impl Effects {
    const NONE: Effects = Effects {
        reads: false,
        writes: false,
        is_confined: true,
        unwinds: false,
        may_not_return: false,
        is_pinned: false,
        may_trap: false,
    };
    const PINNED: Effects = Effects { is_pinned: true, ..Effects::NONE };
    const BARRIER: Effects = Effects { reads: true, writes: true, is_confined: false, ..Effects::PINNED };

    /// The effects of an instruction.
    #[inline]
    pub fn of(scope: FunctionView<'_>, id: InstId) -> Effects {
        use Opcode::*;
        let (inst, operands) = (&scope.body[id], scope.body.operands(id));
        let is_ordered = inst.access().is_some_and(|access| access.ordering > Some(Ordering::Unordered));
        let is_volatile = inst.flags.contains(Flags::VOLATILE);
        let access = Effects { may_trap: true, is_pinned: is_volatile, may_not_return: is_volatile, ..Effects::NONE };
        match inst.op {
            Load | Store | CmpXchg | AtomicRmw | Fence if is_ordered => {
                Effects { may_trap: true, may_not_return: is_volatile, ..Effects::BARRIER }
            }
            Load => Effects { reads: true, writes: is_volatile, ..access },
            Store => Effects { reads: is_volatile, writes: true, ..access },
            UDiv | URem | SDiv | SRem => {
                let may_trap = !divides_safely(scope, operands[1], matches!(inst.op, SDiv | SRem));
                Effects { may_trap, ..Effects::NONE }
            }
            Call | Invoke | CallBr => match scope.body.call(id) {
                Some(call) => {
                    let effects = Self::of_call(scope, call);
                    let is_special =
                        inst.op != Call || inst.ty == TypeId::TOKEN || inst.flags.contains(Flags::MUSTTAIL);
                    Effects { is_pinned: effects.is_pinned || is_special, ..effects }
                }
                None => Effects::BARRIER,
            },
            Alloca if inst.flags.contains(Flags::INALLOCA) => Effects::PINNED,
            Resume | CleanupRet | CatchSwitch => Effects { unwinds: true, ..Effects::BARRIER },
            VaArg | CatchPad | CatchRet | CleanupPad | CmpXchg | AtomicRmw | Invalid => Effects::BARRIER,
            op if op.is_terminator() || op.is_eh_pad() || op.is_debug_record() => Effects::PINNED,
            _ => Effects::NONE,
        }
    }

    #[inline(never)]
    fn of_call(scope: FunctionView<'_>, call: Call<'_>) -> Effects {
        let FunctionView { ctx, module, .. } = scope;
        if scope.is_unknown_intrinsic(call) {
            return Effects { unwinds: true, may_not_return: true, may_trap: true, ..Effects::BARRIER };
        }
        let name = ctx.intrinsic_name(call.callee).unwrap_or_default();
        let family = std::str::from_utf8(name.split(|&byte| byte == b'.').next().unwrap_or(name)).unwrap_or_default();
        match family {
            "dbg" | "assume" | "sideeffect" | "pseudoprobe" => {
                return Effects { may_trap: family == "assume", ..Effects::PINNED };
            }
            "lifetime" | "memcpy" | "memmove" | "memset" if !name.windows(6).any(|word| word == b"atomic") => {
                let is_volatile = family != "lifetime" && call.args.last().and_then(|&it| ctx.as_int(it)) != Some(0);
                let (is_pinned, may_not_return) = (is_volatile, is_volatile);
                return Effects {
                    reads: true,
                    writes: true,
                    is_pinned,
                    may_not_return,
                    may_trap: true,
                    ..Effects::NONE
                };
            }
            _ => {}
        }
        let mut effects = Effects { unwinds: true, may_not_return: true, may_trap: true, ..Effects::NONE };
        // What a function promises holds for a call only if the call has its type.
        let callee = ctx.as_global(call.callee).and_then(|id| module.global(id));
        let has_same_type = callee.is_none_or(|callee| callee.ty == call.site.ty);
        let declared = module.get_callee_attrs(ctx, call).filter(|_| has_same_type).unwrap_or_default();
        let mut memory = MemoryEffects::ALL;
        for (attrs, is_call_site) in [(declared.function, false), (call.site.attrs.function, true)] {
            let before = (effects.unwinds, effects.may_not_return, memory);
            let mut is_noreturn = false;
            for attr in module.function_attrs(ctx, attrs) {
                memory = memory.restrict(attr);
                match attr.kind {
                    AttrKind::NoUnwind => effects.unwinds = false,
                    AttrKind::WillReturn => effects.may_not_return = false,
                    AttrKind::NoReturn => is_noreturn = true,
                    AttrKind::Speculatable => effects.may_trap = false,
                    AttrKind::Convergent | AttrKind::StrictFp | AttrKind::NoMerge | AttrKind::ReturnsTwice => {
                        effects.is_pinned = true;
                    }
                    _ => {}
                }
            }
            // What only the call site promises may be false where the call would not have run.
            effects.may_trap |=
                is_noreturn || is_call_site && before != (effects.unwinds, effects.may_not_return, memory);
        }
        if !call.site.bundles.is_empty() {
            (memory, effects.is_pinned) = (MemoryEffects::ALL, true);
        }
        if let Some(ConstKind::InlineAsm { flags, .. }) = call.callee.as_const().map(|it| ctx.constants[it].kind) {
            effects.is_pinned |= flags.0[0];
        }
        // A call copies what it passes `byval`, and attributes such as `noundef` can make it undefined.
        for (list, is_call_site) in [(&declared, false), (&call.site.attrs, true)] {
            for attr in ctx.attr_lists[list.params].iter().chain([&list.result]).flat_map(|&set| &ctx.attrs[set]) {
                use AttrKind::{ByVal, Dereferenceable, DereferenceableOrNull, NoUndef};
                effects.may_trap |=
                    is_call_site || matches!(attr.kind, ByVal | Dereferenceable | DereferenceableOrNull | NoUndef);
                memory = if attr.kind == ByVal { memory.with_argument_reads() } else { memory };
            }
        }
        // A coroutine may go on in another thread, where even a function that reads no memory can answer differently.
        effects.is_pinned |= !memory.may_write() && scope.function_attr(AttrKind::PresplitCoroutine).is_some();
        let is_confined = memory.is_argument_or_inaccessible_only();
        Effects { reads: memory.may_read(), writes: memory.may_write(), is_confined, ..effects }
    }

    /// Whether control might not go on to the next instruction.
    pub fn may_stop(self) -> bool {
        self.unwinds || self.may_not_return
    }

    /// Whether nothing is lost if the instruction is deleted when nobody uses its result.
    pub fn is_removable(self) -> bool {
        !(self.writes || self.may_stop() || self.is_pinned)
    }

    /// Whether it does no harm to run the instruction where the program would not have, and its result depends on its
    /// operands alone. The caller must leave phis and allocas where they are.
    pub fn is_speculatable(self) -> bool {
        self.is_removable() && !self.reads && !self.may_trap
    }
}

/// Whether every lane of a divisor is a constant that no dividend can make undefined.
fn divides_safely(scope: FunctionView<'_>, divisor: Value, is_signed: bool) -> bool {
    let constants = &scope.ctx.constants;
    let is_safe = |lane| constants.as_int(lane).is_some_and(|number| number != 0 && !(is_signed && number == -1));
    divisor.as_const().is_some_and(|divisor| match constants[divisor].kind {
        ConstKind::Splat(_) | ConstKind::Aggregate(_) => constants.operands(divisor).iter().copied().all(is_safe),
        _ => is_safe(divisor),
    })
}
