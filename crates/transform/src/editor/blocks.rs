//! Creating, splitting, ordering and deleting blocks, and keeping phis consistent with the edges.

use std::mem::take;

use phiddle_analysis::Cfg;
use phiddle_ir::{Block, BlockId, Body, Context, GlobalId, Inst, InstId, Name, Opcode, SecondaryMap, TypeId, Value};
use rustc_hash::FxHashMap;

use super::FunctionEditor;

/// The deferred edits to blocks and edges.
#[derive(Default)]
pub(super) struct BlockEdits {
    /// The target and the source of each removed edge.
    removed_edges: Vec<(BlockId, BlockId)>,
    /// For each block, the new blocks that follow it in the layout.
    followers: SecondaryMap<BlockId, Vec<BlockId>>,
    /// For each block that is split, the block that gets its terminator.
    tails: SecondaryMap<BlockId, Option<BlockId>>,
    /// For each new terminator, the block that gets the instructions after it.
    cuts: SecondaryMap<InstId, Option<BlockId>>,
}

impl BlockEdits {
    pub(super) fn is_empty(&self) -> bool {
        self.removed_edges.is_empty() && self.followers.is_empty()
    }

    pub(super) fn apply(mut self, body: &mut Body) {
        // Many edges may share a target, whose phis must be rewritten only once.
        self.removed_edges.sort_by_cached_key(|edge| edge.0.as_u32());
        for edges in self.removed_edges.chunk_by(|a, b| a.0 == b.0) {
            remove_phi_entries(body, edges);
        }
        for block in take(&mut body.layout) {
            body.layout.push(block);
            body.layout.extend_from_slice(&self.followers[block]);
            for index in 0..body.phis(block).count() {
                for [_, from] in body.operands_mut(body[block].insts[index]).as_chunks_mut().0 {
                    *from = from.as_block().and_then(|from| self.tails[from]).map_or(*from, Value::from);
                }
            }
            if self.tails[block].is_some() {
                let mut target = block;
                for inst in take(&mut body.blocks[block].insts) {
                    body[inst].block = target;
                    body.blocks[target].insts.push(inst);
                    target = self.cuts[inst].unwrap_or(target);
                }
            }
        }
    }
}

/// Removes one entry for each of `edges`, which have one target, from each phi there.
fn remove_phi_entries(body: &mut Body, edges: &[(BlockId, BlockId)]) {
    let mut counts = FxHashMap::<Value, u32>::default();
    for phi in body.phis(edges[0].0).collect::<Vec<_>>() {
        edges.iter().for_each(|edge| *counts.entry(edge.1.into()).or_default() += 1);
        let mut kept = body.incoming(phi).to_vec();
        kept.retain(|[_, block]| counts.get_mut(block).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
        body.set_operands(phi, kept.as_flattened());
    }
}

impl FunctionEditor {
    /// Creates an empty block that is not in the layout. `origin` is the block that it is derived from.
    pub fn create_block(&mut self, name: Name, origin: Option<BlockId>) -> BlockId {
        self.body_mut().blocks.push(Block { name, origin, ..Block::default() })
    }

    /// Appends an instruction to `block`, which has no terminator yet.
    pub fn append(&mut self, block: BlockId, inst: Inst, operands: &[Value], origin: Option<InstId>) -> InstId {
        let id = self.create_inst(Inst { block, ..inst }, operands, origin);
        self.body_mut().blocks[block].insts.push(id);
        id
    }

    /// Sets which blocks are in the function, and their order.
    pub fn set_layout(&mut self, layout: Vec<BlockId>) {
        self.body_mut().layout = layout;
    }

    /// Lays `block` out after `anchor` and the blocks that were inserted there before. Deferred.
    pub fn insert_block_after(&mut self, anchor: BlockId, block: BlockId) {
        self.block_edits.followers[anchor].push(block);
    }

    /// Moves the instructions after the inserted `terminator` to the inserted, empty block `next`. Deferred.
    pub(crate) fn split_block(&mut self, terminator: InstId, next: BlockId) {
        let block = self[terminator].block;
        (self.block_edits.cuts[terminator], self.block_edits.tails[block]) = (Some(next), Some(next));
    }

    /// The block that will have the terminator of `block`, given the splits so far.
    pub(crate) fn get_tail(&self, block: BlockId) -> BlockId {
        self.block_edits.tails[block].unwrap_or(block)
    }

    /// Removes one entry for `from` from each phi in `to`, because one such edge is gone. Deferred.
    pub fn remove_phi_entries(&mut self, from: BlockId, to: BlockId) {
        self.block_edits.removed_edges.push((to, from));
    }

    /// Applies `map` to the target of each edge out of `block`. The caller must update the phis.
    pub(crate) fn map_successors(&mut self, block: BlockId, map: impl Fn(BlockId) -> BlockId) {
        let Some(terminator) = self.terminator(block) else { return };
        for operand in self.body_mut().operands_mut(terminator) {
            *operand = operand.as_block().map_or(*operand, |to| map(to).into());
        }
    }

    /// Commits, and deletes the unreachable blocks of `function`. One whose address is taken moves to the end, and
    /// keeps only an `unreachable`. Returns whether any code was deleted.
    pub fn delete_unreachable_blocks(&mut self, ctx: &mut Context, function: GlobalId) -> bool {
        self.commit(ctx);
        let cfg = Cfg::new(self);
        let (mut layout, dead): (Vec<BlockId>, Vec<_>) = self.layout.iter().partition(|&&it| cfg.is_reachable(it));
        let mut is_changed = false;
        for block in dead {
            let insts = take(&mut self.body_mut().blocks[block].insts);
            let has_address = ctx.constants.has_block_address(function, self[block].name);
            is_changed |= !has_address || insts.len() > 1 || self[insts[0]].op != Opcode::Unreachable;
            cfg.succs(block).iter().for_each(|&next| self.remove_phi_entries(block, next));
            insts.iter().for_each(|&inst| self.remove(inst));
            if has_address {
                self.append(block, Inst::new(Opcode::Unreachable, TypeId::VOID), &[], insts.last().copied());
                layout.push(block);
            }
        }
        self.set_layout(layout);
        is_changed
    }
}
