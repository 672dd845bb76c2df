//! Finding the document to show: taking its lock, reading it, and gathering the answers to its lesson's other steps.

use std::rc::Rc;

use phiddle_protocol::{Playground, hash_text};

use crate::shell::Cause;
use crate::storage::{Document, Library, Lock, generate_id};

/// What to open. A stored document comes first, and `fallback` is for when there is none.
#[derive(Default)]
pub struct Target {
    /// The identifier of a stored document.
    pub id: Option<String>,
    /// Whether to look for the stored answer to the step that `fallback` sets up.
    pub is_step: bool,
    pub fallback: Option<Document>,
    /// Whether the browser is at the document's history entry already. If not, it gets a new one.
    pub has_entry: bool,
    pub cause: Cause,
}

/// A document that is ready to be shown.
pub struct Opened {
    pub document: Document,
    pub lock: Option<Rc<Lock>>,
    pub has_entry: bool,
    pub cause: Cause,
}

impl Target {
    /// A new document with the text and the settings of `playground`. A lesson in it gets a new attempt.
    pub fn new(playground: Playground, cause: Cause) -> Self {
        let mut document = Document::new(playground);
        if let Some(study) = &document.settings.playground.lesson {
            document.summary.attempt = format_attempt_prefix(&study.markdown) + &generate_id();
            document.summary.step = study.step;
        }
        Self { fallback: Some(document), cause, ..Self::default() }
    }

    /// The stored document `id`.
    pub fn stored(id: String) -> Self {
        Self { id: Some(id), ..Self::default() }
    }

    /// The document, unless it is not stored and there is no fallback.
    pub async fn resolve(mut self, library: &Library) -> Option<Opened> {
        let mut study = None;
        if let Some(Document { summary, settings, .. }) = self.fallback.as_ref().filter(|_| self.is_step) {
            let answers = library.list_answers(&summary.attempt).await;
            self.id = answers.into_iter().find(|answer| answer.step == summary.step).map(|answer| answer.id);
            study.clone_from(&settings.playground.lesson);
        }
        let mut found = None;
        if let Some(id) = &self.id {
            // While this tab has the lock, no other writes a later revision.
            let lock = Lock::acquire(id).await;
            library.recover().await;
            match library.read(id).await {
                Ok(stored) => found = stored.map(|document| (document, lock)),
                // The fallback must not take the place of a record that could not be read.
                Err(_) => self.fallback.iter_mut().for_each(|document| {
                    (document.summary.id, document.summary.revision) = (generate_id(), 0);
                }),
            }
        }
        let (mut document, lock) = match (found, self.fallback) {
            (Some(found), _) => found,
            (None, fallback) => {
                let document = fallback?;
                let lock = Lock::acquire(&document.summary.id).await;
                (document, lock)
            }
        };
        let own_study = &mut document.settings.playground.lesson;
        *own_study = study.or(own_study.take());
        gather_answers(&mut document, library).await;
        Some(Opened { document, lock, has_entry: self.has_entry, cause: self.cause })
    }
}

/// What the attempts at one linked lesson have in common.
pub fn format_attempt_prefix(markdown: &str) -> String {
    format!("link-{}-", hash_text(markdown))
}

/// Brings the answers to the other steps up to date, so that a link has them all.
async fn gather_answers(document: &mut Document, library: &Library) {
    let (Some(study), summary) = (&mut document.settings.playground.lesson, &mut document.summary) else { return };
    if summary.attempt.is_empty() {
        // A draft of format version 1 has no attempt unless its lesson is the site's.
        (summary.attempt, summary.step) = (format_attempt_prefix(&study.markdown) + &summary.id, study.step);
    }
    for answer in library.list_answers(&summary.attempt).await {
        if let Ok(Some(stored)) = library.read(&answer.id).await {
            study.answers.retain(|other| other.0 != answer.step);
            study.answers.push((answer.step, stored.to_answer()));
        }
    }
    let own_step = study.step;
    study.answers.retain(|answer| answer.0 != own_step);
}
