//! Overriding a branch's prediction, as an edit to the text.

use std::collections::VecDeque;

use phiddle_analysis::{BranchProbabilityInfo, Cfg};
use phiddle_driver::{block_key, value_of};
use phiddle_ir::{BlockId, GlobalId, Opcode};
use phiddle_protocol::{Key, Side};
use phiddle_render::{Comparison, Snapshot};
use phiddle_text::{Edit, Source};
use rustc_hash::FxHashSet;

/// The weight of the favoured edge, where each other has 1. It is what `llvm.expect` gives.
const LIKELY_WEIGHT: u64 = 2000;

/// The key of the terminator of the block `from`, if that block has several successors in `snapshot` and `to` is one.
fn find_branch(snapshot: &Snapshot, from: Key, to: Option<Key>) -> Option<Key> {
    let edges = snapshot.edges.iter().filter(|edge| snapshot.blocks[edge.from].key == from);
    let successors: Vec<Key> = edges.map(|edge| snapshot.blocks[edge.to].key).collect();
    (successors.len() > 1 && to.is_none_or(|to| successors.contains(&to))).then_some(())?;
    snapshot.lines[snapshot.block(from)?.lines.clone()].last()?.key()
}

/// The successor of `block` that is `target`, or that reaches it through the fewest blocks that `snapshot` lacks.
fn find_successor(cfg: &Cfg, block: BlockId, target: BlockId, snapshot: &Snapshot) -> Option<BlockId> {
    let mut queue: VecDeque<_> = cfg.succs(block).iter().map(|&successor| (successor, successor)).collect();
    let mut visited = FxHashSet::from_iter([block]);
    while let Some((successor, current)) = queue.pop_front() {
        if current == target {
            return Some(successor);
        }
        if snapshot.block(block_key(current)).is_none() && visited.insert(current) {
            queue.extend(cfg.succs(current).iter().map(|&next| (successor, next)));
        }
    }
    None
}

/// The edit that makes the edge from `from` to `to` the likely one; without `to`, the next after the one that is likely
/// now. The edge is on a side of `comparison`, where passes may have merged, bypassed or copied the blocks of the text.
/// The module is valid.
pub fn create_branch_weight_edit(
    source: &Source,
    function: GlobalId,
    from: Key,
    to: Option<Key>,
    comparison: &Comparison,
) -> Option<Edit> {
    let (module, body) = (source.module(), source.module().body(function)?);
    let find_input_block = |key: Key| -> Option<BlockId> {
        let origins = comparison.sides[Side::After as usize].origins.iter().rev();
        let original = origins.fold(key, |key, &(made, origin)| if made == key { origin } else { key });
        let value = value_of(body, original)?;
        value.as_block().or(value.as_inst().map(|inst| body[inst].block)).filter(|&block| body.blocks.is_valid(block))
    };
    let (snapshot, terminator) = comparison.sides.iter().find_map(|side| Some((side, find_branch(side, from, to)?)))?;
    let (block, cfg) = (find_input_block(terminator).or_else(|| find_input_block(from))?, Cfg::new(body));
    let branch = body.terminator(block).filter(|&inst| matches!(body[inst].op, Opcode::Br | Opcode::Switch))?;
    let targets = cfg.succs(block);
    let target = match to {
        Some(to) => find_successor(&cfg, block, find_input_block(to)?, snapshot)?,
        None => {
            let likely = BranchProbabilityInfo::new(&source.ctx, module, body, &cfg)
                .prediction(block)
                .map(|likely| likely.target);
            let after = targets.iter().rposition(|&target| Some(target) == likely).map_or(0, |index| index + 1);
            *targets.iter().cycle().skip(after).take(targets.len()).find(|&&target| Some(target) != likely)?
        }
    };
    let weights = targets.iter().map(|&other| if other == target { LIKELY_WEIGHT } else { 1 });
    let is_a_choice = targets.contains(&target) && targets.iter().any(|&other| other != target);
    is_a_choice
        .then(|| phiddle_interpreter::weights_edit(source, source.body_span(function, body[branch].span), weights))
}
