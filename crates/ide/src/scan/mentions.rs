//! The names in a statement, and what each stands for.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use phiddle_text::{Tok, Token, spell_word};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Value,
    Label,
    /// A label in `blockaddress`, which belongs to the function named just before it.
    ForeignLabel,
    Type,
    Global,
    Comdat,
    Node,
    Group,
}

/// A name's spelling, without sigil or quotes. `%7` and `%"7"` differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Key<'a> {
    Number(u64),
    Word(Cow<'a, [u8]>),
}

impl<'a> Key<'a> {
    pub(crate) fn of(token: Token, text: &'a [u8]) -> Self {
        match token.kind {
            Tok::LocalId | Tok::LabelId | Tok::GlobalId | Tok::MdId | Tok::GroupId => Key::Number(token.value),
            _ => Key::Word(token.content(text)),
        }
    }

    pub(crate) fn number(&self) -> Option<u64> {
        if let Key::Number(number) = *self { Some(number) } else { None }
    }
}

/// As it is written after a sigil.
impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Number(number) => number.fmt(f),
            Key::Word(word) => spell_word(word).fmt(f),
        }
    }
}

/// A name in a statement.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub token: Token,
    /// The token's position in the statement.
    pub index: usize,
    pub role: Role,
    pub is_definition: bool,
    /// The tokens of the type that was written last before it: for an operand, its own.
    pub ty: Range<usize>,
}
