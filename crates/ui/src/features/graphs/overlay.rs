//! The menu of analyses above a graph, and the chosen one's legend beneath it.

use phiddle_protocol::{Legend, NamedSet, Overlay, Side};
use yew::prelude::*;

use super::state::GraphAction;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::{Icon, Menu, icon_button, prose};

/// The menu that chooses the overlay of both graphs.
pub fn overlay_menu(chosen: Option<Overlay>, send: &Sender) -> Html {
    let row = |overlay: Option<Overlay>| {
        let onclick = send.on(move || GraphAction::Overlay(overlay));
        html! {
            <button class="item" data-closes="" aria-current={(overlay == chosen).to_string()} {onclick}>
                <span class="words">
                    <span class="title">{overlay.map_or("No analysis", Overlay::title)}</span>
                    if let Some(overlay) = overlay { <span class="detail">{overlay.summary()}</span> }
                </span>
            </button>
        }
    };
    let face = html! { <><span>{chosen.map_or("Analysis", Overlay::title)}</span>{Icon::Chevron.html()}</> };
    let label =
        chosen.map_or("Show an analysis".to_owned(), |overlay| format!("Show an analysis: {}", overlay.title()));
    html! {
        <Menu {label} class={classes!("quiet", "analysis", chosen.map(|_| "chosen"))} {face}>
            {row(None)}
            {for Overlay::ALL.map(Some).map(row)}
        </Menu>
    }
}

/// What the overlay says of a graph. Its height never changes, since that would move the graph.
pub fn overlay_legend(legend: Option<&Legend>, side: Side, send: &Sender) -> Html {
    let testid = ["analysis-before", "analysis-after"][side as usize];
    let set = |set: &NamedSet| {
        html! {
            <span class="set" data-set={set.title.clone()}>
                <span class="what">{&set.title}</span>
                for (key, name, is_new) in set.members.iter().cloned() {
                    <button class={is_new.then_some("new")} onclick={send.on(move || ShellAction::Select(Some(key)))}>
                        {name}
                    </button>
                }
                if set.members.is_empty() { <span class="none">{"none"}</span> }
                if set.more > 0 { <span class="none">{format!("and {} more", set.more)}</span> }
            </span>
        }
    };
    html! {
        <div class="findings" tabindex="0" role="group" aria-label="What the analysis finds" data-testid={testid}>
            if let Some(legend) = legend {
                <div class="says">
                    if let Some((round, last)) = legend.rounds { {stepper(round, last, send)} }
                    <p role="status">{prose(&legend.words)}</p>
                </div>
                if !legend.sets.is_empty() {
                    <div class="sets"><b>{&legend.subject}</b>{for legend.sets.iter().map(set)}</div>
                }
            }
        </div>
    }
}

fn stepper(round: u32, last: u32, send: &Sender) -> Html {
    let button = |icon, label, to: u32| icon_button(icon, label, None, send.on(move || GraphAction::Round(to)));
    html! {
        <span class="stepper">
            {button(Icon::Rewind, "To the start", 0)}
            {button(Icon::StepBack, "Previous round", round.saturating_sub(1))}
            <b>{if round == 0 { "Start".to_owned() } else { format!("Round {round} of {last}") }}</b>
            {button(Icon::StepOn, "Next round", round + 1)}
            {button(Icon::Play, "To the fixed point", u32::MAX)}
        </span>
    }
}
