//! What can be done with a type, which depends on all that it contains.

use cranelift_entity::EntityRef;

use crate::{Context, Feature, NamedTypeId, Span, Type, TypeId, Types};

/// The properties of a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    /// It has no size, so memory cannot hold it.
    pub is_unsized: bool,
    /// Its size is a multiple of `vscale`.
    pub is_scalable: bool,
    /// Some part of it could not be read, or is a named type with no definition so far.
    pub is_incomplete: bool,
    /// It holds a target type that no global may have.
    pub not_global: bool,
    /// It holds a target type that no `alloca` may have.
    pub not_local: bool,
    /// It is a target type with no `zeroinitializer`.
    pub no_zero: bool,
    /// It is `token`, or a target type that has the same restrictions.
    pub is_token_like: bool,
    /// It holds a target type that needs [`Feature::RecentTargetType`] to have these traits.
    pub is_recent: bool,
}

impl Traits {
    /// The traits of `target("name")` (LangRef, "Target Extension Type", and each target's guide).
    pub fn of_target(name: &[u8]) -> Traits {
        let plain = Traits::default();
        match name {
            b"spirv.Image" | b"spirv.SignedImage" | b"spirv.Type" => Traits { no_zero: true, ..plain },
            b"spirv.IntegralConstant" | b"spirv.Literal" => Traits::of_target(b""),
            b"aarch64.svcount" | b"riscv.vector.tuple" => Traits { is_scalable: true, not_global: true, ..plain },
            b"amdgcn.named.barrier" | b"dx.Padding" | b"spirv.Padding" => {
                Traits { not_local: true, no_zero: true, ..plain }
            }
            b"wasm.externref" | b"wasm.funcref" => Traits { is_recent: true, ..plain },
            b"amdgpu.stridemark" => Traits { is_recent: true, is_token_like: true, ..Traits::of_target(b"") },
            _ if name.starts_with(b"spirv.") => plain,
            _ if name.starts_with(b"dx.") => Traits { no_zero: true, is_token_like: true, ..plain },
            _ => Traits { is_unsized: true, not_global: true, not_local: true, no_zero: true, ..plain },
        }
    }
}

impl Context {
    /// The traits of a type in the context's LLVM version.
    #[inline]
    pub fn get_traits(&self, ty: TypeId) -> Traits {
        let traits = self.types.traits(ty);
        if traits.is_recent && !self.dialect.accepts(Feature::RecentTargetType) {
            Traits::of_target(b"")
        } else {
            traits
        }
    }
}

impl Types {
    /// Defines a named type at `span`; without a body, as opaque.
    pub fn define(&mut self, id: NamedTypeId, body: Option<TypeId>, span: Span) {
        (self.named[id].body, self.named[id].span) = (body, span);
        self.traits.get_mut().clear();
    }

    /// The properties of a type, as the named types stand now.
    #[inline]
    pub fn traits(&self, ty: TypeId) -> Traits {
        match self[ty] {
            Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_) => Traits::default(),
            _ => self.fold(ty, &mut self.traits.borrow_mut(), |ty, known| self.combine(ty, known)),
        }
    }

    fn combine(&self, ty: TypeId, known: &[Option<Traits>]) -> Traits {
        let mut traits = Traits::default();
        for inner in self.contained(ty) {
            let inner = known[inner.index()].unwrap_or(Traits { is_incomplete: true, ..Traits::default() });
            traits.is_unsized |= inner.is_unsized;
            traits.is_scalable |= inner.is_scalable;
            traits.is_incomplete |= inner.is_incomplete;
            traits.not_global |= inner.not_global;
            traits.not_local |= inner.not_local;
            traits.is_recent |= inner.is_recent;
        }
        match self[ty] {
            Type::Unknown => traits.is_incomplete = true,
            Type::Token => (traits.is_unsized, traits.is_token_like) = (true, true),
            Type::Void | Type::Label | Type::Metadata | Type::Function(_) => traits.is_unsized = true,
            Type::Vector { scalable, .. } => traits.is_scalable = scalable,
            Type::Target { traits: own, .. } => traits = own,
            Type::Named(id) if self.named[id].span.is_empty() => traits.is_incomplete = true,
            Type::Named(id) if self.named[id].body.is_none() => traits.is_unsized = true,
            Type::Named(_) | Type::Struct { .. } if traits.is_scalable => {
                let fields = self.contained(ty);
                traits.is_unsized |= self.lanes(fields[0]).is_none() || fields.iter().any(|&field| field != fields[0]);
            }
            _ => {}
        }
        traits
    }
}
