//! Every pass on the modules that once broke one, and on seeded mutations of those and in the fixtures.

use std::fs;
use std::path::Path;

use phiddle_verify::Document;

use crate::invariants::{check_passes, mutate};

/// The modules in some directories of tests. Where a file has several, each starts with a line of `; ---`.
fn modules(directories: &[&str]) -> Vec<String> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let entries = directories.iter().flat_map(|directory| fs::read_dir(tests.join(directory)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "ll"));
    paths.sort();
    let texts: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap().replace("; ---", "\0;")).collect();
    texts.iter().flat_map(|text| text.split('\0')).filter(|module| !module.is_empty()).map(str::to_owned).collect()
}

#[test]
fn every_pass_survives_the_regression_modules() {
    for text in modules(&["regressions"]) {
        assert!(check_passes(text.as_bytes()).is_some(), "this is not valid:\n{text}");
    }
}

#[test]
fn every_pass_survives_the_mutations_that_leave_a_module_valid() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(13);
    for text in modules(&["files", "../../pnacl/tests/lowering", "regressions"]) {
        let mut text = text.into_bytes();
        for _ in 0..rounds {
            for _ in 0..20 {
                text = Some(mutate(&text, &mut |limit| rng.usize(..limit)))
                    .filter(|it| Document::new(&it[..]).is_valid())
                    .unwrap_or(text);
            }
            assert!(check_passes(&text).is_some());
        }
    }
}
