//! `analyze`. A function with errors is analysed as far as it is known.

use phiddle_protocol::Overlay;
use phiddle_render::AnalysisReport;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::error::CommandError;
use super::functions::FunctionSelection;
use super::host::Host;
use super::request::{FunctionRequest, parse_overlay};

/// The options of `analyze`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AnalyzeRequest {
    /// The functions, and the passes to run on them first.
    #[serde(flatten)]
    pub functions: FunctionRequest,
    /// The analyses.
    #[serde(deserialize_with = "deserialize_overlays")]
    pub show: Vec<Overlay>,
    /// Returns each analysis as text, and not as data.
    pub text: bool,
    /// Starts the text with what each round changes. Data always has that.
    pub rounds: bool,
}

/// The result of `analyze`.
#[derive(Debug, Serialize)]
pub struct AnalyzeResult {
    /// The analyses of each function.
    pub functions: Vec<FunctionAnalyses>,
    /// Whether every analysis has a result.
    #[serde(skip)]
    pub is_complete: bool,
}

/// The analyses of one function.
#[derive(Debug, Serialize)]
pub struct FunctionAnalyses {
    /// The function, without its `@`.
    pub name: String,
    /// Each analysis under its name, in the order of the request.
    #[serde(flatten, serialize_with = "serialize_as_map")]
    pub analyses: Vec<(&'static str, AnalysisOutput)>,
}

/// An analysis in the requested form.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum AnalysisOutput {
    /// Indented lines.
    Text(String),
    /// Data.
    Report(AnalysisReport),
}

fn deserialize_overlays<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Overlay>, D::Error> {
    Vec::deserialize(deserializer)?.into_iter().map(parse_overlay).collect()
}

fn serialize_as_map<S: Serializer>(entries: &[(&str, AnalysisOutput)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(name, output)| (name, output)))
}

/// Runs analyses on functions.
pub fn analyze(text: Vec<u8>, request: &AnalyzeRequest, host: &dyn Host) -> Result<AnalyzeResult, CommandError> {
    let (mut selection, functions) = FunctionSelection::read(text, &request.functions, Some(host))?;
    let mut result = AnalyzeResult { functions: Vec::new(), is_complete: true };
    for (function, name) in functions {
        let mut analyses = Vec::new();
        for &overlay in &request.show {
            let analysis = selection.analyze(function, overlay)?;
            result.is_complete &= analysis.get_error().is_none();
            let output = match request.text {
                true => AnalysisOutput::Text(analysis.text(request.rounds)),
                false => AnalysisOutput::Report(analysis.create_report()),
            };
            analyses.push((overlay.name(), output));
        }
        result.functions.push(FunctionAnalyses { name, analyses });
    }
    Ok(result)
}
