//! Operand bundles (LangRef, "Operand Bundles"). A tag that LLVM does not know may hold anything.

use phiddle_ir::{AttrKind, Call, Feature, Opcode, TypeId, Value};
use phiddle_text::typing::RuleResult;

use super::FunctionContext;

/// The tags that a call has at most once.
const UNIQUE: [&str; 10] = [
    "deopt",
    "gc-transition",
    "funclet",
    "cfguardtarget",
    "ptrauth",
    "kcfi",
    "preallocated",
    "gc-live",
    "clang.arc.attachedcall",
    "convergencectrl",
];

impl<'a> FunctionContext<'a> {
    /// Each bundle of a call: its tag and its operands.
    pub fn bundles(&self, call: Call<'a>) -> impl Iterator<Item = (&'a [u8], &'a [Value])> + use<'a> {
        let (ctx, mut rest) = (self.ctx, call.rest);
        ctx.bundles[call.site.bundles]
            .iter()
            .map(move |bundle| (&ctx.symbols[bundle.tag], rest.split_off(..bundle.len as usize).unwrap_or_default()))
    }

    /// The name of the intrinsic that a value is the result of.
    pub fn intrinsic_behind(&self, value: Value) -> Option<&'a [u8]> {
        self.ctx.intrinsic_name(self.body.call(value.as_inst()?)?.callee)
    }

    pub(super) fn check_bundles(&self, call: Call<'a>) -> RuleResult {
        let ctx = self.ctx;
        let ty = |value| self.body.type_of(ctx, value);
        let mut seen = [false; UNIQUE.len()];
        for (tag, operands) in self.bundles(call) {
            let name = String::from_utf8_lossy(tag);
            if let Some(index) = UNIQUE.iter().position(|&unique| unique == name) {
                ensure!(
                    !std::mem::replace(&mut seen[index], true),
                    OperandBundle,
                    "a call has at most one `\"{name}\"` bundle"
                );
            }
            let is_from =
                |value, prefix: &[u8]| self.intrinsic_behind(value).is_some_and(|name| name.starts_with(prefix));
            let is_i32 = |value| ty(value) == TypeId::I32 && ctx.as_int(value).is_some();
            let (holds, wanted) = match (&*name, operands) {
                _ if ctx.intrinsic_name(call.callee) == Some(b"assume") => self.assumption(&name, operands),
                ("funclet", &[pad]) => (
                    self.definition(pad).is_some_and(|pad| matches!(pad.op, Opcode::CatchPad | Opcode::CleanupPad)),
                    "a pad",
                ),
                ("ptrauth", &[key, discriminator]) => {
                    let is_direct =
                        ctx.as_global(call.callee).and_then(|id| self.module.global(id)?.function()).is_some();
                    (
                        is_i32(key) && ty(discriminator) == TypeId::I64 && !is_direct,
                        "an `i32` constant and an `i64`, on an indirect call",
                    )
                }
                ("kcfi", &[hash]) => (is_i32(hash), "an `i32` constant"),
                ("preallocated", &[token]) => {
                    (is_from(token, b"call.preallocated.setup"), "a token from `llvm.call.preallocated.setup`")
                }
                ("convergencectrl", &[token]) => {
                    (is_from(token, b"experimental.convergence."), "a token from a convergence intrinsic")
                }
                ("cfguardtarget", [_]) => continue,
                ("clang.arc.attachedcall", &[function]) => {
                    let runtime: [&[u8]; 3] = [
                        b"retainAutoreleasedReturnValue",
                        b"claimAutoreleasedReturnValue",
                        b"unsafeClaimAutoreleasedReturnValue",
                    ];
                    let is_known = ctx.as_global(function).is_some_and(|id| {
                        runtime.iter().any(|name| {
                            let own = ctx.global_name(id);
                            own.strip_prefix(b"objc_").or(own.strip_prefix(b"llvm.objc.")) == Some(name)
                        })
                    });
                    let result = ctx.types.signature(call.site.ty).map_or(TypeId::VOID, |signature| signature.result);
                    let never_returns =
                        result == TypeId::VOID && self.module.call_attr(ctx, call, AttrKind::NoReturn).is_some();
                    (
                        is_known && (ctx.types.is_ptr(result) || never_returns),
                        "an Objective-C runtime function, on a call that returns a pointer",
                    )
                }
                ("ptrauth", _) => (false, "two operands"),
                (
                    "funclet"
                    | "kcfi"
                    | "preallocated"
                    | "convergencectrl"
                    | "cfguardtarget"
                    | "clang.arc.attachedcall",
                    _,
                ) => (false, "one operand"),
                _ => continue,
            };
            ensure!(holds, OperandBundle, "the bundle `\"{name}\"` must hold {wanted}");
        }
        Ok(())
    }

    /// Whether a bundle of `llvm.assume` is in order, and what it should hold.
    fn assumption(&self, tag: &str, operands: &[Value]) -> (bool, &'static str) {
        let types = &self.ctx.types;
        let is_pointer = |&value: &Value| types.is_ptr(self.body.type_of(self.ctx, value));
        let is_int = |&value: &Value| types.is_int(self.body.type_of(self.ctx, value));
        let dialect = &self.ctx.dialect;
        let is_int = |value: &Value| {
            is_int(value)
                && (types.int_bits(self.body.type_of(self.ctx, *value)) <= Some(64)
                    || dialect.accepts(Feature::LaxIntrinsicOperand))
        };
        match (tag, AttrKind::from_name(tag.as_bytes())) {
            ("ignore", _) => {
                (operands.len() <= 2 || dialect.accepts(Feature::VariableAssumptionSize), "at most two operands")
            }
            ("nocapture" | "argmemonly" | "inaccessiblememonly" | "inaccessiblemem_or_argmemonly", _) => {
                (false, "an assumption, with a current attribute's name as its tag")
            }
            ("separate_storage", _) => (operands.len() == 2 && operands.iter().all(is_pointer), "two pointers"),
            (_, None) => (false, "an assumption, with an attribute's name as its tag"),
            (_, Some(kind @ (AttrKind::Align | AttrKind::Dereferenceable))) => {
                let most = if kind == AttrKind::Align { 3 } else { 2 };
                (
                    (2..=most).contains(&operands.len())
                        && is_pointer(&operands[0])
                        && operands[1..].iter().all(is_int),
                    "a pointer and a number",
                )
            }
            ("nonnull", _) if operands.len() == 1 => {
                (is_pointer(&operands[0]) || dialect.accepts(Feature::LaxIntrinsicOperand), "a pointer")
            }
            (_, Some(kind))
                if !matches!(
                    kind,
                    AttrKind::Cold | AttrKind::NoUndef | AttrKind::NonNull | AttrKind::DereferenceableOrNull
                ) && !dialect.accepts(Feature::AttributeAssumption) =>
            {
                (false, "an assumption that LLVM uses, such as `align` or `nonnull`")
            }
            (_, Some(kind @ (AttrKind::DereferenceableOrNull | AttrKind::AlignStack))) => {
                let is_valid = matches!(operands, [pointer, size]
                    if (is_pointer(pointer) || dialect.accepts(Feature::LaxIntrinsicOperand))
                        && (self.ctx.as_int(*size).is_some()
                            || kind != AttrKind::AlignStack && is_int(size) && dialect.accepts(Feature::VariableAssumptionSize)));
                (is_valid, "a pointer and a constant")
            }
            (_, Some(kind)) if kind.applies_to(phiddle_ir::AttrPlace::Param) => (operands.len() == 1, "one operand"),
            _ => (operands.is_empty(), "nothing"),
        }
    }
}
