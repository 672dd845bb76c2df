//! Lessons and exercises, in a panel beside the panes.

mod action;
mod author;
mod catalogue;
mod frame;
mod menu;
mod panel;
mod prediction;
mod state;

pub use self::action::LessonAction;
pub use self::menu::LessonList;
pub use self::panel::render_panel;
pub use self::state::Lessons;
