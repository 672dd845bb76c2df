//! What a polynomial cannot express: values that are not understood, wrapping, division, and the greater of two.
//!
//! Each constructor simplifies where it can. It takes the block in which the result is used, since that bounds the
//! iteration numbers.

use std::rc::Rc;

use phiddle_ir::{BlockId, SecondaryMap, Value};
use rustc_hash::FxHashMap;

use super::exit_limit::BackedgeTakenInfo;
use super::poly::{AtomId, Factor, Poly, choose};
use super::range::Range;
use crate::{Dominators, Loops};

/// The most factors that an atom may hold, at any depth.
const MAX_SIZE: usize = 48;

/// An integer that is treated as a whole.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Atom {
    /// The signed reading of a value of this width, as it was last computed.
    Value(Value, u32),
    /// The low bits of a number, read as signed or not.
    #[allow(missing_docs)]
    Wrap { of: Poly, width: u32, is_signed: bool },
    /// The quotient of two numbers that are not negative.
    Quotient(Poly, Poly),
    /// Their remainder.
    Remainder(Poly, Poly),
    /// The greater of two numbers, or the lesser. Whether they were compared as signed matters only in print.
    #[allow(missing_docs)]
    Extreme { of: [Poly; 2], is_max: bool, is_signed: bool },
}

impl Atom {
    /// Its operands.
    pub fn parts(&self) -> Vec<&Poly> {
        match self {
            Atom::Value(..) => Vec::new(),
            Atom::Wrap { of, .. } => vec![of],
            Atom::Quotient(a, b) | Atom::Remainder(a, b) | Atom::Extreme { of: [a, b], .. } => vec![a, b],
        }
    }
}

struct Entry {
    atom: Rc<Atom>,
    /// The loops in which it changes. It changes in those around them too.
    homes: Vec<BlockId>,
    size: usize,
}

/// The atoms of one function, and what is known about its loops.
pub struct Algebra {
    pub(crate) dominators: Dominators,
    /// The loops of the function.
    pub loops: Loops,
    pub(crate) counts: SecondaryMap<BlockId, Option<Rc<BackedgeTakenInfo>>>,
    /// Polynomials that are not negative where the present reasoning applies.
    pub(crate) assumed: Vec<Poly>,
    entries: Vec<Entry>,
    ids: FxHashMap<Rc<Atom>, AtomId>,
}

impl Algebra {
    pub(crate) fn new(dominators: Dominators, loops: Loops) -> Self {
        let (counts, assumed, entries, ids) = Default::default();
        Self { dominators, loops, counts, assumed, entries, ids }
    }

    /// The atom with this handle.
    pub fn atom(&self, id: AtomId) -> Rc<Atom> {
        self.entries[id as usize].atom.clone()
    }

    fn intern(&mut self, atom: Atom, mut homes: Vec<BlockId>) -> Option<Poly> {
        if let Some(&id) = self.ids.get(&atom) {
            return Some(Factor::Atom(id).into());
        }
        let mut size = 1;
        for factor in atom.parts().into_iter().flat_map(Poly::factors) {
            homes.extend(self.homes(&factor));
            size += if let Factor::Atom(inner) = factor { self.entries[inner as usize].size } else { 1 };
        }
        homes.sort_unstable();
        homes.dedup();
        let (atom, id) = (Rc::new(atom), (size <= MAX_SIZE).then_some(self.entries.len() as AtomId)?);
        self.ids.insert(atom.clone(), id);
        self.entries.push(Entry { atom, homes, size });
        Some(Factor::Atom(id).into())
    }

    fn homes<'a>(&'a self, factor: &'a Factor) -> &'a [BlockId] {
        match factor {
            Factor::Choose(header, _) => std::slice::from_ref(header),
            Factor::Atom(id) => &self.entries[*id as usize].homes,
        }
    }

    /// Whether a factor can change while a loop runs.
    pub fn changes(&self, factor: Factor, header: BlockId) -> bool {
        self.homes(&factor).iter().any(|&home| self.loops.contains(header, home))
    }

    pub(crate) fn varies(&self, poly: &Poly, header: BlockId) -> bool {
        poly.factors().any(|factor| self.changes(factor, header))
    }

    /// The start and the step of a polynomial that is linear in a loop's iteration, if neither varies there.
    pub(crate) fn linear(&self, poly: &Poly, header: BlockId) -> Option<(Poly, Poly)> {
        let (step, start) = poly.split(Factor::Choose(header, 1));
        (!self.varies(&start, header) && !self.varies(&step, header)).then_some((start, step))
    }

    /// Every atom of a polynomial, at any depth.
    pub fn atoms(&self, poly: &Poly) -> Vec<(Factor, Rc<Atom>)> {
        let with_inner = |factor| {
            let Factor::Atom(id) = factor else { return Vec::new() };
            let atom = self.atom(id);
            let inner = atom.parts().into_iter().flat_map(|part| self.atoms(part));
            std::iter::once((factor, atom.clone())).chain(inner).collect()
        };
        poly.factors().flat_map(with_inner).collect()
    }

    /// A value that is not understood, and that is computed in `block` if it is an instruction.
    pub(crate) fn value(&mut self, value: Value, width: u32, block: Option<BlockId>) -> Poly {
        let homes = Vec::from_iter(block.and_then(|block| self.loops.innermost(block)));
        self.intern(Atom::Value(value, width), homes).unwrap_or_default()
    }

    /// The simplest polynomial with the same lowest `width` bits.
    pub fn modular(&self, poly: &Poly, width: u32) -> Option<Poly> {
        let reduce = |poly: &Poly| poly.map_coefficients(|it| Range::of_type(width, true).wrap(it));
        let unwrapped = reduce(poly).expand(&mut |factor| match factor {
            Factor::Atom(id)
                if let Atom::Wrap { of, width: own, .. } = &*self.atom(id)
                    && *own >= width =>
            {
                self.modular(of, width)
            }
            _ => Some(factor.into()),
        });
        Some(reduce(&unwrapped?))
    }

    /// The lowest `width` bits of a number, read as signed or not.
    pub(crate) fn wrap(&mut self, poly: &Poly, width: u32, is_signed: bool, at: BlockId) -> Option<Poly> {
        let window = Range::of_type(width, is_signed);
        if self.is_within(poly, window, at) {
            return Some(poly.clone());
        }
        let of = self.modular(poly, width)?;
        let least = self.interval(&of, at).least;
        let shifted = of.offset(window.wrap(least) - least)?;
        let fitting = [&shifted, &of].into_iter().find(|&it| it != poly && self.is_within(it, window, at)).cloned();
        fitting.or_else(|| self.intern(Atom::Wrap { of, width, is_signed }, Vec::new()))
    }

    /// `a / b`, rounded down, if that takes no new atom.
    pub(crate) fn exact_quotient(&mut self, a: &Poly, b: i128, at: BlockId) -> Option<Poly> {
        let whole = a.offset(-a.constant_term().rem_euclid(b))?.divided(b);
        whole.or_else(|| {
            let Atom::Wrap { of, width, is_signed } = &*self.atom(a.as_atom()?) else { return None };
            let width = width.checked_sub(b.trailing_zeros()).filter(|&left| left > 0 && b.count_ones() == 1)?;
            self.wrap(&of.divided(b)?, width, *is_signed, at)
        })
    }

    pub(crate) fn quotient(&mut self, a: &Poly, b: &Poly, at: BlockId) -> Option<Poly> {
        let exact = b.as_constant().filter(|&b| b > 0).and_then(|b| self.exact_quotient(a, b, at));
        exact.or_else(|| self.intern(Atom::Quotient(a.clone(), b.clone()), Vec::new()))
    }

    pub(crate) fn remainder(&mut self, a: &Poly, b: &Poly, at: BlockId) -> Option<Poly> {
        match b.as_constant() {
            Some(1) => Some(Poly::default()),
            Some(b @ 2..) if b.count_ones() == 1 => self.wrap(a, b.trailing_zeros(), false, at),
            Some(b @ 2..) if let Some(a) = a.as_constant() => Some((a % b).into()),
            _ if self.upper(&a.minus(b)?, at) < 0 => Some(a.clone()),
            _ => self.intern(Atom::Remainder(a.clone(), b.clone()), Vec::new()),
        }
    }

    pub(crate) fn extreme(&mut self, of: [Poly; 2], is_max: bool, is_signed: bool, at: BlockId) -> Option<Poly> {
        let excess = of[0].minus(&of[1])?;
        let greater = if self.lower(&excess, at) >= 0 { Some(0) } else { (self.upper(&excess, at) <= 0).then_some(1) };
        match greater {
            Some(greater) => Some(of[if is_max { greater } else { 1 - greater }].clone()),
            None => self.intern(Atom::Extreme { of, is_max, is_signed }, Vec::new()),
        }
    }

    /// A polynomial in one iteration of a loop.
    pub(crate) fn substitute(&mut self, poly: &Poly, header: BlockId, iteration: &Poly, at: BlockId) -> Option<Poly> {
        poly.expand(&mut |factor| match factor {
            Factor::Choose(own, 1) if own == header => Some(iteration.clone()),
            Factor::Choose(own, n) if own == header => Some(choose(iteration.as_constant()?, n)?.into()),
            Factor::Atom(id) if self.changes(factor, header) => {
                let atom = self.atom(id);
                let parts = atom.parts().into_iter().map(|part| self.substitute(part, header, iteration, at));
                let parts: Vec<_> = parts.collect::<Option<_>>()?;
                match *atom {
                    Atom::Value(..) => Some(factor.into()),
                    Atom::Wrap { width, is_signed, .. } => self.wrap(&parts[0], width, is_signed, at),
                    Atom::Quotient(..) => self.quotient(&parts[0], &parts[1], at),
                    Atom::Remainder(..) => self.remainder(&parts[0], &parts[1], at),
                    Atom::Extreme { is_max, is_signed, .. } => {
                        self.extreme(parts.try_into().ok()?, is_max, is_signed, at)
                    }
                }
            }
            _ => Some(factor.into()),
        })
    }

    /// The number that a polynomial is, given the iteration of each loop and each value that is not understood.
    pub(crate) fn evaluate(&self, poly: &Poly, point: &Point<'_>) -> Option<i128> {
        let factor = |factor: Factor| match factor {
            Factor::Choose(header, n) => choose(if header == point.header { point.iteration } else { 0 }, n),
            Factor::Atom(id) => {
                let atom = self.atom(id);
                let parts: Vec<_> =
                    atom.parts().iter().map(|part| self.evaluate(part, point)).collect::<Option<_>>()?;
                match *atom {
                    Atom::Value(value, width) => (point.value)(value).map(|it| Range::of_type(width, true).wrap(it)),
                    // Half a turn is stored as a step down, but an unsigned `i % 2` wraps on its way back to 0.
                    Atom::Wrap { ref of, width, is_signed: false }
                        if point.ignores_wrapping && self.step(of, point) == Some(-(1 << (width - 1))) =>
                    {
                        parts[0].checked_add(point.iteration.checked_mul(1 << width)?)
                    }
                    Atom::Wrap { .. } | Atom::Remainder(..) if point.ignores_wrapping => Some(parts[0]),
                    Atom::Wrap { width, is_signed, .. } => Some(Range::of_type(width, is_signed).wrap(parts[0])),
                    Atom::Quotient(..) => parts[0].checked_div(parts[1]),
                    Atom::Remainder(..) => parts[0].checked_rem(parts[1]),
                    Atom::Extreme { is_max, .. } => {
                        Some(if is_max { parts[0].max(parts[1]) } else { parts[0].min(parts[1]) })
                    }
                }
            }
        };
        poly.terms().iter().try_fold(0i128, |sum, (factors, coefficient)| {
            sum.checked_add(factors.iter().try_fold(*coefficient, |product, &it| product.checked_mul(factor(it)?))?)
        })
    }

    /// What a polynomial in iteration numbers and plain values gains in the first iteration of the point's loop.
    fn step(&self, poly: &Poly, point: &Point<'_>) -> Option<i128> {
        self.atoms(poly).iter().all(|atom| matches!(*atom.1, Atom::Value(..))).then_some(())?;
        let [start, next] = [0, 1].map(|iteration| self.evaluate(poly, &Point { iteration, ..*point }));
        next?.checked_sub(start?)
    }
}

/// One iteration of one loop, with all other loops in their first.
#[derive(Clone, Copy)]
pub(crate) struct Point<'a> {
    pub(crate) header: BlockId,
    pub(crate) iteration: i128,
    pub(crate) value: &'a dyn Fn(Value) -> Option<i128>,
    pub(crate) ignores_wrapping: bool,
}

impl Point<'_> {
    /// A point at which no value that is not understood is known.
    pub(crate) fn new(header: BlockId, iteration: i128) -> Self {
        Self { header, iteration, value: &|_| None, ignores_wrapping: false }
    }
}
