//! Walking a text line by line.

use phiddle_ir::Span;
use phiddle_text::{Edit, Lexer};

/// A line without its ending.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub start: u32,
    pub text: &'a [u8],
}

impl Line<'_> {
    pub(crate) fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len() as u32)
    }
}

/// The lines of a text, past any byte-order mark. They end with LF, CRLF or CR.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut start = Lexer::new(text).offset;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = Line { start: start as u32, text: &rest[..length] };
        start += length + 1 + usize::from(rest[length..].starts_with(b"\r\n"));
        Some(line)
    })
}

/// The edit that makes `line` a comment.
pub(crate) fn comment_out(line: Line) -> Edit {
    Edit::insert(line.start, "; ")
}

pub(crate) fn non_blank_lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    lines(text).filter(|line| !line.text.trim_ascii().is_empty())
}
