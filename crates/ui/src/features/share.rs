//! The panel that makes a link, and hands it over: on the clipboard, in the address bar, as a QR code or as a frame.

use phiddle_protocol::{FIREFOX_MAX_URL_LENGTH, Request, Response};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::check::CheckAction;
use super::documents::DocumentAction;
use super::export::ExportAction;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::Icon;
use crate::{embed, files};

/// Chat programs and mail clients often cut links that are longer than this.
const COMFORTABLE_LENGTH: usize = 8000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
}

/// A way to hand the link over, besides copying it.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Code,
    Frame,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let fragment = use_state(|| None::<Result<String, String>>);
    let (copied, way, is_read_only) = (use_state(|| Some(String::new())), use_state(|| None), use_state(|| false));
    let copy = {
        let copied = copied.setter();
        Callback::from(move |text: String| {
            let copied = copied.clone();
            spawn_local(async move { copied.set(files::copy(&text).await.then_some(text)) });
        })
    };
    let (is_cut, is_step_only) = (use_state(|| false), use_state(|| false));
    use_effect_with((*is_cut, *is_step_only), {
        let (made, copy, send) = (fragment.setter(), copy.clone(), props.send.clone());
        move |&(is_cut, is_step_only)| {
            let sender = send.clone();
            let reply = move |answer| match answer {
                Response::Text(fragment) => {
                    // A reload may open what the address bar holds, so that is never the cut text.
                    if !is_cut && !is_step_only {
                        sender.emit(DocumentAction::Shared(fragment.clone()));
                    }
                    copy.emit(link(&fragment));
                    made.set(Some(Ok(fragment)));
                }
                Response::Error(why) => made.set(Some(Err(why))),
                _ => made.set(Some(Err("The core is not running, so it cannot make a link.".to_owned()))),
            };
            let request = if is_step_only { Request::ShareSteps } else { Request::Share { is_cut } };
            send.emit(ShellAction::Request(request, reply.into()));
        }
    });
    let field = |label: &'static str, testid: &'static str, text: String| {
        let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
        let is_copied = copied.as_ref() == Some(&text);
        html! {
            <div class="link">
                <input readonly=true aria-label={label} data-testid={testid} value={text.clone()} onfocus={select} />
                <button class="button" onclick={copy.reform(move |_| text.clone())}>
                    if is_copied { {Icon::Check.html()}{"Copied"} } else { {Icon::Copy.html()}{"Copy"} }
                </button>
            </div>
        }
    };
    let offer = |label: &'static str, offered: Way| {
        let (way, is_shown) = (way.setter(), *way == Some(offered));
        let onclick = move |_| way.set((!is_shown).then_some(offered));
        html! { <button class="button" aria-pressed={is_shown.to_string()} {onclick}>{label}</button> }
    };
    let save = html! {
        <button class="button" onclick={props.send.on(|| ExportAction::Module(0))}>{"Save as a file"}</button>
    };
    let body = match &*fragment {
        None => html! { <p class="hint">{"Making the link…"}</p> },
        Some(Err(why)) => html! { <><p role="alert">{why}</p>{save}</> },
        Some(Ok(fragment)) => {
            let url = link(fragment);
            let is_long = url.len() > COMFORTABLE_LENGTH;
            html! {
                <>
                    {field("Link", "link", url.clone())}
                    if copied.is_none() { <p class="refusal" role="alert">{"The browser did not allow copying. Select the field, and copy it yourself."}</p> }
                    <p class="hint">
                        {format!("The text and the passes are in the link itself ({} characters). No server sees them.", url.len())}
                        if is_long { {" Some chat programs cut a link this long."} }
                    </p>
                    if url.len() > FIREFOX_MAX_URL_LENGTH {
                        <p role="alert">{"Firefox opens no link of over 1,048,576 characters. Share one function, or a file."}</p>
                    }
                    <div class="link">{offer("QR code", Way::Code)}{offer("Embed", Way::Frame)}if is_long { {save} }</div>
                    if *way == Some(Way::Code) { <QrCode send={props.send.clone()} url={url.clone()} /> }
                    if *way == Some(Way::Frame) {
                        {field("HTML", "snippet", embed::snippet(fragment, *is_read_only))}
                        {switch("Read-only", is_read_only)}
                    }
                </>
            }
        }
    };
    html! {
        <div class="share">
            {body}
            {switch("Only the function on screen, with what it needs", is_cut)}
            {switch("Only the two compared steps, which open without LLVM", is_step_only)}
            <button class="button" data-closes="" onclick={props.send.on(|| CheckAction::CopyBugReport)}>{"Copy as bug report"}</button>
        </div>
    }
}

fn switch(label: &'static str, is_on: UseStateHandle<bool>) -> Html {
    html! { <label><input type="checkbox" checked={*is_on} onchange={move |_| is_on.set(!*is_on)} />{label}</label> }
}

fn link(fragment: &str) -> String {
    format!("{}#{fragment}", embed::site())
}

#[derive(Properties, PartialEq)]
struct QrProps {
    send: Sender,
    url: String,
}

#[component]
fn QrCode(props: &QrProps) -> Html {
    let picture = use_state(Html::default);
    use_effect_with(props.url.clone(), {
        let (picture, send) = (picture.setter(), props.send.clone());
        move |url: &String| {
            let reply = move |answer| match answer {
                Response::Text(svg) => {
                    picture.set(html! { <Enlargeable>{Html::from_html_unchecked(svg.into())}</Enlargeable> })
                }
                Response::Error(why) => picture.set(html! { <p role="alert">{why}</p> }),
                _ => {}
            };
            send.emit(ShellAction::Request(Request::DrawQrCode(url.clone()), reply.into()));
        }
    });
    html! { <div>{(*picture).clone()}</div> }
}

/// A picture that a click enlarges to fill the window, and a second click restores.
#[component]
fn Enlargeable(props: &html::ChildrenProps) -> Html {
    let is_enlarged = use_state(|| false);
    let is_pressed = is_enlarged.to_string();
    html! {
        <button class="enlargeable" aria-pressed={is_pressed} onclick={move |_| is_enlarged.set(!*is_enlarged)}>
            {props.children.clone()}
            <span>{"Fill the screen"}</span>
        </button>
    }
}
