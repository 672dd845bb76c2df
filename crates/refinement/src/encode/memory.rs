//! Memory, as a log of what has happened to it. A byte is read by going through the log: each entry may have changed
//! it.
//!
//! A byte is a part of a number or a part of a pointer. Reading it as the other gives an unknown function of it, so
//! nothing is proved that depends on how the two convert.

use phiddle_ir::{Opcode, TypeId};

use super::env::{BLOCK_BITS, Kind};
use super::{Lane, SymbolicEnv};
use crate::terms::{FALSE, Role, TRUE, Term};

/// The width of [`Byte::partial_width`].
pub(super) const WIDTH_BITS: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct Byte {
    pub number: Lane,
    /// The whole pointer, below the byte's position in it.
    pub pointer: Lane,
    /// The width of the value that was stored here, if that is no whole bytes; otherwise 0. Only such a store defines
    /// what a load of that width gives (LangRef, "load").
    pub partial_width: Term,
}

pub(super) enum Change {
    Bytes(Vec<Byte>),
    Fill(Byte),
    /// From this pointer.
    Copy(Term),
    /// A variable's life starts or ends.
    Life(bool),
    /// The call with this number may have written anything that it can reach, or freed it. Unless it `reads` memory, the
    /// two sides may differ there, so a byte that it leaves alone must keep its value.
    Call {
        number: Term,
        reads: bool,
    },
    /// A constant's content.
    Initial(Vec<Byte>),
}

pub(super) struct Event {
    pub when: Term,
    pub pointer: Term,
    pub length: Term,
    pub change: Change,
}

impl SymbolicEnv<'_> {
    pub(super) fn number_byte(&self, number: Lane) -> Byte {
        let punned = self.any_lane(
            None,
            "number as pointer",
            (TypeId::PTR, BLOCK_BITS + self.word),
            &[number.bits],
            Kind::Private,
        );
        Byte {
            number,
            pointer: Lane {
                bits: self.t.join(self.t.unknown("position", 3, &[number.bits]), punned.bits),
                undef: number.undef,
                ..punned
            }
            .poisoned(self.t, number.poison),
            partial_width: self.t.int(WIDTH_BITS, 0),
        }
    }

    pub(super) fn undefined_byte(&self) -> Byte {
        let undefined = |width| Lane { bits: self.t.int(width, 0), poison: FALSE, undef: TRUE };
        Byte {
            number: undefined(8),
            pointer: undefined(3 + BLOCK_BITS + self.word),
            partial_width: self.t.int(WIDTH_BITS, 0),
        }
    }

    fn any_byte(&self, role: Role, name: &str, location: &[Term], kind_limit: Kind) -> Byte {
        let (t, pointer_type) = (self.t, (TypeId::PTR, BLOCK_BITS + self.word));
        let pointer = self.any_lane(Some(role), &format!("{name} pointer"), pointer_type, location, kind_limit);
        Byte {
            number: self.any_lane(Some(role), name, (TypeId::I8, 8), location, kind_limit),
            pointer: Lane {
                bits: t.join(t.unknown(&format!("{name} position"), 3, location), pointer.bits),
                ..pointer
            },
            partial_width: t.unknown(&format!("{name} width"), WIDTH_BITS, location),
        }
    }

    fn choose_byte(&self, condition: Term, yes: Byte, no: Byte) -> Byte {
        Byte {
            number: Lane::choose(self.t, condition, yes.number, no.number),
            pointer: Lane::choose(self.t, condition, yes.pointer, no.pointer),
            partial_width: self.t.choose(condition, yes.partial_width, no.partial_width),
        }
    }

    pub(super) fn advanced(&self, pointer: Term, bytes: Term) -> Term {
        self.t.join(self.block(pointer), self.t.apply(Opcode::Add, self.offset(pointer), bytes))
    }

    /// How far `pointer` lies from `start`, and whether that is within `length` bytes of the same object.
    pub(super) fn distance(&self, pointer: Term, start: Term, length: Term) -> (Term, Term) {
        let (t, is_same) = (self.t, self.t.equal(self.block(pointer), self.block(start)));
        if is_same == FALSE {
            return (length, FALSE);
        }
        let distance = t.apply(Opcode::Sub, self.offset(pointer), self.offset(start));
        (distance, t.and(is_same, t.below(distance, length)))
    }

    pub(super) fn read(&self, role: Role, log: &[Event], pointer: Term) -> Byte {
        let (t, block) = (self.t, self.block(pointer));
        let mut writes = Vec::new();
        for (index, event) in log.iter().enumerate().rev().take_while(|_| !self.is_spent()) {
            let (distance, is_inside) = match event.change {
                Change::Call { number, reads } => {
                    let is_written = if reads { TRUE } else { t.unknown("writes", 1, &[number, pointer]) };
                    let is_out_of_reach = t.or(self.is_at_least(Kind::Private, block), self.is_constant(block));
                    (pointer, t.and(is_written, t.not(is_out_of_reach)))
                }
                _ => self.distance(pointer, event.pointer, event.length),
            };
            let hits = t.and(event.when, is_inside);
            let byte = match &event.change {
                _ if hits == FALSE => continue,
                Change::Bytes(bytes) if bytes.is_empty() => continue,
                Change::Bytes(bytes) | Change::Initial(bytes) => match t.value(distance) {
                    Some(known) => bytes[usize::try_from(known).unwrap_or(0).min(bytes.len() - 1)],
                    None => bytes
                        .iter()
                        .enumerate()
                        .fold(bytes[0], |rest, (at, &byte)| self.choose_byte(t.is(distance, at), byte, rest)),
                },
                Change::Fill(byte) => *byte,
                Change::Copy(source) => self.read(role, &log[..index], self.advanced(*source, distance)),
                Change::Life(_) => self.undefined_byte(),
                Change::Call { number, .. } => self.any_byte(role, "written", &[*number, pointer], Kind::Private),
            };
            writes.push((hits, byte));
            if hits == TRUE {
                break;
            }
        }
        let first = match self.is_resumed {
            true => self.any_byte(role, "memory", &[pointer], Kind::Private),
            false => self.choose_byte(
                self.is_at_least(Kind::Escaped, block),
                self.undefined_byte(),
                self.any_byte(role, "memory", &[pointer], Kind::Escaped),
            ),
        };
        writes
            .into_iter()
            .rev()
            .take_while(|_| !self.is_spent())
            .fold(first, |older, (hits, byte)| self.choose_byte(hits, byte, older))
    }

    pub(super) fn is_alive(&self, log: &[Event], block: Term) -> Term {
        let (t, is_lasting) = (self.t, self.is_lasting(block));
        let first = if is_lasting == TRUE { TRUE } else { t.or(is_lasting, t.unknown("alive", 1, &[block])) };
        let first = match self.has_initial_lifetimes {
            true => t.choose(self.is_at_least(Kind::Escaped, block), t.unknown("started", 1, &[block]), first),
            false => first,
        };
        log.iter().take_while(|_| !self.is_spent()).fold(first, |is_alive, event| match event.change {
            Change::Life(starts) => t.choose(
                t.and(event.when, t.equal(block, self.block(event.pointer))),
                t.int(1, u8::from(starts)),
                is_alive,
            ),
            Change::Call { number, .. } if is_lasting != TRUE => {
                t.and(is_alive, t.or(is_lasting, t.implies(event.when, t.unknown("kept", 1, &[number, block]))))
            }
            _ => is_alive,
        })
    }

    /// Whether so many bytes lie inside the object.
    pub(super) fn holds(&self, pointer: Term, length: Term) -> Term {
        let (t, size, offset) = (self.t, self.size(self.block(pointer)), self.offset(pointer));
        t.not(t.or(t.below(size, offset), t.below(t.apply(Opcode::Sub, size, offset), length)))
    }
}
