//! The checker, driven by text.

mod allow_lists;
mod cases;
mod loop_soundness;
mod loops;
mod modules;
mod random;
mod soundness;
mod undef;

use std::cell::Cell;

use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_refinement::{CheckOptions, CheckResult, RefinementChecker};
use phiddle_verify::{Document, Verified};

const NO_UNDEF: CheckOptions = CheckOptions { disable_undef_input: true };

/// Instructions that are defined only if `%key` is [`KEY`]. The checker's test runs do not find that value, so they end
/// at once, and only the prover judges what follows.
const KEY_GUARD: &str =
    "%hashed = xor i32 %key, 987654321|%is_key = icmp eq i32 %hashed, 987650184|call void @llvm.assume(i1 %is_key)";
const KEY: &str = "12345";

fn get_module(document: &Document) -> Verified {
    let text = String::from_utf8_lossy(document.text());
    document.verified().unwrap_or_else(|| panic!("{:#?} in\n{text}", document.diagnostics()))
}

/// The verdict on `@src` and `@tgt`; or, given a `pipeline`, on `@src` and what that makes of it. The time is up after
/// the checker has asked `poll_limit` times.
fn check_with(text: &str, pipeline: &str, options: CheckOptions, poll_limit: f64) -> CheckResult {
    let mut document = Document::new(text);
    let (source, polls) = (get_module(&document), Cell::new(0.0));
    let mut target = source.clone();
    REGISTRY
        .run_pipeline(document.ctx_mut(), &mut target, &CATALOG.parse_pipeline(pipeline).unwrap(), false, |_, _, _| {})
        .unwrap();
    let (ctx, target_name) = (document.ctx(), if pipeline.is_empty() { "tgt" } else { "src" });
    let [src, tgt] = ["src", target_name].map(|name| source.find(ctx, name).unwrap());
    let budget = || polls.replace(polls.get() + 1.0) / poll_limit;
    RefinementChecker::new((ctx, &source), (ctx, &target), options).check_function(src, tgt, &budget)
}

/// As [`check_with`], with the default options and no time limit.
fn check_text(text: &str, pipeline: &str) -> CheckResult {
    check_with(text, pipeline, CheckOptions::default(), f64::INFINITY)
}

/// A module with `prelude`, `@src` and `@tgt`. A header has `@` for the name, and a body has `|` for a new line.
fn format_pair(prelude: &str, headers: [&str; 2], bodies: [&str; 2]) -> String {
    let format_function = |index: usize, name| {
        format!("define {} {{\n{}\n}}\n", headers[index].replacen('@', name, 1), bodies[index].replace('|', "\n"))
    };
    format!("{prelude}\n{}{}", format_function(0, "@src"), format_function(1, "@tgt"))
}

/// How many seeds a generated test uses.
fn get_round_count(default: u64) -> u64 {
    std::env::var("MUTATION_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}
