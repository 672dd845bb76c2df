//! The list of the passes' remarks.

use phiddle_protocol::{Remark, Step};
use yew::prelude::*;

use super::state::PipelineAction;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::{Icon, Part, prose};

/// More remarks than this are counted, not listed.
const REMARKS_SHOWN: usize = 400;

#[derive(Properties, PartialEq)]
pub struct RemarksProps {
    pub send: Sender,
    pub remarks: Part<Vec<Remark>>,
    pub steps: Part<Vec<Step>>,
    pub log: bool,
}

#[component]
pub fn Remarks(props: &RemarksProps) -> Html {
    let row = |remark: &Remark| {
        let (key, step, send) = (remark.key, remark.step, props.send.clone());
        // The instruction may be in neither end of a long pipeline.
        let goes_to_step = props.log || props.steps.get(step as usize).is_some_and(|step| step.is_llvm);
        let onclick = move |_| {
            if goes_to_step {
                send.emit(PipelineAction::Step(step));
            }
            send.emit(ShellAction::Select(key));
        };
        html! {
            <button class="remark" data-key={key.map(|key| key.to_string())} {onclick}>
                <span class={classes!(if remark.changed { "valid" } else { "note" })}>
                    {if remark.changed { Icon::Check } else { Icon::Note }.html()}
                </span>
                <span class="pass">{props.steps.get(remark.step as usize).map_or("", |step| &step.name)}</span>
                <span>{prose(&remark.message)}</span>
            </button>
        }
    };
    let hint = match props.remarks.len() {
        0 if props.log => Some("No remarks here. Add -Rpass=.* to clang, or -pass-remarks=.* to opt.".to_owned()),
        0 if props.steps.len() <= 1 => Some("Add a pass to see its remarks: what it did, and why.".to_owned()),
        0 => Some("These steps have no remarks on this function.".to_owned()),
        count if count > REMARKS_SHOWN => Some(format!("And {} more.", count - REMARKS_SHOWN)),
        _ => None,
    };
    html! {
        <>
            {for props.remarks.iter().take(REMARKS_SHOWN).map(row)}
            if let Some(hint) = hint { <p class="hint">{hint}</p> }
        </>
    }
}
