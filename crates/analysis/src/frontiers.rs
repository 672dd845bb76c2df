//! Dominance frontiers, by walking up the tree from each predecessor of a join (Cooper, Harvey and Kennedy).
//!
//! A block's frontier is where its dominance ends: the blocks that it does not strictly dominate, though it dominates
//! one of their predecessors. Unreachable blocks have none, and are in none.

use phiddle_ir::{BlockId, EntityRef, EntitySet};

use crate::{Cfg, Dominators};

/// Each block's dominance frontier.
#[derive(Clone)]
pub struct Frontiers {
    sets: Vec<Vec<BlockId>>,
}

impl Frontiers {
    /// The frontiers of a graph, unless they have more than `limit` members in all. A nest of loops has quadratically
    /// many.
    pub fn new(cfg: &Cfg, dominators: &Dominators, mut limit: usize) -> Option<Self> {
        let mut sets = vec![Vec::new(); cfg.numbers.len()];
        for &join in cfg.rpo() {
            for &pred in cfg.preds(join).iter().filter(|&&pred| cfg.is_reachable(pred)) {
                for block in std::iter::successors(Some(pred), |&block| dominators.idom(block)) {
                    let set = &mut sets[block.index()];
                    if Some(block) == dominators.idom(join) || set.last() == Some(&join) {
                        break;
                    }
                    limit = limit.checked_sub(1)?;
                    set.push(join);
                }
            }
        }
        Some(Self { sets })
    }

    /// A block's frontier, in reverse postorder.
    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.sets[block.index()]
    }

    /// A block's frontier, the frontiers of those blocks, and so on: where a variable that it assigns may need a phi.
    pub fn iterated(&self, block: BlockId) -> Vec<BlockId> {
        let (mut seen, mut found, mut pending) = (EntitySet::new(), Vec::new(), vec![block]);
        while let Some(block) = pending.pop() {
            let known = found.len();
            found.extend(self.of(block).iter().copied().filter(|&join| seen.insert(join)));
            pending.extend(&found[known..]);
        }
        found
    }
}
