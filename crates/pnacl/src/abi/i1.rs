//! The one-bit rules of Portable Native Client's ABI: a function keeps them exactly when `promote-i1` leaves it alone.

use phiddle_ir::{Body, Context, GlobalId, InstId};
use phiddle_passes::{Promotion, get_promotion};
use phiddle_text::Code;

use super::{BrokenRule, Violation, ViolationSite, rule};

/// The one-bit rule that an instruction breaks, if any.
pub(super) fn broken_rule(ctx: &Context, body: &Body, inst: InstId) -> Option<BrokenRule> {
    let (why, effect) = match get_promotion(ctx, body, inst)? {
        Promotion::Load => ("Memory is accessed in whole bytes", "loads an `i8` and truncates it"),
        Promotion::Store => ("Memory is accessed in whole bytes", "zero-extends the bit and stores an `i8`"),
        Promotion::Arithmetic => ("Only `and`, `or` and `xor` cannot overflow one bit", "computes this on `i8`"),
        Promotion::Compare(_) => ("Read as signed, `true` is -1, which is easily got wrong", "compares `i8` values"),
        Promotion::Switch => ("A `switch` needs at least a byte", "makes this a `br`"),
    };
    Some(BrokenRule { effect, ..rule("allows no `{}` on `i1`", why).word(body[inst].op.name()).by("promote-i1") })
}

/// A violation for each instruction that `promote-i1` would rewrite.
pub fn i1_violations(ctx: &Context, function: GlobalId, body: &Body) -> Vec<Violation> {
    let violation = |inst| {
        Some(Violation {
            place: ViolationSite::Inst(function, inst),
            code: Code::AbiI1,
            rule: broken_rule(ctx, body, inst)?,
        })
    };
    body.inst_ids().filter_map(violation).collect()
}
