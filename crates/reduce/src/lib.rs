//! Shrinks a module while it keeps one [`Fault`], by delta debugging (Zeller and Hildebrandt, "Simplifying and
//! Isolating Failure-Inducing Input", 2002).
//!
//! Every reduction edits the text, so the same ones serve a module that cannot be parsed. The offsets of the culprits,
//! called *anchors*, are mapped through each edit, and a candidate counts only if its fault is at those offsets. No
//! result depends on the clock, unless the caller's timeout ends the search.

mod alignment;
mod edit;
mod fault;
mod merge;
mod outline;
mod reductions;
mod search;
mod subject;

pub use fault::Fault;
pub use search::{Monitor, Reduced, reduce};
