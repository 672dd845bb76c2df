//! Intervals of integers, whose ends may be infinite.

use std::ops::{Add, Mul};

/// An end at or beyond this is no end. It lies far outside all 64-bit numbers.
pub const INFINITY: i128 = 1 << 120;

/// The integers from `least` to `most`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The least member.
    pub least: i128,
    /// The greatest member.
    pub most: i128,
}

impl Range {
    pub(crate) const ALL: Range = Range { least: -INFINITY, most: INFINITY };

    /// An end that is too far out is moved in the safe direction.
    pub(crate) fn new(least: i128, most: i128) -> Range {
        Range { least: least.clamp(-INFINITY, INFINITY - 1), most: most.clamp(1 - INFINITY, INFINITY) }
    }

    pub(crate) fn only(number: i128) -> Range {
        Range::new(number, number)
    }

    /// The values of an integer type.
    pub fn of_type(width: u32, is_signed: bool) -> Range {
        let least = if is_signed { -1 << (width - 1) } else { 0 };
        Range { least, most: least + (1 << width) - 1 }
    }

    /// The number in this range, which is that of a type, with the same low bits as `number`.
    pub fn wrap(self, number: i128) -> i128 {
        (number.wrapping_sub(self.least) & (self.most - self.least)) + self.least
    }

    pub(crate) fn holds(self, other: Range) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    pub(crate) fn is_empty(self) -> bool {
        self.least > self.most
    }

    pub(crate) fn meet(self, other: Range) -> Range {
        Range { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    pub(crate) fn join(self, other: Range) -> Range {
        Range { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub(crate) fn negated(self) -> Range {
        Range { least: -self.most, most: -self.least }
    }

    /// The whole numbers whose product with `factor` is in this range.
    pub(crate) fn over(self, factor: i128) -> Range {
        let end = |end: i128| if end >= INFINITY { end } else { end.div_euclid(factor) };
        match factor {
            0 if self.holds(Range::only(0)) => Range::ALL,
            0 => Range { least: 1, most: 0 },
            ..0 => self.negated().over(-factor),
            _ => Range { least: -end(-self.least), most: end(self.most) },
        }
    }
}

impl Add for Range {
    type Output = Range;

    fn add(self, other: Range) -> Range {
        let sum = |a: i128, b: i128| if a.max(b) >= INFINITY { INFINITY } else { a + b };
        Range::new(-sum(-self.least, -other.least), sum(self.most, other.most))
    }
}

impl Mul for Range {
    type Output = Range;

    fn mul(self, other: Range) -> Range {
        let [a, b] = [self.least, self.most].map(|own| [other.least, other.most].map(|end| own.saturating_mul(end)));
        Range::new(a[0].min(a[1]).min(b[0]).min(b[1]), a[0].max(a[1]).max(b[0]).max(b[1]))
    }
}
