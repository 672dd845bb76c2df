//! Taking off what the text was wrapped in on its way here: Markdown, a diff, line numbers, a terminal, a web page.
//!
//! Words that are not IR become comments, so nothing that the user wrote is lost and every line keeps its number.

use phiddle_ir::Span;
use phiddle_text::{Edit, Lexer, Tok};

use super::transcript::{self, is_ir};
use super::{Repair, alive2};
use crate::lines::{Line, comment_out, non_blank_lines};

pub(super) fn unwrap(repair: &mut Repair) {
    type Unwrapper = fn(&[u8]) -> Vec<Edit>;
    let steps: [(Unwrapper, &str); 11] = [
        (colours, "A terminal's colour codes are removed"),
        (entities, "HTML entities such as `&quot;` are decoded"),
        (quotation, "The `>` that quotes each line is removed"),
        (backticks, "The backticks around the IR are removed"),
        (fences, "The IR is the text between the Markdown fences; the rest becomes a comment"),
        (diff, "This is a diff, and its new side is the IR"),
        (line_numbers, "The number that starts each line is removed"),
        (
            alive2::convert,
            "This is Alive2's output: its verdict becomes a comment, and its IR is converted to LLVM's syntax",
        ),
        (transcript::comment_out_messages, "Prompts, messages and words around the IR become comments"),
        (ellipses, "An ellipsis marks omitted text, and becomes a comment"),
        (
            typography,
            "Typographic quotes, dashes and spaces, and comments of other languages, are converted to IR's syntax",
        ),
    ];
    for (step, assumption) in steps {
        repair.change(step(repair.text()), assumption);
    }
}

fn cut(line: Line, length: usize) -> Edit {
    Edit::new(Span::new(line.start, line.start + length as u32), "")
}

fn colours(text: &[u8]) -> Vec<Edit> {
    let code = |start: usize| {
        let digits = text[start + 2..].iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b';').count();
        let last = start + 2 + digits;
        text.get(last).filter(|byte| b"mK".contains(byte)).map(|_| Edit::new((start..last + 1).into(), ""))
    };
    memchr::memmem::find_iter(text, b"\x1b[").filter_map(code).collect()
}

/// Text that has a real quote or angle bracket was not escaped, and any entity in it is part of a string.
fn entities(text: &[u8]) -> Vec<Edit> {
    const ENTITIES: [(&str, &str); 6] =
        [("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"), ("&#39;", "'"), ("&nbsp;", " ")];
    let decode = |start: usize| {
        let (entity, plain) = ENTITIES.iter().find(|entity| text[start..].starts_with(entity.0.as_bytes()))?;
        Some(Edit::new((start..start + entity.len()).into(), *plain))
    };
    if memchr::memchr2(b'"', b'<', text).is_some() {
        vec![]
    } else {
        memchr::memchr_iter(b'&', text).filter_map(decode).collect()
    }
}

fn quotation(text: &[u8]) -> Vec<Edit> {
    let unquote = |line: Line| {
        let marks = line.text.iter().take_while(|byte| b"> ".contains(byte)).count();
        let last = line.text[..marks].iter().rposition(|&byte| byte == b'>')?;
        Some(cut(line, marks.min(last + 2)))
    };
    non_blank_lines(text).map(unquote).collect::<Option<_>>().unwrap_or_default()
}

/// Backticks that touch the IR, as in a chat.
fn backticks(text: &[u8]) -> Vec<Edit> {
    let all: Vec<Line> = non_blank_lines(text).collect();
    let (Some(&first), Some(last)) = (all.first(), all.last()) else { return vec![] };
    let opening = first.text.iter().take_while(|&&byte| byte == b'`').count();
    let closing = last.text.iter().rev().take_while(|&&byte| byte == b'`').count() as u32;
    let edits = vec![cut(first, opening), Edit::new(Span::new(last.span().end - closing, last.span().end), "")];
    if opening > 0 && is_ir(&first.text[opening..]) { edits } else { vec![] }
}

/// Whether this is Markdown with IR in it, whatever other languages it quotes.
pub(super) fn has_fenced_ir(text: &[u8]) -> bool {
    !fences(text).is_empty() && non_blank_lines(text).any(|line| is_ir(line.text))
}

fn fences(text: &[u8]) -> Vec<Edit> {
    let is_fence = |line: &Line| [b"```", b"~~~"].iter().any(|fence| line.text.trim_ascii_start().starts_with(*fence));
    let all: Vec<Line> = non_blank_lines(text).collect();
    let mut edits: Vec<_> = all.iter().filter(|line| is_fence(line)).map(|&line| cut(line, line.text.len())).collect();
    if edits.is_empty() {
        return edits;
    }
    // With an odd number of fences, the copy began or ended inside a block, and either side may be the IR.
    let are_paired = edits.len().is_multiple_of(2);
    for (index, part) in all.split(is_fence).enumerate() {
        let has_ir = part.iter().any(|line| is_ir(line.text.strip_prefix(b"+").unwrap_or(line.text)));
        if !has_ir || are_paired && index.is_multiple_of(2) {
            edits.extend(part.iter().copied().map(comment_out));
        }
    }
    edits
}

fn diff(text: &[u8]) -> Vec<Edit> {
    const HEADERS: [&str; 6] = ["diff ", "index ", "--- ", "+++ ", "@@ ", "\\ No newline"];
    let is_header = |line: Line| HEADERS.iter().any(|header| line.text.starts_with(header.as_bytes()));
    let is_marked = |line: Line| is_header(line) || b" +-;".contains(&line.text[0]);
    if !non_blank_lines(text).all(is_marked)
        || !non_blank_lines(text).any(|line| b"+-".contains(&line.text[0]) && is_ir(&line.text[1..]))
    {
        return vec![];
    }
    let edit = |line: Line| if is_header(line) || line.text[0] == b'-' { comment_out(line) } else { cut(line, 1) };
    non_blank_lines(text).filter(|line| line.text[0] != b';').map(edit).collect()
}

fn line_numbers(text: &[u8]) -> Vec<Edit> {
    let (mut edits, mut last) = (Vec::new(), None);
    for line in non_blank_lines(text).filter(|line| !line.text.starts_with(b";")) {
        let indent = line.text.len() - line.text.trim_ascii_start().len();
        let digits = line.text[indent..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = String::from_utf8_lossy(&line.text[indent..indent + digits]).parse::<u32>().ok();
        if number <= last {
            return vec![];
        }
        let rest = &line.text[indent + digits..];
        let bar =
            [" | ", " |", "| ", ": ", ". ", ":", "\t", " "].into_iter().find(|bar| rest.starts_with(bar.as_bytes()));
        edits.push(cut(line, indent + digits + bar.map_or(0, str::len)));
        last = number;
    }
    if edits.len() > 1 { edits } else { vec![] }
}

fn ellipses(text: &[u8]) -> Vec<Edit> {
    const MARKS: [&str; 6] = ["...", "\u{2026}", "[...]", "(...)", "<snip>", "[snip]"];
    let all: Vec<Line> = non_blank_lines(text).collect();
    // After a comma, the dots are those of a variadic function.
    let is_gap = |pair: &&[Line]| {
        MARKS.iter().any(|mark| pair[1].text.trim_ascii() == mark.as_bytes())
            && !pair[0].text.trim_ascii().ends_with(b",")
    };
    let start = Line { start: 0, text: b"" };
    [&[start], &all[..]].concat().windows(2).filter(is_gap).map(|pair| comment_out(pair[1])).collect()
}

fn typography(text: &[u8]) -> Vec<Edit> {
    let (mut lexer, mut edits) = (Lexer::new(text), Vec::new());
    for token in lexer.by_ref() {
        let written = if token.kind == Tok::Error { str::from_utf8(&text[token.span.range()]) } else { continue };
        match written {
            Ok("\u{201c}" | "\u{201d}" | "\u{201e}") => edits.push(Edit::new(token.span, "\"")),
            Ok("\u{2212}" | "\u{2013}" | "\u{2014}") => edits.push(Edit::new(token.span, "-")),
            Ok("\u{2026}") => edits.push(Edit::new(token.span, "...")),
            Ok("\u{d7}") => edits.push(Edit::new(token.span, "x")),
            _ => {}
        }
    }
    edits.extend(lexer.strays.into_iter().map(|stray| match text[stray.range()] {
        [b'/', b'/', ..] => Edit::new(Span::new(stray.start, stray.start + 2), ";"),
        [b'#' | b'`', ..] => Edit::insert(stray.start, "; "),
        _ => Edit::new(stray, " "),
    }));
    edits
}
