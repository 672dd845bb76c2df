//! The right to write a document. One tab holds it at a time, and any other tab edits a copy.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    type WebLock;
    #[wasm_bindgen(constructor)]
    fn new(name: &str) -> WebLock;
    #[wasm_bindgen(method, getter, js_name = isGranted)]
    fn is_granted(this: &WebLock) -> Promise;
    #[wasm_bindgen(method)]
    fn release(this: &WebLock);
}

thread_local! {
    /// This tab's locks. Web Locks are not reentrant, so a second request shares the first.
    static LOCKS: RefCell<Vec<Weak<Lock>>> = RefCell::default();
}

/// A lock that is released when it is dropped, or when the tab closes.
pub struct Lock {
    id: String,
    inner: WebLock,
}

impl Lock {
    /// Requests the lock of the document `id` without waiting, which is enough for an identifier that no other tab knows.
    pub fn request(id: &str) -> Rc<Self> {
        LOCKS.with_borrow_mut(|locks| {
            locks.retain(|lock| lock.strong_count() > 0);
            locks.iter().filter_map(Weak::upgrade).find(|lock| lock.id == id).unwrap_or_else(|| {
                let lock = Rc::new(Self { id: id.to_owned(), inner: WebLock::new(id) });
                locks.push(Rc::downgrade(&lock));
                lock
            })
        })
    }

    /// The lock of the document `id`, unless another tab holds it or the browser has no locks.
    pub async fn acquire(id: &str) -> Option<Rc<Self>> {
        let lock = Self::request(id);
        JsFuture::from(lock.inner.is_granted()).await.ok()?.is_truthy().then_some(lock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.inner.release();
    }
}
