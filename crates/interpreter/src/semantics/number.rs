//! Mathematical integers. The rules are written once over [`Number`]: `i128` holds all that operands of up to 64 bits
//! give rise to, and `BigInt` serves the rest.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Not, Rem, Shl, Shr, Sub};

use num_bigint::{BigInt, Sign};

use crate::value::{mask, worst};
use crate::{Origin, Scalar};

/// An integer that is large enough for the exact result of any operation on its lanes.
pub trait Number:
    Clone
    + Ord
    + From<u64>
    + From<i128>
    + TryInto<u64>
    + TryInto<i128>
    + TryInto<u128>
    + Not<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// Its lowest `width` bits.
    fn wrap(self, width: u32) -> Self;
    /// What those bits, with nothing above them, are in two's complement.
    fn signed(self, width: u32) -> Self;
    /// The product. It need be exact only where it fits 128 bits with a sign; otherwise it is negative.
    fn times(self, other: Self) -> Self;
    /// A number from its words, lowest first.
    fn from_limbs(limbs: impl Iterator<Item = u64>) -> Self;
    /// The words of a number that is not negative, lowest first. Zeros may be left off the end.
    fn limbs(&self) -> impl Iterator<Item = u64>;

    /// A small number.
    #[inline(always)]
    fn of(small: u64) -> Self {
        small.into()
    }

    /// Whether it is zero.
    #[inline(always)]
    fn is_zero(&self) -> bool {
        *self == Self::of(0)
    }

    /// Whether it is below zero.
    #[inline(always)]
    fn is_negative(&self) -> bool {
        *self < Self::of(0)
    }

    /// All of `width` bits set.
    #[inline(always)]
    fn ones(width: u32) -> Self {
        (!Self::of(0)).wrap(width)
    }

    /// Its value, or `u64::MAX` if that is less.
    #[inline(always)]
    fn clamped(&self) -> u64 {
        self.clone().try_into().unwrap_or(u64::MAX)
    }

    /// Whether an integer of `width` bits, read as signed or not, can hold it.
    #[inline(always)]
    fn fits(&self, width: u32, is_signed: bool) -> bool {
        self.clone().wrap(width).read(width, is_signed) == *self
    }

    /// Its bits, read as signed or not.
    #[inline(always)]
    fn read(self, width: u32, is_signed: bool) -> Self {
        if is_signed { self.signed(width) } else { self }
    }
}

impl Number for i128 {
    #[inline(always)]
    fn wrap(self, width: u32) -> Self {
        (self as u64 & u64::MAX >> (64 - width)).into()
    }

    #[inline(always)]
    fn signed(self, width: u32) -> Self {
        ((self as i64) << (64 - width) >> (64 - width)).into()
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }

    fn from_limbs(mut limbs: impl Iterator<Item = u64>) -> Self {
        limbs.next().unwrap_or(0).into()
    }

    fn limbs(&self) -> impl Iterator<Item = u64> {
        std::iter::once(*self as u64)
    }
}

impl Number for BigInt {
    fn wrap(self, width: u32) -> Self {
        self & ((Self::of(1) << width) - 1)
    }

    fn signed(self, width: u32) -> Self {
        if self.bit(u64::from(width) - 1) { self - (Self::of(1) << width) } else { self }
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn from_limbs(limbs: impl Iterator<Item = u64>) -> Self {
        Self::from_bytes_le(Sign::Plus, &limbs.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }

    fn limbs(&self) -> impl Iterator<Item = u64> {
        self.iter_u64_digits()
    }
}

/// One lane of a value, with its bits as a number that is not negative.
#[derive(Clone)]
pub(crate) struct Lane<N> {
    pub bits: N,
    pub unknown: N,
    /// Where the unknown bits came from, if there are any.
    pub taint: Option<Origin>,
}

impl<N: Number> Lane<N> {
    pub fn new(bits: N, unknown: N, taint: Option<Origin>) -> Self {
        Self { bits, taint: taint.filter(|_| !unknown.is_zero()), unknown }
    }

    /// A lane that is wholly unknown if it has a taint, and else wholly known.
    pub fn tainted(bits: N, width: u32, taint: Option<Origin>) -> Self {
        Self { bits, unknown: if taint.is_some() { N::ones(width) } else { N::of(0) }, taint }
    }

    /// The lane at `index` among lanes of this width.
    pub fn read(scalars: &[Scalar], width: u32, index: usize) -> Self {
        let limbs = width.div_ceil(64) as usize;
        let own = scalars[index * limbs..][..limbs].iter();
        let (bits, unknown) = (own.clone().map(|limb| limb.bits), own.clone().map(|limb| limb.unknown));
        Self { bits: N::from_limbs(bits), unknown: N::from_limbs(unknown), taint: worst(own.map(|limb| limb.taint())) }
    }

    pub fn write(&self, width: u32, out: &mut Vec<Scalar>) {
        let (mut bits, mut unknown, origin) = (self.bits.limbs(), self.unknown.limbs(), self.taint.unwrap_or_default());
        for done in (0..width).step_by(64) {
            let [bits, unknown] = [bits.next(), unknown.next()].map(|limb| limb.unwrap_or(0) & mask(width - done));
            out.push(Scalar { bits, unknown, origin });
        }
    }
}
