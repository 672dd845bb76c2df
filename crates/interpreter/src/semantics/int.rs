//! The [`rules`] for integers, on known operands.
//!
//! Operands and results are bit patterns: numbers from 0 up to 2^width. A result comes with the reason why it is
//! poison, if it is, and is then what a real machine would give.

use std::marker::PhantomData;

use phiddle_ir::{Flags, IntPredicate, Opcode};

use super::Number;
use super::rules::{self, Domain, Hazard};
use crate::Cause;

/// A result's bits, and why it is poison.
pub type IntResult<N> = (N, Option<Cause>);

/// Words as numbers.
pub struct ConcreteDomain<N>(PhantomData<N>);

/// The one value of [`ConcreteDomain`].
pub const fn numbers<N>() -> ConcreteDomain<N> {
    ConcreteDomain(PhantomData)
}

impl<N> Clone for ConcreteDomain<N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N> Copy for ConcreteDomain<N> {}

/// The exact result of `add`, `sub` or `mul`, with the operands read as signed or not.
#[inline(always)]
fn exact<N: Number>(op: Opcode, width: u32, a: &N, b: &N, is_signed: bool) -> N {
    let (a, b) = (a.clone().read(width, is_signed), b.clone().read(width, is_signed));
    match op {
        Opcode::Add => a + b,
        Opcode::Sub => a - b,
        _ => a.times(b),
    }
}

impl<N: Number> Domain for ConcreteDomain<N> {
    type Word = N;
    type Truth = bool;

    #[inline(always)]
    fn number(self, width: u32, value: i64) -> N {
        N::from(i128::from(value)).wrap(width)
    }

    #[inline(always)]
    fn binary(self, op: Opcode, width: u32, a: &N, b: &N) -> N {
        use Opcode::*;
        let result = match op {
            Add | Sub | Mul => exact(op, width, a, b, false),
            And => return a.clone() & b.clone(),
            Or => return a.clone() | b.clone(),
            Xor => return a.clone() ^ b.clone(),
            Shl | LShr | AShr => {
                let amount = b.clamped();
                let by = if amount < width.into() { amount } else { amount % u64::from(width) } as u32;
                if op == Shl { a.clone() << by } else { a.clone().read(width, op == AShr) >> by }
            }
            _ if b.is_zero() => N::of(0),
            _ => {
                let [a, b] = [a, b].map(|it| it.clone().read(width, matches!(op, SDiv | SRem)));
                if matches!(op, UDiv | SDiv) { a / b } else { a % b }
            }
        };
        result.wrap(width)
    }

    #[inline(always)]
    fn overflows(self, op: Opcode, is_signed: bool, width: u32, a: &N, b: &N) -> bool {
        !exact(op, width, a, b, is_signed).fits(width, is_signed)
    }

    #[inline(always)]
    fn compare(self, predicate: IntPredicate, width: u32, a: &N, b: &N) -> bool {
        let signs_differ = (a.clone() ^ b.clone()).signed(width).is_negative();
        // Where the signs differ, the signed order is the unsigned one turned round.
        let is_greater = (a > b) != (signs_differ & predicate.is_signed());
        predicate.outcomes() >> (u8::from(a == b) + 2 * u8::from(is_greater)) & 1 == 1
    }

    #[inline(always)]
    fn resize(self, from: u32, to: u32, is_signed: bool, a: &N) -> N {
        a.clone().read(from, is_signed).wrap(to)
    }

    #[inline(always)]
    fn select(self, condition: bool, yes: N, no: N) -> N {
        if condition { yes } else { no }
    }

    #[inline(always)]
    fn both(self, a: bool, b: bool) -> bool {
        a && b
    }

    fn count_ones(self, _: u32, a: &N) -> N {
        N::of(a.limbs().map(|limb| u64::from(limb.count_ones())).sum())
    }

    fn reverse(self, unit: u32, width: u32, a: &N) -> N {
        let mut limbs: Vec<u64> = a.limbs().chain(std::iter::repeat(0)).take(width.div_ceil(64) as usize).collect();
        limbs.iter_mut().for_each(|limb| *limb = if unit == 8 { limb.swap_bytes() } else { limb.reverse_bits() });
        N::from_limbs(limbs.into_iter().rev()) >> (width.next_multiple_of(64) - width)
    }
}

/// Keeps the first reason for poison, and the first for undefined behaviour.
#[derive(Default)]
pub(super) struct HazardCollector {
    pub poison: Option<Cause>,
    undefined: Option<&'static str>,
}

impl HazardCollector {
    #[inline(always)]
    pub(super) fn note(&mut self, happens: bool, hazard: Hazard) {
        match hazard {
            Hazard::Poison(cause) => self.poison = self.poison.or(happens.then_some(cause)),
            Hazard::Undefined(what) => self.undefined = self.undefined.or(happens.then_some(what)),
        }
    }
}

/// A binary operation, or else what makes it undefined behaviour.
#[inline(always)]
pub fn binary<N: Number>(op: Opcode, flags: Flags, width: u32, a: N, b: N) -> Result<IntResult<N>, &'static str> {
    let mut mishaps = HazardCollector::default();
    let result = rules::binary(numbers(), op, flags, width, [&a, &b], &mut |happens, what| mishaps.note(happens, what));
    mishaps.undefined.map_or(Ok((result, mishaps.poison)), Err)
}

/// `icmp`.
#[inline(always)]
pub fn compare<N: Number>(predicate: IntPredicate, flags: Flags, width: u32, a: N, b: N) -> IntResult<bool> {
    let mut mishaps = HazardCollector::default();
    (
        rules::compare(numbers(), predicate, flags, width, [&a, &b], &mut |happens, what| mishaps.note(happens, what)),
        mishaps.poison,
    )
}

/// A cast between integers or pointers.
#[inline(always)]
pub fn resize<N: Number>(op: Opcode, flags: Flags, from: u32, to: u32, a: N) -> IntResult<N> {
    let mut mishaps = HazardCollector::default();
    (
        rules::resize(numbers(), op, flags, [from, to], &a, &mut |happens, what| mishaps.note(happens, what)),
        mishaps.poison,
    )
}
