//! A binary spanning tree of the drawing. Choosing a side at each of its forks fixes the whole left-to-right order.
//!
//! Each link is a tree edge, with the link's own index. A block hangs from one incoming link,
//! its *trunk*; every other link is a leaf that runs straight down to its goal's layer, and only there moves sideways.
//! The line on which a loop's back links climb, its *riser*, is a leaf that forks off just above the header.
//! A switch becomes a cascade of forks, in which arms that meet sooner are closer together.

use std::collections::BinaryHeap;

use crate::canonical::CanonicalGraph;
use crate::layers::Layers;
use crate::loops::Loops;
use crate::tables::{DisjointSets, Lists, NONE};

/// The tree edges that all the searches of one [`Spans`] may visit, beyond what each is granted below.
const SHARED_STEPS: usize = 1 << 19;
/// The tree edges that a search may always visit for each tree edge that it starts from.
const STEPS_PER_ARRIVAL: usize = 16;

#[derive(Clone, Copy)]
pub struct TreeEdge {
    pub parent: usize,
    /// The children in their natural order, padded with `NONE`.
    pub children: [usize; 2],
    pub depth: usize,
    /// The latest [`JoinPoint::time`] of this tree edge and its descendants.
    pub reach: usize,
    /// The place in the natural order: whatever leads back comes first, and the rest follows the program.
    key: usize,
}

/// A goal at which several tree edges arrive.
pub struct JoinPoint {
    pub goal: usize,
    /// Grows downwards. Within a channel, turns come before blocks.
    pub time: usize,
}

pub struct Tree {
    pub tree_edges: Vec<TreeEdge>,
    /// The tree edges, each after its parent.
    pub downwards: Vec<usize>,
    /// The tree edge from which each block hangs. It is no link if the block has no forward predecessor.
    pub trunk: Vec<usize>,
    /// The riser of each block, or `NONE`.
    pub riser: Vec<usize>,
    /// The tree edges that arrive at each goal.
    pub arrivals: Lists,
    /// From the top down.
    pub joins: Vec<JoinPoint>,
}

impl Tree {
    pub fn new(flow: &CanonicalGraph, loops: &Loops, layers: &Layers) -> Self {
        let time = |goal: usize| 2 * layers.of[goal] + usize::from(goal < flow.blocks);
        let mut tree_edges = Vec::new();
        let mut arrivals = Vec::new();
        for (link, &goal) in layers.goal.iter().enumerate() {
            let key = if loops.back[link] { 0 } else { 1 + goal };
            arrivals.push((goal, grow(&mut tree_edges, NONE, key, time(goal))));
        }
        let root = grow(&mut tree_edges, NONE, 0, 0);
        let (mut trunk, mut riser) = (Vec::new(), vec![NONE; flow.blocks]);
        for (block, riser) in riser.iter_mut().enumerate() {
            let forward = flow.incoming[block].iter().copied().filter(|&link| !loops.back[link]);
            let lowest = forward.rev().max_by_key(|&link| layers.of[flow.links[link].from]);
            let mut stem = lowest.unwrap_or_else(|| grow(&mut tree_edges, root, 1 + block, time(block)));
            trunk.push(stem);
            if let Some(turn) = layers.turn(block) {
                *riser = grow(&mut tree_edges, stem, 0, time(turn));
                arrivals.push((turn, *riser));
                stem = grow(&mut tree_edges, stem, 1, time(block));
            }
            for &link in &flow.outgoing[block] {
                tree_edges[link].parent = stem;
            }
        }

        let arrivals = Lists::new(layers.of.len(), arrivals.into_iter());
        let shared = (0..layers.of.len()).filter(|&goal| arrivals[goal].len() > 1);
        let by_time = Lists::new(2 * layers.count + 2, shared.map(|goal| (time(goal), goal)));
        let joins = by_time.values().iter().map(|&goal| JoinPoint { goal, time: time(goal) }).collect();
        let mut tree = Self { tree_edges, downwards: vec![root], trunk, riser, arrivals, joins };
        let children = tree.measure();
        if (0..tree.tree_edges.len()).any(|tree_edge| children[tree_edge].len() > 2) {
            tree.split_switches(&children);
            tree.measure();
        }
        tree
    }

    /// Derives the rest of the tree from the parents, and returns all the children of each tree edge.
    fn measure(&mut self) -> Lists {
        let tree_edges = &mut self.tree_edges;
        let pairs = tree_edges.iter().enumerate().map(|(index, tree_edge)| (tree_edge.parent, index));
        let children = Lists::new(tree_edges.len(), pairs.filter(|&(parent, _)| parent != NONE));
        self.downwards.truncate(1);
        for done in 0..tree_edges.len() {
            let tree_edge = self.downwards[done];
            tree_edges[tree_edge].children = match children[tree_edge] {
                [only] => [only, NONE],
                [first, second] if tree_edges[second].key < tree_edges[first].key => [second, first],
                [first, second] => [first, second],
                _ => [NONE; 2],
            };
            for &child in &children[tree_edge] {
                tree_edges[child].depth = tree_edges[tree_edge].depth + 1;
                self.downwards.push(child);
            }
        }
        for &tree_edge in self.downwards[1..].iter().rev() {
            let TreeEdge { parent, reach, .. } = tree_edges[tree_edge];
            tree_edges[parent].reach = tree_edges[parent].reach.max(reach);
        }
        children
    }

    /// Pairs up the children of tree edges that have more than two: first those that meet, soonest first, then the
    /// rest.
    fn split_switches(&mut self, children: &Lists) {
        let count = self.tree_edges.len();
        let mut pairs = Vec::new();
        let mut spans = Spans::new(self);
        // The join point that last passed through each tree edge, and the child by which it came.
        let mut visitor = vec![(NONE, NONE); count];
        for join in &self.joins {
            for &arm in spans.find(self, join).iter().rev() {
                let switch = self.tree_edges[arm].parent;
                let (goal, earlier) = std::mem::replace(&mut visitor[switch], (join.goal, arm));
                if goal == join.goal && children[switch].len() > 2 {
                    pairs.push((earlier, arm));
                }
            }
        }
        for arms in (0..count).map(|tree_edge| &children[tree_edge]).filter(|arms| arms.len() > 2) {
            pairs.extend(arms.windows(2).map(|pair| (pair[0], pair[1])));
        }

        let mut groups = DisjointSets::new(2 * count);
        for (first, second) in pairs {
            let (first, second) = (groups.leader(first), groups.leader(second));
            if first != second {
                let (switch, key) =
                    (self.tree_edges[first].parent, self.tree_edges[first].key.min(self.tree_edges[second].key));
                let fork = grow(&mut self.tree_edges, switch, key, 0);
                for group in [first, second] {
                    self.tree_edges[group].parent = fork;
                    groups.merge(group, fork);
                }
            }
        }
    }
}

fn grow(tree_edges: &mut Vec<TreeEdge>, parent: usize, key: usize, reach: usize) -> usize {
    tree_edges.push(TreeEdge { parent, children: [NONE; 2], depth: 0, reach, key });
    tree_edges.len() - 1
}

/// Finds the *span* of a join point: the tree edges on the paths from its arrivals up to, but not including, their
/// common ancestor. Spans can add up to a quadratic size, so in a huge graph the upper part of a long one is left out.
pub struct Spans {
    allowance: usize,
    /// The goal of the last span that held each tree edge.
    marks: Vec<usize>,
    climbers: BinaryHeap<(usize, usize)>,
    span: Vec<usize>,
}

impl Spans {
    pub fn new(tree: &Tree) -> Self {
        let allowance = SHARED_STEPS / tree.joins.len().max(1);
        Self { allowance, marks: vec![NONE; tree.tree_edges.len()], climbers: BinaryHeap::new(), span: Vec::new() }
    }

    /// The span, with children before their parents.
    pub fn find(&mut self, tree: &Tree, join: &JoinPoint) -> &[usize] {
        let arrivals = &tree.arrivals[join.goal];
        let limit = self.allowance + STEPS_PER_ARRIVAL * arrivals.len();
        self.span.clear();
        self.climbers.clear();
        self.climbers.extend(arrivals.iter().map(|&tree_edge| (tree.tree_edges[tree_edge].depth, tree_edge)));
        while let Some((depth, tree_edge)) = self.climbers.pop() {
            if self.climbers.is_empty() || self.span.len() == limit {
                break;
            }
            self.span.push(tree_edge);
            let parent = tree.tree_edges[tree_edge].parent;
            if std::mem::replace(&mut self.marks[parent], join.goal) != join.goal {
                self.climbers.push((depth - 1, parent));
            }
        }
        &self.span
    }
}
