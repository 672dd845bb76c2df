//! Runs LLVM for the core. A request or a view that lacks an output names an invocation; this has the engine run it, gives
//! the core the output, and asks again.

use std::mem::discriminant;

use js_sys::{Promise, Uint8Array};
use phiddle_protocol::llvm::{PendingInvocation, ToolOutput};
use phiddle_protocol::{Request, Response};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::Callback;

use crate::codemirror::js;
use crate::message::Action;
use crate::shell::{Event, Feature, Notice, Shell};

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    #[wasm_bindgen(js_name = runLlvm)]
    fn run_llvm(arguments: JsValue, file_name: &str, input: Uint8Array) -> Promise;
    #[wasm_bindgen(js_name = cancelLlvm)]
    fn cancel_llvm();
}

#[wasm_bindgen]
extern "C" {
    /// `ToolOutput` in `www/engine/messages.ts`.
    type EngineOutput;

    #[wasm_bindgen(method, getter, js_name = isSuccess)]
    fn is_success(this: &EngineOutput) -> bool;
    #[wasm_bindgen(method, getter)]
    fn stdout(this: &EngineOutput) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn stderr(this: &EngineOutput) -> Vec<u8>;
}

pub const LOAD_FAILURE: &str =
    "A part of Phiddle could not be loaded. Check the connection, and reload. Your work is safe.";

pub enum LlvmAction {
    /// Send this request in place of any earlier one of its kind, and reply with its final response.
    Start(Box<Request>, Callback<Response>),
    /// The core's response to the request with this identifier.
    Responded(u32, Box<Response>),
    /// The engine's output for the invocation with this key.
    Finished(u64, ToolOutput),
    /// The core has that output, or a request has ended, so the next request or the view can go on.
    Resume,
}

impl Action for LlvmAction {}

#[derive(Default)]
pub struct Llvm {
    /// The requests that have no final response. The first is under way. They go before the view, whose text they may replace.
    tasks: Vec<(Request, Callback<Response>)>,
    task_id: u32,
    /// The invocation that the engine was given last. The same one is not run twice in a row, even if the core lost its
    /// output, since that output may be what stopped the core.
    requested_key: Option<u64>,
}

impl Feature for Llvm {
    type Action = LlvmAction;

    fn handle_action(&mut self, action: LlvmAction, shell: &mut Shell) {
        match action {
            LlvmAction::Start(request, reply) => {
                self.tasks.retain(|task| discriminant(&task.0) != discriminant(&request));
                self.tasks.push((*request, reply));
                self.send_task(shell);
            }
            LlvmAction::Responded(task_id, _) if task_id != self.task_id => {}
            LlvmAction::Responded(_, response) => match *response {
                Response::NeedsLlvm(pending) => self.run_invocation(&pending, shell),
                _ if self.tasks.is_empty() => {}
                response => {
                    self.tasks.remove(0).1.emit(response);
                    shell.send.emit(LlvmAction::Resume);
                }
            },
            LlvmAction::Finished(key, output) => {
                shell.client.push_request(Request::StoreOutput(key, output), shell.send.with(|_| LlvmAction::Resume));
            }
            LlvmAction::Resume if !self.tasks.is_empty() => self.send_task(shell),
            LlvmAction::Resume if self.requested_key.is_some() || shell.view.pending_invocation.is_some() => {
                shell.refresh_view()
            }
            LlvmAction::Resume => {}
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::SettingsLoaded(_) => self.tasks.clear(),
            // A newer query is mostly for another part of a graph, and waiting for its view would cost a frame or more.
            Event::ViewUpdated { .. } if shell.is_view_of_revision && self.tasks.is_empty() => {
                match &*shell.view.pending_invocation.clone() {
                    Some(pending) => self.run_invocation(pending, shell),
                    None => self.requested_key.take().into_iter().for_each(|_| cancel_llvm()),
                }
            }
            _ => {}
        }
    }
}

impl Llvm {
    fn send_task(&mut self, shell: &mut Shell) {
        let Some((request, _)) = self.tasks.first() else { return };
        self.task_id += 1;
        let task_id = self.task_id;
        let reply = shell.send.with(move |response| LlvmAction::Responded(task_id, Box::new(response)));
        shell.client.push_request(request.clone(), reply);
    }

    fn run_invocation(&mut self, PendingInvocation { key, invocation }: &PendingInvocation, shell: &Shell) {
        if self.requested_key.replace(*key) == Some(*key) {
            return;
        }
        let promise = run_llvm(js(&invocation.arguments), &invocation.file_name, invocation.input[..].into());
        let (key, send) = (*key, shell.send.clone());
        spawn_local(async move {
            match JsFuture::from(promise).await {
                Ok(superseded) if superseded.is_undefined() => {}
                Ok(output) => {
                    let output: EngineOutput = output.unchecked_into();
                    let [stdout, stderr] =
                        [output.stdout(), output.stderr()].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                    send.emit(LlvmAction::Finished(
                        key,
                        ToolOutput { is_success: output.is_success(), stdout, stderr },
                    ));
                }
                Err(_) => send.emit(Notice::error(LOAD_FAILURE)),
            }
        });
    }
}
