//! An explicit-state model checker for the threads of a program.
//!
//! An [`Explorer`] searches the states breadth first with partial-order reduction. It stores each state, so a spin loop
//! ends the search at a state that has been visited. It works in slices of fuel, and reads no clock. A [`Replay`]
//! follows one schedule, and describes each step.
//!
//! The interpreter executes the steps. What a thread sees of memory is decided here, by a `MemoryModel`.

mod counterexample;
mod footprint;
mod graph;
mod intern;
mod memory_model;
mod partial_order;
mod replay;
mod schedule;
mod search;
mod state_space;
mod verdict;

pub use self::replay::{Replay, ReplayEnd, StepCandidate, TraceEvent};
pub use self::schedule::ScheduleStep;
pub use self::search::{ExploreOptions, Explorer, find_outcomes};
pub use self::state_space::StateView;
pub use self::verdict::{Failure, FailureKind, Outcome, Verdict};
