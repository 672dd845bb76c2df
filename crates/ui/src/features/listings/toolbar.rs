//! The controls above the editor or a listing. They are a component, so that a keystroke does not render them.

use phiddle_protocol::{Mark, Side, Summary};
use yew::prelude::*;

use super::state::{ListingAction, Listings};
use crate::features::editor::EditorAction;
use crate::features::export::{ExportAction, Format, Image};
use crate::message::Sender;
use crate::shell::{ScreenAction, Shell};
use crate::widgets::{Icon, Menu, Part, counted, icon_button, item, render_checkbox, render_switch};

#[derive(Properties, PartialEq)]
pub struct ListingProps {
    pub side: Side,
    pub send: Sender,
    pub summary: Part<Summary>,
    /// How many lines have each mark.
    pub counts: Vec<(Mark, u32)>,
    pub attributes: bool,
    pub unchanged: bool,
    pub hides_removed: bool,
    pub editing: bool,
    /// Whether there is a pane after, which then has the button that edits it.
    pub has_after: bool,
    /// Whether `@tgt` can follow the steps.
    pub can_edit_after: bool,
}

pub fn render_toolbar(listings: &Listings, side: Side, shell: &Shell) -> Html {
    html! {
        <ListingTools
            {side}
            send={shell.send.clone()}
            summary={Part::of(&shell.view.summary)}
            counts={shell.view.diff.counts.clone()}
            attributes={shell.query.diff.attributes}
            unchanged={shell.query.diff.unchanged}
            hides_removed={listings.hides_removed}
            has_after={shell.screen.has_after}
            can_edit_after={!shell.view.summary.log && !shell.view.steps.iter().any(|step| step.is_llvm)}
            editing={shell.is_editor_shown()}
        />
    }
}

#[component]
fn ListingTools(props: &ListingProps) -> Html {
    let ListingProps {
        side,
        ref send,
        ref summary,
        ref counts,
        attributes,
        unchanged,
        hides_removed,
        editing,
        has_after,
        can_edit_after,
    } = *props;
    let step = [summary.stage.before, summary.stage.after][side as usize];
    let go_to_hunk = |icon, label, is_forward| {
        icon_button(icon, label, None, send.on(move || ListingAction::GoToHunk { is_forward }))
    };
    html! {
        <>
            if (side == Side::After) == has_after && can_edit_after && summary.function.is_some() {
                <button class="button edit-after" title="Rewrite the function yourself, as @tgt, and have that checked" onclick={send.on(|| EditorAction::EditAfter)}>{"Edit after"}</button>
            }
            if side == Side::Before {
                <span class="gap" />
                if has_after || !editing {
                    {render_switch("The left pane shows", &["Edit", "Diff"], usize::from(!editing), send.with(|index| ScreenAction::Editing(index == 0)))}
                }
            } else {
                <span class="counts gap">
                    for &(mark, count) in counts {
                        <span class={mark.name()} title={format!("{} {}", counted(count as usize, "line"), mark.name())}>
                            {mark.sign()}{count}
                        </span>
                    }
                </span>
                if !counts.is_empty() {
                    {go_to_hunk(Icon::ChevronUp, "Previous change", false)}
                    {go_to_hunk(Icon::Chevron, "Next change", true)}
                }
                <Menu label="Diff options" class="tool" face={Icon::More.html()}>
                    {render_checkbox("Show attributes and metadata", attributes, send.with(|_| ListingAction::ToggleAttributes))}
                    {render_checkbox("Show unchanged lines", unchanged, send.with(|_| ListingAction::ToggleUnchanged))}
                    if editing {
                        {render_checkbox("Show removed lines", !hides_removed, send.with(|_| ListingAction::ToggleRemoved))}
                    }
                </Menu>
            }
            <Menu label={["Export the IR before", "Export the IR after"][side as usize]} class="tool" face={Icon::Download.html()}>
                {item("Copy the function", summary.function.is_some(), send.on(move || ExportAction::CopyFunction(side)))}
                {item("Save the module as .ll", true, send.on(move || ExportAction::Module(step)))}
                {item("Save a C header", true, send.on(move || ExportAction::Header(step)))}
                if side == Side::After && !counts.is_empty() {
                    {item("Save the diff as text", true, send.on(|| ExportAction::Diff))}
                    {item("Save the diff as SVG", true, send.on(|| ExportAction::Image(Image::Diff, Format::Svg)))}
                    {item("Save the diff as PNG", true, send.on(|| ExportAction::Image(Image::Diff, Format::Png)))}
                }
            </Menu>
        </>
    }
}
