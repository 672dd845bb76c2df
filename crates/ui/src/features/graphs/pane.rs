//! A graph's pane: its body and its toolbar.

use phiddle_protocol::{Overlay, Side};
use yew::prelude::*;

use super::camera::Move;
use super::canvas::Graph;
use super::overlay::{overlay_legend, overlay_menu};
use super::state::{GraphAction, Graphs, get_map};
use crate::features::export::{ExportAction, Format, Image};
use crate::message::Sender;
use crate::shell::{Pane, ScreenAction, Shell};
use crate::widgets::{Icon, Menu, Part, counted, icon_button, item, prose, render_switch};

/// The passes whose purpose is fewer jumps. Without one, the share of jumps is not shown.
const LAYOUT_PASSES: [&str; 3] = ["predict-branches", "tail-duplicate", "layout-traces"];

pub fn render_body(graphs: &Graphs, side: Side, Shell { send, view, query, .. }: &Shell) -> Html {
    let (picture, map) = ([&view.before_picture, &view.after_picture][side as usize], get_map(view, side));
    let is_about_layout = query.lesson.as_ref().is_some_and(|lesson| lesson.markdown.contains("jumps"))
        || query.passes.iter().any(|pass| LAYOUT_PASSES.contains(&&*pass.name));
    html! {
        <>
            <Graph
                {side}
                send={send.clone()}
                map={Part::of(map)}
                picture={Part::of(picture)}
                block={view.selection.blocks[side as usize]}
                camera={graphs.cameras[side as usize]}
            />
            <ZoomBar
                {side}
                send={send.clone()}
                block_count={map.nodes.len()}
                jumps={map.jumps.clone().filter(|_| is_about_layout && query.traces && query.overlay.is_none())}
            />
            if let Some(caption) = &picture.caption { <p class="legend">{prose(caption)}</p> }
            if query.overlay.is_some() {
                {overlay_legend(picture.legend.as_ref(), side, send)}
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ZoomProps {
    side: Side,
    send: Sender,
    block_count: usize,
    /// The share of edges that are jumps.
    jumps: Option<String>,
}

/// The zoom buttons and the graph's size, over its lower left corner.
#[component]
fn ZoomBar(&ZoomProps { side, ref send, block_count, ref jumps }: &ZoomProps) -> Html {
    let render_button =
        |icon, label, movement| icon_button(icon, label, None, send.on(move || GraphAction::Move(side, movement)));
    html! {
        <div class="zoom" hidden={block_count == 0}>
            <div>
                {render_button(Icon::Minus, "Zoom out", Move::Zoom(0.75, None))}
                {render_button(Icon::Plus, "Zoom in", Move::Zoom(1.0 / 0.75, None))}
                {render_button(Icon::Fit, "Fit the graph", Move::Fit)}
                <span class="size">
                    {counted(block_count, "block")}
                    if let Some(share) = jumps {
                        <abbr title="The estimated share of the edges taken that do not fall through to the next block">{format!(" · {share} jumps")}</abbr>
                    }
                </span>
            </div>
        </div>
    }
}

pub fn render_toolbar(graphs: &Graphs, side: Side, Shell { send, view, query, screen, .. }: &Shell) -> Html {
    let arrangement = screen.get_arrangement();
    let are_both_shown =
        arrangement.is_shown[Pane::GraphBefore as usize] && arrangement.is_shown[Pane::GraphAfter as usize];
    html! {
        <GraphTools
            {side}
            send={send.clone()}
            is_drawn={!get_map(view, side).nodes.is_empty()}
            overlay={query.overlay}
            shows_traces={query.traces && query.overlay.is_none()}
            shows_instructions={!query.hides_instructions}
            moves_together={are_both_shown.then_some(!graphs.are_cameras_independent)}
            has_after={screen.has_after}
            has_side_switch={arrangement.has_graph_switch}
        />
    }
}

#[derive(Properties, PartialEq)]
struct ToolsProps {
    side: Side,
    send: Sender,
    is_drawn: bool,
    overlay: Option<Overlay>,
    shows_traces: bool,
    shows_instructions: bool,
    /// `None` if only one graph is shown.
    moves_together: Option<bool>,
    has_side_switch: bool,
    has_after: bool,
}

/// The controls above a graph. Those that concern both graphs stand above the right one.
#[component]
fn GraphTools(props: &ToolsProps) -> Html {
    let ToolsProps {
        side,
        ref send,
        is_drawn,
        overlay,
        shows_traces,
        shows_instructions,
        moves_together,
        has_side_switch,
        ..
    } = *props;
    let render_export =
        |title, image, format| item(title, is_drawn, send.on(move || ExportAction::Image(image, format)));
    let show_side = send.with(|index: usize| ScreenAction::ShowPane([Pane::GraphBefore, Pane::GraphAfter][index]));
    html! {
        <>
            if has_side_switch {
                <span class="wide side-switch">{render_switch("The graph shown", &["Before", "After"], side as usize, show_side)}</span>
            }
            {overlay_menu(overlay, send)}
            <span class="gap" />
            <span class={classes!("shared", (side == Side::Before && moves_together.is_some()).then_some("narrow"))}>
                {icon_button(Icon::Lines, "Show instructions", Some(shows_instructions), send.on(|| GraphAction::ToggleInstructions))}
                {icon_button(Icon::Traces, "Show traces, the paths that are likely to run", Some(shows_traces), send.on(|| GraphAction::ToggleTraces))}
                if moves_together.is_some() {
                    <span class="wide">
                        {icon_button(Icon::Link, "Move both graphs together", moves_together, send.on(|| GraphAction::ToggleTogether))}
                    </span>
                }
            </span>
            <Menu label={["Export the graph before", "Export the graph after"][side as usize]} class="tool" face={Icon::Download.html()}>
                {render_export("Save as SVG", Image::Graph(side), Format::Svg)}
                {render_export("Save as PNG", Image::Graph(side), Format::Png)}
                {item("Save as DOT", is_drawn, send.on(move || ExportAction::Dot(side)))}
                {render_export("Save without marks as SVG", Image::CleanGraph(side), Format::Svg)}
                {render_export("Save without marks as PNG", Image::CleanGraph(side), Format::Png)}
                if props.has_after {
                    {render_export("Save before and after as SVG", Image::BothGraphs, Format::Svg)}
                    {render_export("Save before and after as PNG", Image::BothGraphs, Format::Png)}
                }
            </Menu>
        </>
    }
}
