//! Flushes subnormal operands and results to zero, in functions whose denormal mode is not IEEE.

use phiddle_analysis::DenormalKind;
use phiddle_ir::{Context, Inst, Opcode, TypeId};

use super::Interpreter;
use crate::Scalar;
use crate::semantics::float;

/// Whether the denormal mode applies to `inst`; for a call, to the intrinsic `intrinsic`.
pub(super) fn is_float_arithmetic(inst: &Inst, intrinsic: &str) -> bool {
    let moves_bits = matches!(intrinsic, "fabs" | "copysign" | "is.fpclass" | "arithmetic.fence" | "ssa.copy")
        || intrinsic.starts_with("vector.") && !intrinsic.starts_with("vector.reduce.")
        || intrinsic.starts_with("masked.");
    inst.op.is_float_binary()
        || matches!(inst.op, Opcode::FCmp | Opcode::FpExt | Opcode::FpTrunc)
        || !intrinsic.is_empty() && !moves_bits
}

impl Interpreter {
    /// Flushes the subnormal lanes of `value`, an operand if `is_input` and else a result, as the current function says.
    pub(super) fn flush_denormals(&mut self, ctx: &Context, (ty, value): (TypeId, &mut [Scalar]), is_input: bool) {
        let function = &self.code.functions[self.code.sites[self.pc as usize].function as usize];
        let Some(kind) = float::find_format(ctx, ty) else { return };
        let mode = function.denormals.get_mode(kind);
        let treatment = if is_input { mode.input } else { mode.output };
        for lane in value.chunks_mut(kind.bits().div_ceil(64) as usize) {
            let bits = float::join_limbs(kind, lane);
            if treatment == DenormalKind::Ieee || float::class(kind, bits) & float::SUBNORMAL_CLASSES == 0 {
                continue;
            }
            // A result need not be flushed, and the dynamic mode is that of a process which has not changed it.
            self.observation.has_chosen |= !is_input || treatment == DenormalKind::Dynamic;
            if treatment != DenormalKind::Dynamic {
                let zero = if treatment == DenormalKind::PreserveSign { bits & float::sign(kind) } else { 0 };
                lane.iter_mut().zip([zero as u64, (zero >> 64) as u64]).for_each(|(limb, bits)| limb.bits = bits);
            }
        }
    }
}
