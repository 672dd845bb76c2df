//! The JavaScript module and the page. `www/bench` times them in Chromium, and their figures get their peers here.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::commands::WORKS;
use super::measure::{Cost, REPEAT_FOR, in_turns};
use super::{Bench, describe, heading, milliseconds, row};
use crate::tools;

/// The size of module that a function is typed into.
const TYPING_BYTES: u64 = 3_000_000;

/// Runs one file of `www/bench`, and returns each figure's work, input and milliseconds.
pub fn figures(bench: &Bench, name: &str, typing_module: &Path) -> Result<Vec<(String, PathBuf, f64)>> {
    let (sh, path) = (bench.sh.clone(), bench.folder.join("figures.tsv"));
    let programs: Vec<_> = bench.programs.iter().map(|path| path.to_string_lossy()).collect();
    tools::browser(&sh)?;
    sh.write_file(&path, "")?;
    sh.set_var("PHIDDLE_FIGURES", &path);
    sh.set_var("PHIDDLE_PROGRAMS", programs.join("\n"));
    sh.set_var("PHIDDLE_TYPING_MODULE", typing_module);
    let npm = tools::find(&sh, "npm")?;
    xshell::cmd!(sh, "{npm} --prefix www run --silent bench -- {name}").run()?;
    let figure = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [work, input, time] => Some((work.to_owned(), input.into(), time.parse().ok()?)),
        _ => None,
    };
    sh.read_file(path)?.lines().map(|line| figure(line).with_context(|| format!("`{line}` is no figure"))).collect()
}

/// Prints a figure, beside the time that the peer of some work takes from start to exit on a file.
fn compare(
    (work, input, time): &(String, PathBuf, f64),
    peer: Option<(&str, &Path)>,
    wall: fn(&Cost) -> f64,
) -> Result<()> {
    let peer = peer.and_then(|(name, file)| Some((WORKS.iter().find(|work| work.name == name)?, file)));
    let costs = in_turns(&mut Vec::from_iter(peer.and_then(|(work, file)| work.peer(file))), REPEAT_FOR)?;
    let beside = peer.zip(costs.first().filter(|cost| cost.status == Some(0))).map(|((work, file), cost)| {
        let subject = if file == input { String::new() } else { format!(" on {}", describe(file)) };
        (format!("{} `{}`{subject}", milliseconds(wall(cost)), work.peer_name()), format!("{:.1}", wall(cost) / time))
    });
    let (peer, ratio) = beside.unwrap_or_default();
    row(&[work, &describe(input), &milliseconds(*time), &peer, &ratio]);
    Ok(())
}

const COLUMNS: &[&str] = &["Work", "Input", "Phiddle", "Native peer, from start to exit", "Times as fast"];

/// Prints the module's table.
pub fn module(bench: &Bench) -> Result<()> {
    let figures = figures(bench, "module", Path::new(""))?;
    heading("The JavaScript module in Chromium: the best call, and the peer's best run.", COLUMNS);
    figures.iter().try_for_each(|figure| compare(figure, Some((&figure.0, &figure.1)), |cost| cost.wall))
}

/// Prints the page's table.
pub fn page(bench: &Bench) -> Result<()> {
    let distance = |path: &&PathBuf| path.metadata().map_or(u64::MAX, |file| file.len().abs_diff(TYPING_BYTES));
    let host = bench.programs.iter().min_by_key(distance).context("there is no program to type into")?;
    let module = bench.folder.join(format!("typing-in-{}", host.file_name().unwrap_or_default().display()));
    bench.sh.write_file(&module, bench.sh.read_file(host)? + &bench.sh.read_file("www/bench/typing.ll")?)?;
    let figures = [figures(bench, "page", &module)?, figures(bench, "llvm", &module)?].concat();
    heading(
        "The page in Chromium: from the key or the click until the document holds the answer, and the peer's median run.",
        COLUMNS,
    );
    figures.iter().try_for_each(|figure| {
        let peer = match &*figure.0 {
            work if work.starts_with("keystroke") && figure.1 != module => Some(("print", &*bench.empty)),
            work if work.starts_with("keystroke") || work == "open the file" => Some(("verify", &*figure.1)),
            _ => None,
        };
        compare(figure, peer, |cost| cost.usual_wall)
    })
}
