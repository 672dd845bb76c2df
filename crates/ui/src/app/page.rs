//! Assembles the features' views into the page.

use phiddle_protocol::Side;
use yew::prelude::*;

use super::drawer::render_drawer;
use super::header::Header;
use super::splitter::Splitter;
use crate::features::{Features, editor, graphs, lessons, listings, pipeline};
use crate::shell::{Drawer, Layout, Pane, ScreenAction, Shell, Split};
use crate::widgets::{Part, prose};

const TABS: [(Pane, &str); 5] = [
    (Pane::Before, "Before"),
    (Pane::After, "After"),
    (Pane::GraphBefore, "CFG before"),
    (Pane::GraphAfter, "CFG after"),
    (Pane::Drawer, "Details"),
];

/// Renders the page. `panes` receives the element whose width decides the number of columns.
pub fn render_page(shell: &Shell, features: &Features, panes: &NodeRef) -> Html {
    let (view, send, screen) = (&shell.view, &shell.send, &shell.screen);
    let [notice, toast] = shell.notices.render();
    let tabs = TABS.into_iter().filter(|tab| screen.has_after || !matches!(tab.0, Pane::After | Pane::GraphAfter));
    let tabs = screen.has_source.then_some((Pane::Source, "Source")).into_iter().chain(tabs);
    html! {
        <>
            <Header
                send={send.clone()}
                summary={Part::of(&view.summary)}
                workspace={Part::of(&shell.workspace)}
                abi={shell.query.abi}
                llvm={shell.query.llvm}
                layout={screen.layout}
                presenting={screen.presenting}
                status={features.status.element.clone()}
                started={!view.steps.is_empty()}
                source_fault={features.source.describe_fault(shell)}
                stopped={shell.client.is_stopped()}
            />
            <main>
                <div>
                    {features.introduction.render(shell)}
                    {notice}
                    <div id="llvm" />
                    {pipeline::render_optnone_notice(&view.summary, send)}
                </div>
                {lessons::render_panel(&features.lessons, shell)}
                <div class="stage">
                    {pipeline::render_strip(&features.pipeline, shell, features.check.list_verdicts(shell))}
                    {render_workspace(shell, features, panes)}
                </div>
            </main>
            {toast}
            <nav class="tabs" aria-label="Panes">
                for (pane, title) in tabs {
                    <button aria-pressed={(screen.get_tab() == pane).to_string()} onclick={send.on(move || ScreenAction::ShowPane(pane))}>
                        {title}
                        if pane == Pane::Drawer && view.summary.errors > 0 {
                            <span class="count error">{view.summary.errors}</span>
                        }
                    </button>
                }
            </nav>
        </>
    }
}

/// Every pane stays in the DOM. The class `absent` hides one on a large screen; a phone shows the `current` one.
fn render_workspace(shell: &Shell, features: &Features, panes: &NodeRef) -> Html {
    let (screen, arrangement) = (&shell.screen, shell.screen.get_arrangement());
    let count_shown =
        |first: Pane| arrangement.is_shown[first as usize..][..2].iter().filter(|&&is_shown| is_shown).count();
    let (text_count, graph_count) = (count_shown(Pane::Before), count_shown(Pane::GraphBefore));
    let text_columns = if arrangement.are_texts_stacked { 1 } else { text_count };
    let drawer_top = screen.splits[Split::Drawer as usize]
        .or(screen.tool.and_then(Drawer::get_height_share).map(|share| 1.0 - share));
    let defaults =
        [0.5, 0.5, text_columns as f32 / (text_columns + graph_count).max(1) as f32, drawer_top.unwrap_or(0.8), 0.28];
    let positions: [f32; 5] = std::array::from_fn(|index| screen.splits[index].unwrap_or(defaults[index]));
    let render_splitter = |split: Split, is_vertical: bool, is_shown: bool| {
        html! { if is_shown { <Splitter {split} at={positions[split as usize]} {is_vertical} send={shell.send.clone()} /> } }
    };
    let get_absent = |count: usize| (count == 0).then_some("absent");
    let [texts, graphs, kinds, drawer, source] = positions.map(|position| (position * 1000.0) as u32);
    let drawer_classes = classes!(
        get_pane_classes(Pane::Drawer, shell),
        "drawer",
        drawer_top.is_some().then_some("sized"),
        screen.is_drawer_folded.then_some("folded")
    );
    html! {
        <div class="columns" style={format!("--texts:{texts};--graphs:{graphs};--kinds:{kinds};--drawer:{drawer};--source:{source}")}>
        <section class={classes!(get_pane_classes(Pane::Source, shell), "source")} aria-label="Source" data-testid="source">
            <div class="bar">
                <h2 class="gap">{"Source"}</h2>
                {screen.render_maximize_button(Pane::Source, "Source", &shell.send)}
            </div>
            <div id="source" />
        </section>
        {render_splitter(Split::Source, true, screen.has_source && !screen.is_maximized)}
        <div class={classes!("workspace", get_absent(text_count + graph_count + usize::from(arrangement.is_shown[Pane::Drawer as usize])))} ref={panes}>
            <div class={classes!("panes", get_absent(text_count + graph_count))}>
                <div class={classes!("pair", "texts", get_absent(text_count), arrangement.are_texts_stacked.then_some("stacked"))}>
                    {render_text_pane(Side::Before, shell, features)}
                    {render_splitter(Split::Texts, !arrangement.are_texts_stacked, text_count == 2)}
                    {render_text_pane(Side::After, shell, features)}
                </div>
                {render_splitter(Split::Kinds, true, text_count > 0 && graph_count > 0)}
                <div class={classes!("pair", "graphs", get_absent(graph_count))}>
                    {render_graph_pane(Side::Before, shell, features)}
                    {render_splitter(Split::Graphs, true, graph_count == 2)}
                    {render_graph_pane(Side::After, shell, features)}
                </div>
            </div>
            {render_splitter(Split::Drawer, false, !screen.is_maximized && !screen.is_drawer_folded)}
            <section class={drawer_classes} aria-label="Details">{render_drawer(shell, features)}</section>
        </div>
        </div>
    }
}

fn get_pane_classes(pane: Pane, Shell { screen, query, .. }: &Shell) -> Classes {
    // On a phone, a text has its graph beside it, unless a lesson needs the room.
    let is_companion =
        matches!((screen.get_tab(), pane), (Pane::Before, Pane::GraphBefore) | (Pane::After, Pane::GraphAfter))
            && screen.layout == Layout::Both
            && query.lesson.is_none();
    classes!(
        "pane",
        (!screen.get_arrangement().is_shown[pane as usize]).then_some("absent"),
        (screen.get_tab() == pane).then_some("current"),
        is_companion.then_some("companion")
    )
}

fn render_pane(pane: Pane, shell: &Shell, toolbar: Html, body: Html) -> Html {
    let label = TABS[pane as usize].1;
    let title = match pane {
        Pane::Before if !shell.screen.has_after => "IR",
        Pane::GraphBefore if !shell.screen.has_after => "Control-flow graph",
        _ => label,
    };
    let is_stale = matches!(pane, Pane::After | Pane::GraphAfter) && shell.view.summary.halted.is_some();
    html! {
        <section class={classes!(get_pane_classes(pane, shell), is_stale.then_some("stale"))} aria-label={label}>
            <div class="bar">
                <h2>{title}</h2>
                <div class="tools">{toolbar}</div>
                {shell.screen.render_maximize_button(pane, label, &shell.send)}
            </div>
            {body}
        </section>
    }
}

fn render_text_pane(side: Side, shell: &Shell, features: &Features) -> Html {
    let summary = &shell.view.summary;
    let listing = listings::render_listing(&features.listings, side, shell);
    let toolbar = html! { <>{pipeline::render_step_select(side, shell)}{listings::render_toolbar(&features.listings, side, shell)}</> };
    let body = match side {
        Side::Before => editor::render_body(&features.editor, shell, listing),
        Side::After => html! {
            <div class="body" data-testid="after">
                {listing}
                if let Some(caption) = summary.halted.as_ref().or(summary.note.as_ref()) {
                    <p class="caption">{prose(caption)}</p>
                }
            </div>
        },
    };
    render_pane([Pane::Before, Pane::After][side as usize], shell, toolbar, body)
}

fn render_graph_pane(side: Side, shell: &Shell, features: &Features) -> Html {
    let toolbar = graphs::render_toolbar(&features.graphs, side, shell);
    let body = graphs::render_body(&features.graphs, side, shell);
    render_pane([Pane::GraphBefore, Pane::GraphAfter][side as usize], shell, toolbar, body)
}
