//! The solutions of questions about what passes do. The passes are run, so a solution agrees with the After pane.

use phiddle_analysis::{Cfg, Dominators, Frontiers, Loops};
use phiddle_driver::{PassHistory, inst_key};
use phiddle_ir::{BlockId, Body, InstId, Opcode, Value};

use super::{AnalyzedFunction, Finding};

/// The limit on the total size of the dominance frontiers.
const FRONTIER_LIMIT: usize = 1 << 20;

/// The function after the passes.
fn get_output<'a>(history: &PassHistory<'a>) -> Result<&'a Body, String> {
    let body = history.bodies.get(history.range.after as usize).copied().flatten();
    body.ok_or_else(|| "the passes remove the function".to_owned())
}

fn contains_inst(body: &Body, inst: InstId) -> bool {
    body.inst_ids().any(|other| other == inst)
}

/// The last remark about `inst` that reports a change, or with `is_change` false the last that reports none.
fn find_remark(history: &PassHistory<'_>, inst: InstId, is_change: bool) -> Option<String> {
    let remark = history.remarks.iter().rfind(|it| it.key == Some(inst_key(inst)) && it.changed == is_change)?;
    Some(format!("`{}`: {}", history.steps.get(remark.step as usize)?.name, remark.message))
}

impl AnalyzedFunction<'_> {
    pub(super) fn list_phis(&self, name: &str, history: &PassHistory<'_>) -> Result<Vec<Finding>, String> {
        let (variable, output) = (self.find_local(&self.list_allocas(), name, "`alloca`")?, get_output(history)?);
        if contains_inst(output, variable) {
            let cause = find_remark(history, variable, false).map(|it| format!(" ({it})")).unwrap_or_default();
            return Err(format!("`mem2reg` does not promote `{name}`{cause}"));
        }
        let frontiers =
            Frontiers::new(&self.cfg, &self.dominators, FRONTIER_LIMIT).ok_or("the function is too large")?;
        let has_store = |&block: &BlockId| self.list_accesses(block, variable).any(|op| op == Opcode::Store);
        // The blocks with a store, followed by the rest of their iterated dominance frontier.
        let mut definitions: Vec<_> = self.list_reachable_blocks().filter(has_store).collect();
        let (store_count, mut index) = (definitions.len(), 0);
        while let Some(&block) = definitions.get(index) {
            index += 1;
            for join in frontiers.of(block) {
                if !definitions.contains(join) {
                    definitions.push(*join);
                }
            }
        }
        let classify = |block: BlockId| {
            let has_phi = output.phis(block).any(|phi| output.origin(phi) == Some(variable));
            let reason = match definitions.iter().position(|&it| frontiers.of(it).contains(&block)) {
                None if has_phi => format!("different definitions of `{name}` reach it"),
                None if self.cfg.preds(block).len() < 2 => "it has fewer than two predecessors".to_owned(),
                None => format!("it is not in the iterated dominance frontier of the stores to `{name}`"),
                Some(index) => {
                    let role = if index < store_count { "stores to" } else { "merges definitions of" };
                    let consequence = match has_phi {
                        true => "and the variable is live there",
                        false if self.is_variable_live(block, variable) => "but the phi would have only one value",
                        false => "but the variable is dead there: no load reads it before the next store",
                    };
                    let source = self.format_name(definitions[index]);
                    format!("it is in the dominance frontier of `{source}`, which {role} `{name}`, {consequence}")
                }
            };
            (block.into(), has_phi, reason)
        };
        Ok(self.list_reachable_blocks().map(classify).collect())
    }

    /// The opcodes of the loads and stores of `variable` in `block`, in order.
    fn list_accesses(&self, block: BlockId, variable: InstId) -> impl Iterator<Item = Opcode> {
        let users = self.body[block].insts.iter().filter(move |&&it| self.body.operands(it).contains(&variable.into()));
        users.map(|&inst| self.body[inst].op).filter(|op| matches!(op, Opcode::Load | Opcode::Store))
    }

    /// Whether a path from the top of `start` reaches a load of `variable` before a store to it.
    fn is_variable_live(&self, start: BlockId, variable: InstId) -> bool {
        let (mut pending, mut is_visited) = (vec![start], self.body.block_map::<bool>());
        while let Some(block) = pending.pop() {
            match self.list_accesses(block, variable).next() {
                Some(Opcode::Load) => return true,
                None if !std::mem::replace(&mut is_visited[block], true) => pending.extend(self.cfg.succs(block)),
                _ => {}
            }
        }
        false
    }

    pub(super) fn list_removed(&self, history: &PassHistory<'_>) -> Result<Vec<Finding>, String> {
        let output = get_output(history)?;
        let classify = |inst: InstId| {
            let is_removed = !contains_inst(output, inst);
            let reason = find_remark(history, inst, is_removed).unwrap_or_else(|| {
                let step = history.find_lifetime(inst_key(inst))[1].and_then(|it| history.steps.get(it as usize));
                match step.filter(|_| is_removed) {
                    Some(step) => format!("`{}` removes it", step.name),
                    None => self.describe_survivor(output, inst),
                }
            });
            (inst.into(), is_removed, reason)
        };
        Ok(self.body.inst_ids().filter(|&inst| !self.body[inst].op.is_debug_record()).map(classify).collect())
    }

    fn describe_survivor(&self, output: &Body, inst: InstId) -> String {
        let is_user =
            |&user: &InstId| !output[user].op.is_debug_record() && output.operands(user).contains(&inst.into());
        match output.inst_ids().find(is_user) {
            Some(user) => format!("no pass replaces it, and a remaining `{}` uses it", output[user].op.name()),
            None if output[inst].op.is_terminator() => "it is the terminator of a block that remains".to_owned(),
            None if output[inst].op == Opcode::Store => "it writes memory, and no pass removes it".to_owned(),
            None => "no pass of the pipeline removes it".to_owned(),
        }
    }

    pub(super) fn list_hoisted(&self, history: &PassHistory<'_>) -> Result<Vec<Finding>, String> {
        let output = get_output(history)?;
        let cfg = Cfg::new(output);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let classify = |inst: InstId| {
            let (op, source) = (self.body[inst].op, self.body[inst].block);
            let header = self.loops.innermost(source).filter(|_| !op.is_terminator() && !op.is_debug_record())?;
            if !contains_inst(output, inst) {
                return Some((inst.into(), false, "the passes remove or replace it".to_owned()));
            }
            let target = output[inst].block;
            // An instruction that is sunk leaves the loop too, but for a block that does not dominate the header.
            let is_hoisted = target != source
                && loops.depth(target) < self.loops.depth(source)
                && output.layout.contains(&header)
                && dominators.dominates(target, header);
            let is_variant = |operand: &&Value| {
                let is_inside =
                    |it: InstId| contains_inst(self.body, it) && loops.innermost(output[it].block) == Some(header);
                operand.as_inst().is_some_and(is_inside)
            };
            let reason = find_remark(history, inst, is_hoisted).unwrap_or_else(|| {
                match output.operands(inst).iter().find(is_variant) {
                    _ if is_hoisted => "its operands are loop-invariant, so it runs before the loop".to_owned(),
                    _ if op == Opcode::Phi => "a phi stays in the block whose predecessors it selects by".to_owned(),
                    Some(&operand) => format!("its operand `{}` is defined in the loop", self.format_name(operand)),
                    None => "no pass of the pipeline moves it before the loop".to_owned(),
                }
            });
            Some((inst.into(), is_hoisted, reason))
        };
        let findings: Vec<_> = self.body.inst_ids().filter_map(classify).collect();
        if findings.is_empty() { Err("the function has no instruction in a loop".into()) } else { Ok(findings) }
    }
}
