//! A floating-point literal as a constant of a type.

use phiddle_ir::{ConstId, ConstKind, FloatKind, LlvmVersion, Type, TypeId};

use super::constant::MAX_DIGITS;
use super::{ParseResult, Parser};
use crate::Code;
use crate::float::{self, LiteralError};

impl Parser<'_> {
    /// The value of the current token, a float literal, in `ty`.
    pub(super) fn parse_float_literal(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        let span = self.token.span;
        let written = self.written(span);
        if written.len() > MAX_DIGITS {
            return Err(self.stop(Code::Limit, span, &format!("a number may have at most {MAX_DIGITS} digits")));
        }
        let Type::Float(kind) = self.ctx.types[ty] else {
            let double = float::parse_literal(&written, FloatKind::Double).ok().map(|parsed| parsed.0[0]);
            return Ok(match double {
                Some(bits) if self.ctx.types.is_int(ty) && written.starts_with("0x") => {
                    self.unsuited(ty, span, "a `double` in hexadecimal", Some(bits.to_string()))
                }
                _ => {
                    let instead = double.and_then(|bits| self.literal_for(ty, f64::from_bits(bits)));
                    self.unsuited(ty, span, "a floating-point number", instead)
                }
            });
        };
        let spell_portably = |bits| float::spell(kind, bits, LlvmVersion::OLDEST);
        let message = match float::parse_literal(&written, kind) {
            Ok((bits, feature)) => {
                if let Some(feature) = feature {
                    self.record_feature(feature, span, Some(spell_portably(bits)));
                }
                return Ok(self.ctx.constants.intern(ty, ConstKind::Float(bits)));
            }
            Err(LiteralError::InexactDouble(double)) => {
                let (nearest, is_exact) = float::from_double(double, kind);
                let instead = spell_portably(nearest);
                if is_exact {
                    return Ok(self.unsuited(ty, span, "a `double`", Some(instead)));
                }
                self.error(Code::InexactFloat, span, format!("{written} is not exact as a `{kind}`"))
                    .help(format!("These are the bits of a `double`. The nearest `{kind}` is written `{instead}`."))
                    .replace(span, &instead);
                return Ok(self.poison(ty));
            }
            Err(LiteralError::Width) => format!("does not have the {} bits of a `{kind}`", kind.bits()),
            Err(LiteralError::Overflow) => format!("overflows a `{kind}`"),
            Err(LiteralError::Underflow) => format!("underflows a `{kind}` to zero"),
        };
        self.error(Code::InvalidConstant, span, format!("the literal `{}` {message}", self.quote(span)));
        Ok(self.poison(ty))
    }
}
