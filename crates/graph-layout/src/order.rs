//! Chooses the left-to-right order, by deciding which forks of the tree to flip.
//!
//! The tree itself has no crossings. They arise where the arrivals at a goal move sideways to meet, and cross whatever
//! is still running between them. A branch that leaves the span of a join point and outlives it escapes only if it
//! leaves on the outer side, which ties the flip of its fork to the flip of the fork where the span divides. These are
//! the same-side and opposite-side constraints of the left-right planarity test (de Fraysseix and Rosenstiehl). Where
//! they conflict, the heavier ones win, and a short hill climb then corrects that greedy choice.
//!
//! A fork leaves program order only because of such a tie, and ties are local. That keeps the picture steady, where
//! sweeps that sort each layer would carry a small edit through the whole graph.

use crate::canonical::CanonicalGraph;
use crate::tables::{DisjointSets, Lists, NONE};
use crate::tree::{Spans, Tree};

/// The tree edges and ties that [`improve`] may look at in all, and the most moves that it may make.
const IMPROVE_STEPS: usize = 1 << 20;
const MAX_MOVES: usize = 48;

pub struct Order {
    /// The links that leave each block, from left to right.
    pub exits: Lists,
    /// The blocks of the top layer, from left to right.
    pub roots: Vec<usize>,
    /// The link from which each block hangs, or `NONE` for a root.
    pub trunk: Vec<usize>,
    /// Whether each block's riser, if it has one, is on its right.
    pub rises_right: Vec<bool>,
}

/// A wish that two forks be flipped alike (a positive weight) or differently (a negative one).
#[derive(Clone, Copy)]
struct FlipConstraint {
    lower: usize,
    upper: usize,
    weight: i64,
}

impl FlipConstraint {
    fn holds(&self, flipped: &[bool]) -> bool {
        (flipped[self.lower] == flipped[self.upper]) == (self.weight > 0)
    }
}

pub fn choose(flow: &CanonicalGraph, tree: &Tree) -> Order {
    let mut ties = ties(tree);
    let mut flipped = satisfy(tree, &ties);
    if !ties.iter().all(|tie| tie.holds(&flipped)) {
        improve(tree, &ties, &mut flipped);
        // Mirroring also turns forks that had no need to. Starting again from the ties that now hold turns them back.
        ties.sort_by_cached_key(|tie| u32::from(!tie.holds(&flipped)));
        flipped = satisfy(tree, &ties);
    }
    let links = flow.links.len();

    let mut sequence = Vec::with_capacity(tree.tree_edges.len());
    let mut pending = vec![tree.downwards[0]];
    while let Some(tree_edge) = pending.pop() {
        sequence.push(tree_edge);
        let [first, second] = tree.tree_edges[tree_edge].children;
        let right_to_left = if flipped[tree_edge] { [first, second] } else { [second, first] };
        pending.extend(right_to_left.into_iter().filter(|&child| child != NONE));
    }

    let mut hanging = vec![NONE; tree.tree_edges.len()];
    for (block, &tree_edge) in tree.trunk.iter().enumerate() {
        hanging[tree_edge] = block;
    }
    let exits = sequence.iter().filter(|&&tree_edge| tree_edge < links).map(|&link| (flow.links[link].from, link));
    let roots = sequence.iter().filter(|&&tree_edge| tree_edge >= links).map(|&tree_edge| hanging[tree_edge]);
    Order {
        exits: Lists::new(flow.blocks, exits),
        roots: roots.filter(|&block| block != NONE).collect(),
        trunk: tree.trunk.iter().map(|&tree_edge| if tree_edge < links { tree_edge } else { NONE }).collect(),
        rises_right: tree.trunk.iter().map(|&tree_edge| flipped[tree_edge]).collect(),
    }
}

/// The ties of all join points, summed for each pair of forks, the heaviest first.
fn ties(tree: &Tree) -> Vec<FlipConstraint> {
    let tree_edges = &tree.tree_edges;
    let side = |tree_edge: usize| tree_edges[tree_edges[tree_edge].parent].children[1] == tree_edge;
    let sibling = |tree_edge: usize| tree_edges[tree_edges[tree_edge].parent].children[usize::from(!side(tree_edge))];

    let mut ties = Vec::new();
    let mut spans = Spans::new(tree);
    let mut member = vec![NONE; tree_edges.len()];
    // For a tree edge of the span: the nearest tree edge at or above it whose sibling is in the span too.
    let mut limb = vec![NONE; tree_edges.len()];
    // For a tree edge of the span: the goal, if something that outlives the join point leaves the span below it.
    let mut burdened = vec![NONE; tree_edges.len()];
    for join in &tree.joins {
        let (goal, span) = (join.goal, spans.find(tree, join));
        for &tree_edge in span {
            member[tree_edge] = goal;
        }
        let limb_above = |limb: &[usize], tree_edge: usize| {
            let parent = tree_edges[tree_edge].parent;
            if member[parent] == goal { limb[parent] } else { NONE }
        };
        for &tree_edge in span.iter().rev() {
            limb[tree_edge] =
                if member.get(sibling(tree_edge)) == Some(&goal) { tree_edge } else { limb_above(&limb, tree_edge) };
        }
        for &tree_edge in span {
            let (fork, other) = (tree_edges[tree_edge].parent, sibling(tree_edge));
            let outermost = if limb[tree_edge] == tree_edge {
                (burdened[tree_edge] == goal).then_some(tree_edge)
            } else {
                tree_edges.get(other).is_some_and(|other| other.reach >= join.time).then_some(other)
            };
            if outermost.is_some() || burdened[tree_edge] == goal {
                burdened[fork] = goal;
            }
            if let (Some(outer), above) = (outermost, limb_above(&limb, tree_edge))
                && above != NONE
            {
                let weight = if side(outer) == side(above) { 1 } else { -1 };
                ties.push(FlipConstraint { lower: fork, upper: tree_edges[above].parent, weight });
            }
        }
    }

    ties.sort_unstable_by_key(|tie| (tie.lower, tie.upper));
    let sums = ties.chunk_by(|a, b| (a.lower, a.upper) == (b.lower, b.upper));
    let sums = sums.map(|same| FlipConstraint { weight: same.iter().map(|tie| tie.weight).sum(), ..same[0] });
    let mut ties: Vec<FlipConstraint> = sums.filter(|tie| tie.weight != 0).collect();
    ties.sort_by_key(|tie| (-tie.weight.abs(), tree_edges[tie.lower].depth - tree_edges[tie.upper].depth));
    ties
}

/// Grants each tie in turn unless it contradicts those before it, and returns whether each tree edge is flipped.
fn satisfy(tree: &Tree, ties: &[FlipConstraint]) -> Vec<bool> {
    // Elements `2 * fork` and `2 * fork + 1` state that the fork is unflipped and flipped; a set holds statements
    // that are true together. One more fork, which is never flipped, anchors the others.
    let anchor = tree.tree_edges.len();
    let mut statements = DisjointSets::new(2 * anchor + 2);
    let mut grant = |a: usize, b: usize, differ: bool| {
        let (a, b) = (statements.leader(2 * a), statements.leader(2 * b + usize::from(differ)));
        if a / 2 != b / 2 {
            statements.merge(a, b);
            statements.merge(a ^ 1, b ^ 1);
        }
    };
    for tie in ties {
        grant(tie.lower, tie.upper, tie.weight < 0);
    }
    // Each group of tied forks can still be mirrored. Its topmost riser goes left; without one, its topmost fork
    // keeps program order. A vote would follow the program more often, but an edit anywhere could tip it.
    let mut is_riser = vec![false; anchor];
    for &riser in tree.riser.iter().filter(|&&riser| riser != NONE) {
        is_riser[tree.tree_edges[riser].parent] = true;
    }
    for &tree_edge in tree.downwards.iter().filter(|&&tree_edge| is_riser[tree_edge]).chain(&tree.downwards) {
        grant(tree_edge, anchor, false);
    }
    let truth = statements.leader(2 * anchor);
    (0..anchor).map(|tree_edge| statements.leader(2 * tree_edge) != truth).collect()
}

/// Makes the move that gains the most weight, while there is one: flipping one fork, or mirroring a whole subtree.
fn improve(tree: &Tree, ties: &[FlipConstraint], flipped: &mut [bool]) {
    let count = flipped.len();
    for _ in 0..MAX_MOVES.min(IMPROVE_STEPS / (count + ties.len())) {
        let (mut flipping, mut mirroring) = (vec![0; count], vec![0; count]);
        for tie in ties {
            let gain = if tie.holds(flipped) { -tie.weight.abs() } else { tie.weight.abs() };
            flipping[tie.lower] += gain;
            flipping[tie.upper] += gain;
            // Summed over a subtree, these leave the ties that have just one end in it.
            mirroring[tie.lower] += gain;
            mirroring[tie.upper] -= gain;
        }
        for &tree_edge in tree.downwards[1..].iter().rev() {
            mirroring[tree.tree_edges[tree_edge].parent] += mirroring[tree_edge];
        }
        let gain = |tree_edge: usize| flipping[tree_edge].max(mirroring[tree_edge]);
        let Some(best) = (0..count).max_by_key(|&tree_edge| gain(tree_edge)).filter(|&best| gain(best) > 0) else {
            return;
        };
        let mut pending = vec![best];
        while let Some(tree_edge) = pending.pop() {
            flipped[tree_edge] ^= true;
            if mirroring[best] > flipping[best] {
                pending.extend(tree.tree_edges[tree_edge].children.into_iter().filter(|&child| child != NONE));
            }
        }
    }
}
