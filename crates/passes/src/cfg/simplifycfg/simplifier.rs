//! The state that the rules share: the CFG editor, the loop headers and the remarks.

use std::ops::{Deref, DerefMut};

use phiddle_ir::{BlockId, InstId, Opcode, SecondaryMap, Value};
use phiddle_transform::CfgEditor;

use crate::remarks::{Remarks, quoted};

/// The function being simplified. It dereferences to its editor.
pub(super) struct CfgSimplifier<'a> {
    pub editor: CfgEditor<'a>,
    pub remarks: &'a mut Remarks,
    /// Whether a back edge leads to a block.
    pub is_header: SecondaryMap<BlockId, bool>,
    pub has_changed: bool,
}

impl<'a> Deref for CfgSimplifier<'a> {
    type Target = CfgEditor<'a>;

    fn deref(&self) -> &CfgEditor<'a> {
        &self.editor
    }
}

impl DerefMut for CfgSimplifier<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.editor
    }
}

impl CfgSimplifier<'_> {
    /// Reports a change. Each `{}` in `message` stands for the next of `values`.
    pub fn emit_applied(&mut self, inst: InstId, message: &str, values: &[Value]) {
        self.has_changed = true;
        self.remarks.emit_applied(inst, || {
            let names = values.iter().map(|&it| quoted(self.editor.ctx, self.editor.body(), it)).chain([String::new()]);
            message.split("{}").zip(names).fold(String::new(), |all, (words, name)| all + words + &name)
        });
    }

    /// Deletes the unreachable `block`, with a remark.
    pub fn delete_unreachable(&mut self, block: BlockId) {
        let terminator = self.get_terminator(block);
        if !self.has_address(block) {
            self.emit_applied(
                terminator,
                "{} is unreachable, and is removed: no path from the entry reaches it",
                &[block.into()],
            );
        } else if self.body()[terminator].op != Opcode::Unreachable
            || !self.is_block_empty(block)
            || !self.get_phis(block).is_empty()
        {
            self.emit_applied(
                terminator,
                "{} is emptied: it is unreachable, but its address is taken",
                &[block.into()],
            );
        } else {
            return;
        }
        self.delete_block(block);
    }

    /// Deletes the blocks that have lost their last edge, and the instructions that have lost their last use.
    pub fn delete_dead_code(&mut self) {
        while let Some(block) = self.find_next_dead_block() {
            self.delete_unreachable(block);
        }
    }
}
