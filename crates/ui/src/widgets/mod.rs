//! Components and helpers that several features use. They have no application state.

mod icon;
mod menu;
mod picker;
mod select;

use std::ops::Deref;
use std::rc::Rc;

use yew::prelude::*;

pub use self::icon::{Icon, icon_button};
pub use self::menu::{Menu, item};
pub use self::picker::{Choice, Picker, render_long_name};
pub use self::select::Select;

/// A part of the view as a property. It is compared by address, since the core sends only parts that changed.
pub struct Part<T> {
    shared: Rc<T>,
}

impl<T> Part<T> {
    /// Shares a part.
    pub fn of(part: &Rc<T>) -> Self {
        Self { shared: part.clone() }
    }
}

impl<T> Clone for Part<T> {
    fn clone(&self) -> Self {
        Self::of(&self.shared)
    }
}

impl<T> PartialEq for Part<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shared, &other.shared)
    }
}

impl<T> Deref for Part<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.shared
    }
}

/// Text in which what stands between backticks is code.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            part.into()
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// A count with its noun, such as "1 error" or "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A row of buttons of which one is pressed. `onselect` gets the index of a title.
pub fn render_switch(
    label: &'static str,
    titles: &[&'static str],
    pressed_index: usize,
    onselect: Callback<usize>,
) -> Html {
    html! {
        <div class="switch" role="group" aria-label={label}>
            for (index, &title) in titles.iter().enumerate() {
                <button aria-pressed={(index == pressed_index).to_string()} onclick={onselect.reform(move |_| index)}>{title}</button>
            }
        </div>
    }
}

/// A labelled checkbox in a menu.
pub fn render_checkbox(label: &'static str, is_checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="item"><input type="checkbox" checked={is_checked} {onchange} />{label}</label> }
}
