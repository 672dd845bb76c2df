//! A statement's tokens, and the parts that can be made out in them. Positions count tokens.

use std::borrow::Cow;
use std::ops::Range;

use phiddle_ir::{Opcode, Span};
use phiddle_text::{Tok, Token, is_type_word};

use super::{Key, Mention, Role};

/// What a statement is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A function's header, with the opening brace if it has one.
    Define,
    Declare,
    Label,
    Inst(Opcode),
    /// The brace that ends a function.
    Close,
    #[default]
    Other,
}

/// A top-level entity, a function's header, a label or an instruction.
#[derive(Clone, Default)]
pub(crate) struct Statement<'a> {
    pub text: &'a [u8],
    pub kind: Kind,
    /// At least one.
    pub tokens: Vec<Token>,
    pub mentions: Vec<Mention>,
    /// For each opening bracket, the position after the one that closes it.
    pub(super) group_ends: Vec<usize>,
}

pub(super) fn opens(kind: Tok) -> bool {
    matches!(kind, Tok::LParen | Tok::LBracket | Tok::LBrace | Tok::Less)
}

pub(super) fn closes(kind: Tok) -> bool {
    matches!(kind, Tok::RParen | Tok::RBracket | Tok::RBrace | Tok::Greater)
}

impl<'a> Statement<'a> {
    pub(crate) fn span(&self) -> Span {
        self.span_of(0..self.tokens.len())
    }

    pub(crate) fn span_of(&self, tokens: Range<usize>) -> Span {
        let ends = self.tokens.get(tokens).and_then(|tokens| tokens.first().zip(tokens.last()));
        ends.map_or_else(Span::default, |(first, last)| first.span.to(last.span))
    }

    /// The text of some tokens.
    pub(crate) fn written(&self, tokens: Range<usize>) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[self.span_of(tokens).range()])
    }

    pub(crate) fn tok(&self, index: usize) -> Tok {
        self.tokens.get(index).map_or(Tok::Eof, |token| token.kind)
    }

    /// The text of a token; empty past the last.
    pub(crate) fn word(&self, index: usize) -> &'a [u8] {
        self.tokens.get(index).map_or(&[], |token| &self.text[token.span.range()])
    }

    pub(crate) fn key(&self, mention: &Mention) -> Key<'a> {
        Key::of(mention.token, self.text)
    }

    /// The position after the bracket that closes the one at `open`.
    pub(crate) fn group_end(&self, open: usize) -> usize {
        self.group_ends[open].min(self.tokens.len())
    }

    /// The items that commas part from `start` on, up to the bracket that closes around them.
    pub(crate) fn items(&self, mut start: usize) -> Vec<Range<usize>> {
        let (mut items, mut at) = (Vec::new(), start);
        loop {
            match self.tok(at) {
                kind if opens(kind) => at = self.group_end(at),
                kind if kind == Tok::Comma || kind == Tok::Eof || closes(kind) => {
                    items.extend((start < at).then_some(start..at));
                    if kind != Tok::Comma {
                        return items;
                    }
                    (start, at) = (at + 1, at + 1);
                }
                _ => at += 1,
            }
        }
    }

    /// The position after the type that starts at `start`, if one can start there.
    pub(crate) fn type_end(&self, start: usize) -> Option<usize> {
        let mut end = match self.tok(start) {
            Tok::IntType | Tok::Local | Tok::LocalId => start + 1,
            Tok::Word if is_type_word(self.word(start)) => start + 1,
            Tok::Word if self.word(start) == b"target" && self.tok(start + 1) == Tok::LParen => start + 1,
            Tok::LBracket if self.tok(start + 1) == Tok::Int => self.group_end(start),
            Tok::LBrace | Tok::Less => self.group_end(start),
            _ => return None,
        };
        loop {
            end = match self.tok(end) {
                Tok::Star => end + 1,
                Tok::LParen => self.group_end(end),
                Tok::Word if self.word(end) == b"addrspace" => end + 1,
                _ => return Some(end),
            };
        }
    }

    pub(crate) fn is_header(&self) -> bool {
        matches!(self.kind, Kind::Define | Kind::Declare)
    }

    /// The position of an instruction's opcode.
    pub(crate) fn opcode_index(&self) -> usize {
        let start = if self.tok(1) == Tok::Equal { 2 } else { 0 };
        start + usize::from(matches!(self.word(start), b"tail" | b"musttail" | b"notail"))
    }

    /// The name that the statement defines. A header's is the function's.
    pub(crate) fn defined(&self) -> Option<&Mention> {
        self.mentions.iter().find(|mention| mention.is_definition)
    }

    /// The global that a call calls, and its arguments.
    pub(crate) fn call(&self) -> Option<(&Mention, Vec<Range<usize>>)> {
        let is_called = |it: &&Mention| it.role == Role::Global && self.tok(it.index + 1) == Tok::LParen;
        let callee =
            self.mentions.iter().find(is_called).filter(|_| matches!(self.kind, Kind::Inst(op) if op.is_call()))?;
        Some((callee, self.items(callee.index + 2)))
    }

    /// The type that an operand or an argument starts with.
    pub(crate) fn leading_type(&self, item: &Range<usize>) -> Option<Range<usize>> {
        item.clone().find_map(|start| Some(start..self.type_end(start)?))
    }

    /// The type that a `load` or `store` accesses, and the position of its address.
    pub(crate) fn access(&self) -> Option<(Range<usize>, usize)> {
        let Kind::Inst(Opcode::Load | Opcode::Store) = self.kind else { return None };
        let items = self.items(self.opcode_index());
        Some((self.leading_type(items.first()?)?, self.leading_type(items.get(1)?)?.end))
    }

    /// A header's fixed parameters, each with its name if that is written.
    pub(crate) fn params(&self) -> impl Iterator<Item = (Range<usize>, Option<Token>)> {
        let items = self.defined().map_or_else(Vec::new, |name| self.items(name.index + 2));
        items.into_iter().filter(|item| self.tok(item.start) != Tok::Dots).map(|item| {
            let last = self.tokens[item.end - 1];
            let is_name = item.len() > 1 && matches!(last.kind, Tok::Local | Tok::LocalId);
            (item, is_name.then_some(last))
        })
    }

    /// The name of a global that has a bare `comdat`, which means the comdat of that name, and the word.
    pub(crate) fn own_comdat(&self) -> Option<(Key<'a>, Span)> {
        let global = self.defined().filter(|defined| defined.role == Role::Global)?;
        let at = (0..self.tokens.len()).find(|&at| self.word(at) == b"comdat" && self.tok(at + 1) != Tok::LParen)?;
        Some((self.key(global), self.tokens[at].span))
    }

    pub(super) fn classify(&mut self) {
        self.kind = match (self.tok(0), self.word(0)) {
            (Tok::Label | Tok::LabelId, _) => Kind::Label,
            (Tok::RBrace, _) => Kind::Close,
            (_, b"define") => Kind::Define,
            (_, b"declare") => Kind::Declare,
            (Tok::Local | Tok::LocalId | Tok::Word | Tok::Record, _) => {
                Opcode::from_name(self.word(self.opcode_index())).map_or(Kind::Other, Kind::Inst)
            }
            _ => Kind::Other,
        };
    }
}
