//! Converts between the IR's handles and the [`Key`]s that identify them in the page.

use phiddle_ir::{BlockId, Body, EntityRef, InstId, Value, ValueKind};
use phiddle_protocol::Key;

/// The identity of an instruction.
pub fn inst_key(inst: InstId) -> Key {
    Key::Inst(inst.as_u32())
}

/// The identity of a block.
pub fn block_key(block: BlockId) -> Key {
    Key::Block(block.as_u32())
}

/// The identity of a local value.
pub fn key_of(value: Value) -> Option<Key> {
    match value.kind() {
        ValueKind::Inst(inst) => Some(inst_key(inst)),
        ValueKind::Block(block) => Some(block_key(block)),
        ValueKind::Param(index) => Some(Key::Argument(index as u32)),
        _ => None,
    }
}

/// The local of `body` with this identity, if it has one.
pub fn value_of(body: &Body, key: Key) -> Option<Value> {
    match key {
        Key::Inst(index) => {
            Some(InstId::new(index as usize)).filter(|&inst| body.insts.is_valid(inst)).map(Value::from)
        }
        Key::Block(index) => {
            Some(BlockId::new(index as usize)).filter(|&block| body.blocks.is_valid(block)).map(Value::from)
        }
        Key::Argument(index) => body.params.get(index as usize).map(|_| Value::param(index as usize)),
    }
}
