//! The Threads tab's state: the schedule on screen, and the pace of the search.

use gloo::timers::callback::Timeout;
use phiddle_protocol::threads::{Schedule, ThreadsQuery};

use crate::message::Action;
use crate::shell::{Drawer, Event, Feature, Shell};

/// How long the search waits after an edit, since more keystrokes are likely.
const DEBOUNCE_MS: u32 = 250;

/// Something that happens in the Threads tab.
pub enum ThreadsAction {
    /// Show the program after this many steps of the schedule.
    GoTo(u32),
    /// Drop the steps after the one on screen, and make this move.
    Move(String),
    /// Start a schedule by hand.
    Clear,
    ShowFailure,
    ToggleStopped,
    /// The user has stopped typing.
    Resume,
}

impl Action for ThreadsAction {}

#[derive(Default)]
pub struct ThreadsTool {
    query: ThreadsQuery,
    /// Whether to select the current step's instruction, once that is known.
    should_follow: bool,
    debounce: Option<Timeout>,
}

impl Feature for ThreadsTool {
    type Action = ThreadsAction;

    fn handle_action(&mut self, action: ThreadsAction, shell: &mut Shell) {
        let (query, shown) = (&mut self.query, &shell.view.interleaving);
        match action {
            ThreadsAction::GoTo(at) => query.schedule.at = (at < shown.len).then_some(at),
            ThreadsAction::Move(next) => {
                let moves: Vec<_> = shown.moves.split(',').take(shown.at as usize).chain([&*next]).collect();
                query.schedule = Schedule { moves: Some(moves.join(",")), at: None };
            }
            ThreadsAction::Clear => query.schedule = Schedule { moves: Some(String::new()), at: None },
            ThreadsAction::ShowFailure => query.schedule = Schedule::default(),
            ThreadsAction::ToggleStopped => return query.is_stopped ^= true,
            ThreadsAction::Resume => {
                (self.debounce, query.slice) = (None, query.slice + 1);
                return;
            }
        }
        self.should_follow = true;
        shell.refresh_view();
        shell.mark_modified();
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        let is_open = shell.screen.has_open(Drawer::Threads);
        match event {
            Event::TextChanged => {
                // Stop applied to the search of the previous text.
                (self.query.is_stopped, self.should_follow) = (false, false);
                let send = shell.send.clone();
                self.debounce = is_open.then(|| Timeout::new(DEBOUNCE_MS, move || send.emit(ThreadsAction::Resume)));
            }
            Event::SettingsLoaded(settings) => {
                let schedule = settings.playground.threads.as_ref().unwrap_or(&settings.schedule).clone();
                let query = ThreadsQuery { schedule, is_stopped: false, slice: self.query.slice };
                *self = Self { query, should_follow: is_open, debounce: None };
            }
            Event::ViewUpdated { is_current, .. } => {
                let (search, shown) = (&shell.view.search, &shell.view.interleaving);
                if search.is_busy && self.debounce.is_none() {
                    self.query.slice += 1;
                }
                // Until the search has counted states, the schedule on screen may be that of another text.
                if let Some(location) = shown.location.clone()
                    && *is_current
                    && !search.progress.is_empty()
                    && std::mem::take(&mut self.should_follow)
                {
                    shell.show_location(location);
                }
            }
            Event::Sync => {
                shell.query.threads = is_open.then(|| Box::new(self.query.clone()));
                shell.workspace.settings.borrow_mut().schedule = self.query.schedule.clone();
            }
            _ => {}
        }
    }
}
