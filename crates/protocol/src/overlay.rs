//! Analyses that are drawn on the graphs.

use serde::{Deserialize, Serialize};

use crate::Key;

/// An analysis, as the graphs show it and `phiddle analyze` prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`summary` explains each")]
pub enum Overlay {
    Dominators,
    DominatorTree,
    PostDominators,
    Frontiers,
    Loops,
    Liveness,
    DefUse,
    Sccp,
}

/// Each overlay's name, title and summary. Links hold the names, so those never change.
const WORDS: [[&str; 3]; 8] = [
    ["dominators", "Dominators", "The blocks on every path from the entry to a block"],
    ["dominator-tree", "Dominator tree", "Each block beneath its immediate dominator"],
    ["post-dominators", "Post-dominators", "The blocks on every path from a block to the end"],
    ["frontiers", "Dominance frontiers", "Where a block's dominance ends, and so where phis go"],
    ["loops", "Loops", "Natural loops, with their headers, latches and exits"],
    ["liveness", "Liveness", "The values that may still be used, round by round"],
    ["def-use", "Def-use edges", "Where each value is used"],
    ["sccp", "Constants (sccp)", "Which values are constant and which edges can run, round by round"],
];

impl Overlay {
    /// All, in the menu's order.
    pub const ALL: [Self; 8] = [
        Self::Dominators,
        Self::DominatorTree,
        Self::PostDominators,
        Self::Frontiers,
        Self::Loops,
        Self::Liveness,
        Self::DefUse,
        Self::Sccp,
    ];

    /// The overlay with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|overlay| overlay.name() == name)
    }

    /// What links and the command line call it.
    pub fn name(self) -> &'static str {
        WORDS[self as usize][0]
    }

    /// What the page calls it.
    pub fn title(self) -> &'static str {
        WORDS[self as usize][1]
    }

    /// What it shows, in one line.
    pub fn summary(self) -> &'static str {
        WORDS[self as usize][2]
    }
}

/// What an overlay says beneath a graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Legend {
    /// The round shown and the last one, if the analysis goes by rounds. Round 0 is the start.
    pub rounds: Option<(u32, u32)>,
    /// What happens in that round, how to read the overlay, or why there is none. Code stands between backticks.
    pub words: String,
    /// The name of the selected block or value, if there are `sets`.
    pub subject: String,
    /// What the analysis knows of it.
    pub sets: Vec<NamedSet>,
}

/// Some blocks or values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedSet {
    /// What they are to the selection.
    pub title: String,
    /// The first of them: each with its name, and whether the round shown added it.
    pub members: Vec<(Key, String, bool)>,
    /// How many are left out.
    pub more: u32,
}
