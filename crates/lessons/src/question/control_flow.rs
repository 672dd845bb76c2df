//! The solutions of questions about dominance, loops and liveness.

use phiddle_analysis::Liveness;
use phiddle_ir::{BlockId, Value};

use super::{AnalyzedFunction, Finding};

/// The limit on the total size of the sets of live values.
const LIVENESS_LIMIT: usize = 1 << 20;

impl AnalyzedFunction<'_> {
    pub(super) fn list_dominated(&self, dominator: BlockId) -> Vec<Finding> {
        let name = self.format_name(dominator);
        let classify = |block: BlockId| {
            let is_dominated = self.dominators.dominates(dominator, block);
            let reason = match self.cfg.path_avoiding(block, dominator) {
                _ if block == dominator => "every block dominates itself".to_owned(),
                Some(path) if path.len() == 1 => format!("it is the entry block, so it runs before `{name}`"),
                Some(path) => format!("the path `{}` avoids `{name}`", self.format_path(&path)),
                None => format!("every path from the entry to it passes through `{name}`"),
            };
            (block.into(), is_dominated, reason)
        };
        self.list_reachable_blocks().map(classify).collect()
    }

    pub(super) fn list_loop_blocks(&self, header: BlockId) -> Result<Vec<Finding>, String> {
        let name = self.format_name(header);
        if !self.loops.is_header(header) {
            return Err(format!("the block `{name}` is not the header of a natural loop"));
        }
        let classify = |block: BlockId| {
            let is_inside = self.loops.contains(header, block);
            let reason = if block == header {
                "the header is part of its loop".to_owned()
            } else if is_inside {
                format!("`{name}` dominates it, and it reaches a back edge to `{name}`")
            } else if self.dominators.dominates(header, block) {
                format!("it reaches no back edge to `{name}` without passing through `{name}` first")
            } else {
                format!("the header `{name}` does not dominate it")
            };
            (block.into(), is_inside, reason)
        };
        Ok(self.list_reachable_blocks().map(classify).collect())
    }

    pub(super) fn list_live_values(&self, block: BlockId) -> Result<Vec<Finding>, String> {
        let liveness = Liveness::new(self.body, &self.cfg, LIVENESS_LIMIT).ok_or("the function is too large")?;
        let name = self.format_name(block);
        let classify = |value: Value| {
            let is_live = is_live_in(&liveness, block, value);
            let reason = match value.as_inst().map(|inst| self.body[inst].block) {
                _ if is_live => self.describe_next_use(&liveness, block, value),
                Some(home) if home == block => format!("it is defined in `{name}` itself"),
                Some(home) if !self.dominators.dominates(home, block) => {
                    format!("its definition in `{}` does not dominate `{name}`", self.format_name(home))
                }
                Some(_) => format!("no path from `{name}` reaches a use without passing through its definition"),
                None => format!("no path from `{name}` reaches a use"),
            };
            (value, is_live, reason)
        };
        Ok(self.body.locals().filter(|local| local.as_block().is_none()).map(classify).collect())
    }

    /// Names the nearest use that makes `value` live into `start`.
    fn describe_next_use(&self, liveness: &Liveness, start: BlockId, value: Value) -> String {
        let (mut queue, mut index) = (vec![start], 0);
        while let Some(&block) = queue.get(index) {
            index += 1;
            let (name, successors) = (self.format_name(block), self.cfg.succs(block));
            let mut phis = successors.iter().flat_map(|&successor| self.body.phis(successor));
            if let Some(phi) = phis.find(|&phi| self.body.incoming(phi).contains(&[value, block.into()])) {
                return format!("the phi `{}` uses it at the end of `{name}`", self.format_name(phi));
            }
            if liveness.used(block).contains(&value) {
                let path = if block == start {
                    String::new()
                } else {
                    format!(", which `{}` reaches", self.format_name(start))
                };
                return format!("it is used in `{name}`{path}");
            }
            for &successor in successors {
                if is_live_in(liveness, successor, value) && !queue.contains(&successor) {
                    queue.push(successor);
                }
            }
        }
        "a path from the block reaches a use".to_owned()
    }
}

fn is_live_in(liveness: &Liveness, block: BlockId, value: Value) -> bool {
    liveness.live_in(block).iter().any(|live| live.value == value)
}
