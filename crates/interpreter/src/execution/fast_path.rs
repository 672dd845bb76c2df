//! The inner loop. It runs an op only if the operands are known and the result is neither poison nor undefined
//! behaviour, and otherwise leaves everything as it was.
//!
//! It is compiled twice. With `MONITORED` it also follows provenance, and checks accesses with the [`Monitor`].

use phiddle_ir::Opcode;

use super::Interpreter;
use super::bytecode::{Binary, Code, Op, Transfer};
use super::monitor::Monitor;
use crate::memory::{Memory, Object};
use crate::provenance::Provenance;
use crate::semantics::{Number, float, int};
use crate::{Origin, Scalar};

#[inline(always)]
fn known(slots: &[Scalar], slot: u32) -> Option<u64> {
    slots.get(slot as usize).filter(|scalar| scalar.unknown == 0).map(|scalar| scalar.bits)
}

#[inline(always)]
fn set<const MONITORED: bool>(slots: &mut [Scalar], slot: u32, bits: u64) -> Option<()> {
    let scalar = slots.get_mut(slot as usize)?;
    (scalar.bits, scalar.unknown) = (bits, 0);
    if MONITORED {
        scalar.origin = Origin::default();
    }
    Some(())
}

#[inline(always)]
fn copy<const MONITORED: bool>(slots: &mut [Scalar], to: u32, from: u32) -> Option<()> {
    let Scalar { bits, unknown, origin } = *slots.get(from as usize)?;
    let scalar = slots.get_mut(to as usize)?;
    (scalar.bits, scalar.unknown) = (bits, unknown);
    if MONITORED || unknown != 0 {
        scalar.origin = origin;
    }
    Some(())
}

#[inline(always)]
fn get_provenance<const MONITORED: bool>(slots: &[Scalar], slot: u32) -> Provenance {
    slots.get(slot as usize).filter(|_| MONITORED).map_or(Provenance::NONE, |scalar| scalar.get_provenance())
}

/// Stores a result that is not poison.
#[inline(always)]
fn give<const MONITORED: bool>(slots: &mut [Scalar], slot: u32, (bits, cause): int::IntResult<i128>) -> Option<()> {
    cause.is_none().then(|| set::<MONITORED>(slots, slot, bits as u64))?
}

#[inline(always)]
fn binary<const MONITORED: bool>(op: Opcode, it: &Binary, slots: &mut [Scalar]) -> Option<()> {
    let (a, b) = (known(slots, it.a)?.into(), known(slots, it.b)?.into());
    // With the commonest widths as constants, the rule compiles to a few instructions.
    match it.width {
        32 => give::<MONITORED>(slots, it.to, int::binary(op, it.flags, 32, a, b).ok()?),
        64 => give::<MONITORED>(slots, it.to, int::binary(op, it.flags, 64, a, b).ok()?),
        width => give::<MONITORED>(slots, it.to, int::binary(op, it.flags, width.into(), a, b).ok()?),
    }
}

#[inline(always)]
fn resize<const MONITORED: bool>(op: Opcode, it: &Binary, slots: &mut [Scalar]) -> Option<()> {
    give::<MONITORED>(slots, it.to, int::resize(op, it.flags, it.width.into(), it.b, known(slots, it.a)?.into()))
}

#[inline(always)]
fn load<const N: usize, const MONITORED: bool>(
    it: &Transfer,
    slots: &mut [Scalar],
    memory: &Memory,
    monitor: &mut Monitor,
) -> Option<()> {
    let (address, provenance) = (known(slots, it.pointer)?, get_provenance::<MONITORED>(slots, it.pointer));
    let id = memory.id_at(address);
    load_from::<N, MONITORED>(it, slots, (id, &memory.objects[id]), (address, provenance), monitor)
}

#[inline(always)]
fn load_from<const N: usize, const MONITORED: bool>(
    it: &Transfer,
    slots: &mut [Scalar],
    (id, object): (usize, &Object),
    (address, provenance): (u64, Provenance),
    monitor: &mut Monitor,
) -> Option<()> {
    let mut word = [0; 8];
    word[..N].copy_from_slice(&object.load::<N>(address).filter(|_| address & u64::from(it.misaligned) == 0)?);
    if MONITORED {
        let offset = (address - object.start) as usize;
        monitor.tbaa.find_conflict(it.access_type, object.get_access_types(offset, N)).is_none().then_some(())?;
        monitor.permits::<false>(provenance, object, (id, offset, N)).then_some(())?;
    }
    set::<MONITORED>(slots, it.slot, u64::from_le_bytes(word))
}

#[inline(always)]
fn store<const N: usize, const MONITORED: bool>(
    it: &Transfer,
    slots: &[Scalar],
    memory: &mut Memory,
    monitor: &mut Monitor,
) -> Option<()> {
    let address = known(slots, it.pointer).filter(|address| address & u64::from(it.misaligned) == 0)?;
    let bytes = *known(slots, it.slot)?.to_le_bytes().first_chunk()?;
    if MONITORED {
        let (id, stored) = (memory.id_at(address), get_provenance::<true>(slots, it.slot));
        let object = memory.objects.get_mut(id).filter(|it| !it.is_constant && stored.get_stray_object().is_none())?;
        let offset = object.offset(address, N as u64)?;
        monitor.permits::<true>(get_provenance::<true>(slots, it.pointer), object, (id, offset, N)).then_some(())?;
        monitor.mark_escaped(stored);
        object.set_access_type(offset, N, it.access_type);
    }
    memory.store::<N>(address, bytes)
}

/// Puts `base + offset + further` in a slot, if every step stays within one object: then no flag can object. A load
/// from there mostly comes next, and is spared its own dispatch and its search for the object.
#[inline(always)]
fn point<const MONITORED: bool>(
    to: u32,
    (base, offset, further): (u32, u32, i64),
    next: Option<&Op>,
    slots: &mut [Scalar],
    (memory, monitor): (&Memory, &mut Monitor),
) -> Option<OpOutcome> {
    let (base, provenance) = (known(slots, base)?, get_provenance::<MONITORED>(slots, base));
    let id = memory.id_at(base);
    let object = memory.objects.get(id).filter(|_| provenance.get_stray_object().is_none())?;
    let start = base.checked_sub(object.start)?.checked_add(offset.into()).filter(|&start| start <= object.size)?;
    let address = object.start + start.checked_add_signed(further).filter(|&end| end <= object.size)?;
    set::<false>(slots, to, address)?;
    if MONITORED {
        slots[to as usize].origin = provenance.to_origin();
    }
    let (object, pointer) = ((id, object), (address, provenance));
    let loaded = match next {
        Some(Op::Load1(it)) if it.pointer == to => load_from::<1, MONITORED>(it, slots, object, pointer, monitor),
        Some(Op::Load2(it)) if it.pointer == to => load_from::<2, MONITORED>(it, slots, object, pointer, monitor),
        Some(Op::Load4(it)) if it.pointer == to => load_from::<4, MONITORED>(it, slots, object, pointer, monitor),
        Some(Op::Load8(it)) if it.pointer == to => load_from::<8, MONITORED>(it, slots, object, pointer, monitor),
        _ => None,
    };
    Some(OpOutcome::Next(if loaded.is_some() { 2 } else { 1 }))
}

impl Code {
    /// Takes an edge, and gives the op that it leads to.
    #[inline(always)]
    pub(super) fn take<const MONITORED: bool>(&mut self, edge: u32, slots: &mut [Scalar]) -> u32 {
        let jump = &mut self.jumps[edge as usize];
        jump.count += 1;
        for index in jump.moves.clone() {
            let (to, from) = self.moves[index as usize];
            copy::<MONITORED>(slots, to, from);
        }
        jump.target
    }

    /// The edge that a switch takes for a value, if it has a case for it.
    #[inline]
    fn case(&self, first: u32, count: u32, value: u64) -> Option<u32> {
        let cases = &self.cases[first as usize..][..count as usize];
        cases.binary_search_by_key(&value, |case| case.0).ok().map(|index| cases[index].1)
    }
}

/// What an op came to.
enum OpOutcome {
    /// This many ops have run.
    Next(u64),
    /// This many ops have run, and the last takes this edge.
    Edge(u64, u32),
}

/// The edge of a two-way branch. Kept as a real branch, it is predicted, and need not wait for the condition.
#[inline(always)]
fn choose(holds: bool, first: u32) -> u32 {
    if holds { std::hint::black_box(first) } else { first + 1 }
}

#[inline(always)]
fn step<'a, const MONITORED: bool>(
    op: &Op,
    next: impl Fn() -> Option<&'a Op>,
    code: &Code,
    slots: &mut [Scalar],
    (memory, monitor): (&mut Memory, &mut Monitor),
    here: impl Fn() -> Origin,
) -> Option<OpOutcome> {
    match *op {
        Op::Copy { to, from } => copy::<MONITORED>(slots, to, from),
        Op::Local { to, unknown } => {
            slots.get_mut(to as usize).map(|slot| *slot = Scalar { bits: 0, unknown, origin: here() })
        }
        Op::Add(ref it) => binary::<MONITORED>(Opcode::Add, it, slots),
        Op::Sub(ref it) => binary::<MONITORED>(Opcode::Sub, it, slots),
        Op::Mul(ref it) => binary::<MONITORED>(Opcode::Mul, it, slots),
        Op::And(ref it) => binary::<MONITORED>(Opcode::And, it, slots),
        Op::Or(ref it) => binary::<MONITORED>(Opcode::Or, it, slots),
        Op::Xor(ref it) => binary::<MONITORED>(Opcode::Xor, it, slots),
        Op::Shl(ref it) => binary::<MONITORED>(Opcode::Shl, it, slots),
        Op::LShr(ref it) => binary::<MONITORED>(Opcode::LShr, it, slots),
        Op::AShr(ref it) => binary::<MONITORED>(Opcode::AShr, it, slots),
        Op::Divide(op, ref it) => divide::<MONITORED>(op, it, slots),
        Op::Compare(predicate, ref it) => {
            let (a, b) = (known(slots, it.a)?.into(), known(slots, it.b)?.into());
            let (holds, cause) = int::compare::<i128>(predicate, it.flags, it.width.into(), a, b);
            give::<MONITORED>(slots, it.to, (holds.into(), cause))?;
            // Most comparisons are for the branch right after them, which then needs no dispatch of its own.
            return Some(match next() {
                Some(&Op::Branch { condition, edge }) if condition == it.to => OpOutcome::Edge(2, choose(holds, edge)),
                _ => OpOutcome::Next(1),
            });
        }
        Op::ZExt(ref it) => resize::<MONITORED>(Opcode::ZExt, it, slots),
        Op::SExt(ref it) => resize::<MONITORED>(Opcode::SExt, it, slots),
        Op::Trunc(ref it) => resize::<MONITORED>(Opcode::Trunc, it, slots),
        Op::PtrToInt(ref it) => {
            let provenance = get_provenance::<MONITORED>(slots, it.a);
            monitor.mark_escaped(provenance);
            provenance.get_stray_object().is_none().then(|| resize::<MONITORED>(Opcode::ZExt, it, slots))?
        }
        Op::IntToPtr(ref it) => resize::<MONITORED>(Opcode::ZExt, it, slots)
            .map(|()| memory.add_wildcard_pointer(slots[it.to as usize].bits)),
        Op::Float(..) | Op::FloatCompare(..) => floating::<MONITORED>(op, slots),
        Op::Select { to, condition, yes, no } => {
            copy::<MONITORED>(slots, to, if known(slots, condition)? == 1 { yes } else { no })
        }
        Op::Load1(ref it) => load::<1, MONITORED>(it, slots, memory, monitor),
        Op::Load2(ref it) => load::<2, MONITORED>(it, slots, memory, monitor),
        Op::Load4(ref it) => load::<4, MONITORED>(it, slots, memory, monitor),
        Op::Load8(ref it) => load::<8, MONITORED>(it, slots, memory, monitor),
        Op::Store1(ref it) => store::<1, MONITORED>(it, slots, memory, monitor),
        Op::Store2(ref it) => store::<2, MONITORED>(it, slots, memory, monitor),
        Op::Store4(ref it) => store::<4, MONITORED>(it, slots, memory, monitor),
        Op::Store8(ref it) => store::<8, MONITORED>(it, slots, memory, monitor),
        Op::Field { to, base, offset } => {
            return point::<MONITORED>(to, (base, offset, 0), next(), slots, (memory, monitor));
        }
        Op::Element { to, base, index, scale, offset, width, is_unsigned } => {
            let count = Some(i128::from(known(slots, index)?).signed(width.into()) as i64)
                .filter(|&count| count >= 0 || !is_unsigned)?;
            let further = count.checked_mul(scale.into())?;
            return point::<MONITORED>(to, (base, offset, further), next(), slots, (memory, monitor));
        }
        Op::Nothing => Some(()),
        Op::Jump { edge } => return Some(OpOutcome::Edge(1, edge)),
        Op::Branch { condition, edge } => return Some(OpOutcome::Edge(1, choose(known(slots, condition)? == 1, edge))),
        Op::Switch { condition, edge, first_case, cases } => {
            return Some(OpOutcome::Edge(1, code.case(first_case, cases, known(slots, condition)?).unwrap_or(edge)));
        }
        Op::General | Op::Break | Op::Call { .. } | Op::Return { .. } => None,
    }
    .map(|()| OpOutcome::Next(1))
}

// These two are kept out of the loop, which would otherwise run short of registers.
#[inline(never)]
fn divide<const MONITORED: bool>(op: Opcode, it: &Binary, slots: &mut [Scalar]) -> Option<()> {
    binary::<MONITORED>(op, it, slots)
}

#[inline(never)]
fn floating<const MONITORED: bool>(op: &Op, slots: &mut [Scalar]) -> Option<()> {
    let (Op::Float(.., it) | Op::FloatCompare(.., it)) = op else { return None };
    let (a, b) = (known(slots, it.a)?.into(), known(slots, it.b)?.into());
    match *op {
        Op::Float(op, kind, _) => set::<MONITORED>(slots, it.to, float::binary(op, kind, a, b) as u64),
        Op::FloatCompare(predicate, kind, _) => {
            set::<MONITORED>(slots, it.to, float::compare(predicate, kind, a, b).into())
        }
        _ => None,
    }
}

impl Interpreter {
    /// Runs ops until one needs more, or until step `last`.
    pub(super) fn run_fast(&mut self, last: u64) {
        if self.monitor.is_enabled { self.run_ops::<true>(last) } else { self.run_ops::<false>(last) }
    }

    #[inline(never)]
    fn run_ops<const MONITORED: bool>(&mut self, last: u64) {
        let ops = std::mem::take(&mut self.code.ops);
        let (slots, mut pc, mut left) = (&mut self.slots[..], self.pc as usize, last - self.steps);
        while left > 0 {
            let next = || ops.get(pc + 1).filter(|_| left > 1);
            match step::<MONITORED>(&ops[pc], next, &self.code, slots, (&mut self.memory, &mut self.monitor), || {
                Origin::new(pc as u32, last - left)
            }) {
                Some(OpOutcome::Next(ran)) => (pc, left) = (pc + ran as usize, left - ran),
                Some(OpOutcome::Edge(ran, edge)) => {
                    (pc, left) = (self.code.take::<MONITORED>(edge, slots) as usize, left - ran);
                    self.jumped = (last - left, edge);
                }
                None => break,
            }
        }
        (self.code.ops, self.pc, self.steps) = (ops, pc as u32, last - left);
    }

    /// Runs an op that a breakpoint hides, if it is quick.
    pub(super) fn try_fast(&mut self, op: Op) -> bool {
        let (planted, steps) = (std::mem::replace(&mut self.code.ops[self.pc as usize], op), self.steps);
        let pc = self.pc as usize;
        self.run_fast(steps + 1);
        self.code.ops[pc] = planted;
        std::mem::replace(&mut self.steps, steps) > steps
    }
}
