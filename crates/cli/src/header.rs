//! `phiddle header`

use std::path::PathBuf;

use phiddle_core::commands::{ReadRequest, header};

use crate::outcome::Outcome;
use crate::terminal::Terminal;
use crate::{dialect, files, input};

#[derive(clap::Args)]
pub struct Args {
    /// The IR, bitcode, or a C or C++ file
    file: PathBuf,
    /// Write the header to this file
    #[arg(short, long)]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let (request, terminal) = (ReadRequest { llvm: dialect::get_pinned_version() }, Terminal::new(&args.file));
    let text =
        header(input::read_ir(&args.file)?, &request, &terminal).map_err(|error| terminal.report_failure(error))?;
    files::write(args.output.as_deref(), text.as_bytes())
}
