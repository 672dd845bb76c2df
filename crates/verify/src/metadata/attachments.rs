//! What each kind of attachment may stand on, and what its node must hold.

use phiddle_ir::{
    Attachment, AttrKind, AttrValue, ConstKind, Context, Feature, InstId, Md, MdId, MdKind, Opcode, TypeId,
};
use phiddle_text::typing::{RuleResult, holds_floats};

use super::{Memo, NodeResult, Nodes, check_reachable, profile, tbaa};
use crate::function::FunctionContext;

/// The kinds whose rules need [`Feature::UncheckedMetadata`] to be broken.
const RECENTLY_CHECKED: [&[u8]; 6] = [
    b"noundef",
    b"nofpclass",
    b"inline_history",
    b"invariant.load",
    b"mem.cache_hint",
    b"amdgpu.expected.active.lanes",
];

pub(super) fn check(scope: &FunctionContext<'_>, id: InstId, attachment: Attachment, memo: &mut Memo) -> NodeResult {
    let (ctx, inst, node) = (scope.ctx, &scope.body[id], attachment.node);
    let (nodes, kind) = (Nodes(ctx), &ctx.symbols[attachment.kind]);
    let is_excused = || RECENTLY_CHECKED.contains(&kind) && ctx.dialect.accepts(Feature::UncheckedMetadata);
    placement(scope, id, kind, node).or_else(|violation| if is_excused() { Ok(()) } else { Err((None, violation)) })?;
    let key = (attachment.kind, node, if kind == b"range" { ctx.types.scalar(inst.ty) } else { TypeId::VOID });
    if kind == b"llvm.loop" {
        // Only the tuples count: a loop's locations are dropped with the other debug information.
        let mut pending = vec![node];
        while let Some(hint) = pending.pop() {
            if ctx.metadata[hint].kind == MdKind::Tuple && memo.loop_hints.insert(hint) {
                profile::check_loop_hint(nodes, hint).map_err(|violation| (nodes.span(hint), violation))?;
                pending.extend(ctx.metadata.elements(hint).filter_map(|element| nodes.node(element)));
            }
        }
        return Ok(());
    }
    if memo.attachments.contains(&key) || !nodes.is_whole(node) {
        return Ok(());
    }
    let span = nodes.span(node).filter(|_| kind != b"range");
    content(nodes, kind, node, key.2, memo)
        .or_else(|violation| if is_excused() { Ok(()) } else { Err((span, violation)) })?;
    // These are dropped with the debug information.
    if !matches!(kind, b"dbg" | b"heapallocsite" | b"DIAssignID") {
        check_reachable(nodes, scope.module, node, false, memo)?;
    }
    memo.attachments.insert(key);
    Ok(())
}

/// Checks that the location of an instruction or a debug record is a `!DILocation`, where that is an error.
pub(crate) fn check_location_kind(ctx: &Context, location: MdId) -> RuleResult {
    let is_location = matches!(ctx.metadata[location].kind, MdKind::Location | MdKind::Missing | MdKind::Invalid);
    ensure!(
        is_location || ctx.dialect.accepts(Feature::MalformedLocation),
        DebugInfo,
        "a location must be a `!DILocation`"
    );
    Ok(())
}

fn placement(scope: &FunctionContext<'_>, id: InstId, kind: &[u8], node: MdId) -> RuleResult {
    use Opcode::*;
    let (ctx, types, inst) = (scope.ctx, &scope.ctx.types, &scope.body[id]);
    let (op, gives_pointer) = (inst.op, types.is_ptr(inst.ty));
    // Whether a call may do any of the accesses in `mask`, which has the bits of `AttrForm::Memory`.
    let may_access = |mask: u64| {
        scope.body.call(id).is_some_and(|call| {
            !matches!(scope.module.call_attr(ctx, call, AttrKind::Memory), Some(AttrValue::Args(accesses, _)) if accesses & mask == 0)
                && scope.module.call_attr(ctx, call, AttrKind::ReadNone).is_none()
        })
    };
    let is_intrinsic = || scope.body.intrinsic(ctx, id).is_some();
    let (suits, expected) = match kind {
        b"tbaa" => (matches!(op, Load | Store | Call | VaArg | AtomicRmw | CmpXchg), "a memory access"),
        b"prof" => return profile::check_inst_profile(scope, id, node),
        b"dbg" => return check_location_kind(ctx, node),
        b"range" => (matches!(op, Load | Call | Invoke), "a load or a call"),
        b"nonnull" | b"align" => (op == Load && gives_pointer, "a load of a pointer"),
        b"noundef" => (op == Load, "a load"),
        b"nofpclass" => (op == Load && holds_floats(ctx, inst.ty), "a load of floating-point numbers"),
        b"invariant.load" => (
            op == Load || is_intrinsic() && may_access(0x555) && !may_access(0xaaa),
            "a load, or an intrinsic that only reads",
        ),
        b"dereferenceable" | b"dereferenceable_or_null" => {
            (matches!(op, Load | IntToPtr) && gives_pointer, "a load of a pointer, or `inttoptr`")
        }
        b"nofree" => (op == IntToPtr && gives_pointer, "`inttoptr`"),
        b"captures" => (op == Store && types.is_ptr(scope.operation(id).ty(0)), "a store of a pointer"),
        b"fpmath" => (
            types.is_float(types.scalar(inst.ty))
                || holds_floats(ctx, inst.ty) && ctx.dialect.accepts(Feature::AggregateAccuracy),
            "an instruction with a floating-point result",
        ),
        b"invariant.group" => (matches!(op, Load | Store), "a load or a store"),
        b"memprof" if op.is_call() => {
            let has_call_site =
                ctx.metadata.attachments(inst.attachments).iter().any(|it| ctx.symbols[it.kind] == *b"callsite");
            (has_call_site || ctx.dialect.accepts(Feature::UncheckedMetadata), "a call that has `!callsite`")
        }
        b"memprof" | b"callsite" | b"callee_type" | b"alloc_token" | b"inline_history" => (op.is_call(), "a call"),
        b"noalias.addrspace" => (matches!(op, Load | Store | Call | AtomicRmw | CmpXchg), "a memory access"),
        b"mmra" => (inst.access().is_some() || may_access(u64::MAX), "a memory access"),
        b"mem.cache_hint" => {
            let operands = scope.body.call(id).map_or(scope.body.operands(id), |call| call.args);
            let is_pointer = |index: Md| {
                let operand = Nodes(ctx).int(index).and_then(|index| operands.get(usize::try_from(index).ok()?));
                operand.is_some_and(|&operand| types.is_ptr(types.scalar(scope.body.type_of(ctx, operand))))
            };
            let is_access = inst.access().is_some() || is_intrinsic() && may_access(u64::MAX);
            (
                is_access && ctx.metadata.elements(node).step_by(2).all(is_pointer),
                "a memory access, with the indices of its pointer operands",
            )
        }
        _ => return Ok(()),
    };
    ensure!(
        suits,
        Metadata,
        "`!{}` belongs on {expected}",
        kind.escape_ascii();
        "Remove it. A call uses attributes instead."
    );
    Ok(())
}

fn content(nodes: Nodes<'_>, kind: &[u8], node: MdId, ty: TypeId, memo: &mut Memo) -> RuleResult {
    let (ctx, elements) = (nodes.0, nodes.list(node));
    let all_nodes = |rule: &dyn Fn(MdId) -> bool| {
        elements.iter().all(|&element| nodes.node(element).is_some_and(|inner| !nodes.is_whole(inner) || rule(inner)))
    };
    let is_stack =
        |node| !nodes.list(node).is_empty() && nodes.list(node).iter().all(|&frame| nodes.int(frame).is_some());
    let read_only_int =
        |ty| if let [only] = elements[..] { nodes.int(only).filter(|_| nodes.ty(only) == Some(ty)) } else { None };
    let (only_i32, only_i64) = (read_only_int(TypeId::I32), read_only_int(TypeId::I64));
    let (holds, wanted) = match kind {
        b"tbaa" => return tbaa::check_attached_tag(nodes, node, &mut memo.tbaa_types),
        b"range" => return check_ranges(nodes, &elements, ty),
        b"noalias.addrspace" => return check_ranges(nodes, &elements, TypeId::I32),
        b"nonnull" | b"nofree" | b"noundef" => (elements.is_empty(), "empty"),
        b"nofpclass" => {
            (only_i32.is_some_and(|mask| (1..=0x3ff).contains(&mask)), "one `i32` mask of floating-point classes")
        }
        b"amdgpu.expected.active.lanes" => (only_i32.is_some(), "one `i32`"),
        b"captures" => {
            let is_component = |&element: &Md| {
                matches!(
                    nodes.string(element),
                    Some(b"address" | b"address_is_null" | b"provenance" | b"read_provenance")
                )
            };
            (!elements.is_empty() && elements.iter().all(is_component), "a list of the strings that `captures` takes")
        }
        b"alloc_token" => {
            (matches!(elements[..], [Md::String(_), flag] if nodes.int(flag).is_some()), "a string and an integer")
        }
        b"mmra" => {
            let is_tag = |tag| matches!(nodes.list(tag)[..], [Md::String(_), Md::String(_)]);
            (
                ctx.metadata[node].kind == MdKind::Tuple && (is_tag(node) || all_nodes(&is_tag)),
                "a pair of strings, or a list of such",
            )
        }
        b"callee_type" => {
            let is_generalized = |name| nodes.string(name).is_some_and(|name| name.ends_with(b".generalized"));
            let is_type = |ty| match nodes.list(ty)[..] {
                [offset, name] => {
                    nodes.int(offset) == Some(0)
                        && is_generalized(name)
                        && ctx.dialect.accepts(Feature::TypeMetadataCallee)
                }
                [name] => is_generalized(name) && ctx.dialect.accepts(Feature::CallGraphMetadataCallee),
                _ => false,
            };
            (all_nodes(&is_type), "a list of generalized type identifiers")
        }
        b"inline_history" => {
            let is_function = |&element: &Md| {
                element == Md::Null || matches!(element, Md::Const(it) if ctx.as_global(it.into()).is_some())
            };
            (elements.iter().all(is_function), "a list of functions")
        }
        b"mem.cache_hint" => {
            let (pairs, rest) = elements.as_chunks::<2>();
            let is_hint = |hint: MdId| {
                let (entries, mut keys) = (nodes.list(hint), rustc_hash::FxHashSet::default());
                entries.chunks(2).all(|entry| {
                    matches!(*entry, [key, value] if nodes.string(key).is_some_and(|key| keys.insert(key))
                        && (nodes.string(value).is_some() || nodes.int(value).is_some()))
                })
            };
            let is_sorted = pairs.is_sorted_by(|first, second| nodes.int(first[0]) < nodes.int(second[0]));
            (
                rest.is_empty() && is_sorted && pairs.iter().all(|pair| nodes.node(pair[1]).is_some_and(is_hint)),
                "increasing operand indices, each with a node of keys and values",
            )
        }
        b"align" => {
            (only_i64.is_some_and(|bytes| phiddle_ir::Align::new(bytes).is_some()), "one `i64` that is a power of two")
        }
        b"dereferenceable" | b"dereferenceable_or_null" => (only_i64.is_some(), "one `i64`"),
        b"fpmath" => {
            let is_accuracy = |constant: phiddle_ir::Const| {
                constant.ty == phiddle_ir::FloatKind::Float.ty()
                    && matches!(constant.kind, ConstKind::Float([1..0x7f80_0000, 0]))
            };
            (matches!(elements[..], [Md::Const(only)] if is_accuracy(ctx.constants[only])), "one positive `float`")
        }
        b"noalias" | b"alias.scope" => {
            (is_scope_list(nodes, node), "a list of scopes, each with its identity and its domain")
        }
        b"llvm.access.group" => {
            let is_group = |group: MdId| ctx.metadata[group].distinct && ctx.metadata.fields(group).is_empty();
            (is_group(node) || all_nodes(&is_group), "`distinct !{}`, or a list of such")
        }
        b"callsite" => (is_stack(node), "a list of integers"),
        b"memprof" => {
            let is_block = |block| match &nodes.list(block)[..] {
                [stack, Md::String(_), rest @ ..] => {
                    nodes.node(*stack).is_some_and(is_stack)
                        && rest.iter().all(|&more| {
                            nodes
                                .node(more)
                                .is_some_and(|sizes| is_stack(sizes) && ctx.metadata.fields(sizes).len() == 2)
                        })
                }
                _ => false,
            };
            (!elements.is_empty() && all_nodes(&is_block), "a list of call stacks, each with a string")
        }
        b"annotation" => {
            let is_note = |&element: &Md| {
                matches!(element, Md::String(_))
                    || nodes.node(element).is_some_and(|inner| {
                        ctx.metadata[inner].kind == MdKind::Tuple
                            && ctx.metadata.elements(inner).all(|part| matches!(part, Md::String(_)))
                    })
            };
            (!elements.is_empty() && elements.iter().all(is_note), "a list of strings")
        }
        _ => return Ok(()),
    };
    ensure!(holds, Metadata, "the node of `!{}` must be {wanted}", kind.escape_ascii());
    Ok(())
}

/// Whether a node is a list of alias scopes, as far as those could be read.
pub(crate) fn is_scope_list(nodes: Nodes<'_>, list: MdId) -> bool {
    nodes
        .0
        .metadata
        .elements(list)
        .all(|element| nodes.node(element).is_some_and(|scope| !nodes.is_whole(scope) || is_scope(nodes, scope)))
}

/// Whether a node is an alias scope: itself or a name, a domain, and perhaps a description.
fn is_scope(nodes: Nodes<'_>, scope: MdId) -> bool {
    let is_identity = |element: &Md, node| *element == Md::Node(node) || matches!(element, Md::String(_));
    let is_domain =
        |domain| matches!(&nodes.list(domain)[..], [own] | [own, Md::String(_)] if is_identity(own, domain));
    match &nodes.list(scope)[..] {
        [own, Md::Node(domain)] | [own, Md::Node(domain), Md::String(_)] => {
            is_identity(own, scope) && is_domain(*domain)
        }
        _ => false,
    }
}

pub(super) fn check_ranges(nodes: Nodes<'_>, bounds: &[Md], ty: TypeId) -> RuleResult {
    let value =
        |bound: &Md| if let Md::Const(constant) = *bound { nodes.0.constants.as_big_int(constant) } else { None };
    let values: Option<Vec<_>> =
        bounds.iter().map(|bound| value(bound).filter(|_| nodes.ty(*bound) == Some(ty))).collect();
    ensure!(
        values.is_some() && !bounds.is_empty() && bounds.len().is_multiple_of(2),
        Metadata,
        "a range is pairs of bounds of the type `{}`",
        phiddle_text::Printer::type_text(nodes.0, ty)
    );
    let values = values.unwrap_or_default();
    let pairs = values.as_chunks::<2>().0;
    ensure!(pairs.iter().all(|[low, high]| low != high), Metadata, "a range's bounds must differ");
    let is_apart = |pair: &[[_; 2]]| {
        pair[0][0] < pair[0][1] && pair[0][1] < pair[1][0] && (pair[1][0] < pair[1][1] || pair[1][1] < pairs[0][0])
    };
    ensure!(pairs.windows(2).all(is_apart), Metadata, "ranges must be sorted, and neither overlap nor touch");
    Ok(())
}
