//! Adding and deleting instructions and blocks, and putting the function together again.

use phiddle_analysis::{Effects, weight_fields};
use phiddle_ir::{BlockId, Inst, InstId, List, MdId, Opcode, Symbol, Value};

use super::{CfgEditor, Edge};

impl CfgEditor<'_> {
    pub(super) fn add_uses(&mut self, values: &[Value]) {
        for used in values.iter().filter_map(|&value| self.editor.resolve(value).as_inst()) {
            self.uses[used] += 1;
        }
    }

    pub(super) fn drop_uses(&mut self, values: &[Value]) {
        for used in values.iter().filter_map(|&value| self.editor.resolve(value).as_inst()) {
            self.uses[used] -= 1;
            self.dead_candidates.push(used.into());
        }
    }

    fn append(&mut self, block: BlockId, inst: InstId) {
        let body = self.editor.body_mut();
        body[inst].block = block;
        let insts = &mut body.blocks[block].insts;
        insts.insert(insts.len() - 1, inst);
    }

    /// Inserts `inst` before the terminator of `block`, named after `base` and `suffix`.
    pub fn insert_inst(
        &mut self,
        block: BlockId,
        (base, suffix): (Value, &str),
        inst: Inst,
        operands: &[Value],
        origin: InstId,
    ) -> Value {
        let name = self.editor.derive_name(self.ctx, self.editor.name_of(base), suffix);
        let id = self.editor.create_inst(Inst { name, ..inst }, operands, Some(origin));
        self.add_uses(operands);
        self.append(block, id);
        id.into()
    }

    /// Moves the instructions of `from` to the end of `to`. Their metadata and the debug records were valid only in
    /// `from`, so they are not moved.
    pub fn hoist_insts(&mut self, from: BlockId, to: BlockId) {
        let insts: Vec<InstId> = self.iter_insts(from).collect();
        self.editor.body_mut().blocks[from].insts.retain(|inst| !insts.contains(inst));
        for inst in insts {
            self.editor.inst_mut(inst).attachments = List::EMPTY;
            self.append(to, inst);
        }
    }

    /// Turns the `invoke` that ends `block` into a `call` and a `br` to its normal destination.
    pub fn convert_invoke_to_call(&mut self, block: BlockId) {
        let invoke = self.get_terminator(block);
        let operands = self.editor.operands(invoke).to_vec();
        let (operands, targets) = operands.split_at(operands.len() - 2);
        self.set_terminator(block, Opcode::Br, &targets[..1]);
        if weight_fields(self.ctx, self.editor, invoke).is_some() {
            self.editor.remove_branch_weights(self.ctx, invoke);
        }
        self.editor.inst_mut(invoke).op = Opcode::Call;
        self.editor.set_operands(invoke, operands);
        self.add_uses(operands);
        self.append(block, invoke);
    }

    /// See [`FunctionEditor::set_metadata`](crate::FunctionEditor::set_metadata).
    pub fn set_metadata(&mut self, inst: InstId, kind: Symbol, node: MdId) {
        self.editor.set_metadata(self.ctx, inst, kind, node);
    }

    /// Sets the `!prof` weights of the terminator `inst`, or with `None` removes them.
    pub fn set_branch_weights(&mut self, inst: InstId, weights: Option<&[i64]>) {
        match weights {
            Some(weights) => self.editor.set_branch_weights(self.ctx, inst, weights),
            None => self.editor.remove_branch_weights(self.ctx, inst),
        }
    }

    /// Deletes an instruction that has been taken out of its block.
    pub(super) fn discard(&mut self, inst: InstId) {
        self.editor.remove(inst);
        self.editor[inst].operands.range().for_each(|slot| self.drop_uses(&[self.editor.operand_pool[slot]]));
    }

    /// Gives a phi's users another value. It stays in its block until [`CfgEditor::remove_phis`].
    pub fn replace_phi(&mut self, phi: InstId, value: Value) {
        if let Some(replacement) = value.as_inst() {
            self.uses[replacement] += self.uses[phi];
        }
        self.uses[phi] = 0;
        self.editor.replace(phi, value);
    }

    /// Deletes the phis of a block that are marked, with the values that are handed to them.
    pub fn remove_phis(&mut self, block: BlockId, marks: &[bool]) {
        let mut dropped = Vec::new();
        for edge in &self.nodes[block].preds {
            // Of parallel edges, the first does it for all.
            if let Some(link) = self.links.get_mut(&(edge.from, block)).filter(|it| it.values.len() == marks.len()) {
                let mut marks = marks.iter();
                dropped.extend(link.values.extract_if(.., |_| marks.next() == Some(&true)));
            }
        }
        self.consume_fuel(marks.len() * self.get_preds(block).len());
        self.drop_uses(&dropped);
        let mut marks = marks.iter();
        for phi in self.nodes[block].phis.extract_if(.., |_| marks.next() == Some(&true)) {
            if !self.editor.is_removed(phi) {
                self.editor.remove(phi);
            }
        }
    }

    /// Keeps the first few instructions of a block, and ends it in `unreachable`.
    pub fn truncate_block(&mut self, block: BlockId, kept: usize) {
        let (exit, end) = (self.get_terminator(block), self.editor[block].insts.len() - 1);
        self.set_terminator(block, Opcode::Unreachable, &[]);
        if exit != self.get_terminator(block) {
            self.editor.remove(exit);
        }
        let rest: Vec<InstId> = self.editor.body_mut().blocks[block].insts.drain(kept..end).collect();
        rest.into_iter().for_each(|inst| self.discard(inst));
    }

    /// Deletes a block that nothing reaches. If its address is taken, it is only emptied.
    pub fn delete_block(&mut self, block: BlockId) {
        self.truncate_block(block, 0);
        std::mem::take(&mut self.nodes[block].phis).into_iter().for_each(|phi| self.editor.remove(phi));
        self.nodes[block].is_deleted = !self.has_address(block);
    }

    /// Deletes the instructions that have lost their last use, until it finds a block that has lost its last edge.
    /// The caller should delete that block and call again.
    pub fn find_next_dead_block(&mut self) -> Option<BlockId> {
        while let Some(value) = self.dead_candidates.pop() {
            if let Some(block) = value.as_block().filter(|&it| self.get_preds(it).is_empty() && !self.is_deleted(it)) {
                return Some(block);
            } else if let Some(inst) = value.as_inst().filter(|&inst| self.is_dead(inst)) {
                let block = self.editor[inst].block;
                let insts = &mut self.editor.body_mut().blocks[block].insts;
                let Some(index) = insts.iter().rposition(|&other| other == inst) else { continue };
                insts.remove(index);
                self.consume_fuel((self.editor[block].insts.len() - index) / 8);
                self.discard(inst);
            }
        }
        None
    }

    pub(super) fn is_dead(&self, inst: InstId) -> bool {
        self.uses[inst] == 0
            && self.has_fuel()
            && !self.editor.is_removed(inst)
            && !matches!(self.editor[inst].op, Opcode::Phi | Opcode::AsMetadata)
            && Effects::of(self.view(), inst).is_removable()
    }

    /// Takes the deleted blocks out of the layout.
    pub fn compact_layout(&mut self) {
        self.editor.body_mut().layout.retain(|&block| !self.nodes[block].is_deleted);
    }

    /// Writes the phis back.
    pub fn finish(mut self) {
        self.compact_layout();
        for block in self.editor.layout.clone() {
            let node = std::mem::take(&mut self.nodes[block]);
            if node.has_other_preds && !node.phis.is_empty() {
                let link = |edge: &Edge| (edge.from, &self.links[&(edge.from, block)]);
                let mut entries: Vec<_> = node.preds.iter().map(link).collect();
                entries.sort_by_key(|(from, link)| (link.rank, *from));
                for (column, &phi) in node.phis.iter().enumerate() {
                    let operands = entries.iter().flat_map(|(from, link)| [link.values[column], (*from).into()]);
                    self.editor.set_operands(phi, &operands.collect::<Vec<_>>());
                }
            }
            self.editor.body_mut().blocks[block].insts.splice(..0, node.phis);
        }
    }
}
