//! What the page shows, in parts that are sent only when they change.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{GraphMap, Key, Picture, Problem, Range, StepRange};

/// Declares [`View`] and [`Update`] from one list of parts, so that they cannot drift apart.
macro_rules! parts {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        /// All that the core contributes to the screen.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct View {
            $($(#[$doc])* pub $name: Rc<$type>,)*
        }

        /// The parts of a [`View`] that differ from the last one sent.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct Update {
            $($(#[$doc])* pub $name: Option<Rc<$type>>,)*
        }

        impl View {
            /// What turns `old` into this view. Without `old`, every part.
            pub fn since(&self, old: Option<&View>) -> Update {
                Update { $($name: old.is_none_or(|old| old.$name != self.$name).then(|| self.$name.clone()),)* }
            }

            /// Takes in the parts that changed.
            pub fn apply(&mut self, update: Update) {
                $(if let Some(part) = update.$name {
                    self.$name = part;
                })*
            }
        }
    };
}

parts! {
    /// The verdict, and what is being compared.
    summary: Summary,
    /// The input, then a step for each pass.
    steps: Vec<Step>,
    /// The first problems, errors before the rest.
    problems: Vec<Problem>,
    /// What the passes between the compared steps said of the function, changes first.
    remarks: Vec<Remark>,
    /// The rows in sight.
    diff: Diff,
    /// The function's whole text on each side.
    sources: Sources,
    /// The editor's lines that the passes change.
    line_marks: Vec<LineMark>,
    /// What is lit.
    selection: Selection,
    /// The left graph's blocks.
    before_map: GraphMap,
    /// The right graph's blocks.
    after_map: GraphMap,
    /// The left graph's shapes in sight.
    before_picture: Picture,
    /// The right graph's shapes in sight.
    after_picture: Picture,
    /// The runs.
    run: crate::Run,
    /// The loops of the function on the right, while their tab is open.
    nests: crate::loops::Nests,
    /// The access that this tab shows in detail.
    focus: crate::loops::Focus,
    /// The search of the interleavings, while its tab is open.
    search: crate::threads::Search,
    /// The schedule that this tab shows.
    interleaving: crate::threads::Interleaving,
    /// The run of LLVM that the steps wait for.
    pending_invocation: Option<crate::llvm::PendingInvocation>,
    /// The state of the source file.
    source: crate::llvm::SourceView,
}

/// The verdict, and what the core made of the query.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How many problems are errors.
    pub errors: u32,
    /// How many are warnings.
    pub warnings: u32,
    /// Whether the text has the comment which says that it was completed with guesses.
    pub guessed: bool,
    /// Whether the text is a pass log, whose steps take the pipeline's place.
    pub log: bool,
    /// Whether the function is `@src`, and has `@tgt` as one more step after the passes.
    pub pair: bool,
    /// With an ABI, for each step that was reached: its violations in the function shown and outside all functions.
    pub violations: Vec<u32>,
    /// The function shown.
    pub function: Option<String>,
    /// Its name in C++ or Rust, if it is mangled.
    pub demangled: Option<String>,
    /// The steps compared.
    pub stage: StepRange,
    /// Why there is no right side for today's text. What it shows, if anything, is the last result.
    pub halted: Option<String>,
    /// What a reader must know about the comparison.
    pub note: Option<String>,
    /// Whether a pass skipped the function, because it is marked `optnone`.
    pub skipped: bool,
}

/// A stop on the pipeline strip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The pass's name.
    pub name: String,
    /// What it did to the function shown.
    pub state: StepState,
    /// The same in a word or two.
    pub note: String,
    /// The index of the pipeline's entry that it belongs to. One of LLVM's entries may have many steps.
    pub pass_index: Option<u32>,
    /// Whether LLVM made it.
    pub is_llvm: bool,
    /// Whether LLVM has remarks on it, so that it is listed even if it changes nothing.
    pub has_remarks: bool,
}

impl Step {
    /// A step that belongs to no entry of the pipeline.
    pub fn new(name: &str, state: StepState, note: String) -> Self {
        Self { name: name.to_owned(), state, note, pass_index: None, is_llvm: false, has_remarks: false }
    }
}

/// What a step did to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepState {
    /// It is the input, is switched off, or had no valid input.
    Idle,
    /// It ran and changed nothing.
    Unchanged,
    /// It changed the function.
    Changed,
    /// It could not run, or its output was refused.
    Failed,
}

/// A row of the function list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Its name, without the `@`.
    pub name: String,
    /// Its name in C++ or Rust, if it is mangled.
    pub demangled: Option<String>,
    /// Whether any pass changes it.
    pub changed: bool,
    /// Whether it has errors.
    pub broken: bool,
    /// How many instructions it has in the input, if that has been read.
    pub instruction_count: Option<u32>,
}

/// What a pass did, or why it did nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// The step that said it.
    pub step: u32,
    /// Whether it reports a change.
    pub changed: bool,
    /// The words. Code stands between backticks.
    pub message: String,
    /// The instruction that it is about.
    pub key: Option<Key>,
}

/// What became of a line, a block or an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// Nothing, or only renumbering.
    #[default]
    Same,
    /// It is only on the right.
    Added,
    /// It is only on the left.
    Removed,
    /// It is on both sides, and differs.
    Changed,
    /// It is on both sides, in different places.
    Moved,
}

impl Mark {
    /// The word for it, which is also its class in markup.
    pub fn name(self) -> &'static str {
        ["same", "added", "removed", "changed", "moved"][self as usize]
    }

    /// The sign that says the same without colour.
    pub fn sign(self) -> &'static str {
        ["", "+", "\u{2212}", "~", "\u{2195}"][self as usize]
    }
}

/// A window on the aligned rows of two listings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    /// How many rows there are, a fold counting as one.
    pub total: u32,
    /// The index of the first of `rows`.
    pub first: u32,
    /// The rows in sight.
    pub rows: Vec<Row>,
    /// How many lines are added, removed, changed and moved.
    pub counts: Vec<(Mark, u32)>,
    /// The first row of each run of changed rows, with the instruction or block that it defines.
    pub hunks: Vec<(u32, Option<Key>)>,
}

/// One row across both listings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Row {
    /// A line on one side or both, indexed by [`Side`](crate::Side).
    Lines([Option<Cell>; 2]),
    /// A stretch of unchanged lines.
    Fold {
        /// What [`DiffOptions::opened`](crate::DiffOptions::opened) calls it.
        id: u32,
        /// How many lines it hides.
        lines: u32,
    },
}

/// A line of a listing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Its index in its side's [`Sources`].
    pub line: u32,
    /// The instruction or block that it defines.
    pub key: Option<Key>,
    /// What became of it.
    pub mark: Mark,
    /// The rules of the chosen ABI that it breaks, in words. Mostly empty.
    pub violations: String,
    /// HTML.
    pub markup: String,
}

/// The text that copying takes, with nothing folded, indexed by [`Side`](crate::Side).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources(pub [String; 2]);

/// A mark on a line of the editor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineMark {
    /// An offset in the line.
    pub at: u32,
    /// What the passes do to it.
    pub mark: Mark,
}

/// The one selection that all panes share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// What is selected.
    pub key: Option<Key>,
    /// The instruction or label that the caret is in. It differs from `key` on an operand.
    pub caret_line: Option<Key>,
    /// What it became, or came from.
    pub kin: Vec<Key>,
    /// The block that holds it on each side.
    pub blocks: [Option<Key>; 2],
    /// Its row in the diff.
    pub row: Option<u32>,
    /// Its definition in the editor.
    pub definition: Option<Range>,
    /// Its uses in the editor.
    pub uses: Vec<Range>,
    /// The step that created it, unless it is in the input.
    pub creating_step: Option<u32>,
    /// The step that removed it, unless it is in the last step.
    pub removing_step: Option<u32>,
    /// Its line in the source file, from 1.
    pub source_line: Option<u32>,
    /// The same in words.
    pub description: String,
}
