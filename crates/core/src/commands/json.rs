//! Requests and results as JSON.

use phiddle_driver::DriverError;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::check::check;
use super::diagnostics::{Diagnostic, DiagnosticReport};
use super::error::CommandError;
use super::explore::{ExploreRequest, explore};
use super::graph::{cfg, layout};
use super::host::Host;
use super::link::link;
use super::loops::loops;
use super::opt::{header, opt};
use super::reduce::reduce;
use super::run::run;
use super::verify::verify;
use crate::catalogue::catalogue;

/// The most memory for a search, in MiB. WebAssembly has 4 GiB in all.
const MAX_SEARCH_MEMORY: u64 = 1024;

#[derive(Serialize)]
#[serde(untagged)]
enum Reply<T> {
    Value { value: T },
    Error { error: String, diagnostics: Vec<Diagnostic> },
}

fn serialize(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results have only string keys")
}

fn sort_fields(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).expect("results have only string keys")
}

/// `result` as JSON, with the fields of each object in alphabetical order.
pub fn format_json(result: &impl Serialize) -> String {
    serialize(&sort_fields(result))
}

/// The same as [`format_json`], in a tenth of the memory.
pub fn format_diagnostics_json(report: &DiagnosticReport) -> String {
    #[derive(Serialize)]
    struct SortedReport<'a> {
        #[serde(serialize_with = "serialize_sorted")]
        diagnostics: &'a [Diagnostic],
    }
    fn serialize_sorted<S: Serializer>(diagnostics: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(diagnostics.iter().map(sort_fields))
    }
    serialize(&SortedReport { diagnostics: &report.diagnostics })
}

/// Runs one of the JavaScript module's commands, whose request is the JSON `options`. Returns `{"value"}`, or
/// `{"error", "diagnostics"}`.
pub fn call_json(command: &str, text: &str, options: &str, host: &dyn Host) -> String {
    dispatch(command, text, options, host).unwrap_or_else(|error| {
        let message = error.to_string();
        let diagnostics =
            if let CommandError::InvalidIr { report, .. } = error { report.diagnostics } else { Vec::new() };
        serialize(&Reply::<()>::Error { error: message, diagnostics })
    })
}

fn parse_request<T: DeserializeOwned>(options: &str) -> Result<T, CommandError> {
    serde_json::from_str(options).map_err(|error| CommandError::InvalidRequest(format!("invalid options: {error}")))
}

fn reply(value: impl Serialize) -> String {
    serialize(&Reply::Value { value })
}

fn dispatch(command: &str, text: &str, options: &str, host: &dyn Host) -> Result<String, CommandError> {
    Ok(match command {
        "verify" => reply(verify(text.into(), &parse_request(options)?, host)),
        "opt" => {
            let mut result = opt(text.into(), &parse_request(options)?, host)?;
            result.failure.take().map_or_else(|| Ok(reply(result)), |message| Err(DriverError::StepFailed(message)))?
        }
        "cfg" => reply(cfg(text.into(), &parse_request(options)?, host)?),
        "layout" => reply(layout(text.into(), &parse_request(options)?, host)?),
        "run" => reply(run(text.into(), &parse_request(options)?)?),
        "loops" => reply(loops(text.into(), &parse_request(options)?)?),
        "check" => reply(check(text.into(), &parse_request(options)?, host)?),
        "explore" => {
            let mut request: ExploreRequest = parse_request(options)?;
            request.max_memory = request.max_memory.map(|mebibytes| mebibytes.min(MAX_SEARCH_MEMORY));
            reply(explore(text.into(), &request, host)?)
        }
        "reduce" => reply(reduce(text.into(), &parse_request(options)?, host)?),
        "header" => reply(header(text.into(), &parse_request(options)?, host)?),
        "link" => reply(link(text.into(), &parse_request(options)?)?),
        "decodeLink" => reply(crate::link::decode(text)?),
        "passes" => reply(catalogue().passes),
        _ => return Err(CommandError::InvalidRequest(format!("there is no command `{command}`"))),
    })
}
