//! Lines of IR as HTML or SVG. All of the user's text that reaches markup goes through [`escape`].

use std::fmt::Write;

use phiddle_text::Class;

use crate::snapshot::{Line, named};

/// Appends text that is safe in an element and in a quoted attribute. XML has no way to write a control character.
pub fn escape(out: &mut String, text: &str) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\t' => out.push(' '),
            '\0'..'\x20' | '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            c => out.push(c),
        }
    }
}

/// The text, cut after this many characters.
pub fn truncate(text: &str, columns: usize) -> String {
    match text.char_indices().nth(columns) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

/// Which attributes and metadata are spelled out.
#[derive(Clone, Copy, PartialEq)]
pub enum Details {
    None,
    Changed,
    All,
}

/// How a line is shown.
#[derive(Clone, Copy)]
pub struct Style {
    pub details: Details,
    /// Whether the indentation is kept.
    pub indented: bool,
    /// The most characters.
    pub columns: usize,
}

/// A stretch of a line as it is shown.
pub struct Run<'a> {
    pub text: &'a str,
    /// Its index in [`Line::pieces`]. The space between pieces has none.
    piece: Option<usize>,
    /// What it stands for, if it is an ellipsis.
    hides: Option<&'a str>,
}

/// Cuts a line into what is shown of it. `words` are the pieces that changed.
pub fn runs<'a>(line: &'a Line, words: &[usize], style: Style) -> Vec<Run<'a>> {
    let ellipsis = |hidden| Run { text: "…", piece: None, hides: Some(hidden) };
    let mut runs = Vec::with_capacity(2 * line.pieces.len());
    let mut end = skipped(line, style);
    let mut index = 0;
    while let Some(piece) = line.pieces.get(index) {
        if end < piece.span.range().start {
            runs.push(Run { text: &line.text[end..piece.span.range().start], piece: None, hides: None });
        }
        let details =
            line.pieces[index..].iter().take_while(|piece| piece.is_detail && style.details != Details::All).count();
        let changed =
            words.get(words.partition_point(|&word| word < index)).is_some_and(|&word| word < index + details);
        let next = index + details.max(1);
        end = line.pieces[next - 1].span.range().end;
        if details > 0 && (!changed || style.details == Details::None) {
            runs.push(ellipsis(&line.text[piece.span.range().start..end]));
        } else {
            let mut done = piece.span.range().start;
            for (at, piece) in (index..).zip(&line.pieces[index..next]) {
                runs.push(Run { text: &line.text[done..piece.span.range().start], piece: None, hides: None });
                runs.push(Run { text: &line.text[piece.span.range()], piece: Some(at), hides: None });
                done = piece.span.range().end;
            }
        }
        index = next;
    }
    if length(&runs) > style.columns {
        let mut room = style.columns - 1;
        runs.retain_mut(|run| {
            run.text = &run.text[..run.text.char_indices().nth(room).map_or(run.text.len(), |(at, _)| at)];
            room -= run.text.chars().count();
            !run.text.is_empty()
        });
        runs.push(ellipsis(&line.text[..line.text.floor_char_boundary(2000)]));
    }
    runs
}

fn length(runs: &[Run<'_>]) -> usize {
    runs.iter().map(|run| run.text.chars().count()).sum()
}

/// How many characters [`runs`] would give. A graph asks this of every line, so the usual case makes no runs.
pub fn width(line: &Line, words: &[usize], style: Style) -> usize {
    if style.details != Details::None || !line.text.is_ascii() {
        return length(&runs(line, words, style));
    }
    let folds = line.pieces.chunk_by(|a, b| a.is_detail == b.is_detail).filter(|chunk| chunk[0].is_detail);
    let saved: usize = folds.map(|fold| fold[fold.len() - 1].span.range().end - fold[0].span.range().start - 1).sum();
    (line.text.len() - skipped(line, style) - saved).min(style.columns)
}

/// How much of the indentation is left out.
fn skipped(line: &Line, style: Style) -> usize {
    if style.indented { 0 } else { line.text.bytes().take(2).take_while(|&byte| byte == b' ').count() }
}

/// The runs as plain text.
pub fn plain(runs: &[Run<'_>]) -> String {
    runs.iter().map(|run| run.text).collect()
}

/// Appends a line, with each coloured run in an element named `tag`.
pub fn write_line(out: &mut String, tag: &str, line: &Line, words: &[usize], style: Style) {
    for run in runs(line, words, style) {
        let word = if run.piece.is_some_and(|piece| words.binary_search(&piece).is_ok()) { " word" } else { "" };
        match (run.piece.map(|piece| &line.pieces[piece]), run.hides) {
            (Some(piece), _) if piece.class != Class::Punctuation || !word.is_empty() => {
                _ = write!(out, "<{tag} class=\"t-{}{word}\"", piece.class.name());
                if let Some(key) = named(piece) {
                    _ = write!(out, " data-key=\"{key}\"");
                }
                out.push('>');
            }
            (_, Some(hidden)) => {
                _ = write!(out, "<{tag} class=\"elided\" title=\"");
                escape(out, hidden);
                out.push_str("\">");
            }
            _ => {
                escape(out, run.text);
                continue;
            }
        }
        escape(out, run.text);
        _ = write!(out, "</{tag}>");
    }
}
