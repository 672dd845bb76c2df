//! The editor pane's state: its decorations, the rename bar, and what to scroll to.

use std::mem::take;
use std::rc::Rc;

use phiddle_protocol::{Change, Edit, Key, Pick, Playground, Request, Response, Side, View};

use super::action::{EditOrigin, EditorAction, EditorCommand, RenameState};
use super::requests::{
    UNDO_LABEL, announce_edit, apply_edits, complete_fragment, edit_target, request_command, request_edits,
    request_location, request_rename,
};
use crate::codemirror::js;
use crate::embed;
use crate::features::documents::create_previous_notice;
use crate::features::source::SourceAction;
use crate::shell::{Cause, Drawer, Event, Feature, Notice, NoticeAction, Pane, Shell};

#[derive(Default)]
pub struct EditorPane {
    /// The view that the decorations show, unless the text has changed since.
    decorated_view: Option<View>,
    /// What was assumed to complete a pasted fragment.
    assumptions: Rc<Vec<String>>,
    pub(super) rename: Option<RenameState>,
    /// Where to put the caret, once the editor is on screen.
    pending_caret: Option<u32>,
    /// What to scroll to when the next current view arrives.
    pending_scroll: PendingScroll,
}

#[derive(Default)]
struct PendingScroll {
    to_linked_selection: bool,
    /// For a new text: to its first error, or else to its function.
    to_first_error: bool,
    to_function: bool,
}

impl Feature for EditorPane {
    type Action = EditorAction;

    fn handle_action(&mut self, action: EditorAction, shell: &mut Shell) {
        match action {
            EditorAction::Edited { serial, .. } if serial <= shell.applied_edit_count => {}
            EditorAction::Edited { serial, edits, length, caret, origin } => {
                shell.applied_edit_count = serial;
                let is_paste = origin == EditOrigin::Input && edits.iter().any(|edit| is_most_of(&edit.insert, length));
                if is_paste {
                    shell.reset_view();
                    shell.query.function = None;
                } else if origin == EditOrigin::Page {
                    map_selection(shell, &edits);
                    shell.raise_event(Event::TextEditedByPage);
                } else {
                    shell.query.pick = Some(Pick::Caret(caret));
                }
                shell.push_change(Change::Edit(edits));
                self.rename = None;
                shell.query.sources = false;
                if is_paste {
                    complete_fragment(shell, false);
                }
                // The button would now undo another edit.
                shell.notices.toast.take_if(|toast| toast.0.has_offer(UNDO_LABEL));
                shell.mark_modified();
            }
            EditorAction::Undo | EditorAction::Redo if embed::is_read_only() => shell.notices.report_read_only(),
            EditorAction::Undo if shell.editor.undo() => {
                shell.send.emit(NoticeAction::SetToast(Some(Notice::new("Undid the last edit."))));
            }
            EditorAction::Undo => {
                if shell.workspace.previous.borrow().as_ref().is_some_and(|previous| previous.summary.line_count > 0) {
                    let notice = create_previous_notice(&shell.send, "There is nothing to undo in this document.");
                    shell.notices.show_toast(notice);
                }
            }
            EditorAction::Redo => {
                if shell.editor.redo() {
                    announce_edit(shell, "Redid the edit.");
                }
            }
            EditorAction::Moved(caret) => shell.select(Some(Pick::Caret(caret))),
            EditorAction::GoTo(offset) => {
                shell.screen.prefers_graph_before |= shell.view.summary.halted.is_some();
                self.move_caret(shell, offset);
            }
            EditorAction::GoToDefinition(offset) => {
                request_location(shell, Request::Definition(offset), EditorCommand::GoTo)
            }
            EditorAction::ScrollToFunction => self.pending_scroll.to_function = true,
            EditorAction::Fix(edits) => {
                // The list on screen is for the text that the view is for.
                if shell.is_view_of_revision && shell.has_every_edit() {
                    apply_edits(shell, &edits, "Applied the fix.");
                }
            }
            EditorAction::Renaming(rename) => {
                self.rename = rename;
                if self.rename.is_none() {
                    shell.editor.focus();
                }
            }
            EditorAction::Rename(name) => self.rename.iter().for_each(|rename| request_rename(shell, rename, &name)),
            EditorAction::SetRenameError(error) => {
                if let Some(rename) = &mut self.rename {
                    rename.error = error;
                }
            }
            EditorAction::SetLikelyEdge(from, to) => {
                request_command(shell, Request::SetLikelyEdge(from, to), |response| {
                    let Response::Edits(edits) = response else { return None };
                    let description = match edits.iter().any(|edit| edit.range.from < edit.range.to) {
                        true => "Replaced the branch's `!prof` weights in the text, to make this edge the likely one.",
                        false => "Added `!prof` weights to the branch in the text, to make this edge the likely one.",
                    };
                    Some(EditorCommand::Edit(edits, description))
                })
            }
            EditorAction::RemoveOptnone => {
                request_edits(shell, Request::RemoveOptnone, "Removed `optnone` from the text.")
            }
            EditorAction::RequestEdits(request, description) => request_edits(shell, *request, description),
            EditorAction::Paired => edit_target(shell),
            EditorAction::EditAfter if shell.view.summary.pair => edit_target(shell),
            EditorAction::EditAfter => request_command(shell, Request::MakePair, |response| match response {
                Response::Edits(edits) => Some(EditorCommand::Pair(edits)),
                _ => None,
            }),
            EditorAction::Complete => complete_fragment(shell, true),
            EditorAction::Responded(revision, command) if revision == shell.revision && shell.has_every_edit() => {
                self.run_command(shell, command);
            }
            EditorAction::Responded(..) => {}
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::TextChanged => self.decorated_view = None,
            Event::TextReplaced => {
                (self.assumptions, self.rename, self.pending_scroll.to_first_error) = (Rc::default(), None, true);
            }
            Event::SettingsLoaded(settings) => self.restore_selection(shell, &settings.playground),
            Event::DocumentOpened { cause: Cause::File, is_reopened: false, .. } => complete_fragment(shell, false),
            Event::DocumentOpened { cause: Cause::Creation, is_reopened: false, .. } => {
                if shell.workspace.summary.borrow().line_count == 0 && shell.query.source.is_none() {
                    self.move_caret(shell, 0);
                }
            }
            Event::ViewUpdated { is_current, .. } if shell.is_view_of_revision => {
                self.update_decorations(shell);
                if *is_current {
                    scroll_editor(shell, take(&mut self.pending_scroll));
                }
            }
            Event::SelectionChanged => {
                if let (Some(Pick::Key(_)), Some(definition)) = (shell.query.pick, shell.view.selection.definition) {
                    shell.editor.reveal(definition.from, false);
                } else if let (Some(Pick::SourceLine(_)), Some(first)) =
                    (shell.query.pick, shell.view.selection.uses.first())
                {
                    shell.editor.reveal(first.from, false);
                }
            }
            Event::Rendered { .. } => {
                if let Some(offset) = self.pending_caret.take().filter(|_| shell.has_every_edit()) {
                    shell.editor.go_to(offset);
                }
            }
            _ => {}
        }
    }
}

impl EditorPane {
    pub fn is_renaming(&self) -> bool {
        self.rename.is_some()
    }

    pub fn get_assumptions(&self) -> &Rc<Vec<String>> {
        &self.assumptions
    }

    fn run_command(&mut self, shell: &mut Shell, command: EditorCommand) {
        match command {
            EditorCommand::Scroll(offset) => shell.editor.reveal(offset, true),
            EditorCommand::Rewrite(offset) => {
                shell.editor.reveal(offset, true);
                self.move_caret(shell, offset);
            }
            EditorCommand::GoTo(offset) => self.move_caret(shell, offset),
            EditorCommand::Edit(edits, description) => apply_edits(shell, &edits, description),
            EditorCommand::Pair(edits) => {
                apply_edits(shell, &edits, "Rewrote the text as `@src` and `@tgt`.");
                // This comes after the edit in the message queue.
                shell.send.emit(EditorAction::Paired);
            }
            EditorCommand::MoveToSource(_) if embed::is_read_only() || shell.query.lesson.is_some() => {}
            EditorCommand::MoveToSource(language) => shell.send.emit(SourceAction::MoveFromEditor(language)),
            EditorCommand::Repair(repair, is_explicit) if repair.edits.is_empty() => {
                if is_explicit {
                    shell.notices.banner = Some(Notice::error("Nothing is missing that Phiddle could fill in."));
                }
            }
            EditorCommand::Repair(repair, _) => {
                apply_edits(shell, &repair.edits, "Completed the fragment. Problems lists what was assumed.");
                self.assumptions = Rc::new(repair.assumptions);
                shell.screen.drawer = None;
            }
        }
    }

    fn move_caret(&mut self, shell: &mut Shell, offset: u32) {
        shell.show_editor();
        shell.screen.show_pane(Pane::Before);
        self.pending_caret = Some(offset);
        shell.select(Some(Pick::Caret(offset)));
    }

    /// Selects what the `selection_key` of `playground` names, or else what is at its `selection`.
    fn restore_selection(&mut self, shell: &mut Shell, playground: &Playground) {
        let key = playground.selection_key.as_deref().and_then(Key::parse);
        let pick = key.map(Pick::Key).or(playground.selection.map(Pick::Caret));
        self.pending_scroll.to_linked_selection = pick.is_some();
        if pick.is_some() {
            // On a phone, the editor can only be scrolled while its tab is shown.
            if playground.screen.is_none() {
                shell.screen.tab = Pane::Before;
            }
            shell.select(pick);
        }
    }

    /// Gives the editor the parts of the view that it does not show yet.
    fn update_decorations(&mut self, Shell { view, editor, .. }: &Shell) {
        let update = view.since(self.decorated_view.as_ref());
        if update.problems.is_some() || update.line_marks.is_some() || update.selection.is_some() {
            editor.decorate(js(&update.problems), js(&update.line_marks), js(&update.selection));
        }
        if let Some(run) = update.run {
            editor.annotate(js(&run.sides.first().map_or(&[][..], |side| &side.notes)));
        }
        self.decorated_view = Some(view.clone());
    }
}

/// Typing never leads here, since panes that jump would distract. Listings and graphs scroll by themselves.
fn scroll_editor(shell: &mut Shell, mut pending: PendingScroll) {
    let View { summary, selection, problems, .. } = shell.view.clone();
    if pending.to_linked_selection {
        if let Some(definition) = selection.definition {
            pending.to_first_error = false;
            shell.editor.reveal(definition.from, false);
        } else if selection.blocks[Side::After as usize].is_some()
            && !shell.screen.is_maximized
            && shell.screen.tab == Pane::Before
        {
            shell.screen.tab = Pane::After;
        }
    }
    if pending.to_first_error {
        if summary.pair && summary.errors == 0 && shell.screen.tool.is_none() {
            shell.open_drawer(Drawer::Check);
        }
        match problems.first().filter(|_| summary.errors > 0) {
            Some(first) => shell.editor.reveal(first.range.from, false),
            None => pending.to_function = true,
        }
        // Errors are drawn on the graph before.
        shell.screen.prefers_graph_before |= summary.errors > 0 && summary.halted.is_some();
    }
    if let Some(function) = summary.function.clone().filter(|_| pending.to_function) {
        request_location(shell, Request::Locate(function), EditorCommand::Scroll);
    }
}

/// Keeps the selection through `edits`. Those may renumber keys, so an offset is preferred.
fn map_selection(Shell { view, query, is_view_of_revision, .. }: &mut Shell, edits: &[Edit]) {
    let definition = view.selection.definition.filter(|_| *is_view_of_revision && view.summary.stage.before == 0);
    query.pick = match (query.pick, definition) {
        (Some(Pick::Caret(offset)), _) => Some(Pick::Caret(map_offset(offset, edits))),
        (Some(Pick::Key(_)), Some(range)) => Some(Pick::Caret(map_offset(range.from, edits))),
        (pick, _) => pick,
    };
}

/// Where `offset` is after `edits`. One inside a replaced range moves to its start.
fn map_offset(offset: u32, edits: &[Edit]) -> u32 {
    edits.iter().filter(|edit| edit.range.from < offset).fold(offset, |mapped, edit| {
        let inserted = if edit.range.to <= offset { edit.insert.encode_utf16().count() as u32 } else { 0 };
        mapped + inserted - (edit.range.to.min(offset) - edit.range.from)
    })
}

/// Whether an insertion is a new document rather than an edit of the old one.
fn is_most_of(inserted: &str, length: u32) -> bool {
    inserted.len() > 24 && inserted.len() * 5 >= length as usize * 4
}
