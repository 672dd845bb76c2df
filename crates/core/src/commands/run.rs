//! `run`: a function in the interpreter.

use std::ops::Range;

use phiddle_interpreter::{
    InstLocation, Interpreter, Limits, Options, StopReason, Stream, Termination, default_entry, profile_edits,
};
use phiddle_ir::{Context, LlvmVersion, Span};
use phiddle_text::{LineIndex, Source, apply_edits, spell_name};
use phiddle_verify::{Document, Verified};
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::request::{deserialize_version, strip_sigil, verify_document};
use crate::source_position::{SourcePosition, remove_debug_attachment};

/// The number of steps in one call of [`Execution::advance`].
const SLICE_STEPS: u64 = 1 << 22;
/// A call of [`run`] cannot be interrupted, so by default an endless loop ends sooner than in a terminal.
const DEFAULT_MAX_STEPS: u64 = 100_000_000;
/// The exit status that a shell gives for a program that aborted.
const ABORTED_STATUS: u8 = 134;
const MAX_FRAMES: usize = 10;
const MAX_INSTRUCTION_BYTES: usize = 1000;

/// The options of `run`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "RunOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct RunRequest {
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// The default is the only function, or else `main`.
    pub function: Option<String>,
    /// One for each parameter: a number, or text such as `{1, 2}`, `null` or `i32[1, 2]`. For `main`, its `argv`.
    #[cfg_attr(test, ts(type = "(string | number | bigint | boolean)[]"))]
    pub arguments: Vec<String>,
    /// Standard input.
    pub input: String,
    /// Continues after undefined behaviour, and reports each instruction once.
    pub keep_going: bool,
    /// Gives each function that is only declared a stub that prints its arguments, as `check` does.
    #[serde(rename = "standIns")]
    pub has_stubs: bool,
    /// The most instructions to run. The default is 100 million.
    pub max_steps: Option<u64>,
    /// The most memory to use, in MiB, up to 1024.
    pub max_memory: Option<u64>,
    /// The deepest that calls may nest.
    pub max_depth: Option<usize>,
    /// The most bytes to print.
    pub max_output: Option<u64>,
}

impl RunRequest {
    /// The interpreter's options for a run of `module`.
    pub(super) fn create_options(&self, ctx: &Context, module: &Verified) -> Options {
        let defaults = Limits::default();
        Options {
            function: self.function.as_deref().map_or_else(|| default_entry(ctx, module), |it| strip_sigil(it).into()),
            arguments: self.arguments.clone(),
            keep_going: self.keep_going,
            has_stubs: self.has_stubs,
            limits: Limits {
                steps: self.max_steps.unwrap_or(DEFAULT_MAX_STEPS),
                memory: self.max_memory.map_or(defaults.memory, |mebibytes| mebibytes.min(1024) << 20),
                depth: self.max_depth.unwrap_or(defaults.depth),
                output: self.max_output.unwrap_or(defaults.output),
            },
            ..Options::default()
        }
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum RunEnd {
    /// The function returned.
    Returned,
    /// The program called `exit`.
    Exited,
    /// It has undefined behaviour.
    Undefined,
    /// It aborted.
    Aborted,
    /// It needs something that the interpreter lacks.
    Unsupported,
    /// It reached a limit.
    Limit,
}

/// The result of `run`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Run")]
pub struct RunResult {
    /// How it ended.
    pub end: RunEnd,
    /// What was returned, with its type, as in `i32 6`.
    pub value: Option<String>,
    /// Why the run ended, unless it returned or exited.
    pub message: Option<String>,
    /// The exit status that `phiddle run` has.
    pub status: u8,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    /// The undefined behaviour.
    pub reports: Vec<UbReport>,
}

/// An instruction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Place")]
pub struct Frame {
    /// Its function, with the `@`.
    pub function: String,
    /// Its line.
    pub line: u32,
    /// Its position in the source program, if it has debug information.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub source: Option<SourcePosition>,
    /// Its bytes in the text.
    #[serde(skip)]
    pub span: Span,
    /// Its first line, without `!dbg`.
    #[serde(skip)]
    pub instruction: String,
}

/// Undefined behaviour.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Report")]
pub struct UbReport {
    /// What happened.
    pub message: String,
    /// The instruction, and then the calls that led to it.
    pub stack: Vec<Frame>,
    /// Where the poison, the undefined value or the memory came from.
    #[serde(rename = "blame")]
    pub origin: Option<UbOrigin>,
}

/// An earlier instruction that has a part in undefined behaviour.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct UbOrigin {
    /// Its part.
    pub message: String,
    /// The instruction.
    #[serde(rename = "place")]
    pub frame: Frame,
}

/// Finds instructions in the text.
pub struct FrameLocator<'a> {
    source: &'a Source,
    lines: LineIndex<'a>,
}

impl<'a> FrameLocator<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, lines: LineIndex::new(source.text()) }
    }

    pub fn locate(&self, location @ InstLocation { function, inst }: InstLocation) -> Frame {
        let (ctx, body) = (&self.source.ctx, self.source.module().body(function));
        let span = body.map_or(Span::default(), |body| self.source.body_span(function, body[inst].span));
        let text = &self.source.text()[span.range()];
        let text = String::from_utf8_lossy(&text[..text.len().min(MAX_INSTRUCTION_BYTES)]);
        Frame {
            function: spell_name(ctx, "@", ctx.global_names[function]),
            line: self.lines.line(span.start),
            source: SourcePosition::find_with_text(ctx, self.source.module(), location),
            span,
            instruction: remove_debug_attachment(text.lines().next().unwrap_or_default()),
        }
    }

    pub fn create_report(
        &self,
        message: &str,
        stack: &[InstLocation],
        origin: Option<(InstLocation, &str)>,
    ) -> UbReport {
        UbReport {
            message: message.to_owned(),
            stack: stack.iter().map(|&location| self.locate(location)).collect(),
            origin: origin.map(|it| UbOrigin { message: it.1.to_owned(), frame: self.locate(it.0) }),
        }
    }
}

/// A run that its caller advances, to stream its input and output.
pub struct Execution {
    document: Document,
    interpreter: Interpreter,
    is_main: bool,
}

impl Execution {
    /// Starts a run. Its standard input comes from [`Execution::feed_input`], and not from the request.
    pub fn start(text: Vec<u8>, request: &RunRequest) -> Result<Self, CommandError> {
        let document = Document::with_version(text, request.llvm);
        let (ctx, module) = (document.ctx(), verify_document(&document)?);
        let options = request.create_options(ctx, &module);
        let is_main = options.function == "main";
        let interpreter = Interpreter::new(ctx, &module, options).map_err(CommandError::InvalidRequest)?;
        Ok(Self { document, interpreter, is_main })
    }

    /// Runs a slice of steps. Returns whether the program waits for input.
    pub fn advance(&mut self) -> bool {
        self.interpreter.run(self.document.ctx(), SLICE_STEPS) == StopReason::Reading
    }

    /// Appends `bytes` to standard input. With `is_last`, the input ends after them.
    pub fn feed_input(&mut self, bytes: &[u8], is_last: bool) {
        self.interpreter.feed(bytes, is_last);
    }

    /// The output since the last call.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        self.interpreter.take_output()
    }

    /// The text of the module.
    pub fn get_text(&self) -> &[u8] {
        self.document.text()
    }

    /// The text, with the branch counts so far as `!prof` metadata.
    pub fn create_profiled_text(&self) -> Vec<u8> {
        apply_edits(self.get_text(), &profile_edits(self.document.source(), &self.interpreter))
    }

    /// The number of steps so far.
    pub fn count_steps(&self) -> u64 {
        self.interpreter.steps()
    }

    /// The number of reports of undefined behaviour so far.
    pub fn count_reports(&self) -> usize {
        self.interpreter.reports().len()
    }

    /// The reports whose indices are in `range`, as far as they exist.
    pub fn list_reports(&self, range: Range<usize>) -> Vec<UbReport> {
        let locator = std::cell::LazyCell::new(|| FrameLocator::new(self.document.source()));
        let reports = self.interpreter.reports().iter().take(range.end).skip(range.start).map(|report| {
            let origin = report.origin.as_ref().map(|origin| (origin.location, &*origin.message));
            locator.create_report(&report.message, &report.stack, origin)
        });
        reports.collect()
    }

    /// The innermost frames of the call stack.
    pub fn list_frames(&self) -> Vec<Frame> {
        let locator = FrameLocator::new(self.document.source());
        self.interpreter.stack().take(MAX_FRAMES).map(|location| locator.locate(location)).collect()
    }

    /// Whether the function that runs is `main`, whose result is the exit status.
    pub fn is_main(&self) -> bool {
        self.is_main
    }

    /// The result without output or reports, once the run has ended.
    pub fn get_result(&self) -> Option<RunResult> {
        let last_report = self.interpreter.reports().last().map(|report| &report.message);
        let (end, status, value, message) = match self.interpreter.termination()? {
            Termination::Returned { status, value } => {
                (RunEnd::Returned, if self.is_main { *status as u8 } else { 0 }, value.clone(), None)
            }
            Termination::Exited(status) => (RunEnd::Exited, *status as u8, None, None),
            Termination::Undefined => (RunEnd::Undefined, 1, None, last_report),
            Termination::Aborted(message) => (RunEnd::Aborted, ABORTED_STATUS, None, Some(message)),
            Termination::Unsupported(message) => (RunEnd::Unsupported, 3, None, Some(message)),
            Termination::Limit(message) => (RunEnd::Limit, 3, None, Some(message)),
        };
        let (stdout, stderr, reports) = Default::default();
        Some(RunResult { end, value, message: message.cloned(), status, stdout, stderr, reports })
    }
}

/// Runs a function to its end, and collects its output.
pub fn run(text: Vec<u8>, request: &RunRequest) -> Result<RunResult, CommandError> {
    let (mut execution, mut stdout, mut stderr) = (Execution::start(text, request)?, Vec::new(), Vec::new());
    execution.feed_input(request.input.as_bytes(), true);
    loop {
        execution.advance();
        for (stream, bytes) in execution.take_output() {
            match stream {
                Stream::Out => stdout.extend(bytes),
                Stream::Error => stderr.extend(bytes),
            }
        }
        if let Some(result) = execution.get_result() {
            let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            return Ok(RunResult { stdout, stderr, reports: execution.list_reports(0..usize::MAX), ..result });
        }
    }
}
