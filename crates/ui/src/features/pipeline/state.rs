//! What is compared: the passes, the steps, the function and the ABI.

use std::rc::Rc;

use phiddle_protocol::{Abi, Catalogue, Export, Pass, Pick, Request, Response, StepRange, StepState};

use crate::features::documents::DocumentAction;
use crate::features::editor::EditorAction;
use crate::message::Action;
use crate::shell::{Event, Feature, Shell};

/// A change to the pipeline, or to the part of it on screen. Passes are counted from 0, and steps from the input.
pub enum PipelineAction {
    Add(Vec<Pass>),
    /// Replace the pipeline.
    Set(Vec<Pass>),
    /// Replace the passes that are switched on, and keep the others.
    SetEnabled(Vec<Pass>),
    Remove(usize),
    /// Move a pass from one index to another.
    Move(usize, usize),
    Toggle(usize),
    /// Switch every run of the pass with this name off or on, inside one of LLVM's pipelines.
    ToggleMember(usize, String),
    Parameter(usize, String),
    /// Show what one step did; for the input, what all of them did.
    Step(u32),
    /// Show the next or the previous step.
    StepBy(i32),
    Compare(StepRange),
    /// Make a step's output the input.
    Adopt(u32),
    Function(String),
    Abi(Option<Abi>),
    PinVersion(Option<u32>),
    /// A worker has started, and has these passes.
    SetCatalogue(Catalogue),
}

impl Action for PipelineAction {}

#[derive(Default)]
pub struct Pipeline {
    pub(super) catalogue: Rc<Catalogue>,
}

impl Feature for Pipeline {
    type Action = PipelineAction;

    fn handle_action(&mut self, action: PipelineAction, shell: &mut Shell) {
        // These leave every step at its index.
        let keeps_steps = matches!(
            action,
            PipelineAction::Toggle(_) | PipelineAction::ToggleMember(..) | PipelineAction::Parameter(..)
        );
        shell.screen.prefers_graph_before &= !matches!(action, PipelineAction::Add(_) | PipelineAction::Set(_));
        let passes = &mut shell.query.passes;
        match action {
            PipelineAction::Add(added) => passes.extend(added),
            PipelineAction::Set(all) => *passes = all,
            PipelineAction::SetEnabled(enabled) => *passes = merge_disabled_passes(passes, enabled),
            PipelineAction::Remove(index) if index < passes.len() => _ = passes.remove(index),
            PipelineAction::Move(from, to) if from.max(to) < passes.len() => {
                let pass = passes.remove(from);
                passes.insert(to, pass);
            }
            PipelineAction::Toggle(index) if index < passes.len() => passes[index].off ^= true,
            PipelineAction::ToggleMember(index, name) if index < passes.len() => {
                toggle_member(&mut passes[index], &name)
            }
            PipelineAction::Parameter(index, value) if index < passes.len() => passes[index].parameter = value,
            PipelineAction::Abi(abi) => shell.query.abi = abi,
            PipelineAction::PinVersion(llvm) => shell.query.llvm = llvm,
            PipelineAction::SetCatalogue(catalogue) => return self.catalogue = Rc::new(catalogue),
            action => return navigate_steps(action, shell),
        }
        shell.query.stage.take_if(|_| !keeps_steps);
        shell.mark_modified();
    }

    fn handle_event(&mut self, event: &Event, Shell { query, view, .. }: &mut Shell) {
        // LLVM runs other passes on another function, so a step's number means something else there.
        if let Event::ViewUpdated { previous, .. } = event
            && previous.summary.function != view.summary.function
            && matches!(query.pick, Some(Pick::Caret(_) | Pick::SourceLine(_)))
            && previous.steps.iter().any(|step| step.is_llvm)
        {
            query.stage = None;
        }
        if let Event::SettingsLoaded(settings) = event {
            let playground = &settings.playground;
            (query.passes, query.function) = (playground.passes.clone(), playground.function.clone());
            (query.abi, query.llvm, query.stage) = (playground.abi, playground.llvm, playground.stage);
        }
    }
}

/// Adds `no-NAME` to the parameters of `pipeline`, or removes it.
fn toggle_member(pipeline: &mut Pass, name: &str) {
    let (spelling, switch) = (pipeline.spelling(), format!("no-{name}"));
    let (head, parameters) = spelling.trim_end_matches('>').split_once('<').unwrap_or((&spelling, "O2"));
    let mut parameters: Vec<_> = parameters.split(';').collect();
    if parameters.extract_if(.., |parameter| *parameter == switch).count() == 0 {
        parameters.push(&switch);
    }
    (pipeline.name, pipeline.parameter) = (head.to_owned(), parameters.join(";"));
}

/// Handles the actions that change what is on screen, but not the work.
fn navigate_steps(action: PipelineAction, shell: &mut Shell) {
    let count = shell.view.steps.len() as u32;
    match action {
        PipelineAction::Step(0) => compare_steps(shell, None),
        PipelineAction::Step(step) => compare_steps(shell, Some(StepRange { before: step - 1, after: step })),
        PipelineAction::StepBy(delta) => {
            let from = shell.query.stage.map_or(0, |stage| stage.after);
            let onward = std::iter::successors(Some(from), |step| step.checked_add_signed(delta)).skip(1);
            // Most of LLVM's passes do nothing.
            let is_idle = |index: u32| {
                let step = &shell.view.steps[index as usize];
                (shell.view.summary.log || step.is_llvm) && step.state == StepState::Unchanged && !step.has_remarks
            };
            if let Some(step) = onward.take_while(|&step| step < count).find(|&step| !is_idle(step)) {
                navigate_steps(PipelineAction::Step(step), shell);
            }
        }
        PipelineAction::Compare(stage) => compare_steps(shell, Some(stage)),
        PipelineAction::Adopt(step) => {
            shell.send_request(Request::Export(Export::Module(step)), move |response| match response {
                Response::Text(text) => Some(DocumentAction::Adopt(step, text).into()),
                _ => None,
            })
        }
        PipelineAction::Function(name) => {
            shell.query.function = Some(name);
            shell.query.pick = None;
            shell.send.emit(EditorAction::ScrollToFunction);
            shell.refresh_view();
            if shell.view.summary.log || shell.view.steps.iter().any(|step| step.is_llvm) {
                shell.query.stage = None;
            }
            shell.mark_view_modified();
        }
        // An index that the pipeline no longer has.
        _ => {}
    }
}

fn compare_steps(shell: &mut Shell, stage: Option<StepRange>) {
    shell.query.stage = stage;
    // The caret means nothing at a later step, but what it selected does.
    if let (Some(Pick::Caret(_)), Some(key)) = (shell.query.pick, shell.view.selection.key) {
        shell.query.pick = Some(Pick::Key(key));
    }
    shell.mark_view_modified();
}

/// Inserts the passes of `old` that are switched off into `new`, each after the pass that it followed. If `new` adds the
/// same pass at that index, that takes its place.
fn merge_disabled_passes(old: &[Pass], mut new: Vec<Pass>) -> Vec<Pass> {
    let count_enabled = |passes: &[Pass], name: &str| passes.iter().filter(|it| !it.off && it.name == name).count();
    // The passes of `new` before this index correspond to those of `old` that have been visited.
    let mut cursor = 0;
    for pass in old {
        let is_added = |next: &&Pass| count_enabled(&new, &next.name) > count_enabled(old, &next.name);
        let added = new.get(cursor).filter(is_added);
        if pass.off {
            if added.is_none_or(|added| added.name != pass.name) {
                new.insert(cursor, pass.clone());
            }
            cursor += 1;
        } else {
            // A pass that is gone may have been replaced by a new one.
            let offset = new[cursor..].iter().position(|it| it.name == pass.name);
            let is_replaced = added.is_some_and(|added| old.iter().all(|it| it.name != added.name));
            cursor += offset.map_or(usize::from(is_replaced), |offset| offset + 1);
        }
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A `!` marks a pass that is switched off.
    fn parse_pipeline(text: &str) -> Vec<Pass> {
        let parse = |word: &str| Pass { off: word.starts_with('!'), ..Pass::named(word.trim_start_matches('!')) };
        text.split_whitespace().map(parse).collect()
    }

    #[test]
    fn a_member_of_a_pipeline_is_switched_off_and_on() {
        let mut pipeline = Pass::named("default<O2>");
        for (name, expected) in [("gvn", "O2;no-gvn"), ("licm", "O2;no-gvn;no-licm"), ("gvn", "O2;no-licm")] {
            toggle_member(&mut pipeline, name);
            assert_eq!(pipeline.spelling(), format!("default<{expected}>"));
        }
    }

    #[test]
    fn editing_the_enabled_passes_keeps_the_disabled_ones() {
        for (old, edited, expected) in [
            ("a !b c", "a c", "a !b c"),
            ("a !b c", "x a c y", "x a !b c y"),
            ("a !b c", "x c", "x !b c"),
            ("a !b c", "c", "!b c"),
            ("a !b c", "c a", "c a !b"),
            ("a !b c", "a b c", "a b c"),
            ("!a b !c !d", "", "!a !c !d"),
            ("a c !b", "b", "b"),
            ("!a a", "a", "!a a"),
            ("a !b a !c", "a a x", "a !b a !c x"),
        ] {
            let merged = merge_disabled_passes(&parse_pipeline(old), parse_pipeline(edited));
            assert_eq!(merged, parse_pipeline(expected), "`{old}` edited to `{edited}`");
        }
    }
}
