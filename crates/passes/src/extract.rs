//! Cuts a module down to some functions and what they need, as `llvm-extract` does.

use std::rc::Rc;

use phiddle_ir::{Context, EntitySet, Function, Global, GlobalId, GlobalKind, Linkage, List, Module};
use phiddle_transform::ReferencedGlobals;

/// The `wanted` functions, the variables and metadata that they reach, and a declaration of each function that they
/// name.
pub fn extract(ctx: &Context, whole: &Module, wanted: &[GlobalId]) -> Module {
    // An alias must name a definition.
    let mut defined = EntitySet::new();
    defined.extend(wanted.iter().copied().chain(whole.globals().filter_map(|(_, global)| match global.kind {
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => ctx.as_global(target.into()),
        _ => None,
    })));
    let mut module = whole.clone();
    for (id, global) in whole.globals().filter(|&(id, global)| global.body().is_some() && !defined.contains(id)) {
        module.define(id, declaration(global));
    }

    let mut referenced = ReferencedGlobals::of_nodes(ctx, &module, &[]);
    wanted.iter().for_each(|&id| referenced.follow(id));
    let ReferencedGlobals { mut globals, nodes, .. } = referenced;
    globals.extend(wanted.iter().copied());
    module.retain(|id| globals.contains(id));
    let comdats: rustc_hash::FxHashSet<_> = module.globals().filter_map(|(_, global)| global.comdat).collect();
    let info = Rc::make_mut(&mut module.info);
    info.metadata.retain(|&node| nodes.contains(node));
    info.comdats.retain(|comdat| comdats.contains(&comdat.name));
    info.summary.clear();
    module
}

fn declaration(definition: &Global) -> Global {
    let mut global =
        Global { linkage: Linkage::External, comdat: None, attachments: List::default(), ..definition.clone() };
    if let GlobalKind::Function(function) = &mut global.kind {
        *function = Function { convention: function.convention, attrs: function.attrs, ..Function::default() };
    }
    global
}
