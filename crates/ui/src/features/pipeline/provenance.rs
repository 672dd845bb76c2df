//! Links from the selected instruction to the steps that created and removed it.

use yew::prelude::*;

use super::state::PipelineAction;
use crate::shell::Shell;

pub fn render_provenance(Shell { view, send, .. }: &Shell) -> Html {
    let render_link = |(verb, step): (&str, Option<u32>)| {
        let (index, name) = (step?, &view.steps.get(step? as usize)?.name);
        Some(html! {
            <button class="text" onclick={send.on(move || PipelineAction::Step(index))}>{format!("{verb} by {index}. {name}")}</button>
        })
    };
    let steps = [("Created", view.selection.creating_step), ("Removed", view.selection.removing_step)];
    html! { <span class="provenance" data-testid="provenance">{for steps.into_iter().filter_map(render_link)}</span> }
}
