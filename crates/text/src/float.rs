//! Floating-point literals (LangRef, "Simple Constants"), in the spellings of every supported LLVM version.

use phiddle_ir::{Feature, FloatKind, LlvmVersion};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

/// Evaluates `$body` with `$format` as the software implementation of a [`FloatKind`].
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr $(, DoubleDouble => $other:expr)?) => {
        match $kind {
            FloatKind::Half => { type $format = Half; $body }
            FloatKind::BFloat => { type $format = BFloat; $body }
            FloatKind::Float => { type $format = Single; $body }
            FloatKind::Double => { type $format = Double; $body }
            FloatKind::X87 => { type $format = X87DoubleExtended; $body }
            FloatKind::Quad => { type $format = Quad; $body }
            FloatKind::DoubleDouble => with_format!(@last $format => $body $(, $other)?),
        }
    };
    (@last $format:ident => $body:expr) => {{ type $format = DoubleDouble; $body }};
    (@last $format:ident => $body:expr, $other:expr) => { $other };
}

/// The bits of a value, low word first.
type Bits = [u64; 2];

fn split_words(bits: u128) -> Bits {
    [bits as u64, (bits >> 64) as u64]
}

/// Why a literal has no value in a type, in any version.
#[derive(Clone, Copy)]
pub(crate) enum LiteralError {
    /// Its bit pattern has another width than the type.
    Width,
    /// It is a `double` in hexadecimal, with these bits, that the type cannot hold exactly.
    InexactDouble(u64),
    Overflow,
    Underflow,
}

/// The value of a float token in the format `kind`, and the feature that it needs unless all versions accept it.
pub(crate) fn parse_literal(text: &str, kind: FloatKind) -> Result<(Bits, Option<Feature>), LiteralError> {
    let new_form = |bits| Ok((bits, Some(Feature::FloatLiteral)));
    if let Some(digits) = text.strip_prefix("f0x") {
        let bits = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() * 4 == kind.bits() as usize);
        return new_form(split_words(bits.ok_or(LiteralError::Width)?));
    }
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| !digits.contains('.')) {
        return match parse_bit_pattern(digits).ok_or(LiteralError::Width)? {
            (own, bits) if own == kind => Ok((bits, None)),
            (FloatKind::Double, [bits, _]) => match from_double(bits, kind) {
                (narrowed, true) if kind < FloatKind::Double => Ok((narrowed, None)),
                _ => Err(LiteralError::InexactDouble(bits)),
            },
            (own, bits) if own.bits() == kind.bits() => new_form(bits),
            _ => Err(LiteralError::Width),
        };
    }
    if let Some(bits) = parse_special_value(text, kind) {
        return new_form(bits);
    }
    // Before LLVM 23 a decimal literal is a `double`, which must then be exact in a narrower type.
    let double = text.parse::<f64>().ok().filter(|_| kind <= FloatKind::Double);
    let exact = double.map(|double| from_double(double.to_bits(), kind)).filter(|narrowed| narrowed.1);
    if let Some((double, (bits, _))) = double.zip(exact) {
        let has_underflowed = || text.bytes().take_while(|byte| !b"eE".contains(byte)).any(|byte| byte > b'0');
        let is_out_of_range = double.is_infinite() || double == 0.0 && has_underflowed();
        return Ok((bits, is_out_of_range.then_some(Feature::OutOfRangeFloatLiteral)));
    }
    let feature = if double.is_some() { Feature::RoundedFloatLiteral } else { Feature::FloatLiteral };
    Ok((round_literal(text, kind)?, Some(feature)))
}

/// The format and the bits that the digits after `0x` stand for, if they fit.
fn parse_bit_pattern(hex: &str) -> Option<(FloatKind, Bits)> {
    let word = |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() };
    let (letter, digits) = hex.split_at(1);
    let wide = |kind| {
        let (low, high) = digits.split_at(if digits.len() >= 16 { 16 } else { 0 });
        Some((kind, [word(low)?, word(high)?]))
    };
    match letter {
        "H" => Some((FloatKind::Half, [word(digits).filter(|&bits| bits <= 0xffff)?, 0])),
        "R" => Some((FloatKind::BFloat, [word(digits).filter(|&bits| bits <= 0xffff)?, 0])),
        "L" => wide(FloatKind::Quad),
        "M" => wide(FloatKind::DoubleDouble),
        "K" => {
            let (high, low) = digits.split_at(digits.len().min(4));
            Some((FloatKind::X87, [word(low)?, word(high)?]))
        }
        _ => Some((FloatKind::Double, [word(hex)?, 0])),
    }
}

/// The bits of a signed `inf`, `qnan`, `nan(PAYLOAD)` or `snan(PAYLOAD)`. A payload is truncated to fit.
fn parse_special_value(text: &str, kind: FloatKind) -> Option<Bits> {
    let (sign, rest) = text.split_at_checked(1)?;
    let (name, digits) = rest.split_once("(0x").unwrap_or((rest, ""));
    let payload = digits.chars().filter_map(|digit| digit.to_digit(16)).fold(0, |all, digit| all << 4 | digit as u128);
    let bits = with_format!(kind, Format => {
        let value = match name {
            "inf" => Format::INFINITY,
            "qnan" | "nan" => Format::qnan(Some(payload)),
            "snan" => Format::snan(Some(payload)),
            _ => return None,
        };
        (if sign == "-" { -value } else { value }).to_bits()
    });
    Some(split_words(bits))
}

/// The value in `kind` that is nearest to a decimal or C-style hexadecimal literal.
fn round_literal(text: &str, kind: FloatKind) -> Result<Bits, LiteralError> {
    // Compilers print many `float` literals, and the standard library is far faster on those.
    if let Some(value) =
        text.parse::<f32>().ok().filter(|value| kind == FloatKind::Float && value.is_finite() && *value != 0.0)
    {
        return Ok([value.to_bits().into(), 0]);
    }
    with_format!(kind, Format => match Format::from_str_r(text, Round::NearestTiesToEven) {
        Ok(parsed) if parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero() => Err(LiteralError::Underflow),
        Ok(parsed) if !parsed.status.contains(Status::OVERFLOW) => Ok(split_words(parsed.value.to_bits())),
        _ => Err(LiteralError::Overflow),
    })
}

/// The bits of the nearest number to a `double` in another format, and whether it is the same number.
pub(crate) fn from_double(bits: u64, kind: FloatKind) -> (Bits, bool) {
    if kind == FloatKind::Double {
        return ([bits, 0], true);
    }
    let (double, mut loses) = (Double::from_bits(bits.into()), false);
    with_format!(kind, Format => {
        let converted: Format = double.convert(&mut loses).value;
        // Conversion quiets a signalling NaN, but a literal keeps it.
        let quiet = if double.is_signaling() && !loses { 1 << (Format::PRECISION - 2) } else { 0 };
        (split_words(converted.to_bits() & !quiet), !loses)
    }, DoubleDouble => ([bits, 0], true))
}

/// A literal for these bits, as `version` would print it.
pub fn spell(kind: FloatKind, bits: Bits, version: LlvmVersion) -> String {
    if !phiddle_ir::require_full_build() {
        String::new()
    } else if Feature::FloatLiteral.get_versions().contains(&version) {
        spell_typed(kind, bits)
    } else {
        spell_as_double(kind, bits)
    }
}

/// `value` with six decimal places and an exponent, if it is finite.
fn format_decimal(value: f64) -> Option<String> {
    let short = format!("{value:.6e}");
    let (digits, exponent) = short.split_once('e')?;
    Some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
}

/// The spelling in which every literal is read in its own type.
fn spell_typed(kind: FloatKind, [low, high]: Bits) -> String {
    let bits = u128::from(high) << 64 | u128::from(low);
    let readable = with_format!(kind, Format => {
        let value = Format::from_bits(bits);
        let (sign, payload) = (if value.is_negative() { '-' } else { '+' }, bits & ((1 << (Format::PRECISION - 2)) - 1));
        match (value.is_nan(), value.is_signaling(), payload) {
            (true, false, 0) => Some(format!("{sign}qnan")),
            (true, is_signaling, _) => Some(format!("{sign}{}nan(0x{payload:X})", if is_signaling { "s" } else { "" })),
            _ if value.is_infinite() => Some(format!("{sign}inf")),
            _ => format_decimal(f64::from_bits(FloatConvert::<Double>::convert(value, &mut false).value.to_bits() as u64)),
        }
    }, DoubleDouble => None);
    let is_lossless = |text: &String| {
        let is_exact = |(parsed, feature)| parsed == [low, high] && feature != Some(Feature::OutOfRangeFloatLiteral);
        parse_literal(text, kind).is_ok_and(is_exact)
    };
    readable.filter(is_lossless).unwrap_or_else(|| format!("f0x{bits:0width$X}", width = kind.bits() as usize / 4))
}

/// The spelling in which a `float` is written as the equal `double`. Every version reads it.
fn spell_as_double(kind: FloatKind, [low, high]: Bits) -> String {
    let double = match kind {
        FloatKind::Half => return format!("0xH{low:04X}"),
        FloatKind::BFloat => return format!("0xR{low:04X}"),
        FloatKind::X87 => return format!("0xK{high:04X}{low:016X}"),
        FloatKind::Quad => return format!("0xL{low:016X}{high:016X}"),
        FloatKind::DoubleDouble => return format!("0xM{low:016X}{high:016X}"),
        FloatKind::Double => low,
        FloatKind::Float => match f32::from_bits(low as u32) {
            nan if nan.is_nan() => (low >> 31) << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29,
            number => f64::from(number).to_bits(),
        },
    };
    let short = format_decimal(f64::from_bits(double)).filter(|short| short.parse().map(f64::to_bits) == Ok(double));
    short.unwrap_or_else(|| format!("0x{double:016X}"))
}
