//! `grade`.

use phiddle_driver::parse_passes;
use phiddle_ir::LlvmVersion;
use phiddle_lessons::{ParsedLesson, grade_prediction};
use phiddle_protocol::Grade;
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::request::deserialize_version;
use super::tools::Tools;

/// The options of `grade`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GradeRequest {
    /// The LLVM version that the answer is verified for; without it, the one that the step pins, if any.
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// The step, from 1; without it, the last that has goals, or else the last that has a question.
    pub step: Option<usize>,
    /// The answer's pipeline; without it, the step's own.
    pub passes: Option<String>,
    /// What runs LLVM's passes.
    #[serde(skip)]
    pub tools: Tools,
}

/// The result of `grade`.
#[derive(Debug, Serialize)]
pub struct GradeResult {
    /// Each goal as a sentence, with its grade.
    pub goals: Vec<(String, Grade)>,
}

/// Grades `answer` against a step of the lesson `markdown`. It is IR, or for a question the names that are picked.
pub fn grade(markdown: &str, answer: &str, request: &GradeRequest) -> Result<GradeResult, CommandError> {
    let lesson = ParsedLesson::new(markdown).map_err(CommandError::InvalidLesson)?;
    let steps = lesson.lesson().steps.into_iter().enumerate();
    let graded = steps.filter(|(index, step)| step.is_graded() && request.step.is_none_or(|it| it == index + 1));
    let found = graded.max_by_key(|(index, step)| (step.question.is_none(), *index));
    let (index, step) = found.ok_or_else(|| {
        let subject = request.step.map_or("the lesson".to_owned(), |number| format!("step {number}"));
        CommandError::InvalidRequest(format!("{subject} has no goals"))
    })?;
    if let Some(question) = &step.question {
        if request.passes.is_some() {
            return Err(CommandError::InvalidRequest("a question takes its passes from the lesson".to_owned()));
        }
        return Ok(GradeResult { goals: grade_prediction(question, answer).map_err(CommandError::InvalidRequest)? });
    }
    let passes = request.passes.as_deref().map_or(Ok(step.start.passes), parse_passes)?;
    let grades = lesson.grade_with_toolchain(
        index,
        answer,
        &passes,
        request.llvm.map(LlvmVersion::get_number),
        request.tools.0.as_deref(),
    );
    Ok(GradeResult { goals: step.goals.into_iter().zip(grades).collect() })
}
