//! `predict-branches`: writes the odds of each two-way branch that has no profile into the text, as `!prof` weights,
//! and says what evidence decided. From then on the weights are the prediction, for LLVM as for the passes here.

use phiddle_analysis::{BranchProbabilityInfo, Cfg, HeuristicMatch, Predictor, ProbabilitySource};
use phiddle_ir::{BlockId, Body, Context};

use crate::function_context::FunctionPassContext;
use crate::remarks::{Remark, percent, quoted};

/// The argument that weighs all the evidence.
pub(crate) const COMBINED: &str = "combined";
/// The argument that asks CompCert-KVX's heuristics in turn.
pub(crate) const COMPCERT: &str = "compcert";

/// How many votes a remark spells out, besides the one that decided.
const MAX_OTHERS: usize = 2;

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let cfg = Cfg::new(&pass.editor);
    let predictor = if pass.argument == COMPCERT { Predictor::CompCert } else { Predictor::Combined };
    let odds = BranchProbabilityInfo::with_predictor(pass.ctx, pass.module, &pass.editor, &cfg, predictor);
    for block in pass.editor.layout.clone() {
        let Some(branch) = pass.editor.terminator(block) else { continue };
        let Some((_, yes, no)) = pass.editor.two_way(branch) else { continue };
        let name = |block| quoted(pass.ctx, &pass.editor, block);
        let reason = odds.reason(block);
        let is_known =
            odds.is_weighted(block) || matches!(reason, ProbabilitySource::Constant | ProbabilitySource::OnlyWay);
        let Some(likely) = odds.prediction(block).filter(|_| !is_known) else {
            let verdict = if is_known { "needs no prediction" } else { "stays unknown" };
            let reason = if odds.is_weighted(block) { ProbabilitySource::Profile } else { reason };
            pass.remarks.push(Remark::missed(branch, format!("the branch in {} {verdict}: {reason}", name(block))));
            continue;
        };
        let (from, to, chance) = (name(block), name(likely.target), percent(likely.probability));
        let others = other_evidence(pass.ctx, &pass.editor, odds.matches(block), reason, [yes, no]);
        let message = format!("the branch in {from} is likely to go to {to} ({chance}) because {reason}{others}");
        pass.remarks.push(Remark::applied(branch, message));
        pass.editor.set_branch_weights(pass.ctx, branch, &likely.weights(yes).map(|weight| weight as i64));
    }
    if pass.remarks.is_empty() {
        pass.remarks.push(Remark::missed(None, "there is no two-way branch to predict"));
    }
}

/// The strongest votes besides the one that decided, as clauses that continue a remark.
fn other_evidence(
    ctx: &Context,
    body: &Body,
    votes: &[HeuristicMatch],
    decided: ProbabilitySource,
    [yes, no]: [BlockId; 2],
) -> String {
    let clause = |vote: &HeuristicMatch| {
        let side = quoted(ctx, body, if vote.for_true { yes } else { no });
        format!("; for {side} ({}), {}", percent(vote.rule.rate), vote.rule)
    };
    let mut others = votes.iter().filter(|vote| ProbabilitySource::Rule(vote.rule) != decided);
    let strongest: String = others.by_ref().take(MAX_OTHERS).map(clause).collect();
    match others.count() {
        0 => strongest,
        1 => format!("{strongest}; and 1 more vote"),
        more => format!("{strongest}; and {more} more votes"),
    }
}
