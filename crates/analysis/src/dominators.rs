//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression ("A Fast Algorithm for Finding
//! Dominators in a Flowgraph", 1979). Unlike the iterative algorithm and Semi-NCA, it has no quadratic case.
//!
//! As in LLVM, every block dominates an unreachable one, and an unreachable block dominates no reachable one.

use phiddle_ir::{BlockId, EntityRef};

use crate::cfg::UNREACHED;
use crate::dfs_numbering::{DfsNumbering, Subtree};
use crate::{Cfg, refill};

const NONE: u32 = u32::MAX;

/// A block in the dominator tree.
#[derive(Clone, Copy, Default)]
struct Node {
    idom: Option<BlockId>,
    /// The blocks that it dominates.
    subtree: Subtree,
    /// The source of the only edge into it that is no back edge.
    only_entrance: Option<BlockId>,
}

/// The algorithm's record of a block. Blocks are known by their depth-first numbers.
#[derive(Clone, Copy)]
struct Vertex {
    semi: u32,
    idom: u32,
    /// An ancestor in the search tree; compression moves it upwards.
    ancestor: u32,
    /// The vertex of least `semi` on the path up to `ancestor`, that one left out.
    least: u32,
    /// The first vertex whose semidominator this is, and the next in the list that this one is in.
    bucket: u32,
    next: u32,
}

/// Which blocks lie on every path from the entry to which.
#[derive(Clone, Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    vertices: Vec<Vertex>,
    path: Vec<u32>,
    forest: DfsNumbering,
}

impl Dominators {
    /// The dominators of a graph.
    pub fn new(cfg: &Cfg) -> Self {
        let mut dominators = Self::default();
        dominators.compute(cfg);
        dominators
    }

    /// Becomes the dominators of a graph, reusing its memory.
    pub fn compute(&mut self, cfg: &Cfg) {
        refill(&mut self.nodes, cfg.numbers.len(), Node::default());
        self.find_idoms(cfg);
        let idom = |number: usize| (number > 0).then(|| self.vertices[number].idom as usize);
        for (number, subtree) in self.forest.subtrees(cfg.preorder.len(), idom).enumerate() {
            let node = &mut self.nodes[cfg.preorder[number].0.index()];
            (node.idom, node.subtree) = (idom(number).map(|idom| cfg.preorder[idom].0), subtree);
        }
        for &(block, _) in cfg.preorder.iter().skip(1) {
            let mut entrances = cfg.preds(block).iter().copied().filter(|&pred| !self.dominates(block, pred));
            self.nodes[block.index()].only_entrance = entrances.next().filter(|_| entrances.next().is_none());
        }
    }

    fn find_idoms(&mut self, cfg: &Cfg) {
        self.vertices.clear();
        self.vertices.extend(cfg.preorder.iter().zip(0..).map(|(&(_, parent), number)| Vertex {
            semi: number,
            idom: parent,
            ancestor: parent,
            least: number,
            bucket: NONE,
            next: NONE,
        }));
        for (number, &(block, _)) in cfg.preorder.iter().enumerate().rev() {
            let mut waiting = self.vertices[number].bucket;
            while waiting != NONE {
                let least = self.least_above(waiting, number as u32);
                let is_semi = self.vertices[least as usize].semi == number as u32;
                let vertex = &mut self.vertices[waiting as usize];
                vertex.idom = if is_semi { number as u32 } else { least };
                waiting = vertex.next;
            }
            let mut semi = self.vertices[number].ancestor;
            for pred in cfg.preds(block).iter().map(|pred| cfg.numbers[pred.index()]) {
                if pred <= number as u32 {
                    semi = semi.min(pred);
                } else if pred != UNREACHED {
                    let least = self.least_above(pred, number as u32);
                    semi = semi.min(self.vertices[least as usize].semi);
                }
            }
            self.vertices[number].semi = semi;
            self.vertices[number].next = std::mem::replace(&mut self.vertices[semi as usize].bucket, number as u32);
        }
        for number in 1..self.vertices.len() {
            let Vertex { semi, idom, .. } = self.vertices[number];
            if idom != semi {
                self.vertices[number].idom = self.vertices[idom as usize].idom;
            }
        }
    }

    /// The vertex of least semidominator among `start` and those of its ancestors whose numbers exceed `limit`.
    fn least_above(&mut self, start: u32, limit: u32) -> u32 {
        let mut top = start;
        while self.vertices[top as usize].ancestor > limit {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor, mut least, .. } = self.vertices[top as usize];
        while let Some(below) = self.path.pop() {
            let own = self.vertices[below as usize].least;
            if self.vertices[own as usize].semi <= self.vertices[least as usize].semi {
                least = own;
            }
            let vertex = &mut self.vertices[below as usize];
            (vertex.ancestor, vertex.least) = (ancestor, least);
        }
        least
    }

    /// The nearest other block that dominates this one. The entry and unreachable blocks have none.
    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].idom
    }

    /// The places that the blocks dominated by this one take in a preorder of the tree. Its own is the first.
    pub fn preorder_range(&self, block: BlockId) -> std::ops::Range<u32> {
        self.nodes[block.index()].subtree.preorder_range()
    }

    /// Whether every path from the entry to `b` meets `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let b = self.nodes[b.index()].subtree;
        b.is_empty() || self.nodes[a.index()].subtree.contains(b)
    }

    /// Whether every path from the entry to `block` takes the edge from `from` to `to`. One of several parallel edges
    /// dominates no reachable block.
    ///
    /// This is where the result of an `invoke` exists. A phi in `to` may also take it along that very edge.
    pub fn edge_dominates(&self, from: BlockId, to: BlockId, block: BlockId) -> bool {
        self.nodes[block.index()].subtree.is_empty()
            || self.nodes[to.index()].only_entrance == Some(from) && self.dominates(to, block)
    }
}
