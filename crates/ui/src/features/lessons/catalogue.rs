//! The site's lessons and the Markdown renderer, each fetched when first needed.

use js_sys::JSON;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::files::fetch_site_file;

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    #[wasm_bindgen(catch, js_name = renderNotes)]
    async fn render_notes(markdown: &str) -> Result<JsValue, JsValue>;
}

/// A row of the list of lessons, which the build makes from `www/lessons`.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Entry {
    pub name: String,
    pub title: String,
}

/// The lessons, in order.
pub async fn list() -> Option<Vec<Entry>> {
    let json = fetch_site_file("lessons", "index.json").await?;
    serde_wasm_bindgen::from_value(JSON::parse(&json).ok()?).ok()
}

/// A lesson's Markdown.
pub async fn fetch(name: &str) -> Option<String> {
    fetch_site_file("lessons", &format!("{name}.md")).await
}

/// Markdown as HTML that is safe to show, whoever wrote it.
pub async fn render(markdown: &str) -> Option<String> {
    render_notes(markdown).await.ok()?.as_string()
}
