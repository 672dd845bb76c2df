//! `phiddle fix`

use std::path::PathBuf;

use phiddle_core::commands::{AppliedFix, ReadRequest, fix};

use crate::outcome::{Failure, Outcome};
use crate::{dialect, files, input, report};

#[derive(clap::Args)]
pub struct Args {
    /// The IR, bitcode, or a C or C++ file
    file: PathBuf,
    /// Write the result to this file
    #[arg(short)]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let result = fix(input::read_ir(&args.file)?, &ReadRequest { llvm: dialect::get_pinned_version() });
    for AppliedFix { line, message, title } in &result.applied {
        report::say(&format!("line {line}: {message}\n  fixed: {title}"));
    }
    files::write(args.output.as_deref(), &result.text)?;
    report::show(args.output.as_ref().unwrap_or(&args.file), &result.report);
    result.report.list_errors().next().map_or(Ok(()), |_| Err(Failure::No))
}
