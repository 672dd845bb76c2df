//! The tab's session history. Each entry names a document, so a reload, Back and Forward open the tab's own.

use gloo::utils::{history, window};
use serde::{Deserialize, Serialize};

use crate::codemirror::js;
use crate::embed;
use crate::storage::Document;

/// The state of a history entry.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The document's identifier.
    pub id: String,
    /// The document as it was opened, if it was neither stored nor in the URL.
    pub initial: Option<Document>,
}

/// The current entry, unless the browser made it for a new URL.
pub fn get_entry() -> Option<Entry> {
    serde_wasm_bindgen::from_value(history().state().ok().filter(|_| !embed::is_on())?).ok()
}

/// The URL's fragment, with its `#`.
pub fn get_fragment() -> Option<String> {
    window().location().hash().ok().filter(|hash| hash.len() > 1)
}

fn format_url(fragment: &str) -> String {
    let location = window().location();
    location.pathname().unwrap_or_default() + &location.search().unwrap_or_default() + fragment
}

/// Adds an entry, whose URL has no link. An embedded view shares its history with the page around it, and adds none.
pub fn push(entry: &Entry) {
    if !embed::is_on() {
        // A browser may refuse many entries in a row. The document is then still in the list.
        let _ = history().push_state_with_url(&js(entry), "", Some(&format_url("")));
    }
}

/// Replaces the current entry's state, and keeps its URL.
pub fn replace(entry: &Entry) {
    if !embed::is_on() {
        let _ = history().replace_state(&js(entry), "");
    }
}

/// Sets the URL's fragment, which is empty or starts with `#`. An embedded view keeps its link, to start from it again.
pub fn set_fragment(fragment: &str) {
    if !embed::is_on() && get_fragment().unwrap_or_default() != fragment {
        let state = history().state().unwrap_or_default();
        let _ = history().replace_state_with_url(&state, "", Some(&format_url(fragment)));
    }
}
