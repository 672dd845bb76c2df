//! Bytes to tokens, with the token boundaries of LLVM's own reader.
//!
//! The lexer knows no keywords and allocates nothing. What is harmless but no part of IR (a no-break space, a `//`
//! comment, a Markdown fence) is skipped and remembered in [`Lexer::strays`], so the rest is read as it was meant.

mod fast_path;

use std::borrow::Cow;

use phiddle_ir::Span;
use wide::u8x16;

use crate::lines::{BOM, line_end};

/// The kind of a token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Tok {
    #[default]
    Eof,
    /// A keyword, or what looks like one.
    Word,
    /// `i32`; the value is the width.
    IntType,
    /// `name:` or `"name":`
    Label,
    /// `7:`
    LabelId,
    /// `%name` or `%"name"`
    Local,
    /// `%7`
    LocalId,
    /// `@name` or `@"name"`
    Global,
    /// `@7`
    GlobalId,
    /// `$name`
    Comdat,
    /// `!name`
    MdName,
    /// `!7`
    MdId,
    /// `#7`
    GroupId,
    /// `#dbg_value`
    Record,
    /// `^7`
    SummaryId,
    /// An integer of at most 18 digits; the value is it, in two's complement.
    Int,
    /// A longer integer, or one written `u0x…` or `s0x…`.
    BigInt,
    /// `1.5`, `0x…`, `f0x…`, `0x1.8p1`, `+inf` or a NaN
    Float,
    /// Text in quotes.
    String,
    Equal,
    Comma,
    Star,
    Colon,
    Bar,
    Bang,
    Dots,
    LParen,
    RParen,
    LBracket,
    RBracket,
    LBrace,
    RBrace,
    Less,
    Greater,
    /// Anything else: one character, or an opening quote that nothing closes.
    Error,
}

/// A token.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    /// Its kind.
    pub kind: Tok,
    /// Whether a line ends between it and the token before.
    pub starts_line: bool,
    /// Its text, with any sigil, quotes or colon.
    pub span: Span,
    /// The number in it, if it has one; `u64::MAX` for a name's number that is too long.
    pub value: u64,
}

/// Reads tokens one by one.
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a [u8],
    /// Where the search for the next token starts.
    pub offset: usize,
    /// What was skipped though LLVM would refuse it.
    pub strays: Vec<Span>,
}

/// Whether a name may hold this byte without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    is_word_byte(&byte) || matches!(byte, b'-' | b'$' | b'.')
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// How many bytes at the start of `chunk` can be in a keyword, and how many in a name. Testing all sixteen at once
/// spares the branch that a loop would mispredict at the end of nearly every word.
#[inline(always)]
fn runs(chunk: [u8; 16]) -> (usize, usize) {
    let bytes = u8x16::from(chunk);
    let within = |bytes: u8x16, first: u8, last: u8| {
        (bytes - u8x16::splat(first)).saturating_sub(u8x16::splat(last - first)).simd_eq(u8x16::splat(0))
    };
    let word =
        within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'0', b'9') | bytes.simd_eq(u8x16::splat(b'_'));
    let name = word | within(bytes, b'-', b'.') | bytes.simd_eq(u8x16::splat(b'$'));
    (word.to_bitmask().trailing_ones() as usize, name.to_bitmask().trailing_ones() as usize)
}

impl<'a> Lexer<'a> {
    /// A lexer at the start of `text`, past any byte-order mark.
    pub fn new(text: &'a [u8]) -> Self {
        Self::at(text, if text.starts_with(BOM) { BOM.len() as u32 } else { 0 })
    }

    /// A lexer at `offset`.
    pub fn at(text: &'a [u8], offset: u32) -> Self {
        Self { text, offset: offset as usize, strays: Vec::new() }
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// The end of the name that goes on at `at`.
    #[inline(always)]
    fn name_end(&self, mut at: usize) -> usize {
        while let Some(&chunk) = self.text[at..].first_chunk() {
            let length = runs(chunk).1;
            at += length;
            if length < chunk.len() {
                return at;
            }
        }
        self.run_of(at, |&byte| is_name_byte(byte))
    }

    /// The end of a name that may go on at `at` with letters outside ASCII, which the parser reports.
    #[inline(always)]
    fn accented_end(&self, mut at: usize) -> usize {
        while !self.byte(at).is_ascii()
            && let Some(letter) = self.character(at).filter(|c| c.is_alphanumeric())
        {
            at = self.run_of(at + letter.len_utf8(), |&byte| is_name_byte(byte));
        }
        at
    }

    #[inline(never)]
    fn character(&self, at: usize) -> Option<char> {
        self.text[at..self.text.len().min(at + 4)].utf8_chunks().next()?.valid().chars().next()
    }

    fn run_of(&self, at: usize, wanted: impl Fn(&u8) -> bool) -> usize {
        at + self.text[at..].iter().take_while(|byte| wanted(byte)).count()
    }

    /// The end of a run of digits, and its value.
    #[inline(always)]
    fn digits(&self, start: usize) -> (usize, u64) {
        let (mut at, mut value) = (start, 0u64);
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        (at, if at - start > 18 { u64::MAX } else { value })
    }

    /// The next token; at the end, [`Tok::Eof`] for ever.
    #[inline(never)]
    pub fn token(&mut self) -> Token {
        let (mut start, mut starts_line) = (self.offset, false);
        loop {
            start += usize::from(self.byte(start) == b' ');
            let next = start + 1;
            let one = |kind| (kind, next, 0);
            let (kind, end, value) = match self.byte(start) {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
                b'%' => self.name(next, Tok::Local, Tok::LocalId),
                b',' => one(Tok::Comma),
                b'0'..=b'9' | b'-' => self.number(start),
                b'!' => self.metadata(next),
                b'=' => one(Tok::Equal),
                b'(' => one(Tok::LParen),
                b')' => one(Tok::RParen),
                b'[' => one(Tok::LBracket),
                b']' => one(Tok::RBracket),
                b'{' => one(Tok::LBrace),
                b'}' => one(Tok::RBrace),
                b'*' => one(Tok::Star),
                b'@' => self.name(next, Tok::Global, Tok::GlobalId),
                b'"' => self.string(start),
                b'\n' | b'\r' | b' ' => {
                    starts_line |= self.byte(start) != b' ';
                    start = next;
                    while self.byte(start) == b' ' {
                        start += 1;
                    }
                    continue;
                }
                b';' => {
                    start = line_end(self.text, start as u32) as usize;
                    continue;
                }
                _ => match self.rare(start) {
                    Ok(token) => token,
                    Err(resume) => {
                        start = resume;
                        continue;
                    }
                },
            };
            self.offset = end;
            return Token { kind, starts_line, span: (start..end).into(), value };
        }
    }

    fn word(&self, start: usize) -> (Tok, usize, u64) {
        if self.byte(start) == b'i'
            && let (end, bits) = self.digits(start + 1)
            && end > start + 1
        {
            return self.label(end).unwrap_or((Tok::IntType, end, bits));
        }
        let end = self.run_of(start + 1, is_word_byte);
        if let Some(label) = self.label(end) {
            return label;
        }
        match self.text[start..end] {
            [b'u' | b's', b'0', b'x', first, ..] if first.is_ascii_hexdigit() => (Tok::BigInt, end, 0),
            [b'f', b'0', b'x', first, ..] if first.is_ascii_hexdigit() => {
                (Tok::Float, self.run_of(start + 3, u8::is_ascii_hexdigit), 0)
            }
            [b'c', b'c', first, ..] if first.is_ascii_digit() => (Tok::Word, start + 2, 0),
            _ => (Tok::Word, end, 0),
        }
    }

    /// The label that goes on at `at`, if a colon ends it.
    #[inline(always)]
    fn label(&self, at: usize) -> Option<(Tok, usize, u64)> {
        let end = self.accented_end(self.name_end(at));
        (self.byte(end) == b':').then_some((Tok::Label, end + 1, 0))
    }

    #[inline(always)]
    fn name(&self, at: usize, named: Tok, numbered: Tok) -> (Tok, usize, u64) {
        match self.byte(at) {
            b'0'..=b'9' => {
                let (end, value) = self.digits(at);
                // LLVM would end the name at the digits. The parser says so, for the whole of what was meant.
                if self.byte(end).is_ascii_alphabetic() && !self.text[end..].starts_with(b"to ") {
                    return (named, self.name_end(end), 0);
                }
                (numbered, end, value)
            }
            b'"' => self.closing_quote(at).map_or((Tok::Error, at + 1, 0), |end| (named, end, 0)),
            _ => {
                let end = self.accented_end(self.name_end(at));
                (if end > at { named } else { Tok::Error }, end, 0)
            }
        }
    }

    #[inline(always)]
    fn metadata(&self, at: usize) -> (Tok, usize, u64) {
        let first = if self.byte(at) == b' ' { self.run_of(at, |&byte| byte == b' ') } else { at };
        if let (end, value) = self.digits(first)
            && end > first
        {
            return (Tok::MdId, end, value);
        }
        let mut end = self.name_end(at);
        while self.byte(end) == b'\\' {
            end = self.name_end(end + 1);
        }
        (if end > at { Tok::MdName } else { Tok::Bang }, end, 0)
    }

    fn closing_quote(&self, open: usize) -> Option<usize> {
        memchr::memchr(b'"', &self.text[open + 1..]).map(|length| open + length + 2)
    }

    fn string(&self, start: usize) -> (Tok, usize, u64) {
        match self.closing_quote(start) {
            Some(end) if self.byte(end) == b':' => (Tok::Label, end + 1, 0),
            Some(end) => (Tok::String, end, 0),
            None => (Tok::Error, start + 1, 0),
        }
    }

    #[inline(always)]
    fn number(&self, start: usize) -> (Tok, usize, u64) {
        let negative = self.byte(start) == b'-';
        let first = start + usize::from(negative);
        let (end, value) = self.digits(first);
        match self.byte(end) {
            b':' if !negative => (Tok::LabelId, end + 1, value),
            byte if byte == b':' || is_name_byte(byte) || end == first || value == u64::MAX => {
                self.label(end).unwrap_or_else(|| self.rare_number(start, first))
            }
            _ => (Tok::Int, end, if negative { value.wrapping_neg() } else { value }),
        }
    }

    /// A number whose digits start at `first`, after any sign.
    #[inline(never)]
    fn rare_number(&self, start: usize, first: usize) -> (Tok, usize, u64) {
        let (end, value) = self.digits(first);
        if let Some(end) = self.find_hex_float_end(first).or_else(|| self.find_special_value_end(start, first)) {
            return (Tok::Float, end, 0);
        }
        if self.text[start..].starts_with(b"0x") {
            let first = start + 2 + usize::from(b"KLMHR".contains(&self.byte(start + 2)));
            let end = self.run_of(first, u8::is_ascii_hexdigit);
            return (if end > first { Tok::Float } else { Tok::Error }, end, 0);
        }
        match (self.byte(start), self.byte(end)) {
            _ if end == first => (Tok::Error, start + 1, 0),
            (_, b'.') => {
                let end = self.digits(end + 1).0;
                let exponent = end + 1 + usize::from(b"+-".contains(&self.byte(end + 1)));
                let has_exponent = b"eE".contains(&self.byte(end)) && self.byte(exponent).is_ascii_digit();
                (Tok::Float, if has_exponent { self.digits(exponent).0 } else { end }, 0)
            }
            (b'+', _) => (Tok::Error, start + 1, 0),
            _ if value == u64::MAX => (Tok::BigInt, end, 0),
            (sign, _) => (Tok::Int, end, if sign == b'-' { value.wrapping_neg() } else { value }),
        }
    }

    /// The end of a literal such as `0x1.8p-3` that starts at `first`, after any sign.
    fn find_hex_float_end(&self, first: usize) -> Option<usize> {
        self.text[first..].starts_with(b"0x").then_some(())?;
        let point = self.run_of(first + 2, u8::is_ascii_hexdigit);
        (point > first + 2 && self.byte(point) == b'.').then_some(())?;
        let marker = self.run_of(point + 1, u8::is_ascii_hexdigit);
        let exponent = marker + 1 + usize::from(b"+-".contains(&self.byte(marker + 1)));
        (b"pP".contains(&self.byte(marker)) && self.byte(exponent).is_ascii_digit()).then(|| self.digits(exponent).0)
    }

    /// The end of an infinity or a NaN whose sign is at `start`, and whose name is at `first`.
    fn find_special_value_end(&self, start: usize, first: usize) -> Option<usize> {
        let rest = (first > start).then(|| &self.text[first..])?;
        let name = ["inf", "qnan", "nan(0x", "snan(0x"].into_iter().find(|name| rest.starts_with(name.as_bytes()))?;
        let payload = first + name.len();
        if !name.ends_with('x') {
            return Some(payload);
        }
        let close = self.run_of(payload, u8::is_ascii_hexdigit);
        (close > payload && self.byte(close) == b')').then_some(close + 1)
    }

    /// A token that is seldom met, or else where to go on after something that is skipped.
    #[inline(never)]
    fn rare(&mut self, start: usize) -> Result<(Tok, usize, u64), usize> {
        let (rest, next) = (&self.text[start.min(self.text.len())..], start + 1);
        let numbered = |kind| {
            let (end, value) = self.digits(next);
            (kind, end, value)
        };
        let stray_end = match rest {
            [] => return Ok((Tok::Eof, start, 0)),
            [b'\t' | 0, ..] => return Err(next),
            [b'<', ..] => return Ok((Tok::Less, next, 0)),
            [b'>', ..] => return Ok((Tok::Greater, next, 0)),
            [b'|', ..] => return Ok((Tok::Bar, next, 0)),
            [b':', ..] => return Ok((Tok::Colon, next, 0)),
            [b'+', ..] => return Ok(self.rare_number(start, next)),
            [b'#', b'0'..=b'9', ..] => return Ok(numbered(Tok::GroupId)),
            [b'^', b'0'..=b'9', ..] => return Ok(numbered(Tok::SummaryId)),
            [b'#', b'd', b'b', b'g', b'_', ..] => return Ok((Tok::Record, self.run_of(next, is_word_byte), 0)),
            [b'$', ..] => return Ok(self.label(start).unwrap_or_else(|| self.name(next, Tok::Comdat, Tok::Error))),
            [b'.', b'.', b'.', ..] => return Ok(self.label(start).unwrap_or((Tok::Dots, start + 3, 0))),
            [b'.', ..] => return Ok(self.label(start).unwrap_or((Tok::Error, self.name_end(start), 0))),
            [b'/', b'*', comment @ ..] => {
                let end = memchr::memmem::find(comment, b"*/").map(|length| start + length + 4);
                return end.map_or(Ok((Tok::Error, self.text.len(), 0)), Err);
            }
            [b'/', b'/', ..] | [b'#', b' ', b'a'..=b'z' | b'A'..=b'Z', ..] | [b'`', b'`', b'`', ..] => {
                line_end(self.text, start as u32) as usize
            }
            _ => {
                let character = self.character(start);
                if let Some(label) = self.label(start).filter(|_| character.is_some_and(char::is_alphabetic)) {
                    return Ok(label);
                }
                let end = start + character.map_or(1, char::len_utf8);
                if !character.is_some_and(|c| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')) {
                    return Ok((Tok::Error, end, 0));
                }
                end
            }
        };
        self.strays.push((start..stray_end).into());
        Err(stray_end)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline(never)]
    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != Tok::Eof)
    }
}

impl Token {
    /// What a name, label or string spells, without its sigil, colon, quotes or escapes.
    #[inline]
    pub fn content<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let written = &text[self.span.range()];
        let inner = match self.kind {
            Tok::Label | Tok::LabelId => &written[..written.len() - 1],
            Tok::MdName => return unescape(&written[1..]),
            Tok::Local | Tok::LocalId | Tok::Global | Tok::GlobalId | Tok::Comdat | Tok::MdId => &written[1..],
            _ => written,
        };
        match inner {
            [b'"', quoted @ .., b'"'] => unescape(quoted),
            _ => inner.into(),
        }
    }
}

/// Decodes `\\` and `\XX`. Any other backslash stands for itself.
pub fn unescape(mut written: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', written).is_none() {
        return written.into();
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(written.len());
    loop {
        let (byte, length) = match *written {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() => (hex(a) << 4 | hex(b), 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        written = &written[length..];
    }
}
