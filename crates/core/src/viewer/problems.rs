//! Diagnostics as the page lists them.

use phiddle_ir::{GlobalId, IS_FULL_BUILD};
use phiddle_protocol::{Fix, Problem, Related, Severity};
use phiddle_text::{Diagnostic, LineIndex, Source};

use super::text::Text;
use crate::source_position::{SourcePosition, get_diagnostic_location};

/// More problems than this are counted, not listed.
const LISTED: usize = 100;

/// The protocol's form of a diagnostic's severity.
pub fn get_severity(diagnostic: &Diagnostic) -> Severity {
    match diagnostic.severity {
        phiddle_text::Severity::Error => Severity::Error,
        phiddle_text::Severity::Warning => Severity::Warning,
        phiddle_text::Severity::Note => Severity::Note,
    }
}

/// How many errors and warnings there are.
pub fn counts(diagnostics: &[Diagnostic]) -> (u32, u32) {
    let count = |expected| diagnostics.iter().filter(|diagnostic| get_severity(diagnostic) == expected).count() as u32;
    (count(Severity::Error), count(Severity::Warning))
}

/// The message of `diagnostic`, after any source position. Debug information needs the full build.
fn format_message(diagnostic: &Diagnostic, source: Option<&Source>) -> String {
    if IS_FULL_BUILD
        && let Some((source, location)) = source.zip(get_diagnostic_location(diagnostic))
        && let Some(position) = SourcePosition::find(&source.ctx, source.module(), location)
    {
        return format!("{}: {}", position.format_chain(), diagnostic.message);
    }
    diagnostic.message.clone()
}

/// The first problems, errors before the rest. If not all errors fit, those of the function `shown` come first.
pub fn listed(diagnostics: &[Diagnostic], text: &Text, shown: Option<(&Source, GlobalId)>) -> Vec<Problem> {
    let (source, shown) = shown.unzip();
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let all_fit = errors.clone().nth(LISTED).is_none();
    let leads = |error: &&Diagnostic| all_fit || error.site.function == shown;
    let errors = errors.clone().filter(leads).chain(errors.filter(|error| !leads(error)));
    let first: Vec<_> =
        errors.chain(diagnostics.iter().filter(|diagnostic| !diagnostic.is_error())).take(LISTED).collect();
    if first.is_empty() {
        return Vec::new();
    }
    let lines = LineIndex::new(text.string.as_bytes());
    let related = |related: &phiddle_text::Related| Related {
        range: text.offsets.range(related.span),
        line: lines.line(related.span.start),
        label: related.label.clone(),
    };
    let problem = |diagnostic: &Diagnostic| {
        let (line, column) = lines.position(diagnostic.span.start);
        Problem {
            severity: get_severity(diagnostic),
            code: diagnostic.code.name().to_owned(),
            message: format_message(diagnostic, source),
            help: Some(diagnostic.help.clone()).filter(|help| !help.is_empty()),
            range: text.offsets.range(diagnostic.span),
            line,
            column,
            related: diagnostic.related.iter().map(related).collect(),
            fixes: diagnostic
                .fixes
                .iter()
                .map(|fix| Fix { title: fix.title.clone(), edits: text.edits(&fix.edits) })
                .collect(),
        }
    };
    first.into_iter().map(problem).collect()
}
