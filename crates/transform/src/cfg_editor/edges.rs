//! Moving edges, and ending blocks in another way.

use phiddle_ir::{BlockId, Inst, Opcode, TypeId, Value};

use super::{CfgEditor, Edge, Link};
use crate::editor::get_debug_location;

impl CfgEditor<'_> {
    pub(super) fn slots(&self, block: BlockId) -> std::ops::Range<usize> {
        self.editor[self.get_terminator(block)].operands.range()
    }

    pub(super) fn connect(&mut self, edge: Edge) {
        let Some(to) = self.editor.operand_pool[edge.slot].as_block() else { return };
        self.links.entry((edge.from, to)).or_default().edges += 1;
        let node = &mut self.nodes[to];
        self.pred_indices.resize(self.editor.operand_pool.len(), 0);
        self.pred_indices[edge.slot] = node.preds.len() as u32;
        node.preds.push(edge);
        node.has_other_preds = true;
    }

    pub(super) fn disconnect(&mut self, edge: Edge) {
        let Some(to) = self.editor.operand_pool[edge.slot].as_block() else { return };
        let (node, index) = (&mut self.nodes[to], self.pred_indices[edge.slot]);
        node.preds.swap_remove(index as usize);
        node.has_other_preds = true;
        if let Some(moved) = node.preds.get(index as usize) {
            self.pred_indices[moved.slot] = index;
        }
        self.dead_candidates.push(to.into());
        let link = self.links.entry((edge.from, to)).or_default();
        link.edges -= 1;
        if link.edges == 0 {
            let link = self.links.remove(&(edge.from, to)).unwrap_or_default();
            self.drop_uses(&link.values);
        }
    }

    /// Says what the edges from `from` to `to`, which may be yet to come, hand to the phis. They take the place of
    /// those from `replaced`.
    pub fn set_incoming_values(&mut self, from: BlockId, to: BlockId, replaced: BlockId, values: Vec<Value>) {
        self.add_uses(&values);
        let rank = self.links[&(replaced, to)].rank;
        let link = self.links.entry((from, to)).or_insert(Link { rank, ..Link::default() });
        let old = std::mem::replace(&mut link.values, values);
        self.nodes[to].has_other_preds = true;
        self.drop_uses(&old);
    }

    /// Prepares edges from `new_from` to `to` that hand over what those from `from` do.
    pub fn copy_incoming_values(&mut self, new_from: BlockId, from: BlockId, to: BlockId) {
        let values = self.get_incoming_values(from, to);
        self.set_incoming_values(new_from, to, from, values);
    }

    /// Leads an edge to another block, whose values have been handed over.
    pub fn redirect_edge(&mut self, edge: Edge, to: BlockId) {
        self.disconnect(edge);
        self.editor.body_mut().operand_pool[edge.slot] = to.into();
        self.connect(edge);
    }

    /// Ends a block in a `br`, `switch` or `unreachable` with no weights. The values for new targets have been handed
    /// over.
    pub fn set_terminator(&mut self, block: BlockId, op: Opcode, operands: &[Value]) {
        let (old, old_slots) = (self.get_terminator(block), self.slots(block));
        if matches!(self.editor[old].op, Opcode::Br | Opcode::Switch) {
            self.editor.inst_mut(old).op = op;
            self.editor.remove_branch_weights(self.ctx, old);
            self.editor.set_operands(old, operands);
        } else {
            let attachments = get_debug_location(self.ctx, &self.editor[old]);
            let new = self.editor.create_inst(
                Inst { block, attachments, ..Inst::new(op, TypeId::VOID) },
                operands,
                Some(old),
            );
            self.editor.body_mut().blocks[block].insts.pop();
            self.editor.body_mut().blocks[block].insts.push(new);
        }
        self.consume_fuel(operands.len());
        self.add_uses(operands);
        self.slots(block).for_each(|slot| self.connect(Edge { from: block, slot }));
        self.release_terminator(block, old_slots);
    }

    pub(super) fn release_terminator(&mut self, block: BlockId, slots: std::ops::Range<usize>) {
        for slot in slots {
            self.disconnect(Edge { from: block, slot });
            self.drop_uses(&[self.editor.operand_pool[slot]]);
        }
    }

    /// Puts the private successor of a block in the place of its `br`.
    pub fn merge_successor(&mut self, block: BlockId, next: BlockId) {
        self.release_terminator(block, self.slots(block));
        for slot in self.slots(next) {
            let Some(to) = self.editor.operand_pool[slot].as_block() else { continue };
            self.copy_incoming_values(block, next, to);
            self.disconnect(Edge { from: next, slot });
            self.connect(Edge { from: block, slot });
        }
        let insts = std::mem::take(&mut self.editor.body_mut().blocks[next].insts);
        self.consume_fuel(insts.len());
        insts.iter().for_each(|&inst| self.editor.inst_mut(inst).block = block);
        self.editor.body_mut().blocks[block].insts.pop();
        self.editor.body_mut().blocks[block].insts.extend(insts);
        self.nodes[next].is_deleted = true;
    }
}
