//! The `printf` family (C17, 7.21.6.1), as the GNU C library prints it.

use phiddle_ir::{AttrList, Context, FloatKind, TypeId};
use phiddle_text::Printer;

use super::super::{ExecResult, Interpreter, Stream, Termination, halt};
use crate::Scalar;
use crate::semantics::Operand;

/// The greatest width and precision.
const MAX_FIELD: usize = 1 << 15;

/// One conversion, as far as it has been read.
#[derive(Default)]
struct Spec {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
}

impl Spec {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")]
            .iter()
            .find(|sign| sign.0)
            .map_or("", |sign| sign.1)
    }

    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool, out: &mut Vec<u8>) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match () {
            () if self.has(b'-') => (0, 0, room),
            () if self.has(b'0') && may_use_zeros => (0, room, 0),
            () => (room, 0, 0),
        };
        out.extend([&b" ".repeat(before), prefix.as_bytes(), &b"0".repeat(zeros), body, &b" ".repeat(after)].concat());
    }

    fn integer(&self, conversion: u8, is_negative: bool, magnitude: u64, out: &mut Vec<u8>) {
        let least = self.precision.unwrap_or(1);
        let mut digits = match conversion {
            _ if magnitude == 0 && least == 0 => String::new(),
            b'o' => format!("{magnitude:0least$o}"),
            b'x' | b'p' => format!("{magnitude:0least$x}"),
            b'X' => format!("{magnitude:0least$X}"),
            _ => format!("{magnitude:0least$}"),
        };
        if conversion == b'o' && self.has(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        let prefix = match conversion {
            b'd' | b'i' => self.sign(is_negative),
            b'p' => "0x",
            b'x' if self.has(b'#') && magnitude != 0 => "0x",
            b'X' if self.has(b'#') && magnitude != 0 => "0X",
            _ => "",
        };
        self.pad(prefix, digits.as_bytes(), self.precision.is_none(), out);
    }

    fn float(&self, conversion: u8, number: f64, out: &mut Vec<u8>) {
        let (magnitude, precision) = (number.abs(), self.precision.unwrap_or(6));
        let fixed = |decimals: usize| (format!("{magnitude:.decimals$}"), None);
        let scientific = |decimals: usize| {
            let text = format!("{magnitude:.decimals$e}");
            text.split_once('e')
                .map_or((text.clone(), None), |(digits, exponent)| (digits.into(), exponent.parse::<i32>().ok()))
        };
        let (mut digits, exponent) = match conversion.to_ascii_lowercase() {
            _ if number.is_nan() => ("nan".into(), None),
            _ if number.is_infinite() => ("inf".into(), None),
            b'f' => fixed(precision),
            b'e' => scientific(precision),
            _ => {
                let (significant, short) = (precision.max(1) as i32, scientific(precision.max(1) - 1));
                let power = short.1.filter(|power| (-4..significant).contains(power));
                let (digits, exponent) = power.map_or(short, |power| fixed((significant - 1 - power) as usize));
                let is_trimmed = digits.contains('.') && !self.has(b'#');
                (if is_trimmed { digits.trim_end_matches('0').trim_end_matches('.').into() } else { digits }, exponent)
            }
        };
        digits.extend((self.has(b'#') && number.is_finite() && !digits.contains('.')).then_some('.'));
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        if conversion.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        self.pad(self.sign(number.is_sign_negative()), digits.as_bytes(), number.is_finite(), out);
    }
}

impl Interpreter {
    /// Runs one of the family. `fixed` holds the arguments before any `...`.
    pub(super) fn printf(
        &mut self,
        ctx: &Context,
        (name, result): (&str, TypeId),
        arguments: &[Operand<'_>],
        fixed: &[Scalar],
        attrs: &AttrList,
    ) -> ExecResult<u64> {
        let (keep, last) = (self.stack.len(), fixed.len() - 1);
        let (format, cursor) = match name.starts_with('v') {
            true => (fixed[last - 1], self.passed_list(ctx, fixed[last])?),
            false => (fixed[last], self.pack_varargs(ctx, arguments, fixed.len(), attrs)?),
        };
        let format = self.c_string(ctx, format, name)?;
        let mut text =
            self.format(ctx, (name, if result == TypeId::I16 { result } else { TypeId::I32 }), &format, cursor)?;
        self.release_stack(keep);
        let len = text.len() as u64;
        match name.trim_start_matches('v') {
            "printf" => self.write_stream(Stream::Out, &text)?,
            "fprintf" => self.stream(fixed[0], false).and_then(|stream| self.write_stream(stream, &text))?,
            kind => {
                let room = if kind == "snprintf" { fixed[1].bits } else { u64::MAX };
                text.truncate(len.min(room.saturating_sub(1)) as usize);
                text.extend((room > 0).then_some(0));
                self.put_bytes(ctx, fixed[0], &text, name)?;
            }
        }
        Ok(len)
    }

    /// The next variadic argument, which the format given to the function `name` says has the type `expected`.
    fn read_format_argument(
        &mut self,
        ctx: &Context,
        name: &str,
        cursor: &mut u64,
        expected: TypeId,
    ) -> ExecResult<Scalar> {
        // An integer and a pointer of one size are passed alike.
        let classify = |ty| (ctx.types.is_int(ty) || ctx.types.is_ptr(ty), self.width(ctx, ty));
        if let Some(actual) = self.find_vararg_type(*cursor).filter(|&actual| classify(actual) != classify(expected)) {
            let [expected, actual] = [expected, actual].map(|ty| Printer::type_text(ctx, ty));
            self.undefined(
                || {
                    format!(
                        "`{name}` is given an argument of the type `{actual}` where its format expects `{expected}`"
                    )
                },
                None,
            )?;
        }
        let value = self.next_vararg(ctx, cursor, expected)?;
        self.require_known(&value, &format!("`{name}` is given"))?;
        Ok(value[0])
    }

    /// The text that `format` describes. `int` is the target's type of that name.
    fn format(
        &mut self,
        ctx: &Context,
        (name, int): (&str, TypeId),
        mut format: &[u8],
        mut cursor: u64,
    ) -> ExecResult<Vec<u8>> {
        let mut out = Vec::new();
        let mut next =
            |interpreter: &mut Self, ty| interpreter.read_format_argument(ctx, name, &mut cursor, ty).map(|it| it.bits);
        let take = |format: &mut &[u8], set: &[u8]| {
            format.split_off(..format.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default().to_vec()
        };
        let size = match self.layouts.layout.pointer_bits(0) {
            ..=16 => (TypeId::I16, 16),
            17..=32 => (TypeId::I32, 32),
            _ => (TypeId::I64, 64),
        };
        let triple = self.module.info.triple.map(|triple| ctx.symbols.lossy(triple)).unwrap_or_default();
        let is_llp64 =
            ["windows", "mingw", "win32", "uefi"].iter().any(|it| triple.contains(it)) && !triple.contains("cyg");
        let long = if is_llp64 || size.1 < 64 { (TypeId::I32, 32) } else { size };
        let int_width = if int == TypeId::I16 { 16 } else { 32 };
        while let Some(percent) = memchr::memchr(b'%', format) {
            self.make_room(out.len() as u64)?;
            out.extend_from_slice(&format[..percent]);
            let whole = &format[percent..];
            format = &whole[1..];
            let mut spec = Spec { flags: take(&mut format, b"-+ #0'"), ..Spec::default() };
            let mut field = |interpreter: &mut Self, format: &mut &[u8]| match format
                .strip_prefix(b"*")
                .map(|rest| *format = rest)
            {
                Some(()) => next(interpreter, int).map(|bits| (bits << (64 - int_width)) as i64 >> (64 - int_width)),
                None => Ok(take(format, b"0123456789")
                    .iter()
                    .fold(0i64, |number, digit| (number * 10 + i64::from(digit - b'0')).min(1 << 32))),
            };
            let width = field(self, &mut format)?;
            spec.flags.extend((width < 0).then_some(b'-'));
            spec.width = width.unsigned_abs().min(1 << 30) as usize;
            if let Some(rest) = format.strip_prefix(b".") {
                format = rest;
                spec.precision = usize::try_from(field(self, &mut format)?.min(1 << 30)).ok();
            }
            let length = take(&mut format, b"hlzjtqL");
            let conversion = format.split_off_first().copied().unwrap_or(0);
            let (ty, bits) = match &length[..] {
                b"hh" => (int, 8),
                b"h" => (int, 16),
                b"ll" | b"j" | b"q" => (TypeId::I64, 64),
                b"l" => long,
                b"z" | b"t" => size,
                _ => (int, int_width),
            };
            let is_plain =
                spec.width <= MAX_FIELD && (conversion == b's' || spec.precision <= Some(MAX_FIELD)) && length != b"L";
            match if is_plain { conversion } else { 0 } {
                b'%' => out.push(b'%'),
                b'c' if length.is_empty() => spec.pad("", &[next(self, int)? as u8], false, &mut out),
                b's' if length.is_empty() => {
                    let (pointer, limit) = (
                        Scalar::known(next(self, TypeId::PTR)?),
                        spec.precision.map_or(u64::MAX, |limit| limit as u64),
                    );
                    spec.pad("", &self.c_string_within(ctx, pointer, limit, name)?, false, &mut out);
                }
                b'p' => match next(self, TypeId::PTR)? {
                    0 => spec.pad("", b"(nil)", false, &mut out),
                    address => spec.integer(b'p', false, address, &mut out),
                },
                b'd' | b'i' => {
                    let number = (next(self, ty)? << (64 - bits)) as i64 >> (64 - bits);
                    spec.integer(conversion, number < 0, number.unsigned_abs(), &mut out);
                }
                b'u' | b'o' | b'x' | b'X' => {
                    spec.integer(conversion, false, next(self, ty)? & crate::value::mask(bits), &mut out)
                }
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                    spec.float(conversion, f64::from_bits(next(self, FloatKind::Double.ty())?), &mut out)
                }
                _ => {
                    return halt(Termination::Unsupported(format!(
                        "`{}` in a format",
                        whole[..whole.len() - format.len()].escape_ascii()
                    )));
                }
            }
        }
        out.extend_from_slice(format);
        Ok(out)
    }
}
