//! Deferred replacement and removal of instructions.

use std::cell::Cell;

use phiddle_ir::{Body, ConstKind, Context, EntityRef, InstId, Opcode, Value};

/// What becomes of an instruction.
#[derive(Clone, Copy, Default, PartialEq)]
enum Disposition {
    #[default]
    Kept,
    Removed,
    Replaced(Value),
}

/// The instructions that are to leave a function.
#[derive(Default)]
pub(super) struct ReplacementMap {
    /// By handle. Those beyond the end are kept.
    dispositions: Vec<Cell<Disposition>>,
}

impl ReplacementMap {
    pub(super) fn replace(&mut self, inst: InstId, value: Value) {
        self.set_disposition(inst, Disposition::Replaced(value));
    }

    pub(super) fn remove(&mut self, inst: InstId) {
        self.set_disposition(inst, Disposition::Removed);
    }

    fn set_disposition(&mut self, inst: InstId, disposition: Disposition) {
        if inst.index() >= self.dispositions.len() {
            self.dispositions.resize(2 * inst.index() + 64, Cell::default());
        }
        self.dispositions[inst.index()].set(disposition);
    }

    #[inline]
    fn disposition(&self, inst: InstId) -> Disposition {
        self.dispositions.get(inst.index()).map_or(Disposition::Kept, Cell::get)
    }

    #[inline]
    pub(super) fn is_removed(&self, inst: InstId) -> bool {
        self.disposition(inst) != Disposition::Kept
    }

    pub(super) fn is_empty(&self) -> bool {
        self.dispositions.is_empty()
    }

    /// What a use of `value` will name. Chains of replacements are shortened on the way.
    #[inline]
    pub(super) fn resolve(&self, mut value: Value) -> Value {
        let mut previous = None;
        while let Some(inst) = value.as_inst()
            && let Disposition::Replaced(next) = self.disposition(inst)
        {
            if let Some(previous) = previous.replace(inst) {
                self.dispositions[previous.index()].set(Disposition::Replaced(next));
            }
            value = next;
        }
        value
    }

    /// Applies the dispositions, in time linear in the size of the function.
    pub(super) fn apply(self, ctx: &mut Context, body: &mut Body) {
        for index in 0..body.layout.len() {
            let block = body.layout[index];
            let mut insts = std::mem::take(&mut body.blocks[block].insts);
            insts.retain(|&inst| !self.is_removed(inst));
            for &inst in &insts {
                self.remap_operands(ctx, body, inst);
            }
            body.blocks[block].insts = insts;
        }
    }

    fn remap_operands(&self, ctx: &mut Context, body: &mut Body, user: InstId) {
        for slot in body[user].operands.range() {
            let value = self.resolve(body.operand_pool[slot]);
            body.operand_pool[slot] = match value.as_inst() {
                Some(removed) if self.is_removed(removed) => {
                    ctx.constants.intern(body[removed].ty, ConstKind::Poison).into()
                }
                Some(wrapper) if body[wrapper].op == Opcode::AsMetadata => {
                    self.remap_operands(ctx, body, wrapper);
                    value
                }
                _ => value,
            };
        }
    }
}
