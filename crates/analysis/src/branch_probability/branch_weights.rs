//! What the IR itself says of a branch's odds: `!prof` weights and `llvm.expect`.

use phiddle_ir::{
    Body, ConstKind, Context, Detail, InstId, IntPredicate, Md, MdId, MdKind, Opcode, Symbol, TypeId, Value,
};

/// The share that LLVM gives an expected edge: weights of 2000 and 1.
const EXPECTED: f64 = 2000.0 / 2001.0;

/// How many negations of a condition are seen through. Unreachable code can negate a value by itself.
const MAX_NEGATIONS: usize = 8;

/// The `branch_weights` node of an instruction, and the position of the first weight in it.
pub fn weight_fields(ctx: &Context, body: &Body, inst: InstId) -> Option<(MdId, usize)> {
    let node = ctx.metadata.attached(body[inst].attachments, Symbol::PROF)?;
    let elements = ctx.metadata.elements(node);
    let is_weights = ctx.metadata[node].kind == MdKind::Tuple
        && matches!(elements.clone().next()?, Md::String(tag) if ctx.symbols[tag] == *b"branch_weights");
    is_weights.then(|| (node, elements.take_while(|element| matches!(element, Md::String(_))).count()))
}

/// The weights of a terminator's edges, if there is one for each and not all are zero.
pub fn weights(ctx: &Context, body: &Body, inst: InstId, edges: usize) -> Option<Vec<f64>> {
    let (node, first) =
        weight_fields(ctx, body, inst).filter(|&(node, first)| ctx.metadata[node].fields.len() == first + edges)?;
    let weight = |element| match element {
        Md::Const(weight) => Some(ctx.as_unsigned(weight.into())? as f64),
        _ => None,
    };
    let weights: Vec<f64> = ctx.metadata.elements(node).skip(first).map(weight).collect::<Option<_>>()?;
    weights.iter().any(|&weight| weight > 0.0).then_some(weights)
}

/// `%x`, if `value` is `xor i1 %x, true` in either order.
pub fn negated_operand(ctx: &Context, body: &Body, value: Value) -> Option<Value> {
    let inst = value.as_inst().filter(|&inst| body[inst].op == Opcode::Xor && body[inst].ty == TypeId::I1)?;
    match *body.operands(inst) {
        [operand, ones] | [ones, operand] if ctx.as_int(ones) == Some(-1) => Some(operand),
        _ => None,
    }
}

/// A condition without its negations, and whether there was an odd number of them.
pub(crate) fn strip_negations(ctx: &Context, body: &Body, condition: Value) -> (Value, bool) {
    let strip = |&(value, is_negated): &(Value, bool)| Some((negated_operand(ctx, body, value)?, !is_negated));
    std::iter::successors(Some((condition, false)), strip).take(MAX_NEGATIONS).last().unwrap_or((condition, false))
}

/// The predicate and operands of an `icmp`, with a constant on the right if there is one.
pub(crate) fn comparison(body: &Body, value: Value) -> Option<(IntPredicate, Value, Value)> {
    let inst = value.as_inst()?;
    let (Detail::ICmp(predicate), &[left, right]) = (body[inst].detail, body.operands(inst)) else { return None };
    Some(if left.as_const().is_some() { (predicate.swapped(), right, left) } else { (predicate, left, right) })
}

/// The constant that `llvm.expect` says its result will be, and with what probability.
fn expectation(ctx: &Context, body: &Body, value: Value) -> Option<(Value, f64)> {
    let call = body.call(value.as_inst()?)?;
    ctx.intrinsic_name(call.callee).filter(|name| name.starts_with(b"expect.") || *name == b"expect")?;
    let probability = match call.args.get(2) {
        None => EXPECTED,
        Some(probability) => match ctx.constants[probability.as_const()?].kind {
            ConstKind::Float([bits, _]) => Some(f64::from_bits(bits)).filter(|p| (0.0..=1.0).contains(p))?,
            _ => return None,
        },
    };
    Some((*call.args.get(1)?, probability))
}

/// Whether two integer constants stand in this relation.
pub(crate) fn holds(ctx: &Context, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
    let (left, right) = (ctx.as_int(left)?, ctx.as_int(right)?);
    // Sign extension keeps the unsigned order too.
    let order = if predicate.is_signed() { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) };
    Some(predicate.accepts(order))
}

/// The probability that a condition holds, if it is the result of `llvm.expect` or compares that with a constant.
pub(crate) fn expected_condition(ctx: &Context, body: &Body, condition: Value) -> Option<f64> {
    let (condition, is_negated) = strip_negations(ctx, body, condition);
    let (outcome, probability) = match comparison(body, condition) {
        Some((predicate, left, right)) => {
            let (expected, probability) = expectation(ctx, body, left)?;
            (holds(ctx, predicate, expected, right)?, probability)
        }
        None => {
            let (expected, probability) = expectation(ctx, body, condition)?;
            (ctx.as_int(expected)? != 0, probability)
        }
    };
    Some(if outcome != is_negated { probability } else { 1.0 - probability })
}

/// The weights of the edges of a `switch` on the result of `llvm.expect`.
pub(crate) fn expected_case(ctx: &Context, body: &Body, switch: InstId) -> Option<Vec<f64>> {
    let (expected, probability) = expectation(ctx, body, *body.operands(switch).first()?)?;
    expected.as_const()?;
    let cases = body.cases(switch);
    let mut weights = vec![(1.0 - probability) / cases.len().max(1) as f64; cases.len() + 1];
    weights[cases.iter().position(|&[value, _]| value == expected).map_or(0, |case| case + 1)] = probability;
    Some(weights)
}
