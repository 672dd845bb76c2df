//! The rules for `!DIExpression` (LangRef, "DIExpression").

use phiddle_ir::{Md, MdId};
use phiddle_text::typing::RuleResult;

use super::Nodes;
use super::debug_fields::DebugNode;

/// The operations that LLVM allows besides registers: the name after `DW_OP_`, the number, and the argument count.
const OPERATIONS: [(&str, u32, usize); 45] = [
    ("deref", 0x06, 0),
    ("plus_uconst", 0x23, 1),
    ("stack_value", 0x9f, 0),
    ("LLVM_fragment", 0x1000, 2),
    ("constu", 0x10, 1),
    ("consts", 0x11, 1),
    ("dup", 0x12, 0),
    ("over", 0x14, 0),
    ("swap", 0x16, 0),
    ("rot", 0x17, 0),
    ("xderef", 0x18, 0),
    ("abs", 0x19, 0),
    ("and", 0x1a, 0),
    ("div", 0x1b, 0),
    ("minus", 0x1c, 0),
    ("mod", 0x1d, 0),
    ("mul", 0x1e, 0),
    ("neg", 0x1f, 0),
    ("not", 0x20, 0),
    ("or", 0x21, 0),
    ("plus", 0x22, 0),
    ("shl", 0x24, 0),
    ("shr", 0x25, 0),
    ("shra", 0x26, 0),
    ("xor", 0x27, 0),
    ("eq", 0x29, 0),
    ("ge", 0x2a, 0),
    ("gt", 0x2b, 0),
    ("le", 0x2c, 0),
    ("lt", 0x2d, 0),
    ("ne", 0x2e, 0),
    ("lit0", 0x30, 0),
    ("regx", 0x90, 1),
    ("bregx", 0x92, 2),
    ("deref_size", 0x94, 1),
    ("push_object_address", 0x97, 0),
    ("LLVM_convert", 0x1001, 2),
    ("LLVM_tag_offset", 0x1002, 1),
    ("LLVM_entry_value", 0x1003, 1),
    ("LLVM_implicit_pointer", 0x1004, 0),
    ("LLVM_arg", 0x1005, 1),
    ("LLVM_extract_bits_sext", 0x1006, 2),
    ("LLVM_extract_bits_zext", 0x1007, 2),
    ("reg", 0x50, 0),
    ("breg", 0x70, 1),
];

/// The name and the argument count of the operation that `element` is, with no register number.
fn find_operation(nodes: Nodes<'_>, element: Md) -> Option<(&'static str, usize)> {
    let found = match element {
        Md::Int(number @ 0x50..0x90) => OPERATIONS.iter().find(|it| it.1 == if number < 0x70 { 0x50 } else { 0x70 }),
        Md::Int(number) => OPERATIONS.iter().find(|it| it.1 == number),
        Md::Word(word) => {
            let name = nodes.0.symbols[word].strip_prefix(b"DW_OP_")?;
            let stem = &name[..=name.iter().rposition(|byte| !byte.is_ascii_digit())?];
            OPERATIONS.iter().find(|it| it.0.as_bytes() == if stem.ends_with(b"reg") { stem } else { name })
        }
        _ => None,
    };
    found.map(|it| (it.0, it.2))
}

/// Splits an expression into operations with their arguments, up to the first that is unknown or cut short.
fn split_operations<'e>(nodes: Nodes<'_>, mut elements: &'e [Md]) -> (Vec<(&'static str, &'e [Md])>, bool) {
    let mut operations = Vec::new();
    while let Some((name, argument_count)) = elements.first().and_then(|&first| find_operation(nodes, first))
        && let Some(taken) = elements.split_off(..1 + argument_count)
    {
        operations.push((name, &taken[1..]));
    }
    (operations, elements.is_empty())
}

pub(super) fn check_operations(nodes: Nodes<'_>, expression: MdId) -> RuleResult {
    let elements = nodes.list(expression);
    let (operations, is_complete) = split_operations(nodes, &elements);
    for (index, &(name, arguments)) in operations.iter().enumerate() {
        let next = operations.get(index + 1).map(|next| next.0);
        let is_valid = match name {
            // LLVM looks no further than a register or an entry value.
            "reg" | "breg" => return Ok(()),
            "LLVM_entry_value"
                if arguments == [Md::Int(1)] && matches!(operations[..index], [] | [("LLVM_arg", [Md::Int(0)])]) =>
            {
                return Ok(());
            }
            "LLVM_entry_value" => false,
            "LLVM_fragment" => next.is_none(),
            "stack_value" => next.is_none_or(|next| next == "LLVM_fragment"),
            "swap" => elements.len() > 1,
            _ => true,
        };
        ensure!(is_valid, DebugInfo, "`DW_OP_{name}` is not allowed at this position of an expression");
    }
    ensure!(
        is_complete,
        DebugInfo,
        "this expression has an operation that LLVM does not support, or that lacks arguments"
    );
    Ok(())
}

/// Checks that a fragment at the end of `expression` is a proper part of `variable`.
pub(super) fn check_fragment(variable: DebugNode<'_>, expression: MdId) -> RuleResult {
    let nodes = variable.nodes;
    if nodes.0.metadata.fields(expression).len() < 3 {
        return Ok(());
    }
    let elements = nodes.list(expression);
    if let Some(&("LLVM_fragment", &[offset, size])) = split_operations(nodes, &elements).0.last()
        && let (Some(offset), Some(size)) = (nodes.read_literal(offset), nodes.read_literal(size))
        && let Some(variable_size) = variable.find_variable_size()
    {
        ensure!(
            offset.saturating_add(size) <= variable_size && size != variable_size,
            DebugInfo,
            "a fragment of {size} bits at bit {offset} is not a proper part of a variable of {variable_size} bits"
        );
    }
    Ok(())
}
