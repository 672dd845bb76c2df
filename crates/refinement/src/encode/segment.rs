//! Encodes one segment of a function: the paths from its entry or from a cut point, up to the next cut edges.

use phiddle_ir::{BlockId, InstId, Opcode, Value};
use rustc_hash::FxHashMap;

use super::env::Kind;
use super::{ChoiceStrategy, Encoded, EncodedFunction, Encoder, Lane, SymbolicEnv, lane, unsupported};
use crate::cut_points::{AllocaUse, CutPlan, classify_alloca_use};
use crate::terms::{FALSE, TRUE, Term};

/// The value of each of some slots.
pub(crate) type SlotValues = FxHashMap<InstId, Vec<Lane>>;

/// What a slot holds at the start of a segment.
pub(crate) enum InitialValue {
    Lanes(Vec<Lane>),
    /// One of [`CutPlan::fixed_values`].
    Fixed(Value),
    /// The same as an earlier slot.
    Slot(InstId),
    Undef,
    /// What its instruction computes from earlier slots, or loads through them.
    Recomputed,
    Unknown {
        may_be_undef: bool,
        may_be_poison: bool,
    },
}

/// A cut point at which a segment may end.
pub(crate) struct SegmentExit {
    pub block: BlockId,
    pub when: Term,
    pub slots: SlotValues,
    /// What each reloadable slot's instruction would load there.
    pub reloaded_slots: SlotValues,
}

pub(crate) struct Segment {
    pub behaviour: EncodedFunction,
    pub initial_slots: SlotValues,
    /// What the branches that lead to the segment imply about `initial_slots` and the arguments.
    pub path_condition: Term,
    pub exits: Vec<SegmentExit>,
    /// Those of [`CutPlan::fixed_values`] that have an encoding.
    pub fixed_values: FxHashMap<Value, Vec<Lane>>,
}

impl Segment {
    /// The segment of `plan` that starts at `start`, whose slots hold `initial_values`.
    pub fn new(
        env: &SymbolicEnv<'_>,
        plan: &CutPlan<'_>,
        (start, initial_values): (BlockId, Vec<InitialValue>),
        strategy: ChoiceStrategy<'_>,
    ) -> Encoded<Self> {
        let body = plan.scope.body;
        let mut encoder = Encoder::new(env, plan.scope, (&plan.aliasing, &plan.started), strategy);
        encoder.plan = Some(plan);
        encoder.enter()?;
        let initial_slots =
            if env.is_resumed { encoder.resume(plan, start, initial_values)? } else { SlotValues::default() };
        let mut path_condition = TRUE;
        for &(condition, outcome) in plan.get_known_conditions(start) {
            let lane = encoder.lane(condition)?;
            path_condition =
                env.t.all([path_condition, env.t.not(lane.poison), env.t.is(lane.bits, u8::from(outcome))]);
        }
        let (blocks, mut final_contents) = (plan.list_segment_blocks(start), FxHashMap::default());
        for &block in &blocks {
            if block != start {
                for (phi, lanes) in encoder.enter_block(plan, block, &final_contents)? {
                    encoder.values[phi] = lanes;
                }
            }
            for &inst in body[block].insts.iter().filter(|&&inst| body[inst].op != Opcode::Phi) {
                encoder.values[inst] = encoder.inst(inst)?;
                env.check_budget()?;
            }
            final_contents.insert(block, std::mem::take(&mut encoder.contents));
        }
        // Entering a block removes its edges, so only cut edges remain.
        let mut exit_blocks: Vec<_> =
            encoder.edges.iter().filter(|edge| *edge.1 != FALSE).map(|edge| edge.0.1).collect();
        exit_blocks.sort_unstable_by_key(|&block| plan.get_rank(block));
        exit_blocks.dedup();
        let mut exits = Vec::new();
        for block in exit_blocks {
            let mut phis = encoder.enter_block(plan, block, &final_contents)?;
            let get_entry = |&slot: &InstId| {
                let lanes = phis.remove(&slot).or_else(|| encoder.contents.remove(&slot));
                let lanes = lanes.unwrap_or_else(|| encoder.values[slot].clone());
                if lanes.is_empty() { unsupported("an empty value in a loop") } else { Ok((slot, lanes)) }
            };
            let slots = plan.get_slots(block).iter().map(get_entry).collect::<Encoded<_>>()?;
            let when = std::mem::replace(&mut encoder.here, FALSE);
            let loads = plan.get_slots(block).iter().filter(|&&slot| plan.is_reloadable(slot));
            let reloaded_slots = loads.map(|&slot| Ok((slot, encoder.inst(slot)?))).collect::<Encoded<_>>()?;
            exits.push(SegmentExit { block, when, slots, reloaded_slots });
        }
        encoder.here = FALSE;
        let fixed_values = plan.fixed_values.iter().filter_map(|&it| Some((it, encoder.value(it).ok()?))).collect();
        env.check_budget()?;
        Ok(Self { behaviour: encoder.encoded, initial_slots, path_condition, exits, fixed_values })
    }
}

impl Encoder<'_> {
    /// Restores the objects of the frame and the slots at `start`, and returns the latter.
    fn resume(&mut self, plan: &CutPlan<'_>, start: BlockId, initial_values: Vec<InitialValue>) -> Encoded<SlotValues> {
        // These instructions ran in an earlier segment, which accounts for their effects and their undefined behaviour.
        self.here = FALSE;
        for &alloca in &plan.objects {
            self.values[alloca] = self.inst(alloca)?;
        }
        let mut slots = SlotValues::default();
        for (&slot, value) in plan.get_slots(start).iter().zip(initial_values) {
            let lanes = match value {
                InitialValue::Lanes(lanes) => lanes,
                InitialValue::Fixed(value) => self.value(value)?,
                InitialValue::Slot(earlier) => slots[&earlier].clone(),
                InitialValue::Undef => self.make_undef_slot(plan, slot)?,
                InitialValue::Recomputed => self.inst(slot)?,
                InitialValue::Unknown { may_be_undef, may_be_poison } => {
                    let (name, ty) =
                        (format!("slot {} {slot}", self.is_target()), (self.scope.ctx, plan.get_slot_type(slot)));
                    let lanes =
                        self.env.any_value(may_be_undef.then_some(self.get_role()), &name, ty, &[], Kind::Private)?;
                    lanes.into_iter().map(|lane| if may_be_poison { lane } else { Lane::plain(lane.bits) }).collect()
                }
            };
            match plan.promotable.contains_key(&slot) {
                true => _ = self.contents.insert(slot, lanes.clone()),
                false => self.values[slot] = lanes.clone(),
            }
            slots.insert(slot, lanes);
            self.env.check_budget()?;
        }
        self.here = TRUE;
        Ok(slots)
    }

    fn make_undef_slot(&self, plan: &CutPlan<'_>, slot: InstId) -> Encoded<Vec<Lane>> {
        let widths = self.env.widths(self.scope.ctx, plan.get_slot_type(slot))?;
        Ok(widths.into_iter().map(|width| Lane::make_undef(self.t, width)).collect())
    }

    /// Consumes the edges into `block`, and merges what the promotable `alloca`s hold on each. Returns the values of the
    /// phis, which are all computed before any is assigned.
    fn enter_block(
        &mut self,
        plan: &CutPlan<'_>,
        block: BlockId,
        final_contents: &FxHashMap<BlockId, SlotValues>,
    ) -> Encoded<SlotValues> {
        let (t, body) = (self.t, self.scope.body);
        let get_edge = |&pred: &BlockId| Some((*self.edges.get(&(pred, block))?, pred));
        // The order of the terms is the same on both sides, which that of the predecessors need not be.
        let mut edges: Vec<_> = plan.cfg.preds(block).iter().filter_map(get_edge).collect();
        edges.sort_unstable_by_key(|&(when, pred)| (when, plan.get_rank(pred)));
        edges.dedup();
        self.edges.retain(|edge, _| edge.1 != block);
        self.here = t.any(edges.iter().map(|edge| edge.0));
        self.contents.clear();
        for &slot in plan.get_slots(block).iter().filter(|slot| plan.promotable.contains_key(slot)) {
            self.env.check_budget()?;
            let mut merged = Vec::new();
            for (when, pred) in &edges {
                let Some(lanes) = final_contents[pred].get(&slot) else { return unsupported("this `alloca`") };
                merged = lane::merge(t, *when, lanes.clone(), merged);
            }
            self.contents.insert(slot, merged);
        }
        let mut phis = SlotValues::default();
        for &phi in body[block].insts.iter().filter(|&&inst| body[inst].op == Opcode::Phi) {
            self.check_annotations(phi)?;
            let mut merged = Vec::new();
            for &(when, pred) in &edges {
                self.env.check_budget()?;
                let incoming = body.incoming(phi).iter().find(|pair| pair[1].as_block() == Some(pred));
                let Some(&[value, _]) = incoming else { return unsupported("this phi") };
                merged = lane::merge(t, when, self.value(value)?, merged);
            }
            phis.insert(phi, self.relaxed(phi, merged)?);
        }
        Ok(phis)
    }

    /// The result of `id`, if it is a promotable `alloca` or a use of one.
    pub(super) fn encode_promoted(&mut self, id: InstId) -> Encoded<Option<Vec<Lane>>> {
        let Some(plan) = self.plan else { return Ok(None) };
        let is_alloca = self.scope.body[id].op == Opcode::Alloca;
        let access = if is_alloca { Some((id, AllocaUse::LifetimeStart)) } else { classify_alloca_use(self.scope, id) };
        let Some((alloca, kind)) = access.filter(|it| plan.promotable.contains_key(&it.0)) else { return Ok(None) };
        let content = match kind {
            AllocaUse::Load => {
                let Some(lanes) = self.contents.get(&alloca).cloned() else { return unsupported("this `alloca`") };
                return self.apply_metadata(id, lanes).map(Some);
            }
            AllocaUse::LifetimeEnd => return Ok(Some(Vec::new())),
            AllocaUse::LifetimeStart => self.make_undef_slot(plan, alloca)?,
            AllocaUse::Store => self.value(self.scope.body.operands(id)[0])?,
        };
        self.contents.insert(alloca, content);
        Ok(Some(Vec::new()))
    }
}
