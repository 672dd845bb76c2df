//! Rules that remove blocks and phis: merging, and leading edges past a block that does nothing for them.

use phiddle_ir::{BlockId, InstId, MdId, Opcode, Symbol, Value};
use phiddle_transform::Edge;
use rustc_hash::FxHashMap;

use super::simplifier::CfgSimplifier;

/// A phi that gets the same value along every edge is that value, and one that nothing uses can go.
pub(super) fn drop_needless_phis(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let mut marks = vec![false; cfg.get_phis(block).len()];
    for (column, mark) in marks.iter_mut().enumerate() {
        let phi = cfg.get_phis(block)[column];
        if let Some(value) = only_value(cfg, block, column) {
            cfg.emit_applied(phi, "the phi {} is replaced by {}, its only incoming value", &[phi.into(), value]);
            cfg.replace_phi(phi, value);
        } else if cfg.get_use_count(phi) == 0 {
            cfg.emit_applied(phi, "the phi {} is removed: nothing uses it", &[phi.into()]);
        } else {
            continue;
        }
        *mark = true;
    }
    marks.contains(&true).then(|| cfg.remove_phis(block, &marks))
}

fn only_value(cfg: &mut CfgSimplifier, block: BlockId, column: usize) -> Option<Value> {
    let (phi, mut only) = (Value::from(cfg.get_phis(block)[column]), None);
    for index in 0..cfg.get_preds(block).len() {
        let from = cfg.get_preds(block)[index].from;
        let value = cfg.get_incoming_value(from, block, column);
        if value != phi && *only.get_or_insert(value) != value {
            return None;
        }
    }
    only
}

/// Two blocks that always run one after the other are one block.
pub(super) fn merge_successor(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let next =
        cfg.get_jump_target(block).filter(|&next| cfg.get_single_pred(next).is_some() && !cfg.has_address(next))?;
    let dropped = drop_needless_phis(cfg, next);
    // The heart of a convergent loop must stay the first convergent call of its block.
    let is_heart =
        |inst| cfg.body().intrinsic(cfg.ctx, inst).is_some_and(|name| name.starts_with(b"experimental.convergence."));
    if !cfg.is_mergeable(next) || cfg.iter_insts(next).any(is_heart) {
        return dropped;
    }
    let message = "{} is merged into {}, its only predecessor, which has no other successor";
    cfg.emit_applied(cfg.get_terminator(block), message, &[next.into(), block.into()]);
    cfg.merge_successor(block, next);
    Some(())
}

/// An edge to a block that only jumps on can go straight there.
pub(super) fn bypass_empty(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let next = cfg.get_jump_target(block).filter(|&next| next != block && cfg.is_block_empty(block))?;
    // Loop passes want one way into a loop and one way back, so a block that gathers several of those stays.
    if cfg.get_preds(block).len() > 1 && (cfg.is_header[block] || cfg.is_header[next]) {
        return None;
    }
    let columns = passing_phis(cfg, block, &[next], None)?;
    let hint = loop_hint(cfg, block);
    let (mut moved, terminator) = (None, cfg.get_terminator(block));
    for edge in cfg.get_preds(block).to_vec() {
        if hint.is_some() && !can_carry_hint(cfg, edge.from) || !bypass(cfg, edge, block, next, &columns) {
            continue;
        }
        if let Some((kind, node)) = hint {
            let terminator = cfg.get_terminator(edge.from);
            cfg.set_metadata(terminator, kind, node);
        }
        moved = Some(edge.from);
    }
    let from = moved?;
    if cfg.get_preds(block).is_empty() && !cfg.has_address(block) {
        let message = "{} is removed: it only jumped to {}, so the edges to it go straight there";
        cfg.emit_applied(terminator, message, &[block.into(), next.into()]);
        cfg.delete_block(block);
    } else {
        let message = "{} only jumps to {}, so the edge from {} goes straight there";
        cfg.emit_applied(terminator, message, &[block.into(), next.into(), from.into()]);
    }
    Some(())
}

/// A block that only branches on its own phi can be skipped by each edge that gives that phi a constant. This is what
/// is left of `a && b` in a condition.
pub(super) fn thread_known_phi(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    // An edge past a loop's header would be a second way into the loop.
    let (condition, sides) =
        cfg.get_conditional_branch(block).filter(|_| cfg.is_block_empty(block) && !cfg.is_header[block])?;
    let column = cfg.get_phis(block).iter().position(|&phi| condition == phi.into())?;
    if sides.contains(&block) || loop_hint(cfg, block).is_some() {
        return None;
    }
    let columns = passing_phis(cfg, block, &sides, condition.as_inst())?;
    let (mut moved, terminator) = (None, cfg.get_terminator(block));
    for edge in cfg.get_preds(block).to_vec() {
        let known = cfg.get_incoming_value(edge.from, block, column);
        let Some(to) = cfg.ctx.as_int(known).map(|bit| sides[usize::from(bit == 0)]) else { continue };
        if bypass(cfg, edge, block, to, &columns) {
            let message =
                "coming from {}, {} is {}, so that edge is threaded past the branch in {} and goes straight to {}";
            cfg.emit_applied(terminator, message, &[edge.from.into(), condition, known, block.into(), to.into()]);
            moved = Some(());
        }
    }
    // The weights counted the paths that no longer come this way.
    moved.map(|()| cfg.set_branch_weights(terminator, None))
}

/// The column of each phi of a block, if they are only handed on to `targets`, or `tested` by its branch. Any other use
/// would be left without a value by an edge that skips the block.
fn passing_phis(
    cfg: &mut CfgSimplifier,
    block: BlockId,
    targets: &[BlockId],
    tested: Option<InstId>,
) -> Option<FxHashMap<Value, usize>> {
    let columns: FxHashMap<Value, usize> = cfg.get_phis(block).iter().map(|&phi| phi.into()).zip(0..).collect();
    let handed =
        targets.iter().flat_map(|&to| cfg.get_incoming_values(block, to)).filter(|it| columns.contains_key(it)).count();
    let all: usize = cfg.get_phis(block).iter().map(|&phi| cfg.get_use_count(phi)).sum();
    let steps = cfg.get_preds(block).len();
    cfg.consume_fuel(steps);
    (all == handed + usize::from(tested.is_some())).then_some(columns)
}

/// Leads an edge past `block` to `to`, unless its source goes there already with other values for the phis.
fn bypass(cfg: &mut CfgSimplifier, edge: Edge, block: BlockId, to: BlockId, columns: &FxHashMap<Value, usize>) -> bool {
    if !cfg.has_fuel()
        || !matches!(cfg.body()[cfg.get_terminator(edge.from)].op, Opcode::Br | Opcode::Switch | Opcode::Invoke)
    {
        return false;
    }
    let mut values = cfg.get_incoming_values(block, to);
    for value in &mut values {
        *value = columns.get(value).map_or(*value, |&column| cfg.get_incoming_value(edge.from, block, column));
    }
    let is_allowed = cfg.can_add_edge(edge.from, to, &values);
    if is_allowed {
        cfg.set_incoming_values(edge.from, to, block, values);
        cfg.redirect_edge(edge, to);
    }
    is_allowed
}

/// The `!llvm.loop` on a block's terminator, which describes the loop that it closes.
pub(super) fn loop_hint(cfg: &CfgSimplifier, block: BlockId) -> Option<(Symbol, MdId)> {
    let mut attachments = cfg.ctx.metadata.attachments(cfg.body()[cfg.get_terminator(block)].attachments).iter();
    attachments.find(|it| cfg.ctx.symbols[it.kind] == *b"llvm.loop").map(|it| (it.kind, it.node))
}

/// Whether a hint on a block's terminator could not be taken to describe another loop.
fn can_carry_hint(cfg: &CfgSimplifier, block: BlockId) -> bool {
    cfg.body()[cfg.get_terminator(block)].op == Opcode::Br
        && loop_hint(cfg, block).is_none()
        && cfg.body().successors(block).all(|next| !cfg.is_header[next])
}
