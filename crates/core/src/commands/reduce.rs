//! `reduce`: a small module with the same fault.

use phiddle_interpreter::Interpreter;
use phiddle_reduce::{Fault, Monitor};
use phiddle_refinement::CheckOptions;
use phiddle_text::{Code, count};
use phiddle_verify::Document;
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::host::{Host, Task};
use super::request::{report_diagnostics, strip_sigil, verify_document};
use super::run::RunRequest;

const DEFAULT_TIMEOUT: f64 = 10.0;

/// What a reduction keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FaultKind {
    /// The module's first error.
    Invalid,
    /// A target function that does not refine its source.
    Wrong,
    /// The first undefined behaviour of a run.
    Undefined,
}

/// The options of `reduce`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "ReduceOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReduceRequest {
    /// The run, which always stops at its first undefined behaviour. Its function also selects a pair.
    #[serde(flatten)]
    pub run: RunRequest,
    /// The fault to keep. The default is the first of the three that the module has.
    pub keep: Option<FaultKind>,
    /// The target module. The result then has the first wrong function as `@src` and `@tgt`.
    #[cfg_attr(test, ts(type = "string"))]
    #[serde(rename = "after", deserialize_with = "super::check::deserialize_text")]
    pub target: Option<Vec<u8>>,
    /// The timeout in seconds. The default is 10.
    pub timeout: Option<f64>,
    /// Assumes that arguments, memory and the results of calls are never `undef`, even without `noundef`.
    pub disable_undef_input: bool,
}

/// The result of `reduce`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Reduced", rename_all = "camelCase")]
pub struct ReduceResult {
    /// The smallest module that was found to have the fault.
    #[cfg_attr(test, ts(type = "string"))]
    #[serde(serialize_with = "serialize_text")]
    pub text: Vec<u8>,
    /// The kind of fault that it keeps.
    pub kept: FaultKind,
    /// That fault, as a phrase.
    pub message: String,
    /// The number of lines of the input, with those of any target module.
    pub lines_before: usize,
    /// The number of lines of `text`.
    pub lines_after: usize,
    /// The number of candidates that were tested.
    pub tests: u64,
    /// Whether the timeout ended the search, so that `text` may shrink further.
    pub timed_out: bool,
}

fn serialize_text<S: serde::Serializer>(text: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(text))
}

impl ReduceResult {
    /// What was kept and how much was removed, in two or three lines.
    pub fn format_summary(&self) -> String {
        let kept = match self.kept {
            FaultKind::Invalid => "the error",
            FaultKind::Wrong => "the wrong pair",
            FaultKind::Undefined => "the undefined behaviour",
        };
        let (before, tests) = (count(self.lines_before, "line"), count(self.tests, "test"));
        let timeout =
            if self.timed_out { "\nThe timeout was reached, so this is the smallest module so far." } else { "" };
        format!("Kept {kept}: {}\nReduced {before} to {} in {tests}.{timeout}", self.message, self.lines_after)
    }
}

struct HostMonitor<'a> {
    host: &'a dyn Host,
    deadline: f64,
}

impl Monitor for HostMonitor<'_> {
    fn is_timed_out(&self) -> bool {
        self.host.get_time() >= self.deadline
    }

    fn report_size(&self, size: usize) {
        self.host.report_progress(size as u64);
    }
}

fn count_lines(text: &[u8]) -> usize {
    text.split_inclusive(|&byte| byte == b'\n').count()
}

/// Shrinks a module while it keeps a fault.
pub fn reduce(text: Vec<u8>, request: &ReduceRequest, host: &dyn Host) -> Result<ReduceResult, CommandError> {
    let monitor = HostMonitor { host, deadline: host.get_time() + request.timeout.unwrap_or(DEFAULT_TIMEOUT) };
    let lines_before = count_lines(&text) + request.target.as_deref().map_or(0, count_lines);
    let (kept, fault) = find_fault(Document::with_version(text, request.run.llvm), request, &monitor)?;
    host.begin_task(Task::Reduce);
    let reduced = phiddle_reduce::reduce(fault, &monitor);
    Ok(ReduceResult {
        lines_after: count_lines(&reduced.text),
        text: reduced.text,
        kept,
        message: reduced.description,
        lines_before,
        tests: reduced.test_count,
        timed_out: reduced.is_timed_out,
    })
}

fn find_fault(
    document: Document,
    request: &ReduceRequest,
    monitor: &dyn Monitor,
) -> Result<(FaultKind, Fault), CommandError> {
    let keep = match (request.keep, &request.target) {
        (None | Some(FaultKind::Wrong), Some(_)) => Some(FaultKind::Wrong),
        (_, Some(_)) => return Err(CommandError::InvalidRequest("a target module keeps only `wrong`".to_owned())),
        (keep, None) => keep,
    };
    let is_allowed = |kind| keep.is_none_or(|keep| keep == kind);
    let fail = |reasons: &[String]| CommandError::NoFault {
        reasons: reasons.join("; "),
        is_timed_out: monitor.is_timed_out(),
    };
    let mut reasons = Vec::from_iter(is_allowed(FaultKind::Invalid).then(|| "the module is valid".to_owned()));
    // Text that is not a module at all, such as a pass log, has no error worth keeping.
    let is_module = || report_diagnostics(&document).list_errors().all(|error| error.code != Code::NotIr.name());
    if is_allowed(FaultKind::Invalid) && !document.is_valid() && is_module() {
        return Fault::find_error(document).map(|fault| (FaultKind::Invalid, fault)).ok_or_else(|| fail(&reasons));
    }
    let module = verify_document(&document)?;
    let function = request.run.function.as_deref().map(strip_sigil);
    // Arguments ask for a run.
    if is_allowed(FaultKind::Wrong) && (keep.is_some() || request.run.arguments.is_empty()) {
        let options = CheckOptions { disable_undef_input: request.disable_undef_input };
        let found = match request.target.clone().map(|text| Document::with_version(text, request.run.llvm)) {
            Some(target) if !target.is_valid() => {
                return Err(CommandError::InvalidIr { report: report_diagnostics(&target), is_target: true });
            }
            Some(target) => Fault::find_wrong_function([&document, &target], function, options, monitor),
            None => Fault::find_wrong_pair(&document, function, options, monitor),
        };
        match found {
            Ok(fault) => return Ok((FaultKind::Wrong, fault)),
            Err(reason) => reasons.push(reason),
        }
    }
    if is_allowed(FaultKind::Undefined) {
        let options = request.run.create_options(document.ctx(), &module);
        let is_pair =
            keep.is_none() && request.run.arguments.is_empty() && function.is_some_and(|it| it.starts_with("src"));
        if (keep.is_some() || function.is_some() || !options.arguments.is_empty()) && !is_pair {
            Interpreter::new(document.ctx(), &module, options.clone()).map_err(CommandError::InvalidRequest)?;
        }
        match Fault::find_undefined_behaviour(document, options, request.run.input.as_bytes(), monitor) {
            Ok(fault) => return Ok((FaultKind::Undefined, fault)),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(fail(&reasons))
}
