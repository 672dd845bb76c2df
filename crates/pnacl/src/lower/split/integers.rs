//! `promote-integers`: only `i1`, `i8`, `i16`, `i32` and `i64` are left. Bit-fields and optimisers make the others.

use num_bigint::BigInt;
use phiddle_analysis::FunctionView;
use phiddle_ir::{ConstKind, Context, Detail, Flags, Inst, InstId, IntPredicate, Opcode, TypeId, Value};
use phiddle_passes::{LoweringResult, ModulePassContext, UnsupportedInput};
use phiddle_transform::Builder;

use super::words::{cleaned, compared, product, resized, shape, shifted, signed, sum};
use super::{Kind, Parts, involves, is_border, split};

/// The widest integer that is split. A product takes quadratically many instructions.
const MAX_BITS: u32 = 1024;

struct Integers;

fn odd_width(ctx: &Context, ty: TypeId) -> Option<u32> {
    ctx.types.int_bits(ty).filter(|bits| !matches!(bits, 1 | 8 | 16 | 32 | 64))
}

pub(crate) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let is_long_division = |scope: FunctionView<'_>, inst: InstId| {
        let inst = &scope.body[inst];
        (Opcode::UDiv..=Opcode::SRem).contains(&inst.op)
            && odd_width(scope.ctx, inst.ty).is_some_and(|it| (65..=MAX_BITS).contains(&it))
    };
    pass.lower(&is_long_division, &mut divide);
    split(pass, &Integers);
    Ok(())
}

/// Division as at school, one bit of the quotient in each round. The dividend moves out as the quotient moves in.
fn divide(b: &mut Builder, inst: InstId) -> LoweringResult {
    let (op, operands) = (b.editor[inst].op, b.operands(inst));
    let (bits, is_signed) = (b.bits(operands[0]), matches!(op, Opcode::SDiv | Opcode::SRem));
    let signs = is_signed.then(|| [0, 1].map(|side| b.with(Opcode::AShr, operands[side], bits - 1)));
    let negate_if = |b: &mut Builder, value, sign: Option<Value>| {
        sign.map_or(value, |sign| {
            let flipped = b.binary(Opcode::Xor, value, sign);
            b.binary(Opcode::Sub, flipped, sign)
        })
    };
    let [dividend, divisor] = [0, 1].map(|side| negate_if(b, operands[side], signs.map(|signs| signs[side])));
    let start = [dividend, b.like(dividend, 0), b.int(TypeId::I32, bits)];
    let [quotient, remainder] = b.emit_loop(start, |b, [rest, remainder, rounds]| {
        let (incoming, raised) = (b.with(Opcode::LShr, rest, bits - 1), b.with(Opcode::Shl, remainder, 1));
        let wider = b.binary(Opcode::Or, raised, incoming);
        let tests = [b.compare_with(IntPredicate::Slt, remainder, 0), b.compare(IntPredicate::Uge, wider, divisor)];
        let (goes_in, less) = (b.binary(Opcode::Or, tests[0], tests[1]), b.binary(Opcode::Sub, wider, divisor));
        let (digit, moved) = (b.resize(goes_in, b.type_of(rest), false), b.with(Opcode::Shl, rest, 1));
        let next = [b.binary(Opcode::Or, moved, digit), b.select(goes_in, less, wider), b.with(Opcode::Sub, rounds, 1)];
        (next, b.compare_with(IntPredicate::Eq, next[2], 0), [next[0], next[1]])
    });
    let result = match op {
        Opcode::UDiv | Opcode::SDiv => {
            let sign = signs.map(|signs| b.binary(Opcode::Xor, signs[0], signs[1]));
            negate_if(b, quotient, sign)
        }
        _ => negate_if(b, remainder, signs.map(|signs| signs[0])),
    };
    b.replace_current(result);
    Ok("becomes a loop that finds one bit of the quotient in each iteration")
}

impl Kind for Integers {
    fn words(&self) -> &'static str {
        "is promoted to legal integer types, with the bits above its width kept at 0"
    }

    fn is_due(&self, scope: FunctionView<'_>, inst: InstId) -> bool {
        !is_border(scope, inst) && involves(scope, inst, |ty| odd_width(scope.ctx, ty).is_some())
    }

    fn part_types(&self, b: &mut Builder, ty: TypeId) -> Option<Vec<TypeId>> {
        odd_width(b.ctx, ty).filter(|&bits| bits <= MAX_BITS).map(shape).map(|(word, count)| vec![word; count])
    }

    fn take_apart(&self, b: &mut Builder, whole: Value) -> Vec<Value> {
        let ((ty, count), constant) = (shape(b.bits(whole)), whole.as_const());
        let number = match constant.map(|constant| b.ctx.constants[constant].kind) {
            Some(ConstKind::Undef | ConstKind::Poison) => Some(BigInt::ZERO),
            _ => constant
                .and_then(|it| b.ctx.constants.as_big_int(it))
                .map(|it| it & ((BigInt::from(1) << b.bits(whole)) - 1)),
        };
        let word = |index: usize| match &number {
            Some(number) => b.int(ty, number >> (64 * index)),
            None => {
                let low = b.with(Opcode::LShr, whole, 64 * index);
                b.resize(low, ty, false)
            }
        };
        (0..count).map(word).collect()
    }

    fn put_together(&self, b: &mut Builder, ty: TypeId, parts: &[Value]) -> Value {
        let add = |sum: Option<Value>, (index, &word): (usize, &Value)| {
            let wide = b.resize(word, ty, false);
            let placed = b.with(Opcode::Shl, wide, 64 * index);
            Some(sum.map_or(placed, |sum| b.binary(Opcode::Or, sum, placed)))
        };
        parts.iter().enumerate().fold(None, add).unwrap_or_default()
    }

    fn lower(&self, b: &mut Builder, parts: &Parts<'_>, id: InstId) -> Option<Vec<Value>> {
        use Opcode::*;
        let (inst, operands, types) = (b.editor[id], b.operands(id), &b.ctx.types);
        let is_beyond = |ty| types.int_bits(ty) > Some(MAX_BITS) || types.lanes(ty).is_some() || types.is_aggregate(ty);
        let (from, to) = (b.bits(*operands.first()?), types.int_bits(inst.ty).unwrap_or(0));
        let is_understood = match inst.op {
            Load | Store => !b.module.info.data_layout.big_endian && b.get_memory_operand(id).is_some(),
            UiToFp | SiToFp | UDiv | SDiv | URem | SRem => from <= 64,
            FpToUi | FpToSi => to <= 64,
            op => {
                op.is_int_binary()
                    || matches!(
                        op,
                        Trunc | ZExt | SExt | PtrToInt | IntToPtr | ICmp | Freeze | Switch | GetElementPtr | Alloca
                    )
            }
        };
        if !is_understood || involves(b.original_view(), id, is_beyond) {
            return None;
        }
        let x = parts.of(b, operands[0]);
        let plain = |b: &mut Builder, ty, operands: &[Value]| b.emit(Inst { ty, flags: Flags::NONE, ..inst }, operands);
        let dirty = match (inst.op, inst.detail) {
            (Trunc | ZExt | SExt, _) => return Some(resized(b, x, [from, to], inst.op == SExt)),
            (Load | Store, _) => return access(b, id, &x, from.max(to)),
            (Switch, _) => return Some(vec![switch(b, parts, &operands, &x)]),
            (PtrToInt, _) => {
                let address = plain(b, TypeId::I64, &x);
                return Some(resized(b, vec![address], [64, to], false));
            }
            (IntToPtr | UiToFp | Alloca, _) => return Some(vec![plain(b, inst.ty, &x[..1])]),
            (SiToFp | GetElementPtr, _) => {
                let extend = |&operand: &Value| {
                    let (words, bits) = (parts.of(b, operand), odd_width(b.ctx, b.type_of(operand)));
                    bits.filter(|&bits| bits < 64).map_or(words[0], |bits| signed(b, words.clone(), bits)[0])
                };
                let operands: Vec<_> = operands.iter().map(extend).collect();
                return Some(vec![plain(b, inst.ty, &operands)]);
            }
            (_, Detail::ICmp(predicate)) => {
                let y = parts.of(b, operands[1]);
                let [x, y] = [x, y].map(|words| if predicate.is_signed() { signed(b, words, from) } else { words });
                return Some(vec![compared(b, predicate, &x, &y)]);
            }
            (Freeze | FpToUi | FpToSi, _) => x.iter().map(|&word| plain(b, shape(to).0, &[word])).collect(),
            (op, _) => {
                let y = parts.of(b, operands[1]);
                let x = if matches!(op, SDiv | SRem | AShr) { signed(b, x, to) } else { x };
                let y = if matches!(op, SDiv | SRem) { signed(b, y, to) } else { y };
                let words = match op {
                    Add | Sub => sum(b, op, &x, &y),
                    Mul if x.len() > 1 => product(b, &x, &y),
                    Shl | LShr | AShr if x.len() > 1 => shifted(b, op, x, y[0]),
                    _ => x.iter().zip(y).map(|(&x, y)| b.binary(op, x, y)).collect(),
                };
                if matches!(op, And | Or | Xor | LShr | UDiv | URem) {
                    return Some(words);
                }
                words
            }
        };
        Some(cleaned(b, dirty, to))
    }
}

/// An access touches just the bytes that it did, in pieces of 8, 4, 2 and 1.
fn access(b: &mut Builder, id: InstId, stored: &[Value], bits: u32) -> Option<Vec<Value>> {
    let (place, (ty, count), size) = (b.get_memory_operand(id)?, shape(bits), u64::from(bits.div_ceil(8)));
    let (mut loaded, mut offset) = (vec![None; count], 0);
    while offset < size {
        let (bytes, word, shift) = (1 << (size - offset).min(8).ilog2(), offset as usize / 8, offset % 8 * 8);
        let piece = b.int_type(8 * bytes as u32);
        if b.editor[id].op == Opcode::Store {
            let low = b.with(Opcode::LShr, stored[word], shift);
            let value = b.resize(low, piece, false);
            b.store(value, place, offset);
        } else {
            let value = b.load(piece, place, offset);
            let wide = b.resize(value, ty, false);
            let placed = b.with(Opcode::Shl, wide, shift);
            loaded[word] = Some(loaded[word].map_or(placed, |sum| b.binary(Opcode::Or, sum, placed)));
        }
        offset += bytes;
    }
    let words: Vec<_> = loaded.into_iter().flatten().collect();
    Some(if words.is_empty() || bits.is_multiple_of(8) { words } else { cleaned(b, words, bits) })
}

/// A value of several words is first turned into the number of its case.
fn switch(b: &mut Builder, parts: &Parts<'_>, operands: &[Value], value: &[Value]) -> Value {
    let mut new = operands.to_vec();
    new[0] = if let [word] = *value { word } else { b.zero(TypeId::I32) };
    for case in (2..new.len()).step_by(2) {
        let words = parts.of(b, operands[case]);
        new[case] = if let [word] = words[..] { word } else { b.int(TypeId::I32, case / 2) };
        if value.len() > 1 {
            let is_it = compared(b, IntPredicate::Eq, value, &words);
            new[0] = b.select(is_it, new[case], new[0]);
        }
    }
    b.emit(Inst::new(Opcode::Switch, TypeId::VOID), &new)
}
