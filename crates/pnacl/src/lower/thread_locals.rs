//! `expand-tls`: thread-local variables lie in one block, of which each thread has a copy.

use phiddle_ir::{Align, ConstKind, Context, Global, GlobalId, GlobalKind, Linkage, Type, TypeId, Value, Variable};
use phiddle_passes::{ModulePassContext, UnsupportedInput, refuse};
use rustc_hash::FxHashMap;

use super::constants::remove_unused;
use super::legality::require_no_funclets;
use super::startup::runs_alone;
use super::stem::get_intrinsic_stem;

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let variables =
        pass.list_globals(|_, it| it.thread_local.is_some() && it.variable().is_some() && !it.is_declaration());
    if variables.is_empty() {
        return Ok(());
    }
    pass.lower(&|scope, inst| get_intrinsic_stem(scope, inst) == Some("threadlocal.address"), &mut |b, inst| {
        b.replace_current(b.operands(inst)[1]);
        Ok("is just the variable, whose address this step works out")
    });
    if runs_alone(pass) {
        for variable in variables {
            pass.module.edit_global(variable, |it| it.thread_local = None);
            pass.emit_applied(
                variable,
                "becomes a plain variable: this program has no atomics and no host, so only one thread",
            );
        }
        return Ok(());
    }
    require_no_funclets(pass)?;
    let offsets = lay_out_template(pass, &variables);
    let offset = |ctx: &Context, value: Value| offsets.get(&ctx.as_global(value)?).copied();
    pass.lower(
        &|scope, inst| {
            !scope.body[inst].op.is_eh_pad()
                && scope.body.operands(inst).iter().any(|&it| offset(scope.ctx, it).is_some())
        },
        &mut |b, inst| {
            b.convert_operands(inst, &mut |b, _, operand| match offset(b.ctx, operand) {
                Some(offset) => {
                    let block = b.intrinsic("nacl.read.tp", &[], TypeId::PTR, &[]);
                    b.offset(block, offset)
                }
                None => operand,
            });
            Ok("finds its thread-local variable at a fixed distance from the thread pointer")
        },
    );
    remove_unused(pass, &variables, "is removed: each thread has it in its copy of `@__tls_template`");
    // What still names the variable would not see what the rest of the program writes.
    variables.into_iter().find(|&variable| pass.module.global(variable).is_some()).map_or(Ok(()), |variable| {
        refuse(variable, "a constant holds its address; `expand-constant-expr` removes those that are in code")
    })
}

/// Makes the variable that each thread gets a copy of, and tells where each of `variables` lies in it.
fn lay_out_template(pass: &mut ModulePassContext, variables: &[GlobalId]) -> FxHashMap<GlobalId, u64> {
    let (mut offsets, mut members, mut end, mut most) = (FxHashMap::default(), Vec::new(), 0u64, 1);
    for (id, global) in variables.iter().filter_map(|&id| Some((id, pass.module.global(id)?))) {
        let size = pass.module.info.data_layout.size(&pass.ctx.types, global.ty);
        let Some((size, initializer)) = size.zip(global.variable().and_then(|it| it.initializer)) else { continue };
        let align = global.align.map_or(size.align, Align::bytes);
        let Some(start) = end.checked_next_multiple_of(align) else { continue };
        let padding = pass.ctx.types.intern(Type::Array { len: start - end, element: TypeId::I8 });
        members.extend(
            (start > end).then(|| pass.ctx.constants.intern(padding, ConstKind::Zero)).into_iter().chain([initializer]),
        );
        offsets.insert(id, start);
        (end, most) = (start.saturating_add(size.stride()), most.max(align));
    }
    let types: Vec<_> = members.iter().map(|&member| pass.ctx.constants[member].ty).collect();
    let (ty, members) = (pass.ctx.types.tuple(&types, true), pass.ctx.constants.lists.intern(&members));
    let initializer = Some(pass.ctx.constants.intern(ty, ConstKind::Aggregate(members)));
    let kind = GlobalKind::Variable(Variable { initializer, ..Variable::default() });
    let template = pass.module.add_global(
        pass.ctx,
        "__tls_template",
        Global { ty, kind, linkage: Linkage::Internal, align: Align::new(most), ..Global::default() },
    );
    pass.emit_applied(
        template,
        "is added, with the first values of the thread-local variables. The host must copy it for each thread",
    );
    offsets
}
