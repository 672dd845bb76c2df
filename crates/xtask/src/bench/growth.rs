//! What ten times the input costs, for every command and pass.

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::measure::{command, in_turns};
use super::shapes::SHAPES;
use super::{Bench, heading, milliseconds, row};

/// The table has many cells, so each gets little time.
const REPEAT_FOR: Duration = Duration::from_millis(400);

/// A preset stands for the steps that only work after one another.
const PIPELINES: &str = "mem2reg instsimplify sccp simplifycfg early-cse licm dce clean-up promote-i1 lower-atomicrmw \
    lower-cmpxchg lower-pthread-locks predict-branches invert-branches tail-duplicate layout-traces pnacl-simplify";

const COMMANDS: &[&str] = &[
    "verify FILE",
    "verify FILE --abi pnacl",
    "fix FILE",
    "opt FILE",
    "diff FILE --passes mem2reg,promote-i1",
    "cfg FILE --format json",
    "cfg FILE --function _start",
    "analyze FILE --show dominator-tree",
    "loops FILE",
    "header FILE",
    "link FILE --base https://example.org/",
    "run FILE --function _start",
];

/// Prints the table.
pub fn run(bench: &Bench) -> Result<()> {
    let mut files: Vec<[PathBuf; 2]> = Vec::new();
    for shape in SHAPES {
        let write = |count: usize| -> Result<PathBuf> {
            let path = bench.folder.join(format!("{}-{count}.ll", shape.name.replace(' ', "-")));
            shape.write(&mut BufWriter::new(File::create(&path)?), count)?;
            Ok(path)
        };
        files.push([write(shape.count / 10)?, write(shape.count)?]);
    }
    let names: Vec<_> = SHAPES.iter().map(|shape| format!("{} ({})", shape.name, shape.count)).collect();
    heading(
        "Growth: processor time at the stated size; then how many times the time and the memory of a tenth that is.",
        &["Command"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>(),
    );
    let passes = PIPELINES.split_whitespace().map(|passes| format!("opt FILE --passes {passes}"));
    for words in COMMANDS.iter().map(|&words| words.to_owned()).chain(passes) {
        let mut cells = vec![format!("`{}`", words.replace(" FILE", ""))];
        for [small, large] in &files {
            let costs = in_turns(&mut [small, large].map(|file| command(&bench.phiddle, &words, file)), REPEAT_FOR)?;
            let (small, large) = (costs[0], costs[1]);
            let ending = match large.status {
                Some(0) => "",
                Some(1..=3) => ", says no",
                _ => ", CRASHES",
            };
            let (time, memory) = (large.cpu / small.cpu, large.memory / small.memory);
            cells.push(format!("{}; {time:.0}, {memory:.0}{ending}", milliseconds(large.cpu)));
        }
        row(&cells.iter().map(String::as_str).collect::<Vec<_>>());
    }
    Ok(())
}
