//! Attachments on functions, variables and ifuncs (LangRef, "Global Variables" and "Metadata").

use phiddle_ir::{ConstKind, Context, Feature, Global, GlobalId, GlobalKind, Md, Module, Symbol, Type, TypeId};
use phiddle_text::typing::RuleResult;

use super::attachments::check_ranges;
use super::{Memo, NodeResult, Nodes, check_reachable, profile};
use crate::module::strip_pointer_casts;

pub(crate) fn check_global(
    ctx: &Context,
    module: &Module,
    id: GlobalId,
    global: &Global,
    memo: &mut Memo,
) -> NodeResult {
    let (nodes, attachments) = (Nodes(ctx), ctx.metadata.attachments(global.attachments));
    for (index, attachment) in attachments.iter().enumerate().filter(|(_, it)| nodes.is_whole(it.node)) {
        let is_repeated = || attachments[..index].iter().any(|earlier| earlier.kind == attachment.kind);
        let check = || {
            let kind = &ctx.symbols[attachment.kind];
            let is_ifunc = matches!(global.kind, GlobalKind::IFunc(_));
            ensure!(!is_ifunc || !matches!(kind, b"dbg" | b"prof"), Metadata, "an ifunc has no `!dbg` or `!prof`");
            let is_unique = matches!(kind, b"prof" | b"kcfi_type") && global.body().is_some();
            ensure!(!is_unique || !is_repeated(), Metadata, "a function has at most one `!{}`", kind.escape_ascii());
            if attachment.kind == Symbol::DBG {
                Ok(())
            } else {
                check_content(nodes, module, id, global, kind, &nodes.list(attachment.node))
            }
        };
        check().map_err(|violation| (None, violation))?;
        // LLVM does not look into what a variable's other attachments lead to.
        if attachment.kind != Symbol::DBG && global.variable().is_none() {
            check_reachable(nodes, module, attachment.node, true, memo)?;
        }
    }
    Ok(())
}

fn check_content(
    nodes: Nodes<'_>,
    module: &Module,
    id: GlobalId,
    global: &Global,
    kind: &[u8],
    elements: &[Md],
) -> RuleResult {
    let (ctx, is_function) = (nodes.0, global.function().is_some());
    let is_int = |&element: &Md| nodes.int(element).is_some();
    let pointee = match *elements {
        [Md::Const(pointer)] if ctx.types.is_ptr(ctx.constants[pointer].ty) => {
            Some(strip_pointer_casts(ctx, module, pointer))
        }
        _ => None,
    };
    let is_other_pointer = pointee.is_some_and(|pointee| ctx.constants[pointee].kind != ConstKind::Global(id));
    let (holds, expected) = match kind {
        b"prof" if is_function => return profile::check_function_profile(nodes, global, elements),
        b"kcfi_type" if is_function => {
            (matches!(elements, [hash] if is_int(hash) && nodes.ty(*hash) == Some(TypeId::I32)), "one `i32`")
        }
        b"associated" => (is_other_pointer, "one pointer to another global"),
        b"implicit.ref" => {
            (is_other_pointer && !global.is_declaration(), "one pointer to another global, on a definition")
        }
        b"absolute_symbol" => {
            let address = Type::Int(module.info.data_layout.pointer_bits(global.address_space));
            let ty = elements.first().and_then(|&first| nodes.ty(first)).filter(|&ty| ctx.types[ty] == address);
            ensure!(ty.is_some(), Metadata, "`!absolute_symbol` is a range of integers as wide as a pointer");
            let is_full_set = matches!(*elements, [Md::Const(low), Md::Const(high)] if low == high && ctx.constants.as_int(low) == Some(-1));
            return if is_full_set { Ok(()) } else { check_ranges(nodes, elements, ty.unwrap_or_default()) };
        }
        b"elf_section_properties" => (
            elements.len() == 2 && elements.iter().all(is_int) || ctx.dialect.accepts(Feature::UncheckedMetadata),
            "two integers",
        ),
        b"reqd_work_group_size" if is_function => {
            let product = elements.iter().try_fold(1u64, |product, &size| product.checked_mul(nodes.int(size)?));
            (
                elements.len() == 3 && product.is_some() || ctx.dialect.accepts(Feature::UncheckedMetadata),
                "three integers whose product fits 64 bits",
            )
        }
        _ => return Ok(()),
    };
    ensure!(holds, Metadata, "`!{}` is {expected}", kind.escape_ascii());
    Ok(())
}
