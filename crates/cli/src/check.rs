//! `phiddle check`

use std::path::PathBuf;
use std::time::Duration;

use phiddle_core::commands::{
    CheckRequest, CheckVerdict, CommandError, FunctionRequest, FunctionVerdict, check, format_json,
};
use phiddle_core::presentation::spell_word;

use crate::outcome::{Failure, Outcome, UNDECIDED};
use crate::terminal::Terminal;
use crate::value_parsers::parse_seconds;
use crate::{dialect, files, input, pipeline, report, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The source module, or a pass log. A module by itself must define `@src` and `@tgt`, or pairs such as `@src_1` and `@tgt_1`
    source: PathBuf,
    /// The target module. Functions are paired by name
    #[arg(conflicts_with = "passes")]
    target: Option<PathBuf>,
    #[command(flatten)]
    passes: pipeline::Args,
    /// Check each pass against the one before
    #[arg(long, conflicts_with = "target")]
    each_step: bool,
    /// Only this function
    #[arg(long)]
    function: Option<String>,
    /// The timeout for each function
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    timeout: Duration,
    /// Assume that arguments, memory and the results of calls are never `undef`, even without `noundef`
    #[arg(long)]
    disable_undef_input: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let (llvm, passes, function) = (dialect::get_pinned_version(), args.passes.parse()?, args.function.clone());
    let text = input::read_ir(&args.source)?;
    let request = CheckRequest {
        functions: FunctionRequest { llvm, passes, remove_optnone: false, function, tools: toolchain::get_tools() },
        target: args.target.as_deref().map(input::read_ir).transpose()?,
        timeout: Some(args.timeout.as_secs_f64()),
        disable_undef_input: args.disable_undef_input,
        each_step: args.each_step,
    };
    let terminal = Terminal::new(&args.source);
    let result = check(text, &request, &terminal).map_err(|error| match (&error, &args.target) {
        (CommandError::InvalidIr { is_target: true, .. }, Some(path)) => Terminal::new(path).report_failure(error),
        _ => terminal.report_failure(error),
    })?;
    let format_line = |FunctionVerdict { name, step, verdict, message, .. }: &FunctionVerdict| {
        let step = step.as_ref().map(|step| format!(" {step}:")).unwrap_or_default();
        format!("@{}:{step} {}: {message}\n", spell_word(name.as_bytes()), verdict.get_name())
    };
    if result.functions.is_empty() {
        report::say("The passes change nothing. `phiddle opt --remarks` says why.");
    }
    files::print(&if args.json {
        format_json(&result) + "\n"
    } else {
        result.functions.iter().map(format_line).collect()
    })?;
    match result.verdict {
        CheckVerdict::Proved => Ok(()),
        CheckVerdict::Wrong => Err(Failure::No),
        CheckVerdict::Tested | CheckVerdict::Unknown => Err(UNDECIDED),
    }
}
