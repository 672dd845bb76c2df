//! A value as lanes: one for each number or pointer in it.

use phiddle_ir::{Context, Type, TypeId};

use crate::terms::{FALSE, TRUE, Term, Terms};

const MAX_LANES: usize = 256;

/// A number or a pointer. A pointer's bits are the number of its object, above its offset in that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lane {
    pub bits: Term,
    pub poison: Term,
    /// That it is wholly `undef`, whatever `bits` is. Other sets of values are in the samples of `bits`.
    pub undef: Term,
}

impl Lane {
    pub(super) fn plain(bits: Term) -> Lane {
        Lane { bits, poison: FALSE, undef: FALSE }
    }

    pub fn make_undef(t: &Terms, width: u32) -> Lane {
        Lane { bits: t.int(width, 0), poison: FALSE, undef: TRUE }
    }

    pub(super) fn choose(t: &Terms, condition: Term, yes: Lane, no: Lane) -> Lane {
        let pick = |yes, no| t.choose(condition, yes, no);
        Lane { bits: pick(yes.bits, no.bits), poison: pick(yes.poison, no.poison), undef: pick(yes.undef, no.undef) }
    }

    pub(super) fn poisoned(self, t: &Terms, when: Term) -> Lane {
        Lane { poison: t.or(self.poison, when), ..self }
    }

    /// Whether `target` may stand for this.
    pub fn allows(self, t: &Terms, target: Lane) -> Term {
        if self == target {
            return TRUE;
        }
        let is_same = t.and(t.not(target.undef), t.equal(self.bits, target.bits));
        t.or(self.poison, t.and(t.not(target.poison), t.or(self.undef, is_same)))
    }
}

/// `yes` if the condition holds, or if there is no other.
pub(super) fn merge(t: &Terms, condition: Term, yes: Vec<Lane>, no: Vec<Lane>) -> Vec<Lane> {
    if no.is_empty() {
        yes
    } else {
        yes.into_iter().zip(no).map(|(yes, no)| Lane::choose(t, condition, yes, no)).collect()
    }
}

/// The type of each lane, unless there are too many or their number is not fixed.
pub(crate) fn lane_types(ctx: &Context, ty: TypeId) -> Option<Vec<TypeId>> {
    let (mut lanes, mut pending, mut fuel) = (Vec::new(), vec![ty], 4 * MAX_LANES);
    while let Some(ty) = pending.pop() {
        let (count, parts) = match ctx.types[ty] {
            Type::Int(_) | Type::Float(_) | Type::Ptr(_) => (0, std::slice::from_ref(lanes.push_mut(ty))),
            Type::Void | Type::Label => (0, &[][..]),
            Type::Array { len, .. } => (usize::try_from(len).ok()?, ctx.types.contained(ty)),
            Type::Vector { len, scalable: false, .. } => (len as usize, ctx.types.contained(ty)),
            Type::Struct { .. } | Type::Named(_) => (1, ctx.types.fields(ty)?.0),
            _ => return None,
        };
        fuel = fuel.checked_sub(count.checked_mul(parts.len())?)?;
        pending.extend(parts.iter().rev().cycle().take(count * parts.len()));
    }
    (lanes.len() <= MAX_LANES).then_some(lanes)
}
