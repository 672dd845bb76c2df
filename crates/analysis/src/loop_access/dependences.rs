//! Dependence analysis: which pairs of accesses in loops can touch the same byte.

use std::fmt;

use phiddle_ir::{BlockId, EntitySet, InstId, Opcode, SecondaryMap};

use super::equations::{AFTER, Level, SAME, Solution};
use super::info::LoopAccessInfo;
use super::pair::{AccessAddress, AccessPair, Obstacle};
use super::samples::{Sample, do_overlap};
use crate::{Aliasing, Effects, Location};

/// How many accesses in loops are paired, and how many pairs are tested.
const MAX_ACCESSES: usize = 500;
const MAX_PAIRS: usize = 1000;

/// The dependences of a function.
pub struct Dependences {
    /// Each pair of accesses in loops that includes a store and may be to one object. A store is also paired with itself.
    pub pairs: Vec<Dependence>,
    /// Why `pairs` may be incomplete or imprecise.
    pub limitations: Vec<Limitation>,
}

/// The result for one pair of accesses.
pub struct Dependence {
    /// The access that runs first, as an index into [`LoopAccessInfo::accesses`].
    pub source: usize,
    /// The other access.
    pub sink: usize,
    /// Which of them write.
    pub kind: DependenceKind,
    /// The result of the tests, or why none could run.
    pub result: Result<Solution, Obstacle>,
    /// Each common loop's header and level, outermost first. Empty if the accesses are independent.
    pub levels: Vec<(BlockId, Level)>,
    /// If no test could run, the result when wrapping is ignored. It is unsound.
    pub unguarded: Option<Solution>,
    /// If no test could run, proof that the accesses overlap.
    pub collision: Option<Collision>,
}

/// Which accesses of a dependence write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DependenceKind {
    /// The source.
    Flow,
    /// The sink.
    Anti,
    /// Both.
    Output,
}

/// Two iterations in which the accesses are certain to overlap.
pub struct Collision {
    /// The iterations of the source's and of the sink's innermost loop.
    pub iterations: [i128; 2],
    /// The offset of a byte that both touch.
    pub offset: i128,
}

/// Something that the analysis does not cover. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limitation {
    /// A loop has a call or an atomic operation that accesses memory.
    OtherAccesses,
    /// A cycle is not a natural loop.
    Irreducible,
    /// The loops nest too deeply for trip counts.
    DeepNesting,
    /// There are too many accesses or pairs.
    TooManyPairs,
}

impl fmt::Display for Limitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OtherAccesses => {
                "Only loads and stores are paired. The calls or atomics in these loops may depend on any of them."
            }
            Self::Irreducible => "An irreducible cycle, which has several entries, is not analysed.",
            Self::DeepNesting => "The loops nest too deeply for their trip counts to be computed.",
            Self::TooManyPairs => "There are too many accesses to pair them all. A pair that is not listed may depend.",
        })
    }
}

impl LoopAccessInfo<'_> {
    /// Tests every pair of accesses in loops.
    pub fn find_dependences(&self) -> Dependences {
        let (view, is_reducible) = (self.evolution.view, self.is_reducible());
        let is_other_access = |inst: InstId| {
            let effects = Effects::of(view, inst);
            (effects.reads || effects.writes)
                && Location::of(view, inst).is_none()
                && self.evolution.algebra.loops.depth(view.body[inst].block) > 0
        };
        let (pairs, is_truncated) = self.test_pairs(is_reducible);
        let limitations = [
            view.body.inst_ids().any(is_other_access).then_some(Limitation::OtherAccesses),
            (!is_reducible).then_some(Limitation::Irreducible),
            self.evolution.loop_bodies.is_none().then_some(Limitation::DeepNesting),
            is_truncated.then_some(Limitation::TooManyPairs),
        ];
        Dependences { pairs, limitations: limitations.into_iter().flatten().collect() }
    }

    /// Whether every cycle is a loop.
    fn is_reducible(&self) -> bool {
        let (cfg, mut seen) = (&self.evolution.cfg, EntitySet::new());
        cfg.rpo().iter().all(|&block| {
            seen.insert(block);
            cfg.succs(block)
                .iter()
                .all(|&to| !seen.contains(to) || self.evolution.algebra.dominators.dominates(to, block))
        })
    }

    /// Also returns whether some pairs were left out.
    fn test_pairs(&self, is_reducible: bool) -> (Vec<Dependence>, bool) {
        let view = self.evolution.view;
        let in_loops = self.accesses.iter().enumerate().filter(|it| it.1.header.is_some());
        let total = in_loops.clone().count();
        let mut sites: Vec<_> =
            in_loops.filter_map(|(at, access)| Some((at, access.address.as_ref()?))).take(MAX_ACCESSES).collect();
        if total == 0 {
            return (Vec::new(), false);
        }
        // Within an iteration, accesses run in reverse postorder.
        let mut order = SecondaryMap::<InstId, usize>::new();
        let insts = self.evolution.cfg.rpo().iter().flat_map(|&block| &view.body[block].insts);
        insts.enumerate().for_each(|(index, &inst)| order[inst] = index);
        sites.sort_unstable_by_key(|site| order[site.1.inst]);

        let aliasing = Aliasing::new(view, &self.evolution.cfg);
        let can_meet = |pair: &[(usize, &AccessAddress); 2]| {
            let bases = pair[0].1.expr.base.zip(pair[1].1.expr.base);
            pair.iter().any(|site| self.is_store(site.1)) && bases.is_none_or(|(a, b)| aliasing.may_share_object(a, b))
        };
        let pairs = (0..sites.len()).flat_map(|first| (first..sites.len()).map(move |second| [first, second]));
        let mut pairs = pairs.map(|pair| pair.map(|at| sites[at])).filter(can_meet);
        let found = pairs.by_ref().take(MAX_PAIRS).map(|pair| self.test_pair(pair, is_reducible)).collect();
        (found, pairs.next().is_some() || total > sites.len())
    }

    fn is_store(&self, site: &AccessAddress) -> bool {
        self.evolution.view.body[site.inst].op == Opcode::Store
    }

    fn test_pair(&self, mut ends: [(usize, &AccessAddress); 2], is_reducible: bool) -> Dependence {
        let pair = AccessPair { algebra: &self.evolution.algebra, sites: ends.map(|end| end.1) };
        let (common, mut unguarded, mut collision) = (pair.common(), None, None);
        let result = self.check_bases(&pair, is_reducible).and_then(|()| {
            pair.test().inspect_err(|_| (unguarded, collision) = (pair.test_unguarded(), self.find_collision(&pair)))
        });
        let levels = match &result {
            Ok(solution) => solution.levels.clone().unwrap_or_default(),
            Err(_) => vec![Level::ANY; common.len()],
        };
        let mut levels: Vec<_> = common.into_iter().zip(levels).collect();
        // The source is the access that runs first, if that is always the same one.
        let leading = levels.iter().position(|level| level.1.directions & SAME == 0);
        if leading.is_some_and(|last| levels[..=last].iter().all(|level| level.1.directions & !(SAME | AFTER) == 0)) {
            ends.reverse();
            for (_, level) in &mut levels {
                *level = Level { directions: level.directions.reverse_bits() >> 5, distance: level.distance.negated() };
            }
        }
        let kind = match ends.map(|end| self.is_store(end.1)) {
            [true, true] => DependenceKind::Output,
            [true, false] => DependenceKind::Flow,
            _ => DependenceKind::Anti,
        };
        Dependence { source: ends[0].0, sink: ends[1].0, kind, result, levels, unguarded, collision }
    }

    /// Offsets can be compared only if they count from one and the same address.
    fn check_bases(&self, pair: &AccessPair<'_>, is_reducible: bool) -> Result<(), Obstacle> {
        let [a, b] = pair.sites.map(|site| site.expr.base.unwrap_or_default());
        let changes = |site: &&AccessAddress| {
            self.evolution
                .block_of(a)
                .zip(site.headers.last())
                .is_some_and(|(home, &it)| pair.algebra.loops.contains(it, home))
        };
        Err(match () {
            () if a != b => Obstacle::DifferentBases([a, b]),
            () if pair.sites.iter().any(changes) => Obstacle::VaryingBase(a),
            () if !is_reducible => Obstacle::Irreducible,
            () => return Ok(()),
        })
    }

    fn find_collision(&self, pair: &AccessPair<'_>) -> Option<Collision> {
        let ([a, b], sizes) = (pair.sites, [pair.sites[0].size?, pair.sites[1].size?]);
        let [first, second] = pair.sites.map(|site| self.list_samples(site, site.headers[0], true));
        let collides = |x: &Sample, y: &Sample| (a.inst != b.inst || x.0 < y.0) && do_overlap([x.1, y.1], sizes);
        let (x, y) = second.iter().find_map(|y| Some((first.iter().find(|x| collides(x, y))?, y)))?;
        Some(Collision { iterations: [x.0, y.0], offset: x.1.max(y.1) })
    }
}
