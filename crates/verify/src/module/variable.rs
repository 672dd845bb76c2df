//! The rules for global variables, aliases and ifuncs.

use phiddle_ir::{
    ConstId, ConstKind, Context, Feature, Global, GlobalId, GlobalKind, Linkage, Module, Opcode, Type, TypeId, Variable,
};
use phiddle_text::Printer;
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashSet;

use super::ModuleContext;

/// Whether all bits of a constant are zero, its strings included.
fn is_null_value(ctx: &Context, value: ConstId) -> bool {
    ctx.constants.written_parts(value).all(|part| match ctx.constants[part].kind {
        ConstKind::Bytes(bytes) => ctx.symbols[bytes].iter().all(|&byte| byte == 0),
        ConstKind::Aggregate(_) | ConstKind::Splat(_) => true,
        _ => ctx.constants.is_zero(part),
    })
}

/// A pointer without the casts and the offsets of zero around it.
fn strip_offsets(ctx: &Context, mut pointer: ConstId) -> ConstId {
    let constants = &ctx.constants;
    while let (
        ConstKind::Expr { op: Opcode::BitCast | Opcode::AddrSpaceCast, .. } | ConstKind::Gep { .. },
        [base, rest @ ..],
    ) = (constants[pointer].kind, constants.operands(pointer))
        && rest.iter().all(|&index| constants.is_zero(index))
    {
        pointer = *base;
    }
    pointer
}

/// What a pointer stands for, past casts, offsets of zero and aliases.
pub(crate) fn strip_pointer_casts(ctx: &Context, module: &Module, pointer: ConstId) -> ConstId {
    /// Aliases may form a cycle, which has its own error.
    const MAX_ALIASES: usize = 64;
    let follow_alias = |&pointer: &ConstId| match module.global(ctx.as_global(pointer.into())?)?.kind {
        GlobalKind::Alias(target) => Some(strip_offsets(ctx, target)),
        _ => None,
    };
    std::iter::successors(Some(strip_offsets(ctx, pointer)), follow_alias).take(MAX_ALIASES).last().unwrap_or(pointer)
}

impl ModuleContext<'_> {
    pub(super) fn check_variable(&self, id: GlobalId, global: &Global, variable: &Variable) -> RuleResult {
        let (ctx, ty) = (self.ctx, global.ty);
        let (types, traits) = (&ctx.types, ctx.get_traits(ty));
        let is_storable =
            !matches!(types[ty], Type::Function(_) | Type::Label | Type::Metadata | Type::Token | Type::Amx);
        ensure!(
            is_storable && !traits.is_scalable && !traits.not_global,
            Global,
            "a global variable cannot have the type `{}`",
            Printer::type_text(ctx, ty)
        );
        ensure!(
            !traits.is_unsized || variable.initializer.is_none(),
            UnsizedType,
            "`{}` is unsized, so this can only be declared",
            Printer::type_text(ctx, ty)
        );
        let layout = &self.module.info.data_layout;
        let (size, address_bits) =
            (layout.size(types, ty).map_or(0, |size| size.stride()), layout.index_bits(global.address_space));
        ensure!(
            address_bits >= 61 || size >> address_bits == 0 || ctx.dialect.accepts(Feature::OversizedGlobal),
            Global,
            "this variable is too large for an address space of {address_bits} bits"
        );
        let element = if let Type::Array { element, .. } = types[ty] { Some(element) } else { None };
        ensure!(global.linkage != Linkage::Appending || element.is_some(), Linkage, "only an array can be `appending`");
        if global.linkage == Linkage::Common {
            let is_zero = variable.initializer.is_some_and(|value| is_null_value(ctx, value));
            ensure!(
                is_zero && !variable.is_constant && global.comdat.is_none(),
                Linkage,
                "a `common` variable is zero-initialised, is not `constant`, and is in no comdat"
            );
        }
        let (name, Some(element)) = (ctx.global_name(id), element) else {
            let is_list = matches!(
                ctx.global_name(id),
                b"llvm.global_ctors" | b"llvm.global_dtors" | b"llvm.used" | b"llvm.compiler.used"
            );
            ensure!(!is_list || variable.initializer.is_none(), Global, "this list is an `appending` array");
            return Ok(());
        };
        match name {
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                let code = Type::Ptr(self.module.info.data_layout.program_space);
                let suits = match types.fields(element) {
                    Some((&[TypeId::I32, function, data], _)) => types[function] == code && types.is_ptr(data),
                    _ => false,
                };
                let is_signed = |part| matches!(ctx.constants[part].kind, ConstKind::PtrAuth(_));
                ensure!(
                    !variable.initializer.is_some_and(|list| ctx.constants.written_parts(list).any(is_signed))
                        || ctx.dialect.accepts(Feature::UncheckedModuleFlag),
                    Global,
                    "the entries of this list are signed by the flag `ptrauth-init-fini`, not by `ptrauth`"
                );
                ensure!(
                    suits,
                    Global,
                    "each entry of this list is `{{ i32, ptr, ptr }}`";
                    "Those are the priority, the function, and its data or `null`."
                );
            }
            b"llvm.used" | b"llvm.compiler.used" => {
                let is_named = |&member: &ConstId| {
                    let is_ifunc =
                        |id| self.module.global(id).is_some_and(|it| matches!(it.kind, GlobalKind::IFunc(_)));
                    self.underlying(member).is_some_and(|id| ctx.global_names[id].symbol().is_some() && !is_ifunc(id))
                };
                let is_listed = |list: ConstId| {
                    !ctx.constants.operands(list).is_empty() && ctx.constants.operands(list).iter().all(is_named)
                };
                ensure!(
                    types.is_ptr(element) && variable.initializer.is_none_or(is_listed),
                    Global,
                    "this is a list of pointers to named globals"
                );
            }
            _ => return Ok(()),
        }
        ensure!(
            variable.initializer.is_none() || global.linkage == Linkage::Appending,
            Linkage,
            "this list must be `appending`"
        );
        Ok(())
    }

    /// The global that a pointer is, past casts and offsets of zero.
    fn underlying(&self, pointer: ConstId) -> Option<GlobalId> {
        self.ctx.as_global(strip_offsets(self.ctx, pointer).into())
    }

    /// Whether a pointer is a function, past casts, or a global whose definition could not be read.
    pub(super) fn is_function(&self, pointer: ConstId) -> bool {
        let global = self.underlying(pointer).map(|id| self.module.global(id));
        global.is_some_and(|global| {
            global.is_none_or(|it| matches!(it.kind, GlobalKind::Function(_) | GlobalKind::Invalid))
        })
    }

    pub(super) fn check_alias(&mut self, id: GlobalId, global: &Global, target: ConstId) -> RuleResult {
        let constants = &self.ctx.constants;
        let is_address =
            matches!(constants[target].kind, ConstKind::Global(_) | ConstKind::Expr { .. } | ConstKind::Gep { .. });
        ensure!(is_address, Global, "an aliasee must be a global, or a constant expression of one");
        ensure!(
            global.linkage != Linkage::AvailableExternally || matches!(constants[target].kind, ConstKind::Global(_)),
            Global,
            "the aliasee of an `available_externally` alias must be a global, not an expression"
        );
        // A long chain is walked once: an alias that was passed on the way has been followed to its end.
        let (mut stack, mut seen) = (vec![(target, true)], FxHashSet::default());
        let (mut passed, mut is_chain) = (FxHashSet::from_iter([id]), true);
        while let Some((part, is_own)) = stack.pop() {
            let operands = constants.operands(part).iter().filter(|&&operand| seen.insert(operand));
            stack.extend(operands.map(|&operand| (operand, is_own)));
            let ConstKind::Global(other) = constants[part].kind else { continue };
            let Some(aliased) = self.module.global(other) else { continue };
            let is_elsewhere = |global: &Global| global.linkage == Linkage::AvailableExternally;
            let is_here = !aliased.is_declaration() && !is_elsewhere(aliased);
            let is_fit = if is_elsewhere(global) { is_elsewhere(aliased) } else { is_here };
            ensure!(is_fit || !is_own, Global, "an aliasee must be a definition");
            let GlobalKind::Alias(next) = aliased.kind else { continue };
            let is_firm = !aliased.linkage.is_interposable();
            ensure!(
                is_firm || !is_own,
                Global,
                "an aliasee cannot be an interposable alias, which the linker may replace"
            );
            is_chain &= stack.is_empty();
            if self.followed_aliases.contains(&other) {
                continue;
            }
            if passed.insert(other) {
                stack.push((next, false));
            } else if other == id || is_chain {
                self.followed_aliases.extend(passed.drain());
                ensure!(false, Global, "this alias is part of a cycle");
            } else {
                is_chain = false;
            }
        }
        self.followed_aliases.extend(passed.into_iter().filter(|&alias| is_chain || alias == id));
        Ok(())
    }

    pub(super) fn check_ifunc(&self, global: &Global, resolver: ConstId) -> RuleResult {
        ensure!(global.linkage != Linkage::AvailableExternally, Linkage, "an ifunc cannot be `available_externally`");
        let found = self.ctx.as_global(strip_pointer_casts(self.ctx, self.module, resolver).into());
        let Some(found) = found.map_or(Some(global), |id| self.module.global(id)) else { return Ok(()) };
        let result = self.ctx.types.signature(found.ty).map(|signature| signature.result);
        let is_defined = found.body().is_some() && found.linkage != Linkage::AvailableExternally;
        ensure!(
            is_defined && result.is_some_and(|ty| self.ctx.types.is_ptr(ty)),
            Global,
            "an ifunc's resolver is a function that this module defines, and returns a pointer"
        );
        Ok(())
    }
}
