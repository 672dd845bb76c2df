//! The list of problems, with their fixes and explanations, and what was assumed about a pasted fragment.

use phiddle_protocol::{Explanation, Problem, Request, Response, Severity, Summary};
use yew::prelude::*;

use super::action::EditorAction;
use crate::codemirror;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::{Icon, Part, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub summary: Part<Summary>,
    pub problems: Part<Vec<Problem>>,
    pub assumptions: Part<Vec<String>>,
}

#[component]
pub fn Problems(props: &Props) -> Html {
    let Summary { errors, warnings, log, .. } = *props.summary;
    let unlisted = ((errors + warnings) as usize).saturating_sub(props.problems.len());
    html! {
        <>
            for problem in props.problems.iter() { <Entry send={props.send.clone()} problem={problem.clone()} /> }
            if unlisted > 0 { <p class="hint">{format!("And {unlisted} more.")}</p> }
            if errors > 0 && !log && props.summary.violations.is_empty() {
                <p class="hint">{render_reduce_button(&props.send)}</p>
            }
            if !props.assumptions.is_empty() {
                <div class="problem" data-testid="assumptions">
                    <span class="note">{Icon::Wand.html()}</span>
                    <div>
                        <p class="message">{"This was a fragment, so Phiddle completed it. Undo takes that back. It assumed:"}</p>
                        <ul>for assumption in props.assumptions.iter() { <li>{prose(assumption)}</li> }</ul>
                    </div>
                </div>
            } else if errors > 0 && !log {
                <p class="hint">
                    {"Is this only part of a module? "}
                    <button class="text" onclick={props.send.on(|| EditorAction::Complete)}>{"Fill in what is missing"}</button>
                </p>
            } else if props.problems.is_empty() {
                <p class="hint">{"No problems."}</p>
            }
        </>
    }
}

/// The button that shrinks the text while it keeps the fault on screen.
pub fn render_reduce_button(send: &Sender) -> Html {
    let onclick = send.on(|| EditorAction::RequestEdits(Box::new(Request::Reduce), "Reduced the module."));
    html! { <button class="button" title="Remove all that this fault does not need" {onclick}>{"Reduce"}</button> }
}

#[derive(Properties, PartialEq)]
struct EntryProps {
    send: Sender,
    problem: Problem,
}

#[component]
fn Entry(EntryProps { send, problem }: &EntryProps) -> Html {
    let explanation = use_state(|| None::<Explanation>);
    let shown = explanation.as_ref().filter(|explanation| explanation.code == problem.code);
    let explain = {
        let (explanation, send, code, open) =
            (explanation.setter(), send.clone(), problem.code.clone(), shown.is_some());
        move |_| {
            if open {
                return explanation.set(None);
            }
            let explanation = explanation.clone();
            let reply = move |answer| {
                if let Response::Explanation(found) = answer {
                    explanation.set(Some(found));
                }
            };
            send.emit(ShellAction::Request(Request::Explain(code.clone()), reply.into()));
        }
    };
    let (class, icon) = match problem.severity {
        Severity::Error => ("error", Icon::Error),
        Severity::Warning => ("warning", Icon::Warning),
        Severity::Note => ("note", Icon::Note),
    };
    let go_to = |at: u32| send.on(move || EditorAction::GoTo(at));
    let fix = |fix: &phiddle_protocol::Fix| {
        let edits = fix.edits.clone();
        html! {
            <button class="button fix" onclick={send.on(move || EditorAction::Fix(edits.clone()))}>
                {Icon::Wand.html()}<span>{prose(&fix.title)}</span>
            </button>
        }
    };
    html! {
        <div class="problem">
            <span {class} role="img" aria-label={class}>{icon.html()}</span>
            <div>
                <p class="headline">
                    <button class="message" onclick={go_to(problem.range.from)}>
                        <span class="place">{format!("{}:{}", problem.line, problem.column)}</span>
                        {prose(&problem.message)}
                    </button>
                    {for problem.fixes.iter().map(fix)}
                    <button class="text code" aria-expanded={shown.is_some().to_string()} title="Explain this rule" onclick={explain}>
                        {format!("Explain {}", problem.code)}
                    </button>
                </p>
                for related in &problem.related {
                    <button class="related" onclick={go_to(related.range.from)}>
                        <span class="place">{format!("line {}", related.line)}</span>{prose(&related.label)}
                    </button>
                }
                if let Some(help) = &problem.help { <p class="help">{prose(help)}</p> }
                if let Some(explanation) = shown { {explained(explanation)} }
            </div>
        </div>
    }
}

fn explained(explanation: &Explanation) -> Html {
    let sample = |caption: &str, text: &str| {
        html! { if !text.is_empty() { <figure><figcaption>{caption}</figcaption><pre>{coloured(text)}</pre></figure> } }
    };
    html! {
        <div class="explanation" data-testid="explanation">
            <h3>{prose(&explanation.title)}</h3>
            for paragraph in explanation.text.split("\n\n") { <p>{prose(paragraph)}</p> }
            <div class="samples">{sample("Wrong", &explanation.wrong)}{sample("Right", &explanation.right)}</div>
        </div>
    }
}

fn coloured(text: &str) -> Html {
    let (mut parts, mut end) = (Vec::new(), 0);
    for (range, class) in codemirror::tokens(text) {
        parts.push(Html::from(&text[end..range.start]));
        end = range.end;
        parts.push(html! { <span class={codemirror::class_name(class)}>{&text[range]}</span> });
    }
    parts.into_iter().chain([Html::from(&text[end..])]).collect()
}
