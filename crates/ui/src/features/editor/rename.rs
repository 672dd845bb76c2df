//! The bar that asks for a new name.

use web_sys::Element;
use yew::prelude::*;

use super::action::{EditorAction, RenameState};
use crate::dom;
use crate::message::Sender;
use crate::widgets::prose;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub state: RenameState,
}

#[component]
pub fn RenameBar(props: &Props) -> Html {
    let bar = use_node_ref();
    use_effect_with((bar.clone(), props.state.offset), |(bar, _)| {
        bar.cast::<Element>().iter().for_each(|bar| dom::focus(bar, "input"))
    });
    let oninput = props.send.with(|_: InputEvent| EditorAction::SetRenameError(None));
    let send = props.send.clone();
    let onkeydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Enter" => send.emit(EditorAction::Rename(dom::value(&event))),
            "Escape" => send.emit(EditorAction::Renaming(None)),
            _ => return,
        }
        // The editor is about to get the keyboard, and must not get this key.
        event.prevent_default();
    };
    html! {
        <div class="rename" ref={bar}>
            <label>
                {"Rename "}<code>{&props.state.name}</code>{" to "}
                <input spellcheck="false" autocapitalize="off" {onkeydown} {oninput} />
            </label>
            if let Some(error) = &props.state.error { <p class="refusal" role="alert">{prose(error)}</p> }
        </div>
    }
}
