//! How a value of each type is laid out, as scalars and in memory.
//!
//! A number takes one scalar for each 64 bits, lowest first. A value of a byte type takes one for each 8, so that each
//! byte has its own poison and provenance. A vector is its lanes in order, and an aggregate its members in order.

use std::rc::Rc;

use phiddle_ir::{Context, DataLayout, Type, TypeId};
use phiddle_text::Printer;

use crate::value::mask;
use crate::{EvalError, Origin, Scalar};

/// The most scalars and members that one value may have.
const MAX_PARTS: u64 = 1 << 16;
/// The most bits in a number. A division takes quadratic time, and cannot be interrupted.
const MAX_WIDTH: u32 = 1 << 16;

/// A number or a vector inside a value.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    /// Its distance in bytes from the start of the value in memory.
    pub offset: u64,
    /// How many lanes it has; 1 for a number.
    pub lanes: usize,
    /// The bits in each.
    pub width: u32,
    /// Whether its lanes have a byte type, in which poison does not spread from bit to bit.
    pub is_bytes: bool,
}

impl Leaf {
    /// The bits in each scalar of a lane but the last.
    pub fn get_limb_width(self) -> u32 {
        if self.is_bytes { 8 } else { 64 }
    }

    /// How many scalars each lane takes.
    pub fn limbs(self) -> usize {
        self.width.div_ceil(self.get_limb_width()) as usize
    }

    /// How many scalars it takes.
    pub fn scalars(self) -> usize {
        self.lanes * self.limbs()
    }

    /// The width of each of its scalars.
    pub fn widths(self) -> impl Iterator<Item = u32> {
        let step = self.get_limb_width();
        (0..self.lanes)
            .flat_map(move |_| (0..self.width).step_by(step as usize).map(move |done| (self.width - done).min(step)))
    }

    /// How many bytes it takes in memory.
    pub fn bytes(self) -> usize {
        (self.lanes * self.width as usize).div_ceil(8)
    }
}

/// The layout of one type.
#[derive(Debug, Default)]
pub struct TypeLayout {
    /// How many scalars a value takes.
    pub scalars: usize,
    /// How many bytes a store writes.
    pub bytes: u64,
    /// Its numbers and vectors, in order.
    pub leaves: Vec<Leaf>,
}

impl TypeLayout {
    /// Makes every bit of `value`, which has this shape, unknown.
    pub fn taint(&self, origin: Origin, value: &mut [Scalar]) {
        for (scalar, width) in value.iter_mut().zip(self.leaves.iter().flat_map(|leaf| leaf.widths())) {
            (scalar.unknown, scalar.origin) = (mask(width), origin);
        }
    }
}

/// The shapes of a module's types, worked out on demand.
#[derive(Clone)]
pub struct TypeLayouts {
    /// The module's data layout.
    pub layout: DataLayout,
    known: rustc_hash::FxHashMap<TypeId, Result<Rc<TypeLayout>, EvalError>>,
}

impl TypeLayouts {
    /// The shapes under this data layout.
    pub fn new(layout: DataLayout) -> Self {
        Self { layout, known: Default::default() }
    }

    fn unsupported(ctx: &Context, ty: TypeId) -> EvalError {
        EvalError::Unsupported(format!("values of the type `{}`", Printer::type_text(ctx, ty)))
    }

    #[cold]
    fn too_large(ctx: &Context, ty: TypeId, most: u64, unit: &str) -> EvalError {
        EvalError::Unsupported(format!("values of more than {most} {unit}, such as `{}`", Printer::type_text(ctx, ty)))
    }

    /// The bytes from one element of an array of this type to the next.
    pub fn stride(&self, ctx: &Context, ty: TypeId) -> Result<u64, EvalError> {
        let size = self.layout.size(&ctx.types, ty).filter(|_| !ctx.types.traits(ty).is_scalable);
        size.map(|size| size.stride()).ok_or_else(|| Self::unsupported(ctx, ty))
    }

    /// The type and the offset of a member of an array or a struct.
    pub fn member(&self, ctx: &Context, ty: TypeId, index: usize) -> Result<(TypeId, u64), EvalError> {
        let Some((fields, _)) = ctx.types.fields(ty) else {
            let element = *ctx.types.contained(ty).first().ok_or_else(|| Self::unsupported(ctx, ty))?;
            return Ok((element, self.stride(ctx, element)?.wrapping_mul(index as u64)));
        };
        let offsets = self.layout.offsets(&ctx.types, ty).unwrap_or_default();
        fields.get(index).copied().zip(offsets.get(index).copied()).ok_or_else(|| Self::unsupported(ctx, ty))
    }

    /// The lanes and the width of a number, a pointer or a vector.
    #[inline]
    pub fn leaf(&self, ctx: &Context, ty: TypeId) -> Result<Leaf, EvalError> {
        let (lanes, scalable) = ctx.types.lanes(ty).unwrap_or((1, false));
        let width = match ctx.types[ctx.types.scalar(ty)] {
            Type::Ptr(space) => Some(self.layout.pointer_bits(space)).filter(|&bits| bits <= 64),
            Type::Byte(bits) => Some(bits),
            _ => ctx.types.scalar_bits(ctx.types.scalar(ty)),
        };
        let is_bytes = matches!(ctx.types[ctx.types.scalar(ty)], Type::Byte(_));
        match width.filter(|_| !scalable).map(|width| Leaf { offset: 0, lanes: lanes as usize, width, is_bytes }) {
            None => Err(Self::unsupported(ctx, ty)),
            Some(leaf) if leaf.width > MAX_WIDTH => Err(Self::too_large(ctx, ty, MAX_WIDTH.into(), "bits in a number")),
            Some(leaf) if u64::from(lanes) * leaf.limbs() as u64 > MAX_PARTS => {
                Err(Self::too_large(ctx, ty, MAX_PARTS, "parts"))
            }
            Some(leaf) => Ok(leaf),
        }
    }

    /// The shape of a type. What has no bits, such as `void` or `metadata`, has an empty one.
    pub fn of(&mut self, ctx: &Context, ty: TypeId) -> Result<Rc<TypeLayout>, EvalError> {
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        let shape = self.work_out(ctx, ty).map(Rc::new);
        self.known.entry(ty).or_insert(shape).clone()
    }

    fn work_out(&self, ctx: &Context, ty: TypeId) -> Result<TypeLayout, EvalError> {
        let (mut shape, mut stack, mut parts) = (TypeLayout::default(), vec![(ty, 0)], 0);
        while let Some((part, offset)) = stack.pop() {
            let members = match ctx.types[part] {
                Type::Void | Type::Label | Type::Metadata | Type::Token => 0,
                Type::Array { element, .. } if self.stride(ctx, element)? == 0 => 0,
                Type::Array { len, .. } => len,
                Type::Struct { .. } | Type::Named(_) => ctx.types.contained(part).len() as u64,
                _ => {
                    let leaf = shape.leaves.push_mut(Leaf { offset, ..self.leaf(ctx, part)? });
                    shape.scalars += leaf.scalars();
                    0
                }
            };
            parts = members.saturating_add(parts);
            if parts.max(shape.scalars as u64) > MAX_PARTS {
                return Err(Self::too_large(ctx, ty, MAX_PARTS, "parts"));
            }
            for index in (0..members as usize).rev() {
                stack
                    .push(self.member(ctx, part, index).map(|(member, start)| (member, offset.saturating_add(start)))?);
            }
        }
        shape.bytes = self.layout.size(&ctx.types, ty).map_or(0, |size| size.stored());
        Ok(shape)
    }

    /// The scalars of the member that a path of `extractvalue` leads to.
    pub fn scalars_at(
        &mut self,
        ctx: &Context,
        mut ty: TypeId,
        path: &[u32],
    ) -> Result<std::ops::Range<usize>, EvalError> {
        let mut start = 0;
        for &index in path {
            match ctx.types.fields(ty) {
                Some((fields, _)) => fields[..index as usize]
                    .iter()
                    .try_for_each(|&field| self.of(ctx, field).map(|shape| start += shape.scalars))?,
                None => start += index as usize * self.of(ctx, ctx.types.contained(ty)[0])?.scalars,
            }
            ty = self.member(ctx, ty, index as usize)?.0;
        }
        Ok(start..start + self.of(ctx, ty)?.scalars)
    }
}
