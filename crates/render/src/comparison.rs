//! One function at two steps, aligned.

use std::rc::Rc;

use phiddle_protocol::{Key, Mark, Side};
use rustc_hash::FxHashSet;

use crate::diff::Alignment;
use crate::markup;
use crate::markup::{Details, Style};
use crate::snapshot::{Block, Snapshot};

/// Two snapshots of a function, and what differs between them.
#[derive(Default)]
pub struct Comparison {
    /// The snapshots before and after.
    pub sides: [Rc<Snapshot>; 2],
    /// Their lines, paired.
    pub alignment: Alignment,
    /// The blocks that lost, gained or changed a line, on either side.
    touched: FxHashSet<Key>,
}

impl Comparison {
    /// Aligns two snapshots. With `separate` they are of different modules, so numbers of metadata are not compared.
    pub fn new(sides: [Rc<Snapshot>; 2], separate: bool) -> Self {
        let alignment = Alignment::new([&sides[0], &sides[1]], separate);
        let mut touched = FxHashSet::default();
        for (side, changes) in sides.iter().zip(&alignment.changes) {
            let marked = |block: &&Block| changes[block.lines.clone()].iter().any(|change| change.mark != Mark::Same);
            touched.extend(side.blocks.iter().filter(marked).map(|block| block.key));
        }
        Self { sides, alignment, touched }
    }

    /// What a row of the alignment defines.
    pub fn key(&self, row: [Option<usize>; 2]) -> Option<Key> {
        (0..2).find_map(|side| self.sides[side].lines[row[side]?].key())
    }

    /// What became of a block as a whole.
    pub fn block_mark(&self, side: Side, block: &Block) -> Mark {
        match self.sides[side.other() as usize].block(block.key) {
            None => [Mark::Removed, Mark::Added][side as usize],
            Some(_) if self.touched.contains(&block.key) => Mark::Changed,
            Some(_) => Mark::Same,
        }
    }

    /// Whether anything differs but for numbering.
    pub fn differs(&self) -> bool {
        !self.alignment.counts().is_empty()
    }

    /// The aligned rows as plain text: each side's mark and line, if it has one there.
    pub fn rows(&self) -> impl Iterator<Item = [Option<(Mark, String)>; 2]> {
        let style = Style { details: Details::All, indented: true, columns: usize::MAX };
        self.alignment.rows.iter().map(move |row| {
            [0, 1].map(|side| {
                let at = row[side]?;
                Some((
                    self.alignment.changes[side][at].mark,
                    markup::plain(&markup::runs(&self.sides[side].lines[at], &[], style)),
                ))
            })
        })
    }
}
