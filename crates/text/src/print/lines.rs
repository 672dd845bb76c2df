//! A function as lines of coloured pieces that know what they stand for.

use phiddle_ir::{BlockId, InstId, Span, Value};

use super::Printer;
use crate::{Class, highlight};

/// What a line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineKind {
    /// From `define` to the opening brace.
    Header,
    /// A block's label. An entry block that needs none has no such line.
    Label(BlockId),
    /// An instruction or a debug record, or its first line.
    Inst(InstId),
    /// A further line of an instruction, such as a case of a `switch`.
    More(InstId),
    /// The closing brace.
    Close,
}

/// A token of a line, or the space between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Its bytes in the line.
    pub span: Span,
    /// Its colour. Spaces count as punctuation.
    pub class: Class,
    /// The operand, or the defined local, that it is or is part of.
    pub value: Option<Value>,
    /// Whether it is an attribute, an alignment or an attachment, or the space or comma that goes with one.
    pub is_detail: bool,
}

/// A line of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// What it shows.
    pub kind: LineKind,
    /// Its text, indented, with no line ending.
    pub text: String,
    /// Its pieces, which cover the text.
    pub pieces: Vec<Piece>,
}

/// What is noted while printing, each in order and without overlaps.
#[derive(Default)]
pub(super) struct PrintAnnotations {
    lines: Vec<(u32, LineKind)>,
    values: Vec<(Span, Value)>,
    details: Vec<(Span, ())>,
}

/// What the mark that covers `offset` holds. Marks before it are dropped.
fn covering<T: Copy>(marks: &mut &[(Span, T)], offset: u32) -> Option<T> {
    while marks.first().is_some_and(|mark| mark.0.end <= offset) {
        *marks = &marks[1..];
    }
    marks.first().filter(|mark| mark.0.start <= offset).map(|mark| mark.1)
}

impl Printer<'_> {
    /// The function that has been entered, line by line.
    pub fn function_lines(&mut self) -> Vec<Line> {
        self.marks = Some(PrintAnnotations::default());
        let text = self.function_text();
        let marks = self.marks.take().unwrap_or_default();
        let (mut values, mut details) = (&marks.values[..], &marks.details[..]);
        let line = |&(start, kind): &(u32, LineKind)| {
            let text = text[start as usize..].lines().next().unwrap_or_default();
            let tokens = highlight(text.as_bytes());
            let (mut pieces, mut done) = (Vec::with_capacity(2 * tokens.len()), 0);
            let end = (Span::at(text.len() as u32), Class::Punctuation);
            for (token, class) in tokens.into_iter().chain([end]) {
                for (span, class) in [(Span::new(done, token.start), Class::Punctuation), (token, class)] {
                    let value = covering(&mut values, start + span.start);
                    let class =
                        if value.is_some_and(|value| value.as_block().is_some()) { Class::Label } else { class };
                    let is_detail = covering(&mut details, start + span.start).is_some();
                    pieces.extend((!span.is_empty()).then_some(Piece { span, class, value, is_detail }));
                }
                done = token.end;
            }
            Line { kind, text: text.into(), pieces }
        };
        marks.lines.iter().map(line).collect()
    }

    /// Starts a line.
    pub(super) fn line(&mut self, kind: LineKind) {
        if kind != LineKind::Header {
            self.out.push('\n');
        }
        if let Some(marks) = &mut self.marks {
            marks.lines.push((self.out.len() as u32, kind));
        }
    }

    /// Prints something that stands for `value`.
    pub(super) fn naming(&mut self, value: Value, print: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        print(self);
        if let Some(marks) = &mut self.marks {
            marks.values.push(((start..self.out.len()).into(), value));
        }
    }

    /// Prints something that a listing may fold away.
    pub(super) fn detail(&mut self, print: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        print(self);
        if let Some(marks) = &mut self.marks {
            marks.details.push(((start..self.out.len()).into(), ()));
        }
    }
}
