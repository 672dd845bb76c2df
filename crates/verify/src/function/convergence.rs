//! Convergence control tokens (LLVM's "Convergent Operation Semantics", "Static Rules").

use phiddle_ir::{AttrKind, BlockId, InstId, SecondaryMap};
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashMap;

use super::{FunctionContext, FunctionDiagnostics};

#[derive(Default)]
struct ConvergenceState {
    /// Whether the convergent calls so far are controlled by tokens.
    is_controlled: Option<bool>,
    /// The tokens whose regions are open at the current instruction, outermost first.
    live_tokens: Vec<InstId>,
    has_convergent_call_in_block: bool,
    /// For a block that defines a token, the result of [`FunctionContext::find_cycle_entries`].
    cycle_entries: FxHashMap<BlockId, FxHashMap<BlockId, BlockId>>,
}

impl FunctionContext<'_> {
    /// Checks a function that calls a convergence intrinsic.
    pub(super) fn check_convergence(&self, report: &mut FunctionDiagnostics) {
        let mut state = ConvergenceState::default();
        let mut live_on_entry: SecondaryMap<BlockId, Option<Vec<InstId>>> = self.body.block_map();
        let unreachable = self.body.layout.iter().filter(|&&block| !self.cfg.is_reachable(block));
        for &block in self.cfg.rpo().iter().chain(unreachable) {
            state.live_tokens = live_on_entry[block].take().unwrap_or_default();
            state.has_convergent_call_in_block = false;
            for &inst in &self.body[block].insts {
                if let Err(violation) = self.check_convergent_call(inst, &mut state) {
                    return self.report_violation(inst, *violation, report);
                }
            }
            for &next in self.cfg.succs(block) {
                live_on_entry[next]
                    .get_or_insert_with(|| state.live_tokens.clone())
                    .retain(|token| state.live_tokens.contains(token));
            }
        }
    }

    fn check_convergent_call(&self, inst: InstId, state: &mut ConvergenceState) -> RuleResult {
        let Some(call) = self.body.call(inst) else { return Ok(()) };
        let operation =
            self.ctx.intrinsic_name(call.callee).and_then(|name| name.strip_prefix(b"experimental.convergence."));
        let token = self
            .bundles(call)
            .find(|bundle| bundle.0 == b"convergencectrl")
            .and_then(|bundle| bundle.1.first()?.as_inst());
        let is_convergent = self.module.call_attr(self.ctx, call, AttrKind::Convergent).is_some();
        if !is_convergent && token.is_none() {
            return Ok(());
        }
        let (block, is_loop) = (self.block_of(inst), operation == Some(b"loop"));
        ensure!(
            operation.is_none() || token.is_some() == is_loop,
            Convergence,
            "of the convergence intrinsics, `loop` takes a token and the others do not"
        );
        let is_in_convergent_entry = self.cfg.entry() == Some(block)
            && self.module.function_attr(self.ctx, self.function.attrs.function, AttrKind::Convergent).is_some();
        ensure!(
            operation != Some(b"entry") || is_in_convergent_entry,
            Convergence,
            "this belongs in the entry block of a `convergent` function"
        );
        let is_first = !state.has_convergent_call_in_block;
        state.has_convergent_call_in_block |= is_convergent;
        ensure!(
            is_first || !is_loop && operation != Some(b"entry"),
            Convergence,
            "this must be the first convergent call of its block"
        );
        let is_controlled = token.is_some() || operation.is_some();
        ensure!(
            *state.is_controlled.get_or_insert(is_controlled) == is_controlled,
            Convergence,
            "in a function that uses convergence tokens, every `convergent` call takes one"
        );
        if let Some(token) = token.filter(|_| self.cfg.is_reachable(block)) {
            let depth = state.live_tokens.iter().position(|&live| live == token);
            ensure!(depth.is_some(), Convergence, "the region of `{}` has been ended by a use of an outer token", self.name(token); "Convergence regions must nest.");
            state.live_tokens.truncate(depth.unwrap_or_default() + 1);
            let definition = self.block_of(token);
            let entries = state.cycle_entries.entry(definition).or_insert_with(|| self.find_cycle_entries(definition));
            ensure!(
                entries.get(&block).is_none_or(|&entry| is_loop && entry == block),
                Convergence,
                "`{}` is used in a cycle that does not define it",
                self.name(token);
                "Only `llvm.experimental.convergence.loop` may do that, in a block that dominates the whole cycle."
            );
        }
        state.live_tokens.extend(operation.map(|_| inst));
        Ok(())
    }

    /// Maps each block below `definition` that is on a cycle which avoids `definition` to the block that dominates the
    /// largest such cycle, or to `definition` if the cycle is irreducible. This is Kosaraju's second pass.
    fn find_cycle_entries(&self, definition: BlockId) -> FxHashMap<BlockId, BlockId> {
        let is_below =
            |block| block != definition && self.cfg.is_reachable(block) && self.dominators.dominates(definition, block);
        let (mut visited, mut entries) = (phiddle_ir::EntitySet::new(), FxHashMap::default());
        for &root in self.cfg.rpo().iter().filter(|&&block| is_below(block)) {
            let (mut component, mut next) = (Vec::from_iter(visited.insert(root).then_some(root)), 0);
            while let Some(&block) = component.get(next) {
                component.extend(self.cfg.preds(block).iter().filter(|&&pred| is_below(pred) && visited.insert(pred)));
                next += 1;
            }
            if component.len() > 1 || self.cfg.succs(root).contains(&root) {
                let is_reducible = component.iter().all(|&block| self.dominators.dominates(root, block));
                entries.extend(component.iter().map(|&block| (block, if is_reducible { root } else { definition })));
            }
        }
        entries
    }
}
