//! Collects the diagnostics of a [`Source`]: syntax errors, and names that are not defined.

use std::collections::BTreeMap;

use crate::code::is_merged;
use crate::unresolved::{self, Missing};
use crate::{Code, Diagnostic, Severity, Source, input_format};

impl Source {
    /// The globals, types, metadata and comdats that are used but never defined, in the order of their first uses.
    pub fn missing(&self) -> Vec<Missing> {
        unresolved::missing(self, &self.mentions())
    }

    /// All the diagnostics of the parser for the current text, in order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = self.list_recorded_diagnostics();
        if all.iter().any(Diagnostic::is_error)
            && let Some(refusal) = input_format::other_language(self.text())
        {
            return vec![refusal];
        }
        all.iter_mut().for_each(|diagnostic| unresolved::consider_globals(self, diagnostic));
        all.extend(unresolved::diagnostics(self));
        all.sort_by_cached_key(|diagnostic| diagnostic.span.start);
        merge(all)
    }
}

/// Makes one diagnostic, with one fix, of each habit that runs through the text.
fn merge(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    const SHOWN: usize = 5;
    let mut all = Vec::<Diagnostic>::new();
    let mut habits = BTreeMap::<(Code, String), usize>::new();
    for mut diagnostic in diagnostics {
        let Some(fix) = diagnostic.fixes.first_mut().filter(|_| is_merged(diagnostic.code)) else {
            all.push(diagnostic);
            continue;
        };
        let index = *habits.entry((diagnostic.code, fix.title.clone())).or_insert(all.len());
        let Some(first) = all.get_mut(index) else {
            all.push(diagnostic);
            continue;
        };
        first.fixes[0].edits.append(&mut fix.edits);
        first.severity = first.severity.min(diagnostic.severity);
        let last = first.related.last_mut().map_or(&mut first.span, |related| &mut related.span);
        if last.end == diagnostic.span.start {
            last.end = diagnostic.span.end;
        } else if first.related.len() < SHOWN {
            first.related(
                diagnostic.span,
                if diagnostic.message == first.message { "and here".into() } else { diagnostic.message },
            );
        }
    }
    // A name may have been read twice.
    for index in habits.into_values() {
        all[index].fixes[0].edits.sort_by_cached_key(|edit| edit.span.start);
        all[index].fixes[0].edits.dedup();
    }
    // A hint of old syntax that nothing confirmed.
    all.retain(|diagnostic| diagnostic.code != Code::OldSyntax || diagnostic.severity == Severity::Error);
    all
}
