//! Which name is at the caret, and where else it stands.

use phiddle_ir::Span;
use phiddle_text::{Tok, Token};

use super::Editor;
use super::unnamed::unnamed_locals;
use super::walker::{Function, StatementWalker};
use crate::scan::{Key, Mention, Role, Statement};

/// Where a name is defined and used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uses {
    /// Its name in its definition. For what is numbered without a name being written, where that would stand.
    pub definition: Option<Span>,
    /// Every other place, in order.
    pub uses: Vec<Span>,
}

/// The token at the caret.
pub(super) struct CaretToken<'a> {
    pub statement: Statement<'a>,
    pub index: usize,
    pub function: Option<Function<'a>>,
}

/// What a name stands for.
#[derive(Clone)]
pub(super) struct NamedEntity<'a> {
    /// Values and labels share their names, so a label's role is [`Role::Value`] here.
    pub role: Role,
    pub key: Key<'a>,
    /// The function that a local belongs to.
    pub owner: Option<Function<'a>>,
}

/// A place where a [`NamedEntity`] is named.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub token: Token,
    pub is_definition: bool,
    pub statement: Span,
}

/// The name of the function whose label a `blockaddress` takes.
fn foreign_function<'a>(statement: &Statement<'a>, label: &Mention) -> Key<'a> {
    Key::of(statement.tokens[label.index - 2], statement.text)
}

impl<'a> Editor<'a> {
    /// The token that the caret is in, or else the word or name that it is just after.
    pub(super) fn place(&self, offset: u32) -> Option<CaretToken<'a>> {
        let mut walk = StatementWalker::towards(self.text, offset);
        let is_wordy = |token: &Token| token.kind != Tok::Error && (token.kind as u8) < Tok::Equal as u8;
        loop {
            let (statement, function) = walk.step().filter(|step| step.0.span().start <= offset)?;
            if let Some(index) =
                statement.tokens.iter().rposition(|token| token.span.touches(offset) && is_wordy(token))
            {
                return Some(CaretToken { statement: statement.clone(), index, function: function.cloned() });
            }
        }
    }

    pub(super) fn subject(&self, place: &CaretToken<'a>) -> Option<NamedEntity<'a>> {
        let mention = place.statement.mentions.iter().find(|mention| mention.index == place.index)?;
        let (role, owner) = match mention.role {
            Role::Value | Role::Label => (Role::Value, place.function.clone()),
            Role::ForeignLabel => {
                let key = foreign_function(&place.statement, mention);
                let header = self.definition_of(&NamedEntity { role: Role::Global, key: key.clone(), owner: None })?;
                (Role::Value, Some(Function { key, start: header.statement.start }))
            }
            role => (role, None),
        };
        Some(NamedEntity { role, key: place.statement.key(mention), owner })
    }

    /// The occurrences of a name, in order. With `until_defined`, the search ends at its first definition.
    fn search(&self, subject: &NamedEntity, until_defined: bool) -> Vec<Occurrence> {
        let has_word = |word: &str| memchr::memmem::find(self.text, word.as_bytes()).is_some();
        let scope = subject
            .owner
            .as_ref()
            .filter(|_| until_defined || !has_word("blockaddress") && !has_word("uselistorder_bb"));
        let (mut walk, mut found) = (StatementWalker::new(self.text, scope.map_or(0, |owner| owner.start)), Vec::new());
        while let Some((statement, function)) = walk.step().filter(|step| scope.is_none() || step.1 == scope) {
            let is_subject = |mention: &&Mention| {
                let is_in_scope = match (mention.role, &subject.owner) {
                    (Role::Value | Role::Label, owner) => subject.role == Role::Value && function == owner.as_ref(),
                    (Role::ForeignLabel, Some(owner)) => foreign_function(statement, mention) == owner.key,
                    (role, _) => role == subject.role,
                };
                is_in_scope && statement.key(mention) == subject.key
            };
            for &Mention { token, is_definition, .. } in statement.mentions.iter().filter(is_subject) {
                found.push(Occurrence { token, is_definition, statement: statement.span() });
                if is_definition && until_defined {
                    return found;
                }
            }
        }
        found
    }

    pub(super) fn occurrences(&self, subject: &NamedEntity) -> Vec<Occurrence> {
        self.search(subject, false)
    }

    pub(super) fn definition_of(&self, subject: &NamedEntity) -> Option<Occurrence> {
        self.search(subject, true).pop().filter(|last| last.is_definition)
    }

    /// Where the name at `offset` is defined.
    pub fn definition(&self, offset: u32) -> Option<Span> {
        self.defining_span(&self.subject(&self.place(offset)?)?)
    }

    fn defining_span(&self, subject: &NamedEntity) -> Option<Span> {
        self.definition_of(subject).map(|definition| definition.token.span).or_else(|| {
            let unnamed = unnamed_locals(self.text, subject.owner.as_ref()?);
            Some(Span::at(unnamed.iter().find(|local| Some(local.number) == subject.key.number())?.offset))
        })
    }

    /// Where the name at `offset` is defined and used.
    pub fn uses(&self, offset: u32) -> Option<Uses> {
        let subject = self.subject(&self.place(offset)?)?;
        let definition = self.defining_span(&subject);
        let spans = self.occurrences(&subject).into_iter().map(|occurrence| occurrence.token.span);
        Some(Uses { definition, uses: spans.filter(|&span| Some(span) != definition).collect() })
    }
}
