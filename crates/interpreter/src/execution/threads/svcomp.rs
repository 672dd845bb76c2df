//! The `__VERIFIER_` functions, by which a program talks to a model checker.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use phiddle_ir::Context;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::ThreadRunner;
use super::thread::{LoopBound, ThreadStatus, store_scalar};
use super::transition::{ThreadStop, TransitionBuilder};
use crate::Scalar;
use crate::execution::{ExecResult, Termination, halt};
use crate::memory::AccessKind;

/// What is tried for a number that could be any.
const SAMPLE: [i64; 4] = [0, 1, 2, -1];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Assert,
    Assume,
    Error,
    AtomicBegin,
    AtomicEnd,
    LoopBound,
    Bool,
    Number,
    Nothing,
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "reach_error" { "error" } else { name.strip_prefix("__VERIFIER_")? };
        Some(match name {
            "assert" => Self::Assert,
            "assume" => Self::Assume,
            "error" => Self::Error,
            "atomic_begin" => Self::AtomicBegin,
            "atomic_end" => Self::AtomicEnd,
            "loop_bound" => Self::LoopBound,
            "nondet_bool" | "nondet__Bool" => Self::Bool,
            "loop_begin" | "spin_start" | "spin_end" => Self::Nothing,
            _ if name.starts_with("nondet_") => Self::Number,
            _ => return None,
        })
    }

    pub fn is_event(self) -> bool {
        !matches!(self, Self::AtomicEnd | Self::LoopBound | Self::Nothing)
    }
}

impl ThreadRunner {
    pub(super) fn verifier(
        &mut self,
        function: Function,
        arguments: &[Scalar],
        builder: &mut TransitionBuilder,
    ) -> ExecResult<u64> {
        let mut first = || match arguments.first() {
            Some(&first) => self.interpreter.require_known(&[first], "an argument is"),
            None => self.interpreter.report_fatal_ub(|| "mismatched call: this function takes 1 argument".into(), None),
        };
        match function {
            Function::Assert if first()? == 0 => {
                return halt(Termination::Aborted("`__VERIFIER_assert` failed".into()));
            }
            Function::Assume if first()? == 0 => return builder.stop(ThreadStop::AssumptionFailed),
            Function::Error => return halt(Termination::Aborted("the program reached its error function".into())),
            Function::AtomicBegin => (builder.sections, builder.is_section) = (builder.sections + 1, true),
            Function::AtomicEnd => builder.sections = builder.sections.saturating_sub(1),
            Function::LoopBound => {
                let limit = first()?;
                self.bound_next_loop(limit)?;
            }
            Function::Bool => return builder.choose(2).map(u64::from),
            Function::Number => {
                builder.event.is_sampled = true;
                return Ok(SAMPLE[usize::from(builder.choose(SAMPLE.len() as u8)?)] as u64);
            }
            Function::Assert | Function::Assume | Function::Nothing => {}
        }
        Ok(0)
    }

    /// Bounds the nearest loop that control can enter from here.
    fn bound_next_loop(&mut self, limit: u64) -> ExecResult {
        let (site, depth) = (self.interpreter.code.sites[self.interpreter.pc as usize], self.interpreter.frames.len());
        let facts = self.live.facts(&self.interpreter, site.function)?;
        let body = &self.interpreter.code.functions[site.function as usize].body;
        let here = body[site.inst].block;
        let (mut pending, mut seen) = (VecDeque::from([here]), FxHashSet::default());
        while let Some(header) = pending.pop_front() {
            if facts.loops.is_header(header) && !facts.loops.contains(header, here) {
                self.own.bounds.retain(|bound| (bound.depth, bound.header) != (depth, header));
                self.own.bounds.push(LoopBound { depth, header, limit, counted: 0, values: None, has_written: false });
                break;
            }
            pending.extend(body.successors(header).filter(|&next| seen.insert(next)));
        }
        self.work += seen.len() as u64;
        Ok(())
    }

    /// Follows the bounded loops past the instruction that has just run. `checked` is how much of the journal was there
    /// before it.
    pub(super) fn watch_bounds(
        &mut self,
        ctx: &Context,
        builder: &mut TransitionBuilder,
        checked: &mut usize,
    ) -> ExecResult {
        let interpreter = &mut self.interpreter;
        let journal = interpreter.memory.journal.as_deref().unwrap_or_default();
        let new = &journal[std::mem::replace(checked, journal.len())..];
        if self.own.bounds.is_empty() || self.own.status != ThreadStatus::Running {
            return Ok(());
        }
        let (wrote, depth) = (new.iter().any(|access| access.kind == AccessKind::Write), interpreter.frames.len());
        self.own.bounds.retain(|bound| bound.depth <= depth);
        self.own.bounds.iter_mut().for_each(|bound| bound.has_written |= wrote);
        if interpreter.jumped.0 != interpreter.steps || interpreter.jumped.1 == u32::MAX {
            return Ok(());
        }
        let (pc, site) = (interpreter.pc, interpreter.code.sites[interpreter.pc as usize]);
        let block = interpreter.code.functions[site.function as usize].body[site.inst].block;
        let facts = self.live.facts(interpreter, site.function)?;
        self.own.bounds.retain(|it| it.depth < depth || it.values.is_none() || facts.loops.contains(it.header, block));
        let Some(bound) = self.own.bounds.iter_mut().find(|it| (it.depth, it.header) == (depth, block)) else {
            return Ok(());
        };
        let slots = self.live.slots(ctx, interpreter, pc, false)?;
        let values = FxBuildHasher
            .hash_one(Vec::from_iter(slots.iter().map(|&it| store_scalar(interpreter.slots[it as usize]))));
        let has_written = std::mem::take(&mut bound.has_written);
        if bound.values.replace(values).is_some_and(|before| has_written || before != values) {
            bound.counted += 1;
            if bound.counted >= bound.limit {
                let reason = format!("a loop exceeds its `__VERIFIER_loop_bound({})`", bound.limit);
                return builder.stop(ThreadStop::Unexplored(reason, interpreter.location_at(pc)));
            }
        }
        Ok(())
    }
}
