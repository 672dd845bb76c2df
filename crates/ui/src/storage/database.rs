//! The IndexedDB database. Summaries have an object store of their own, so that listing reads no text.
//!
//! Each operation has its own connection, so none is left to go stale or to block a later release's upgrade.

use idb::{DatabaseEvent, Factory, ObjectStore, ObjectStoreParams, Transaction, TransactionMode};
use wasm_bindgen::JsValue;

use super::{Document, StorageError, Summary, generate_id};
use crate::codemirror::js;

const DATABASE_NAME: &str = "phiddle";
const STORE_NAMES: [&str; 2] = ["summaries", "documents"];

impl From<idb::Error> for StorageError {
    fn from(_: idb::Error) -> Self {
        Self
    }
}

impl From<serde_wasm_bindgen::Error> for StorageError {
    fn from(_: serde_wasm_bindgen::Error) -> Self {
        Self
    }
}

/// A transaction on both object stores. Their key is the document's identifier.
struct Stores {
    transaction: Transaction,
    summaries: ObjectStore,
    documents: ObjectStore,
}

impl Stores {
    async fn open(mode: TransactionMode) -> Result<Self, StorageError> {
        if crate::embed::is_on() {
            return Err(StorageError);
        }
        let mut request = Factory::new()?.open(DATABASE_NAME, Some(1))?;
        request.on_upgrade_needed(|event| {
            if let Ok(database) = event.database() {
                // If a store is missing, opening the transaction below fails.
                STORE_NAMES.iter().for_each(|name| _ = database.create_object_store(name, ObjectStoreParams::new()));
            }
        });
        let database = request.await?;
        let transaction = database.transaction(&STORE_NAMES, mode);
        // The connection closes once its transaction has ended.
        database.close();
        let transaction = transaction?;
        let [summaries, documents] = STORE_NAMES.map(|name| transaction.object_store(name));
        Ok(Self { summaries: summaries?, documents: documents?, transaction })
    }

    async fn get_summary(&self, id: &str) -> Result<Option<Summary>, StorageError> {
        Ok(get(&self.summaries, id).await?.map(serde_wasm_bindgen::from_value).transpose()?)
    }

    async fn commit(self) -> Result<(), StorageError> {
        self.transaction.await?.is_committed().then_some(()).ok_or(StorageError)
    }
}

async fn get(store: &ObjectStore, id: &str) -> Result<Option<JsValue>, StorageError> {
    Ok(store.get(JsValue::from(id))?.await?)
}

async fn put(store: &ObjectStore, id: &str, value: JsValue) -> Result<(), StorageError> {
    store.put(&value, Some(&id.into()))?.await?;
    Ok(())
}

/// Every document's summary.
pub async fn list_summaries() -> Result<Vec<Summary>, StorageError> {
    let values = Stores::open(TransactionMode::ReadOnly).await?.summaries.get_all(None, None)?.await?;
    Ok(values.into_iter().filter_map(|value| serde_wasm_bindgen::from_value(value).ok()).collect())
}

/// The document `id`, if there is one.
pub async fn read(id: &str) -> Result<Option<Document>, StorageError> {
    let stores = Stores::open(TransactionMode::ReadOnly).await?;
    let Some(summary) = stores.get_summary(id).await? else { return Ok(None) };
    let document: Document = serde_wasm_bindgen::from_value(get(&stores.documents, id).await?.ok_or(StorageError)?)?;
    if document.is_readable() { Ok(Some(Document { summary, ..document })) } else { Err(StorageError) }
}

/// Stores `document`, unless this revision or a later one is stored. The stored name stays, since any tab may rename.
pub async fn write(document: &Document) -> Result<(), StorageError> {
    let (stores, mut summary) = (Stores::open(TransactionMode::ReadWrite).await?, document.summary.clone());
    if let Some(stored) = stores.get_summary(&summary.id).await? {
        if stored.revision >= summary.revision {
            return Ok(());
        }
        summary.name = stored.name;
    }
    put(&stores.documents, &summary.id, js(document)).await?;
    put(&stores.summaries, &summary.id, js(&summary)).await?;
    stores.commit().await
}

/// Adds `document` without replacing any: if another text has its identifier, it gets a new one. Returns whether it was
/// new.
pub async fn import(mut document: Document) -> Result<bool, StorageError> {
    match read(&document.summary.id).await? {
        Some(stored) if stored.text == document.text && stored.settings.playground == document.settings.playground => {
            return Ok(false);
        }
        Some(_) => document.summary.id = generate_id(),
        None => {}
    }
    document.summary.revision = 1;
    write(&document).await.map(|()| true)
}

/// Applies `change` to the summary of the document `id`, if that is stored.
pub async fn update_summary(id: &str, change: &dyn Fn(&mut Summary)) -> Result<(), StorageError> {
    let stores = Stores::open(TransactionMode::ReadWrite).await?;
    let Some(mut summary) = stores.get_summary(id).await? else { return Ok(()) };
    change(&mut summary);
    put(&stores.summaries, id, js(&summary)).await?;
    stores.commit().await
}

/// Erases the document `id` if it is marked as deleted.
pub async fn erase(id: &str) -> Result<(), StorageError> {
    let stores = Stores::open(TransactionMode::ReadWrite).await?;
    if stores.get_summary(id).await?.is_some_and(|summary| summary.is_deleted) {
        for store in [&stores.summaries, &stores.documents] {
            store.delete(JsValue::from(id))?.await?;
        }
    }
    stores.commit().await
}
