//! Diagnostics for people, on standard error.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Element, Level, Origin, Renderer, Snippet, Title};
use phiddle_core::commands::{Diagnostic, DiagnosticReport, Frame, SourcePosition, UbReport};
use phiddle_core::presentation::{LineIndex, count};
use phiddle_core::types::{Severity, Span};

use crate::progress;

/// How many diagnostics are shown to people.
pub const MAX_SHOWN: usize = 200;
/// The longest line that is quoted whole. The renderer's time goes by all of it, and not by what it shows.
const MAX_QUOTED: u32 = 4096;
/// On a longer one, each place is quoted by itself, with this many bytes on either side.
const MARGIN: u32 = 100;

/// Writes a line to standard error, without its colours unless that is a terminal.
pub fn say(line: &str) {
    // With standard error gone, there is nowhere to complain.
    let _ = progress::aside(b"\n", || anstream::stderr().write_all(format!("{line}\n").as_bytes()));
}

/// What the input is called in messages.
pub fn name(path: &Path) -> Cow<'_, str> {
    if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() }
}

/// Shows diagnostics, each with the lines that it is about.
pub fn show(path: &Path, report: &DiagnosticReport) {
    let DiagnosticReport { diagnostics, text } = report;
    if diagnostics.is_empty() {
        return;
    }
    let quoter = Quoter::new(path, text);
    let mut worst_first: Vec<&Diagnostic> = diagnostics.iter().collect();
    worst_first.sort_by_key(|diagnostic| diagnostic.severity as u8);
    worst_first.iter().take(MAX_SHOWN).for_each(|diagnostic| quoter.diagnose(diagnostic));
    if diagnostics.len() > MAX_SHOWN {
        say(&format!("… and {} more; `--json` lists them all.", diagnostics.len() - MAX_SHOWN));
    }
    if let Some(first) = report.list_errors().next() {
        let errors = count(report.list_errors().count(), "error");
        say(&format!("{}: {errors}. For more, run `phiddle explain {}`.", name(path), first.code));
    }
}

/// A range of the text. The one without a label is what the message is about.
type Mark<'a> = (Span, Option<&'a str>);

/// The source line at `position` with a mark at its column, or only the position if the module lacks the file.
fn quote_source<'a>(position: &'a SourcePosition, label: Option<&'a str>) -> Element<'a> {
    let SourcePosition { file, line, column, line_text, .. } = position;
    let Some(text) = line_text else {
        let origin = Origin::path(file).line(*line as usize);
        return if *column > 0 { origin.char_column(*column as usize) } else { origin }.into();
    };
    let start = text.floor_char_boundary(column.saturating_sub(1) as usize);
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let mark = kind.span(start..text.ceil_char_boundary(start + 1)).label(label);
    Snippet::source(text).path(file).line_start(*line as usize).annotation(mark).into()
}

/// Shows messages with the parts of a file that they are about.
pub struct Quoter<'a> {
    path: Cow<'a, str>,
    text: &'a [u8],
    lines: LineIndex<'a>,
    /// Whether the text was compiled from the file, so that its line numbers mean nothing to the user.
    is_generated: bool,
}

impl<'a> Quoter<'a> {
    pub fn new(path: &'a Path, text: &'a [u8]) -> Self {
        let is_generated = crate::input::get_language(path).is_some();
        let path = if is_generated { format!("<IR of {}>", name(path)).into() } else { name(path) };
        Self { path, text, lines: LineIndex::new(text), is_generated }
    }

    fn diagnose(&self, diagnostic: &Diagnostic) {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let related = diagnostic.related.iter().take(8).map(|related| (related.range.to_span(), Some(&*related.label)));
        let marks = [(diagnostic.range.to_span(), None)].into_iter().chain(related);
        let marks: Vec<_> = marks.filter(|_| diagnostic.range.to_span() != Span::default()).collect();
        let help = (!diagnostic.help.is_empty()).then(|| ("help", diagnostic.help.clone()));
        let fixes = diagnostic.fixes.iter().map(|fix| ("fix", fix.title.clone()));
        let notes: Vec<_> = help.into_iter().chain(fixes).collect();
        let mut quotes = Vec::from_iter(diagnostic.source.iter().map(|position| quote_source(position, None)));
        let inlined = diagnostic.source.iter().flat_map(|position| position.iter_inlined_at().skip(1));
        let notes: Vec<_> = inlined.map(|position| ("inlined at", position.to_string())).chain(notes).collect();
        quotes.extend(self.quotes(&marks));
        self.say(level.primary_title(&diagnostic.message).id(diagnostic.code), quotes, &notes);
    }

    /// Shows what happened in a run, in the form of a diagnostic whose severity is `kind`.
    pub fn show_report(&self, kind: &str, report: &UbReport, advice: Option<&str>) {
        let origin = report.origin.as_ref().map(|origin| (&origin.frame, Some(&*origin.message)));
        let culprits: Vec<_> = report.stack.first().map(|frame| (frame, None)).into_iter().chain(origin).collect();
        let has_debug_info =
            |frame: &Frame| frame.source.is_some() || self.text[frame.span.range()].windows(5).any(|it| it == b"!dbg ");
        let (mut quotes, mut notes) = (Vec::new(), Vec::new());
        if self.is_generated || culprits.iter().any(|culprit| has_debug_info(culprit.0)) {
            for &(frame, label) in &culprits {
                let quoted = frame.source.as_ref().filter(|position| label.is_none() || position.line_text.is_some());
                quotes.extend(quoted.map(|position| quote_source(position, label)));
                let line = if self.is_generated { String::new() } else { format!(" ({}:{})", self.path, frame.line) };
                let instruction = format!("`{}`{line}", frame.instruction);
                notes.push(match (label, &frame.source) {
                    (None, _) => ("instruction", instruction),
                    (Some(_), _) if quoted.is_some() => ("origin", instruction),
                    (Some(label), Some(position)) => {
                        ("origin", format!("{}: {label}\n{instruction}", position.format_chain()))
                    }
                    (Some(label), None) => ("origin", format!("{label}\n{instruction}")),
                });
            }
        } else {
            quotes = self.quotes(&Vec::from_iter(culprits.iter().map(|&(frame, label)| (frame.span, label))));
        }
        let frames: Vec<_> = report.stack.iter().enumerate().flat_map(|it| self.format_frame(it.0, it.1)).collect();
        notes.extend((!frames.is_empty()).then(|| ("stack", frames.join("\n"))));
        notes.extend(advice.map(|advice| ("help", advice.to_owned())));
        self.say(Level::ERROR.with_name(kind).primary_title(&report.message), quotes, &notes);
    }

    /// The lines of the frame at `depth` in a stack: one, and one more for each inlined call.
    fn format_frame(&self, depth: usize, frame: &Frame) -> Vec<String> {
        let (relation, function) = (if depth == 0 { "in" } else { "called from" }, &frame.function);
        let Some(position) = &frame.source else {
            let line = if self.is_generated { String::new() } else { format!(", line {}", frame.line) };
            return vec![format!("{relation} `{function}`{line}")];
        };
        let format_position = |(index, position): (usize, &SourcePosition)| {
            let relation = if index == 0 { relation } else { "inlined into" };
            format!("{relation} `{}`, {position}", position.function.as_ref().unwrap_or(function))
        };
        position.iter_inlined_at().enumerate().map(format_position).collect()
    }

    fn say(&self, title: Title<'_>, quotes: Vec<Element<'_>>, notes: &[(&str, String)]) {
        let notes = notes.iter().map(|(kind, note)| Level::HELP.with_name(*kind).message(note));
        say(&(Renderer::styled().render(&[title.elements(quotes).elements(notes)]) + "\n"));
    }

    /// The whole lines that a span is in.
    fn lines_of(&self, span: Span) -> Span {
        let line = |offset| self.lines.span(self.lines.line(offset));
        line(span.start).to(line(span.end))
    }

    fn quotes<'q>(&'q self, marks: &[Mark<'q>]) -> Vec<Element<'q>> {
        let hull = |a: Span, b: Span| Span::new(a.start.min(b.start), a.end.max(b.end));
        let Some(all) = marks.iter().map(|mark| self.lines_of(mark.0)).reduce(hull) else { return Vec::new() };
        let is_short = |offset| self.lines_of(Span::at(offset)).range().len() <= MAX_QUOTED as usize;
        if marks.iter().all(|mark| is_short(mark.0.start) && is_short(mark.0.end)) {
            return vec![self.quote(all, marks).path(&*self.path).into()];
        }
        let (line, column) = self.lines.position(marks[0].0.start);
        let origin = Origin::path(&*self.path).line(line as usize).char_column(column as usize);
        let near = |&(span, label): &Mark<'q>| {
            let span = Span::new(span.start, span.end.min(span.start + MAX_QUOTED / 4));
            let lines = self.lines_of(span);
            let near = Span::new(lines.start.max(span.start.saturating_sub(MARGIN)), lines.end.min(span.end + MARGIN));
            self.quote(near, &[(span, label)]).into()
        };
        [origin.into()].into_iter().chain(marks.iter().map(near)).collect()
    }

    fn quote<'q>(&self, shown: Span, marks: &[Mark<'q>]) -> Snippet<'q, Annotation<'q>> {
        // A byte that is no UTF-8 becomes one `?`, so that offsets hold.
        let source: String = self.text[shown.range()]
            .utf8_chunks()
            .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()))
            .collect();
        let place = |offset: u32| source.floor_char_boundary(offset.saturating_sub(shown.start) as usize);
        let annotation = |&(span, label): &Mark<'q>| {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(place(span.start)..place(span.end)).label(label)
        };
        let annotations: Vec<_> = marks.iter().map(annotation).collect();
        Snippet::source(source).line_start(self.lines.line(shown.start) as usize).annotations(annotations)
    }
}
