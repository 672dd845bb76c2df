//! `phiddle explore`

use std::path::PathBuf;
use std::time::Duration;

use phiddle_core::commands::{
    ExploreRequest, ExploreResult, ExploreVerdict, ScheduleEvent, SourcePosition, explore, format_json,
};
use phiddle_core::presentation::count;

use crate::outcome::{Failure, Outcome, UNDECIDED};
use crate::report::Quoter;
use crate::terminal::Terminal;
use crate::value_parsers::parse_seconds;
use crate::{dialect, files, input};

const MIN_LOCATION_WIDTH: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 pass, 1 fail, 3 unknown.")]
pub struct Args {
    /// The IR. The search starts in `main`, or else in the only function
    file: PathBuf,
    /// The timeout, in seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_seconds)]
    timeout: Duration,
    /// The most memory for visited states
    #[arg(long, value_name = "MIB", default_value_t = ExploreRequest::get_default_max_memory())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=8192))]
    max_memory: u64,
    /// Continue after a failure, and list every outcome that a run can have
    #[arg(long)]
    outcomes: bool,
    /// Turn partial-order reduction off: try every order, even of steps that do not affect each other
    #[arg(long)]
    no_reduction: bool,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let request = ExploreRequest {
        llvm: dialect::get_pinned_version(),
        timeout: Some(args.timeout.as_secs_f64()),
        max_memory: Some(args.max_memory),
        outcomes: args.outcomes,
        no_reduction: args.no_reduction,
    };
    let terminal = Terminal::new(&args.file);
    let result = explore(input::read_ir_with_source(&args.file)?, &request, &terminal)
        .map_err(|error| terminal.report_failure(error))?;
    files::print(&if args.json { format_json(&result) + "\n" } else { format_text(&result) })?;
    if let (Some(kind), Some(report), false) = (result.kind, &result.report, args.json) {
        Quoter::new(&args.file, &result.text).show_report(kind, report, None);
    }
    match result.verdict {
        ExploreVerdict::Pass => Ok(()),
        ExploreVerdict::Fail => Err(Failure::No),
        ExploreVerdict::Unknown => Err(UNDECIDED),
    }
}

fn format_location(line: u32, source: &Option<SourcePosition>) -> String {
    source.as_ref().map_or_else(|| format!("line {line}"), ToString::to_string)
}

fn format_text(result: &ExploreResult) -> String {
    let location = result.line.map_or(String::new(), |line| format!(" ({})", format_location(line, &result.source)));
    let mut text = format!("{}: {}{location}\n", result.verdict.get_name(), result.message);
    result.notes.iter().for_each(|note| text += &format!("note: {note}\n"));
    let events = result.schedule.iter().flatten();
    let locations: Vec<_> = events.clone().map(|it| format_location(it.line.unwrap_or(0), &it.source)).collect();
    let width = locations.iter().map(|location| location.chars().count()).fold(MIN_LOCATION_WIDTH, usize::max);
    for ((ScheduleEvent { thread, action, .. }, location), number) in events.zip(locations).zip(1..) {
        let indent = 4 * usize::from(*thread);
        text += &format!("{number:>4}  {location:width$} {:indent$}thread {thread} {action}\n", "");
    }
    if let Some(moves) = result.moves.as_ref().filter(|moves| !moves.is_empty()) {
        text += &format!("schedule: {moves}\n");
    }
    if let Some(outcomes) = &result.outcomes {
        let caveat = result.incomplete_reason.as_ref().map(|reason| format!(", perhaps not all, since {reason}"));
        text += &format!("outcomes{}:\n", caveat.unwrap_or_default());
        outcomes.iter().for_each(|outcome| text += &format!("  {outcome}\n"));
    }
    text + &format!("{}, {}\n", count(result.states, "state"), count(result.steps, "step"))
}
