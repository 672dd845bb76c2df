//! The rules for `call`, `invoke` and `callbr`.

use phiddle_ir::{AttrKind, Call, CallConv, ConstKind, Feature, Flags, InstId, Opcode, Signature, TypeId, ValueKind};
use phiddle_text::count;
use phiddle_text::typing::{Operation, RuleResult};

use super::{FunctionContext, FunctionDiagnostics, Memo};
use crate::attrs::{self, AttrKindSet};
use crate::{intrinsic, string_attrs};

/// The attributes that change how an argument is passed.
const ABI: AttrKindSet = {
    use AttrKind::*;
    AttrKindSet::of(&[SRet, ByVal, InAlloca, InReg, AlignStack, SwiftSelf, SwiftAsync, SwiftError, Preallocated, ByRef])
};

/// The attributes of arguments that tie them to something else.
const TYING: AttrKindSet = AttrKindSet::of(&[
    AttrKind::SwiftError,
    AttrKind::InAlloca,
    AttrKind::ImmArg,
    AttrKind::ElementType,
    AttrKind::Preallocated,
]);

/// The conventions of what a GPU's driver starts, which no call reaches.
const ENTRY_POINTS: [&str; 11] = [
    "amdgpu_kernel",
    "spir_kernel",
    "amdgpu_cs",
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
    "amdgpu_es",
    "amdgpu_gs",
    "amdgpu_hs",
    "amdgpu_ls",
    "amdgpu_ps",
    "amdgpu_vs",
];

impl FunctionContext<'_> {
    pub(super) fn check_call(
        &self,
        id: InstId,
        it: &Operation<'_>,
        memo: &mut Memo,
        report: &mut FunctionDiagnostics,
    ) -> RuleResult {
        let ctx = self.ctx;
        let parts = self.body.call(id).and_then(|call| Some((call, ctx.types.signature(call.site.ty)?)));
        ensure!(
            parts.is_some_and(|parts| parts.1.result == it.inst.ty),
            CallArguments,
            "this call's result does not match its function type"
        );
        let Some((call, signature)) = parts else { return Ok(()) };
        it.require(0, ctx.types.is_ptr(it.ty(0)), "a pointer to a function")?;
        self.check_arguments(it, call, signature)?;
        let tying = self.check_call_attrs(it, call, signature, memo)?.shared(TYING);
        let global = ctx.as_global(call.callee);
        let intrinsic = global.filter(|&global| ctx.global_name(global).starts_with(b"llvm."));
        let asm = call
            .callee
            .as_const()
            .map(|callee| ctx.constants[callee].kind)
            .filter(|kind| matches!(kind, ConstKind::InlineAsm { .. }));
        if !tying.is_empty() {
            self.check_tied_arguments(it, call, intrinsic.is_some(), asm.is_some())?;
        }
        if !call.site.bundles.is_empty() {
            self.check_bundles(call)?;
        }
        if it.inst.flags.contains(Flags::MUSTTAIL) {
            ensure!(asm.is_none(), TailCall, "a call of inline assembly cannot be `musttail`");
            self.check_must_tail(id, call, signature, intrinsic.is_some())?;
        }
        match (it.inst.op, call.rest.last().and_then(|last| last.as_block())) {
            (Opcode::Invoke, Some(unwind)) => self.check_unwind_target(it, unwind)?,
            (Opcode::CallBr, _) => {
                let is_kill = ctx.intrinsic_name(call.callee) == Some(b"amdgcn.kill") && call.site.bundles.is_empty();
                ensure!(
                    asm.is_some() || is_kill,
                    InlineAsm[0],
                    "`callbr` is for inline assembly and `llvm.amdgcn.kill`"
                );
                let unwinds = matches!(asm, Some(ConstKind::InlineAsm { flags: phiddle_ir::AsmFlags([.., true]), .. }));
                ensure!(!unwinds, InlineAsm[0], "the assembly of a `callbr` cannot unwind");
            }
            _ => {}
        }
        if let Some(intrinsic) = intrinsic {
            return intrinsic::check(self, id, intrinsic, &mut memo.intrinsics, &mut memo.nodes, report);
        }
        let is_special_type = |&ty: &TypeId| ty == TypeId::METADATA || ctx.get_traits(ty).is_token_like;
        let is_special = ctx.types.lists[signature.params].iter().any(is_special_type)
            || global.is_none() && (signature.result == TypeId::AMX || is_special_type(&signature.result));
        // A declaration with such a type has its own error.
        ensure!(
            !is_special || global.and_then(|id| self.module.global(id)).is_some_and(|callee| callee.ty == call.site.ty),
            InvalidType,
            "only intrinsics take or return `metadata` and `token`, or return `x86_amx`"
        );
        match (asm, global) {
            (Some(ConstKind::InlineAsm { constraints, .. }), _) if phiddle_ir::require_full_build() => {
                return self.check_asm(id, call, signature, &ctx.symbols[constraints]);
            }
            (_, Some(global)) => self.lint_call(id, call, global, report),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn check_arguments(&self, it: &Operation<'_>, call: Call<'_>, signature: Signature) -> RuleResult {
        let params = &self.ctx.types.lists[signature.params];
        let is_enough =
            if signature.variadic { call.args.len() >= params.len() } else { call.args.len() == params.len() };
        ensure!(
            is_enough,
            CallArguments,
            "`{}` takes {}{}, but gets {}",
            it.show(call.site.ty),
            if signature.variadic { "at least " } else { "" },
            count(params.len(), "argument"),
            call.args.len()
        );
        for (index, &param) in params.iter().enumerate() {
            ensure!(
                it.ty(index + 1) == param,
                CallArguments[index + 1],
                "this argument is `{}`, but `{}` takes `{}` here",
                it.show(it.ty(index + 1)),
                it.show(call.site.ty),
                it.show(param)
            );
            ensure!(
                param != TypeId::AMX
                    || call.args[index].as_const().is_none()
                    || self.ctx.intrinsic_name(call.callee).is_none(),
                InvalidConstant[index + 1],
                "there are no constants of type `x86_amx`"
            );
        }
        let block = call.args.iter().position(|argument| argument.as_block().is_some());
        ensure!(block.is_none(), InvalidType[block.unwrap_or(0) + 1], "a block cannot be an argument");
        Ok(())
    }

    /// Judges a call's attributes and convention, and gives all the kinds that its arguments have.
    fn check_call_attrs(
        &self,
        it: &Operation<'_>,
        call: Call<'_>,
        signature: Signature,
        memo: &mut Memo,
    ) -> Result<AttrKindSet, Box<phiddle_text::typing::RuleViolation>> {
        if let Some(&kinds) = memo.sound_calls.get(call.site) {
            return Ok(kinds);
        }
        let (ctx, module, list) = (self.ctx, self.module, &call.site.attrs);
        let (params, sets) = (&ctx.types.lists[signature.params], &ctx.attr_lists[list.params]);
        let convention =
            if call.site.convention == CallConv::default() { "" } else { call.site.convention.name().unwrap_or("") };
        ensure!(
            !ENTRY_POINTS.contains(&convention),
            CallingConvention,
            "a function with the convention `{convention}` cannot be called"
        );
        let own = match memo.function_attrs.get(&list.function) {
            Some(&own) => own,
            None => {
                attrs::check_function(ctx, module, list.function)?;
                *memo.function_attrs.entry(list.function).or_insert(attrs::function_kinds(ctx, module, list.function))
            }
        };
        ensure!(
            !own.has(AttrKind::Align),
            Attribute,
            "`align` does not apply to a call";
            "Before the type, it describes the result."
        );
        ensure!(!own.has(AttrKind::DenormalFpEnv), Attribute, "`denormal_fpenv` does not apply to a call");
        let has = |kind| {
            module
                .get_callee_attrs(ctx, call)
                .is_some_and(|callee| module.function_attr(ctx, callee.function, kind).is_some())
        };
        let is_intrinsic = ctx.intrinsic_name(call.callee);
        ensure!(
            !own.has(AttrKind::Speculatable) || has(AttrKind::Speculatable),
            Attribute,
            "a call may be `speculatable` only if its callee is"
        );
        ensure!(
            !own.has(AttrKind::Preallocated) || is_intrinsic == Some(b"call.preallocated.arg"),
            Attribute,
            "only a call of `llvm.call.preallocated.arg` may be `preallocated`"
        );
        attrs::check_references(ctx, module, list, own, params)?;
        string_attrs::check_references(ctx, module, list.function, signature, call.site.convention)?;
        let is_aligned = |&ty: &TypeId| it.layout.size(&ctx.types, ty).is_none_or(|size| size.align <= 1 << 32);
        let are_aligned = params.iter().chain([&signature.result]).all(is_aligned);
        ensure!(
            are_aligned || is_intrinsic.is_some(),
            CallArguments,
            "an argument or a result cannot need an alignment of over 4 GiB"
        );
        let has_element_type = ctx.attr(list.result, AttrKind::ElementType).is_some();
        ensure!(!has_element_type || is_intrinsic.is_some(), Attribute, "`elementtype` on a result is for intrinsics");
        let blame = |mut violation: Box<phiddle_text::typing::RuleViolation>, position: Option<usize>| {
            violation.operand = position.or(violation.operand).map(|index| index + 1);
            violation
        };
        attrs::check_values(ctx, module, list, signature.result, params).map_err(|violation| blame(violation, None))?;
        for (index, &set) in sets.iter().enumerate().skip(params.len()) {
            attrs::check_value(ctx, module, set, it.ty(index + 1))
                .map_err(|violation| blame(violation, Some(index)))?;
        }
        if sets.len() > params.len() {
            let count_with = |kind| sets.iter().filter(|&&set| ctx.attr(set, kind).is_some()).count();
            ensure!(
                count_with(AttrKind::Nest) < 2 && count_with(AttrKind::Returned) < 2,
                Attribute,
                "only one argument may be `nest`, and one `returned`"
            );
            for (index, &set) in sets.iter().enumerate().skip(params.len()) {
                let has = |kind| ctx.attr(set, kind).is_some();
                ensure!(
                    !has(AttrKind::Returned) || it.ty(index + 1) == signature.result,
                    Attribute[index + 1],
                    "a `returned` argument has the type of the result"
                );
                ensure!(
                    !has(AttrKind::InAlloca) || index + 1 == call.args.len(),
                    Attribute[index + 1],
                    "`inalloca` belongs on the last argument"
                );
            }
        }
        let is_statepoint = is_intrinsic.is_some_and(|name| name.starts_with(b"experimental.gc.statepoint"));
        let is_sret = |&set| ctx.attr(set, AttrKind::SRet).is_some();
        ensure!(
            is_statepoint || !sets.iter().skip(params.len()).any(is_sret),
            Attribute,
            "a variadic argument cannot be `sret`"
        );
        let kinds = sets.iter().fold(AttrKindSet::default(), |all, &set| all.with(AttrKindSet::in_set(ctx, set)));
        if are_aligned
            && !has_element_type
            && !signature.variadic
            && !own.has(AttrKind::Speculatable)
            && !own.has(AttrKind::Preallocated)
        {
            memo.sound_calls.insert(*call.site, kinds);
        }
        Ok(kinds)
    }

    fn check_tied_arguments(&self, it: &Operation<'_>, call: Call<'_>, is_intrinsic: bool, is_asm: bool) -> RuleResult {
        let ctx = self.ctx;
        for (index, &argument) in call.args.iter().enumerate() {
            let kinds = AttrKindSet::in_set(ctx, ctx.param_attrs(&call.site.attrs, index));
            let alloca = self.definition(argument).filter(|inst| inst.op == Opcode::Alloca);
            ensure!(
                is_intrinsic || !kinds.has(AttrKind::ImmArg) && (is_asm || !kinds.has(AttrKind::ElementType)),
                Attribute[index + 1],
                "`immarg` is for intrinsics, and `elementtype` for those and inline assembly"
            );
            let has_bundle =
                || ctx.bundles[call.site.bundles].iter().any(|bundle| ctx.symbols[bundle.tag] == *b"preallocated");
            ensure!(
                !kinds.has(AttrKind::Preallocated) || has_bundle() != it.inst.flags.contains(Flags::MUSTTAIL),
                Attribute[index + 1],
                "a call with a `preallocated` argument has a `\"preallocated\"` bundle or is `musttail`, but not both"
            );
            ensure!(
                !kinds.has(AttrKind::InAlloca) || alloca.is_none_or(|alloca| alloca.flags.contains(Flags::INALLOCA)),
                Attribute[index + 1],
                "an `inalloca` argument comes from `alloca inalloca`"
            );
            let is_error_slot = match argument.kind() {
                ValueKind::Param(param) => {
                    ctx.attr(ctx.param_attrs(&self.function.attrs, param), AttrKind::SwiftError).is_some()
                }
                _ => alloca.is_some_and(|alloca| alloca.flags.contains(Flags::SWIFTERROR)),
            };
            ensure!(
                !kinds.has(AttrKind::SwiftError) || is_error_slot,
                Attribute[index + 1],
                "a `swifterror` argument is a `swifterror` alloca or parameter"
            );
        }
        Ok(())
    }

    fn check_must_tail(&self, id: InstId, call: Call<'_>, signature: Signature, is_intrinsic: bool) -> RuleResult {
        let (ctx, own) = (self.ctx, self.signature);
        let mut following = self.following(id).peekable();
        let is_cast = |&next: &InstId| self.body[next].op == Opcode::BitCast && self.body.operands(next) == [id.into()];
        let result =
            following.next_if(|next| is_cast(next) && ctx.dialect.accepts(Feature::MustTailBitcast)).unwrap_or(id);
        let ret = following
            .next()
            .filter(|&ret| matches!(self.body[ret].op, Opcode::Ret | Opcode::Invalid | Opcode::InvalidTerminator));
        ensure!(ret.is_some(), TailCall, "`ret` must immediately follow a `musttail` call");
        if self.function.is_broken || ret.is_some_and(|ret| self.body[ret].is_broken()) {
            return Ok(());
        }
        let is_undefined = |value: phiddle_ir::Value| {
            value
                .as_const()
                .is_some_and(|value| matches!(ctx.constants[value].kind, ConstKind::Undef | ConstKind::Poison))
        };
        let returned = ret.and_then(|ret| self.body.operands(ret).first());
        ensure!(
            returned.is_none_or(|&value| value == result.into() || is_undefined(value)),
            TailCall,
            "the result of a `musttail` call must be what is returned"
        );
        ensure!(
            (own.variadic, own.result) == (signature.variadic, signature.result),
            TailCall,
            "caller and callee of a `musttail` call must have one return type, and both be variadic or neither"
        );
        ensure!(
            self.function.convention == call.site.convention,
            TailCall,
            "caller and callee of a `musttail` call must have one calling convention"
        );
        let sets = |index| [&self.function.attrs, &call.site.attrs].map(|attrs| ctx.param_attrs(attrs, index));
        if matches!(call.site.convention.name(), Some("tailcc" | "swifttailcc")) {
            use AttrKind::*;
            let forbidden = AttrKindSet::of(&[InAlloca, InReg, SwiftError, Preallocated, ByRef]);
            let mut all = (0..own.params.len().max(call.args.len())).flat_map(sets);
            ensure!(
                !own.variadic && all.all(|set| AttrKindSet::in_set(ctx, set).shared(forbidden).is_empty()),
                TailCall,
                "this convention's tail calls allow no `...`, `inalloca`, `inreg`, `swifterror`, `preallocated` or \
                 `byref`"
            );
            return Ok(());
        }
        ensure!(
            is_intrinsic || own.params == signature.params,
            TailCall,
            "caller and callee of a `musttail` call must have the same parameters"
        );
        for [ours, theirs] in (0..own.params.len()).map(sets) {
            let passes_alike = AttrKind::ALL
                .iter()
                .filter(|&&kind| ABI.has(kind))
                .all(|&kind| ctx.attr(ours, kind) == ctx.attr(theirs, kind));
            let is_copied = ctx.attr(ours, AttrKind::ByVal).or(ctx.attr(ours, AttrKind::ByRef)).is_some();
            let passes_alike =
                passes_alike && (!is_copied || ctx.attr(ours, AttrKind::Align) == ctx.attr(theirs, AttrKind::Align));
            ensure!(
                passes_alike,
                TailCall,
                "caller and callee of a `musttail` call must have the same ABI attributes";
                "Give both the same `sret`, `byval`, `inreg` and the like."
            );
        }
        Ok(())
    }
}
