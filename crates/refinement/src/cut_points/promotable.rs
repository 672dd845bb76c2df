//! The `alloca`s that hold one value, so that a simulation can treat them as variables and not as memory.

use phiddle_analysis::{Cfg, FunctionView};
use phiddle_ir::{Attachment, AttrKind, BlockId, Detail, Flags, InstId, Opcode, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classify::{IntrinsicClass, MetadataClass, classify_intrinsic, classify_metadata, list_attrs};
use crate::deadline::Deadline;

/// What an instruction does with an `alloca` that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AllocaUse {
    Load,
    Store,
    LifetimeStart,
    LifetimeEnd,
}

/// If `inst` is a load, a store or a lifetime marker whose pointer is an instruction: that instruction, and the use.
pub(crate) fn classify_alloca_use(scope: FunctionView<'_>, inst: InstId) -> Option<(InstId, AllocaUse)> {
    let (pointer, kind) = match scope.body[inst].op {
        Opcode::Load => (scope.body.operands(inst).last()?, AllocaUse::Load),
        Opcode::Store => (scope.body.operands(inst).last()?, AllocaUse::Store),
        Opcode::Call => {
            let (_, stem) = classify_intrinsic(scope, inst).filter(|it| it.0 == IntrinsicClass::Lifetime)?;
            let kind = if stem == "lifetime.start" { AllocaUse::LifetimeStart } else { AllocaUse::LifetimeEnd };
            (scope.body.call(inst)?.args.last()?, kind)
        }
        _ => return None,
    };
    Some((pointer.as_inst()?, kind))
}

/// Each `alloca` whose only uses are lifetime markers, and valid loads and stores of one scalar type; with that type.
pub(super) fn find_promotable_allocas(
    scope: FunctionView<'_>,
    cfg: &Cfg,
    deadline: &Deadline<'_>,
) -> FxHashMap<InstId, TypeId> {
    let body = scope.body;
    let mut users: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    for &inst in cfg.rpo().iter().flat_map(|&block| &body[block].insts) {
        if body[inst].op == Opcode::Alloca {
            users.entry(inst).or_default();
        }
        let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
        for alloca in operands.filter(|&it| body[it].op == Opcode::Alloca && !body[inst].op.is_debug_record()) {
            users.entry(alloca).or_default().push(inst);
        }
    }
    let get_entry = |(&alloca, users): (&InstId, &Vec<InstId>)| {
        let ty = find_content_type(scope, alloca, users)?;
        is_accessed_within_lifetime(scope, cfg, users, deadline).then_some((alloca, ty))
    };
    users.iter().filter_map(get_entry).collect()
}

/// The type that all `users` of `alloca` access, if none of them can have undefined behaviour or expose its address.
fn find_content_type(scope: FunctionView<'_>, alloca: InstId, users: &[InstId]) -> Option<TypeId> {
    let (ctx, body) = (scope.ctx, scope.body);
    let Detail::Alloca { ty: allocated_type, align } = body[alloca].detail else { return None };
    let has_one_element = body.operands(alloca).first().is_none_or(|&count| ctx.as_unsigned(count) == Some(1));
    if !has_one_element || body[alloca].flags != Flags::NONE || body[alloca].ty != TypeId::PTR {
        return None;
    }
    let size = scope.size(allocated_type)?;
    let mut first_access: Option<(TypeId, Option<Attachment>)> = None;
    for &user in users {
        let (inst, operands) = (&body[user], body.operands(user));
        let (pointer, kind) = classify_alloca_use(scope, user)?;
        if pointer != alloca || inst.flags != Flags::NONE {
            return None;
        }
        let ty = match kind {
            AllocaUse::Load => inst.ty,
            AllocaUse::Store if operands[0] != alloca.into() => scope.type_of(operands[0]),
            AllocaUse::Store => return None,
            AllocaUse::LifetimeStart | AllocaUse::LifetimeEnd => {
                let site = body.call(user)?.site;
                let mut attrs = list_attrs(scope, site.attrs).map(|it| it.1.kind);
                let is_plain = attrs.all(|it| matches!(it, AttrKind::NonNull | AttrKind::NoUnwind));
                if is_plain && ctx.bundles[site.bundles].is_empty() { continue } else { return None }
            }
        };
        let (access, access_size) = (inst.access()?, scope.size(ty)?);
        let is_aligned =
            access.align.map_or(access_size.align, |it| it.bytes()) <= align.map_or(size.align, |it| it.bytes());
        let is_scalar = ty == TypeId::PTR || ctx.types.scalar(ty) == ty && ctx.types.scalar_bits(ty).is_some();
        // Accesses that all have one `!tbaa` tag promise nothing about each other.
        let attachments = ctx.metadata.attachments(inst.attachments).iter().copied();
        let mut tags = attachments.filter(|it| classify_metadata(&ctx.symbols[it.kind]) == MetadataClass::Aliasing);
        let tag = tags.next();
        let has_other_tag = tags.next().is_some() || tag.is_some_and(|it| &ctx.symbols[it.kind] != b"tbaa");
        let is_valid = is_aligned && access.ordering.is_none() && access_size.stored() <= size.stride();
        let first = first_access.get_or_insert((ty, tag));
        first.1 = first.1.or(tag);
        if !is_valid || !is_scalar || has_other_tag || first.0 != ty || tag.is_some() && first.1 != tag {
            return None;
        }
    }
    Some(first_access.map_or(TypeId::I8, |it| it.0))
}

/// Whether the object that `users` name is alive on every path to each of its loads and stores.
fn is_accessed_within_lifetime(scope: FunctionView<'_>, cfg: &Cfg, users: &[InstId], deadline: &Deadline<'_>) -> bool {
    let uses: FxHashMap<InstId, AllocaUse> =
        users.iter().filter_map(|&user| Some((user, classify_alloca_use(scope, user)?.1))).collect();
    if uses.values().all(|kind| matches!(kind, AllocaUse::Load | AllocaUse::Store)) {
        return true;
    }
    let used_blocks: FxHashSet<BlockId> = users.iter().map(|&user| scope.body[user].block).collect();
    let is_alive_at_entry = !uses.values().any(|&kind| kind == AllocaUse::LifetimeStart);
    let mut pending = Vec::from_iter(cfg.entry().map(|entry| (entry, is_alive_at_entry)));
    let mut visited = FxHashSet::default();
    while let Some((block, mut is_alive)) = pending.pop() {
        if deadline.has_passed() {
            return false;
        }
        let insts = if used_blocks.contains(&block) { &scope.body[block].insts[..] } else { &[] };
        for kind in insts.iter().filter_map(|inst| uses.get(inst)) {
            match kind {
                AllocaUse::LifetimeStart => is_alive = true,
                AllocaUse::LifetimeEnd => is_alive = false,
                _ if !is_alive => return false,
                _ => {}
            }
        }
        pending.extend(cfg.succs(block).iter().map(|&next| (next, is_alive)).filter(|&state| visited.insert(state)));
    }
    true
}
