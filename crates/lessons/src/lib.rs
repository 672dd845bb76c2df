//! Lessons: Markdown files whose steps set up the page, and whose goals are graded by what an answer means.
//!
//! `docs/guide/lessons.md` gives the format. Links hold it, so every later release must read it.

mod authoring;
mod call;
mod goal;
mod grade;
mod hints;
mod loop_scope;
mod markdown;
mod normalize;
mod question;
mod read;
mod step;
mod validate;

use phiddle_ir::LlvmVersion;
use phiddle_protocol::{Grade, Lesson, LessonState, Pass, Playground};
use phiddle_verify::Document;

pub use self::question::grade_prediction;
use self::step::ParsedStep;

/// A lesson, with what is needed to grade its exercises.
pub struct ParsedLesson {
    markdown: String,
    title: String,
    steps: Vec<ParsedStep>,
}

impl ParsedLesson {
    /// Reads a lesson, or says what is wrong with it and where.
    pub fn new(markdown: &str) -> Result<Self, String> {
        let (title, steps) = read::read(markdown)?;
        Ok(Self { markdown: markdown.to_owned(), title, steps })
    }

    /// Fails with the first goal that no answer can meet. A lesson that has one still opens.
    pub fn validate_goals(&self) -> Result<(), String> {
        (1..).zip(&self.steps).try_for_each(|(number, step)| {
            let prefix = if self.steps.len() > 1 { format!("step {number}: ") } else { String::new() };
            validate::validate_goals(step).map_err(|message| prefix + &message)
        })
    }

    /// What the page shows.
    pub fn lesson(&self) -> Lesson {
        Lesson { title: self.title.clone(), steps: self.steps.iter().map(|step| step.shown.clone()).collect() }
    }

    /// What a link to the lesson holds.
    pub fn playground(&self) -> Playground {
        let lesson = Some(LessonState { markdown: self.markdown.clone(), ..LessonState::default() });
        Playground { lesson, ..self.steps[0].shown.start.clone() }
    }

    /// A grade for each of a step's goals, given the answer's text and pipeline. The text is verified for the LLVM
    /// version `llvm`, or without it for the one that the step pins, if any.
    pub fn grade(&self, step: usize, text: &str, passes: &[Pass], llvm: Option<u32>) -> Vec<Grade> {
        self.grade_with_toolchain(step, text, passes, llvm, None)
    }

    /// The same, where `toolchain` runs LLVM's passes.
    pub fn grade_with_toolchain(
        &self,
        step: usize,
        text: &str,
        passes: &[Pass],
        llvm: Option<u32>,
        toolchain: Option<&dyn phiddle_llvm::Toolchain>,
    ) -> Vec<Grade> {
        let Some(step) = self.steps.get(step) else { return Vec::new() };
        let options = phiddle_refinement::CheckOptions { disable_undef_input: step.shown.start.disable_undef_input };
        let version = llvm.or(step.shown.start.llvm).and_then(LlvmVersion::from_number);
        grade::grade_answer(
            &step.goals,
            step.get_original(),
            options,
            Document::with_version(text, version),
            passes,
            toolchain,
        )
    }
}
