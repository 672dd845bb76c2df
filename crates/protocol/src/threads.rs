//! The search of a program's interleavings, and the one that is on screen. In messages, code stands between backticks.

use serde::{Deserialize, Serialize};

use crate::{CodeLocation, RunStatus};

/// The interleaving to show. It is part of a [`Playground`](crate::Playground), and so a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Schedule {
    /// The threads that move, as in `0,0,1,2:1`. Without it, the failing schedule that the search finds.
    pub moves: Option<String>,
    /// How many of the moves have been made; without it, all.
    pub at: Option<u32>,
}

/// The part of a [`Query`](crate::Query) for the Threads tab. The search starts again when the text or the passes
/// change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ThreadsQuery {
    /// What to show.
    pub schedule: Schedule,
    /// Whether the user has stopped the search.
    pub is_stopped: bool,
    /// Counts the slices. Only a query that asks for a new one, and brings no edit, makes the core search.
    pub slice: u32,
}

/// The search, as far as it has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// Whether another slice is wanted.
    pub is_busy: bool,
    /// Why there is no search.
    pub error: Option<String>,
    /// Under way, stopped, or else pass, fail or unknown.
    pub status: RunStatus,
    /// The same in a sentence.
    pub summary: String,
    /// What a pass does not say.
    pub caveats: Vec<String>,
    /// How much has been explored, for people.
    pub progress: String,
    /// The moves of the failing schedule.
    pub failing: Option<String>,
}

/// A schedule, and the program at one point of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interleaving {
    /// The moves that can be made.
    pub moves: String,
    /// How many they are.
    pub len: u32,
    /// How many of them have been made.
    pub at: u32,
    /// For each thread, the function that it starts in.
    pub thread_functions: Vec<String>,
    /// The steps near that point, each with its number from 1, its thread and what it does.
    pub steps: Vec<(u32, u8, String)>,
    /// Why there are no more steps, if there can be none.
    pub ending: Option<(RunStatus, String)>,
    /// What can happen at that point: a thread, what it does or waits for, and the move unless it waits.
    pub candidates: Vec<(u8, String, Option<String>)>,
    /// The instruction of the last step that has been made.
    pub location: Option<CodeLocation>,
    /// The thread of that step.
    pub thread: u8,
    /// The values that it will still use.
    pub values: Vec<(String, String)>,
    /// The variables and heap blocks.
    pub memory: Vec<(String, String)>,
    /// The end of what has been printed.
    pub output: String,
}
