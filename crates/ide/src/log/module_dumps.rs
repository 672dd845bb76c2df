//! The history of a function in a log whose dumps are whole modules. Only the dumps that are its steps are parsed.

use phiddle_ir::{Module, Span};
use phiddle_text::Source;

use super::dumps::{Content, Definition, Dumps};
use super::history::History;
use super::timeline::{DumpView, build_steps, view_empty_dump};

pub(super) fn build_history(log: &[u8], dumps: &Dumps, function: &str) -> Option<History> {
    let (mut versions, mut views) = (Vec::<Span>::new(), Vec::new());
    let (mut last_definition, mut is_outdated) = (None::<&Definition>, false);
    for dump in dumps.iter_before_lowering(function) {
        let view = match dump.content {
            Content::Module(span) => {
                let definition = dump.find_definition(function);
                let is_changed = match (std::mem::replace(&mut last_definition, definition), definition) {
                    (None, None) => continue,
                    (Some(before), Some(after)) => !before.is_same(after, log),
                    _ => true,
                };
                if versions.last().is_none_or(|last| log[last.range()] != log[span.range()]) {
                    versions.push(span);
                }
                is_outdated = false;
                Some(DumpView::Whole { version: versions.len() - 1, is_changed })
            }
            _ if last_definition.is_none() => None,
            _ => match view_empty_dump(dump, function) {
                // Passes on other functions may have changed the module since the step before.
                Some(DumpView::Same) if !is_outdated => {
                    Some(DumpView::Whole { version: versions.len() - 1, is_changed: false })
                }
                view => view.inspect(|_| is_outdated = true),
            },
        };
        views.extend(view.map(|view| (dump, view)));
    }
    let mut source = Source::new(Vec::new());
    let mut last_module = Module::default();
    let steps = build_steps(dumps, function, &views, |version| {
        let error = source.parse_version(&log[versions[version].range()]).map(|module| last_module = module).err();
        (last_module.clone(), error.map(|error| error.message))
    });
    let function = steps.iter().flat_map(|step| &step.module).find_map(|module| module.find(&source.ctx, function))?;
    Some(History { source, function, steps })
}
