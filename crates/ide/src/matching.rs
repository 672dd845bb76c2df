//! Telling which blocks and instructions of two versions of a function are the same, when no pass of ours kept count.
//!
//! Numbers are never looked at, so renumbering alone matches everything. Each round pairs what is still free, from the
//! surest evidence to the weakest. A poor pairing makes a diff longer, never wrong: operands are compared afterwards.

use std::hash::{BuildHasher, Hash};

use phiddle_ir::{BlockId, Body, Detail, EntityRef, InstId, SecondaryMap, Value, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::unmatched;

const BEFORE: usize = 0;
const AFTER: usize = 1;

/// A one-to-one relation between some handles of the old version and some of the new.
pub struct Pairs<Id: EntityRef> {
    partners: [SecondaryMap<Id, Option<Id>>; 2],
}

impl<Id: EntityRef> Default for Pairs<Id> {
    fn default() -> Self {
        Self { partners: [SecondaryMap::new(), SecondaryMap::new()] }
    }
}

impl<Id: EntityRef> Pairs<Id> {
    /// What a handle of the old version became.
    pub fn after(&self, before: Id) -> Option<Id> {
        self.partners[BEFORE][before]
    }

    /// What a handle of the new version was.
    pub fn before(&self, after: Id) -> Option<Id> {
        self.partners[AFTER][after]
    }

    fn is_free(&self, side: usize, id: Id) -> bool {
        self.partners[side][id].is_none()
    }

    /// Pairs the two if both are free, and tells whether they were.
    fn join(&mut self, before: Id, after: Id) -> bool {
        let are_free = self.is_free(BEFORE, before) && self.is_free(AFTER, after);
        if are_free {
            (self.partners[BEFORE][before], self.partners[AFTER][after]) = (Some(after), Some(before));
        }
        are_free
    }

    /// Pairs the free handles whose key is met once on each side.
    fn join_unique(&mut self, ids: &[Vec<Id>; 2], key: impl Fn(usize, Id) -> Option<u64>) {
        for (before, after) in self.unique(ids, key) {
            self.join(before, after);
        }
    }

    fn unique(&self, ids: &[Vec<Id>; 2], key: impl Fn(usize, Id) -> Option<u64>) -> Vec<(Id, Id)> {
        let key = &key;
        let keyed = |side: usize| {
            ids[side]
                .iter()
                .filter(move |&&id| self.is_free(side, id))
                .filter_map(move |&id| Some((key(side, id)?, id)))
        };
        let mut met = FxHashMap::<u64, ([u32; 2], Id)>::default();
        for (side, (key, id)) in keyed(BEFORE).map(|it| (BEFORE, it)).chain(keyed(AFTER).map(|it| (AFTER, it))) {
            met.entry(key).or_insert(([0, 0], id)).0[side] += 1;
        }
        keyed(AFTER).filter(|(key, _)| met[key].0 == [1, 1]).map(|(key, after)| (met[&key].1, after)).collect()
    }

    /// Pairs free handles with equal keys along a common subsequence, in which the existing pairs take part.
    fn join_in_order(&mut self, ids: [&[Id]; 2], key: impl Fn(usize, Id) -> u64) {
        if ids[BEFORE].iter().all(|&id| !self.is_free(BEFORE, id)) {
            return;
        }
        let token = &|side: usize, id: Id| match self.partners[side][id] {
            Some(partner) => (true, [id, partner][side].index() as u64),
            None => (false, key(side, id)),
        };
        let [before, after] = [BEFORE, AFTER].map(|side| ids[side].iter().map(move |&id| token(side, id)));
        let strays = unmatched(before, after);
        let kept = |side: usize| ids[side].iter().zip(&strays[side]).filter(|it| !it.1).map(|it| *it.0);
        for (before, after) in kept(BEFORE).zip(kept(AFTER)) {
            self.join(before, after);
        }
    }
}

/// Which blocks and instructions of two bodies correspond. Parameters correspond by position.
#[derive(Default)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct Matching {
    pub blocks: Pairs<BlockId>,
    pub insts: Pairs<InstId>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// What is known of one version before any matching.
struct Version<'a> {
    body: &'a Body,
    /// A hash of each instruction without its local operands.
    shapes: SecondaryMap<InstId, u64>,
    /// A hash of each instruction with the instructions that it is computed from, back to phis.
    trees: SecondaryMap<InstId, u64>,
    /// A hash of the shapes in each block.
    contents: SecondaryMap<BlockId, u64>,
}

impl<'a> Version<'a> {
    fn new(body: &'a Body) -> Self {
        let (mut shapes, mut contents) = (SecondaryMap::new(), SecondaryMap::new());
        let is_fixed = |operand: &&Value| matches!(operand.kind(), ValueKind::Const(_) | ValueKind::Param(_));
        for inst in body.inst_ids() {
            let detail = Some(body[inst].detail).filter(|detail| !matches!(detail, Detail::Call(_)));
            let own = hash((body[inst].op, body[inst].ty, detail, body.operands(inst).len()));
            shapes[inst] = body.operands(inst).iter().filter(is_fixed).fold(own, |all, operand| hash((all, operand)));
        }
        let mut trees = shapes.clone();
        for &block in &body.layout {
            for &inst in body[block].insts.iter().skip(body.phis(block).count()) {
                let inputs = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
                trees[inst] = inputs.fold(shapes[inst], |all, input| hash((all, trees[input])));
            }
            contents[block] = body[block].insts.iter().fold(0, |all, &inst| hash((all, shapes[inst])));
        }
        Self { body, shapes, trees, contents }
    }

    fn name(&self, value: impl Into<Value>) -> Option<u64> {
        self.body.name_of(value.into()).symbol().map(|symbol| symbol.as_u32().into())
    }
}

impl Matching {
    /// Matches two versions of a function. Both must belong to one context.
    pub fn new(before: &Body, after: &Body) -> Self {
        let versions = [before, after].map(Version::new);
        let insts = [before, after].map(|body| body.inst_ids().collect());
        let mut matching = Self::default();
        matching.insts.join_unique(&insts, |side, inst| versions[side].name(inst));
        matching.match_blocks(&versions, &insts);
        matching.align_insts(&versions, |side, inst| versions[side].trees[inst]);
        // What has left its block, as a hoisted load has.
        let is_movable = |side: usize, inst: InstId| !versions[side].body[inst].op.is_terminator();
        matching.insts.join_unique(&insts, |side, inst| is_movable(side, inst).then(|| versions[side].trees[inst]));
        matching.align_insts(&versions, |side, inst| versions[side].shapes[inst]);
        matching
            .align_insts(&versions, |side, inst| hash((versions[side].body[inst].op, versions[side].body[inst].ty)));
        matching
    }

    fn match_blocks(&mut self, versions: &[Version; 2], insts: &[Vec<InstId>; 2]) {
        let [before, after] = [BEFORE, AFTER].map(|side| versions[side].body);
        let blocks = [before.layout.clone(), after.layout.clone()];
        if let (Some(&old), Some(&new)) = (before.layout.first(), after.layout.first()) {
            self.blocks.join(old, new);
        }
        self.blocks.join_unique(&blocks, |side, block| versions[side].name(block));
        // A lone jump is too plain to be known by, even if there is only one.
        let is_telling = |side: usize, block: BlockId| versions[side].body[block].insts.len() > 1;
        self.blocks.join_unique(&blocks, |side, block| is_telling(side, block).then(|| versions[side].contents[block]));
        self.follow_edges(before, after, |old, new| versions[BEFORE].contents[old] == versions[AFTER].contents[new]);

        // Each instruction that is recognised votes for its two blocks.
        let is_voter = |side: usize, inst: InstId| !versions[side].body[inst].op.is_terminator();
        let mut voters: Vec<_> = insts[AFTER].iter().filter_map(|&new| Some((self.insts.before(new)?, new))).collect();
        voters.extend(self.insts.unique(insts, |side, inst| is_voter(side, inst).then(|| versions[side].shapes[inst])));
        let mut votes: Vec<_> = voters.into_iter().map(|(old, new)| (before[old].block, after[new].block)).collect();
        votes.sort_unstable();
        let mut tallies: Vec<_> = votes.chunk_by(|a, b| a == b).collect();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.len()));
        for tally in tallies {
            self.blocks.join(tally[0].0, tally[0].1);
        }

        self.follow_edges(before, after, |_, _| true);
        self.blocks.join_in_order([&before.layout, &after.layout], |side, block| versions[side].contents[block]);
        let exits = |side: usize, block| versions[side].body.successors(block).count() as u64;
        self.blocks.join_in_order([&before.layout, &after.layout], exits);
    }

    /// Pairs the targets of paired blocks' edges, position by position, and so on from those.
    fn follow_edges(&mut self, before: &Body, after: &Body, are_alike: impl Fn(BlockId, BlockId) -> bool) {
        let paired = after.layout.iter().rev().filter_map(|&new| Some((self.blocks.before(new)?, new)));
        let mut pending: Vec<_> = paired.collect();
        while let Some((old, new)) = pending.pop() {
            if before.successors(old).count() == after.successors(new).count() {
                let targets = before.successors(old).zip(after.successors(new));
                pending.extend(targets.filter(|&(old, new)| are_alike(old, new) && self.blocks.join(old, new)));
            }
        }
    }

    fn align_insts(&mut self, [before, after]: &[Version; 2], key: impl Fn(usize, InstId) -> u64) {
        for &new in &after.body.layout {
            if let Some(old) = self.blocks.before(new) {
                self.insts.join_in_order([&before.body[old].insts, &after.body[new].insts], &key);
            }
        }
    }
}
