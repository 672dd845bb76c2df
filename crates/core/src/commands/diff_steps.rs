//! `diff` for each step of a pass log or a pipeline, and for two modules.

use std::rc::Rc;

use phiddle_driver::{DriverError, format_module_log};
use phiddle_protocol::{StepRange, StepState};
use phiddle_render::{Comparison, Snapshot};

use super::check::{CheckRequest, FunctionVerdict};
use super::check_steps::check_range;
use super::diff::DiffRow;
use super::error::CommandError;
use super::host::{Host, Task};
use super::request::{FunctionRequest, read_document, report_diagnostics};
use super::steps::StepSelection;

/// What one step did to one function.
#[derive(Debug)]
pub struct StepDiff {
    /// The function, without its `@`.
    pub function: String,
    /// The pass, with its loop.
    pub step: String,
    /// The change in a word or two, such as `added` or `+2 instructions`.
    pub summary: String,
    /// What a reader must know to trust the diff.
    pub note: Option<String>,
    /// The remarks of the pass.
    pub remarks: Vec<String>,
    /// Whether the function refines the one before, if that was checked.
    pub verdict: Option<FunctionVerdict>,
    /// The two versions, aligned. It is empty if they do not differ, or cannot be compared.
    pub rows: Vec<DiffRow>,
}

/// The result of `diff` for two modules.
#[derive(Debug)]
pub struct ModuleDiff {
    /// The functions that were changed, added or deleted.
    pub functions: Vec<StepDiff>,
    /// The number of other functions.
    pub unchanged_count: usize,
}

fn diff_step(selection: &mut StepSelection, function: &str, index: u32) -> StepDiff {
    let history = selection.select_step(index);
    let step = &history.steps[index as usize];
    let mut rows = Vec::new();
    if step.state == StepState::Changed {
        let sides = history.sides.map(|side| Rc::new(side.map(Snapshot::new).unwrap_or_default()));
        let comparison = Comparison::new(sides, history.has_separate_modules);
        rows.extend(comparison.rows().filter(|_| comparison.differs()));
    }
    let is_unchanged = step.state == StepState::Unchanged;
    StepDiff {
        function: function.to_owned(),
        step: step.name.clone(),
        summary: if is_unchanged { "unchanged".to_owned() } else { step.note.clone() },
        note: history.note.filter(|_| !is_unchanged && history.sides[1].is_some()),
        remarks: history.remarks.into_iter().map(|remark| remark.message).collect(),
        verdict: None,
        rows,
    }
}

/// Each step that changes a function or has remarks of LLVM on it. Without passes, `text` is a pass log.
pub fn diff_steps(text: Vec<u8>, request: &FunctionRequest) -> Result<Vec<StepDiff>, CommandError> {
    let (mut selection, functions) = StepSelection::read(text, request)?;
    let mut diffs = Vec::new();
    for function in functions.iter().map(|function| &function.name) {
        let history = selection.select_function(function);
        if let Some(message) = history.halted {
            return Err(DriverError::StepFailed(message).into());
        }
        // Selecting `@tgt` gives the history of `@src`, which ends with a step that is no pass.
        if history.function.as_ref() != Some(function) {
            continue;
        }
        let step_count = history.steps.len() - usize::from(history.is_pair);
        for (index, step) in (0..).zip(history.steps).take(step_count).skip(1) {
            if step.state != StepState::Unchanged || step.has_remarks {
                diffs.push(diff_step(&mut selection, function, index));
            }
        }
    }
    Ok(diffs)
}

/// Compares the functions of `text` with those of the target of `request`, and checks each that changed.
pub fn diff_modules(text: Vec<u8>, request: &CheckRequest, host: &dyn Host) -> Result<ModuleDiff, CommandError> {
    let FunctionRequest { llvm, remove_optnone, .. } = request.functions;
    let documents =
        [text, request.target.clone().unwrap_or_default()].map(|it| read_document(it, llvm, remove_optnone));
    if let Some(index) = documents.iter().position(|document| !document.is_valid()) {
        return Err(CommandError::InvalidIr { report: report_diagnostics(&documents[index]), is_target: index == 1 });
    }
    let log = format_module_log(&[("before", documents[0].text()), ("after", documents[1].text())]);
    drop(documents);
    let (mut selection, functions) = StepSelection::read(log, &request.functions)?;
    host.begin_task(Task::Check);
    let mut diffs = Vec::new();
    for function in functions.iter().filter(|function| function.changed).map(|function| &function.name) {
        host.report_progress(diffs.len() as u64);
        let has_both_sides = selection.select_function(function).sides.iter().all(Option::is_some);
        let diff = diffs.push_mut(diff_step(&mut selection, function, 1));
        if has_both_sides {
            diff.verdict = check_range(&mut selection, function, StepRange { before: 0, after: 1 }, request, host);
        }
    }
    Ok(ModuleDiff { unchanged_count: functions.len() - diffs.len(), functions: diffs })
}
