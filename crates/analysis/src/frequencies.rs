//! How often each block runs for one call of its function, after Wu and Larus ("Static Branch Frequency and Program
//! Profile Analysis", 1994). Inner loops come first: the chance of going round a loop says by how much its header
//! multiplies what enters it.
//!
//! Each level of nesting costs one sweep, so only the outer levels multiply. Nor does a cycle with several entrances.

use phiddle_ir::{BlockId, SecondaryMap};

use crate::{BranchProbabilityInfo, Cfg, Dominators, Loops};

/// The deepest loop that multiplies.
const MAX_DEPTH: u32 = 12;
/// The most that one loop multiplies by, which keeps an endless one finite.
const MAX_TRIPS: f64 = 1e9;

/// The expected number of runs of every block.
#[derive(Clone)]
pub struct Frequencies {
    runs: SecondaryMap<BlockId, f64>,
}

impl Frequencies {
    /// The frequencies in a graph with these odds.
    pub fn new(cfg: &Cfg, odds: &BranchProbabilityInfo) -> Self {
        let loops = Loops::new(cfg, &Dominators::new(cfg));
        let deepest = cfg.rpo().iter().map(|&block| loops.depth(block)).max().unwrap_or(0);
        let mut trips = SecondaryMap::with_default(1.0);
        let mut runs = SecondaryMap::<BlockId, f64>::new();
        for depth in (0..=deepest.min(MAX_DEPTH)).rev() {
            let is_start = |block| match depth {
                0 => Some(block) == cfg.entry(),
                _ => loops.is_header(block) && loops.depth(block) == depth,
            };
            // A block's inflow is read once, before the edges that close a cycle add to it.
            let mut inflow = SecondaryMap::<BlockId, f64>::new();
            for &block in cfg.rpo().iter().filter(|&&block| loops.depth(block) >= depth) {
                runs[block] = if is_start(block) { 1.0 } else { inflow[block] * trips[block] };
                for (&next, probability) in cfg.succs(block).iter().zip(odds.edges(block)) {
                    if !is_start(next) || loops.contains(next, block) {
                        inflow[next] += runs[block] * probability;
                    }
                }
            }
            for &header in cfg.rpo().iter().filter(|&&block| is_start(block)) {
                trips[header] = 1.0 / (1.0 - inflow[header]).max(1.0 / MAX_TRIPS);
            }
        }
        Self { runs }
    }

    /// How often a block runs; 0 if it is never reached.
    pub fn of(&self, block: BlockId) -> f64 {
        self.runs[block]
    }

    /// The target of each edge out of a block, and how often that edge is taken.
    pub fn edges<'a>(
        &self,
        cfg: &'a Cfg,
        odds: &'a BranchProbabilityInfo,
        block: BlockId,
    ) -> impl Iterator<Item = (BlockId, f64)> + 'a {
        let runs = self.of(block);
        cfg.succs(block).iter().zip(odds.edges(block)).map(move |(&next, probability)| (next, runs * probability))
    }

    /// The share of the edges taken that do not fall through to the next block of `layout`.
    pub fn jump_share(&self, cfg: &Cfg, odds: &BranchProbabilityInfo, layout: &[BlockId]) -> f64 {
        let (mut jumps, mut total) = (0.0, 0.0);
        for (place, &block) in layout.iter().enumerate() {
            for (next, runs) in self.edges(cfg, odds, block) {
                total += runs;
                jumps += if layout.get(place + 1) == Some(&next) { 0.0 } else { runs };
            }
        }
        if total > 0.0 { jumps / total } else { 0.0 }
    }
}
