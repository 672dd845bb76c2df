//! The fixed point of `sccp`. A round goes through the function in reverse postorder, but visits only the blocks that
//! have just been reached and the users of values that have just changed. A value changes at most four times.
//!
//! A phi may be visited in every round, so it never reads all its entries: each is met when its edge is first taken,
//! and again when its value changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use phiddle_analysis::{Cfg, Users};
use phiddle_ir::{
    BlockId, Body, ConstId, ConstKind, Context, EntitySet, GlobalId, InstId, Module, Opcode, SecondaryMap, TypeId,
    Value, ValueKind,
};
use phiddle_transform::Folder;

/// What is believed about a value. Beliefs only ever move down this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lattice {
    /// Nothing has computed it yet (⊤).
    #[default]
    Unknown,
    /// It has been this every time so far.
    Constant(ConstId),
    /// It may differ from run to run (⊥).
    Varying,
}

/// What changed in one round.
#[derive(Clone, Debug, Default)]
pub struct Round {
    /// The blocks that were found to run.
    pub blocks: Vec<BlockId>,
    /// The edges that were found to be taken.
    pub edges: Vec<(BlockId, BlockId)>,
    /// The values that moved down, and where to.
    pub values: Vec<(InstId, Lattice)>,
}

/// The edges out of a block that can be taken.
#[derive(Clone, Copy, Default, PartialEq)]
enum Exits {
    #[default]
    None,
    Only(BlockId),
    All,
}

impl Exits {
    fn include(self, target: BlockId) -> bool {
        self == Exits::All || self == Exits::Only(target)
    }
}

/// One entry of a phi.
#[derive(Clone, Copy)]
struct Entry {
    phi: InstId,
    value: Value,
    from: BlockId,
}

/// The entries of all phis, in the order of a key.
struct Entries {
    sorted: Vec<Entry>,
    key: fn(&Entry) -> Value,
}

impl Entries {
    fn new(body: &Body, key: fn(&Entry) -> Value) -> Self {
        let mut sorted = Vec::new();
        for phi in body.layout.iter().flat_map(|&block| body.phis(block)) {
            let entry = |&[value, from]: &[Value; 2]| Some(Entry { phi, value, from: from.as_block()? });
            sorted.extend(body.incoming(phi).iter().filter_map(entry));
        }
        sorted.sort_unstable_by_key(key);
        Self { sorted, key }
    }

    fn with(&self, key: Value) -> impl Iterator<Item = &Entry> {
        let start = self.sorted.partition_point(|entry| (self.key)(entry) < key);
        self.sorted[start..].iter().take_while(move |entry| (self.key)(entry) == key)
    }
}

/// The fixed point.
pub(super) struct Facts {
    pub values: SecondaryMap<InstId, Lattice>,
    pub reached: EntitySet<BlockId>,
    /// Empty unless asked for.
    pub rounds: Vec<Round>,
}

pub(super) struct Solver<'a> {
    ctx: &'a mut Context,
    body: &'a Body,
    folder: Folder<'a>,
    facts: Facts,
    exits: SecondaryMap<BlockId, Exits>,
    /// For each phi, the meet of all that the edges taken so far have brought.
    arrived: SecondaryMap<InstId, Lattice>,
    /// Each reachable instruction's place in reverse postorder.
    places: SecondaryMap<InstId, u32>,
    /// What is to be visited, by round and place. The flag means the whole block that starts there.
    queue: BinaryHeap<Reverse<(u32, u32, InstId, bool)>>,
    /// The instructions that have been visited, and are not queued again yet.
    settled: EntitySet<InstId>,
    now: (u32, u32),
}

impl<'a> Solver<'a> {
    pub(super) fn solve(
        ctx: &'a mut Context,
        module: &'a Module,
        function: GlobalId,
        body: &'a Body,
        keeps_rounds: bool,
    ) -> Facts {
        let (cfg, users, mut places) = (Cfg::new(body), Users::new(body), body.inst_map());
        cfg.rpo().iter().flat_map(|&block| &body[block].insts).zip(1..).for_each(|(&inst, place)| places[inst] = place);
        let mut solver = Self {
            ctx,
            body,
            folder: Folder::new(module, function),
            facts: Facts {
                values: body.inst_map(),
                reached: EntitySet::with_capacity(body.blocks.len()),
                rounds: Vec::from_iter(keeps_rounds.then(Round::default)),
            },
            exits: body.block_map(),
            arrived: SecondaryMap::new(),
            places,
            queue: BinaryHeap::new(),
            settled: EntitySet::with_capacity(body.insts.len()),
            now: (0, 0),
        };
        let by_source = Entries::new(body, |entry| entry.from.into());
        let by_value = Entries::new(body, |entry| entry.value);
        solver.reach(body.layout[0]);
        while let Some(Reverse((round, _, first, is_block))) = solver.queue.pop() {
            if keeps_rounds && round > solver.now.0 {
                solver.facts.rounds.push(Round::default());
            }
            for &inst in if is_block { &body[body[first].block].insts[..] } else { std::slice::from_ref(&first) } {
                solver.now = (round, solver.places[inst]);
                solver.settled.insert(inst);
                if body[inst].op.is_terminator() {
                    solver.leave(inst);
                    by_source.with(body[inst].block.into()).for_each(|entry| solver.bring(entry));
                }
                if solver.visit(inst) {
                    let users = users.of(inst);
                    users.iter().for_each(|&user| solver.revisit(user));
                    if users.iter().any(|&user| body[user].op == Opcode::Phi) {
                        by_value.with(inst.into()).for_each(|entry| solver.bring(entry));
                    }
                }
            }
        }
        solver.facts
    }

    /// Queues for this round what lies ahead, and for the next what lies behind.
    fn enqueue(&mut self, inst: InstId, is_block: bool) {
        let place = self.places[inst];
        self.queue.push(Reverse((self.now.0 + u32::from(place <= self.now.1), place, inst, is_block)));
    }

    fn revisit(&mut self, inst: InstId) {
        if self.facts.values[inst] != Lattice::Varying && self.settled.remove(inst) {
            self.enqueue(inst, false);
        }
    }

    fn record(&mut self, change: impl FnOnce(&mut Round)) {
        if let Some(round) = self.facts.rounds.last_mut() {
            change(round);
        }
    }

    fn reach(&mut self, block: BlockId) {
        let body = self.body;
        if self.facts.reached.insert(block) {
            self.record(|round| round.blocks.push(block));
            self.enqueue(body[block].insts[0], true);
        } else {
            body.phis(block).for_each(|phi| self.revisit(phi));
        }
    }

    fn belief(&self, value: Value) -> Lattice {
        belief(&self.facts.values, value)
    }

    /// Lets a phi know what an entry holds now, if its edge can be taken.
    fn bring(&mut self, entry: &Entry) {
        if self.exits[entry.from].include(self.body[entry.phi].block) {
            self.arrived[entry.phi] = self.meet(self.arrived[entry.phi], self.belief(entry.value));
        }
    }

    /// Tells whether the instruction's value changed.
    fn visit(&mut self, inst: InstId) -> bool {
        if self.body[inst].ty == TypeId::VOID {
            return false;
        }
        let (old, found) = (self.facts.values[inst], self.evaluate(inst));
        let new = self.meet(old, found);
        if new != old {
            self.facts.values[inst] = new;
            self.record(|round| round.values.push((inst, new)));
        }
        new != old
    }

    /// Follows the edges that a terminator can take.
    fn leave(&mut self, terminator: InstId) {
        let (body, block) = (self.body, self.body[terminator].block);
        let operands = body.operands(terminator);
        let condition = match operands.first().map(|&condition| self.belief(condition)) {
            Some(Lattice::Constant(constant)) => {
                Some(constant).filter(|&it| self.ctx.constants.as_big_int(it).is_some())
            }
            _ => None,
        };
        let target = condition.and_then(|constant| match body[terminator].op {
            Opcode::Br => operands[1 + usize::from(self.ctx.constants.is_zero(constant))].as_block(),
            Opcode::Switch => {
                let case = body.cases(terminator).iter().find(|case| case[0] == constant.into());
                case.map_or(operands[1], |case| case[1]).as_block()
            }
            _ => None,
        });
        let (old, found) = (self.exits[block], target.map_or(Exits::All, Exits::Only));
        let new = if old == Exits::None || old == found { found } else { Exits::All };
        self.exits[block] = new;
        for next in body.successors(block).filter(|&next| new.include(next) && !old.include(next)) {
            self.record(|round| round.edges.push((block, next)));
            self.reach(next);
        }
    }

    fn evaluate(&mut self, inst: InstId) -> Lattice {
        let (body, values) = (self.body, &self.facts.values);
        let operands = body.operands(inst);
        let constant = |value| match belief(values, value) {
            Lattice::Constant(constant) => Some(constant),
            _ => None,
        };
        let number = |value| self.ctx.constants.as_int(constant(value)?);
        // One operand can settle the result: `x * 0`, `x & 0`, `x | -1`.
        let absorbing = |wanted| operands.iter().find(|&&operand| number(operand) == Some(wanted));
        match body[inst].op {
            Opcode::Phi => self.arrived[inst],
            Opcode::Select if let Some(bit) = number(operands[0]) => self.belief(operands[1 + usize::from(bit == 0)]),
            Opcode::Select if constant(operands[0]).is_none() => {
                self.meet(self.belief(operands[1]), self.belief(operands[2]))
            }
            Opcode::Mul | Opcode::And if let Some(&zero) = absorbing(0) => self.belief(zero),
            Opcode::Or if let Some(&ones) = absorbing(-1) => self.belief(ones),
            _ => self
                .folder
                .fold(self.ctx, body, inst, constant)
                .map_or(Lattice::Varying, |it| Lattice::Constant(it.constant)),
        }
    }

    /// What is believed about a value that is sometimes `a` and sometimes `b`.
    fn meet(&self, a: Lattice, b: Lattice) -> Lattice {
        // Poison may be taken for anything, and `undef` for anything that is not poison.
        let gives_way = |constant: ConstId, other: ConstId| match self.ctx.constants[constant].kind {
            ConstKind::Undef => self.ctx.constants[other].kind.is_plain(),
            kind => kind == ConstKind::Poison,
        };
        match (a, b) {
            (Lattice::Unknown, other) | (other, Lattice::Unknown) => other,
            (Lattice::Constant(x), Lattice::Constant(y)) if x == y || gives_way(y, x) => a,
            (Lattice::Constant(x), Lattice::Constant(y)) if gives_way(x, y) => b,
            _ => Lattice::Varying,
        }
    }
}

fn belief(values: &SecondaryMap<InstId, Lattice>, value: Value) -> Lattice {
    match value.kind() {
        ValueKind::Const(constant) => Lattice::Constant(constant),
        ValueKind::Inst(inst) => values[inst],
        _ => Lattice::Varying,
    }
}
