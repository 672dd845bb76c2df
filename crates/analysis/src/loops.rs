//! Natural loops, as LLVM has them: a loop is a header with the blocks that it dominates and that lead back to it.
//! A cycle with several entrances is no loop. Each loop is known by its header.
//!
//! Inner loops are found first and then stand for all their blocks (Tarjan, "Testing Flow Graph Reducibility", 1974),
//! so the depth of nesting costs nothing.

use phiddle_ir::{BlockId, EntityRef, SecondaryMap};

use crate::dfs_numbering::{DfsNumbering, Subtree};
use crate::{Cfg, Dominators};

#[derive(Clone, Copy, Default)]
struct Node {
    is_header: bool,
    /// The innermost loop around the block, its own aside.
    enclosing: Option<BlockId>,
    depth: u32,
    subtree: Subtree,
}

/// A function's loops, and how they nest.
#[derive(Clone)]
pub struct Loops {
    nodes: Vec<Node>,
}

/// One loop, spelled out. Its lists are in reverse postorder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loop {
    /// Its blocks, those of inner loops included. The header is the first.
    pub blocks: Vec<BlockId>,
    /// Its blocks that lead to the header.
    pub latches: Vec<BlockId>,
    /// The edges that leave it. Parallel edges repeat.
    pub exits: Vec<(BlockId, BlockId)>,
}

/// The header of the outermost loop found so far around a block, or else the block. Halves the path that it walks.
fn outermost(links: &mut [BlockId], mut block: BlockId) -> BlockId {
    while links[block.index()] != block {
        links[block.index()] = links[links[block.index()].index()];
        block = links[block.index()];
    }
    block
}

impl Loops {
    /// The loops of a graph.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut nodes = vec![Node::default(); cfg.numbers.len()];
        let mut links: Vec<_> = (0..nodes.len()).map(BlockId::new).collect();
        let preds = |block| cfg.preds(block).iter().copied().filter(|&pred| cfg.is_reachable(pred));
        let mut inside = Vec::new();
        for &(header, _) in cfg.preorder.iter().rev() {
            inside.extend(preds(header).filter(|&latch| dominators.dominates(header, latch)));
            nodes[header.index()].is_header = !inside.is_empty();
            while let Some(block) = inside.pop() {
                let member = outermost(&mut links, block);
                if member != header {
                    links[member.index()] = header;
                    nodes[member.index()].enclosing = Some(header);
                    inside.extend(preds(member));
                }
            }
        }

        let enclosing: Vec<_> = cfg.preorder.iter().map(|(block, _)| nodes[block.index()].enclosing).collect();
        let parent = |number: usize| enclosing[number].map(|header| cfg.numbers[header.index()] as usize);
        for (number, subtree) in DfsNumbering::default().subtrees(enclosing.len(), parent).enumerate() {
            let depth = enclosing[number].map_or(0, |header| nodes[header.index()].depth);
            let node = &mut nodes[cfg.preorder[number].0.index()];
            (node.depth, node.subtree) = (depth + u32::from(node.is_header), subtree);
        }
        Self { nodes }
    }

    /// Whether the block is the header of a loop.
    pub fn is_header(&self, block: BlockId) -> bool {
        self.nodes[block.index()].is_header
    }

    /// The innermost loop that a block is in.
    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        if self.is_header(block) { Some(block) } else { self.parent(block) }
    }

    /// The loop directly around a loop.
    pub fn parent(&self, header: BlockId) -> Option<BlockId> {
        self.nodes[header.index()].enclosing
    }

    /// The loops that a block is in, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        std::iter::successors(self.innermost(block), |&header| self.parent(header))
    }

    /// How many loops a block is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].depth
    }

    /// Each header's loop, unless listing them takes more than `limit` steps. A nest takes quadratically many.
    pub fn spelled_out(&self, cfg: &Cfg, mut limit: usize) -> Option<SecondaryMap<BlockId, Loop>> {
        let mut all = SecondaryMap::<BlockId, Loop>::new();
        for &block in cfg.rpo() {
            let targets = cfg.succs(block);
            for header in std::iter::successors(self.innermost(block), |&header| self.parent(header)) {
                limit = limit.checked_sub(targets.len())?;
                let found = &mut all[header];
                found.blocks.push(block);
                found.latches.extend(targets.contains(&header).then_some(block));
                found.exits.extend(targets.iter().filter(|&&to| !self.contains(header, to)).map(|&to| (block, to)));
            }
        }
        Some(all)
    }

    /// Whether `header` has a loop, and that holds `block` at any depth.
    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        let (header, block) = (&self.nodes[header.index()], &self.nodes[block.index()]);
        header.is_header && block.depth > 0 && header.subtree.contains(block.subtree)
    }
}
