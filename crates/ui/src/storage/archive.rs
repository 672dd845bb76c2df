//! The file that carries all documents, and the progress in lessons, to another browser.

use js_sys::JSON;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use super::{Document, Progress, database, local};
use crate::codemirror::js;

/// The name of an exported file.
pub const FILE_NAME: &str = "phiddle-documents.json";

#[derive(Serialize, Deserialize)]
struct Archive {
    documents: Vec<Document>,
    progress: Vec<(String, Progress)>,
}

/// The archive of `documents`, as JSON. It has no undo history, since that holds text that the user removed.
pub fn serialize(mut documents: Vec<Document>) -> Option<String> {
    documents.iter_mut().for_each(|document| document.editor_state = JsValue::UNDEFINED);
    let load = |attempt: String| (attempt.clone(), Progress::load(&attempt));
    let progress = Progress::list_attempts().into_iter().map(load).collect();
    JSON::stringify(&js(&Archive { documents, progress })).ok().map(String::from)
}

/// Adds the content of the archive `json`, and replaces nothing. Returns the number of new documents.
pub async fn import(json: &str) -> Result<usize, &'static str> {
    let archive: Archive = local::parse_json(&json.into()).ok_or("it is not a file from Export all")?;
    if !archive.documents.iter().all(Document::is_readable) {
        return Err("it is damaged, or comes from a newer Phiddle");
    }
    let mut new_count = 0;
    for document in archive.documents {
        let is_new = database::import(Document { editor_state: JsValue::UNDEFINED, ..document }).await;
        new_count += usize::from(is_new.map_err(|_| "the browser's storage is full or blocked")?);
    }
    for (attempt, mut progress) in archive.progress {
        progress.merge_stored(&attempt);
        progress.save(&attempt);
    }
    Ok(new_count)
}
