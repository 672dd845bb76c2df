//! A native `select` whose value follows its property, and which keeps the focus while that changes.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: AttrValue,
    #[prop_or_default]
    pub class: Classes,
    /// The value and the title of each option.
    pub options: Vec<(String, String)>,
    pub selected_index: usize,
    /// Gets the index of the option that the user chose.
    pub onselect: Callback<usize>,
}

#[component]
pub fn Select(props: &Props) -> Html {
    let element = use_node_ref();
    // Once the user has changed a `select`, it ignores its options' `selected` attributes.
    use_effect_with((element.clone(), props.selected_index, props.options.len()), |(element, index, _)| {
        element.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_selected_index(*index as i32));
    });
    let onchange = props
        .onselect
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize);
    html! {
        <select ref={element} class={props.class.clone()} aria-label={&props.label} {onchange}>
            for (value, title) in &props.options { <option value={value.clone()}>{title}</option> }
        </select>
    }
}
