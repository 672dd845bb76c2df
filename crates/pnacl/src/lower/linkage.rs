//! The steps that do a linker's work: the module is the whole program, so every symbol can be settled now.

use phiddle_analysis::FunctionView;
use phiddle_ir::{ConstId, ConstKind, EntitySet, GlobalId, GlobalKind, InstId, Linkage, Opcode, TypeId, Visibility};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use rustc_hash::FxHashMap;

use super::constants::replaced;
use super::constants::{remove_unused, replace_constants};
use super::startup::{add_start, entry_point};

/// How many parts an alias's target may have once the aliases in it are resolved. Each use spells them all out.
const MAX_PARTS: usize = 64;

pub(super) fn internalize(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let entry = entry_point(pass).or_else(|| add_start(pass));
    for id in pass.list_globals(|id, global| !global.is_declaration() && !pass.is_special(id)) {
        let linkage = if Some(id) == entry { Linkage::External } else { Linkage::Internal };
        if pass.module.global(id).is_some_and(|it| {
            (it.linkage, it.visibility, it.comdat, it.dll_storage) != (linkage, Visibility::Default, None, None)
        }) {
            pass.module.edit_global(id, |it| {
                (it.linkage, it.visibility, it.comdat, it.dll_storage) = (linkage, Visibility::Default, None, None)
            });
            pass.emit_applied(
                id,
                if Some(id) == entry {
                    "is the one symbol that stays visible"
                } else {
                    "becomes `internal`, so no other module can use it"
                },
            );
        }
    }
    if !pass.module.info.comdats.is_empty() {
        pass.module.info_mut().comdats.clear();
    }
    Ok(())
}

/// What each alias can be replaced by. A chain of them may be of any length, so the search has a stack of its own.
fn alias_targets(pass: &mut ModulePassContext) -> FxHashMap<GlobalId, ConstId> {
    let (mut targets, mut entered) = (FxHashMap::default(), EntitySet::new());
    let mut pending: Vec<_> = pass.module.globals().map(|(id, _)| (id, false)).collect();
    while let Some((id, are_parts_done)) = pending.pop() {
        let global = pass.module.global(id).filter(|global| !global.linkage.is_interposable());
        let Some(&GlobalKind::Alias(target)) = global.map(|global| &global.kind) else { continue };
        if are_parts_done {
            let target = replaced(pass.ctx, target, &|ctx, part| targets.get(&ctx.as_global(part.into())?).copied());
            if pass.ctx.constants.written_parts(target).nth(MAX_PARTS).is_none() {
                targets.insert(id, target);
            } else {
                pass.emit_missed(id, "stays: its target is too large to write out at each use");
            }
        } else if entered.insert(id) {
            pending.push((id, true));
            let named = pass.ctx.constants.written_parts(target).filter_map(|part| pass.ctx.as_global(part.into()));
            pending.extend(named.map(|inner| (inner, false)));
        }
    }
    targets
}

pub(super) fn aliases(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let targets = alias_targets(pass);
    if !targets.is_empty() {
        let words = "now names the targets of the aliases that it used";
        replace_constants(pass, words, &|ctx, constant| targets.get(&ctx.as_global(constant.into())?).copied());
    }
    let hidden = pass.list_globals(|id, global| targets.contains_key(&id) && global.linkage.is_local());
    remove_unused(pass, &hidden, "is removed: it was only another name");
    Ok(())
}

pub(super) fn clean_up(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let lists = ["llvm.used", "llvm.compiler.used", "llvm.global.annotations"]
        .map(|name| pass.module.find_global(pass.ctx, name));
    remove_unused(
        pass,
        &lists.into_iter().flatten().collect::<Vec<_>>(),
        "is removed: it is only for compilers and linkers",
    );
    let mut missing =
        pass.list_globals(|_, global| global.linkage == Linkage::ExternWeak && global.thread_local.is_none());
    missing.sort_unstable();
    if !missing.is_empty() {
        replace_constants(pass, "has `null` for each weak symbol that nothing defines", &|ctx, constant| {
            missing.binary_search(&ctx.as_global(constant.into())?).ok()?;
            Some(ctx.constants.intern(ctx.constants[constant].ty, ConstKind::Null))
        });
    }
    remove_unused(pass, &missing, "is removed: it is weak, and nothing else will be linked in");
    Ok(())
}

pub(super) fn dead_prototypes(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    remove_unused(pass, &pass.list_globals(|_, global| global.is_declaration()), "is removed: nothing uses it");
    Ok(())
}

/// The intrinsic that stands for the function of the C library that a call calls, if the module only declares that.
fn library_intrinsic(scope: FunctionView<'_>, inst: InstId) -> Option<&'static str> {
    let call = scope.body.call(inst).filter(|_| scope.body[inst].op == Opcode::Call)?;
    let callee =
        scope.ctx.as_global(call.callee).filter(|&it| scope.module.global(it).is_some_and(|it| it.is_declaration()))?;
    let kind = |ty| {
        if ty == TypeId::PTR {
            'p'
        } else if ty == TypeId::I32 {
            'i'
        } else {
            '-'
        }
    };
    let kinds: String =
        [scope.body[inst].ty].into_iter().chain(call.args.iter().map(|&arg| scope.type_of(arg))).map(kind).collect();
    Some(match (scope.ctx.global_name(callee), &*kinds) {
        (b"memcpy", "pppi") => "memcpy",
        (b"memmove", "pppi") => "memmove",
        (b"memset", "ppii") => "memset",
        (b"setjmp" | b"_setjmp", "ip") => "nacl.setjmp",
        (b"longjmp" | b"_longjmp", "-pi") if scope.body[inst].ty == TypeId::VOID => "nacl.longjmp",
        _ => return None,
    })
}

pub(super) fn library_calls(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    pass.lower(&|scope, inst| library_intrinsic(scope, inst).is_some(), &mut |b, inst| {
        let (stem, mut args) =
            (library_intrinsic(b.original_view(), inst).unwrap_or_default(), b.operands(inst).split_off(1));
        if stem == "memset" {
            args[1] = b.resize(args[1], TypeId::I8, false);
        }
        let result = match args[..] {
            [to, from, length] => (b.move_bytes(stem, [to, from, length], false), to).1,
            _ => b.intrinsic(stem, &[], b.editor[inst].ty, &args),
        };
        b.replace_current(result);
        Ok("becomes an intrinsic, since a program has no C library to link with")
    });
    Ok(())
}
