//! The transport to a Web Worker.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use js_sys::Uint8Array;
use phiddle_protocol::{Response, WorkerMessage};
use wasm_bindgen::JsCast;
use web_sys::MessageEvent;
use yew::Callback;

use super::client::{Build, Spawner, Transport, WorkerOutput};

/// How long one request may take before the worker counts as hung.
const REQUEST_TIMEOUT_MS: u32 = 20_000;

struct WebWorker {
    on_result: Callback<Result<Response, &'static str>>,
    timeout: Rc<Cell<Option<Timeout>>>,
    running: Option<(web_sys::Worker, [EventListener; 2])>,
}

/// Returns a spawner of Web Workers whose outputs go to `on_output`.
pub fn create_spawner(on_output: Callback<WorkerOutput>) -> Spawner {
    Box::new(move |build, worker_id| {
        Box::new(WebWorker::start(build, on_output.reform(move |result| WorkerOutput { worker_id, result })))
    })
}

impl WebWorker {
    fn start(build: Build, on_result: Callback<Result<Response, &'static str>>) -> Self {
        let timeout = Rc::<Cell<Option<Timeout>>>::default();
        let running = spawn_worker(build).map(|worker| {
            let (on_response, on_failure, timeout) = (on_result.clone(), on_result.clone(), timeout.clone());
            let on_message = EventListener::new(&worker, "message", move |event| {
                timeout.set(None);
                let bytes = event.unchecked_ref::<MessageEvent>().data().dyn_into::<Uint8Array>();
                let response = bytes.ok().and_then(|bytes| Response::from_bytes(&bytes.to_vec()));
                on_response.emit(response.ok_or("sent a malformed response"));
            });
            // An error that is not cancelled propagates to the page.
            let options = EventListenerOptions::enable_prevent_default();
            let on_error = EventListener::new_with_options(&worker, "error", options, move |event| {
                event.prevent_default();
                on_failure.emit(Err("stopped"));
            });
            (worker, [on_message, on_error])
        });
        if running.is_none() {
            on_result.emit(Err("could not be started"));
        }
        Self { on_result, timeout, running }
    }
}

impl Transport for WebWorker {
    fn post(&self, message: &WorkerMessage) {
        let bytes = Uint8Array::from(&message.to_bytes()[..]);
        let is_sent = self.running.as_ref().is_some_and(|(worker, _)| worker.post_message(&bytes).is_ok());
        let (delay_ms, reason) = if is_sent { (REQUEST_TIMEOUT_MS, "timed out") } else { (0, "could not be reached") };
        let on_result = self.on_result.clone();
        self.timeout.set(Some(Timeout::new(delay_ms, move || on_result.emit(Err(reason)))));
    }
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        self.running.iter().for_each(|(worker, _)| worker.terminate());
    }
}

fn spawn_worker(build: Build) -> Option<web_sys::Worker> {
    let selector = ["meta[name=phiddle-starter]", "meta[name=phiddle-worker]"][build as usize];
    web_sys::Worker::new(&gloo::utils::document().query_selector(selector).ok()??.get_attribute("content")?).ok()
}
