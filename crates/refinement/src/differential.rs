//! Differential testing: running both functions on the same inputs, and confirming that a difference is a real one.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use phiddle_analysis::FunctionView;
use phiddle_interpreter::{Interpreter, Limits, Options, StopReason, Termination, variables_in_reach};
use phiddle_ir::{GlobalId, Value};
use phiddle_text::{Printer, spell_name};
use rustc_hash::FxHashSet;

use crate::counterexample::{Argument, Behaviour, Counterexample};
use crate::deadline::TimeBudget;
use crate::execution::{Execution, find_difference};
use crate::inputs::{BUFFER, Inputs, are_allowed, has_shared_buffer};
use crate::module_diff::{ModuleDiff, SOURCE, TARGET};
use crate::nondeterminism::{ExecutedCode, RunConditions};
use crate::reasons::{Ambiguity, ProofError, RunError, SkipReason, UnknownReason};
use crate::verdict::Verdict;

/// How many steps the source may take, and how many times as many the target, since a rewrite may be slower.
const SOURCE_STEPS: u64 = 200_000;
const MAX_SLOWDOWN: u64 = 10;
/// How many steps run between two looks at the clock.
const SLICE: u64 = 50_000;
/// How many unused objects shift the addresses of a second run. It changes two bytes of each.
const PADDING_COUNT: usize = 257;

/// How many elements of a buffer a message shows, unless it gives a counterexample.
const SHOWN_ELEMENTS: usize = 4;

/// How one input went.
enum Outcome {
    Agree,
    /// What the source and the target do.
    Differ(Box<[Behaviour; 2]>),
    /// They do not agree, but that is no counterexample.
    Inconclusive(UnknownReason),
    /// It shows nothing, for this reason.
    Skipped(SkipReason),
}

pub(crate) struct DifferentialTester<'a> {
    diff: &'a ModuleDiff<'a>,
    scopes: [FunctionView<'a>; 2],
    inputs: Inputs<'a>,
    budget: TimeBudget<'a>,
    /// Those of each side that either can reach.
    variables: OnceCell<[Vec<GlobalId>; 2]>,
    unobservable_variables: OnceCell<FxHashSet<String>>,
    tried: FxHashSet<Vec<String>>,
    drawn_count: u32,
    agreed_count: u32,
    inconclusive: Option<UnknownReason>,
    skip_reason: SkipReason,
}

impl<'a> DifferentialTester<'a> {
    pub fn new(diff: &'a ModuleDiff<'a>, scopes: [FunctionView<'a>; 2], budget: TimeBudget<'a>) -> Self {
        let (variables, unobservable_variables, tried, drawn_count, agreed_count, inconclusive, skip_reason) =
            Default::default();
        let inputs = Inputs::new(scopes);
        Self {
            diff,
            scopes,
            inputs,
            budget,
            variables,
            unobservable_variables,
            tried,
            drawn_count,
            agreed_count,
            inconclusive,
            skip_reason,
        }
    }

    /// Tries inputs until `input_count` have been drawn in all, or this `share` of the time is spent.
    pub fn run(&mut self, input_count: u32, share: f64) -> Option<Counterexample> {
        let has_params = !self.scopes[SOURCE].body.params.is_empty();
        while self.drawn_count < input_count && (self.drawn_count == 0 || has_params && (self.budget)() <= share) {
            self.drawn_count += 1;
            let arguments = self.inputs.next();
            if let Some(counterexample) = self.try_input(arguments) {
                return Some(counterexample);
            }
        }
        None
    }

    pub fn try_input(&mut self, arguments: Vec<String>) -> Option<Counterexample> {
        if !self.tried.insert(arguments.clone()) {
            return None;
        }
        match self.compare(&arguments) {
            Outcome::Agree => self.agreed_count += 1,
            Outcome::Differ(behaviours) => return Some(self.shrink(arguments, *behaviours)),
            Outcome::Inconclusive(reason) => _ = self.inconclusive.get_or_insert(reason),
            Outcome::Skipped(reason) => self.skip_reason = reason,
        }
        None
    }

    /// As [`Self::try_input`], but the counterexample has exactly these `arguments`.
    pub fn compare_input(&self, arguments: Vec<String>) -> Option<Counterexample> {
        let Outcome::Differ(behaviours) = self.compare(&arguments) else { return None };
        let [source, target] = *behaviours;
        Some(Counterexample { arguments: self.name_arguments(arguments), source, target })
    }

    /// The verdict when there is no proof for `reason`, and no counterexample.
    pub fn conclude_tested(self, reason: ProofError) -> Verdict {
        match (self.inconclusive, self.agreed_count) {
            (Some(reason), _) => Verdict::Unknown(reason),
            (_, 0) => Verdict::Unknown(UnknownReason::Untested(reason, self.skip_reason)),
            (_, input_count) => Verdict::Tested { input_count, reason },
        }
    }

    /// The verdict when the solver has found a difference, and no run confirms it.
    pub fn conclude_unconfirmed(self) -> Verdict {
        Verdict::Unknown(self.inconclusive.unwrap_or(UnknownReason::NotReproduced))
    }

    /// The first parameter whose argument has `undef` in it.
    pub fn find_undef_parameter(&self, arguments: Vec<String>) -> Option<String> {
        self.name_arguments(arguments).into_iter().find(|it| it.value.contains("undef")).map(|it| it.parameter)
    }

    /// Each of `arguments` after the type and the name of its parameter.
    fn name_arguments(&self, arguments: Vec<String>) -> Vec<Argument> {
        let FunctionView { ctx, module, function, body } = self.scopes[SOURCE];
        let mut printer = Printer::new(ctx, module);
        printer.enter(function, body);
        let mut get_name = |index: usize| {
            format!("{} {}", Printer::type_text(ctx, body.params[index].ty), printer.value_text(Value::param(index)))
        };
        arguments.into_iter().enumerate().map(|(index, value)| Argument { parameter: get_name(index), value }).collect()
    }

    /// Makes each argument as plain as it can be while the two still differ.
    fn shrink(&self, mut arguments: Vec<String>, mut behaviours: [Behaviour; 2]) -> Counterexample {
        let FunctionView { ctx, body, .. } = self.scopes[SOURCE];
        for index in (0..arguments.len()).take(32).take_while(|_| (self.budget)() <= 1.0) {
            let ty = body.params[index].ty;
            let plain: &[&str] = match ctx.types.int_bits(ty) {
                Some(1) => &["false", "true"],
                _ if ctx.types.is_ptr(ty) => &["zeros", BUFFER],
                _ if ctx.types.scalar_bits(ty).is_some() => &["0", "1", "-1", "2"],
                _ => &["zeroinitializer"],
            };
            for &candidate in plain.iter().take_while(|&&candidate| candidate != arguments[index]).collect::<Vec<_>>() {
                let mut simpler = arguments.clone();
                simpler[index] = candidate.to_owned();
                if let Outcome::Differ(new) = self.compare(&simpler) {
                    (arguments, behaviours) = (simpler, *new);
                    break;
                }
            }
        }
        let [source, target] = behaviours;
        Counterexample { arguments: self.name_arguments(arguments), source, target }
    }

    /// The variables that either side can reach, in the order of their names.
    fn list_variables(&self) -> [Vec<GlobalId>; 2] {
        let reached = self.diff.modules.iter().zip(self.scopes).flat_map(|(&(ctx, module), scope)| {
            variables_in_reach(ctx, module, scope.function)
                .into_iter()
                .map(|id| ctx.symbols.plain(ctx.global_names[id]))
        });
        let names: BTreeSet<_> = reached.collect();
        self.diff.modules.map(|(ctx, module)| names.iter().filter_map(|name| module.find(ctx, name)).collect())
    }

    fn execute(&self, side: usize, arguments: &[String], padding_count: usize) -> Result<Execution, RunError> {
        let ((ctx, module), scope) = (self.diff.modules[side], self.scopes[side]);
        let function = ctx.symbols.plain(ctx.global_names[scope.function]).into_owned();
        let steps = if side == SOURCE { SOURCE_STEPS } else { SOURCE_STEPS * MAX_SLOWDOWN };
        let limits = Limits { steps, depth: 10_000, output: 1 << 16, ..Limits::default() };
        let options =
            Options { function, arguments: arguments.to_vec(), has_stubs: true, limits, ..Options::default() };
        let variables = &self.variables.get_or_init(|| self.list_variables())[side];
        let mut interpreter = Interpreter::with_variables(ctx, module, options, variables, padding_count)
            .map_err(RunError::InvalidArguments)?;
        interpreter.feed(b"", true);
        while interpreter.run(ctx, SLICE) == StopReason::Paused {
            if (self.budget)() > 1.0 {
                return Err(RunError::Timeout(interpreter.fuel_used()));
            }
        }
        match interpreter.termination().cloned().unwrap_or(Termination::Undefined) {
            Termination::Unsupported(what) => Err(RunError::Unsupported(what)),
            Termination::Limit(what) => Err(RunError::Limit(what)),
            end => Ok(Execution::new(scope, interpreter, end)),
        }
    }

    fn compare(&self, arguments: &[String]) -> Outcome {
        if !are_allowed(self.scopes[SOURCE], arguments) {
            return Outcome::Skipped(SkipReason::ParameterAttributes);
        }
        let source = match self.execute(SOURCE, arguments, 0) {
            Ok(Execution { end: Termination::Undefined, .. }) => return Outcome::Skipped(SkipReason::SourceUndefined),
            Ok(source) => source,
            Err(RunError::Timeout(_)) => return Outcome::Skipped(SkipReason::Timeout),
            Err(error) => return Outcome::Skipped(SkipReason::SourceIncomplete(error)),
        };
        let source_steps = source.interpreter.fuel_used();
        let error = match self.execute(TARGET, arguments, 0) {
            Ok(target) => return self.confirm_difference(arguments, source, &target),
            Err(RunError::Timeout(steps)) if steps <= source_steps * MAX_SLOWDOWN => {
                return Outcome::Skipped(SkipReason::Timeout);
            }
            Err(error) => error,
        };
        let abbreviate = |argument: &String| match argument.match_indices(", ").nth(SHOWN_ELEMENTS - 1) {
            Some((end, _)) if argument.ends_with(']') => format!("{}, …]", &argument[..end]),
            _ => argument.clone(),
        };
        let arguments = self.name_arguments(arguments.iter().map(abbreviate).collect());
        Outcome::Inconclusive(UnknownReason::TargetIncomplete { arguments, source_steps: source_steps.max(1), error })
    }

    /// The labels of the variables whose content at the end of a run the two sides need not agree on.
    fn list_unobservable_variables(&self) -> FxHashSet<String> {
        let (ctx, variables) = (self.scopes[SOURCE].ctx, self.variables.get().into_iter().flat_map(|it| &it[SOURCE]));
        let is_one_program = !self.diff.are_namesakes(self.scopes.map(|scope| scope.function));
        let unobservable = variables.filter(|&&id| !is_one_program && !self.diff.is_observable(id));
        unobservable.map(|&id| format!("`{}`", spell_name(ctx, "@", ctx.global_names[id]))).collect()
    }

    /// Compares two runs. A difference counts only if the source had no other way to go.
    fn confirm_difference(&self, arguments: &[String], mut source: Execution, target: &Execution) -> Outcome {
        let (scope, is_compared) = (self.scopes[SOURCE], |label: &str| {
            !self.unobservable_variables.get_or_init(|| self.list_unobservable_variables()).contains(label)
        });
        let inconclusive = |ambiguity| Outcome::Inconclusive(UnknownReason::Unconfirmed(ambiguity));
        if find_difference(&source, target, &is_compared).is_none() {
            return Outcome::Agree;
        }
        let pointer_bytes = scope.module.info.data_layout.pointer_bits(0).div_ceil(8).max(1) as usize;
        let shifted = self.execute(SOURCE, arguments, PADDING_COUNT);
        if !shifted.is_ok_and(|shifted| source.mask_addresses(&shifted, pointer_bytes)) {
            return inconclusive(Ambiguity::AddressDependence);
        }
        let [source_code, target_code] =
            [(SOURCE, &source), (TARGET, target)].map(|it| ExecutedCode::new(self.scopes[it.0], &it.1.interpreter));
        if source_code.computes_floats() {
            source.mask_nans(target, scope);
        }
        let Some(difference) = find_difference(&source, target, &is_compared) else { return Outcome::Agree };
        let conditions = RunConditions {
            has_shared_buffer: has_shared_buffer(arguments),
            has_two_layouts: !self.diff.have_same_layout(),
            has_returned: matches!(source.end, Termination::Returned { .. }),
            has_stub_calls: !source.observation.calls.is_empty(),
            is_difference_in_memory: matches!(difference[SOURCE], Behaviour::Stores { .. }),
        };
        let ambiguity = match () {
            () if self.diff.are_namesakes(self.scopes.map(|it| it.function))
                && self.diff.has_known_callers(scope.function) =>
            {
                Some(Ambiguity::LocalLinkage)
            }
            () if source.observation.has_chosen => Some(Ambiguity::Choice),
            () if conditions.has_two_layouts && !source.observation.memory.is_empty() => Some(Ambiguity::DataLayouts),
            () if difference[SOURCE].to_string() == difference[TARGET].to_string() => Some(Ambiguity::SameText),
            () => source_code.find_nondeterminism(conditions).or_else(|| target_code.find_inexact_behaviour(target)),
        };
        ambiguity.map_or(Outcome::Differ(Box::new(difference)), inconclusive)
    }
}
