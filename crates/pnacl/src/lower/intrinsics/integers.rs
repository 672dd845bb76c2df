//! The intrinsics on integers, for any width (Warren, "Hacker's Delight", chapters 2 and 5).

use num_bigint::BigInt;
use phiddle_ir::IntPredicate::{self, Eq, Ne, Sgt, Slt, Ugt, Ult};
use phiddle_ir::{Opcode, TypeId, Value};
use phiddle_transform::Builder;

use super::scalar;

pub(super) const KNOWN: &str = "smax smin umax umin abs scmp ucmp fshl fshr bswap bitreverse ctpop ctlz cttz \
    sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow \
    sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat";

pub(super) fn expand(b: &mut Builder, stem: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    let (x, bits, is_signed) = (args[0], b.bits(args[0]), stem.starts_with('s'));
    let [less, greater]: [IntPredicate; 2] = if is_signed { [Slt, Sgt] } else { [Ult, Ugt] };
    Some(match (&stem[1..], args) {
        ("max" | "min", &[_, y]) => {
            let wins = b.compare(if stem.ends_with("max") { greater } else { less }, x, y);
            b.select(wins, x, y)
        }
        ("cmp", &[_, y]) => {
            let [above, below] =
                [greater, less].map(|predicate| b.compare(predicate, x, y)).map(|it| b.resize(it, ty, false));
            b.binary(Opcode::Sub, above, below)
        }
        (name, &[_, y]) if name.ends_with(".with.overflow") => {
            let members = checked(b, Opcode::from_name(&name.as_bytes()[..3])?, is_signed, x, y);
            b.assemble(ty, &members)
        }
        (name, &[_, y]) if name.ends_with(".sat") => {
            let op = Opcode::from_name(&name.as_bytes()[..3])?;
            let [result, overflows] = checked(b, op, is_signed, x, y);
            // Whatever the signed operation, it can overflow only away from 0 on the side of `x`.
            let limit = match is_signed {
                true => {
                    let sign = b.with(Opcode::AShr, x, bits - 1);
                    b.with(Opcode::Xor, sign, (BigInt::from(1) << (bits - 1)) - 1)
                }
                false => b.like(x, if op == Opcode::Sub { 0 } else { -1 }),
            };
            b.select(overflows, limit, result)
        }
        _ => match stem {
            "abs" => {
                let (is_negative, zero) = (b.compare_with(Slt, x, 0), b.like(x, 0));
                let negated = b.binary(Opcode::Sub, zero, x);
                b.select(is_negative, negated, x)
            }
            "fshl" | "fshr" => funnel(b, stem == "fshl", args),
            "bswap" | "bitreverse" => reversed(b, x, if stem == "bswap" { 8 } else { 1 }),
            "ctpop" | "ctlz" | "cttz" => count(b, stem, x)?,
            _ => return None,
        },
    })
}

/// The wrapped result, and whether it overflowed.
fn checked(b: &mut Builder, op: Opcode, is_signed: bool, x: Value, y: Value) -> [Value; 2] {
    let result = b.binary(op, x, y);
    let overflows = match (op, is_signed) {
        (Opcode::Add, false) => b.compare(Ult, result, x),
        (Opcode::Sub, false) => b.compare(Ult, x, y),
        (Opcode::Add | Opcode::Sub, true) => {
            let (fell, is_negative) =
                (b.compare(if op == Opcode::Add { Slt } else { Sgt }, result, x), b.compare_with(Slt, y, 0));
            b.binary(Opcode::Xor, fell, is_negative)
        }
        (Opcode::Shl, _) => {
            let back = b.binary(if is_signed { Opcode::AShr } else { Opcode::LShr }, result, y);
            b.compare(Ne, back, x)
        }
        _ => {
            let wide = b.int_type(2 * b.bits(x));
            let [x, y, wrapped] = [x, y, result].map(|value| b.resize(value, wide, is_signed));
            let exact = b.binary(op, x, y);
            b.compare(Ne, exact, wrapped)
        }
    };
    [result, overflows]
}

fn funnel(b: &mut Builder, is_left: bool, args: &[Value]) -> Value {
    let (bits, unmoved) = (b.bits(args[0]), args[usize::from(!is_left)]);
    let known = b.ctx.as_unsigned(args[2]).map(|amount| amount % u64::from(bits));
    if known == Some(0) || bits == 1 {
        return unmoved;
    }
    let (own, other) = match known {
        Some(amount) => (b.like(args[2], amount), b.like(args[2], u64::from(bits) - amount)),
        None => {
            let own = if bits.is_power_of_two() {
                b.with(Opcode::And, args[2], bits - 1)
            } else {
                b.with(Opcode::URem, args[2], bits)
            };
            let width = b.like(own, bits);
            (own, b.binary(Opcode::Sub, width, own))
        }
    };
    let (left, right) = if is_left { (own, other) } else { (other, own) };
    let halves = [b.binary(Opcode::Shl, args[0], left), b.binary(Opcode::LShr, args[1], right)];
    let joined = b.binary(Opcode::Or, halves[0], halves[1]);
    // With an amount of 0, the other half is shifted by the whole width.
    let is_still = known.is_none().then(|| b.compare_with(Eq, own, 0));
    is_still.map_or(joined, |is_still| b.select(is_still, unmoved, joined))
}

/// Swaps halves, then quarters, and so on down to `unit` bits.
fn reversed(b: &mut Builder, x: Value, unit: u32) -> Value {
    let (bits, ty) = (b.bits(x), b.type_of(x));
    let (full, mut step) = (bits.next_power_of_two(), unit);
    let wide = b.int_type(full);
    let mut value = b.resize(x, wide, false);
    while step < full {
        let mask = ((BigInt::from(1) << full) - 1) / ((BigInt::from(1) << step) + 1);
        let (low, high) = (b.with(Opcode::And, value, BigInt::clone(&mask)), b.with(Opcode::LShr, value, step));
        let (raised, lowered) = (b.with(Opcode::Shl, low, step), b.with(Opcode::And, high, mask));
        (value, step) = (b.binary(Opcode::Or, raised, lowered), 2 * step);
    }
    let value = b.with(Opcode::LShr, value, full - bits);
    b.resize(value, ty, false)
}

/// A narrow integer is counted in a wider one, and a wide one in two halves.
fn count(b: &mut Builder, stem: &str, x: Value) -> Option<Value> {
    let (bits, ty, never_poison) = (b.bits(x), b.type_of(x), b.zero(TypeId::I1));
    let inner = |b: &mut Builder, value: Value| {
        let counted = scalar(b, stem, b.type_of(value), &[value, never_poison][..if stem == "ctpop" { 1 } else { 2 }])?;
        Some(b.resize(counted, ty, false))
    };
    if bits < 64 {
        let wide = b.resize(x, if bits < 32 { TypeId::I32 } else { TypeId::I64 }, false);
        let marked = if stem == "cttz" { b.with(Opcode::Or, wide, 1u64 << bits) } else { wide };
        let counted = inner(b, marked)?;
        return Some(b.with(Opcode::Sub, counted, if stem == "ctlz" { b.bits(wide) - bits } else { 0 }));
    }
    let (rest, upper) = (b.int_type(bits - 64), b.with(Opcode::LShr, x, 64));
    let mut halves = [b.resize(x, TypeId::I64, false), b.resize(upper, rest, false)];
    halves.rotate_left(usize::from(stem == "ctlz"));
    let (first, second) = (inner(b, halves[0])?, inner(b, halves[1])?);
    let both = b.binary(Opcode::Add, first, second);
    let goes_on = (stem != "ctpop").then(|| b.compare_with(Eq, halves[0], 0));
    Some(goes_on.map_or(both, |goes_on| b.select(goes_on, both, first)))
}
