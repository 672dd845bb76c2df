//! What is run, the debugger's commands and breakpoints, and following a run through the code.

use phiddle_protocol::{Call, CodeLocation, DebugCommand, Key, Pick, Request, Run, RunQuery, RunStatus, Side};

use super::marks::mark_run;
use crate::features::editor::EditorAction;
use crate::message::Action;
use crate::shell::{Drawer, Event, Feature, Pane, Shell};

/// What the user does in the Run tab.
pub enum RunAction {
    Call(Call),
    /// Open the tab with this call, and without breakpoints.
    Open(Call),
    Command(Side, DebugCommand),
    /// Set or clear a breakpoint at the selection.
    ToggleBreakpoint,
    /// Set or clear a breakpoint on the editor's line at this offset, if the tab is open.
    ToggleBreakpointAt(u32),
    /// The user clicked the first key, in the second key's line of a listing or a graph.
    LineClicked([Key; 2]),
    Show(CodeLocation),
    WriteProfile,
}

impl Action for RunAction {}

#[derive(Default)]
pub struct RunTool {
    /// The part of the query that is sent while the tab is open.
    pub(super) query: RunQuery,
    /// Whether the DOM has a run's annotations.
    has_marks: bool,
    /// The keys of the last [`RunAction::LineClicked`].
    clicked_keys: Option<[Key; 2]>,
    /// The selection at which to toggle a breakpoint, once the view has it.
    pending_toggle: Option<Pick>,
}

impl Feature for RunTool {
    type Action = RunAction;

    fn handle_action(&mut self, action: RunAction, shell: &mut Shell) {
        match action {
            RunAction::Call(call) => {
                self.query.call = call;
                shell.mark_modified();
            }
            RunAction::Open(call) => {
                self.reset_call(call);
                shell.open_drawer(Drawer::Run);
                shell.screen.show_pane(Pane::Drawer);
                shell.mark_view_modified();
            }
            RunAction::Command(side, command) => {
                self.query.command = Some((self.query.command.map_or(1, |last| last.0 + 1), side, command));
            }
            RunAction::ToggleBreakpoint => self.toggle_breakpoint(shell),
            RunAction::ToggleBreakpointAt(offset) => {
                if shell.screen.has_open(Drawer::Run) {
                    self.pending_toggle = Some(Pick::Caret(offset));
                    shell.select(self.pending_toggle);
                }
            }
            RunAction::LineClicked(keys) => self.clicked_keys = Some(keys),
            RunAction::Show(location) => shell.show_location(location),
            RunAction::WriteProfile => {
                let description = match shell.view.run.sides.first().map(|side| side.standing) {
                    Some(RunStatus::Finished) => "Wrote the run's counts into the text, as `!prof` weights.",
                    _ => "Wrote a partial profile into the text: the run has not finished, so its counts stop here.",
                };
                shell.send.emit(EditorAction::RequestEdits(Box::new(Request::Profile), description));
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            // An edit gives a function's instructions new identities.
            Event::TextChanged => self.query.breakpoints.clear(),
            Event::SettingsLoaded(settings) => {
                self.reset_call(settings.playground.call.as_ref().unwrap_or(&settings.call).clone());
            }
            Event::ViewUpdated { previous, .. } => self.follow_run(&previous.run, shell),
            Event::SelectionChanged => {
                if self.pending_toggle.take().is_some_and(|pick| Some(pick) == shell.query.pick) {
                    self.toggle_breakpoint(shell);
                }
                self.clicked_keys.take_if(|[key, _]| shell.query.pick != Some(Pick::Key(*key)));
            }
            Event::Sync => {
                shell.query.run = shell.screen.has_open(Drawer::Run).then(|| Box::new(self.query.clone()));
                shell.workspace.settings.borrow_mut().call = self.query.call.clone();
            }
            Event::Rendered { has_new_markup: true } => {
                let has_run = !shell.view.run.sides.is_empty();
                if std::mem::replace(&mut self.has_marks, has_run) || has_run {
                    mark_run(&shell.view.run);
                }
            }
            _ => {}
        }
    }
}

impl RunTool {
    /// The instruction or block on whose line the selection was made. For an operand, that is its user.
    pub(super) fn get_selected_line(&self, shell: &Shell) -> Option<CodeLocation> {
        let selection = &shell.view.selection;
        let clicked_line = self.clicked_keys.filter(|[key, _]| selection.key == Some(*key)).map(|[_, line]| line);
        let key = selection.caret_line.or(clicked_line).or(selection.key);
        let key = key.filter(|key| !matches!(key, Key::Argument(_)))?;
        Some(CodeLocation { function: shell.view.summary.function.clone()?, key })
    }

    fn toggle_breakpoint(&mut self, shell: &Shell) {
        let Some(location) = self.get_selected_line(shell) else { return };
        if self.query.breakpoints.extract_if(.., |other| *other == location).count() == 0 {
            self.query.breakpoints.push(location);
        }
    }

    fn reset_call(&mut self, call: Call) {
        self.query = RunQuery { call, command: self.query.command, ..RunQuery::default() };
    }

    /// Requests the next slice while a run is running, and shows where a command has stopped.
    fn follow_run(&mut self, previous: &Run, shell: &mut Shell) {
        let run = shell.view.run.clone();
        if run.sides.iter().any(|side| side.standing == RunStatus::Running) {
            self.query.slice += 1;
        }
        // Showing another function must not change what is run.
        if self.query.call.function.is_empty() {
            self.query.call.function.clone_from(&run.function);
        }
        let get_command_id = |run: &Run| run.arrival.as_ref().map(|arrival| arrival.0);
        if let Some((_, location)) = run.arrival.clone().filter(|_| get_command_id(&run) != get_command_id(previous)) {
            shell.show_location(location);
        }
    }
}
