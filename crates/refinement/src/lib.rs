//! Whether a target function *refines* a source function: whether it may be more defined, but otherwise does the same
//! (Lopes, Lee, Hur, Liu and Regehr, "Alive2: Bounded Translation Validation for LLVM", 2021).
//!
//! The two halves need not trust each other. The encoding may only ever make a proof harder to find, so "proved" rests
//! on it alone; and "wrong" rests on the interpreter alone, which must have run the counterexample. Both work from
//! allow-lists, so a construct that they do not know leaves a pair undecided.

mod access_attrs;
mod bitblast;
mod classify;
mod counterexample;
mod cut_points;
mod deadline;
mod differential;
mod encode;
mod execution;
mod inputs;
mod module_diff;
mod nondeterminism;
mod query;
mod reasons;
mod simulation;
mod substitute;
mod terms;
mod verdict;

use phiddle_analysis::{Cfg, FunctionView};
use phiddle_ir::{Context, GlobalId, TypeId};
use phiddle_text::Printer;
use phiddle_verify::Verified;

pub use self::counterexample::{Argument, Behaviour, Counterexample, format_arguments};
use self::cut_points::{CutPlacement, list_back_edges};
pub use self::deadline::TimeBudget;
use self::differential::DifferentialTester;
use self::module_diff::{ChangedDependencies, ModuleDiff, SOURCE, TARGET};
use self::query::{QueryResult, RefinementQuery};
pub use self::reasons::{Ambiguity, ProofError, RunError, SkipReason, UnknownReason, format_names};
use self::simulation::{SimulationOptions, prove_by_simulation};
pub use self::verdict::{CheckResult, LoopInvariant, Verdict};

/// How many inputs are tried before the solver, and how many in all if that has no answer.
const FIRST_INPUTS: u32 = 32;
const ALL_INPUTS: u32 = 1000;

/// The shares of a [`TimeBudget`] at which the first inputs end, and at which proving ends.
const FIRST_INPUTS_SHARE: f64 = 0.3;
const PROOF_SHARE: f64 = 0.8;
/// The shares at which the simulations between branches and between joins end, so that another method has time.
const BRANCH_SIMULATION_SHARE: f64 = 0.6;
const JOIN_SIMULATION_SHARE: f64 = 0.7;
/// The share that the first inputs get at least, if a simulation has run before them.
const MIN_FIRST_INPUTS_SHARE: f64 = 0.05;

/// A function with more blocks is given to the solver in segments first, even if it has no loop.
const MAX_SMALL_BLOCK_COUNT: usize = 6;

/// What a check assumes.
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckOptions {
    /// Whether arguments, the caller's memory and the results of calls are never `undef`, even without `noundef`.
    pub disable_undef_input: bool,
}

/// Compares the functions of a source module with those of a target module, which may be the same.
pub struct RefinementChecker<'a> {
    diff: ModuleDiff<'a>,
    options: CheckOptions,
}

impl<'a> RefinementChecker<'a> {
    /// A checker for these two modules, each with its context.
    pub fn new(
        source: (&'a Context, &'a Verified),
        target: (&'a Context, &'a Verified),
        options: CheckOptions,
    ) -> Self {
        Self { diff: ModuleDiff::new([source, target]), options }
    }

    /// A verdict for each exported variable or alias that differs between the modules, with its name.
    pub fn check_exported_data(&self) -> Vec<(String, CheckResult)> {
        self.diff.list_exported_changes().into_iter().map(|it| (it.0, it.1.into())).collect()
    }

    /// Whether function `target` of the target module refines function `source` of the source module.
    pub fn check_function(&self, source: GlobalId, target: GlobalId, budget: TimeBudget<'_>) -> CheckResult {
        let (Some(source), Some(target)) = (self.diff.get_scope(SOURCE, source), self.diff.get_scope(TARGET, target))
        else {
            return UnknownReason::Declaration.into();
        };
        let scopes = [source, target];
        if let Some(name) = scopes.into_iter().find_map(|scope| self.diff.find_changed_type(scope)) {
            return UnknownReason::NamedTypeChanged(name).into();
        }
        let [source_type, target_type] =
            scopes.map(|it| Printer::type_text(it.ctx, it.module.global(it.function).map_or(TypeId::VOID, |it| it.ty)));
        if source_type != target_type {
            return UnknownReason::SignatureChanged(source_type, target_type).into();
        }
        let changed = self.diff.find_changed_dependencies(scopes.map(|scope| scope.function));
        let mut invariants = Vec::new();
        let verdict = self.decide(scopes, &changed, budget, &mut invariants);
        CheckResult { verdict, changed_callees: changed.functions, invariants }
    }

    /// How `source` and `target` differ on `arguments`, if they do. Their signatures must be equal.
    pub fn check_input(&self, source: GlobalId, target: GlobalId, arguments: Vec<String>) -> Option<Counterexample> {
        let scopes = [self.diff.get_scope(SOURCE, source)?, self.diff.get_scope(TARGET, target)?];
        DifferentialTester::new(&self.diff, scopes, &|| 0.0).compare_input(arguments)
    }

    /// The verdict. A proof by simulation also sets `invariants`.
    fn decide(
        &self,
        scopes: [FunctionView<'a>; 2],
        changed: &ChangedDependencies,
        budget: TimeBudget<'_>,
        invariants: &mut Vec<LoopInvariant>,
    ) -> Verdict {
        let (functions, should_stop) = (scopes.map(|scope| scope.function), || budget() > PROOF_SHARE);
        let mut tester = DifferentialTester::new(&self.diff, scopes, budget);
        let unsupported_change = match changed.variables.is_empty() {
            true => self.diff.find_setup_change(functions).map(str::to_owned),
            false => Some(format_names(&changed.variables)),
        };
        let is_identical = unsupported_change.is_none() && self.diff.are_identical(scopes);
        let make_query = |has_undef_inputs| match &unsupported_change {
            Some(what) => Err(ProofError::Unsupported(format!("a change to {what}"))),
            None if is_identical => Ok(None),
            None => RefinementQuery::new(scopes, has_undef_inputs, &should_stop).map(Some),
        };
        let solve = |query: Result<Option<RefinementQuery<'_>>, ProofError>| match query {
            Ok(query) => query.map_or(QueryResult::Valid, |query| query.solve(&should_stop)),
            Err(reason) => QueryResult::Unknown(reason),
        };
        let cfgs = scopes.map(|scope| Cfg::new(scope.body));
        let has_loops = cfgs.iter().any(|cfg| !list_back_edges(cfg).is_empty());
        let is_large = cfgs.iter().any(|cfg| cfg.rpo().len() > MAX_SMALL_BLOCK_COUNT);
        let has_branches = cfgs.iter().any(|cfg| cfg.rpo().len() > 1);
        let uses_simulation = has_branches && unsupported_change.is_none() && !is_identical;
        let simulate = |placement, uses_solver, share| {
            let options =
                SimulationOptions { placement, has_undef_inputs: !self.options.disable_undef_input, uses_solver };
            prove_by_simulation(scopes, options, &|| budget() > share)
        };
        let quick_proof = uses_simulation.then(|| simulate(CutPlacement::Branches, false, PROOF_SHARE));
        // Inputs that are `undef` come last, since a counterexample without one is easier to follow.
        let query = (!uses_simulation).then(|| make_query(false));
        let is_trivial = matches!(quick_proof, Some(Ok(_)))
            || matches!(&query, Some(Ok(query)) if query.as_ref().is_none_or(RefinementQuery::is_trivially_valid));
        let first_inputs_share = match uses_simulation {
            true => (budget() + MIN_FIRST_INPUTS_SHARE).clamp(FIRST_INPUTS_SHARE, 1.0),
            false => FIRST_INPUTS_SHARE,
        };
        // A proof takes the callees to be right, but a run goes into them.
        if (!is_trivial || !changed.functions.is_empty())
            && let Some(counterexample) = tester.run(FIRST_INPUTS, first_inputs_share)
        {
            return Verdict::Wrong(Box::new(counterexample));
        }
        let attempts = [
            (has_loops || is_large, CutPlacement::Branches, BRANCH_SIMULATION_SHARE),
            (has_loops || is_large, CutPlacement::Joins, JOIN_SIMULATION_SHARE),
            (has_loops, CutPlacement::LoopHeaders, PROOF_SHARE),
        ];
        let proof = quick_proof.map(|proof| {
            let attempts = attempts.into_iter().filter(|attempt| attempt.0);
            attempts.fold(proof, |proof, (_, placement, share)| proof.or_else(|_| simulate(placement, true, share)))
        });
        let first_result = match proof {
            Some(Ok(proved_invariants)) => {
                *invariants = proved_invariants;
                return Verdict::Proved;
            }
            Some(Err(reason)) if has_loops => QueryResult::Unknown(reason),
            _ => solve(query.unwrap_or_else(|| make_query(false))),
        };
        let (result, needs_undef) = match first_result {
            QueryResult::Valid if !self.options.disable_undef_input => (solve(make_query(true)), true),
            result => (result, false),
        };
        let candidate = match &result {
            QueryResult::Valid => return Verdict::Proved,
            QueryResult::Counterexample(arguments) => tester.try_input(arguments.clone()),
            QueryResult::Unknown(_) => None,
        };
        // No drawn input is `undef`, so none can confirm a counterexample that needs one.
        let input_count = if needs_undef && matches!(result, QueryResult::Counterexample(_)) { 0 } else { ALL_INPUTS };
        if let Some(counterexample) = candidate.or_else(|| tester.run(input_count, 1.0)) {
            return Verdict::Wrong(Box::new(counterexample));
        }
        match (result, needs_undef) {
            (QueryResult::Unknown(reason), false) => tester.conclude_tested(reason),
            (QueryResult::Unknown(reason), true) => {
                tester.conclude_tested(ProofError::WithUndefInputs(Box::new(reason)))
            }
            (QueryResult::Counterexample(arguments), true) => {
                Verdict::Unknown(UnknownReason::UndefInput(tester.find_undef_parameter(arguments)))
            }
            _ => tester.conclude_unconfirmed(),
        }
    }
}
