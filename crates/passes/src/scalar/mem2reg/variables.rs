//! Which allocas are plain variables: only ever loaded and stored whole, with an address that goes nowhere else.

use phiddle_ir::{Body, Context, Detail, Flags, InstId, Opcode, TypeId};

/// An `alloca`, and all that is done with it.
pub(super) struct Variable {
    pub alloca: InstId,
    /// The type that it holds.
    pub ty: TypeId,
    /// Its loads and stores, in the order of the function.
    pub accesses: Vec<InstId>,
    /// Its lifetime markers and the casts that serve them, which go with it.
    pub markers: Vec<InstId>,
    /// The `#dbg_declare` records that give it a name in the source.
    pub declares: Vec<InstId>,
    /// The first reason why it must stay in memory, with the instruction to blame.
    pub obstacle: Option<(Obstacle, InstId)>,
    /// Whether its address is stored somewhere.
    pub is_stored: bool,
}

/// Why a variable must stay in memory.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    NotInEntry,
    Volatile,
    /// It is accessed as this type, which is not its own.
    OtherType(TypeId),
    /// Something other than a load or a store needs its address.
    AddressUsed,
}

/// Every `alloca` of a function, in order.
pub(super) fn find(ctx: &Context, body: &Body) -> Vec<Variable> {
    let (mut variables, mut owners) = (Vec::new(), body.inst_map::<Option<u32>>());
    for alloca in body.inst_ids() {
        let Detail::Alloca { ty, .. } = body[alloca].detail else { continue };
        owners[alloca] = Some(variables.len() as u32);
        let obstacle = (body[alloca].block != body.layout[0]).then_some((Obstacle::NotInEntry, alloca));
        let (accesses, markers, declares) = Default::default();
        variables.push(Variable { alloca, ty, accesses, markers, declares, obstacle, is_stored: false });
    }
    if variables.is_empty() {
        return variables;
    }
    // Before opaque pointers, a lifetime marker took the address through a cast.
    for cast in body.inst_ids().filter(|&inst| keeps_address(ctx, body, inst)) {
        let source = body.operands(cast)[0].as_inst().filter(|&source| body[source].op == Opcode::Alloca);
        if let Some(owner) = source.and_then(|source| owners[source]) {
            owners[cast] = Some(owner);
        }
    }
    for user in body.inst_ids() {
        if body[user].op == Opcode::DbgDeclare {
            let wrapper = body.operands(user)[0].as_inst();
            if let Some(owner) = wrapper.and_then(|wrapper| owners[body.operands(wrapper).first()?.as_inst()?]) {
                variables[owner as usize].declares.push(user);
            }
        }
        for (index, operand) in body.operands(user).iter().enumerate() {
            let Some((address, owner)) = operand.as_inst().and_then(|it| Some((it, owners[it]?))) else { continue };
            let variable = &mut variables[owner as usize];
            let is_cast = body[user].op != Opcode::Alloca && owners[user].is_some();
            if is_cast || body.is_lifetime_marker(ctx, user) {
                variable.markers.push(user);
            } else if address != variable.alloca {
                variable.obstacle.get_or_insert((Obstacle::AddressUsed, address));
            } else if let Some(obstacle) = obstacle(ctx, body, variable.ty, user, index) {
                variable.obstacle.get_or_insert((obstacle, user));
                variable.is_stored |= body[user].op == Opcode::Store && index == 0;
            } else {
                variable.accesses.push(user);
            }
        }
    }
    variables
}

/// What is wrong, if anything, with an instruction whose operand at `index` is the address of a `held`.
fn obstacle(ctx: &Context, body: &Body, held: TypeId, user: InstId, index: usize) -> Option<Obstacle> {
    let accessed = match (body[user].op, index) {
        (Opcode::Load, _) => body[user].ty,
        (Opcode::Store, 1) => body.type_of(ctx, body.operands(user)[0]),
        _ => return Some(Obstacle::AddressUsed),
    };
    // An atomic access is no obstacle, since no other thread can know the address.
    if body[user].flags.contains(Flags::VOLATILE) {
        Some(Obstacle::Volatile)
    } else {
        (accessed != held).then_some(Obstacle::OtherType(accessed))
    }
}

/// Whether the result is the same address as the first operand.
fn keeps_address(ctx: &Context, body: &Body, inst: InstId) -> bool {
    match body[inst].op {
        Opcode::BitCast | Opcode::AddrSpaceCast => true,
        Opcode::GetElementPtr => body.operands(inst)[1..].iter().all(|&index| ctx.as_int(index) == Some(0)),
        _ => false,
    }
}

/// What gives a variable its value at some point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Definition {
    Store(InstId),
    Phi(InstId),
    /// Nothing has been stored yet.
    Unset,
    /// The point cannot be reached.
    Unreachable,
}

/// A new phi, with the definition that comes in along each edge.
pub(super) struct Phi {
    pub inst: InstId,
    pub entries: Vec<Definition>,
}
