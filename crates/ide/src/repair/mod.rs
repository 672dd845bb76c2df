//! Making a module of what people really paste.
//!
//! The text goes through a few rounds, each of which edits it and says what it assumed. No round mends a mistake in the
//! code itself: that is for the diagnostics, whose positions [`Repair::locate`] takes back to the user's text.

mod alive2;
mod dangling;
mod demangled;
mod fragment;
mod frame;
mod globals;
mod patch;
mod spelling;
mod transcript;
mod types;
mod wrapping;

use phiddle_ir::Span;
use phiddle_text::{Code, Diagnostic, Edit, MAX_BYTES, Source};

use self::patch::Patch;

/// A pasted text, with what it lacked.
pub struct Repair {
    patch: Patch,
    assumptions: Vec<Diagnostic>,
    /// Whether a name that is close to a defined one stays undefined. What LLVM printed has no misspellings.
    checks_spelling: bool,
    has_guesses: bool,
}

/// Completes `text` as far as can be. A text that reads without error is left as it is.
pub fn repair(text: &[u8]) -> Repair {
    let mut repair = Repair { checks_spelling: true, ..Repair::new(text) };
    if text.len() <= MAX_BYTES && is_incomplete(text) {
        wrapping::unwrap(&mut repair);
        demangled::quote_names(&mut repair);
        let rewording_count = repair.assumptions.len();
        globals::separate_twins(&mut repair);
        repair.complete_functions("fragment", "v");
        repair.complete_module();
        repair.has_guesses = repair.assumptions.len() > rewording_count;
        repair.modernise();
        repair.assumptions.sort_by_key(|assumption| assumption.span.start);
    }
    repair
}

/// Whether the text has errors, and is not plainly something else, such as bitcode.
fn is_incomplete(text: &[u8]) -> bool {
    errors(text).iter().any(|error| error.code != Code::NotIr) || wrapping::has_fenced_ir(text)
}

fn errors(text: &[u8]) -> Vec<Diagnostic> {
    let mut found = Source::new(text.to_vec()).diagnostics();
    found.retain(Diagnostic::is_error);
    found
}

impl Repair {
    pub(crate) fn new(text: &[u8]) -> Self {
        Self { patch: Patch::new(text), assumptions: Vec::new(), checks_spelling: false, has_guesses: false }
    }

    /// The repaired text.
    pub fn text(&self) -> &[u8] {
        &self.patch.text
    }

    /// The edits that make the repaired text of the original, in order. There are none if nothing was assumed.
    pub fn edits(&self) -> Vec<Edit> {
        self.patch.edits()
    }

    /// Every assumption, as a note on the place in the original that called for it.
    pub fn assumptions(&self) -> &[Diagnostic] {
        &self.assumptions
    }

    /// Whether code was added or dropped on a guess, and not only unwrapped or respelt.
    pub fn has_guesses(&self) -> bool {
        self.has_guesses
    }

    /// Makes a diagnostic of the repaired text one of the original. It loses any fix that edits a repair.
    pub fn locate(&self, diagnostic: &mut Diagnostic) {
        diagnostic.fixes.retain(|fix| fix.edits.iter().all(|edit| self.patch.is_untouched(edit.span)));
        diagnostic.map_spans(|span| self.patch.original(span));
    }

    /// Makes the text's functions whole in themselves. Bare instructions become one that is called `name`, in which
    /// `prefix` is put before each number that is out of order.
    pub(crate) fn complete_functions(&mut self, name: &str, prefix: &str) {
        dangling::drop_references(self);
        frame::complete(self, name, prefix);
    }

    /// Drops the references to metadata and attribute groups that the text does not define.
    pub(crate) fn drop_dangling_references(&mut self) {
        dangling::drop_references(self);
    }

    /// Supplies the globals and types that the text refers to.
    pub(crate) fn complete_module(&mut self) {
        globals::declare(self);
        types::define(self);
    }

    /// Takes the parser's fixes for syntax that LLVM has dropped. One may uncover the next.
    fn modernise(&mut self) {
        const ROUNDS: usize = 8;
        for _ in 0..ROUNDS {
            let mut edits = Vec::new();
            for error in errors(self.text()).into_iter().filter(|it| it.code == Code::OldSyntax) {
                let Some(fix) = error.fixes.into_iter().next() else { continue };
                self.assume(
                    error.span,
                    format!("This is older LLVM's syntax, and is read as today's: {}", error.message),
                );
                edits.extend(fix.edits);
            }
            if edits.is_empty() {
                return;
            }
            self.patch.apply(edits);
        }
    }

    /// Lists an assumption about a place in the current text.
    fn assume(&mut self, span: Span, message: impl Into<String>) {
        self.assumptions.push(Diagnostic::new(Code::Assumption, self.patch.original(span), message));
    }

    /// Makes edits that all rest on one assumption.
    fn change(&mut self, edits: Vec<Edit>, assumption: &str) {
        if let Some(first) = edits.iter().map(|edit| edit.span).min() {
            self.assume(first, assumption);
            self.patch.apply(edits);
        }
    }
}
