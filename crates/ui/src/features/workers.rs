//! The lifecycle of the core's worker: prefetching the full build, and recovering from a failure.

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use phiddle_protocol::Response;
use yew::Callback;

use super::documents::DocumentAction;
use super::offline::OfflineAction;
use super::pipeline::PipelineAction;
use crate::message::Action;
use crate::shell::{Event, Feature, Notice, Shell};
use crate::worker::{ClientEvent, WorkerOutput};

/// How long after the first view the rest of the site is fetched, if the user does nothing.
const PREFETCH_DELAY_MS: u32 = 3000;

const RETRY_LABEL: &str = "Try again";

pub enum WorkerAction {
    Output(WorkerOutput),
    /// Fetch the rest of the site.
    Prefetch,
    /// Start a new worker after repeated failures.
    Restart,
}

impl Action for WorkerAction {}

#[derive(Default)]
enum PrefetchState {
    #[default]
    BeforeFirstView,
    Waiting {
        _timer: Timeout,
        _listeners: [EventListener; 3],
    },
    Started,
}

#[derive(Default)]
pub struct Workers {
    prefetch: PrefetchState,
    /// How many workers have failed since the last view arrived.
    failure_count: u32,
}

fn schedule_prefetch(start: Callback<()>) -> PrefetchState {
    let listen = |event: &'static str| {
        let start = start.clone();
        EventListener::new(&gloo::utils::window(), event, move |_| start.emit(()))
    };
    let _listeners = ["keydown", "pointerdown", "pointermove"].map(listen);
    PrefetchState::Waiting { _timer: Timeout::new(PREFETCH_DELAY_MS, move || start.emit(())), _listeners }
}

impl Feature for Workers {
    type Action = WorkerAction;

    fn handle_action(&mut self, action: WorkerAction, shell: &mut Shell) {
        match action {
            // A new worker gets the editor's text, so the edits in the message queue must come first.
            WorkerAction::Output(WorkerOutput { result: Ok(Response::Ready(_)), .. }) if !shell.has_every_edit() => {
                shell.send.emit(action);
            }
            WorkerAction::Output(output) => {
                if let Some(event) = shell.client.handle_output(output) {
                    self.handle_client_event(event, shell);
                }
            }
            WorkerAction::Prefetch => {
                if !matches!(std::mem::replace(&mut self.prefetch, PrefetchState::Started), PrefetchState::Started) {
                    shell.client.load_full_build();
                    shell.send.emit(OfflineAction::Register);
                }
            }
            WorkerAction::Restart => restart_worker(shell),
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        if matches!(event, Event::TextChanged) && shell.client.is_stopped() {
            restart_worker(shell);
        }
    }
}

impl Workers {
    fn handle_client_event(&mut self, event: ClientEvent, shell: &mut Shell) {
        match event {
            ClientEvent::Started(catalogue) => {
                shell.send.emit(PipelineAction::SetCatalogue(catalogue));
                let text = shell.read_text();
                shell.client.push_change(text);
                shell.refresh_view();
            }
            ClientEvent::View(update) => {
                self.failure_count = 0;
                if matches!(self.prefetch, PrefetchState::BeforeFirstView) {
                    self.prefetch = schedule_prefetch(shell.send.with(|()| WorkerAction::Prefetch));
                }
                shell.apply_update(*update);
            }
            ClientEvent::Failed(reason) => {
                self.failure_count += 1;
                // A second failure in a row comes from the text or the network, and would only repeat.
                if self.failure_count == 1 {
                    return restart_worker(shell);
                }
                offer_retry(
                    &format!("Phiddle's core {reason}. Your text is safe. It will try again when you edit."),
                    shell,
                );
            }
            ClientEvent::FullBuildUnavailable => offer_retry(
                "This needs a part of Phiddle that could not be loaded. Check the connection. Your text is safe.",
                shell,
            ),
        }
    }
}

fn offer_retry(text: &str, shell: &mut Shell) {
    let retry = shell.send.with(|()| WorkerAction::Restart);
    shell.notices.banner = Some(Notice::error(text).with_offer(RETRY_LABEL, retry));
}

fn restart_worker(shell: &mut Shell) {
    shell.client.load_full_build();
    shell.notices.dismiss_banner(RETRY_LABEL);
    // The last worker may have failed before it decoded the link.
    if shell.revision == 0 {
        shell.send.emit(DocumentAction::OpenLocation);
    }
}
