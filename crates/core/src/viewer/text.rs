//! The core's copy of the editor's text.
//!
//! However many edits arrive together, they become one replacement, so that nothing is read twice.

use phiddle_ir::Span;
use phiddle_protocol::{Change, Edit};

use super::offsets::Offsets;

/// The comment that ends a text which was completed with guesses. It is in the text so that undo, drafts and links treat
/// it as they treat the guesses.
pub const GUESS_MARKER: &str =
    "; Phiddle completed this fragment with guesses. Delete this line once you have checked them.";

/// A text, and the map between its bytes and the editor's offsets.
#[derive(Default)]
pub struct Text {
    pub string: String,
    pub offsets: Offsets,
}

/// The one replacement that a series of changes amounts to.
pub struct Replacement {
    /// What went, in the old text.
    pub old: Span,
    /// What came, in the new text.
    pub new: Span,
}

impl Text {
    /// Makes the changes, if there are any.
    pub fn change(&mut self, changes: Vec<Change>) -> Option<Replacement> {
        let old_length = self.string.len() as u32;
        // How much is untouched at each end.
        let mut kept: Option<(u32, u32)> = None;
        let mut replace = |text: &mut Self, span: Span, insert: &str| {
            let (head, tail) = (span.start, text.string.len() as u32 - span.end);
            kept = Some(kept.map_or((head, tail), |kept| (kept.0.min(head), kept.1.min(tail))));
            text.string.replace_range(span.range(), insert);
            text.offsets.edit(span, insert);
        };
        for change in changes {
            match change {
                Change::Load(string) => replace(self, Span::new(0, self.string.len() as u32), &string),
                Change::Edit(edits) => {
                    if let Some((span, insert)) = self.joined(edits) {
                        replace(self, span, &insert);
                    }
                }
            }
        }
        let (head, tail) = kept?;
        Some(Replacement {
            old: Span::new(head, old_length - tail),
            new: Span::new(head, self.string.len() as u32 - tail),
        })
    }

    /// One edit that does what all of them do.
    fn joined(&self, mut edits: Vec<Edit>) -> Option<(Span, String)> {
        edits.sort_by_cached_key(|edit| edit.range.from);
        let (mut whole, mut insert) = (Span::at(self.offsets.byte(edits.first()?.range.from)), String::new());
        for edit in edits {
            let span = self.offsets.span(edit.range);
            insert.extend([&self.string[whole.end as usize..span.start.max(whole.end) as usize], &edit.insert]);
            whole.end = whole.end.max(span.end);
        }
        Some((whole, insert))
    }

    /// Whether one of the last lines is [`GUESS_MARKER`]. A rewrite or a profile may have been added after it.
    pub fn has_guess_marker(&self) -> bool {
        const SEARCHED_BYTES: usize = 1 << 16;
        let start = self.string.floor_char_boundary(self.string.len().saturating_sub(SEARCHED_BYTES));
        self.string[start..].contains(GUESS_MARKER)
    }

    /// Edits of this text, for the editor.
    pub fn edits(&self, edits: &[phiddle_text::Edit]) -> Vec<Edit> {
        edits.iter().map(|edit| Edit { range: self.offsets.range(edit.span), insert: edit.text.clone() }).collect()
    }
}
