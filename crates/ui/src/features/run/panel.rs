//! The Run tab: the call on top, and under it each side's run with its controls.

use std::rc::Rc;

use gloo::events::EventListener;
use phiddle_protocol::{Call, DebugCommand, Finding, Progress, Request, Response, Run, RunStatus, Side};
use yew::prelude::*;

use super::state::{RunAction, RunTool};
use crate::dom;
use crate::features::editor::render_reduce_button;
use crate::message::Sender;
use crate::shell::{Shell, ShellAction};
use crate::widgets::{Icon, Part, icon_button, prose};

const COMMANDS: [(Icon, &str, DebugCommand); 6] = [
    (Icon::Rewind, "Reverse to a breakpoint, or the start", DebugCommand::Reverse),
    (Icon::BlockBack, "Step back one block", DebugCommand::BackBlock),
    (Icon::StepBack, "Step back one instruction", DebugCommand::Back),
    (Icon::StepOn, "Step one instruction", DebugCommand::Step),
    (Icon::BlockOn, "Step one block", DebugCommand::Block),
    (Icon::Play, "Continue to a breakpoint, or the end", DebugCommand::Continue),
];

/// Puts what a field holds into the call.
type Edit = Rc<dyn Fn(&mut Call, String)>;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub run: Part<Run>,
    pub call: Call,
    /// Whether an instruction or a block is selected, and if so whether it has a breakpoint.
    pub breakpoint: Option<bool>,
    /// Whether the first run is of the text in the editor, and has stopped at undefined behaviour.
    pub can_reduce: bool,
}

pub fn render_panel(tool: &RunTool, shell: &Shell) -> Html {
    let breakpoint = tool.get_selected_line(shell).map(|location| tool.query.breakpoints.contains(&location));
    let has_fault =
        shell.view.run.sides.first().is_some_and(|it| it.standing == RunStatus::Failed && !it.findings.is_empty());
    let can_reduce = has_fault && shell.view.summary.stage.before == 0 && !shell.view.summary.log;
    html! { <RunPanel send={shell.send.clone()} run={Part::of(&shell.view.run)} call={tool.query.call.clone()} {breakpoint} {can_reduce} /> }
}

#[component]
fn RunPanel(props: &Props) -> Html {
    let Props { send, run, call, .. } = props;
    let functions = use_state(Rc::<Vec<String>>::default);
    let list_functions = {
        let functions = functions.setter();
        let reply = Callback::from(move |answer| {
            if let Response::Functions(all) = answer {
                functions.set(Rc::new(all.into_iter().map(|function| function.name).collect()));
            }
        });
        send.with(move |()| ShellAction::Request(Request::Functions, reply.clone()))
    };
    use_effect_with(run.function.clone(), {
        let list_functions = list_functions.clone();
        move |_| list_functions.emit(())
    });
    use_effect_with(send.clone(), |send| {
        let send = send.clone();
        let listener = EventListener::new(&gloo::utils::document(), "pointerdown", move |event| {
            let line = dom::closest(event, ".row, g.line").and_then(|line| dom::key_in(&line, "data-key"));
            if let Some((key, line)) = dom::key_at(event).zip(line) {
                send.emit(RunAction::LineClicked([key, line]));
            }
        });
        move || drop(listener)
    });
    let change = |edit: Edit| {
        let call = call.clone();
        send.with(move |event: Event| {
            let mut call = call.clone();
            edit(&mut call, dom::value(&event));
            RunAction::Call(call)
        })
    };
    let typed = |edit| change(edit).reform(|event: InputEvent| event.into());
    let argument = |(index, (name, example)): (usize, &(String, String))| {
        let oninput = typed(Rc::new(move |call, text| {
            call.arguments.resize(call.arguments.len().max(index + 1), String::new());
            call.arguments[index] = text;
        }));
        let value = call.arguments.get(index).cloned().unwrap_or_default();
        html! {
            <label><code>{name}</code><input {value} {oninput} placeholder={example.clone()} spellcheck="false" autocapitalize="off" /></label>
        }
    };
    let others = functions.iter().filter(|&name| *name != run.function);
    let titles: &[&str] = if run.sides.len() == 2 { &["Before", "After"] } else { &["Run"] };
    html! {
        <>
            <div class="call">
                <select key={run.function.clone()} class="field" aria-label="Function to run" onfocus={list_functions.reform(|_| ())}
                    onchange={change(Rc::new(|call, name| (call.function, call.arguments) = (name, Vec::new())))}>
                    for name in [&run.function].into_iter().chain(others) {
                        <option key={name.clone()} value={name.clone()} selected={*name == run.function}>{format!("@{name}")}</option>
                    }
                </select>
                {for run.parameters.iter().enumerate().take(32).map(argument)}
                <label>{"Input"}<textarea rows="1" value={call.input.clone()} oninput={typed(Rc::new(|call, text| call.input = text))} spellcheck="false" /></label>
                <label title="Go on after undefined behaviour, with the value that a machine would have">
                    <input type="checkbox" checked={call.keep_going} onchange={change(Rc::new(|call, _| call.keep_going ^= true))} />
                    {"Keep going"}
                </label>
                <label title="Stub what is only declared, as the checker does: a function prints its arguments, and a variable is zero">
                    <input type="checkbox" checked={call.has_stand_ins} onchange={change(Rc::new(|call, _| call.has_stand_ins ^= true))} />
                    {"Stubs"}
                </label>
                <span class="gap" />
                <button class="button" disabled={props.breakpoint.is_none()} title="Stop at the selected line. A click on a line number does the same" onclick={send.on(|| RunAction::ToggleBreakpoint)}>
                    {if props.breakpoint == Some(true) { "Clear breakpoint" } else { "Set breakpoint" }}
                </button>
                <button class="button" title="Write the run's counts into the IR as !prof" onclick={send.on(|| RunAction::WriteProfile)}>{"Write profile"}</button>
                if props.can_reduce { {render_reduce_button(send)} }
            </div>
            if let Some(why) = &run.refusal { <p class="hint" role="status">{prose(why)}</p> }
            <div class="tracks">
                {for Side::BOTH.into_iter().zip(titles).zip(&run.sides).map(|((side, title), progress)| track(side, title, progress, send))}
            </div>
        </>
    }
}

fn track(side: Side, title: &'static str, progress: &Progress, send: &Sender) -> Html {
    let order = |motion| send.on(move || RunAction::Command(side, motion));
    let (class, icon) = match progress.standing {
        RunStatus::Finished if progress.findings.is_empty() => ("valid", Icon::Check),
        RunStatus::Failed => ("error", Icon::Error),
        RunStatus::Finished | RunStatus::Undecided => ("warning", Icon::Warning),
        RunStatus::Running | RunStatus::Paused => ("note", Icon::StepOn),
    };
    let control = |(icon, label, motion)| match motion {
        DebugCommand::Continue if progress.standing == RunStatus::Running => {
            icon_button(Icon::Stop, "Stop", None, order(DebugCommand::Stop))
        }
        _ => icon_button(icon, label, None, order(motion)),
    };
    let finding = |finding: &Finding| {
        html! {
            <div class="finding">
                for (index, (words, inst, step)) in finding.events.iter().enumerate() {
                    <button title={["Go to just before this", "Step back to its origin"][index.min(1)]} onclick={order(DebugCommand::To(*step))}>
                        <code>{inst}</code>
                        <span class={classes!((index == 0).then_some("error"))}>{prose(words)}</span>
                    </button>
                }
            </div>
        }
    };
    html! {
        <section class="track" aria-label={format!("{title}: the run")} data-testid={["run-before", "run-after"][side as usize]}>
            <div class="controls">
                <h3>{title}</h3>
                {for COMMANDS.into_iter().map(control)}
                <span class="steps">{&progress.steps}</span>
            </div>
            <p class="outcome" role="status"><span {class}>{icon.html()}</span><span>{prose(&progress.summary)}</span></p>
            {for progress.findings.iter().map(finding)}
            if !progress.output.is_empty() { <pre class="output">{&progress.output}</pre> }
            if !progress.predictions.is_empty() { <p class="predictions">{prose(&progress.predictions)}</p> }
            <div class="state">
                if !progress.stack.is_empty() {
                    <div>
                        <h4>{"Stack"}</h4>
                        for (spot, inst) in progress.stack.iter().cloned() {
                            <button title={inst} onclick={let spot = spot.clone(); send.on(move || RunAction::Show(spot.clone()))}>
                                <code>{format!("@{}", spot.function)}</code>
                            </button>
                        }
                    </div>
                }
                if !progress.memory.is_empty() {
                    <div>
                        <h4>{"Parameters and memory"}</h4>
                        <dl>
                            for (name, content) in &progress.memory {
                                <div><dt>{name}</dt><dd>{content}</dd></div>
                            }
                        </dl>
                    </div>
                }
            </div>
        </section>
    }
}
