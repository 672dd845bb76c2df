//! Lessons and exercises. Each is one Markdown text, which the core reads. In sentences, code stands between backticks.

use serde::{Deserialize, Serialize};

use crate::{Key, Pass, Playground, Range};

/// A lesson, and where its reader is. It is part of a [`Playground`], and so a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LessonState {
    /// The whole lesson, so that a link or a draft needs nothing from the site.
    pub markdown: String,
    /// The step on screen, from 0.
    pub step: u32,
    /// For one of the site's own lessons, the name under which progress is kept. A link's is overlooked.
    pub name: Option<String>,
    /// The reader's work on the other steps, each with the step's index and without a lesson of its own.
    pub answers: Vec<(u32, Playground)>,
}

/// A lesson as it was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// Its title.
    pub title: String,
    /// Its steps. There is at least one.
    pub steps: Vec<LessonStep>,
}

/// One step. With goals, it is an exercise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LessonStep {
    /// Its heading, if it has one.
    pub title: String,
    /// What it says, in Markdown that cannot be trusted.
    pub notes: String,
    /// Its hints, the same way.
    pub hints: Vec<String>,
    /// What the page opens for it.
    pub start: Playground,
    /// Each goal in a sentence.
    pub goals: Vec<String>,
    /// Its prediction question. A step that has one has no goals.
    pub question: Option<Question>,
}

impl LessonStep {
    /// Whether the step counts towards progress.
    pub fn is_graded(&self) -> bool {
        !self.goals.is_empty() || self.question.is_some()
    }
}

/// A prediction question about a step's IR, with its solution.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The question in a sentence.
    pub prompt: String,
    /// The function that it is about, without its `@`.
    pub function: String,
    /// What can be picked, in the order of the text.
    pub candidates: Vec<Candidate>,
    /// Whether the candidates are values, so that a click on a use picks one too.
    pub is_about_values: bool,
    /// The block that the question names.
    pub subject: Option<Key>,
    /// The step's pipeline, which is withheld until a prediction is submitted.
    pub passes: Vec<Pass>,
    /// The name of the step's overlay, which is withheld too.
    pub overlay: Option<String>,
}

impl Question {
    /// How many candidates `prediction` has wrong or missed.
    pub fn count_mistakes(&self, prediction: &Prediction) -> usize {
        self.candidates.iter().filter(|candidate| candidate.is_expected != prediction.has_pick(candidate)).count()
    }
}

/// A block, value or instruction that can be picked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// What a [`Prediction`] stores: `%name`, or `%block:N` for the `N`th instruction of a block if it has no result.
    pub name: String,
    /// The code that stands for it in a list.
    pub label: String,
    /// Its identity in the step's IR.
    pub key: Key,
    /// Its range in that text. A block's includes its instructions.
    pub range: Range,
    /// Whether it belongs to the solution.
    pub is_expected: bool,
    /// Why it does or does not.
    pub reason: String,
}

impl Candidate {
    /// `right`, `wrong` or `missed`; `None` if it is neither picked nor expected.
    pub fn get_outcome(&self, is_picked: bool) -> Option<&'static str> {
        match (is_picked, self.is_expected) {
            (true, true) => Some("right"),
            (true, false) => Some("wrong"),
            (false, true) => Some("missed"),
            (false, false) => None,
        }
    }
}

/// An answer to a [`Question`]. It is part of a [`Playground`], and so a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Prediction {
    /// The names of the picked candidates.
    pub picks: Vec<String>,
    /// Whether the picks are final, and the solution is shown.
    pub is_submitted: bool,
}

impl Prediction {
    /// Whether `candidate` is picked.
    pub fn has_pick(&self, candidate: &Candidate) -> bool {
        self.picks.contains(&candidate.name)
    }
}

/// How an answer fares against one goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grade {
    /// It meets the goal. These words, if any, say on what evidence.
    Met(String),
    /// It does not, for this reason.
    Missed(String),
    /// That could not be told, for this reason. The goal is not met.
    Undecided(String),
}

impl Grade {
    /// Whether the goal is met.
    pub fn is_met(&self) -> bool {
        matches!(self, Self::Met(_))
    }

    /// The grade in a word or two, and what is to be said about it.
    pub fn words(&self) -> (&'static str, &str) {
        match self {
            Self::Met(how) => ("met", how),
            Self::Missed(why) => ("not met", why),
            Self::Undecided(why) => ("undecided", why),
        }
    }
}
