//! A newer build of the site. The page says that there is one, and reloads only when asked and with the work saved.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::saving::SaveAction;
use crate::message::Action;
use crate::shell::{Feature, Notice, Shell};

pub const RELOAD_LABEL: &str = "Reload";

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    #[wasm_bindgen(js_name = keepOffline)]
    fn keep_offline(outdated: JsValue);
}

pub enum OfflineAction {
    /// Have the site stored for offline use, and offer each update.
    Register,
    /// Load the page again, for a newer build.
    Reload,
}

impl Action for OfflineAction {}

#[derive(Default)]
pub struct Offline;

impl Feature for Offline {
    type Action = OfflineAction;

    fn handle_action(&mut self, action: OfflineAction, shell: &mut Shell) {
        let (send, workspace) = (shell.send.clone(), shell.workspace.clone());
        match action {
            OfflineAction::Register => {
                let on_update = Closure::<dyn Fn()>::new(move || {
                    let notice = Notice::new("A new version of Phiddle is ready.");
                    send.emit(notice.with_offer(RELOAD_LABEL, send.with(|()| OfflineAction::Reload)));
                });
                keep_offline(on_update.into_js_value());
            }
            OfflineAction::Reload => {
                workspace.enqueue_changes();
                spawn_local(async move {
                    workspace.library.flush().await;
                    if workspace.is_blocked() {
                        send.emit(SaveAction::Flushed);
                    } else if gloo::utils::window().location().reload().is_err() {
                        send.emit(Notice::error("The browser did not allow reloading."));
                    }
                });
            }
        }
    }
}
