//! The lesson beside the panes: opening one, moving through its steps, grading answers, and writing an exercise.

use std::rc::Rc;

use phiddle_protocol::{Grade, Lesson, LessonState, Playground, Question, Request, Response};
use wasm_bindgen_futures::spawn_local;

use super::action::{LessonAction, Submission};
use super::catalogue;
use super::prediction::{Picker, reveal_solution};
use crate::features::documents::{Target, format_attempt_prefix};
use crate::features::llvm::LlvmAction;
use crate::message::Message;
use crate::shell::{Cause, Event, Feature, Notice, Shell};
use crate::storage::{Progress, Summary};

/// The state that goes with `query.lesson`.
#[derive(Default)]
pub struct Lessons {
    pub(super) lesson: Option<Rc<Lesson>>,
    /// The attempt that `progress` is of.
    attempt: String,
    pub(super) progress: Progress,
    pub(super) grades: Option<(Submission, Rc<Vec<Grade>>)>,
    pub(super) is_writing: bool,
    /// Whether the lesson came from the form.
    pub(super) is_own: bool,
    pub(super) picker: Picker,
}

impl Feature for Lessons {
    type Action = LessonAction;

    fn handle_action(&mut self, action: LessonAction, shell: &mut Shell) {
        match action {
            LessonAction::Choose(name) => {
                let send = shell.send.clone();
                spawn_local(async move {
                    let step = Progress::load(&name).step;
                    send.emit(match catalogue::fetch(&name).await {
                        Some(markdown) => {
                            LessonAction::Begin(LessonState { markdown, step, name: Some(name), answers: Vec::new() })
                                .into()
                        }
                        None => Message::from(Notice::error("The lesson could not be fetched. Are you offline?")),
                    });
                });
            }
            LessonAction::Begin(state) => read_lesson(shell, state, true),
            LessonAction::Read(mut state, lesson, true) => {
                state.step = state.step.min(lesson.steps.len() as u32 - 1);
                // A lesson from a file continues where the same file was left.
                let attempt = state.name.clone().unwrap_or_else(|| format_attempt_prefix(&state.markdown) + "file");
                open_step(shell, &lesson, state, attempt, Cause::Step);
            }
            LessonAction::Read(read, lesson, false) => {
                if let Some(state) = shell.query.lesson.as_mut().filter(|state| state.markdown == read.markdown) {
                    state.step = state.step.min(lesson.steps.len() as u32 - 1);
                    shell.workspace.summary.borrow_mut().step = state.step;
                    self.lesson = Some(Rc::new(*lesson));
                    // The editor's picks are marked with the next view.
                    if shell.query.prediction.is_some() {
                        shell.refresh_view();
                    }
                }
            }
            LessonAction::Step(step) => self.leave_step(shell, step, Cause::Step),
            LessonAction::Reset => self.leave_step(shell, get_step(shell), Cause::Reset),
            LessonAction::Grade => {
                let (Some(state), submission) = (shell.query.lesson.clone(), get_submission(shell)) else { return };
                let request = Box::new(Request::Grade(state, submission.1.clone()));
                let reply = shell.create_reply(move |response| match response {
                    Response::Grades(grades) => Some(LessonAction::Graded(submission.clone(), grades).into()),
                    _ => None,
                });
                shell.send.emit(LlvmAction::Start(request, reply));
            }
            LessonAction::Graded(submission, grades) if submission == get_submission(shell) => {
                if grades.iter().all(Grade::is_met) {
                    self.record_solution(shell);
                }
                self.grades = Some((submission, Rc::new(grades)));
            }
            LessonAction::Graded(..) => {}
            LessonAction::TogglePick(index) => toggle_pick(shell, get_question(&self.lesson, shell), index),
            LessonAction::SubmitPrediction => {
                let Some(question) = get_question(&self.lesson, shell) else { return };
                let prediction = shell.query.prediction.get_or_insert_default();
                prediction.is_submitted = true;
                let is_solved = question.count_mistakes(prediction) == 0;
                shell.mark_modified();
                reveal_solution(question, shell);
                if is_solved {
                    self.record_solution(shell);
                }
            }
            LessonAction::Close | LessonAction::Write => {
                let cause = if matches!(action, LessonAction::Write) { Cause::Authoring } else { Cause::Choice };
                if shell.query.lesson.is_none() {
                    self.is_writing = cause == Cause::Authoring;
                    return;
                }
                // The answer stays as it is, and further edits go to a copy.
                let mut copy = shell.workspace.take_snapshot();
                (copy.summary, copy.settings.playground.lesson) = (Summary::new(), None);
                copy.settings.playground.prediction = None;
                shell.send.emit(Target { fallback: Some(copy), cause, ..Target::default() });
            }
            LessonAction::Preview(playground) => shell.send.emit(Target::new(*playground, Cause::Preview)),
            LessonAction::Revise => {
                let last = self.lesson.as_ref().and_then(|lesson| lesson.steps.last());
                let Some(step) = last else { return };
                let mut start = step.start.clone();
                if let Some(question) = &step.question {
                    (start.passes, start.overlay) = (question.passes.clone(), question.overlay.clone());
                }
                shell.send.emit(Target::new(start, Cause::Authoring));
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        let question = get_question(&self.lesson, shell);
        if let Some(lesson) = self.lesson.as_ref().filter(|_| question.is_some() && matches!(event, Event::Sync)) {
            self.picker.track_panes(shell, &lesson.steps[get_step(shell) as usize].start.text);
        }
        let shown_question = question.filter(|question| self.picker.is_shown(question, shell));
        match event {
            Event::SettingsLoaded(settings) => shell.query.prediction = settings.playground.prediction.clone(),
            Event::SelectionChanged => {
                if let Some(index) = shown_question.and_then(|it| self.picker.take_clicked_index(it, shell)) {
                    toggle_pick(shell, question, index);
                }
            }
            Event::ViewUpdated { .. } if shell.is_view_of_revision => self.picker.mark_editor(shown_question, shell),
            Event::Rendered { .. } => self.picker.mark_elements(shown_question, shell),
            Event::DocumentOpened { lesson, cause, .. } => self.open_lesson(shell, lesson.clone(), cause),
            Event::Sync => {
                shell.title =
                    self.lesson.as_ref().map(|lesson| format!("{}, step {}", lesson.title, get_step(shell) + 1));
            }
            _ => {}
        }
    }
}

impl Lessons {
    /// Takes over the lesson of the document that has just become the workspace's.
    fn open_lesson(&mut self, shell: &mut Shell, state: Option<LessonState>, cause: &Cause) {
        let attempt = state.as_ref().map(|_| shell.workspace.summary.borrow().attempt.clone()).unwrap_or_default();
        let is_same_text =
            state.as_ref().zip(shell.query.lesson.as_ref()).is_some_and(|(new, old)| new.markdown == old.markdown);
        if !is_same_text || attempt != self.attempt {
            let is_writing = *cause == Cause::Authoring || self.is_writing && state.is_none();
            let picker = std::mem::take(&mut self.picker);
            *self = Self { attempt, picker, is_writing, is_own: *cause == Cause::Preview, ..Self::default() };
            state.iter().for_each(|state| read_lesson(shell, state.clone(), false));
        }
        if let Some(state) = &state {
            let Self { attempt, progress, .. } = self;
            progress.merge_stored(attempt);
            progress.step = state.step;
            if state.name.is_some() {
                progress.save(attempt);
            }
        }
        shell.query.lesson = state;
    }

    fn record_solution(&mut self, shell: &mut Shell) {
        let step = get_step(shell);
        let Self { lesson: Some(lesson), attempt, progress, .. } = self else { return };
        progress.merge_stored(attempt);
        progress.solved.retain(|&other| other != step);
        progress.solved.push(step);
        let mut exercises = (0..).zip(&lesson.steps).filter(|(_, step)| step.is_graded());
        progress.done |= exercises.all(|(index, _)| progress.solved.contains(&index));
        progress.save(attempt);
        // Only a stored document leads back to a linked lesson's attempt.
        if shell.workspace.summary.borrow().revision == 0 {
            shell.mark_modified();
        }
    }

    /// Goes to `step` of the lesson on screen. The current answer joins the others, unless the step is being reset.
    fn leave_step(&self, shell: &Shell, step: u32, cause: Cause) {
        let (Some(lesson), Some(mut state)) = (self.lesson.clone(), shell.query.lesson.clone()) else { return };
        let answer = shell.workspace.take_snapshot().to_answer();
        let is_initial = |start: &Playground| {
            let get_source_hash = |it: &Playground| it.source.as_ref().map(|source| source.hash_inputs());
            let is_compiled = start.source.is_some() && !shell.view.source.is_ir_edited;
            (is_compiled || start.text == answer.text)
                && get_source_hash(start) == get_source_hash(&answer)
                && start.passes == answer.passes
                && answer.prediction.is_none()
        };
        if cause != Cause::Reset && !lesson.steps.get(state.step as usize).is_some_and(|it| is_initial(&it.start)) {
            state.answers.push((state.step, answer));
        }
        open_step(shell, &lesson, LessonState { step, ..state }, self.attempt.clone(), cause);
    }
}

fn read_lesson(shell: &mut Shell, state: LessonState, sets_up: bool) {
    shell.send_request(Request::ReadLesson(state.markdown.clone()), move |response| match response {
        Response::Lesson(lesson) => Some(LessonAction::Read(state.clone(), lesson, sets_up).into()),
        _ => None,
    });
}

fn get_step(shell: &Shell) -> u32 {
    shell.query.lesson.as_ref().map_or(0, |state| state.step)
}

fn get_question<'a>(lesson: &'a Option<Rc<Lesson>>, shell: &Shell) -> Option<&'a Question> {
    lesson.as_ref()?.steps.get(get_step(shell) as usize)?.question.as_ref()
}

fn toggle_pick(shell: &mut Shell, question: Option<&Question>, index: usize) {
    let Some(candidate) = question.and_then(|question| question.candidates.get(index)) else { return };
    let prediction = shell.query.prediction.get_or_insert_default();
    if prediction.is_submitted {
        return;
    }
    match prediction.picks.iter().position(|name| *name == candidate.name) {
        Some(index) => _ = prediction.picks.remove(index),
        None => prediction.picks.push(candidate.name.clone()),
    }
    shell.mark_modified();
}

pub(super) fn get_submission(shell: &Shell) -> Submission {
    (shell.revision, shell.query.passes.clone(), shell.query.llvm)
}

/// Opens the step of `state`: its stored document, or else the answer that a link brought, or else its own IR.
fn open_step(shell: &Shell, lesson: &Lesson, state: LessonState, attempt: String, cause: Cause) {
    let answer = state.answers.iter().find(|answer| answer.0 == state.step).map(|answer| &answer.1);
    let Some(start) = answer.or(lesson.steps.get(state.step as usize).map(|step| &step.start)).cloned() else {
        return;
    };
    let mut target =
        Target { is_step: cause != Cause::Reset, ..Target::new(Playground { lesson: Some(state), ..start }, cause) };
    target.fallback.iter_mut().for_each(|document| document.summary.attempt.clone_from(&attempt));
    shell.send.emit(target);
}
