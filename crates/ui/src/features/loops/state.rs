//! The Loops tab's state: its settings, and the way from `-O0` to SSA form.

use phiddle_protocol::Pass;
use phiddle_protocol::loops::LoopOptions;

use crate::features::editor::EditorAction;
use crate::features::pipeline::PipelineAction;
use crate::message::Action;
use crate::shell::{Drawer, Event, Feature, Shell};

/// Something that the user does in the Loops tab.
pub enum LoopsAction {
    /// Give a symbol what its field holds.
    Set(String, String),
    ToggleUnguarded,
    /// Show the function after `mem2reg`.
    Promote,
}

impl Action for LoopsAction {}

#[derive(Default)]
pub struct LoopsTool {
    pub(super) options: LoopOptions,
    /// Whether to remove `optnone`, if the next view shows that `mem2reg` skipped the function.
    should_remove_optnone: bool,
}

pub(super) fn is_enabled_mem2reg(pass: &Pass) -> bool {
    pass.name == "mem2reg" && !pass.off
}

impl Feature for LoopsTool {
    type Action = LoopsAction;

    fn handle_action(&mut self, action: LoopsAction, shell: &mut Shell) {
        match action {
            LoopsAction::Set(name, text) => {
                self.options.settings.retain(|setting| setting.0 != name);
                self.options.settings.extend((!text.is_empty()).then_some((name, text)));
            }
            LoopsAction::ToggleUnguarded => self.options.unguarded ^= true,
            LoopsAction::Promote => {
                let missing = (!shell.query.passes.iter().any(is_enabled_mem2reg)).then(|| Pass::named("mem2reg"));
                shell.send.emit(PipelineAction::Add(missing.into_iter().collect()));
                self.should_remove_optnone = true;
                shell.refresh_view();
            }
        }
        shell.mark_modified();
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::SettingsLoaded(settings) => {
                self.options = settings.playground.loops.as_ref().unwrap_or(&settings.loops).clone();
            }
            Event::ViewUpdated { is_current: true, .. } => {
                if std::mem::take(&mut self.should_remove_optnone) && shell.view.summary.skipped {
                    shell.send.emit(EditorAction::RemoveOptnone);
                }
            }
            Event::Sync => {
                shell.query.loops = shell.screen.has_open(Drawer::Loops).then(|| self.options.clone());
                shell.workspace.settings.borrow_mut().loops = self.options.clone();
            }
            _ => {}
        }
    }
}
