//! Finds back links and the nesting of loops, in one depth-first search.
//!
//! A loop is a header and those of its descendants that reach one of its latches, so an irreducible region is a loop
//! headed by the entry found first. This is Havlak's forest. Holding each link back until the search leaves the
//! common ancestor of its ends keeps it near-linear (Ramalingam, "Identifying loops in almost linear time", 1999).
//!
//! Without the back links the graph is acyclic, and no link enters the entry.

use crate::canonical::CanonicalGraph;
use crate::tables::{DisjointSets, NONE, Stacks};

pub struct Loops {
    /// Whether each link runs upwards.
    pub back: Vec<bool>,
    /// The header of the innermost loop around each block, not counting a loop that the block itself heads.
    pub header: Vec<usize>,
    /// The blocks, each after the whole of the loop that it heads.
    pub postorder: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Closed,
}

struct Search<'a> {
    flow: &'a CanonicalGraph,
    loops: Loops,
    visits: Vec<Visit>,
    /// Leads from a closed block to its nearest open ancestor.
    ancestors: DisjointSets,
    /// Leads from a block to the header of the outermost loop found around it so far.
    bodies: DisjointSets,
    /// The forward links held back at each open block.
    held: Stacks,
    /// The sources of the released links into each of `bodies`.
    sources: Stacks,
    latches: Stacks,
}

pub fn find(flow: &CanonicalGraph) -> Loops {
    let blocks = flow.blocks;
    let mut search = Search {
        flow,
        loops: Loops { back: vec![false; flow.links.len()], header: vec![NONE; blocks], postorder: Vec::new() },
        visits: vec![Visit::Unseen; blocks],
        ancestors: DisjointSets::new(blocks),
        bodies: DisjointSets::new(blocks),
        held: Stacks::new(blocks),
        sources: Stacks::new(blocks),
        latches: Stacks::new(blocks),
    };
    // Unreachable code is entered at its own beginnings, if it has any.
    let beginnings = (0..blocks).filter(|&block| block == 0 || flow.incoming[block].is_empty());
    for root in beginnings.chain(0..blocks) {
        if search.visits[root] == Visit::Unseen {
            search.explore(root);
        }
    }
    search.loops
}

impl Search<'_> {
    fn explore(&mut self, root: usize) {
        let flow = self.flow;
        self.visits[root] = Visit::Open;
        let mut path = vec![(root, flow.outgoing[root].iter())];
        while let Some((block, links)) = path.last_mut() {
            let block = *block;
            let Some(&link) = links.next() else {
                self.close(block);
                path.pop();
                if let Some(&(parent, _)) = path.last() {
                    self.ancestors.merge(block, parent);
                }
                continue;
            };
            let to = flow.links[link].to;
            match self.visits[to] {
                Visit::Unseen => {
                    self.held.push(block, link);
                    self.visits[to] = Visit::Open;
                    path.push((to, flow.outgoing[to].iter()));
                }
                Visit::Open => {
                    self.loops.back[link] = true;
                    self.latches.push(to, block);
                }
                // The entry stays on top even if unreachable code branches to it.
                Visit::Closed if to == 0 => self.loops.back[link] = true,
                Visit::Closed => self.held.push(self.ancestors.leader(to), link),
            }
        }
    }

    /// Collects the loop that `block` heads, if any, by walking backwards from its latches.
    fn close(&mut self, block: usize) {
        self.visits[block] = Visit::Closed;
        self.loops.postorder.push(block);
        while let Some(link) = self.held.pop(block) {
            let link = self.flow.links[link];
            self.sources.push(self.bodies.leader(link.to), link.from);
        }
        while let Some(member) = self.latches.pop(block) {
            let member = self.bodies.leader(member);
            if member != block {
                self.loops.header[member] = block;
                self.bodies.merge(member, block);
                while let Some(source) = self.sources.pop(member) {
                    self.latches.push(block, source);
                }
            }
        }
    }
}
