//! The drawer under the panes. A new tool gets a variant of [`Drawer`], a row in [`TOOLS`], and a feature.

use yew::prelude::*;

use crate::features::editor::Problems;
use crate::features::pipeline::{Remarks, render_provenance};
use crate::features::{Features, check, loops, run, threads};
use crate::shell::{Drawer, Pane, ScreenAction, Shell};
use crate::widgets::{Icon, Part, icon_button, prose};

/// Each tool, with its title and its test id.
const TOOLS: &[(Drawer, &str, &str)] = &[
    (Drawer::Run, "Run", "run"),
    (Drawer::Check, "Check", "check"),
    (Drawer::Loops, "Loops", "loops"),
    (Drawer::Threads, "Threads", "threads"),
];

fn render_tool(tab: Drawer, shell: &Shell, features: &Features) -> Html {
    match tab {
        Drawer::Run => run::render_panel(&features.run, shell),
        Drawer::Check => check::render_panel(&features.check, shell),
        Drawer::Loops => loops::render_panel(&features.loops, shell),
        Drawer::Threads => threads::render_panel(shell),
        Drawer::Problems | Drawer::Remarks => Html::default(),
    }
}

pub fn render_drawer(shell: &Shell, features: &Features) -> Html {
    let (send, view, assumptions) = (&shell.send, &shell.view, features.editor.get_assumptions());
    let has_only_remarks = view.problems.is_empty() && assumptions.is_empty() && !view.remarks.is_empty();
    let default_tab = if has_only_remarks { Drawer::Remarks } else { Drawer::Problems };
    let current_tab = shell.screen.tool.or(shell.screen.drawer).unwrap_or(default_tab);
    let problem_count = view.problems.len().max((view.summary.errors + view.summary.warnings) as usize);
    let change_count = view.remarks.iter().filter(|remark| remark.changed).count();
    let lists = [(Drawer::Problems, "Problems", problem_count), (Drawer::Remarks, "Remarks", change_count)];
    let tabs = lists.into_iter().chain(TOOLS.iter().map(|&(tab, title, _)| (tab, title, 0)));
    let (fold_icon, fold_label) = match shell.screen.is_drawer_folded {
        true => (Icon::ChevronUp, "Unfold Details"),
        false => (Icon::Chevron, "Fold Details"),
    };
    html! {
        <>
            <div class="bar">
                <div class="drawer-tabs">
                    for (tab, title, count) in tabs {
                        <button class="tab" aria-pressed={(tab == current_tab).to_string()} onclick={send.on(move || ScreenAction::Drawer(tab))}>
                            {title}
                            if count > 0 { <span class="count">{count}</span> }
                        </button>
                    }
                </div>
                <span class="selected gap" role="status" data-testid="selection">{prose(&view.selection.description)}</span>
                {render_provenance(shell)}
                if !shell.screen.is_maximized {
                    <span class="wide">{icon_button(fold_icon, fold_label, None, send.on(|| ScreenAction::ToggleDrawerFolded))}</span>
                }
                {shell.screen.render_maximize_button(Pane::Drawer, "Details", send)}
            </div>
            <div class="body notes" tabindex="0" role="group" aria-label="Problems" data-testid="problems" hidden={current_tab != Drawer::Problems}>
                <Problems
                    send={send.clone()}
                    summary={Part::of(&view.summary)}
                    problems={Part::of(&view.problems)}
                    assumptions={Part::of(assumptions)}
                />
            </div>
            <div class="body notes" tabindex="0" role="group" aria-label="Remarks" data-testid="remarks" hidden={current_tab != Drawer::Remarks}>
                <Remarks send={send.clone()} remarks={Part::of(&view.remarks)} steps={Part::of(&view.steps)} log={view.summary.log} />
            </div>
            for &(tab, title, id) in TOOLS {
                <div class="body notes" tabindex="0" role="group" aria-label={title} data-testid={id} hidden={current_tab != tab}>
                    if current_tab == tab { {render_tool(tab, shell, features)} }
                </div>
            }
        </>
    }
}
