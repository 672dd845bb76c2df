//! Replays one schedule, and describes its steps.

use phiddle_interpreter::InstLocation;
use phiddle_interpreter::threads::ThreadStop;
use phiddle_ir::{Context, GlobalId};
use phiddle_verify::Verified;
use rustc_hash::FxHashSet;

use crate::counterexample;
use crate::partial_order::iter_bits;
use crate::schedule::ScheduleStep;
use crate::state_space::{START, StateSpace, StateView, Transition};
use crate::verdict::{Failure, FailureKind};

/// The work limit for detecting a deadlock at the end of a replay.
const DEADLOCK_CHECK_WORK: u64 = 20_000;

/// A step of a trace. In its description, code stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceEvent {
    /// The thread and its choice.
    pub action: ScheduleStep,
    /// The visible operation, or else the first instruction.
    pub location: Option<InstLocation>,
    /// What it did, as a predicate whose subject is the thread.
    pub description: String,
}

/// What a thread could do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepCandidate {
    /// The step, or what the thread waits for.
    pub step: TraceEvent,
    /// Whether it has to wait.
    pub is_blocked: bool,
}

/// Why a run goes no further.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReplayEnd {
    /// The program has ended with this status.
    Ended(i32),
    /// It has failed.
    Failed(Failure),
    /// A thread cannot be followed, for this reason.
    Unexplored(String),
}

/// A run along a schedule.
pub struct Replay {
    space: StateSpace,
    /// The state before each step, and the one after the last.
    states: Vec<u32>,
    steps: Vec<TraceEvent>,
    /// Why the last step ended the run, if it did.
    ending: Option<ReplayEnd>,
}

impl Replay {
    /// A run that has taken no step, or else why the program cannot start.
    pub fn new(ctx: &Context, module: &Verified) -> Result<Self, String> {
        StateSpace::new(ctx, module).map(Self::from_space)
    }

    pub(crate) fn from_space(mut space: StateSpace) -> Self {
        space.runner.records_trace = true;
        Self { space, states: vec![START], steps: Vec::new(), ending: None }
    }

    /// The steps so far.
    pub fn steps(&self) -> &[TraceEvent] {
        &self.steps
    }

    /// A measure of the time that it has taken, in the units of [`crate::Explorer::run`].
    pub fn work(&self) -> u64 {
        self.space.work()
    }

    /// About how many bytes it takes.
    pub fn bytes(&self) -> u64 {
        self.space.bytes()
    }

    /// For each thread that there is after the last step, the function that it started in.
    pub fn functions(&self) -> Vec<Option<GlobalId>> {
        let mut functions = Vec::new();
        for &state in &self.states {
            let new = functions.len()..self.space.get_threads(state).len();
            functions.extend(
                new.map(|thread| self.space.get_location(state, thread as u8).map(|location| location.function)),
            );
        }
        functions
    }

    fn try_step(&mut self, ctx: &Context, state: u32, action: ScheduleStep) -> (TraceEvent, Transition) {
        let mut transition = self.space.step(ctx, state, action);
        let description =
            Some(std::mem::take(&mut transition.event.description)).filter(|description| !description.is_empty());
        let location = transition.event.location.or(self.space.get_location(state, action.thread));
        (
            TraceEvent {
                action,
                location,
                description: description.unwrap_or_else(|| "runs thread-local code".into()),
            },
            transition,
        )
    }

    /// Takes a step, and tells whether that was possible.
    pub fn push(&mut self, ctx: &Context, action: ScheduleStep) -> bool {
        let state = self.states[self.steps.len()];
        if self.ending.is_some()
            || !iter_bits(self.space.get_running(state)).any(|thread| thread == action.thread.into())
        {
            return false;
        }
        let (step, transition) = self.try_step(ctx, state, action);
        let Some(next) = transition.next.filter(|_| action.choice < transition.event.choices.max(1)) else {
            return false;
        };
        self.states.push(next);
        self.steps.push(step);
        // Other threads may still run while the program is ending, or after one has stopped.
        self.ending = match transition.event.stop.map(|stop| *stop) {
            Some(ThreadStop::Unexplored(reason, _)) => Some(ReplayEnd::Unexplored(reason)),
            Some(ThreadStop::AssumptionFailed) => {
                Some(ReplayEnd::Unexplored("its `__VERIFIER_assume` condition is false".into()))
            }
            Some(stop) => Failure::from_stop(&stop).map(ReplayEnd::Failed),
            None => self.space.get_exit(next).map(|ending| ReplayEnd::Ended(ending.0)),
        };
        true
    }

    /// Discards all steps but the first `len`.
    pub fn truncate(&mut self, len: usize) {
        if len < self.steps.len() {
            self.steps.truncate(len);
            self.states.truncate(len + 1);
            self.ending = None;
        }
    }

    /// Why the run goes no further after its last step, if it does not.
    pub fn ending(&mut self, ctx: &Context) -> Option<ReplayEnd> {
        let state = self.states[self.steps.len()];
        self.ending.clone().or_else(|| {
            let stuck = self.is_deadlocked(ctx, state);
            stuck.then(|| {
                ReplayEnd::Failed(counterexample::describe_nontermination(
                    &mut self.space,
                    ctx,
                    state,
                    FailureKind::Deadlock,
                ))
            })
        })
    }

    /// Whether a bounded search shows that no terminal state and no effect is reachable from `state`.
    fn is_deadlocked(&mut self, ctx: &Context, state: u32) -> bool {
        let (mut pending, mut seen, last) =
            (vec![state], FxHashSet::from_iter([state]), self.work() + DEADLOCK_CHECK_WORK);
        while let Some(state) = pending.pop() {
            if self.space.is_terminal(state) || self.work() > last {
                return false;
            }
            for (_, transition) in self.try_all_steps(ctx, state).into_iter().filter(|it| !it.1.event.is_spurious) {
                if transition.has_effect {
                    return false;
                }
                pending.extend(transition.next.filter(|&next| seen.insert(next)));
            }
        }
        true
    }

    fn try_all_steps(&mut self, ctx: &Context, state: u32) -> Vec<(TraceEvent, Transition)> {
        let mut all = Vec::new();
        for thread in iter_bits(self.space.get_running(state)).map(|thread| thread as u8) {
            let first = self.try_step(ctx, state, ScheduleStep { thread, choice: 0 });
            let others = 1..first.1.event.choices;
            all.push(first);
            all.extend(others.map(|choice| self.try_step(ctx, state, ScheduleStep { thread, choice })));
        }
        all
    }

    /// What the threads could do after the first `at` steps.
    pub fn list_candidates(&mut self, ctx: &Context, at: usize) -> Vec<StepCandidate> {
        if at >= self.steps.len() && self.ending.is_some() {
            return Vec::new();
        }
        let steps = self.try_all_steps(ctx, self.states[at.min(self.steps.len())]).into_iter();
        let candidates = steps.map(|(step, transition)| StepCandidate { step, is_blocked: transition.next.is_none() });
        candidates.filter(|it| !it.is_blocked || it.step.action.choice == 0).collect()
    }

    /// The state after the first `at` steps, as `thread` sees it.
    pub fn view_state(&mut self, ctx: &Context, at: usize, thread: u8) -> StateView {
        self.space.inspect(ctx, self.states[at.min(self.steps.len())], thread)
    }
}
