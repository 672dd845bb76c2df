//! Any name of the IR as an identifier, a string or a comment that means nothing else to C or to C++.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

/// The keywords of C and C++, and what compilers and the included headers define.
const TAKEN: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete \
    do double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if import inline \
    int linux long main mips module mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq \
    private protected public register reinterpret_cast requires restrict return short signed sizeof sparc static \
    static_assert static_cast std struct sun switch template this thread_local throw true try typedef typeid \
    typename typeof typeof_unqual union unix unreachable unsigned using va_arg va_copy va_end va_start virtual void \
    volatile while xor xor_eq NULL WIN32 WIN64 WINNT";

fn is_safe(name: &[u8]) -> bool {
    let starts_well = matches!(name, [b'a'..=b'z' | b'A'..=b'Z', ..] | [b'_', b'a'..=b'z', ..]);
    starts_well
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !name.starts_with(b"IR_")
        && !["_t", "_MAX", "_MIN", "_WIDTH", "_C"].iter().any(|end| name.ends_with(end.as_bytes()))
        && !TAKEN.split(' ').any(|word| word.as_bytes() == name)
}

/// The identifiers of one header.
#[derive(Default)]
pub(super) struct Identifiers {
    given: FxHashSet<String>,
    /// The last number that was put after each stem.
    numbers: FxHashMap<String, u32>,
}

impl Identifiers {
    /// The name itself, if that is safe and still free.
    pub(super) fn keep(&mut self, name: &[u8]) -> Option<String> {
        let name = str::from_utf8(name).ok().filter(|_| is_safe(name))?;
        self.given.insert(name.to_owned()).then(|| name.to_owned())
    }

    /// A new identifier that is as like `name` as it can be.
    pub(super) fn make(&mut self, name: &str) -> String {
        let words: Vec<_> = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let stem = words.join("_");
        let stem = if is_safe(stem.as_bytes()) { stem } else { format!("ir_{stem}") };
        let mut identifier = stem.clone();
        while !self.given.insert(identifier.clone()) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            identifier = format!("{stem}_{number}");
        }
        identifier
    }
}

/// A string literal. `?` could start a trigraph.
pub(super) fn string(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => literal.push(byte.into()),
            _ => _ = write!(literal, "\\{byte:03o}"),
        }
    }
    literal + "\""
}

/// A comment. What could end it, or hide text, is escaped as in the IR's own names.
pub(super) fn comment(text: &str) -> String {
    let mut comment = String::from("/* ");
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !b"*?".contains(&byte) => comment.push(byte.into()),
            _ => _ = write!(comment, "\\{byte:02X}"),
        }
    }
    comment + " */"
}
