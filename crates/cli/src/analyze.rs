//! `phiddle analyze`

use phiddle_core::commands::{AnalysisOutput, AnalyzeRequest, AnalyzeResult, analyze, format_json};
use phiddle_core::presentation::spell_word;
use phiddle_core::types::Overlay;

use crate::outcome::{Outcome, UNDECIDED};
use crate::terminal::Terminal;
use crate::value_parsers::create_overlay_parser;
use crate::{files, functions, input};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    functions: functions::Args,
    /// The analyses to print, as in `dominators,liveness`
    #[arg(long, value_name = "LIST", required = true, value_delimiter = ',', value_parser = create_overlay_parser())]
    show: Vec<Overlay>,
    /// Print what each round of `liveness` and `sccp` changes; JSON always has that
    #[arg(long)]
    rounds: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A function with errors is still analysed as far as it is known; the exit status tells.
pub fn run(args: &Args) -> Outcome {
    let (functions, terminal) = (args.functions.create_request()?, Terminal::new(&args.functions.file));
    let request = AnalyzeRequest { functions, show: args.show.clone(), text: !args.json, rounds: args.rounds };
    let result = analyze(input::read_ir(&args.functions.file)?, &request, &terminal)
        .map_err(|error| terminal.report_failure(error))?;
    files::print(&if args.json { format_json(&result) + "\n" } else { format_text(&result) })?;
    terminal.check_validity()?;
    if result.is_complete { Ok(()) } else { Err(UNDECIDED) }
}

fn format_text(result: &AnalyzeResult) -> String {
    let mut sections = Vec::new();
    for function in &result.functions {
        for (analysis, output) in &function.analyses {
            if let AnalysisOutput::Text(text) = output {
                sections.push(format!("@{}: {analysis}\n{text}", spell_word(function.name.as_bytes())));
            }
        }
    }
    sections.join("\n")
}
