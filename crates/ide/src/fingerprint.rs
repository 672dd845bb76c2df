//! Hashes of functions that do not depend on the names of their values, or on the numbering of the module.

use std::hash::{DefaultHasher, Hash, Hasher};

use phiddle_text::Tok;
use rustc_hash::FxHashMap;

use crate::scan::{Key, Kind, Role, Statement, each_statement};

/// A local value or label, or a type, metadata node or attribute group.
type Reference<'a> = (Role, Key<'a>);

/// A function or the definition of a [`Reference`]: a hash of its other tokens, and its references in order.
#[derive(Default)]
struct Entity<'a> {
    hasher: DefaultHasher,
    references: Vec<Reference<'a>>,
}

impl<'a> Entity<'a> {
    fn append(&mut self, statement: &Statement<'a>) {
        let mut mentions = statement.mentions.iter().peekable();
        let is_location = |index: usize| statement.word(index) == b"!dbg";
        for index in 0..statement.tokens.len() {
            let mention = mentions.next_if(|mention| mention.index == index);
            let starts_location = statement.tok(index) == Tok::Comma && is_location(index + 1);
            if starts_location || is_location(index) || (index > 0 && is_location(index - 1)) {
                continue;
            }
            match mention.filter(|it| !matches!(it.role, Role::Global | Role::Comdat)) {
                Some(mention) => {
                    let role = if mention.role == Role::Label { Role::Value } else { mention.role };
                    self.references.push((role, statement.key(mention)));
                    role.hash(&mut self.hasher);
                }
                None => statement.word(index).hash(&mut self.hasher),
            }
        }
    }
}

/// The name and the fingerprint of each function that `text` defines. `text` must be the printer's output.
///
/// A fingerprint covers the types, attribute groups and metadata that the function refers to, but no debug information.
pub fn fingerprint_functions(text: &[u8]) -> Vec<(String, u64)> {
    let (mut functions, mut definitions) = (Vec::<(String, Entity)>::new(), FxHashMap::<Reference, Entity>::default());
    let mut is_in_entry = false;
    each_statement(text, |statement| match (statement.kind, functions.last_mut()) {
        (Kind::Define, _) => {
            let Some(name) = statement.defined() else { return };
            let name = String::from_utf8_lossy(&name.token.content(text)).into_owned();
            let mut function = Entity::default();
            function.append(statement);
            // An unnamed entry block has no label, and takes the number after the unnamed parameters.
            let is_numbered = |it: &&Reference| it.0 == Role::Value && it.1.number().is_some();
            let entry = Key::Number(function.references.iter().filter(is_numbered).count() as u64);
            function.references.push((Role::Value, entry));
            functions.push((name, function));
            is_in_entry = true;
        }
        (Kind::Label, Some((_, function))) if std::mem::take(&mut is_in_entry) => {
            function.references.pop();
            function.references.push((Role::Value, Key::of(statement.tokens[0], text)));
        }
        (Kind::Label | Kind::Inst(_), Some((_, function))) => {
            is_in_entry = false;
            if !statement.word(0).starts_with(b"#dbg") {
                function.append(statement);
            }
        }
        _ => {
            let is_debug_info = || (2..4).any(|index| statement.word(index).starts_with(b"!DI"));
            if let Some(defined) = statement.defined().filter(|it| it.role != Role::Global && !is_debug_info()) {
                definitions.entry((defined.role, statement.key(defined))).or_default().append(statement);
            }
        }
    });
    functions.iter().map(|(name, function)| (name.clone(), hash_closure(function, &definitions))).collect()
}

/// Hashes `function` and all that it refers to. A reference counts as the index of its first occurrence.
fn hash_closure<'a>(function: &Entity<'a>, definitions: &FxHashMap<Reference<'a>, Entity<'a>>) -> u64 {
    let (mut hasher, mut indices, mut pending) = (DefaultHasher::new(), FxHashMap::default(), vec![function]);
    while let Some(entity) = pending.pop() {
        entity.hasher.finish().hash(&mut hasher);
        for reference in &entity.references {
            let next_index = indices.len();
            let index = indices.entry(reference).or_insert_with(|| {
                pending.extend(definitions.get(reference));
                next_index
            });
            index.hash(&mut hasher);
        }
    }
    hasher.finish()
}
