//! `diff`.

use phiddle_protocol::Mark;
use serde::Serialize;

use super::error::CommandError;
use super::functions::FunctionSelection;
use super::request::FunctionRequest;

/// The mark and the line of each side, if it has one in this row.
pub type DiffRow = [Option<(Mark, String)>; 2];

/// The result of `diff`.
#[derive(Debug, Serialize)]
pub struct DiffResult {
    /// The rows of each function that the passes change.
    pub functions: Vec<Vec<DiffRow>>,
}

/// Aligns each function with the output of the passes.
pub fn diff(text: Vec<u8>, request: &FunctionRequest) -> Result<DiffResult, CommandError> {
    let (mut selection, selected) = FunctionSelection::read_input_functions(text, request, None)?;
    if selection.passes.is_empty() {
        return Err(CommandError::InvalidRequest(
            "there is nothing to compare with; name some `--passes`, or give a second module or a pass log".to_owned(),
        ));
    }
    let mut functions = Vec::new();
    for (function, _) in selected {
        let comparison = selection.compare(function)?;
        functions.extend(comparison.differs().then(|| comparison.rows().collect()));
    }
    Ok(DiffResult { functions })
}
