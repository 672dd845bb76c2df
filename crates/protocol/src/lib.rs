//! The plain data that crosses between the page and the core.
//!
//! The page sends a [`RequestEnvelope`]: the edits since the last one, and one question. The usual question is a [`Query`],
//! which says what is on screen; the answer is an [`Update`] with the parts of the [`View`] that differ from before.
//!
//! Every offset here counts UTF-16 units in the editor's text. Every `markup` field is HTML or SVG that the core
//! wrote, with the user's text escaped: one renderer serves the page and the exported files.

mod catalogue;
pub mod check;
mod editing;
mod graph;
mod job;
mod key;
mod lesson;
pub mod llvm;
pub mod loops;
mod message;
mod overlay;
mod playground;
mod query;
mod run;
mod side;
pub mod threads;
mod view;
mod wire;

pub use catalogue::{Catalogue, PassInfo, Preset};
pub use editing::{Completion, Completions, Edit, Explanation, Fix, Hover, Problem, Range, Related, Repair, Severity};
pub use graph::{GraphMap, Node, Picture, Rect, Shape};
pub use job::Job;
pub use key::Key;
pub use lesson::{Candidate, Grade, Lesson, LessonState, LessonStep, Prediction, Question};
pub use message::{Change, Export, Request, RequestEnvelope, Response, WorkerMessage};
pub use overlay::{Legend, NamedSet, Overlay};
pub use playground::{
    Abi, FIREFOX_MAX_URL_LENGTH, Pass, Playground, ScreenState, SourceBuild, SourceFile, StepRange,
    get_source_language, hash_text,
};
pub use query::{DiffOptions, Pick, Query, Window};
pub use run::{Call, CodeLocation, DebugCommand, Finding, Note, Progress, Run, RunQuery, RunStatus};
pub use side::Side;
pub use view::{
    Cell, Diff, Function, LineMark, Mark, Remark, Row, Selection, Sources, Step, StepState, Summary, Update, View,
};
