//! The iterated dominance frontier (IDF), and the nearest dominating definition: what SSA construction and SSA repair
//! share.
//!
//! A join is on the dominance frontier of X when an edge leads to it from a block that X dominates, and its immediate
//! dominator lies above X. All frontiers together can be quadratic in size, so none is stored. The edges are sorted so
//! that those from below X lie together, and a tournament over them finds the ones that climb out, each in logarithmic
//! time. Of the edges from below X to one join it finds only the first, so a block that many share costs no more.

use phiddle_ir::{BlockId, EntitySet, SecondaryMap};

use crate::{Cfg, Dominators};

/// The height of an edge that is out of the tournament.
const OUT: u32 = u32::MAX;

/// Computes iterated dominance frontiers from the join edges of a CFG.
pub struct IdfCalculator {
    /// The preorder index of each edge's source in the dominator tree, and its target. They are in order.
    edges: Vec<(u32, BlockId)>,
    /// Leaf `edges.len() + i` holds the source index of the last edge before edge `i` that has the same target;
    /// for the first, that of the target's immediate dominator. Node `i` holds the lesser of nodes `2i` and `2i + 1`.
    tournament: Vec<u32>,
    /// Empty between searches.
    found: EntitySet<BlockId>,
}

impl IdfCalculator {
    /// Indexes the join edges of `cfg`.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let preorder_index = |block| dominators.preorder_range(block).start;
        let mut edges = Vec::new();
        for &from in cfg.rpo() {
            let joins = cfg.succs(from).iter().filter(|&&to| dominators.idom(to) != Some(from));
            edges.extend(joins.map(|&to| (preorder_index(from), to)));
        }
        edges.sort_unstable();
        let mut tournament = vec![OUT; edges.len()];
        let mut last_sources = SecondaryMap::<BlockId, Option<u32>>::new();
        tournament.extend(edges.iter().map(|&(from, to)| {
            last_sources[to].replace(from).or(dominators.idom(to).map(preorder_index)).unwrap_or(OUT)
        }));
        for node in (1..edges.len()).rev() {
            tournament[node] = tournament[2 * node].min(tournament[2 * node + 1]);
        }
        Self { edges, tournament, found: EntitySet::new() }
    }

    /// The iterated dominance frontier of some reachable blocks, through the joins that satisfy `is_included`. Each
    /// visited edge costs `fuel`; without enough there is no answer, now or later.
    pub fn calculate(
        &mut self,
        dominators: &Dominators,
        mut pending: Vec<BlockId>,
        is_included: &dyn Fn(BlockId) -> bool,
        fuel: &mut usize,
    ) -> Option<Vec<BlockId>> {
        let (mut joins, mut taken) = (Vec::new(), Vec::new());
        while let Some(block) = pending.pop() {
            let range = dominators.preorder_range(block);
            let leaves = [range.start, range.end]
                .map(|preorder_index| self.edges.len() + self.edges.partition_point(|edge| edge.0 < preorder_index));
            while let Some(leaf) = self.find_leaf_below(leaves, range.start) {
                *fuel = fuel.checked_sub(1)?;
                taken.push((leaf, self.tournament[leaf]));
                self.set(leaf, OUT);
                let join = self.edges[leaf - self.edges.len()].1;
                if is_included(join) && self.found.insert(join) {
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        taken.into_iter().for_each(|(leaf, height)| self.set(leaf, height));
        joins.iter().for_each(|&join| _ = self.found.remove(join));
        Some(joins)
    }

    /// One of the leaves from `low` up to `high` that holds less than `preorder_index`.
    fn find_leaf_below(&self, [mut low, mut high]: [usize; 2], preorder_index: u32) -> Option<usize> {
        let is_below = |node: usize| self.tournament[node] < preorder_index;
        while low < high {
            if let Some(mut node) = [low, high - 1].into_iter().find(|&node| is_below(node)) {
                while node < self.edges.len() {
                    node = 2 * node + usize::from(!is_below(2 * node));
                }
                return Some(node);
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
        None
    }

    fn set(&mut self, mut node: usize, height: u32) {
        self.tournament[node] = height;
        while node > 1 {
            node /= 2;
            self.tournament[node] = self.tournament[2 * node].min(self.tournament[2 * node + 1]);
        }
    }
}

/// For every block, the nearest of some chosen blocks that dominates it.
#[derive(Clone, Default)]
pub struct NearestDominator {
    /// The preorder indices in the dominator tree at which the answer changes, in order, each with the new answer.
    changes: Vec<(u32, Option<BlockId>)>,
}

impl NearestDominator {
    /// The chosen blocks are reachable.
    pub fn new(dominators: &Dominators, mut chosen: Vec<BlockId>) -> Self {
        chosen.sort_by_key(|&block| dominators.preorder_range(block).start);
        let (mut changes, mut open) = (Vec::new(), Vec::new());
        for block in chosen.into_iter().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| dominators.preorder_range(block).start);
            while let Some(closed) = open.pop_if(|outer| dominators.preorder_range(*outer).end <= start) {
                changes.push((dominators.preorder_range(closed).end, open.last().copied()));
            }
            open.extend(block);
            changes.push((start, block));
        }
        Self { changes }
    }

    /// The answer for a reachable block, which may be that block.
    pub fn find(&self, dominators: &Dominators, block: BlockId) -> Option<BlockId> {
        let preorder_index = dominators.preorder_range(block).start;
        self.changes[..self.changes.partition_point(|change| change.0 <= preorder_index)].last()?.1
    }
}
