//! What a C runtime would do before `main`: calling it, and running constructors.

use std::rc::Rc;

use phiddle_analysis::FunctionView;
use phiddle_ir::{
    ConstId, ConstKind, Flags, Function, Global, GlobalId, GlobalKind, Inst, InstId, Linkage, Opcode, Type, TypeId,
    Variable,
};
use phiddle_passes::{ModulePassContext, UnsupportedInput, refuse};
use phiddle_transform::{Builder, FunctionEditor, MemoryOperand, get_global_address};

use super::constants::{remove_unused, replace_constants};
use super::conventions::drop_musttail;

pub(super) fn entry_point(pass: &mut ModulePassContext) -> Option<GlobalId> {
    let named = ["_start", "__pnacl_pso_root"].map(|name| pass.module.find_global(pass.ctx, name));
    named.into_iter().flatten().find(|&id| pass.module.global(id).is_some_and(|global| !global.is_declaration()))
}

/// Gives a program that has only a `main` a `_start` that calls it.
pub(super) fn add_start(pass: &mut ModulePassContext) -> Option<GlobalId> {
    let named = ["__main_void", "__main_argc_argv", "main"].map(|name| pass.module.find_global(pass.ctx, name));
    let main = named.into_iter().flatten().find_map(|id| match pass.module.global(id)?.kind {
        GlobalKind::Alias(target) => pass.ctx.as_global(target.into()),
        _ => Some(id),
    });
    let main =
        main.filter(|&main| pass.module.body(main).is_some() && pass.module.find_global(pass.ctx, "_start").is_none())?;
    let signature = pass.ctx.types.signature(pass.module.global(main)?.ty)?;
    let callee = get_global_address(pass.ctx, &pass.module, main);
    let mut editor = FunctionEditor::new(Rc::default());
    let block = editor.create_block(Default::default(), None);
    let exit = editor.append(block, Inst::new(Opcode::Ret, TypeId::VOID), &[], None);
    editor.set_layout(vec![block]);
    let kind = GlobalKind::Function(Function::default());
    let ty = pass.ctx.types.function(signature.result, &[], false);
    let start = pass.module.add_global(pass.ctx, "_start", Global { ty, kind, ..Global::default() });
    pass.module.finish_function(pass.ctx, start, editor);
    pass.edit_function(start, &mut |b| {
        // With no arguments, `argv` is a list that holds only its final null.
        let argument = |b: &mut Builder, ty| match b.zero(ty) {
            null if ty == TypeId::PTR => {
                let list = b.slot(ty, 4);
                b.at_entry(|b| b.store(null, MemoryOperand::new(list, 4), 0));
                list
            }
            zero => zero,
        };
        let params = b.ctx.types.lists[signature.params].to_vec();
        let args: Vec<_> = params.into_iter().map(|ty| argument(b, ty)).collect();
        let result = b.at_entry(|b| b.call_value(callee, signature.result, &args));
        b.editor.set_operands(exit, &[result][..usize::from(signature.result != TypeId::VOID)]);
        b.emit_remark(None, Ok("is added as the entry point: it calls `main` with no arguments"));
    });
    Some(start)
}

/// Whether the program can have no second thread and no signal handler, and never jumps back with `longjmp`: it has no
/// atomics, and no way to reach its host.
pub(super) fn runs_alone(pass: &mut ModulePassContext) -> bool {
    let is_closed =
        entry_point(pass).and_then(|entry| pass.module.body(entry)).is_some_and(|start| start.params.is_empty());
    let may_share = |scope: FunctionView<'_>, inst: InstId| {
        let callee = scope.body.call(inst).and_then(|call| scope.ctx.as_global(call.callee));
        let is_outside = |id| match scope.ctx.global_name(id).strip_prefix(b"llvm.") {
            Some(name) => name.starts_with(b"nacl."),
            None => scope.module.global(id).is_none_or(|global| global.is_declaration()),
        };
        scope.body[inst].access().is_some_and(|access| access.ordering.is_some()) || callee.is_some_and(is_outside)
    };
    is_closed && pass.functions_with(may_share).is_empty()
}

pub(super) fn constructors(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    for (name, array) in [("llvm.global_ctors", "__init_array"), ("llvm.global_dtors", "__fini_array")] {
        let list = pass.module.find_global(pass.ctx, name);
        let functions = list.map(|list| by_priority(pass, list)).unwrap_or_default();
        let [start, end] = ["start", "end"].map(|end| pass.module.find_global(pass.ctx, &format!("{array}_{end}")));
        match (start.filter(|&it| pass.module.global(it).is_some_and(Global::is_declaration)), list) {
            (Some(start), _) => define_array(pass, &functions, start, end),
            (_, Some(list)) if !functions.is_empty() => {
                call_from_start(pass, list, &functions, array == "__init_array")?
            }
            _ => {}
        }
        remove_unused(pass, list.as_slice(), "is removed: no loader will read it");
    }
    Ok(())
}

fn by_priority(pass: &ModulePassContext, list: GlobalId) -> Vec<ConstId> {
    let (constants, all) = (&pass.ctx.constants, pass.module.global(list).and_then(|it| it.variable()?.initializer));
    let entry = |&entry: &ConstId| match *constants.operands(entry) {
        [priority, function, ..] if !constants.is_zero(function) => {
            Some((pass.ctx.as_unsigned(priority.into())?, function))
        }
        _ => None,
    };
    let mut entries: Vec<_> = all.iter().flat_map(|&all| constants.operands(all)).filter_map(entry).collect();
    entries.sort_by_key(|entry| entry.0);
    entries.into_iter().map(|entry| entry.1).collect()
}

/// For a program whose own start-up code walks the list.
fn define_array(pass: &mut ModulePassContext, functions: &[ConstId], start: GlobalId, end: Option<GlobalId>) {
    let ty = pass.ctx.types.intern(Type::Array { len: functions.len() as u64, element: TypeId::PTR });
    let members = pass.ctx.constants.lists.intern(functions);
    let initializer = Some(
        pass.ctx
            .constants
            .intern(ty, if functions.is_empty() { ConstKind::Zero } else { ConstKind::Aggregate(members) }),
    );
    let kind = GlobalKind::Variable(Variable { is_constant: true, initializer, ..Variable::default() });
    pass.module.edit_global(start, |it| {
        *it = Global { name: it.name, ty, kind, linkage: Linkage::Internal, ..Global::default() }
    });
    pass.emit_applied(start, "is defined as the list of those functions, by priority");
    let operands = [
        get_global_address(pass.ctx, &pass.module, start).as_const(),
        Some(pass.ctx.constants.int(TypeId::I32, 32, 1)),
    ];
    let operands = pass.ctx.constants.lists.intern(&operands.into_iter().flatten().collect::<Vec<_>>());
    let after = pass.ctx.constants.intern(TypeId::PTR, ConstKind::Gep { source: ty, flags: Flags::NONE, operands });
    replace_constants(pass, "now finds the end of that list", &|ctx, it| {
        (ctx.as_global(it.into())? == end?).then_some(after)
    });
    remove_unused(pass, end.as_slice(), "is removed: it is the address just past the list");
}

fn call_from_start(
    pass: &mut ModulePassContext,
    list: GlobalId,
    functions: &[ConstId],
    are_first: bool,
) -> Result<(), UnsupportedInput> {
    let Some(start) = entry_point(pass).filter(|&start| pass.module.body(start).is_some()) else {
        return refuse(list, "the module has no `_start` that could call these functions");
    };
    pass.edit_function(start, &mut |b| {
        if are_first {
            b.at_entry(|b| functions.iter().for_each(|&it| _ = b.call_value(it.into(), TypeId::VOID, &[])));
            return b.emit_remark(None, Ok("now calls the constructors first, by priority"));
        }
        drop_musttail(b);
        b.walk(&mut |b, inst| {
            (b.editor[inst].op == Opcode::Ret).then(|| {
                functions.iter().rev().for_each(|&it| _ = b.call_value(it.into(), TypeId::VOID, &[]));
                Ok("now calls the destructors first. A program that ends in another way does not run them")
            })
        });
    });
    Ok(())
}
