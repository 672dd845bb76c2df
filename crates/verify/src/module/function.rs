//! The rules for a function's header.

use phiddle_ir::{AttrKind, Feature, Function, Global, GlobalId, TypeId, UnnamedAddr};
use phiddle_text::Code;
use phiddle_text::typing::{RuleResult, violation};

use super::ModuleContext;
use crate::attrs::{self, AttrKindSet};
use crate::intrinsic::{self, Match};
use crate::string_attrs;

/// The conventions that allow no `...`.
const FIXED_ARGUMENTS: [&str; 15] = [
    "amdgpu_gfx_whole_wave",
    "fastcc",
    "coldcc",
    "intel_ocl_bicc",
    "ptx_kernel",
    "ptx_device",
    "spir_kernel",
    "amdgpu_kernel",
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
    "amdgpu_vs",
    "amdgpu_hs",
    "amdgpu_gs",
    "amdgpu_ps",
    "amdgpu_cs",
];

/// The conventions that allow no result.
const NO_RESULT: [&str; 4] = ["spir_kernel", "amdgpu_kernel", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"];

impl ModuleContext<'_> {
    pub(super) fn check_function(&mut self, id: GlobalId, global: &Global, function: &Function) -> RuleResult {
        let (ctx, module, list) = (self.ctx, self.module, &function.attrs);
        let Some(signature) = ctx.types.signature(global.ty) else { return Ok(()) };
        let (params, result) = (&ctx.types.lists[signature.params], signature.result);
        if ctx.global_name(id).starts_with(b"llvm.") {
            // LLVM replaces the attributes of an intrinsic that it knows with its own.
            ensure!(
                function.body.is_none(),
                Intrinsic,
                "a function whose name starts with `llvm.` cannot be defined";
                "Those names are reserved for intrinsics. Choose another."
            );
            ensure!(
                !ctx.global_name(id).starts_with(b"llvm.experimental.deoptimize")
                    || *self.deoptimize_convention.get_or_insert(function.convention) == function.convention,
                CallingConvention,
                "all declarations of `llvm.experimental.deoptimize` have one calling convention"
            );
            match intrinsic::look_up(ctx, id, global.ty) {
                Match::Known(..) => return Ok(()),
                Match::Mistyped(candidate) if !ctx.dialect.accepts(Feature::UnusedMistypedIntrinsic) => {
                    let (message, help) = intrinsic::describe_mistyped(ctx, id, global.ty, candidate);
                    return Err(violation(Code::Intrinsic, None, message, &help));
                }
                _ => {}
            }
        } else {
            let is_special =
                |ty: &TypeId| matches!(*ty, TypeId::METADATA | TypeId::AMX) || ctx.get_traits(*ty).is_token_like;
            ensure!(
                !params.iter().chain([&result]).any(is_special),
                InvalidType,
                "only intrinsics take or return `metadata`, `x86_amx`, `token` and target types like it"
            );
            ensure!(
                ctx.attr_lists[list.params].iter().all(|&set| ctx.attr(set, AttrKind::ImmArg).is_none()),
                Attribute,
                "`immarg` is for intrinsics"
            );
        }
        let own = match self.function_attrs.get(&list.function) {
            Some(&own) => own,
            None => {
                attrs::check_function(ctx, module, list.function)?;
                *self.function_attrs.entry(list.function).or_insert(attrs::function_kinds(ctx, module, list.function))
            }
        };
        attrs::check_values(ctx, module, list, result, params)?;
        attrs::check_references(ctx, module, list, own, params)?;
        string_attrs::check_references(ctx, module, list.function, signature, function.convention)?;
        let on_params = ctx.attr_lists[list.params]
            .iter()
            .fold(AttrKindSet::default(), |all, &set| all.with(AttrKindSet::in_set(ctx, set)));
        ensure!(
            !own.has(AttrKind::Builtin)
                && !on_params.has(AttrKind::ElementType)
                && ctx.attr(list.result, AttrKind::ElementType).is_none(),
            Attribute,
            "`builtin` and `elementtype` apply only to calls"
        );
        ensure!(
            !own.has(AttrKind::JumpTable) || global.unnamed_addr == Some(UnnamedAddr::Global),
            Attribute,
            "`jumptable` needs `unnamed_addr`"
        );
        ensure!(
            !on_params.has(AttrKind::SRet) || result == TypeId::VOID,
            Attribute,
            "a function with an `sret` parameter returns `void`";
            "Its result goes through that pointer."
        );
        ensure!(
            function.body.is_some() || function.personality.is_none(),
            Exceptions,
            "a declaration has no personality"
        );
        let Some(convention) = function.convention.name().filter(|_| function.convention.0 != 0) else { return Ok(()) };
        ensure!(
            !signature.variadic || !FIXED_ARGUMENTS.contains(&convention),
            CallingConvention,
            "a `{convention}` function cannot be variadic"
        );
        ensure!(
            result == TypeId::VOID || !NO_RESULT.contains(&convention),
            CallingConvention,
            "a `{convention}` function returns `void`"
        );
        let in_memory = on_params.shared(AttrKindSet::of(&[
            AttrKind::SRet,
            AttrKind::ByVal,
            AttrKind::Preallocated,
            AttrKind::InAlloca,
        ]));
        let is_shader =
            convention.starts_with("amdgpu_") && FIXED_ARGUMENTS.contains(&convention) && !convention.ends_with("wave");
        let is_stack_reference = |(&set, &ty)| {
            ctx.attr(set, AttrKind::ByRef).is_some()
                && ctx.types.address_space(ty) == Some(module.info.data_layout.alloca_space)
        };
        let has_stack_reference = ctx.attr_lists[list.params].iter().zip(params).any(is_stack_reference);
        ensure!(
            !convention.ends_with("whole_wave")
                || params.first() == Some(&TypeId::I1) && ctx.attr(ctx.param_attrs(list, 0), AttrKind::InReg).is_none(),
            CallingConvention,
            "the first parameter of a whole-wave function is an `i1` without `inreg`"
        );
        ensure!(
            convention != "spir_kernel" || !on_params.has(AttrKind::SRet),
            CallingConvention,
            "a kernel has no `sret` parameter"
        );
        ensure!(
            !is_shader || in_memory.is_empty() && !has_stack_reference,
            CallingConvention,
            "a `{convention}` function takes no parameter through the stack"
        );
        let has_frame = params.is_empty() || ctx.attr(ctx.param_attrs(list, 0), AttrKind::ByVal).is_some();
        ensure!(
            convention != "x86_intrcc" || has_frame,
            CallingConvention,
            "the first parameter of an interrupt handler is `byval`"
        );
        Ok(())
    }
}
