//! Aligns two snapshots of a function by identity.
//!
//! Two lines are one when they print the same instruction or block. They are unchanged when their words agree, where a
//! value or label counts as its identity and not as its spelling: so renumbering changes nothing.

use phiddle_ide::unmatched;
use phiddle_protocol::{Key, Mark, Side};
use phiddle_text::Class;
use rustc_hash::FxHashMap;

use crate::snapshot::{Line, Snapshot, named};

/// What became of one line.
#[derive(Clone, Debug, Default)]
pub struct LineChange {
    pub mark: Mark,
    /// The pieces that the other side lacks, in order.
    pub words: Vec<usize>,
}

/// Two snapshots, line against line.
#[derive(Default)]
pub struct Alignment {
    /// The line that each side has in each row.
    pub rows: Vec<[Option<usize>; 2]>,
    /// The fate of each line of each side.
    pub changes: [Vec<LineChange>; 2],
}

#[derive(PartialEq, Eq, Hash)]
enum Word<'a> {
    Local(Key),
    Text(&'a str),
}

/// The words that a line is compared by. `loose` overlooks the numbers of metadata and attribute groups.
fn words(line: &Line, loose: bool) -> impl Iterator<Item = Word<'_>> {
    line.pieces.iter().take_while(|piece| piece.class != Class::Comment).map(move |piece| {
        let text = &line.text[piece.span.range()];
        match named(piece) {
            Some(key) => Word::Local(key),
            None if loose && text.starts_with(['!', '#']) => {
                Word::Text(text.trim_end_matches(|c: char| c.is_ascii_digit()))
            }
            None => Word::Text(text),
        }
    })
}

impl Alignment {
    /// Aligns two snapshots. `separate` says that they were printed from different modules, whose numbers for metadata
    /// and attribute groups have nothing to do with each other.
    pub fn new(sides: [&Snapshot; 2], separate: bool) -> Self {
        let [before, after] = sides.map(|side| &side.lines);
        let mut changes = [before, after].map(|lines| vec![LineChange::default(); lines.len()]);
        if std::ptr::eq(before, after) {
            return Self { rows: (0..before.len()).map(|line| [Some(line); 2]).collect(), changes };
        }
        let strays = unmatched(before.iter().map(|line| line.id), after.iter().map(|line| line.id));
        let mut partners: FxHashMap<_, _> = after.iter().enumerate().map(|(at, line)| (line.id, at)).collect();
        for (left, line) in before.iter().enumerate() {
            let Some(right) = partners.remove(&line.id) else {
                changes[0][left].mark = Mark::Removed;
                continue;
            };
            let changed = !words(line, separate).eq(words(&after[right], separate));
            if changed {
                let [gone, come] = unmatched(words(line, separate), words(&after[right], separate));
                let indices = |flags: Vec<bool>| (0..).zip(flags).filter(|(_, flag)| *flag).map(|(at, _)| at).collect();
                (changes[0][left].words, changes[1][right].words) = (indices(gone), indices(come));
            }
            let mark = match (strays[0][left] || strays[1][right], changed) {
                (true, _) => Mark::Moved,
                (_, true) => Mark::Changed,
                _ => Mark::Same,
            };
            (changes[0][left].mark, changes[1][right].mark) = (mark, mark);
        }
        partners.into_values().for_each(|right| changes[1][right].mark = Mark::Added);

        let (mut rows, mut at) = (Vec::with_capacity(after.len()), [0, 0]);
        while at[0] < before.len() || at[1] < after.len() {
            let stray = |side: usize| strays[side].get(at[side]) == Some(&true);
            let taken = if stray(0) { [true, false] } else { [!stray(1), true] };
            rows.push([0, 1].map(|side| taken[side].then_some(at[side])));
            at = [0, 1].map(|side| at[side] + usize::from(taken[side]));
        }
        Self { rows, changes }
    }

    /// The mark of a row.
    pub fn mark(&self, row: [Option<usize>; 2]) -> Mark {
        (0..2).find_map(|side| Some(self.changes[side][row[side]?].mark)).unwrap_or_default()
    }

    /// How many lines have each mark that occurs.
    pub fn counts(&self) -> Vec<(Mark, u32)> {
        let count = |mark| {
            let side = if mark == Mark::Removed { Side::Before } else { Side::After };
            (mark, self.changes[side as usize].iter().filter(|change| change.mark == mark).count() as u32)
        };
        [Mark::Added, Mark::Removed, Mark::Changed, Mark::Moved]
            .map(count)
            .into_iter()
            .filter(|count| count.1 > 0)
            .collect()
    }
}
