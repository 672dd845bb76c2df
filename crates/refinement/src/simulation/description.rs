//! Puts the relation that was proved for a loop into words.

use phiddle_ir::{BlockId, InstId};
use phiddle_text::Printer;

use super::CutPair;
use super::relation::Candidate;
use crate::cut_points::CutPlan;
use crate::verdict::LoopInvariant;

/// For each loop of the source: the relation at the last pair of cut points whose segment runs its header.
pub(super) fn describe_loops(plans: &[CutPlan<'_>; 2], pairs: &[CutPair]) -> Vec<LoopInvariant> {
    let mut printers = plans.each_ref().map(|plan| {
        let mut printer = Printer::new(plan.scope.ctx, plan.scope.module);
        printer.enter(plan.scope.function, plan.scope.body);
        printer
    });
    let mut header_pairs = rustc_hash::FxHashMap::<BlockId, &CutPair>::default();
    for pair in pairs.iter().skip(1) {
        for block in plans[0].list_segment_blocks(pair.blocks[0]) {
            let known = header_pairs.entry(block).or_insert(pair);
            if plans[0].get_rank(known.blocks[0]) < plans[0].get_rank(pair.blocks[0]) {
                *known = pair;
            }
        }
    }
    let describe = |&header: &BlockId| {
        let pair = header_pairs.get(&header)?;
        let mut format_slot = |side: usize, slot: InstId| {
            let name = printers[side].value_text(slot.into());
            if plans[side].promotable.contains_key(&slot) {
                format!("the content of `{name}`")
            } else {
                format!("`{name}`")
            }
        };
        let mut values = Vec::new();
        for facts in &pair.relation.source {
            let target = match facts.candidates.first() {
                Some(&Candidate::Slot(slot)) => format_slot(1, slot),
                Some(&Candidate::LowBit(slot)) => format!("the low bit of {}", format_slot(1, slot)),
                _ => continue,
            };
            values.push([format_slot(0, facts.slot), target]);
        }
        let [header, block] = [header, pair.blocks[0]].map(|block| printers[0].value_text(block.into()));
        Some(LoopInvariant { header, block, values })
    };
    plans[0].headers.iter().filter_map(describe).collect()
}
