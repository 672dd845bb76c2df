//! The state that all features share: the document, the query, the core's view of it, the layout and the notices.
//!
//! The shell depends on no feature. It tells them of changes through [`Event`]s.

mod event;
mod notice;
mod screen;
mod workspace;

use std::collections::VecDeque;
use std::rc::Rc;

use phiddle_protocol::{Change, CodeLocation, Key, Pick, Query, Request, Response, Update, View};
use yew::Callback;

pub use self::event::{Cause, Event};
pub use self::notice::{Notice, NoticeAction, Notices};
pub use self::screen::{Drawer, Layout, Pane, Screen, ScreenAction, Split};
pub use self::workspace::Workspace;
use crate::codemirror::Editor;
use crate::message::{Action, Message, Sender};
use crate::worker::WorkerClient;

/// A part of the page with its own state. Only it changes that state.
pub trait Feature {
    /// What its views, its callbacks and other features send it.
    type Action: Action;

    fn handle_action(&mut self, action: Self::Action, shell: &mut Shell);

    fn handle_event(&mut self, _event: &Event, _shell: &mut Shell) {}
}

/// What any view may ask of the shell.
#[expect(clippy::large_enum_variant, reason = "a message is boxed as a whole")]
pub enum ShellAction {
    /// Select a value or a block, or nothing.
    Select(Option<Key>),
    /// Send a request to the core.
    Request(Request, Callback<Response>),
}

impl Action for ShellAction {}

/// The shared state.
pub struct Shell {
    pub send: Sender,
    pub client: WorkerClient,
    pub editor: Editor,
    pub workspace: Rc<Workspace>,
    pub screen: Screen,
    pub notices: Notices,
    pub query: Query,
    pub view: View,
    /// Counts changes of the text, so that a response about an older text can be discarded. 0 means that there is none.
    pub revision: u32,
    /// How many of the editor's edits the client has been given.
    pub applied_edit_count: u32,
    /// Whether the offsets in `view` are those of `revision`.
    pub is_view_of_revision: bool,
    /// Whether a document is being loaded, which will replace the editor's text.
    pub is_opening: bool,
    /// The document's title, if that is not the name of its function.
    pub title: Option<String>,
    /// Whether the next render replaces elements of listings or graphs.
    pub has_new_markup: bool,
    pub events: VecDeque<Event>,
    /// The last query sent, with its revision.
    sent_query: Option<(Query, u32)>,
    has_new_selection: bool,
    /// Whether the text had `@src` and `@tgt` when it last had no errors.
    is_pair: bool,
}

impl Shell {
    pub fn new(send: Sender, client: WorkerClient, editor: Editor, workspace: Rc<Workspace>) -> Self {
        Self {
            notices: Notices::new(send.clone()),
            send,
            client,
            editor,
            workspace,
            screen: Screen::restore(),
            query: Query::default(),
            view: View::default(),
            revision: 0,
            applied_edit_count: 0,
            is_view_of_revision: false,
            is_opening: false,
            title: None,
            has_new_markup: false,
            events: VecDeque::new(),
            sent_query: None,
            has_new_selection: false,
            is_pair: false,
        }
    }

    /// Handles `message` if it is for the shell, and otherwise returns it.
    pub fn handle_message(&mut self, message: Message) -> Option<Message> {
        let message = message.downcast().map(|action| self.handle_screen_action(action)).err()?;
        let message = message.downcast().map(|action| self.notices.handle_action(action)).err()?;
        match message.downcast() {
            Ok(ShellAction::Select(key)) => self.select(key.map(Pick::Key)),
            Ok(ShellAction::Request(request, reply)) => self.client.push_request(request, reply),
            Err(message) => return Some(message),
        }
        None
    }

    fn handle_screen_action(&mut self, action: ScreenAction) {
        let screen = &mut self.screen;
        match action {
            ScreenAction::SetLayout(layout) => {
                screen.set_layout(layout);
                self.record_layout_change();
            }
            ScreenAction::ToggleMaximized(pane) => {
                screen.show_pane(pane);
                screen.is_maximized ^= true;
                self.record_layout_change();
            }
            ScreenAction::ToggleDrawerFolded => screen.is_drawer_folded ^= true,
            ScreenAction::ShowPane(pane) => {
                screen.show_pane(pane);
                self.mark_view_modified();
            }
            ScreenAction::Drawer(tab) => {
                self.open_drawer(tab);
                self.mark_view_modified();
            }
            ScreenAction::Drag(split, fraction) => screen.splits[split as usize] = Some(fraction.clamp(0.12, 0.9)),
            ScreenAction::Resized(width) => screen.width = width,
            ScreenAction::Editing(is_editing) => {
                screen.editing = is_editing;
                if is_editing {
                    self.show_editor();
                }
                self.has_new_markup = true;
            }
            ScreenAction::ToggleTheme => screen.toggle_theme(),
            ScreenAction::TogglePresenting => {
                screen.toggle_presenting(self.view.summary.errors > 0);
                self.record_layout_change();
            }
        }
    }

    fn record_layout_change(&mut self) {
        self.raise_event(Event::LayoutChanged);
        self.mark_view_modified();
    }

    pub fn raise_event(&mut self, event: Event) {
        self.events.push_back(event);
    }

    /// Publishes the document's settings, and requests a view if the text or the query has changed.
    pub fn sync(&mut self) {
        // Until a link has been decoded, there is no text.
        if self.revision > 0 {
            self.publish_settings();
            if self.sent_query.as_ref().is_none_or(|sent| sent.0 != self.query || sent.1 != self.revision) {
                self.sent_query = Some((self.query.clone(), self.revision));
                self.client.push_request(Request::View(self.query.clone()), Callback::noop());
            }
        }
        self.client.send_next();
    }

    fn publish_settings(&self) {
        self.workspace.settings.borrow_mut().playground = self.query.playground();
        let summary = &self.view.summary;
        let demangled = summary.demangled.clone().filter(|_| summary.function == self.query.function);
        let function = demangled.or_else(|| self.query.function.as_ref().map(|name| format!("@{name}")));
        self.workspace.summary.borrow_mut().title = self.title.clone().or(function).unwrap_or_default();
    }

    /// Requests a view even if the query is unchanged.
    pub fn refresh_view(&mut self) {
        self.sent_query = None;
    }

    /// Sends `request`, and then the message that `handle` makes of the response. An error is shown to the user.
    pub fn send_request(&mut self, request: Request, handle: impl Fn(Response) -> Option<Message> + 'static) {
        self.client.push_request(request, self.create_reply(handle));
    }

    /// The callback that sends the message which `handle` makes of a response, or shows an error to the user.
    pub fn create_reply(&self, handle: impl Fn(Response) -> Option<Message> + 'static) -> Callback<Response> {
        let reply = self.send.0.filter_reform(move |response| match response {
            Response::Error(reason) => Some(Notice::error(reason).into()),
            response => handle(response),
        });
        Callback::from(move |response| _ = reply.emit(response))
    }

    /// Applies the core's response to a query.
    pub fn apply_update(&mut self, update: Update) {
        let previous = Box::new(self.view.clone());
        self.view.apply(update);
        self.has_new_markup = true;
        let summary = self.view.summary.clone();
        if summary.log != previous.summary.log {
            self.screen.editing = !summary.log;
        }
        if (summary.errors == 0) != (previous.summary.errors == 0) {
            self.screen.drawer = None;
        }
        // An error may hide a pair's target, and columns must not come and go while the user types.
        let is_pair_hidden = summary.errors > 0 && self.is_pair;
        self.is_pair = summary.pair || is_pair_hidden;
        self.screen.has_after = self.view.steps.len() > 1 || self.is_pair;
        self.is_view_of_revision = !self.client.has_unsent_changes() && self.has_every_edit();
        let is_current = self.is_view_of_revision && !self.client.has_queued_view();
        // The first function names the document, and a slow core gives it after the save.
        if is_current
            && summary.function.is_some()
            && std::mem::replace(&mut self.query.function, summary.function.clone()).is_none()
        {
            self.mark_view_modified();
        }
        self.raise_event(Event::ViewUpdated { previous, is_current });
        if is_current && std::mem::take(&mut self.has_new_selection) {
            self.raise_event(Event::SelectionChanged);
        }
    }

    /// Selects `pick` and scrolls to it, even if it is selected already.
    pub fn select(&mut self, pick: Option<Pick>) {
        self.query.pick = pick;
        self.has_new_selection = true;
        self.refresh_view();
    }

    /// Shows the function of `location`, and selects its instruction or block.
    pub fn show_location(&mut self, location: CodeLocation) {
        self.query.function = Some(location.function);
        self.select(Some(Pick::Key(location.key)));
    }

    /// Whether no edit waits in the message queue. Only then are the core's offsets valid in the editor.
    pub fn has_every_edit(&self) -> bool {
        self.applied_edit_count == self.workspace.edit_count.get()
    }

    /// Reads the editor's text. That includes the edits in the message queue, which will therefore be skipped.
    pub fn read_text(&mut self) -> Change {
        self.applied_edit_count = self.workspace.edit_count.get();
        Change::Load(self.editor.text())
    }

    /// Starts a new revision of the text.
    pub fn push_change(&mut self, change: Change) {
        self.revision += 1;
        self.is_view_of_revision = false;
        self.client.push_change(change);
        self.raise_event(Event::TextChanged);
    }

    /// Resets what belonged to the previous text.
    pub fn reset_view(&mut self) {
        (self.query.pick, self.query.stage, self.screen.drawer) = (None, None, None);
        self.screen.editing = !self.view.summary.log;
        (self.is_pair, self.screen.prefers_graph_before) = (false, false);
        self.raise_event(Event::TextReplaced);
    }

    /// Records that the user changed the document.
    pub fn mark_modified(&mut self) {
        self.workspace.mark_modified();
        self.raise_event(Event::DocumentModified);
    }

    /// Records a change of view, unless that would make a document of an example, a link or another tab's document.
    pub fn mark_view_modified(&mut self) {
        if self.workspace.is_owned() {
            self.mark_modified();
        }
    }

    /// Opens a tab of the drawer.
    pub fn open_drawer(&mut self, tab: Drawer) {
        let previous_tool = self.screen.tool;
        self.screen.open_drawer(tab);
        if self.screen.tool.is_some() && self.screen.tool != previous_tool {
            self.raise_event(Event::LayoutChanged);
        }
    }

    /// Shows the editor in the left pane.
    pub fn show_editor(&mut self) {
        self.screen.editing = true;
        if let Some(range) = self.query.stage.as_mut().filter(|_| !self.view.summary.log) {
            range.before = 0;
        }
    }

    /// Whether the left pane holds the editor, rather than a listing.
    pub fn is_editor_shown(&self) -> bool {
        self.screen.editing && (self.view.summary.log || self.view.summary.stage.before == 0)
    }
}
