//! Floating-point operations on bit patterns. `float` and `double` use the processor; other formats are simulated.

use std::cmp::Ordering;

use phiddle_ir::{Context, Flags, FloatKind, FloatPredicate, Opcode, Type, TypeId};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::{Cause, Scalar};

/// The bit of [`class`] for a signalling NaN.
pub const SIGNALLING_NAN_CLASS: u64 = 1;
/// The bits of [`class`] for NaNs.
pub const NAN_CLASSES: u64 = 3;
/// The bits of [`class`] for infinities.
pub const INFINITE_CLASSES: u64 = 0x204;
/// The bits of [`class`] for subnormal numbers.
pub const SUBNORMAL_CLASSES: u64 = 0x90;

/// The format of a floating-point type, or of a vector, an array or a homogeneous struct of one.
pub fn find_format(ctx: &Context, mut ty: TypeId) -> Option<FloatKind> {
    loop {
        ty = match (ctx.types[ty], ctx.types.contained(ty)) {
            (Type::Float(kind), _) => return Some(kind),
            (Type::Vector { .. } | Type::Array { .. } | Type::Struct { .. }, [first, rest @ ..])
                if rest.iter().all(|member| member == first) =>
            {
                *first
            }
            _ => return None,
        };
    }
}

/// The bits of the number with the words `limbs`, for [`class`]. Of a `ppc_fp128` they are those of its leading `double`
/// as an `fp128`.
pub fn join_limbs(kind: FloatKind, limbs: &[Scalar]) -> u128 {
    match kind {
        FloatKind::DoubleDouble => convert(FloatKind::Double, FloatKind::Quad, limbs[0].bits.into()),
        _ => limbs.iter().rev().fold(0, |bits, limb| bits << 64 | u128::from(limb.bits)),
    }
}

/// Evaluates `body` with `T` as the simulated type of a format. `ppc_fp128` is refused before it gets here.
macro_rules! simulated {
    ($kind:expr, $T:ident => $body:expr) => {
        match $kind {
            FloatKind::Half => {
                type $T = Half;
                $body
            }
            FloatKind::BFloat => {
                type $T = BFloat;
                $body
            }
            FloatKind::Float => {
                type $T = Single;
                $body
            }
            FloatKind::Double => {
                type $T = Double;
                $body
            }
            FloatKind::X87 => {
                type $T = X87DoubleExtended;
                $body
            }
            FloatKind::Quad | FloatKind::DoubleDouble => {
                type $T = Quad;
                $body
            }
        }
    };
}

/// A number in the widest format, which holds those of all others exactly.
fn widened(kind: FloatKind, bits: u128) -> Quad {
    simulated!(kind, T => T::from_bits(bits).convert(&mut false).value)
}

fn narrowed(kind: FloatKind, wide: Quad) -> u128 {
    simulated!(kind, T => FloatConvert::<T>::convert(wide, &mut false).value.to_bits())
}

/// `fpext` or `fptrunc`.
#[inline]
pub fn convert(from: FloatKind, to: FloatKind, bits: u128) -> u128 {
    match (from, to) {
        (FloatKind::Float, FloatKind::Double) => f64::from(f32::from_bits(bits as u32)).to_bits().into(),
        (FloatKind::Double, FloatKind::Float) => (f64::from_bits(bits as u64) as f32).to_bits().into(),
        _ if from == to => bits,
        _ => narrowed(to, widened(from, bits)),
    }
}

/// The nearest `double`.
#[inline]
pub fn to_f64(kind: FloatKind, bits: u128) -> f64 {
    f64::from_bits(convert(kind, FloatKind::Double, bits) as u64)
}

/// The nearest number of a format.
#[inline]
pub fn from_f64(kind: FloatKind, number: f64) -> u128 {
    convert(FloatKind::Double, kind, number.to_bits().into())
}

/// The nearest number of a format to `text`, if that is a decimal number, `inf` or `nan`.
pub(crate) fn parse_decimal(kind: FloatKind, text: &str) -> Option<u128> {
    let double: f64 = text.parse().ok()?;
    match kind {
        FloatKind::Double | FloatKind::DoubleDouble => Some(double.to_bits().into()),
        _ if !text.contains(|c: char| c.is_ascii_digit()) => Some(from_f64(kind, double)),
        // Going through a `double` would round twice.
        FloatKind::Float => Some(text.parse::<f32>().ok()?.to_bits().into()),
        _ => simulated!(kind, T => Some(T::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits())),
    }
}

/// The sign bit of a format.
pub fn sign(kind: FloatKind) -> u128 {
    1 << (kind.bits() - 1)
}

/// `fadd`, `fsub`, `fmul`, `fdiv` or `frem`.
#[inline(always)]
pub fn binary(op: Opcode, kind: FloatKind, a: u128, b: u128) -> u128 {
    if kind > FloatKind::Double {
        return simulated_binary(op, kind, a, b);
    }
    // A `double` has over twice the precision of the narrower formats, so rounding twice changes nothing.
    let (a, b) = (to_f64(kind, a), to_f64(kind, b));
    let result = match op {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        _ => libm::fmod(a, b),
    };
    from_f64(kind, result)
}

fn simulated_binary(op: Opcode, kind: FloatKind, a: u128, b: u128) -> u128 {
    fn apply<T: Float>(op: Opcode, a: u128, b: u128) -> u128 {
        let (a, b) = (T::from_bits(a), T::from_bits(b));
        let result = match op {
            Opcode::FAdd => a + b,
            Opcode::FSub => a - b,
            Opcode::FMul => a * b,
            Opcode::FDiv => a / b,
            _ => a.c_fmod(b),
        };
        result.value.to_bits()
    }
    if kind == FloatKind::X87 { apply::<X87DoubleExtended>(op, a, b) } else { apply::<Quad>(op, a, b) }
}

/// `a * b + c`, rounded once.
pub fn fused(kind: FloatKind, [a, b, c]: [u128; 3]) -> u128 {
    simulated!(kind, T => T::from_bits(a).mul_add(T::from_bits(b), T::from_bits(c)).value.to_bits())
}

/// How two numbers are ordered, unless one is NaN.
#[inline]
pub fn order(kind: FloatKind, a: u128, b: u128) -> Option<Ordering> {
    if kind > FloatKind::Double {
        widened(kind, a).partial_cmp(&widened(kind, b))
    } else {
        to_f64(kind, a).partial_cmp(&to_f64(kind, b))
    }
}

/// `fcmp`.
#[inline]
pub fn compare(predicate: FloatPredicate, kind: FloatKind, a: u128, b: u128) -> bool {
    let outcome = match order(kind, a, b) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate as u8 & outcome != 0
}

/// The bit that `llvm.is.fpclass` has for a number.
pub fn class(kind: FloatKind, bits: u128) -> u64 {
    simulated!(kind, T => {
        let number = T::from_bits(bits);
        let classes = [number.is_zero(), number.is_denormal(), number.is_finite(), true];
        let from_zero = classes.iter().position(|&is| is).unwrap_or(0);
        match () {
            () if number.is_nan() => 2 >> u8::from(number.is_signaling()),
            () if number.is_negative() => 0x20 >> from_zero,
            () => 0x40 << from_zero,
        }
    })
}

/// The fast-math flag that an operand or a result breaks.
pub fn excluded(flags: Flags, kind: FloatKind, bits: u128) -> Option<Cause> {
    match class(kind, bits) {
        1 | 2 if flags.contains(Flags::NNAN) => Some(Cause::NotANumber),
        4 | 0x200 if flags.contains(Flags::NINF) => Some(Cause::Infinite),
        _ => None,
    }
}

/// The nearest number to an integer, given as its sign and magnitude.
pub fn from_int(kind: FloatKind, is_negative: bool, magnitude: u128) -> u128 {
    let bits = match (kind, u64::try_from(magnitude)) {
        (FloatKind::Double, Ok(small)) => (small as f64).to_bits().into(),
        (FloatKind::Float, Ok(small)) => (small as f32).to_bits().into(),
        _ => simulated!(kind, T => T::from_u128(magnitude).value.to_bits()),
    };
    bits | if is_negative { sign(kind) } else { 0 }
}

/// A number rounded towards zero, as its sign and magnitude; nothing if that is no integer of 128 bits.
pub fn to_int(kind: FloatKind, bits: u128) -> Option<(bool, u128)> {
    let magnitude = bits & !sign(kind);
    let whole = match (kind <= FloatKind::Double).then(|| to_f64(kind, magnitude)) {
        Some(small) if small < 1e19 => (small as u64).into(),
        _ => {
            Some(widened(kind, magnitude).to_u128(128))
                .filter(|whole| !whole.status.contains(Status::INVALID_OP))?
                .value
        }
    };
    Some((bits != magnitude, whole))
}

/// The function of C's `math.h` and of LLVM's intrinsics that rounds so, applied to a number.
pub fn rounded(name: &str, kind: FloatKind, bits: u128) -> Option<u128> {
    let mode = match name {
        "floor" => Round::TowardNegative,
        "ceil" => Round::TowardPositive,
        "trunc" => Round::TowardZero,
        "round" => Round::NearestTiesToAway,
        "rint" | "nearbyint" | "roundeven" => Round::NearestTiesToEven,
        _ => return None,
    };
    Some(simulated!(kind, T => T::from_bits(bits).round_to_integral(mode).value.to_bits()))
}

/// The two results of `frexp`, `modf` or `sincos`, for `double` and those narrower. An exponent has 64 bits.
pub fn pair(name: &str, kind: FloatKind, bits: u128) -> Option<[u128; 2]> {
    let number = (kind <= FloatKind::Double).then(|| to_f64(kind, bits))?;
    let (first, second) = match name {
        "frexp" => {
            let (fraction, exponent) = libm::frexp(number);
            return Some([from_f64(kind, fraction), (exponent as u64).into()]);
        }
        "modf" => libm::modf(number),
        "sincos" => (libm::sin(number), libm::cos(number)),
        _ => return None,
    };
    Some([first, second].map(|part| from_f64(kind, part)))
}

/// The function of `math.h` with this name, applied to these numbers. It is exact for every format, or else works on
/// `double` and those narrower.
pub fn function(name: &str, kind: FloatKind, operands: &[u128]) -> Option<u128> {
    let is_nan = |bits| class(kind, bits) & NAN_CLASSES != 0;
    let quiet = |bits| if is_nan(bits) { bits | simulated!(kind, T => 1 << (T::PRECISION - 2)) } else { bits };
    let pick = |a: u128, b: u128, wanted| {
        let by_sign = (b & sign(kind)).cmp(&(a & sign(kind)));
        if order(kind, a, b).map(|order| order.then(by_sign)) == Some(wanted) { a } else { b }
    };
    let wanted = if name.contains("min") { Ordering::Less } else { Ordering::Greater };
    match (name, operands) {
        ("fabs", &[a]) => return Some(a & !sign(kind)),
        ("copysign", &[a, b]) => return Some(a & !sign(kind) | b & sign(kind)),
        ("fmod", &[a, b]) => return Some(binary(Opcode::FRem, kind, a, b)),
        ("fma", &[a, b, c]) => return Some(fused(kind, [a, b, c])),
        ("fmuladd", &[a, b, c]) => return Some(binary(Opcode::FAdd, kind, binary(Opcode::FMul, kind, a, b), c)),
        ("minimum" | "maximum", &[a, b]) => return Some(quiet(if is_nan(a) { a } else { pick(a, b, wanted) })),
        ("fmin" | "fmax" | "minnum" | "maxnum", &[a, b])
            if let Some(nan) = [a, b].into_iter().find(|&it| class(kind, it) == SIGNALLING_NAN_CLASS) =>
        {
            return Some(quiet(nan));
        }
        ("fmin" | "fmax" | "minnum" | "maxnum" | "minimumnum" | "maximumnum", &[a, b]) => {
            return Some(quiet(if is_nan(b) { a } else { pick(a, b, wanted) }));
        }
        ("canonicalize", &[a]) => return Some(binary(Opcode::FMul, kind, a, from_f64(kind, 1.0))),
        (_, &[a]) if let Some(result) = rounded(name, kind, a) => return Some(result),
        _ if kind > FloatKind::Double => return None,
        _ => {}
    }
    type Unary = fn(f64) -> f64;
    const UNARY: [(&str, Unary); 19] = [
        ("sqrt", libm::sqrt),
        ("cbrt", libm::cbrt),
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("exp", libm::exp),
        ("exp2", libm::exp2),
        ("exp10", libm::exp10),
        ("expm1", libm::expm1),
        ("log", libm::log),
        ("log2", libm::log2),
        ("log10", libm::log10),
        ("log1p", libm::log1p),
    ];
    let number = |bits| to_f64(kind, bits);
    let result = match (name, operands) {
        ("pow", &[a, b]) => libm::pow(number(a), number(b)),
        ("atan2", &[a, b]) => libm::atan2(number(a), number(b)),
        ("hypot", &[a, b]) => libm::hypot(number(a), number(b)),
        (_, &[a]) => UNARY.iter().find(|entry| entry.0 == name)?.1(number(a)),
        _ => return None,
    };
    Some(from_f64(kind, result))
}
