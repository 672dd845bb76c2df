//! The keyboard shortcuts that work outside text fields.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use yew::KeyboardEvent;

use crate::dom;
use crate::features::editor::EditorAction;
use crate::features::graphs::GraphAction;
use crate::features::listings::ListingAction;
use crate::features::pipeline::PipelineAction;
use crate::message::Sender;
use crate::shell::ShellAction;

/// Listens for the keys that work outside text fields.
pub fn listen(send: &Sender) -> EventListener {
    let send = send.clone();
    EventListener::new_with_options(
        &document(),
        "keydown",
        EventListenerOptions::enable_prevent_default(),
        move |event| {
            let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
            if dom::closest(event, "input, textarea, .cm-editor, .popover").is_some() {
                return;
            }
            if key.meta_key() || key.ctrl_key() && !key.alt_key() {
                let action = match key.key().as_str() {
                    "z" | "Z" if !key.shift_key() => EditorAction::Undo,
                    "z" | "Z" => EditorAction::Redo,
                    "y" if key.ctrl_key() => EditorAction::Redo,
                    _ => return,
                };
                // The browser's own undo would reach the editor too.
                event.prevent_default();
                return send.emit(action);
            }
            if dom::closest(event, "select").is_some() {
                return;
            }
            match key.key().as_str() {
                "[" => send.emit(PipelineAction::StepBy(-1)),
                "]" => send.emit(PipelineAction::StepBy(1)),
                "n" | "N" => send.emit(ListingAction::GoToHunk { is_forward: !key.shift_key() }),
                "," => send.emit(GraphAction::RoundBy(-1)),
                "." => send.emit(GraphAction::RoundBy(1)),
                "Escape" => send.emit(ShellAction::Select(None)),
                _ => {}
            }
        },
    )
}
