//! One function through a pipeline.
//!
//! Most passes run only on the function that is shown. A module-wide pass needs all the others too, so the pipeline up
//! to the last such pass, its [`ModulePassPrefix`], runs on the whole module, once for all functions.

use std::rc::Rc;

use phiddle_ir::{Body, Context, GlobalId, Module};
use phiddle_passes::{PassResult, Registry, Remark, Round};
use phiddle_protocol::{Abi, Pass, Step, StepState};
use phiddle_text::count;
use phiddle_verify::Verified;
use rustc_hash::FxHashMap;

use crate::abi::Violations;
use crate::input::DriverError;

/// The step that a pass names, unless it is switched off.
pub fn resolve_pass(pass: &Pass) -> Result<Option<phiddle_passes::Step>, String> {
    (!pass.off)
        .then(|| phiddle_pnacl::CATALOG.create_step(&pass.name, &pass.parameter).map_err(|error| error.0))
        .transpose()
}

fn get_module_pass_prefix(passes: &[Pass]) -> &[Pass] {
    let is_wide = |pass| resolve_pass(pass).is_ok_and(|step| step.is_some_and(|step| step.pass.is_module_pass));
    &passes[..passes.iter().rposition(is_wide).map_or(0, |last| last + 1)]
}

/// What one pass made of the whole module.
struct ModuleStep {
    module: Verified,
    results: FxHashMap<GlobalId, PassResult>,
    /// Its remarks on the globals that are no function definitions. Every function shows this.
    shared: Vec<Remark>,
}

/// The passes up to the last module-wide one, which for most pipelines are none.
pub struct ModulePassPrefix {
    registry: &'static Registry,
    passes: Vec<Pass>,
    /// The module before them, if there are any.
    input: Option<Verified>,
    steps: Vec<ModuleStep>,
    /// Why the next pass gave no output.
    pub failure: Option<DriverError>,
}

impl ModulePassPrefix {
    pub fn new(registry: &'static Registry, ctx: &mut Context, mut module: Verified, passes: &[Pass]) -> Self {
        let (passes, mut steps) = (get_module_pass_prefix(passes).to_vec(), Vec::new());
        let input = (!passes.is_empty()).then(|| module.clone());
        let failure = passes.iter().try_for_each(|pass| {
            let input = module.clone();
            let all = resolve_pass(pass)?.map(|step| registry.run_on_module(&step, ctx, &mut module, true)).transpose();
            let all = all.map_err(|failure| failure.to_string())?.unwrap_or_default();
            let (results, others): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|it| input.module().body(it.0).is_some());
            let shared = others.into_iter().flat_map(|it| it.1.remarks).map(|it| Remark { inst: None, ..it }).collect();
            steps.push(ModuleStep { module: module.clone(), results: results.into_iter().collect(), shared });
            Ok(())
        });
        Self { registry, passes, input, steps, failure: failure.err().map(DriverError::StepFailed) }
    }

    /// Whether it is the prefix of these passes too.
    pub fn is_prefix_of(&self, passes: &[Pass]) -> bool {
        self.passes == get_module_pass_prefix(passes)
    }

    /// The module after it, unless it has no pass.
    pub fn get_output(&self) -> Option<&Verified> {
        self.steps.last().map(|step| &step.module)
    }
}

/// One function through a pipeline.
pub struct FunctionRun {
    pub passes: Vec<Pass>,
    prefix: Rc<ModulePassPrefix>,
    /// The input, then the output of each pass that was reached. A pass that changes nothing shares its input.
    pub bodies: Vec<Rc<Body>>,
    /// How each of those passes went.
    pub results: Vec<PassResult>,
    /// Why the next pass gave no output.
    pub failure: Option<DriverError>,
    /// The rounds of `sccp`, for those of the bodies whose overlay was asked for.
    pub constants: Vec<(Rc<Body>, Vec<Round>)>,
    /// The ABI that was last chosen, and what breaks it at each step.
    pub violations: (Option<Abi>, Vec<Violations>),
}

impl FunctionRun {
    /// Takes a function through the prefix, and runs the other passes on it in `module`, which the prefix made.
    pub fn new(
        ctx: &mut Context,
        prefix: Rc<ModulePassPrefix>,
        module: &mut Verified,
        function: GlobalId,
        passes: &[Pass],
    ) -> Option<Self> {
        let last = module.module().body(function)?.clone();
        // A function that a pass adds has its first body in the steps before.
        let earlier = prefix.input.iter().chain(prefix.steps.iter().map(|step| &step.module));
        let mut bodies: Vec<_> =
            earlier.map(|module| module.module().body(function).unwrap_or(&last).clone()).collect();
        if bodies.is_empty() {
            bodies.push(last);
        }
        let result = |step: &ModuleStep| {
            let mut own = step.results.get(&function).cloned().unwrap_or_default();
            own.remarks.extend_from_slice(&step.shared);
            own.changed |= step.shared.iter().any(|remark| remark.changed);
            own
        };
        let (mut results, mut failure) = (prefix.steps.iter().map(result).collect::<Vec<_>>(), prefix.failure.clone());
        for pass in &passes[if failure.is_some() { passes.len() } else { results.len() }..] {
            let run = |step: phiddle_passes::Step| {
                prefix.registry.run_on_function(&step, ctx, module, function).map_err(|failure| failure.to_string())
            };
            match resolve_pass(pass).and_then(|step| step.map(run).transpose()) {
                Ok(result) => results.push(result.unwrap_or_default()),
                Err(why) => {
                    failure = Some(DriverError::StepFailed(why));
                    break;
                }
            }
            bodies.push(module.module().body(function)?.clone());
        }
        Some(Self {
            passes: passes.to_vec(),
            prefix,
            bodies,
            results,
            failure,
            constants: Vec::new(),
            violations: Default::default(),
        })
    }

    /// Whether an edit of another function can change it.
    pub fn is_module_wide(&self) -> bool {
        !self.prefix.passes.is_empty()
    }

    /// The module around the function at a step, unless that is still the input.
    pub fn get_module(&self, step: usize) -> Option<&Module> {
        self.prefix.steps[..step.min(self.prefix.steps.len())].last().map(|step| step.module.module())
    }
}

/// The status of the pass at `index`.
pub fn get_step_status(pass: &Pass, index: usize, run: Option<&FunctionRun>) -> Step {
    let (state, note) = match run {
        _ if pass.off => (StepState::Idle, "off".to_owned()),
        Some(run) if index == run.results.len() => (StepState::Failed, "failed".to_owned()),
        Some(run) if index < run.results.len() => match !run.results[index].changed {
            true if run.results[index].is_skipped => (StepState::Unchanged, "skipped".to_owned()),
            true => (StepState::Unchanged, "no change".to_owned()),
            false => (
                StepState::Changed,
                count(run.results[index].remarks.iter().filter(|remark| remark.changed).count(), "change"),
            ),
        },
        _ => (StepState::Idle, String::new()),
    };
    Step { pass_index: Some(index as u32), ..Step::new(&pass.spelling(), state, note) }
}
