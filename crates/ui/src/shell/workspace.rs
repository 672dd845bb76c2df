//! The document that this tab shows, as far as it must be known at once.
//!
//! Under load, Yew handles actions some time after they happen. A page that is being unloaded never gets to them, and
//! until then the editor's text is ahead of the app's state.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen::UnwrapThrowExt;

use crate::codemirror::{Editor, Snapshot};
use crate::navigation::{self, Entry};
use crate::storage::{Document, Library, Lock, Settings, Summary};

/// Shared by the app, the editor's host and the listeners that save.
#[derive(Default)]
pub struct Workspace {
    pub library: Library,
    pub editor: OnceCell<Editor>,
    /// How many edits the editor has reported.
    pub edit_count: Cell<u32>,
    /// The app's settings as of its last action.
    pub settings: RefCell<Settings>,
    pub summary: RefCell<Summary>,
    /// The document that was shown before this one.
    pub previous: RefCell<Option<Document>>,
    /// Whether the user has downloaded what could not be saved, or declined to, since the last change.
    pub is_failure_acknowledged: Cell<bool>,
    /// Without it, the first change makes a copy of the document.
    lock: RefCell<Option<Rc<Lock>>>,
    is_modified: Cell<bool>,
}

impl Workspace {
    /// Whether this tab writes the document, and it is stored or about to be.
    pub fn is_owned(&self) -> bool {
        self.is_modified.get() || self.summary.borrow().revision > 0 && self.lock.borrow().is_some()
    }

    /// Whether the document must stay, since the user has yet to answer the offer of a download.
    pub fn is_blocked(&self) -> bool {
        self.library.has_failed() && !self.is_failure_acknowledged.get()
    }

    /// Notes that the user changed the document.
    pub fn mark_modified(&self) {
        if self.lock.borrow().is_none() {
            let mut copy = Summary { id: crate::storage::generate_id(), ..self.summary.take() };
            if std::mem::take(&mut copy.revision) > 0 && !copy.name.is_empty() {
                copy.name += " (copy)";
            }
            navigation::replace(&Entry { id: copy.id.clone(), initial: None });
            self.lock.replace(Some(Lock::request(&copy.id)));
            self.summary.replace(copy);
        }
        // A link in the address bar no longer describes what is on screen.
        navigation::set_fragment("");
        self.is_modified.set(true);
        self.is_failure_acknowledged.set(false);
    }

    /// The document as it is now.
    pub fn take_snapshot(&self) -> Document {
        self.build_document(&self.editor.get().unwrap_throw().take_snapshot())
    }

    fn build_document(&self, snapshot: &Snapshot) -> Document {
        let mut summary = Summary { line_count: snapshot.line_count(), ..self.summary.borrow().clone() };
        if summary.title.is_empty() {
            summary.title = snapshot.first_line();
        }
        Document::from_parts(summary, self.settings.borrow().clone(), snapshot.text(), snapshot.state())
    }

    /// Gives any change to the library. An empty editor does not become a stored document.
    pub fn enqueue_changes(&self) {
        let Some(lock) = self.lock.borrow().clone().filter(|_| self.is_modified.get()) else { return };
        let snapshot = self.editor.get().unwrap_throw().take_snapshot();
        let mut document = self.build_document(&snapshot);
        let (has_source, summary) = (document.settings.playground.source.is_some(), &mut document.summary);
        if summary.revision > 0 || !snapshot.is_empty() || has_source {
            (summary.revision, summary.modified_at, summary.is_deleted) = (summary.revision + 1, Date::now(), false);
            self.summary.borrow_mut().revision = summary.revision;
            self.library.enqueue(document, lock);
            self.is_modified.set(false);
        }
    }

    /// Leaves the document, whose text the editor still has, for the one that `summary` describes.
    pub fn switch_to(&self, summary: Summary, lock: Option<Rc<Lock>>) {
        self.enqueue_changes();
        self.previous.replace(Some(self.take_snapshot()));
        self.summary.replace(summary);
        self.lock.replace(lock);
        self.is_modified.set(false);
    }

    /// Starts a document for a text that is about to replace the editor's. It answers the same step of a lesson.
    pub fn begin_replacement(&self) {
        let Summary { attempt, step, .. } = self.summary.borrow().clone();
        let summary = Summary { attempt, step, ..Summary::new() };
        navigation::push(&Entry { id: summary.id.clone(), initial: None });
        let lock = Lock::request(&summary.id);
        self.switch_to(summary, Some(lock));
    }
}
