//! `licm`: loop-invariant code motion (Allen and Cocke, "A Catalogue of Optimizing Transformations", 1971).
//!
//! An instruction whose operands all come from outside a loop gives the same result in every round, so it can run once,
//! in the loop's *preheader*: the one block from which the loop is entered. Two things can stand in the way. What reads
//! memory needs that memory to stay the same. And the preheader runs even when the instruction would not have, so what
//! can be undefined, such as a division or a load, moves only if it was sure to run or is sure to be harmless.

use std::cell::OnceCell;

use phiddle_analysis::{Aliasing, Cfg, Dominators, Effects, FunctionView, Location, Loops};
use phiddle_ir::{BlockId, Flags, InstId, Opcode, SecondaryMap, TypeId, Value};
use phiddle_transform::{Preheaders, can_have_preheader};

use crate::function_context::FunctionPassContext;
use crate::remarks::{quoted, subject};

/// Out of how many loops an instruction moves in one run, and how many writes of a loop a load is compared with.
const MAX_LEVELS: usize = 32;
const MAX_WRITES: usize = 128;

/// The metadata that stays true of an instruction that runs where it would not have.
const HARMLESS: [&[u8]; 6] = [b"dbg", b"range", b"nonnull", b"align", b"nofpclass", b"fpmath"];
/// The metadata that may hold within one iteration only, after an `llvm.experimental.noalias.scope.decl` in the loop.
const SCOPED: [&[u8]; 2] = [b"alias.scope", b"noalias"];

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let cfg = Cfg::new(&pass.editor);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let (scope, remarks) = pass.split();
    if !cfg.rpo().iter().any(|&block| loops.is_header(block)) {
        return remarks.emit_fallback("the function has no loop");
    }
    let mut planner = Planner::new(scope, &cfg, &dominators, &loops);
    let mut moves = Vec::new();
    for &block in cfg.rpo().iter().filter(|&&block| loops.depth(block) > 0) {
        let mut is_first = true;
        for &inst in &scope.body[block].insts {
            let effects = Effects::of(scope, inst);
            let name = |header: BlockId| quoted(scope.ctx, scope.body, header);
            match planner.destination(inst, effects, is_first) {
                Ok((header, is_sure)) => {
                    planner.hoisted[inst] = Some(header);
                    moves.push((inst, header, is_sure));
                    remarks.emit_applied(inst, || {
                        let memory = if effects.reads { ", and so is the memory that it reads" } else { "" };
                        format!(
                            "hoisted {} out of the loop at {}: its operands are loop-invariant{memory}",
                            subject(scope, inst),
                            name(header)
                        )
                    });
                }
                Err(Obstacle::Varies) => {}
                Err(obstacle) => remarks.emit_missed(inst, || {
                    format!(
                        "{} stays in the loop, though its operands are loop-invariant: {}",
                        subject(scope, inst),
                        obstacle.words(scope, inst)
                    )
                }),
            }
            is_first &= !effects.may_stop();
        }
    }
    remarks.emit_fallback("no instruction is loop-invariant: each depends on something that its loop changes");
    if moves.is_empty() {
        return;
    }

    let (ctx, editor, mut preheaders) = (&mut *pass.ctx, &mut pass.editor, Preheaders::new(&cfg, &loops));
    for (inst, header, is_sure) in moves {
        let block = preheaders.get_or_create(ctx, editor, header);
        editor.move_to_block(inst, block);
        let (symbols, inst) = (&ctx.symbols, editor.inst_mut(inst));
        let is_kept = |kind: &[u8]| if is_sure { !SCOPED.contains(&kind) } else { HARMLESS.contains(&kind) };
        inst.attachments = ctx.metadata.filtered(inst.attachments, |kind| is_kept(&symbols[kind]));
    }
    preheaders.connect(editor);
}

/// Why an instruction stays in a loop.
#[derive(Clone, Copy)]
enum Obstacle {
    /// It is not invariant, or is nothing that one would expect to move.
    Varies,
    HasEffect,
    Overwritten(InstId),
    TooManyWrites,
    MightNotRun,
    NoPreheader,
}

impl Obstacle {
    fn words(self, scope: FunctionView<'_>, id: InstId) -> String {
        let inst = &scope.body[id];
        match self {
            Obstacle::HasEffect if inst.flags.contains(Flags::VOLATILE) => "a volatile access happens every time",
            Obstacle::HasEffect if inst.access().is_some() => "another thread may be using that memory",
            Obstacle::Varies | Obstacle::HasEffect => "it may have a side effect",
            Obstacle::Overwritten(writer) => {
                let place = quoted(scope.ctx, scope.body, scope.body[writer].block);
                return format!("{} in {place} may write what it reads", subject(scope, writer));
            }
            Obstacle::TooManyWrites => "the loop writes memory in too many places to check",
            Obstacle::MightNotRun if inst.op == Opcode::Load => {
                "it is not guaranteed to execute, and the address may then be invalid"
            }
            Obstacle::MightNotRun if inst.op == Opcode::Call => {
                "it is not guaranteed to execute, and it is not `speculatable`"
            }
            Obstacle::MightNotRun => "it is not guaranteed to execute, and the division may then be undefined",
            Obstacle::NoPreheader => "cannot insert a preheader: an edge into the loop cannot be split",
        }
        .to_owned()
    }
}

struct Planner<'a> {
    scope: FunctionView<'a>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    aliasing: OnceCell<Aliasing<'a>>,
    /// For each loop, the instructions in it that may write, up to one more than [`MAX_WRITES`].
    writes: SecondaryMap<BlockId, Vec<InstId>>,
    /// The loops in front of which nothing can be put.
    is_closed: SecondaryMap<BlockId, bool>,
    /// For each block, the first from which control is sure to arrive at it.
    run_starts: SecondaryMap<BlockId, Option<BlockId>>,
    /// The loop in front of which each instruction is to stand.
    hoisted: SecondaryMap<InstId, Option<BlockId>>,
}

impl<'a> Planner<'a> {
    fn new(scope: FunctionView<'a>, cfg: &'a Cfg, dominators: &'a Dominators, loops: &'a Loops) -> Self {
        let (mut writes, mut run_starts) =
            (SecondaryMap::<BlockId, Vec<InstId>>::new(), SecondaryMap::<_, Option<BlockId>>::new());
        let mut is_closed = SecondaryMap::new();
        for &block in cfg.rpo().iter().filter(|&&block| loops.depth(block) > 0) {
            let mut may_stop = false;
            for &inst in &scope.body[block].insts {
                let effects = Effects::of(scope, inst);
                may_stop |= effects.may_stop();
                for header in loops.around(block).take_while(|_| effects.writes) {
                    // The loops around a full one are full too.
                    if writes[header].len() > MAX_WRITES {
                        break;
                    }
                    writes[header].push(inst);
                }
            }
            let start = *run_starts[block].get_or_insert(block);
            if let &[next] = cfg.succs(block)
                && !may_stop
                && dominators.idom(next) == Some(block)
            {
                run_starts[next] = Some(start);
            }
            is_closed[block] = loops.is_header(block) && !can_have_preheader(scope.body, cfg, loops, block);
        }
        let (aliasing, hoisted) = (OnceCell::new(), SecondaryMap::new());
        Self { scope, cfg, dominators, loops, aliasing, writes, is_closed, run_starts, hoisted }
    }

    /// The outermost loop that an instruction can leave, and whether that loop was sure to run it. `is_first` tells
    /// whether it is sure to run once its block does.
    fn destination(&self, id: InstId, effects: Effects, is_first: bool) -> Result<(BlockId, bool), Obstacle> {
        let inst = &self.scope.body[id];
        let mut best = Err(Obstacle::Varies);
        if inst.ty == TypeId::VOID
            || matches!(inst.op, Opcode::Phi | Opcode::Alloca)
            || inst.op.is_terminator()
            || inst.op.is_eh_pad()
        {
            return best;
        }
        let start = self.run_starts[inst.block].unwrap_or(inst.block);
        for header in self.loops.around(inst.block).take(MAX_LEVELS) {
            let is_sure = is_first && self.dominators.dominates(start, header);
            match self.obstacle(id, effects, header, is_sure) {
                Some(obstacle) => return best.or(Err(obstacle)),
                None => best = Ok((header, is_sure)),
            }
        }
        best
    }

    fn is_invariant(&self, value: Value, header: BlockId) -> bool {
        value.as_inst().is_none_or(|inst| match self.hoisted[inst] {
            _ if self.scope.body[inst].op == Opcode::AsMetadata => false,
            Some(left) => left == header || !self.loops.contains(header, left),
            None => !self.loops.contains(header, self.scope.body[inst].block),
        })
    }

    fn obstacle(&self, inst: InstId, effects: Effects, header: BlockId, is_sure: bool) -> Option<Obstacle> {
        let (scope, writes) = (self.scope, &self.writes[header]);
        if !scope.body.operands(inst).iter().all(|&operand| self.is_invariant(operand, header)) {
            return Some(Obstacle::Varies);
        }
        if !effects.is_removable() {
            return Some(Obstacle::HasEffect);
        }
        if effects.reads {
            let aliasing = self.aliasing.get_or_init(|| Aliasing::new(scope, self.cfg));
            let location = Location::of(scope, inst);
            if let Some(&writer) = writes.iter().find(|&&it| location.is_none_or(|read| aliasing.may_write(it, read))) {
                return Some(Obstacle::Overwritten(writer));
            }
            if writes.len() > MAX_WRITES {
                return Some(Obstacle::TooManyWrites);
            }
        }
        if effects.may_trap && !is_sure && !scope.can_always_load(inst) {
            return Some(Obstacle::MightNotRun);
        }
        self.is_closed[header].then_some(Obstacle::NoPreheader)
    }
}
