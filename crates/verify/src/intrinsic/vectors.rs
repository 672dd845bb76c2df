//! The rules for vector, matrix, predicated and constrained intrinsics.

use phiddle_ir::{AttrKind, AttrValue, Feature, FloatPredicate, IntPredicate, Opcode, TypeId};
use phiddle_text::typing::{RuleResult, converts};

use super::rules::IntrinsicCall;

impl IntrinsicCall<'_> {
    /// The intrinsics that mirror an instruction, with strings for what that would have as keywords.
    pub(super) fn predicated(&self) -> RuleResult {
        let (ctx, operation) = (self.scope.ctx, self.name.rsplit('.').next().unwrap_or(""));
        if let Some(cast) = Opcode::from_name(operation.as_bytes()).filter(|op| op.is_cast()) {
            self.needs(converts(ctx, cast, self.ty(0), self.result()), &format!("types that suit `{cast}`"))?;
        }
        let is_rounding_to_int = matches!(operation, "lrint" | "llrint" | "lround" | "llround");
        let lanes = [self.ty(0), self.result()].map(|ty| ctx.types.lanes(ty));
        self.needs(
            !is_rounding_to_int || lanes[0] == lanes[1] && (lanes[0].is_none() || self.name.starts_with("vp.")),
            "a scalar operand and result, or in `vp` as many lanes in both",
        )?;
        let mut strings = (0..self.call.args.len()).filter(|&index| self.ty(index) == TypeId::METADATA);
        if operation.contains("cmp") {
            let predicate = strings.next().and_then(|index| self.string(index)).unwrap_or("").as_bytes();
            let is_float = FloatPredicate::from_name(predicate)
                .is_some_and(|p| !matches!(p, FloatPredicate::True | FloatPredicate::False));
            self.needs(
                if operation == "icmp" { IntPredicate::from_name(predicate).is_some() } else { is_float },
                "a predicate such as `!\"ult\"`",
            )?;
        }
        if let Some(last) = strings.next_back() {
            let is_behaviour =
                matches!(self.string(last), Some("fpexcept.ignore" | "fpexcept.maytrap" | "fpexcept.strict"));
            self.needs(is_behaviour, "an exception behaviour such as `!\"fpexcept.strict\"`")?;
        }
        self.needs(strings.all(|index| self.rounding(index).is_some()), "a rounding mode such as `!\"round.dynamic\"`")
    }

    pub(super) fn vector(&self) -> RuleResult {
        let (types, result) = (&self.scope.ctx.types, self.result());
        match self.name {
            "vector.insert" | "vector.extract" => {
                let (part, index) =
                    if self.name == "vector.insert" { (self.ty(1), self.number(2)) } else { (result, self.number(1)) };
                let (whole, is_scalable) = (self.ty(0), |ty| types.traits(ty).is_scalable);
                self.needs(types.scalar(part) == types.scalar(whole), "vectors with one element type")?;
                self.needs(index % self.len(part) == 0, "an index that is a multiple of the subvector's length")?;
                self.needs(
                    is_scalable(part) != is_scalable(whole) || index.saturating_add(self.len(part)) <= self.len(whole),
                    "the subvector to lie within the vector",
                )
            }
            "get.active.lane.mask" => {
                self.needs(types.scalar(result) == TypeId::I1, "a result that is a vector of `i1`")
            }
            "stepvector" => {
                self.needs(types.int_bits(types.scalar(result)) >= Some(8), "a vector of integers of at least 8 bits")
            }
            "experimental.get.vector.length" => {
                self.needs(self.scope.ctx.as_int(self.call.args[1]) > Some(0), "a positive vectorization factor")
            }
            "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => self.needs(
                self.len(self.ty(1)).is_multiple_of(self.len(result)),
                "an input whose length is a multiple of the result's",
            ),
            "experimental.vector.match" => {
                let (haystack, needles) = (self.ty(0), self.ty(1));
                let is_int_vector =
                    types.is_int(types.scalar(haystack)) && types.scalar(haystack) == types.scalar(needles);
                self.needs(
                    is_int_vector && !types.traits(needles).is_scalable,
                    "two vectors of one integer type, the second of a fixed length",
                )
            }
            "vector.splice" | "vector.splice.left" | "vector.splice.right" | "experimental.vp.splice" => {
                let scale = match self.scope.module.function_attr(
                    self.scope.ctx,
                    self.scope.function.attrs.function,
                    AttrKind::VScaleRange,
                ) {
                    Some(AttrValue::Args(bounds, _)) if types.traits(result).is_scalable => bounds >> 32,
                    _ => 1,
                };
                let offset = self.scope.ctx.as_int(self.call.args[2]).unwrap_or(0);
                let reach = offset.unsigned_abs()
                    + u64::from(self.name.ends_with("left") || self.name.ends_with("splice") && offset >= 0);
                let is_unchecked = || {
                    self.name.starts_with("vector.") && self.scope.ctx.dialect.accepts(Feature::SpliceOffsetOutOfRange)
                };
                self.needs(reach <= self.len(result) * scale || is_unchecked(), "an offset inside the vector")
            }
            name if name.starts_with("vector.reduce.") => {
                let element = types.scalar(self.ty(self.call.args.len() - 1));
                self.needs(
                    if name.starts_with("vector.reduce.f") { types.is_float(element) } else { types.is_int(element) },
                    "a different element type",
                )
            }
            _ => Ok(()),
        }
    }

    pub(super) fn matrix(&self) -> RuleResult {
        let (types, last) = (&self.scope.ctx.types, self.call.args.len() - 1);
        let has_shape = |ty, rows, columns| self.number(rows).checked_mul(self.number(columns)) == Some(self.len(ty));
        let whole = if self.result() == TypeId::VOID { self.ty(0) } else { self.result() };
        self.needs(types.scalar_bits(types.scalar(whole)).is_some(), "integers or floating-point numbers")?;
        let fits = match self.name {
            "matrix.multiply" => {
                self.needs(
                    (0..2).all(|index| types.scalar(self.ty(index)) == types.scalar(whole)),
                    "matrices with one element type",
                )?;
                has_shape(self.ty(0), 2, 3) && has_shape(self.ty(1), 3, 4) && has_shape(whole, 2, 4)
            }
            _ => has_shape(whole, last - 1, last),
        };
        self.needs(fits, "vectors as long as its rows times its columns")?;
        self.needs(
            !self.name.contains("major") || types.int_bits(self.ty(last - 3)) <= Some(64),
            "a stride of at most 64 bits",
        )?;
        self.needs(
            !self.name.contains("major") || self.number(last - 3) >= self.number(last - 1),
            "a stride of at least its number of rows",
        )
    }
}
