//! How far the user has got in an attempt at a lesson. The answers themselves are documents.

use phiddle_protocol::Playground;
use serde::{Deserialize, Serialize};

use super::local;
use crate::codemirror::js;

const KEY_PREFIX: &str = "phiddle.lesson.";

/// The progress of one attempt.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub step: u32,
    /// The steps whose goals have all been met.
    pub solved: Vec<u32>,
    /// Whether that goes for every exercise.
    pub done: bool,
    /// The answers of format version 1, until they have become documents.
    pub(super) answers: Vec<(u32, Playground)>,
}

impl Progress {
    /// The attempts that have progress.
    pub fn list_attempts() -> Vec<String> {
        local::list_suffixes(KEY_PREFIX)
    }

    /// The stored progress of `attempt`.
    pub fn load(attempt: &str) -> Self {
        local::get_raw(&format!("{KEY_PREFIX}{attempt}")).and_then(|json| local::parse_json(&json)).unwrap_or_default()
    }

    /// Adds what is stored as solved, which another tab may have changed.
    pub fn merge_stored(&mut self, attempt: &str) {
        let mut stored = Self::load(attempt);
        stored.solved.retain(|step| !self.solved.contains(step));
        self.solved.append(&mut stored.solved);
        (self.done, self.answers) = (self.done || stored.done, stored.answers);
    }

    /// Replaces the stored progress, so call [`Self::merge_stored`] first. Without storage, a lesson can still be taken.
    pub fn save(&self, attempt: &str) {
        local::set_json(&format!("{KEY_PREFIX}{attempt}"), &js(self));
    }
}
