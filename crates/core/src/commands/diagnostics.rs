//! Diagnostics with their lines and columns.

use phiddle_ir::Span;
use phiddle_protocol::Severity;
use phiddle_text::LineIndex;
use phiddle_verify::Document;
use serde::Serialize;

use crate::source_position::{SourcePosition, get_diagnostic_location};

/// How many diagnostics of each severity get the text of their source line, which takes a search of the file.
const MAX_QUOTED_LINES: usize = 200;

/// A range of the text. Lines and columns count from 1, columns in characters; `start` and `end` count bytes of UTF-8.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Span")]
#[expect(missing_docs, reason = "the type describes its fields")]
pub struct SourceRange {
    pub line: u32,
    pub column: u32,
    pub start: u32,
    pub end: u32,
}

/// An error, a warning or a note.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diagnostic {
    /// What it is about.
    #[serde(flatten)]
    pub range: SourceRange,
    /// The position of its instruction in the source program, if that has debug information.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub source: Option<SourcePosition>,
    /// Whether it makes the module invalid.
    pub severity: Severity,
    /// The name of its rule, as `phiddle explain` takes it.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Other ranges that are involved.
    pub related: Vec<RelatedRange>,
    /// Alternative fixes, the best first.
    pub fixes: Vec<Fix>,
}

/// Another range that a diagnostic refers to.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RelatedRange {
    /// The range.
    #[serde(flatten)]
    pub range: SourceRange,
    /// Its part in the diagnostic.
    pub label: String,
}

/// Edits that fix a diagnostic.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Fix {
    /// What they do.
    pub title: String,
    /// The edits, whose offsets refer to the text before any of them.
    pub edits: Vec<TextEdit>,
}

/// Replaces the bytes from `start` to `end` with `text`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[expect(missing_docs, reason = "the type describes its fields")]
pub struct TextEdit {
    pub start: u32,
    pub end: u32,
    pub text: String,
}

/// The diagnostics of a text.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DiagnosticReport {
    /// Every error, warning and note, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The text that they refer to. It is empty if there are none.
    #[serde(skip)]
    pub text: Vec<u8>,
}

impl SourceRange {
    /// Its byte offsets.
    pub fn to_span(&self) -> Span {
        Span::new(self.start, self.end)
    }
}

impl DiagnosticReport {
    /// The report of `diagnostics`, whose spans refer to `text` and whose sites refer to `document`.
    pub(super) fn new(text: &[u8], document: &Document, diagnostics: &[phiddle_text::Diagnostic]) -> Self {
        if diagnostics.is_empty() {
            return Self::default();
        }
        let lines = LineIndex::new(text);
        let locate = |Span { start, end }| {
            let (line, column) = lines.position(start);
            SourceRange { line, column, start, end }
        };
        let convert_fix = |fix: &phiddle_text::Fix| {
            let edits =
                fix.edits.iter().map(|it| TextEdit { start: it.span.start, end: it.span.end, text: it.text.clone() });
            Fix { title: fix.title.clone(), edits: edits.collect() }
        };
        let mut counts = [0; 3];
        let mut find_source = |diagnostic: &phiddle_text::Diagnostic| {
            let count = &mut counts[diagnostic.severity as usize];
            *count += 1;
            let find = if *count <= MAX_QUOTED_LINES { SourcePosition::find_with_text } else { SourcePosition::find };
            find(document.ctx(), document.module(), get_diagnostic_location(diagnostic)?)
        };
        let convert = |diagnostic: &phiddle_text::Diagnostic| Diagnostic {
            range: locate(diagnostic.span),
            source: find_source(diagnostic),
            severity: crate::viewer::problems::get_severity(diagnostic),
            code: diagnostic.code.name(),
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            related: (diagnostic.related.iter())
                .map(|related| RelatedRange { range: locate(related.span), label: related.label.clone() })
                .collect(),
            fixes: diagnostic.fixes.iter().map(convert_fix).collect(),
        };
        Self { diagnostics: diagnostics.iter().map(convert).collect(), text: text.to_vec() }
    }

    /// The diagnostics that are errors.
    pub fn list_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    pub(super) fn describe_first_error(&self) -> String {
        self.list_errors().next().map(|it| format!(": line {}: {}", it.range.line, it.message)).unwrap_or_default()
    }
}
