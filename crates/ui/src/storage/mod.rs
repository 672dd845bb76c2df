//! What the page keeps in the browser: documents in IndexedDB, and small values in local storage.
//!
//! `docs/guide/documents.md` gives the formats, which every later release must read.

pub mod archive;
pub mod database;
mod document;
mod library;
pub mod local;
mod lock;
mod progress;
pub mod recovery;

pub use self::document::{Document, Settings, Summary, generate_id};
pub use self::library::Library;
pub use self::lock::Lock;
pub use self::progress::Progress;

/// The browser's storage is full or blocked, or holds a record that this release cannot read.
pub struct StorageError;
