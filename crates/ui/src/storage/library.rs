//! All documents, wherever their latest revision is: in the database, in local storage, or only in this tab's memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::{Document, Lock, StorageError, Summary, database, local, recovery};
use crate::embed;

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    #[wasm_bindgen(js_name = requestPersistence)]
    fn request_persistence();
}

/// The documents. No borrow of a field lasts across an `await`.
#[derive(Default)]
pub struct Library {
    /// Snapshots that the database has yet to commit, each with the lock that keeps other tabs from an older revision.
    unsaved: RefCell<Vec<(Document, Rc<Lock>)>>,
    /// What is still in local storage.
    unrecovered: RefCell<Vec<Document>>,
    has_failed: Cell<bool>,
}

impl Library {
    /// Takes a snapshot, which [`Self::flush`] stores.
    pub fn enqueue(&self, document: Document, lock: Rc<Lock>) {
        local::set(recovery::LATEST_KEY, &document.summary.id);
        let mut unsaved = self.unsaved.borrow_mut();
        unsaved.retain(|(older, _)| older.summary.id != document.summary.id);
        unsaved.push((document, lock));
    }

    /// The snapshots that closing the tab would lose. An embedded view stores nothing, and so lists none.
    pub fn list_unsaved(&self) -> Vec<Document> {
        self.unsaved.borrow().iter().filter(|_| !embed::is_on()).map(|(document, _)| document.clone()).collect()
    }

    /// Whether the last flush left a snapshot unsaved.
    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    /// Writes each snapshot to the database. One that fails stays for the next flush.
    pub async fn flush(&self) {
        let mut has_failed = false;
        for document in self.list_unsaved() {
            let Summary { id, revision, .. } = &document.summary;
            if database::write(&document).await.is_err() {
                has_failed = true;
                continue;
            }
            let mut unsaved = self.unsaved.borrow_mut();
            unsaved.retain(|(other, _)| other.summary.id != *id || other.summary.revision > *revision);
            if unsaved.iter().all(|(other, _)| other.summary.id != *id) {
                recovery::remove_journal(id);
            }
            request_persistence();
        }
        self.has_failed.set(has_failed);
    }

    /// Writes each snapshot to the journal, at once. Returns whether all fitted.
    pub fn write_journal(&self) -> bool {
        self.list_unsaved().iter().filter(|document| !recovery::write_journal(document)).count() == 0
    }

    /// Takes in what closed tabs and earlier releases left in local storage.
    pub async fn recover(&self) {
        self.unrecovered.replace(recovery::recover().await);
    }

    fn list_outside_database(&self) -> Vec<Document> {
        let unsaved = self.unsaved.borrow();
        self.unrecovered.borrow().iter().chain(unsaved.iter().map(|(document, _)| document)).cloned().collect()
    }

    /// Every document's summary, the most recently modified first.
    pub async fn list_summaries(&self) -> Vec<Summary> {
        self.recover().await;
        let outside = self.list_outside_database();
        let mut summaries = database::list_summaries().await.unwrap_or_default();
        for Document { summary, .. } in outside {
            summaries.retain(|other| other.id != summary.id || other.revision >= summary.revision);
            if summaries.iter().all(|other| other.id != summary.id) {
                summaries.push(summary);
            }
        }
        // The sort is stable, so the second pass keeps the first's order within each second.
        summaries.sort_by_cached_key(|summary| !((summary.modified_at as u64 % 1000) as u32));
        summaries.sort_by_cached_key(|summary| !((summary.modified_at / 1000.0) as u32));
        summaries
    }

    /// The latest revision of the document `id`, if there is one.
    pub async fn read(&self, id: &str) -> Result<Option<Document>, StorageError> {
        let outside = self.list_outside_database().into_iter().filter(|document| document.summary.id == id);
        let get_latest = |stored| outside.chain(stored).max_by_key(|document| document.summary.revision);
        match database::read(id).await {
            Ok(stored) => Ok(get_latest(stored)),
            Err(error) => get_latest(None).map(Some).ok_or(error),
        }
    }

    /// Applies `change` to the summary of the document `id`.
    pub async fn update_summary(&self, id: &str, change: &dyn Fn(&mut Summary)) -> Result<(), StorageError> {
        for (document, _) in self.unsaved.borrow_mut().iter_mut().filter(|(document, _)| document.summary.id == id) {
            change(&mut document.summary);
        }
        database::update_summary(id, change).await
    }

    /// Erases the documents that are marked as deleted.
    pub async fn erase_deleted(&self) -> Result<(), StorageError> {
        for summary in self.list_summaries().await.into_iter().filter(|summary| summary.is_deleted) {
            self.unsaved.borrow_mut().retain(|(document, _)| document.summary.id != summary.id);
            recovery::remove_journal(&summary.id);
            database::erase(&summary.id).await?;
        }
        Ok(())
    }

    /// The summary of the most recent document of each step of `attempt`.
    pub async fn list_answers(&self, attempt: &str) -> Vec<Summary> {
        let mut answers: Vec<Summary> = Vec::new();
        for summary in self.list_summaries().await {
            if summary.attempt == attempt && !summary.is_deleted && answers.iter().all(|it| it.step != summary.step) {
                answers.push(summary);
            }
        }
        answers
    }
}
