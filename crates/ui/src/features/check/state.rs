//! Which steps need a verdict, and the worker that computes them.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use phiddle_protocol::check::Verdict;
use phiddle_protocol::{Change, Export, Job, Pass, Request, Response, StepRange, StepState};

use crate::embed;
use crate::features::export::copy_response;
use crate::message::Action;
use crate::shell::{Drawer, Event, Feature, Shell};
use crate::worker::{Build, ClientEvent, WorkerClient, WorkerOutput, create_spawner};

/// A job copies the whole text and may cost a worker, so it waits for a pause in typing.
const DEBOUNCE_MS: u32 = 200;

pub enum CheckAction {
    /// The input has been the same for [`DEBOUNCE_MS`].
    Debounced,
    Output(WorkerOutput),
    /// The worker's response to the job with this identifier.
    Finished(u32, Box<Response>),
    /// The core's export of the two modules of the job with this identifier.
    Exported(u32, Box<Response>),
    /// Copy a bug report on the compared steps.
    CopyBugReport,
    /// Switch whether inputs may be `undef`.
    ToggleUndefInput,
}

impl Action for CheckAction {}

/// The steps that are to be checked, each with its verdict once that is known.
pub type Verdicts = Vec<(StepRange, Option<Rc<Verdict>>)>;

/// What verdicts depend on: the text's revision, the passes, the function unless it waits for LLVM, and whether `undef`
/// inputs are disabled.
type CheckInput = (u32, Vec<Pass>, Option<String>, bool);

/// The checks of the function on screen.
#[derive(Default)]
pub struct CheckTool {
    input: CheckInput,
    verdicts: Vec<(StepRange, Rc<Verdict>)>,
    debounce: Option<Timeout>,
    /// The client, and the revision of the text that it has. A job cannot be interrupted but by dropping it.
    client: Option<(WorkerClient, u32)>,
    job_id: u32,
    /// The steps of job `job_id`, until it finishes or `input` changes.
    pending_range: Option<StepRange>,
}

impl Feature for CheckTool {
    type Action = CheckAction;

    fn handle_action(&mut self, action: CheckAction, shell: &mut Shell) {
        match action {
            CheckAction::Debounced => self.debounce = None,
            CheckAction::ToggleUndefInput => {
                shell.query.disable_undef_input ^= true;
                shell.mark_view_modified();
            }
            CheckAction::Output(output) => {
                let event = self.client.as_mut().and_then(|(client, _)| client.handle_output(output));
                if let Some(ClientEvent::Failed(reason)) = event {
                    self.client = None;
                    self.record_verdict(Verdict::Unknown(format!("the checker {reason}")));
                }
            }
            CheckAction::Finished(job_id, response) if job_id == self.job_id => self.record_verdict(match *response {
                Response::Verdict(verdict) => verdict,
                _ => Verdict::Unknown("the checker sent a malformed response".to_owned()),
            }),
            CheckAction::Exported(job_id, response) if job_id == self.job_id && self.pending_range.is_some() => {
                match *response {
                    Response::Text(log) => {
                        self.send_job(shell, Some((log, 0)), Vec::new(), StepRange { before: 0, after: 1 })
                    }
                    Response::Error(reason) => self.record_verdict(Verdict::Unknown(reason)),
                    _ => self.record_verdict(Verdict::Unknown("the core stopped".to_owned())),
                }
            }
            CheckAction::Finished(..) | CheckAction::Exported(..) => {}
            CheckAction::CopyBugReport => {
                let verdict = self.verdicts.iter().find(|known| Some(known.0) == get_compared_range(shell));
                let verdict = verdict.map(|(_, verdict)| format!("{}: {verdict}", verdict.name()));
                copy_response(
                    shell,
                    Request::WriteBugReport(embed::site(), verdict),
                    Some("Copied the bug report, as Markdown."),
                );
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::SettingsLoaded(settings) => {
                shell.query.disable_undef_input = settings.playground.disable_undef_input
            }
            Event::Sync => {
                shell.query.check = shell.screen.has_open(Drawer::Check);
                self.discard_outdated(shell);
                self.start_next_job(shell);
                self.client.iter_mut().for_each(|(client, _)| client.send_next());
            }
            _ => {}
        }
    }
}

fn list_changed_steps(shell: &Shell) -> impl Iterator<Item = u32> {
    let steps = (0..).zip(shell.view.steps.iter());
    steps.filter(|(_, step)| step.state == StepState::Changed).map(|(index, _)| index)
}

/// The steps compared, less those at either end that changed nothing. `None` if no step is left.
pub(super) fn get_compared_range(shell: &Shell) -> Option<StepRange> {
    let range = shell.view.summary.stage;
    let changed = || list_changed_steps(shell).filter(|&step| range.before < step && step <= range.after);
    Some(StepRange { before: changed().next()? - 1, after: changed().last()? })
}

impl CheckTool {
    /// The steps to check, the most urgent first. None until the full build has loaded, which has the checker.
    pub fn list_verdicts(&self, shell: &Shell) -> Verdicts {
        if !shell.client.has_full_build() {
            return Vec::new();
        }
        let compared = get_compared_range(shell).filter(|_| shell.screen.has_open(Drawer::Check));
        let single_steps = list_changed_steps(shell).map(|after| StepRange { before: after - 1, after });
        let ranges = compared.into_iter().chain(single_steps.filter(|&range| Some(range) != compared));
        let find_verdict = |range| Some(self.verdicts.iter().find(|known| known.0 == range)?.1.clone());
        ranges.map(|range| (range, find_verdict(range))).collect()
    }

    fn record_verdict(&mut self, verdict: Verdict) {
        self.verdicts.extend(self.pending_range.take().map(|range| (range, Rc::new(verdict))));
    }

    fn discard_outdated(&mut self, Shell { revision, query, view, send, .. }: &Shell) {
        let function = view.summary.function.clone().filter(|_| view.pending_invocation.is_none());
        let input = (*revision, query.passes.clone(), function, query.disable_undef_input);
        if self.input != input {
            (self.input, self.verdicts, self.pending_range) = (input, Vec::new(), None);
            let send = send.clone();
            self.debounce = Some(Timeout::new(DEBOUNCE_MS, move || send.emit(CheckAction::Debounced)));
        }
    }

    fn start_next_job(&mut self, shell: &mut Shell) {
        if self.debounce.is_some() || self.pending_range.is_some() {
            return;
        }
        // Any job in flight is out of date.
        self.client.take_if(|(client, _)| client.has_request_in_flight());
        if !shell.is_view_of_revision || !shell.has_every_edit() {
            return;
        }
        let next = self.list_verdicts(shell).into_iter().find(|(_, verdict)| verdict.is_none());
        let Some((stage, _)) = next.filter(|_| self.input.2.is_some()) else { return };
        (self.job_id, self.pending_range) = (self.job_id + 1, Some(stage));
        // The checker has no LLVM, so it is given the two modules.
        if shell.view.steps.iter().any(|step| step.is_llvm) {
            let job_id = self.job_id;
            let reply = shell.send.with(move |response| CheckAction::Exported(job_id, Box::new(response)));
            return shell.client.push_request(Request::Export(Export::Steps(stage)), reply);
        }
        let revision = self.input.0;
        let has_text = self.client.as_ref().is_some_and(|client| client.1 == revision);
        self.send_job(shell, (!has_text).then(|| (shell.editor.text(), revision)), self.input.1.clone(), stage);
    }

    /// Starts job `job_id`, on a new text with its revision if one is given.
    fn send_job(&mut self, shell: &Shell, text: Option<(String, u32)>, passes: Vec<Pass>, stage: StepRange) {
        let (client, sent_revision) = self.client.get_or_insert_with(|| {
            (WorkerClient::start(Build::Full, create_spawner(shell.send.with(CheckAction::Output))), 0)
        });
        if let Some((text, revision)) = text {
            client.push_change(Change::Load(text));
            *sent_revision = revision;
        }
        let (job_id, function, disable_undef_input) =
            (self.job_id, self.input.2.clone().unwrap_or_default(), self.input.3);
        let reply = shell.send.with(move |response| CheckAction::Finished(job_id, Box::new(response)));
        client.push_job(Job { text: None, passes, function, stage, disable_undef_input }, reply);
    }
}
