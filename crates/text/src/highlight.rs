//! Colours for the editor and the listings. They need the lexer alone, so any single line can be coloured.

use phiddle_ir::{FloatKind, Opcode, Span, keywords};

use crate::{Lexer, Tok};

keywords! {
    /// What a stretch of text is, for its colour.
    pub enum Class {
        Opcode = "opcode", Keyword = "keyword", Type = "type", Local = "local", Global = "global", Label = "label",
        Number = "number", String = "string", Metadata = "metadata", Comment = "comment",
        Punctuation = "punctuation", Invalid = "invalid",
    }
}

/// Whether a type starts with this word.
pub fn is_type_word(word: &[u8]) -> bool {
    matches!(word, b"void" | b"ptr" | b"label" | b"metadata" | b"token" | b"x86_amx")
        || FloatKind::from_name(word).is_some()
        || parse_byte_type(word).is_some()
}

/// The width in a byte type such as `b8`, saturated.
pub(crate) fn parse_byte_type(word: &[u8]) -> Option<u32> {
    let digits = word.strip_prefix(b"b").filter(|digits| !digits.is_empty())?;
    digits
        .iter()
        .try_fold(0u32, |bits, &digit| Some(bits.saturating_mul(10).saturating_add(char::from(digit).to_digit(10)?)))
}

/// Whether this word is a constant by itself.
pub(crate) fn is_constant_word(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null" | b"none" | b"undef" | b"poison" | b"zeroinitializer")
}

/// Every token and comment of `text`, in order, with its class.
pub fn highlight(text: &[u8]) -> Vec<(Span, Class)> {
    let mut classes = Vec::with_capacity(24);
    let mut lexer = Lexer::new(text);
    let (mut after_label, mut depth) = (false, 0u32);
    loop {
        let gap_start = lexer.offset;
        let token = lexer.token();
        let gap = &text[gap_start..token.span.start as usize];
        if let Some(first) = gap.iter().position(u8::is_ascii_graphic) {
            classes.push(((gap_start + first..gap_start + gap.trim_ascii_end().len()).into(), Class::Comment));
        }
        let word = &text[token.span.range()];
        depth = if token.starts_line { 0 } else { depth };
        depth = (depth + u32::from(token.kind == Tok::LParen)).saturating_sub((token.kind == Tok::RParen).into());
        let class = match token.kind {
            Tok::Eof => return classes,
            Tok::Word if is_type_word(word) => Class::Type,
            Tok::Word if is_constant_word(word) => Class::Number,
            Tok::Word if Opcode::from_name(word).is_some() => Class::Opcode,
            Tok::Word | Tok::GroupId => Class::Keyword,
            Tok::Label if depth > 0 => Class::Keyword,
            Tok::IntType => Class::Type,
            Tok::Label | Tok::LabelId => Class::Label,
            Tok::Local | Tok::LocalId if after_label => Class::Label,
            Tok::Local | Tok::LocalId => Class::Local,
            Tok::Global | Tok::GlobalId | Tok::Comdat => Class::Global,
            Tok::MdName | Tok::MdId | Tok::Bang | Tok::Record | Tok::SummaryId => Class::Metadata,
            Tok::Int | Tok::BigInt | Tok::Float => Class::Number,
            Tok::String => Class::String,
            Tok::Error => Class::Invalid,
            _ => Class::Punctuation,
        };
        after_label = word == b"label";
        classes.push((token.span, class));
    }
}
