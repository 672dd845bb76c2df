//! `expand-vectors`: the ABI has a few vector types of 128 bits, and a few operations on them. All else is done lane by
//! lane: other types, shuffles, variable indices, literals, and accesses that are not aligned to a lane.

use phiddle_analysis::FunctionView;
use phiddle_ir::{ConstKind, Context, Flags, Inst, InstId, IntPredicate, Opcode, Type, TypeId, Types, Value};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use phiddle_transform::Builder;

use super::{Kind, MAX_PARTS, Parts, involves, is_border, split};
use crate::abi::is_legal_vector;

struct Lanes;

pub(crate) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    split(pass, &Lanes);
    Ok(())
}

/// The number and the type of the lanes of a vector that can be split. Its bits must fit one integer, which
/// cannot hold the poison and the provenance of a byte type.
fn lanes(ctx: &Context, ty: TypeId) -> Option<(u32, TypeId)> {
    let Type::Vector { len, scalable: false, element } = ctx.types[ty] else { return None };
    let bits = u64::from(len) * u64::from(ctx.types.scalar_bits(element).unwrap_or(0));
    let is_bytes = ctx.types.get_byte_type_bits(element).is_some();
    (!is_bytes && len as usize <= MAX_PARTS && bits <= Types::MAX_INT_BITS.into()).then_some((len, element))
}

fn size_in_bits(b: &Builder, ty: TypeId) -> u32 {
    b.original_view().size(ty).map_or(0, |size| size.bits as u32)
}

/// Where a lane of `width` bits lies in the vector's bits.
fn position(b: &Builder, lane: usize, count: usize, width: u32) -> u32 {
    width * if b.module.info.data_layout.big_endian { count - 1 - lane } else { lane } as u32
}

/// The same bits, cut into `count` lanes of another type.
fn recut(b: &mut Builder, from: &[Value], count: u32, element: TypeId) -> Vec<Value> {
    let (old, new) = (size_in_bits(b, b.type_of(from[0])), size_in_bits(b, element));
    let (bits, ty) = (from.iter().map(|&lane| b.as_bits(lane)).collect::<Vec<_>>(), b.int_type(new));
    let lane = |index| {
        let (start, mut sum) = (position(b, index, count as usize, new), None);
        for (at, &piece) in bits.iter().enumerate() {
            let own = position(b, at, from.len(), old);
            if own < start + new && start < own + old {
                let low = b.with(Opcode::LShr, piece, start.saturating_sub(own));
                let sized = b.resize(low, ty, false);
                let placed = b.with(Opcode::Shl, sized, own.saturating_sub(start));
                sum = Some(sum.map_or(placed, |sum| b.binary(Opcode::Or, sum, placed)));
            }
        }
        b.with_bits(sum.unwrap_or_default(), element)
    };
    (0..count as usize).map(lane).collect()
}

impl Kind for Lanes {
    fn words(&self) -> &'static str {
        "is scalarized: it is done lane by lane"
    }

    fn is_due(&self, scope: FunctionView<'_>, id: InstId) -> bool {
        use Opcode::*;
        let (ctx, inst, operands) = (scope.ctx, &scope.body[id], scope.body.operands(id));
        let is_vector = |ty| ctx.types.lanes(ty).is_some();
        if is_border(scope, id) || !involves(scope, id, is_vector) {
            return false;
        }
        let ty = if inst.op == Load { inst.ty } else { scope.type_of(operands[0]) };
        let bits = ctx.types.scalar_bits(ctx.types.scalar(ty)).unwrap_or(0);
        let is_inside =
            |index| ctx.as_unsigned(index).zip(ctx.types.lanes(ty)).is_some_and(|(at, lanes)| at < lanes.0.into());
        involves(scope, id, |ty| is_vector(ty) && !is_legal_vector(ctx, ty))
            || match inst.op {
                ShuffleVector | FNeg | Freeze => true,
                ExtractElement | InsertElement => {
                    !is_inside(operands[operands.len() - 1])
                        || scope.type_of(operands[operands.len() - 1]) != TypeId::I32
                }
                Load | Store => {
                    bits == 1 || inst.access().and_then(|it| it.align).is_some_and(|it| it.bytes() * 8 < bits.into())
                }
                BitCast => !is_vector(ty) || !is_vector(inst.ty),
                And | Or | Xor => false,
                op => bits == 1 && (op == ICmp || op.is_int_binary()),
            }
    }

    fn is_forbidden(&self, scope: FunctionView<'_>, value: Value) -> bool {
        let constant = value.as_const().map(|constant| scope.ctx.constants[constant]);
        constant.is_some_and(|it| {
            is_legal_vector(scope.ctx, it.ty) && !matches!(it.kind, ConstKind::Undef | ConstKind::Poison)
        })
    }

    fn part_types(&self, b: &mut Builder, ty: TypeId) -> Option<Vec<TypeId>> {
        lanes(b.ctx, ty).map(|(count, element)| vec![element; count as usize])
    }

    fn take_apart(&self, b: &mut Builder, whole: Value) -> Vec<Value> {
        (0..lanes(b.ctx, b.type_of(whole)).map_or(0, |lanes| lanes.0)).map(|lane| b.member(whole, lane)).collect()
    }

    fn put_together(&self, b: &mut Builder, ty: TypeId, parts: &[Value]) -> Value {
        b.assemble(ty, parts)
    }

    fn lower(&self, b: &mut Builder, parts: &Parts<'_>, id: InstId) -> Option<Vec<Value>> {
        let (inst, operands) = (b.editor[id], b.operands(id));
        let is_beyond = |ty| {
            b.ctx.types.lanes(ty).is_some() && lanes(b.ctx, ty).is_none()
                || matches!(b.ctx.types[ty], Type::Amx | Type::Byte(_))
        };
        if involves(b.original_view(), id, is_beyond)
            || inst.op.is_terminator()
            || matches!(inst.op, Opcode::VaArg | Opcode::AtomicRmw)
        {
            return None;
        }
        let (count, element) = lanes(b.ctx, inst.ty).unwrap_or((1, inst.ty));
        match inst.op {
            Opcode::Load | Opcode::Store => return access(b, parts, id),
            Opcode::ExtractValue | Opcode::InsertValue => return None,
            _ => {}
        }
        let all: Vec<_> = operands.iter().map(|&operand| parts.of(b, operand)).collect();
        Some(match inst.op {
            Opcode::BitCast => recut(b, &all[0], count, element),
            Opcode::ExtractElement | Opcode::InsertElement => pick(b, &all, element),
            Opcode::ShuffleVector => {
                let lane = |&index: &Value| {
                    b.ctx.as_unsigned(index).and_then(|at| all[0].iter().chain(&all[1]).nth(at as usize).copied())
                };
                all[2]
                    .iter()
                    .map(lane)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|lane| lane.unwrap_or_else(|| b.undef(element)))
                    .collect()
            }
            _ => {
                let lane = |index: usize| {
                    let operands: Vec<_> = all.iter().map(|lanes| lanes[index.min(lanes.len() - 1)]).collect();
                    b.emit(Inst { ty: element, flags: inst.flags & inst.op.allowed_flags(), ..inst }, &operands)
                };
                (0..count as usize).map(lane).collect()
            }
        })
    }
}

/// `extractelement` or `insertelement`. A variable index is compared with the number of each lane.
fn pick(b: &mut Builder, operands: &[Vec<Value>], element: TypeId) -> Vec<Value> {
    let (lanes, index) = (&operands[0], operands[operands.len() - 1][0]);
    let (known, index) = (b.ctx.as_unsigned(index), b.resize(index, TypeId::I32, false));
    let choose = |b: &mut Builder, lane: usize, yes, no| match known {
        Some(known) => {
            if known == lane as u64 {
                yes
            } else {
                no
            }
        }
        None => {
            let is_it = b.compare_with(IntPredicate::Eq, index, lane);
            b.select(is_it, yes, no)
        }
    };
    match operands {
        [_, new, _] => lanes.iter().enumerate().map(|(at, &old)| choose(b, at, new[0], old)).collect(),
        _ => {
            let first = if known.is_some() { b.undef(element) } else { lanes[0] };
            vec![
                lanes
                    .iter()
                    .enumerate()
                    .skip(usize::from(known.is_none()))
                    .fold(first, |rest, (at, &lane)| choose(b, at, lane, rest)),
            ]
        }
    }
}

/// Lanes that are no whole bytes lie packed in memory, so they go through one integer.
fn access(b: &mut Builder, parts: &Parts<'_>, id: InstId) -> Option<Vec<Value>> {
    let (place, stored) = (b.get_memory_operand(id)?, (b.editor[id].op == Opcode::Store).then(|| b.operands(id)[0]));
    let (count, element) = lanes(b.ctx, stored.map_or(b.editor[id].ty, |value| b.type_of(value)))?;
    let width = size_in_bits(b, element);
    let whole = (!width.is_multiple_of(8) || place.flags.contains(Flags::VOLATILE)).then(|| b.int_type(count * width));
    let offsets = (0..u64::from(count)).map(|lane| lane * u64::from(width / 8));
    let Some(stored) = stored else {
        let loaded = whole.map(|whole| b.load(whole, place, 0));
        return Some(match loaded {
            Some(packed) => recut(b, &[packed], count, element),
            None => offsets.map(|at| b.load(element, place, at)).collect(),
        });
    };
    let lanes = parts.of(b, stored);
    let pieces = whole.map(|whole| recut(b, &lanes, 1, whole)).unwrap_or(lanes);
    pieces.into_iter().zip(offsets).for_each(|(piece, offset)| _ = b.store(piece, place, offset));
    Some(Vec::new())
}
