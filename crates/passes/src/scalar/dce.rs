//! `dce`: deletes the instructions whose results do not matter.
//!
//! An instruction is live if it has an effect, or if a live instruction uses it. All else is dead. Assuming that
//! everything is dead until it is shown to be live also catches phis that only feed each other, which counting uses
//! would miss (Cytron, Ferrante, Rosen, Wegman and Zadeck, "Efficiently Computing Static Single Assignment Form and the
//! Control Dependence Graph", 1991, section 7.1). Branches are left to `simplifycfg`.

use phiddle_analysis::{Effects, FunctionView};
use phiddle_ir::{EntitySet, Flags, InstId, Opcode, TypeId};
use phiddle_transform::FunctionEditor;

use crate::function_context::FunctionPassContext;
use crate::remarks::{quoted, subject};

pub(crate) fn run(pass: &mut FunctionPassContext) {
    sweep(pass);
    let (editor, remarks) = (&pass.editor, &mut pass.remarks);
    let scope = FunctionView { ctx: pass.ctx, module: pass.module, function: pass.function, body: editor };
    if remarks.are_wanted {
        let uses = scope.body.use_counts();
        for inst in scope.body.inst_ids().filter(|&inst| uses[inst] == 0 && !editor.is_removed(inst)) {
            if let Some(why) = excuse(scope, inst) {
                remarks
                    .emit_missed(inst, || format!("nothing uses {}, but {why}", quoted(scope.ctx, scope.body, inst)));
            }
        }
    }
    remarks.emit_fallback("no instruction is dead: each has a side effect, or feeds one that has");
}

/// Removes whatever is dead once the pending replacements are applied.
pub(crate) fn sweep(pass: &mut FunctionPassContext) {
    let (scope, editor) = (pass.view(), &pass.editor);
    let body = scope.body;
    let mut live = EntitySet::<InstId>::with_capacity(body.insts.len());
    let (mut pending, mut doubtful) = (Vec::with_capacity(body.insts.len()), Vec::with_capacity(body.insts.len()));
    for inst in body.inst_ids().filter(|&inst| !editor.is_removed(inst)) {
        if Effects::of(scope, inst).is_removable()
            || marked_alloca(scope, inst).is_some()
            || assumes_true(scope, editor, inst)
        {
            doubtful.push(inst);
        } else {
            live.insert(inst);
            pending.push(inst);
        }
    }
    // A debug record's operands are wrapped, and what is wrapped is not followed: it keeps nothing alive.
    while let Some(user) = pending.pop() {
        let used = body.operands(user).iter().filter_map(|&operand| editor.resolve(operand).as_inst());
        let is_followed = |&inst: &InstId| body[inst].op != Opcode::AsMetadata;
        pending.extend(used.filter(is_followed).filter(|&inst| live.insert(inst)));
    }
    doubtful.retain(|&inst| !live.contains(inst) && marked_alloca(scope, inst).is_none_or(|it| !live.contains(it)));

    let mut is_used = EntitySet::<InstId>::new();
    for &operand in doubtful.iter().filter(|_| pass.remarks.are_wanted).flat_map(|&inst| body.operands(inst)) {
        is_used.extend(editor.resolve(operand).as_inst());
    }
    for inst in doubtful {
        pass.editor.remove(inst);
        let (scope, remarks) = pass.split();
        remarks.emit_applied(inst, || {
            let why = match () {
                () if marked_alloca(scope, inst).is_some() => "the variable that it marks is dead",
                () if scope.body[inst].ty == TypeId::VOID => "it has no effect",
                () if is_used.contains(inst) => "it has no side effect, and only dead code uses it",
                () => "it has no side effect, and nothing uses it",
            };
            format!("deleted {}: {why}", subject(scope, inst))
        });
    }
}

/// The `alloca` whose lifetime an instruction starts or ends. Such a marker lives and dies with it.
fn marked_alloca(scope: FunctionView<'_>, inst: InstId) -> Option<InstId> {
    let call = scope.body.call(inst).filter(|_| scope.body.is_lifetime_marker(scope.ctx, inst))?;
    call.args.last()?.as_inst().filter(|&alloca| scope.body[alloca].op == Opcode::Alloca)
}

fn assumes_true(scope: FunctionView<'_>, editor: &FunctionEditor, inst: InstId) -> bool {
    scope.body.call(inst).is_some_and(|call| {
        scope.ctx.intrinsic_name(call.callee) == Some(b"assume")
            && call.rest.is_empty()
            && scope.ctx.as_int(editor.resolve(call.args[0])) == Some(-1)
    })
}

/// Why an instruction with a result must run all the same.
fn excuse(scope: FunctionView<'_>, id: InstId) -> Option<&'static str> {
    let (inst, effects) = (&scope.body[id], Effects::of(scope, id));
    Some(match () {
        () if inst.ty == TypeId::VOID || inst.op.is_terminator() || inst.op.is_eh_pad() => return None,
        () if inst.flags.contains(Flags::VOLATILE) => "a volatile access always happens",
        () if inst.op == Opcode::Load => "an atomic load orders other accesses",
        () if effects.writes => "it may write memory",
        () if effects.unwinds => "it may throw an exception (it is not `nounwind`)",
        () if effects.may_not_return => "it may never return (it is not `willreturn`)",
        () => "it may have a side effect",
    })
}
