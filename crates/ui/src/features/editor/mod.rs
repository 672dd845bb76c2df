//! The editor: edits, the caret, fixes, navigation, decorations, and the list of problems.

mod action;
mod host;
mod pane;
mod problems;
mod rename;
mod requests;
mod state;

pub use self::action::EditorAction;
pub use self::host::Host;
pub use self::pane::render_body;
pub use self::problems::{Problems, render_reduce_button};
pub use self::state::EditorPane;
