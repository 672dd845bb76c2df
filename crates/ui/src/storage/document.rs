//! A document's record. These names are a stored format: a field may be added, with a default, but never renamed.

use js_sys::{Date, Math};
use phiddle_protocol::loops::LoopOptions;
use phiddle_protocol::threads::Schedule;
use phiddle_protocol::{Call, Playground};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

const FORMAT_VERSION: u32 = 2;

/// What the list of documents shows, and what finds a lesson's answers.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub id: String,
    /// Counts the snapshots. It is 0 for an example, a link or a lesson's step that the user has not changed.
    pub revision: u32,
    /// The name that the user gave, or an empty string.
    pub name: String,
    /// A name derived from the content.
    pub title: String,
    /// The time of the last snapshot, in milliseconds since 1970.
    pub modified_at: f64,
    pub line_count: u32,
    pub is_deleted: bool,
    /// The attempt at a lesson that this document belongs to, or an empty string. For a lesson of the site, its name.
    pub attempt: String,
    /// The index of the lesson's step.
    pub step: u32,
}

impl Summary {
    /// The summary of a document that has not been stored.
    pub fn new() -> Self {
        Self { id: generate_id(), ..Self::default() }
    }

    /// The name, or else the title.
    pub fn get_label(&self) -> &str {
        [&*self.name, &self.title].into_iter().find(|label| !label.is_empty()).unwrap_or("Untitled")
    }
}

/// Everything in a document but its text and its undo history.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// What a link holds. Its `text` is empty, and it has a tool's settings only while the tool's tab is open.
    pub playground: Playground,
    /// The Run tab's settings, open or not.
    pub call: Call,
    /// The same for the Loops tab.
    pub loops: LoopOptions,
    /// The same for the Threads tab.
    pub schedule: Schedule,
    pub shows_attributes: bool,
    pub shows_unchanged: bool,
    pub hides_traces: bool,
}

/// A text with its settings. The text may be megabytes long, so it stays on JavaScript's heap.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub version: u32,
    pub summary: Summary,
    pub settings: Settings,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub text: JsValue,
    /// The caret and the undo history, as the editor serializes them. A document opens without them too.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub editor_state: JsValue,
}

impl Document {
    /// A document that has not been stored, with the text and the settings of `playground`.
    pub fn new(mut playground: Playground) -> Self {
        let text = std::mem::take(&mut playground.text);
        let summary = Summary { line_count: text.lines().count() as u32, ..Summary::new() };
        Self::from_parts(summary, Settings { playground, ..Settings::default() }, text.into(), JsValue::UNDEFINED)
    }

    /// A document in the current format.
    pub fn from_parts(summary: Summary, settings: Settings, text: JsValue, editor_state: JsValue) -> Self {
        Self { version: FORMAT_VERSION, summary, settings, text, editor_state }
    }

    /// Whether the record has a text, and is not of a later format.
    pub fn is_readable(&self) -> bool {
        self.version <= FORMAT_VERSION && self.text.is_string()
    }

    /// The text and the settings, without the lesson.
    pub fn to_answer(&self) -> Playground {
        Playground { text: self.text.as_string().unwrap_or_default(), lesson: None, ..self.settings.playground.clone() }
    }
}

/// An identifier that no other tab or browser generates.
pub fn generate_id() -> String {
    format!("{}-{}", Date::now() as u64, (Math::random() * 1e15) as u64)
}
