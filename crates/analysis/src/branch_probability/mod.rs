//! How likely each edge is to be taken, and why.
//!
//! The first source that knows a branch decides it: a constant condition, `!prof`, `llvm.expect`, then heuristics.
//! Weights that are just what a guess would be written as keep the reason of that guess.

mod branch_weights;
mod conditions;
mod features;
mod heuristics;
mod model_weights;
mod regions;
mod source;

use std::ops::Range;

use phiddle_ir::{BlockId, Body, Context, InstId, Module, Opcode, SecondaryMap};

use crate::Cfg;
use heuristics::combine;

pub use branch_weights::{negated_operand, weight_fields, weights};
pub use features::{BranchFeature, ContextFeature, FeatureSet, SuccessorFeature};
pub use heuristics::{HeuristicMatch, Heuristics};
pub use source::{ProbabilitySource, Rule};

/// What the two weights of a guess add up to, once it is written as `!prof`.
const GUESS_TOTAL: f64 = 10_000.0;

/// How a branch is guessed when the IR does not state its odds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Predictor {
    /// Every heuristic that applies has a vote.
    #[default]
    Combined,
    /// The first of CompCert-KVX's heuristics to answer decides.
    CompCert,
}

/// Where a block is expected to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The successor that is likelier than all others together.
    pub target: BlockId,
    /// The probability of going there, by any of the parallel edges.
    pub probability: f64,
}

impl Prediction {
    /// The `!prof` weights that stand for this guess, on a two-way branch whose true side is `yes`.
    pub fn weights(self, yes: BlockId) -> [f64; 2] {
        let likely = (self.probability * GUESS_TOTAL).round().clamp(GUESS_TOTAL / 2.0 + 1.0, GUESS_TOTAL - 1.0);
        if self.target == yes { [likely, GUESS_TOTAL - likely] } else { [GUESS_TOTAL - likely, likely] }
    }
}

/// The weights of a block's edges, and what they rest on.
struct Verdict {
    weights: Vec<f64>,
    reason: ProbabilitySource,
    votes: Vec<HeuristicMatch>,
}

impl Verdict {
    fn new(weights: Vec<f64>, reason: ProbabilitySource) -> Self {
        Self { weights, reason, votes: Vec::new() }
    }

    fn even(edges: usize, reason: ProbabilitySource) -> Self {
        Self::new(vec![1.0; edges], reason)
    }

    fn prediction(&self, succs: &[BlockId]) -> Option<Prediction> {
        let (target, weight) = majority(succs, &self.weights)?;
        let is_known = !matches!(self.reason, ProbabilitySource::Unknown | ProbabilitySource::Unpredictable);
        is_known.then(|| Prediction { target, probability: weight / self.weights.iter().sum::<f64>() })
    }
}

#[derive(Clone, Default)]
struct Exit {
    is_weighted: bool,
    edges: Range<usize>,
    reason: ProbabilitySource,
    votes: Vec<HeuristicMatch>,
    prediction: Option<Prediction>,
}

/// The odds of every edge of a function.
#[derive(Clone)]
pub struct BranchProbabilityInfo {
    exits: SecondaryMap<BlockId, Exit>,
    probabilities: Vec<f64>,
}

impl BranchProbabilityInfo {
    /// The odds in `body`, whose graph is `cfg`. `module` gives the attributes of what it calls.
    pub fn new(ctx: &Context, module: &Module, body: &Body, cfg: &Cfg) -> Self {
        Self::with_predictor(ctx, module, body, cfg, Predictor::default())
    }

    /// The odds, with the guesses left to `predictor`.
    pub fn with_predictor(ctx: &Context, module: &Module, body: &Body, cfg: &Cfg, predictor: Predictor) -> Self {
        let heuristics = Heuristics::new(ctx, module, body, cfg);
        let mut odds = BranchProbabilityInfo { exits: SecondaryMap::new(), probabilities: Vec::new() };
        for &block in &body.layout {
            let (Some(inst), succs @ [first, ..]) = (body.terminator(block), cfg.succs(block)) else { continue };
            let guess = |predictor| {
                hinted(ctx, body, inst, succs.len()).unwrap_or_else(|| match body[inst].op {
                    Opcode::Invoke => Verdict::new(vec![999.0, 1.0], ProbabilitySource::AvoidsFailure),
                    _ => guessed(&heuristics, block, succs.len(), predictor),
                })
            };
            let constant = body.two_way(inst).and_then(|(condition, ..)| ctx.as_int(condition));
            let mut is_weighted = false;
            let mut verdict = if succs.iter().all(|next| next == first) {
                Verdict::even(succs.len(), ProbabilitySource::OnlyWay)
            } else if let Some(constant) = constant {
                Verdict::new(two_sides(f64::from(constant != 0)), ProbabilitySource::Constant)
            } else if let Some(weights) = branch_weights::weights(ctx, body, inst, succs.len()) {
                is_weighted = true;
                explained(weights, succs, &guess)
            } else {
                guess(predictor)
            };
            // A broken terminator may have lost some of its labels.
            if verdict.weights.len() != succs.len() {
                verdict = Verdict::even(succs.len(), ProbabilitySource::Unknown);
            }
            let (start, total) = (odds.probabilities.len(), verdict.weights.iter().sum::<f64>());
            odds.probabilities.extend(verdict.weights.iter().map(|weight| weight / total));
            let (edges, prediction) = (start..odds.probabilities.len(), verdict.prediction(succs));
            odds.exits[block] = Exit { is_weighted, edges, reason: verdict.reason, votes: verdict.votes, prediction };
        }
        odds
    }

    /// Whether a block's odds are those of its `!prof` weights, whatever the reason for these.
    pub fn is_weighted(&self, block: BlockId) -> bool {
        self.exits[block].is_weighted
    }

    /// The probability of each edge in [`Cfg::succs`], once the block is reached. Together they make 1.
    pub fn edges(&self, block: BlockId) -> &[f64] {
        &self.probabilities[self.exits[block].edges.clone()]
    }

    /// What decided the odds of a block's edges.
    pub fn reason(&self, block: BlockId) -> ProbabilitySource {
        self.exits[block].reason
    }

    /// The evidence that a guess was made from, the strongest first. [`BranchProbabilityInfo::reason`] is the strongest that won.
    pub fn matches(&self, block: BlockId) -> &[HeuristicMatch] {
        &self.exits[block].votes
    }

    /// Where a block is expected to go, unless it has no successor or no clear favourite.
    pub fn prediction(&self, block: BlockId) -> Option<Prediction> {
        self.exits[block].prediction
    }
}

fn two_sides(probability: f64) -> Vec<f64> {
    vec![probability, 1.0 - probability]
}

/// What `llvm.expect` or `!unpredictable` says of a terminator's edges.
fn hinted(ctx: &Context, body: &Body, inst: InstId, edges: usize) -> Option<Verdict> {
    let expected = match body.two_way(inst) {
        Some((condition, ..)) => branch_weights::expected_condition(ctx, body, condition).map(two_sides),
        None if body[inst].op == Opcode::Switch => branch_weights::expected_case(ctx, body, inst),
        None => None,
    };
    expected.map(|weights| Verdict::new(weights, ProbabilitySource::Expect)).or_else(|| {
        ctx.metadata.attached(body[inst].attachments, ctx.symbols.find(b"unpredictable")?)?;
        Some(Verdict::even(edges, ProbabilitySource::Unpredictable))
    })
}

/// What the heuristics say of a block's edges.
fn guessed(heuristics: &Heuristics, block: BlockId, edges: usize, predictor: Predictor) -> Verdict {
    let votes = match (predictor, heuristics.avoid_failure(block)) {
        (Predictor::CompCert, _) => heuristics.compcert_vote(block).into_iter().collect(),
        (Predictor::Combined, Some(weights)) => return Verdict::new(weights, ProbabilitySource::AvoidsFailure),
        (Predictor::Combined, None) => heuristics.matches(block),
    };
    if votes.is_empty() {
        return Verdict::even(edges, ProbabilitySource::Unknown);
    }
    let probability = combine(&votes);
    let strongest = votes.iter().find(|vote| probability != 0.5 && vote.for_true == (probability > 0.5));
    let reason = strongest.map_or(ProbabilitySource::Balanced, |vote| ProbabilitySource::Rule(vote.rule));
    Verdict { weights: two_sides(probability), reason, votes }
}

/// `!prof` weights, with the evidence of the guess that they stand for if there is one.
fn explained(weights: Vec<f64>, succs: &[BlockId], guess: &dyn Fn(Predictor) -> Verdict) -> Verdict {
    let stated = Verdict::new(weights, ProbabilitySource::Profile);
    if !matches!(*stated.weights, [yes, no] if yes + no == GUESS_TOTAL) {
        return stated;
    }
    let guesses = [Predictor::Combined, Predictor::CompCert].map(guess);
    let [combined, _] = &guesses;
    let target = |verdict: &Verdict| verdict.prediction(succs).map(|it| it.target);
    let reason = match combined.reason {
        ProbabilitySource::Rule(rule) if target(combined) == target(&stated) => ProbabilitySource::Agreed(rule),
        _ => ProbabilitySource::Profile,
    };
    let is_source = |guess: &Verdict| guess.prediction(succs).is_some_and(|it| *stated.weights == it.weights(succs[0]));
    match guesses.into_iter().find(is_source) {
        Some(source) => Verdict { weights: stated.weights, ..source },
        None => Verdict { reason, ..stated },
    }
}

/// The target whose edges outweigh all the others, and their weight: Boyer and Moore's vote.
fn majority(targets: &[BlockId], weights: &[f64]) -> Option<(BlockId, f64)> {
    let edges = || targets.iter().copied().zip(weights.iter().copied());
    let (leader, _) = edges().reduce(|(leader, lead), (target, weight)| match target == leader {
        true => (leader, lead + weight),
        false if weight > lead => (target, weight - lead),
        false => (leader, lead - weight),
    })?;
    let sum = |is_leader| edges().filter(|edge| (edge.0 == leader) == is_leader).map(|edge| edge.1).sum::<f64>();
    (sum(true) > sum(false)).then(|| (leader, sum(true)))
}
