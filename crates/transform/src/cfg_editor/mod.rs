//! The CFG editor, which moves an edge in constant time.
//!
//! A phi lists its block's predecessors, so moving one edge would mean searching it. While a `CfgEditor` exists, the phis are
//! therefore taken out of their blocks, and each pair of blocks holds the values that its edges hand to them. The phis
//! are written back at the end. Uses are counted, and what loses its last one is deleted.

mod edges;
mod insts;

use phiddle_analysis::FunctionView;
use phiddle_ir::{BlockId, Body, Context, GlobalId, InstId, Module, Opcode, SecondaryMap, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::editor::FunctionEditor;

/// The steps that any function may take, and that each of its operands adds.
const FUEL: usize = 1 << 20;
const FUEL_PER_OPERAND: usize = 64;

/// An edge: its source, and where in the pool of operands its target is named.
#[derive(Clone, Copy)]
pub struct Edge {
    /// Its source.
    pub from: BlockId,
    slot: usize,
}

/// What the parallel edges from one block to another share.
#[derive(Default)]
struct Link {
    edges: u32,
    /// Where their entries stand in a phi.
    rank: usize,
    /// The value for each phi.
    values: Vec<Value>,
}

#[derive(Clone, Default)]
struct Node {
    phis: Vec<InstId>,
    preds: Vec<Edge>,
    has_other_preds: bool,
    is_deleted: bool,
}

/// Edits the edges of a function. [`Self::finish`] must be called, or the [`FunctionEditor`] rolled back.
pub struct CfgEditor<'a> {
    /// The context of the module.
    pub ctx: &'a mut Context,
    module: &'a Module,
    function: GlobalId,
    editor: &'a mut FunctionEditor,
    nodes: SecondaryMap<BlockId, Node>,
    links: FxHashMap<(BlockId, BlockId), Link>,
    /// For the slot of each edge, its place among its target's predecessors.
    pred_indices: Vec<u32>,
    uses: SecondaryMap<InstId, u32>,
    /// The instructions that have lost a use, and the blocks that have lost an edge, and may now be dead.
    dead_candidates: Vec<Value>,
    fuel: usize,
}

impl<'a> CfgEditor<'a> {
    /// Indexes the edges and uses of the function in `editor`, and detaches its phis.
    pub fn new(ctx: &'a mut Context, module: &'a Module, function: GlobalId, editor: &'a mut FunctionEditor) -> Self {
        editor.commit(ctx);
        let layout = editor.layout.clone();
        let mut cfg = CfgEditor {
            nodes: editor.block_map(),
            links: FxHashMap::with_capacity_and_hasher(2 * layout.len(), FxBuildHasher),
            pred_indices: Vec::new(),
            uses: editor.inst_map(),
            dead_candidates: Vec::new(),
            fuel: FUEL + FUEL_PER_OPERAND * editor.operand_pool.len(),
            ctx,
            module,
            function,
            editor,
        };
        let body = cfg.editor.body_mut();
        let mut count_use = |value: Value| value.as_inst().into_iter().for_each(|inst| cfg.uses[inst] += 1);
        for &block in &layout {
            let phi_count = body.phis(block).count();
            let phis: Vec<InstId> = body.blocks[block].insts.drain(..phi_count).collect();
            for (column, &phi) in phis.iter().enumerate() {
                for (rank, &[value, from]) in body.incoming(phi).iter().enumerate() {
                    let Some(from) = from.as_block() else { continue };
                    let link = cfg.links.entry((from, block)).or_insert(Link { rank, ..Link::default() });
                    if link.values.len() == column {
                        link.values.push(value);
                        count_use(value);
                    }
                }
            }
            body[block].insts.iter().flat_map(|&inst| body.operands(inst)).for_each(|&value| count_use(value));
            cfg.nodes[block].phis = phis;
        }
        for &block in &layout {
            cfg.slots(block).for_each(|slot| cfg.connect(Edge { from: block, slot }));
        }
        layout.iter().for_each(|&block| cfg.nodes[block].has_other_preds = false);
        cfg
    }

    /// The function without its phis. Its operands may name replaced values; see [`Self::resolve`].
    #[inline]
    pub fn body(&self) -> &Body {
        self.editor
    }

    /// The same, with its module.
    #[inline]
    pub fn view(&self) -> FunctionView<'_> {
        FunctionView { ctx: self.ctx, module: self.module, function: self.function, body: self.editor }
    }

    /// What an operand stands for now.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        self.editor.resolve(value)
    }

    /// A block's terminator.
    #[inline]
    pub fn get_terminator(&self, block: BlockId) -> InstId {
        self.editor[block].insts[self.editor[block].insts.len() - 1]
    }

    /// Where a block goes, if it ends in a plain `br`.
    #[inline]
    pub fn get_jump_target(&self, block: BlockId) -> Option<BlockId> {
        let exit = self.get_terminator(block);
        self.editor.operands(exit).first().filter(|_| self.editor[exit].op == Opcode::Br)?.as_block()
    }

    /// The condition and the two sides, if a block ends in a two-way `br`.
    #[inline]
    pub fn get_conditional_branch(&self, block: BlockId) -> Option<(Value, [BlockId; 2])> {
        let (condition, yes, no) = self.editor.two_way(self.get_terminator(block))?;
        Some((self.resolve(condition), [yes, no]))
    }

    /// What a block does before its terminator, phis and debug records aside.
    pub fn iter_insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        let insts = &self.editor[block].insts;
        insts[..insts.len() - 1].iter().copied().filter(|&inst| !self.editor[inst].op.is_debug_record())
    }

    /// Whether `block` has only phis, debug records and its terminator.
    pub fn is_block_empty(&self, block: BlockId) -> bool {
        self.iter_insts(block).next().is_none()
    }

    /// The detached phis of `block`. The index of one is its *column*.
    #[inline]
    pub fn get_phis(&self, block: BlockId) -> &[InstId] {
        &self.nodes[block].phis
    }

    /// The edges into `block`.
    #[inline]
    pub fn get_preds(&self, block: BlockId) -> &[Edge] {
        &self.nodes[block].preds
    }

    /// The source of the one edge into a block, if there is just one and it comes from elsewhere.
    #[inline]
    pub fn get_single_pred(&self, block: BlockId) -> Option<BlockId> {
        match self.get_preds(block) {
            [only] if only.from != block => Some(only.from),
            _ => None,
        }
    }

    /// Whether a block can become part of its only predecessor.
    pub fn is_mergeable(&self, block: BlockId) -> bool {
        self.get_single_pred(block).is_some() && self.get_phis(block).is_empty() && !self.has_address(block)
    }

    /// Whether a `blockaddress` names `block`.
    pub fn has_address(&self, block: BlockId) -> bool {
        self.ctx.constants.has_block_address(self.function, self.editor[block].name)
    }

    /// Whether `block` has been deleted.
    #[inline]
    pub fn is_deleted(&self, block: BlockId) -> bool {
        self.nodes[block].is_deleted
    }

    /// How often an instruction is used. Parallel edges count once.
    #[inline]
    pub fn get_use_count(&self, inst: InstId) -> usize {
        self.uses[inst] as usize
    }

    /// What the edges from one block to another hand to the phi in a column.
    pub fn get_incoming_value(&mut self, from: BlockId, to: BlockId, column: usize) -> Value {
        self.consume_fuel(1);
        self.editor.resolve(self.links[&(from, to)].values[column])
    }

    /// What they hand to all the phis.
    pub fn get_incoming_values(&mut self, from: BlockId, to: BlockId) -> Vec<Value> {
        (0..self.get_phis(to).len()).map(|column| self.get_incoming_value(from, to, column)).collect()
    }

    /// Whether a new edge may hand over these values. A phi cannot tell parallel edges apart.
    pub fn can_add_edge(&mut self, from: BlockId, to: BlockId, values: &[Value]) -> bool {
        !self.links.contains_key(&(from, to)) || self.get_incoming_values(from, to) == values
    }

    /// Counts work that is not bounded by a constant. Some graphs would take quadratic time to finish.
    #[inline]
    pub fn consume_fuel(&mut self, steps: usize) {
        self.fuel = self.fuel.saturating_sub(steps);
    }

    /// Whether the work so far is within the limit.
    #[inline]
    pub fn has_fuel(&self) -> bool {
        self.fuel > 0
    }
}
