//! The editor's questions about a module, and the edits that the page's commands make to it.

use std::rc::Rc;

use phiddle_driver::{PAIR, find_definition};
use phiddle_ide::Editor;
use phiddle_ir::Span;
use phiddle_protocol::{Completion, Completions, Hover, Repair, View};
use phiddle_text::{Edit, apply_edits, spell_word};
use phiddle_verify::Document;

use crate::viewer::Viewer;
use crate::viewer::text::GUESS_MARKER;

impl Viewer {
    pub(super) fn get_editor(&self) -> Option<Editor<'_>> {
        Some(Editor::new(self.get_document()?.source()))
    }

    pub(super) fn get_hover(&self, offset: u32) -> Option<Hover> {
        let hover = self.get_editor()?.hover(self.text.offsets.byte(offset))?;
        Some(Hover { range: self.text.offsets.range(hover.span), code: hover.code, text: hover.text })
    }

    pub(super) fn list_completions(&self, offset: u32) -> Option<Completions> {
        let found = self.get_editor()?.complete(self.text.offsets.byte(offset));
        let options = found.options.into_iter().map(|option| Completion { label: option.label, detail: option.detail });
        Some(Completions { from: self.text.offsets.unit(found.from), options: options.collect() })
    }

    /// Adds the definition and the uses of the global at `caret` to the selection. That searches the whole text.
    pub(super) fn highlight_global(&self, caret: u32, view: &mut View) -> Option<()> {
        let (offsets, caret) = (&self.text.offsets, self.text.offsets.byte(caret));
        let (before, after) = self.text.string.as_bytes().split_at(caret as usize);
        let sigil = before.iter().rfind(|&&byte| !byte.is_ascii_alphanumeric() && !b"_.$-".contains(&byte));
        [sigil, after.first()].contains(&Some(&b'@')).then_some(())?;
        let (found, selection) = (self.get_editor()?.uses(caret)?, Rc::make_mut(&mut view.selection));
        selection.definition = found.definition.map(|span| offsets.range(span));
        selection.uses = found.uses.into_iter().map(|span| offsets.range(span)).collect();
        Some(())
    }

    /// The edits that complete a fragment.
    pub(super) fn repair_fragment(&self) -> Option<Repair> {
        // Repairing reads the text again, which a module that reads well is spared.
        self.get_document()?.source().diagnostics().iter().find(|diagnostic| diagnostic.is_error())?;
        let repair = phiddle_ide::repair(self.text.string.as_bytes());
        let assumptions = repair.assumptions().iter().map(|note| note.message.clone()).collect();
        let mut edits = repair.edits();
        if repair.has_guesses() && !self.text.has_guess_marker() {
            let end = self.text.string.len() as u32;
            let marker = format!("{}{}\n", if repair.text().ends_with(b"\n") { "" } else { "\n" }, GUESS_MARKER);
            match edits.last_mut().filter(|last| last.span.end == end) {
                Some(last) => last.text += &marker,
                None => edits.push(Edit::insert(end, marker)),
            }
        }
        Some(Repair { edits: self.text.edits(&edits), assumptions })
    }
}

/// The edits that make a pair of the function `name` and `target`, which is a printed version of it.
pub fn create_pair_edits(document: &Document, name: &str, target: &str) -> Result<Vec<Edit>, &'static str> {
    let (source, module) = (document.source(), document.module());
    let get_spans = |function| {
        Some((source.body_span(function, module.body(function)?.span), source.span(module.global(function)?.name_span)))
    };
    let (body_span, name_span) =
        find_definition(&source.ctx, module, name).and_then(get_spans).ok_or("There is no function.")?;
    if !document.is_valid() {
        return Err("After can be edited once the errors are fixed.");
    }
    if PAIR.iter().any(|&taken| taken != name && module.find(&source.ctx, taken).is_some()) {
        return Err("The names @src and @tgt are needed for this, and one is taken. Rename that first.");
    }
    let mut edits = match name == PAIR[0] {
        true => Vec::new(),
        false => {
            Editor::new(source).rename(name_span.start + 1, PAIR[0]).or(Err("This function cannot be renamed."))?
        }
    };
    // A recursive call stays recursive. The name of a function with a number is not quoted.
    let spellings = [spell_word(name.as_bytes()), name.to_owned()].map(|spelling| format!("@{spelling}("));
    let copy = spellings.iter().fold(target.trim_end().to_owned(), |text, spelling| text.replace(spelling, "@tgt("));
    edits.push(Edit { span: Span::at(body_span.end), text: format!("\n\n{copy}") });
    edits.sort_by_key(|edit| edit.span.start);
    let is_valid = Document::new(apply_edits(source.text(), &edits)).is_valid();
    is_valid
        .then_some(edits)
        .ok_or("After would not be valid in this module. Use its step's output as the input first.")
}
