//! Which rows of the diff are requested, and which are folded.

use phiddle_protocol::{DiffOptions, Pick, Range};
use web_sys::Element;
use yew::NodeRef;

use crate::message::Action;
use crate::shell::{Event, Feature, Shell};

/// How many rows are assumed to be visible until a listing has been measured.
const INITIAL_ROW_COUNT: u32 = 20;

pub enum ListingAction {
    ToggleAttributes,
    ToggleUnchanged,
    ToggleRemoved,
    /// Go to the next run of changed lines, or to the previous one.
    GoToHunk {
        is_forward: bool,
    },
    OpenFold(u32),
    /// A listing got the keyboard focus, so the user may copy from it.
    Focused,
    /// A listing shows `count` rows from row `first` on.
    Scrolled {
        first: u32,
        count: u32,
    },
}

impl Action for ListingAction {}

pub struct Listings {
    /// The scroll container of each side.
    pub(super) scrollers: [NodeRef; 2],
    /// Whether the listing beside the editor omits the lines that were removed.
    pub(super) hides_removed: bool,
    /// Counts the texts that have been shown, so that a listing can scroll to the first change of a new one.
    pub(super) text_count: u32,
    is_text_new: bool,
    /// The row of the last hunk that was gone to.
    hunk_row: Option<u32>,
    requested_rows: Range,
}

impl Default for Listings {
    fn default() -> Self {
        let (scrollers, hides_removed, text_count, is_text_new, hunk_row) = Default::default();
        Self {
            scrollers,
            hides_removed,
            text_count,
            is_text_new,
            hunk_row,
            requested_rows: add_overscan(0, INITIAL_ROW_COUNT),
        }
    }
}

/// The rows to request when `count` rows from `first` on are visible.
fn add_overscan(first: u32, count: u32) -> Range {
    Range { from: first.saturating_sub(count), to: first + 2 * count }
}

impl Feature for Listings {
    type Action = ListingAction;

    fn handle_action(&mut self, action: ListingAction, shell: &mut Shell) {
        let diff = &mut shell.query.diff;
        match action {
            ListingAction::ToggleAttributes => {
                diff.attributes ^= true;
                shell.mark_view_modified();
            }
            ListingAction::ToggleUnchanged => {
                diff.unchanged ^= true;
                diff.opened.clear();
                shell.mark_view_modified();
            }
            ListingAction::ToggleRemoved => {
                self.hides_removed ^= true;
                diff.opened.clear();
            }
            ListingAction::GoToHunk { is_forward } => self.go_to_hunk(is_forward, shell),
            ListingAction::OpenFold(id) => diff.opened.push(id),
            ListingAction::Focused => shell.query.sources = true,
            ListingAction::Scrolled { first, count } => {
                let (rows, margin) = (self.requested_rows, count / 4);
                if rows.from > first.saturating_sub(margin) || rows.to < first + count + margin {
                    self.requested_rows = add_overscan(first, count);
                }
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        let is_editor_shown = shell.is_editor_shown();
        let Shell { query, view, workspace, .. } = shell;
        match event {
            Event::TextReplaced => self.is_text_new = true,
            Event::SettingsLoaded(settings) => {
                let (attributes, unchanged) = (settings.shows_attributes, settings.shows_unchanged);
                query.diff = DiffOptions { attributes, unchanged, ..DiffOptions::default() };
            }
            Event::ViewUpdated { previous, is_current } => {
                self.text_count += u32::from(*is_current && std::mem::take(&mut self.is_text_new));
                if view.summary.function != previous.summary.function || view.summary.stage != previous.summary.stage {
                    query.diff.opened.clear();
                    self.hunk_row = None;
                }
            }
            Event::Sync => {
                query.rows = self.requested_rows;
                // Two listings must keep their rows aligned.
                query.diff.hides_removed = self.hides_removed && is_editor_shown;
                let mut settings = workspace.settings.borrow_mut();
                (settings.shows_attributes, settings.shows_unchanged) = (query.diff.attributes, query.diff.unchanged);
            }
            _ => {}
        }
    }
}

impl Listings {
    /// Selects the next or the previous hunk, which also shows it in the editor and in the graphs. It wraps around.
    fn go_to_hunk(&mut self, is_forward: bool, shell: &mut Shell) {
        let (hunks, current) = (&shell.view.diff.hunks, shell.view.selection.row.or(self.hunk_row));
        let hunk = match is_forward {
            true => hunks.iter().find(|hunk| Some(hunk.0) > current).or(hunks.first()),
            false => hunks.iter().rfind(|hunk| Some(hunk.0) < current).or(hunks.last()),
        };
        let Some(&(row, key)) = hunk else { return };
        self.hunk_row = Some(row);
        for scroller in self.scrollers.iter().filter_map(NodeRef::cast::<Element>) {
            scroller.set_scroll_top((row * shell.screen.row_height()) as i32 - scroller.client_height() / 3);
        }
        shell.select(key.map(Pick::Key));
    }
}
