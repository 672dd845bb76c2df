//! Live values, with the round in which the textbook's iteration finds each.
//!
//! That iteration starts from empty sets, and in each round visits the blocks in postorder:
//!
//! ```text
//! out(B) = what B hands to its successors' phis  ∪  in(S) for each successor S
//! in(B)  = what B uses before defining it        ∪  (out(B) − what B defines)
//! ```
//!
//! So a phi's operand is live out of its predecessor, and neither it nor the phi is thereby live into the phi's block.
//!
//! Running those rounds would take cubic time on a nest of loops. Instead each value is followed backwards from its
//! uses. Along an edge to a block that a round visits later it arrives in the same round, and else in the next.

use std::collections::VecDeque;

use phiddle_ir::{BlockId, Body, EntityRef, Opcode, Value};

use crate::{Cfg, Users};

/// A member of a set of live values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Live {
    /// A parameter or a result.
    pub value: Value,
    /// The round, from 1, in which it joins the set.
    pub round: u32,
}

#[derive(Clone, Default)]
struct Sets {
    used: Vec<Value>,
    live_in: Vec<Live>,
    live_out: Vec<Live>,
}

/// The values that may still be used, at the top and at the bottom of each block. Sets are in the order of the text.
#[derive(Clone)]
pub struct Liveness {
    sets: Vec<Sets>,
    order: Vec<BlockId>,
    rounds: u32,
}

/// Adds the value that is being followed to a set, unless it is there.
fn join(set: &mut Vec<Live>, live: Live) -> bool {
    let is_new = set.last().is_none_or(|last| last.value != live.value);
    set.extend(is_new.then_some(live));
    is_new
}

impl Liveness {
    /// The live values of a function, unless finding them takes more than `limit` steps along edges. Values times
    /// edges is the most that it can take.
    pub fn new(body: &Body, cfg: &Cfg, mut limit: usize) -> Option<Self> {
        let unreachable = body.layout.iter().rev().filter(|&&block| !cfg.is_reachable(block));
        let order: Vec<_> = cfg.rpo().iter().rev().chain(unreachable).copied().collect();
        let (mut turns, mut places) = (vec![0; body.blocks.len()], vec![0; body.insts.len()]);
        order.iter().zip(0u32..).for_each(|(block, turn)| turns[block.index()] = turn);
        body.inst_ids().zip(0u32..).for_each(|(inst, place)| places[inst.index()] = place);

        let phis = body.inst_ids().filter(|&inst| body[inst].op == Opcode::Phi);
        let mut handed: Vec<[Value; 2]> = phis.flat_map(|phi| body.incoming(phi)).copied().collect();
        handed.sort_unstable();

        let (users, mut sets, mut rounds) = (Users::new(body), vec![Sets::default(); body.blocks.len()], 1);
        // Blocks that the value reaches, in order of round: each with whether it arrives at the bottom.
        let mut pending = VecDeque::new();
        for value in body.locals().filter(|value| value.as_block().is_none()) {
            let definition = value.as_inst();
            let home = definition.map(|inst| body[inst].block);
            let own = handed[handed.partition_point(|entry| entry[0] < value)..].iter().take_while(|it| it[0] == value);
            pending.extend(own.filter_map(|entry| Some((entry[1].as_block()?, true, 1))));
            for &user in users.of(value).iter().filter(|&&user| body[user].op != Opcode::Phi) {
                let block = body[user].block;
                if home != Some(block) || definition.is_some_and(|inst| places[inst.index()] >= places[user.index()]) {
                    let used = &mut sets[block.index()].used;
                    used.extend((used.last() != Some(&value)).then_some(value));
                    pending.push_back((block, false, 1));
                }
            }
            while let Some((block, at_bottom, round)) = pending.pop_front() {
                let (own, live) = (&mut sets[block.index()], Live { value, round });
                if at_bottom && !join(&mut own.live_out, live) {
                    continue;
                }
                // Only an arrival at the bottom can come after the first round, and this one was news.
                rounds = rounds.max(round + 1);
                if at_bottom && home == Some(block) || !join(&mut own.live_in, live) {
                    continue;
                }
                limit = limit.checked_sub(cfg.preds(block).len())?;
                for &pred in cfg.preds(block) {
                    if turns[pred.index()] > turns[block.index()] {
                        pending.push_front((pred, true, round));
                    } else {
                        pending.push_back((pred, true, round + 1));
                    }
                }
            }
        }
        Some(Self { sets, order, rounds })
    }

    /// The values that a block uses before it defines them, its phis' operands aside.
    pub fn used(&self, block: BlockId) -> &[Value] {
        &self.sets[block.index()].used
    }

    /// The values that are live at the top of a block, before its phis.
    pub fn live_in(&self, block: BlockId) -> &[Live] {
        &self.sets[block.index()].live_in
    }

    /// The values that are live after a block's terminator.
    pub fn live_out(&self, block: BlockId) -> &[Live] {
        &self.sets[block.index()].live_out
    }

    /// The order in which a round visits the blocks: postorder, and then the unreachable ones from the last.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// How many rounds the iteration takes. The last is the one that changes nothing.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }
}
