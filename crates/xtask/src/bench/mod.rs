//! `cargo xtask bench`: times the product, and prints tables in Markdown.

mod browser;
mod commands;
mod growth;
mod measure;
mod shapes;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::packages;

const PARTS: [&str; 5] = ["commands", "growth", "module", "page", "memory"];

/// What the parts share.
pub struct Bench {
    sh: Shell,
    /// For the files that are made.
    folder: PathBuf,
    phiddle: PathBuf,
    empty: PathBuf,
    /// The large modules.
    programs: Vec<PathBuf>,
}

/// Builds what is to be timed, and times it. Each argument names a part or a module.
pub fn run(sh: &Shell, arguments: &[&str]) -> Result<()> {
    let (parts, files): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| PARTS.contains(word));
    let has = |part| parts.is_empty() || parts.contains(&part);
    let mut programs = Vec::new();
    for file in files {
        ensure!(Path::new(file).is_file(), "`{file}` is no file, and none of {}", PARTS.join(", "));
        programs.push(std::path::absolute(file)?);
    }
    std::env::set_current_dir(sh.current_dir())?;
    let folder = sh.create_dir("target/bench")?;
    if programs.is_empty() {
        programs = own_programs(sh, &folder)?;
    }
    let phiddle = sh.current_dir().join("target/release/phiddle");
    let bench = Bench { sh: sh.clone(), phiddle, empty: folder.join("empty.ll"), folder, programs };
    sh.write_file(&bench.empty, "")?;

    if has("commands") || has("growth") {
        cmd!(sh, "cargo build --release --package phiddle --target-dir target").run()?;
    }
    if has("commands") {
        commands::run(&bench)?;
    }
    if has("growth") {
        growth::run(&bench)?;
    }
    if has("module") {
        packages::npm(sh, "web")?;
        browser::module(&bench)?;
    }
    if has("page") || has("memory") {
        crate::trunk(sh, "build", &["--release"])?;
    }
    if has("page") {
        browser::page(&bench)?;
    }
    if has("memory") {
        browser::figures(&bench, "memory", Path::new(""))?;
    }
    Ok(())
}

/// Large programs that any checkout has: two of its own crates as rustc prints them, with and without debug information.
fn own_programs(sh: &Shell, folder: &Path) -> Result<Vec<PathBuf>> {
    let print = |(package, debug): (&str, &str)| {
        let path = folder.join(format!("{package}.ll"));
        let emit = format!("--emit=llvm-ir={}", path.display());
        cmd!(
            sh,
            "cargo rustc --lib -p {package} --target-dir {folder} -- {emit} -C codegen-units=1 -C debuginfo={debug}"
        )
        .env("CARGO_INCREMENTAL", "0")
        .run()?;
        Ok(path)
    };
    [("phiddle-graph-layout", "0"), ("phiddle-ir", "2")].into_iter().map(print).collect()
}

fn heading(caption: &str, columns: &[&str]) {
    println!("\n{caption}\n");
    row(columns);
    println!("{}|", "|---".repeat(columns.len()));
}

fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}

fn milliseconds(time: f64) -> String {
    format!("{time:.*} ms", if time < 1.0 { 2 } else { usize::from(time < 20.0) })
}

/// A file's name, with its size if that is worth saying.
fn describe(file: &Path) -> String {
    let (name, megabytes) =
        (file.file_name().unwrap_or_default().display(), file.metadata().map_or(0, |it| it.len()) as f64 / 1e6);
    if megabytes < 0.1 { name.to_string() } else { format!("{name}, {megabytes:.1} MB") }
}
