//! The ways to a lesson: the menu, and the button at the end of the one before.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::action::LessonAction;
use super::catalogue::{self, Entry};
use crate::message::Sender;
use crate::storage::Progress;
use crate::widgets::{Icon, item};

/// The list of lessons, or what to say in its place.
#[hook]
fn use_list() -> Result<Rc<Vec<Entry>>, &'static str> {
    let list = use_state(|| Err("Fetching the lessons…"));
    let setter = list.setter();
    use_effect_with((), move |()| {
        spawn_local(async move {
            setter
                .set(catalogue::list().await.map(Rc::new).ok_or("The lessons could not be fetched. Are you offline?"));
        });
    });
    (*list).clone()
}

fn choose(send: &Sender, entry: &Entry) -> Callback<MouseEvent> {
    let name = entry.name.clone();
    send.on(move || LessonAction::Choose(name.clone()))
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
}

#[component]
pub fn LessonList(props: &Props) -> Html {
    let row = |(number, entry): (u32, &Entry)| {
        let progress = Progress::load(&entry.name);
        html! {
            <button class="item" data-closes="" onclick={choose(&props.send, entry)}>
                <span class="words"><span class="title">{format!("{number}. {}", entry.title)}</span></span>
                if progress.done {
                    <span class="valid progress">{Icon::Check.html()}{"done"}</span>
                } else if progress.step > 0 {
                    <span class="note progress">{format!("at step {}", progress.step + 1)}</span>
                }
            </button>
        }
    };
    let rows = match use_list() {
        Ok(list) => (1..).zip(list.iter()).map(row).collect(),
        Err(words) => html! { <p class="hint">{words}</p> },
    };
    html! {
        <div class="lessons" tabindex="-1">
            <div>{rows}</div>
            <p class="heading">{"For teachers"}</p>
            {item("Write an exercise…", true, props.send.on(|| LessonAction::Write))}
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct NextProps {
    pub send: Sender,
    pub after: String,
}

#[component]
pub fn NextLesson(props: &NextProps) -> Html {
    let list = use_list().unwrap_or_default();
    let next = list.iter().skip_while(|entry| entry.name != props.after).nth(1);
    html! {
        if let Some(next) = next {
            <button class="button" title={next.title.clone()} onclick={choose(&props.send, next)}>{"Next lesson"}</button>
        }
    }
}
