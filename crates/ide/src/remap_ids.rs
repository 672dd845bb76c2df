//! Giving a new version of a function the handles of the old one, as if one of our own passes had made it.

use phiddle_ir::{Block, Body, EntityRef, Inst, InstId, Opcode, PrimaryMap, TypeId, Value, ValueKind};

use crate::Matching;

/// A handle for each of `count` things: the old one if it has one, and otherwise the next after the `used` ones.
fn renumber<Id: EntityRef>(count: usize, used: usize, old: impl Fn(Id) -> Option<Id>) -> PrimaryMap<Id, Id> {
    let mut next = used;
    let mut fresh = || {
        next += 1;
        Id::new(next - 1)
    };
    (0..count).map(|index| old(Id::new(index)).unwrap_or_else(&mut fresh)).collect()
}

/// An arena of at least `len` entries with each item at its new handle, and `filler` at the handles that are gone.
fn scatter<Id: EntityRef, T: Clone>(
    items: PrimaryMap<Id, T>,
    handles: &PrimaryMap<Id, Id>,
    len: usize,
    filler: T,
) -> PrimaryMap<Id, T> {
    let len = handles.values().map(|handle| handle.index() + 1).fold(len, usize::max);
    let mut arena: PrimaryMap<Id, T> = std::iter::repeat_n(filler, len).collect();
    items.into_iter().for_each(|(id, item)| arena[handles[id]] = item);
    arena
}

/// `after`, with the handles that its blocks and instructions have in `before`. What is new gets handles that even
/// `latest`, the last version to be made so, never had.
pub fn remap_ids(before: &Body, latest: &Body, mut after: Body) -> Body {
    let matching = Matching::new(before, &after);
    let blocks = renumber(after.blocks.len(), latest.blocks.len(), |block| matching.blocks.before(block));
    let insts = renumber(after.insts.len(), latest.insts.len(), |inst| matching.insts.before(inst));
    for operand in &mut after.operand_pool {
        *operand = match operand.kind() {
            ValueKind::Inst(inst) => insts[inst].into(),
            ValueKind::Block(block) => blocks[block].into(),
            _ => *operand,
        };
    }
    after.layout.iter_mut().for_each(|block| *block = blocks[*block]);
    after.blocks.values_mut().flat_map(|block| &mut block.insts).for_each(|inst| *inst = insts[*inst]);
    after.insts.values_mut().for_each(|inst| inst.block = blocks.get(inst.block).copied().unwrap_or(inst.block));
    Body {
        blocks: scatter(after.blocks, &blocks, latest.blocks.len(), Block::default()),
        insts: scatter(after.insts, &insts, latest.insts.len(), Inst::new(Opcode::Invalid, TypeId::VOID)),
        origins: Vec::new(),
        ..after
    }
}

/// Whether two bodies that share their handles differ in numbering at most. Metadata is not compared.
pub fn is_same(before: &Body, after: &Body) -> bool {
    let same_inst = |inst: InstId| {
        let (old, new) = (&before[inst], &after[inst]);
        let same_detail = match (before.call(inst), after.call(inst)) {
            (Some(old), Some(new)) => old.site == new.site,
            _ => old.detail == new.detail,
        };
        (old.op, old.flags, old.ty) == (new.op, new.flags, new.ty)
            && same_detail
            && plain_operands(before, inst).eq(plain_operands(after, inst))
    };
    before.layout == after.layout
        && before.params.iter().map(|param| param.ty).eq(after.params.iter().map(|param| param.ty))
        && before.layout.iter().all(|&block| before[block].insts == after[block].insts)
        && before.inst_ids().all(same_inst)
        && before.locals().all(|local| before.name_of(local).symbol() == after.name_of(local).symbol())
}

/// An instruction's operands, without metadata nodes and with the values that are wrapped as metadata unwrapped.
fn plain_operands(body: &Body, inst: InstId) -> impl Iterator<Item = &Value> {
    body.operands(inst).iter().filter(|operand| operand.as_metadata().is_none()).flat_map(|operand| {
        let wrapper = operand.as_inst().filter(|&inst| body[inst].op == Opcode::AsMetadata);
        wrapper.map_or(std::slice::from_ref(operand), |wrapper| body.operands(wrapper))
    })
}
