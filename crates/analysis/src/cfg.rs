//! The control-flow graph, with one depth-first search of it.
//!
//! A block without a terminator has no successors, and so has one that is not in the layout.

use std::collections::VecDeque;
use std::ops::Range;

use phiddle_ir::{BlockId, Body, EntityRef};

use crate::refill;

/// The number of a block that the search did not reach.
pub(crate) const UNREACHED: u32 = u32::MAX;

/// Where a block's edges lie in the two pools.
#[derive(Clone, Default)]
struct Edges {
    succs: Range<u32>,
    preds: Range<u32>,
}

/// The edges between a function's blocks. Parallel edges are kept apart.
#[derive(Clone, Default)]
pub struct Cfg {
    edges: Vec<Edges>,
    succs: Vec<BlockId>,
    preds: Vec<BlockId>,
    rpo: Vec<BlockId>,
    /// The reachable blocks in the order in which the search met them, each with the number of its parent.
    pub(crate) preorder: Vec<(BlockId, u32)>,
    /// Each block's place in `preorder`.
    pub(crate) numbers: Vec<u32>,
    /// The search's path: each block's number, and its edges that are still to follow.
    stack: Vec<(u32, Range<u32>)>,
}

fn slice<'a>(pool: &'a [BlockId], range: &Range<u32>) -> &'a [BlockId] {
    &pool[range.start as usize..range.end as usize]
}

impl Cfg {
    /// The graph of a function.
    pub fn new(body: &Body) -> Self {
        let mut cfg = Self::default();
        cfg.compute(body);
        cfg
    }

    /// Becomes the graph of a function, reusing its memory.
    pub fn compute(&mut self, body: &Body) {
        self.build(body.blocks.len(), &body.layout, |block| body.successors(block));
    }

    /// The graph with its edges turned round, entered at a further block `exit` that leads to `roots`.
    pub(crate) fn reversed(&self, layout: &[BlockId], exit: BlockId, roots: &[BlockId]) -> Self {
        let mut cfg = Self::default();
        let targets = |block| if block == exit { roots } else { self.preds(block) }.iter().copied();
        cfg.build(exit.index() + 1, &[&[exit], layout].concat(), targets);
        cfg
    }

    fn build<I: Iterator<Item = BlockId>>(&mut self, count: usize, layout: &[BlockId], targets: impl Fn(BlockId) -> I) {
        refill(&mut self.edges, count, Edges::default());
        self.succs.clear();
        self.succs.reserve(2 * layout.len());
        for &block in layout {
            let start = self.succs.len() as u32;
            for target in targets(block) {
                self.succs.push(target);
                self.edges[target.index()].preds.end += 1;
            }
            self.edges[block.index()].succs = start..self.succs.len() as u32;
        }
        self.invert_edges(layout);
        refill(&mut self.numbers, count, UNREACHED);
        self.preorder.clear();
        self.rpo.clear();
        self.preorder.reserve(layout.len());
        self.rpo.reserve(layout.len());
        self.stack.reserve(layout.len());
        if let Some(&entry) = layout.first() {
            self.search(entry);
        }
    }

    /// Lists the predecessors, which have been counted, by a counting sort.
    fn invert_edges(&mut self, layout: &[BlockId]) {
        let mut total = 0;
        for edges in &mut self.edges {
            let count = edges.preds.end;
            edges.preds = total..total;
            total += count;
        }
        refill(&mut self.preds, self.succs.len(), BlockId::new(0));
        for &block in layout {
            for target in slice(&self.succs, &self.edges[block.index()].succs) {
                let end = &mut self.edges[target.index()].preds.end;
                self.preds[*end as usize] = block;
                *end += 1;
            }
        }
    }

    fn search(&mut self, entry: BlockId) {
        self.enter(entry, 0);
        while let Some((number, pending)) = self.stack.last_mut() {
            let number = *number;
            match pending.next().map(|edge| self.succs[edge as usize]) {
                Some(target) if self.is_reachable(target) => {}
                Some(target) => self.enter(target, number),
                None => {
                    self.rpo.push(self.preorder[number as usize].0);
                    self.stack.pop();
                }
            }
        }
        self.rpo.reverse();
    }

    fn enter(&mut self, block: BlockId, parent: u32) {
        let number = self.preorder.len() as u32;
        self.numbers[block.index()] = number;
        self.preorder.push((block, parent));
        self.stack.push((number, self.edges[block.index()].succs.clone()));
    }

    /// The entry, unless the function has no block.
    pub fn entry(&self) -> Option<BlockId> {
        self.rpo.first().copied()
    }

    /// The source of each edge into a block, in the order of the layout.
    #[inline]
    pub fn preds(&self, block: BlockId) -> &[BlockId] {
        slice(&self.preds, &self.edges[block.index()].preds)
    }

    /// The target of each edge out of a block, in the order written.
    #[inline]
    pub fn succs(&self, block: BlockId) -> &[BlockId] {
        slice(&self.succs, &self.edges[block.index()].succs)
    }

    /// The reachable blocks in reverse postorder: only an edge that closes a cycle leads to an earlier block.
    pub fn rpo(&self) -> &[BlockId] {
        &self.rpo
    }

    /// Whether some path leads from the entry to the block.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.numbers[block.index()] != UNREACHED
    }

    /// A shortest path from the entry to `target`, both included, that does not pass through `avoid` on the way.
    /// `avoid` may be the target itself.
    pub fn path_avoiding(&self, target: BlockId, avoid: BlockId) -> Option<Vec<BlockId>> {
        self.shortest_path(target, |from, _| from != avoid)
    }

    /// A shortest path from the entry to `target`, both included, along the edges that are `allowed`.
    pub fn shortest_path(&self, target: BlockId, allowed: impl Fn(BlockId, BlockId) -> bool) -> Option<Vec<BlockId>> {
        let entry = self.entry()?;
        let mut came_from = vec![None; self.edges.len()];
        let mut queue = VecDeque::from([entry]);
        while queue.front() != Some(&target) {
            let block = queue.pop_front()?;
            for &next in self.succs(block) {
                if next != entry && came_from[next.index()].is_none() && allowed(block, next) {
                    came_from[next.index()] = Some(block);
                    queue.push_back(next);
                }
            }
        }
        let mut path: Vec<_> = std::iter::successors(Some(target), |block| came_from[block.index()]).collect();
        path.reverse();
        Some(path)
    }
}
