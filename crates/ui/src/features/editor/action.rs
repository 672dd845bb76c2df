//! The editor's actions.

use phiddle_protocol::{Edit, Key, Repair, Request};

use crate::message::Action;

/// What made an edit.
#[derive(Clone, Copy, PartialEq)]
pub enum EditOrigin {
    /// Typing or pasting.
    Input,
    /// Another command of the editor, such as deleting or undoing.
    Command,
    /// The page, or an undo from outside the editor. The user is not looking at the caret.
    Page,
}

/// An event in the editor, or a command to it.
pub enum EditorAction {
    /// The text changed, and is now `length` long.
    Edited {
        serial: u32,
        edits: Vec<Edit>,
        length: u32,
        caret: u32,
        origin: EditOrigin,
    },
    Moved(u32),
    Undo,
    Redo,
    /// Show the editor with the caret here.
    GoTo(u32),
    GoToDefinition(u32),
    Fix(Vec<Edit>),
    /// Make the edge between two blocks the likely one; without a second, another than is likely now.
    SetLikelyEdge(Key, Option<Key>),
    /// Take `optnone` off every function.
    RemoveOptnone,
    /// Make the edits that the core gives for this request, and then show this description.
    RequestEdits(Box<Request>, &'static str),
    /// Scroll to the function of the next current view.
    ScrollToFunction,
    /// Put the caret in `@tgt`, which is first made of the right side if there is no pair.
    EditAfter,
    /// The text has become a pair.
    Paired,
    /// Open the bar that renames the name at an offset, or close it.
    Renaming(Option<RenameState>),
    Rename(String),
    /// Show why the new name was rejected, or clear that message.
    SetRenameError(Option<String>),
    /// The user asks for the text to be completed as a fragment.
    Complete,
    /// The core's response about the text as it was at a revision.
    Responded(u32, EditorCommand),
}

/// What to do with the text, if it has not changed since the request.
pub enum EditorCommand {
    Scroll(u32),
    GoTo(u32),
    /// Make these edits, which this sentence describes.
    Edit(Vec<Edit>, &'static str),
    /// Make a pair, and go to its `@tgt`.
    Pair(Vec<Edit>),
    /// Go to `@tgt`, which stands here, and show as much of it as fits.
    Rewrite(u32),
    /// Complete a fragment. The flag says whether the user asked for it.
    Repair(Repair, bool),
    /// Move the text, which is in this language, to the source column.
    MoveToSource(String),
}

impl Action for EditorAction {}

/// A rename in progress.
#[derive(Clone, PartialEq)]
pub struct RenameState {
    /// The offset of the name in the text.
    pub offset: u32,
    /// Its current spelling.
    pub name: String,
    /// Why the last new name was rejected.
    pub error: Option<String>,
}
