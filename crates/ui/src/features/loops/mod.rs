//! The Loops tab: recurrences, trip counts and dependences.

mod nest;
mod panel;
mod plot;
mod state;

pub use self::panel::render_panel;
pub use self::state::LoopsTool;
