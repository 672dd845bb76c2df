//! Proves refinement by simulation between cut points, for any number of iterations.
//!
//! The two functions advance in lockstep, one acyclic segment each. From related states, the target's segment must
//! refine the source's, and both must return or reach a pair of cut points in related states. So a run of the target is
//! infinite only if the matching run of the source is.
//!
//! A segment must end with the target's state *refining* the source's, and the next starts with the two *equal*. That is
//! sound because the semantics is monotonic: the source, resumed from a refinement of its state, refines itself.

mod description;
mod relation;

use std::collections::BTreeSet;

use phiddle_analysis::FunctionView;
use phiddle_interpreter::semantics::Number;
use phiddle_ir::BlockId;
use rustc_hash::FxHashMap;

use self::relation::{Arrival, Relation};
use crate::bitblast::{SatResult, solve};
use crate::cut_points::{CutPlacement, CutPlan};
use crate::deadline::Deadline;
use crate::encode::{
    ChoiceStrategy, Comparison, Lane, Segment, SegmentExit, SymbolicEnv, Transition, has_value_promises,
};
use crate::reasons::ProofError;
use crate::terms::{FALSE, Role, TRUE, Term, Terms};
use crate::verdict::LoopInvariant;

/// The maximum number of pairs of cut points, for each block of the two functions.
const MAX_PAIRS_PER_BLOCK: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct SimulationOptions {
    pub placement: CutPlacement,
    pub has_undef_inputs: bool,
    /// Without the solver, only what simplification settles is proved.
    pub uses_solver: bool,
}

/// A cut point of the source and one of the target, which some runs reach together.
struct CutPair {
    blocks: [BlockId; 2],
    relation: Relation,
    is_visited: bool,
    /// Whether each use of `undef` in the source mirrors the target's. That halves the work, and suits most segments.
    shares_samples: bool,
    /// When its segments break the simulation, if that is yet to be refuted.
    failure: Option<(Terms, Term)>,
}

struct Simulation<'a> {
    plans: &'a [CutPlan<'a>; 2],
    options: SimulationOptions,
    should_stop: &'a dyn Fn() -> bool,
    /// Whether the target has a promise that a more defined value could break.
    is_strict: bool,
    /// The first is the pair of entries.
    pairs: Vec<CutPair>,
    pair_indices: FxHashMap<[BlockId; 2], usize>,
    /// The pairs whose relations have changed since their segments were encoded: the source's rank, and the index.
    worklist: BTreeSet<(usize, usize)>,
}

/// Proves that the second of `scopes` refines the first, and returns the invariants of the first's loops.
pub(crate) fn prove_by_simulation(
    scopes: [FunctionView<'_>; 2],
    options: SimulationOptions,
    should_stop: &dyn Fn() -> bool,
) -> Result<Vec<LoopInvariant>, ProofError> {
    let deadline = Deadline::new(should_stop);
    let make_plan = |scope, tracks_facts| CutPlan::new(scope, options.placement, tracks_facts, &deadline);
    // The source starts each segment from the target's values, so facts about those suffice.
    let mut plans = [make_plan(scopes[0], false)?, make_plan(scopes[1], options.uses_solver)?];
    if options.placement == CutPlacement::Joins && !CutPlan::cut_common_joins(&mut plans) {
        return Err(ProofError::NoSimulation);
    }
    let plans = &plans;
    let mut simulation = Simulation {
        plans,
        options,
        should_stop,
        is_strict: has_value_promises(scopes[1]),
        pairs: Vec::new(),
        pair_indices: FxHashMap::default(),
        worklist: BTreeSet::new(),
    };
    simulation.add_pair(scopes.map(|scope| scope.body.layout[0]), Relation::EMPTY)?;
    while !simulation.worklist.is_empty() {
        simulation.run_worklist()?;
        (0..simulation.pairs.len()).try_for_each(|index| simulation.refute_failure(index))?;
    }
    Ok(description::describe_loops(plans, &simulation.pairs))
}

impl Simulation<'_> {
    /// Encodes segments until no relation changes.
    fn run_worklist(&mut self) -> Result<(), ProofError> {
        while let Some((_, index)) = self.worklist.pop_first() {
            if (self.should_stop)() {
                return Err(ProofError::EncodingTimeout);
            }
            let terms = Terms::default();
            let failure = self.encode_segments(&terms, index)?;
            let pair = &mut self.pairs[index];
            pair.failure = (failure != FALSE).then_some((terms, failure));
            // A misaligned pair fails on its first visit. Later visits may be superseded, so they are solved last.
            if !std::mem::replace(&mut pair.is_visited, true) {
                self.refute_failure(index)?;
            }
        }
        Ok(())
    }

    fn add_pair(&mut self, blocks: [BlockId; 2], relation: Relation) -> Result<(), ProofError> {
        let ([source, target], index) = (self.plans, self.pairs.len());
        if index > MAX_PAIRS_PER_BLOCK * (source.cfg.rpo().len() + target.cfg.rpo().len()) {
            return Err(ProofError::NoSimulation);
        }
        self.pairs.push(CutPair { blocks, relation, is_visited: false, shares_samples: true, failure: None });
        self.pair_indices.insert(blocks, index);
        self.worklist.insert((source.get_rank(blocks[0]), index));
        Ok(())
    }

    /// Shows that the failure condition of the pair at `index` cannot hold, or schedules an encoding that gives the
    /// source more freedom.
    fn refute_failure(&mut self, index: usize) -> Result<(), ProofError> {
        let Some((terms, failure)) = self.pairs[index].failure.take() else { return Ok(()) };
        match self.options.uses_solver.then(|| solve(&terms, failure, &[], self.should_stop)) {
            Some(SatResult::Unsat) => Ok(()),
            Some(SatResult::Unknown(reason)) => Err(reason),
            Some(SatResult::Sat(_)) if self.pairs[index].shares_samples => {
                let pair = &mut self.pairs[index];
                (pair.shares_samples, pair.is_visited) = (false, false);
                self.worklist.insert((self.plans[0].get_rank(pair.blocks[0]), index));
                Ok(())
            }
            Some(SatResult::Sat(_)) | None => Err(ProofError::NoSimulation),
        }
    }

    /// Encodes the segments that start at the pair at `index`, and weakens the relations of the pairs that they reach.
    /// Returns when they break the simulation.
    fn encode_segments(&mut self, t: &Terms, index: usize) -> Result<Term, ProofError> {
        let (plans, CutPair { blocks, relation, shares_samples, .. }) = (self.plans, &self.pairs[index]);
        let mut env =
            SymbolicEnv::new(t, plans[0].scope, self.options.has_undef_inputs, Deadline::new(self.should_stop))?;
        env.has_local_objects = plans.iter().any(|plan| !plan.objects.is_empty());
        if *shares_samples {
            env.source_role = Role::Target(0);
        }
        if index > 0 {
            env.set_resumed(plans.iter().any(|plan| plan.has_lifetimes));
        }
        let (env, target_start) = (&env, (blocks[1], relation.list_target_values(&plans[1])));
        let target = &Segment::new(env, &plans[1], target_start, ChoiceStrategy::Universal)?;
        let source_start = (blocks[0], relation.list_source_values(env, &plans[0], &target.initial_slots));
        let source = &Segment::new(env, &plans[0], source_start, ChoiceStrategy::Mirror(&target.behaviour))?;
        let is_defined = env.get_representative(t.and(target.path_condition, t.not(source.behaviour.undefined)));
        let (target_block, mut transitions) = (blocks[1], Vec::new());
        for target_exit in &target.exits {
            for source_exit in self.match_exits(env, &source.exits, target_exit, is_defined)? {
                let exits = [source_exit, target_exit];
                // A run that stays in a loop of the target takes, from some time on, only such transitions.
                let must_progress =
                    [target_block, target_exit.block].iter().all(|it| plans[1].progress.possible.contains(it));
                if must_progress && !plans[0].progress.certain.contains(&source_exit.block) {
                    return Err(ProofError::Unsupported("`llvm.loop.mustprogress` on only one side".into()));
                }
                let arrival = Arrival { env, plans, segments: [source, target], exits, is_strict: self.is_strict };
                let values = self.record_arrival(&arrival, t.all([source_exit.when, target_exit.when, is_defined]))?;
                transitions.push(Transition { conditions: exits.map(|exit| exit.when), values });
            }
        }
        let comparison = Comparison { env, source: &source.behaviour, target: &target.behaviour, attempt: 0 };
        let exit_conditions = [source, target].map(|segment| segment.exits.iter().map(|exit| exit.when).collect());
        let claim = comparison.encode_simulation_step(exit_conditions, &transitions, self.is_strict)?;
        let failure = env.instantiate_failure(claim, &target.behaviour, 0)?;
        let failure = if failure == FALSE {
            FALSE
        } else {
            t.all([failure, env.get_representative(target.path_condition), env.facts()])
        };
        env.check_budget()?;
        Ok(failure)
    }

    /// The `source_exits` that may be taken together with `target_exit`. An omission can only lose the proof.
    fn match_exits<'e>(
        &self,
        env: &SymbolicEnv<'_>,
        source_exits: &'e [SegmentExit],
        target_exit: &SegmentExit,
        is_defined: Term,
    ) -> Result<Vec<&'e SegmentExit>, ProofError> {
        if let Some(exit) = source_exits.iter().find(|exit| exit.when == target_exit.when) {
            return Ok(vec![exit]);
        }
        let is_not_taken: Vec<_> = source_exits.iter().map(|exit| env.t.not(exit.when)).collect();
        let is_never_taken = self.filter_implied(env, env.t.and(target_exit.when, is_defined), &is_not_taken)?;
        let exits = source_exits.iter().zip(is_never_taken).filter(|it| !it.1 && self.options.uses_solver);
        Ok(exits.map(|it| it.0).collect())
    }

    /// For each of `conditions`, whether `premise` is shown to imply it.
    fn filter_implied(
        &self,
        env: &SymbolicEnv<'_>,
        premise: Term,
        conditions: &[Term],
    ) -> Result<Vec<bool>, ProofError> {
        let t = env.t;
        if !self.options.uses_solver {
            return Ok(conditions.iter().map(|&condition| condition == TRUE).collect());
        }
        let mut is_kept: Vec<_> = conditions.iter().map(|&condition| condition != FALSE).collect();
        loop {
            let indices: Vec<_> = (0..conditions.len()).filter(|&index| is_kept[index]).collect();
            let kept: Vec<_> = indices.iter().map(|&index| conditions[index]).collect();
            let violation = t.and(premise, t.not(t.all(kept.iter().copied())));
            if violation == FALSE {
                return Ok(is_kept);
            }
            env.check_budget()?;
            if (self.should_stop)() {
                return Err(ProofError::SolverTimeout);
            }
            match solve(t, t.and(violation, env.facts()), &kept, self.should_stop) {
                SatResult::Unsat => return Ok(is_kept),
                SatResult::Unknown(reason) => return Err(reason),
                // The model violates at least one condition, so the loop terminates.
                SatResult::Sat(values) => {
                    indices.iter().zip(values).for_each(|(&index, value)| is_kept[index] = !Number::is_zero(&value));
                }
            }
        }
    }

    /// Weakens the relation at the cut points of `arrival`, which happens when `premise` holds. Returns the values that
    /// the relation requires to be refined.
    fn record_arrival(&mut self, arrival: &Arrival<'_>, premise: Term) -> Result<Vec<[Vec<Lane>; 2]>, ProofError> {
        let blocks = arrival.exits.map(|exit| exit.block);
        let index = self.pair_indices.get(&blocks).copied();
        let mut relation = index.map_or_else(|| Relation::new(arrival), |index| self.pairs[index].relation.clone());
        let mut error = None;
        relation.weaken(arrival, |conditions| {
            self.filter_implied(arrival.env, premise, conditions).map_err(|it| error = Some(it)).unwrap_or_default()
        });
        error.map_or(Ok(()), Err)?;
        let obligations = relation.list_obligations(arrival);
        arrival.env.check_budget()?;
        match index {
            None => self.add_pair(blocks, relation)?,
            Some(index) if self.pairs[index].relation != relation => {
                self.pairs[index].relation = relation;
                self.worklist.insert((self.plans[0].get_rank(blocks[0]), index));
            }
            Some(_) => {}
        }
        Ok(obligations)
    }
}
