//! How the unwind edges of funclets agree with each other (LLVM's "Exception Handling" guide, "Funclet transitions").

use phiddle_ir::{BlockId, EntitySet, InstId, Opcode};
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashMap;

use super::{FunctionContext, FunctionDiagnostics};

/// The pad that an exception goes to; `None` for the caller.
type Destination = Option<InstId>;

impl FunctionContext<'_> {
    /// Checks a function that has a `catchswitch` or a `cleanuppad`, and no other error.
    pub(super) fn check_funclets(&self, report: &mut FunctionDiagnostics) {
        let mut exits = FxHashMap::<InstId, Destination>::default();
        let terminators = self.body.layout.iter().filter_map(|&block| self.body.terminator(block));
        let pads = self.body.inst_ids().filter(|&inst| self.body[inst].op.is_eh_pad());
        let mut acyclic = [EntitySet::new(), EntitySet::new()];
        let result = terminators
            .into_iter()
            .try_for_each(|jump| self.record_unwind_edge(jump, &mut exits).map_err(|violation| (jump, violation)))
            .and_then(|()| {
                pads.into_iter()
                    .try_for_each(|pad| self.check_pad(pad, &exits, &mut acyclic).map_err(|violation| (pad, violation)))
            });
        if let Err((inst, violation)) = result {
            self.report_violation(inst, *violation, report);
        }
        for user in self.body.inst_ids() {
            self.check_pad_use(user).unwrap_or_else(|violation| self.report_violation(user, *violation, report));
        }
        self.check_funclet_tokens(report);
    }

    fn check_pad_use(&self, user: InstId) -> RuleResult {
        use Opcode::*;
        let uses_pad = self
            .body
            .operands(user)
            .iter()
            .any(|&operand| self.definition(operand).is_some_and(|it| matches!(it.op, CatchPad | CleanupPad)));
        let may_use_pad =
            matches!(self.body[user].op, Call | Invoke | CatchSwitch | CatchRet | CleanupRet | CleanupPad);
        ensure!(!uses_pad || may_use_pad, Exceptions, "`{}` cannot use the token of a pad", self.body[user].op);
        Ok(())
    }

    fn get_destination(&self, jump: InstId) -> Destination {
        self.body.first_non_phi(self.unwind_target(jump)?)
    }

    /// Records `jump`'s destination for each pad that its unwind edge leaves.
    fn record_unwind_edge(&self, jump: InstId, exits: &mut FxHashMap<InstId, Destination>) -> RuleResult {
        let mut inside = match self.body[jump].op {
            Opcode::Invoke => self.find_funclet_operand(jump),
            Opcode::CleanupRet => self.parent_pad(jump),
            // One that says "to caller" may mean that it never unwinds.
            Opcode::CatchSwitch if self.unwind_target(jump).is_some() => self.parent_pad(jump),
            _ => None,
        };
        let destination = self.get_destination(jump);
        let remaining = destination.and_then(|pad| self.parent_pad(pad));
        while let Some(pad) = inside.filter(|&pad| Some(pad) != remaining) {
            let Some(earlier) = exits.insert(pad, destination) else {
                inside = self.parent_pad(pad);
                continue;
            };
            ensure!(
                earlier == destination || self.body[pad].op == Opcode::CatchSwitch,
                Exceptions,
                "this unwinds out of `{}` to a different destination than an earlier edge",
                self.name(pad);
                "All unwind edges that leave a funclet have one destination."
            );
            break;
        }
        Ok(())
    }

    fn check_pad(
        &self,
        pad: InstId,
        exits: &FxHashMap<InstId, Destination>,
        [nested, siblings]: &mut [EntitySet<InstId>; 2],
    ) -> RuleResult {
        let get_exit = |pad: InstId| {
            if self.body[pad].op == Opcode::CatchSwitch {
                Some(self.get_destination(pad))
            } else {
                exits.get(&pad).copied()
            }
        };
        if let (Opcode::CatchPad, Some(own), Some(parent)) = (self.body[pad].op, get_exit(pad), self.parent_pad(pad)) {
            ensure!(
                Some(own) == get_exit(parent),
                Exceptions,
                "a `catchpad` must have the same unwind destination as its `catchswitch`"
            );
        }
        ensure!(!is_on_cycle(pad, nested, |pad| self.parent_pad(pad)), Exceptions, "this pad is nested within itself");
        let get_sibling = |pad| get_exit(pad).flatten().filter(|&next| self.parent_pad(next) == self.parent_pad(pad));
        ensure!(
            !is_on_cycle(pad, siblings, get_sibling),
            Exceptions,
            "these pads handle each other's exceptions in a cycle"
        );
        Ok(())
    }

    /// An intrinsic that becomes a call of the Objective-C runtime must name the funclet that it is in.
    fn check_funclet_tokens(&self, report: &mut FunctionDiagnostics) {
        let starts_funclet = |&block: &BlockId| {
            self.body
                .first_non_phi(block)
                .is_some_and(|first| matches!(self.body[first].op, Opcode::CatchPad | Opcode::CleanupPad))
        };
        let (mut pending, mut visited): (Vec<_>, _) =
            (self.body.layout.iter().copied().filter(starts_funclet).collect(), EntitySet::new());
        while let Some(block) = pending.pop() {
            if !visited.insert(block) {
                continue;
            }
            for &inst in &self.body[block].insts {
                let is_runtime_call = |name: &[u8]| {
                    name.starts_with(b"objc.") && !name.starts_with(b"objc.clang.") && !name.starts_with(b"objc.arc.")
                };
                let check = || {
                    ensure!(
                        !self.body.intrinsic(self.ctx, inst).is_some_and(is_runtime_call)
                            || self.find_funclet_operand(inst).is_some(),
                        Exceptions,
                        "inside a funclet, this call needs a `\"funclet\"` bundle"
                    );
                    Ok(())
                };
                check().unwrap_or_else(|violation| self.report_violation(inst, *violation, report));
            }
            if self.body.terminator(block).is_some_and(|jump| self.body[jump].op != Opcode::CatchRet) {
                pending.extend(self.cfg.succs(block));
            }
        }
    }
}

/// Whether following `get_next` from `start` runs into a cycle. `finished` holds the pads that are known not to.
fn is_on_cycle(start: InstId, finished: &mut EntitySet<InstId>, get_next: impl Fn(InstId) -> Option<InstId>) -> bool {
    let mut path = rustc_hash::FxHashSet::default();
    for pad in std::iter::successors(Some(start), |&pad| get_next(pad)) {
        if !path.insert(pad) {
            return true;
        }
        if !finished.insert(pad) {
            break;
        }
    }
    false
}
