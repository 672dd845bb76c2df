//! The Run tab: the interpreter and its debugger, on both sides.

mod marks;
mod panel;
mod state;

pub use self::panel::render_panel;
pub use self::state::{RunAction, RunTool};
