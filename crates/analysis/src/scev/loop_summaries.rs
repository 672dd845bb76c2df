//! What is asked of a loop once for each exit or access, in a form that answers in constant time.

use phiddle_ir::{BlockId, EntitySet, SecondaryMap};

use crate::{Cfg, Dominators, Effects, FunctionView, Loops};

/// The outline of each loop of a function.
pub(crate) struct LoopSummaries {
    /// Each loop's first and last latch in a preorder of the dominator tree. What dominates both dominates all.
    latches: SecondaryMap<BlockId, Option<[BlockId; 2]>>,
    stopping: EntitySet<BlockId>,
}

impl LoopSummaries {
    pub(crate) fn new(view: FunctionView<'_>, cfg: &Cfg, dominators: &Dominators, loops: &Loops) -> Self {
        let (mut latches, mut stopping) = (SecondaryMap::new(), EntitySet::new());
        let place = |&block: &BlockId| dominators.preorder_range(block).start;
        for &block in cfg.rpo().iter().filter(|&&block| loops.depth(block) > 0) {
            let own = cfg.preds(block).iter().copied().filter(|&pred| loops.contains(block, pred));
            latches[block] = own.clone().min_by_key(place).zip(own.max_by_key(place)).map(Into::into);
            if view.body[block].insts.iter().any(|&inst| Effects::of(view, inst).may_stop()) {
                // The loops around a marked one are marked already.
                loops.around(block).all(|header| stopping.insert(header));
            }
        }
        Self { latches, stopping }
    }

    /// Whether a block runs in every iteration that goes back to the header.
    pub(crate) fn is_on_every_path(&self, dominators: &Dominators, header: BlockId, block: BlockId) -> bool {
        self.latches[header].into_iter().flatten().all(|latch| dominators.dominates(block, latch))
    }

    /// Whether an instruction of the loop may throw, or never come back.
    pub(crate) fn may_stop(&self, header: BlockId) -> bool {
        self.stopping.contains(header)
    }
}
