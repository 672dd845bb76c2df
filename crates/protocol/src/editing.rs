//! What the editor shows and does: problems, fixes, hovers and completions.

use serde::{Deserialize, Serialize};

/// A half-open range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    /// The first position inside.
    pub from: u32,
    /// The first position past the end.
    pub to: u32,
}

/// A replacement in the text. Edits that travel together all refer to the text before any of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// What goes.
    pub range: Range,
    /// What comes.
    pub insert: String,
}

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Severity {
    /// The IR is invalid.
    Error,
    /// Valid, but surely unintended.
    Warning,
    /// Worth knowing.
    Note,
}

/// A diagnostic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// How bad it is.
    pub severity: Severity,
    /// The stable code, which has an [`Explanation`].
    pub code: String,
    /// What is wrong. Code stands between backticks.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it is.
    pub range: Range,
    /// The line of its start, from 1.
    pub line: u32,
    /// The column of its start, from 1.
    pub column: u32,
    /// The other places involved.
    pub related: Vec<Related>,
    /// Ways to mend it.
    pub fixes: Vec<Fix>,
}

/// Another place that a [`Problem`] involves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Related {
    /// Where it is.
    pub range: Range,
    /// The line of its start, from 1.
    pub line: u32,
    /// Its part in the problem.
    pub label: String,
}

/// A change that mends a [`Problem`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// The button's text.
    pub title: String,
    /// The change.
    pub edits: Vec<Edit>,
}

/// The reference's entry for a problem's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The code.
    pub code: String,
    /// The rule in one line.
    pub title: String,
    /// Why the rule exists. Code stands between backticks.
    pub text: String,
    /// IR that breaks the rule.
    pub wrong: String,
    /// The same IR, mended.
    pub right: String,
}

/// What it takes to make a module of a pasted fragment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    /// The change; empty if there is nothing to complete.
    pub edits: Vec<Edit>,
    /// Each guess that the change rests on.
    pub assumptions: Vec<String>,
}

/// What is known of the word under the pointer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hover {
    /// The word.
    pub range: Range,
    /// IR, such as its definition.
    pub code: String,
    /// Prose. Code stands between backticks.
    pub text: String,
}

/// The words that may stand at the caret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Completions {
    /// Where the word being typed starts.
    pub from: u32,
    /// The candidates.
    pub options: Vec<Completion>,
}

/// One candidate of [`Completions`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    /// The text to insert.
    pub label: String,
    /// Its type or purpose.
    pub detail: String,
}
