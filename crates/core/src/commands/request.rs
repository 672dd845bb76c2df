//! The options that several commands share, and the reading of a text under them.

use phiddle_driver::parse_any_passes;
use phiddle_ir::{LlvmVersion, Span};
use phiddle_passes::remove_optnone;
use phiddle_protocol::{Overlay, Pass};
use phiddle_text::{Code, Diagnostic, apply_edits, list};
use phiddle_verify::{Document, Verified};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::diagnostics::DiagnosticReport;
use super::error::CommandError;
use super::steps::is_pass_log;
use super::tools::Tools;

/// The options of a command that only reads a module.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "ReadOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReadRequest {
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
}

/// The options of a command that works on functions, after passes.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "FunctionOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct FunctionRequest {
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// The passes to run first, in order, as in `a,b<parameter>`.
    pub passes: String,
    /// Removes `optnone` from every function, so that no pass skips it.
    pub remove_optnone: bool,
    /// Only this function.
    pub function: Option<String>,
    /// What runs LLVM's passes.
    #[serde(skip)]
    pub tools: Tools,
}

pub fn deserialize_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<LlvmVersion>, D::Error> {
    let names = || list(LlvmVersion::ALL.iter().map(|version| version.name()), "or");
    let parse = |number| {
        LlvmVersion::from_number(number).ok_or_else(|| Error::custom(format!("`llvm` is {}, not {number}", names())))
    };
    Option::deserialize(deserializer)?.map(parse).transpose()
}

pub fn parse_overlay<E: Error>(name: String) -> Result<Overlay, E> {
    let names = || list(Overlay::ALL.map(Overlay::name), "and");
    Overlay::from_name(&name).ok_or_else(|| E::custom(format!("there is no analysis `{name}`, only {}", names())))
}

pub fn deserialize_overlay<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Overlay>, D::Error> {
    Option::deserialize(deserializer)?.map(parse_overlay).transpose()
}

/// Parses each of `pipelines`, and spells all their passes as one comma-separated list.
pub fn normalize_pipeline(pipelines: &[String]) -> Result<String, CommandError> {
    let passes = pipelines.iter().map(|text| parse_any_passes(text)).collect::<Result<Vec<_>, _>>()?;
    Ok(passes.iter().flatten().map(Pass::spelling).collect::<Vec<_>>().join(","))
}

/// A function's name as users give it, without any `@`.
pub fn strip_sigil(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name)
}

pub fn read_document(text: Vec<u8>, llvm: Option<LlvmVersion>, removes_optnone: bool) -> Document {
    Document::with_version(if removes_optnone { apply_edits(&text, &remove_optnone(&text)) } else { text }, llvm)
}

pub fn report_diagnostics(document: &Document) -> DiagnosticReport {
    if !document.is_valid() && is_pass_log(document.text()) {
        let mut diagnostic =
            Diagnostic::new(Code::NotIr, Span::default(), "this is a log of LLVM's passes, not a module");
        diagnostic.help(
            "`phiddle diff LOG` and `phiddle check LOG` read it, without `--passes`. To get one step as a module, open \
             the log in the page and use that step as the input.",
        );
        return DiagnosticReport::new(document.text(), document, &[diagnostic]);
    }
    DiagnosticReport::new(document.text(), document, document.diagnostics())
}

/// The module of `document`, or its diagnostics if it is invalid.
pub fn verify_document(document: &Document) -> Result<Verified, CommandError> {
    document
        .verified()
        .ok_or_else(|| CommandError::InvalidIr { report: report_diagnostics(document), is_target: false })
}
