//! The rules for all that stands outside function bodies. None of them looks inside a body.

mod flags;
mod function;
mod variable;

use std::cell::OnceCell;

use phiddle_ir::{
    AttrKind, AttrSet, AttrValue, Context, DllStorage, Global, GlobalKind, Linkage, Module, Preemption, Span,
    Visibility,
};
use phiddle_text::typing::{MissingSyntax, RuleResult, RuleViolation};
use phiddle_text::{Code, Diagnostic, Source};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::variable::strip_pointer_casts;
use crate::attrs::AttrKindSet;
use crate::metadata;

/// The module that is being judged.
struct ModuleContext<'a> {
    ctx: &'a Context,
    module: &'a Module,
    /// The sets of function attributes that are in order.
    function_attrs: FxHashMap<AttrSet, AttrKindSet>,
    /// The aliases that lead to no circle, or to one that has been reported.
    followed_aliases: FxHashSet<phiddle_ir::GlobalId>,
    nodes: metadata::Memo,
    /// The names of the comdats, if the target is one that has rules for them.
    coff_comdats: FxHashSet<phiddle_ir::Symbol>,
    /// The calling convention of the first declaration of `llvm.experimental.deoptimize`.
    deoptimize_convention: Option<phiddle_ir::CallConv>,
}

/// `source` is the text, unless the module comes from a pass.
pub(crate) fn check(ctx: &Context, module: &Module, source: Option<&Source>) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    let mut scope = ModuleContext {
        ctx,
        module,
        function_attrs: FxHashMap::default(),
        followed_aliases: FxHashSet::default(),
        nodes: metadata::Memo::default(),
        coff_comdats: module.info.comdats.iter().filter(|_| is_coff(ctx, module)).map(|comdat| comdat.name).collect(),
        deoptimize_convention: None,
    };
    let mut emit = |span: Span, violation: Box<RuleViolation>, function| {
        let diagnostic = all.push_mut(Diagnostic::new(
            violation.code,
            source.map_or(span, |source| source.span(span)),
            violation.message,
        ));
        diagnostic.help(violation.help).site.function = function;
    };
    let functions = || module.globals().filter_map(|global| global.1.function());
    let (used_groups, mut blamed_groups) = (OnceCell::<FxHashSet<u32>>::new(), FxHashSet::default());
    for (&number, group) in &module.info.attr_groups {
        // A group is judged alone only to name it, rather than each of its users, for a mistake that is its own.
        // An attribute that it lacks may stand beside it.
        let used = || functions().flat_map(|function| groups_in(ctx, function.attrs.function)).collect();
        if let Err(violation) = crate::attrs::check_function(ctx, module, group.attrs)
            && violation.missing_syntax != Some(MissingSyntax::Attribute)
            && used_groups.get_or_init(used).contains(&number)
        {
            blamed_groups.insert(number);
            emit(group.span, violation, None);
        }
    }
    for (id, global) in module.globals() {
        let is_blamed = |set| groups_in(ctx, set).any(|number| blamed_groups.contains(&number));
        let checked = match &global.kind {
            GlobalKind::Invalid => continue,
            GlobalKind::Function(function) if function.is_broken || is_blamed(function.attrs.function) => continue,
            GlobalKind::Function(function) => scope.check_function(id, global, function),
            GlobalKind::Variable(variable) => scope.check_variable(id, global, variable),
            GlobalKind::Alias(target) => scope.check_alias(id, global, *target),
            GlobalKind::IFunc(resolver) => scope.check_ifunc(global, *resolver),
        };
        let function = global.body().map(|_| id);
        if let Err(violation) = check_linkage(global).and(checked).and_then(|()| scope.check_comdat(id, global)) {
            emit(global.name_span, violation, function);
        } else if let Err((span, violation)) = metadata::check_global(ctx, module, id, global, &mut scope.nodes) {
            emit(span.unwrap_or(global.name_span), violation, function);
        }
    }
    for named in &module.info.named_metadata {
        if let Err((span, violation)) = scope.check_named(named) {
            emit(span.unwrap_or(named.span), violation, None);
        }
    }
    if let Err((span, violation)) = scope.check_flag_combinations() {
        emit(span.unwrap_or_default(), violation, None);
    }
    if let Some(source) = source
        && let Err((span, violation)) = metadata::check_module_debug_info(ctx, module)
    {
        all.push_mut(Diagnostic::new(Code::DroppedDebugInfo, source.span(span), metadata::format_warning(&violation)))
            .help(violation.help);
    }
    all
}

/// Whether the target triple means COFF object files.
fn is_coff(ctx: &Context, module: &Module) -> bool {
    let triple = ctx.symbols.lossy(module.info.triple.unwrap_or_default());
    let is_windows =
        triple.split('-').nth(2).is_some_and(|system| system.starts_with("win") || system.starts_with("uefi"));
    triple.ends_with("-coff") || is_windows && !triple.ends_with("elf") && !triple.ends_with("macho")
}

impl ModuleContext<'_> {
    fn check_comdat(&self, id: phiddle_ir::GlobalId, global: &Global) -> RuleResult {
        let is_key = || self.ctx.global_names[id].symbol().is_some_and(|name| self.coff_comdats.contains(&name));
        ensure!(global.linkage != Linkage::Private || !is_key(), Linkage, "in COFF, the global that names a comdat cannot be `private`"; "It needs an entry in the symbol table: make it `internal`.");
        Ok(())
    }
}

/// The numbers of the groups that a set of attributes names.
fn groups_in(ctx: &Context, set: AttrSet) -> impl Iterator<Item = u32> {
    ctx.attrs[set].iter().filter_map(|attr| match (attr.kind, attr.value) {
        (AttrKind::Group, AttrValue::Int(number)) => Some(number as u32),
        _ => None,
    })
}

/// LangRef, "Linkage Types", "Visibility Styles" and "DLL Storage Classes".
fn check_linkage(global: &Global) -> RuleResult {
    let (linkage, is_declaration) = (global.linkage, global.is_declaration());
    let is_elsewhere = is_declaration || linkage == Linkage::AvailableExternally;
    ensure!(
        !is_declaration || linkage.suits_declaration(),
        Linkage,
        "a declaration cannot be `{linkage}`";
        "Its definition is elsewhere, so it is `external` or `extern_weak`."
    );
    ensure!(is_declaration || linkage != Linkage::ExternWeak, Linkage, "only a declaration can be `extern_weak`");
    ensure!(
        global.variable().is_some() || !matches!(linkage, Linkage::Common | Linkage::Appending),
        Linkage,
        "only a variable can be `{linkage}`"
    );
    ensure!(
        !linkage.is_local() || global.visibility == Visibility::Default,
        Linkage,
        "a global with `{linkage}` linkage cannot be `{}`",
        global.visibility;
        "Visibility is for symbols that other modules can see."
    );
    ensure!(!is_elsewhere || global.comdat.is_none(), Linkage, "only a definition can be in a comdat");
    let Some(storage) = global.dll_storage else { return Ok(()) };
    ensure!(
        !linkage.is_local() && global.visibility != Visibility::Hidden,
        Linkage,
        "a global with local linkage cannot be `{storage}`"
    );
    let is_imported =
        is_elsewhere && global.visibility == Visibility::Default && global.preemption != Some(Preemption::Local);
    ensure!(
        storage == DllStorage::Export || is_imported,
        Linkage,
        "a `dllimport` global is a declaration, and neither `dso_local` nor `protected`"
    );
    Ok(())
}
