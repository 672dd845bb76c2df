//! What the integer instructions and intrinsics mean (LangRef, "Binary Operations", "Conversion Operations", "icmp" and
//! "Intrinsic Functions"), over any kind of word. The interpreter applies these rules to numbers, and the checker
//! applies the same rules to formulas.

use phiddle_ir::IntPredicate::{self, Eq, Ne, Sgt, Slt, Uge, Ugt, Ult};
use phiddle_ir::{Flags, Opcode};

use crate::Cause;

/// Words of any width, and what a machine can do with them. Nothing here fails or knows of poison.
pub trait Domain: Copy {
    /// A pattern of bits. Its width is given beside it.
    type Word: Clone;
    /// Yes or no.
    type Truth;

    /// The low bits of a number.
    fn number(self, width: u32, value: i64) -> Self::Word;
    /// The low bits of an operation's result. A shift that is too far, or a division by 0, may give anything.
    fn binary(self, op: Opcode, width: u32, a: &Self::Word, b: &Self::Word) -> Self::Word;
    /// Whether the exact result of `add`, `sub` or `mul` does not fit.
    fn overflows(self, op: Opcode, is_signed: bool, width: u32, a: &Self::Word, b: &Self::Word) -> Self::Truth;
    /// Whether a comparison holds.
    fn compare(self, predicate: IntPredicate, width: u32, a: &Self::Word, b: &Self::Word) -> Self::Truth;
    /// A word, truncated or extended.
    fn resize(self, from: u32, to: u32, is_signed: bool, a: &Self::Word) -> Self::Word;
    /// One word or the other.
    fn select(self, condition: Self::Truth, yes: Self::Word, no: Self::Word) -> Self::Word;
    /// Whether both hold.
    fn both(self, a: Self::Truth, b: Self::Truth) -> Self::Truth;
    /// How many bits are set.
    fn count_ones(self, width: u32, a: &Self::Word) -> Self::Word;
    /// A word with its groups of `unit` bits in the opposite order.
    fn reverse(self, unit: u32, width: u32, a: &Self::Word) -> Self::Word;
}

/// What can go wrong in an operation.
#[derive(Clone, Copy)]
pub enum Hazard {
    /// The result is poison.
    Poison(Cause),
    /// The behaviour is undefined, because of this.
    Undefined(&'static str),
}

/// A binary operation. `hazard` is told each thing that may go wrong, and whether it does.
#[inline(always)]
pub fn binary<D: Domain>(
    d: D,
    op: Opcode,
    flags: Flags,
    width: u32,
    [a, b]: [&D::Word; 2],
    hazard: &mut impl FnMut(D::Truth, Hazard),
) -> D::Word {
    use Opcode::*;
    let (result, zero) = (d.binary(op, width, a, b), d.number(width, 0));
    let mut poison = |when, cause| hazard(when, Hazard::Poison(cause));
    let is_lossy = |back| d.compare(Ne, width, &d.binary(back, width, &result, b), a);
    if matches!(op, Shl | LShr | AShr) {
        poison(is_too_far(d, width, b), Cause::ShiftTooFar);
    }
    if matches!(op, Add | Sub | Mul | Shl) && flags.contains(Flags::NSW) {
        poison(if op == Shl { is_lossy(AShr) } else { d.overflows(op, true, width, a, b) }, Cause::SignedWrap);
    }
    if matches!(op, Add | Sub | Mul | Shl) && flags.contains(Flags::NUW) {
        poison(if op == Shl { is_lossy(LShr) } else { d.overflows(op, false, width, a, b) }, Cause::UnsignedWrap);
    }
    match op {
        LShr | AShr if flags.contains(Flags::EXACT) => poison(is_lossy(Shl), Cause::Inexact),
        UDiv | SDiv if flags.contains(Flags::EXACT) => {
            poison(
                d.compare(Ne, width, &d.binary(if op == UDiv { URem } else { SRem }, width, a, b), &zero),
                Cause::Inexact,
            );
        }
        Or if flags.contains(Flags::DISJOINT) => {
            poison(d.compare(Ne, width, &d.binary(And, width, a, b), &zero), Cause::Overlap)
        }
        _ => {}
    }
    if matches!(op, UDiv | SDiv | URem | SRem) {
        hazard(d.compare(Eq, width, b, &zero), Hazard::Undefined("division by zero"));
    }
    if matches!(op, SDiv | SRem) {
        let overflows =
            d.both(d.compare(Eq, width, a, &least(d, width)), d.compare(Eq, width, b, &d.number(width, -1)));
        hazard(overflows, Hazard::Undefined("signed overflow: division of the minimum value by -1"));
    }
    result
}

#[inline(always)]
fn is_too_far<D: Domain>(d: D, width: u32, amount: &D::Word) -> D::Truth {
    d.compare(Uge, width, amount, &d.number(width, width.into()))
}

/// The most negative number.
#[inline(always)]
fn least<D: Domain>(d: D, width: u32) -> D::Word {
    d.binary(Opcode::Shl, width, &d.number(width, 1), &d.number(width, i64::from(width) - 1))
}

/// Whether a word's highest bit is set.
#[inline(always)]
pub fn is_negative<D: Domain>(d: D, width: u32, a: &D::Word) -> D::Truth {
    d.compare(Slt, width, a, &d.number(width, 0))
}

/// `icmp`.
#[inline(always)]
pub fn compare<D: Domain>(
    d: D,
    predicate: IntPredicate,
    flags: Flags,
    width: u32,
    [a, b]: [&D::Word; 2],
    hazard: &mut impl FnMut(D::Truth, Hazard),
) -> D::Truth {
    if flags.contains(Flags::SAMESIGN) {
        hazard(is_negative(d, width, &d.binary(Opcode::Xor, width, a, b)), Hazard::Poison(Cause::SignsDiffer));
    }
    d.compare(predicate, width, a, b)
}

/// A cast between integers or pointers.
#[inline(always)]
pub fn resize<D: Domain>(
    d: D,
    op: Opcode,
    flags: Flags,
    [from, to]: [u32; 2],
    a: &D::Word,
    hazard: &mut impl FnMut(D::Truth, Hazard),
) -> D::Word {
    let result = d.resize(from, to, op == Opcode::SExt, a);
    let is_lossy = |is_signed| d.compare(Ne, from, &d.resize(to, from, is_signed, &result), a);
    if op == Opcode::Trunc && flags.contains(Flags::NSW) {
        hazard(is_lossy(true), Hazard::Poison(Cause::SignedWrap));
    }
    if op == Opcode::Trunc && flags.contains(Flags::NUW) {
        hazard(is_lossy(false), Hazard::Poison(Cause::UnsignedWrap));
    }
    if flags.contains(Flags::NNEG) {
        hazard(is_negative(d, from, a), Hazard::Poison(Cause::Negative));
    }
    result
}

/// The operation of `llvm.sadd.with.overflow` or its like, and whether it is signed.
pub fn checked(name: &str) -> Option<(Opcode, bool)> {
    let stem = name.strip_suffix(".with.overflow")?;
    Some((Opcode::from_name(stem.as_bytes().get(1..)?)?, stem.starts_with('s')))
}

/// An intrinsic on integers of one width, by its name without `llvm.` or types; or the step of a reduction.
pub fn intrinsic<D: Domain>(
    d: D,
    name: &str,
    [width, to]: [u32; 2],
    operands: &[D::Word],
    hazard: &mut dyn FnMut(D::Truth, Hazard),
) -> Option<D::Word> {
    use Opcode::*;
    let (is_signed, number) = (name.starts_with('s'), |value| d.number(width, value));
    let (apply, [less, greater]) =
        (|op, a: &D::Word, b: &D::Word| d.binary(op, width, a, b), if is_signed { [Slt, Sgt] } else { [Ult, Ugt] });
    let mut exclude = |a, excluded: D::Word, flag, cause| {
        hazard(
            d.both(d.compare(Eq, width, a, &excluded), d.compare(Ne, 1, flag, &d.number(1, 0))),
            Hazard::Poison(cause),
        );
    };
    let trailing_zeros =
        |a: &D::Word| d.count_ones(width, &apply(And, &apply(Sub, a, &number(1)), &apply(Xor, a, &number(-1))));
    Some(match (name, operands) {
        ("smax" | "umax", [a, b]) => d.select(d.compare(greater, width, a, b), a.clone(), b.clone()),
        ("smin" | "umin", [a, b]) => d.select(d.compare(less, width, a, b), a.clone(), b.clone()),
        ("scmp" | "ucmp", [a, b]) => {
            let rest = d.select(d.compare(greater, width, a, b), d.number(to, 1), d.number(to, 0));
            d.select(d.compare(less, width, a, b), d.number(to, -1), rest)
        }
        ("abs", [a, flag]) => {
            exclude(a, least(d, width), flag, Cause::IntMinOperand);
            d.select(is_negative(d, width, a), apply(Sub, &number(0), a), a.clone())
        }
        ("ctpop", [a]) => d.count_ones(width, a),
        ("ctlz" | "cttz", [a, flag]) => {
            exclude(a, number(0), flag, Cause::ZeroOperand);
            trailing_zeros(&if name == "ctlz" { d.reverse(1, width, a) } else { a.clone() })
        }
        ("bswap", [a]) => d.reverse(8, width, a),
        ("bitreverse", [a]) => d.reverse(1, width, a),
        ("fshl" | "fshr", [high, low, amount]) => {
            let own = apply(URem, amount, &number(width.into()));
            let other = apply(Sub, &number(width.into()), &own);
            let (left, right, unmoved) = if name == "fshl" { (&own, &other, high) } else { (&other, &own, low) };
            let joined = apply(Or, &apply(Shl, high, left), &apply(LShr, low, right));
            d.select(d.compare(Eq, width, &own, &number(0)), unmoved.clone(), joined)
        }
        ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat", [a, b]) => {
            let op = Opcode::from_name(&name.as_bytes()[1..4])?;
            let result = binary(d, op, Flags::NONE, width, [a, b], &mut |when, what| hazard(when, what));
            let overflows = match op {
                Shl => d.compare(Ne, width, &apply(if is_signed { AShr } else { LShr }, &result, b), a),
                _ => d.overflows(op, is_signed, width, a, b),
            };
            // A signed result can overflow only on the side of `a`.
            let signed =
                || d.select(is_negative(d, width, a), least(d, width), apply(Sub, &least(d, width), &number(1)));
            d.select(overflows, if is_signed { signed() } else { number(if op == Sub { 0 } else { -1 }) }, result)
        }
        ("add" | "sub" | "mul" | "and" | "or" | "xor", [a, b]) => apply(Opcode::from_name(name.as_bytes())?, a, b),
        _ => return None,
    })
}
