//! The steps: a strip of chips, or a searchable list once there are many. Also the offer to remove `optnone`.

use std::ops::Range;

use phiddle_protocol::{Catalogue, Pass, Step, StepRange, StepState, Summary};
use web_sys::Element;
use yew::prelude::*;

use super::add_pass::AddPass;
use super::presets::presets;
use super::state::{Pipeline, PipelineAction};
use super::step_rows::{StepFilter, StepRow, is_member, list_step_rows};
use crate::dom;
use crate::features::check::{Verdicts, badge};
use crate::features::editor::EditorAction;
use crate::message::Sender;
use crate::shell::Shell;
use crate::widgets::{Icon, Menu, Part, counted, icon_button, item, prose};

/// The kind of data that a dragged chip carries.
const DRAGGED: &str = "application/x-phiddle-pass";

/// A pipeline with more steps, the input included, is a list.
const MAX_STRIP_LENGTH: usize = 5;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub passes: Vec<Pass>,
    pub steps: Part<Vec<Step>>,
    pub catalogue: Part<Catalogue>,
    pub summary: Part<Summary>,
    pub verdicts: Verdicts,
    /// Whether the input is compared with the last step, because the user chose no step.
    pub whole: bool,
    /// Whether a list may take a column of its own.
    pub allows_column: bool,
}

pub fn render_strip(pipeline: &Pipeline, Shell { send, query, view, .. }: &Shell, verdicts: Verdicts) -> Html {
    html! {
        <Strip
            send={send.clone()}
            passes={query.passes.clone()}
            steps={Part::of(&view.steps)}
            catalogue={Part::of(&pipeline.catalogue)}
            summary={Part::of(&view.summary)}
            {verdicts}
            whole={query.stage.is_none()}
            allows_column={query.lesson.is_none()}
        />
    }
}

#[component]
fn Strip(props: &Props) -> Html {
    let (list, filter) = (use_node_ref(), use_state(StepFilter::default));
    let current = if props.whole { 0 } else { props.summary.stage.after as usize };
    let passes = if props.summary.log { &[][..] } else { &props.passes };
    let count = if props.summary.log || has_llvm_step(props) {
        props.steps.len()
    } else {
        passes.len() + 1 + usize::from(props.summary.pair)
    };
    let previous_count = use_mut_ref(|| count);
    use_effect_with((current, count, props.steps.len()), {
        let (list, is_log) = (list.clone(), props.summary.log);
        move |&(_, count, step_count)| {
            let has_new_pass = count == *previous_count.borrow() + 1 && !is_log;
            // A chip grows when the core's result for it arrives.
            if count == step_count {
                previous_count.replace(count);
            }
            let selector = if has_new_pass { "li:last-child" } else { "li:has([aria-current])" };
            list.cast::<Element>().iter().for_each(|list| reveal_row(list, selector));
        }
    });
    let is_long = count > MAX_STRIP_LENGTH;
    let rows = match is_long && props.steps.len() == count {
        true => list_step_rows(&props.steps, passes, &props.catalogue.presets, current, &filter),
        false => (0..count).map(|index| StepRow::Step(index, false)).collect(),
    };
    let render_row = |row| match row {
        StepRow::Step(index, is_nested) => render_chip(props, index, index == current, is_nested),
        StepRow::Preset { preset_index, steps, is_expanded } => {
            let title = &props.catalogue.presets[preset_index].title;
            render_heading(props, title, steps, is_expanded, &filter, Html::default())
        }
        StepRow::Pipeline { pass_index, steps, is_expanded } => {
            let Some(pass) = passes.get(pass_index) else {
                return html! { <li key={format!("preset {}", steps.start)} /> };
            };
            let menu = options(props, pass_index, pass, steps.end as u32 - 1);
            render_heading(props, &pass.spelling(), steps, is_expanded, &filter, menu)
        }
    };
    let add = html! { <>{Icon::Plus.html()}<span>{"Add pass"}</span></> };
    html! {
        <nav class={classes!("strip", (is_long && props.allows_column).then_some("column"))} aria-label="Pipeline">
            if is_long { {render_filter(props, &filter)} }
            <ol ref={list} data-testid="steps">{for rows.into_iter().map(render_row)}</ol>
            if !props.summary.log {
                <div class="adding">
                    <Menu label="Add pass" class="add" face={add} testid="add-pass">
                        <AddPass send={props.send.clone()} catalogue={props.catalogue.clone()} passes={props.passes.clone()} />
                    </Menu>
                    {presets(&props.catalogue, &props.passes, &props.send)}
                </div>
            }
        </nav>
    }
}

fn render_filter(props: &Props, filter: &UseStateHandle<StepFilter>) -> Html {
    let unchanged_count = props.steps.iter().filter(|step| step.state == StepState::Unchanged).count();
    let oninput = {
        let filter = filter.clone();
        move |event: InputEvent| filter.set(StepFilter { search: dom::value(&event), ..(*filter).clone() })
    };
    let (shows_unchanged, toggled) = (filter.shows_unchanged, filter.clone());
    let toggle = move |_| toggled.set(StepFilter { shows_unchanged: !shows_unchanged, ..(*toggled).clone() });
    let label = format!("Show {}", counted(unchanged_count, "unchanged step"));
    html! {
        <div class="step-filter">
            <input type="search" aria-label="Search steps" placeholder="Search steps" value={filter.search.clone()} {oninput} />
            <button class="tool" title={label.clone()} aria-label={label} aria-pressed={shows_unchanged.to_string()} onclick={toggle}>
                {Icon::Unchanged.html()}{unchanged_count}
            </button>
        </div>
    }
}

fn has_llvm_step(props: &Props) -> bool {
    props.steps.iter().any(|step| step.is_llvm)
}

/// Whose pass the step at `index` is, in a pipeline that has passes of LLVM.
fn render_owner(props: &Props, index: usize) -> Html {
    let step = props.steps.get(index).filter(|step| step.pass_index.is_some() && has_llvm_step(props));
    html! { if let Some(step) = step { <span class="owner">{if step.is_llvm { "LLVM" } else { "Phiddle" }}</span> } }
}

/// The heading of `steps`, which folds them.
fn render_heading(
    props: &Props,
    title: &str,
    steps: Range<usize>,
    is_expanded: bool,
    filter: &UseStateHandle<StepFilter>,
    menu: Html,
) -> Html {
    let (filter, first) = (filter.clone(), steps.start);
    let toggle = move |_| {
        let mut changed = (*filter).clone();
        if changed.toggled_presets.extract_if(.., |step| *step == first).count() == 0 {
            changed.toggled_presets.push(first);
        }
        filter.set(changed);
    };
    let changed_count = props.steps[steps.clone()].iter().filter(|step| step.state == StepState::Changed).count();
    let range = StepRange { before: steps.start as u32 - 1, after: steps.end as u32 - 1 };
    let (icon, verb) = if is_expanded { (Icon::ChevronUp, "Fold") } else { (Icon::Chevron, "Expand") };
    html! {
        <li key={format!("preset {}", steps.start)}>
            <div class="preset">
                <button title="Show what these steps did together" onclick={props.send.on(move || PipelineAction::Compare(range))}>
                    <b>{title}</b>
                    {render_owner(props, first)}
                    <span class="note">{format!("{changed_count} of {} changed it", steps.len())}</span>
                </button>
                {icon_button(icon, format!("{verb} {title}"), None, toggle.into())}
                {menu}
            </div>
        </li>
    }
}

/// Says why passes skipped the function, if they did, and offers the way out.
pub fn render_optnone_notice(summary: &Summary, send: &Sender) -> Html {
    let why = "This function is marked `optnone`, as `clang -O0` marks all, so the passes of `opt` skip it.";
    html! {
        <div class="notice" role="status" data-testid="optnone" hidden={!summary.skipped}>
            if summary.skipped {
                {Icon::Note.html()}
                <span>{prose(why)}</span>
                <button class="button" onclick={send.on(|| EditorAction::RemoveOptnone)}>{"Remove optnone"}</button>
            }
        </div>
    }
}

/// Scrolls `list` to the row that matches `selector`, and keeps the keyboard focus on the current step.
fn reveal_row(list: &Element, selector: &str) {
    let Some(row) = dom::find(list, selector) else { return };
    let least_left = row.offset_left() + row.offset_width() + 48 - list.client_width();
    list.set_scroll_left(list.scroll_left().max(least_left).min(row.offset_left() - 16));
    let least_top = row.offset_top() + row.offset_height() + 32 - list.client_height();
    list.set_scroll_top(list.scroll_top().max(least_top).min(row.offset_top() - 32));
    if dom::find(list, ".step:focus").is_some() {
        dom::focus(list, "[aria-current]");
    }
}

fn render_chip(props: &Props, number: usize, current: bool, is_nested: bool) -> Html {
    let (send, stage) = (&props.send, props.summary.stage);
    let (has_llvm, is_member) = (has_llvm_step(props), is_member(&props.steps, number));
    let pass_index = match has_llvm {
        true => props.steps.get(number).and_then(|step| Some(step.pass_index? as usize)),
        false => number.checked_sub(1).filter(|_| !props.summary.log),
    };
    let pass = pass_index.filter(|_| !is_member).and_then(|index| Some((index, props.passes.get(index)?)));
    // For a moment after an edit of the pipeline, the core's steps are those of the old one.
    let step =
        props.steps.get(number).filter(|step| has_llvm || pass.is_none_or(|(_, pass)| pass.spelling() == step.name));
    let is_off =
        pass.is_some_and(|(_, pass)| pass.off) || is_member && step.is_some_and(|step| step.state == StepState::Idle);
    let name = pass.map(|(_, pass)| pass.spelling()).or(step.map(|step| step.name.clone())).unwrap_or("input".into());
    let state = match step.map(|step| step.state) {
        Some(StepState::Changed) => "changed",
        Some(StepState::Unchanged) => "unchanged",
        Some(StepState::Failed) => "failed",
        Some(StepState::Idle) | None => "idle",
    };
    let compared = (stage.before + 1..=stage.after).contains(&(number as u32)).then_some("compared");
    let verdict = props.verdicts.iter().find(|(it, _)| it.after as usize == number && it.before + 1 == it.after);
    let index = pass.map(|(index, _)| index);
    let onkeydown = {
        let (send, count) = (send.clone(), props.passes.len());
        move |event: KeyboardEvent| {
            let delta = match (event.key().as_str(), index) {
                ("ArrowLeft" | "ArrowUp", _) => -1,
                ("ArrowRight" | "ArrowDown", _) => 1,
                ("Delete", Some(index)) => return send.emit(PipelineAction::Remove(index)),
                _ => return,
            };
            event.prevent_default();
            let moved = index.and_then(|from| Some((from, from.checked_add_signed(delta).filter(|&to| to < count)?)));
            match moved {
                Some((from, to)) if event.alt_key() => {
                    send.emit(PipelineAction::Move(from, to));
                    send.emit(PipelineAction::Step(to as u32 + 1));
                }
                _ if event.alt_key() => {}
                _ => send.emit(PipelineAction::StepBy(delta as i32)),
            }
        }
    };
    let ondragstart = move |event: DragEvent| {
        if let (Some(transfer), Some(index)) = (event.data_transfer(), index) {
            // Without the data, the drop does nothing.
            let _ = transfer.set_data(DRAGGED, &index.to_string());
        }
    };
    let ondrop = {
        // The input and `@tgt` stay at the ends.
        let (send, to) =
            (send.clone(), pass_index.map_or(number, |index| index + 1).min(props.passes.len()).saturating_sub(1));
        move |event: DragEvent| {
            if let Some(from) = event.data_transfer().and_then(|transfer| transfer.get_data(DRAGGED).ok()?.parse().ok())
            {
                send.emit(PipelineAction::Move(from, to));
            }
        }
    };
    html! {
        <li key={number} class={is_nested.then_some("nested")} ondragover={|event: DragEvent| event.prevent_default()} {ondrop}>
            <div class={classes!("chip", state, compared, is_off.then_some("off"))}>
                <button
                    class="step"
                    aria-current={current.then_some("step")}
                    title={if number == 0 { "Compare the input with the last step".into() } else { format!("Show what {name} did") }}
                    draggable={index.map(|_| "true")}
                    onclick={send.on(move || PipelineAction::Step(number as u32))}
                    {onkeydown}
                    {ondragstart}
                >
                    <span class="name" data-index={(number > 0).then(|| number.to_string())}>{&name}</span>
                    if !is_member || !is_nested { {render_owner(props, number)} }
                    if let Some(step) = step.filter(|step| !step.note.is_empty()) { <span class="note">{&step.note}</span> }
                    if let Some((_, verdict)) = step.and(verdict) { {badge(verdict.as_deref())} }
                    if let Some(&count) = step.and(props.summary.violations.get(number)) { {violations(count)} }
                </button>
                if let Some((index, pass)) = pass {
                    {options(props, index, pass, number as u32)}
                } else if (props.summary.log || is_member) && current || is_off {
                    <Menu label="Options for this step" class="tool" face={Icon::More.html()}>
                        if let Some(index) = pass_index { {render_member_options(props, index, &name, is_off)} }
                        {item("Use its output as the input", true, send.on(move || PipelineAction::Adopt(number as u32)))}
                    </Menu>
                }
            </div>
        </li>
    }
}

/// How much of the ABI is still broken after a step.
fn violations(count: u32) -> Html {
    let words = counted(count as usize, "violation");
    html! {
        <span
            class={classes!("violations", (count == 0).then_some("none"))}
            data-testid="violations"
            role="img"
            aria-label={words.clone()}
            title={format!("{words} of the ABI, in this function and among the globals")}
        >
            {if count == 0 { Icon::Check } else { Icon::Error }.html()}{count}
        </span>
    }
}

/// The summary and the switch of a step inside LLVM's pipeline at `index`.
fn render_member_options(props: &Props, index: usize, step_name: &str, is_off: bool) -> Html {
    let name = step_name.split(' ').next().unwrap_or_default().to_owned();
    let info = props.catalogue.passes.iter().rfind(|info| info.in_opt.as_ref() == Some(&name));
    let label = if is_off { "Switch on every run of it" } else { "Switch off every run of it" };
    html! {
        // A pass that LLVM requires is not in the catalogue.
        if let Some(info) = info {
            <p class="hint">{prose(&info.summary)}</p>
            {item(label, true, props.send.on(move || PipelineAction::ToggleMember(index, name.clone())))}
        }
    }
}

/// The menu of the pass at `index`, whose output is the step `last_step`.
fn options(props: &Props, index: usize, pass: &Pass, last_step: u32) -> Html {
    let send = &props.send;
    let info = props.catalogue.find(&pass.name);
    let onchange =
        send.with(move |event: Event| PipelineAction::Parameter(index, dom::value(&event).trim().to_owned()));
    html! {
        <Menu label={format!("Options for {}", pass.name)} class="tool" face={Icon::More.html()}>
            if let Some(info) = info { <p class="hint">{prose(&info.summary)}</p> }
            if let Some(meaning) = info.and_then(|info| info.parameter.as_ref()) {
                <label class="parameter">{prose(meaning)}<input value={pass.parameter.clone()} {onchange} /></label>
            }
            {item(if pass.off { "Switch on" } else { "Switch off" }, true, send.on(move || PipelineAction::Toggle(index)))}
            {item("Move earlier", index > 0, send.on(move || PipelineAction::Move(index, index.saturating_sub(1))))}
            {item("Move later", index + 1 < props.passes.len(), send.on(move || PipelineAction::Move(index, index + 1)))}
            {item("Use its output as the input", true, send.on(move || PipelineAction::Adopt(last_step)))}
            {item("Remove", true, send.on(move || PipelineAction::Remove(index)))}
        </Menu>
    }
}
