//! Remarks name a value as it was before their pass. This adds its number after the pass, where that differs.

use phiddle_text::{Printer, spell_name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::version::FunctionVersion;

/// The locals that have another number in a later version of a function.
#[derive(Default)]
pub struct Renumbering {
    new_names: FxHashMap<String, String>,
}

impl Renumbering {
    pub fn new(before: FunctionVersion<'_>, after: FunctionVersion<'_>) -> Self {
        let ctx = &before.source.ctx;
        let mut printer = Printer::new(ctx, after.module);
        printer.enter(after.function, after.body);
        let old_locals: FxHashSet<_> = before.body.locals().collect();
        let names = after.body.locals().filter(|local| old_locals.contains(local)).map(|local| {
            (spell_name(ctx, "%", before.body.name_of(local)), spell_name(ctx, "%", printer.local_name(local)))
        });
        Self { new_names: names.filter(|(old, new)| old != new && is_numbered(old)).collect() }
    }

    /// Whether `message` names a numbered local.
    pub fn is_needed_for(message: &str) -> bool {
        message.split('`').any(is_numbered)
    }

    /// `message`, with the new name after each renumbered local that stands between backticks.
    pub fn annotate_message(&self, message: &str) -> String {
        let mut annotated = String::new();
        for part in message.split_inclusive('`') {
            annotated += part;
            if let Some(name) = part.strip_suffix('`').and_then(|name| self.new_names.get(name)) {
                annotated.extend([" (now `", name, "`)"]);
            }
        }
        annotated
    }
}

fn is_numbered(name: &str) -> bool {
    name.strip_prefix('%').is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}
