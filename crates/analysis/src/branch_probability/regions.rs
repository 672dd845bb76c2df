//! What lies on each side of a branch, as the heuristics ask it.
//!
//! Nothing here counts what inverting a branch adds or removes, nor debug records, so neither changes a prediction.

use phiddle_ir::{AttrKind, BlockId, Body, Context, GlobalKind, InstId, Module, Opcode, SecondaryMap, Value};

use super::branch_weights::strip_negations;
use super::conditions::{is_library, is_same, tested, uncast};
use crate::{Cfg, Dominators, Loops};

/// What some blocks do.
#[derive(Clone, Copy, Default)]
pub(crate) struct RegionSummary {
    pub calls: u32,
    pub calls_indirectly: bool,
    /// It calls a function that the module only declares.
    pub calls_out: bool,
    /// It passes a constant global, which is mostly a message.
    pub reports: bool,
    pub loads: bool,
    pub stores: bool,
    pub stores_constant: bool,
    pub computes: bool,
    pub fails: bool,
    pub returns: bool,
    /// It holds the header of a loop.
    pub loops: bool,
    /// How many instructions do work.
    pub size: u32,
    /// How many more edges go out than come in.
    pub outflow: i64,
}

impl RegionSummary {
    fn of(ctx: &Context, module: &Module, body: &Body, inst: InstId) -> Self {
        let (op, call) = (body[inst].op, body.call(inst));
        let is_marked = |kind| call.is_some_and(|call| module.call_attr(ctx, call, kind).is_some());
        let call = call.filter(|call| ctx.intrinsic_name(call.callee).is_none());
        let is_text = |&value: &Value| {
            let global = ctx.as_global(value).and_then(|id| module.global(id));
            global.is_some_and(|it| matches!(&it.kind, GlobalKind::Variable(variable) if variable.is_constant))
        };
        let (loads, stores) = (op == Opcode::Load, op == Opcode::Store);
        let computes = op.is_int_binary() && op != Opcode::Xor || op.is_float_binary();
        Self {
            calls: call.is_some().into(),
            calls_indirectly: call.is_some_and(|call| call.callee.is_local()),
            calls_out: call.is_some_and(|call| is_library(ctx, module, call.callee)),
            reports: call.is_some_and(|call| call.args.iter().any(is_text)),
            loads,
            stores,
            stores_constant: stores && body.operands(inst).first().is_some_and(|it| it.as_const().is_some()),
            computes,
            fails: op == Opcode::Unreachable
                || op.is_eh_pad()
                || is_marked(AttrKind::Cold)
                || is_marked(AttrKind::NoReturn),
            returns: op == Opcode::Ret,
            loops: false,
            outflow: 0,
            size: u32::from(call.is_some() || loads || stores || computes),
        }
    }

    fn add(&mut self, other: RegionSummary) {
        self.calls += other.calls;
        self.calls_indirectly |= other.calls_indirectly;
        self.outflow += other.outflow;
        self.calls_out |= other.calls_out;
        self.reports |= other.reports;
        self.loads |= other.loads;
        self.stores |= other.stores;
        self.stores_constant |= other.stores_constant;
        self.computes |= other.computes;
        self.fails |= other.fails;
        self.returns |= other.returns;
        self.loops |= other.loops;
        self.size += other.size;
    }
}

/// What is known of one block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Side {
    /// Every path from it ends in failure.
    pub is_cold: bool,
    /// The block alone.
    pub own: RegionSummary,
    /// The block and those that must follow it, up to a branch or the header of a loop.
    pub run: RegionSummary,
    /// The block where that run stops.
    pub end: Option<BlockId>,
    /// The blocks that it dominates.
    pub region: RegionSummary,
    /// The constant that it returns, or hands to a phi that is returned.
    pub result: Option<Value>,
    /// For each of its first two edges, whether that gives some phi a constant.
    pub gives_constant: [bool; 2],
    /// It gives some phi a value that the branch before it tests.
    pub records: bool,
    /// The loop that it is the header of, where only inner loops count as loops.
    pub round: RegionSummary,
    /// How many blocks can leave that loop, those of inner loops aside.
    pub exits: u32,
}

pub(crate) fn sides(
    ctx: &Context,
    module: &Module,
    body: &Body,
    cfg: &Cfg,
    dominators: &Dominators,
    loops: &Loops,
) -> SecondaryMap<BlockId, Side> {
    let mut sides = SecondaryMap::<BlockId, Side>::new();
    for &block in cfg.rpo() {
        let ret = body.terminator(block).filter(|&inst| body[inst].op == Opcode::Ret);
        let result = ret.and_then(|ret| body.operands(ret).first().copied());
        if result.is_some_and(|it| it.as_const().is_some()) {
            sides[block].result = result;
        }
        for phi in body.phis(block) {
            for &[value, from] in body.incoming(phi) {
                let Some(from) = from.as_block() else { continue };
                let &[before] = cfg.preds(from) else { continue };
                let Some((condition, ..)) = body.terminator(before).and_then(|it| body.two_way(it)) else { continue };
                let (condition, _) = strip_negations(ctx, body, condition);
                sides[from].records |= tested(body, condition).any(|it| is_same(body, it, uncast(body, value)));
            }
            for &[value, from] in body.incoming(phi).iter().filter(|entry| entry[0].as_const().is_some()) {
                let Some(from) = from.as_block() else { continue };
                for (gives, &next) in sides[from].gives_constant.iter_mut().zip(cfg.succs(from)) {
                    *gives |= next == block;
                }
                if result == Some(phi.into()) && cfg.succs(from).len() == 1 {
                    sides[from].result = Some(value);
                }
            }
        }
    }
    for &block in cfg.rpo().iter().rev() {
        let (mut side, succs) = (sides[block], cfg.succs(block));
        body[block].insts.iter().for_each(|&inst| side.own.add(RegionSummary::of(ctx, module, body, inst)));
        side.own.outflow = succs.len() as i64 - cfg.preds(block).len() as i64;
        side.own.loops = loops.is_header(block);
        side.is_cold = !succs.is_empty() && succs.iter().all(|&next| sides[next].is_cold) || side.own.fails;
        (side.run, side.end) = (side.own, Some(block));
        match *succs {
            _ if side.own.loops => side.run = RegionSummary { loops: true, ..RegionSummary::default() },
            [next] if loops.is_header(next) => (side.run.loops, side.end) = (true, Some(next)),
            [next] => {
                side.run.add(sides[next].run);
                side.end = sides[next].end;
            }
            _ => {}
        }
        side.region.add(side.own);
        sides[block] = side;
        if let Some(idom) = dominators.idom(block) {
            sides[idom].region.add(side.region);
        }
        if let Some(header) = loops.innermost(block) {
            sides[header].exits += u32::from(succs.iter().any(|&next| !loops.contains(header, next)));
            sides[header].round.add(RegionSummary { loops: false, ..side.own });
        }
        if let Some(outer) = loops.parent(block).filter(|_| side.own.loops) {
            let inner = RegionSummary { loops: true, ..sides[block].round };
            sides[outer].round.add(inner);
        }
    }
    sides
}
