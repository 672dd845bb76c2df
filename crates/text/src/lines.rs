//! Lines and columns.

use std::cell::OnceCell;

use phiddle_ir::Span;

use crate::Edit;
/// The UTF-8 byte order mark.
pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// Columns are counted from marks this many bytes apart, so a long line is not counted again for each.
const STRIDE: usize = 1024;

/// Where each line of a text starts.
pub struct LineIndex<'a> {
    text: &'a [u8],
    starts: Vec<u32>,
    /// How many characters come before each mark.
    marks: OnceCell<Vec<u32>>,
}

impl<'a> LineIndex<'a> {
    /// Indexes `text`. A line ends with LF, CRLF or CR.
    pub fn new(text: &'a [u8]) -> Self {
        let first = if text.starts_with(BOM) { BOM.len() } else { 0 };
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(first).chain(ends.map(|at| at + 1)).map(|at| at as u32).collect();
        Self { text, starts, marks: OnceCell::new() }
    }

    /// The line of an offset, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The line and the column of an offset, both from 1. Columns count characters.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.line(offset);
        let (start, offset) = (self.starts[line as usize - 1] as usize, (offset as usize).min(self.text.len()));
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
        if offset < start + STRIDE {
            return (line, count(self.text.get(start..offset).unwrap_or_default()) + 1);
        }
        let marks = self.marks.get_or_init(|| {
            self.text.chunks(STRIDE).fold(vec![0], |mut marks, chunk| {
                marks.push(marks[marks.len() - 1] + count(chunk));
                marks
            })
        });
        let before = |at: usize| marks[at / STRIDE] + count(&self.text[at - at % STRIDE..at]);
        (line, before(offset) - before(start) + 1)
    }

    /// The text of a line, with its ending.
    pub fn span(&self, line: u32) -> Span {
        Span::new(
            self.starts[line as usize - 1],
            self.starts.get(line as usize).map_or(self.text.len() as u32, |&at| at),
        )
    }
}

/// The start of the line that holds `offset`.
pub fn line_start(text: &[u8], offset: u32) -> u32 {
    let before = &text[..offset as usize];
    memchr::memrchr2(b'\n', b'\r', before).map_or(if before.starts_with(BOM) { BOM.len() } else { 0 }, |at| at + 1)
        as u32
}

/// The end of the line that holds `offset`, before its ending.
pub fn line_end(text: &[u8], offset: u32) -> u32 {
    let rest = &text[offset as usize..];
    offset + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()) as u32
}

/// The edit that puts `line` before the statement at `offset`, indented as that is.
pub fn insert_line_before(text: &[u8], offset: u32, line: &str) -> Edit {
    let before = &text[..offset as usize];
    let indent = before.iter().rev().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
    Edit::insert(offset, format!("{line}\n{}", String::from_utf8_lossy(&before[before.len() - indent..])))
}
