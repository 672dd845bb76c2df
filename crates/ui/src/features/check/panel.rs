//! The Check tab, and the badge that stands for a verdict.

use std::rc::Rc;

use phiddle_protocol::check::{Counterexample, Verdict};
use phiddle_protocol::{Call, Step, StepRange, Summary};
use yew::prelude::*;

use super::state::{CheckAction, CheckTool, Verdicts, get_compared_range};
use crate::features::editor::{EditorAction, render_reduce_button};
use crate::features::pipeline::PipelineAction;
use crate::features::run::RunAction;
use crate::message::Sender;
use crate::shell::{Drawer, ScreenAction, Shell};
use crate::widgets::{Icon, Part, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub summary: Part<Summary>,
    pub steps: Part<Vec<Step>>,
    /// The steps compared, if any of them changes the function.
    pub stage: Option<StepRange>,
    pub verdicts: Verdicts,
    pub disable_undef_input: bool,
}

/// A verdict as an icon and a word. Without one, the check is under way.
pub fn badge(verdict: Option<&Verdict>) -> Html {
    let icon = match verdict {
        Some(Verdict::Proved { .. }) => Icon::Check,
        Some(Verdict::Wrong(_)) => Icon::Error,
        Some(Verdict::Tested { .. }) => Icon::Flask,
        Some(Verdict::Unknown(_)) => Icon::Help,
        None => Icon::Waiting,
    };
    let name = verdict.map_or("checking", Verdict::name);
    let title = verdict.map(|verdict| sentence(verdict).replace('`', ""));
    html! { <span class="seal" data-testid="badge" data-verdict={name} {title}>{icon.html()}{name}</span> }
}

fn sentence(verdict: &Verdict) -> String {
    let mut words = format!("{verdict}.");
    words.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    words
}

pub fn render_panel(tool: &CheckTool, shell: &Shell) -> Html {
    html! {
        <CheckPanel
            send={shell.send.clone()}
            summary={Part::of(&shell.view.summary)}
            steps={Part::of(&shell.view.steps)}
            stage={get_compared_range(shell)}
            verdicts={tool.list_verdicts(shell)}
            disable_undef_input={shell.query.disable_undef_input}
        />
    }
}

#[component]
fn CheckPanel(props: &Props) -> Html {
    let Props { send, summary, steps, verdicts, .. } = props;
    let name = |step: u32| steps.get(step as usize).map_or("", |step| &step.name);
    let row = |(stage, verdict): &(StepRange, Option<Rc<Verdict>>)| {
        let step = stage.after;
        html! {
            <button class="remark" title="Compare this step with the one before" onclick={send.on(move || PipelineAction::Step(step))}>
                {badge(verdict.as_deref())}
                <span class="pass">{name(step)}</span>
                if let Some(verdict) = verdict { <span>{prose(&sentence(verdict))}</span> }
            </button>
        }
    };
    let mut rows: Vec<_> = verdicts.iter().filter(|(stage, _)| stage.before + 1 == stage.after).collect();
    rows.sort_by_cached_key(|(stage, _)| stage.after);
    let compared = verdicts.iter().find(|wanted| Some(wanted.0) == props.stage && summary.halted.is_none());
    html! {
        <>
            <div class="ruling" data-testid="verdict">
                if let Some((_, verdict)) = compared {
                    <h3>
                        {badge(verdict.as_deref())}
                        <span>{prose(&format!("From `{}` to `{}`", name(summary.stage.before), name(summary.stage.after)))}</span>
                    </h3>
                    <p role="status">if let Some(verdict) = verdict { {prose(&sentence(verdict))} }</p>
                    if let Some(Verdict::Wrong(example)) = verdict.as_deref() { {render_counterexample(example, summary, send)} }
                    <label title="Assume that arguments, memory and the results of calls are never undef, even without noundef">
                        <input type="checkbox" checked={props.disable_undef_input} onchange={send.with(|_| CheckAction::ToggleUndefInput)} />
                        {"Disable undef inputs"}
                    </label>
                } else {
                    {render_empty_state(props)}
                }
            </div>
            if rows.len() > usize::from(compared.is_some()) {
                <div class="rulings" role="group" aria-label="Each step">{for rows.into_iter().map(row)}</div>
            }
        </>
    }
}

/// Why there is nothing to check, and what to do about it.
fn render_empty_state(Props { send, summary, steps, .. }: &Props) -> Html {
    let edit = || Some(("Edit after", send.on(|| EditorAction::EditAfter)));
    let (why, offer) = match &summary.halted {
        // What only breaks an ABI is still checked.
        _ if summary.errors > 0 && summary.violations.is_empty() => (
            "The check is made once the errors are fixed.",
            Some(("Show the problems", send.on(|| ScreenAction::Drawer(Drawer::Problems)))),
        ),
        Some(why) => (why.as_str(), None),
        None if summary.function.is_none() => ("There is no function to check.", None),
        None if steps.len() <= 1 => {
            ("Add a pass, or write a rewrite of your own, to learn whether it is right.", edit())
        }
        None => ("These steps change nothing, so there is nothing to check.", edit()),
    };
    html! {
        <>
            <p role="status">{prose(why)}</p>
            if let Some((label, onclick)) = offer { <button class="button" {onclick}>{label}</button> }
        </>
    }
}

fn render_counterexample(example: &Counterexample, summary: &Summary, send: &Sender) -> Html {
    let arguments: Vec<_> = example.arguments.iter().map(|argument| argument.1.clone()).collect();
    let function = summary.function.clone().unwrap_or_default();
    let call = Call { function, arguments, has_stand_ins: true, ..Call::default() };
    html! {
        <>
            <button class="button fix" onclick={send.on(move || RunAction::Open(call.clone()))}>
                {Icon::Play.html()}{"Run the counterexample"}
            </button>
            if summary.pair { {render_reduce_button(send)} }
        </>
    }
}
