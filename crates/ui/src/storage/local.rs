//! Local storage. It is synchronous, so it still works while the page is being unloaded.

use js_sys::{JSON, JsString};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::Storage;

// A value may be megabytes long, so these leave it on JavaScript's heap.
#[wasm_bindgen]
extern "C" {
    type RawStorage;
    #[wasm_bindgen(method, catch, js_name = getItem)]
    fn get_item(this: &RawStorage, key: &str) -> Result<Option<JsString>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = setItem)]
    fn set_item(this: &RawStorage, key: &str, value: &JsString) -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_namespace = JSON)]
    fn parse(json: &JsString) -> Result<JsValue, JsValue>;
}

fn get_storage() -> Option<Storage> {
    if crate::embed::is_on() { None } else { gloo::utils::window().local_storage().ok()? }
}

/// The value under `key`, not copied into Rust.
pub fn get_raw(key: &str) -> Option<JsString> {
    get_storage()?.unchecked_ref::<RawStorage>().get_item(key).ok()?
}

/// The value under `key`.
pub fn get(key: &str) -> Option<String> {
    get_raw(key).map(String::from)
}

/// Stores `value`, and returns whether that succeeded.
pub fn set(key: &str, value: &str) -> bool {
    get_storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

/// Stores `value` as JSON, and returns whether that succeeded.
pub fn set_json(key: &str, value: &JsValue) -> bool {
    let store =
        |(storage, json): (Storage, JsString)| storage.unchecked_ref::<RawStorage>().set_item(key, &json).is_ok();
    get_storage().zip(JSON::stringify(value).ok()).is_some_and(store)
}

/// Deserializes `json`, unless it is malformed.
pub fn parse_json<T: DeserializeOwned>(json: &JsString) -> Option<T> {
    serde_wasm_bindgen::from_value(parse(json).ok()?).ok()
}

/// Removes `key`.
pub fn remove(key: &str) {
    if let Some(storage) = get_storage() {
        // Removing cannot fail once storage is open.
        let _ = storage.remove_item(key);
    }
}

/// The rest of each key that starts with `prefix`.
pub fn list_suffixes(prefix: &str) -> Vec<String> {
    let Some(storage) = get_storage() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    keys.filter_map(|key| Some(key.strip_prefix(prefix)?.to_owned())).collect()
}
