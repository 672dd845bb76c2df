//! Encodes operands and constants.

use phiddle_interpreter::semantics::Number;
use phiddle_ir::{ConstId, ConstKind, Inst, Opcode, Value, ValueKind};
use phiddle_text::Printer;

use super::{Encoded, Encoder, Lane, unsupported};
use crate::classify::has_known_flags;
use crate::terms::{FALSE, TRUE};

impl Encoder<'_> {
    pub(super) fn value(&mut self, value: Value) -> Encoded<Vec<Lane>> {
        match value.kind() {
            ValueKind::Inst(inst) if self.scope.body[inst].op != Opcode::AsMetadata => Ok(self.values[inst].clone()),
            ValueKind::Param(index) => Ok(self.params[index].clone()),
            ValueKind::Const(constant) => self.constant(constant),
            _ => unsupported("metadata as an argument"),
        }
    }

    /// A value that is one number or pointer.
    pub(super) fn lane(&mut self, value: Value) -> Encoded<Lane> {
        self.value(value)?.first().copied().map_or_else(|| unsupported("an empty value here"), Ok)
    }

    pub(super) fn constant(&mut self, id: ConstId) -> Encoded<Vec<Lane>> {
        let (t, ctx) = (self.t, self.scope.ctx);
        let (widths, parts) = (self.env.widths(ctx, ctx.constants[id].ty)?, ctx.constants.operands(id));
        let all =
            |poison, undef| Ok(widths.iter().map(|&width| Lane { bits: t.int(width, 0), poison, undef }).collect());
        let number = |number: num_bigint::BigInt| Ok(vec![Lane::plain(t.int(widths[0], number))]);
        match ctx.constants[id].kind {
            ConstKind::Int(_) | ConstKind::BigInt(_) => number(ctx.constants.as_big_int(id).unwrap_or_default()),
            ConstKind::Float(words) => number(Number::from_limbs(words.into_iter())),
            ConstKind::Null | ConstKind::Zero => all(FALSE, FALSE),
            ConstKind::Undef => all(FALSE, TRUE),
            ConstKind::Poison => all(TRUE, FALSE),
            ConstKind::Bytes(bytes) => Ok(ctx.symbols[bytes].iter().map(|&byte| Lane::plain(t.int(8, byte))).collect()),
            ConstKind::Splat(lane) => Ok(self.constant(lane)?.repeat(widths.len())),
            ConstKind::Aggregate(_) => {
                Ok(parts.iter().map(|&part| self.constant(part)).collect::<Encoded<Vec<_>>>()?.concat())
            }
            ConstKind::Global(global) => Ok(vec![Lane::plain(self.env.global(self.scope, global)?)]),
            ConstKind::Expr { op, flags, .. } => {
                let operands: Vec<_> = parts.iter().map(|&part| part.into()).collect();
                let inst = Inst { flags, ..Inst::new(op, ctx.constants[id].ty) };
                if has_known_flags(&inst) { self.compute(&inst, &operands) } else { unsupported("this flag") }
            }
            _ => match self
                .scope
                .gep(id.into())
                .filter(|gep| widths.len() == 1 && !gep.flags.contains(phiddle_ir::Flags::IN_RANGE))
            {
                Some(gep) => Ok(vec![self.address(&gep)?]),
                None => unsupported(&format!("the constant `{}`", Printer::constant_text(ctx, id))),
            },
        }
    }
}
