//! A button that opens a panel beneath it.
//!
//! The panel closes on Escape, when the pointer or the focus goes elsewhere, and on a click on anything inside that
//! has `data-closes`. Components inside it exist only while it is open.

use gloo::events::EventListener;
use gloo::utils::{document, document_element};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, Node};
use yew::prelude::*;

use crate::dom;

const MARGIN: f64 = 8.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The accessible name of the button and the panel.
    pub label: AttrValue,
    /// What the button shows.
    pub face: Html,
    pub class: Classes,
    #[prop_or_default]
    pub testid: Option<AttrValue>,
    pub children: Html,
}

#[component]
pub fn Menu(props: &Props) -> Html {
    let (open, root) = (use_state_eq(|| false), use_node_ref());
    use_effect_with(*open, {
        let (open, root) = (open.clone(), root.clone());
        move |&is_open| {
            let listeners = root.cast::<Element>().filter(|_| is_open).map(|root| {
                place(&root);
                dom::focus(&root, ".popover :is(input, button:enabled, [tabindex])");
                ["pointerdown", "focusin"].map(|name| {
                    let (open, root) = (open.clone(), root.clone());
                    EventListener::new(&document(), name, move |event| {
                        open.set(root.contains(event.target().and_then(|to| to.dyn_into::<Node>().ok()).as_ref()));
                    })
                })
            });
            move || drop(listeners)
        }
    });
    let close = {
        let (open, root) = (open.clone(), root.clone());
        Callback::from(move |()| {
            root.cast::<Element>().inspect(|root| dom::focus(root, "button"));
            open.set(false);
        })
    };
    let is_open = *open;
    let onkeydown = {
        let (close, root) = (close.clone(), root.clone());
        move |event: KeyboardEvent| match event.key().as_str() {
            _ if !is_open || event.default_prevented() => {}
            "Escape" => {
                // Elsewhere, Escape clears the selection.
                event.stop_propagation();
                close.emit(());
            }
            "ArrowDown" => _ = move_focus(&root, &event, 1),
            "ArrowUp" => _ = move_focus(&root, &event, -1),
            _ => {}
        }
    };
    let onclick = close.filter_reform(|event: MouseEvent| dom::closest(&event, "[data-closes]").map(drop));
    html! {
        <div class="menu" ref={root} {onkeydown}>
            <button
                class={props.class.clone()}
                title={&props.label}
                aria-label={&props.label}
                aria-haspopup="dialog"
                aria-expanded={is_open.to_string()}
                data-testid={props.testid.clone()}
                onclick={move |_| open.set(!is_open)}
            >
                {props.face.clone()}
            </button>
            if is_open {
                <div class="popover" role="dialog" aria-label={&props.label} onclick={move |event| _ = onclick.emit(event)}>
                    {props.children.clone()}
                </div>
            }
        </div>
    }
}

/// Moves the focus by `offset` among the panel's items, unless it is on a control that uses the arrow keys.
fn move_focus(root: &NodeRef, event: &KeyboardEvent, offset: i32) -> Option<()> {
    if dom::closest(event, "select, textarea, dl, [role=combobox]").is_some() {
        return None;
    }
    let items = root.cast::<Element>()?.query_selector_all(".popover :is(button:enabled, input, a)").ok()?;
    let (count, focused) = (items.length() as i32, document().active_element().map(Node::from));
    let index = (0..count).find(|&index| items.get(index as u32) == focused).map_or(0, |index| index + offset);
    event.prevent_default();
    items.get(index.checked_rem_euclid(count)? as u32)?.unchecked_into::<HtmlElement>().focus().ok()
}

/// Puts the panel under its button and inside the window. It is fixed, so that no scrolling bar can clip it.
fn place(root: &Element) {
    let Some(panel) = dom::find(root, ".popover") else { return };
    let (button, page) = (root.get_bounding_client_rect(), document_element());
    let (width, height) = (f64::from(page.client_width()), f64::from(page.client_height()));
    let left = button.left().min(width - f64::from(panel.offset_width()) - MARGIN).max(MARGIN);
    let style = if button.bottom() > height * 0.75 {
        format!("left:{left}px;bottom:{}px", height - button.top() + 4.0)
    } else {
        format!(
            "left:{left}px;top:{}px;max-height:{}px",
            button.bottom() + 4.0,
            height - button.bottom() - 2.0 * MARGIN
        )
    };
    // `style` is a valid name, so this cannot fail.
    let _ = panel.set_attribute("style", &style);
}

/// A row of a menu that does one thing and closes it.
pub fn item(title: impl Into<AttrValue>, enabled: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="item" data-closes="" disabled={!enabled} {onclick}>{title.into()}</button> }
}
