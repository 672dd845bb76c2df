//! `phiddle reduce`

use std::path::PathBuf;
use std::time::Duration;

use phiddle_core::commands::{CommandError, FaultKind, ReduceRequest, RunRequest, format_json, reduce};

use crate::outcome::{Failure, Outcome, UNDECIDED};
use crate::run::LimitArgs;
use crate::terminal::Terminal;
use crate::value_parsers::parse_seconds;
use crate::{files, input, report};

#[derive(clap::Args)]
#[command(mut_args = |it| if it.get_id().as_str().starts_with("max_") { it.hide_short_help(true) } else { it })]
#[command(after_help = "Exit status: 0 reduced, 1 there is no fault to keep, 3 the timeout was reached.")]
pub struct Args {
    /// The IR
    file: PathBuf,
    /// The arguments of the run, as for `phiddle run`
    #[arg(allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// The fault to keep; without it, the first of these that the module has
    #[arg(long, value_name = "FAULT")]
    keep: Option<Fault>,
    /// A target module, as for `phiddle check`. The result has the first wrong function as `@src` and `@tgt`
    #[arg(long, value_name = "FILE", conflicts_with = "arguments")]
    target: Option<PathBuf>,
    /// The function to run, or the source function of the pair
    #[arg(long)]
    function: Option<String>,
    /// Write the result to this file
    #[arg(short)]
    output: Option<PathBuf>,
    /// Stop after this long, with the smallest module so far
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    timeout: Duration,
    /// The standard input of the run
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Use stubs: a function that is only declared prints its arguments, as in `check`
    #[arg(long)]
    stand_ins: bool,
    #[command(flatten)]
    limits: LimitArgs,
    /// Assume that arguments, memory and the results of calls are never `undef`, even without `noundef`
    #[arg(long)]
    disable_undef_input: bool,
    /// Print JSON, which holds the result
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Fault {
    /// The module's first error
    Invalid,
    /// A target function that does not refine its source
    Wrong,
    /// The first undefined behaviour of a run
    Undefined,
}

pub fn run(args: &Args) -> Outcome {
    let text = input::read_ir(&args.file)?;
    let request = ReduceRequest {
        run: RunRequest {
            function: args.function.clone(),
            arguments: args.arguments.clone(),
            input: args.input.as_deref().map(files::read_text).transpose()?.unwrap_or_default(),
            has_stubs: args.stand_ins,
            ..args.limits.create_request()
        },
        keep: args.keep.map(|fault| match fault {
            Fault::Invalid => FaultKind::Invalid,
            Fault::Wrong => FaultKind::Wrong,
            Fault::Undefined => FaultKind::Undefined,
        }),
        target: args.target.as_deref().map(input::read_ir).transpose()?,
        timeout: Some(args.timeout.as_secs_f64()),
        disable_undef_input: args.disable_undef_input,
    };
    let terminal = Terminal::new(&args.file);
    let result = reduce(text, &request, &terminal).map_err(|error| match (&error, &args.target) {
        (CommandError::InvalidIr { is_target: true, .. }, Some(path)) => Terminal::new(path).report_failure(error),
        (CommandError::NoFault { is_timed_out, .. }, _) => {
            report::say(&format!("{}: {error}", report::name(&args.file)));
            if *is_timed_out { UNDECIDED } else { Failure::No }
        }
        _ => terminal.report_failure(error),
    })?;
    if args.json {
        files::print(&(format_json(&result) + "\n"))?;
    } else {
        files::write(args.output.as_deref(), &result.text)?;
        report::say(&result.format_summary());
    }
    if result.timed_out { Err(UNDECIDED) } else { Ok(()) }
}
