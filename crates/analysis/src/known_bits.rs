//! Known bits: which bits of an integer are the same in every run, from the few instructions that feed it.

use phiddle_ir::{InstId, Opcode, Value};

use crate::FunctionView;

/// How many instructions back to look.
const DEPTH: u32 = 4;

/// The known bits of each lane of an integer of at most 64 bits.
#[derive(Clone, Copy)]
pub struct KnownBits {
    width: u32,
    zeros: u64,
    /// The bits that are known to be 1.
    pub ones: u64,
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn signed(bits: u64, width: u32) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

impl KnownBits {
    /// Its greatest value as an unsigned number. The least is `ones`.
    pub fn max_value(self) -> u64 {
        !self.zeros & mask(self.width)
    }

    /// Its value, if all its bits are known.
    pub fn as_constant(self) -> Option<i64> {
        (self.max_value() == self.ones).then(|| signed(self.ones, self.width))
    }

    /// Its least and its greatest value.
    fn bounds(self, is_signed: bool) -> [i128; 2] {
        let open_sign = (self.max_value() ^ self.ones) & 1 << (self.width - 1);
        match is_signed {
            true => [self.ones | open_sign, self.max_value() & !open_sign].map(|bits| signed(bits, self.width).into()),
            false => [self.ones, self.max_value()].map(i128::from),
        }
    }

    /// Whether some bit is sure to differ.
    pub fn differs_from(self, other: KnownBits) -> bool {
        self.zeros & other.ones | self.ones & other.zeros != 0
    }
}

/// Computes known bits in one function.
pub struct KnownBitsQuery<'a, F> {
    /// The function.
    pub view: FunctionView<'a>,
    /// Maps each operand to its current value, for a caller that has pending replacements.
    pub resolve: F,
}

impl<F: Fn(Value) -> Value> KnownBitsQuery<'_, F> {
    fn get_operand(&self, inst: InstId, index: usize) -> Value {
        (self.resolve)(self.view.body.operands(inst)[index])
    }

    /// The known bits of `value`, if it is an integer of at most 64 bits or a vector of those.
    pub fn compute(&self, value: Value) -> Option<KnownBits> {
        self.compute_with_depth(value, DEPTH)
    }

    /// The least and the greatest value of an integer.
    pub fn compute_bounds(&self, value: Value, is_signed: bool) -> Option<[i128; 2]> {
        match value.as_inst().filter(|&inst| is_signed && self.view.body[inst].op == Opcode::SExt) {
            Some(sext) => Some(self.compute(self.get_operand(sext, 0))?.bounds(true)),
            None => Some(self.compute(value)?.bounds(is_signed)),
        }
    }

    fn compute_with_depth(&self, value: Value, depth: u32) -> Option<KnownBits> {
        let width = self.view.get_lane_width(value).filter(|&width| width <= 64)?;
        let (zeros, ones) = match self.view.get_splat_int(value) {
            Some(constant) => (!constant as u64, constant as u64),
            None => depth.checked_sub(1).and_then(|depth| self.compute_for_inst(value, width, depth)).unwrap_or((0, 0)),
        };
        Some(KnownBits { width, zeros: zeros & mask(width), ones: ones & mask(width) })
    }

    /// The zeros and the ones of an instruction's result.
    fn compute_for_inst(&self, value: Value, width: u32, depth: u32) -> Option<(u64, u64)> {
        let inst = value.as_inst()?;
        let of = |index| self.compute_with_depth(self.get_operand(inst, index), depth);
        let amount = || self.view.get_splat_int(self.get_operand(inst, 1)).filter(|by| (0..width.into()).contains(by));
        let above = |max_value: u64| !u64::MAX.checked_shr(max_value.leading_zeros()).unwrap_or(0);
        Some(match self.view.body[inst].op {
            Opcode::Trunc => of(0).map(|x| (x.zeros, x.ones))?,
            Opcode::ZExt => of(0).map(|x| (!x.max_value(), x.ones))?,
            Opcode::SExt => of(0).map(|x| (signed(x.zeros, x.width) as u64, signed(x.ones, x.width) as u64))?,
            Opcode::And => of(0).zip(of(1)).map(|(x, y)| (x.zeros | y.zeros, x.ones & y.ones))?,
            Opcode::Or => of(0).zip(of(1)).map(|(x, y)| (x.zeros & y.zeros, x.ones | y.ones))?,
            Opcode::Select => of(1).zip(of(2)).map(|(x, y)| (x.zeros & y.zeros, x.ones & y.ones))?,
            Opcode::Shl => amount().zip(of(0)).map(|(by, x)| (!(x.max_value() << by), x.ones << by))?,
            Opcode::LShr => amount().zip(of(0)).map(|(by, x)| (!(x.max_value() >> by), x.ones >> by))?,
            Opcode::AShr => {
                let (by, x) = (amount()?, of(0)?);
                ((signed(x.zeros, width) >> by) as u64, (signed(x.ones, width) >> by) as u64)
            }
            Opcode::UDiv => (above(of(0)?.max_value()), 0),
            Opcode::URem => (above(of(1)?.max_value().saturating_sub(1)), 0),
            _ => return None,
        })
    }
}
