//! The client's queueing, takeover and failure handling, on a fake transport.

use std::cell::RefCell;
use std::rc::Rc;

use phiddle_protocol::{Catalogue, Change, Job, Query, Request, RequestEnvelope, Response, View, WorkerMessage};
use yew::Callback;

use super::client::{Build, ClientEvent, Transport, WorkerClient, WorkerOutput};

#[derive(Default)]
struct Log {
    /// The identifier and the build of each worker that was spawned.
    workers: Vec<(u32, Build)>,
    terminated_count: usize,
    posted: Vec<WorkerMessage>,
    replies: Vec<Response>,
}

struct FakeTransport(Rc<RefCell<Log>>);

impl Transport for FakeTransport {
    fn post(&self, message: &WorkerMessage) {
        self.0.borrow_mut().posted.push(message.clone());
    }
}

impl Drop for FakeTransport {
    fn drop(&mut self) {
        self.0.borrow_mut().terminated_count += 1;
    }
}

struct Fixture {
    client: WorkerClient,
    log: Rc<RefCell<Log>>,
}

impl Fixture {
    fn new(build: Build) -> Self {
        let log = Rc::<RefCell<Log>>::default();
        let shared = log.clone();
        let spawner = move |build, id| -> Box<dyn Transport> {
            shared.borrow_mut().workers.push((id, build));
            Box::new(FakeTransport(shared.clone()))
        };
        Self { client: WorkerClient::start(build, Box::new(spawner)), log }
    }

    fn with_ready_worker(build: Build) -> Self {
        let mut fixture = Self::new(build);
        fixture.finish_loading(0);
        fixture
    }

    fn finish_loading(&mut self, worker_index: usize) {
        let event = self.deliver(worker_index, Ok(Response::Ready(Catalogue::default())));
        assert_eq!(event, Some(ClientEvent::Started(Catalogue::default())));
    }

    fn deliver(&mut self, worker_index: usize, result: Result<Response, &'static str>) -> Option<ClientEvent> {
        let worker_id = self.log.borrow().workers[worker_index].0;
        self.client.handle_output(WorkerOutput { worker_id, result })
    }

    fn create_reply(&self) -> Callback<Response> {
        let log = self.log.clone();
        Callback::from(move |response| log.borrow_mut().replies.push(response))
    }

    fn push_request(&mut self, request: Request) {
        self.client.push_request(request, self.create_reply());
    }

    fn send_next(&mut self) -> Option<WorkerMessage> {
        self.client.send_next();
        self.log.borrow_mut().posted.pop()
    }
}

fn create_view(function: &str) -> Request {
    Request::View(Query { function: Some(function.to_owned()), ..Query::default() })
}

fn create_message(changes: Vec<Change>, request: Request) -> Option<WorkerMessage> {
    Some(WorkerMessage::Request(RequestEnvelope { changes, request }))
}

fn create_job(function: &str, text: Option<&str>) -> Job {
    let (passes, stage, disable_undef_input) = Default::default();
    Job { text: text.map(str::to_owned), passes, function: function.to_owned(), stage, disable_undef_input }
}

#[test]
fn one_request_is_in_flight_and_a_newer_query_replaces_a_queued_one() {
    let mut fixture = Fixture::with_ready_worker(Build::Full);
    fixture.push_request(create_view("a"));
    assert_eq!(fixture.send_next(), create_message(vec![], create_view("a")));
    for function in ["b", "c"] {
        fixture.client.push_change(Change::Edit(vec![]));
        fixture.push_request(create_view(function));
        assert_eq!(fixture.send_next(), None);
    }
    let update = Box::new(View::default().since(None));
    assert_eq!(fixture.deliver(0, Ok(Response::View(update.clone()))), Some(ClientEvent::View(update.clone())));
    assert_eq!(fixture.send_next(), create_message(vec![Change::Edit(vec![]); 2], create_view("c")));
    fixture.deliver(0, Ok(Response::View(update)));
    assert!(!fixture.client.is_busy() && !fixture.client.has_unsent_changes());
}

#[test]
fn loading_a_text_discards_earlier_changes() {
    let mut fixture = Fixture::with_ready_worker(Build::Full);
    fixture.client.push_change(Change::Edit(vec![]));
    fixture.client.push_change(Change::Load("text".into()));
    fixture.push_request(Request::Functions);
    assert_eq!(fixture.send_next(), create_message(vec![Change::Load("text".into())], Request::Functions));
}

#[test]
fn the_full_build_repeats_a_deferred_request_after_the_query() {
    let mut fixture = Fixture::with_ready_worker(Build::Starter);
    fixture.client.push_change(Change::Edit(vec![]));
    fixture.push_request(Request::Repair);
    fixture.send_next();
    assert_eq!(fixture.deliver(0, Ok(Response::NeedsFullBuild)), None);
    assert_eq!(fixture.log.borrow().workers[1].1, Build::Full);

    fixture.finish_loading(1);
    assert_eq!(fixture.log.borrow().terminated_count, 1);
    fixture.push_request(create_view("a"));
    assert_eq!(fixture.send_next(), create_message(vec![], create_view("a")));
    assert_eq!(fixture.deliver(0, Err("stopped")), None, "the starter's late output is ignored");
    fixture.deliver(1, Ok(Response::View(Box::new(View::default().since(None)))));
    assert_eq!(fixture.send_next(), create_message(vec![], Request::Repair));
    fixture.deliver(1, Ok(Response::Text("done".into())));
    assert_eq!(fixture.log.borrow().replies, [Response::Text("done".into())]);
}

#[test]
fn a_failure_cancels_every_request_until_a_worker_is_loaded() {
    let mut fixture = Fixture::with_ready_worker(Build::Full);
    fixture.push_request(Request::Repair);
    fixture.push_request(Request::Functions);
    fixture.send_next();
    assert_eq!(fixture.deliver(0, Err("timed out")), Some(ClientEvent::Failed("timed out")));
    assert!(fixture.client.is_stopped());
    fixture.push_request(Request::Profile);
    assert_eq!(fixture.log.borrow().replies, vec![Response::Empty; 3]);

    fixture.client.load_full_build();
    fixture.push_request(Request::Profile);
    fixture.finish_loading(1);
    assert_eq!(fixture.send_next(), create_message(vec![], Request::Profile));
}

#[test]
fn an_unavailable_full_build_is_reported_unless_only_a_hover_needed_it() {
    for (request, expected_event, is_stopped) in [
        (Request::Hover(0), None, false),
        (Request::Repair, Some(ClientEvent::FullBuildUnavailable), false),
        (create_view("a"), Some(ClientEvent::FullBuildUnavailable), true),
    ] {
        let mut fixture = Fixture::with_ready_worker(Build::Starter);
        fixture.push_request(request);
        fixture.send_next();
        fixture.deliver(0, Ok(Response::NeedsFullBuild));
        assert_eq!(fixture.deliver(1, Err("stopped")), expected_event);
        assert_eq!(fixture.client.is_stopped(), is_stopped);
    }
}

#[test]
fn a_newer_job_replaces_a_queued_one_and_the_text_is_sent_once() {
    let mut fixture = Fixture::new(Build::Full);
    fixture.client.push_change(Change::Load("text".into()));
    for function in ["a", "b"] {
        fixture.client.push_job(create_job(function, None), fixture.create_reply());
        assert_eq!(fixture.send_next(), None);
    }
    fixture.finish_loading(0);
    assert_eq!(fixture.send_next(), Some(WorkerMessage::Job(create_job("b", Some("text")))));
    fixture.deliver(0, Ok(Response::Empty));
    fixture.client.push_job(create_job("c", None), fixture.create_reply());
    assert_eq!(fixture.send_next(), Some(WorkerMessage::Job(create_job("c", None))));
}
