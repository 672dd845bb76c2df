//! The menu that adds a pass.

use phiddle_protocol::{Catalogue, Pass, PassInfo, Request, Response};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::state::PipelineAction;
use crate::dom;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::{Choice, Part, Picker, prose};

#[derive(Properties, PartialEq)]
pub struct AddProps {
    pub send: Sender,
    pub catalogue: Part<Catalogue>,
    pub passes: Vec<Pass>,
}

/// Search for a pass, or type a whole pipeline as `opt` takes it.
#[component]
pub fn AddPass(props: &AddProps) -> Html {
    let refusal = use_state(|| None::<String>);
    // A click on it closes the menu.
    let closer = use_node_ref();
    let parse = |then: fn(Vec<Pass>) -> PipelineAction, closer: NodeRef| {
        let (send, refusal) = (props.send.clone(), refusal.setter());
        props.send.with(move |text: String| {
            let (send, refusal, closer) = (send.clone(), refusal.clone(), closer.clone());
            let reply = move |answer| match answer {
                Response::Passes(passes) => {
                    refusal.set(None);
                    send.emit(then(passes));
                    closer.cast::<HtmlElement>().iter().for_each(HtmlElement::click);
                }
                Response::Error(why) => refusal.set(Some(why)),
                _ => {}
            };
            ShellAction::Request(Request::ParsePasses(text), reply.into())
        })
    };
    let choice = |info: &PassInfo| Choice {
        title: info.name.clone(),
        detail: info.summary.replace('`', ""),
        group: info.group.clone(),
        ..Choice::default()
    };
    let catalogue = props.catalogue.clone();
    let spelled: Vec<String> = props.passes.iter().filter(|pass| !pass.off).map(Pass::spelling).collect();
    html! {
        <>
            <Picker
                label="Search passes"
                choices={props.catalogue.passes.iter().map(choice).collect::<Vec<_>>()}
                onpick={props.send.with(move |index: usize| PipelineAction::Add(vec![Pass::named(&catalogue.passes[index].name)]))}
                onother={parse(PipelineAction::Add, closer.clone())}
                empty="No pass matches. Enter adds a list, such as a,b."
            />
            <label class="parameter ruled">
                {"The whole pipeline, as opt takes it"}
                <input
                    spellcheck="false"
                    autocapitalize="off"
                    value={format!("-passes={}", spelled.join(","))}
                    onchange={parse(PipelineAction::SetEnabled, NodeRef::default()).reform(|event: Event| dom::value(&event))}
                />
            </label>
            <span ref={closer} data-closes="" hidden=true />
            if let Some(why) = &*refusal { <p class="hint refusal" role="alert">{prose(why)}</p> }
        </>
    }
}
