//! Cloning blocks, and the map from originals to clones.

use phiddle_ir::{BlockId, Context, Detail, Inst, InstId, Name, SecondaryMap, TypeId, Value};

use crate::editor::FunctionEditor;

/// Blocks and instructions that have been cloned, each at most once.
#[derive(Default)]
pub struct CloneMap {
    blocks: SecondaryMap<BlockId, Option<BlockId>>,
    originals: SecondaryMap<BlockId, Option<BlockId>>,
    insts: SecondaryMap<InstId, Option<InstId>>,
}

impl CloneMap {
    /// Clones each of `runs`, lays the clone out after the run's last block, and commits. The clones have the operands
    /// of their originals until [`Self::redirect_edges`] and an [`SsaUpdater`](crate::SsaUpdater) have run.
    pub fn clone_blocks(ctx: &mut Context, editor: &mut FunctionEditor, runs: &[&[BlockId]]) -> Self {
        let mut clones = Self::default();
        for run in runs {
            for &block in *run {
                let clone = clones.clone_block(ctx, editor, block);
                editor.insert_block_after(run[run.len() - 1], clone);
            }
        }
        editor.commit(ctx);
        clones
    }

    fn clone_block(&mut self, ctx: &mut Context, editor: &mut FunctionEditor, original: BlockId) -> BlockId {
        let name = editor.derive_name(ctx, editor[original].name, "copy");
        let block = editor.create_block(name, Some(original));
        (self.blocks[original], self.originals[block]) = (Some(block), Some(original));
        for id in editor[original].insts.clone() {
            let (inst, operands) = (editor[id], editor.operands(id).to_vec());
            let name = if inst.ty == TypeId::VOID { Name::NONE } else { editor.derive_name(ctx, inst.name, "copy") };
            let calls = &mut editor.body_mut().calls;
            let detail =
                if let Detail::Call(site) = inst.detail { Detail::Call(calls.push(calls[site])) } else { inst.detail };
            let clone = Inst { name, detail, span: Default::default(), ..inst };
            self.insts[id] = Some(editor.append(block, clone, &operands, Some(id)));
        }
        block
    }

    /// Redirects each edge into a cloned block to its clone, and updates the phis. An edge between two originals
    /// stays if `is_kept(from, to)`.
    pub fn redirect_edges(&self, editor: &mut FunctionEditor, is_kept: &dyn Fn(BlockId, BlockId) -> bool) {
        let target = |from: BlockId, to: BlockId| match self.of_block(to) {
            Some(clone) if self.original(from) != from || !is_kept(from, to) => clone,
            _ => to,
        };
        for block in editor.layout.clone() {
            editor.map_successors(block, |to| target(block, to));
            for phi in editor.phis(block).collect::<Vec<_>>() {
                let mut entries: Vec<Value> = Vec::new();
                for (value, from) in
                    editor.incoming(phi).iter().filter_map(|&[value, from]| Some((value, from.as_block()?)))
                {
                    let sources = [Some(from), self.of_block(from)].into_iter().flatten();
                    let sources = sources.filter(|&from| target(from, self.original(block)) == block);
                    entries.extend(sources.flat_map(|from| [value, from.into()]));
                }
                if entries != editor.operands(phi) {
                    editor.set_operands(phi, &entries);
                }
            }
        }
    }

    /// The clone of `block`, if it has one.
    pub fn of_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block]
    }

    /// The clone of `inst`, if it has one.
    pub fn of_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst]
    }

    /// The block that this is a copy of, or else itself.
    pub fn original(&self, block: BlockId) -> BlockId {
        self.originals[block].unwrap_or(block)
    }
}
