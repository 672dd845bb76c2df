//! `math.h`. Most of its functions mean what the intrinsic of the same name does.

use phiddle_ir::{Context, FloatKind, Inst, Type, TypeId};

use super::super::{ExecResult, Interpreter};
use crate::Scalar;
use crate::semantics::{Operand, float};
use crate::value::mask;
use crate::value::taint_of;

impl Interpreter {
    /// The result of a call, if the name and the types are those of one of the functions.
    pub(super) fn maths(
        &mut self,
        ctx: &Context,
        name: &str,
        inst: &Inst,
        arguments: &[Operand<'_>],
    ) -> ExecResult<Option<Vec<Scalar>>> {
        let Some((ty, &Type::Float(kind))) = arguments.first().map(|first| (first.0, &ctx.types[first.0])) else {
            return Ok(None);
        };
        // `sinf` is `sin` for `float`.
        let stem = name.strip_suffix(['f', 'l']).filter(|_| kind != FloatKind::Double).unwrap_or(name);
        let suits = match (stem, arguments) {
            ("frexp" | "modf", &[(_, number), (TypeId::PTR, &[pointer])]) if inst.ty == ty => {
                return self.split(ctx, stem, (kind, number), pointer);
            }
            ("ldexp", _) => matches!(arguments, [_, (TypeId::I32, _)]),
            ("fadd" | "fsub" | "fmul" | "powi" | "frexp" | "modf" | "sincos", _) => false,
            _ => !stem.contains('.') && arguments.iter().all(|argument| argument.0 == ty),
        };
        let suits = suits && (inst.ty == ty || name.starts_with('l'));
        Ok(suits.then(|| self.compute(ctx, inst, arguments, |it, out| it.intrinsic(stem, out)).ok()).flatten())
    }

    /// `frexp` or `modf`, which store their second result.
    fn split(
        &mut self,
        ctx: &Context,
        stem: &str,
        (kind, number): (FloatKind, &[Scalar]),
        pointer: Scalar,
    ) -> ExecResult<Option<Vec<Scalar>>> {
        let Some([first, second]) = float::pair(stem, kind, number[0].bits.into()) else { return Ok(None) };
        let taint = taint_of(number);
        let value = |bits: u128, width| Scalar {
            bits: bits as u64 & mask(width),
            unknown: taint.map_or(0, |_| mask(width)),
            origin: taint.unwrap_or_default(),
        };
        let (ty, width) = if stem == "frexp" { (TypeId::I32, 32) } else { (kind.ty(), kind.bits()) };
        self.store(ctx, pointer, 1, (ty, &[value(second, width)]))?;
        Ok(Some(vec![value(first, kind.bits())]))
    }
}
