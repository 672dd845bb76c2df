//! Addresses as a base and an offset in bytes (LangRef, "getelementptr").

use phiddle_ir::{ConstKind, Context, DataLayout, Detail, Flags, TypeId, Value};

use crate::FunctionView;

/// How many `getelementptr`s [`FunctionView::constant_offset`] looks through.
const MAX_DEPTH: usize = 16;

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// The offset of a struct's field.
    Field(u64),
    /// The index, read as signed, times this stride.
    Scaled(Value, u64),
}

/// The terms of a `getelementptr` over `source`, unless a stride depends on `vscale` or a field is picked by a vector.
pub fn gep_terms(ctx: &Context, layout: &DataLayout, source: TypeId, indices: &[Value]) -> Option<Vec<Term>> {
    let (types, mut inside) = (&ctx.types, source);
    let term = |(position, &index): (usize, &Value)| match types.fields(inside).filter(|_| position > 0) {
        Some((fields, _)) => {
            let field = ctx.as_unsigned(index)? as usize;
            let offset = *layout.offsets(types, inside)?.get(field)?;
            inside = fields[field];
            Some(Term::Field(offset))
        }
        None => {
            inside = if position > 0 { *types.contained(inside).first()? } else { inside };
            Some(Term::Scaled(index, layout.size(types, inside)?.stride()))
        }
    };
    if types.traits(source).is_scalable { None } else { indices.iter().enumerate().map(term).collect() }
}

/// A `getelementptr`, be it an instruction or a constant.
pub struct Gep {
    /// The type that it steps over.
    pub source: TypeId,
    /// Its flags.
    pub flags: Flags,
    /// The pointer that it starts from.
    pub base: Value,
    /// Its indices.
    pub indices: Vec<Value>,
}

impl FunctionView<'_> {
    /// The parts of a value that is a `getelementptr`.
    pub fn gep(&self, value: Value) -> Option<Gep> {
        if let Some(inst) = value.as_inst() {
            let Detail::Gep(source) = self.body[inst].detail else { return None };
            let (&base, indices) = self.body.operands(inst).split_first()?;
            return Some(Gep { source, flags: self.body[inst].flags, base, indices: indices.to_vec() });
        }
        let (constants, constant) = (&self.ctx.constants, value.as_const()?);
        let ConstKind::Gep { source, flags, .. } = constants[constant].kind else { return None };
        let indices = constants.gep_indices(constant).iter().map(|&it| it.into()).collect();
        Some(Gep { source, flags, base: constants.operands(constant)[0].into(), indices })
    }

    /// A pointer as another pointer plus a constant, which is too small to wrap.
    pub fn constant_offset(&self, mut pointer: Value) -> (Value, i64) {
        let (layout, mut offset) = (&self.module.info.data_layout, 0i64);
        let Some(space) = self.ctx.types.address_space(self.type_of(pointer)) else { return (pointer, 0) };
        let add = |sum: i64, term: &Term| match *term {
            Term::Field(bytes) => sum.checked_add_unsigned(bytes),
            Term::Scaled(index, stride) => {
                sum.checked_add(self.ctx.as_int(index)?.checked_mul(stride.try_into().ok()?)?)
            }
        };
        let limit = 1u64 << (layout.index_bits(space).clamp(2, 64) - 2);
        for _ in 0..MAX_DEPTH {
            let Some(gep) = self.gep(pointer) else { break };
            let terms = gep_terms(self.ctx, layout, gep.source, &gep.indices);
            match terms.and_then(|terms| terms.iter().try_fold(offset, add)) {
                Some(sum) if sum.unsigned_abs() < limit => (pointer, offset) = (gep.base, sum),
                _ => break,
            }
        }
        (pointer, offset)
    }
}
