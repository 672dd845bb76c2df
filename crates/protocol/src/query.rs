//! What the page has on screen, and so wants from the core.

use serde::{Deserialize, Serialize};

use crate::{Abi, Key, Pass, Playground, Range, Rect, StepRange};

/// Everything but the text that decides a [`View`](crate::View).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// The pipeline.
    pub passes: Vec<Pass>,
    /// The further rules that the text is held to.
    pub abi: Option<Abi>,
    /// The LLVM version that the text is verified and printed for; without it, whichever accepts the text.
    pub llvm: Option<u32>,
    /// The function to show, unless the caret is in another.
    pub function: Option<String>,
    /// The steps to compare; without it, the input and the last step.
    pub stage: Option<StepRange>,
    /// What the user pointed at last.
    pub pick: Option<Pick>,
    /// What the diff hides.
    pub diff: DiffOptions,
    /// The diff's rows that are in or near sight.
    pub rows: Range,
    /// What is in or near sight of each graph, indexed by [`Side`](crate::Side). A folded pane has none.
    pub windows: [Option<Window>; 2],
    /// Whether [`Sources`](crate::Sources) are wanted, because the user is in a listing and may copy from it.
    pub sources: bool,
    /// Whether the graphs show traces.
    pub traces: bool,
    /// The analysis that the graphs show.
    pub overlay: Option<crate::Overlay>,
    /// The round of it; without one, the fixed point.
    pub round: Option<u32>,
    /// The runs, while their tab is open.
    pub run: Option<Box<crate::RunQuery>>,
    /// The lesson beside the panes, for a link to hold.
    pub lesson: Option<crate::LessonState>,
    /// The settings of the Loops tab, while it is open.
    pub loops: Option<crate::loops::LoopOptions>,
    /// Whether the Check tab is open, which a link records.
    pub check: bool,
    /// Whether checks assume that no input is `undef`, which a link records.
    pub disable_undef_input: bool,
    /// The search and the schedule of the Threads tab, while it is open.
    pub threads: Option<Box<crate::threads::ThreadsQuery>>,
    /// Whether the graphs' blocks have only their names and the overlay's sets.
    pub hides_instructions: bool,
    /// The arrangement of the panes, which a link records.
    pub screen: Option<crate::ScreenState>,
    /// The answer to the question of the lesson's step, which a link records.
    pub prediction: Option<crate::Prediction>,
    /// The source file beside the IR.
    pub source: Option<std::rc::Rc<crate::SourceFile>>,
}

impl Query {
    /// The work that this shows, but for its text and its selection.
    pub fn playground(&self) -> Playground {
        let Query { passes, abi, llvm, function, stage, overlay, round, run, lesson, loops, check, threads, .. } =
            self.clone();
        Playground {
            text: String::new(),
            passes,
            function,
            selection: None,
            selection_key: None,
            abi,
            llvm,
            stage,
            call: run.map(|run| run.call),
            overlay: overlay.map(|overlay| overlay.name().to_owned()),
            round,
            lesson,
            loops,
            check,
            disable_undef_input: self.disable_undef_input,
            threads: threads.map(|threads| threads.schedule),
            screen: self.screen.clone(),
            prediction: self.prediction.clone(),
            source: self.source.clone(),
        }
    }
}

/// How the user made a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pick {
    /// By putting the editor's caret here.
    Caret(u32),
    /// By pointing at a value or block in a listing, a graph or a remark.
    Key(Key),
    /// By putting the caret in this line of the source file, from 1.
    SourceLine(u32),
}

/// What the listings fold away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiffOptions {
    /// Show attributes and metadata.
    pub attributes: bool,
    /// Show every unchanged stretch.
    pub unchanged: bool,
    /// Omit the rows that have no line on the right.
    pub hides_removed: bool,
    /// The folds that the user opened.
    pub opened: Vec<u32>,
}

/// The part of a graph to draw.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// In the graph's coordinates.
    pub area: Rect,
    /// Whether instructions are large enough to read.
    pub near: bool,
}
