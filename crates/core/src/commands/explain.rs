//! `explain`: the reference of diagnostic codes.

use phiddle_text::{Code, nearest};
use serde::Serialize;

use super::error::CommandError;

/// The entry of one code.
#[derive(Debug, Serialize)]
pub struct CodeExplanation {
    /// The code.
    pub code: &'static str,
    /// `error`, `warning` or `note`.
    pub severity: &'static str,
    /// The rule in one line.
    pub title: String,
    /// The rule in full.
    pub text: String,
    /// IR that gets the diagnostic.
    pub wrong: String,
    /// The same IR, corrected.
    pub right: String,
}

fn explain_code(code: Code) -> CodeExplanation {
    let phiddle_verify::Explanation { title, text, wrong, right, .. } = phiddle_verify::explain(code);
    CodeExplanation { code: code.name(), severity: code.severity().name(), title, text, wrong, right }
}

/// The entry of every code.
pub fn list_codes() -> Vec<CodeExplanation> {
    Code::ALL.iter().copied().map(explain_code).collect()
}

/// The entry of the code `name`.
pub fn explain(name: &str) -> Result<CodeExplanation, CommandError> {
    Code::from_name(name.as_bytes()).map(explain_code).ok_or_else(|| {
        let suggestion = nearest(name, Code::ALL.iter().map(|code| code.name()));
        let advice = suggestion.map_or("`phiddle explain` lists them".into(), |it| format!("did you mean `{it}`?"));
        CommandError::InvalidRequest(format!("there is no code `{name}`; {advice}"))
    })
}
