//! A function's parameters, blocks and instructions.
//!
//! Blocks and instructions are never deleted from their arenas: one that a pass removes is merely left out of the
//! layout. There are no use lists; whoever needs uses counts them.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::{
    BlockId, CallId, CallSite, Context, Detail, Inst, InstId, List, Name, Opcode, Span, TypeId, Value, ValueKind,
};

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Its label.
    pub name: Name,
    /// Its instructions and debug records, in order.
    pub insts: Vec<InstId>,
    /// Its label with the colon; empty, at its first instruction, if no label is written.
    pub span: Span,
    /// The block that a pass made this one from.
    pub origin: Option<BlockId>,
}

/// A parameter of a function definition.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: TypeId,
    /// Its name, or its type if no name is written.
    pub span: Span,
}

/// The definition of a function. All its spans count from the start of the text as it was when the body was read.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The parameters.
    pub params: Vec<Param>,
    /// The blocks that are in the function, in order. The first is the entry.
    pub layout: Vec<BlockId>,
    /// Every block that the function has or had.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Every instruction that the function has or had.
    pub insts: PrimaryMap<InstId, Inst>,
    /// The pool of operands.
    pub operand_pool: Vec<Value>,
    /// The text of each operand in the pool that was read from text.
    pub operand_spans: Vec<Span>,
    /// How each call is made.
    pub calls: PrimaryMap<CallId, CallSite>,
    /// Each instruction that a pass made from another, with that other, in order of handle.
    pub origins: Vec<(InstId, InstId)>,
    /// The whole definition, from `define` to the closing brace.
    pub span: Span,
    /// Whether a mistake left some edge of the control-flow graph unknown.
    pub flow_is_broken: bool,
}

/// A view of a `call`, `invoke` or `callbr`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// What is called.
    pub callee: Value,
    /// The arguments.
    pub args: &'a [Value],
    /// The bundles' operands, and then the targets.
    pub rest: &'a [Value],
    /// How the call is made.
    pub site: &'a CallSite,
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id]
    }
}

impl IndexMut<InstId> for Body {
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id]
    }
}

impl Index<BlockId> for Body {
    type Output = Block;

    #[inline]
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id]
    }
}

impl Body {
    /// An instruction's operands; see [`Inst`] for their order.
    #[inline]
    pub fn operands(&self, inst: InstId) -> &[Value] {
        &self.operand_pool[self[inst].operands.range()]
    }

    /// Adds an instruction that is in no block yet. `origin` is the one that it is made from.
    pub fn create(&mut self, inst: Inst, operands: &[Value], origin: Option<InstId>) -> InstId {
        let id = self.insts.push(inst);
        self.set_operands(id, operands);
        self.origins.extend(origin.map(|origin| (id, origin)));
        id
    }

    /// Gives an instruction other operands.
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.insts[inst].operands = List::push(&mut self.operand_pool, operands);
    }

    /// An instruction's operands, to change in place.
    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Value] {
        &mut self.operand_pool[self.insts[inst].operands.range()]
    }

    /// The text of an operand without its type, or failing that of its instruction.
    pub fn operand_span(&self, inst: InstId, index: usize) -> Span {
        let spans = self.operand_spans.get(self[inst].operands.range());
        spans.and_then(|spans| spans.get(index)).copied().unwrap_or(self[inst].span)
    }

    /// Every instruction that is in a block, in order.
    pub fn inst_ids(&self) -> impl Iterator<Item = InstId> + '_ {
        self.layout.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    /// A block's last instruction, if that is a terminator.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self[block].insts.last().copied().filter(|&inst| self[inst].op.is_terminator())
    }

    /// The target of each edge out of a block, in the order written. Parallel edges repeat their target.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        let operands = self.terminator(block).map_or(&[][..], |inst| match self[inst].op {
            Opcode::Ret | Opcode::Resume => &[],
            _ => self.call(inst).map_or(self.operands(inst), |call| call.rest),
        });
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The condition, true side and false side of a two-way `br`.
    pub fn two_way(&self, inst: InstId) -> Option<(Value, BlockId, BlockId)> {
        match (self[inst].op, self.operands(inst)) {
            (Opcode::Br, &[condition, yes, no]) => Some((condition, yes.as_block()?, no.as_block()?)),
            _ => None,
        }
    }

    /// The value and the target of each case of a `switch`.
    pub fn cases(&self, switch: InstId) -> &[[Value; 2]] {
        self.operands(switch).get(2..).unwrap_or_default().as_chunks().0
    }

    /// The value and the block of each entry of a `phi`.
    pub fn incoming(&self, phi: InstId) -> &[[Value; 2]] {
        self.operands(phi).as_chunks().0
    }

    /// The phis at the top of a block.
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        self[block].insts.iter().copied().take_while(|&inst| self[inst].op == Opcode::Phi)
    }

    /// The first instruction of a block that is neither a phi nor a debug record.
    pub fn first_non_phi(&self, block: BlockId) -> Option<InstId> {
        self[block].insts.iter().copied().find(|&inst| self[inst].op != Opcode::Phi && !self[inst].op.is_debug_record())
    }

    /// The parts of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call(&self, inst: InstId) -> Option<Call<'_>> {
        let Detail::Call(id) = self[inst].detail else { return None };
        let site = &self.calls[id];
        let (&callee, operands) = self.operands(inst).split_first()?;
        let (args, rest) = operands.split_at_checked(site.arg_count as usize)?;
        Some(Call { callee, args, rest, site })
    }

    /// What follows `llvm.` in the name of the intrinsic that an instruction calls.
    pub fn intrinsic<'a>(&self, ctx: &'a Context, inst: InstId) -> Option<&'a [u8]> {
        ctx.intrinsic_name(self.call(inst)?.callee)
    }

    /// Whether an instruction is a plain call that starts or ends the lifetime of an `alloca`.
    pub fn is_lifetime_marker(&self, ctx: &Context, inst: InstId) -> bool {
        self[inst].op == Opcode::Call && self.intrinsic(ctx, inst).is_some_and(|name| name.starts_with(b"lifetime."))
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, ctx: &Context, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Inst(inst) => self[inst].ty,
            ValueKind::Param(index) => self.params[index].ty,
            ValueKind::Const(constant) => ctx.constants[constant].ty,
            ValueKind::Block(_) => TypeId::LABEL,
            ValueKind::Metadata(_) => TypeId::METADATA,
            ValueKind::Missing => TypeId::UNKNOWN,
        }
    }

    /// The name of a local value.
    pub fn name_of(&self, value: Value) -> Name {
        match value.kind() {
            ValueKind::Inst(inst) => self[inst].name,
            ValueKind::Param(index) => self.params[index].name,
            ValueKind::Block(block) => self[block].name,
            _ => Name::NONE,
        }
    }

    /// The text that defines a local value.
    pub fn span_of(&self, value: Value) -> Span {
        match value.kind() {
            ValueKind::Inst(inst) => self[inst].span,
            ValueKind::Param(index) => self.params[index].span,
            ValueKind::Block(block) => self[block].span,
            _ => Span::default(),
        }
    }

    /// Every local value that can have a name, in the order of the text.
    pub fn locals(&self) -> impl Iterator<Item = Value> + '_ {
        let in_blocks = self.layout.iter().flat_map(|&block| {
            let results = self[block].insts.iter().filter(|&&inst| self[inst].ty != TypeId::VOID);
            std::iter::once(block.into()).chain(results.map(|&inst| inst.into()))
        });
        (0..self.params.len()).map(Value::param).chain(in_blocks)
    }

    /// The instruction that a pass made this one from.
    pub fn origin(&self, inst: InstId) -> Option<InstId> {
        self.origins.binary_search_by_key(&inst, |pair| pair.0).ok().map(|index| self.origins[index].1)
    }

    /// A map with the default for each instruction. Filling it is quicker than filling one that has to grow.
    pub fn inst_map<T: Clone + Default>(&self) -> SecondaryMap<InstId, T> {
        let mut map = SecondaryMap::new();
        map.resize(self.insts.len());
        map
    }

    /// The same for each block.
    pub fn block_map<T: Clone + Default>(&self) -> SecondaryMap<BlockId, T> {
        let mut map = SecondaryMap::new();
        map.resize(self.blocks.len());
        map
    }

    /// How many operands name each instruction, those wrapped as metadata aside.
    pub fn use_counts(&self) -> SecondaryMap<InstId, u32> {
        let mut counts = self.inst_map();
        for used in self.inst_ids().flat_map(|inst| self.operands(inst)).filter_map(|operand| operand.as_inst()) {
            counts[used] += 1;
        }
        counts
    }
}
