//! The loops with their accesses, a row for each, and the dependences as arrows in lanes to their left.
//!
//! Rows and arrows are items of one grid, so nothing is measured and rows may wrap.

use phiddle_protocol::loops::{Conflict, Dependence, Nests};
use web_sys::Element;
use yew::prelude::*;

use crate::dom;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::{Icon, Part, counted};

/// How many rows are shown at a time, and how many of a loop's recurrences.
const PAGE: usize = 100;
const RECURRENCES: usize = 32;
/// The style sheet's `.nest` has as many columns for arrows.
const LANES: usize = 4;

/// A position in [`Nests::loops`] or in [`Nests::accesses`].
#[derive(Clone, Copy, PartialEq)]
enum Row {
    Loop(usize),
    Access(usize),
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub nests: Part<Nests>,
    pub focus: Option<usize>,
}

#[component]
pub fn Nest(props: &Props) -> Html {
    // A page that the user turned to holds until the focus moves.
    let turned = use_state(|| None::<(Option<usize>, usize)>);
    let grid = use_node_ref();
    use_effect_with(props.focus, {
        let grid = grid.clone();
        move |_| _ = grid.cast().and_then(|grid| reveal_focus(&grid))
    });
    let lists = props.nests.accesses_by_loop().into_iter().enumerate();
    let rows: Vec<_> =
        lists.flat_map(|(at, list)| [Row::Loop(at)].into_iter().chain(list.into_iter().map(Row::Access))).collect();
    let home = rows.iter().position(|&row| Some(row) == props.focus.map(Row::Access)).unwrap_or(0) / PAGE;
    let page = turned.filter(|it| it.0 == props.focus && it.1 * PAGE < rows.len()).map_or(home, |it| it.1);
    let shown = rows.chunks(PAGE).nth(page).unwrap_or_default();
    let turn = |label: &'static str, page: usize| {
        let (turned, focus) = (turned.setter(), props.focus);
        html! { <p class="hint"><button class="text" onclick={move |_| turned.set(Some((focus, page)))}>{label}</button></p> }
    };
    let (arrows, left_out) = arrows(props, shown);
    html! {
        <>
            if page > 0 { {turn("Earlier rows", page - 1)} }
            <div ref={grid} class="nest" data-testid="nest">
                <>{for shown.iter().enumerate().map(|(line, &it)| row(props, line + 1, it))}</>
                {arrows}
            </div>
            if (page + 1) * PAGE < rows.len() { {turn("Later rows", page + 1)} }
            if left_out > 0 {
                <p class="hint">{format!("No room for {}. Select an access to see its own.", counted(left_out, "more arrow"))}</p>
            }
        </>
    }
}

/// Scrolls the row in focus into sight, since another pane may have chosen it.
fn reveal_focus(grid: &Element) -> Option<()> {
    let (row, scroller) = (dom::find(grid, "[aria-current]")?, grid.parent_element()?);
    let least = row.offset_top() + row.offset_height() - scroller.client_height();
    scroller.set_scroll_top(scroller.scroll_top().max(least).min(row.offset_top()));
    Some(())
}

fn row(props: &Props, line: usize, row: Row) -> Html {
    let nests = &props.nests;
    let style = |depth: u32| format!("grid-row:{line};--depth:{}", depth.min(8));
    let select = |key| props.send.on(move || ShellAction::Select(Some(key)));
    match row {
        Row::Loop(at) => {
            let it = &nests.loops[at];
            let trips = it.backedges.as_ref().and_then(|count| count.parse::<u64>().ok());
            html! {
                <div class="loop" style={style(it.depth - 1)}>
                    <button data-key={it.key.to_string()} onclick={select(it.key)}>
                        <b>{"loop "}<code>{&it.header}</code></b>
                        if let Some(backedges) = trips { <span>{format!("trip count {} (executions of the header)", u128::from(backedges) + 1)}</span> }
                        <span class="aside">{it.count()}</span>
                    </button>
                    for recurrence in it.recurrences.iter().take(RECURRENCES) {
                        <button data-key={recurrence.key.to_string()} onclick={select(recurrence.key)}>
                            <code>{format!("{} = {}", recurrence.name, recurrence.expression)}</code>
                        </button>
                    }
                    if it.recurrences.len() > RECURRENCES {
                        <p class="aside">{format!("And {} more.", it.recurrences.len() - RECURRENCES)}</p>
                    }
                </div>
            }
        }
        Row::Access(at) => {
            let it = &nests.accesses[at];
            let depth = it.in_loop.map_or(0, |place| nests.loops[place].depth);
            html! {
                <button class="access" style={style(depth)} data-key={it.key.to_string()} onclick={select(it.key)}
                    aria-current={(props.focus == Some(at)).then_some("true")}>
                    <span class="inst"><span class="place">{format!("#{at}")}</span><code>{&it.text}</code></span>
                    <code>{format!("{} + {}", it.base, it.expression)}</code>
                    {for it.readings().map(|(name, reading)| render_verdict(name, reading))}
                </button>
            }
        }
    }
}

/// The arrows that fit, those of the access in focus first; and how many do not.
fn arrows(props: &Props, shown: &[Row]) -> (Html, usize) {
    let is_own = |it: &Dependence| props.focus.is_some_and(|focus| it.source == focus || it.sink == focus);
    let mut all: Vec<_> = props.nests.dependences.iter().filter(|it| it.answer != Conflict::Independent).collect();
    all.sort_by_cached_key(|it| u32::from(!is_own(it)) << 31 | it.source.abs_diff(it.sink) as u32);
    let mut taken = [[false; PAGE]; LANES];
    let arrow = |dependence: &&Dependence| {
        let line = |access| shown.iter().position(|&row| row == Row::Access(access));
        let (from, to) = (line(dependence.source)?, line(dependence.sink)?);
        let (top, bottom) = (from.min(to), from.max(to));
        let lane = taken.iter().position(|lane| !lane[top..=bottom].contains(&true))?;
        taken[lane][top..=bottom].fill(true);
        let way = ["down", "round", "up"][usize::from(from >= to) + usize::from(from > to)];
        let is_sure = dependence.answer == Conflict::Dependent;
        let class = classes!(way, (!is_sure).then_some("maybe"), is_own(dependence).then_some("own"));
        let style = format!("grid-row:{}/{};--lane:{}", top + 1, bottom.max(top + 1) + 1, LANES - lane);
        let words = format!("#{} → #{}: {}", dependence.source, dependence.sink, dependence.headline());
        Some(html! {
            <>
                <span class={classes!("arrow", class.clone())} style={style.clone()} role="img" aria-label={words.clone()} />
                <span class={classes!("vector", class)} {style} title={format!("{words}: {}", dependence.grounds())} aria-hidden="true">
                    {dependence.vector()}
                </span>
            </>
        })
    };
    let drawn: Vec<_> = all.iter().filter_map(arrow).collect();
    let left_out = all.len() - drawn.len();
    (drawn.into_iter().collect(), left_out)
}

/// A verdict, with a sign that says the same without colour.
pub fn render_verdict(name: &str, reading: &phiddle_protocol::loops::Reading) -> Html {
    let (class, icon) = match (&reading.witness, &reading.why) {
        (Some(_), _) => ("error", Icon::Error),
        (None, Some(_)) => ("warning", Icon::Warning),
        (None, None) => ("valid", Icon::Check),
    };
    html! { <span class={classes!("verdict", class)}>{icon.html()}{format!("{name}: {}", reading.headline())}</span> }
}
