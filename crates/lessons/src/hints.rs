//! Splits a step's prose into its notes and its hints, each of which the page renders as a Markdown text of its own.

use phiddle_protocol::LessonStep;
use rustc_hash::FxHashMap;

use super::markdown::{BlockKind, parse_blocks};
use super::step::ParsedStep;

pub const MAX_HINTS: usize = 20;
/// The length in bytes up to which a text is given link definitions. The page does not format a longer one.
const MAX_FORMATTED_LENGTH: usize = 10_000;

/// If `text` is the heading of a hint, such as `Hint 2: shifts`, its subtitle, which may be empty.
pub fn parse_hint_heading(text: &str) -> Option<&str> {
    parse_keyword_heading(text, &["hints", "hint"])
}

/// The rest of a heading that is one of `keywords`, then an optional number, and then nothing or a subtitle.
fn parse_keyword_heading<'a>(text: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let text = text.trim_matches(['*', '_']);
    let strip_keyword =
        |keyword: &&str| text.split_at_checked(keyword.len()).filter(|it| it.0.eq_ignore_ascii_case(keyword));
    let after_keyword = keywords.iter().find_map(strip_keyword)?.1.trim_start_matches([' ', '#']);
    let after_number = after_keyword.trim_start_matches(|c: char| c.is_ascii_digit());
    let subtitle = after_number.trim_start_matches([' ', ':', '.', '-', '–', '—', '*', '_']);
    let is_compound_word = after_keyword.starts_with('-') && !after_keyword.starts_with("- ");
    (subtitle.is_empty() || subtitle.len() < after_keyword.len() && !is_compound_word).then_some(subtitle)
}

/// Moves each section of `step` that has the heading of a hint into a hint of its own.
pub fn split_hints(step: &mut LessonStep) {
    let (notes, bare_hints) = (std::mem::take(&mut step.notes), std::mem::take(&mut step.hints));
    append_prose(step, &notes, false);
    for hint in &bare_hints {
        start_hint(step);
        append_prose(step, hint, true);
    }
    step.hints.retain(|hint| !hint.trim().is_empty());
}

/// Appends `markdown` to the notes and hints of `step`. With `is_hint` it follows a bare `### Hint`, which no other
/// heading ends, so none of it goes to the notes.
fn append_prose(step: &mut LessonStep, markdown: &str, is_hint: bool) {
    // The level of the heading of the open hint.
    let mut hint_level = None;
    for block in parse_blocks(markdown) {
        let mut source = block.source.to_owned();
        if let BlockKind::Heading(heading) = block.kind {
            let is_solution = || parse_keyword_heading(heading.text, &["solution", "answer"]).is_some();
            if let Some(subtitle) = parse_hint_heading(heading.text) {
                start_hint(step);
                hint_level = Some(heading.level);
                source = if subtitle.is_empty() { String::new() } else { format!("#### {subtitle}\n") };
            } else if hint_level.is_some_and(|level| heading.level <= level) {
                // A solution must not be in plain sight when the hints before it are hidden.
                if is_solution() { start_hint(step) } else { hint_level = None }
            }
        }
        let hint = step.hints.last_mut().filter(|_| is_hint || hint_level.is_some());
        *hint.unwrap_or(&mut step.notes) += &source;
    }
}

/// Past [`MAX_HINTS`], the last hint goes on.
fn start_hint(step: &mut LessonStep) {
    if step.hints.len() < MAX_HINTS {
        step.hints.push(String::new());
    }
}

/// Appends to each of the notes and hints of `steps` the link definitions that it uses and that stand in another.
pub fn copy_link_definitions(steps: &mut [ParsedStep]) {
    let shown_steps = steps.iter_mut().map(|step| &mut step.shown);
    let texts = Vec::from_iter(shown_steps.flat_map(|step| std::iter::once(&mut step.notes).chain(&mut step.hints)));
    let mut definitions = FxHashMap::default();
    for (index, text) in texts.iter().enumerate() {
        for block in parse_blocks(text) {
            if let BlockKind::LinkDefinition(label) = block.kind {
                definitions.entry(label.to_ascii_lowercase()).or_insert((index, block.source.trim().to_owned()));
            }
        }
    }
    for (index, text) in texts.into_iter().enumerate() {
        let mut suffix = String::new();
        for label in text.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)) {
            if let Some((_, definition)) = definitions.get(&label.to_ascii_lowercase()).filter(|it| it.0 != index)
                && text.len() + suffix.len() + definition.len() + 2 <= MAX_FORMATTED_LENGTH
                && !suffix.contains(definition)
            {
                suffix.extend(["\n", definition, "\n"]);
            }
        }
        *text += &suffix;
    }
}
