//! Saving the document, and what happens when that fails.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen_futures::spawn_local;

use crate::files;
use crate::message::{Action, Message, Sender};
use crate::shell::{Event, Feature, Notice, Shell, Workspace};
use crate::storage::archive;

/// A snapshot copies the whole text, so it waits for a pause in typing.
const SAVE_DELAY_MS: u32 = 400;
const DOWNLOAD_LABEL: &str = "Download";

/// Something that happens to saving.
pub enum SaveAction {
    Save,
    /// The library has tried to store its snapshots.
    Flushed,
    /// The editor kept its text, since that is unsaved.
    ReplacementRefused,
    /// Offer a download, and then send this message, which replaces the unsaved text.
    Defer(Message),
    /// Offer what is unsaved as a file, and go on.
    Download,
    /// Go on without saving.
    Acknowledge,
}

/// The state of saving.
#[derive(Default)]
pub struct Saving {
    timer: Option<Timeout>,
    /// What is sent once the user has answered the offer of a download.
    deferred: Option<Message>,
}

/// Listens for the page being hidden or unloaded.
pub fn listen(send: &Sender, workspace: &Rc<Workspace>) -> [EventListener; 3] {
    let targets: [(web_sys::EventTarget, _); 3] =
        [(window().into(), "beforeunload"), (window().into(), "pagehide"), (document().into(), "visibilitychange")];
    targets.map(|(target, name)| {
        let (send, workspace) = (send.clone(), workspace.clone());
        EventListener::new_with_options(&target, name, EventListenerOptions::enable_prevent_default(), move |event| {
            workspace.enqueue_changes();
            // On `beforeunload`, this makes the browser ask before it leaves.
            if !workspace.library.write_journal() && !workspace.is_failure_acknowledged.get() {
                event.prevent_default();
            }
            send.emit(SaveAction::Save);
        })
    })
}

impl Action for SaveAction {}

impl Feature for Saving {
    type Action = SaveAction;

    fn handle_action(&mut self, action: SaveAction, shell: &mut Shell) {
        match action {
            SaveAction::Save => self.save(shell),
            SaveAction::Flushed => self.update_failure_notice(shell),
            SaveAction::ReplacementRefused => {
                report_failure(shell, "The text was not replaced, since this browser could not save it.", true);
            }
            SaveAction::Defer(message) => {
                self.deferred = Some(message);
                self.update_failure_notice(shell);
            }
            SaveAction::Download => {
                shell.workspace.enqueue_changes();
                let unsaved = shell.workspace.library.list_unsaved();
                let (name, text) = match &unsaved[..] {
                    [] | [_] => {
                        let document = unsaved.into_iter().next().unwrap_or_else(|| shell.workspace.take_snapshot());
                        let stem = files::stem(Some(document.summary.get_label().trim_start_matches('@')));
                        (format!("{stem}.ll"), document.text.as_string())
                    }
                    _ => (archive::FILE_NAME.to_owned(), archive::serialize(unsaved)),
                };
                if text.is_some_and(|text| files::save(&name, "application/octet-stream", &text).is_ok()) {
                    self.handle_action(SaveAction::Acknowledge, shell);
                }
            }
            SaveAction::Acknowledge => {
                shell.workspace.is_failure_acknowledged.set(true);
                shell.notices.banner = None;
                if let Some(message) = self.deferred.take() {
                    shell.send.emit(message);
                }
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::DocumentModified => {
                self.deferred = None;
                let send = shell.send.clone();
                self.timer = Some(Timeout::new(SAVE_DELAY_MS, move || send.emit(SaveAction::Save)));
            }
            Event::DocumentOpened { is_reopened: false, .. } => self.deferred = None,
            _ => {}
        }
    }
}

impl Saving {
    fn save(&mut self, shell: &Shell) {
        self.timer = None;
        shell.workspace.enqueue_changes();
        let (send, workspace) = (shell.send.clone(), shell.workspace.clone());
        spawn_local(async move {
            workspace.library.flush().await;
            send.emit(SaveAction::Flushed);
        });
    }

    /// Shows or removes the notice that saving failed.
    fn update_failure_notice(&self, shell: &mut Shell) {
        if self.deferred.is_some() && shell.workspace.is_blocked() {
            report_failure(shell, "Nothing was opened, since this browser could not save your text.", true);
        } else if shell.workspace.is_blocked() {
            // A refused replacement's notice says more.
            if !shell.notices.banner.as_ref().is_some_and(|notice| notice.has_offer(DOWNLOAD_LABEL)) {
                report_failure(shell, "This browser could not save your text.", false);
            }
        } else {
            shell.notices.dismiss_banner(DOWNLOAD_LABEL);
        }
    }
}

fn report_failure(shell: &mut Shell, effect: &str, can_continue: bool) {
    let notice = Notice::error(format!(
        "{effect} Its storage is full or blocked. Download the text, or delete documents under Open."
    ));
    let notice = notice.with_offer(DOWNLOAD_LABEL, shell.send.with(|()| SaveAction::Download));
    shell.notices.banner = Some(match can_continue {
        true => notice.with_offer("Continue without saving", shell.send.with(|()| SaveAction::Acknowledge)),
        false => notice,
    });
}
