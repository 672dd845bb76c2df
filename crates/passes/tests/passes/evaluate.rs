//! A slow, obvious reading of the few instructions that the passes touch, written from the Language Reference. It
//! shares no logic with them.

use std::collections::HashMap;

use phiddle_ir::{Body, ConstKind, Context, Detail, Flags, InstId, Opcode, Value};

/// The bits of an integer or a `double`; `None` is poison.
pub type KnownBits = Option<u64>;

/// Undefined behaviour.
#[derive(Debug, PartialEq)]
pub struct Undefined;

/// Whether `after` is allowed wherever `before` was.
pub fn refines(after: &Result<KnownBits, Undefined>, before: &Result<KnownBits, Undefined>) -> bool {
    matches!((after, before), (_, Err(Undefined)) | (Ok(_), Ok(None))) || after == before
}

fn wrap(value: i128, width: u32) -> u64 {
    value.rem_euclid(1 << width) as u64
}

fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) - (i128::from(bits >> (width - 1)) << width)
}

fn binary(op: Opcode, flags: Flags, width: u32, left: KnownBits, right: KnownBits) -> Result<KnownBits, Undefined> {
    use Opcode::*;
    let least = -(1 << (width - 1));
    let overflows = right == Some(wrap(-1, width)) && left.is_none_or(|left| signed(left, width) == least);
    if matches!(op, UDiv | URem | SDiv | SRem) && right.is_none_or(|right| right == 0)
        || matches!(op, SDiv | SRem) && overflows
    {
        return Err(Undefined);
    }
    let Some((left, right)) = left.zip(right).filter(|it| !matches!(op, Shl | LShr | AShr) || it.1 < width.into())
    else {
        return Ok(None);
    };
    let exactly = |a: i128, b: i128| match op {
        Add => (a + b, 0),
        Sub => (a - b, 0),
        Mul => (a * b, 0),
        UDiv | SDiv => (a / b, a % b),
        URem | SRem => (a % b, 0),
        Shl => (a << right, 0),
        LShr | AShr => (a >> right, a % (1 << right)),
        And => (a & b, 0),
        Or => (a | b, 0),
        Xor => (a ^ b, 0),
        _ => unreachable!(),
    };
    let (as_unsigned, as_signed) =
        (exactly(left.into(), right.into()), exactly(signed(left, width), signed(right, width)));
    let (result, lost) = if matches!(op, SDiv | SRem | AShr) { as_signed } else { as_unsigned };
    let result = wrap(result, width);
    let is_poison = flags.contains(Flags::NUW) && i128::from(result) != as_unsigned.0
        || flags.contains(Flags::NSW) && signed(result, width) != as_signed.0
        || flags.contains(Flags::EXACT) && lost != 0;
    Ok((!is_poison).then_some(result))
}

/// Whether a relation such as `ge` holds.
fn holds<T: PartialOrd>(relation: &str, left: T, right: T) -> bool {
    match relation {
        "eq" => left == right,
        "ne" => left != right,
        "gt" => left > right,
        "ge" => left >= right,
        "lt" => left < right,
        "le" => left <= right,
        _ => unreachable!(),
    }
}

fn compare(detail: Detail, flags: Flags, width: u32, left: u64, right: u64) -> Option<bool> {
    let (a, b) = (f64::from_bits(left), f64::from_bits(right));
    let has_nan = a.is_nan() || b.is_nan();
    match detail {
        Detail::ICmp(_) if flags.contains(Flags::SAMESIGN) && (left ^ right) >> (width - 1) != 0 => None,
        Detail::ICmp(predicate) => Some(match predicate.name().strip_prefix('s') {
            Some(relation) => holds(relation, signed(left, width), signed(right, width)),
            None => holds(predicate.name().trim_start_matches('u'), left, right),
        }),
        Detail::FCmp(_) if flags.contains(Flags::NNAN) && has_nan => None,
        Detail::FCmp(predicate) => Some(match predicate.name() {
            name @ ("true" | "false") => name == "true",
            name @ ("uno" | "ord") => has_nan == (name == "uno"),
            name if has_nan => name.starts_with('u'),
            name => holds(&name[1..], a, b),
        }),
        _ => unreachable!(),
    }
}

struct Machine<'a> {
    ctx: &'a Context,
    body: &'a Body,
    values: HashMap<Value, KnownBits>,
    /// The one byte that each pointer points to.
    memory: HashMap<Value, KnownBits>,
}

impl Machine<'_> {
    fn width(&self, value: Value) -> u32 {
        self.ctx.types.scalar_bits(self.body.type_of(self.ctx, value)).expect("a number")
    }

    fn get(&self, value: Value) -> KnownBits {
        match value.as_const().map(|constant| self.ctx.constants[constant].kind) {
            None => self.values[&value],
            Some(ConstKind::Poison) => None,
            Some(ConstKind::Int(int)) => Some(wrap(int.into(), self.width(value))),
            Some(other) => panic!("{other:?} is not modelled"),
        }
    }

    fn compute(&mut self, id: InstId) -> Result<KnownBits, Undefined> {
        let (inst, operands) = (self.body[id], self.body.operands(id));
        let first = || self.get(operands[0]);
        assert!(inst.flags == Flags::NONE || !inst.op.is_cast(), "flags on a cast are not modelled");
        Ok(match inst.op {
            Opcode::Alloca => None,
            Opcode::Select => first().and_then(|bit| self.get(operands[2 - bit as usize])),
            Opcode::Load => self.memory.get(&operands[0]).copied().flatten(),
            Opcode::Store => {
                self.memory.insert(operands[1], first());
                None
            }
            Opcode::ZExt => first(),
            Opcode::Freeze => first().or(Some(0)),
            Opcode::SExt => first().map(|bits| wrap(signed(bits, self.width(operands[0])), self.width(id.into()))),
            Opcode::Trunc => first().map(|bits| wrap(bits.into(), self.width(id.into()))),
            Opcode::ICmp | Opcode::FCmp => (first().zip(self.get(operands[1])))
                .and_then(|(left, right)| compare(inst.detail, inst.flags, self.width(operands[0]), left, right))
                .map(u64::from),
            op => binary(op, inst.flags, self.width(id.into()), first(), self.get(operands[1]))?,
        })
    }
}

/// What a function returns.
pub fn evaluate(ctx: &Context, body: &Body, args: &[KnownBits]) -> Result<KnownBits, Undefined> {
    let values = args.iter().enumerate().map(|(index, &arg)| (Value::param(index), arg)).collect();
    let mut machine = Machine { ctx, body, values, memory: HashMap::new() };
    let (mut from, mut block) = (Value::MISSING, Value::from(body.layout[0]));
    loop {
        let here = block.as_block().unwrap();
        let entry =
            |phi| (Value::from(phi), machine.get(body.incoming(phi).iter().find(|it| it[1] == from).unwrap()[0]));
        let entries: Vec<_> = body.phis(here).map(entry).collect();
        machine.values.extend(entries);
        for &inst in &body[here].insts {
            let operands = body.operands(inst);
            let next = match body[inst].op {
                Opcode::Ret => return Ok(machine.get(operands[0])),
                Opcode::Br if operands.len() == 1 => operands[0],
                Opcode::Br => operands[2 - machine.get(operands[0]).ok_or(Undefined)? as usize],
                Opcode::Switch => {
                    let bits = machine.get(operands[0]).ok_or(Undefined)?;
                    body.cases(inst)
                        .iter()
                        .find(|case| machine.get(case[0]) == Some(bits))
                        .map_or(operands[1], |it| it[1])
                }
                Opcode::Unreachable => return Err(Undefined),
                Opcode::Phi => continue,
                _ => {
                    let result = machine.compute(inst)?;
                    machine.values.insert(inst.into(), result);
                    continue;
                }
            };
            (from, block) = (block, next);
        }
    }
}
