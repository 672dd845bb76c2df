//! The starter: the Web Worker that the page's first view downloads, built without the feature `whole`.
//!
//! It reads, verifies, compares and draws, runs the first example's passes, and opens links. To anything else it answers
//! [`Response::NeedsFullBuild`], and the page fetches the full build. The linker drops all that this file does not use.

mod message_loop;

use phiddle_core::{Driver, Viewer, link};
use phiddle_driver::{Input, find_first_pair, has_dump_header};
use phiddle_passes::{INVERT_BRANCHES, PROMOTE_I1, Registry};
use phiddle_protocol::{Query, Request, RequestEnvelope, Response, WorkerMessage};

static REGISTRY: Registry = Registry::new(&[PROMOTE_I1, INVERT_BRANCHES]);

fn create_driver() -> Driver {
    Driver::new(&REGISTRY, reject_log)
}

/// Reads a pass log as an empty module, and records that the full build is needed.
fn reject_log(text: &[u8]) -> Option<Box<dyn Input>> {
    (has_dump_header(text) && !phiddle_ir::require_full_build())
        .then(|| Box::new(create_driver().read_module(Vec::new(), None)) as _)
}

/// Whether this build has all that `query` asks for.
fn supports_query(viewer: &Viewer, query: &Query) -> bool {
    let Query { abi, overlay, run, loops, threads, check, passes, .. } = query;
    let has_tools =
        abi.is_some() || overlay.is_some() || run.is_some() || loops.is_some() || threads.is_some() || *check;
    let has_pair = viewer.get_document().is_some_and(|it| find_first_pair(it.ctx(), it.module()).is_some());
    !has_tools
        && !has_pair
        && query.source.is_none()
        && passes.iter().all(|pass| pass.off || REGISTRY.find(&pass.name).is_some())
}

fn respond(viewer: &mut Viewer, mut envelope: RequestEnvelope) -> Response {
    viewer.apply_changes(&mut envelope);
    let response = match envelope.request {
        Request::View(query) if supports_query(viewer, &query) => {
            let view = viewer.build_view(&query);
            viewer.publish_view(query, view)
        }
        Request::Locate(function) => viewer.locate_function(&function).map_or(Response::Empty, Response::Location),
        Request::OpenLink(fragment) => link::open(&fragment),
        _ => Response::NeedsFullBuild,
    };
    if phiddle_ir::is_build_sufficient() { response } else { Response::NeedsFullBuild }
}

fn main() {
    let mut viewer = Viewer::new(create_driver(), None);
    message_loop::serve(phiddle_core::catalogue(), move |message| match message {
        WorkerMessage::Request(envelope) => respond(&mut viewer, envelope),
        WorkerMessage::Job(_) => Response::NeedsFullBuild,
    });
}
