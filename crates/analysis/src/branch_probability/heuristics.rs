//! Guessing a branch from the code around it, after Ball and Larus ("Branch Prediction for Free", 1993). Every rule
//! that applies casts a vote, and the votes are combined as independent evidence, as Wu and Larus do ("Static Branch
//! Frequency and Program Profile Analysis", 1994).
//!
//! No rule cares which side is the true one, so inverting a branch does not change where it is expected to go.

use phiddle_ir::{BlockId, Body, Context, Module, Opcode, SecondaryMap, Value};

use super::branch_weights::strip_negations;
use super::conditions::{Test, address, compcert_outcome, is_same, tested, written_places};
use super::model_weights::RULES;
use super::regions::{RegionSummary, Side, sides};
use crate::{BranchFeature, Cfg, ContextFeature, Dominators, FeatureSet, Loops, Rule, SuccessorFeature};

/// CompCert-KVX's rules, in the order that it asks them. It has no odds, so the rates are Wu and Larus's.
static COMPCERT: [Rule; 6] = [
    Rule::new(0.84, &[BranchFeature::Lacks(SuccessorFeature::Below), BranchFeature::When(ContextFeature::Sign)]),
    Rule::new(0.84, &[BranchFeature::Lacks(SuccessorFeature::Equal), BranchFeature::When(ContextFeature::Float)]),
    Rule::new(0.72, &[BranchFeature::Lacks(SuccessorFeature::NearsReturn)]),
    Rule::new(0.80, &[BranchFeature::Has(SuccessorFeature::Stays)]),
    Rule::new(0.75, &[BranchFeature::Has(SuccessorFeature::EntersLoop)]),
    Rule::new(0.78, &[BranchFeature::Lacks(SuccessorFeature::HoldsCall)]),
];

/// A rule that applies to a two-way branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeuristicMatch {
    /// The rule.
    pub rule: &'static Rule,
    /// Whether it favours the true side.
    pub for_true: bool,
}

/// The probability of the true side, given all the votes.
pub(crate) fn combine(votes: &[HeuristicMatch]) -> f64 {
    let side = |is_true| {
        votes.iter().map(|it| if it.for_true == is_true { it.rule.rate } else { 1.0 - it.rule.rate }).product()
    };
    let (yes, no): (f64, f64) = (side(true), side(false));
    if (yes - no).abs() < 1e-9 * yes { 0.5 } else { yes / (yes + no) }
}

/// The rules, and what they need to know of one function.
pub struct Heuristics<'a> {
    ctx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    dominators: Dominators,
    loops: Loops,
    written: Vec<u32>,
    sides: SecondaryMap<BlockId, Side>,
}

impl<'a> Heuristics<'a> {
    /// The rules for `body`, whose graph is `cfg`. `module` gives the attributes of what it calls.
    pub fn new(ctx: &'a Context, module: &'a Module, body: &'a Body, cfg: &'a Cfg) -> Self {
        let dominators = Dominators::new(cfg);
        let loops = Loops::new(cfg, &dominators);
        let sides = sides(ctx, module, body, cfg, &dominators, &loops);
        Self { ctx, module, body, cfg, dominators, loops, written: written_places(body), sides }
    }

    /// The weights of a block's edges, if some but not all of them lead to failure.
    pub fn avoid_failure(&self, block: BlockId) -> Option<Vec<f64>> {
        let colds = self.cfg.succs(block).iter().map(|&next| self.sides[next].is_cold);
        let differ = colds.clone().any(|is_cold| is_cold) && !colds.clone().all(|is_cold| is_cold);
        differ.then(|| colds.map(|is_cold| if is_cold { 1.0 } else { 999.0 }).collect())
    }

    /// The votes on the two-way branch that ends a block, the strongest first.
    pub(crate) fn matches(&self, block: BlockId) -> Vec<HeuristicMatch> {
        let Some(evidence) = self.evidence(block) else { return Vec::new() };
        let vote = |rule: &'static Rule| {
            let holds = |&side: &bool| rule.clues.iter().all(|&clue| evidence.holds(clue, side));
            Some(HeuristicMatch { rule, for_true: [true, false].into_iter().find(holds)? })
        };
        RULES.iter().filter_map(vote).collect()
    }

    /// The clues on the two-way branch that ends a block.
    pub fn evidence(&self, block: BlockId) -> Option<FeatureSet> {
        let Self { ctx, module, body, cfg, ref loops, ref sides, ref written, .. } = *self;
        let Branch { condition, is_negated, yes, no } = self.branch(block)?;
        let header = loops.innermost(block);
        let evidence = Test { ctx, module, body, loops, written, header }.evidence(condition);
        let mut evidence = if is_negated { evidence.swapped() } else { evidence };
        let traits = [[yes, no], [no, yes]].map(|sides| self.traits(block, condition, sides));
        for ((it, on_true), (_, on_false)) in traits[0].into_iter().zip(traits[1]) {
            if on_true != on_false {
                evidence.give(it, on_true);
            }
        }
        let (yes, no) = (self.through(yes), self.through(no));
        let is_exit = self.stays(block, yes, no).is_some();
        let before = Some(cfg.preds(block)).filter(|preds| preds.len() == 1).map(|preds| preds[0]);
        evidence.note(&[
            (ContextFeature::Straight, header.is_none()),
            (ContextFeature::InBody, header.is_some() && !is_exit),
            (ContextFeature::Diamond, cfg.preds(yes).len() == 1 && cfg.preds(no).len() == 1),
            (ContextFeature::NoExit, !is_exit),
            (ContextFeature::Entry, cfg.entry() == Some(block)),
            (ContextFeature::Chained, before.is_some_and(|before| self.retests(before, condition))),
            (ContextFeature::AfterJoin, cfg.preds(block).len() > 1 && header != Some(block)),
            (ContextFeature::Guarded, before.is_some_and(|before| cfg.succs(before).len() == 2)),
            (ContextFeature::SmallFunction, cfg.entry().is_some_and(|entry| sides[entry].region.size < 24)),
        ]);
        if let Some(header) = header {
            let Side { round, exits, .. } = sides[header];
            evidence.note(&[
                (ContextFeature::Nested, loops.depth(block) > 1),
                (ContextFeature::Innermost, !round.loops),
                (ContextFeature::Outer, round.loops),
                (ContextFeature::OnlyExit, exits == 1),
                (ContextFeature::ManyExits, exits > 1),
                (ContextFeature::QuietLoop, round.calls == 0),
                (ContextFeature::SearchLoop, !round.stores),
                (ContextFeature::SmallLoop, round.size < 8),
                (ContextFeature::LargeLoop, round.size >= 64),
                (ContextFeature::Header, block == header),
                (ContextFeature::Latch, is_exit && [yes, no].contains(&header)),
            ]);
        }
        Some(evidence)
    }

    /// Which traits a side has. `start` is the branch's successor on that side.
    fn traits(&self, block: BlockId, condition: Value, [start, other]: [BlockId; 2]) -> [(SuccessorFeature, bool); 38] {
        let Self { ctx, body, cfg, ref loops, ref sides, .. } = *self;
        let (side, other, header) = (self.through(start), self.through(other), loops.innermost(block));
        // Both sides reach a block where they join, so what that does says nothing of either.
        let is_own = cfg.preds(side).len() == 1;
        let of = |side| if cfg.preds(side).len() == 1 { sides[side] } else { Side::default() };
        let (Side { own, run, region, result, records, .. }, detour) = (of(side), of(other).region);
        let passage = if cfg.succs(start).len() == 1 { of(start) } else { Side::default() };
        let result = result.or(passage.result);
        let edge = usize::from(cfg.succs(block).first() != Some(&start));
        let function = cfg.entry().map(|entry| sides[entry].region).unwrap_or_default();
        let around = header.map_or(function, |header| sides[header].round);
        let meets = !is_own && self.dominators.idom(side) == Some(block);
        let is_next_test = matches!(*cfg.succs(other), [a, b] if self.through(a) == side || self.through(b) == side);
        let insts = if is_own { &body[side].insts[..] } else { &[] };
        let is_tested = |&operand: &Value| tested(body, condition).any(|value| is_same(body, value, operand));
        // Inverting a branch may add or remove the first three.
        let is_work = |op: Opcode| {
            !matches!(op, Opcode::ICmp | Opcode::FCmp | Opcode::Xor | Opcode::Phi) && !op.is_debug_record()
        };
        let mut operands = insts.iter().filter(|&&inst| is_work(body[inst].op)).flat_map(|&inst| body.operands(inst));
        let stores = insts.iter().filter(|&&inst| body[inst].op == Opcode::Store);
        let is_source =
            |&at: &Value| tested(body, condition).filter_map(|it| address(body, it)).any(|it| is_same(body, it, at));
        [
            (SuccessorFeature::Stays, header.is_some_and(|header| loops.contains(header, side))),
            (SuccessorFeature::NextRound, header.is_some() && sides[side].end == header),
            (SuccessorFeature::EntersLoop, self.enters_loop(block, side)),
            (SuccessorFeature::HoldsLoop, region.loops),
            (SuccessorFeature::Calls, own.calls > 0),
            (SuccessorFeature::HoldsCall, region.calls > 0),
            (SuccessorFeature::CallsOut, own.calls_out),
            (SuccessorFeature::Reports, own.reports),
            (SuccessorFeature::Stores, own.stores),
            (SuccessorFeature::HoldsStore, region.stores),
            (SuccessorFeature::StoresConstant, own.stores_constant),
            (SuccessorFeature::Loads, own.loads),
            (SuccessorFeature::Computes, own.computes),
            (SuccessorFeature::Updates, stores.filter_map(|&store| body.operands(store).get(1)).any(is_source)),
            (SuccessorFeature::Uses, operands.any(is_tested)),
            (SuccessorFeature::Returns, run.returns),
            (SuccessorFeature::NearsReturn, sides[side].run.returns),
            (SuccessorFeature::ReturnsConstant, result.is_some()),
            (
                SuccessorFeature::ReturnsCode,
                result.and_then(|it| ctx.as_int(it)).is_some_and(|it| !(0..=1).contains(&it)),
            ),
            (SuccessorFeature::GivesConstant, sides[block].gives_constant[edge] || passage.gives_constant[0]),
            (SuccessorFeature::MayFail, region.fails),
            (SuccessorFeature::Joins, !is_own),
            (SuccessorFeature::Shared, cfg.preds(side).len() >= 4),
            (SuccessorFeature::Skips, !is_own && cfg.succs(other) == [side]),
            (SuccessorFeature::CutsShort, !is_own && is_next_test),
            // Every edge out of the detour, and the branch's own, ends here.
            (
                SuccessorFeature::Bypasses,
                meets && !detour.returns && detour.outflow + 2 == cfg.preds(side).len() as i64,
            ),
            (SuccessorFeature::Meets, meets),
            (SuccessorFeature::Escapes, region.outflow > 0),
            (SuccessorFeature::Records, records),
            (SuccessorFeature::HoldsReport, region.reports),
            (SuccessorFeature::HoldsCallOut, region.calls_out),
            (SuccessorFeature::Indirect, region.calls_indirectly),
            (SuccessorFeature::LoneCall, region.calls > 0 && region.calls == around.calls),
            (SuccessorFeature::Most, 2 * region.size > around.size),
            (SuccessorFeature::TestsAgain, is_own && cfg.succs(side).len() > 1),
            (SuccessorFeature::Retests, is_own && self.retests(side, condition)),
            (SuccessorFeature::Longer, region.size > 2 * detour.size + 1),
            (SuccessorFeature::FarLonger, region.size > 8 * detour.size + 16),
        ]
    }

    /// The first of CompCert-KVX's rules to answer.
    pub(crate) fn compcert_vote(&self, block: BlockId) -> Option<HeuristicMatch> {
        let Branch { condition, is_negated, yes, no } = self.branch(block)?;
        let prefer = |is_good: fn(RegionSummary) -> bool| {
            let [yes, no] = [yes, no].map(|side| is_good(self.sides[side].run));
            (yes != no).then_some(yes)
        };
        let is_first = self.loops.innermost(block).is_some_and(|header| {
            header == block || matches!(*self.cfg.succs(header), [next] if self.sides[next].end == Some(block))
        });
        let is_float = condition.as_inst().is_some_and(|inst| self.body[inst].op == Opcode::FCmp);
        let outcome = compcert_outcome(self.ctx, self.body, condition).map(|it| it != is_negated);
        let answers = [
            outcome.filter(|_| !is_float),
            outcome,
            prefer(|run| !run.returns),
            self.stays(block, yes, no).filter(|_| is_first),
            prefer(|run| run.loops),
            prefer(|run| run.calls == 0),
        ];
        COMPCERT.iter().zip(answers).find_map(|(rule, answer)| Some(HeuristicMatch { rule, for_true: answer? }))
    }

    fn branch(&self, block: BlockId) -> Option<Branch> {
        let (condition, yes, no) = self.body.two_way(self.body.terminator(block)?)?;
        let (condition, is_negated) = strip_negations(self.ctx, self.body, condition);
        Some(Branch { condition, is_negated, yes, no })
    }

    /// Where an edge leads, past a block that merely splits it and opens no loop.
    fn through(&self, side: BlockId) -> BlockId {
        let is_empty =
            || self.body[side].insts.iter().filter(|&&it| !self.body[it].op.is_debug_record()).nth(1).is_none();
        match (self.cfg.preds(side), self.cfg.succs(side)) {
            ([_], &[next]) if is_empty() && (!self.loops.is_header(next) || self.loops.contains(next, side)) => next,
            _ => side,
        }
    }

    /// Whether the true side stays in the block's loop, if just one side does.
    fn stays(&self, block: BlockId, yes: BlockId, no: BlockId) -> Option<bool> {
        let header = self.loops.innermost(block)?;
        let [yes, no] = [yes, no].map(|side| self.loops.contains(header, side));
        (yes != no).then_some(yes)
    }

    /// Whether `side` is the header of a loop that `block` is outside of, or jumps straight to one. A loop that
    /// starts with its own test needs no guard, so it does not count.
    fn enters_loop(&self, block: BlockId, side: BlockId) -> bool {
        let tests_first = |header| match *self.cfg.succs(header) {
            [yes, no] => yes != header && no != header && self.stays(header, yes, no).is_some(),
            _ => false,
        };
        let is_new =
            |header| self.loops.is_header(header) && !self.loops.contains(header, block) && !tests_first(header);
        is_new(side) || self.cfg.preds(side).len() == 1 && matches!(*self.cfg.succs(side), [next] if is_new(next))
    }

    /// Whether the branch that ends a block tests a value that `condition` tests too.
    fn retests(&self, block: BlockId, condition: Value) -> bool {
        let is_tested = |value| tested(self.body, condition).any(|other| is_same(self.body, value, other));
        self.branch(block).is_some_and(|branch| tested(self.body, branch.condition).any(is_tested))
    }
}

/// A two-way branch, with the negations taken off its condition.
struct Branch {
    condition: Value,
    is_negated: bool,
    yes: BlockId,
    no: BlockId,
}
