//! The envelopes. The worker opens with [`Response::Ready`], then gives one answer to each [`WorkerMessage`], in turn.

use serde::{Deserialize, Serialize};

use crate::{
    Catalogue, Completions, Edit, Explanation, Function, Hover, Pass, Playground, Query, Range, Repair, Side, Update,
};

/// A message to a worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "an order lives only while it crosses")]
pub enum WorkerMessage {
    /// To the worker that keeps the page up to date.
    Request(RequestEnvelope),
    /// To the worker that checks.
    Job(crate::Job),
}

/// A question about the text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestEnvelope {
    /// What happened to the text since the last request, in order.
    pub changes: Vec<Change>,
    /// The question, about the text after those changes.
    pub request: Request,
}

/// Something that happened to the text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    /// Another text took its place.
    Load(String),
    /// The user edited it.
    Edit(Vec<Edit>),
}

/// A question. Those about steps and sides refer to the last [`Query`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "the largest variant is the usual one")]
pub enum Request {
    /// What belongs on screen?
    View(Query),
    /// Which functions are there, and which of them do the passes change?
    Functions,
    /// What is the word at this offset?
    Hover(u32),
    /// What may be typed at this offset?
    Complete(u32),
    /// Where is the name at this offset defined?
    Definition(u32),
    /// Where is this function defined?
    Locate(String),
    /// Which edits give the name at this offset this new spelling?
    Rename(u32, String),
    /// What does this problem code mean?
    Explain(String),
    /// What does the text lack to be a module?
    Repair,
    /// Which edits write the run's counts into the text?
    Profile,
    /// Which edits make the edge from the first block to the second the likely one? Without a second, the next edge.
    SetLikelyEdge(crate::Key, Option<crate::Key>),
    /// Which edits take `optnone` off every function?
    RemoveOptnone,
    /// Which edits make the function `@src`, with what the right side shows as `@tgt`?
    MakePair,
    /// Which edits shrink the text while it keeps its error, the undefined behaviour of its run, or its wrong pair?
    Reduce,
    /// Which passes does this `-passes=` text name?
    ParsePasses(String),
    /// Which steps does this Markdown have?
    ReadLesson(String),
    /// How do the text and this pipeline fare against the goals of this step?
    Grade(crate::LessonState, Vec<Pass>),
    /// Which exercise has these notes and these goals, and starts from what is on screen?
    WriteExercise(String, String),
    /// What do these notes become once these goals and what is on screen complete their last step?
    AppendStep(String, String),
    /// What does this file hold?
    Export(Export),
    /// What is the URL fragment for the text and the last query?
    Share {
        /// Whether the text is cut down to the function on screen and what that needs.
        is_cut: bool,
    },
    /// What is the URL fragment for the compared steps alone, which opens without LLVM?
    ShareSteps,
    /// What is the SVG of this URL's QR code?
    DrawQrCode(String),
    /// What does this URL fragment hold?
    OpenLink(String),
    /// What does Clang make of this source file?
    Compile(std::rc::Rc<crate::SourceFile>),
    /// What is the text of this bitcode?
    Disassemble(Vec<u8>),
    /// Which pass log has these modules, each with its name, as its steps?
    CompareModules(Vec<(String, String)>),
    /// This is the output of the invocation with this key.
    StoreOutput(u64, crate::llvm::ToolOutput),
    /// What is the bug report on the compared steps, given the page's address and their verdict?
    WriteBugReport(String, Option<String>),
}

/// A file that the core can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Export {
    /// The whole module at a step.
    Module(u32),
    /// A C header for the module at a step.
    Header(u32),
    /// The function that a side shows.
    Function(Side),
    /// A graph that needs no other file.
    Svg {
        /// Which graph.
        side: Side,
        /// Whether it has the dark theme's colours.
        dark: bool,
    },
    /// The same without change marks or traces.
    CleanSvg {
        /// Which graph.
        side: Side,
        /// Whether it has the dark theme's colours.
        dark: bool,
    },
    /// Both graphs in one SVG.
    ComparisonSvg {
        /// Whether it has the dark theme's colours.
        dark: bool,
    },
    /// The function's changes as a unified diff.
    Diff,
    /// The function's changes as an SVG listing.
    DiffSvg {
        /// Whether it has the dark theme's colours.
        dark: bool,
    },
    /// The modules at two steps, as a pass log.
    Steps(crate::StepRange),
    /// A graph for Graphviz.
    Dot(Side),
}

/// A message from the core.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    /// The worker has started, and has these passes.
    Ready(Catalogue),
    /// To [`Request::View`].
    View(Box<Update>),
    /// To [`Request::Functions`].
    Functions(Vec<Function>),
    /// To [`Request::Hover`].
    Hover(Hover),
    /// To [`Request::Complete`].
    Completions(Completions),
    /// To [`Request::Definition`] and [`Request::Locate`].
    Location(Range),
    /// To [`Request::Rename`], [`Request::Profile`], [`Request::SetLikelyEdge`], [`Request::MakePair`] and [`Request::RemoveOptnone`].
    Edits(Vec<Edit>),
    /// To [`Request::Explain`].
    Explanation(Explanation),
    /// To [`Request::Repair`].
    Repair(Repair),
    /// To [`Request::ParsePasses`].
    Passes(Vec<Pass>),
    /// To [`Request::Export`], [`Request::Share`] and [`Request::DrawQrCode`].
    Text(String),
    /// To [`Request::ReadLesson`].
    Lesson(Box<crate::Lesson>),
    /// To [`Request::Grade`]: one for each goal.
    Grades(Vec<crate::Grade>),
    /// To [`Request::OpenLink`] and [`Request::WriteExercise`].
    Playground(Box<Playground>),
    /// To [`WorkerMessage::Job`].
    Verdict(crate::check::Verdict),
    /// To [`Request::Compile`].
    Compilation(Box<crate::llvm::Compilation>),
    /// To [`Request::Repair`]: the text is source code in this language.
    SourceLanguage(String),
    /// The request must be repeated once the core has this invocation's output.
    NeedsLlvm(crate::llvm::PendingInvocation),
    /// Only the whole core can answer that, and this is the starter.
    NeedsFullBuild,
    /// There is nothing to say, as over a blank.
    Empty,
    /// It cannot be done, and why, in words for the user.
    Error(String),
}
