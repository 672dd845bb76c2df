//! What must hold for any text at all. The seeded tests and the fuzzer both check it.

use phiddle_ir::{EntityRef, Span};
use phiddle_text::{Diagnostic, Printer};
use phiddle_verify::Document;

/// Every span lies in the text, every function can be drawn, and what is valid prints as a fixed point.
pub fn check_document(document: &Document) {
    let text = String::from_utf8_lossy(document.text());
    for diagnostic in document.diagnostics() {
        assert!(!diagnostic.message.is_empty() && !diagnostic.help.is_empty(), "{diagnostic:?}");
        diagnostic.clone().map_spans(|span| {
            assert!(span.start <= span.end && span.end as usize <= document.text().len(), "{diagnostic:?} in\n{text}");
            span
        });
        for fix in &diagnostic.fixes {
            let mut spans: Vec<Span> = fix.edits.iter().map(|edit| edit.span).collect();
            spans.sort();
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{diagnostic:?} in\n{text}");
        }
    }
    listings(document);
    if let Some(verified) = document.verified() {
        let is_whole =
            |body: &phiddle_ir::Body| !body.flow_is_broken && body.insts.values().all(|inst| !inst.is_broken());
        assert!(verified.module().bodies().all(|(_, body)| is_whole(body)), "something went unchecked in\n{text}");
        let printed = Printer::new(document.ctx(), verified.module()).module_text();
        let again = Document::new(printed.clone());
        assert!(again.is_valid(), "{:?} in\n{printed}\nfrom\n{text}", again.diagnostics());
        assert_eq!(Printer::new(again.ctx(), again.module()).module_text(), printed);
    }
}

fn listings(document: &Document) -> Vec<Vec<String>> {
    let mut printer = Printer::of_source(document.source());
    let lines = |(id, body)| printer.enter(id, body).function_lines().into_iter().map(|line| line.text).collect();
    document.module().bodies().map(|(id, body)| (id, &**body)).map(lines).collect()
}

/// A document that was edited says what a fresh reading of its text says.
pub fn check_edited(edited: &Document) {
    // Handles of globals depend on what else has been mentioned, so a function goes by its position.
    let said = |document: &Document| {
        let position = |id| document.module().globals().position(|global| global.0 == id).map(EntityRef::new);
        let mut all: Vec<Diagnostic> = document.diagnostics().to_vec();
        all.iter_mut().for_each(|diagnostic| diagnostic.site.function = diagnostic.site.function.and_then(position));
        (all, listings(document))
    };
    let fresh = Document::new(edited.text());
    assert_eq!(said(edited), said(&fresh), "in\n{}", String::from_utf8_lossy(edited.text()));
}
