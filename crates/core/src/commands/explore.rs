//! `explore`: a search of the interleavings of a program's threads.

use phiddle_explore::{ExploreOptions, Explorer, Outcome, ScheduleStep, Verdict};
use phiddle_ir::LlvmVersion;
use phiddle_verify::Document;
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::host::{Host, Task};
use super::request::{deserialize_version, verify_document};
use super::run::{FrameLocator, UbReport};
use crate::source_position::SourcePosition;

/// The amount of work between two readings of the clock.
const SLICE_FUEL: u64 = 100_000;
const DEFAULT_TIMEOUT: f64 = 10.0;

/// The options of `explore`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "ExploreOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExploreRequest {
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// The timeout in seconds. The default is 10.
    pub timeout: Option<f64>,
    /// The most memory for visited states, in MiB, up to 1024 in WebAssembly.
    pub max_memory: Option<u64>,
    /// Continues after a failure, and lists every outcome that a run can have.
    pub outcomes: bool,
    /// Turns partial-order reduction off: tries every order, even of steps that do not affect each other.
    pub no_reduction: bool,
}

/// Whether any interleaving fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum ExploreVerdict {
    /// None does.
    Pass,
    /// One does.
    Fail,
    /// The search is incomplete.
    Unknown,
}

/// The result of `explore`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Explored")]
pub struct ExploreResult {
    /// The verdict.
    pub verdict: ExploreVerdict,
    /// The verdict as a phrase.
    pub message: String,
    /// The line that it is about.
    pub line: Option<u32>,
    /// That line's position in the source program, if it has debug information.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub source: Option<SourcePosition>,
    /// What the verdict does not cover.
    pub notes: Vec<String>,
    /// The number of states visited.
    pub states: usize,
    /// The number of steps tried.
    pub steps: u64,
    /// For a failure: its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub kind: Option<&'static str>,
    /// For a failure: the schedule that leads to it, as `phiddle link --schedule` takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub moves: Option<String>,
    /// For a failure: what each step of that schedule does.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub schedule: Option<Vec<ScheduleEvent>>,
    /// The outcomes, if they were requested.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub outcomes: Option<Vec<String>>,
    /// Whether those are all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub complete: Option<bool>,
    /// Why they may not be all.
    #[serde(skip)]
    pub incomplete_reason: Option<String>,
    /// For a failure in one thread: its call stack and its origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub report: Option<UbReport>,
    /// The text that `report` refers to. It is empty if there is none.
    #[serde(skip)]
    pub text: Vec<u8>,
}

/// One step of a schedule.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScheduleEvent {
    /// The thread, from 0.
    pub thread: u8,
    /// The line of its instruction.
    pub line: Option<u32>,
    /// That instruction's position in the source program, if it has debug information.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub source: Option<SourcePosition>,
    /// What it does.
    pub action: String,
}

impl ExploreRequest {
    /// The default of `max_memory`.
    pub fn get_default_max_memory() -> u64 {
        ExploreOptions::default().memory >> 20
    }
}

impl ExploreVerdict {
    /// Its name, as in JSON.
    pub fn get_name(self) -> &'static str {
        ["pass", "fail", "unknown"][self as usize]
    }
}

/// Runs threads in every order, and looks for failed assertions, deadlocks and undefined behaviour.
pub fn explore(text: Vec<u8>, request: &ExploreRequest, host: &dyn Host) -> Result<ExploreResult, CommandError> {
    let document = Document::with_version(text, request.llvm);
    let (ctx, module) = (document.ctx(), verify_document(&document)?);
    let memory = request.max_memory.unwrap_or_else(ExploreRequest::get_default_max_memory).saturating_mul(1 << 20);
    let options = ExploreOptions { reduces: !request.no_reduction, finds_all: request.outcomes, memory };
    let (start, timeout) = (host.get_time(), request.timeout.unwrap_or(DEFAULT_TIMEOUT));
    host.begin_task(Task::Explore);
    let mut explorer = Explorer::new(ctx, &module, options).map_err(CommandError::InvalidRequest)?;
    while explorer.run(ctx, SLICE_FUEL).is_none() && host.get_time() - start < timeout {
        host.report_progress(explorer.states() as u64);
    }
    let verdict = explorer.stop(ctx, &format!("the time limit of {timeout} s was reached")).clone();
    let (kind, moves, schedule, source, report, text) = Default::default();
    let mut result = ExploreResult {
        verdict: ExploreVerdict::Pass,
        message: verdict.message(),
        line: None,
        notes: verdict.caveats(),
        states: explorer.states(),
        steps: explorer.steps(),
        outcomes: request.outcomes.then(|| explorer.outcomes().iter().map(describe_outcome).collect()),
        complete: request.outcomes.then_some(explorer.incomplete_reason().is_none()),
        incomplete_reason: explorer.incomplete_reason().map(str::to_owned),
        kind,
        moves,
        schedule,
        source,
        report,
        text,
    };
    let locator = FrameLocator::new(document.source());
    let get_line = |location: Option<_>| location.map(|location| locator.locate(location).line);
    let get_source = |location: Option<_>| SourcePosition::find(ctx, document.module(), location?);
    match verdict {
        Verdict::Pass { .. } => {}
        Verdict::Unknown(_, location) => {
            (result.verdict, result.line, result.source) =
                (ExploreVerdict::Unknown, get_line(location), get_source(location));
        }
        Verdict::Fail(failure, steps) => {
            let mut replay = explorer.into_replay();
            steps.iter().all(|&step| replay.push(ctx, step));
            let events = replay.steps().iter().map(|event| ScheduleEvent {
                thread: event.action.thread,
                line: get_line(event.location),
                source: get_source(event.location),
                action: event.description.clone(),
            });
            let origin = failure.origin.as_ref().map(|origin| (origin.0, &*origin.1));
            let report = locator.create_report(&failure.message, &failure.stack, origin);
            (result.verdict, result.line) = (ExploreVerdict::Fail, get_line(failure.stack.first().copied()));
            (result.kind, result.moves) = (Some(failure.kind.name()), Some(ScheduleStep::format_list(&steps)));
            result.schedule = Some(events.collect());
            result.source = get_source(failure.stack.first().copied());
            if !report.stack.is_empty() {
                (result.report, result.text) = (Some(report), document.text().to_vec());
            }
        }
    }
    Ok(result)
}

fn describe_outcome(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Ended { status, output } if output.is_empty() => format!("ends with status {status}"),
        Outcome::Ended { status, output } => format!("ends with status {status}, having printed {output:?}"),
        Outcome::Aborted(message) => message.clone(),
        Outcome::Undefined => "has undefined behaviour".into(),
        Outcome::Deadlocked => "waits or spins for ever".into(),
        Outcome::Nonterminating => "works for ever".into(),
    }
}
