//! Which slots a thread may still read. Only those are part of its state, so that a loop which changes nothing else
//! comes back to a state that has been seen.

use std::rc::Rc;

use phiddle_analysis::{Cfg, Dominators, Liveness, Loops};
use phiddle_ir::{Body, Context, Detail, InstId, Opcode, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::execution::{ExecResult, Interpreter, Termination, halt};

/// The most steps spent on the live values of one function.
const LIVENESS_STEPS: usize = 20_000_000;
/// How many instructions are searched for a load of a variable, before it is taken to have one.
const SEARCHED: usize = 500;

pub(super) struct FunctionLiveness {
    liveness: Liveness,
    pub loops: Loops,
}

#[derive(Default)]
pub(super) struct SlotLiveness {
    functions: FxHashMap<u32, Rc<FunctionLiveness>>,
    /// For an op, and whether it is a call that is under way.
    slots: FxHashMap<(u32, bool), Rc<[u32]>>,
    pub bytes: u64,
    /// About how many instructions it has looked at.
    pub work: u64,
}

impl SlotLiveness {
    pub fn facts(&mut self, interpreter: &Interpreter, function: u32) -> ExecResult<Rc<FunctionLiveness>> {
        if let Some(facts) = self.functions.get(&function) {
            return Ok(facts.clone());
        }
        let body = &interpreter.code.functions[function as usize].body;
        let cfg = Cfg::new(body);
        let Some(liveness) = Liveness::new(body, &cfg, LIVENESS_STEPS) else {
            return halt(Termination::Limit("a function has too many live values".into()));
        };
        let facts = Rc::new(FunctionLiveness { liveness, loops: Loops::new(&cfg, &Dominators::new(&cfg)) });
        Ok(self.functions.entry(function).or_insert(facts).clone())
    }

    /// The live slots before an op, or while it is a call under way.
    pub fn slots(
        &mut self,
        ctx: &Context,
        interpreter: &mut Interpreter,
        pc: u32,
        is_calling: bool,
    ) -> ExecResult<Rc<[u32]>> {
        if let Some(slots) = self.slots.get(&(pc, is_calling)) {
            return Ok(slots.clone());
        }
        let site = interpreter.code.sites[pc as usize];
        let (facts, function) =
            (self.facts(interpreter, site.function)?, interpreter.code.functions[site.function as usize].clone());
        let (body, block) = (&*function.body, function.body[site.inst].block);
        let mut live: FxHashSet<Value> = facts.liveness.live_out(block).iter().map(|live| live.value).collect();
        let position = body[block].insts.iter().position(|&inst| inst == site.inst).unwrap_or(0);
        for &inst in body[block].insts[position..].iter().rev() {
            // A phi already has its value when its op runs.
            if body[inst].op == Opcode::Phi {
                live.insert(inst.into());
                continue;
            }
            live.remove(&inst.into());
            if !(is_calling && inst == site.inst || body[inst].op.is_debug_record()) {
                live.extend(body.operands(inst).iter().filter(|used| used.is_local()));
            }
        }
        self.work += (body[block].insts.len() + live.len()) as u64;
        let mut slots = Vec::new();
        for value in live {
            let (first, ty) = match value.kind() {
                ValueKind::Param(index) => (function.params[index], body.params[index].ty),
                ValueKind::Inst(inst) => match body[inst].detail {
                    Detail::Alloca { .. }
                        if function.locals.contains(inst)
                            && !is_loaded(body, inst, &body[block].insts[position..], &mut self.work) =>
                    {
                        continue;
                    }
                    _ => (function.results[inst], body[inst].ty),
                },
                _ => continue,
            };
            slots.extend(first..first + interpreter.layouts.of(ctx, ty).map_or(0, |shape| shape.scalars as u32));
        }
        slots.sort_unstable();
        self.bytes += 64 + 4 * slots.len() as u64;
        Ok(self.slots.entry((pc, is_calling)).or_insert(slots.into()).clone())
    }
}

/// Whether a variable may be loaded before it is stored to, from the start of `rest`, which is the end of a block.
fn is_loaded(body: &Body, variable: InstId, rest: &[InstId], work: &mut u64) -> bool {
    let (mut pending, mut seen, mut searched) = (vec![rest], FxHashSet::default(), 0);
    while let Some(insts) = pending.pop() {
        for &inst in insts {
            let is_access = body.operands(inst).last() == Some(&variable.into());
            (searched, *work) = (searched + 1, *work + 1);
            match body[inst].op {
                _ if searched > SEARCHED => return true,
                Opcode::Load if is_access => return true,
                Opcode::Store if is_access => break,
                op if op.is_terminator() => {
                    let new = body.successors(body[inst].block).filter(|&next| seen.insert(next));
                    pending.extend(new.map(|next| &body[next].insts[..]));
                }
                _ => {}
            }
        }
    }
    false
}
