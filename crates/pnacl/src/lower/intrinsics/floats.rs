//! The intrinsics on `float` and `double`. What takes real mathematics calls the program's own function of that name.

use num_bigint::BigInt;
use phiddle_interpreter::semantics::float;
use phiddle_ir::FloatPredicate::{Oeq, Oge, Ogt, Olt, Uno};
use phiddle_ir::{ConstKind, FloatKind, IntPredicate, Opcode, TypeId, Value};
use phiddle_transform::{Builder, get_global_address};

pub(super) const KNOWN: &str = "sqrt fabs copysign fmuladd minnum maxnum minimum maximum minimumnum maximumnum floor \
    ceil trunc round rint nearbyint roundeven is.fpclass fptosi.sat fptoui.sat fma sin cos tan asin acos atan atan2 \
    sinh cosh tanh exp exp2 exp10 log log2 log10 pow ldexp";

pub(super) fn is_plain(ty: TypeId) -> bool {
    ty == FloatKind::Float.ty() || ty == FloatKind::Double.ty()
}

fn kind_of(b: &Builder, value: Value) -> FloatKind {
    if b.bits(value) == 32 { FloatKind::Float } else { FloatKind::Double }
}

fn real(b: &mut Builder, like: Value, number: f64) -> Value {
    b.constant(b.type_of(like), ConstKind::Float([float::from_f64(kind_of(b, like), number) as u64, 0]))
}

/// The bits of a number without its sign, or else just its sign.
fn masked(b: &mut Builder, x: Value, wants_sign: bool) -> Value {
    let (bits, sign) = (b.as_bits(x), float::sign(kind_of(b, x)));
    b.with(Opcode::And, bits, if wants_sign { sign } else { sign - 1 })
}

fn absolute(b: &mut Builder, x: Value) -> Value {
    let magnitude = masked(b, x, false);
    b.with_bits(magnitude, b.type_of(x))
}

fn with_sign_of(b: &mut Builder, x: Value, y: Value) -> Value {
    let parts = [masked(b, x, false), masked(b, y, true)];
    let bits = b.binary(Opcode::Or, parts[0], parts[1]);
    b.with_bits(bits, b.type_of(x))
}

pub(super) fn expand(b: &mut Builder, stem: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    Some(match (stem, args) {
        ("fabs", &[x]) => absolute(b, x),
        ("copysign", &[x, y]) => with_sign_of(b, x, y),
        ("fmuladd", &[x, y, z]) => {
            let product = b.binary(Opcode::FMul, x, y);
            b.binary(Opcode::FAdd, product, z)
        }
        (_, &[x, y]) if stem.starts_with("min") || stem.starts_with("max") => extreme(b, stem, x, y),
        ("floor" | "ceil" | "trunc" | "round" | "rint" | "nearbyint" | "roundeven", &[x]) => rounded(b, stem, x),
        ("is.fpclass", &[x, classes]) => is_in_class(b, x, b.ctx.as_unsigned(classes)?),
        ("fptosi.sat" | "fptoui.sat", &[x]) => saturated(b, x, ty, stem == "fptosi.sat"),
        _ => {
            let (name, signature) =
                (format!("{stem}{}", if b.bits(args[0]) == 32 { "f" } else { "" }), b.signature_for(ty, args));
            let (module, ctx) = b.module_editor();
            let own = module.find_global(ctx, &name).filter(|&it| {
                it != b.function && b.module.global(it).is_some_and(|it| it.ty == signature && it.body().is_some())
            })?;
            let callee = get_global_address(b.ctx, &b.module, own);
            b.call_value(callee, ty, args)
        }
    })
}

/// -0.0 counts as less than 0.0. A NaN loses for the names that end in `num`, and wins for the others.
fn extreme(b: &mut Builder, stem: &str, x: Value, y: Value) -> Value {
    let (is_min, (keeps_x, keeps_y)) = (stem.starts_with("min"), if stem.ends_with("num") { (y, x) } else { (x, y) });
    let (bits, wins, is_tie) =
        (b.as_bits(x), b.compare_floats(if is_min { Olt } else { Ogt }, x, y), b.compare_floats(Oeq, x, y));
    let by_sign = b.compare_with(if is_min { IntPredicate::Slt } else { IntPredicate::Sge }, bits, 0);
    let wins = b.select(is_tie, by_sign, wins);
    let ordered = b.select(wins, x, y);
    [(keeps_y, y), (keeps_x, x)].into_iter().fold(ordered, |rest, (tested, kept)| {
        let is_nan = b.compare_floats(Uno, tested, tested);
        b.select(is_nan, kept, rest)
    })
}

/// Adding 2 to the number of bits in the fraction pushes the fraction out, which rounds to the nearest even number. The
/// other directions correct that by 1.
fn rounded(b: &mut Builder, stem: &str, x: Value) -> Value {
    let (magnitude, huge) = (absolute(b, x), real(b, x, if b.bits(x) == 32 { 2f64.powi(23) } else { 2f64.powi(52) }));
    let pushed = b.binary(Opcode::FAdd, magnitude, huge);
    let nearest = b.binary(Opcode::FSub, pushed, huge);
    let (whole, exact) =
        if matches!(stem, "floor" | "ceil") { (with_sign_of(b, nearest, x), x) } else { (nearest, magnitude) };
    let correction = match stem {
        "floor" | "trunc" => Some((b.compare_floats(Ogt, whole, exact), -1.0)),
        "ceil" => Some((b.compare_floats(Olt, whole, exact), 1.0)),
        "round" => {
            let (lost, half) = (b.binary(Opcode::FSub, exact, whole), real(b, x, 0.5));
            Some((b.compare_floats(Oeq, lost, half), 1.0))
        }
        _ => None,
    };
    let corrected = correction.map_or(whole, |(is_off, step)| {
        let step = real(b, x, step);
        let stepped = b.binary(Opcode::FAdd, whole, step);
        b.select(is_off, stepped, whole)
    });
    let (result, has_fraction) = (with_sign_of(b, corrected, x), b.compare_floats(Olt, magnitude, huge));
    b.select(has_fraction, result, x)
}

/// The classes of magnitudes follow each other in the order of their bits: zero, subnormal, normal, infinite, and NaN.
fn is_in_class(b: &mut Builder, x: Value, classes: u64) -> Value {
    let (kind, bits, magnitude) = (kind_of(b, x), b.as_bits(x), masked(b, x, false));
    let (infinity, normal) =
        (float::from_f64(kind, f64::INFINITY), 1u128 << if kind == FloatKind::Float { 23 } else { 52 });
    let is_negative = b.compare_with(IntPredicate::Slt, bits, 0);
    let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2];
    let answer = |sofar: Option<Value>, start: u128| {
        let [negative, positive] = [start | float::sign(kind), start]
            .map(|it| b.int(TypeId::I1, u8::from(classes & float::class(kind, it) != 0)));
        let own = b.select(is_negative, negative, positive);
        Some(sofar.filter(|&below| below != own).map_or(own, |below| {
            let is_beyond = b.compare_with(IntPredicate::Uge, magnitude, start);
            b.select(is_beyond, own, below)
        }))
    };
    starts.into_iter().fold(None, answer).unwrap_or_default()
}

fn saturated(b: &mut Builder, x: Value, ty: TypeId, is_signed: bool) -> Value {
    let bits = b.ctx.types.int_bits(ty).unwrap_or(1) - u32::from(is_signed);
    let (beyond, plain) =
        (2f64.powi(bits as i32), b.cast(if is_signed { Opcode::FpToSi } else { Opcode::FpToUi }, x, ty));
    let (most, least) =
        ((BigInt::from(1) << bits) - 1, if is_signed { BigInt::from(-1) << bits } else { BigInt::ZERO });
    let [low, high] = [if is_signed { -beyond } else { 0.0 }, beyond].map(|bound| real(b, x, bound));
    let cases = [(phiddle_ir::FloatPredicate::Ole, low, least), (Oge, high, most), (Uno, x, BigInt::ZERO)];
    cases.into_iter().fold(plain, |rest, (predicate, bound, answer)| {
        let (applies, answer) = (b.compare_floats(predicate, x, bound), b.int(ty, answer));
        b.select(applies, answer, rest)
    })
}
