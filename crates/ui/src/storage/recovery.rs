//! Moves documents from local storage into the database: the journal, and the drafts and answers of format version 1.
//!
//! A page that is being unloaded cannot wait for IndexedDB, so it writes its unsaved documents to the journal.

use js_sys::Date;
use phiddle_protocol::Playground;
use serde::Deserialize;

use super::{Document, Progress, Summary, database, local};
use crate::codemirror::js;

/// The key of the identifier of the document that a new tab opens.
pub const LATEST_KEY: &str = "phiddle.latest";
const JOURNAL_PREFIX: &str = "phiddle.journal.";
const DRAFT_PREFIX: &str = "phiddle.draft.";

/// A document of format version 1. Its key ends in the time of its creation, which becomes its identifier.
#[derive(Deserialize)]
struct Draft {
    version: u32,
    playground: Playground,
}

/// Writes `document` to the journal, and returns whether it fitted.
pub fn write_journal(document: &Document) -> bool {
    local::set_json(&format!("{JOURNAL_PREFIX}{}", document.summary.id), &js(document))
}

/// Removes the document `id` from the journal.
pub fn remove_journal(id: &str) {
    local::remove(&format!("{JOURNAL_PREFIX}{id}"));
}

/// Returns the documents that the database did not take. Those stay in local storage.
pub async fn recover() -> Vec<Document> {
    let mut remaining = Vec::new();
    // An answer was stored on leaving its step, so only the latest draft can be newer than it.
    let now = Date::now();
    for prefix in [JOURNAL_PREFIX, DRAFT_PREFIX] {
        for id in local::list_suffixes(prefix) {
            let key = format!("{prefix}{id}");
            let Some(json) = local::get_raw(&key) else { continue };
            let is_journal = prefix == JOURNAL_PREFIX;
            let document = if is_journal {
                local::parse_json(&json)
            } else {
                local::parse_json(&json).and_then(|draft| convert_draft(id, draft, now))
            };
            let Some(document) = document.filter(Document::is_readable) else { continue };
            let result = if is_journal {
                database::write(&document).await
            } else {
                database::import(document.clone()).await.map(drop)
            };
            if result.is_err() {
                remaining.push(document);
            } else if local::get_raw(&key) == Some(json) {
                local::remove(&key);
            }
        }
    }
    for attempt in Progress::list_attempts() {
        for (step, answer) in Progress::load(&attempt).answers {
            let mut document = convert_playground(format!("{attempt}-{step}"), answer, now - 1.0);
            let title = format!("Lesson {attempt}, step {}", step.saturating_add(1));
            document.summary = Summary { title, attempt: attempt.clone(), step, ..document.summary };
            if database::import(document.clone()).await.is_ok() {
                let mut progress = Progress::load(&attempt);
                progress.answers.retain(|answer| answer.0 != step);
                progress.save(&attempt);
            } else {
                remaining.push(document);
            }
        }
    }
    remaining
}

fn convert_draft(id: String, draft: Draft, now: f64) -> Option<Document> {
    let is_latest = local::get(LATEST_KEY).as_ref() == Some(&id);
    let modified_at = if is_latest { now } else { id.parse::<u64>().ok()? as f64 };
    (draft.version == 1).then(|| convert_playground(id, draft.playground, modified_at))
}

fn convert_playground(id: String, playground: Playground, modified_at: f64) -> Document {
    let title = playground.function.as_ref().map(|name| format!("@{name}")).unwrap_or_default();
    let study = playground.lesson.as_ref();
    let (attempt, step) = study.and_then(|study| Some((study.name.clone()?, study.step))).unwrap_or_default();
    let mut document = Document::new(playground);
    document.summary = Summary { id, revision: 1, title, modified_at, attempt, step, ..document.summary };
    document
}
