//! The identities of phis, selects, casts, addresses and aggregates.

use phiddle_ir::{AttrKind, ConstKind, Detail, Flags, FloatPredicate, InstId, IntPredicate, Opcode, Value, ValueKind};

use super::{Answer, Found, Peephole, equals, is};

/// How many `insertvalue`s an `extractvalue` looks through.
const MAX_INSERTIONS: usize = 64;

impl Peephole<'_> {
    pub(super) fn other(&self, id: InstId) -> Found {
        let inst = &self.scope.body[id];
        let first = self.operands(id).next()?;
        let has_its_type = |value| self.scope.type_of(value) == inst.ty;
        let inner =
            |op| self.made_by(first, op, Flags::NONE).map(|operands| operands[0]).filter(|&it| has_its_type(it));
        match (inst.op, inst.detail) {
            (Opcode::Phi, _) => self.phi(id),
            (Opcode::Select, _) => self.select(first, self.operand(id, 1), self.operand(id, 2)),
            (Opcode::Trunc, _) => is(inner(Opcode::ZExt).or(inner(Opcode::SExt))?, "it cuts off just what was added"),
            (Opcode::BitCast, _) if has_its_type(first) => is(first, "it casts to the same type"),
            (Opcode::FNeg, _) => is(inner(Opcode::FNeg)?, "`-(-x) = x`"),
            (Opcode::Freeze, _) if self.is_defined(first) => is(first, "that is never `undef` or poison"),
            (Opcode::GetElementPtr, _)
                if has_its_type(first) && self.operands(id).skip(1).all(|it| self.int(it) == Some(0)) =>
            {
                is(first, "every index is 0")
            }
            (Opcode::ExtractValue, Detail::Indices(path)) => self.member(first, &self.scope.ctx.ints[path]),
            (_, Detail::FCmp(FloatPredicate::True)) => equals(-1, "`fcmp true` always holds"),
            (_, Detail::FCmp(FloatPredicate::False)) => equals(0, "`fcmp false` never holds"),
            _ => None,
        }
    }

    /// Whether a value is sure to be neither `undef` nor poison.
    fn is_defined(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Inst(inst) => matches!(self.scope.body[inst].op, Opcode::Freeze | Opcode::Alloca),
            ValueKind::Param(index) => self.scope.param_attr(index, AttrKind::NoUndef).is_some(),
            _ => self.kind(value).is_some_and(ConstKind::is_plain),
        }
    }

    /// Whether `other` may stand for `value`: anything may for poison, and anything but poison for `undef`.
    fn gives_way(&self, value: Value, other: Value) -> bool {
        match self.kind(value) {
            Some(ConstKind::Poison) => true,
            Some(ConstKind::Undef) => self.is_defined(other),
            _ => false,
        }
    }

    fn phi(&self, phi: InstId) -> Found {
        let body = self.scope.body;
        let values = || self.operands(phi).step_by(2).filter(|&value| value != phi.into());
        let is_unknown = |value| matches!(self.kind(value), Some(ConstKind::Undef | ConstKind::Poison));
        let Some(only) = values().find(|&value| !is_unknown(value)) else {
            let undef = values().find(|&value| self.kind(value) == Some(ConstKind::Undef));
            return Some((undef.map_or(Answer::Poison, Answer::Is), "no edge brings a defined value"));
        };
        // Another phi of this block would be a round ahead, and an `invoke` has no result on its other edge.
        let is_available = only.as_inst().is_none_or(|it| {
            let (from, to) = (body[it].block, body[phi].block);
            match body[it].op.is_terminator() {
                true => body.successors(from).next().is_some_and(|next| self.dominators.edge_dominates(from, next, to)),
                false => from != to && self.dominators.dominates(from, to),
            }
        });
        let agree = values().all(|value| value == only || self.gives_way(value, only));
        (agree && is_available).then(|| is(only, "no edge brings any other value"))?
    }

    fn select(&self, condition: Value, yes: Value, no: Value) -> Found {
        let tests_them = |predicate| {
            let is_it = condition.as_inst().is_some_and(|it| self.scope.body[it].detail == Detail::ICmp(predicate));
            // Equal pointers may still differ in what they are allowed to access.
            is_it
                && self.scope.get_lane_width(yes).is_some()
                && self.beside(condition, Opcode::ICmp, Flags::NONE, yes) == Some(no)
        };
        let is_a_bit = self.scope.type_of(condition) == self.scope.type_of(yes);
        match self.int(condition) {
            Some(0) => is(no, "the condition is false"),
            Some(_) => is(yes, "the condition is true"),
            _ if yes == no => is(yes, "both sides are the same"),
            _ if self.gives_way(no, yes) => is(yes, "the other side is undefined"),
            _ if self.gives_way(yes, no) => is(no, "the other side is undefined"),
            _ if is_a_bit
                && (yes == condition || self.int(yes) == Some(-1))
                && (no == condition || self.int(no) == Some(0)) =>
            {
                is(condition, "`c ? true : false = c`")
            }
            _ if tests_them(IntPredicate::Eq) => is(no, "`x == y ? x : y = y`"),
            _ if tests_them(IntPredicate::Ne) => is(yes, "`x != y ? x : y = x`"),
            _ => None,
        }
    }

    fn member(&self, mut aggregate: Value, path: &[u32]) -> Found {
        for _ in 0..MAX_INSERTIONS {
            let [before, inserted] = self.made_by(aggregate, Opcode::InsertValue, Flags::NONE)?;
            let Detail::Indices(written) = self.scope.body[aggregate.as_inst()?].detail else { return None };
            let written = &self.scope.ctx.ints[written];
            if written.iter().zip(path).all(|(a, b)| a == b) {
                return (written == path).then(|| is(inserted, "that is what was inserted there"))?;
            }
            aggregate = before;
        }
        None
    }
}
