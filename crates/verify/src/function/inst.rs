//! The rules for one instruction, but for calls, exceptions and the pure operations that constants share.

use phiddle_ir::{
    Access, AttrKind, Detail, EntityRef, Feature, Flags, InstId, Opcode, Ordering, RmwOp, Type, TypeId, Value,
};
use phiddle_text::Code;
use phiddle_text::typing::{Operation, RuleResult};
use rustc_hash::FxHashSet;

use super::{FunctionContext, FunctionDiagnostics, Memo, exceptions};
use crate::attrs::AttrKindSet;
use crate::metadata::check_location_kind;

impl FunctionContext<'_> {
    #[inline]
    pub(super) fn check_inst(
        &self,
        id: InstId,
        it: &Operation<'_>,
        memo: &mut Memo,
        state: &mut exceptions::ExceptionState,
        report: &mut FunctionDiagnostics,
    ) -> RuleResult {
        use Opcode::*;
        let (types, inst) = (&self.ctx.types, it.inst);
        if inst.op.is_terminator() {
            ensure!(
                self.body[self.block_of(id)].insts.last() == Some(&id),
                MissingTerminator,
                "`{}` is not the last in its block",
                inst.op
            );
        }
        match (inst.op, inst.detail) {
            (_, Detail::Access(access)) => {
                self.check_access(it, access)?;
                self.lint_access(id, it, report);
            }
            (_, Detail::Call(_)) => {
                it.check()?;
                self.check_call(id, it, memo, report)?;
            }
            (Br, _) => match it.operands {
                [target] => ensure!(target.as_block().is_some(), InvalidOperand, "`br` goes to a block"),
                _ => {
                    ensure!(
                        it.ty(0) == TypeId::I1,
                        InvalidOperand[0],
                        "a branch's condition is an `i1`, not `{}`",
                        it.show(it.ty(0));
                        "There is no implicit conversion to `i1`. Compare the value first, as with `icmp ne`."
                    );
                    ensure!(self.body.two_way(id).is_some(), InvalidOperand, "`br` chooses between two blocks");
                }
            },
            (_, Detail::Alloca { ty, .. }) => {
                it.require_sized(ty)?;
                it.require(0, it.operands.is_empty() || types.is_int(it.ty(0)), "an integer count")?;
                ensure!(!self.ctx.get_traits(ty).not_local, InvalidType, "`{}` cannot be on the stack", it.show(ty));
                if inst.flags.contains(Flags::SWIFTERROR) {
                    let is_single = it.operands.first().is_none_or(|&count| self.ctx.as_int(count) == Some(1));
                    ensure!(types.is_ptr(ty) && is_single, Attribute, "a `swifterror` alloca holds one pointer");
                    self.check_swift_error(id.into())?;
                }
                let is_amdgpu = self.module.info.triple.is_some_and(|triple| {
                    [&b"amdgcn"[..], b"r600"].iter().any(|arch| self.ctx.symbols[triple].starts_with(arch))
                });
                ensure!(
                    !is_amdgpu || types[inst.ty] == Type::Ptr(5),
                    InvalidType,
                    "on AMDGPU an `alloca` is in `addrspace(5)`"
                );
            }
            (Phi, _) => {
                let before = self.body[self.block_of(id)]
                    .insts
                    .get((self.positions[id.index()].position as usize).wrapping_sub(2));
                let is_in_place = before.is_none_or(|&before| matches!(self.body[before].op, Phi | Invalid));
                ensure!(is_in_place, PhiPosition, "a `phi` must come before every other instruction of its block");
                ensure!(
                    !self.ctx.get_traits(inst.ty).is_token_like && types.is_first_class(inst.ty),
                    InvalidType,
                    "a `phi` cannot have the type `{}`",
                    it.show(inst.ty)
                );
                (0..it.operands.len()).step_by(2).try_for_each(|index| it.require_type(index, inst.ty))?;
                it.check()?;
            }
            (op, _) if op.is_debug_record() => it
                .operands
                .last()
                .and_then(|last| last.as_metadata())
                .map_or(Ok(()), |location| check_location_kind(self.ctx, location))?,
            (Ret, _) => self.check_return(it)?,
            (Switch, _) => self.check_switch(id, it)?,
            (IndirectBr, _) => it.require(0, types.is_ptr(it.ty(0)), "a pointer")?,
            (VaArg, _) => ensure!(
                types.is_first_class(inst.ty) && inst.ty != TypeId::METADATA,
                InvalidType,
                "`va_arg` cannot give `{}`",
                it.show(inst.ty)
            ),
            (Resume | LandingPad | CatchSwitch | CatchPad | CleanupPad | CatchRet | CleanupRet, _) => {
                self.check_exceptions(id, it, state)?
            }
            (op, _) => {
                it.check()?;
                if (UDiv..=AShr).contains(&op) {
                    self.lint_arithmetic(id, it, report);
                }
            }
        }
        if inst.op == Ret {
            self.lint_return(id, it, report);
        }
        Ok(())
    }

    fn check_return(&self, it: &Operation<'_>) -> RuleResult {
        let (given, wanted) = (it.ty(0), self.signature.result);
        if given == wanted || self.function.is_broken || wanted == TypeId::UNKNOWN {
            return Ok(());
        }
        let what = |ty| if ty == TypeId::VOID { "nothing".into() } else { format!("`{}`", it.show(ty)) };
        let name = phiddle_text::spell_name(self.ctx, "@", self.global.name);
        let message = format!("`{name}` returns {}, but this `ret` gives {}", what(wanted), what(given));
        Err(phiddle_text::typing::violation(Code::ReturnType, (given != TypeId::VOID).then_some(0), message, ""))
    }

    fn check_switch(&self, id: InstId, it: &Operation<'_>) -> RuleResult {
        it.require(0, self.ctx.types.is_int(it.ty(0)), "an integer")?;
        it.require_type(1, TypeId::LABEL)?;
        let mut seen = FxHashSet::default();
        for (&[value, _], index) in self.body.cases(id).iter().zip((2..).step_by(2)) {
            let is_literal = value.as_const().is_some_and(|value| {
                matches!(
                    self.ctx.constants[value].kind,
                    phiddle_ir::ConstKind::Int(_) | phiddle_ir::ConstKind::BigInt(_)
                )
            });
            ensure!(
                is_literal,
                Switch[index],
                "a case must be an integer constant";
                "To compare with a computed value, use `icmp` and `br`."
            );
            ensure!(
                it.ty(index) == it.ty(0),
                Switch[index],
                "this case is `{}`, but the value is `{}`",
                it.show(it.ty(index)),
                it.show(it.ty(0))
            );
            ensure!(
                seen.insert(value),
                Switch[index],
                "duplicate case {}",
                self.name(value);
                "Each value has at most one case."
            );
            it.require_type(index + 1, TypeId::LABEL)?;
        }
        Ok(())
    }

    #[inline]
    fn check_access(&self, it: &Operation<'_>, access: Access) -> RuleResult {
        let (pointer, ty) = match it.inst.op {
            Opcode::Load => (0, it.inst.ty),
            Opcode::Store => (1, it.ty(0)),
            Opcode::Fence => {
                ensure!(
                    access.ordering > Some(Ordering::Monotonic),
                    Atomic,
                    "a `fence` is `acquire`, `release`, `acq_rel` or `seq_cst`"
                );
                return Ok(());
            }
            _ => (0, it.ty(1)),
        };
        it.require(pointer, self.ctx.types.is_ptr(it.ty(pointer)), "a pointer")?;
        it.require_sized(ty)?;
        access.ordering.map_or(Ok(()), |ordering| self.check_atomic(it, access, ordering, ty))
    }

    fn check_atomic(&self, it: &Operation<'_>, access: Access, ordering: Ordering, ty: TypeId) -> RuleResult {
        use Ordering::*;
        let (types, op) = (&self.ctx.types, it.inst.op);
        let scalar = types.scalar(ty);
        let is_plain = |ty| types.scalar_bits(ty).is_some() || types.is_ptr(ty);
        let is_loadable = is_plain(scalar) || types.get_byte_type_bits(scalar).is_some();
        let is_elementwise = it.inst.flags.contains(Flags::ELEMENTWISE);
        ensure!(
            !is_elementwise || scalar != ty && ordering != SeqCst,
            Atomic,
            "an `elementwise` operation works on a vector, and cannot be `seq_cst`"
        );
        let (forbidden, suits, wanted): (&[Ordering], _, _) = match (op, access.rmw) {
            (Opcode::Load, _) => (&[Release, AcqRel], is_loadable, "an integer, a floating-point number or a pointer"),
            (Opcode::Store, _) => (&[Acquire, AcqRel], is_loadable, "an integer, a floating-point number or a pointer"),
            (_, None) => (&[Unordered], types.is_int(ty) || types.is_ptr(ty), "an integer or a pointer"),
            (_, Some(RmwOp::Xchg)) => (
                &[Unordered],
                is_plain(if is_elementwise { scalar } else { ty }),
                "an integer, a floating-point number or a pointer",
            ),
            (_, Some(rmw)) if rmw.is_float() => (&[Unordered], types.is_float(scalar), "a floating-point number"),
            _ => {
                let is_vector_allowed =
                    || types.is_int(scalar) && self.ctx.dialect.accepts(Feature::AtomicIntegerVector);
                (&[Unordered], types.is_int(ty) || is_vector_allowed(), "an integer")
            }
        };
        ensure!(
            !forbidden.contains(&ordering),
            Atomic,
            "`{op}` cannot be `{ordering}`";
            "Only a read can acquire, and only a write can release. `seq_cst` always does."
        );
        if op == Opcode::CmpXchg {
            ensure!(
                !matches!(access.failure, Some(Unordered | Release | AcqRel)),
                Atomic,
                "on failure, `cmpxchg` is `monotonic`, `acquire` or `seq_cst`";
                "A failed exchange writes nothing, so it cannot release."
            );
            it.require_type(2, ty)?;
        }
        ensure!(
            suits && !types.traits(ty).is_scalable,
            Atomic,
            "this atomic `{op}` works on {wanted}, not on `{}`",
            it.show(ty)
        );
        let bits = it.layout.size(types, ty).map_or(0, |size| size.bits);
        ensure!(
            bits >= 8 && bits.is_power_of_two(),
            Atomic,
            "an atomic access has 8, 16, 32 or more bits, a power of two, not {bits}"
        );
        ensure!(
            access.align.is_some() || !matches!(op, Opcode::Load | Opcode::Store),
            Atomic lacking Alignment,
            "an atomic `{op}` must state its alignment";
            "End it with `, align N`."
        );
        Ok(())
    }

    /// A `swifterror` value may only be loaded from, stored to, and passed on as such.
    fn check_swift_error(&self, value: Value) -> RuleResult {
        for user in self.body.inst_ids() {
            for (index, _) in self.body.operands(user).iter().enumerate().filter(|used| *used.1 == value) {
                let is_passed = |call: phiddle_ir::Call<'_>| {
                    AttrKindSet::in_set(self.ctx, self.ctx.param_attrs(&call.site.attrs, index.wrapping_sub(1)))
                        .has(AttrKind::SwiftError)
                };
                let is_allowed = matches!((self.body[user].op, index), (Opcode::Load, 0) | (Opcode::Store, 1))
                    || self.body.call(user).is_some_and(is_passed);
                ensure!(
                    is_allowed,
                    Attribute,
                    "`{}` is `swifterror`, so it may only be loaded from, stored to, or passed as `swifterror`",
                    self.name(value)
                );
            }
        }
        Ok(())
    }

    /// The rules that a function's attributes set for its body.
    pub(super) fn check_params(&self, report: &mut FunctionDiagnostics) {
        let Some(&first) = self.body.layout.first().and_then(|&entry| self.body[entry].insts.first()) else { return };
        for (index, &set) in
            self.ctx.attr_lists[self.function.attrs.params].iter().enumerate().take(self.body.params.len())
        {
            if self.ctx.attr(set, AttrKind::SwiftError).is_some()
                && let Err(violation) = self.check_swift_error(Value::param(index))
            {
                self.emit(
                    violation.code,
                    first,
                    self.body.params[index].span.shifted(self.shift),
                    violation.message,
                    report,
                );
            }
        }
        let uses_param = |&inst: &InstId| {
            self.body.operands(inst).iter().any(|operand| matches!(operand.kind(), phiddle_ir::ValueKind::Param(_)))
        };
        if self.module.function_attr(self.ctx, self.function.attrs.function, AttrKind::Naked).is_some()
            && let Some(user) = self.body.inst_ids().find(uses_param)
        {
            self.emit(Code::Attribute, user, self.span(user), "a `naked` function cannot use its parameters", report);
        }
    }
}
