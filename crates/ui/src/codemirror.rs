//! Bindings to the CodeMirror editor in `www/editor`.

use phiddle_text::Class;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    /// The editor. It owns the text, which is why a failing worker cannot lose it.
    #[derive(Clone)]
    pub type Editor;

    #[wasm_bindgen(constructor)]
    pub fn new(host: JsValue, is_read_only: bool) -> Editor;
    #[wasm_bindgen(method)]
    pub fn element(this: &Editor) -> HtmlElement;
    #[wasm_bindgen(method)]
    fn bytes(this: &Editor) -> Vec<u8>;
    #[wasm_bindgen(method, js_name = takeSnapshot)]
    pub fn take_snapshot(this: &Editor) -> Snapshot;
    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &JsValue, state: &JsValue);
    #[wasm_bindgen(method)]
    pub fn undo(this: &Editor) -> bool;
    #[wasm_bindgen(method)]
    pub fn redo(this: &Editor) -> bool;
    #[wasm_bindgen(method)]
    pub fn apply(this: &Editor, edits: JsValue);
    #[wasm_bindgen(method)]
    pub fn decorate(this: &Editor, problems: JsValue, lines: JsValue, selection: JsValue);
    #[wasm_bindgen(method)]
    pub fn annotate(this: &Editor, notes: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, at: u32, top: bool);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Editor, at: u32);
    #[wasm_bindgen(method)]
    pub fn focus(this: &Editor);
}

#[wasm_bindgen]
extern "C" {
    /// A document's part in the editor; `www/editor/documents.ts` describes each field.
    pub type Snapshot;

    #[wasm_bindgen(method, getter)]
    pub fn text(this: &Snapshot) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn state(this: &Snapshot) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = isEmpty)]
    pub fn is_empty(this: &Snapshot) -> bool;
    #[wasm_bindgen(method, getter, js_name = lineCount)]
    pub fn line_count(this: &Snapshot) -> u32;
    #[wasm_bindgen(method, getter, js_name = firstLine)]
    pub fn first_line(this: &Snapshot) -> String;
}

impl Editor {
    /// The whole text. It crosses as UTF-8, since wasm-bindgen would copy a string one character at a time.
    pub fn text(&self) -> String {
        String::from_utf8(self.bytes()).expect_throw("TextEncoder writes UTF-8")
    }
}

/// Protocol data as a JavaScript value.
pub fn js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

/// The coloured stretches of some IR, in order.
pub fn tokens(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, Class)> {
    let tokens = phiddle_text::highlight(text.as_bytes()).into_iter().map(|(span, class)| (span.range(), class));
    tokens.filter(|(range, class)| *class != Class::Punctuation && text.get(range.clone()).is_some())
}

/// The CSS class that gives a token its colour.
pub fn class_name(class: Class) -> String {
    format!("t-{}", class.name())
}
