//! `#dbg_declare` gives a variable of the source one address for life. Once that address is gone, a `#dbg_value` must
//! follow each store and each phi.

use phiddle_ir::{BlockId, ConstKind, Context, Inst, InstId, Md, Opcode, SecondaryMap, TypeId, Value};
use phiddle_transform::{FunctionEditor, InsertPoint};

use super::variables::{Phi, Variable};

/// Inserts records. It caches the first instruction of each block that is neither a phi nor a pad.
#[derive(Default)]
pub(super) struct Records(SecondaryMap<BlockId, Option<Option<InstId>>>);

impl Records {
    /// Makes the records for one variable.
    pub(super) fn describe(
        &mut self,
        ctx: &mut Context,
        editor: &mut FunctionEditor,
        variable: &Variable,
        phis: &[&Phi],
    ) {
        for &declare in &variable.declares {
            let mut operands = editor.operands(declare).to_vec();
            let is_known = editor.operands(variable.alloca).is_empty() && suits_a_value(ctx, operands[2]);
            for inst in variable.accesses.iter().copied().chain(phis.iter().map(|phi| phi.inst)) {
                let value = match editor[inst].op {
                    Opcode::Load => continue,
                    _ if !is_known => ctx.constants.intern(variable.ty, ConstKind::Poison).into(),
                    Opcode::Store => editor.operands(inst)[0],
                    _ => inst.into(),
                };
                let Some(point) = self.find_point_after(editor, inst) else { continue };
                operands[0] =
                    editor.create_inst(Inst::new(Opcode::AsMetadata, TypeId::METADATA), &[value], None).into();
                editor.insert(point, Inst::new(Opcode::DbgValue, TypeId::VOID), &operands, declare);
            }
        }
    }

    /// The first point after a store or a phi where a record may stand. A `catchswitch` leaves none.
    fn find_point_after(&mut self, editor: &FunctionEditor, inst: InstId) -> Option<InsertPoint> {
        if editor[inst].op == Opcode::Store {
            return Some(InsertPoint::After(inst));
        }
        let block = editor[inst].block;
        let is_ordinary = |&it: &InstId| editor[it].op != Opcode::Phi && !editor[it].op.is_eh_pad();
        self.0[block]
            .get_or_insert_with(|| editor[block].insts.iter().copied().find(is_ordinary))
            .map(InsertPoint::Before)
    }
}

/// Whether an expression about an address says the same of the value at that address. An offset does not.
fn suits_a_value(ctx: &Context, expression: Value) -> bool {
    expression.as_metadata().is_some_and(|expression| {
        let mut elements = ctx.metadata.elements(expression);
        match elements.next() {
            Some(Md::Word(first)) if ctx.symbols[first] == *b"DW_OP_deref" => elements.next().is_none(),
            Some(Md::Word(first)) => ctx.symbols[first] == *b"DW_OP_LLVM_fragment",
            first => first.is_none(),
        }
    })
}
