//! `check` for each step of a pass log or a pipeline.

use phiddle_driver::{DriverError, Input, find_definition};
use phiddle_ir::Linkage;
use phiddle_protocol::check::Verdict;
use phiddle_protocol::{Job, StepRange, StepState};

use super::check::{CheckRequest, CheckResult, CheckVerdict, FunctionVerdict};
use super::error::CommandError;
use super::host::{Host, Task};
use super::steps::StepSelection;
use crate::checker::check_job;

/// Checks each step that changes a function, against the last complete step before it.
pub fn check_steps(text: Vec<u8>, request: &CheckRequest, host: &dyn Host) -> Result<CheckResult, CommandError> {
    let (mut selection, functions) = StepSelection::read(text, &request.functions)?;
    host.begin_task(Task::Check);
    let mut verdicts = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        host.report_progress(index as u64);
        verdicts.append(&mut check_function(&mut selection, &function.name, request, host)?);
    }
    let verdict = match verdicts.iter().map(|it| it.verdict).min() {
        Some(verdict) => verdict,
        None if selection.query.passes.is_empty() => {
            return Err(CommandError::InvalidRequest("the log shows no change to check".to_owned()));
        }
        None => CheckVerdict::Proved,
    };
    Ok(CheckResult { verdict, functions: verdicts })
}

fn check_function(
    selection: &mut StepSelection,
    function: &str,
    request: &CheckRequest,
    host: &dyn Host,
) -> Result<Vec<FunctionVerdict>, CommandError> {
    let history = selection.select_function(function);
    if let Some(message) = history.halted {
        return Err(DriverError::StepFailed(message).into());
    }
    // Selecting `@tgt` gives the history of `@src`, which ends with a step that is no pass.
    let is_own_history = history.function.as_deref() == Some(function);
    let step_count = history.steps.len() - usize::from(history.is_pair);
    let has_body: Vec<_> = (0..step_count).map(|step| history.bodies.get(step).is_some_and(Option::is_some)).collect();
    let (steps, mut verdicts) = (history.steps, Vec::new());
    // The last step with a complete function, and the names of the incomplete changes since.
    let (mut before, mut names) = (0, Vec::new());
    for (after, step) in (0..).zip(&steps).take(step_count).skip(1) {
        let has_body = has_body[after as usize];
        let is_unchanged = is_own_history && step.state == StepState::Unchanged;
        let is_disabled = step.state == StepState::Idle && has_body;
        if !is_unchanged && !is_disabled || (has_body && !names.is_empty()) {
            let own_names = step.name.split(" + ");
            let mut name = step.name.clone();
            names.retain(|earlier| own_names.clone().all(|own| own != *earlier));
            names.extend(own_names);
            if has_body {
                name = names.join(" + ");
            }
            if let Some(verdict) = check_range(selection, function, StepRange { before, after }, request, host) {
                verdicts.push(FunctionVerdict { step: Some(name), ..verdict });
            }
        }
        if has_body {
            (before, names) = (after, Vec::new());
        }
    }
    Ok(verdicts)
}

/// The verdict on two steps of the selected function. There is none if it is added, or is local and is deleted.
pub fn check_range(
    selection: &mut StepSelection,
    function: &str,
    stage: StepRange,
    request: &CheckRequest,
    host: &dyn Host,
) -> Option<FunctionVerdict> {
    let StepSelection { input, query } = selection;
    let verdict = match [stage.before, stage.after].map(|step| find_linkage(&**input, step, function)) {
        [Some(None), _] => return None,
        [Some(Some(linkage)), Some(None)] if is_discardable(linkage) => return None,
        [_, Some(None)] => Verdict::Unknown(DriverError::FunctionRemoved.to_string()),
        _ => {
            let (passes, disable_undef_input) = (query.passes.clone(), request.disable_undef_input);
            let job = Job { text: None, passes, function: function.to_owned(), stage, disable_undef_input };
            let (start, timeout) = (host.get_time(), request.get_timeout());
            check_job(&mut **input, &job, &|| (host.get_time() - start) / timeout)
        }
    };
    Some(FunctionVerdict::new(function.to_owned(), verdict))
}

/// If the text holds the module at `step`: the linkage of `function`, if that defines it.
fn find_linkage(input: &dyn Input, step: u32, function: &str) -> Option<Option<Linkage>> {
    let (source, module) = input.get_parsed_module(step as usize)?;
    Some(find_definition(&source.ctx, module, function).and_then(|id| module.global(id)).map(|global| global.linkage))
}

pub fn is_discardable(linkage: Linkage) -> bool {
    linkage.is_local() || matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally)
}
