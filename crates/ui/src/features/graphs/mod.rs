//! The two control-flow graphs.

mod camera;
mod canvas;
mod minimap;
mod overlay;
mod pane;
mod state;

pub use self::pane::{render_body, render_toolbar};
pub use self::state::{GraphAction, Graphs};
