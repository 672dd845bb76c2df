//! Takes whatever is valid through every pass, and through the analysis of loops.

#![no_main]

#[path = "../passes/tests/passes/invariants.rs"]
mod invariants;

use phiddle_analysis::FunctionView;
use phiddle_core::loop_report::LoopReporter;
use phiddle_verify::Document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    let Some(document) = invariants::check_passes(bytes) else { return libfuzzer_sys::Corpus::Reject };
    let (ctx, module) = (document.ctx(), document.module());
    for (function, body) in module.bodies() {
        let mut analysis = LoopReporter::new(FunctionView { ctx, module, function, body }, &[]);
        (0..analysis.report().accesses.len()).for_each(|access| drop(analysis.plot(access)));
    }
    libfuzzer_sys::Corpus::Keep
});

// Few changes of bytes leave IR valid, so most tries change tokens, and a try that is invalid is made again.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let mut below = |limit: usize| rng.usize(..limit);
    if below(4) > 0 {
        let mut tries = (0..8).map(|_| invariants::mutate(&bytes[..size], &mut below));
        if let Some(text) = tries.find(|text| text.len() <= most && Document::new(&text[..]).is_valid()) {
            bytes[..text.len()].copy_from_slice(&text);
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(bytes, size, most)
});
