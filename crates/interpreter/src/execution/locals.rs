//! Variables that need no memory, which is what makes unoptimised code quick.
//!
//! An `alloca` of one number whose address goes nowhere but into its own loads and stores lives in a slot. The slot
//! holds its content, as undefined as fresh memory until it is stored to.

use phiddle_ir::{Body, Context, Detail, EntitySet, InstId, Opcode, SecondaryMap, TypeId};

use super::Interpreter;
use super::constraints::has_constraints;
use super::tbaa::find_tag;

impl Interpreter {
    pub(super) fn find_locals(&mut self, ctx: &Context, body: &Body) -> EntitySet<InstId> {
        let mut locals = EntitySet::new();
        for &inst in &body[body.layout[0]].insts {
            if let Detail::Alloca { ty, .. } = body[inst].detail
                && body[inst].operands.is_empty()
                && self.width(ctx, ty).is_some()
            {
                locals.insert(inst);
            }
        }
        let mut tags = SecondaryMap::new();
        for user in body.inst_ids() {
            for (index, used) in
                body.operands(user).iter().enumerate().filter_map(|(index, used)| Some((index, used.as_inst()?)))
            {
                let accessed = match (body[user].op, index) {
                    (Opcode::Load, 0) if !has_constraints(ctx, body, user) => body[user].ty,
                    (Opcode::Store, 1) => body.type_of(ctx, body.operands(user)[0]),
                    _ => TypeId::VOID,
                };
                // Only memory can tell that an access is overaligned, or has another `!tbaa` type than the store before it.
                let is_plain = match (body[used].detail, body[user].access()) {
                    (Detail::Alloca { ty, align }, Some(access)) if ty == accessed => {
                        let align = align.map_or_else(|| self.get_default_alignment(ctx, ty), |align| align.bytes());
                        self.alignment(ctx, access, ty) <= align
                            && find_tag(ctx, &body[user])
                                .is_none_or(|tag| *Option::get_or_insert(&mut tags[used], tag) == tag)
                    }
                    _ => false,
                };
                if !is_plain {
                    locals.remove(used);
                }
            }
        }
        locals
    }
}

/// Spares the loads and stores of locals that only copy: such a load's users read the local's own slot, and what such a
/// store would store is computed into that slot. Gives the instructions that need no op. Their values can no longer be
/// looked at.
pub(super) fn elide_copies(
    body: &Body,
    locals: &EntitySet<InstId>,
    slots: &mut SecondaryMap<InstId, u32>,
) -> EntitySet<InstId> {
    let (uses, mut elided) = (body.use_counts(), EntitySet::new());
    let local = |inst: InstId, op: Opcode| {
        body.operands(inst).last()?.as_inst().filter(|&pointer| body[inst].op == op && locals.contains(pointer))
    };
    // How many stores to each local have been passed; and for each load, that number, and its uses since the same.
    let (mut stores, mut loads) = (SecondaryMap::<InstId, u32>::new(), SecondaryMap::<InstId, (u32, u32)>::new());
    for &block in &body.layout {
        let insts = &body[block].insts;
        for &inst in insts.iter().filter(|&&inst| body[inst].op != Opcode::Phi) {
            for used in body
                .operands(inst)
                .iter()
                .filter_map(|operand| operand.as_inst())
                .filter(|&used| body[used].block == block)
            {
                if let Some(source) = local(used, Opcode::Load).filter(|&source| stores[source] == loads[used].0) {
                    loads[used].1 += 1;
                    if loads[used].1 == uses[used] {
                        slots[used] = slots[source];
                        elided.insert(used);
                    }
                }
            }
            local(inst, Opcode::Load).into_iter().for_each(|source| loads[inst] = (stores[source], 0));
            local(inst, Opcode::Store).into_iter().for_each(|target| stores[target] += 1);
        }
        for &[value, store] in insts.array_windows() {
            let is_computed =
                !matches!(body[value].op, Opcode::Phi | Opcode::Alloca) && !elided.contains(value) && uses[value] == 1;
            if let Some(target) =
                local(store, Opcode::Store).filter(|_| is_computed && body.operands(store)[0] == value.into())
            {
                slots[value] = slots[target];
                elided.insert(store);
            }
        }
    }
    elided
}
