//! The Reduce button: the edits that shrink the text while it keeps the fault on screen.

use phiddle_driver::find_pair;
use phiddle_ir::Span;
use phiddle_reduce::{Fault, reduce};
use phiddle_refinement::CheckOptions;
use phiddle_text::Edit;
use phiddle_verify::Document;

use super::run::Runner;
use crate::viewer::Viewer;

/// The timeout in seconds. The page replaces a worker that takes 20.
const TIMEOUT: f64 = 8.0;

/// Keeps the first error; or else the undefined behaviour of the Run tab's call, if that is open; or else the wrong pair.
pub fn create_reduction_edits(viewer: &Viewer, runner: &Runner, clock: fn() -> f64) -> Result<Vec<Edit>, String> {
    let deadline = clock() + TIMEOUT;
    let is_timed_out = || clock() >= deadline;
    let input = viewer.get_document().ok_or("Cannot reduce a pass log. Make one of its steps the input first.")?;
    // The input's spans date from before its edits, and the reducer needs those of today's text.
    let document = Document::with_version(input.text(), input.get_pinned_version());
    let fault = match runner.get_call() {
        _ if !document.is_valid() => Fault::find_error(document).ok_or_else(String::new),
        Some((options, input)) => {
            Fault::find_undefined_behaviour(document, options.clone(), input.as_bytes(), &is_timed_out)
        }
        None => {
            let (ctx, shown) = (document.ctx(), viewer.view.as_ref().and_then(|view| view.summary.function.as_deref()));
            let pair = shown.and_then(|name| find_pair(ctx, document.module(), name));
            let source = pair.map(|[source, _]| ctx.symbols.plain(ctx.global_names[source]));
            let options = CheckOptions { disable_undef_input: viewer.query.disable_undef_input };
            Fault::find_wrong_pair(&document, source.as_deref(), options, &is_timed_out)
        }
    };
    let reduced = reduce(fault.map_err(|reason| format!("There is nothing to reduce: {reason}."))?, &is_timed_out);
    if reduced.text == input.text() {
        let reason = if reduced.is_timed_out { "before the timeout" } else { "without losing the fault" };
        return Err(format!("Nothing could be removed {reason}."));
    }
    Ok(vec![Edit::new(Span::new(0, input.text().len() as u32), String::from_utf8_lossy(&reduced.text))])
}
