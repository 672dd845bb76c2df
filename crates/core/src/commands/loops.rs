//! `loops`.

use std::collections::BTreeMap;

use phiddle_analysis::FunctionView;
use phiddle_driver::FunctionVersion;
use phiddle_protocol::loops::{Access, Dependence, Loop, Monotonicity, Nests, parse_setting};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::error::CommandError;
use super::functions::FunctionSelection;
use super::request::FunctionRequest;
use crate::loop_report::LoopReporter;

/// The options of `loops`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "LoopsOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LoopsRequest {
    /// The functions, and the passes to run on them first.
    #[serde(flatten)]
    pub functions: FunctionRequest,
    /// Values for integers from outside the loops, as in `{ n: 100 }`. The `%` of a name may be left out.
    #[cfg_attr(test, ts(type = "Record<string, number | bigint>"))]
    #[serde(deserialize_with = "deserialize_settings")]
    pub set: Vec<(String, i128)>,
}

/// The result of `loops`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopsResult {
    /// The loops of each function.
    pub functions: Vec<FunctionLoops>,
}

/// One function's loops. Integers of the IR are text.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Nests")]
pub struct FunctionLoops {
    /// The function, without its `@`.
    pub name: String,
    /// Each loop, followed by the loops inside it.
    pub loops: Vec<Loop>,
    /// Each `load` and `store`, in the order of the text.
    pub accesses: Vec<AccessReport>,
    /// Each pair of accesses in loops, one of them a store, that may be to the same object.
    pub dependences: Vec<Dependence>,
    /// The integers that `set` can give a value.
    pub symbols: Vec<String>,
    /// Whether a loop keeps its variables in memory, where `mem2reg` would show them.
    pub needs_ssa: bool,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// A `load` or a `store`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Access")]
pub struct AccessReport {
    /// The access.
    #[serde(flatten)]
    pub access: Access,
    /// The verdict of its signed reading.
    pub verdict: Monotonicity,
}

/// Numbers are text in JSON, since they may need more than 53 bits.
fn deserialize_settings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(String, i128)>, D::Error> {
    let settings = BTreeMap::<String, String>::deserialize(deserializer)?;
    settings.into_iter().map(|(name, text)| Ok((name, parse_setting(&text).map_err(Error::custom)?))).collect()
}

/// Finds recurrences, trip counts, monotonicity and dependences.
pub fn loops(text: Vec<u8>, request: &LoopsRequest) -> Result<LoopsResult, CommandError> {
    let (mut selection, selected) = FunctionSelection::read(text, &request.functions, None)?;
    let settings: Vec<_> = request.set.iter().map(|it| (format!("%{}", it.0.trim_start_matches('%')), it.1)).collect();
    let mut functions = Vec::new();
    for (function, name) in selected {
        let FunctionVersion { source, module, body, .. } = selection.get_output(function, None)?;
        let view = FunctionView { ctx: &source.ctx, module, function, body };
        let Nests { loops, accesses, dependences, symbols, needs_ssa, notes } =
            LoopReporter::new(view, &settings).report();
        let accesses =
            accesses.into_iter().map(|access| AccessReport { verdict: access.signed.verdict, access }).collect();
        functions.push(FunctionLoops { name, loops, accesses, dependences, symbols, needs_ssa, notes });
    }
    if let Some((name, _)) = settings.iter().find(|setting| !functions.iter().any(|it| it.symbols.contains(&setting.0)))
    {
        return Err(CommandError::InvalidRequest(format!(
            "no function has an integer `{name}` from outside its loops"
        )));
    }
    Ok(LoopsResult { functions })
}
