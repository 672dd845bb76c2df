//! The rows of a diff as they are shown: long unchanged stretches fold, and only a window becomes markup.

use phiddle_protocol::{Cell, Diff, DiffOptions, Key, Mark, Range, Row};

use crate::comparison::Comparison;
use crate::markup;
use crate::markup::{Details, Style};
use crate::snapshot::Line;

/// Unchanged lines kept on each side of a change.
const CONTEXT: usize = 3;
/// A fold hides at least this many lines, or it would not be worth a click.
const SHORTEST_FOLD: usize = 8;
/// A function of at most this many rows is shown whole.
const SHORT: usize = 30;
/// A longer line is cut on screen. Copying still takes all of it.
const COLUMNS: usize = 2000;

/// A row on screen.
pub enum ListingRow {
    /// The line that each side has there.
    Lines([Option<usize>; 2]),
    /// Unchanged rows of the alignment.
    Fold(std::ops::Range<usize>),
}

/// The rows that are left after folding. The line that defines `selected` is never folded away.
pub fn fold(comparison: &Comparison, options: &DiffOptions, selected: Option<Key>) -> Vec<ListingRow> {
    let alignment = &comparison.alignment;
    let all = &alignment.rows;
    let changed = |&row: &[Option<usize>; 2]| alignment.mark(row) != Mark::Same;
    // With no change to lead the eye to, the listing is simply the function.
    let folding = !options.unchanged && all.len() > SHORT && all.iter().any(changed);
    let mut kept = vec![!folding; all.len()];
    for (at, row) in all.iter().enumerate().filter(|_| folding) {
        if changed(row) {
            kept[at.saturating_sub(CONTEXT)..all.len().min(at + CONTEXT + 1)].fill(true);
        }
    }
    kept.first_mut().into_iter().for_each(|header| *header = true);

    let (mut shown, mut start) = (Vec::new(), 0);
    for run in kept.chunk_by(|a, b| a == b) {
        let rows = start..start + run.len();
        start = rows.end;
        let holds_selection =
            || selected.is_some() && all[rows.clone()].iter().any(|&row| comparison.key(row) == selected);
        if run[0] || run.len() < SHORTEST_FOLD || options.opened.contains(&(rows.start as u32)) || holds_selection() {
            let lines = all[rows].iter().filter(|lines| !options.hides_removed || lines[1].is_some());
            shown.extend(lines.copied().map(ListingRow::Lines));
        } else {
            shown.push(ListingRow::Fold(rows));
        }
    }
    shown
}

/// The rows in `wanted`, as markup. `violations` says what a line of a side breaks.
pub fn window(
    comparison: &Comparison,
    shown: &[ListingRow],
    wanted: Range,
    attributes: bool,
    violations: &dyn Fn(usize, &Line) -> String,
) -> Diff {
    let count = wanted.to.saturating_sub(wanted.from) as usize;
    // After a change of function the page may still ask for rows past the end.
    let first = (wanted.from as usize).min(shown.len().saturating_sub(count));
    let details = if attributes { Details::All } else { Details::Changed };
    let cell = |side: usize, at: usize| {
        let (line, change) = (&comparison.sides[side].lines[at], &comparison.alignment.changes[side][at]);
        let mut markup = String::new();
        markup::write_line(
            &mut markup,
            "span",
            line,
            &change.words,
            Style { details, indented: true, columns: COLUMNS },
        );
        Cell { line: at as u32, key: line.key(), mark: change.mark, violations: violations(side, line), markup }
    };
    let row = |row: &ListingRow| match row {
        ListingRow::Lines(lines) => Row::Lines([0, 1].map(|side| lines[side].map(|at| cell(side, at)))),
        ListingRow::Fold(rows) => Row::Fold { id: rows.start as u32, lines: rows.len() as u32 },
    };
    let rows = shown[first..].iter().take(count).map(row).collect();
    let hunks = list_hunks(comparison, shown);
    Diff { total: shown.len() as u32, first: first as u32, rows, counts: comparison.alignment.counts(), hunks }
}

/// The first row of each run of changed rows, with its key.
fn list_hunks(comparison: &Comparison, shown: &[ListingRow]) -> Vec<(u32, Option<Key>)> {
    let mut was_changed = false;
    let find_start = |(index, row): (u32, &ListingRow)| {
        let changed_lines = match *row {
            ListingRow::Lines(lines) if comparison.alignment.mark(lines) != Mark::Same => Some(lines),
            _ => None,
        };
        let is_continued = std::mem::replace(&mut was_changed, changed_lines.is_some());
        changed_lines.filter(|_| !is_continued).map(|lines| (index, comparison.key(lines)))
    };
    (0..).zip(shown).filter_map(find_start).collect()
}
