//! A Web Worker's message loop: one response to each message. A panic traps, and the page then starts another worker.

use phiddle_protocol::{Catalogue, Response, WorkerMessage};
use wasm_bindgen::prelude::*;
use web_sys::js_sys::{self, Uint8Array};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn post(scope: &DedicatedWorkerGlobalScope, response: &Response) {
    scope.post_message(&Uint8Array::from(&response.to_bytes()[..])).expect_throw("bytes can be cloned");
}

/// Tells the page that the worker is ready, and passes every message to `respond` from then on.
pub fn serve(catalogue: Catalogue, mut respond: impl FnMut(WorkerMessage) -> Response + 'static) {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let replies = scope.clone();
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let bytes = event.data().unchecked_into::<Uint8Array>().to_vec();
        post(&replies, &respond(WorkerMessage::from_bytes(&bytes).expect_throw("the page is of the same build")));
    });
    scope.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post(&scope, &Response::Ready(catalogue));
}
