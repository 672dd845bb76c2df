//! Reads the output of Alive2, which prints two functions in its own variant of IR, and then its verdict.

use phiddle_ir::Span;
use phiddle_text::Edit;

use crate::lines::{Line, comment_out, non_blank_lines};

/// The edits that make LLVM IR of `text`; none unless it is Alive2's output.
pub(super) fn convert(text: &[u8]) -> Vec<Edit> {
    let is_rule = |line: &[u8]| line.starts_with(b"--------");
    let is_verdict = |line: &[u8]| line.starts_with(b"Transformation ") || line.starts_with(b"ERROR: ");
    let has_line = |test: &dyn Fn(&[u8]) -> bool| non_blank_lines(text).any(|line| test(line.text.trim_ascii()));
    if !has_line(&|line| line == b"=>") || !has_line(&|line| line.starts_with(b"define ")) {
        return Vec::new();
    }
    let (mut edits, mut is_in_verdict) = (Vec::new(), false);
    for line in non_blank_lines(text) {
        let trimmed = line.text.trim_ascii();
        is_in_verdict = (is_in_verdict || is_verdict(trimmed)) && !is_rule(trimmed);
        if is_in_verdict || is_rule(trimmed) || trimmed == b"=>" {
            edits.push(comment_out(line));
        } else {
            convert_line(line, &mut edits);
        }
    }
    edits
}

fn convert_line(line: Line, edits: &mut Vec<Edit>) {
    let mut replace = |start: usize, len: usize, text: &str| {
        edits.push(Edit::new(Span::new(line.start + start as u32, line.start + (start + len) as u32), text));
    };
    // An unnamed value is `%#1`, and its numbers need not rise as LLVM's must. A label is `#1:`, or formerly `%entry:`.
    memchr::memmem::find_iter(line.text, b"%#").for_each(|start| replace(start + 1, 1, "v"));
    match line.text.trim_ascii_end() {
        [b'#', .., b':'] => replace(0, 1, "v"),
        [b'%', .., b':'] => replace(0, 1, ""),
        // Each use of a parameter repeats its attributes, which LLVM permits only in a call.
        [b' ', ..] if memchr::memmem::find(line.text, b"call ").is_none() => {
            for attribute in ["noundef ", "nonnull ", "signext ", "zeroext "] {
                let uses =
                    memchr::memmem::find_iter(line.text, attribute).filter(|&start| line.text[start - 1] == b' ');
                uses.for_each(|start| replace(start, attribute.len(), ""));
            }
        }
        _ => {}
    }
}
