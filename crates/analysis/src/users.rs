//! Who uses each value. The IR keeps no such lists, so they are made when they are needed.

use phiddle_ir::{Body, EntityRef, InstId, Value, ValueKind};

/// The instructions that name each instruction and each parameter as an operand. Debug records use nothing.
pub struct Users {
    params: usize,
    /// The users of value `i` lie between entries `i` and `i + 1`. Parameters come first.
    bounds: Vec<u32>,
    pool: Vec<InstId>,
}

impl Users {
    /// The uses in all of a function's blocks, reachable or not.
    pub fn new(body: &Body) -> Self {
        let params = body.params.len();
        let mut bounds = vec![0; params + body.insts.len() + 2];
        let uses = || {
            let used_by = |user| body.operands(user).iter().filter_map(move |&used| Some((slot(params, used)?, user)));
            body.inst_ids().flat_map(used_by)
        };
        uses().for_each(|(used, _)| bounds[used + 2] += 1);
        for index in 1..bounds.len() {
            bounds[index] += bounds[index - 1];
        }
        let mut pool = vec![InstId::new(0); bounds[bounds.len() - 1] as usize];
        uses().for_each(|(used, user)| {
            pool[bounds[used + 1] as usize] = user;
            bounds[used + 1] += 1;
        });
        Self { params, bounds, pool }
    }

    /// The user of each use of a value, in the order of the text. Constants, blocks and newer instructions have none.
    pub fn of(&self, value: impl Into<Value>) -> &[InstId] {
        match slot(self.params, value.into()).and_then(|slot| self.bounds.get(slot..slot + 2)) {
            Some(bounds) => &self.pool[bounds[0] as usize..bounds[1] as usize],
            None => &[],
        }
    }
}

#[inline]
fn slot(params: usize, value: Value) -> Option<usize> {
    match value.kind() {
        ValueKind::Inst(inst) => Some(params + inst.index()),
        ValueKind::Param(index) => Some(index),
        _ => None,
    }
}
