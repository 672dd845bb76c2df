//! The steps that remove what only helps an optimiser or a debugger. LLVM changes these things often, so a stable
//! format can have none of them.

use phiddle_analysis::FunctionView;
use phiddle_ir::{
    Access, Align, AttrList, CallConv, CallSite, Detail, Flags, Global, GlobalKind, InstId, List, Opcode, TypeId,
    Visibility,
};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use phiddle_transform::Builder;
use rustc_hash::FxHashSet;

use super::legality::require_portable;

fn only_informs(scope: FunctionView<'_>, inst: InstId) -> bool {
    let name = scope.body.intrinsic(scope.ctx, inst).unwrap_or_default();
    scope.body[inst].op.is_debug_record() || name.starts_with(b"dbg.") || name == b"experimental.noalias.scope.decl"
}

pub(super) fn metadata(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let is_due =
        |scope: FunctionView<'_>, inst: InstId| only_informs(scope, inst) || !scope.body[inst].attachments.is_empty();
    let stripped_functions = pass.functions_with(is_due);
    for &function in &stripped_functions {
        pass.edit_function(function, &mut |b| {
            for inst in b.editor.original().clone().inst_ids() {
                b.editor.inst_mut(inst).attachments = List::EMPTY;
                if only_informs(b.original_view(), inst) {
                    b.editor.remove(inst);
                }
            }
            b.emit_remark(None, Ok("loses the metadata and the debug records in its body"));
        });
    }
    for id in pass.list_globals(|_, global| !global.attachments.is_empty()) {
        pass.module.edit_global(id, |global| global.attachments = List::EMPTY);
        pass.emit_applied(id, "loses its own metadata");
    }
    let names_node = |scope: FunctionView<'_>, inst| {
        scope.body.operands(inst).iter().any(|&it| scope.type_of(it) == TypeId::METADATA)
    };
    let is_needed = !pass.functions_with(names_node).is_empty();
    let info = &pass.module.info;
    if !is_needed && info.named_metadata.len() + info.metadata.len() + info.summary.len() > 0 {
        let info = pass.module.info_mut();
        (info.named_metadata, info.metadata, info.summary) = Default::default();
        // A function without a remark would report that nothing changed.
        let stripped_functions = FxHashSet::from_iter(stripped_functions);
        let functions: Vec<_> = pass.module.bodies().map(|(function, _)| function).collect();
        for function in functions.into_iter().filter(|function| !stripped_functions.contains(function)) {
            pass.emit_applied(function, "is in a module that loses its named and numbered metadata");
        }
    }
    Ok(())
}

/// A global with nothing but its name, type, linkage and contents, unless it is so already.
fn bare(global: &Global) -> Option<Global> {
    let mut is_changed = (global.visibility, global.unnamed_addr, global.section, global.partition)
        != (Visibility::Default, None, None, None);
    let mut bare = Global {
        visibility: Visibility::Default,
        unnamed_addr: None,
        section: None,
        partition: None,
        ..global.clone()
    };
    match &mut bare.kind {
        GlobalKind::Function(function) => {
            is_changed |= (function.attrs, function.convention, bare.align) != Default::default();
            (function.attrs, function.convention, bare.align) = Default::default();
        }
        GlobalKind::Variable(variable) => {
            is_changed |=
                !variable.attrs.is_empty() || !variable.sanitizers.is_empty() || variable.code_model.is_some();
            (variable.attrs, variable.sanitizers, variable.code_model) = Default::default();
        }
        _ => {}
    }
    is_changed.then_some(bare)
}

pub(super) fn attributes(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    require_portable(pass)?;
    for id in pass.list_globals(|_, _| true) {
        // The section `llvm.metadata` says that a global is no part of the program.
        let is_plain = |global: &&Global| global.function().is_some() || !pass.is_special(id);
        if let Some(bare) = pass.module.global(id).filter(is_plain).and_then(bare) {
            pass.module.edit_global(id, |global| *global = bare);
            pass.emit_applied(
                id,
                "loses its attributes, its calling convention and its section, as far as it had them",
            );
        }
        pass.edit_function(id, &mut |b| {
            let mut is_changed = false;
            b.editor.original().clone().inst_ids().for_each(|inst| is_changed |= strip(b, inst));
            if is_changed {
                b.emit_remark(
                    None,
                    Ok("loses the flags and attributes in its body, and promises no \
                    alignment that some machines would enforce"),
                );
            }
        });
    }
    if !pass.module.info.attr_groups.is_empty() {
        pass.module.info_mut().attr_groups.clear();
    }
    Ok(())
}

fn strip(b: &mut Builder, id: InstId) -> bool {
    let old = b.editor[id];
    b.editor.inst_mut(id).flags =
        old.flags.without(old.op.allowed_flags() | Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL);
    if let Detail::Call(call) = old.detail {
        let old_site = b.editor.calls[call];
        let site = CallSite { attrs: AttrList::default(), convention: CallConv::default(), ..old_site };
        b.editor.set_call_site(call, site);
        return site != old_site || b.editor[id].flags != old.flags;
    }
    if let Some(place) = b.get_memory_operand(id) {
        let ty = b.ctx.types.scalar(if old.op == Opcode::Load { old.ty } else { b.type_of(b.editor.operands(id)[0]) });
        let is_vector = b
            .editor
            .operands(id)
            .iter()
            .map(|&it| b.type_of(it))
            .chain([old.ty])
            .any(|it| b.ctx.types.lanes(it).is_some());
        let natural = u64::from(b.ctx.types.scalar_bits(ty).unwrap_or(8) / 8);
        let is_kept = (is_vector || b.ctx.types.is_float(ty)) && place.align >= natural && natural.is_power_of_two();
        b.editor.inst_mut(id).detail =
            Detail::Access(Access { align: Align::new(if is_kept { natural } else { 1 }), ..Access::default() });
    }
    (b.editor[id].flags, b.editor[id].detail) != (old.flags, old.detail)
}
