//! Converts between the core's byte offsets and the editor's UTF-16 offsets.
//!
//! IR is nearly all ASCII, so only the other characters are recorded, and an edit does not visit the text.

use phiddle_ir::Span;
use phiddle_protocol::Range;

/// A character beyond ASCII.
#[derive(Clone, Copy)]
struct Wide {
    bytes: Span,
    /// The UTF-16 offset of its end.
    units: u32,
}

/// The map for one text.
#[derive(Default)]
pub struct Offsets {
    wide: Vec<Wide>,
    length: u32,
}

impl Offsets {
    /// Follows the replacement of `span` by `text`.
    pub fn edit(&mut self, span: Span, text: &str) {
        let (mut units, old_end) = (self.unit(span.start), self.unit(span.end));
        let mut inserted = Vec::new();
        if text.is_ascii() {
            units += text.len() as u32;
        } else {
            for (at, c) in text.char_indices() {
                units += c.len_utf16() as u32;
                let start = span.start + at as u32;
                inserted.extend(
                    (!c.is_ascii()).then(|| Wide { bytes: Span::new(start, start + c.len_utf8() as u32), units }),
                );
            }
        }
        let growth = text.len() as i32 - span.range().len() as i32;
        let (first, last) = (self.wide_before(span.start), self.wide_before(span.end));
        for wide in &mut self.wide[last..] {
            *wide = Wide { bytes: wide.bytes.shifted(growth), units: wide.units - old_end + units };
        }
        self.wide.splice(first..last, inserted);
        self.length = self.length.wrapping_add_signed(growth);
    }

    fn wide_before(&self, byte: u32) -> usize {
        self.wide.partition_point(|wide| wide.bytes.start < byte)
    }

    /// The editor's offset for a byte. One inside a character counts as its end.
    pub fn unit(&self, byte: u32) -> u32 {
        let byte = byte.min(self.length);
        self.wide[..self.wide_before(byte)].last().map_or(byte, |wide| wide.units + byte.saturating_sub(wide.bytes.end))
    }

    /// The byte for an offset of the editor. It is always in the text, and between characters.
    pub fn byte(&self, unit: u32) -> u32 {
        let (before, after) = self.wide.split_at(self.wide.partition_point(|wide| wide.units <= unit));
        let byte = before.last().map_or(unit, |wide| wide.bytes.end.saturating_add(unit - wide.units));
        byte.min(after.first().map_or(self.length, |wide| wide.bytes.start))
    }

    /// The editor's range for a span.
    pub fn range(&self, span: Span) -> Range {
        Range { from: self.unit(span.start), to: self.unit(span.end.max(span.start)) }
    }

    /// The span for a range of the editor.
    pub fn span(&self, range: Range) -> Span {
        Span::new(self.byte(range.from), self.byte(range.to.max(range.from)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn edits_agree_with_counting_afresh(edits in prop::collection::vec((0..20u32, 0..20u32, "[aé€😀]{0,6}"), 1..8)) {
            let (mut text, mut offsets) = (String::new(), Offsets::default());
            for (from, to, insert) in edits {
                let span = offsets.span(Range { from, to });
                text.replace_range(span.range(), &insert);
                offsets.edit(span, &insert);
            }
            for byte in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
                let unit = text[..byte].encode_utf16().count() as u32;
                prop_assert_eq!((offsets.unit(byte as u32), offsets.byte(unit)), (unit, byte as u32));
            }
        }
    }
}
