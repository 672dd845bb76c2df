//! The tokens of a text, its top-level entities and the references among them. It needs no valid syntax.

use std::ops::Range;

use phiddle_ir::Span;
use phiddle_text::{Lexer, Tok, Token, line_start};
use rustc_hash::FxHashMap;

use crate::edit::{Edit, EditSet};

/// A global, a type, a comdat, an attribute group, a metadata node, or a line such as `target triple`.
pub struct Entity {
    /// Its lines, up to the next entity.
    pub span: Span,
    /// The indices of its tokens.
    pub tokens: Range<usize>,
    /// The index of the token that names it.
    pub name: Option<usize>,
    /// The offset of each name of another entity in it, with the index of that entity.
    pub references: Vec<(u32, usize)>,
    pub is_referenced: bool,
}

pub struct Outline {
    pub tokens: Vec<Token>,
    pub entities: Vec<Entity>,
    by_name: FxHashMap<Vec<u8>, usize>,
}

pub fn is_name(kind: Tok) -> bool {
    use Tok::*;
    matches!(kind, Local | LocalId | Global | GlobalId | Comdat | MdId | GroupId | SummaryId)
}

/// The change in the depth of brackets after a token.
fn get_depth_change(kind: Tok) -> i32 {
    match kind {
        Tok::LParen | Tok::LBracket | Tok::LBrace | Tok::Less => 1,
        Tok::RParen | Tok::RBracket | Tok::RBrace | Tok::Greater => -1,
        _ => 0,
    }
}

fn starts_entity(text: &[u8], tokens: &[Token]) -> bool {
    let get_text = |index: usize| tokens.get(index).map_or(&[][..], |token| &text[token.span.range()]);
    match tokens[0].kind {
        Tok::Word => {
            matches!(get_text(0), b"define" | b"declare" | b"attributes" | b"target" | b"source_filename" | b"module")
        }
        Tok::Local | Tok::LocalId => get_text(2) == b"type",
        kind => (is_name(kind) || kind == Tok::MdName) && get_text(1) == b"=",
    }
}

impl Outline {
    pub fn new(text: &[u8]) -> Self {
        let tokens: Vec<Token> = Lexer::new(text).collect();
        let is_start =
            |&index: &usize| index == 0 || tokens[index].starts_line && starts_entity(text, &tokens[index..]);
        let starts: Vec<usize> = (0..tokens.len()).filter(is_start).chain([tokens.len()]).collect();
        let get_offset =
            |index: usize| tokens.get(index).map_or(text.len() as u32, |it| line_start(text, it.span.start));
        let (mut entities, mut by_name) = (Vec::new(), FxHashMap::default());
        for &[first, end] in starts.array_windows() {
            let name = match &text[tokens[first].span.range()] {
                b"define" | b"declare" => {
                    (first..end).find(|&it| matches!(tokens[it].kind, Tok::Global | Tok::GlobalId))
                }
                b"attributes" => Some(first + 1).filter(|&index| index < end),
                _ => is_name(tokens[first].kind).then_some(first),
            };
            if let Some(name) = name {
                by_name.entry(text[tokens[name].span.range()].to_vec()).or_insert(entities.len());
            }
            let span = Span::new(get_offset(first), get_offset(end));
            entities.push(Entity { span, tokens: first..end, name, references: Vec::new(), is_referenced: false });
        }
        let mut outline = Self { tokens, entities, by_name };
        (0..outline.entities.len()).for_each(|index| outline.resolve_references(text, index));
        outline
    }

    fn resolve_references(&mut self, text: &[u8], index: usize) {
        for Token { kind, span, .. } in &self.tokens[self.entities[index].tokens.clone()] {
            let target = match (kind, self.entities[index].name) {
                // Without an argument, `comdat` refers to the one that has the global's name.
                (Tok::Word, Some(name)) if span.end - span.start == 6 && &text[span.range()] == b"comdat" => {
                    self.find_entity(&[b"$", &text[self.tokens[name].span.range()][1..]].concat())
                }
                _ if is_name(*kind) => self.find_entity(&text[span.range()]),
                _ => None,
            };
            if let Some(target) = target.filter(|&target| target != index) {
                self.entities[index].references.push((span.start, target));
                self.entities[target].is_referenced = true;
            }
        }
    }

    /// The index of the entity that defines `name`, which has its sigil.
    pub fn find_entity(&self, name: &[u8]) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The index of the last entity that starts at or before `offset`.
    pub fn find_entity_at(&self, offset: u32) -> Option<usize> {
        self.entities.partition_point(|entity| entity.span.start <= offset).checked_sub(1)
    }

    /// The indices of the tokens that start in `span`.
    pub fn find_tokens(&self, span: Span) -> Range<usize> {
        let find_index = |offset| self.tokens.partition_point(|token| token.span.start < offset);
        find_index(span.start)..find_index(span.end)
    }

    pub fn get_kind(&self, index: usize) -> Tok {
        self.tokens.get(index).map_or(Tok::Eof, |token| token.kind)
    }

    /// The span from the end of the token before `tokens` to the end of the last of them.
    pub fn get_span_with_gap(&self, tokens: Range<usize>) -> Span {
        let get_end = |index: usize| index.checked_sub(1).map_or(0, |index| self.tokens[index].span.end);
        Span::new(get_end(tokens.start), get_end(tokens.end))
    }

    /// The index after the token at `index`, or after its closing bracket if it is an opening one.
    pub fn skip_group(&self, index: usize) -> usize {
        let mut depth = 0;
        let is_last = |token: &Token| {
            depth += get_depth_change(token.kind);
            depth <= 0
        };
        let rest = self.tokens.get(index..).unwrap_or_default();
        rest.iter().position(is_last).map_or(self.tokens.len(), |length| index + length + 1)
    }

    /// The tokens of each comma-separated element in the brackets that open at `open`.
    pub fn split_list(&self, open: usize) -> Vec<Range<usize>> {
        let (close, mut elements, mut start, mut index) = (self.skip_group(open) - 1, Vec::new(), open + 1, open + 1);
        while index < close {
            if self.tokens[index].kind == Tok::Comma {
                elements.push(start..index);
                start = index + 1;
            }
            index = self.skip_group(index);
        }
        elements.push(start..close);
        elements.retain(|element| !element.is_empty());
        elements
    }

    /// Deletes the `elements` of a list whose index satisfies `is_removed`, with their commas.
    pub fn delete_elements(&self, elements: &[Range<usize>], is_removed: impl Fn(usize) -> bool) -> Vec<Edit> {
        let first_kept = (0..elements.len()).find(|&index| !is_removed(index)).unwrap_or(elements.len());
        let get_start = |element: &Range<usize>| self.tokens[element.start].span.start;
        let get_end = |element: &Range<usize>| self.tokens[element.end - 1].span.end;
        let get_span = |index: usize| {
            let element = &elements[index];
            if index < first_kept {
                Span::new(get_start(element), elements.get(index + 1).map_or(get_end(element), get_start))
            } else {
                Span::new(get_end(&elements[index - 1]), get_end(element))
            }
        };
        (0..elements.len()).filter(|&index| is_removed(index)).map(|index| Edit::delete(get_span(index))).collect()
    }

    /// For each entity, whether one of `roots` refers to it, directly or not, once `edits` are applied.
    pub fn mark_reachable(&self, mut roots: Vec<usize>, edits: &EditSet) -> Vec<bool> {
        for edit in edits.get_edits().iter().filter(|edit| !edit.text.is_empty()) {
            let names = Lexer::new(&edit.text).filter(|token| is_name(token.kind));
            roots.extend(names.filter_map(|token| self.find_entity(&edit.text[token.span.range()])));
        }
        let mut is_reachable = vec![false; self.entities.len()];
        while let Some(index) = roots.pop() {
            if !std::mem::replace(&mut is_reachable[index], true) {
                let references = self.entities[index].references.iter();
                roots.extend(references.filter(|it| !is_reachable[it.1] && !edits.removes_offset(it.0)).map(|it| it.1));
            }
        }
        is_reachable
    }
}
