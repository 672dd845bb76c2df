//! Arithmetic on an integer that is held in words, lowest first (Knuth, "Seminumerical Algorithms", section 4.3.1).
//!
//! An integer of up to 64 bits has one word, of the next width that machines have. A wider one has words of 64 bits.
//! The bits above its width are always 0.

use phiddle_ir::{IntPredicate, Opcode, TypeId, Value};
use phiddle_transform::Builder;

/// The type and the number of the words of an integer of this width.
pub(super) fn shape(bits: u32) -> (TypeId, usize) {
    let ty = match bits {
        1 => TypeId::I1,
        ..=8 => TypeId::I8,
        9..=16 => TypeId::I16,
        17..=32 => TypeId::I32,
        _ => TypeId::I64,
    };
    (ty, bits.div_ceil(64) as usize)
}

/// How many bits of the top word are not used.
fn spare(b: &Builder, words: &[Value], bits: u32) -> u32 {
    words.len() as u32 * b.bits(words[0]) - bits
}

/// Clears the bits above the width.
pub(super) fn cleaned(b: &mut Builder, mut words: Vec<Value>, bits: u32) -> Vec<Value> {
    let (spare, top) = (spare(b, &words, bits), words.len() - 1);
    if spare > 0 {
        words[top] = b.with(Opcode::And, words[top], (1u64 << (b.bits(words[top]) - spare)) - 1);
    }
    words
}

/// Fills the bits above the width with the sign, for an operation that reads the words as signed.
pub(super) fn signed(b: &mut Builder, mut words: Vec<Value>, bits: u32) -> Vec<Value> {
    let (spare, top) = (spare(b, &words, bits), words.len() - 1);
    let raised = b.with(Opcode::Shl, words[top], spare);
    words[top] = b.with(Opcode::AShr, raised, spare);
    words
}

/// What lies beyond the top word.
fn filler(b: &mut Builder, words: &[Value], is_signed: bool) -> Value {
    let top = words[words.len() - 1];
    if is_signed { b.with(Opcode::AShr, top, b.bits(top) - 1) } else { b.like(top, 0) }
}

pub(super) fn resized(b: &mut Builder, mut words: Vec<Value>, [from, to]: [u32; 2], is_signed: bool) -> Vec<Value> {
    let (ty, count) = shape(to);
    if is_signed && to > from {
        words = signed(b, words, from);
    }
    words.truncate(count);
    words[0] = b.resize(words[0], ty, is_signed);
    if words.len() < count {
        words.resize(count, filler(b, &words, is_signed));
    }
    if is_signed || to < from { cleaned(b, words, to) } else { words }
}

/// `add` or `sub`.
pub(super) fn sum(b: &mut Builder, op: Opcode, x: &[Value], y: &[Value]) -> Vec<Value> {
    let mut carry = None;
    let word = |index: usize| {
        let plain = b.binary(op, x[index], y[index]);
        let whole = carry.map_or(plain, |carry| b.binary(op, plain, carry));
        if index + 1 < x.len() {
            // A step has wrapped if it went the wrong way.
            let wrong = if op == Opcode::Add { IntPredicate::Ult } else { IntPredicate::Ugt };
            let mut wrapped = b.compare(wrong, plain, x[index]);
            if carry.is_some() {
                let again = b.compare(wrong, whole, plain);
                wrapped = b.binary(Opcode::Or, wrapped, again);
            }
            carry = Some(b.resize(wrapped, TypeId::I64, false));
        }
        whole
    };
    (0..x.len()).map(word).collect()
}

/// Long multiplication, in digits of 32 bits so that each product fits a word.
pub(super) fn product(b: &mut Builder, x: &[Value], y: &[Value]) -> Vec<Value> {
    let halves = |b: &mut Builder, word| [b.with(Opcode::And, word, u32::MAX), b.with(Opcode::LShr, word, 32)];
    let [x, y] = [x, y].map(|words| words.iter().flat_map(|&word| halves(b, word)).collect::<Vec<_>>());
    let mut digits = vec![None; x.len()];
    for (row, &factor) in x.iter().enumerate() {
        let mut carry = None;
        for (digit, &other) in digits[row..].iter_mut().zip(&y) {
            let product = b.binary(Opcode::Mul, factor, other);
            let total =
                [*digit, carry].into_iter().flatten().fold(product, |sum, more| b.binary(Opcode::Add, sum, more));
            [*digit, carry] = halves(b, total).map(Some);
        }
    }
    let word = |&[low, high]: &[Option<Value>; 2]| {
        let high = b.with(Opcode::Shl, high.unwrap_or_default(), 32);
        b.binary(Opcode::Or, low.unwrap_or_default(), high)
    };
    digits.as_chunks().0.iter().map(word).collect()
}

/// A shift by a variable is one shift by a constant for each bit of that, chosen by the bit.
pub(super) fn shifted(b: &mut Builder, op: Opcode, mut words: Vec<Value>, amount: Value) -> Vec<Value> {
    if let Some(by) = b.ctx.as_unsigned(amount) {
        return shifted_by(b, op, &words, by.min(64 * words.len() as u64) as usize);
    }
    for by in (0..).map(|bit| 1 << bit).take_while(|&by| by < 64 * words.len()).collect::<Vec<_>>() {
        let bit = b.with(Opcode::And, amount, by);
        let (is_set, moved) = (b.compare_with(IntPredicate::Ne, bit, 0), shifted_by(b, op, &words, by));
        words = moved.into_iter().zip(words).map(|(moved, kept)| b.select(is_set, moved, kept)).collect();
    }
    words
}

fn shifted_by(b: &mut Builder, op: Opcode, words: &[Value], by: usize) -> Vec<Value> {
    let (beyond, step, bits) = (filler(b, words, op == Opcode::AShr), if op == Opcode::Shl { -1 } else { 1 }, by % 64);
    let (along, against) = if op == Opcode::Shl { (Opcode::Shl, Opcode::LShr) } else { (Opcode::LShr, Opcode::Shl) };
    let word = |index: usize| {
        let source = |far: usize| {
            index.checked_add_signed(step * (by / 64 + far) as isize).and_then(|at| words.get(at).copied())
        };
        match (source(0), source(1)) {
            (None, _) => beyond,
            (Some(near), Some(far)) if bits > 0 => {
                let parts = [b.with(along, near, bits), b.with(against, far, 64 - bits)];
                b.binary(Opcode::Or, parts[0], parts[1])
            }
            (Some(near), _) => b.with(op, near, bits),
        }
    };
    (0..words.len()).map(word).collect()
}

/// The highest words that differ decide. Only the top one has a sign.
pub(super) fn compared(b: &mut Builder, predicate: IntPredicate, x: &[Value], y: &[Value]) -> Value {
    let unsigned = if predicate.is_signed() { IntPredicate::ALL[predicate as usize - 4] } else { predicate };
    let step = |lower: Option<Value>, index: usize| {
        let own = b.compare(if index + 1 == x.len() { predicate } else { unsigned }, x[index], y[index]);
        Some(lower.map_or(own, |lower| {
            let is_tie = b.compare(IntPredicate::Eq, x[index], y[index]);
            b.select(is_tie, lower, own)
        }))
    };
    (0..x.len()).fold(None, step).unwrap_or_default()
}
