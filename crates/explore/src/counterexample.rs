//! Simplifies the schedule of a failure, and describes deadlocks and livelocks.

use phiddle_ir::Context;
use rustc_hash::FxHashMap;

use crate::footprint::Footprint;
use crate::partial_order::iter_bits;
use crate::schedule::ScheduleStep;
use crate::state_space::{START, StateSpace};
use crate::verdict::{Failure, FailureKind};

/// The longest schedule that is rearranged, since that takes quadratic time.
const MAX_SIMPLIFIED_STEPS: usize = 1000;

/// A run of a schedule.
struct ScheduleRun {
    state: u32,
    /// For each step, its footprint and the number of threads after it.
    steps: Vec<(Footprint, usize)>,
    failure: Option<Failure>,
}

fn run_schedule(space: &mut StateSpace, ctx: &Context, schedule: &[ScheduleStep]) -> Option<ScheduleRun> {
    let mut run = ScheduleRun { state: START, steps: Vec::new(), failure: None };
    for &action in schedule {
        let transition =
            (space.get_running(run.state) >> action.thread & 1 == 1).then(|| space.step(ctx, run.state, action))?;
        run.state = transition.next?;
        run.steps.push((transition.footprint, space.get_threads(run.state).len()));
        run.failure = transition.event.stop.and_then(|stop| Failure::from_stop(&stop));
    }
    Some(run)
}

/// An equivalent schedule with few context switches. With `ends_in_failure`, only the last step matters, and the
/// steps that it does not depend on are dropped.
pub(crate) fn simplify_schedule(
    space: &mut StateSpace,
    ctx: &Context,
    schedule: Vec<ScheduleStep>,
    ends_in_failure: bool,
) -> Vec<ScheduleStep> {
    let Some(run) = (schedule.len() <= MAX_SIMPLIFIED_STEPS).then(|| run_schedule(space, ctx, &schedule)).flatten()
    else {
        return schedule;
    };
    let precedes = |a: usize, b: usize| {
        let created = a.checked_sub(1).map_or(1, |before| run.steps[before].1)..run.steps[a].1;
        let is_parent = created.contains(&schedule[b].thread.into());
        a < b && (schedule[a].thread == schedule[b].thread || is_parent || run.steps[a].0.conflicts(&run.steps[b].0))
    };
    let mut remaining: Vec<usize> = Vec::new();
    for index in (0..schedule.len()).rev() {
        if !ends_in_failure || remaining.is_empty() || remaining.iter().any(|&later| precedes(index, later)) {
            remaining.push(index);
        }
    }
    remaining.reverse();
    let mut reordered: Vec<ScheduleStep> = Vec::new();
    while !remaining.is_empty() {
        let own =
            reordered.last().and_then(|last| remaining.iter().position(|&index| schedule[index].thread == last.thread));
        let ready = own.filter(|&own| !remaining[..own].iter().any(|&earlier| precedes(earlier, remaining[own])));
        reordered.push(schedule[remaining.remove(ready.unwrap_or(0))]);
    }
    let is_equivalent = |space: &mut StateSpace, schedule: &[ScheduleStep]| {
        let is_same = |it: ScheduleRun| if ends_in_failure { it.failure == run.failure } else { it.state == run.state };
        run_schedule(space, ctx, schedule).is_some_and(is_same)
    };
    if !is_equivalent(space, &reordered) {
        return schedule;
    }
    // A conflict need not matter: try without the last step of each thread in turn.
    let last = space.work() + 100_000;
    let mut index = reordered.len().saturating_sub(1);
    while index > 0 && ends_in_failure && space.work() < last {
        index -= 1;
        if reordered[index + 1..].iter().all(|later| later.thread != reordered[index].thread) {
            let removed = reordered.remove(index);
            if !is_equivalent(space, &reordered) {
                reordered.insert(index, removed);
            }
        }
    }
    reordered
}

/// Extends a schedule after which no execution terminates, until every thread is blocked or in a cycle.
pub(crate) fn extend_to_cycle(
    space: &mut StateSpace,
    ctx: &Context,
    mut schedule: Vec<ScheduleStep>,
    kind: FailureKind,
) -> (Failure, Vec<ScheduleStep>) {
    let mut state = run_schedule(space, ctx, &schedule).map_or(START, |run| run.state);
    let (mut seen, last) = (FxHashMap::default(), space.work() + 200_000);
    while space.work() < last {
        if let Some(&len) = seen.get(&state) {
            schedule.truncate(len);
            break;
        }
        seen.insert(state, schedule.len());
        for thread in iter_bits(space.get_running(state)) {
            let action = ScheduleStep { thread: thread as u8, choice: 0 };
            if let Some(next) = space.step(ctx, state, action).next.filter(|&next| next != state) {
                schedule.push(action);
                state = next;
            }
        }
    }
    (describe_nontermination(space, ctx, state, kind), simplify_schedule(space, ctx, schedule, false))
}

/// The failure that says where each thread blocks or loops in `state`.
pub(crate) fn describe_nontermination(space: &mut StateSpace, ctx: &Context, state: u32, kind: FailureKind) -> Failure {
    let (running, records_trace) = (space.get_running(state), std::mem::replace(&mut space.runner.records_trace, true));
    let one = |thread: usize| {
        let transition = space.step(ctx, state, ScheduleStep { thread: thread as u8, choice: 0 });
        let verb = if kind == FailureKind::Deadlock { "spins" } else { "loops" };
        let function = transition
            .event
            .location
            .or(space.get_location(state, thread as u8))
            .map(|location| ctx.global_names[location.function]);
        let function =
            function.map_or(String::new(), |name| format!(" in `{}`", phiddle_text::spell_name(ctx, "@", name)));
        format!(
            "thread {thread} {}",
            if transition.next.is_none() { transition.event.description } else { format!("{verb}{function}") }
        )
    };
    let parts: Vec<_> = iter_bits(running).map(one).collect();
    space.runner.records_trace = records_trace;
    Failure { kind, message: format!("no thread can terminate: {}", parts.join("; ")), stack: Vec::new(), origin: None }
}
