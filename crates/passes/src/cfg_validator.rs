//! The CFG validator, in CompCert's manner: a pass is not trusted, and what it made is compared with what it was given.
//!
//! Each reachable new block must repeat the old block that it stands for, with operands and successors that stand for
//! the old ones; a two-way branch may instead negate its condition and swap its sides. A value may have several
//! versions, and each use must get the one that ran last. Both functions are verified, so definitions dominate uses.
//! Predictions and debug records are ignored. It shares no logic with the passes, not even that of negation.

use std::collections::{BTreeMap, BTreeSet};

use phiddle_analysis::{Cfg, Dominators};
use phiddle_ir::{BlockId, Body, Context, Detail, InstId, Opcode, SecondaryMap, TypeId, Value, ValueKind};

use crate::remarks::quoted;

/// Checks that `new` is `old` with blocks copied or reordered and branches inverted, or says why it is not.
///
/// Whatever `new` has that `old` has not must name its origin.
pub fn check_control_flow(ctx: &Context, old: &Body, new: &Body) -> Result<(), String> {
    let cfg = Cfg::new(new);
    let (versions, safe) = Default::default();
    let mut checker = Checker { ctx, old, new, cfg: &cfg, dominators: Dominators::new(&cfg), versions, safe };
    if cfg.entry().and_then(|entry| checker.old_block(entry)) != old.layout.first().copied() {
        return Err("the entry does not stand for the old entry".to_owned());
    }
    for &block in cfg.rpo() {
        let original =
            checker.old_block(block).ok_or_else(|| format!("{} has no original", quoted(ctx, new, block)))?;
        checker.versions[original].push(block);
    }
    let old_entries = old.inst_ids().filter(|&inst| old[inst].op == Opcode::Phi);
    let old_entries =
        old_entries.flat_map(|phi| old.incoming(phi).iter().map(move |&[value, from]| ((phi, from), value)));
    let old_entries = old_entries.collect();
    cfg.rpo().iter().try_for_each(|&block| {
        checker.block(block, &old_entries).map_err(|why| format!("in {}, {why}", quoted(ctx, new, block)))
    })
}

/// The value of each old phi along each edge.
type Entries = BTreeMap<(InstId, Value), Value>;

struct Checker<'a> {
    ctx: &'a Context,
    old: &'a Body,
    new: &'a Body,
    cfg: &'a Cfg,
    dominators: Dominators,
    /// The new blocks that stand for each old one.
    versions: SecondaryMap<BlockId, Vec<BlockId>>,
    /// `[source, rival, block]`, where every path from `rival` to `block` is known to pass through `source`.
    safe: BTreeSet<[BlockId; 3]>,
}

impl Checker<'_> {
    fn old_block(&self, block: BlockId) -> Option<BlockId> {
        let block = if self.old.blocks.is_valid(block) { block } else { self.new[block].origin? };
        self.old.blocks.is_valid(block).then_some(block)
    }

    fn old_inst(&self, inst: InstId) -> Option<InstId> {
        let inst = if self.old.insts.is_valid(inst) { inst } else { self.new.origin(inst)? };
        self.old.insts.is_valid(inst).then_some(inst)
    }

    fn block(&mut self, block: BlockId, old_entries: &Entries) -> Result<(), &'static str> {
        let (old, new) = (self.old, self.new);
        let original = self.old_block(block).ok_or("there is no original")?;
        let mut expected = old[original].insts.iter().copied().filter(|&inst| !old[inst].op.is_debug_record());
        for &inst in new[block].insts.iter().filter(|&&inst| !new[inst].op.is_debug_record()) {
            let source = self.old_inst(inst).ok_or("an instruction has no original")?;
            if new[inst].op == Opcode::Phi && old[source].block != original {
                self.phi(inst, |_| Some(source.into()))?;
                continue;
            }
            // A negation that is made for a branch has no effect of its own, and is checked with the branch.
            if old[source].op == Opcode::Br && matches!(new[inst].op, Opcode::ICmp | Opcode::FCmp | Opcode::Xor) {
                continue;
            }
            // A negation may go: whatever used it can match only by negating.
            if expected.find(|&next| next == source || self.negated(old, next.into()).is_none()) != Some(source) {
                return Err("the instructions are not those of the original");
            }
            match (new[inst].op, old.two_way(source)) {
                _ if !self.same_operation(inst, source) && !self.opposite_tests(inst, source) => {
                    return Err("an instruction differs from its original");
                }
                (Opcode::Phi, _) => self.phi(inst, |from| old_entries.get(&(source, from.into())).copied())?,
                (_, Some(branch)) => self.branch(inst, branch)?,
                _ if self.same_operands(inst, source, block) => {}
                _ => return Err("an instruction has other operands than its original"),
            }
        }
        expected.next().map_or(Ok(()), |_| Err("the end of the original is missing"))
    }

    fn phi(&mut self, phi: InstId, expected: impl Fn(BlockId) -> Option<Value>) -> Result<(), &'static str> {
        let entries = self.new.incoming(phi).iter().filter_map(|&[value, from]| Some((value, from.as_block()?)));
        let is_right = entries.filter(|&(_, from)| self.cfg.is_reachable(from)).all(|(value, from)| {
            self.old_block(from).and_then(&expected).is_some_and(|old| self.equals(value, old, from))
        });
        is_right.then_some(()).ok_or("a phi takes the wrong value")
    }

    fn branch(&mut self, inst: InstId, (old, yes, no): (Value, BlockId, BlockId)) -> Result<(), &'static str> {
        let (new, new_yes, new_no) = self.new.two_way(inst).ok_or("the branch has lost a side")?;
        let (at, sides) = (self.new[inst].block, [new_yes, new_no].map(|side| self.old_block(side)));
        let (is_kept, is_swapped) = (sides == [Some(yes), Some(no)], sides == [Some(no), Some(yes)]);
        match (is_kept, is_swapped) {
            (true, _) if self.equals(new, old, at) => Ok(()),
            (_, true) if self.negates(new, old, at) => Ok(()),
            (true, _) => Err("the condition has changed, but the sides are not swapped"),
            (_, true) => Err("the sides are swapped, but the condition is not the negation of the old one"),
            _ => Err("the branch goes elsewhere than its original"),
        }
    }

    fn same_operation(&self, inst: InstId, source: InstId) -> bool {
        let (new, old) = (&self.new[inst], &self.old[source]);
        let same_detail = match (new.detail, old.detail) {
            (Detail::Call(new), Detail::Call(old)) => self.new.calls[new] == self.old.calls[old],
            (new, old) => new == old,
        };
        let [new_notes, old_notes] = [new, old].map(|inst| self.ctx.metadata.attachments(inst.attachments));
        (new.op, new.ty, new.flags) == (old.op, old.ty, old.flags)
            && same_detail
            && (new.op.is_terminator() || new_notes == old_notes)
    }

    fn same_operands(&mut self, inst: InstId, source: InstId, at: BlockId) -> bool {
        let (new, old) = (self.new.operands(inst), self.old.operands(source));
        new.len() == old.len() && new.iter().zip(old).all(|(&new, &old)| self.equals(new, old, at))
    }

    /// Whether `new` has, in the block `at`, the value that `old` would have had.
    fn equals(&mut self, new: Value, old: Value, at: BlockId) -> bool {
        match (new.kind(), old.kind()) {
            (ValueKind::Block(new), ValueKind::Block(old)) => self.old_block(new) == Some(old),
            (ValueKind::Inst(new), ValueKind::Inst(old)) if self.old[old].op == Opcode::AsMetadata => {
                self.new[new].op == Opcode::AsMetadata
            }
            (ValueKind::Inst(new), ValueKind::Inst(old)) => {
                self.old_inst(new) == Some(old) && !self.opposite_tests(new, old) && self.is_latest(new, old, at)
            }
            _ => new == old,
        }
    }

    /// Whether no other version of `old` can run between `new` and the block `at`.
    fn is_latest(&mut self, new: InstId, old: InstId, at: BlockId) -> bool {
        let source = self.new[new].block;
        // A path from any other rival would lead from the entry to the use without the definition.
        let is_rival = |&&rival: &&BlockId| rival != source && self.dominators.dominates(source, rival);
        for &rival in self.versions[self.old[old].block].iter().filter(is_rival) {
            let mut pending = vec![at];
            while let Some(block) = pending.pop() {
                if block == rival {
                    return false;
                } else if block != source && self.safe.insert([source, rival, block]) {
                    pending.extend(self.cfg.preds(block).iter().filter(|&&pred| self.cfg.is_reachable(pred)));
                }
            }
        }
        true
    }

    /// Whether `new` is true, in the block `at`, exactly when `old` would have been false.
    fn negates(&mut self, new: Value, old: Value, at: BlockId) -> bool {
        let (constants, insts) = (self.ctx.as_int(new).zip(self.ctx.as_int(old)), new.as_inst().zip(old.as_inst()));
        constants.is_some_and(|(new, old)| new != old)
            || insts.is_some_and(|(new, old)| self.opposite_tests(new, old) && self.same_operands(new, old, at))
            || self.negated(self.old, old).is_some_and(|operand| self.equals(new, operand, at))
            || self.negated(self.new, new).is_some_and(|operand| self.equals(operand, old, at))
    }

    /// `%x`, if `value` is `xor i1 %x, true`.
    fn negated(&self, body: &Body, value: Value) -> Option<Value> {
        let inst = value.as_inst().filter(|&inst| (body[inst].op, body[inst].ty) == (Opcode::Xor, TypeId::I1))?;
        let operands = body.operands(inst);
        [1, 0].into_iter().find(|&side| self.ctx.as_int(operands[side]) == Some(-1)).map(|side| operands[1 - side])
    }

    /// Whether two comparisons disagree on every outcome.
    fn opposite_tests(&self, inst: InstId, source: InstId) -> bool {
        let (new, old) = (&self.new[inst], &self.old[source]);
        let (new_name, old_name, all) = match (new.detail, old.detail) {
            (Detail::ICmp(new), Detail::ICmp(old)) if new.is_signed() == old.is_signed() => (new.name(), old.name(), 7),
            (Detail::FCmp(new), Detail::FCmp(old)) => (new.name(), old.name(), 15),
            _ => return false,
        };
        new.flags == old.flags && (outcomes(new_name) ^ outcomes(old_name)) & all == all
    }
}

/// The outcomes on which a predicate holds, as bits: less, equal, greater and unordered.
fn outcomes(predicate: &str) -> u8 {
    let relations = [("lt", 1), ("eq", 2), ("le", 3), ("gt", 4), ("ne", 5), ("ge", 6), ("ord", 7), ("true", 15)];
    let ordered = relations.iter().find(|relation| predicate.ends_with(relation.0)).map_or(0, |relation| relation.1);
    ordered | if predicate.starts_with('u') { 8 } else { 0 }
}
