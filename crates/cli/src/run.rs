//! `phiddle run`

use std::io::{self, BufRead, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use phiddle_core::commands::{Execution, RunEnd, RunRequest, UbReport};
use phiddle_core::presentation::count;
use phiddle_core::types::{Limits, Stream};

use crate::outcome::{Failure, Outcome};
use crate::progress::{self, Measure};
use crate::report::{self, MAX_SHOWN, Quoter};
use crate::terminal::Terminal;
use crate::{dialect, files, input};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: that of `main`; 1 for undefined behaviour, 3 for a limit or what is not supported."
)]
pub struct Args {
    /// The IR, bitcode, or a C or C++ file
    file: PathBuf,
    /// One for each parameter: a number, `{1, 2}`, `null`, a string, `i32[1, 2, 3]` or `poison`. For `main`, its `argv`
    #[arg(allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// The function to run; without it `main`, or else the only one
    #[arg(long)]
    function: Option<String>,
    /// Write the IR to this file, with the run's counts as `!prof`
    #[arg(long, value_name = "OUT")]
    profile: Option<PathBuf>,
    /// Continue after undefined behaviour, and report each instruction once
    #[arg(long)]
    keep_going: bool,
    /// Use stubs: a function that is only declared prints its arguments, as in `check`
    #[arg(long)]
    stand_ins: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
pub struct LimitArgs {
    /// The most instructions to run
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// The most memory to use, up to 1024
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().memory >> 20)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1024))]
    max_memory: u64,
    /// The deepest that calls may nest
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    max_depth: usize,
    /// The most bytes to print
    #[arg(long, value_name = "N", default_value_t = Limits::default().output)]
    max_output: u64,
}

impl LimitArgs {
    /// A request with these limits and the pinned LLVM version.
    pub fn create_request(&self) -> RunRequest {
        RunRequest {
            llvm: dialect::get_pinned_version(),
            max_steps: Some(self.max_steps),
            max_memory: Some(self.max_memory),
            max_depth: Some(self.max_depth),
            max_output: Some(self.max_output),
            ..RunRequest::default()
        }
    }
}

pub fn run(args: &Args) -> Outcome {
    let request = RunRequest {
        function: args.function.clone(),
        arguments: args.arguments.clone(),
        keep_going: args.keep_going,
        has_stubs: args.stand_ins,
        ..args.limits.create_request()
    };
    let execution = Execution::start(input::read_ir_with_source(&args.file)?, &request);
    // The process exits sooner than the module and the program's memory could be freed.
    let mut execution = ManuallyDrop::new(execution.map_err(|error| Terminal::new(&args.file).report_failure(error))?);
    let mut report_count = 0;
    progress::begin("Running", Measure::Count("steps"));
    let result = loop {
        let needs_input = execution.advance();
        progress::reach(execution.count_steps());
        match execution.take_output().iter().try_for_each(write_output) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
            written => written.map_err(|error| Failure::Usage(format!("cannot write the output: {error}")))?,
        }
        let reports = execution.list_reports(report_count..MAX_SHOWN);
        if !reports.is_empty() {
            let advice = (!args.keep_going).then_some("With `--keep-going`, the run goes on where it can.");
            let quoter = Quoter::new(&args.file, execution.get_text());
            reports.iter().for_each(|report| quoter.show_report("undefined behaviour", report, advice));
        }
        report_count = execution.count_reports();
        if needs_input {
            feed_input(&mut execution).map_err(|error| Failure::Usage(format!("cannot read the input: {error}")))?;
        }
        if let Some(result) = execution.get_result() {
            break result;
        }
    };
    if report_count > MAX_SHOWN {
        report::say(&format!("… and undefined behaviour in {}.", count(report_count - MAX_SHOWN, "more place")));
    }
    if let Some(path) = &args.profile {
        files::write(Some(path), &execution.create_profiled_text())?;
    }
    if let Some(value) = result.value.filter(|_| !execution.is_main()) {
        return files::print(&format!("{value}\n"));
    }
    let message = result.message.unwrap_or_default();
    let (kind, advice) = match result.end {
        RunEnd::Returned | RunEnd::Exited | RunEnd::Undefined => return Err(Failure::Status(result.status)),
        RunEnd::Aborted => ("aborted", None),
        RunEnd::Unsupported => {
            ("not supported", message.contains("`@pthread_").then_some("`phiddle explore` runs threads."))
        }
        RunEnd::Limit => ("limit", Some("`phiddle run --help` lists the limits.")),
    };
    let report = UbReport { message, stack: execution.list_frames(), origin: None };
    Quoter::new(&args.file, execution.get_text()).show_report(kind, &report, advice);
    Err(Failure::Status(result.status))
}

fn write_output((stream, bytes): &(Stream, Vec<u8>)) -> io::Result<()> {
    progress::aside(bytes, || match stream {
        Stream::Out => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Stream::Error => io::stderr().write_all(bytes),
    })
}

fn feed_input(execution: &mut Execution) -> io::Result<()> {
    let mut input = io::stdin().lock();
    let bytes = progress::aside(&[], || input.fill_buf())?;
    let length = bytes.len();
    execution.feed_input(bytes, length == 0);
    input.consume(length);
    Ok(())
}
