//! The interface that every kind of input has.

use phiddle_ir::{GlobalId, Module, Span};
use phiddle_protocol::{Function, Pass, Query};
use phiddle_text::{Reread, Source};
use phiddle_verify::{Document, Verified};

use crate::history::PassHistory;

/// Why a step has no module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DriverError {
    /// The input has errors, so no pass can run.
    #[error("The passes run once the errors are fixed.")]
    InvalidInput,
    /// A pass is unknown or has no output, or a dump is not a valid module. The message says which.
    #[error("{0}")]
    StepFailed(String),
    /// One of LLVM's tools has no output.
    #[error(transparent)]
    Tool(#[from] phiddle_llvm::ToolError),
    /// The function does not exist at the step.
    #[error("a pass has removed the function")]
    FunctionRemoved,
    /// The index is past the last step.
    #[error("there is no such step")]
    NoSuchStep,
}

/// A text and the back end that gives its steps. Step 0 is the input, and step `n` the output of the `n`th pass.
///
/// An input that holds its own steps ignores the passes that it is given.
pub trait Input {
    /// Selects the function at the byte offset `caret`, or else the one that `query` names, and computes its steps.
    fn update(&mut self, query: &Query, caret: Option<u32>);

    /// The history that the last [`Input::update`] computed for `query`.
    fn get_history(&self, query: &Query) -> PassHistory<'_>;

    /// Every function, without its demangled name.
    fn list_functions(&mut self, query: &Query) -> Vec<Function>;

    /// The module at `step`. With `function`, function passes may leave the other functions as they are.
    fn build_module(
        &mut self,
        passes: &[Pass],
        step: usize,
        function: Option<GlobalId>,
    ) -> Result<Verified, DriverError>;

    /// The module at `step` if the text itself holds it, with the source whose context all steps share. It may be
    /// invalid.
    fn get_parsed_module(&self, step: usize) -> Option<(&Source, &Module)>;

    /// The source positions of the module at `step`, if they are kept beside it and not as its debug information.
    fn get_line_table(&self, _step: usize) -> Option<&phiddle_llvm::LineTable> {
        None
    }

    /// The text as a module, if it is one. Only then do the spans of step 0 refer to the text.
    fn get_document(&self) -> Option<&Document> {
        None
    }

    /// Replaces `span` of the text with `insert`. Returns `None` if the text must be read as a new input.
    fn edit(&mut self, _span: Span, _insert: &[u8]) -> Option<Reread> {
        None
    }

    /// Makes the modules of the steps hold the function `name`, for an input that reads one function at a time.
    fn load_function(&mut self, _name: &str) {}

    /// A number that changes when loading another function invalidates the handles in the modules built so far.
    fn get_generation(&self) -> u32 {
        0
    }

    /// Whether the modules hold all that the passes saw. If not, a counterexample does not show that a pass is wrong.
    fn is_complete(&self) -> bool {
        true
    }

    /// What the text of the module at `step` lacks, in lines for a comment above it.
    fn describe_omissions(&self, _step: usize) -> Option<String> {
        None
    }
}
