//! Giving a loop a preheader: a block outside it that leads only to its header, and through which it is always entered.

use phiddle_analysis::{Cfg, Loops};
use phiddle_ir::{BlockId, Body, Context, Inst, Opcode, SecondaryMap, TypeId, Value};

use crate::editor::FunctionEditor;

fn list_entering_blocks(cfg: &Cfg, loops: &Loops, header: BlockId) -> Vec<BlockId> {
    let mut outside: Vec<_> = cfg.preds(header).iter().copied().filter(|&pred| !loops.contains(header, pred)).collect();
    outside.dedup();
    outside
}

/// Whether the edges into a loop can be led elsewhere. An exception or a computed jump must land where it does.
pub fn can_have_preheader(body: &Body, cfg: &Cfg, loops: &Loops, header: BlockId) -> bool {
    let is_plain = |&pred: &BlockId| {
        body.terminator(pred).is_some_and(|it| matches!(body[it].op, Opcode::Br | Opcode::Switch | Opcode::Invoke))
    };
    body.first_non_phi(header).is_some_and(|first| !body[first].op.is_eh_pad())
        && list_entering_blocks(cfg, loops, header).iter().all(is_plain)
}

/// The preheaders that one run of a pass has asked for.
pub struct Preheaders<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    /// By header: the blocks that were preheaders already, and the new ones.
    found: SecondaryMap<BlockId, Option<BlockId>>,
    created: SecondaryMap<BlockId, Option<BlockId>>,
}

impl<'a> Preheaders<'a> {
    /// `cfg` and `loops` describe the function before any preheader is created.
    pub fn new(cfg: &'a Cfg, loops: &'a Loops) -> Self {
        Self { cfg, loops, found: SecondaryMap::new(), created: SecondaryMap::new() }
    }

    /// Finds or creates the preheader of the loop at `header`. No edge leads to a new one before [`Self::connect`].
    pub fn get_or_create(&mut self, ctx: &mut Context, editor: &mut FunctionEditor, header: BlockId) -> BlockId {
        if let Some(known) = self.found[header].or(self.created[header]) {
            return known;
        }
        let outside = list_entering_blocks(self.cfg, self.loops, header);
        if let [only] = outside[..]
            && editor.terminator(only).is_some_and(|it| editor[it].op == Opcode::Br && editor.operands(it).len() == 1)
        {
            return *self.found[header].insert(only);
        }
        let name = editor.derive_name(ctx, editor[header].name, "preheader");
        let block = editor.create_block(name, Some(header));
        for phi in editor.phis(header).collect::<Vec<_>>() {
            let is_backedge =
                |entry: &[Value; 2]| entry[1].as_block().is_some_and(|from| self.loops.contains(header, from));
            let (mut entries, entering): (Vec<_>, Vec<_>) = editor.incoming(phi).iter().copied().partition(is_backedge);
            let mut first = entering[0][0];
            if entering.iter().any(|entry| entry[0] != first) {
                let name = editor.derive_name(ctx, editor[phi].name, "first");
                let merged = Inst { name, ..Inst::new(Opcode::Phi, editor[phi].ty) };
                first = editor.append(block, merged, entering.as_flattened(), Some(phi)).into();
            }
            entries.insert(0, [first, block.into()]);
            editor.set_operands(phi, entries.as_flattened());
        }
        editor.append(block, Inst::new(Opcode::Br, TypeId::VOID), &[header.into()], editor.terminator(outside[0]));
        *self.created[header].insert(block)
    }

    /// Redirects the entering edges to the new preheaders, and lays those out. One sweep does it for all, since one
    /// `switch` may enter any number of loops.
    pub fn connect(self, editor: &mut FunctionEditor) {
        let mut layout = Vec::new();
        for from in editor.layout.clone() {
            layout.extend(self.created[from].into_iter().chain([from]));
            editor.map_successors(from, |to| self.created[to].filter(|_| !self.loops.contains(to, from)).unwrap_or(to));
        }
        editor.set_layout(layout);
    }
}
