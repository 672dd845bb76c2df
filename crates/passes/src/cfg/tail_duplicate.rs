//! `tail-duplicate<N>`, after CompCert-KVX: turns each trace into a superblock, which is entered only at its head.
//!
//! A trace's tail runs from its first side entrance to its end. The tail is copied and every side entrance moves to
//! the copy, so the likely path keeps the originals. All tails are copied at once: an edge leads to an original only
//! if it comes from the original before it in the trace. No block is copied twice, so a function at most doubles.

use phiddle_analysis::{BranchProbabilityInfo, Cfg, FunctionView, Traces};
use phiddle_ir::{AttrKind, BlockId, Detail, InstId, Opcode, TypeId};
use phiddle_transform::{CloneMap, SsaUpdater};

use crate::function_context::FunctionPassContext;
use crate::remarks::{Remark, quoted};

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let cfg = Cfg::new(&pass.editor);
    let traces = Traces::new(&cfg, &BranchProbabilityInfo::new(pass.ctx, pass.module, &pass.editor, &cfg));
    let mut planner = Planner { pass, cfg: &cfg, tails: Vec::new(), remarks: Vec::new() };
    traces.iter().for_each(|trace| planner.plan(trace));
    let Planner { tails, remarks, .. } = planner;
    *pass.remarks = remarks;
    if pass.remarks.is_empty() {
        pass.remarks.push(Remark::missed(None, "no trace has a side entrance, so each is a superblock already"));
    }
    if tails.is_empty() {
        return;
    }
    let checkpoint = pass.editor.create_checkpoint(pass.ctx);
    let clones = CloneMap::clone_blocks(pass.ctx, &mut pass.editor, &tails);
    clones.redirect_edges(&mut pass.editor, &|from, to| traces.next(from) == Some(to));
    if SsaUpdater::new(pass.ctx, &mut pass.editor, &clones, &cfg).rewrite_uses().is_none() {
        pass.editor.roll_back(checkpoint);
        let why = "nothing is copied: the copied values would need too many phis; try a smaller budget";
        *pass.remarks = vec![Remark::missed(None, why)];
    }
}

/// Chooses the tails to copy.
struct Planner<'a, 't> {
    pass: &'a FunctionPassContext<'a>,
    cfg: &'a Cfg,
    tails: Vec<&'t [BlockId]>,
    remarks: Vec<Remark>,
}

impl<'t> Planner<'_, 't> {
    /// A block that must not be copied cuts its trace, and is the head of the rest.
    fn plan(&mut self, trace: &'t [BlockId]) {
        let mut start = None;
        for (place, &block) in trace.iter().enumerate().skip(1) {
            let is_side = |&pred: &BlockId| pred != trace[place - 1] && self.cfg.is_reachable(pred);
            if start.is_none() && !self.cfg.preds(block).iter().any(is_side) {
                continue;
            }
            let Some((inst, why)) = self.obstacle(block) else {
                start = start.or(Some(place));
                continue;
            };
            if let Some(start) = start.take() {
                self.consider(&trace[start..place]);
            }
            let message = format!("{} is not copied: {why}", quoted(self.pass.ctx, &self.pass.editor, block));
            self.remarks.push(Remark::missed(inst, message));
        }
        if let Some(start) = start {
            self.consider(&trace[start..]);
        }
    }

    fn consider(&mut self, tail: &'t [BlockId]) {
        let (ctx, body) = (&*self.pass.ctx, &*self.pass.editor);
        let budget: usize = self.pass.argument.parse().unwrap_or(usize::MAX);
        let ops = tail.iter().flat_map(|&block| &body[block].insts).map(|&inst| body[inst].op);
        let size = ops.filter(|&op| op != Opcode::Phi && !op.is_debug_record()).count();
        let first = quoted(ctx, body, tail[0]);
        let what = match tail {
            [_, .., last] => format!("the tail from {first} to {}", quoted(ctx, body, *last)),
            _ => format!("the tail {first}"),
        };
        let cost = phiddle_text::count(size, "instruction");
        let inst = body.first_non_phi(tail[0]);
        if size < budget {
            self.tails.push(tail);
            let message = format!("{what} is copied ({cost}), and its side entrances now lead to the copy");
            self.remarks.push(Remark::applied(inst, message));
        } else {
            let message = format!("{what} is not copied: it has {cost}, and the budget is fewer than {budget}");
            self.remarks.push(Remark::missed(inst, message));
        }
    }

    /// Why a block must not be copied, with the instruction to blame.
    fn obstacle(&self, block: BlockId) -> Option<(Option<InstId>, &'static str)> {
        let body = &*self.pass.editor;
        let is_computed = |inst: InstId| matches!(body[inst].op, Opcode::IndirectBr | Opcode::CallBr);
        if self.pass.ctx.constants.has_block_address(self.pass.function, body[block].name) {
            Some((body.first_non_phi(block), "its address is taken"))
        } else if let Some(jump) =
            self.cfg.preds(block).iter().filter_map(|&pred| body.terminator(pred)).find(|&jump| is_computed(jump))
        {
            Some((Some(jump), "an `indirectbr` or `callbr` leads to it"))
        } else {
            body[block].insts.iter().find_map(|&inst| Some((Some(inst), self.must_be_unique(inst)?)))
        }
    }

    fn must_be_unique(&self, inst: InstId) -> Option<&'static str> {
        let (ctx, body) = (&*self.pass.ctx, &*self.pass.editor);
        let (call, scope) =
            (body.call(inst), FunctionView { ctx, module: self.pass.module, function: self.pass.function, body });
        let is_marked = |kind| call.is_some_and(|call| self.pass.module.call_attr(ctx, call, kind).is_some());
        let intrinsic = body.intrinsic(ctx, inst);
        let mut values = body.operands(inst).iter().copied().chain([inst.into()]);
        let rules = [
            (body[inst].op.is_eh_pad(), "it is an exception pad"),
            (values.any(|value| body.type_of(ctx, value) == TypeId::TOKEN), "it makes or uses a token"),
            (is_marked(AttrKind::NoDuplicate), "it makes a `noduplicate` call"),
            (is_marked(AttrKind::Convergent), "it makes a `convergent` call"),
            (
                call.is_some_and(|call| scope.is_unknown_intrinsic(call)),
                "it calls an unknown intrinsic, which may be `convergent`",
            ),
            (body[inst].op == Opcode::CallBr, "it ends in a `callbr`"),
            (
                matches!(body[inst].detail, Detail::Alloca { .. }),
                "it has an `alloca`, which not every user takes from a phi",
            ),
            (intrinsic.is_some_and(|name| name.starts_with(b"coro.")), "it calls a coroutine intrinsic"),
            (intrinsic == Some(b"experimental.noalias.scope.decl"), "it declares a `noalias` scope"),
        ];
        rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
    }
}
