//! `phiddle opt`

use std::path::PathBuf;

use phiddle_core::commands::{OptRequest, Remark, opt};
use phiddle_core::presentation::count;

use crate::outcome::{Failure, Outcome};
use crate::terminal::Terminal;
use crate::{dialect, files, input, pipeline, report, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The IR, bitcode, or a C or C++ file
    file: PathBuf,
    #[command(flatten)]
    passes: pipeline::Args,
    #[command(flatten)]
    optnone: pipeline::Optnone,
    /// Write the module to this file
    #[arg(short)]
    output: Option<PathBuf>,
    /// Print remarks on standard error: what each pass did, or why it did nothing
    #[arg(long)]
    remarks: bool,
}

pub fn run(args: &Args) -> Outcome {
    let passes = args.passes.parse()?;
    let (text, positions) = input::read_ir_with_positions(&args.file)?;
    let request = OptRequest {
        llvm: dialect::get_pinned_version(),
        passes,
        positions,
        tools: toolchain::get_tools(),
        remove_optnone: args.optnone.remove_optnone,
        omit_remarks: !args.remarks,
    };
    let terminal = Terminal::new(&args.file);
    let result = opt(text, &request, &terminal).map_err(|error| terminal.report_failure(error))?;
    if !result.remarks.is_empty() {
        let path = report::name(&args.file);
        let format_line = |Remark { pass, global, line, changed, message }: &Remark| {
            format!("{path}:{line}: {pass} on {global}: {}: {message}", if *changed { "changed" } else { "unchanged" })
        };
        report::say(&result.remarks.iter().map(format_line).collect::<Vec<_>>().join("\n"));
    }
    if result.skipped > 0 {
        let skipped = count(result.skipped, "function");
        report::say(&format!("note: skipped {skipped} marked `optnone`, as `opt` does; try `--remove-optnone`"));
    }
    if let Some(failure) = result.failure {
        report::say(&format!("error: {failure}"));
        return Err(Failure::No);
    }
    files::write(args.output.as_deref(), result.text.as_bytes())
}
