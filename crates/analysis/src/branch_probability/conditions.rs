//! The clues in a branch's condition: what is compared, with what, and where it comes from.

use phiddle_ir::{
    BlockId, Body, Context, Detail, EntityRef, FloatPredicate, InstId, IntPredicate, Module, Opcode, Value, ValueKind,
};

use super::branch_weights::{comparison, holds, strip_negations};
use crate::{ContextFeature, FeatureSet, Loops, SuccessorFeature};

/// How many loads, casts and address computations deep two values are compared.
const MAX_DEPTH: u32 = 4;

/// Whether a callee is a function that the module only declares.
pub(crate) fn is_library(ctx: &Context, module: &Module, callee: Value) -> bool {
    ctx.as_global(callee).and_then(|id| module.global(id)?.function()).is_some_and(|it| it.body.is_none())
}

/// A value without the cast that widened or narrowed it.
pub(crate) fn uncast(body: &Body, value: Value) -> Value {
    let cast = value.as_inst().filter(|&inst| body[inst].op.is_cast());
    cast.and_then(|cast| body.operands(cast).first().copied()).unwrap_or(value)
}

/// The operands of a value, if an instruction with one of these opcodes makes it.
fn made_by<'a>(body: &'a Body, value: Value, ops: &[Opcode]) -> Option<&'a [Value]> {
    value.as_inst().filter(|&inst| ops.contains(&body[inst].op)).map(|inst| body.operands(inst))
}

/// The address that a value is loaded from.
pub(crate) fn address(body: &Body, value: Value) -> Option<Value> {
    made_by(body, value, &[Opcode::Load])?.first().copied()
}

/// A number for the global variable or the field at an address. Fields of different types may share one.
fn place(body: &Body, address: Value) -> Option<u32> {
    let offset = made_by(body, address, &[Opcode::GetElementPtr]).and_then(|operands| operands.last().copied());
    Some(offset.unwrap_or(address).as_const()?.index() as u32)
}

/// The places that a function stores to, sorted.
pub(crate) fn written_places(body: &Body) -> Vec<u32> {
    let stores = body.inst_ids().filter(|&inst| body[inst].op == Opcode::Store);
    let mut places: Vec<u32> = stores.filter_map(|store| place(body, *body.operands(store).get(1)?)).collect();
    places.sort_unstable();
    places
}

/// Whether two values are one, or are read from the same place: unoptimised code loads a variable at each mention.
pub(crate) fn is_same(body: &Body, a: Value, b: Value) -> bool {
    fn within(depth: u32, body: &Body, a: Value, b: Value) -> bool {
        let (Some(x), Some(y), true) = (a.as_inst(), b.as_inst(), a != b && depth > 0) else { return a == b };
        let (op, xs, ys) = (body[x].op, body.operands(x), body.operands(y));
        (op.is_cast() || matches!(op, Opcode::Load | Opcode::GetElementPtr))
            && (op, xs.len()) == (body[y].op, ys.len())
            && xs.len() <= 3
            && xs.iter().zip(ys).all(|(&a, &b)| within(depth - 1, body, a, b))
    }
    within(MAX_DEPTH, body, a, b)
}

/// The values that a condition tests, without their casts or constants.
pub(crate) fn tested(body: &Body, condition: Value) -> impl Iterator<Item = Value> + Clone {
    let operands = made_by(body, condition, &[Opcode::ICmp, Opcode::FCmp]).unwrap_or_default();
    operands.iter().map(|&value| uncast(body, value)).filter(|value| value.is_local())
}

/// Where a condition is tested.
pub(crate) struct Test<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub body: &'a Body,
    pub loops: &'a Loops,
    /// The places that the function stores to, sorted.
    pub written: &'a [u32],
    /// The header of the innermost loop around the branch.
    pub header: Option<BlockId>,
}

impl Test<'_> {
    /// The clues in a condition. If it combines two, they are those that both parts have.
    pub(crate) fn evidence(&self, condition: Value) -> FeatureSet {
        let (parts, is_both) = match made_by(self.body, condition, &[Opcode::And, Opcode::Or, Opcode::Select]) {
            Some(&[a, b, otherwise]) if self.ctx.as_int(otherwise) == Some(0) => ([a, b], true),
            Some(&[a, then, b]) if self.ctx.as_int(then) == Some(-1) => ([a, b], false),
            Some(&[a, b]) => ([a, b], made_by(self.body, condition, &[Opcode::And]).is_some()),
            _ => return self.simple_evidence(condition),
        };
        let [first, second] = parts.map(|part| match strip_negations(self.ctx, self.body, part) {
            (part, true) => self.simple_evidence(part).swapped(),
            (part, false) => self.simple_evidence(part),
        });
        let mut evidence = first.common(second);
        evidence.give(SuccessorFeature::Both, is_both);
        evidence.note(&[(ContextFeature::Compound, true)]);
        evidence
    }

    fn simple_evidence(&self, condition: Value) -> FeatureSet {
        let (ctx, body) = (self.ctx, self.body);
        let mut evidence = FeatureSet::default();
        let Some((predicate, left, right)) = self.relation(condition) else {
            if made_by(body, condition, &[Opcode::FCmp, Opcode::And, Opcode::Or, Opcode::Select]).is_none() {
                evidence.give(SuccessorFeature::True, true);
                self.note_source(&mut evidence, uncast(body, condition));
            }
            return evidence;
        };
        use IntPredicate::*;
        let (ty, is_constant) = (body.type_of(ctx, left), right.as_const().is_some());
        let (is_pointer, is_integer) = (ctx.types.is_ptr(ty), ctx.types.is_int(ty));
        let (left, right) = (uncast(body, left), uncast(body, right));
        let (is_order, bits) = (!matches!(predicate, Eq | Ne), ctx.types.int_bits(body.type_of(ctx, left)));
        match is_order {
            true => evidence.give(SuccessorFeature::Below, matches!(predicate, Slt | Sle | Ult | Ule)),
            false => evidence.give(SuccessorFeature::Equal, predicate == Eq),
        }
        if is_order && !is_constant {
            evidence.give(SuccessorFeature::Strict, matches!(predicate, Slt | Sgt | Ult | Ugt));
        }
        let entries = made_by(body, left, &[Opcode::Phi]).filter(|entries| entries.len() <= 16).unwrap_or_default();
        let outcomes = || entries.iter().filter_map(|&entry| holds(ctx, predicate, entry, right));
        if outcomes().any(|it| it) != outcomes().any(|it| !it) {
            evidence.give(SuccessorFeature::Preset, outcomes().any(|it| it));
        }
        let constant = ctx.as_int(right).or((is_pointer && is_constant && ctx.as_global(right).is_none()).then_some(0));
        // `x <= 4` is `x < 5`, so an order is known by the least value of its higher side.
        let bound = constant.map(|it| it.saturating_add(matches!(predicate, Sle | Sgt | Ule | Ugt).into()));
        let is_sign = predicate.is_signed() && bound == Some(0);
        let bound = bound.map(|it| if is_order && it == 1 { 0 } else { it }).filter(|_| !is_sign);
        let against = |ops| made_by(body, right, ops).is_some();
        let is_alike = [left, right].map(|it| address(body, it).map(|at| self.is_indexed(at)));
        evidence.note(&[
            (ContextFeature::Pointer, is_pointer),
            (ContextFeature::Integer, is_integer),
            (ContextFeature::Float, !is_pointer && !is_integer),
            (ContextFeature::Byte, bits == Some(8)),
            (ContextFeature::Word, bits == Some(32)),
            (ContextFeature::AgainstFixed, self.is_written(right) == Some(false)),
            (ContextFeature::Wide, bits == Some(64)),
            (ContextFeature::Signed, is_integer && predicate.is_signed()),
            (ContextFeature::Unsigned, is_integer && is_order && !predicate.is_signed()),
            (ContextFeature::Constant, is_constant),
            (ContextFeature::Variable, !is_constant),
            (ContextFeature::Sign, is_sign),
            (ContextFeature::Zero, bound == Some(0)),
            (ContextFeature::NonZero, bound.is_some_and(|it| it != 0)),
            (ContextFeature::Negative, matches!(bound, Some(..0))),
            (ContextFeature::Small, matches!(bound, Some(1..=8))),
            (ContextFeature::Moderate, matches!(bound, Some(9..=126))),
            (ContextFeature::Large, matches!(bound, Some(127..))),
            (ContextFeature::AgainstLoad, against(&[Opcode::Load])),
            (ContextFeature::AgainstSum, against(&[Opcode::Add, Opcode::Sub, Opcode::GetElementPtr])),
            (ContextFeature::AgainstArgument, matches!(right.kind(), ValueKind::Param(_))),
            (ContextFeature::Alike, is_alike[0].is_some() && is_alike[0] == is_alike[1]),
        ]);
        self.note_source(&mut evidence, left);
        evidence
    }

    /// A comparison of either kind, with the operand that changes more on the left.
    fn relation(&self, condition: Value) -> Option<(IntPredicate, Value, Value)> {
        use FloatPredicate::*;
        let inst = condition.as_inst()?;
        let predicate = match self.body[inst].detail {
            Detail::ICmp(predicate) => predicate,
            // A NaN is as rare as one exact value.
            Detail::FCmp(Oeq | Ueq | Uno) => IntPredicate::Eq,
            Detail::FCmp(Une | One | Ord) => IntPredicate::Ne,
            Detail::FCmp(Olt | Ult) => IntPredicate::Slt,
            Detail::FCmp(Ole | Ule) => IntPredicate::Sle,
            Detail::FCmp(Ogt | Ugt) => IntPredicate::Sgt,
            Detail::FCmp(Oge | Uge) => IntPredicate::Sge,
            _ => return None,
        };
        let &[left, right] = self.body.operands(inst) else { return None };
        let rank = |value: Value| {
            let value = uncast(self.body, value);
            (self.carrier(value).is_some(), self.is_written(self.before_step(value)) == Some(true), value.is_local())
        };
        Some(if rank(left) < rank(right) { (predicate.swapped(), right, left) } else { (predicate, left, right) })
    }

    fn note_source(&self, evidence: &mut FeatureSet, value: Value) {
        use Opcode::*;
        let (ctx, body) = (self.ctx, self.body);
        let is = |ops| made_by(body, value, ops).is_some();
        let (from, carrier) = (address(body, value), self.carrier(value));
        let call = value.as_inst().and_then(|inst| body.call(inst));
        let mask = made_by(body, value, &[And]).and_then(|operands| ctx.as_unsigned(*operands.last()?));
        let masked = made_by(body, value, &[And]).and_then(|it| it.first()).map_or(value, |&it| uncast(body, it));
        let is_outside = |header| value.as_inst().is_none_or(|inst| !self.loops.contains(header, body[inst].block));
        evidence.note(&[
            (ContextFeature::Fixed, self.is_written(masked) == Some(false)),
            (ContextFeature::Written, self.is_written(masked) == Some(true)),
            (ContextFeature::Loaded, from.is_some()),
            (ContextFeature::Element, from.is_some_and(|at| self.is_indexed(at))),
            (ContextFeature::Field, from.is_some_and(|at| at.is_local() && !self.is_indexed(at))),
            (ContextFeature::Global, from.is_some_and(|at| at.as_const().is_some())),
            (ContextFeature::Result, call.is_some()),
            (ContextFeature::LibraryResult, call.is_some_and(|call| is_library(ctx, self.module, call.callee))),
            (ContextFeature::Argument, matches!(value.kind(), ValueKind::Param(_))),
            (ContextFeature::Masked, is(&[And])),
            (ContextFeature::OneBit, mask.is_some_and(u64::is_power_of_two)),
            (ContextFeature::Sum, is(&[Add, Sub, GetElementPtr])),
            (ContextFeature::Scaled, is(&[Shl, LShr, AShr, Mul, UDiv, SDiv, URem, SRem])),
            (ContextFeature::Merged, is(&[Phi]) && carrier.is_none()),
            (ContextFeature::Carried, carrier.is_some()),
            (ContextFeature::Counter, carrier.is_some_and(|phi| self.counts(phi))),
            (ContextFeature::Invariant, self.header.is_some_and(is_outside)),
        ]);
    }

    /// If a value is loaded from a global variable or a field, whether the function also stores there.
    fn is_written(&self, value: Value) -> Option<bool> {
        Some(self.written.binary_search(&place(self.body, address(self.body, value)?)?).is_ok())
    }

    /// Whether an address has a variable index, or moves with a loop.
    fn is_indexed(&self, address: Value) -> bool {
        let indices = made_by(self.body, address, &[Opcode::GetElementPtr]).unwrap_or_default();
        indices.iter().skip(1).take(3).any(|index| index.is_local())
            || self.carrier(address).is_some_and(|it| self.counts(it))
    }

    /// The value that this one is a step from, or else itself.
    fn before_step(&self, value: Value) -> Value {
        let step = made_by(self.body, value, &[Opcode::Add, Opcode::Sub, Opcode::GetElementPtr]);
        step.and_then(|operands| operands.first().copied()).unwrap_or(value)
    }

    /// The phi of the loop's header that a value is, or is one step from.
    fn carrier(&self, value: Value) -> Option<InstId> {
        let inst = self.before_step(value).as_inst()?;
        (self.body[inst].op == Opcode::Phi && Some(self.body[inst].block) == self.header).then_some(inst)
    }

    /// Whether a phi of a loop with few latches takes a step from itself.
    fn counts(&self, phi: InstId) -> bool {
        let entries = self.body.incoming(phi);
        let steps = |&[value, _]: &[Value; 2]| value != phi.into() && self.before_step(value) == phi.into();
        entries.len() <= 4 && entries.iter().any(steps)
    }
}

/// CompCert's opcode heuristic, for signed comparisons alone.
pub(crate) fn compcert_outcome(ctx: &Context, body: &Body, condition: Value) -> Option<bool> {
    use IntPredicate::*;
    match comparison(body, condition) {
        Some((predicate @ (Slt | Sle | Sgt | Sge), _, right)) if ctx.as_int(right) == Some(0) => {
            Some(matches!(predicate, Sgt | Sge))
        }
        _ => float_outcome(body, condition),
    }
}

/// Floating-point numbers are seldom equal, and seldom NaN.
fn float_outcome(body: &Body, condition: Value) -> Option<bool> {
    use FloatPredicate::*;
    match body[condition.as_inst()?].detail {
        Detail::FCmp(Oeq | Ueq | Uno) => Some(false),
        Detail::FCmp(Une | One | Ord) => Some(true),
        _ => None,
    }
}
