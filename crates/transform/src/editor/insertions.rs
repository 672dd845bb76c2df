//! Deferred insertion of instructions.

use phiddle_ir::{BlockId, Body, InstId};

/// A position in a block. It refers to the block's list as of the last commit, which must not be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    /// Before all other instructions, including phis.
    BlockStart(BlockId),
    /// Before this instruction.
    Before(InstId),
    /// Before the terminator, and after anything that is inserted `Before` it.
    BlockEnd(BlockId),
    /// After this instruction.
    After(InstId),
}

/// How many kinds of [`InsertPoint`] there are, and the rank of the only one that follows its anchor.
const RANK_COUNT: u32 = 4;
const AFTER_RANK: u32 = 3;

/// The pending instructions, each with the key `RANK_COUNT * anchor + rank`.
#[derive(Default)]
pub(super) struct Insertions(Vec<(u32, InstId)>);

impl Insertions {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, body: &mut Body, point: InsertPoint, inst: InstId) {
        let (block, anchor, rank) = match point {
            InsertPoint::BlockStart(block) => (block, body[block].insts[0], 0),
            InsertPoint::Before(anchor) => (body[anchor].block, anchor, 1),
            InsertPoint::BlockEnd(block) => (block, body[block].insts[body[block].insts.len() - 1], 2),
            InsertPoint::After(anchor) => (body[anchor].block, anchor, AFTER_RANK),
        };
        body[inst].block = block;
        self.0.push((RANK_COUNT * anchor.as_u32() + rank, inst));
    }

    /// Searches from the end, so `inst` should be recent.
    pub(super) fn cancel(&mut self, inst: InstId) {
        if let Some(index) = self.0.iter().rposition(|entry| entry.1 == inst) {
            self.0.remove(index);
        }
    }

    pub(super) fn apply(mut self, body: &mut Body) {
        self.0.sort_by_cached_key(|entry| entry.0);
        // For each anchor, one more than the index of its first entry.
        let mut starts = body.inst_map::<u32>();
        for (index, entry) in self.0.iter().enumerate().rev() {
            starts[InstId::from_u32(entry.0 / RANK_COUNT)] = index as u32 + 1;
        }
        for &block in &body.layout {
            let is_moved = |inst: InstId| body.insts[inst].block != block;
            let insts = &mut body.blocks[block].insts;
            if !insts.iter().any(|&inst| starts[inst] != 0 || is_moved(inst)) {
                continue;
            }
            for anchor in std::mem::replace(insts, Vec::with_capacity(insts.len())) {
                let entries = starts[anchor].checked_sub(1).map_or(&[][..], |start| &self.0[start as usize..]);
                let mut kept = Some(anchor).filter(|&anchor| !is_moved(anchor));
                for &(key, inst) in entries.iter().take_while(|entry| entry.0 / RANK_COUNT == anchor.as_u32()) {
                    insts.extend(kept.take_if(|_| key % RANK_COUNT == AFTER_RANK));
                    insts.push(inst);
                }
                insts.extend(kept);
            }
        }
    }
}
