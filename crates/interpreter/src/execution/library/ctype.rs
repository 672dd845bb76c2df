//! `ctype.h` in the "C" locale, as functions and as the tables that the GNU C library's macros read.

use phiddle_ir::{Context, TypeId};

use super::super::{ExecResult, Interpreter};
use crate::Scalar;
use crate::memory::Kind;

type Test = fn(&u8) -> bool;

/// Each class, in the order of its bit in the table.
const CLASSES: [(&str, Test); 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", |byte| matches!(byte, b' ' | b'\t'..=b'\r')),
    ("isprint", |byte| matches!(byte, b' '..=b'~')),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |byte| matches!(byte, b' ' | b'\t')),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

/// The function of `ctype.h` with this name, applied to a character.
pub(super) fn apply(name: &str, character: u64) -> Option<u64> {
    let byte = u8::try_from(character);
    match name {
        "toupper" => Some(byte.map_or(character, |byte| byte.to_ascii_uppercase().into())),
        "tolower" => Some(byte.map_or(character, |byte| byte.to_ascii_lowercase().into())),
        _ => CLASSES.iter().find(|class| class.0 == name).map(|class| byte.is_ok_and(|byte| class.1(&byte)).into()),
    }
}

impl Interpreter {
    /// `__ctype_b_loc` and its like: the address of a pointer to entry 0 of a table that runs from -128 to 255.
    pub(super) fn ctype_table(&mut self, ctx: &Context, name: &'static str) -> ExecResult<u64> {
        if let Some(&address) = self.io.tables.get(name) {
            return Ok(address);
        }
        let function = name.trim_start_matches("__ctype_").trim_end_matches("_loc");
        let (ty, size) = if function == "b" { (TypeId::I16, 2) } else { (TypeId::I32, 4) };
        let table = self.allocate(384 * size, size, Kind::Runtime("a table of `ctype.h`"))?;
        for (offset, character) in
            (0..).step_by(size as usize).zip((-128..256).map(|character: i32| u64::from(character as u32)))
        {
            let bits: u16 = CLASSES
                .iter()
                .zip(0..)
                .map(|(class, bit)| u16::from(apply(class.0, character) == Some(1)) << bit)
                .sum();
            // The bits are laid out for a big-endian reader.
            let bits = if self.layouts.layout.big_endian { bits } else { bits.swap_bytes() };
            self.write(
                ctx,
                (table, offset),
                (ty, &[Scalar::known(apply(function, character).unwrap_or(bits.into()))]),
            )?;
        }
        let (middle, pointer) =
            (self.memory.objects[table].start + 128 * size, self.allocate(8, 8, Kind::Runtime(name))?);
        self.write(ctx, (pointer, 0), (TypeId::PTR, &[Scalar::known(middle)]))?;
        Ok(*self.io.tables.entry(name).or_insert(self.memory.objects[pointer].start))
    }
}
