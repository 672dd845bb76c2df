//! `phiddle grade`

use std::path::PathBuf;

use phiddle_core::commands::{GradeRequest, grade};
use phiddle_core::types::Grade;

use crate::outcome::{Failure, Outcome, UNDECIDED};
use crate::terminal::Terminal;
use crate::{dialect, files, input, toolchain};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 every goal is met, 1 one is not, 3 one is undecided.")]
pub struct Args {
    /// The lesson, in Markdown
    lesson: PathBuf,
    /// The answer's IR or source file, or for a prediction question the names of the picks
    answer: PathBuf,
    /// The step, from 1; without it, the last that has goals
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// The answer's pipeline; without it, the step's own
    #[arg(long, value_name = "LIST")]
    passes: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let request = GradeRequest {
        llvm: dialect::get_pinned_version(),
        step: args.step,
        passes: args.passes.clone(),
        tools: toolchain::get_tools(),
    };
    let result = grade(
        &files::read_text(&args.lesson)?,
        &files::decode_text(&args.answer, input::read_ir(&args.answer)?)?,
        &request,
    );
    let goals = result.map_err(|error| Terminal::new(&args.lesson).report_failure(error))?.goals;
    let format_line = |(goal, grade): &(String, Grade)| match grade.words() {
        (name, "") => format!("{name}: {goal}\n"),
        (name, reason) => format!("{name}: {goal} ({reason})\n"),
    };
    files::print(&goals.iter().map(format_line).collect::<String>())?;
    if goals.iter().any(|goal| matches!(goal.1, Grade::Missed(_))) {
        return Err(Failure::No);
    }
    if goals.iter().all(|goal| goal.1.is_met()) { Ok(()) } else { Err(UNDECIDED) }
}
