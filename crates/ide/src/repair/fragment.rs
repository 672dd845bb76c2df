//! Finding the part of a function that was pasted without its header or its end, and the names that it lacks.

use phiddle_ir::{Opcode, Span};
use phiddle_text::Tok;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::scan::{Key, Kind, Mention, Role, Scanner, Statement};

/// What a function holds, as far as it was pasted.
#[derive(Default)]
pub(super) struct FunctionFragment<'a> {
    pub header: Option<Statement<'a>>,
    pub statements: Vec<Statement<'a>>,
    pub close: Option<Span>,
}

/// A name that is used and not defined.
pub(super) struct UndefinedName<'a> {
    pub key: Key<'a>,
    pub span: Span,
    /// A value's type; `None` for a block.
    pub ty: Option<String>,
    pub is_jumped_to: bool,
    /// Whether an `invoke` unwinds to it.
    pub is_pad: bool,
}

/// A block that a phi says there is an edge to.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Target<'a> {
    /// `None` for a first block that has no label.
    pub label: Option<Key<'a>>,
    pub is_pad: bool,
}

/// The first function that lacks an end. Instructions outside any function count only if there is no function at all.
pub(super) fn find_piece(text: &[u8]) -> Option<FunctionFragment<'_>> {
    let (mut scanner, mut start, mut is_open, mut has_function) = (Scanner::new(text, 0), None, false, false);
    while let Some(statement) = scanner.statement() {
        match statement.kind {
            Kind::Define => (start, is_open, has_function) = (Some(statement.span().start), true, true),
            Kind::Close if has_function => is_open = false,
            Kind::Inst(_) | Kind::Label if start.is_none() => (start, is_open) = (Some(statement.span().start), true),
            _ => {}
        }
    }
    let (mut scanner, mut fragment) = (Scanner::new(text, start.filter(|_| is_open)?), FunctionFragment::default());
    while let Some(statement) = scanner.statement() {
        match statement.kind {
            Kind::Define => fragment.header = Some(statement.clone()),
            Kind::Inst(_) | Kind::Label => fragment.statements.push(statement.clone()),
            Kind::Close => fragment.close = Some(statement.span()),
            Kind::Declare | Kind::Other => {}
        }
    }
    let has_brace = fragment.header.as_ref().is_none_or(|header| header.tok(header.tokens.len() - 1) == Tok::LBrace);
    let has_code =
        fragment.statements.iter().any(|statement| statement.kind != Kind::Label || fragment.header.is_some());
    (has_brace && has_code).then_some(fragment)
}

fn is_local(mention: &&Mention) -> bool {
    matches!(mention.role, Role::Value | Role::Label)
}

impl<'a> FunctionFragment<'a> {
    pub(super) fn locals(&self) -> impl Iterator<Item = (&Statement<'a>, &Mention)> {
        let statements = self.header.iter().chain(&self.statements);
        statements.flat_map(|statement| statement.mentions.iter().filter(is_local).map(move |it| (statement, it)))
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Key<'a>> {
        self.locals().filter(|local| local.1.is_definition).map(|(statement, mention)| statement.key(mention))
    }

    /// The label of the first block, if it is written.
    pub(super) fn first_label(&self) -> Option<Key<'a>> {
        let first = self.statements.first().filter(|first| first.kind == Kind::Label)?;
        Some(first.key(first.defined()?))
    }

    /// The type that its first `ret` returns.
    pub(super) fn result(&self) -> Option<String> {
        let mut returns = self.statements.iter().filter(|statement| statement.kind == Kind::Inst(Opcode::Ret));
        returns.find_map(|ret| Some(ret.written(1..ret.type_end(1)?).into_owned()))
    }

    /// The number of the entry block, if it has a header and no label.
    pub(super) fn entry_number(&self) -> Option<u64> {
        let header = self.header.as_ref().filter(|_| self.statements[0].kind != Kind::Label)?;
        Some(header.params().fold(0, |next, (_, name)| match name {
            Some(name) if name.kind == Tok::LocalId => name.value.saturating_add(1),
            Some(_) => next,
            None => next.saturating_add(1),
        }))
    }

    /// The blocks, each with its label if it has one.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Option<Key<'a>>, &[Statement<'a>])> {
        self.statements.chunk_by(|_, next| next.kind != Kind::Label).map(|block| match block {
            [label, rest @ ..] if label.kind == Kind::Label => (label.defined().map(|name| label.key(name)), rest),
            _ => (None, block),
        })
    }

    /// The edges that phis speak of, by the block that they leave.
    pub(super) fn phi_edges(&self) -> FxHashMap<Key<'a>, Vec<Target<'a>>> {
        let mut edges = FxHashMap::<_, Vec<_>>::default();
        for (label, block) in self.blocks() {
            let Some(phi) = block.first().filter(|first| first.kind == Kind::Inst(Opcode::Phi)) else { continue };
            let is_pad = block.iter().any(|statement| statement.kind == Kind::Inst(Opcode::LandingPad));
            for source in phi.mentions.iter().filter(|mention| mention.role == Role::Label) {
                edges.entry(phi.key(source)).or_default().push(Target { label: label.clone(), is_pad });
            }
        }
        edges
    }

    pub(super) fn absentees(&self) -> Vec<UndefinedName<'a>> {
        let defined: FxHashSet<Key> = self.definitions().chain(self.entry_number().map(Key::Number)).collect();
        let (mut absent, mut places) = (Vec::<UndefinedName>::new(), FxHashMap::default());
        for (statement, mention) in self.locals().filter(|(statement, it)| !defined.contains(&statement.key(it))) {
            let place = *places.entry(statement.key(mention)).or_insert(absent.len());
            if place == absent.len() {
                let ty = (mention.role == Role::Value).then(|| match statement.tok(mention.index + 1) {
                    Tok::LParen => "ptr".to_owned(),
                    _ if mention.ty.is_empty() => "token".to_owned(),
                    _ => statement.written(mention.ty.clone()).into_owned(),
                });
                let (key, span) = (statement.key(mention), mention.token.span);
                absent.push(UndefinedName { key, span, ty, is_jumped_to: false, is_pad: false });
            }
            absent[place].is_jumped_to |= statement.kind != Kind::Inst(Opcode::Phi);
            absent[place].is_pad |= statement.word(mention.index.wrapping_sub(2)) == b"unwind";
        }
        absent
    }
}
