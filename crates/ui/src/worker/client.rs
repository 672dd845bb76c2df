//! The request queue in front of a worker.
//!
//! One request is in flight at a time. Meanwhile text changes accumulate and a newer query or job replaces a queued
//! one, so a worker never starts on something that is out of date, and no debouncing is needed.
//!
//! A worker takes over once it has loaded. That is how the full build replaces the starter, and how a failed worker is
//! replaced.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use phiddle_protocol::{Catalogue, Change, Job, Request, RequestEnvelope, Response, Update, WorkerMessage};
use yew::Callback;

/// Which build of the core a worker runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    /// The small one, for the first view.
    Starter,
    Full,
}

/// A running worker, which is terminated when this is dropped.
pub trait Transport {
    /// Posts `message`. Exactly one [`WorkerOutput`] follows, which is an error after a timeout.
    fn post(&self, message: &WorkerMessage);
}

/// Starts a worker with the given identifier. Its first output is [`Response::Ready`], or an error.
pub type Spawner = Box<dyn Fn(Build, u32) -> Box<dyn Transport>>;

/// A worker's response, or a phrase that says how it failed.
pub struct WorkerOutput {
    /// Unique across clients, since a terminated worker may have left outputs in Yew's queue.
    pub worker_id: u32,
    pub result: Result<Response, &'static str>,
}

/// What the client's owner must handle.
#[derive(Debug, PartialEq)]
pub enum ClientEvent {
    /// A worker has taken over. It has neither the text that was sent to its predecessor, nor the query.
    Started(Catalogue),
    View(Box<Update>),
    /// The worker failed in this way, and the client has none.
    Failed(&'static str),
    /// The starter still runs, but a request needs the full build, which could not be loaded.
    FullBuildUnavailable,
}

struct Worker {
    id: u32,
    build: Build,
    transport: Box<dyn Transport>,
}

struct PendingRequest {
    message: WorkerMessage,
    reply: Callback<Response>,
}

impl PendingRequest {
    fn get_request(&self) -> Option<&Request> {
        match &self.message {
            WorkerMessage::Request(envelope) => Some(&envelope.request),
            WorkerMessage::Job(_) => None,
        }
    }

    fn is_view(&self) -> bool {
        matches!(self.get_request(), Some(Request::View(_)))
    }
}

fn cancel_requests(requests: impl IntoIterator<Item = PendingRequest>) {
    requests.into_iter().for_each(|pending| pending.reply.emit(Response::Empty));
}

/// A worker, its successor while that loads, and the requests that wait for them.
pub struct WorkerClient {
    spawner: Spawner,
    active: Option<Worker>,
    loading: Option<Worker>,
    unsent_changes: Vec<Change>,
    queue: VecDeque<PendingRequest>,
    in_flight: Option<PendingRequest>,
    /// The requests that need the full build.
    deferred: Vec<PendingRequest>,
    /// Whether the active worker has been sent a query.
    has_sent_view: bool,
}

impl WorkerClient {
    /// Starts a worker of `build`. Every output of the workers must be passed to [`Self::handle_output`].
    pub fn start(build: Build, spawner: Spawner) -> Self {
        let (active, loading, unsent_changes, queue, in_flight, deferred, has_sent_view) = Default::default();
        let mut client = Self { spawner, active, loading, unsent_changes, queue, in_flight, deferred, has_sent_view };
        client.load_worker(build);
        client
    }

    fn load_worker(&mut self, build: Build) {
        static NEXT_WORKER_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_WORKER_ID.fetch_add(1, Ordering::Relaxed);
        self.loading = Some(Worker { id, build, transport: (self.spawner)(build, id) });
    }

    /// Loads the full build, unless it is active or a worker is loading.
    pub fn load_full_build(&mut self) {
        if !self.has_full_build() && self.loading.is_none() {
            self.load_worker(Build::Full);
        }
    }

    /// Whether the active worker runs the full build.
    pub fn has_full_build(&self) -> bool {
        self.active.as_ref().is_some_and(|worker| worker.build == Build::Full)
    }

    /// Whether no worker can answer the last query, and none is loading.
    pub fn is_stopped(&self) -> bool {
        self.loading.is_none() && (self.active.is_none() || self.deferred.iter().any(PendingRequest::is_view))
    }

    /// Whether the worker is processing a request.
    pub fn has_request_in_flight(&self) -> bool {
        self.in_flight.is_some()
    }

    /// Whether any request has yet to get its response.
    pub fn is_busy(&self) -> bool {
        self.in_flight.is_some() || !self.queue.is_empty() || !self.deferred.is_empty()
    }

    /// Whether the text has changed since the last request was sent.
    pub fn has_unsent_changes(&self) -> bool {
        !self.unsent_changes.is_empty()
    }

    /// Whether a query is queued that is newer than the last one sent.
    pub fn has_queued_view(&self) -> bool {
        self.queue.iter().any(PendingRequest::is_view)
    }

    /// Records a change of the text, which is sent with the next request.
    pub fn push_change(&mut self, change: Change) {
        if matches!(change, Change::Load(_)) {
            self.unsent_changes.clear();
        }
        self.unsent_changes.push(change);
    }

    /// Queues `request`. The response to [`Request::View`] is a [`ClientEvent`]; any other goes to `reply`.
    pub fn push_request(&mut self, request: Request, reply: Callback<Response>) {
        let message = WorkerMessage::Request(RequestEnvelope { changes: Vec::new(), request });
        let pending = PendingRequest { message, reply };
        if self.active.is_none() && self.loading.is_none() {
            return cancel_requests([pending]);
        }
        if !pending.is_view() {
            return self.queue.push_back(pending);
        }
        self.deferred.retain(|deferred| !deferred.is_view());
        match self.queue.iter_mut().find(|queued| queued.is_view()) {
            Some(outdated) => *outdated = pending,
            None if self.has_sent_view => self.queue.push_back(pending),
            // Other requests may refer to the last query.
            None => self.queue.push_front(pending),
        }
    }

    /// Queues `job` in place of any queued one. Its text is that of the last [`Change::Load`].
    pub fn push_job(&mut self, job: Job, reply: Callback<Response>) {
        self.queue.retain(|queued| queued.get_request().is_some());
        self.queue.push_back(PendingRequest { message: WorkerMessage::Job(job), reply });
    }

    /// Sends the next request, if the worker is idle.
    pub fn send_next(&mut self) {
        let Some(worker) = self.active.as_ref().filter(|_| self.in_flight.is_none()) else { return };
        let Some(pending) = self.queue.pop_front() else { return };
        self.has_sent_view |= pending.is_view();
        // The pending request stays without the changes, since a successor may have to repeat it.
        let (mut message, mut changes) = (pending.message.clone(), std::mem::take(&mut self.unsent_changes));
        match &mut message {
            WorkerMessage::Request(envelope) => envelope.changes = changes,
            WorkerMessage::Job(job) => {
                if let Some(Change::Load(text)) = changes.pop() {
                    job.text = Some(text);
                }
            }
        }
        worker.transport.post(&message);
        self.in_flight = Some(pending);
    }

    /// Routes `output`. That of a worker which the client does not have is ignored.
    pub fn handle_output(&mut self, WorkerOutput { worker_id, result }: WorkerOutput) -> Option<ClientEvent> {
        if let Some(worker) = self.loading.take_if(|worker| worker.id == worker_id) {
            return self.finish_loading(worker, result);
        }
        self.active.as_ref().filter(|worker| worker.id == worker_id)?;
        let response = match result {
            Ok(response) => response,
            Err(reason) => return Some(self.stop(reason)),
        };
        let pending = self.in_flight.take()?;
        match response {
            Response::View(update) => return Some(ClientEvent::View(update)),
            Response::NeedsFullBuild if pending.is_view() && self.has_queued_view() => {}
            Response::NeedsFullBuild => {
                self.deferred.push(pending);
                self.load_full_build();
            }
            response => pending.reply.emit(response),
        }
        None
    }

    fn finish_loading(&mut self, worker: Worker, result: Result<Response, &'static str>) -> Option<ClientEvent> {
        match result {
            Ok(Response::Ready(catalogue)) => {
                (self.active, self.has_sent_view) = (Some(worker), false);
                self.queue = self.drain_requests().filter(|pending| !pending.is_view()).collect();
                Some(ClientEvent::Started(catalogue))
            }
            _ if self.active.is_none() => Some(self.stop("could not be loaded")),
            _ => {
                // A missing hover or completion is not worth a message.
                let is_implicit = |pending: &PendingRequest| {
                    matches!(pending.get_request(), Some(Request::Hover(_) | Request::Complete(_)))
                };
                let is_noticeable = !self.deferred.iter().all(is_implicit);
                cancel_requests(self.deferred.extract_if(.., |deferred| !deferred.is_view()));
                is_noticeable.then_some(ClientEvent::FullBuildUnavailable)
            }
        }
    }

    /// Removes every request that has no response, the oldest first.
    fn drain_requests(&mut self) -> impl Iterator<Item = PendingRequest> {
        self.deferred.drain(..).chain(self.in_flight.take()).chain(self.queue.drain(..))
    }

    fn stop(&mut self, reason: &'static str) -> ClientEvent {
        self.active = None;
        cancel_requests(self.drain_requests());
        ClientEvent::Failed(reason)
    }
}
