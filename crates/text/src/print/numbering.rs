//! The names that a function's values are printed with.
//!
//! LLVM allows gaps between numbers, so a value keeps the number that it was written with as long as the numbers still
//! rise. Removing an instruction then renumbers nothing.

use phiddle_ir::{BlockId, Body, InstId, Name, SecondaryMap, Value, ValueKind};

#[derive(Default)]
pub(super) struct Numbering {
    params: Vec<Name>,
    blocks: SecondaryMap<BlockId, Name>,
    insts: SecondaryMap<InstId, Name>,
    /// Whether the entry block has just the number that it would get with no label.
    pub entry_is_implied: bool,
}

impl Numbering {
    pub fn compute(&mut self, body: &Body) {
        self.params.clear();
        self.blocks.clear();
        self.insts.clear();
        self.blocks.resize(body.blocks.len());
        self.insts.resize(body.insts.len());
        let mut next = 0;
        for value in body.locals() {
            let (mut name, implied) = (body.name_of(value), Name::numbered(next));
            if name.symbol().is_none() {
                let number = name.number().unwrap_or(0).max(next);
                (name, next) = (Name::numbered(number), (number + 1).min(Name::MAX_NUMBER));
            }
            match value.kind() {
                ValueKind::Inst(inst) => self.insts[inst] = name,
                ValueKind::Block(block) => {
                    self.blocks[block] = name;
                    if block == body.layout[0] {
                        self.entry_is_implied = name == implied;
                    }
                }
                _ => self.params.push(name),
            }
        }
    }

    pub fn name(&self, value: Value) -> Name {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Block(block) => self.blocks[block],
            ValueKind::Param(index) => self.params.get(index).copied().unwrap_or_default(),
            _ => Name::NONE,
        }
    }
}
