//! The Check tab and the steps' badges: refinement verdicts, from a second worker.

mod panel;
mod state;

pub use self::panel::{badge, render_panel};
pub use self::state::{CheckAction, CheckTool, Verdicts};
