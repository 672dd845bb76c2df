//! A list to search and pick from, by keyboard or pointer.

use web_sys::Element;
use yew::prelude::*;

use super::icon::Icon;
use crate::dom;

/// A long list renders this many more rows each time that the user reaches its end.
const PAGE_SIZE: usize = 200;
/// How many characters at the end of a long name stay visible.
const NAME_TAIL_LENGTH: usize = 20;

/// A row of the list.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub title: String,
    /// A second line, which is searched too.
    pub detail: String,
    /// The heading that it stands under while nothing is typed. It is searched too.
    pub group: String,
    /// Plain text at the right.
    pub note: String,
    /// A word at the right, with its class.
    pub badge: Option<(&'static str, &'static str)>,
    pub current: bool,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: AttrValue,
    pub choices: Vec<Choice>,
    /// Gets the index of the choice.
    pub onpick: Callback<usize>,
    /// Gets what was typed, when Enter is pressed and no title contains it.
    #[prop_or_default]
    pub onother: Option<Callback<String>>,
    /// What to say when nothing matches.
    pub empty: AttrValue,
}

#[component]
pub fn Picker(props: &Props) -> Html {
    let (typed, cursor, list) = (use_state(String::new), use_state(|| None), use_node_ref());
    let found = search(&props.choices, &typed);
    let limit = use_state_eq(|| PAGE_SIZE);
    let is_current = |&index: &usize| typed.is_empty() && props.choices[index].current;
    // A match in a description alone is only a suggestion, if the text may mean something else.
    let is_title_match =
        |&index: &usize| props.choices[index].title.contains(typed.trim().to_ascii_lowercase().as_str());
    let first = (props.onother.is_none() || found.first().is_some_and(is_title_match)).then_some(0);
    let active: Option<usize> = cursor.or_else(|| found.iter().take(10 * PAGE_SIZE).position(is_current)).or(first);
    let shown = found.len().min((*limit).max(active.unwrap_or(0) + PAGE_SIZE / 2));
    let onscroll = {
        let limit = limit.setter();
        move |event: Event| {
            let list = event.target_unchecked_into::<Element>();
            if list.scroll_top() + 2 * list.client_height() >= list.scroll_height() {
                limit.set(shown + PAGE_SIZE);
            }
        }
    };

    use_effect_with(active, {
        let list = list.clone();
        move |_| {
            let Some(list) = list.cast::<Element>() else { return };
            if let Some(row) = dom::find(&list, "[aria-selected=true]") {
                let lowest = row.offset_top() + row.offset_height() - list.client_height();
                list.set_scroll_top(list.scroll_top().max(lowest).min(row.offset_top()));
            }
        }
    });
    // Enter waits for the list to be drawn, which may lag behind a fast typist, or be still to come from the core.
    let entered = use_state(|| 0u32);
    use_effect_with((*entered, props.choices.len()), {
        let (list, typed, onother) = (list.clone(), typed.clone(), props.onother.clone());
        move |&(presses, _)| match list.cast::<Element>().and_then(|list| dom::find(&list, "[aria-selected=true]")) {
            _ if presses == 0 => {}
            Some(row) => row.click(),
            None => onother.iter().for_each(|onother| onother.emit((*typed).clone())),
        }
    });
    let oninput = {
        let (typed, cursor, entered) = (typed.clone(), cursor.clone(), entered.clone());
        move |event: InputEvent| {
            typed.set(dom::value(&event));
            cursor.set(None);
            entered.set(0);
        }
    };
    let onkeydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowDown" if shown > 0 => cursor.set(Some(active.map_or(0, |index| (index + 1) % shown))),
            "ArrowUp" if shown > 0 => cursor.set(Some((active.unwrap_or(0) + shown - 1) % shown)),
            "Enter" => entered.set(*entered + 1),
            _ => return,
        }
        event.prevent_default();
    };
    let row = |(position, &index): (usize, &usize)| {
        let choice = &props.choices[index];
        let is_first =
            typed.trim().is_empty() && props.choices[..index].last().map_or("", |it| &it.group) != choice.group;
        let heading = html! { if is_first { <li class="group" aria-hidden="true">{&choice.group}</li> } };
        let row = html! {
            <li
                id={format!("choice-{position}")}
                class="item"
                role="option"
                aria-selected={(Some(position) == active).to_string()}
                data-closes=""
                onclick={props.onpick.reform(move |_| index)}
            >
                <span class="words">
                    <span class="title">{render_long_name(&choice.title)}</span>
                    if !choice.detail.is_empty() { <span class="detail">{&choice.detail}</span> }
                </span>
                if let Some((word, class)) = choice.badge { <span class={classes!("badge", class)}>{word}</span> }
                if !choice.note.is_empty() { <span class="note">{&choice.note}</span> }
                if choice.current { {Icon::Check.html()} }
            </li>
        };
        [heading, row]
    };
    html! {
        <div class="picker">
            <input
                role="combobox"
                aria-label={&props.label}
                aria-expanded="true"
                aria-controls="choices"
                aria-activedescendant={active.filter(|_| shown > 0).map(|index| format!("choice-{index}"))}
                placeholder={&props.label}
                spellcheck="false"
                autocapitalize="off"
                {oninput}
                {onkeydown}
            />
            <ul id="choices" role="listbox" aria-label="Matches" tabindex="-1" ref={list} {onscroll} hidden={shown == 0}>
                {for found[..shown].iter().enumerate().flat_map(row)}
            </ul>
            if shown == 0 {
                <p class="hint">{&props.empty}</p>
            } else if found.len() > shown {
                <p class="hint">{format!("{} more. Scroll on, or type to narrow the list.", found.len() - shown)}</p>
            }
        </div>
    }
}

/// Renders `name` so that it is cut in the middle if it does not fit. Overloads and instances differ at their ends.
pub fn render_long_name(name: &str) -> Html {
    match name.char_indices().rev().nth(NAME_TAIL_LENGTH - 1).filter(|&(index, _)| index > NAME_TAIL_LENGTH / 2) {
        Some((index, _)) => html! {
            <span class="long-name" title={name.to_owned()}><span>{&name[..index]}</span><span>{&name[index..]}</span></span>
        },
        None => name.into(),
    }
}

/// The choices that hold every typed word. Titles that equal or start with the text come first.
fn search(choices: &[Choice], typed: &str) -> Vec<usize> {
    let typed = typed.trim().trim_start_matches('@').to_ascii_lowercase();
    let mut ranks: [Vec<usize>; 3] = Default::default();
    for (index, choice) in choices.iter().enumerate() {
        let title = choice.title.to_ascii_lowercase();
        let all =
            [&title, &choice.detail, &choice.group, choice.badge.unwrap_or_default().0].join(" ").to_ascii_lowercase();
        if typed.split_whitespace().all(|word| all.contains(word)) {
            ranks[usize::from(title != typed) + usize::from(!title.starts_with(&typed))].push(index);
        }
    }
    ranks.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_beats_a_prefix_and_a_prefix_beats_the_rest() {
        let choices = ["luaX_llex", "llex_more", "other", "llex"]
            .map(|title| Choice { title: title.to_owned(), ..Choice::default() });
        assert_eq!(search(&choices, "@LLEX"), [3, 1, 0]);
        assert_eq!(search(&choices, ""), [0, 1, 2, 3]);
    }
}
