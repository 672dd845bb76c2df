//! Every command, beside the tool of LLVM that does the same.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::measure::{Cost, REPEAT_FOR, command, in_turns};
use super::{Bench, describe, heading, milliseconds, row};

/// Something to time. The peer is a program of LLVM 22 with its arguments, or nothing.
pub struct Work {
    pub name: &'static str,
    ours: &'static str,
    peer: &'static str,
    /// The one file that it is timed on. Without one, it is timed on an example and on every program.
    only_on: Option<&'static str>,
}

const fn work(name: &'static str, ours: &'static str, peer: &'static str) -> Work {
    Work { name, ours, peer, only_on: None }
}

const fn on(file: &'static str, work: Work) -> Work {
    Work { only_on: Some(file), ..work }
}

pub const WORKS: &[Work] = &[
    work("verify", "verify FILE", "llvm-as-22 -disable-output FILE"),
    work("print", "opt FILE", "opt-22 -S FILE"),
    work(
        "course passes",
        "opt FILE --passes mem2reg,instsimplify,sccp,simplifycfg,early-cse,licm,dce",
        "opt-22 -S FILE -passes=mem2reg,instsimplify,sccp,simplifycfg,early-cse,loop-mssa(licm),dce",
    ),
    work("branch passes", "opt FILE --passes predict-branches,invert-branches,tail-duplicate,layout-traces", ""),
    work("diff", "diff FILE --passes mem2reg", ""),
    work("cfg", "cfg FILE --format json", ""),
    work("analyze", "analyze FILE --show dominator-tree", "opt-22 -disable-output -passes=print<domtree> FILE"),
    work("loops", "loops FILE", "opt-22 -disable-output -passes=print<scalar-evolution> FILE"),
    work("header", "header FILE", ""),
    work("link", "link FILE --base https://example.org/", ""),
    on("www/examples/mistakes.ll", work("fix", "fix FILE", "")),
    on("www/examples/lowering.ll", work("pnacl-simplify", "opt FILE --passes pnacl-simplify", "")),
    on("www/examples/rewrite.ll", work("check", "check FILE", "")),
    on("www/examples/spin-lock.ll", work("explore", "explore FILE", "")),
    on("www/bench/sieve.ll", work("run", "run FILE", "lli-22 -force-interpreter FILE")),
];

impl Work {
    /// The peer's command, if there is a peer and it is installed.
    pub fn peer(&self, file: &Path) -> Option<std::process::Command> {
        let (program, words) = self.peer.split_once(' ')?;
        Some(command(which::which(program).ok()?, words, file))
    }

    pub fn peer_name(&self) -> &str {
        self.peer.split(' ').next().unwrap_or_default()
    }

    /// Phiddle's cost, and the peer's if that succeeds.
    fn time(&self, bench: &Bench, file: &Path) -> Result<(Cost, Option<Cost>)> {
        let mut commands: Vec<_> =
            [command(&bench.phiddle, self.ours, file)].into_iter().chain(self.peer(file)).collect();
        let costs = in_turns(&mut commands, REPEAT_FOR)?;
        Ok((costs[0], costs.get(1).copied().filter(|peer| peer.status == Some(0))))
    }
}

/// Prints the table.
pub fn run(bench: &Bench) -> Result<()> {
    heading(
        "The command line: processor time and peak memory. The ratio leaves out both start-ups where a file is large.",
        &["Work", "Input", "Phiddle", "Peer", "Times as fast", "Share of its memory"],
    );
    for work in WORKS {
        let everything = [PathBuf::from("www/examples/unoptimised.ll")].into_iter().chain(bench.programs.clone());
        let (our_start, peer_start) = work.time(bench, &bench.empty)?;
        for file in work.only_on.map_or_else(|| everything.collect(), |only| vec![only.into()]) {
            let (ours, peer) = work.time(bench, &file)?;
            let starts = peer_start.filter(|_| bench.programs.contains(&file)).map(|peer| (our_start.cpu, peer.cpu));
            let (our_start, peer_start) = starts.unwrap_or_default();
            let beside = peer.map(|peer| {
                let speed = (peer.cpu - peer_start) / (ours.cpu - our_start);
                let time = format!("{} `{}`", milliseconds(peer.cpu), work.peer_name());
                [time, format!("{speed:.1}"), format!("{:.2}", ours.memory / peer.memory)]
            });
            let [peer, speed, memory] = beside.unwrap_or_default();
            let failure = if ours.status == Some(0) { "" } else { ", and says no" };
            let ours = format!("{}, {:.0} MB{failure}", milliseconds(ours.cpu), ours.memory);
            row(&[work.name, &describe(&file), &ours, &peer, &speed, &memory]);
        }
    }
    Ok(())
}
