//! The title bar around a lesson or the exercise form.

use yew::prelude::*;

use super::action::LessonAction;
use crate::message::Sender;
use crate::widgets::{Icon, icon_button};

#[derive(Properties, PartialEq)]
pub struct FrameProps {
    pub send: Sender,
    pub title: String,
    pub children: Html,
}

#[component]
pub fn Frame(props: &FrameProps) -> Html {
    let shut = use_state(|| false);
    let is_shut = *shut;
    let (icon, label) = if is_shut { (Icon::Unfold, "Unfold the lesson") } else { (Icon::Fold, "Fold the lesson") };
    html! {
        <section class={classes!("lesson", is_shut.then_some("shut"))} aria-label="Lesson" data-testid="lesson">
            <div class="bar">
                <h2 class="gap">{&props.title}</h2>
                {icon_button(icon, label, None, (move |_| shut.set(!is_shut)).into())}
                {icon_button(Icon::Close, "Close the lesson", None, props.send.on(|| LessonAction::Close))}
            </div>
            {props.children.clone()}
        </section>
    }
}
