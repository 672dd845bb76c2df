//! The notifications that the shell broadcasts to every feature.

use phiddle_protocol::{LessonState, View};

use crate::storage::Settings;

/// A change of shared state. Events are delivered in order, after the action that raised them.
pub enum Event {
    /// The text was edited or replaced.
    TextChanged,
    /// The page, not the user, edited the text.
    TextEditedByPage,
    /// The text is unrelated to the previous one, so state that was derived from that is void.
    TextReplaced,
    /// The document has unsaved changes.
    DocumentModified,
    /// Each feature replaces its settings with these.
    SettingsLoaded(Box<Settings>),
    /// The workspace has a document with this lesson. `is_reopened` tells that it already was the current one.
    DocumentOpened { lesson: Option<LessonState>, cause: Cause, is_reopened: bool },
    /// The user changed the layout or the font size, or opened a tool, so the panes get other sizes.
    LayoutChanged,
    /// The view has replaced `previous`. `is_current` tells whether it answers the latest query on the latest text.
    ViewUpdated { previous: Box<View>, is_current: bool },
    /// The view has the selection that the user last made, which should be scrolled to.
    SelectionChanged,
    /// The last event of each action: features write their parts of the query and of the document's settings.
    Sync,
    /// The DOM is up to date. `has_new_markup` tells that elements of listings or graphs were replaced.
    Rendered { has_new_markup: bool },
}

/// Why a document is opened, where that decides what happens next.
#[derive(Clone, Default, PartialEq)]
pub enum Cause {
    #[default]
    Choice,
    /// The user made it, so it is saved even if it is never edited.
    Creation,
    File,
    Link,
    /// The link was refused, for this reason.
    BrokenLink(String),
    /// It is a step of the lesson on screen, or of one that begins.
    Step,
    /// It takes the place of the answer to a step.
    Reset,
    /// It is the exercise that the form has made.
    Preview,
    /// It is the starting point of an exercise that is being written.
    Authoring,
}
