//! The menu of presets, and the `opt` command that matches the pipeline.

use phiddle_protocol::{Catalogue, Pass, Preset};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::state::PipelineAction;
use crate::message::Sender;
use crate::widgets::{Icon, Menu};

/// The menu. A preset takes the place of `passes`.
pub fn presets(catalogue: &Catalogue, passes: &[Pass], send: &Sender) -> Html {
    let row = |preset: &Preset| {
        let listed = || preset.passes.iter().map(Pass::spelling).collect::<Vec<_>>().join(",");
        let (command, chosen) = (catalogue.opt_command(&preset.passes).unwrap_or_else(listed), preset.passes.clone());
        html! {
            <button class="item" data-closes="" onclick={send.on(move || PipelineAction::Set(chosen.clone()))}>
                <span class="words">
                    <span class="title">{&preset.title}</span>
                    <span class="detail">{&preset.summary}</span>
                    <code class="detail">{command}</code>
                </span>
                if preset.passes == passes { {Icon::Check.html()} }
            </button>
        }
    };
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <div class="presets">
            <Menu label="Presets" class="quiet" face={html! { <>{"Presets"}{Icon::Chevron.html()}</> }}>
                {for catalogue.presets.iter().map(row)}
                if let Some(command) = catalogue.opt_command(passes) {
                    <label class="parameter ruled">
                        {"Your pipeline, as a command for LLVM"}
                        <input readonly=true value={command} onfocus={select} />
                    </label>
                }
            </Menu>
        </div>
    }
}
