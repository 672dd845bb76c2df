//! Finding and replacing constants throughout a module.

use phiddle_ir::{ConstId, ConstKind, Context, EntitySet, GlobalId};
use phiddle_passes::ModulePassContext;
use phiddle_transform::{ReferencedGlobals, get_held_constants};
use rustc_hash::FxHashMap;

/// Replaces constants, and so the constants that are made of them.
struct Replacer<'a> {
    replace: &'a dyn Fn(&mut Context, ConstId) -> Option<ConstId>,
    known: FxHashMap<ConstId, ConstId>,
}

impl Replacer<'_> {
    fn apply(&mut self, ctx: &mut Context, id: ConstId) -> ConstId {
        if let Some(new) = (self.replace)(ctx, id).or_else(|| self.known.get(&id).copied()) {
            return new;
        }
        let old = ctx.constants.operands(id).to_vec();
        let new: Vec<_> = old.iter().map(|&part| self.apply(ctx, part)).collect();
        if new == old {
            return id;
        }
        let mut constant = ctx.constants[id];
        match &mut constant.kind {
            ConstKind::Splat(lane) => *lane = new[0],
            ConstKind::Aggregate(operands)
            | ConstKind::PtrAuth(operands)
            | ConstKind::Expr { operands, .. }
            | ConstKind::Gep { operands, .. } => *operands = ctx.constants.lists.intern(&new),
            _ => {}
        }
        *self.known.entry(id).or_insert(ctx.constants.intern(constant.ty, constant.kind))
    }
}

/// One constant, with its parts replaced.
pub(super) fn replaced(
    ctx: &mut Context,
    constant: ConstId,
    replace: &dyn Fn(&mut Context, ConstId) -> Option<ConstId>,
) -> ConstId {
    Replacer { replace, known: FxHashMap::default() }.apply(ctx, constant)
}

/// Replaces constants wherever code or an initialiser has them, and says `words` of each global that changes.
pub(super) fn replace_constants(
    pass: &mut ModulePassContext,
    words: &str,
    replace: &dyn Fn(&mut Context, ConstId) -> Option<ConstId>,
) {
    let mut replacer = Replacer { replace, known: FxHashMap::default() };
    for (id, mut global) in pass.module.globals().map(|(id, global)| (id, global.clone())).collect::<Vec<_>>() {
        let mut is_changed = false;
        for constant in get_held_constants(&mut global) {
            let old = std::mem::replace(constant, replacer.apply(pass.ctx, *constant));
            is_changed |= old != *constant;
        }
        if is_changed {
            pass.module.edit_global(id, |it| *it = global);
        }
        if let Some(mut editor) = pass.module.edit_function(id) {
            editor.map_operands(&mut |it| it.as_const().map_or(it, |old| replacer.apply(pass.ctx, old).into()));
            is_changed |= pass.module.finish_function(pass.ctx, id, editor);
        }
        if is_changed {
            pass.emit_applied(id, words);
        }
    }
}

/// Removes those of these globals that nothing refers to, and says `words` of each.
pub(super) fn remove_unused(pass: &mut ModulePassContext, globals: &[GlobalId], words: &str) {
    if globals.is_empty() {
        return;
    }
    let (mentioned, mut gone) = (ReferencedGlobals::of_module(pass.ctx, &pass.module).globals, EntitySet::new());
    for &global in globals.iter().filter(|&&global| !mentioned.contains(global)) {
        gone.insert(global);
        pass.emit_applied(global, words);
    }
    pass.module.retain_globals(|global| !gone.contains(global));
}
