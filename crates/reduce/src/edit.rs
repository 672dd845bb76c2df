//! Replacements in a text, and the mapping of offsets through them.

use phiddle_ir::Span;
use phiddle_text::{line_end, line_start};

/// Replaces `span` with `text`.
#[derive(Clone)]
pub struct Edit {
    pub span: Span,
    pub text: Vec<u8>,
    /// For text that was moved here: offsets in the old text, each with its offset in `text`.
    pub moved_offsets: Vec<(u32, u32)>,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self { span, text: text.into(), moved_offsets: Vec::new() }
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, [])
    }

    /// Deletes `span`, with its lines if they hold nothing else.
    pub fn delete_lines(text: &[u8], span: Span) -> Self {
        let (start, end) = (line_start(text, span.start), line_end(text, span.end).max(span.end));
        let (before, after) = (&text[Span::new(start, span.start).range()], &text[Span::new(span.end, end).range()]);
        if !before.trim_ascii().is_empty() || !matches!(after.trim_ascii().first(), None | Some(b';')) {
            return Self::delete(span);
        }
        let line_break = text[end as usize..].iter().take(2).position(|&byte| byte == b'\n');
        Self::delete(Span::new(start, end + line_break.map_or(0, |index| index as u32 + 1)))
    }
}

pub fn contains_offset(span: Span, offset: u32) -> bool {
    span.start <= offset && offset < span.end
}

/// Edits that are sorted and do not overlap.
pub struct EditSet(Vec<Edit>);

impl EditSet {
    /// An edit inside another is dropped, and one that overlaps the end of another starts after it.
    pub fn new(mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), std::cmp::Reverse(edit.span.end)));
        let mut end = 0;
        edits.retain_mut(|edit| {
            let is_kept = edit.span.start >= end || edit.span.end > end;
            edit.span.start = edit.span.start.max(end);
            end = end.max(edit.span.end);
            is_kept
        });
        Self(edits)
    }

    pub fn get_edits(&self) -> &[Edit] {
        &self.0
    }

    pub fn extend(mut self, edits: Vec<Edit>) -> Self {
        self.0.extend(edits);
        Self::new(self.0)
    }

    /// Whether the byte at `offset` is deleted or replaced.
    pub fn removes_offset(&self, offset: u32) -> bool {
        self.0.get(self.0.partition_point(|edit| edit.span.end <= offset)).is_some_and(|it| it.span.start <= offset)
    }

    /// The offset of the same byte after the edits, or `None` if they remove it.
    pub fn map_offset(&self, offset: u32) -> Option<u32> {
        let (mut shift, mut mapped) = (0, Some(i64::from(offset)));
        for edit in &self.0 {
            if let Some(moved) = edit.moved_offsets.iter().find(|moved| moved.0 == offset) {
                return u32::try_from(i64::from(edit.span.start + moved.1) + shift).ok();
            }
            shift += edit.text.len() as i64 - edit.span.range().len() as i64;
            if edit.span.end <= offset {
                mapped = Some(i64::from(offset) + shift);
            } else if edit.span.start <= offset {
                mapped = None;
            }
        }
        u32::try_from(mapped?).ok()
    }

    pub fn apply(&self, text: &[u8]) -> Vec<u8> {
        let (mut result, mut end) = (Vec::new(), 0);
        for edit in &self.0 {
            result.extend_from_slice(&text[end..edit.span.start as usize]);
            result.extend_from_slice(&edit.text);
            end = edit.span.end as usize;
        }
        result.extend_from_slice(&text[end..]);
        result
    }
}
