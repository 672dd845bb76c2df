//! `!prof` on instructions and functions (LLVM's "Branch Weight Metadata" and "Instrumentation Profile Format").

use phiddle_ir::{Feature, Global, InstId, Md, MdId, Opcode};
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashSet;

use super::Nodes;
use crate::function::FunctionContext;

/// Checks what follows `!"unknown"`.
fn check_unknown(nodes: Nodes<'_>, rest: &[Md]) -> RuleResult {
    let has_origin = matches!(rest, &[pass] if nodes.string(pass).is_some_and(|name| !name.is_empty()));
    ensure!(has_origin, Metadata, "an `unknown` profile has one more string, which names the pass that wrote it");
    Ok(())
}

pub(super) fn check_function_profile(nodes: Nodes<'_>, global: &Global, elements: &[Md]) -> RuleResult {
    ensure!(!global.is_declaration(), Metadata, "a declaration has no `!prof`");
    match elements.first().and_then(|&first| nodes.string(first)) {
        Some(b"unknown") => check_unknown(nodes, &elements[1..]),
        name => {
            let is_count = matches!(name, Some(b"function_entry_count" | b"synthetic_function_entry_count"));
            ensure!(
                is_count && matches!(elements.get(1), Some(Md::Const(_))),
                Metadata,
                "a function's `!prof` is `!{{!\"function_entry_count\", i64 N}}`"
            );
            Ok(())
        }
    }
}

pub(super) fn check_inst_profile(scope: &FunctionContext<'_>, id: InstId, node: MdId) -> RuleResult {
    let (nodes, op) = (Nodes(scope.ctx), scope.body[id].op);
    if !nodes.is_whole(node) {
        return Ok(());
    }
    let elements = nodes.list(node);
    let (name, rest) = elements.split_first().map_or((None, &[][..]), |(&first, rest)| (nodes.string(first), rest));
    ensure!(
        matches!(name, Some(b"branch_weights" | b"VP" | b"unknown")) && !rest.is_empty(),
        Metadata,
        "`!prof` is `branch_weights`, `VP` or `unknown` and its operands, as in `!{{!\"branch_weights\", i32 9, i32 1}}`"
    );
    if name == Some(b"VP") {
        return check_value_profile(nodes, op, rest);
    }
    let weights = &rest[usize::from(nodes.string(rest[0]).is_some())..];
    let expected = match op {
        Opcode::Invoke => weights.len().clamp(1, 2),
        Opcode::Call => 1,
        Opcode::Select => 2,
        Opcode::Br if scope.body.operands(id).len() == 1 => {
            scope.ctx.dialect.accepts(Feature::UnconditionalBranchWeights).into()
        }
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => {
            scope.body.successors(scope.block_of(id)).count()
        }
        _ => 0,
    };
    ensure!(expected > 0, Metadata, "this `{op}` takes no branch weights");
    if name == Some(b"unknown") {
        return check_unknown(nodes, rest);
    }
    ensure!(
        weights.len() == expected,
        Metadata,
        "this `{op}` needs {}, but its `!prof` has {}",
        phiddle_text::count(expected, "weight"),
        weights.len();
        "There is one weight for each successor."
    );
    ensure!(weights.iter().all(|&weight| nodes.int(weight).is_some()), Metadata, "a branch weight is an integer");
    Ok(())
}

/// Checks what follows `!"VP"`: a kind, a total, and then values with their counts.
fn check_value_profile(nodes: Nodes<'_>, op: Opcode, operands: &[Md]) -> RuleResult {
    const VTABLE_KIND: u64 = 2;
    let kind = nodes.int(operands[0]).filter(|&kind| kind <= VTABLE_KIND);
    ensure!(
        kind.is_some() && operands.len() >= 4 && operands.len().is_multiple_of(2),
        Metadata,
        "a value profile is a kind from 0 to 2, a total, and pairs of a value and a count"
    );
    ensure!(
        op.is_call() || kind == Some(VTABLE_KIND),
        Metadata,
        "a profile of call targets or sizes belongs on a call"
    );
    let mut seen = FxHashSet::default();
    let are_distinct =
        operands.iter().skip(2).step_by(2).all(|&value| nodes.int(value).is_some_and(|value| seen.insert(value)));
    ensure!(
        are_distinct || nodes.0.dialect.accepts(Feature::UncheckedMetadata),
        Metadata,
        "the values in a value profile are distinct integers"
    );
    Ok(())
}

/// Checks a tuple that starts with the name of a loop hint, wherever it stands.
pub(super) fn check_loop_hint(nodes: Nodes<'_>, node: MdId) -> RuleResult {
    let mut elements = nodes.0.metadata.elements(node);
    if elements.next().and_then(|first| nodes.string(first)) == Some(b"llvm.loop.estimated_trip_count") {
        let bits = elements
            .next()
            .filter(|&count| nodes.int(count).is_some())
            .and_then(|count| nodes.0.types.int_bits(nodes.ty(count)?));
        ensure!(
            bits.is_some_and(|bits| bits <= 32) && elements.len() == 0,
            Metadata,
            "an estimated trip count is one integer of at most 32 bits"
        );
    }
    Ok(())
}
