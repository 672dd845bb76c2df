//! `expand-constant-expr`: a constant expression is a computation in disguise, so it becomes instructions.
//!
//! The order matters. Each operand is expanded before the expression that uses it, and all of them stand just before
//! the instruction that had the constant; for a phi, at the end of the block that the edge comes from. Thorin once put
//! each at the start of the function as it was asked for, and an inner constant then landed after its user.

use phiddle_analysis::FunctionView;
use phiddle_ir::{ConstId, ConstKind, Context, Detail, Inst, InstId, Opcode, Value};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use phiddle_transform::Builder;

use super::legality::has_funclets;
use super::limits::MAX_PARTS;

fn has_expression(ctx: &Context, constant: ConstId) -> bool {
    match ctx.constants[constant].kind {
        ConstKind::Expr { .. } | ConstKind::Gep { .. } => true,
        ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
            let ty = ctx.constants[constant].ty;
            let has_few_lanes = ctx.types.lanes(ty).is_none_or(|(count, _)| count as usize <= MAX_PARTS);
            has_few_lanes
                && !ctx.types.traits(ty).is_scalable
                && ctx.constants.operands(constant).iter().any(|&part| has_expression(ctx, part))
        }
        _ => false,
    }
}

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let is_due = |scope: FunctionView<'_>, inst: InstId| {
        let mut constants = scope.body.operands(inst).iter().filter_map(|operand| operand.as_const());
        // These intrinsics must see which global they are given.
        let name = scope.body.intrinsic(scope.ctx, inst).unwrap_or_default();
        let is_plain = name.is_empty()
            || name.starts_with(b"mem")
            || name.starts_with(b"va_")
            || super::intrinsics::is_known(scope, inst);
        constants.any(|it| has_expression(scope.ctx, it)) && !scope.body[inst].op.is_eh_pad() && is_plain
    };
    for function in pass.functions_with(is_due) {
        pass.edit_function(function, &mut |b| {
            if has_funclets(b.original_view()) {
                return b.emit_remark(None, Err("keeps its constants: its funclet pads allow no insertion"));
            }
            b.walk(&mut |b, inst| {
                is_due(b.original_view(), inst).then(|| {
                    b.convert_operands(inst, &mut |b, _, operand| expand(b, operand));
                    Ok(match b.editor[inst].op {
                        Opcode::Phi => "has its constant expressions computed on their edges, at the end of each block",
                        _ => "has its constant expressions computed just before it, the innermost first",
                    })
                })
            });
        });
    }
    Ok(())
}

fn expand(b: &mut Builder, value: Value) -> Value {
    let Some(constant) = value.as_const().filter(|&it| has_expression(b.ctx, it)) else { return value };
    let phiddle_ir::Const { ty, kind } = b.ctx.constants[constant];
    let parts: Vec<_> = match (b.original_view().gep(value), kind) {
        (Some(gep), _) => [gep.base].into_iter().chain(gep.indices).collect(),
        (_, ConstKind::Splat(lane)) => vec![lane.into(); b.ctx.types.lanes(ty).map_or(0, |lanes| lanes.0 as usize)],
        _ => b.ctx.constants.operands(constant).iter().map(|&part| part.into()).collect(),
    };
    let parts: Vec<_> = parts.into_iter().map(|part| expand(b, part)).collect();
    match kind {
        ConstKind::Expr { op, flags, .. } => b.emit(Inst { flags, ..Inst::new(op, ty) }, &parts),
        ConstKind::Gep { source, flags, .. } => {
            let op = Opcode::GetElementPtr;
            b.emit(Inst { flags: flags & op.allowed_flags(), detail: Detail::Gep(source), ..Inst::new(op, ty) }, &parts)
        }
        _ => b.assemble(ty, &parts),
    }
}
