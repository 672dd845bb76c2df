//! Turns what each dump shows of a function into steps, and tracks the passes whose changes are not yet printed.

use phiddle_ir::Module;
use phiddle_text::list;

use super::dumps::{Content, Dump, DumpPoint, Dumps};
use super::history::{Coverage, LogStep};

/// A message names at most this many passes.
const MAX_NAMED_PASSES: usize = 4;

/// What a dump shows of the function. A number identifies a version of its text.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum DumpView {
    /// All of it, or that it is deleted. With `is_changed`, it differs from the version before.
    Whole { version: usize, is_changed: bool },
    /// A changed loop, spliced into the version before.
    Spliced {
        version: usize,
        /// The label of the loop's header.
        header: String,
        /// Whether the pass is known to have changed nothing outside the dump.
        is_exact: bool,
        /// Whether the loop has kept its control-flow graph.
        has_same_graph: bool,
    },
    /// One loop, with no function to splice it into.
    Excerpt(usize),
    /// The pass changed nothing.
    Same,
    /// The pass may have changed it, but no IR is printed.
    Hidden,
    /// The same, for a pass that the user filtered out. It gets no step.
    Filtered,
}

/// What a dump with no IR shows of `function`.
pub(super) fn view_empty_dump(dump: &Dump, function: &str) -> Option<DumpView> {
    match dump.content {
        _ if dump.moment != DumpPoint::After || !dump.may_change(function) => None,
        Content::Unchanged => Some(DumpView::Same),
        Content::Filtered => Some(DumpView::Filtered),
        Content::Absent if dump.is_invalidated || dump.loop_name.is_some() => Some(DumpView::Hidden),
        _ => None,
    }
}

/// The steps so far, and the passes since the last whole dump.
#[derive(Default)]
struct Timeline<'a> {
    steps: Vec<LogStep>,
    /// The passes that changed the function with no dump.
    hidden: Vec<&'a str>,
    /// Those, and the passes whose changes may be printed only in part.
    pending: Vec<&'a str>,
}

/// The steps for `views`. `read_version` gives the module of a version, and its first syntax error.
pub(super) fn build_steps(
    dumps: &Dumps,
    function: &str,
    views: &[(&Dump, DumpView)],
    mut read_version: impl FnMut(usize) -> (Module, Option<String>),
) -> Vec<LogStep> {
    let (mut timeline, mut last_version, mut syntax_error) = (Timeline::default(), None, None);
    for (dump, view) in views {
        let version = match *view {
            DumpView::Whole { version, .. } | DumpView::Spliced { version, .. } | DumpView::Excerpt(version) => {
                Some(version)
            }
            _ if last_version.is_none() => continue,
            _ => None,
        };
        let Some(mut step) = timeline.create_step(dump, view, function) else { continue };
        if let Some(version) = version.filter(|&version| last_version.replace(version) != Some(version)) {
            let (module, error) = read_version(version);
            step.module = Some(module);
            syntax_error = error.map(|cause| format!("The module after `{}` is not valid: {cause}.", dump.pass));
        }
        step.error = step.error.or(syntax_error.clone());
        let quoted_name = format!("'{function}'");
        // A pass on the module has remarks on every function.
        let is_own = dump.subjects.iter().any(|it| it == function) || dump.definitions.len() == 1;
        step.remarks = dump.remarks.iter().filter(|it| is_own || it.message.contains(&quoted_name)).cloned().collect();
        if !step.remarks.is_empty() && !dumps.lists_every_pass {
            let note = "The log does not list every pass, so these remarks may be from an earlier one.";
            step.note = Some(step.note.map_or(note.to_owned(), |first| format!("{first} {note}")));
        }
        timeline.steps.push(step);
    }
    timeline.steps
}

fn insert_pass<'a>(passes: &mut Vec<&'a str>, pass: &'a str) {
    if passes.len() <= MAX_NAMED_PASSES && !passes.contains(&pass) {
        passes.push(pass);
    }
}

fn list_passes(passes: &[&str]) -> String {
    match passes.len() > MAX_NAMED_PASSES {
        true => format!("`{}` and other passes", passes[..MAX_NAMED_PASSES].join("`, `")),
        false => list(passes, "and"),
    }
}

impl<'a> Timeline<'a> {
    /// The step for `view`, without its module and remarks, unless the dump is no step of `function`.
    fn create_step(&mut self, dump: &'a Dump, view: &DumpView, function: &str) -> Option<LogStep> {
        let header = if let DumpView::Spliced { header, .. } = view { Some(header) } else { None };
        let mut name = match (dump.moment, header.or(dump.loop_name.as_ref())) {
            (DumpPoint::Start, _) => "input".to_owned(),
            (DumpPoint::Before, _) => format!("before {}", dump.pass),
            (DumpPoint::After, None) => dump.pass.clone(),
            (DumpPoint::After, Some(label)) if label.is_empty() => dump.pass.clone(),
            (DumpPoint::After, Some(label)) => format!("{} (loop {label})", dump.pass),
        };
        if matches!(view, DumpView::Whole { .. } | DumpView::Spliced { has_same_graph: false, .. }) {
            name = self.hidden.iter().chain([&&*name]).copied().collect::<Vec<_>>().join(" + ");
        }
        let (mut coverage, mut note) = (Coverage::Whole, None);
        match *view {
            DumpView::Whole { is_changed, .. } => {
                let is_own = dump.moment == DumpPoint::After && dump.may_change(function);
                if !is_own && !is_changed && self.pending.is_empty() && !self.steps.is_empty() {
                    return None;
                }
                note = (is_changed && !self.pending.is_empty()).then(|| {
                    let passes = list_passes(&self.pending);
                    format!("This also shows changes by {passes}, after which the whole function was not printed.")
                });
                self.hidden.clear();
                self.pending.clear();
            }
            DumpView::Same if dump.moment != DumpPoint::After => return None,
            DumpView::Same | DumpView::Spliced { is_exact: true, .. } => {}
            DumpView::Spliced { .. } => insert_pass(&mut self.pending, &dump.pass),
            DumpView::Excerpt(_) => {
                insert_pass(&mut self.pending, &dump.pass);
                coverage = Coverage::Loop;
            }
            DumpView::Hidden => {
                insert_pass(&mut self.pending, &dump.pass);
                insert_pass(&mut self.hidden, &dump.pass);
                coverage = Coverage::Nothing;
            }
            DumpView::Filtered => {
                insert_pass(&mut self.pending, &dump.pass);
                return None;
            }
        }
        if coverage == Coverage::Whole && !self.pending.is_empty() {
            coverage = Coverage::Partial;
        }
        let error = match coverage {
            Coverage::Whole => None,
            Coverage::Partial => Some(format!(
                "This function is incomplete: LLVM did not print all of it after {}, so the rest may be out of date. \
                 `-print-after-all -print-loop-func-scope` prints it all.",
                list_passes(&self.pending)
            )),
            Coverage::Loop => Some(
                "This function is incomplete: LLVM printed only one loop, and the step before may show another. \
                 `-print-loop-func-scope` prints it all."
                    .to_owned(),
            ),
            Coverage::Nothing => Some(format!(
                "This function is out of date: the log does not show it after `{}`, whose changes are in the next step \
                 that names it. `-print-after-all -print-module-scope` separates them.",
                dump.pass
            )),
        };
        Some(LogStep { name, module: None, coverage, error, note, remarks: Vec::new() })
    }
}
