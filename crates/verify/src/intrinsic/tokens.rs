//! The intrinsics that are tied together by a token: statepoints and preallocated calls.

use phiddle_ir::{AttrKind, AttrValue, Call, ConstKind, InstId, Opcode, Signature, TypeId, Value};
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashSet;

use super::rules::IntrinsicCall;
use crate::function::{FunctionContext, FunctionDiagnostics};

const STATEPOINT: &[u8] = b"experimental.gc.statepoint";
const SETUP: &[u8] = b"call.preallocated.setup";

impl<'a> FunctionContext<'a> {
    /// The call behind `token`, if it is one of an intrinsic whose name starts with `prefix`.
    fn find_token_source(&self, token: Value, prefix: &[u8]) -> Option<Call<'a>> {
        self.body
            .call(token.as_inst()?)
            .filter(|_| self.intrinsic_behind(token).is_some_and(|name| name.starts_with(prefix)))
    }

    /// The type of the function that a statepoint calls.
    fn get_wrapped_signature(&self, statepoint: Call<'_>) -> Option<Signature> {
        match self.ctx.attr(self.ctx.param_attrs(&statepoint.site.attrs, 2), AttrKind::ElementType)? {
            AttrValue::Type(ty) => self.ctx.types.signature(ty),
            _ => None,
        }
    }

    fn check_token_use(&self, user: InstId, index: usize, token: Value, consumed: &mut FxHashSet<Value>) -> RuleResult {
        let (ctx, name) = (self.ctx, self.body.intrinsic(self.ctx, user).unwrap_or_default());
        if self.find_token_source(token, STATEPOINT).is_some() {
            let is_projection =
                name.starts_with(b"experimental.gc.result") || name.starts_with(b"experimental.gc.relocate");
            ensure!(
                is_projection,
                Intrinsic[index],
                "only `llvm.experimental.gc.result` and `llvm.experimental.gc.relocate` use a statepoint's token"
            );
        }
        let Some(setup) = self.find_token_source(token, SETUP).filter(|_| !name.starts_with(b"call.preallocated."))
        else {
            return Ok(());
        };
        let is_bundled =
            |call: &Call<'a>| self.bundles(*call).any(|bundle| bundle == (&b"preallocated"[..], &[token][..]));
        let call = self.body.call(user).filter(is_bundled).filter(|_| consumed.insert(token));
        ensure!(
            call.is_some(),
            Intrinsic[index],
            "the token of `llvm.call.preallocated.setup` goes to the `\"preallocated\"` bundle of one call"
        );
        let sets = call.map_or(&[][..], |call| &ctx.attr_lists[call.site.attrs.params]);
        let count = sets.iter().filter(|&&set| ctx.attr(set, AttrKind::Preallocated).is_some()).count() as u64;
        ensure!(
            count > 0 && setup.args.first().and_then(|&expected| ctx.as_unsigned(expected)) == Some(count),
            Intrinsic[index],
            "this call must have as many `preallocated` arguments as its setup says, and at least one"
        );
        Ok(())
    }
}

/// Checks who uses the tokens of statepoints and of `llvm.call.preallocated.setup`.
pub(crate) fn check_token_uses(scope: &FunctionContext<'_>, report: &mut FunctionDiagnostics) {
    let mut consumed = FxHashSet::default();
    for user in scope.body.inst_ids() {
        let operands = scope.body.operands(user).iter().enumerate();
        let mut tokens =
            operands.filter(|(_, operand)| scope.definition(**operand).is_some_and(|it| it.ty == TypeId::TOKEN));
        if let Err(violation) =
            tokens.try_for_each(|(index, &token)| scope.check_token_use(user, index, token, &mut consumed))
        {
            scope.report_violation(user, *violation, report);
        }
    }
}

impl IntrinsicCall<'_> {
    pub(super) fn check_preallocation(&self) -> RuleResult {
        if self.name.ends_with("setup") {
            return Ok(());
        }
        let (scope, setup) = (self.scope, self.scope.find_token_source(self.call.args[0], SETUP));
        self.needs(setup.is_some(), "the token of `llvm.call.preallocated.setup`")?;
        if self.name.ends_with("arg") {
            let count = setup.and_then(|setup| scope.ctx.as_unsigned(*setup.args.first()?));
            self.needs(
                count.is_none_or(|count| self.number(1) < count),
                "an index below the setup's number of arguments",
            )?;
            let has_type =
                scope.module.function_attr(scope.ctx, self.call.site.attrs.function, AttrKind::Preallocated).is_some();
            self.needs(has_type, "a `preallocated` attribute on the call")?;
        }
        Ok(())
    }

    fn is_collected(&self, ty: TypeId) -> bool {
        let (ctx, strategy) = (self.scope.ctx, self.scope.function.gc.unwrap_or_default());
        let has_own_space = matches!(&ctx.symbols[strategy], b"statepoint-example" | b"coreclr");
        ctx.types.address_space(ctx.types.scalar(ty)).is_some_and(|space| space == 1 || !has_own_space)
    }

    pub(super) fn check_statepoint(&self) -> RuleResult {
        let (scope, ctx, args) = (self.scope, self.scope.ctx, self.call.args);
        let is_undefined = |token: Value| {
            token.as_const().is_some_and(|it| matches!(ctx.constants[it].kind, ConstKind::Undef | ConstKind::Poison))
        };
        match self.name {
            "experimental.gc.statepoint" => {
                self.needs(scope.function.gc.is_some(), "a function with `gc`")?;
                let restricts_memory = |kind| match scope.module.function_attr(ctx, self.call.site.attrs.function, kind)
                {
                    Some(AttrValue::Args(accesses, _)) => accesses & 0xaaa == 0 || accesses & !3 == 0,
                    found => found.is_some(),
                };
                let kinds = [AttrKind::Memory, AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::ArgMemOnly];
                self.needs(!kinds.into_iter().any(restricts_memory), "to be free to read and write all memory")?;
                self.needs(
                    ctx.as_int(args[1]) >= Some(0) && self.number(4) <= 3,
                    "a non-negative number of patchable bytes, and flags from 0 to 3",
                )?;
                let Some(target) = scope.get_wrapped_signature(self.call) else {
                    return self.needs(false, "`elementtype` with the function's type on its callee");
                };
                self.needs(
                    !target.variadic || target.result == TypeId::VOID,
                    "a callee that returns `void` if it is variadic",
                )?;
                let (params, count) = (&ctx.types.lists[target.params], self.number(3) as usize);
                let is_complete = (count == params.len() || target.variadic && count > params.len())
                    && args.len().checked_sub(7) == Some(count)
                    && (5 + count..7 + count).all(|index| self.number(index) == 0);
                self.needs(
                    is_complete && params.iter().zip(5..).all(|(&param, index)| self.ty(index) == param),
                    "the callee's arguments, their number, and two zeros",
                )?;
                let is_sret = |index| ctx.attr(ctx.param_attrs(&self.call.site.attrs, index), AttrKind::SRet).is_some();
                self.needs(
                    !target.variadic || !(5..5 + params.len()).any(is_sret),
                    "no `sret` argument for a variadic callee",
                )
            }
            "experimental.gc.result" => {
                self.needs(scope.function.gc.is_some(), "a function with `gc`")?;
                let statepoint = scope.find_token_source(args[0], STATEPOINT);
                self.needs(statepoint.is_some() || is_undefined(args[0]), "the token of a statepoint")?;
                let target = statepoint.and_then(|statepoint| scope.get_wrapped_signature(statepoint));
                self.needs(
                    target.is_none_or(|target| target.result == self.result()),
                    "the result type of the statepoint's callee",
                )
            }
            "experimental.gc.relocate" => {
                self.needs(
                    ctx.types.is_ptr(ctx.types.scalar(self.result())),
                    "a result that is a pointer, or a vector of them",
                )?;
                let token = match args[0].as_inst().filter(|&pad| scope.body[pad].op == Opcode::LandingPad) {
                    Some(pad) => match *scope.cfg.preds(scope.block_of(pad)) {
                        [pred] => scope.body.terminator(pred).map_or(Value::MISSING, Value::from),
                        _ => Value::MISSING,
                    },
                    None => args[0],
                };
                let Some(statepoint) = scope.find_token_source(token, STATEPOINT) else {
                    return self.needs(
                        is_undefined(token),
                        "the token of a statepoint, or a landing pad that only a statepoint reaches",
                    );
                };
                let live = scope
                    .bundles(statepoint)
                    .find(|bundle| bundle.0 == b"gc-live")
                    .map_or(statepoint.args, |bundle| bundle.1);
                let get_live = |index| {
                    live.get(usize::try_from(self.number(index)).ok()?).map(|&value| scope.body.type_of(ctx, value))
                };
                let Some(derived) = get_live(1).and(get_live(2)) else {
                    return self.needs(false, "two indices into the statepoint's `\"gc-live\"` bundle");
                };
                let get_shape = |ty| (ctx.types.lanes(ty).is_some(), ctx.types.address_space(ctx.types.scalar(ty)));
                self.needs(
                    get_shape(derived) == get_shape(self.result()),
                    "the type of the pointer that it relocates",
                )?;
                self.needs(
                    scope.function.gc.is_some() && self.is_collected(derived),
                    "a pointer that the function's collector manages",
                )
            }
            _ => Ok(()),
        }
    }
}
