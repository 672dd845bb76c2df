//! Trace selection, after Chang and Hwu ("Trace Selection for Compiling Large C Application Programs to Microcode",
//! 1988): splitting a function into paths that are likely to run from end to end.
//!
//! Blocks are ordered depth first, the likely side first. The first block that is in no trace starts one, which grows
//! forwards and then backwards along predicted edges. It stops at a branch with no prediction and at a claimed block.

use std::collections::VecDeque;

use phiddle_ir::{BlockId, EntitySet, SecondaryMap};

use crate::{BranchProbabilityInfo, Cfg};

/// A function's reachable blocks, each in exactly one trace. The first trace starts at the entry.
#[derive(Clone, Default)]
pub struct Traces {
    /// The traces, end to end.
    blocks: Vec<BlockId>,
    /// Where each trace ends in `blocks`.
    ends: Vec<usize>,
    /// Each block's trace, and its index in `blocks`.
    places: SecondaryMap<BlockId, Option<(u32, u32)>>,
}

/// The reachable blocks in depth-first order, the likelier edges first.
fn likely_first(cfg: &Cfg, odds: &BranchProbabilityInfo) -> Vec<BlockId> {
    let (mut order, mut seen) = (Vec::with_capacity(cfg.rpo().len()), EntitySet::new());
    let mut stack: Vec<_> = cfg.entry().map(|entry| (entry, 1.0)).into_iter().collect();
    while let Some((block, _)) = stack.pop() {
        if seen.insert(block) {
            order.push(block);
            let start = stack.len();
            stack.extend(cfg.succs(block).iter().copied().zip(odds.edges(block).iter().copied()).rev());
            stack[start..].sort_by(|a, b| a.1.total_cmp(&b.1));
        }
    }
    order
}

impl Traces {
    /// The traces of a graph with these odds.
    pub fn new(cfg: &Cfg, odds: &BranchProbabilityInfo) -> Self {
        let order = likely_first(cfg, odds);
        let mut ranks = SecondaryMap::new();
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let likely = |block| odds.prediction(block).map(|prediction| prediction.target);
        let (mut traces, mut claimed) = (Self::default(), EntitySet::new());
        let mut trace = VecDeque::new();
        for &seed in &order {
            trace.extend(std::iter::successors(Some(seed), |&block| likely(block)).take_while(|&b| claimed.insert(b)));
            while let Some(&head) = trace.front().filter(|&&head| Some(head) != cfg.entry()) {
                let is_free = |&&pred: &&BlockId| cfg.is_reachable(pred) && !claimed.contains(pred);
                let feeders = cfg.preds(head).iter().filter(is_free).filter(|&&pred| likely(pred) == Some(head));
                let Some(&pred) = feeders.min_by_key(|&&pred| ranks[pred]) else { break };
                claimed.insert(pred);
                trace.push_front(pred);
            }
            if !trace.is_empty() {
                traces.add(trace.drain(..));
            }
        }
        traces
    }

    fn add(&mut self, trace: impl Iterator<Item = BlockId>) {
        for block in trace {
            self.places[block] = Some((self.ends.len() as u32, self.blocks.len() as u32));
            self.blocks.push(block);
        }
        self.ends.push(self.blocks.len());
    }

    /// The blocks of each trace, in the order in which they run.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[BlockId]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends.iter().enumerate().map(move |(index, &end)| &self.blocks[start(index)..end])
    }

    /// The position in [`Traces::iter`] of a block's trace. An unreachable block has none.
    pub fn trace_of(&self, block: BlockId) -> Option<usize> {
        self.places[block].map(|(trace, _)| trace as usize)
    }

    /// The block that follows this one in its trace.
    pub fn next(&self, block: BlockId) -> Option<BlockId> {
        let (trace, index) = self.places[block]?;
        self.blocks[..self.ends[trace as usize]].get(index as usize + 1).copied()
    }
}
