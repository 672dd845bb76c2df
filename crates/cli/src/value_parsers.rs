//! Parsers for the values of options that several commands have.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use phiddle_core::types::Overlay;

/// Parses the value of a `--timeout`.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds")
}

/// A parser for the name of an analysis.
pub fn create_overlay_parser() -> impl TypedValueParser<Value = Overlay> {
    PossibleValuesParser::new(Overlay::ALL.map(|overlay| PossibleValue::new(overlay.name()).help(overlay.summary())))
        .try_map(|name| Overlay::from_name(&name).ok_or("there is no such analysis"))
}
