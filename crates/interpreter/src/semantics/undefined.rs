//! Which bits of a result are undefined, when some of the operands' are.
//!
//! Compilers mask and merge undefined bits on purpose, as for bit-fields and padding, so these are followed one by one.

use phiddle_ir::{Flags, IntPredicate, Opcode};

use super::number::Lane;
use super::{Number, int};

/// The least unsigned value that `lane` can have.
fn get_min<N: Number>(lane: &Lane<N>) -> N {
    lane.bits.clone() & !lane.unknown.clone()
}

/// `bits`, with every bit below its highest set too.
fn fill_below<N: Number>(bits: N, width: u32) -> N {
    (0..=width.ilog2()).fold(bits, |bits, step| bits.clone() | (bits >> (1 << step)))
}

/// The bits that vary among the numbers from `least` to `greatest`.
fn get_differing<N: Number>(least: N, greatest: N, width: u32) -> N {
    fill_below(least ^ greatest, width)
}

/// The unknown bits of the integer intrinsic `name`, whose result has `width` bits.
pub(super) fn intrinsic<N: Number>(name: &str, width: u32, operands: &[Lane<N>]) -> N {
    let get_max = |lane: &Lane<N>| lane.bits.clone() | lane.unknown.clone();
    match (name, operands) {
        ("umin", [a, b]) => get_differing(get_min(a).min(get_min(b)), get_max(a).min(get_max(b)), width),
        ("umax", [a, b]) => get_differing(get_min(a).max(get_min(b)), get_max(a).max(get_max(b)), width),
        ("ctpop" | "ctlz" | "cttz", _) => fill_below(N::of(width.into()), width).wrap(width),
        (_, [a, b]) if let Some(op) = Opcode::from_name(name.as_bytes()) => binary(op, width, a, b),
        _ => N::ones(width),
    }
}

/// The unknown bits of a binary operation.
pub(super) fn binary<N: Number>(op: Opcode, width: u32, a: &Lane<N>, b: &Lane<N>) -> N {
    let either = a.unknown.clone() | b.unknown.clone();
    let may_be_one = |lane: &Lane<N>| lane.bits.clone() | lane.unknown.clone();
    let may_be_zero = |lane: &Lane<N>| !lane.bits.clone() | lane.unknown.clone();
    match op {
        Opcode::Xor => either,
        Opcode::And => either & may_be_one(a) & may_be_one(b),
        Opcode::Or => either & may_be_zero(a) & may_be_zero(b),
        Opcode::Mul if may_be_one(a).is_zero() || may_be_one(b).is_zero() => N::of(0),
        // A carry is known wherever it is the same for the least and the greatest operands.
        Opcode::Add => (either | ((get_min(a) + get_min(b)) ^ (may_be_one(a) + may_be_one(b)))).wrap(width),
        Opcode::Sub => (either | ((get_min(a) - may_be_one(b)) ^ (may_be_one(a) - get_min(b)))).wrap(width),
        Opcode::Mul => {
            let greatest = Some(may_be_one(a).times(may_be_one(b))).filter(|product| product.fits(width, false));
            // An unknown bit affects only the bits from its own position plus the other factor's trailing zeros upwards.
            let lowest_bit = |bits: N| bits.clone() & (N::of(0) - bits);
            let affected = |a: &Lane<N>, b| lowest_bit(a.unknown.clone()).times(lowest_bit(may_be_one(b)));
            let lowest = affected(a, b) | affected(b, a);
            (lowest.clone() | (N::of(0) - lowest)) & greatest.map_or(N::ones(width), |it| fill_below(it, width))
        }
        Opcode::UDiv if !get_min(b).is_zero() => {
            get_differing(get_min(a) / may_be_one(b), may_be_one(a) / get_min(b), width)
        }
        Opcode::URem if !get_min(b).is_zero() => fill_below(may_be_one(a).min(may_be_one(b) - N::of(1)), width),
        Opcode::Shl | Opcode::LShr | Opcode::AShr if may_be_one(a).is_zero() && may_be_one(b) < N::of(width.into()) => {
            N::of(0)
        }
        Opcode::Shl | Opcode::LShr | Opcode::AShr if b.unknown.is_zero() => {
            int::binary(op, Flags::NONE, width, either, b.bits.clone()).map_or(N::ones(width), |shifted| shifted.0)
        }
        _ => N::ones(width),
    }
}

/// Whether a comparison comes out the same whatever the unknown bits are.
pub(super) fn is_decided<N: Number>(predicate: IntPredicate, width: u32, a: &Lane<N>, b: &Lane<N>) -> bool {
    if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
        return !((a.bits.clone() ^ b.bits.clone()) & !(a.unknown.clone() | b.unknown.clone())).is_zero();
    }
    let sign = if predicate.is_signed() { N::of(1) << (width - 1) } else { N::of(0) };
    let least = |lane: &Lane<N>| (lane.bits.clone() & !lane.unknown.clone()) | (lane.unknown.clone() & sign.clone());
    let most = |lane: &Lane<N>| least(lane) ^ lane.unknown.clone();
    let holds = |a, b| int::compare(predicate, Flags::NONE, width, a, b).0;
    holds(least(a), most(b)) == holds(most(a), least(b))
}
