//! The Threads tab: the search of interleavings, and stepping through a schedule.

mod panel;
mod state;

pub use self::panel::render_panel;
pub use self::state::ThreadsTool;
