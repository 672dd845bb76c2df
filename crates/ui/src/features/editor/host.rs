//! The object that CodeMirror calls back.

use std::rc::Rc;

use js_sys::Promise;
use phiddle_protocol::{Request, Response};
use phiddle_text::Class;
use wasm_bindgen::prelude::*;

use super::action::{EditOrigin, EditorAction, RenameState};
use crate::codemirror::{class_name, js, tokens};
use crate::features::documents::DocumentAction;
use crate::features::run::RunAction;
use crate::features::saving::SaveAction;
use crate::message::{Message, Sender};
use crate::shell::{ShellAction, Workspace};

/// What the editor calls; `www/editor/host.ts` describes each method.
#[wasm_bindgen]
pub struct Host {
    send: Sender,
    workspace: Rc<Workspace>,
}

impl Host {
    /// A host that turns the editor's calls into actions.
    pub fn new(send: Sender, workspace: Rc<Workspace>) -> Self {
        Self { send, workspace }
    }

    fn send_request(&self, request: Request) -> Promise {
        Promise::new(&mut |resolve, _| {
            let reply = move |answer| {
                let value = match answer {
                    Response::Hover(hover) => js(&hover),
                    Response::Completions(completions) => js(&completions),
                    _ => JsValue::UNDEFINED,
                };
                // A promise's `resolve` never throws.
                let _ = resolve.call1(&JsValue::NULL, &value);
            };
            self.send.emit(ShellAction::Request(request.clone(), reply.into()));
        })
    }
}

#[wasm_bindgen]
impl Host {
    /// The tokens of a line, as triples of start, end and class, in UTF-16 units.
    pub fn highlight(&self, line: &str) -> Vec<u32> {
        let (mut bytes, mut units) = (0, 0);
        let mut advance = |to: usize| {
            units += line.get(bytes..to).map_or(0, |part| part.encode_utf16().count() as u32);
            bytes = to;
            units
        };
        tokens(line).flat_map(|(range, class)| [advance(range.start), advance(range.end), class as u32]).collect()
    }

    /// The CSS class for a class number.
    #[wasm_bindgen(js_name = className)]
    pub fn class_name(&self, index: usize) -> String {
        Class::ALL.get(index).map(|&class| class_name(class)).unwrap_or_default()
    }

    /// The text changed.
    pub fn edited(&self, edits: JsValue, length: u32, caret: u32, is_typed: bool, is_from_page: bool) {
        let edits = serde_wasm_bindgen::from_value(edits).unwrap_or_default();
        let origin = match (is_typed, is_from_page) {
            (true, _) => EditOrigin::Input,
            (_, true) => EditOrigin::Page,
            _ => EditOrigin::Command,
        };
        self.workspace.mark_modified();
        self.workspace.edit_count.update(|count| count + 1);
        let serial = self.workspace.edit_count.get();
        self.send.emit(EditorAction::Edited { serial, edits, length, caret, origin });
    }

    /// Whether replacing the whole text starts a new document. An embedded view has no list in which to find the old one.
    #[wasm_bindgen(js_name = keepsDocuments)]
    pub fn keeps_documents(&self) -> bool {
        !crate::embed::is_on()
    }

    /// The whole text is about to be replaced. Returns whether it may be.
    #[wasm_bindgen(js_name = beginDocument)]
    pub fn begin_document(&self) -> bool {
        let is_allowed = !self.workspace.is_blocked();
        if is_allowed {
            self.workspace.begin_replacement();
        }
        self.send.emit(if is_allowed {
            Message::from(DocumentAction::Replaced)
        } else {
            SaveAction::ReplacementRefused.into()
        });
        is_allowed
    }

    /// There is nothing to undo.
    #[wasm_bindgen(js_name = reportEmptyHistory)]
    pub fn report_empty_history(&self) -> bool {
        self.send.emit(EditorAction::Undo);
        true
    }

    /// The caret moved.
    pub fn moved(&self, caret: u32) {
        self.send.emit(EditorAction::Moved(caret));
    }

    /// Asks what the word at an offset is.
    pub fn hover(&self, at: u32) -> Promise {
        self.send_request(Request::Hover(at))
    }

    /// Asks what may be typed at an offset.
    pub fn complete(&self, at: u32) -> Promise {
        self.send_request(Request::Complete(at))
    }

    /// Jumps to the definition of the name at an offset.
    #[wasm_bindgen(js_name = goToDefinition)]
    pub fn go_to_definition(&self, at: u32) {
        self.send.emit(EditorAction::GoToDefinition(at));
    }

    /// Opens the bar that renames the name at an offset.
    pub fn rename(&self, offset: u32, line: &str, column: usize) {
        let count_units = |end: usize| line[..end].encode_utf16().count();
        let ranges = tokens(line).map(|(range, _)| range);
        let token = ranges.take_while(|range| count_units(range.start) <= column).last();
        let name = token.map_or("", |range| line[range].trim_end_matches(':')).to_owned();
        self.send.emit(EditorAction::Renaming(Some(RenameState { offset, name, error: None })));
    }

    /// Sets or clears a breakpoint on the line at an offset.
    #[wasm_bindgen(js_name = toggleBreakpoint)]
    pub fn toggle_breakpoint(&self, offset: u32) {
        self.send.emit(RunAction::ToggleBreakpointAt(offset));
    }
}
