//! Keeping `!prof` true when branches are cut down or put together.

use phiddle_ir::{BlockId, InstId};

use super::simplifier::CfgSimplifier;

/// What weights add up to when they cannot be written as they are.
const TOTAL: f64 = 1e6;

/// The weight of each edge out of a block.
pub(super) fn of(cfg: &CfgSimplifier, block: BlockId) -> Option<Vec<f64>> {
    phiddle_analysis::weights(cfg.ctx, cfg.body(), cfg.get_terminator(block), cfg.body().successors(block).count())
}

/// Divides the weight of an edge among the edges that follow it.
pub(super) fn shares(weight: f64, among: &[f64]) -> Vec<f64> {
    let total: f64 = among.iter().sum();
    among.iter().map(|part| weight * part / total).collect()
}

/// Gives a terminator these weights, if there are any. An edge that was taken at all never gets zero.
pub(super) fn set(cfg: &mut CfgSimplifier, terminator: InstId, weights: Option<&[f64]>) {
    let Some(weights) = weights else { return };
    let fits = weights.iter().all(|&weight| weight.fract() == 0.0 && weight <= f64::from(u32::MAX));
    let weights = if fits { weights.to_vec() } else { shares(TOTAL, weights) };
    let whole = weights.iter().map(|&weight| (weight.round() as i64).max(i64::from(weight > 0.0)));
    cfg.set_branch_weights(terminator, Some(&whole.collect::<Vec<_>>()));
}
