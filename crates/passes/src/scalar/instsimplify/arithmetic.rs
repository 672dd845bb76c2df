//! The identities of the binary operations.

use phiddle_interpreter::semantics::float;
use phiddle_ir::{ConstKind, Flags, FloatKind, InstId, Opcode, Type, Value};
use phiddle_transform::has_default_fp_environment;

use super::{Answer, Found, Peephole, equals, is};

impl Peephole<'_> {
    pub(super) fn arithmetic(&self, inst: InstId) -> Found {
        let (op, a, b) = (self.scope.body[inst].op, self.operand(inst, 0), self.operand(inst, 1));
        let found = self.ordered(op, a, b).or_else(|| op.is_commutative().then(|| self.ordered(op, b, a))?);
        found.or_else(|| self.by_bits(inst, op, a, b))
    }

    /// The identities of `x op y`, with the operands in this order.
    fn ordered(&self, op: Opcode, x: Value, y: Value) -> Found {
        use Opcode::*;
        let (width, none) = (self.scope.get_lane_width(x)?, Flags::NONE);
        // In one bit, 1 and -1 are the same number.
        let is_one = self.int(y) == Some(if width == 1 { -1 } else { 1 });
        let is_not_x = self.beside(y, Xor, none, x).and_then(|other| self.int(other)) == Some(-1);
        let undone = |inner, flags| self.made_by(x, inner, flags).filter(|operands| operands[1] == y).map(|it| it[0]);
        let factor = |flags| self.beside(x, Mul, flags, y);
        let no_wrap = if matches!(op, SDiv | SRem | AShr) { Flags::NSW } else { Flags::NUW };
        match (op, self.int(x), self.int(y)) {
            (Add, _, Some(0)) => is(x, "`x + 0 = x`"),
            (Add, ..) if is_not_x => equals(-1, "`x + ~x = -1`"),
            (Add, ..) if let Some(z) = undone(Sub, none) => is(z, "`(x - y) + y = x`"),
            (Sub, _, Some(0)) => is(x, "`x - 0 = x`"),
            (Sub, ..) if x == y => equals(0, "`x - x = 0`"),
            (Sub, ..) if let Some(z) = self.beside(x, Add, none, y) => is(z, "`(x + y) - y = x`"),
            (Sub, ..) if let Some([_, z]) = self.made_by(y, Sub, none).filter(|it| it[0] == x) => {
                is(z, "`x - (x - y) = y`")
            }
            (Mul, _, Some(0)) => equals(0, "`x * 0 = 0`"),
            (Mul, ..) if is_one => is(x, "`x * 1 = x`"),
            (Mul, ..) if let Some(z) = undone(UDiv, Flags::EXACT).or(undone(SDiv, Flags::EXACT)) => {
                is(z, "`(x / y) * y = x` if the division is `exact`")
            }

            // The division is left in place, so that running it still shows the mistake.
            (UDiv | SDiv | URem | SRem, _, Some(0)) => None,
            (UDiv | SDiv | URem | SRem, Some(0), _) => equals(0, "`0 / x` and `0 % x` are 0"),
            (UDiv | SDiv, ..) if is_one => is(x, "`x / 1 = x`"),
            (UDiv | SDiv, ..) if x == y => equals(1, "`x / x = 1`, since dividing by 0 is undefined"),
            (UDiv | SDiv, ..) if let Some(z) = factor(no_wrap) => is(z, "`(x * y) / y = x` if the product cannot wrap"),
            (URem | SRem, ..) if is_one => equals(0, "`x % 1 = 0`"),
            (SRem, _, Some(-1)) => equals(0, "`x % -1 = 0`"),
            (URem | SRem, ..) if x == y => equals(0, "`x % x = 0`"),
            (URem | SRem, ..) if factor(no_wrap).is_some() => equals(0, "`(x * y) % y = 0` if the product cannot wrap"),
            (URem | SRem, ..) if undone(op, none).is_some() => is(x, "`(x % y) % y = x % y`"),

            (Shl | LShr | AShr, _, Some(0)) => is(x, "a shift by 0 changes nothing"),
            (Shl | LShr | AShr, _, Some(by)) if by as u64 >= width.into() => {
                Some((Answer::Poison, "it shifts by the width of the type, or more"))
            }
            (Shl | LShr | AShr, Some(0), _) => equals(0, "0 stays 0 however it is shifted"),
            (AShr, Some(-1), _) => equals(-1, "-1 stays -1 in an arithmetic shift"),
            (Shl, ..) if let Some(z) = undone(LShr, Flags::EXACT).or(undone(AShr, Flags::EXACT)) => {
                is(z, "`(x >> y) << y = x` if the first shift is `exact`")
            }
            (LShr | AShr, ..) if let Some(z) = undone(Shl, no_wrap) => is(z, "`(x << y) >> y = x` if no bit is lost"),

            (And, _, Some(0)) => equals(0, "`x & 0 = 0`"),
            (And, _, Some(-1)) => is(x, "`x & -1 = x`"),
            (And, ..) if x == y => is(x, "`x & x = x`"),
            (And, ..) if is_not_x => equals(0, "`x & ~x = 0`"),
            (And, ..) if self.beside(y, Or, none, x).is_some() => is(x, "`x & (x | y) = x`"),
            (And, ..) if self.beside(y, And, none, x).is_some() => is(y, "`x & (x & y) = x & y`"),
            (Or, _, Some(0)) => is(x, "`x | 0 = x`"),
            (Or, _, Some(-1)) => equals(-1, "`x | -1 = -1`"),
            (Or, ..) if x == y => is(x, "`x | x = x`"),
            (Or, ..) if is_not_x => equals(-1, "`x | ~x = -1`"),
            (Or, ..) if self.beside(y, And, none, x).is_some() => is(x, "`x | (x & y) = x`"),
            (Or, ..) if self.beside(y, Or, none, x).is_some() => is(y, "`x | (x | y) = x | y`"),
            (Xor, _, Some(0)) => is(x, "`x ^ 0 = x`"),
            (Xor, ..) if x == y => equals(0, "`x ^ x = 0`"),
            (Xor, ..) if let Some(z) = self.beside(x, Xor, none, y) => is(z, "`(x ^ y) ^ y = x`"),
            _ => None,
        }
    }

    /// What follows from the bits that are known.
    fn by_bits(&self, inst: InstId, op: Opcode, a: Value, b: Value) -> Found {
        if !matches!(op, Opcode::And | Opcode::Or | Opcode::Shl | Opcode::LShr | Opcode::UDiv | Opcode::URem) {
            return None;
        }
        let (x, y) = (self.known_bits().compute(a)?, self.known_bits().compute(b)?);
        if let Some(number) = self.known_bits().compute(inst.into())?.as_constant() {
            return equals(number, "every bit of it is known");
        }
        [(a, x, y), (b, y, x)].into_iter().find_map(|(value, own, other)| match op {
            Opcode::And if own.max_value() & !other.ones == 0 => {
                is(value, "the mask clears only bits that are already 0")
            }
            Opcode::Or if other.max_value() & !own.ones == 0 => is(value, "it sets only bits that are already 1"),
            Opcode::URem if x.max_value() < y.ones => is(a, "`x % y = x` if `x < y`"),
            Opcode::UDiv if x.max_value() < y.ones => equals(0, "`x / y = 0` if `x < y`"),
            _ => None,
        })
    }

    /// Few identities survive rounding, NaN and the two zeros: `x + 0.0` is not `x` if `x` is -0.0.
    pub(super) fn floating(&self, id: InstId) -> Found {
        let (inst, types) = (&self.scope.body[id], &self.scope.ctx.types);
        let Type::Float(kind) = types[types.scalar(inst.ty)] else { return None };
        let number = |value| match self.scope.get_splat(value)? {
            ConstKind::Float([low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            kind => (kind == ConstKind::Zero).then_some(0),
        };
        let (a, b, flags) = (self.operand(id, 0), self.operand(id, 1), inst.flags);
        let ordered = |x, y| {
            let bits =
                number(y).filter(|_| kind != FloatKind::DoubleDouble && has_default_fp_environment(self.scope))?;
            let (is_zero, is_one) = (bits & !float::sign(kind) == 0, bits == float::from_f64(kind, 1.0));
            match inst.op {
                Opcode::FAdd if bits == float::sign(kind) => is(x, "`x + -0.0 = x`"),
                Opcode::FSub if bits == 0 => is(x, "`x - 0.0 = x`"),
                Opcode::FAdd | Opcode::FSub if is_zero && flags.contains(Flags::NSZ) => {
                    is(x, "`x + 0.0 = x` if the sign of zero does not matter (`nsz`)")
                }
                Opcode::FMul if is_one => is(x, "`x * 1.0 = x`"),
                Opcode::FDiv if is_one => is(x, "`x / 1.0 = x`"),
                Opcode::FMul if is_zero && flags.contains(Flags::NNAN | Flags::NSZ) => {
                    equals(0, "`x * 0.0 = 0.0` with `nnan` and `nsz`")
                }
                _ => None,
            }
        };
        if inst.op == Opcode::FSub && a == b && flags.contains(Flags::NNAN) {
            return equals(0, "`x - x = 0.0` with `nnan`");
        }
        ordered(a, b).or_else(|| inst.op.is_commutative().then(|| ordered(b, a))?)
    }
}
