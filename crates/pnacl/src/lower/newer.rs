//! `expand-new-instructions`: `fneg`, `freeze`, `ptrtoaddr` and `poison` came into LLVM after the ABI was frozen.

use phiddle_analysis::FunctionView;
use phiddle_interpreter::semantics::float;
use phiddle_ir::{ConstKind, Context, FloatKind, InstId, Opcode, Type, Value};
use phiddle_passes::{ModulePassContext, UnsupportedInput};

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let is_poison =
        |ctx: &Context, value: Value| value.as_const().is_some_and(|it| ctx.constants[it].kind == ConstKind::Poison);
    let is_due = |scope: FunctionView<'_>, inst: InstId| {
        matches!(scope.body[inst].op, Opcode::FNeg | Opcode::Freeze | Opcode::PtrToAddr)
            || scope.body.operands(inst).iter().any(|&it| is_poison(scope.ctx, it))
                && !scope.body.is_lifetime_marker(scope.ctx, inst)
    };
    pass.lower(&is_due, &mut |b, inst| {
        b.convert_operands(inst, &mut |b, _, operand| {
            if is_poison(b.ctx, operand) { b.undef(b.type_of(operand)) } else { operand }
        });
        let (operand, ty) = (b.editor.operands(inst)[0], b.editor[inst].ty);
        let (result, words) = match (b.editor[inst].op, b.ctx.types[ty]) {
            (Opcode::FNeg, Type::Float(kind)) if kind != FloatKind::DoubleDouble => {
                let bits = b.as_bits(operand);
                let flipped = b.with(Opcode::Xor, bits, float::sign(kind));
                (b.with_bits(flipped, ty), "flips the sign bit as an integer, which is exact even for NaN")
            }
            (Opcode::Freeze, _) if operand == b.undef(ty) => (b.zero(ty), "is 0, since any fixed value will do"),
            (Opcode::Freeze, _) => {
                (operand, "is its operand. This relies on the ABI, in which a value is always some fixed bits")
            }
            (Opcode::PtrToAddr, _) => (b.cast(Opcode::PtrToInt, operand, ty), "becomes a `ptrtoint`"),
            (Opcode::FNeg, _) => return Err("stays: run `expand-vectors` first"),
            _ => return Ok("has `undef` in place of `poison`"),
        };
        b.replace_current(result);
        Ok(words)
    });
    Ok(())
}
