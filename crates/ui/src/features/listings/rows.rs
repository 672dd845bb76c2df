//! One side of the diff. Only the rows in sight and at the ends of selected text exist, and both sides scroll as one.

use gloo::events::{EventListener, EventListenerOptions};
use phiddle_protocol::{Cell, Diff, Mark, Row, Selection, Side, Sources, StepRange, Summary};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};
use yew::prelude::*;

use super::state::{ListingAction, Listings};
use crate::dom;
use crate::message::Sender;
use crate::shell::{Shell, ShellAction};
use crate::widgets::{Part, counted};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
    pub send: Sender,
    pub diff: Part<Diff>,
    pub sources: Part<Sources>,
    pub selection: Part<Selection>,
    pub summary: Part<Summary>,
    /// Whether the other side is the editor. Then this one also shows the lines that were removed.
    pub alone: bool,
    pub row_height: u32,
    /// Changes when the text is replaced.
    pub text_count: u32,
    /// Both sides' scrolling elements.
    pub scrollers: [NodeRef; 2],
}

pub fn render_listing(listings: &Listings, side: Side, shell: &Shell) -> Html {
    let view = &shell.view;
    html! {
        <Listing
            {side}
            send={shell.send.clone()}
            diff={Part::of(&view.diff)}
            sources={Part::of(&view.sources)}
            selection={Part::of(&view.selection)}
            summary={Part::of(&view.summary)}
            alone={shell.is_editor_shown()}
            row_height={shell.screen.row_height()}
            text_count={listings.text_count}
            scrollers={listings.scrollers.clone()}
        />
    }
}

#[component]
fn Listing(props: &Props) -> Html {
    let Props { side, alone, row_height, .. } = *props;
    let (own, other) = (&props.scrollers[side as usize], &props.scrollers[side.other() as usize]);
    let height = row_height as i32;

    // The row to show, until the listing is visible and can be scrolled to it.
    let pending_row = use_mut_ref(|| None::<u32>);
    let reveal_row = {
        let (own, pending_row) = (own.clone(), pending_row.clone());
        move || {
            let own = own.cast::<Element>().filter(|own| own.client_height() > 0)?;
            let top = pending_row.take()? as i32 * height;
            if top < own.scroll_top() || top + 2 * height > own.scroll_top() + own.client_height() {
                own.set_scroll_top(top - own.client_height() / 2);
            }
            Some(())
        }
    };
    let selected_row = props.selection.row;
    use_effect_with((props.summary.function.clone(), props.summary.stage, props.text_count), {
        let (own, other, pending_row, reveal_row) =
            (own.clone(), other.clone(), pending_row.clone(), reveal_row.clone());
        let first_row = selected_row.or(props.diff.hunks.first().map(|hunk| hunk.0));
        move |_| {
            // The left side comes and goes, so it starts where the right one is.
            let joined = other.cast::<Element>().filter(|_| side == Side::Before);
            own.cast::<Element>().inspect(|own| own.set_scroll_top(joined.map_or(0, |other| other.scroll_top())));
            pending_row.replace(first_row);
            reveal_row();
        }
    });
    use_effect_with((props.selection.key, selected_row), {
        let reveal_row = reveal_row.clone();
        move |_| {
            if selected_row.is_some() {
                pending_row.replace(selected_row);
                reveal_row();
            }
        }
    });
    use_effect_with(props.sources.clone(), {
        let own = own.clone();
        move |sources| {
            let (sources, options) = (sources.clone(), EventListenerOptions::enable_prevent_default());
            let copy = move |event: &Event| _ = copy_lines(event, &own, &sources.0[side as usize]);
            let listener = EventListener::new_with_options(&gloo::utils::document(), "copy", options, copy);
            move || drop(listener)
        }
    });

    let report = {
        let (own, other, send) = (own.clone(), other.clone(), props.send.clone());
        Callback::from(move |()| {
            let Some(own) = own.cast::<Element>().filter(|own| own.client_height() > 0) else { return };
            other.cast::<Element>().filter(|other| other.scroll_top() != own.scroll_top()).inspect(|other| {
                other.set_scroll_top(own.scroll_top());
            });
            let (first, count) = (own.scroll_top().max(0) / height, own.client_height() / height + 2);
            send.emit(ListingAction::Scrolled { first: first as u32, count: count as u32 });
        })
    };
    use_effect_with(row_height, {
        let (own, report) = (own.clone(), report.clone());
        move |_| {
            let on_resize = move || {
                reveal_row();
                report.emit(());
            };
            let watch = own.cast::<Element>().and_then(|own| dom::SizeWatch::new(&own, on_resize));
            move || drop(watch)
        }
    });
    let onclick = {
        let send = props.send.clone();
        move |event: MouseEvent| {
            let dragged = gloo::utils::window().get_selection().ok().flatten().is_some_and(|text| !text.is_collapsed());
            if !dragged && dom::closest(&event, "button").is_none() {
                send.emit(ShellAction::Select(dom::key_at(&event)));
            }
        }
    };
    let onkeydown = {
        let (diff, row, send) = (props.diff.clone(), props.selection.row, props.send.clone());
        move |event: KeyboardEvent| {
            let mut keyed =
                (diff.first..).zip(&diff.rows).filter_map(|(at, row)| Some((at, shown(row, side, alone)?.key?)));
            let next = match event.key().as_str() {
                "ArrowDown" => keyed.find(|&(at, _)| row.is_none_or(|row| at > row)),
                "ArrowUp" => keyed.take_while(|&(at, _)| row.is_some_and(|row| at < row)).last(),
                _ => None,
            };
            if let Some((_, key)) = next {
                event.prevent_default();
                send.emit(ShellAction::Select(Some(key)));
            }
        }
    };

    let render_row = |index: u32, row: &Row, is_pinned: bool| {
        let style = is_pinned.then(|| format!("position:absolute;top:{}px", index * row_height));
        match (row, shown(row, side, alone)) {
            (&Row::Fold { id, lines }, _) => html! {
                <button key={index} class="row folded-rows" data-row={index.to_string()} {style}
                    onclick={props.send.on(move || ListingAction::OpenFold(id))}>
                    <span>{counted(lines as usize, "unchanged line")}</span>
                </button>
            },
            (Row::Lines(cells), Some(cell)) => render_line(index, style, cell, cells[side as usize].is_none()),
            (Row::Lines(_), None) => html! { <div key={index} class="row gap" data-row={index.to_string()} {style} /> },
        }
    };
    let rendered = use_mut_ref(RenderedRows::default);
    let mut rendered = rendered.borrow_mut();
    rendered.update(props);
    let window = props.diff.first..props.diff.first + props.diff.rows.len() as u32;
    let (above, all) = (props.diff.first * row_height, props.diff.total * row_height);
    html! {
        <div
            class="listing"
            ref={own}
            tabindex="0"
            role="group"
            aria-label={["IR before", "IR after"][side as usize]}
            onscroll={report.reform(|_| ())}
            onfocus={props.send.with(|_| ListingAction::Focused)}
            {onclick}
            {onkeydown}
        >
            <div class="rows" style={format!("height:{all}px;padding-top:{above}px")}>
                {for rendered.rows.iter().map(|(index, row)| render_row(*index, row, !window.contains(index)))}
            </div>
        </div>
    }
}

/// The rows that have an element.
#[derive(Default)]
struct RenderedRows {
    /// The compared steps and the row count that the indices are valid for.
    layout: (StepRange, u32),
    /// The rows with their indices, in order.
    rows: Vec<(u32, Row)>,
}

impl RenderedRows {
    /// Takes the rows of `props.diff`, and keeps those at the ends of the selected text, wherever they have scrolled to:
    /// removing their elements would shrink the browser's selection.
    fn update(&mut self, props: &Props) {
        let (diff, layout) = (&props.diff, (props.summary.stage, props.diff.total));
        let mut pinned = Vec::new();
        if std::mem::replace(&mut self.layout, layout) == layout {
            // Copying needs the outermost rows that have a line, and a gap or a fold has none.
            for selector in ["[data-row]", "[data-line]"] {
                let indices = read_selected_rows(&props.scrollers[props.side as usize], selector, "data-row");
                pinned.extend([indices.first().copied(), indices.last().copied()]);
            }
        }
        let end = diff.first + diff.rows.len() as u32;
        self.rows.retain(|row| pinned.contains(&Some(row.0)) && !(diff.first..end).contains(&row.0));
        let below = self.rows.split_off(self.rows.partition_point(|row| row.0 < diff.first));
        self.rows.extend((diff.first..).zip(diff.rows.iter().cloned()).chain(below));
    }
}

/// The number in `attribute` of each row that matches `selector` and holds selected text, if the selection starts in
/// `listing`.
fn read_selected_rows(listing: &NodeRef, selector: &str, attribute: &str) -> Vec<u32> {
    let read = || {
        let selection = gloo::utils::window().get_selection().ok()??;
        let listing = listing.cast::<Element>().filter(|it| it.contains(selection.anchor_node().as_ref()))?;
        let rows = listing.query_selector_all(selector).ok()?;
        let read_row = |index| {
            let row = rows.get(index)?;
            selection.contains_node_with_allow_partial_containment(&row, true).ok()?.then_some(())?;
            row.unchecked_into::<Element>().get_attribute(attribute)?.parse().ok()
        };
        Some((0..rows.length()).filter_map(read_row).collect())
    };
    read().unwrap_or_default()
}

/// The cell that a side shows in a row.
fn shown(row: &Row, side: Side, alone: bool) -> Option<&Cell> {
    let Row::Lines(cells) = row else { return None };
    cells[side as usize].as_ref().or(cells[side.other() as usize].as_ref().filter(|_| alone))
}

/// A `ghost` is a line of the other side, shown where it used to be.
fn render_line(index: u32, style: Option<String>, cell: &Cell, ghost: bool) -> Html {
    let violations = (!ghost && !cell.violations.is_empty()).then(|| cell.violations.replace('`', ""));
    html! {
        <div
            key={index}
            {style}
            data-row={index.to_string()}
            class={classes!("row", cell.mark.name(), ghost.then_some("ghost"), violations.is_some().then_some("violates"))}
            title={violations.clone()}
            data-key={cell.key.map(|key| key.to_string())}
            data-line={(!ghost).then(|| cell.line.to_string())}
        >
            <span class="sign" title={(cell.mark != Mark::Same).then(|| cell.mark.name())}>{cell.mark.sign()}</span>
            {Html::from_html_unchecked(cell.markup.clone().into())}
        </div>
    }
}

/// When the user copies several rows or an ellipsis, gives them the real lines, with all that is folded or out of sight.
fn copy_lines(event: &Event, listing: &NodeRef, source: &str) -> Option<()> {
    let selection = gloo::utils::window().get_selection().ok()?.filter(|_| !source.is_empty())?;
    let mut lines = read_selected_rows(listing, "[data-line]", "data-line").into_iter().map(|line| line as usize);
    let first = lines.next()?;
    let is_folded = || String::from(selection.to_string()).contains('…');
    let last = lines.next_back().or_else(|| is_folded().then_some(first))?;
    let text: String = source.split_inclusive('\n').take(last + 1).skip(first).collect();
    event.unchecked_ref::<ClipboardEvent>().clipboard_data()?.set_data("text/plain", &text).ok()?;
    event.prevent_default();
    Some(())
}
