//! `early-cse`: computes each expression once (Briggs, Cooper and Simpson, "Value Numbering", 1997).
//!
//! The blocks are visited down the dominator tree, with a table of what has been computed on the way there. An
//! instruction that is in the table already is replaced by the earlier one. What reads memory is looked up together
//! with the *generation* of memory, and a new generation starts at every write and wherever paths meet. So a load is
//! replaced by an earlier load, or by the value of a store, only if nothing at all can have been written in between.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use phiddle_analysis::{Cfg, Effects, FunctionView};
use phiddle_ir::{BlockId, Detail, InstId, Opcode, SecondaryMap, TypeId, Value};
use phiddle_transform::{FunctionEditor, create_int_constant};
use rustc_hash::FxBuildHasher;

use crate::function_context::FunctionPassContext;
use crate::remarks::{quoted, subject};
use crate::scalar::instsimplify::Simplifier;

/// The metadata that an instruction keeps when it takes over from another: it describes only that instruction's own
/// execution. Any other kind stays only if both instructions have it.
const OWN_METADATA: [&[u8]; 6] =
    [b"dbg", b"DIAssignID", b"prof", b"noundef", b"dereferenceable", b"dereferenceable_or_null"];
/// The metadata that says which accesses cannot alias this one.
const ALIAS_METADATA: [&[u8]; 4] = [b"tbaa", b"alias.scope", b"noalias", b"invariant.group"];

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let cfg = Cfg::new(&pass.editor);
    let simplifier = Simplifier::new(pass, &cfg);
    let mut blocks = cfg.rpo().to_vec();
    blocks.sort_unstable_by_key(|&block| simplifier.dominators.preorder_range(block).start);
    let size = blocks.iter().map(|&block| pass.editor[block].insts.len()).sum();
    let mut cse = Cse {
        simplifier,
        table: HashTable::with_capacity(size),
        pool: Vec::with_capacity(2 * size),
        outcomes: pass.editor.inst_map(),
        generation: 0,
        generations: 0,
    };
    let mut last_generations = pass.editor.block_map::<u32>();
    for block in blocks {
        match *cfg.preds(block) {
            [only] => {
                cse.generation = last_generations[only];
                cse.note_branch(pass, only, block);
            }
            _ => cse.forget_memory(),
        }
        cse.visit_block(pass, block);
        last_generations[block] = cse.generation;
    }
    cse.simplifier.settle(pass);
    pass.remarks.emit_fallback("there is no common subexpression, and no load repeats an access before the next write");
}

/// What an instruction computes, but for its operands. A store counts as the load that would read it back.
#[derive(Clone, Copy, PartialEq, Hash)]
struct Shape {
    op: Opcode,
    ty: TypeId,
    detail: Detail,
    /// 0 for what does not read memory.
    generation: u32,
}

/// An entry of the table.
struct Available {
    hash: u64,
    shape: Shape,
    /// Its operands in the pool.
    operands: std::ops::Range<usize>,
    inst: InstId,
}

struct Cse<'a> {
    simplifier: Simplifier<'a>,
    table: HashTable<Available>,
    pool: Vec<Value>,
    /// For a condition, a block that only one side of a branch on it leads to, and which side.
    outcomes: SecondaryMap<InstId, Option<(BlockId, bool)>>,
    generation: u32,
    generations: u32,
}

impl Cse<'_> {
    fn forget_memory(&mut self) {
        self.generations += 1;
        self.generation = self.generations;
    }

    fn note_branch(&mut self, pass: &FunctionPassContext, from: BlockId, to: BlockId) {
        if let Some((condition, yes, _)) = pass.editor.terminator(from).and_then(|branch| pass.editor.two_way(branch))
            && let Some(condition) = pass.editor.resolve(condition).as_inst()
        {
            self.outcomes[condition] = Some((to, to == yes));
        }
    }

    fn visit_block(&mut self, pass: &mut FunctionPassContext, block: BlockId) {
        // A store that nothing can have seen yet.
        let mut unseen = None;
        for index in 0..pass.editor[block].insts.len() {
            let inst = pass.editor[block].insts[index];
            if self.simplifier.simplify(pass, inst) {
                continue;
            }
            let (op, effects) = (pass.editor[inst].op, Effects::of(pass.view(), inst));
            let is_plain =
                !effects.is_pinned && pass.editor[inst].access().is_none_or(|access| access.ordering.is_none());
            if op == Opcode::Store && is_plain {
                self.visit_store(pass, inst, &mut unseen);
                continue;
            }
            let has_value = pass.editor[inst].ty != TypeId::VOID && !matches!(op, Opcode::Phi | Opcode::Alloca);
            if is_plain
                && has_value
                && !effects.writes
                && let Some(earlier) = self.look_up(pass, inst, effects.reads)
            {
                self.reuse(pass, inst, earlier);
                continue;
            }
            if effects.reads || effects.writes || effects.may_stop() {
                unseen = None;
            }
            if effects.writes {
                self.forget_memory();
            }
        }
    }

    fn visit_store(&mut self, pass: &mut FunctionPassContext, store: InstId, unseen: &mut Option<InstId>) {
        let earlier = self.look_up(pass, store, true);
        let (editor, remarks) = (&pass.editor, &mut pass.remarks);
        let scope = FunctionView { ctx: pass.ctx, module: pass.module, function: pass.function, body: editor };
        let operand = |inst, index: usize| editor.resolve(editor.operands(inst)[index]);
        let name = |value| quoted(scope.ctx, scope.body, value);
        let (value, pointer) = (operand(store, 0), operand(store, 1));
        // After a load, the store that really wrote the value is not known, so its metadata cannot be merged.
        let can_take_over = |&earlier: &InstId| {
            get_available_value(editor, earlier) == value
                && (scope.body[earlier].op == Opcode::Store || has_same_alias_metadata(scope, earlier, store))
        };
        if let Some(earlier) = earlier.filter(can_take_over) {
            remarks.emit_applied(store, || {
                format!("deleted a redundant store: {} holds {} already", name(pointer), name(value))
            });
            if scope.body[earlier].op == Opcode::Store {
                weaken(pass, earlier, store);
            }
            return pass.editor.remove(store);
        }
        let covers =
            |&old: &InstId| operand(old, 1) == pointer && scope.type_of(operand(old, 0)) == scope.type_of(value);
        if let Some(old) = unseen.replace(store).filter(covers) {
            remarks.emit_applied(old, || {
                format!("deleted a dead store: {} is overwritten before anything reads it", name(pointer))
            });
            pass.editor.remove(old);
        }
        self.forget_memory();
        self.look_up(pass, store, true);
    }

    /// The earlier instruction that gives the same, and that has run on every path to this one. If there is none, this
    /// one is entered in the table.
    fn look_up(&mut self, pass: &FunctionPassContext, id: InstId, reads: bool) -> Option<InstId> {
        let (body, inst, start) = (&*pass.editor, &pass.editor[id], self.pool.len());
        let mut shape =
            Shape { op: inst.op, ty: inst.ty, detail: inst.detail, generation: self.generation * u32::from(reads) };
        let mut operands = body.operands(id);
        if inst.op == Opcode::Store {
            (shape.op, shape.ty, operands) = (Opcode::Load, body.type_of(pass.ctx, operands[0]), &operands[1..]);
        }
        self.pool.extend(operands.iter().map(|&operand| pass.editor.resolve(operand)));
        // `b + a` is `a + b`, and `b > a` is `a < b`.
        let is_reversed = matches!(self.pool[start..], [a, b] if a > b);
        match shape.detail {
            Detail::Access(_) | Detail::Call(_) => shape.detail = Detail::None,
            Detail::ICmp(predicate) if is_reversed => shape.detail = Detail::ICmp(predicate.swapped()),
            _ => {}
        }
        if is_reversed && (inst.op.is_commutative() || inst.op == Opcode::ICmp) {
            self.pool.swap(start, start + 1);
        }
        let (pool, site) = (&self.pool, |inst| body.call(inst).map(|call| call.site));
        let hash = FxBuildHasher.hash_one((shape, &pool[start..], site(id)));
        let is_same = |it: &Available| {
            it.shape == shape && pool[it.operands.clone()] == pool[start..] && site(it.inst) == site(id)
        };
        let Some(entry) = self.table.find_mut(hash, is_same) else {
            self.table
                .insert_unique(hash, Available { hash, shape, operands: start..pool.len(), inst: id }, |it| it.hash);
            return None;
        };
        self.pool.truncate(start);
        // The walk never comes back to a part of the tree that it has left, so an entry from there can be overwritten.
        let is_available = self.simplifier.dominators.dominates(body[entry.inst].block, inst.block);
        if !is_available {
            entry.inst = id;
        }
        is_available.then_some(entry.inst)
    }

    fn reuse(&mut self, pass: &mut FunctionPassContext, inst: InstId, earlier: InstId) {
        let mut value = get_available_value(&pass.editor, earlier);
        let dominates = |block| self.simplifier.dominators.dominates(block, pass.editor[inst].block);
        let outcome = self.outcomes[earlier].filter(|outcome| dominates(outcome.0));
        if let Some(constant) = outcome.and_then(|outcome| create_int_constant(pass.ctx, TypeId::I1, outcome.1.into()))
        {
            value = constant.into();
        }
        let is_weakened = value == earlier.into() && weaken(pass, earlier, inst);
        pass.editor.replace(inst, value);
        let (scope, remarks) = pass.split();
        remarks.emit_applied(inst, || {
            let why = match scope.body[earlier].op {
                _ if outcome.is_some() => "a dominating branch tests the same condition".to_owned(),
                Opcode::Store => "that was stored there, and nothing has been written since".to_owned(),
                Opcode::Load => "that was read from there, and nothing has been written since".to_owned(),
                op => format!("the same `{op}` dominates it"),
            };
            let lost = if is_weakened { "; it keeps only the flags and metadata that both had" } else { "" };
            format!("{} is {}: {why}{lost}", subject(scope, inst), quoted(scope.ctx, scope.body, value))
        });
    }
}

/// The value that the instruction of a table entry computed, loaded or stored.
fn get_available_value(editor: &FunctionEditor, inst: InstId) -> Value {
    if editor[inst].op == Opcode::Store { editor.resolve(editor.operands(inst)[0]) } else { inst.into() }
}

fn has_same_alias_metadata(scope: FunctionView<'_>, a: InstId, b: InstId) -> bool {
    let FunctionView { ctx, body, .. } = scope;
    let find = |inst: InstId, kind| ctx.metadata.attached(body[inst].attachments, ctx.symbols.find(kind)?);
    ALIAS_METADATA.iter().all(|kind| find(a, kind) == find(b, kind))
}

/// Leaves `kept` only the flags and metadata that `dropped` has too, since it now serves the users of both: an `add
/// nsw` can be poison where a plain `add` is not, and a store with `!tbaa` does not alias all that one without does.
/// Tells whether it lost any.
fn weaken(pass: &mut FunctionPassContext, kept: InstId, dropped: InstId) -> bool {
    let (old, other, ctx) = (pass.editor[kept], pass.editor[dropped], &mut *pass.ctx);
    let flags = old.flags.without(old.op.allowed_flags().without(other.flags));
    let is_lost = |attachment: &&phiddle_ir::Attachment| {
        !OWN_METADATA.contains(&&ctx.symbols[attachment.kind])
            && !ctx.metadata.attachments(other.attachments).contains(attachment)
    };
    let lost: Vec<_> = ctx.metadata.attachments(old.attachments).iter().filter(is_lost).map(|it| it.kind).collect();
    if flags == old.flags && lost.is_empty() {
        return false;
    }
    let attachments = ctx.metadata.filtered(old.attachments, |kind| !lost.contains(&kind));
    *pass.editor.inst_mut(kept) = phiddle_ir::Inst { flags, attachments, ..old };
    true
}
