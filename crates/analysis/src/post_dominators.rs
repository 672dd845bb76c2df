//! Post-dominators: the dominators of the graph with its edges turned round, entered at an imagined exit.
//!
//! Every block without successors leads to that exit. As in LLVM, so does one block of each cycle that cannot be left,
//! and thus every block is in the tree, even one that the entry does not reach.

use phiddle_ir::{BlockId, Body, EntityRef, EntitySet};

use crate::{Cfg, Dominators, Frontiers};

/// Which blocks lie on every path from which to the function's end.
#[derive(Clone)]
pub struct PostDominators {
    reversed: Cfg,
    tree: Dominators,
    exit: BlockId,
}

/// Those of `candidates` that lead to none taken before them.
fn independent(cfg: &Cfg, candidates: &[BlockId]) -> Vec<BlockId> {
    let (mut covered, mut taken, mut pending) = (EntitySet::new(), Vec::new(), Vec::new());
    for &candidate in candidates {
        if covered.insert(candidate) {
            taken.push(candidate);
            pending.push(candidate);
        }
        while let Some(block) = pending.pop() {
            pending.extend(cfg.preds(block).iter().copied().filter(|&pred| covered.insert(pred)));
        }
    }
    taken
}

impl PostDominators {
    /// The post-dominators of a function, whose graph is `cfg`.
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let ends = body.layout.iter().filter(|&&block| cfg.succs(block).is_empty());
        let candidates: Vec<_> = ends.chain(cfg.rpo().iter().rev()).chain(body.layout.iter().rev()).copied().collect();
        // A block that leads to one taken after it lies in a cycle that can be left. The second sweep drops those.
        let mut roots = independent(cfg, &candidates);
        roots.reverse();
        let exit = BlockId::new(body.blocks.len());
        let reversed = cfg.reversed(&body.layout, exit, &independent(cfg, &roots));
        Self { tree: Dominators::new(&reversed), reversed, exit }
    }

    /// The blocks at which paths end: those without successors, and one of each cycle that cannot be left.
    pub fn roots(&self) -> &[BlockId] {
        self.reversed.succs(self.exit)
    }

    /// The nearest other block that post-dominates this one. There is none if its paths to the end share no block.
    pub fn ipdom(&self, block: BlockId) -> Option<BlockId> {
        self.tree.idom(block).filter(|&above| above != self.exit)
    }

    /// Whether every path from `b` to the end meets `a`. A block post-dominates itself.
    pub fn post_dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.tree.dominates(a, b)
    }

    /// The post-dominance frontiers: for each block, the branches that decide whether it runs. See [`Frontiers::new`]
    /// for `limit`.
    pub fn control_dependences(&self, limit: usize) -> Option<Frontiers> {
        Frontiers::new(&self.reversed, &self.tree, limit)
    }
}
