//! The types that the ABI allows in values, in memory and in signatures.

use phiddle_ir::{Context, FloatKind, Type, TypeId};

use super::{BrokenRule, Pnacl, RuleResult, Subject, rule};

pub(super) const ONE_ADDRESS_SPACE: BrokenRule = rule("allows no address space {}", "A program has one flat memory");

/// Whether it is a vector that fills 128 bits, or one with a truth value for each lane of such a vector.
pub(crate) fn is_legal_vector(ctx: &Context, ty: TypeId) -> bool {
    let Type::Vector { len, scalable: false, element } = ctx.types[ty] else { return false };
    matches!((len, element), (16, TypeId::I8) | (8, TypeId::I16) | (4, TypeId::I32) | (4 | 8 | 16, TypeId::I1))
        || (len, element) == (4, FloatKind::Float.ty())
}

impl Pnacl<'_> {
    /// Judges the type of a value that is no normalised pointer.
    pub(super) fn value_type(&self, ty: TypeId) -> RuleResult {
        let (why, pass) = match self.ctx.types[ty] {
            Type::Void | Type::Int(1 | 8 | 16 | 32 | 64) | Type::Float(FloatKind::Float | FloatKind::Double) => {
                return Ok(());
            }
            Type::Vector { .. } if is_legal_vector(self.ctx, ty) => return Ok(()),
            Type::Vector { element, scalable, .. } => {
                let has_pass = !scalable && self.value_type(element).err().is_none_or(|rule| rule.pass.is_some());
                ("Vectors are those that fill 128 bits on every processor", has_pass.then_some("expand-vectors"))
            }
            Type::Int(_) => ("Integers have the widths that every processor has", Some("promote-integers")),
            Type::Float(_) => ("Only `float` and `double` are the same on every processor", None),
            Type::Ptr(0) => {
                ("An address is an `i32`, and becomes a pointer only where it is used", Some("replace-ptrs-with-ints"))
            }
            Type::Ptr(space) => return Err(ONE_ADDRESS_SPACE.of(Subject::Number(space.into()))),
            Type::Array { .. } | Type::Struct { .. } | Type::Named(_) => {
                ("Without aggregates, no program depends on how a target lays them out", Some("expand-struct-regs"))
            }
            _ => ("Values are numbers and vectors of numbers", None),
        };
        Err(rule("allows no value of type `{}`", why).of(Subject::Type(ty)).by(pass))
    }

    /// Judges the type that a `load` or `store` accesses.
    pub(super) fn accessed_type(&self, ty: TypeId) -> RuleResult {
        self.value_type(ty)?;
        let packed = rule("allows no `{}` in memory", "Memory is accessed in whole bytes");
        packed.of(Subject::Type(ty)).by("expand-vectors").unless(self.ctx.types.scalar(ty) != TypeId::I1)
    }

    /// Judges the type of a function that is no intrinsic, or of a call of one.
    pub(super) fn signature(&self, ty: TypeId) -> RuleResult {
        let Some(signature) = self.ctx.types.signature(ty) else { return Ok(()) };
        let varargs = rule("allows no variable arguments", "Each processor passes them in its own way");
        varargs.by("expand-varargs").unless(!signature.variadic)?;
        for &part in self.ctx.types.lists[signature.params].iter().chain([&signature.result]) {
            let (message, subject) = ("allows no `{}` in a signature", Subject::Type(part));
            self.value_type(part).map_err(|rule| BrokenRule { message, subject, ..rule })?;
            let narrow = rule(message, "Processors disagree on who extends a narrow argument or result").of(subject);
            narrow.by("expand-small-arguments").unless(self.ctx.types.int_bits(part).is_none_or(|bits| bits >= 32))?;
        }
        Ok(())
    }
}
