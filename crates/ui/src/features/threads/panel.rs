//! The Threads tab: the verdict on top, and under it a schedule in lanes, beside the memory at one of its steps.

use phiddle_protocol::RunStatus;
use phiddle_protocol::threads::{Interleaving, Search};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::state::ThreadsAction;
use crate::dom;
use crate::message::Sender;
use crate::shell::Shell;
use crate::widgets::{Icon, Part, icon_button, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub search: Part<Search>,
    pub shown: Part<Interleaving>,
}

fn badge(status: RunStatus) -> Html {
    let (class, icon) = match status {
        RunStatus::Finished => ("valid", Icon::Check),
        RunStatus::Failed => ("error", Icon::Error),
        RunStatus::Undecided | RunStatus::Paused => ("warning", Icon::Warning),
        RunStatus::Running => ("note", Icon::More),
    };
    html! { <span {class}>{icon.html()}</span> }
}

pub fn render_panel(Shell { send, view, .. }: &Shell) -> Html {
    html! { <ThreadsPanel send={send.clone()} search={Part::of(&view.search)} shown={Part::of(&view.interleaving)} /> }
}

#[component]
fn ThreadsPanel(Props { send, search, shown }: &Props) -> Html {
    if let Some(why) = &search.error {
        return html! { <p class="hint" role="status">{prose(why)}</p> };
    }
    let toggle = send.on(|| ThreadsAction::ToggleStopped);
    html! {
        <div class="threads">
            <div class="verdict">
                <p class="outcome" role="status" data-testid="verdict">
                    {badge(search.status)}
                    <span>
                        {prose(&search.summary)}
                        for caveat in &search.caveats { <span class="note">{" "}{prose(caveat)}</span> }
                    </span>
                </p>
                <span class="explored">{&search.progress}</span>
                if matches!(search.status, RunStatus::Running | RunStatus::Paused) {
                    <button class="button" onclick={toggle}>
                        {if search.status == RunStatus::Running { "Stop" } else { "Go on" }}
                    </button>
                } else if search.failing.as_ref().is_some_and(|failing| *failing != shown.moves) {
                    <button class="button" onclick={send.on(|| ThreadsAction::ShowFailure)}>
                        {"Show the failure"}
                    </button>
                }
            </div>
            if !shown.thread_functions.is_empty() { <Lanes send={send.clone()} shown={shown.clone()} /> }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct LanesProps {
    send: Sender,
    shown: Part<Interleaving>,
}

#[component]
fn Lanes(LanesProps { send, shown }: &LanesProps) -> Html {
    let (at, len, scroller) = (shown.at, shown.len, use_node_ref());
    use_effect_with((shown.moves.clone(), at), {
        let scroller = scroller.clone();
        move |_| _ = scroller.cast::<HtmlElement>().and_then(|scroller| reveal(&scroller, at == len))
    });
    let go = |to: u32| send.on(move || ThreadsAction::GoTo(to));
    let onkeydown = send.0.filter_reform(move |event: KeyboardEvent| {
        let to = match &*event.key() {
            "ArrowUp" => at.saturating_sub(1),
            "ArrowDown" => at + 1,
            _ => return None,
        };
        event.prevent_default();
        Some(ThreadsAction::GoTo(to).into())
    });
    let step = |&(number, thread, ref words): &(u32, u8, String)| {
        html! {
            <div key={number} class={classes!("turn", (number > at).then_some("later"))}>
                <span class="number">{number}</span>
                <button style={format!("grid-column: {}", thread + 2)}
                    aria-current={(number == at).then_some("step")}
                    aria-label={format!("Step {number}: thread {thread} {}", words.replace('`', ""))} onclick={go(number)}>
                    {prose(words)}
                </button>
            </div>
        }
    };
    let offer = |(thread, words, next): &(u8, String, Option<String>)| match next.clone() {
        Some(next) => html! {
            <button aria-label={format!("Next: thread {thread} {}", words.replace('`', ""))}
                onclick={send.on(move || ThreadsAction::Move(next.clone()))}>
                {prose(words)}
            </button>
        },
        None => html! { <span>{prose(words)}</span> },
    };
    let ending = shown.ending.as_ref().filter(|_| shown.steps.last().map_or(0, |last| last.0) == len);
    let table = |title: String, rows: &[(String, String)]| {
        html! {
            if !rows.is_empty() {
                <h3>{title}</h3>
                <dl>for (name, content) in rows { <div><dt>{name}</dt><dd>{content}</dd></div> }</dl>
            }
        }
    };
    html! {
        <div class="schedule">
            <div class="lanes" ref={scroller} style={format!("--lanes: {}", shown.thread_functions.len())}
                tabindex="0" role="group" aria-label="The schedule. Up and Down step through it" data-testid="lanes"
                onkeydown={move |event| _ = onkeydown.emit(event)}>
                <div class="turn heads">
                    <span />
                    for (thread, function) in shown.thread_functions.iter().enumerate() {
                        <span><b>{format!("Thread {thread} ")}</b><code>{format!("@{function}")}</code></span>
                    }
                </div>
                <div>{for shown.steps.iter().map(step)}</div>
                if let Some((status, words)) = ending {
                    <p class="outcome" data-testid="ending">{badge(*status)}<span>{prose(words)}</span></p>
                }
                if !shown.candidates.is_empty() {
                    <div class="turn offers">
                        <span class="number">{"Next"}</span>
                        for own in shown.candidates.chunk_by(|a, b| a.0 == b.0) {
                            <div key={own[0].0} style={format!("grid-column: {}", own[0].0 + 2)}>
                                {for own.iter().map(offer)}
                            </div>
                        }
                    </div>
                }
            </div>
            <div class="moment" tabindex="0" role="group" aria-label="The program at this step" data-testid="moment">
                <div class="controls">
                    {icon_button(Icon::Rewind, "To the start", None, go(0))}
                    {icon_button(Icon::StepBack, "Previous transition", None, go(at.saturating_sub(1)))}
                    {icon_button(Icon::StepOn, "Next transition", None, go(at + 1))}
                    {icon_button(Icon::Play, "To the end", None, go(len))}
                    <span class="gap">
                        {if len == 0 { "Choose the next thread".into() } else { format!("Step {at} of {len}") }}
                    </span>
                    if len > 0 {
                        <button class="button" title="Start a new schedule, and choose the thread at each step"
                            onclick={send.on(|| ThreadsAction::Clear)}>{"Manual schedule"}</button>
                    }
                </div>
                <div class="state">
                    {table("Memory".into(), &shown.memory)}
                    {table(format!("Live in thread {}", shown.thread), &shown.values)}
                </div>
                if !shown.output.is_empty() { <pre class="output">{&shown.output}</pre> }
            </div>
        </div>
    }
}

/// Scrolls the current step into sight, between the heads and the offers.
fn reveal(scroller: &HtmlElement, is_last: bool) -> Option<()> {
    if is_last {
        scroller.set_scroll_top(scroller.scroll_height());
    }
    let Some(step) = dom::find(scroller, "[aria-current]") else {
        scroller.set_scroll_top(0);
        return None;
    };
    let height = |selector| dom::find(scroller, selector).map_or(0, |element| element.offset_height());
    let lowest = step.offset_top() + step.offset_height() + height(".offers") - scroller.client_height();
    scroller.set_scroll_top(scroller.scroll_top().max(lowest).min(step.offset_top() - height(".heads")));
    let leftmost = step.offset_left() + step.offset_width() - scroller.client_width();
    scroller.set_scroll_left(scroller.scroll_left().max(leftmost).min(step.offset_left()));
    Some(())
}
