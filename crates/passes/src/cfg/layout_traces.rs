//! `layout-traces`: orders the blocks so that the edges taken most often fall through.
//!
//! Blocks are chained along their hottest edges, with ties going to the edges of traces. The chains then follow one
//! another as their first blocks do in the traces, so the likely ones come first and unreachable blocks last. Nothing
//! but the order changes, and the new order does not depend on the old one.

use phiddle_analysis::{BranchProbabilityInfo, Cfg, Frequencies, Traces};
use phiddle_ir::{BlockId, SecondaryMap};

use crate::cfg::chains::{Chains, Edge};
use crate::function_context::FunctionPassContext;
use crate::remarks::{Remark, quoted};

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let (ctx, body) = (&*pass.ctx, &*pass.editor);
    let cfg = Cfg::new(body);
    let odds = BranchProbabilityInfo::new(ctx, pass.module, body, &cfg);
    let frequencies = Frequencies::new(&cfg, &odds);
    let mut layout = chained(&cfg, &odds, &frequencies);
    layout.extend(body.layout.iter().filter(|&&block| !cfg.is_reachable(block)));
    let [before, after] = [&body.layout, &layout].map(|layout| 100.0 * frequencies.jump_share(&cfg, &odds, layout));
    if after >= before * (1.0 - 1e-9) {
        let message =
            format!("the order stays: {before:.1}% of the edges taken are jumps, and none was found with fewer");
        return pass.remarks.push(Remark::missed(None, message));
    }
    let message = format!("{after:.1}% of the edges taken are now jumps, down from {before:.1}%");
    pass.remarks.push(Remark::applied(None, message));
    let mut old_next = SecondaryMap::new();
    body.layout.windows(2).for_each(|pair| old_next[pair[0]] = Some(pair[1]));
    for pair in layout.windows(2).filter(|pair| old_next[pair[0]] != Some(pair[1])) {
        let (block, next) = (pair[0], pair[1]);
        let edges = cfg.succs(block).iter().zip(odds.edges(block)).filter(|edge| *edge.0 == next);
        let Some(probability) = edges.map(|edge| *edge.1).reduce(|a, b| a + b) else { continue };
        let (from, to, share) = (quoted(ctx, body, block), quoted(ctx, body, next), 100.0 * probability);
        let message = format!("{from} now falls through to {to}, where it goes {share:.0}% of the time");
        pass.remarks.push(Remark::applied(body.terminator(block), message));
    }
    pass.editor.set_layout(layout);
}

/// The reachable blocks in their new order.
fn chained(cfg: &Cfg, odds: &BranchProbabilityInfo, frequencies: &Frequencies) -> Vec<BlockId> {
    let blocks: Vec<BlockId> = Traces::new(cfg, odds).iter().flatten().copied().collect();
    let mut places = SecondaryMap::new();
    blocks.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    let mut edges = Vec::new();
    for (place, &block) in blocks.iter().enumerate() {
        let onward = frequencies.edges(cfg, odds, block).filter(|&(next, _)| next != block);
        edges.extend(onward.map(|(next, weight)| Edge { ends: [place, places[next]], weight }));
    }
    edges.sort_by_key(|&Edge { ends: [from, to], .. }| (to != from + 1, from, to));
    edges.dedup_by(|parallel, first| {
        let is_parallel = parallel.ends == first.ends;
        first.weight += if is_parallel { parallel.weight } else { 0.0 };
        is_parallel
    });
    let chains = Chains::new(blocks.len(), edges);
    (0..blocks.len()).flat_map(|place| chains.starting_at(place)).map(|place| blocks[place]).collect()
}
