//! Rules that trade a branch for a `select`, by running a few harmless instructions whether or not they are needed.
//!
//! Such an instruction may give poison where it would not have run. A `select` ignores the side that it does not
//! choose, so that does no harm; `and` and `or` would let the poison through.

use phiddle_analysis::Effects;
use phiddle_ir::{BlockId, ConstKind, Inst, InstId, Opcode, Symbol, TypeId, Value};

use super::blocks::loop_hint;
use super::simplifier::CfgSimplifier;
use super::weights;

/// How many instructions may run needlessly, and how many phis may become `select`, where two arms are all that meet.
const MAX_WORK: usize = 4;
const MAX_SELECTS: usize = 3;
/// How many instructions may run needlessly where a join or a branch remains.
const MAX_WORK_FOR_LESS: usize = 2;
/// A branch whose profile is more lopsided than this costs next to nothing.
const PREDICTABLE: f64 = 0.99;

/// A diamond or a triangle whose arms only compute becomes straight code, and its phis become `select`.
pub(super) fn flatten_arms(cfg: &mut CfgSimplifier, head: BlockId) -> Option<()> {
    let (condition, [yes, no]) = cfg.get_conditional_branch(head)?;
    let beyond = |arm| cfg.get_jump_target(arm).filter(|_| cfg.is_mergeable(arm) && loop_hint(cfg, arm).is_none());
    // The block from which each side enters the join.
    let (join, sides) = match (beyond(yes), beyond(no)) {
        (Some(join), Some(other)) if join == other => (join, [yes, no]),
        (Some(join), _) if join == no => (join, [yes, head]),
        (_, Some(join)) if join == yes => (join, [head, no]),
        _ => return None,
    };
    let arms: Vec<BlockId> = sides.into_iter().filter(|&side| side != head).collect();
    let (most_work, most_selects) = match cfg.get_preds(join).len() {
        2 => (MAX_WORK, MAX_SELECTS),
        _ => (MAX_WORK_FOR_LESS, arms.len()),
    };
    is_harmless(cfg, &arms, most_work).then_some(())?;
    let [mut values, others] = sides.map(|side| cfg.get_incoming_values(side, join));
    let differing: Vec<usize> = (0..values.len()).filter(|&column| values[column] != others[column]).collect();
    let is_predictable = weights::of(cfg, head).is_some_and(|it| it[0].max(it[1]) > PREDICTABLE * (it[0] + it[1]));
    if differing.len() > most_selects || is_predictable && !differing.is_empty() {
        return None;
    }

    let message = match differing.is_empty() {
        true => "the branch in {} is removed: both ways to {} are safe to speculate, and give the same values",
        false => {
            "the branch in {} is removed: both ways to {} are short and safe to speculate, so `select` on {} can choose"
        }
    };
    let named = [head.into(), join.into(), condition];
    cfg.emit_applied(cfg.get_terminator(head), message, &named[..if differing.is_empty() { 2 } else { 3 }]);
    arms.iter().for_each(|&arm| cfg.hoist_insts(arm, head));
    for column in differing {
        let phi = cfg.get_phis(join)[column];
        values[column] = select(cfg, head, [condition, values[column], others[column]], phi, phi.into());
    }
    cfg.set_incoming_values(head, join, sides[0], values);
    cfg.set_terminator(head, Opcode::Br, &[join.into()]);
    arms.iter().for_each(|&arm| cfg.delete_block(arm));
    Some(())
}

/// Two branches in a row that share a target, as `a && b` and `a || b` give, become one.
pub(super) fn join_conditions(cfg: &mut CfgSimplifier, head: BlockId) -> Option<()> {
    (0..2).find_map(|side| join_with_side(cfg, head, side))
}

fn join_with_side(cfg: &mut CfgSimplifier, head: BlockId, side: usize) -> Option<()> {
    let (first, sides) = cfg.get_conditional_branch(head)?;
    let (next, shared) = (sides[side], sides[1 - side]);
    let (second, targets) = cfg.get_conditional_branch(next).filter(|(_, targets)| targets[0] != targets[1])?;
    let to_shared = targets.iter().position(|&target| target == shared)?;
    let is_simple = cfg.is_mergeable(next) && [head, next].iter().all(|&block| loop_hint(cfg, block).is_none());
    if !is_simple || !is_harmless(cfg, &[next], MAX_WORK_FOR_LESS) {
        return None;
    }
    let values = cfg.get_incoming_values(next, shared);
    cfg.can_add_edge(head, shared, &values).then_some(())?;
    let joint = match (weights::of(cfg, head), weights::of(cfg, next)) {
        (Some(above), Some(below)) => {
            let mut joint = weights::shares(above[side], &below);
            joint[to_shared] += above[1 - side];
            Some(joint)
        }
        (None, None) => None,
        // Half a profile could be neither kept nor completed.
        _ => return None,
    };

    let terminator = cfg.get_terminator(head);
    let message =
        "the branches in {} and {} become one: both can lead to {}, and the second test is short and safe to speculate";
    cfg.emit_applied(terminator, message, &[head.into(), next.into(), shared.into()]);
    cfg.hoist_insts(next, head);
    let mut operands = [first, second, second];
    operands[2 - side] = cfg.ctx.constants.intern(TypeId::I1, ConstKind::Int(to_shared as i64 - 1)).into();
    let condition = select(cfg, head, operands, cfg.get_terminator(next), second);
    cfg.copy_incoming_values(head, next, targets[1 - to_shared]);
    cfg.set_terminator(head, Opcode::Br, &[condition, targets[0].into(), targets[1].into()]);
    weights::set(cfg, terminator, joint.as_deref());
    cfg.delete_block(next);
    Some(())
}

/// Whether some blocks hold at most `most` instructions, all cheap and safe to run anywhere.
fn is_harmless(cfg: &CfgSimplifier, blocks: &[BlockId], most: usize) -> bool {
    use Opcode::*;
    blocks.iter().flat_map(|&block| cfg.iter_insts(block)).enumerate().all(|(count, inst)| {
        count < most
            && !matches!(cfg.body()[inst].op, Alloca | Call | UDiv | SDiv | URem | SRem | FDiv | FRem)
            && Effects::of(cfg.view(), inst).is_speculatable()
    })
}

/// A `select` on the condition of the branch in `head`, with its weights, named after `base`.
fn select(cfg: &mut CfgSimplifier, head: BlockId, operands: [Value; 3], origin: InstId, base: Value) -> Value {
    let ty = cfg.view().type_of(operands[1]);
    if ty == TypeId::I1 && [operands[1], operands[2]].map(|value| cfg.ctx.as_int(value)) == [Some(-1), Some(0)] {
        return operands[0];
    }
    let branch = cfg.body()[cfg.get_terminator(head)];
    let attachments = cfg.ctx.metadata.filtered(branch.attachments, |kind| matches!(kind, Symbol::DBG | Symbol::PROF));
    cfg.insert_inst(head, (base, "select"), Inst { attachments, ..Inst::new(Opcode::Select, ty) }, &operands, origin)
}
