//! Between constants and the values that they stand for.

use num_bigint::BigInt;
use phiddle_ir::{ConstId, ConstKind, Context, Type, TypeId};

use crate::semantics::Number;
use crate::type_layout::TypeLayout;
use crate::value::mask;
use crate::{Cause, Origin, Scalar, TypeLayouts};

/// The bytes of `number`, which is not negative, lowest first.
pub(crate) fn split_bytes(number: &BigInt) -> impl Iterator<Item = u64> + use<> {
    number.to_bytes_le().1.into_iter().map(u64::from)
}

/// The bits of a value of a byte type, as a number.
pub(crate) fn join_bytes(value: &[Scalar]) -> BigInt {
    BigInt::from_bytes_le(num_bigint::Sign::Plus, &value.iter().map(|byte| byte.bits as u8).collect::<Vec<_>>())
}

/// The value of a constant that is made of no other constant and is no address.
pub(crate) fn simple(ctx: &Context, shape: &TypeLayout, id: ConstId) -> Option<Vec<Scalar>> {
    let widths = || shape.leaves.iter().flat_map(|leaf| leaf.widths());
    let known = |words: &mut dyn Iterator<Item = u64>| {
        widths().map(|width| Scalar::known(words.next().unwrap_or(0) & mask(width))).collect()
    };
    let unknown = |cause| {
        widths()
            .map(|width| Scalar { bits: 0, unknown: mask(width), origin: Origin::default().because(cause) })
            .collect()
    };
    Some(match ctx.constants[id].kind {
        ConstKind::Int(_) | ConstKind::BigInt(_) if shape.leaves[0].is_bytes => {
            known(&mut split_bytes(&ctx.constants.as_big_int(id)?.wrap(shape.leaves[0].width)))
        }
        ConstKind::Int(value) => known(&mut [value as u64].into_iter().chain(std::iter::repeat((value >> 63) as u64))),
        ConstKind::BigInt(_) => known(&mut ctx.constants.as_big_int(id)?.wrap(shape.leaves[0].width).limbs()),
        ConstKind::Float(words) => known(&mut words.into_iter()),
        ConstKind::Null | ConstKind::None | ConstKind::Zero => known(&mut std::iter::empty()),
        ConstKind::Undef => unknown(Cause::Undef),
        ConstKind::Poison => unknown(Cause::Poison),
        ConstKind::Bytes(bytes) => known(&mut ctx.symbols[bytes].iter().map(|&byte| byte.into())),
        _ => return None,
    })
}

impl TypeLayouts {
    /// The value of a constant that holds no address and no expression.
    pub fn value_of(&mut self, ctx: &Context, id: ConstId) -> Option<Vec<Scalar>> {
        let (shape, parts) = (self.of(ctx, ctx.constants[id].ty).ok()?, ctx.constants.operands(id));
        match ctx.constants[id].kind {
            ConstKind::Splat(lane) => Some(self.value_of(ctx, lane)?.repeat(shape.leaves[0].lanes)),
            ConstKind::Aggregate(_) => {
                Some(parts.iter().map(|&part| self.value_of(ctx, part)).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => simple(ctx, &shape, id),
        }
    }

    /// The constant with this value, unless it holds an address or nests more than `depth` deep. A number is `undef`
    /// only if all its bits are undefined; otherwise its undefined bits are taken as they are.
    pub fn constant(&mut self, ctx: &mut Context, ty: TypeId, value: &[Scalar], depth: u32) -> Option<ConstId> {
        let shape = self.of(ctx, ty).ok()?;
        let is_wholly_unknown = |is_poison: bool| {
            let widths = shape.leaves.iter().flat_map(|leaf| leaf.widths());
            value
                .iter()
                .zip(widths)
                .all(|(scalar, width)| scalar.unknown == mask(width) && scalar.is_poison() == is_poison)
        };
        let kind = match ctx.types[ty] {
            _ if shape.scalars == 0 => return None,
            _ if is_wholly_unknown(true) => ConstKind::Poison,
            _ if is_wholly_unknown(false) => ConstKind::Undef,
            Type::Byte(bits) => return Some(ctx.constants.big_int(ty, bits, join_bytes(value))),
            Type::Int(bits @ ..=64) => return Some(ctx.constants.int(ty, bits, value[0].bits as i64)),
            Type::Int(bits) => {
                return Some(ctx.constants.big_int(ty, bits, BigInt::from_limbs(value.iter().map(|limb| limb.bits))));
            }
            Type::Float(_) => ConstKind::Float([value[0].bits, value.get(1).map_or(0, |high| high.bits)]),
            Type::Ptr(_) => (value[0].bits == 0).then_some(ConstKind::Null)?,
            _ if value.iter().all(|scalar| scalar.bits == 0 && scalar.unknown == 0) => ConstKind::Zero,
            _ => {
                let (mut parts, mut rest) = (Vec::new(), value);
                let fields = ctx.types.fields(ty).map(|fields| fields.0.len());
                while fields.map_or(!rest.is_empty(), |count| parts.len() < count) {
                    let member = ctx.types.contained(ty)[fields.map_or(0, |_| parts.len())];
                    let own = rest.split_off(..self.of(ctx, member).ok()?.scalars)?;
                    parts.push(self.constant(ctx, member, own, depth.checked_sub(1)?)?);
                }
                match ctx.types.lanes(ty).is_some() && parts.iter().all(|&part| part == parts[0]) {
                    true => ConstKind::Splat(parts[0]),
                    false => ConstKind::Aggregate(ctx.constants.lists.intern(&parts)),
                }
            }
        };
        Some(ctx.constants.intern(ty, kind))
    }
}
