//! Clang's diagnostics, as `-fdiagnostics-print-source-range-info -fdiagnostics-parseable-fixits` prints them.

use phiddle_ir::Span;
use phiddle_text::{Code, Diagnostic, Edit, LineIndex, Severity};

use crate::compile::SOURCE_FILE_NAME;

/// Converts Clang's positions, whose columns count bytes, to offsets in a source file.
struct Positions<'a> {
    text: &'a str,
    lines: LineIndex<'a>,
    line_count: u32,
}

impl Positions<'_> {
    /// The offset of `LINE:COLUMN`.
    fn parse_offset(&self, position: &str) -> Option<u32> {
        let (line, column) = position.split_once(':')?;
        let span = self.lines.span(line.parse::<u32>().ok()?.clamp(1, self.line_count));
        let offset = span.start.saturating_add(column.parse::<u32>().ok()?.saturating_sub(1)).min(span.end);
        Some(self.text.floor_char_boundary(offset as usize) as u32)
    }

    /// The span of `LINE:COLUMN-LINE:COLUMN`.
    fn parse_span(&self, range: &str) -> Option<Span> {
        let (start, end) = range.split_once('-')?;
        let start = self.parse_offset(start)?;
        Some(Span::new(start, self.parse_offset(end)?.max(start)))
    }

    /// The span of `source:LINE:COLUMN:{RANGE}{RANGE}`: the range that has the position, or else the word there.
    fn parse_location(&self, location: &str) -> Option<Span> {
        let location = location.strip_prefix(SOURCE_FILE_NAME)?.strip_prefix(':')?;
        let (position, ranges) = location.split_once(":{").unwrap_or((location, ""));
        let offset = self.parse_offset(position)?;
        let mut spans = ranges.trim_end_matches('}').split("}{").filter_map(|range| self.parse_span(range));
        let rest = &self.text[offset as usize..];
        let word_length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        Some(spans.find(|span| span.touches(offset)).unwrap_or(Span::new(offset, offset + word_length as u32)))
    }

    /// The edit in `fix-it:"source":{RANGE}:"TEXT"`.
    fn parse_fix(&self, line: &str) -> Option<Edit> {
        let rest = line.strip_prefix("fix-it:\"")?.strip_prefix(SOURCE_FILE_NAME)?.strip_prefix("\":{")?;
        let (range, text) = rest.split_once("}:\"")?;
        Some(Edit::new(self.parse_span(range)?, unescape_fix(text.strip_suffix('"')?)))
    }
}

/// Undoes the escapes of a fix-it: `\\`, `\"`, `\t`, `\n` and three octal digits.
fn unescape_fix(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high & 3) << 6 | (middle & 7) << 3 | low & 7, 4)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Splits a diagnostic's line into its location, its severity and its message.
fn split_diagnostic(line: &str) -> Option<(&str, Severity, &str)> {
    const KINDS: [(&str, Severity); 4] = [
        ("fatal error: ", Severity::Error),
        ("error: ", Severity::Error),
        ("warning: ", Severity::Warning),
        ("note: ", Severity::Note),
    ];
    let find_kind = |text: &'_ str| KINDS.into_iter().find(|kind| text.starts_with(kind.0));
    let (location, rest) = if find_kind(line).is_some() { ("", line) } else { line.split_once(": ")? };
    let (word, severity) = find_kind(rest).filter(|_| !line.starts_with(' '))?;
    Some((location, severity, &rest[word.len()..]))
}

/// The diagnostics in `stderr`, with spans in `text`. A note becomes part of the diagnostic before it.
pub(crate) fn parse_diagnostics(stderr: &str, text: &str) -> Vec<Diagnostic> {
    let lines = LineIndex::new(text.as_bytes());
    let positions = Positions { text, line_count: lines.line(text.len() as u32), lines };
    let mut diagnostics = Vec::<Diagnostic>::new();
    // The `#include` that leads to the file of a diagnostic, and the title of the next fix-it unless it continues one.
    let (mut include, mut fix_title) = (Span::default(), None);
    for line in stderr.lines() {
        if let Some(location) = line.strip_prefix("In file included from ") {
            include = positions.parse_location(&format!("{location}1")).unwrap_or(include);
        } else if let Some((edit, last)) = positions.parse_fix(line).zip(diagnostics.last_mut()) {
            match (fix_title.take(), last.fixes.last_mut()) {
                (None, Some(fix)) => fix.edits.push(edit),
                (title, _) => {
                    _ = last.fix(
                        title.filter(|it: &String| !it.is_empty()).unwrap_or(describe_edit(&edit, text)),
                        vec![edit],
                    )
                }
            }
        } else if let Some((location, severity, message)) = split_diagnostic(line) {
            let span = positions.parse_location(location);
            fix_title = Some(if severity == Severity::Note { message.to_owned() } else { String::new() });
            match (diagnostics.last_mut().filter(|_| severity == Severity::Note), span) {
                // An error in a template is shown where the source file instantiates it.
                (Some(last), Some(span)) if !last.help.is_empty() && last.span == include => last.span = span,
                (Some(last), Some(span)) => _ = last.related(span, message),
                (Some(_), None) => {}
                (None, _) => {
                    let is_in_header = span.is_none() && location.contains(':');
                    let span = span.unwrap_or(if is_in_header { include } else { Span::default() });
                    let header = location.split(":{").next().filter(|_| is_in_header);
                    let help = header.map_or_else(String::new, |header| format!("Clang reports it at {header}."));
                    diagnostics.push(Diagnostic { severity, help, ..Diagnostic::new(Code::Syntax, span, message) });
                }
            }
        }
    }
    diagnostics
}

fn describe_edit(edit: &Edit, text: &str) -> String {
    match (&text[edit.span.range()], edit.text.trim()) {
        ("", inserted) => format!("Insert {inserted}"),
        (removed, "") => format!("Remove {removed}"),
        (removed, inserted) => format!("Replace {removed} with {inserted}"),
    }
}

#[cfg(test)]
mod tests {
    use phiddle_text::apply_edits;

    use super::*;

    #[test]
    fn ranges_notes_and_fixes_refer_to_the_source() {
        let text = "#include <a.h>\nint é = 1\nif (a = 2) f();";
        let stderr = r#"source:2:11: error: expected ';'
    2 | source:1:1: error: quoted
fix-it:"source":{2:11-2:11}:";\303\251"
source:3:7:{3:5-3:10}: warning: assignment [-Wparentheses]
source:3:7: note: use parentheses
fix-it:"source":{3:5-3:5}:"("
fix-it:"source":{3:10-3:10}:")"
In file included from source:1:
/usr/include/a.h:9:1: fatal error: bad
source:3:12: note: in instantiation
clang: error: unknown argument
"#;
        let diagnostics = parse_diagnostics(stderr, text);
        let spans: Vec<_> = diagnostics.iter().map(|it| (it.is_error(), &text[it.span.range()])).collect();
        assert_eq!(spans, [(true, ""), (false, "a = 2"), (true, "f"), (true, "")]);
        let apply = |index: usize| String::from_utf8(apply_edits(text.as_bytes(), &diagnostics[index].fixes[0].edits));
        assert!(apply(0).unwrap().contains("= 1;é\n") && apply(1).unwrap().contains("((a = 2))"));
        assert_eq!([&diagnostics[0].fixes[0].title, &diagnostics[1].fixes[0].title], ["Insert ;é", "use parentheses"]);
    }
}
