//! Running the module on both sides of a comparison.

use serde::{Deserialize, Serialize};

use crate::{Key, Side};

/// What to run. It is part of a [`Playground`](crate::Playground), and so a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Call {
    /// The function, without its `@`. If the module has none of that name, `main` or else the one on screen.
    pub function: String,
    /// A text for each parameter. An empty or absent one stands for zero, or for a pointer to zeros.
    pub arguments: Vec<String>,
    /// What the program can read.
    pub input: String,
    /// Whether to go on after undefined behaviour.
    pub keep_going: bool,
    /// Whether the function is run by itself, as the checker runs it: what is only declared has a stand-in.
    pub has_stand_ins: bool,
}

/// Where a run is to go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are the debugger's own, and the page names them")]
pub enum DebugCommand {
    Step,
    Block,
    Continue,
    Back,
    BackBlock,
    Reverse,
    /// To just before the step with this number.
    To(f64),
    Stop,
}

/// An instruction, or a block, of a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeLocation {
    /// The function, without its `@`.
    pub function: String,
    /// Which.
    pub key: Key,
}

/// The part of a [`Query`](crate::Query) that keeps runs going. They start again whenever the text, the passes or the
/// call change, and each query lets them do a slice of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunQuery {
    /// What to run.
    pub call: Call,
    /// Where to stop.
    pub breakpoints: Vec<CodeLocation>,
    /// The latest order, with a number that tells it from the one before.
    pub command: Option<(u32, Side, DebugCommand)>,
    /// Counts the slices, so that each query is a new one.
    pub slice: u32,
}

/// The runs, as far as they have got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The function that is run.
    pub function: String,
    /// Its parameters, each with an example of an argument.
    pub parameters: Vec<(String, String)>,
    /// Why nothing runs.
    pub refusal: Option<String>,
    /// One run for each [`Side`], or only one if both are the same step.
    pub sides: Vec<Progress>,
    /// The number of the latest order, once it has been carried out, and where it led.
    pub arrival: Option<(u32, CodeLocation)>,
}

/// How a run stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum RunStatus {
    /// It has more to do.
    #[default]
    Running,
    /// It waits for an order.
    Paused,
    /// It came to its end.
    Finished,
    /// It stopped at undefined behaviour, or aborted.
    Failed,
    /// It met a limit, or something that is not supported.
    Undecided,
}

/// One run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// How it stands.
    pub standing: RunStatus,
    /// The same in words. Here and below, code stands between backticks.
    pub summary: String,
    /// How many steps have run, for people.
    pub steps: String,
    /// The end of what it printed.
    pub output: String,
    /// Its undefined behaviour, and the origin of a poison result.
    pub findings: Vec<Finding>,
    /// The calls that have not returned, innermost first, each with its current instruction.
    pub stack: Vec<(CodeLocation, String)>,
    /// The current function's parameters, and then the objects in memory, each with its content.
    pub memory: Vec<(String, String)>,
    /// What to show beside the lines of the function on screen.
    pub notes: Vec<Note>,
    /// How well that function's branches were predicted, if any ran.
    pub predictions: String,
    /// The edges of that function: source, target, and heat from 0 (never taken) to 4; or 5 if it was taken just now.
    pub heat: Vec<(Key, Key, u8)>,
}

/// A case of undefined behaviour, or the origin of a poison result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What happened, and then what is to blame; each with its instruction and the number of its step.
    pub events: Vec<(String, String, f64)>,
}

/// What a run says about a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The instruction or block.
    pub key: Key,
    /// An offset in its line in the editor, if it has one there.
    pub at: Option<u32>,
    /// Its value, or how often it ran.
    pub text: String,
    /// Whether it runs next.
    pub is_next: bool,
    /// Whether it has a breakpoint.
    pub stops: bool,
}
