//! Landing pads and funclets (LLVM's "Exception Handling" guide).

use phiddle_ir::{BlockId, ConstKind, Flags, InstId, Opcode, TypeId, Value};
use phiddle_text::typing::{Operation, RuleResult};

use super::FunctionContext;

/// What earlier instructions of the function have settled.
#[derive(Default)]
pub(super) struct ExceptionState {
    /// The type that landing pads give and `resume` takes.
    exception: Option<TypeId>,
    lacks_personality: bool,
    pub has_funclets: bool,
}

impl FunctionContext<'_> {
    /// The opcode that a block starts with, phis aside, unless a mistake has made that uncertain.
    fn opening(&self, block: BlockId) -> Option<Opcode> {
        let is_pad = |&inst: &InstId| self.body[inst].op.is_eh_pad() || self.body[inst].op.is_invalid();
        let first = self.body.first_non_phi(block)?;
        // A pad that stands too far down has its own error.
        let is_certain = is_pad(&first) || !self.body[block].insts.iter().any(is_pad);
        Some(self.body[first].op).filter(|op| is_certain && !op.is_invalid() && !self.body.flow_is_broken)
    }

    pub(super) fn check_unwind_target(&self, it: &Operation<'_>, target: BlockId) -> RuleResult {
        let (op, index) = (it.inst.op, it.operands.len() - 1);
        let opening = self.opening(target);
        ensure!(
            opening.is_none_or(Opcode::is_eh_pad),
            Exceptions[index],
            "`{op}` unwinds to `{}`, which does not start with an exception-handling pad",
            self.name(target);
            "The block that receives an exception starts with `landingpad`."
        );
        ensure!(
            op == Opcode::Invoke || opening != Some(Opcode::LandingPad),
            Exceptions[index],
            "`{op}` cannot unwind to a `landingpad`"
        );
        Ok(())
    }

    /// The pad that a pad is inside; nothing for `none`.
    pub(super) fn parent_pad(&self, pad: InstId) -> Option<InstId> {
        self.body.operands(pad).first().filter(|_| self.body[pad].op != Opcode::LandingPad)?.as_inst()
    }

    /// The pad in the `"funclet"` bundle of a call.
    pub(super) fn find_funclet_operand(&self, call: InstId) -> Option<InstId> {
        self.bundles(self.body.call(call)?).find(|bundle| bundle.0 == b"funclet")?.1.first()?.as_inst()
    }

    fn is_result_of(&self, value: Value, ops: &[Opcode]) -> bool {
        self.definition(value).is_some_and(|inst| ops.contains(&inst.op))
    }

    pub(super) fn check_exceptions(&self, id: InstId, it: &Operation<'_>, state: &mut ExceptionState) -> RuleResult {
        use Opcode::*;
        let (op, block) = (it.inst.op, self.block_of(id));
        state.has_funclets |= matches!(op, CatchSwitch | CleanupPad);
        let first = it.operands.first().copied().unwrap_or(Value::MISSING);
        if (op.is_eh_pad() || op == Resume) && self.function.personality.is_none() && !self.function.is_broken {
            ensure!(
                std::mem::replace(&mut state.lacks_personality, true),
                Exceptions,
                "`{op}` needs its function to have a personality";
                "Name the language's handler before the body, as in `personality ptr @__gxx_personality_v0`."
            );
        }
        if op.is_eh_pad() {
            let opener = self.body.first_non_phi(block).filter(|&opener| self.body[opener].op != Invalid);
            ensure!(
                opener.is_none_or(|opener| opener == id),
                Exceptions,
                "`{op}` must be the first instruction of its block, after any phis"
            );
            ensure!(self.cfg.entry() != Some(block), Exceptions, "the entry block cannot start with `{op}`");
        }
        let is_none = first.as_const().is_some_and(|constant| self.ctx.constants[constant].kind == ConstKind::None);
        match op {
            LandingPad | Resume => {
                let ty = if op == Resume { it.ty(0) } else { it.inst.ty };
                let usual = *state.exception.get_or_insert(ty);
                ensure!(
                    ty == usual,
                    Exceptions,
                    "this function's exceptions are `{}`, not `{}`",
                    it.show(usual),
                    it.show(ty)
                );
                ensure!(
                    !it.operands.is_empty() || it.inst.flags.contains(Flags::CLEANUP),
                    Exceptions,
                    "a `landingpad` needs `cleanup` or a clause"
                );
                for index in (0..it.operands.len()).filter(|_| op == LandingPad) {
                    let is_filter = matches!(self.ctx.types[it.ty(index)], phiddle_ir::Type::Array { .. });
                    it.require(index, is_filter || self.ctx.types.is_ptr(it.ty(index)), "a pointer")?;
                }
            }
            CatchPad => ensure!(
                self.is_result_of(first, &[CatchSwitch]),
                Exceptions[0],
                "a `catchpad` is within a `catchswitch`"
            ),
            CatchRet => ensure!(self.is_result_of(first, &[CatchPad]), Exceptions[0], "`catchret` leaves a `catchpad`"),
            CleanupRet => {
                ensure!(self.is_result_of(first, &[CleanupPad]), Exceptions[0], "`cleanupret` leaves a `cleanuppad`")
            }
            _ => ensure!(
                is_none || self.is_result_of(first, &[CatchPad, CleanupPad]),
                Exceptions[0],
                "`{op}` is within a `catchpad`, a `cleanuppad` or `none`"
            ),
        }
        if let Some(target) = self.unwind_target(id) {
            self.check_unwind_target(it, target)?;
        }
        if op == CatchSwitch {
            let handlers = &it.operands[1..it.operands.len() - usize::from(it.inst.flags.contains(Flags::UNWINDS))];
            let is_handler = |handler: &Value| {
                handler.as_block().and_then(|block| self.opening(block)).is_none_or(|op| op == CatchPad)
            };
            ensure!(
                !handlers.is_empty() && handlers.iter().all(is_handler),
                Exceptions,
                "a `catchswitch` lists one or more blocks that start with `catchpad`"
            );
        }
        if op.is_eh_pad() && !self.body.flow_is_broken { self.check_pad_edges(id) } else { Ok(()) }
    }

    /// Where a terminator goes when an exception passes, unless that is the caller.
    pub(super) fn unwind_target(&self, inst: InstId) -> Option<BlockId> {
        let unwinds = matches!(self.body[inst].op, Opcode::Invoke | Opcode::CleanupRet)
            || self.body[inst].flags.contains(Flags::UNWINDS);
        self.body.operands(inst).last().filter(|_| unwinds)?.as_block()
    }

    fn is_nounwind_intrinsic(&self, call: phiddle_ir::Call<'_>) -> bool {
        self.ctx.intrinsic_name(call.callee).is_some_and(|name| !name.starts_with(b"objc."))
            && self.module.call_attr(self.ctx, call, phiddle_ir::AttrKind::NoUnwind).is_some()
    }

    fn check_pad_edges(&self, pad: InstId) -> RuleResult {
        let (op, block) = (self.body[pad].op, self.block_of(pad));
        for (pred, jump) in self.cfg.preds(block).iter().filter_map(|&pred| Some((pred, self.body.terminator(pred)?))) {
            let unwinds_here = self.unwind_target(jump) == Some(block);
            if op == Opcode::CatchPad {
                ensure!(
                    self.parent_pad(pad) == Some(jump) && !unwinds_here,
                    Exceptions,
                    "only its `catchswitch` may go to a `catchpad`, and `{}` does",
                    self.name(pred)
                );
                continue;
            }
            let call = self.body.call(jump);
            let returns_here = call.is_some() && self.cfg.succs(pred).first() == Some(&block);
            ensure!(
                unwinds_here && !returns_here,
                Exceptions,
                "only unwinding may reach a `{op}`, but `{}` branches to it",
                self.name(pred);
                "Put the code that both paths share in a block of its own."
            );
            if op == Opcode::LandingPad || call.is_some_and(|call| self.is_nounwind_intrinsic(call)) {
                continue;
            }
            let mut inside = match call {
                Some(_) => self.find_funclet_operand(jump),
                None if self.body[jump].op == Opcode::CleanupRet => self.parent_pad(jump),
                None => Some(jump),
            };
            ensure!(
                self.body[jump].op != Opcode::CleanupRet || inside != self.parent_pad(pad),
                Exceptions,
                "a `cleanupret` must leave its cleanup, but `{}` unwinds into it",
                self.name(pred)
            );
            for depth in 0.. {
                ensure!(inside != Some(pad), Exceptions, "a pad cannot handle an exception from within itself");
                if inside == self.parent_pad(pad) {
                    break;
                }
                let is_nested =
                    inside.is_some_and(|inner| self.body[inner].op.is_eh_pad()) && depth < self.body.layout.len();
                ensure!(
                    is_nested,
                    Exceptions,
                    "an unwind edge may enter only one pad, and the one from `{}` enters more",
                    self.name(pred)
                );
                inside = inside.and_then(|inner| self.parent_pad(inner));
            }
        }
        Ok(())
    }
}
