//! Defining the struct types that a fragment uses, with as much of their shape as its instructions show.
//!
//! An index that is an `i32` constant picks a field, and any other an element. What is loaded from a field, stored to
//! it or done with its value gives its type. A field of which nothing is known is an `i8`, so sizes and offsets are
//! not those of the real type.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use phiddle_ir::{Opcode, Span};
use phiddle_text::{Edit, Lexer, Tok};
use rustc_hash::FxHashMap;

use super::Repair;
use super::spelling::DefinedNames;
use crate::scan::{Key, Kind, Role, Statement, each_statement};

/// How deep a path of indices is followed.
const MAX_DEPTH: usize = 32;
/// How many fields may be made up in all, since one large index asks for any number.
const MAX_FIELDS: u64 = 1 << 18;

/// What is known of a type, or of a part of one.
#[derive(Default)]
struct InferredType {
    fields: BTreeMap<u64, usize>,
    element: Option<usize>,
    is_packed: bool,
    written: Option<String>,
    /// The types that are loaded or stored straight at an `alloca` of it, for which it must have room.
    holds: BTreeSet<String>,
}

/// How a local value stands to a part of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    AddressOf,
    ValueOf,
    /// It is an `alloca` of a whole type.
    SlotFor,
}

#[derive(Default)]
struct TypeInference<'a> {
    /// The definitions that the text has.
    known: FxHashMap<Key<'a>, Statement<'a>>,
    /// The fields of the structs that have been looked into, by their opening braces.
    known_fields: FxHashMap<Span, Vec<Range<usize>>>,
    /// Each type that it lacks, with its first use and its shape.
    missing: FxHashMap<Key<'a>, (Span, usize)>,
    shapes: Vec<InferredType>,
    fields: u64,
    /// The values of the current function that come from a part.
    links: FxHashMap<Key<'a>, (Link, usize)>,
}

impl<'a> TypeInference<'a> {
    fn add(&mut self) -> usize {
        self.shapes.push(InferredType::default());
        self.shapes.len() - 1
    }

    /// The shape of the field with this index, or with none, of the elements.
    fn part(&mut self, shape: usize, index: Option<u64>) -> Option<usize> {
        let (fresh, shape) = (self.shapes.len(), &mut self.shapes[shape]);
        let part = match index {
            Some(index) => {
                let count = shape.fields.last_key_value().map_or(0, |last| last.0 + 1);
                let total = self.fields.saturating_add(index.saturating_add(1).saturating_sub(count));
                self.fields = Some(total).filter(|&total| total <= MAX_FIELDS)?;
                *shape.fields.entry(index).or_insert(fresh)
            }
            None => *shape.element.get_or_insert(fresh),
        };
        Some(if part == fresh { self.add() } else { part })
    }

    /// The part that indices lead to from the type at token `start`, if they lead into a missing type.
    fn follow(&mut self, statement: &Statement<'a>, start: usize, indices: &[Option<u64>]) -> Option<usize> {
        let (mut holder, mut at, mut indices) = (statement, start, indices.get(..MAX_DEPTH).unwrap_or(indices).iter());
        for _ in 0..2 * MAX_DEPTH {
            at = match holder.tok(at) {
                Tok::Local | Tok::LocalId => {
                    let key = Key::of(holder.tokens[at], holder.text);
                    if let Some(&(_, shape)) = self.missing.get(&key) {
                        indices.as_slice().first()?;
                        return indices.try_fold(shape, |shape, &index| self.part(shape, index));
                    }
                    holder = self.known.get(&key)?;
                    3
                }
                Tok::LBracket => indices.next().map(|_| at + 3)?,
                Tok::Less => at + 1,
                Tok::LBrace => {
                    let fields =
                        self.known_fields.entry(holder.tokens[at].span).or_insert_with(|| holder.items(at + 1));
                    fields.get(usize::try_from((*indices.next()?)?).ok()?)?.start
                }
                _ => return None,
            };
        }
        None
    }

    fn learn(&mut self, part: usize, statement: &Statement, ty: Range<usize>) {
        self.shapes[part].written.get_or_insert_with(|| statement.written(ty).into_owned());
    }

    /// Learns from an instruction that has a path of indices.
    fn read_path(&mut self, statement: &Statement<'a>, start: usize, op: Opcode) -> Option<()> {
        let items = statement.items(start);
        let number = |at: usize| (statement.tok(at) == Tok::Int).then(|| statement.tokens[at].value);
        let index = |item: &Range<usize>| match statement.tok(item.start) {
            Tok::MdName => None,
            Tok::Int => Some(number(item.start)),
            _ => Some(number(item.end - 1).filter(|_| item.len() > 1 && statement.word(item.end - 2) == b"i32")),
        };
        let (skipped, link) = match op {
            Opcode::GetElementPtr => (3, Link::AddressOf),
            Opcode::ExtractValue => (1, Link::ValueOf),
            _ => (2, Link::ValueOf),
        };
        let indices: Vec<_> = items.get(skipped..)?.iter().map_while(index).collect();
        let part = self.follow(statement, statement.leading_type(&items[0])?.start, &indices)?;
        if op == Opcode::InsertValue {
            self.learn(part, statement, statement.leading_type(&items[1])?);
        } else if start == statement.opcode_index() + 1 {
            self.links.insert(statement.key(statement.defined()?), (link, part));
        }
        Some(())
    }

    /// Learns from a constant that spells out the fields of `shape`, if one starts at `at`.
    fn read_constant(&mut self, statement: &Statement, at: usize, shape: usize) -> Option<()> {
        let is_packed = statement.tok(at) == Tok::Less;
        let open = Some(at + usize::from(is_packed)).filter(|&open| statement.tok(open) == Tok::LBrace)?;
        self.shapes[shape].is_packed = is_packed;
        for (item, index) in statement.items(open + 1).iter().zip(0..) {
            let part = self.part(shape, Some(index))?;
            self.learn(part, statement, statement.leading_type(item)?);
        }
        Some(())
    }

    fn read(&mut self, statement: &Statement<'a>) {
        if statement.kind == Kind::Define {
            self.links = FxHashMap::default();
        }
        let access = statement.access();
        for mention in &statement.mentions {
            match (mention.role, self.links.get(&statement.key(mention)).copied(), &access) {
                (Role::Type, ..) => {
                    let shape = self.missing.get(&statement.key(mention)).map(|missing| missing.1);
                    let unread = shape.filter(|&shape| self.shapes[shape].written.is_none());
                    if let Some(shape) =
                        unread.filter(|&it| self.read_constant(statement, mention.index + 1, it).is_some())
                    {
                        self.shapes[shape].written = Some(String::new());
                    }
                }
                (Role::Value, Some((Link::ValueOf, part)), _) => self.learn(part, statement, mention.ty.clone()),
                (Role::Value, Some((Link::AddressOf, part)), Some((ty, at))) if *at == mention.index => {
                    self.learn(part, statement, ty.clone());
                }
                (Role::Value, Some((Link::SlotFor, shape)), Some((ty, at))) if *at == mention.index => {
                    let ty = statement.written(ty.clone());
                    self.shapes[shape].holds.extend((!ty.contains('%') || ty.ends_with('*')).then(|| ty.into_owned()));
                }
                _ => {}
            }
        }
        if let Kind::Inst(op @ (Opcode::GetElementPtr | Opcode::ExtractValue | Opcode::InsertValue)) = statement.kind {
            self.read_path(statement, statement.opcode_index() + 1, op);
        }
        if let (Kind::Inst(Opcode::Alloca), [slot, ty, ..]) = (statement.kind, &statement.mentions[..])
            && let Some(&(_, shape)) = self.missing.get(&statement.key(ty)).filter(|_| ty.role == Role::Type)
        {
            self.links.insert(statement.key(slot), (Link::SlotFor, shape));
        }
        // A constant `getelementptr` has its operands in parentheses, after its flags.
        let mut is_pending = false;
        for at in statement.opcode_index() + 1..statement.tokens.len() {
            is_pending |= statement.word(at) == b"getelementptr";
            if statement.tok(at) == Tok::LParen
                && statement.word(at - 1) != b"inrange"
                && std::mem::take(&mut is_pending)
            {
                self.read_path(statement, at + 1, Opcode::GetElementPtr);
            }
        }
    }

    fn spell_struct(&self, shape: &InferredType) -> String {
        let count = shape.fields.last_key_value().map_or(shape.holds.is_empty().into(), |last| last.0 + 1);
        let field = |index| shape.fields.get(&index).map_or("i8".to_owned(), |&field| self.spell(field));
        let mut fields: Vec<_> = (0..count).map(field).collect();
        // A constant has shown every field; otherwise there may be more.
        let mut more = if shape.written.is_none() { shape.holds.clone() } else { BTreeSet::new() };
        fields.iter().for_each(|field| _ = more.remove(field));
        fields.extend(more);
        let fields = fields.join(", ");
        if shape.is_packed { format!("<{{ {fields} }}>") } else { format!("{{ {fields} }}") }
    }

    fn spell(&self, shape: usize) -> String {
        let shape = &self.shapes[shape];
        let written = shape.written.as_deref().filter(|written| !written.is_empty());
        let is_indexed = shape.element.is_some() || !shape.fields.is_empty();
        match (written, shape.element) {
            (Some(written), _) if !is_indexed || written.ends_with([']', '}']) => written.to_owned(),
            (_, Some(element)) => format!("[0 x {}]", self.spell(element)),
            _ if is_indexed => self.spell_struct(shape),
            _ => "i8".to_owned(),
        }
    }
}

pub(super) fn define(repair: &mut Repair) {
    let text = repair.text();
    let mut shapes = TypeInference::default();
    each_statement(text, |statement| {
        for mention in statement.mentions.iter().filter(|mention| mention.role == Role::Type) {
            if mention.is_definition {
                shapes.known.insert(statement.key(mention), statement.clone());
            } else if !shapes.missing.contains_key(&statement.key(mention)) {
                let shape = shapes.add();
                shapes.missing.insert(statement.key(mention), (mention.token.span, shape));
            }
        }
    });
    let mut defined = DefinedNames::new(Role::Type, shapes.known.keys().filter(|_| repair.checks_spelling).cloned());
    shapes.missing.retain(|key, _| !shapes.known.contains_key(key) && !defined.has_close_name(key, |_| true));
    if shapes.missing.is_empty() {
        return;
    }
    each_statement(text, |statement| shapes.read(statement));
    let define = |(key, &(span, shape)): (&Key, &(Span, usize))| {
        (span, format!("%{key} = type {}", shapes.spell_struct(&shapes.shapes[shape])))
    };
    let mut definitions: Vec<_> = shapes.missing.iter().map(define).collect();
    definitions.sort();
    let (start, mut lines) = (Lexer::new(text).offset as u32, String::new());
    for (span, line) in definitions {
        repair.assume(
            span,
            format!("This type is inferred from its uses, so its size and offsets may be wrong: `{line}`"),
        );
        lines.extend([&line, "\n"]);
    }
    repair.patch.apply(vec![Edit::insert(start, lines + "\n")]);
}
