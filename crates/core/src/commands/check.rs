//! `check`: whether the functions of a target module refine those of a source module.

use std::collections::HashMap;

use phiddle_driver::{DriverError, has_llvm_pass, parse_any_passes};
use phiddle_ir::{Context, GlobalId};
use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_protocol::check::Verdict;
use phiddle_refinement::{CheckOptions, RefinementChecker, UnknownReason};
use phiddle_verify::Verified;
use serde::{Deserialize, Deserializer, Serialize};

use super::check_steps::{check_steps, is_discardable};
use super::error::CommandError;
use super::host::{Host, Task};
use super::request::{FunctionRequest, read_document, report_diagnostics, strip_sigil, verify_document};
use super::steps::is_pass_log;
use crate::verdict_report::report_verdict;

const DEFAULT_TIMEOUT: f64 = 10.0;

/// The options of `check`. With neither `after` nor `passes`, each `@src…` is compared with its `@tgt…`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "CheckOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct CheckRequest {
    /// The functions, and the passes to run on them first.
    #[serde(flatten)]
    pub functions: FunctionRequest,
    /// The target module. Functions are paired by name.
    #[cfg_attr(test, ts(type = "string"))]
    #[serde(rename = "after", deserialize_with = "deserialize_text")]
    pub target: Option<Vec<u8>>,
    /// The timeout for each function, in seconds. The default is 10.
    pub timeout: Option<f64>,
    /// Assumes that arguments, memory and the results of calls are never `undef`, even without `noundef`.
    pub disable_undef_input: bool,
    /// Checks each pass against the one before, as is always done for a pass log.
    pub each_step: bool,
}

/// Whether the target refines the source, from the worst verdict to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Refinement", rename_all = "lowercase")]
pub enum CheckVerdict {
    /// There is a counterexample.
    Wrong,
    /// There is neither a proof nor a conclusive test.
    Unknown,
    /// They agree on every input that was run.
    Tested,
    /// It does, for all inputs.
    Proved,
}

/// The result of `check`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Checked")]
pub struct CheckResult {
    /// The worst of the functions' verdicts.
    pub verdict: CheckVerdict,
    /// The verdict on each function, and on each exported variable that differs.
    pub functions: Vec<FunctionVerdict>,
}

/// The verdict on one global.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionVerdict {
    /// The global, without its `@`.
    pub name: String,
    /// If each step is checked: the pass, or the passes that a log does not separate.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub step: Option<String>,
    /// The verdict.
    pub verdict: CheckVerdict,
    /// The verdict as a sentence.
    pub message: String,
    /// If it is proved: the changed functions that it reaches, which the proof assumes to be refined too.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub changed_callees: Option<Vec<String>>,
    /// If it is wrong: the input that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub counterexample: Option<Counterexample>,
    /// If it is tested: the number of inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub inputs: Option<u32>,
}

/// An input on which the target does not refine the source.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Counterexample {
    /// Each parameter with its argument.
    pub arguments: Vec<(String, String)>,
    /// What the source does.
    #[serde(rename = "before")]
    pub source: String,
    /// What the target does.
    #[serde(rename = "after")]
    pub target: String,
}

impl CheckRequest {
    pub(super) fn get_timeout(&self) -> f64 {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT).max(f64::EPSILON)
    }
}

impl CheckVerdict {
    /// Its name, as in JSON.
    pub fn get_name(self) -> &'static str {
        ["wrong", "unknown", "tested", "proved"][self as usize]
    }
}

impl FunctionVerdict {
    pub(super) fn new(name: String, reported: Verdict) -> Self {
        let (mut changed_callees, mut counterexample, mut inputs) = (None, None, None);
        let message = reported.to_string();
        let verdict = match reported {
            Verdict::Proved { changed_callees: callees, .. } => {
                changed_callees = (!callees.is_empty()).then_some(callees);
                CheckVerdict::Proved
            }
            Verdict::Wrong(it) => {
                counterexample = Some(Counterexample { arguments: it.arguments, source: it.source, target: it.target });
                CheckVerdict::Wrong
            }
            Verdict::Tested { inputs: input_count, .. } => {
                inputs = Some(input_count);
                CheckVerdict::Tested
            }
            Verdict::Unknown(_) => CheckVerdict::Unknown,
        };
        Self { name, step: None, verdict, message, changed_callees, counterexample, inputs }
    }
}

pub(super) fn deserialize_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<u8>>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(String::into_bytes))
}

/// Checks that the target refines the source, which is `text`.
pub fn check(text: Vec<u8>, request: &CheckRequest, host: &dyn Host) -> Result<CheckResult, CommandError> {
    let FunctionRequest { llvm, passes, remove_optnone, function, tools } = &request.functions;
    if request.target.is_none() && (request.each_step || (passes.is_empty() && is_pass_log(&text))) {
        return check_steps(text, request, host);
    }
    let steps = parse_any_passes(passes)?;
    if request.target.is_some() && !steps.is_empty() {
        return Err(CommandError::InvalidRequest("give `after` or `passes`, not both".to_owned()));
    }
    let mut document = read_document(text, *llvm, *remove_optnone);
    let source = verify_document(&document)?;
    let other = request.target.clone().map(|text| read_document(text, *llvm, *remove_optnone));
    let mut target = match &other {
        Some(other) => (other.verified())
            .ok_or_else(|| CommandError::InvalidIr { report: report_diagnostics(other), is_target: true })?,
        None => source.clone(),
    };
    host.begin_task(Task::Check);
    let uses_llvm = has_llvm_pass(&steps);
    if uses_llvm {
        target = tools.run_passes(&mut document, &steps)?;
    } else {
        let result = REGISTRY.run_pipeline(
            document.ctx_mut(),
            &mut target,
            &CATALOG.parse_pipeline(passes)?,
            false,
            |_, _, _| {},
        );
        result.map_err(|error| DriverError::StepFailed(error.to_string()))?;
    }

    let (source, target) = ((document.ctx(), &source), (other.as_ref().unwrap_or(&document).ctx(), &target));
    let checker =
        RefinementChecker::new(source, target, CheckOptions { disable_undef_input: request.disable_undef_input });
    let targets: HashMap<_, _> = list_functions(target).collect();
    let (is_one_file, selected) = (other.is_none() && steps.is_empty(), function.as_deref().map(strip_sigil));
    let find_target = |(name, source): (String, _)| {
        let target =
            if is_one_file { targets.get(&format!("tgt{}", name.strip_prefix("src")?)) } else { targets.get(&name) };
        let is_selected = selected.is_none_or(|selected| selected == name) && (!is_one_file || target.is_some());
        // LLVM deletes a function that it has inlined everywhere, unless another module may call it.
        let is_discarded = uses_llvm
            && selected.is_none()
            && target.is_none()
            && document.module().global(source).is_some_and(|it| is_discardable(it.linkage));
        (is_selected && !is_discarded).then_some((name, source, target))
    };
    let (timeout, mut functions) = (request.get_timeout(), Vec::new());
    for (name, source, target) in list_functions(source).filter_map(find_target) {
        host.report_progress(functions.len() as u64);
        let start = host.get_time();
        let result = match target {
            Some(&target) => checker.check_function(source, target, &|| (host.get_time() - start) / timeout),
            None => UnknownReason::MissingFromTarget.into(),
        };
        functions.push(FunctionVerdict::new(name, report_verdict(result)));
    }
    if selected.is_none() && !functions.is_empty() {
        functions.extend(
            checker.check_exported_data().into_iter().map(|it| FunctionVerdict::new(it.0, report_verdict(it.1))),
        );
    }
    let verdict = functions.iter().map(|function| function.verdict).min().ok_or_else(|| {
        CommandError::InvalidRequest(match selected {
            _ if is_one_file => "one file must define `@src` and `@tgt`; or give a second file, or passes".to_owned(),
            Some(name) => format!("the file defines no function `@{name}`"),
            None => "the file defines no function".to_owned(),
        })
    })?;
    Ok(CheckResult { verdict, functions })
}

/// The functions that a module defines, with their names.
fn list_functions<'a>((ctx, module): (&'a Context, &'a Verified)) -> impl Iterator<Item = (String, GlobalId)> {
    let get_name = |function| ctx.symbols.plain(ctx.global_names[function]).into_owned();
    module.module().bodies().map(move |(function, _)| (get_name(function), function))
}
