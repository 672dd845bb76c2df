//! One step of a lesson.

use phiddle_protocol::LessonStep;

use crate::goal::Goal;
use crate::question::QuestionKind;

/// A step, with what is needed to grade it.
#[derive(Default)]
pub struct ParsedStep {
    pub shown: LessonStep,
    pub goals: Vec<Goal>,
    /// The questions in its `goals` blocks. A valid step has at most one.
    pub questions: Vec<QuestionKind>,
    /// What an answer must refine, if that is not the starting IR.
    pub original: Option<String>,
}

impl ParsedStep {
    pub fn get_original(&self) -> &str {
        self.original.as_ref().unwrap_or(&self.shown.start.text)
    }
}
