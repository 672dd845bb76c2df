//! Splits a function into acyclic segments, and finds the state that one segment hands to the next.
//!
//! A *cut point* is the position after the phis of a block that a cut edge enters. Its *slots* are the instructions
//! whose results are live there, and the promotable `alloca`s whose contents are.

mod progress;
mod promotable;

use std::collections::BTreeSet;

use phiddle_analysis::{Aliasing, Cfg, Dominators, FunctionView};
use phiddle_ir::{BlockId, Flags, InstId, Opcode, TypeId, Value, ValueKind};
use phiddle_text::Printer;
use rustc_hash::{FxHashMap, FxHashSet};

use self::progress::ProgressPromises;
use self::promotable::find_promotable_allocas;
pub(crate) use self::promotable::{AllocaUse, classify_alloca_use};
use crate::deadline::Deadline;
use crate::reasons::ProofError;

/// The maximum number of slots, summed over all blocks.
const MAX_SLOTS: usize = 2_000_000;

/// The maximum number of dominating branches whose outcomes are known at a cut point.
const MAX_KNOWN_CONDITIONS: usize = 4;

/// Which edges are cut. Each choice breaks every cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CutPlacement {
    /// The edges out of each conditional branch. Segments are straight lines, which stay aligned when blocks are split,
    /// merged or duplicated.
    Branches,
    /// The edges into each loop header, and into each join that both functions have.
    Joins,
    /// The edges into each loop header. Segments keep their branches, which may then differ between the two sides.
    LoopHeaders,
}

/// The cut points of one function.
pub(crate) struct CutPlan<'a> {
    pub scope: FunctionView<'a>,
    pub placement: CutPlacement,
    pub cfg: Cfg,
    pub aliasing: Aliasing<'a>,
    /// The targets of retreating edges, in reverse postorder.
    pub headers: Vec<BlockId>,
    /// The `alloca`s that are treated as variables, each with the type of its content.
    pub promotable: FxHashMap<InstId, TypeId>,
    /// The other `alloca`s, in order.
    pub objects: Vec<InstId>,
    /// The members of `objects` that have an `llvm.lifetime.start`.
    pub started: FxHashSet<Value>,
    /// Whether some member of `objects` has a lifetime marker.
    pub has_lifetimes: bool,
    /// The values that are the same throughout a call, and that a slot may hold.
    pub fixed_values: Vec<Value>,
    pub progress: ProgressPromises,
    /// Whether `known_conditions` is filled, and live results of loads are compared with memory at each cut point.
    tracks_facts: bool,
    /// For each block, the conditions of the nearest branches that decide whether it is reached, with their outcomes.
    known_conditions: FxHashMap<BlockId, Vec<(Value, bool)>>,
    ranks: FxHashMap<BlockId, usize>,
    /// With [`CutPlacement::Branches`], the blocks that break the cycles of unconditional branches. Otherwise all
    /// blocks with a cut point.
    cut_blocks: FxHashSet<BlockId>,
    slots: FxHashMap<BlockId, Vec<InstId>>,
    /// The type of each slot, as text that is the same in every module.
    type_texts: FxHashMap<TypeId, String>,
}

/// The index of each reachable block in reverse postorder.
fn rank_blocks(cfg: &Cfg) -> FxHashMap<BlockId, usize> {
    cfg.rpo().iter().copied().zip(0..).collect()
}

/// The retreating edges of `cfg`. Every cycle has one.
pub(crate) fn list_back_edges(cfg: &Cfg) -> Vec<(BlockId, BlockId)> {
    let ranks = rank_blocks(cfg);
    let edges = cfg.rpo().iter().flat_map(|&block| cfg.succs(block).iter().map(move |&next| (block, next)));
    edges.filter(|(block, next)| ranks[next] <= ranks[block]).collect()
}

impl<'a> CutPlan<'a> {
    pub fn new(
        scope: FunctionView<'a>,
        placement: CutPlacement,
        tracks_facts: bool,
        deadline: &Deadline<'_>,
    ) -> Result<Self, ProofError> {
        let (body, cfg) = (scope.body, Cfg::new(scope.body));
        let (ranks, back_edges) = (rank_blocks(&cfg), list_back_edges(&cfg));
        let mut headers: Vec<_> = back_edges.iter().map(|edge| edge.1).collect();
        headers.sort_unstable_by_key(|header| ranks[header]);
        headers.dedup();
        let mut plan = Self {
            scope,
            placement,
            tracks_facts,
            aliasing: Aliasing::new(scope, &cfg),
            promotable: find_promotable_allocas(scope, &cfg, deadline),
            progress: ProgressPromises::new(scope, &cfg, &back_edges),
            cut_blocks: headers.iter().copied().collect(),
            cfg,
            headers,
            ranks,
            objects: Vec::new(),
            started: FxHashSet::default(),
            has_lifetimes: false,
            fixed_values: Vec::new(),
            known_conditions: FxHashMap::default(),
            slots: FxHashMap::default(),
            type_texts: FxHashMap::default(),
        };
        if placement == CutPlacement::Branches {
            plan.cut_blocks = plan.find_unconditional_cycles();
        }
        let mut fixed_values = FxHashSet::default();
        for &inst in plan.cfg.rpo().iter().flat_map(|&block| &body[block].insts) {
            let mut copied_values = Vec::new();
            match (body[inst].op, classify_alloca_use(scope, inst)) {
                (Opcode::Alloca, _) if Some(body[inst].block) != plan.cfg.entry() => {
                    return Err(ProofError::Unsupported("an `alloca` outside the entry block, beside a loop".into()));
                }
                (Opcode::Alloca, _) if !plan.promotable.contains_key(&inst) => plan.objects.push(inst),
                (Opcode::Phi, _) => copied_values.extend(body.incoming(inst).iter().map(|pair| pair[0])),
                (_, Some((alloca, kind))) => match (plan.promotable.contains_key(&alloca), kind) {
                    (true, AllocaUse::Store) => copied_values.push(body.operands(inst)[0]),
                    (false, AllocaUse::LifetimeStart | AllocaUse::LifetimeEnd) => {
                        plan.has_lifetimes = true;
                        plan.started.extend((kind == AllocaUse::LifetimeStart).then_some(Value::from(alloca)));
                    }
                    _ => {}
                },
                _ => {}
            }
            copied_values.retain(|&value| !plan.is_slot(value) && fixed_values.insert(value));
            plan.fixed_values.extend(copied_values);
        }
        if tracks_facts {
            plan.find_known_conditions();
        }
        plan.find_slots(deadline)?;
        Ok(plan)
    }

    fn find_known_conditions(&mut self) {
        let (body, dominators) = (self.scope.body, Dominators::new(&self.cfg));
        for &block in self.cfg.rpo() {
            let inherited = dominators.idom(block).and_then(|parent| self.known_conditions.get(&parent));
            let mut conditions = inherited.cloned().unwrap_or_default();
            if let &[pred] = self.cfg.preds(block)
                && let Some(&branch) = body[pred].insts.last().filter(|&&last| body[last].op == Opcode::Br)
                && let &[condition, if_true, if_false] = body.operands(branch)
                && if_true != if_false
            {
                conditions.insert(0, (condition, if_true.as_block() == Some(block)));
                conditions.truncate(MAX_KNOWN_CONDITIONS);
            }
            self.known_conditions.insert(block, conditions);
        }
    }

    /// Some conditions, each with the value that it has whenever `block` is reached. They are live there.
    pub fn get_known_conditions(&self, block: BlockId) -> &[(Value, bool)] {
        self.known_conditions.get(&block).map_or(&[], Vec::as_slice)
    }

    /// Each join, by a key that its counterpart in another version of the function is likely to have: its name or else its
    /// handle, and its number of predecessors.
    fn index_joins(&self) -> FxHashMap<(String, usize), BlockId> {
        let mut printer = Printer::new(self.scope.ctx, self.scope.module);
        printer.enter(self.scope.function, self.scope.body);
        let get_entry = |&block: &BlockId| {
            let name = printer.value_text(block.into());
            let is_numbered = name.bytes().skip(1).all(|byte| byte.is_ascii_digit());
            ((if is_numbered { format!("{block:?}") } else { name }, self.cfg.preds(block).len()), block)
        };
        self.cfg.rpo().iter().filter(|&&block| self.cfg.preds(block).len() > 1).map(get_entry).collect()
    }

    /// Adds a cut point at each join that both `plans` have, and returns whether any is new. A wrong match can only lose
    /// a proof.
    pub fn cut_common_joins(plans: &mut [Self; 2]) -> bool {
        let ([source_joins, target_joins], mut has_new_cut) = (plans.each_ref().map(Self::index_joins), false);
        for (key, source_block) in source_joins {
            if let Some(&target_block) = target_joins.get(&key) {
                has_new_cut |= plans[0].cut_blocks.insert(source_block) | plans[1].cut_blocks.insert(target_block);
            }
        }
        has_new_cut
    }

    /// Whether the terminator of `block` is an unconditional branch.
    fn is_unconditional(&self, block: BlockId) -> bool {
        let body = self.scope.body;
        body[block].insts.last().is_some_and(|&last| body[last].op == Opcode::Br && body.operands(last).len() == 1)
    }

    /// One block of each cycle of unconditional branches.
    fn find_unconditional_cycles(&self) -> FxHashSet<BlockId> {
        let (mut walk_starts, mut blocks) = (FxHashMap::default(), FxHashSet::default());
        for &start in self.cfg.rpo() {
            let mut block = start;
            while self.is_unconditional(block) && !walk_starts.contains_key(&block) {
                walk_starts.insert(block, start);
                block = self.cfg.succs(block)[0];
            }
            blocks.extend((walk_starts.get(&block) == Some(&start)).then_some(block));
        }
        blocks
    }

    pub fn is_cut_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.cut_blocks.contains(&to) || self.placement == CutPlacement::Branches && !self.is_unconditional(from)
    }

    /// The index of `block` in reverse postorder.
    pub fn get_rank(&self, block: BlockId) -> usize {
        self.ranks[&block]
    }

    /// The blocks of the segment that starts at `start`, in topological order.
    pub fn list_segment_blocks(&self, start: BlockId) -> Vec<BlockId> {
        let (mut blocks, mut visited, mut index) = (vec![start], FxHashSet::default(), 0);
        while let Some(&block) = blocks.get(index) {
            let successors = self.cfg.succs(block).iter().copied();
            blocks.extend(successors.filter(|&next| !self.is_cut_edge(block, next) && visited.insert(next)));
            index += 1;
        }
        if self.placement != CutPlacement::Branches {
            blocks.sort_unstable_by_key(|&block| self.get_rank(block));
        }
        blocks
    }

    /// The slots at the cut point of `block`. A recomputable slot comes after its operands.
    pub fn get_slots(&self, block: BlockId) -> &[InstId] {
        self.slots.get(&block).map_or(&[], Vec::as_slice)
    }

    pub fn get_slot_type(&self, slot: InstId) -> TypeId {
        self.promotable.get(&slot).copied().unwrap_or(self.scope.body[slot].ty)
    }

    pub fn get_slot_type_text(&self, slot: InstId) -> &str {
        &self.type_texts[&self.get_slot_type(slot)]
    }

    /// Whether the result of `inst` is a function of its operands alone. By dominance, those have not been redefined
    /// wherever the result is live, so it can be computed again there.
    pub fn is_recomputable(&self, inst: InstId) -> bool {
        use Opcode::*;
        let inst = &self.scope.body[inst];
        inst.op.is_int_binary()
            || matches!(inst.op, ICmp | Trunc | ZExt | SExt | PtrToInt | GetElementPtr | ExtractValue)
            || inst.op == Select && inst.flags == Flags::NONE
    }

    /// Whether `inst` is a load whose result may be shown to equal what its address still holds at a cut point.
    pub fn is_reloadable(&self, inst: InstId) -> bool {
        let is_promoted =
            || classify_alloca_use(self.scope, inst).is_some_and(|it| self.promotable.contains_key(&it.0));
        self.tracks_facts && self.scope.body[inst].op == Opcode::Load && !is_promoted()
    }

    /// Whether `value` is the result of an instruction, and may differ between iterations.
    fn is_slot(&self, value: Value) -> bool {
        matches!(value.kind(), ValueKind::Inst(inst) if !matches!(self.scope.body[inst].op, Opcode::Alloca | Opcode::AsMetadata))
    }

    /// The slots that `block` reads before it writes them, and those that it writes; both without its phis.
    fn find_uses_and_definitions(&self, block: BlockId) -> (BTreeSet<InstId>, FxHashSet<InstId>) {
        let (body, mut uses, mut definitions) = (self.scope.body, BTreeSet::new(), FxHashSet::default());
        for &inst in
            body[block].insts.iter().filter(|&&it| body[it].op != Opcode::Phi && !body[it].op.is_debug_record())
        {
            let operands = body.operands(inst).iter().filter(|&&it| self.is_slot(it)).filter_map(|it| it.as_inst());
            uses.extend(operands.filter(|operand| !definitions.contains(operand)));
            match classify_alloca_use(self.scope, inst).filter(|it| self.promotable.contains_key(&it.0)) {
                Some((alloca, AllocaUse::Load)) if !definitions.contains(&alloca) => _ = uses.insert(alloca),
                Some((alloca, AllocaUse::Store | AllocaUse::LifetimeStart)) => _ = definitions.insert(alloca),
                _ => {}
            }
            definitions.insert(inst);
        }
        (uses, definitions)
    }

    /// Computes the live slots of each block, and adds the operands of those that are recomputable or reloadable.
    fn find_slots(&mut self, deadline: &Deadline<'_>) -> Result<(), ProofError> {
        let (body, blocks) = (self.scope.body, self.cfg.rpo());
        let (uses, definitions): (Vec<_>, Vec<_>) = blocks.iter().map(|&it| self.find_uses_and_definitions(it)).unzip();
        // Each entry is a block's rank, a slot, and whether the slot is live at the block's end and not after its phis.
        let mut pending: Vec<_> =
            uses.iter().enumerate().flat_map(|(rank, slots)| slots.iter().map(move |&it| (rank, it, false))).collect();
        for &phi in blocks.iter().flat_map(|&block| &body[block].insts).filter(|&&it| body[it].op == Opcode::Phi) {
            for &[value, from] in body.incoming(phi).iter().filter(|pair| self.is_slot(pair[0])) {
                let rank = from.as_block().and_then(|from| self.ranks.get(&from));
                pending.extend(rank.zip(value.as_inst()).map(|(&rank, slot)| (rank, slot, true)));
            }
        }
        for (rank, &block) in blocks.iter().enumerate() {
            let conditions = self.get_known_conditions(block).iter().filter(|it| self.is_slot(it.0));
            pending.extend(conditions.filter_map(|it| it.0.as_inst()).map(|slot| (rank, slot, false)));
        }
        let (mut live, mut slot_count) = (vec![FxHashSet::default(); blocks.len()], 0);
        while let Some((rank, slot, is_at_end)) = pending.pop() {
            if deadline.has_passed() {
                return Err(ProofError::EncodingTimeout);
            }
            if is_at_end && definitions[rank].contains(&slot) || !live[rank].insert(slot) {
                continue;
            }
            slot_count += 1;
            if slot_count > MAX_SLOTS {
                return Err(ProofError::Unsupported("functions of this size".into()));
            }
            if body[slot].op != Opcode::Phi || body[slot].block != blocks[rank] {
                let predecessors = self.cfg.preds(blocks[rank]).iter().filter_map(|pred| self.ranks.get(pred));
                pending.extend(predecessors.map(|&pred| (pred, slot, true)));
            }
            if self.is_recomputable(slot) || self.is_reloadable(slot) {
                let operands = body.operands(slot).iter().filter(|&&it| self.is_slot(it)).filter_map(|it| it.as_inst());
                pending.extend(operands.map(|operand| (rank, operand, false)));
            }
        }
        let positions: FxHashMap<InstId, usize> =
            blocks.iter().flat_map(|&it| &body[it].insts).copied().zip(0..).collect();
        for (&block, live) in blocks.iter().zip(live) {
            let mut slots = Vec::from_iter(live);
            slots.sort_unstable_by_key(|slot| positions.get(slot));
            for &slot in &slots {
                let ty = self.get_slot_type(slot);
                self.type_texts.entry(ty).or_insert_with(|| Printer::type_text(self.scope.ctx, ty));
            }
            self.slots.insert(block, slots);
        }
        Ok(())
    }
}
