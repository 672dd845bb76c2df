//! The analysis of loops, driven by text.

mod cases;
mod random;

use phiddle_analysis::FunctionView;
use phiddle_core::loop_report::LoopReporter;
use phiddle_verify::Document;

/// Gives `look` the analysis of the first function.
fn analyse<T>(text: &str, settings: &[(String, i128)], look: impl FnOnce(&mut LoopReporter<'_>) -> T) -> T {
    let document = Document::new(text);
    assert!(document.is_valid(), "{:#?} in\n{text}", document.diagnostics());
    let (function, body) = document.module().bodies().next().unwrap();
    look(&mut LoopReporter::new(
        FunctionView { ctx: document.ctx(), module: document.module(), function, body },
        settings,
    ))
}
