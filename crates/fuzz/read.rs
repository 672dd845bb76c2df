//! Reads any bytes, edits them, and checks what must hold of every document.

#![no_main]

#[path = "../verify/tests/support/mod.rs"]
mod support;

use phiddle_ir::Span;
use phiddle_verify::Document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut document = Document::new(bytes);
    support::check_document(&document);
    let middle = bytes.len() as u32 / 2;
    document.edit(Span::new(middle, middle + 2), &bytes[..bytes.len().min(3)]);
    support::check_edited(&document);
});
