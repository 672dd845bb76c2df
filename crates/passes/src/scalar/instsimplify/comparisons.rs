//! The comparisons whose answer is known.

use phiddle_ir::{AttrKind, Detail, Flags, InstId, IntPredicate, Linkage, Opcode, Value, ValueKind};

use super::{Found, Peephole, equals, is};

/// The outcomes of comparing two numbers, as a set.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;

/// The answer, if it is the same for all the outcomes that are possible.
fn decided(predicate: IntPredicate, possible: u8, law: &'static str) -> Found {
    let accepted = predicate.outcomes() & possible;
    (accepted == 0 || accepted == possible).then(|| equals(-i64::from(accepted != 0), law))?
}

impl Peephole<'_> {
    pub(super) fn comparison(&self, inst: InstId, mut predicate: IntPredicate) -> Found {
        let (mut a, mut b) = (self.operand(inst, 0), self.operand(inst, 1));
        if a == b {
            return decided(predicate, EQUAL, "it compares a value with itself");
        }
        if self.int(a).is_some() {
            (a, b, predicate) = (b, a, predicate.swapped());
        }
        self.of_bit(predicate, a, b)
            .or_else(|| self.by_bounds(predicate, a, b))
            .or_else(|| self.with_null(predicate, a, b))
            .or_else(|| self.by_branch(inst, predicate, a, b))
    }

    /// C widens a condition to `int`, and then tests that against 0 again.
    fn of_bit(&self, predicate: IntPredicate, a: Value, b: Value) -> Found {
        let widened = |op, one| Some((self.made_by(a, op, Flags::NONE)?[0], one));
        let (bit, one) = widened(Opcode::ZExt, 1).or(widened(Opcode::SExt, -1)).unwrap_or((a, -1));
        let asks_for_it =
            (predicate, self.int(b)?) == (IntPredicate::Ne, 0) || (predicate, self.int(b)?) == (IntPredicate::Eq, one);
        (asks_for_it && self.scope.get_lane_width(bit) == Some(1))
            .then(|| is(bit, "it asks whether that bit is set"))?
    }

    fn by_bounds(&self, predicate: IntPredicate, a: Value, b: Value) -> Found {
        self.int(b)?;
        let ([a_least, a_most], [b_least, b_most]) = self
            .known_bits()
            .compute_bounds(a, predicate.is_signed())
            .zip(self.known_bits().compute_bounds(b, predicate.is_signed()))?;
        let may_be_equal = a_least <= b_most
            && b_least <= a_most
            && !self.known_bits().compute(a)?.differs_from(self.known_bits().compute(b)?);
        let possible = [(a_least < b_most, LESS), (may_be_equal, EQUAL), (a_most > b_least, GREATER)];
        let possible = possible.iter().filter(|outcome| outcome.0).map(|outcome| outcome.1).sum();
        decided(predicate, possible, "it holds for every value that the operand can have, or for none")
    }

    fn with_null(&self, predicate: IntPredicate, a: Value, b: Value) -> Found {
        let scope = self.scope;
        if scope.type_of(a) != phiddle_ir::TypeId::PTR || self.int(b) != Some(0) || predicate.is_signed() {
            return None;
        }
        let base = self.made_by(a, Opcode::GetElementPtr, Flags::INBOUNDS).map_or(a, |operands| operands[0]);
        let law = match base.kind() {
            ValueKind::Inst(inst) if scope.body[inst].op == Opcode::Alloca => "an address on the stack is never null",
            ValueKind::Param(index) if scope.param_attr(index, AttrKind::NonNull).is_some() => {
                "the parameter is `nonnull`"
            }
            _ => {
                let global = scope.module.global(scope.ctx.as_global(base)?)?;
                let is_object = global.variable().is_some() || global.function().is_some();
                let attachments = scope.ctx.metadata.attachments(global.attachments);
                let is_absolute = attachments.iter().any(|it| &scope.ctx.symbols[it.kind] == b"absolute_symbol");
                (is_object && !is_absolute && global.linkage != Linkage::ExternWeak)
                    .then_some("the address of a global is never null")?
            }
        };
        scope.function_attr(AttrKind::NullPointerIsValid).is_none().then(|| decided(predicate, GREATER, law))?
    }

    /// The only way into the block may be a branch on a comparison of the same values.
    fn by_branch(&self, inst: InstId, predicate: IntPredicate, a: Value, b: Value) -> Found {
        let (body, block) = (self.scope.body, self.scope.body[inst].block);
        let &[pred] = self.cfg.preds(block) else { return None };
        let (condition, yes, _) = body.two_way(body.terminator(pred)?)?;
        let test = self.editor.resolve(condition).as_inst()?;
        let Detail::ICmp(tested) = body[test].detail else { return None };
        let known = if yes == block { tested } else { tested.negated() };
        let known = match [self.operand(test, 0), self.operand(test, 1)] {
            operands if operands == [a, b] => known,
            operands if operands == [b, a] => known.swapped(),
            _ => return None,
        };
        let is_equality = |it: IntPredicate| it <= IntPredicate::Ne;
        let agree = is_equality(known) || is_equality(predicate) || known.is_signed() == predicate.is_signed();
        agree.then(|| decided(predicate, known.outcomes(), "the branch into this block has settled it"))?
    }
}
