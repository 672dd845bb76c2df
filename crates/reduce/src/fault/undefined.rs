//! A run that keeps its undefined behaviour: the same message, at the same instruction, from the same origin.

use phiddle_interpreter::{InstLocation, Interpreter, Limits, Options, Termination, UbReport};
use phiddle_verify::{Document, Verified};

use super::{Candidate, Fault, Oracle, mask_words, run_module};
use crate::search::Monitor;
use crate::subject::{Evidence, Subject};

/// How many more steps than the previous run a candidate may take. An edit often makes a loop endless.
const EXTRA_STEPS: u64 = 2000;

struct RunOracle {
    options: Options,
    input: Vec<u8>,
    signature: String,
}

/// `message` without what edits change in passing: addresses, names, and the numbers of heap blocks.
pub(super) fn mask_names(message: &str) -> String {
    let masked = mask_words(message, |word| word.starts_with(['%', '@']) || word.starts_with("0x"));
    let parts = masked.split("heap block ").map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()));
    parts.collect::<Vec<_>>().join("heap block")
}

fn get_signature(report: &UbReport) -> String {
    mask_names(&format!("{} {}", report.message, report.origin.as_ref().map_or("", |origin| &origin.message)))
}

/// The evidence of `run`, if it has undefined behaviour.
fn collect_evidence((document, module): (&Document, &Verified), entry: &str, run: Interpreter) -> Option<Evidence> {
    let report = run.reports().first()?;
    let culprits = report.stack.first().copied().into_iter().chain(report.origin.as_ref().map(|it| it.location));
    let get_offset = |InstLocation { function, inst }| Some(document.module().body(function)?[inst].span.start);
    Some(Evidence {
        anchors: culprits.filter_map(get_offset).collect(),
        entry_functions: vec![module.find(document.ctx(), entry)?],
        function_pairs: Vec::new(),
        stack: run.stack().collect(),
        forbids_null: report.message.contains("null"),
        runs: vec![run],
    })
}

impl Fault {
    /// The first undefined behaviour of the run of `document` that `options` and the standard `input` describe. The
    /// error is a phrase that says why there is none.
    pub fn find_undefined_behaviour(
        document: Document,
        options: Options,
        input: &[u8],
        monitor: &dyn Monitor,
    ) -> Result<Self, String> {
        let module = document.verified().ok_or("the module is not valid")?;
        let run = run_module((&document, &module), options.clone(), input, monitor)?;
        let name = &options.function;
        let reason = match run.termination() {
            None => format!("the run of `@{name}` did not end before the timeout"),
            Some(Termination::Limit(limit)) => format!("the run of `@{name}` reached a limit ({limit})"),
            Some(Termination::Unsupported(what)) => format!("the run of `@{name}` is not supported ({what})"),
            Some(_) => format!("the run of `@{name}` has no undefined behaviour"),
        };
        let signature = run.reports().first().map(get_signature).unwrap_or_default();
        let evidence = collect_evidence((&document, &module), name, run).ok_or(reason)?;
        let oracle = Box::new(RunOracle { options, input: input.to_vec(), signature });
        Ok(Self { document, evidence, oracle })
    }
}

impl Oracle for RunOracle {
    fn test(&self, candidate: Candidate<'_>, monitor: &dyn Monitor) -> Option<Evidence> {
        let module = (candidate.document, &candidate.document.verified()?);
        let previous_steps = candidate.previous.evidence.runs.first()?.fuel_used();
        let steps = self.options.limits.steps.min(previous_steps + previous_steps / 4 + EXTRA_STEPS);
        let options = Options { limits: Limits { steps, ..self.options.limits }, ..self.options.clone() };
        let run = run_module(module, options, &self.input, monitor).ok()?;
        run.reports().first().filter(|report| get_signature(report) == self.signature)?;
        collect_evidence(module, &self.options.function, run).filter(|it| it.anchors == candidate.anchors)
    }

    fn describe(&self, subject: &Subject) -> String {
        subject.evidence.runs.iter().flat_map(Interpreter::reports).map(|report| &*report.message).collect()
    }
}
