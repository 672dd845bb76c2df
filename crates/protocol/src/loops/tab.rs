//! What the Loops tab asks, and what it gets beside the [`Nests`](super::Nests).

use serde::{Deserialize, Serialize};

use super::Plot;

/// The tab's settings. They are part of a link, so a field may be added but never renamed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LoopOptions {
    /// Symbols, with their sigils, and what was typed for each. What is no number sets nothing.
    pub settings: Vec<(String, String)>,
    /// Whether to show what the tests would conclude without their guard.
    pub unguarded: bool,
}

/// The access that the tab shows in detail.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    /// Why nothing was analysed.
    pub refusal: Option<String>,
    /// Its position in [`Nests::accesses`](super::Nests::accesses), if any access is in a loop.
    pub access: Option<usize>,
    /// Its offsets.
    pub plot: Plot,
}
