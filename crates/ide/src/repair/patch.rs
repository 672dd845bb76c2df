//! A text that is edited in rounds, and remembers where its bytes came from.

use phiddle_ir::Span;
use phiddle_text::{Edit, apply_edits};

/// A stretch that no edit has touched.
#[derive(Clone, Copy)]
struct UnchangedRange {
    original: u32,
    current: u32,
    len: u32,
}

pub(super) struct Patch {
    pub text: Vec<u8>,
    original_len: u32,
    /// In order, and none empty.
    kept: Vec<UnchangedRange>,
}

impl Patch {
    pub(super) fn new(text: &[u8]) -> Self {
        let len = text.len() as u32;
        let kept = (len > 0).then_some(UnchangedRange { original: 0, current: 0, len }).into_iter().collect();
        Self { text: text.to_vec(), original_len: len, kept }
    }

    /// Makes edits that refer to the current text. One that overlaps an earlier one is left out.
    pub(super) fn apply(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|edit, earlier| edit.span.start < earlier.span.end);
        let end = Edit::insert(self.text.len() as u32, "");
        let (mut kept, mut from, mut written) = (Vec::new(), 0, 0);
        for edit in edits.iter().chain([&end]) {
            let to = edit.span.start;
            let first = self.kept.partition_point(|old| old.current + old.len <= from);
            for old in self.kept[first..].iter().take_while(|old| from < to && old.current < to) {
                let (start, end) = (old.current.max(from), (old.current + old.len).min(to));
                let (original, current) = (old.original + (start - old.current), written + (start - from));
                kept.push(UnchangedRange { original, current, len: end - start });
            }
            written += to - from + edit.text.len() as u32;
            from = edit.span.end;
        }
        (self.text, self.kept) = (apply_edits(&self.text, &edits), kept);
    }

    /// The gap before kept stretch `index`, in the original and in the current text.
    fn gap(&self, index: usize) -> (Span, Span) {
        let before = index.checked_sub(1).map(|before| self.kept[before]);
        let (original, current) = before.map_or((0, 0), |kept| (kept.original + kept.len, kept.current + kept.len));
        let after = self.kept.get(index);
        let ends = after.map_or((self.original_len, self.text.len() as u32), |kept| (kept.original, kept.current));
        (Span::new(original, ends.0), Span::new(current, ends.1))
    }

    /// The edits that turn the original into the current text.
    pub(super) fn edits(&self) -> Vec<Edit> {
        let gaps =
            (0..=self.kept.len()).map(|index| self.gap(index)).filter(|gap| !gap.0.is_empty() || !gap.1.is_empty());
        gaps.map(|(old, new)| Edit::new(old, String::from_utf8_lossy(&self.text[new.range()]))).collect()
    }

    /// Where the byte at `offset` of the current text came from: itself, or all that it replaced.
    fn source(&self, offset: u32) -> Span {
        let index = self.kept.partition_point(|kept| kept.current + kept.len <= offset);
        match self.kept.get(index).filter(|kept| kept.current <= offset) {
            Some(kept) => Span::new(0, 1).shifted((kept.original + (offset - kept.current)) as i32),
            None => self.gap(index).0,
        }
    }

    /// The part of the original that a span of the current text stands for.
    pub(super) fn original(&self, span: Span) -> Span {
        let first = self.source(span.start);
        if span.is_empty() { Span::at(first.start) } else { first.to(self.source(span.end - 1)) }
    }

    /// Whether a span of the current text is the original's, byte for byte.
    pub(super) fn is_untouched(&self, span: Span) -> bool {
        let index = self.kept.partition_point(|kept| kept.current + kept.len < span.end);
        self.kept.get(index).is_some_and(|kept| kept.current <= span.start)
    }
}
