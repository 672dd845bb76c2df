//! A border between panes, moved by pointer or arrow keys.

use web_sys::Element;
use yew::prelude::*;

use crate::message::Sender;
use crate::shell::{ScreenAction, Split};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub split: Split,
    /// Where it is, as a fraction of its container.
    pub at: f32,
    pub is_vertical: bool,
    pub send: Sender,
}

#[component]
pub fn Splitter(props: &Props) -> Html {
    let Props { split, at, is_vertical, .. } = *props;
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        // Without capture there is no drag, and the keys still work.
        let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = {
        let send = props.send.clone();
        move |event: PointerEvent| {
            let border = event.target_unchecked_into::<Element>();
            let Some(parent) = border.parent_element().filter(|_| border.has_pointer_capture(event.pointer_id()))
            else {
                return;
            };
            let area = parent.get_bounding_client_rect();
            let fraction = match is_vertical {
                true => (f64::from(event.client_x()) - area.left()) / area.width(),
                false => (f64::from(event.client_y()) - area.top()) / area.height(),
            };
            send.emit(ScreenAction::Drag(split, fraction as f32));
        }
    };
    let onkeydown = {
        let send = props.send.clone();
        move |event: KeyboardEvent| match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => send.emit(ScreenAction::Drag(split, at - 0.04)),
            "ArrowRight" | "ArrowDown" => send.emit(ScreenAction::Drag(split, at + 0.04)),
            _ => {}
        }
    };
    html! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label={["Between the texts", "Between the graphs", "Between text and graphs", "Above the details", "Beside the source"][split as usize]}
            aria-orientation={if is_vertical { "vertical" } else { "horizontal" }}
            aria-valuenow={((at * 100.0) as u32).to_string()}
            {onpointerdown}
            {onpointermove}
            {onkeydown}
        />
    }
}
