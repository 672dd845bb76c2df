//! Renaming, such that the module means what it did.

use phiddle_ir::Namer;
use phiddle_text::{Edit, Lexer, Tok};

use super::Editor;
use super::names::{NamedEntity, Occurrence};
use super::unnamed::unnamed_locals;
use crate::scan::{Key, Role, Scanner, each_statement};

/// The name that the user typed, with or without a sigil and quotes.
fn new_name(typed: &str) -> Result<Vec<u8>, String> {
    let bare = typed.trim().strip_prefix(['%', '@']).unwrap_or(typed.trim());
    let quoted =
        Lexer::new(bare.as_bytes()).next().filter(|it| it.kind == Tok::String && it.span.range() == (0..bare.len()));
    let name = quoted.map_or(bare.as_bytes().into(), |token| token.content(bare.as_bytes()));
    if name.is_empty() || name.contains(&0) {
        Err("A name cannot be empty or contain a null byte.".to_owned())
    } else if quoted.is_none() && name.iter().all(u8::is_ascii_digit) {
        Err("Numbers are given by position. Choose a name with a letter in it.".to_owned())
    } else if name.len() > Namer::MAX_LENGTH {
        Err(format!("A name can have at most {} bytes.", Namer::MAX_LENGTH))
    } else {
        Ok(name.into_owned())
    }
}

fn is_reserved(key: &Key) -> bool {
    matches!(key, Key::Word(word) if word.starts_with(b"llvm."))
}

impl Editor<'_> {
    /// The edits that give the value, label, global or type at `offset` another name, or why that cannot be done.
    pub fn rename(&self, offset: u32, name: &str) -> Result<Vec<Edit>, String> {
        let subject = self.place(offset).and_then(|place| self.subject(&place));
        let Some(old @ NamedEntity { role: Role::Value | Role::Type | Role::Global, .. }) = subject else {
            return Err("Only values, labels, globals and types can be renamed.".to_owned());
        };
        let new = NamedEntity { key: Key::Word(new_name(name)?.into()), ..old.clone() };
        let sigil = if old.role == Role::Global { '@' } else { '%' };
        if new.key == old.key {
            return Ok(Vec::new());
        }
        if old.role == Role::Global && (is_reserved(&old.key) || is_reserved(&new.key)) {
            return Err("Names that start with `llvm.` are reserved.".to_owned());
        }
        if !self.occurrences(&new).is_empty() {
            let scope = if new.owner.is_some() { "function" } else { "module" };
            return Err(format!("This {scope} already has a `{sigil}{}`.", new.key));
        }
        let occurrences = self.occurrences(&old);
        let respell = |occurrence: &Occurrence| match occurrence.token.kind {
            Tok::Label | Tok::LabelId => Edit::new(occurrence.token.span, format!("{}:", new.key)),
            _ => Edit::new(occurrence.token.span, format!("{sigil}{}", new.key)),
        };
        let mut edits: Vec<_> = occurrences.iter().map(respell).collect();
        match (old.role, old.key.number(), &old.owner) {
            (Role::Value, Some(number), Some(function)) => {
                // A local that takes the next number unwritten would slide down to this one.
                for local in unnamed_locals(self.text, function) {
                    match local.number.checked_sub(number) {
                        Some(0) => edits.push(local.name(self.text, &new.key)),
                        Some(1) => edits.push(local.name(self.text, &Key::Number(local.number))),
                        _ => {}
                    }
                }
            }
            (Role::Global, Some(_), _) if self.has_unnamed_global() => {
                return Err("Renaming would renumber an implicitly numbered global.".to_owned());
            }
            (Role::Global, ..) => edits.extend(occurrences.iter().filter_map(|it| self.keep_comdat(it))),
            _ => {}
        }
        edits.sort_by_key(|edit| edit.span);
        Ok(edits)
    }

    fn has_unnamed_global(&self) -> bool {
        let (mut written, numbered) = (0, self.module.globals().filter(|it| it.1.name.symbol().is_none()).count());
        each_statement(self.text, |it| {
            written += usize::from(it.defined().is_some_and(|name| name.token.kind == Tok::GlobalId))
        });
        written < numbered
    }

    /// A bare `comdat` means the one with the global's name, which stays as it is.
    fn keep_comdat(&self, occurrence: &Occurrence) -> Option<Edit> {
        let mut scanner = Scanner::new(self.text, occurrence.is_definition.then_some(occurrence.statement.start)?);
        let (name, word) = scanner.statement()?.own_comdat()?;
        Some(Edit::insert(word.end, format!("(${name})")))
    }
}
