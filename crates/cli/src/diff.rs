//! `phiddle diff`

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use phiddle_core::commands::{
    CheckRequest, CommandError, DiffRow, StepDiff, diff, diff_modules, diff_steps, format_unified_diff, is_pass_log,
};
use phiddle_core::presentation::spell_word;
use phiddle_core::types::Mark;

use crate::outcome::Outcome;
use crate::terminal::Terminal;
use crate::value_parsers::parse_seconds;
use crate::{files, functions, input, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    functions: functions::Args,
    /// A second module, whose functions are paired by name. With neither this nor passes, FILE is a pass log
    #[arg(conflicts_with_all = ["passes", "each_step"])]
    after: Option<PathBuf>,
    /// Show each pass by itself
    #[arg(long)]
    each_step: bool,
    /// With two modules, the timeout for checking each function
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds, requires = "after")]
    timeout: Duration,
    /// The most columns for both sides together; longer lines wrap
    #[arg(long, default_value_t = 160, value_parser = clap::value_parser!(u16).range(40..))]
    width: u16,
    /// Print a unified diff of each function, in place of two columns
    #[arg(long, short)]
    unified: bool,
}

/// Prints the functions that change.
pub fn run(args: &Args) -> Outcome {
    let (request, terminal) = (args.functions.create_request()?, Terminal::new(&args.functions.file));
    let text = input::read_ir(&args.functions.file)?;
    if let Some(path) = &args.after {
        let (target, timeout) = (Some(input::read_ir(path)?), Some(args.timeout.as_secs_f64()));
        let request = CheckRequest { functions: request, target, timeout, ..CheckRequest::default() };
        return print_module_diff(args, text, &request, path);
    }
    let (has_passes, report_failure) = (!request.passes.is_empty(), |error| terminal.report_failure(error));
    let sections: Vec<_> = if args.each_step || (!has_passes && is_pass_log(&text)) {
        let diffs = diff_steps(text, &request).map_err(report_failure)?;
        diffs.iter().map(|diff| format_step(args, diff, &format!("{}: {}", diff.step, diff.summary))).collect()
    } else {
        diff(text, &request).map_err(report_failure)?.functions.iter().map(|rows| format_rows(args, rows)).collect()
    };
    match (sections.is_empty(), has_passes) {
        (true, true) => report::say("The passes change nothing. `phiddle opt --remarks` says why."),
        (true, false) => report::say("The log shows no change."),
        (false, _) => {}
    }
    files::print(&sections.join(if args.unified { "" } else { "\n" }))
}

fn print_module_diff(args: &Args, text: Vec<u8>, request: &CheckRequest, target_path: &Path) -> Outcome {
    let terminal = Terminal::new(&args.functions.file);
    let result = diff_modules(text, request, &terminal).map_err(|error| match error {
        CommandError::InvalidIr { is_target: true, .. } => Terminal::new(target_path).report_failure(error),
        _ => terminal.report_failure(error),
    })?;
    let sections: Vec<_> = result.functions.iter().map(|diff| format_step(args, diff, &diff.summary)).collect();
    files::print(&sections.join(if args.unified { "" } else { "\n" }))?;
    report::say(&format!("Functions: {} different, {} the same.", sections.len(), result.unchanged_count));
    Ok(())
}

/// A heading with the function and `title`, a line for each note, remark and verdict, and then the rows.
fn format_step(args: &Args, diff: &StepDiff, title: &str) -> String {
    let mut out = format!("@{}: {title}\n", spell_word(diff.function.as_bytes()));
    out.extend(diff.note.iter().map(|note| format!("note: {note}\n")));
    out.extend(diff.remarks.iter().map(|remark| format!("remark: {remark}\n")));
    out.extend(diff.verdict.iter().map(|it| format!("{}: {}\n", it.verdict.get_name(), it.message)));
    out.extend((!diff.rows.is_empty()).then(|| format_rows(args, &diff.rows)));
    out
}

fn format_rows(args: &Args, rows: &[DiffRow]) -> String {
    if args.unified {
        return format_unified_diff(rows);
    }
    table(rows, (usize::from(args.width) - 7) / 2, AutoStream::choice(&std::io::stdout()) != ColorChoice::Never)
}

fn style(mark: Mark) -> Style {
    match mark {
        Mark::Same => Style::new(),
        Mark::Added => AnsiColor::Green.on_default(),
        Mark::Removed => AnsiColor::Red.on_default(),
        Mark::Changed => AnsiColor::Yellow.on_default(),
        Mark::Moved => AnsiColor::Cyan.on_default(),
    }
}

/// Two columns of at most `columns` characters, each after its sign.
fn table(rows: &[DiffRow], columns: usize, coloured: bool) -> String {
    let longest = rows.iter().flat_map(|row| &row[0]).map(|cell| cell.1.chars().count()).max().unwrap_or(0);
    let mut out = String::new();
    for row in rows {
        let cells = row.clone().map(Option::unwrap_or_default).map(|(mark, text)| (mark, Vec::from_iter(text.chars())));
        for part in 0..cells[0].1.len().max(cells[1].1.len()).div_ceil(columns) {
            let [left, right] = [(0, longest.min(columns)), (1, 0)].map(|(side, width)| {
                let (mark, text) = &cells[side];
                let text = String::from_iter(text.chunks(columns).nth(part).unwrap_or_default());
                let style = if coloured { style(*mark) } else { Style::new() };
                format!("{style}{:2}{text:width$}{style:#}", if part == 0 { mark.sign() } else { "" })
            });
            _ = writeln!(out, "{}", format!("{left} | {right}").trim_end());
        }
    }
    out
}
