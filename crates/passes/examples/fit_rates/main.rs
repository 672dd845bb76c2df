//! Chooses the branch heuristics and their rates from profiled modules, one for each program; see docs/internals/branch-prediction.md.
//!
//! ```sh
//! cargo run --profile quick -p phiddle-passes --example fit_rates -- *.ll > model_weights.rs
//! ```
//!
//! The table goes to standard output. Each program's miss rate goes to standard error, both by that table and by one
//! that was fitted without the program.

mod learn;

use learn::{Model, Sample, logistic};
use phiddle_analysis::BranchFeature::{self, Has, Lacks, When};
use phiddle_analysis::{Cfg, ContextFeature, Heuristics, SuccessorFeature, weight_fields};
use phiddle_ir::Md;
use phiddle_verify::Document;

/// The programs are dealt into this many groups, and each group is left out in turn.
const FOLDS: usize = 9;

/// Log-odds that are added after the fit, as a hedge against programs unlike those profiled: half of those of Wu and
/// Larus's hit rates. Entering a loop gets all of theirs, since loops are guarded mostly in optimised code.
const CLASSICS: [(&[BranchFeature], f64); 9] = [
    (&[Has(SuccessorFeature::Stays)], 1.0),
    (&[Has(SuccessorFeature::EntersLoop)], 1.1),
    (&[Lacks(SuccessorFeature::Below), When(ContextFeature::Sign)], 0.83),
    (&[Lacks(SuccessorFeature::Equal), When(ContextFeature::NonZero)], 0.83),
    (&[Lacks(SuccessorFeature::Equal), When(ContextFeature::Float)], 0.83),
    (&[Lacks(SuccessorFeature::Calls), When(ContextFeature::NoExit)], 0.63),
    (&[Lacks(SuccessorFeature::Returns), When(ContextFeature::NoExit)], 0.47),
    (&[Has(SuccessorFeature::Uses), When(ContextFeature::NoExit)], 0.24),
    (&[Lacks(SuccessorFeature::Equal), When(ContextFeature::Pointer)], 0.2),
];

fn samples(path: &str) -> Vec<Sample> {
    let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    // LLVM marks the functions that seldom ran as `cold`, which would give the answer away.
    let blind = |line: &str| if line.starts_with("attributes ") { line.replace(" cold ", " ") } else { line.into() };
    let document = Document::new(text.lines().map(blind).collect::<Vec<_>>().join("\n").as_str());
    let (ctx, module) = (document.ctx(), document.module());
    let mut samples = Vec::new();
    for (_, body) in module.bodies() {
        let cfg = Cfg::new(body);
        let heuristics = Heuristics::new(ctx, module, body, &cfg);
        let sample = |&block| {
            let evidence = heuristics.evidence(block)?;
            let (node, first) = weight_fields(ctx, body, body.terminator(block)?)?;
            let count = |edge: usize| match ctx.metadata.elements(node).nth(first + edge)? {
                Md::Const(count) => Some(ctx.as_unsigned(count.into())? as f64),
                _ => None,
            };
            let clues = |side| {
                (0..BranchFeature::ALL.len()).filter(|&it| evidence.holds(BranchFeature::ALL[it], side)).collect()
            };
            let settled = heuristics.avoid_failure(block).map(|weights| weights[0] > weights[1]);
            Some(Sample { clues: [true, false].map(clues), counts: [count(0)?, count(1)?], settled })
        };
        samples.extend(cfg.rpo().iter().filter_map(sample).filter(|sample| sample.runs() > 0.0));
    }
    samples
}

fn print_table(model: &Model) {
    println!("//! The rules that vote on a branch, as the `fit_rates` example of `phiddle-passes` prints them.\n");
    println!(
        "use crate::BranchFeature::{{Has, Lacks, When}};\nuse crate::ContextFeature::*;\nuse crate::Rule;\nuse crate::SuccessorFeature::*;\n"
    );
    println!("/// Every rule, the strongest first.\npub(crate) static RULES: &[Rule] = &[");
    for (clues, log_odds) in &model.0 {
        let clues: Vec<BranchFeature> = clues.iter().map(|&clue| BranchFeature::ALL[clue]).collect();
        println!("    Rule::new({:.2}, &{clues:?}),", logistic(*log_odds));
    }
    println!("];");
}

fn main() {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let programs: Vec<Vec<Sample>> = paths.iter().map(|path| samples(path)).collect();
    let traits = BranchFeature::ALL.iter().filter(|clue| !matches!(clue, When(_))).count();
    let fit_without = |fold| {
        let kept = programs.iter().enumerate().filter(|(index, _)| Some(index % FOLDS) != fold);
        let mut model =
            learn::fit(&kept.map(|(_, program)| &program[..]).collect::<Vec<_>>(), traits, BranchFeature::ALL.len());
        for (clues, log_odds) in CLASSICS {
            model.add(
                (0..BranchFeature::ALL.len()).filter(|&it| clues.contains(&BranchFeature::ALL[it])).collect(),
                log_odds,
            );
        }
        model
    };
    let model = fit_without(None);
    print_table(&model);
    let blind: Vec<Model> = (0..FOLDS.min(paths.len())).map(|fold| fit_without(Some(fold))).collect();
    for (index, (path, program)) in paths.iter().zip(&programs).enumerate() {
        let [seen, unseen] = [&model, &blind[index % FOLDS]].map(|model| 100.0 * model.miss_rate(program));
        eprintln!("{path}: misses {seen:.1}%, or {unseen:.1}% if left out of the fit");
    }
}
