//! Editing the metadata attachments of instructions.

use phiddle_analysis::weight_fields;
use phiddle_ir::{Attachment, Context, Inst, InstId, List, Md, MdId, Symbol, TypeId};

use super::FunctionEditor;

/// The `!dbg` of `inst` alone, which the instructions derived from it inherit.
pub fn get_debug_location(ctx: &mut Context, inst: &Inst) -> List<Attachment> {
    ctx.metadata.filtered(inst.attachments, |kind| kind == Symbol::DBG)
}

impl FunctionEditor {
    /// Attaches `node` to `inst`, in place of any attachment of that `kind`.
    pub fn set_metadata(&mut self, ctx: &mut Context, inst: InstId, kind: Symbol, node: MdId) {
        self.inst_mut(inst).attachments = ctx.metadata.with(self[inst].attachments, kind, node);
    }

    /// Removes the `!prof` of `inst`.
    pub fn remove_branch_weights(&mut self, ctx: &mut Context, inst: InstId) {
        self.inst_mut(inst).attachments = ctx.metadata.filtered(self[inst].attachments, |kind| kind != Symbol::PROF);
    }

    /// Gives the terminator `inst` these `!prof` weights, one for each edge.
    pub fn set_branch_weights(&mut self, ctx: &mut Context, inst: InstId, weights: &[i64]) {
        let mut elements = vec![Md::String(ctx.symbols.add_text(b"branch_weights"))];
        elements.extend(weights.iter().map(|&weight| Md::Const(ctx.constants.int(TypeId::I32, 32, weight))));
        let node = ctx.metadata.tuple(&elements);
        self.set_metadata(ctx, inst, Symbol::PROF, node);
    }

    /// Gives edge `i` of the terminator `inst` the weight that edge `sources[i]` had. Returns whether it had weights.
    pub fn select_branch_weights(&mut self, ctx: &mut Context, inst: InstId, sources: [usize; 2]) -> bool {
        let Some((node, first)) = weight_fields(ctx, self, inst) else { return false };
        let mut elements: Vec<Md> = ctx.metadata.elements(node).collect();
        let [Some(&yes), Some(&no)] = sources.map(|edge| elements.get(first + edge)) else { return false };
        elements.splice(first.., [yes, no]);
        // The old node may be shared.
        let node = ctx.metadata.tuple(&elements);
        self.set_metadata(ctx, inst, Symbol::PROF, node);
        true
    }
}
