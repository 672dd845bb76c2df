//! `undef` (LangRef, "Undefined Values").
//!
//! A value stands for a set of bit patterns, and each use observes any member. Its term ranges over that set as its
//! [`Sample`]s vary. The operands of one instruction get disjoint samples, so `x + x` has two of `x`. An input that may
//! be `undef` is an unknown set, which covers inputs that are only partly undefined.

use rustc_hash::FxHashMap;

use super::choices::Freedom;
use super::{Encoded, EncodedFunction, Encoder, Lane, SymbolicEnv};
use crate::substitute::SubstitutionCache;
use crate::terms::{FALSE, Node, Role, Sample, TRUE, Term};

/// How many uniform instantiations of the source's samples are tried, after the one that mirrors the target.
const UNIFORM_INSTANTIATIONS: usize = 4;

impl Lane {
    pub(super) fn get_terms(self) -> [Term; 3] {
        [self.bits, self.poison, self.undef]
    }

    pub fn map_terms(self, map: impl FnMut(Term) -> Term) -> Lane {
        let [bits, poison, undef] = self.get_terms().map(map);
        Lane { bits, poison, undef }
    }
}

impl SymbolicEnv<'_> {
    /// The first sample of the input that has the member `representative`, unless inputs are never `undef`.
    pub(super) fn sample_input(&self, role: Role, representative: Term) -> Term {
        match self.has_undef_inputs {
            true => self.t.make_sample(Sample { role, representative, is_unconstrained: false, index: 0 }),
            false => representative,
        }
    }

    /// One fixed member of the set that `term` ranges over.
    pub fn get_representative(&self, term: Term) -> Term {
        self.t.substitute(term, &mut self.representatives.borrow_mut(), &|sample| sample.representative)
    }

    /// The same sets of values as `lanes`, for use by the source.
    pub fn convert_to_source(&self, lanes: &[Lane], cache: &mut SubstitutionCache) -> Vec<Lane> {
        self.convert_role(lanes, self.source_role, cache)
    }

    /// The same sets of values as `lanes`, for use by the target.
    pub fn convert_to_target(&self, lanes: &[Lane]) -> Vec<Lane> {
        self.convert_role(lanes, Role::Target(0), &mut SubstitutionCache::default())
    }

    fn convert_role(&self, lanes: &[Lane], role: Role, cache: &mut SubstitutionCache) -> Vec<Lane> {
        let convert = |sample| self.t.make_sample(Sample { role, ..sample });
        lanes.iter().map(|lane| lane.map_terms(|term| self.t.substitute(term, cache, &convert))).collect()
    }

    /// When `lane` is poison or has more than one value.
    pub(super) fn is_ill_defined(&self, lane: Lane) -> Term {
        let t = self.t;
        t.any([lane.poison, lane.undef, t.not(t.equal(lane.bits, self.get_representative(lane.bits)))])
    }

    /// When `formula` fails although the source's samples are picked in each of a few natural ways.
    ///
    /// The source makes its frozen choices before the target's samples are known, so each `attempt` at those has its
    /// own copy of the target's samples.
    pub fn instantiate_failure(&self, formula: Term, target: &EncodedFunction, attempt: u32) -> Encoded<Term> {
        let t = self.t;
        if formula == TRUE || self.source_role != Role::Source {
            return Ok(t.not(formula));
        }
        let copy = |sample| t.make_sample(Sample { role: Role::Target(attempt), ..sample });
        let (sources, targets): (Vec<_>, Vec<_>) =
            t.collect_samples([formula]).into_iter().partition(|sample| sample.role == Role::Source);
        // The members of each set that the target observes or freezes.
        let mut members: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
        for sample in targets.iter().filter(|sample| !sample.is_unconstrained) {
            members.entry(sample.representative).or_default().push(copy(*sample));
        }
        for choice in target.choices.iter().filter(|choice| choice.freedom == Freedom::Member) {
            members.entry(choice.purpose).or_default().push(choice.value);
        }
        let mut cache = SubstitutionCache::default();
        let results: Vec<_> = target.result.iter().map(|lane| t.substitute(lane.bits, &mut cache, &copy)).collect();
        let pick = |sample: Sample, uniform: Option<usize>| {
            let (width, twin) = (t.width(sample.representative), Sample { role: Role::Target(0), ..sample });
            match (uniform, sample.is_unconstrained) {
                (None, _) if targets.binary_search(&twin).is_ok() => copy(twin),
                (_, false) => self.find_member(&members, sample.representative, uniform.unwrap_or(0)),
                (Some(0), true) => {
                    results.iter().copied().find(|&it| t.width(it) == width).unwrap_or_else(|| t.int(width, 1))
                }
                (Some(1), true) => t.int(width, -1),
                (Some(2), true) => copy(Sample { index: 0, ..twin }),
                (_, true) => sample.representative,
            }
        };
        let (mut failure, mut tried) = (TRUE, Vec::new());
        for uniform in [None].into_iter().chain((0..UNIFORM_INSTANTIATIONS).map(Some)) {
            let picks: Vec<_> = sources.iter().map(|&sample| pick(sample, uniform)).collect();
            if failure == FALSE || tried.contains(&picks) {
                continue;
            }
            self.check_budget()?;
            let replace = |sample| sources.binary_search(&sample).map_or_else(|_| copy(sample), |index| picks[index]);
            failure = t.and(failure, t.not(t.substitute(formula, &mut SubstitutionCache::default(), &replace)));
            tried.push(picks);
        }
        Ok(failure)
    }

    /// The member at `index` among those that the target takes from the set of `representative`. The target may reach
    /// that input through another term, as when it loads from an address that it computes differently.
    fn find_member(&self, members: &FxHashMap<Term, Vec<Term>>, representative: Term, index: usize) -> Term {
        let t = self.t;
        let select = |list: &Vec<Term>| list[index % list.len()];
        let get_application = |term| match t.node(term) {
            Node::Slice(whole, 0) if let Node::Unknown(name, operands) = t.node(whole) => Some((name, operands)),
            _ => None,
        };
        if let Some(list) = members.get(&representative) {
            return select(list);
        }
        let Some((name, operands)) = get_application(representative) else { return representative };
        members.iter().take_while(|_| !self.is_spent()).fold(representative, |rest, (&other, list)| {
            match get_application(other) {
                Some((other_name, other_operands)) if other_name == name => {
                    let is_same_input = t.all(operands.iter().zip(other_operands).map(|(&a, b)| t.equal(a, b)));
                    t.choose(is_same_input, select(list), rest)
                }
                _ => rest,
            }
        })
    }
}

impl Encoder<'_> {
    /// The same lane, with a sample in place of its `undef` condition.
    pub(super) fn expand_undef(&self, lane: Lane) -> Lane {
        if lane.undef == FALSE {
            return lane;
        }
        let (t, representative) = (self.t, self.t.int(self.t.width(lane.bits), 0));
        let used = t.collect_samples([lane.undef, lane.poison]);
        let used = used.iter().filter(|sample| sample.is_unconstrained && sample.representative == representative);
        let index = used.map(|sample| sample.index + 1).max().unwrap_or(0);
        let sample = t.make_sample(Sample { role: self.get_role(), representative, is_unconstrained: true, index });
        Lane { bits: t.choose(lane.undef, sample, lane.bits), undef: FALSE, ..lane }
    }

    /// Renumbers the samples so that no two `groups` share one. With `is_unconstrained_only`, samples of inputs stay.
    pub(super) fn separate_samples<'l>(
        &self,
        groups: impl IntoIterator<Item = &'l mut [Lane]>,
        is_unconstrained_only: bool,
    ) {
        let (t, mut counts) = (self.t, FxHashMap::<Sample, u32>::default());
        for group in groups.into_iter().take_while(|_| !self.env.is_spent()) {
            let mut renamed = FxHashMap::default();
            let samples = t.collect_samples(group.iter().flat_map(|lane| lane.get_terms()));
            for sample in samples.into_iter().filter(|sample| sample.is_unconstrained || !is_unconstrained_only) {
                let count = counts.entry(Sample { index: 0, ..sample }).or_default();
                if *count != sample.index {
                    renamed.insert(sample, Sample { index: *count, ..sample });
                }
                *count += 1;
            }
            let (replace, mut cache) = (|it| t.make_sample(*renamed.get(&it).unwrap_or(&it)), Default::default());
            for lane in group.iter_mut().filter(|_| !renamed.is_empty()) {
                *lane = lane.map_terms(|term| t.substitute(term, &mut cache, &replace));
            }
        }
    }

    /// What one instruction observes of `operands`: each is an independent sample.
    pub(super) fn sample_operands(&self, operands: &[Lane]) -> Vec<Lane> {
        let mut lanes: Vec<_> = operands.iter().map(|&lane| self.expand_undef(lane)).collect();
        self.separate_samples(lanes.chunks_mut(1), false);
        lanes
    }

    /// The bits of a lane whose use is undefined behaviour if it is poison or `undef`.
    pub(super) fn require_well_defined(&mut self, lane: Lane) -> Term {
        self.undefined_if(self.env.is_ill_defined(lane));
        self.env.get_representative(lane.bits)
    }

    pub(super) fn freeze(&mut self, lane: Lane) -> Lane {
        let t = self.t;
        let mut frozen = FxHashMap::default();
        for sample in t.collect_samples(lane.get_terms()).into_iter().take_while(|_| !self.env.is_spent()) {
            let freedom = if sample.is_unconstrained { Freedom::Any } else { Freedom::Member };
            frozen.insert(sample, self.choose(freedom, sample.representative));
        }
        let (replace, mut cache) = (|it: Sample| *frozen.get(&it).unwrap_or(&it.representative), Default::default());
        let lane = lane.map_terms(|term| t.substitute(term, &mut cache, &replace));
        match t.or(lane.poison, lane.undef) {
            FALSE => lane,
            is_open => Lane::plain(t.choose(is_open, self.choose(Freedom::Any, lane.bits), lane.bits)),
        }
    }
}
