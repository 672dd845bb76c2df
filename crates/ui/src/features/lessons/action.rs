//! The lessons' actions.

use phiddle_protocol::{Grade, Lesson, LessonState, Pass, Playground};

use crate::message::Action;

/// Something that happens to the lesson.
pub enum LessonAction {
    /// Open one of the site's lessons, where it was left.
    Choose(String),
    /// Open this lesson, and set up its step.
    Begin(LessonState),
    /// The core has read a lesson. With `true` its step is yet to be set up.
    Read(LessonState, Box<Lesson>, bool),
    Step(u32),
    /// Go back to the step's own IR and settings.
    Reset,
    Grade,
    Graded(Submission, Vec<Grade>),
    /// Pick the question's candidate with this index, or take the pick back.
    TogglePick(usize),
    /// Grade the picks, and show the solution.
    SubmitPrediction,
    Close,
    /// Show the form for a new exercise.
    Write,
    /// Open the exercise that the form has made.
    Preview(Box<Playground>),
    /// Go back from there to the form, and to the exercise's IR.
    Revise,
}

/// What grades are about: a revision of the text, a pipeline, and the pinned LLVM version.
pub type Submission = (u32, Vec<Pass>, Option<u32>);

impl Action for LessonAction {}
