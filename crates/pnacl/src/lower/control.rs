//! `lower-invoke` and `expand-indirectbr`: the ABI's only ways to leave a block are `br`, `switch` and `ret`.

use std::rc::Rc;

use phiddle_analysis::Cfg;
use phiddle_ir::{BlockId, Body, ConstKind, EntityRef, EntitySet, Flags, GlobalKind, Inst, Opcode, TypeId, Value};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use phiddle_transform::Builder;
use rustc_hash::FxHashMap;

use super::constants::replace_constants;

pub(super) fn invokes(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let has_dead_blocks = |body: &Rc<Body>| Cfg::new(body).rpo().len() < body.layout.len();
    let is_due = |function: &phiddle_ir::Function| {
        function.body.as_ref().is_some_and(|it| function.personality.is_some() || has_dead_blocks(it))
    };
    for function in pass.list_globals(|_, global| global.function().is_some_and(is_due)) {
        pass.edit_function(function, &mut |b| {
            b.walk(&mut |b, inst| {
                let (operands, call) =
                    (b.operands(inst), b.editor.call(inst).filter(|_| b.editor[inst].op == Opcode::Invoke)?);
                let (site, &[normal, handler]) = (*call.site, operands.last_chunk()?);
                b.editor.remove_phi_entries(b.current_block(), handler.as_block()?);
                let result = b.call_as(site, operands[0], &operands[1..][..site.arg_count as usize]);
                b.editor.set_operands(result.as_inst()?, &operands[..operands.len() - 2]);
                b.replace_current(result);
                b.emit_jump_after(normal);
                Some(Ok(
                    "becomes a `call`. This drops behaviour: nothing here catches an exception or cleans up after it",
                ))
            });
            let Builder { ctx, editor, .. } = &mut **b;
            if editor.delete_unreachable_blocks(ctx, function) {
                b.emit_remark(None, Ok("loses its unreachable blocks"));
            }
        });
        let may_throw =
            pass.module.body(function).is_some_and(|body| body.inst_ids().any(|it| body[it].op == Opcode::Resume));
        if pass.module.global(function).and_then(|global| global.function()?.personality).is_some() && !may_throw {
            pass.module.edit_global(function, |global| {
                if let GlobalKind::Function(function) = &mut global.kind {
                    function.personality = None;
                }
            });
            pass.emit_applied(function, "needs no personality any more");
        }
    }
    Ok(())
}

pub(super) fn computed_jumps(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    // Assembly may jump to an address that it is given.
    let mut with_assembly = EntitySet::new();
    with_assembly.extend(pass.functions_with(|scope, inst| scope.body[inst].op == Opcode::CallBr));
    let number = |block: BlockId| block.index() as i64 + 1;
    let mut numbers = FxHashMap::default();
    for scope in pass.iter_functions().filter(|scope| !with_assembly.contains(scope.function)) {
        let named = scope.body.layout.iter().map(|&block| ((scope.function, scope.body[block].name), number(block)));
        numbers.extend(named.filter(|it| scope.ctx.constants.has_block_address(it.0.0, it.0.1)));
    }
    if !numbers.is_empty() {
        replace_constants(pass, "has a small number for each address of a block", &|ctx, constant| {
            let ConstKind::BlockAddress { function, block } = ctx.constants[constant].kind else { return None };
            let number = ctx.constants.int(TypeId::I32, 32, *numbers.get(&(function, block))?);
            let kind = ConstKind::Expr {
                op: Opcode::IntToPtr,
                flags: Flags::NONE,
                operands: ctx.constants.lists.intern(&[number]),
            };
            Some(ctx.constants.intern(ctx.constants[constant].ty, kind))
        });
    }
    pass.lower(
        &|scope, inst| scope.body[inst].op == Opcode::IndirectBr && !with_assembly.contains(scope.function),
        &mut |b, inst| {
            let operands = b.operands(inst);
            let Some((&default, targets)) = operands[1..].split_first() else {
                let end = b.emit(Inst::new(Opcode::Unreachable, TypeId::VOID), &[]);
                b.replace_current(end);
                return Ok("has no target, so it is `unreachable`");
            };
            let mut cases: Vec<Value> = vec![b.cast(Opcode::PtrToInt, operands[0], TypeId::I32), default];
            let mut seen = EntitySet::new();
            for (target, place) in targets.iter().filter_map(|target| target.as_block()).zip(1..) {
                // A target that is listed twice keeps both its edges, since phis count them.
                cases.extend([
                    b.int(TypeId::I32, if seen.insert(target) { number(target) } else { -place }),
                    target.into(),
                ]);
            }
            let switch = b.emit(Inst::new(Opcode::Switch, TypeId::VOID), &cases);
            b.replace_current(switch);
            Ok("becomes a `switch` on the number of the block")
        },
    );
    Ok(())
}
