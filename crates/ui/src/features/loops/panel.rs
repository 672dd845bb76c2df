//! The Loops tab: the settings on top, the nest on the left, and one access in detail on the right.

use phiddle_protocol::loops::{Conflict, Dependence, Focus, LoopOptions, Nests, Reading, parse_setting};
use yew::prelude::*;

use super::nest::{Nest, render_verdict};
use super::plot;
use super::state::{LoopsAction, LoopsTool, is_enabled_mem2reg};
use crate::dom;
use crate::message::Sender;
use crate::shell::{Shell, ShellAction};
use crate::widgets::{Icon, Part, counted, prose};

/// More symbols get no field, and more pairs of one access are counted, not listed.
const FIELDS: usize = 32;
const PAIRS_SHOWN: usize = 100;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub nests: Part<Nests>,
    pub focus: Part<Focus>,
    pub options: LoopOptions,
    /// Whether `mem2reg` has yet to have its turn.
    pub can_promote: bool,
}

pub fn render_panel(tool: &LoopsTool, Shell { send, view, query, .. }: &Shell) -> Html {
    let has_mem2reg_run = query.passes.iter().take(view.summary.stage.after as usize).any(is_enabled_mem2reg);
    html! {
        <LoopsPanel
            send={send.clone()}
            nests={Part::of(&view.nests)}
            focus={Part::of(&view.focus)}
            options={tool.options.clone()}
            can_promote={view.summary.skipped || !has_mem2reg_run}
        />
    }
}

#[component]
fn LoopsPanel(props: &Props) -> Html {
    let Props { send, nests, focus, options, .. } = props;
    if let Some(why) = &focus.refusal {
        return html! { <p class="hint" role="status">{prose(why)}</p> };
    }
    let field = |name: &String| {
        let value = options.settings.iter().find(|it| it.0 == *name).map(|it| it.1.clone()).unwrap_or_default();
        let mistake = parse_setting(&value).err().filter(|_| !value.is_empty());
        let symbol = name.clone();
        let oninput = send.with(move |event: InputEvent| LoopsAction::Set(symbol.clone(), dom::value(&event)));
        html! {
            <div key={name.clone()} class="setting">
                <label>
                    <code>{name}</code>{"="}
                    <input {value} {oninput} placeholder="any" aria-invalid={mistake.is_some().to_string()} spellcheck="false" autocapitalize="off" />
                </label>
                if let Some(mistake) = mistake { <span class="error" role="alert">{prose(&mistake)}</span> }
            </div>
        }
    };
    html! {
        <div class="loops">
            <div>
                if nests.needs_ssa && props.can_promote {
                    <p class="offer">
                        <span>{Nests::IN_MEMORY}{prose(" `mem2reg` shows them; any `optnone` in its way is removed.")}</span>
                        <button class="button primary" onclick={send.on(|| LoopsAction::Promote)}>{"Apply mem2reg"}</button>
                    </p>
                }
                if nests.loops.is_empty() {
                    <p class="hint">{"This function has no loop."}</p>
                } else {
                    <div class="call">
                        <>{for nests.symbols.iter().take(FIELDS).map(field)}</>
                        <label title="What the dependence tests would conclude if they ignored wrapping">
                            <input type="checkbox" checked={options.unguarded} onchange={send.with(|_| LoopsAction::ToggleUnguarded)} />
                            {"Show unguarded tests (unsound)"}
                        </label>
                    </div>
                    <Nest send={send.clone()} nests={nests.clone()} focus={focus.access} />
                }
                for note in &nests.notes { <p class="hint">{prose(note)}</p> }
            </div>
            if let Some(access) = focus.access { {details(props, access)} }
        </div>
    }
}

fn details(props: &Props, index: usize) -> Html {
    let (access, plot) = (&props.nests.accesses[index], &props.focus.plot);
    let header = access.in_loop.map_or("", |place| &props.nests.loops[place].header);
    let reading = |(side, (name, reading)): (usize, (&str, &Reading))| {
        html! {
            <figure>
                <figcaption>{render_verdict(name, reading)}</figcaption>
                {plot::chart(plot, side, name)}
                if let Some(turn) = reading.turn() { <p><b>{"Witness: "}</b>{turn}</p> }
                if let Some(obstacle) = reading.obstacle() { <p><b>{"Origin: "}</b>{prose(&obstacle)}</p> }
            </figure>
        }
    };
    let mut pairs: Vec<_> =
        props.nests.dependences.iter().filter(|it| it.source == index || it.sink == index).collect();
    pairs.sort_by_cached_key(|pair| u32::from(pair.answer == Conflict::Independent));
    html! {
        <section class="details" tabindex="0" aria-label="The access in detail">
            <h3><span class="place">{format!("#{index}")}</span><code>{&access.text}</code></h3>
            <div class="pairs" data-testid="dependences">
                {for pairs.iter().take(PAIRS_SHOWN).map(|dependence| pair(props, index, dependence))}
                if pairs.is_empty() { <p class="aside">{"No pair with it is listed."}</p> }
                if pairs.len() > PAIRS_SHOWN {
                    <p class="aside">{format!("And {}.", counted(pairs.len() - PAIRS_SHOWN, "more pair"))}</p>
                }
            </div>
            <div class="charts" data-testid="plot">{for access.readings().into_iter().enumerate().map(reading)}</div>
            {plot::legend(plot, &access.base, header)}
        </section>
    }
}

/// A dependence of the access at `index`. A click leads to its other end.
fn pair(props: &Props, index: usize, dependence: &Dependence) -> Html {
    let Dependence { source, sink, .. } = *dependence;
    let other = &props.nests.accesses[if source == index { sink } else { source }];
    let key = other.key;
    let class = match dependence.answer {
        Conflict::Independent => "valid",
        Conflict::Dependent => "error",
        Conflict::MayDepend => "warning",
    };
    html! {
        <button title={other.text.clone()} onclick={props.send.on(move || ShellAction::Select(Some(key)))}>
            <span class="place">{format!("#{source} → #{sink}")}</span>
            <span>
                <span class={classes!("answer", class)}>{dependence.headline()}</span>
                {": "}{prose(&dependence.grounds())}
                if let Some(evidence) = dependence.evidence() { {"; "}<b>{evidence}</b> }
                if let Some(unsound) = dependence.unsound().filter(|_| props.options.unguarded) {
                    <span class="unsound">{Icon::Warning.html()}{unsound}</span>
                }
            </span>
        </button>
    }
}
