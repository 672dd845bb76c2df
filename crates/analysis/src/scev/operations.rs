//! The form of an operation's result, from those of its operands.

use std::cmp::Ordering;
use std::rc::Rc;

use phiddle_ir::{BlockId, Detail, Flags, InstId, IntPredicate, Opcode, Value};

use super::evolution::{ScalarEvolution, ScevExpr};
use super::poly::Poly;
use super::range::Range;
use crate::{Term, gep_terms};

const NO_WRAP: [Flags; 2] = [Flags::NSW, Flags::NUW];

fn exact_if(is_exact: bool, poly: Poly) -> Result<Poly, Poly> {
    if is_exact { Ok(poly) } else { Err(poly) }
}

impl ScalarEvolution<'_> {
    /// `None` if the value is not understood.
    pub(crate) fn operation(&mut self, value: Value, width: u32, at: BlockId) -> Option<ScevExpr> {
        use Opcode::*;
        if let Some(gep) = self.view.gep(value) {
            return self.address(gep, width, at);
        }
        let (id, body) = (value.as_inst()?, self.view.body);
        let (inst, operands) = (&body[id], body.operands(id));
        if matches!(inst.op, Select | Call) {
            return self.extreme(id, at);
        }
        if !inst.op.is_int_binary() && !matches!(inst.op, Trunc | ZExt | SExt | PtrToInt | BitCast) {
            return None;
        }
        let (a, b) = (self.get_expr_at(operands[0], at)?, self.get_expr_at(*operands.last()?, at)?);
        // A constant that is out of range is poison.
        let constant = b.unsigned.as_constant().filter(|&it| Range::of_type(b.width, false).holds(Range::only(it)));
        let flags = NO_WRAP.map(|flag| inst.flags.contains(flag));
        let power = || Some(1i128 << constant.filter(|&by| by < width.into())?);
        let are_natural = a.range.least >= 0 && b.range.least >= 0;
        let algebra = &mut self.algebra;
        let natural = match inst.op {
            BitCast => return Some((*a).clone()),
            Add | Sub | Mul => return self.arithmetic(inst.op, flags, &a, &b, at),
            Shl => {
                let (factor, range) = (Poly::from(power()?), Range::only(power()?));
                return self.arithmetic(
                    Mul,
                    flags,
                    &a,
                    &ScevExpr { signed: factor.clone(), unsigned: factor, range, ..*b },
                    at,
                );
            }
            Or if inst.flags.contains(Flags::DISJOINT) || is_below_alignment(&a.signed, constant) => {
                return self.arithmetic(Add, [true; 2], &a, &b, at);
            }
            Xor if b.signed.as_constant() == Some(-1) => return self.arithmetic(Sub, [true; 2], &b, &a, at),
            Trunc => {
                let readings = [exact_if(flags[0], a.signed.clone()), exact_if(flags[1], a.unsigned.clone())];
                return self.number(width, readings, a.range, at);
            }
            PtrToInt => {
                let address = self.as_number(&a, at).filter(|_| width <= a.width)?;
                let readings = [Err(address.signed), exact_if(width == a.width, address.unsigned)];
                return self.number(width, readings, address.range, at);
            }
            SExt => return self.signed(width, a.signed.clone(), a.range, at),
            ZExt if inst.flags.contains(Flags::NNEG) || are_natural => {
                return self.signed(width, a.signed.clone(), a.range.meet(Range::of_type(a.width, false)), at);
            }
            ZExt => return self.signed(width, a.unsigned.clone(), Range::of_type(a.width, false), at),
            AShr if a.range.least < 0 => {
                let quotient = algebra.exact_quotient(&a.signed, power()?, at)?;
                return self.signed(width, quotient, Range::ALL, at);
            }
            LShr | AShr => algebra.quotient(&a.unsigned, &power()?.into(), at)?,
            UDiv | SDiv if inst.op == UDiv || are_natural => algebra.quotient(&a.unsigned, &b.unsigned, at)?,
            URem | SRem if inst.op == URem || are_natural => algebra.remainder(&a.unsigned, &b.unsigned, at)?,
            // A run of ones keeps the low bits of a quotient.
            And => {
                let unit = 1 << constant.filter(|&mask| mask > 0)?.trailing_zeros();
                let modulus = Some(constant? / unit + 1).filter(|modulus| modulus.count_ones() == 1)?;
                let quotient = algebra.quotient(&a.unsigned, &unit.into(), at)?;
                algebra.remainder(&quotient, &modulus.into(), at)?.times(&unit.into())?
            }
            _ => return None,
        };
        let is_small = a.range.least >= 0 || matches!(inst.op, LShr) && constant > Some(0);
        let range = if is_small { Range::of_type(width, true).meet(Range::of_type(width, false)) } else { Range::ALL };
        self.number(width, [Err(natural.clone()), Ok(natural)], range, at)
    }

    fn signed(&mut self, width: u32, exact: Poly, range: Range, at: BlockId) -> Option<ScevExpr> {
        self.number(width, [Ok(exact.clone()), Err(exact)], range, at)
    }

    /// `add`, `sub` or `mul`, with whether it is `nsw` and `nuw`.
    fn arithmetic(
        &mut self,
        op: Opcode,
        flags: [bool; 2],
        a: &ScevExpr,
        b: &ScevExpr,
        at: BlockId,
    ) -> Option<ScevExpr> {
        let (apply, range): (fn(&Poly, &Poly) -> Option<Poly>, _) = match op {
            Opcode::Add => (Poly::plus, a.range + b.range),
            Opcode::Sub => (Poly::minus, a.range + b.range.negated()),
            _ => (Poly::times, a.range * b.range),
        };
        let signed = apply(&a.signed, &b.signed)?;
        let unsigned = apply(&a.unsigned, &b.unsigned).map_or(Err(signed.clone()), |it| exact_if(flags[1], it));
        self.number(a.width, [exact_if(flags[0], signed), unsigned], range, at)
    }

    fn address(&mut self, gep: crate::Gep, width: u32, at: BlockId) -> Option<ScevExpr> {
        let base = self.get_expr_at(gep.base, at)?;
        let (mut offset, mut range) = (base.signed.clone(), base.range);
        for term in gep_terms(self.view.ctx, &self.view.module.info.data_layout, gep.source, &gep.indices)? {
            let (index, stride) = match term {
                Term::Field(bytes) => (Rc::new(Self::constant(1, 64)), i128::from(bytes)),
                Term::Scaled(index, stride) => (self.get_expr_at(index, at)?, stride.into()),
            };
            offset = offset.plus(&index.signed.times(&stride.into())?)?;
            range = range + index.range * Range::only(stride);
        }
        let is_in_object = base.is_in_object && gep.flags.contains(Flags::INBOUNDS);
        let expr = self.number(width, [exact_if(is_in_object, offset.clone()), Err(offset)], range, at)?;
        Some(ScevExpr { base: base.base, is_in_object, ..expr })
    }

    /// A pointer as an integer. An integer stays as it is.
    pub(crate) fn as_number(&mut self, expr: &ScevExpr, at: BlockId) -> Option<ScevExpr> {
        let Some(base) = expr.base else { return Some(expr.clone()) };
        let space = self.view.ctx.types.address_space(self.view.type_of(base))?;
        let base =
            self.unknown(base).filter(|_| self.view.module.info.data_layout.pointer_bits(space) == expr.width)?;
        let readings =
            [Err(base.signed.plus(&expr.signed)?), exact_if(expr.is_in_object, base.unsigned.plus(&expr.signed)?)];
        self.number(expr.width, readings, Range::ALL, at)
    }

    /// The greater or the lesser of two integers, as an intrinsic or as a `select`.
    fn extreme(&mut self, inst: InstId, at: BlockId) -> Option<ScevExpr> {
        let (body, operands) = (self.view.body, self.view.body.operands(inst));
        let pair = [*operands.get(1)?, *operands.get(2)?];
        let predicate = match body.call(inst) {
            Some(call) => match self.view.ctx.intrinsic_name(call.callee)?.split(|&byte| byte == b'.').next()? {
                b"smax" => IntPredicate::Sgt,
                b"smin" => IntPredicate::Slt,
                b"umax" => IntPredicate::Ugt,
                b"umin" => IntPredicate::Ult,
                _ => return None,
            },
            None => match (body[operands[0].as_inst()?].detail, body.operands(operands[0].as_inst()?)) {
                (Detail::ICmp(IntPredicate::Eq | IntPredicate::Ne), _) => return None,
                (Detail::ICmp(predicate), compared) if compared == pair => predicate,
                (Detail::ICmp(predicate), compared) if compared == [pair[1], pair[0]] => predicate.swapped(),
                _ => return None,
            },
        };
        let (a, b) = (self.get_expr_at(pair[0], at).filter(|a| a.base.is_none())?, self.get_expr_at(pair[1], at)?);
        let (is_max, is_signed) = (predicate.accepts(Ordering::Greater), predicate.is_signed());
        let picked = self.algebra.extreme([&a, &b].map(|it| it.reading(is_signed).clone()), is_max, is_signed, at)?;
        let range = if is_signed { a.range.join(b.range) } else { Range::ALL };
        self.number(a.width, [exact_if(is_signed, picked.clone()), exact_if(!is_signed, picked)], range, at)
    }
}

/// Whether a number's low bits are all 0, as far up as `small` has any.
fn is_below_alignment(number: &Poly, small: Option<i128>) -> bool {
    small
        .is_some_and(|small| small < 1 << 62 && number.divided((small as u64 + 1).next_power_of_two().into()).is_some())
}
