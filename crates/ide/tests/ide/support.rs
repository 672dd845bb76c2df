//! What the tests share.

use phiddle_ide::Editor;
use phiddle_text::{Diagnostic, Source};
use phiddle_verify::Document;

pub fn errors(text: &str) -> Vec<Diagnostic> {
    Document::new(text).diagnostics().iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect()
}

/// The text as it is, and as an editor on Windows might save it.
pub fn variants(text: &str) -> [String; 2] {
    [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
}

pub fn with_editor<T>(text: &str, ask: impl FnOnce(Editor) -> T) -> T {
    let source = Source::new(text.into());
    ask(Editor::new(&source))
}
