//! A step's prediction question: picking candidates in the panes and in the panel, and showing the result.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::window;
use phiddle_protocol::{Candidate, Key, Overlay, Pick, Prediction, Question};
use serde::Serialize;
use yew::prelude::*;

use super::action::LessonAction;
use crate::codemirror::js;
use crate::dom;
use crate::features::graphs::GraphAction;
use crate::features::pipeline::PipelineAction;
use crate::message::Sender;
use crate::shell::{Shell, ShellAction};
use crate::widgets::prose;

/// The graph's block and the line that a pointer was pressed on.
type ClickTarget = [Option<Key>; 2];

/// A class on the editor's line that has the offset `at`.
#[derive(Serialize)]
struct LineClass {
    at: u32,
    mark: &'static str,
}

/// Connects a question to the panes.
#[derive(Default)]
pub struct Picker {
    /// Set by a press in a pane and cleared by a key, so that moving the selection by keyboard picks nothing.
    click_target: Rc<Cell<Option<ClickTarget>>>,
    listeners: Vec<EventListener>,
    /// The last revision that was compared with the step's text, and whether it differed.
    text_comparison: (u32, bool),
    has_editor_marks: bool,
    has_element_marks: bool,
}

impl Picker {
    /// Whether the text differs from the step's, so that the candidates' keys and ranges do not apply to it.
    pub fn is_text_edited(&self) -> bool {
        self.text_comparison.1
    }

    /// Starts listening for clicks, and compares the editor's text with `step_text`.
    pub fn track_panes(&mut self, shell: &Shell, step_text: &str) {
        if self.text_comparison.0 != shell.revision {
            self.text_comparison = (shell.revision, shell.editor.text().trim_end() != step_text.trim_end());
        }
        for event_type in &["pointerdown", "keydown"][self.listeners.len()..] {
            let click_target = self.click_target.clone();
            self.listeners.push(EventListener::new(&window(), *event_type, move |event| {
                let find_key = |selector| dom::key_in(&dom::closest(event, selector)?, "data-key");
                let pane = dom::closest(event, ".canvas, .cm-content, .row").filter(|_| event.type_() != "keydown");
                click_target.set(pane.map(|_| [find_key(".block"), find_key(".line, .row")]));
            }));
        }
    }

    /// Whether the panes show the function that `question` is about.
    pub fn is_shown(&self, question: &Question, shell: &Shell) -> bool {
        !self.is_text_edited() && shell.view.summary.function.as_ref() == Some(&question.function)
    }

    /// The index of the candidate under the click that made the selection, if a click made it.
    pub fn take_clicked_index(&self, question: &Question, shell: &Shell) -> Option<usize> {
        let ([block, line], selection) = (self.click_target.take()?, &shell.view.selection);
        question.candidates.iter().position(|candidate| match shell.query.pick {
            _ if question.is_about_values => selection.key == Some(candidate.key),
            // On an operand, the selection is its definition, which is elsewhere.
            Some(Pick::Caret(offset)) => (candidate.range.from..=candidate.range.to).contains(&offset),
            _ => [block.or(selection.blocks[0]), line].contains(&Some(candidate.key)),
        })
    }

    /// Marks the editor's picked lines until the prediction is submitted. From then on it has the passes' marks.
    pub fn mark_editor(&mut self, question: Option<&Question>, shell: &Shell) {
        let mut lines = Vec::new();
        if let Some((question, prediction)) = question.zip(shell.query.prediction.as_ref()) {
            for candidate in question.candidates.iter().filter(|it| !prediction.is_submitted && prediction.has_pick(it))
            {
                lines.push(LineClass { at: candidate.range.from, mark: "picked" });
            }
        }
        if std::mem::replace(&mut self.has_editor_marks, !lines.is_empty()) || self.has_editor_marks {
            let lines = if lines.is_empty() { js(&shell.view.line_marks) } else { js(&lines) };
            shell.editor.decorate(js(&()), lines, js(&()));
        }
    }

    /// Marks the picks, or their outcomes, in the graphs and the listings.
    pub fn mark_elements(&mut self, question: Option<&Question>, shell: &Shell) {
        if std::mem::take(&mut self.has_element_marks) {
            dom::for_each("[data-pick]", |element| dom::set(element, "data-pick", None));
        }
        let Some((question, prediction)) = question.zip(shell.query.prediction.as_ref()) else { return };
        for candidate in &question.candidates {
            let Some(state) = get_state(candidate, prediction) else { continue };
            let elements = if question.is_about_values { "tspan, .row span" } else { ".block, .line, .row" };
            let selector = format!(":is({elements})[data-key={}]", candidate.key);
            dom::for_each(&selector, |element| dom::set(element, "data-pick", Some(state)));
            self.has_element_marks = true;
        }
    }
}

/// `picked` before `prediction` is submitted, and the outcome after that.
fn get_state(candidate: &Candidate, prediction: &Prediction) -> Option<&'static str> {
    let is_picked = prediction.has_pick(candidate);
    if prediction.is_submitted { candidate.get_outcome(is_picked) } else { is_picked.then_some("picked") }
}

/// Applies the settings that were withheld while `question` was open.
pub fn reveal_solution(question: &Question, shell: &Shell) {
    shell.send.emit(PipelineAction::Set(question.passes.clone()));
    shell.send.emit(GraphAction::Overlay(question.overlay.as_deref().and_then(Overlay::from_name)));
    shell.send.emit(ShellAction::Select(question.subject));
}

pub fn render_question(question: &Question, prediction: &Prediction, is_text_edited: bool, send: &Sender) -> Html {
    let is_submitted = prediction.is_submitted;
    let render_candidate = |(index, candidate): (usize, &Candidate)| {
        let state = get_state(candidate, prediction);
        html! {
            <li data-state={state}>
                <button
                    aria-pressed={prediction.has_pick(candidate).to_string()}
                    disabled={is_submitted}
                    onclick={send.on(move || LessonAction::TogglePick(index))}
                >
                    <code>{&candidate.label}</code>
                </button>
                if let Some(outcome) = state.filter(|_| is_submitted) {
                    <p><b>{outcome}</b>{": "}{prose(&candidate.reason)}</p>
                }
            </li>
        }
    };
    let (label, class, status) = match is_submitted {
        false => ("Check my prediction", "note", format!("{} picked", prediction.picks.len())),
        true => match question.count_mistakes(prediction) {
            0 => ("Try again", "valid", "Solved".to_owned()),
            count => ("Try again", "error", format!("Not yet: {count} wrong or missed")),
        },
    };
    let help = match is_text_edited {
        true => "The IR was edited. The question is about the step's own IR, so pick in this list.",
        false => "Click in the graph, in the text or in this list. Click again to take a pick back.",
    };
    let onclick = send.on(move || if is_submitted { LessonAction::Reset } else { LessonAction::SubmitPrediction });
    html! {
        <div class="question" role="group" aria-label="Question">
            <p><b>{prose(&question.prompt)}</b></p>
            <p class="note" hidden={is_submitted}>{help}</p>
            <ul>{for question.candidates.iter().enumerate().map(render_candidate)}</ul>
            <div class="judging">
                <button class="button primary" {onclick}>{label}</button>
                <span role="status" data-testid="grade" {class}>{status}</span>
            </div>
        </div>
    }
}
