//! Stepping forwards and backwards.
//!
//! A run always does the same, so going back is going forwards again from the last copy of the interpreter before the
//! goal. Work is done in slices, so that whoever drives it stays responsive.

use phiddle_ir::Context;
use phiddle_verify::Verified;

use crate::{InstLocation, Interpreter, Options, StopReason};

/// How many copies are kept, and how many bytes they may take together.
const MAX_COPIES: usize = 32;
const MAX_BYTES: u64 = 128 << 20;

/// Where to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepCommand {
    /// One instruction on.
    Step,
    /// To the next block, into a call, or out of one.
    Block,
    /// To the next breakpoint, or the end.
    Continue,
    /// One instruction back.
    Back,
    /// To the start of this block, or from there to the start of the one before.
    BackBlock,
    /// To the last breakpoint that was passed, or the start.
    Reverse,
    /// To just before the step with this number.
    To(u64),
}

/// What is left to do.
#[derive(Clone, Copy)]
enum Goal {
    Step(u64),
    /// The first jump after this step.
    JumpAfter(u64),
    Breakpoint,
    /// The last jump at or before this step.
    JumpBefore(u64),
    /// The last breakpoint before step `end`, searching from step `start`; `found` is the latest so far.
    BreakpointBefore {
        start: u64,
        end: u64,
        found: Option<u64>,
    },
}

/// An interpreter that can go back.
pub struct Debugger {
    interpreter: Interpreter,
    /// In the order of their steps. The first is at the start.
    copies: Vec<Interpreter>,
    /// The steps between copies.
    interval: u64,
    breakpoints: Vec<InstLocation>,
    goal: Option<Goal>,
}

impl Debugger {
    /// Stands before the first instruction of a watched run, or else says what is wrong with the options. It takes all
    /// the input now, since going back runs the program again.
    pub fn new(ctx: &Context, module: &Verified, options: Options, input: &[u8]) -> Result<Self, String> {
        let mut interpreter = Interpreter::new(ctx, module, Options { is_watched: true, ..options })?;
        interpreter.feed(input, true);
        Ok(Self {
            copies: vec![interpreter.clone()],
            interpreter,
            interval: 1 << 16,
            breakpoints: Vec::new(),
            goal: None,
        })
    }

    /// The interpreter, as far as it has got.
    pub fn interpreter(&mut self) -> &mut Interpreter {
        &mut self.interpreter
    }

    /// Whether [`Self::work`] has more to do.
    pub fn is_moving(&self) -> bool {
        self.goal.is_some()
    }

    /// Gives the motion up, wherever it has got to.
    pub fn stop(&mut self) {
        self.goal = None;
    }

    /// Sets out. [`StepCommand::Continue`] and [`StepCommand::Reverse`] heed the breakpoints.
    pub fn go(&mut self, command: StepCommand, breakpoints: &[InstLocation]) {
        // The instruction at which a run ended is a place to stand at, just before the end.
        let now = self.interpreter.steps() + u64::from(self.interpreter.termination().is_some());
        let before = now.saturating_sub(1);
        self.breakpoints = if matches!(command, StepCommand::Continue | StepCommand::Reverse) {
            breakpoints.to_vec()
        } else {
            Vec::new()
        };
        self.interpreter.set_breakpoints(&self.breakpoints);
        self.goal = Some(match command {
            StepCommand::Step => Goal::Step(now + 1),
            StepCommand::Block => Goal::JumpAfter(now),
            StepCommand::Continue => Goal::Breakpoint,
            StepCommand::Back => self.seek(before),
            StepCommand::To(step) => self.seek(step),
            StepCommand::BackBlock => {
                self.rewind(before);
                Goal::JumpBefore(before)
            }
            StepCommand::Reverse => self.search_before(now),
        });
    }

    /// Goes back to the last copy at or before a step, unless that is no nearer.
    fn rewind(&mut self, step: u64) {
        let copy = &self.copies[self.copies.partition_point(|copy| copy.steps() <= step) - 1];
        if self.interpreter.termination().is_some() || !(copy.steps()..=step).contains(&self.interpreter.steps()) {
            self.interpreter = copy.clone();
        }
        self.interpreter.set_breakpoints(&self.breakpoints);
    }

    fn seek(&mut self, step: u64) -> Goal {
        self.breakpoints.clear();
        self.rewind(step);
        Goal::Step(step)
    }

    fn search_before(&mut self, end: u64) -> Goal {
        let Some(last) = end.checked_sub(1).filter(|_| !self.breakpoints.is_empty()) else { return self.seek(0) };
        self.interpreter = self.copies[self.copies.partition_point(|copy| copy.steps() <= last) - 1].clone();
        self.interpreter.set_breakpoints(&self.breakpoints);
        let (start, is_at_one) = (
            self.interpreter.steps(),
            self.interpreter.stack().next().is_some_and(|place| self.breakpoints.contains(&place)),
        );
        Goal::BreakpointBefore { start, end, found: is_at_one.then_some(start) }
    }

    /// Runs about `fuel` steps towards the goal.
    pub fn work(&mut self, ctx: &Context, mut fuel: u64) {
        /// What stopping and starting costs, in steps.
        const PAUSE: u64 = 16;
        while let Some(goal) = self.goal.filter(|_| fuel > 0) {
            let (now, fuel_used) = (self.interpreter.steps(), self.interpreter.fuel_used());
            let last = match goal {
                Goal::Step(step) | Goal::JumpBefore(step) => step,
                Goal::JumpAfter(_) => now + 1,
                Goal::Breakpoint => u64::MAX,
                Goal::BreakpointBefore { end, .. } => end - 1,
            };
            let next_copy = self.copies.last().map_or(0, |copy| copy.steps()) + self.interval;
            let state = self
                .interpreter
                .run(ctx, last.saturating_sub(now).min(fuel).min(next_copy.saturating_sub(now).max(self.interval / 4)));
            let (steps, is_over) = (self.interpreter.steps(), matches!(state, StopReason::Ended | StopReason::Reading));
            fuel = fuel.saturating_sub(self.interpreter.fuel_used() - fuel_used + PAUSE);
            if steps >= next_copy && !is_over {
                self.keep_copy();
            }
            let has_arrived = is_over || steps >= last;
            self.goal = match goal {
                Goal::Step(_) if has_arrived => None,
                Goal::Breakpoint if is_over || state == StopReason::AtBreakpoint => None,
                Goal::JumpAfter(step) if is_over || self.interpreter.last_jump() > step => None,
                Goal::JumpBefore(_) if has_arrived => Some(self.seek(self.interpreter.last_jump())),
                Goal::BreakpointBefore { start, end, found } => {
                    Some(match (state == StopReason::AtBreakpoint).then_some(steps).or(found) {
                        Some(step) if has_arrived => self.seek(step),
                        None if has_arrived => self.search_before(start),
                        found => Goal::BreakpointBefore { start, end, found },
                    })
                }
                unreached => Some(unreached),
            };
        }
    }

    fn keep_copy(&mut self) {
        let size = self.interpreter.footprint();
        // Copying must not take longer than running does.
        self.interval = self.interval.max(size / 4);
        if size < MAX_BYTES / 2 {
            self.copies.push(self.interpreter.clone());
        }
        while self.copies.len() > MAX_COPIES
            || self.copies.len() > 1 && self.copies.iter().map(Interpreter::footprint).sum::<u64>() > MAX_BYTES
        {
            let mut index = 0..;
            self.copies.retain(|_| index.next().is_some_and(|index| index % 2 == 0));
            self.interval *= 2;
        }
    }
}
