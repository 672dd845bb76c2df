//! The full build of the core as a Web Worker. The page runs one for requests, and another for checks.

mod message_loop;

use phiddle_core::{Driver, Session, StepChecker};
use phiddle_protocol::{Response, WorkerMessage};
use web_sys::js_sys::Date;

/// How long one check may take.
const CHECK_MS: f64 = 5000.0;

fn main() {
    let mut session = Session::new(Driver::default()).with_clock(|| Date::now() / 1000.0);
    let mut checker = StepChecker::new(Driver::default());
    message_loop::serve(phiddle_core::create_page_catalogue(), move |message| match message {
        WorkerMessage::Request(request) => session.handle(request),
        WorkerMessage::Job(job) => {
            let start = Date::now();
            Response::Verdict(checker.handle(job, &|| (Date::now() - start) / CHECK_MS))
        }
    });
}
