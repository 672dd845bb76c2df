//! Follows [`Provenance`] through the instructions that compute pointers or convert them.

use phiddle_ir::{Context, Inst, Opcode};

use super::Interpreter;
use crate::Scalar;
use crate::provenance::Provenance;
use crate::semantics::Operand;

impl Interpreter {
    /// Gives the pointers in `result`, which `inst` computed from `operands`, their provenance.
    pub(super) fn propagate_provenance(
        &mut self,
        ctx: &Context,
        inst: &Inst,
        operands: &[Operand<'_>],
        result: &mut [Scalar],
    ) {
        let Some(&(source_type, source)) = operands.first() else { return };
        let [is_from_pointer, is_to_pointer] = [source_type, inst.ty].map(|ty| ctx.types.is_ptr(ctx.types.scalar(ty)));
        let is_derivation = matches!(inst.op, Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::BitCast)
            || inst.op.is_call() && result.len() == 1;
        if is_from_pointer && is_to_pointer && is_derivation {
            let is_null_valid = source.iter().any(|base| base.bits == 0) && self.is_null_valid(ctx, source_type);
            for (index, pointer) in result.iter_mut().enumerate().filter(|_| !is_null_valid) {
                *pointer =
                    pointer.with_provenance(self.derive_provenance(source[index.min(source.len() - 1)], pointer.bits));
            }
        } else if inst.op == Opcode::IntToPtr {
            result.iter().for_each(|pointer| self.memory.add_wildcard_pointer(pointer.bits));
        } else if matches!(inst.op, Opcode::PtrToInt | Opcode::BitCast) || inst.op.is_call() {
            self.expose_pointers(source);
        }
    }

    /// The provenance of a pointer with the address `address` that is based on `base`.
    fn derive_provenance(&mut self, base: Scalar, address: u64) -> Provenance {
        let (provenance, target) = (base.get_provenance(), self.memory.find_owner(address));
        if let Some(object) = provenance.get_stray_object() {
            return if object == target { Provenance::NONE } else { provenance };
        }
        let (source, id) = (self.memory.find_owner(base.bits), self.memory.id_at(base.bits));
        // An address outside every object, other than null, was made from an integer.
        let is_wildcard = if id == 0 { base.bits != 0 } else { self.memory.objects[id].has_wildcard_pointers };
        // The state of a thread has no room for provenance.
        if source == target || is_wildcard || self.is_shared {
            return provenance;
        }
        self.monitor.mark_escaped(provenance);
        self.monitor.is_enabled = true;
        Provenance::new_stray(source)
    }

    /// Records that pointers of unknown provenance may later be made from the bits of `value`.
    pub(super) fn expose_pointers(&mut self, value: &[Scalar]) {
        for scalar in if self.monitor.is_enabled { value } else { &[] } {
            self.monitor.mark_escaped(scalar.get_provenance());
            if scalar.get_provenance().get_stray_object().is_some() {
                self.memory.add_wildcard_pointer(scalar.bits);
            }
        }
    }
}
