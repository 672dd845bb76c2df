//! The one selection: what a pick means in the editor, the listings and the graphs.

use phiddle_driver::{FunctionVersion, PassHistory, block_key, inst_key, key_of, value_of};
use phiddle_ir::{Body, Span, Value};
use phiddle_protocol::{Key, LineMark, Mark, Selection, Side};
use phiddle_render::{Comparison, Snapshot, named};
use phiddle_text::{Lexer, count};

use super::offsets::Offsets;

/// A function as it stands in the editor.
#[derive(Clone, Copy)]
pub struct EditedFunction<'a> {
    pub version: FunctionVersion<'a>,
    pub offsets: &'a Offsets,
}

impl<'a> EditedFunction<'a> {
    /// The function of `history` that is being edited: `@tgt` if the byte offset `caret` is in it, or else the input.
    pub fn find(history: &PassHistory<'a>, offsets: &'a Offsets, caret: Option<u32>) -> Option<Self> {
        let has_caret = |it: &Self| caret.is_some_and(|caret| it.map_span(it.version.body.span).touches(caret));
        let rewritten = history.target.map(|version| Self { version, offsets }).filter(has_caret);
        rewritten.or(history.input.map(|version| Self { version, offsets }))
    }

    /// Where a span of the body lies now.
    pub fn map_span(&self, span: Span) -> Span {
        self.version.source.body_span(self.version.function, span)
    }

    /// For the caret at byte `offset`: the local that it is on or else the instruction that it is in, and the
    /// instruction, label or parameter that it is in.
    pub fn find_keys_at(&self, offset: u32) -> Option<[Key; 2]> {
        let body: &Body = self.version.body;
        let offset = offset.wrapping_add_signed(-self.version.source.body_shift(self.version.function));
        let here = |span: Span| !span.is_empty() && span.touches(offset);
        if let Some(inst) = body.inst_ids().find(|&inst| here(body[inst].span)) {
            let mut operands = body.operands(inst).iter().enumerate();
            let operand =
                operands.find_map(|(index, &value)| key_of(value).filter(|_| here(body.operand_span(inst, index))));
            return Some([operand.unwrap_or(inst_key(inst)), inst_key(inst)]);
        }
        let label = body.layout.iter().find(|&&block| here(body[block].span)).map(|&block| block_key(block));
        let key = label.or_else(|| key_of(Value::param(body.params.iter().position(|param| here(param.span))?)))?;
        Some([key; 2])
    }

    /// Adds the places of the selected local in the editor.
    pub fn locate(&self, selection: &mut Selection) {
        let body: &Body = self.version.body;
        let Some(value) = selection.key.and_then(|key| value_of(body, key)) else { return };
        let mut definition = self.map_span(body.span_of(value));
        if value.as_inst().is_some() {
            // Its name, or else its opcode.
            let text = self.version.source.text().get(definition.range()).unwrap_or_default();
            definition = Lexer::new(text).token().span.shifted(definition.start as i32);
        }
        selection.definition = Some(self.offsets.range(definition));
        for inst in body.inst_ids() {
            let uses = body.operands(inst).iter().enumerate().filter(|&(_, &operand)| operand == value);
            selection
                .uses
                .extend(uses.map(|(index, _)| self.offsets.range(self.map_span(body.operand_span(inst, index)))));
        }
    }

    /// The editor's lines that a comparison marks, of which this function is one side.
    pub fn line_marks(&self, comparison: &Comparison, side: Side) -> Vec<LineMark> {
        let body = self.version.body;
        let lines = comparison.sides[side as usize].lines.iter().zip(&comparison.alignment.changes[side as usize]);
        let mut marks: Vec<LineMark> = (lines.filter(|(_, change)| change.mark != Mark::Same))
            .filter_map(|(line, change)| {
                let span = self.map_span(body.span_of(value_of(body, line.key()?)?));
                Some(LineMark { at: self.offsets.unit(span.start), mark: change.mark })
            })
            .collect();
        marks.dedup_by_key(|mark| mark.at);
        marks
    }
}

/// What `key` selects in two snapshots. Nothing, if neither has it.
pub fn select(key: Key, sides: [&Snapshot; 2]) -> Selection {
    let Some(description) = sides.iter().find_map(|side| describe(key, side)) else { return Selection::default() };
    let kin = kin(key, sides[1]);
    let holder = |side: &Snapshot| [key].iter().chain(&kin).find_map(|&key| side.holder(key)).map(|block| block.key);
    Selection { key: Some(key), blocks: sides.map(holder), kin, description, ..Selection::default() }
}

/// What `key` came from, and all that was made from it.
fn kin(key: Key, after: &Snapshot) -> Vec<Key> {
    // What is made comes after what it is made from, so one sweep each way follows chains.
    let (mut earlier, mut later) = (vec![key], vec![key]);
    for (made, origin) in after.origins.iter().rev() {
        earlier.extend((earlier.last() == Some(made)).then_some(origin));
    }
    for (made, origin) in &after.origins {
        later.extend(later.contains(origin).then_some(made));
    }
    [&earlier[1..], &later[1..]].concat()
}

fn describe(key: Key, side: &Snapshot) -> Option<String> {
    if let Some(block) = side.block(key) {
        let ends = side.edges.iter().map(|edge| [edge.to, edge.from].map(|end| side.blocks[end].key == key));
        let [entering, leaving] = [0, 1].map(|end| ends.clone().filter(|ends| ends[end]).count());
        return Some(format!(
            "Block `{}`: {}, {}",
            block.name,
            count(entering, "predecessor"),
            count(leaving, "successor")
        ));
    }
    let pieces = side.lines.iter().flat_map(|line| line.pieces.iter().map(move |piece| (line, piece)));
    let mut names =
        pieces.filter(|(_, piece)| named(piece) == Some(key)).map(|(line, piece)| &line.text[piece.span.range()]);
    let place = side.holder(key).map(|block| format!(" in `{}`", block.name));
    match names.next() {
        Some(name) => Some(format!("`{name}`{}: {}", place.unwrap_or_default(), count(names.count(), "use"))),
        None => {
            let line = side.lines.iter().find(|line| line.key() == Some(key))?;
            Some(format!("`{}`{}", line.text.split_whitespace().next()?, place?))
        }
    }
}
