//! The menu that chooses the step that a side shows.

use phiddle_protocol::{Side, StepRange};
use yew::prelude::*;

use super::state::PipelineAction;
use crate::shell::Shell;
use crate::widgets::Select;

pub fn render_step_select(side: Side, Shell { view, send, screen, .. }: &Shell) -> Html {
    let range = view.summary.stage;
    let onselect = send.with(move |index: usize| {
        let step = index as u32;
        PipelineAction::Compare(match side {
            Side::Before => StepRange { before: step, after: range.after.max(step) },
            Side::After => StepRange { before: range.before.min(step), after: step },
        })
    });
    let names = view.steps.iter().map(|step| &step.name).enumerate();
    let options: Vec<_> = names
        .map(|(index, name)| (index.to_string(), if index == 0 { name.clone() } else { format!("{index}. {name}") }))
        .collect();
    html! {
        <span class="step-select" hidden={!screen.has_after}>
            <Select
                label={["Step before", "Step after"][side as usize]}
                {options}
                selected_index={[range.before, range.after][side as usize] as usize}
                {onselect}
            />
        </span>
    }
}
