//! `phiddle verify`

use std::path::PathBuf;

use phiddle_core::commands::{VerifyRequest, format_diagnostics_json, verify};
use phiddle_core::presentation::count;
use phiddle_core::types;

use crate::outcome::{Failure, Outcome};
use crate::terminal::Terminal;
use crate::{dialect, files, input, report};

#[derive(clap::Args)]
pub struct Args {
    /// The IR, bitcode, or a C or C++ file
    file: PathBuf,
    /// Check that a valid module conforms to this ABI
    #[arg(long)]
    abi: Option<Abi>,
    /// Let the PNaCl ABI admit debug information
    #[arg(long, requires = "abi")]
    allow_debug_info: bool,
    /// Complete what was pasted without its declarations, types or metadata, and list each assumption
    #[arg(long)]
    fragment: bool,
    /// Print the diagnostics as JSON, on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Abi {
    /// Nothing that the pass `promote-i1` would remove
    I1,
    /// The stable subset of Portable Native Client, which the pass `pnacl-simplify` reaches
    Pnacl,
}

pub fn run(args: &Args) -> Outcome {
    let request = VerifyRequest {
        llvm: dialect::get_pinned_version(),
        abi: args.abi.map(|abi| match abi {
            Abi::I1 => types::Abi::I1,
            Abi::Pnacl => types::Abi::Pnacl,
        }),
        allow_debug_info: args.allow_debug_info,
        fragment: args.fragment,
    };
    let result = verify(input::read_ir_with_source(&args.file)?, &request, &Terminal::new(&args.file));
    if args.json {
        files::print(&(format_diagnostics_json(&result.report) + "\n"))?;
    } else {
        report::show(&args.file, &result.report);
    }
    if !result.valid {
        return Err(Failure::No);
    }
    if result.count_assumptions() > 0 && !args.json {
        let (name, assumptions) = (report::name(&args.file), count(result.count_assumptions(), "assumption"));
        report::say(&format!("{name}: valid only with {assumptions}; LLVM would not accept the text as it is."));
    }
    Ok(())
}
