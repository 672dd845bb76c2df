//! The work of the page's second worker. It has its own reading of the text, so a long proof delays no keystroke.

use phiddle_driver::{Driver, Input, find_definition, find_pair, has_llvm_pass};
use phiddle_protocol::Job;
use phiddle_protocol::check::Verdict;
use phiddle_refinement::{CheckOptions, RefinementChecker, TimeBudget};

use crate::verdict_report::report_verdict;

/// Checks that one step refines another.
pub struct StepChecker {
    driver: Driver,
    input: Box<dyn Input>,
}

impl StepChecker {
    /// A checker whose inputs `driver` reads.
    pub fn new(driver: Driver) -> Self {
        Self { input: Box::new(driver.read_module(Vec::new(), None)), driver }
    }

    /// The verdict on a job.
    pub fn handle(&mut self, mut job: Job, budget: TimeBudget<'_>) -> Verdict {
        if let Some(text) = job.text.take().map(String::into_bytes) {
            let other = self.driver.read_other_input(&text);
            self.input = other.unwrap_or_else(|| Box::new(self.driver.read_module(text, None)));
        }
        check_job(&mut *self.input, &job, budget)
    }
}

/// The verdict on the steps of `input` that `job` names.
pub(crate) fn check_job(input: &mut dyn Input, job: &Job, budget: TimeBudget<'_>) -> Verdict {
    input.load_function(&job.function);
    match check_steps(input, job, budget) {
        Ok(verdict @ Verdict::Wrong(_)) if !input.is_complete() => Verdict::Unknown(format!(
            "the dumps omit metadata or other globals that may justify this difference: {verdict}"
        )),
        Ok(verdict) => verdict,
        Err(error) => Verdict::Unknown(error.to_string()),
    }
}

fn check_steps(
    input: &mut dyn Input,
    job: &Job,
    budget: TimeBudget<'_>,
) -> Result<Verdict, Box<dyn std::error::Error>> {
    const UNDEFINED: &str = "the text does not define the function";
    let (parsed, module) = input.get_parsed_module(0).ok_or(UNDEFINED)?;
    let function = find_definition(&parsed.ctx, module, &job.function).ok_or(UNDEFINED)?;
    let pair = find_pair(&parsed.ctx, module, &job.function)
        .filter(|_| input.get_document().is_some() && !has_llvm_pass(&job.passes));
    let mut build = |step: u32| {
        let (step, function) = match pair {
            Some([_, target]) if step as usize > job.passes.len() => (0, target),
            _ => (step as usize, function),
        };
        input.build_module(&job.passes, step, Some(function)).map(|module| (module, function))
    };
    let ((source_module, source), (target_module, target)) = (build(job.stage.before)?, build(job.stage.after)?);
    let ctx = &input.get_parsed_module(0).ok_or(UNDEFINED)?.0.ctx;
    let options = CheckOptions { disable_undef_input: job.disable_undef_input };
    let checker = RefinementChecker::new((ctx, &source_module), (ctx, &target_module), options);
    Ok(report_verdict(checker.check_function(source, target, budget)))
}
