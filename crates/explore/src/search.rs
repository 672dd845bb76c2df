//! The breadth-first search of the state space.

use std::collections::BTreeSet;

use phiddle_interpreter::InstLocation;
use phiddle_interpreter::threads::ThreadStop;
use phiddle_ir::Context;
use phiddle_verify::Verified;

use crate::counterexample;
use crate::graph::{CAN_PROGRESS, CAN_TERMINATE, StateGraph};
use crate::partial_order::{FootprintTable, iter_bits};
use crate::replay::Replay;
use crate::schedule::ScheduleStep;
use crate::state_space::{START, StateSpace};
use crate::verdict::{Failure, FailureKind, Outcome, Verdict};

/// The options of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExploreOptions {
    /// Whether to use partial-order reduction, which skips schedules that differ only in independent steps.
    pub reduces: bool,
    /// Whether to go on after a failure, to find every outcome.
    pub finds_all: bool,
    /// About how many bytes the search may take.
    pub memory: u64,
}

impl Default for ExploreOptions {
    fn default() -> Self {
        Self { reduces: true, finds_all: false, memory: 1 << 30 }
    }
}

/// Every outcome of a module's `main`, or why they could not all be found.
pub fn find_outcomes(ctx: &Context, module: &Verified) -> Result<BTreeSet<Outcome>, String> {
    let mut explorer = Explorer::new(ctx, module, ExploreOptions { finds_all: true, ..ExploreOptions::default() })?;
    explorer.run(ctx, u64::MAX);
    explorer.incomplete_reason().map_or_else(|| Ok(explorer.outcomes()), |reason| Err(reason.into()))
}

/// A search of a program's interleavings.
pub struct Explorer {
    space: StateSpace,
    options: ExploreOptions,
    graph: StateGraph,
    footprints: FootprintTable,
    /// The first state that has not been expanded.
    frontier: u32,
    /// The states whose persistent sets must be checked again, since footprints have grown.
    review: std::ops::Range<u32>,
    steps: u64,
    work: u64,
    exits: BTreeSet<(i32, u32)>,
    abnormal_outcomes: BTreeSet<Outcome>,
    /// The first failure, with its schedule. For deadlock and livelock, that ends where it becomes inevitable.
    failure: Option<(FailureKind, Option<Failure>, Vec<ScheduleStep>)>,
    /// The first reason for which something is left unexplored.
    incomplete_reason: Option<(String, Option<InstLocation>)>,
    verdict: Option<Verdict>,
}

impl Explorer {
    /// A search from `main`, or from the module's only function; or else why there can be none.
    pub fn new(ctx: &Context, module: &Verified, options: ExploreOptions) -> Result<Self, String> {
        let mut graph = StateGraph::new();
        graph.add(0, ScheduleStep { thread: 0, choice: 0 }, false);
        Ok(Self {
            space: StateSpace::new(ctx, module)?,
            options,
            graph,
            footprints: FootprintTable::default(),
            frontier: START,
            review: START..START,
            steps: 0,
            work: 0,
            exits: BTreeSet::new(),
            abnormal_outcomes: BTreeSet::new(),
            failure: None,
            incomplete_reason: None,
            verdict: None,
        })
    }

    fn total_work(&self) -> u64 {
        self.work + self.space.work() + self.footprints.work
    }

    /// Searches on, for about `fuel` tenths of a microsecond. Gives the verdict once there is one.
    pub fn run(&mut self, ctx: &Context, fuel: u64) -> Option<&Verdict> {
        let last = self.total_work().saturating_add(fuel);
        while self.verdict.is_none() && self.total_work() < last {
            let has_frontier = (self.frontier as usize) < self.graph.nodes.len();
            self.work += 1;
            if self.failure.is_some() && !self.options.finds_all {
                self.conclude(ctx);
            } else if let Some((state, reachability)) = self.graph.pending.pop() {
                self.graph.propagate(state, reachability);
            } else if self.space.bytes() + self.graph.bytes() + self.footprints.bytes() > self.options.memory {
                self.stop(ctx, &format!("the search reached its memory limit of {} MiB", self.options.memory >> 20));
            } else if let Some(state) = self.review.next() {
                self.expand(ctx, state);
            } else if self.footprints.has_grown && (!has_frontier || self.frontier / 2 > self.review.end) {
                // A search that never runs out of states must review them too.
                (self.review, self.footprints.has_grown) = (START..self.frontier, false);
            } else if has_frontier {
                self.frontier += 1;
                self.expand(ctx, self.frontier - 1);
            } else {
                self.find_cycles();
                self.conclude(ctx);
            }
        }
        self.verdict.as_ref()
    }

    /// Ends the search for a reason, unless it has ended, and gives the verdict.
    pub fn stop(&mut self, ctx: &Context, reason: &str) -> &Verdict {
        if self.verdict.is_none() {
            self.incomplete_reason = Some((reason.into(), None));
        }
        self.conclude(ctx)
    }

    /// How many states it has reached.
    pub fn states(&self) -> usize {
        self.graph.nodes.len() - 1
    }

    /// How many steps it has tried.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The outcomes that it has found.
    pub fn outcomes(&self) -> BTreeSet<Outcome> {
        self.exits
            .iter()
            .map(|&(status, output)| Outcome::Ended { status, output: self.space.format_output(output) })
            .chain(self.abnormal_outcomes.iter().cloned())
            .collect()
    }

    /// Why something is left unexplored, if it is.
    pub fn incomplete_reason(&self) -> Option<&str> {
        self.incomplete_reason.as_ref().map(|incomplete_reason| &*incomplete_reason.0)
    }

    /// A replay in which objects have the addresses that they had in the search.
    pub fn into_replay(self) -> Replay {
        Replay::from_space(self.space)
    }

    /// Explores threads from `state` until the explored ones form a persistent set.
    fn expand(&mut self, ctx: &Context, state: u32) {
        let running = self.space.get_running(state);
        let mut needs_all = !self.options.reduces;
        loop {
            let (node, threads) = (self.graph.nodes[state as usize], self.space.get_threads(state));
            if node.expanded == running {
                return;
            }
            let closure = |set| self.footprints.compute_closure(threads, running, set);
            let persistent_set = match if needs_all { running } else { closure(node.expanded) } {
                persistent_set if persistent_set != node.expanded => persistent_set,
                _ if node.has_successor => return,
                _ => {
                    let sets =
                        iter_bits(running & !node.expanded).map(|seed| (closure(node.expanded | 1 << seed), seed));
                    // The seed's step may enlarge its footprint, so only the seed is explored now.
                    node.expanded | sets.min_by_key(|set| set.0.count_ones()).map_or(running, |set| 1 << set.1)
                }
            };
            self.work += threads.len() as u64;
            self.graph.nodes[state as usize].expanded = persistent_set;
            for thread in iter_bits(persistent_set & !node.expanded) {
                needs_all |= self.explore_thread(ctx, state, thread as u8);
            }
            if persistent_set == running
                && !self.graph.nodes[state as usize].has_successor
                && !self.space.is_terminal(state)
            {
                self.record_failure(Outcome::Deadlocked, FailureKind::Deadlock, None, state, None);
            }
        }
    }

    /// Explores each choice of `thread`'s step. Returns whether one may close a cycle. By the cycle proviso, some state
    /// of each cycle must be fully expanded, or a thread could be ignored for ever.
    fn explore_thread(&mut self, ctx: &Context, state: u32, thread: u8) -> bool {
        let (mut choice, mut choices, mut may_cycle) = (0, 1, false);
        while choice < choices {
            let action = ScheduleStep { thread, choice };
            let transition = self.space.step(ctx, state, action);
            (choice, choices, self.steps) = (choice + 1, choices.max(transition.event.choices), self.steps + 1);
            if self.options.reduces {
                let (before, after) =
                    (self.space.get_threads(state), transition.next.map(|next| self.space.get_threads(next)));
                let after =
                    after.iter().flat_map(|after| after[before.len()..].iter().chain([&after[usize::from(thread)]]));
                self.footprints.record_step(before[usize::from(thread)], transition.footprint, after.copied());
            }
            if transition.event.is_sampled {
                self.incomplete_reason.get_or_insert_with(|| {
                    ("only 0, 1, 2 and -1 were tried for a nondeterministic integer".into(), transition.event.location)
                });
            }
            match transition.event.stop.map(|stop| *stop) {
                Some(ThreadStop::Unexplored(reason, location)) => {
                    _ = self.incomplete_reason.get_or_insert((reason, location))
                }
                Some(stop) if let Some(failure) = Failure::from_stop(&stop) => {
                    let aborted =
                        (failure.kind == FailureKind::Aborted).then(|| Outcome::Aborted(failure.message.clone()));
                    self.record_failure(
                        aborted.unwrap_or(Outcome::Undefined),
                        failure.kind,
                        Some(failure),
                        state,
                        Some(action),
                    );
                }
                _ => {}
            }
            let Some(next) = transition.next.filter(|&next| next != state) else { continue };
            if next as usize == self.graph.nodes.len() {
                self.graph.add(state, action, self.space.is_terminal(next));
                self.exits.extend(self.space.get_exit(next));
            }
            let [from, to] = [state, next].map(|state| self.graph.nodes[state as usize]);
            may_cycle |= to.depth <= from.depth && to.expanded != self.space.get_running(next);
            if !transition.event.is_spurious {
                self.graph.nodes[state as usize].has_successor = true;
                self.graph.add_edge(state, next, transition.has_effect);
            }
        }
        may_cycle
    }

    fn record_failure(
        &mut self,
        outcome: Outcome,
        kind: FailureKind,
        failure: Option<Failure>,
        state: u32,
        last: Option<ScheduleStep>,
    ) {
        self.abnormal_outcomes.insert(outcome);
        self.failure
            .get_or_insert_with(|| (kind, failure, self.graph.get_path(state).into_iter().chain(last).collect()));
    }

    /// Once every state is expanded, looks for those from which no execution terminates.
    fn find_cycles(&mut self) {
        if let Some(state) = self.graph.find_nearest_without(CAN_PROGRESS) {
            self.record_failure(Outcome::Deadlocked, FailureKind::Deadlock, None, state, None);
        } else if let Some(state) = self.graph.find_nearest_without(CAN_TERMINATE) {
            // A program in which no run ends is assumed to loop on purpose.
            if self.exits.is_empty() {
                self.abnormal_outcomes.insert(Outcome::Nonterminating);
            } else {
                self.record_failure(Outcome::Nonterminating, FailureKind::Livelock, None, state, None);
            }
        }
    }

    fn conclude(&mut self, ctx: &Context) -> &Verdict {
        self.verdict.get_or_insert_with(|| match (self.failure.take(), self.incomplete_reason.clone()) {
            (Some((_, Some(failure), schedule)), _) => {
                Verdict::Fail(failure, counterexample::simplify_schedule(&mut self.space, ctx, schedule, true))
            }
            (Some((kind, None, schedule)), _) => {
                let (failure, schedule) = counterexample::extend_to_cycle(&mut self.space, ctx, schedule, kind);
                Verdict::Fail(failure, schedule)
            }
            (None, Some((reason, location))) => Verdict::Unknown(reason, location),
            (None, None) => Verdict::Pass {
                model: self.space.model_name(),
                weak_orderings: self.space.runner.weak_orderings(ctx),
                ends: !self.exits.is_empty(),
            },
        })
    }
}
