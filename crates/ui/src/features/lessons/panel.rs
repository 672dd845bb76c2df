//! The panel that holds a lesson: its steps, and an exercise's goals and hints.

use phiddle_protocol::{Grade, Lesson, Prediction};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::action::LessonAction;
use super::author::AuthorPanel;
use super::catalogue;
use super::frame::Frame;
use super::menu::NextLesson;
use super::prediction::render_question;
use super::state::{Lessons, get_submission};
use crate::message::Sender;
use crate::shell::Shell;
use crate::widgets::{Icon, Part, icon_button, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub lesson: Part<Lesson>,
    pub step: u32,
    /// The name of one of the site's own lessons.
    pub name: Option<String>,
    pub solved: Vec<u32>,
    /// The grades of the answer on screen, once it has been judged.
    pub grades: Option<Part<Vec<Grade>>>,
    /// Whether the user has just written it.
    pub is_own: bool,
    pub prediction: Prediction,
    /// Whether the editor's text differs from the IR of the step's question.
    pub is_text_edited: bool,
}

pub fn render_panel(lessons: &Lessons, shell: &Shell) -> Html {
    let grades = lessons.grades.as_ref().filter(|grades| grades.0 == get_submission(shell));
    match (&lessons.lesson, &shell.query.lesson) {
        _ if lessons.is_writing => html! { <AuthorPanel send={shell.send.clone()} /> },
        (Some(lesson), Some(state)) => html! {
            <LessonPanel
                send={shell.send.clone()}
                lesson={Part::of(lesson)}
                step={state.step}
                name={state.name.clone()}
                solved={lessons.progress.solved.clone()}
                grades={grades.map(|grades| Part::of(&grades.1))}
                is_own={lessons.is_own}
                prediction={shell.query.prediction.clone().unwrap_or_default()}
                is_text_edited={lessons.picker.is_text_edited()}
            />
        },
        _ => html! { <div hidden=true /> },
    }
}

#[component]
fn LessonPanel(props: &Props) -> Html {
    let (send, index, steps) = (&props.send, props.step, &props.lesson.steps);
    let Some(step) = steps.get(index as usize) else { return Html::default() };
    let is_last = index as usize + 1 == steps.len();
    let goal = |(place, sentence): (usize, &String)| {
        let grade = props.grades.as_ref().and_then(|grades| grades.get(place));
        let (word, why) = grade.map_or(("open", ""), Grade::words);
        let mark = match grade {
            Some(Grade::Met(_)) => html! { <span class="valid">{Icon::Check.html()}</span> },
            Some(Grade::Missed(_)) => html! { <span class="error">{Icon::Error.html()}</span> },
            Some(Grade::Undecided(_)) => html! { <span class="warning">{Icon::Help.html()}</span> },
            None => html! { <span class="note">{Icon::Minus.html()}</span> },
        };
        html! {
            <li data-grade={word}>
                <span role="img" aria-label={word} title={word}>{mark}</span>
                <div>{prose(sentence)}if !why.is_empty() { <p>{prose(why)}</p> }</div>
            </li>
        }
    };
    let verdict = props.grades.as_ref().map(|grades| match grades.iter().filter(|grade| grade.is_met()).count() {
        met if met == grades.len() => html! { <span class="valid">{"Solved"}</span> },
        met => html! { <span class="error">{format!("Not yet: {met} of {} met", grades.len())}</span> },
    });
    let body = html! {
        <>
            // A new element for each step starts at its top, with its hints closed.
            <div key={format!("{index} {}", props.lesson.title)} class="reading" tabindex="0" role="group" aria-label="Step">
                if props.is_own {
                    <p class="aside">
                        {"This is what your class will see. Share gives the link, with the IR as it then stands. "}
                        <button class="text" onclick={send.on(|| LessonAction::Revise)}>{"Edit the exercise"}</button>
                    </p>
                }
                if !step.title.is_empty() { <h3>{prose(&step.title)}</h3> }
                <Notes markdown={step.notes.clone()} />
                if let Some(question) = &step.question {
                    {render_question(question, &props.prediction, props.is_text_edited, send)}
                }
                if !step.goals.is_empty() {
                    <ul class="goals" aria-label="Goals">{for step.goals.iter().enumerate().map(goal)}</ul>
                    <div class="judging">
                        <button class="button primary" onclick={send.on(|| LessonAction::Grade)}>{"Check my answer"}</button>
                        <span role="status" data-testid="grade">{verdict}</span>
                    </div>
                }
                for (number, hint) in (1..).zip(&step.hints) {
                    <details><summary>{format!("Hint {number}")}</summary><Notes markdown={hint.clone()} /></details>
                }
            </div>
            <div class="paging">
                {icon_button(Icon::Rewind, "Start this step again", None, send.on(|| LessonAction::Reset))}
                <div class="gap">
                    for number in (0..steps.len() as u32).filter(|_| steps.len() > 1) {
                        <button
                            class="tool"
                            aria-label={format!("Step {}{}", number + 1, if props.solved.contains(&number) { ", solved" } else { "" })}
                            aria-pressed={(number == index).to_string()}
                            onclick={send.on(move || LessonAction::Step(number))}
                        >
                            if props.solved.contains(&number) { {Icon::Check.html()} } else { {number + 1} }
                        </button>
                    }
                </div>
                if !is_last {
                    <button class="button" onclick={send.on(move || LessonAction::Step(index + 1))}>{"Next"}</button>
                } else if let Some(name) = &props.name {
                    <NextLesson send={send.clone()} after={name.clone()} />
                }
            </div>
        </>
    };
    html! { <Frame send={send.clone()} title={props.lesson.title.clone()}>{body}</Frame> }
}

#[derive(Properties, PartialEq)]
struct NotesProps {
    markdown: String,
}

/// Markdown. If the renderer cannot be fetched, the notes are shown as they were written.
#[component]
fn Notes(props: &NotesProps) -> Html {
    let shown = use_state(Html::default);
    use_effect_with(props.markdown.clone(), {
        let shown = shown.setter();
        move |markdown: &String| {
            let markdown = markdown.clone();
            spawn_local(async move {
                shown.set(match catalogue::render(&markdown).await {
                    Some(markup) => Html::from_html_unchecked(markup.into()),
                    None => html! { <pre>{markdown}</pre> },
                });
            });
        }
    });
    html! { <div class="markdown">{(*shown).clone()}</div> }
}
