//! The relation between the two states at a pair of cut points, as candidates that are dropped until the rest are
//! inductive.
//!
//! What is known of the target's slots is exact, and is established by comparing terms. A slot of the source is
//! *refined by* each of its candidates, which the proof of each incoming segment must show.

use phiddle_ir::{InstId, Value};

use crate::cut_points::CutPlan;
use crate::encode::{InitialValue, Lane, Segment, SegmentExit, SlotValues, SymbolicEnv};
use crate::terms::{FALSE, TRUE, Term};

/// What a slot may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Candidate {
    Undef,
    /// A slot of the target.
    Slot(InstId),
    /// The low bit of a slot of the target, which holds an `i1` of the source as an `i8`.
    LowBit(InstId),
    /// A fixed value of the slot's own function.
    Fixed(Value),
    /// What the slot's own load would give at the cut point.
    Reloaded,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct SlotFacts {
    pub slot: InstId,
    /// The first is assumed at the start of a segment.
    pub candidates: Vec<Candidate>,
    may_be_undef: bool,
    may_be_poison: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Relation {
    pub source: Vec<SlotFacts>,
    target: Vec<SlotFacts>,
}

/// The two sides as they reach a pair of cut points. Each array has the source first.
pub(super) struct Arrival<'a> {
    pub env: &'a SymbolicEnv<'a>,
    pub plans: &'a [CutPlan<'a>; 2],
    pub segments: [&'a Segment; 2],
    pub exits: [&'a SegmentExit; 2],
    /// Whether poison and `undef` must stay so.
    pub is_strict: bool,
}

impl Arrival<'_> {
    /// The value of `candidate` for `slot` of the function with index `side`.
    fn evaluate(&self, side: usize, slot: InstId, candidate: Candidate) -> Vec<Lane> {
        let t = self.env.t;
        match candidate {
            Candidate::Undef => {
                self.exits[side].slots[&slot].iter().map(|it| Lane::make_undef(t, t.width(it.bits))).collect()
            }
            Candidate::Reloaded => self.exits[side].reloaded_slots[&slot].clone(),
            Candidate::Slot(other) => self.exits[1].slots[&other].clone(),
            Candidate::LowBit(other) => extract_low_bit(self.env, &self.exits[1].slots[&other]),
            Candidate::Fixed(value) => self.segments[side].fixed_values.get(&value).cloned().unwrap_or_default(),
        }
    }

    /// Every candidate of the right type for `slot` of the function with index `side`.
    fn list_candidates(&self, side: usize, slot: InstId) -> Vec<Candidate> {
        let (plan, target) = (&self.plans[side], &self.plans[1]);
        let (type_text, mut candidates) = (plan.get_slot_type_text(slot), vec![Candidate::Undef]);
        for &other in target.get_slots(self.exits[1].block).iter().take_while(|&&it| side == 0 || it != slot) {
            match (type_text, target.get_slot_type_text(other)) {
                (own, other_text) if own == other_text => candidates.push(Candidate::Slot(other)),
                ("i1", "i8") if side == 0 => candidates.push(Candidate::LowBit(other)),
                _ => {}
            }
        }
        let fixed_values = plan.fixed_values.iter().filter(|&&it| plan.scope.type_of(it) == plan.get_slot_type(slot));
        let fixed_values = fixed_values.filter(|it| self.segments[side].fixed_values.contains_key(it));
        candidates.extend(fixed_values.map(|&value| Candidate::Fixed(value)));
        candidates.extend(plan.is_reloadable(slot).then_some(Candidate::Reloaded));
        candidates
    }

    /// `lanes`, with one member in place of each set that `undef` gives rise to.
    fn get_representatives(&self, lanes: &[Lane]) -> Vec<Lane> {
        lanes.iter().map(|lane| lane.map_terms(|term| self.env.get_representative(term))).collect()
    }
}

fn extract_low_bit(env: &SymbolicEnv<'_>, lanes: &[Lane]) -> Vec<Lane> {
    lanes.iter().map(|&lane| Lane { bits: env.t.slice(lane.bits, 0, 1), ..lane }).collect()
}

impl SlotFacts {
    /// Weakens what is known about poison and `undef`, so that it holds of `lanes`.
    fn update_definedness(&mut self, env: &SymbolicEnv<'_>, lanes: &[Lane]) {
        let has_several_values =
            |it: &Lane| it.undef != FALSE || env.t.has_sample(it.bits) || env.t.has_sample(it.poison);
        self.may_be_undef |= lanes.iter().any(has_several_values);
        self.may_be_poison |= lanes.iter().any(|lane| lane.poison != FALSE);
    }

    /// The initial value of a slot that has no candidate.
    fn get_unrelated_value(&self, plan: &CutPlan<'_>) -> InitialValue {
        match plan.is_recomputable(self.slot) {
            true => InitialValue::Recomputed,
            false => InitialValue::Unknown { may_be_undef: self.may_be_undef, may_be_poison: self.may_be_poison },
        }
    }
}

impl Relation {
    /// The relation at the entries of the functions, which have no slots.
    pub const EMPTY: Relation = Relation { source: Vec::new(), target: Vec::new() };

    /// The strongest relation for the cut points of `arrival`.
    pub fn new(arrival: &Arrival<'_>) -> Self {
        let [source, target] = [0, 1].map(|side| {
            let (plan, has_time) = (&arrival.plans[side], || !arrival.env.is_spent());
            let make_facts = |&slot: &InstId| {
                let has_candidates = (side == 0 || !plan.is_recomputable(slot)) && has_time();
                let candidates = if has_candidates { arrival.list_candidates(side, slot) } else { Vec::new() };
                SlotFacts { slot, candidates, may_be_undef: false, may_be_poison: false }
            };
            plan.get_slots(arrival.exits[side].block).iter().map(make_facts).collect()
        });
        Self { source, target }
    }

    /// Drops the candidates that do not hold on `arrival`. Where comparing terms finds no candidate for a slot of the
    /// source, `filter` gets a condition for each, and returns whether to keep it.
    pub fn weaken(&mut self, arrival: &Arrival<'_>, filter: impl FnOnce(&[Term]) -> Vec<bool>) {
        let (env, t) = (arrival.env, arrival.env.t);
        for facts in self.target.iter_mut().take_while(|_| !env.is_spent()) {
            let (slot, lanes) = (facts.slot, &arrival.exits[1].slots[&facts.slot]);
            facts.candidates.retain(|&candidate| arrival.evaluate(1, slot, candidate) == *lanes);
            if !arrival.plans[1].is_recomputable(slot) {
                facts.update_definedness(env, lanes);
            }
        }
        let (mut undecided, mut conditions) = (Vec::new(), Vec::new());
        for facts in self.source.iter_mut().take_while(|_| !env.is_spent()) {
            let (slot, is_recomputable) = (facts.slot, arrival.plans[0].is_recomputable(facts.slot));
            if !is_recomputable {
                facts.update_definedness(env, &arrival.exits[0].slots[&slot]);
            }
            let lanes = arrival.get_representatives(&arrival.exits[0].slots[&slot]);
            let evaluate = |candidate| arrival.get_representatives(&arrival.evaluate(0, slot, candidate));
            let is_undef = lanes.iter().all(|lane| lane.undef == TRUE) && !arrival.is_strict;
            let is_evident = |&candidate: &Candidate| {
                let other = evaluate(candidate);
                other == lanes || is_undef && other.iter().all(|lane| lane.poison == FALSE)
            };
            let evident: Vec<_> = facts.candidates.iter().copied().filter(is_evident).collect();
            if !evident.is_empty() || is_recomputable {
                facts.candidates = evident;
                continue;
            }
            let encode = |&it: &Candidate| t.all(lanes.iter().zip(evaluate(it)).map(|(old, new)| old.allows(t, new)));
            conditions.extend(facts.candidates.iter().map(encode));
            undecided.push(facts);
        }
        let mut decisions = filter(&conditions).into_iter();
        for facts in undecided {
            facts.candidates.retain(|_| decisions.next() == Some(true));
        }
    }

    /// Each value of the source that must be refined on `arrival`, with the value that must refine it.
    pub fn list_obligations(&self, arrival: &Arrival<'_>) -> Vec<[Vec<Lane>; 2]> {
        let list_pairs = |facts: &SlotFacts| -> Vec<_> {
            // A fixed value belongs to the source, but the proof must hold for each of its members.
            let evaluate = |candidate| match (candidate, arrival.evaluate(0, facts.slot, candidate)) {
                (Candidate::Fixed(_), lanes) => arrival.env.convert_to_target(&lanes),
                (_, lanes) => lanes,
            };
            facts.candidates.iter().map(|&it| [arrival.exits[0].slots[&facts.slot].clone(), evaluate(it)]).collect()
        };
        self.source.iter().take_while(|_| !arrival.env.is_spent()).flat_map(list_pairs).collect()
    }

    pub fn list_target_values(&self, plan: &CutPlan<'_>) -> Vec<InitialValue> {
        let get_value = |facts: &SlotFacts| match facts.candidates.first() {
            Some(Candidate::Undef) => InitialValue::Undef,
            Some(&Candidate::Slot(earlier)) => InitialValue::Slot(earlier),
            Some(&Candidate::Fixed(value)) => InitialValue::Fixed(value),
            Some(Candidate::Reloaded) => InitialValue::Recomputed,
            Some(Candidate::LowBit(_)) | None => facts.get_unrelated_value(plan),
        };
        self.target.iter().map(get_value).collect()
    }

    /// The initial values of the source's slots, given those of the target's.
    pub fn list_source_values(
        &self,
        env: &SymbolicEnv<'_>,
        plan: &CutPlan<'_>,
        target: &SlotValues,
    ) -> Vec<InitialValue> {
        let mut cache = Default::default();
        let get_value = |facts: &SlotFacts| match facts.candidates.first() {
            Some(Candidate::Undef) => InitialValue::Undef,
            Some(Candidate::Slot(slot)) => InitialValue::Lanes(env.convert_to_source(&target[slot], &mut cache)),
            Some(Candidate::LowBit(slot)) => {
                InitialValue::Lanes(extract_low_bit(env, &env.convert_to_source(&target[slot], &mut cache)))
            }
            Some(&Candidate::Fixed(value)) => InitialValue::Fixed(value),
            Some(Candidate::Reloaded) | None => facts.get_unrelated_value(plan),
        };
        self.source.iter().map(get_value).collect()
    }
}
