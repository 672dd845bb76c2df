//! `link`.

use phiddle_driver::parse_passes;
use phiddle_ir::LlvmVersion;
use phiddle_lessons::ParsedLesson;
use phiddle_protocol::threads::Schedule;
use phiddle_protocol::{Abi, Overlay, Playground};
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::request::{deserialize_overlay, deserialize_version, strip_sigil};
use crate::link::{cut, url};

/// The options of `link`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "LinkOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LinkRequest {
    /// Where the page is served. It is required.
    #[cfg_attr(test, ts(type = "string"))]
    pub base: Option<String>,
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// The pipeline, as in `a,b<parameter>`.
    pub passes: String,
    /// The function that the page shows.
    pub function: Option<String>,
    /// An analysis to draw on the graph.
    #[cfg_attr(test, ts(type = "Analysis"))]
    #[serde(deserialize_with = "deserialize_overlay")]
    pub show: Option<Overlay>,
    /// An ABI that the module must conform to.
    pub abi: Option<Abi>,
    /// Extracts `function` and what it needs from the module.
    #[serde(skip)]
    pub alone: bool,
    /// Opens the Threads tab with this schedule.
    #[serde(skip)]
    pub schedule: Option<String>,
    /// The source file that the text was compiled from.
    #[serde(skip)]
    pub source: Option<phiddle_protocol::SourceFile>,
}

/// A link to a lesson.
#[derive(Debug, Serialize)]
pub struct LessonLink {
    /// The link.
    pub url: String,
    /// The first goal that no answer can meet, with the cause.
    pub warning: Option<String>,
}

/// Makes a link that opens `text` in the page. The text need not be valid.
pub fn link(text: String, request: &LinkRequest) -> Result<String, CommandError> {
    let Some(base) = &request.base else {
        return Err(CommandError::InvalidRequest("a link needs `base`, the address of the page".to_owned()));
    };
    let playground = Playground {
        text,
        passes: parse_passes(&request.passes)?,
        function: request.function.as_deref().map(|name| strip_sigil(name).to_owned()),
        overlay: request.show.map(|overlay| overlay.name().to_owned()),
        abi: request.abi,
        source: request.source.clone().map(Into::into),
        llvm: request.llvm.map(LlvmVersion::get_number),
        threads: request.schedule.clone().map(|moves| Schedule { moves: Some(moves), at: None }),
        ..Playground::default()
    };
    Ok(url(base, &if request.alone { cut(playground)? } else { playground })?)
}

/// Makes a link that opens the lesson `markdown` in the page at `base`.
pub fn link_lesson(markdown: &str, base: &str) -> Result<LessonLink, CommandError> {
    let lesson = ParsedLesson::new(markdown).map_err(CommandError::InvalidLesson)?;
    Ok(LessonLink { url: url(base, &lesson.playground())?, warning: lesson.validate_goals().err() })
}
