//! How large a polynomial can be in a block. Interval arithmetic gives a first answer. It forgets that `i` and `n` are
//! related in `i < n`, so a second one comes from putting a loop's count in place of its iteration number.

use phiddle_ir::BlockId;

use super::algebra::{Algebra, Atom};
use super::poly::{Factor, Poly, choose};
use super::range::{INFINITY, Range};

/// How many factors are put out of the way, one after the other, in search of a better bound.
const DEPTH: u32 = 5;

impl Algebra {
    /// The last iteration of a loop in which `at` can run, at the latest.
    pub fn get_max_iteration(&self, header: BlockId, at: BlockId) -> i128 {
        let limits = self.counts[header].iter().flat_map(|count| &count.limits).filter(|limit| limit.most < INFINITY);
        limits
            .map(|limit| limit.most - i128::from(limit.is_passed(&self.dominators, at)))
            .min()
            .unwrap_or(INFINITY)
            .max(0)
    }

    /// The same as a polynomial, by the loop's first exit whose count is known.
    pub(crate) fn last_iteration(&self, header: BlockId, at: BlockId) -> Option<Poly> {
        let limit = self.counts[header].as_ref()?.limits.first()?;
        if !limit.is_passed(&self.dominators, at) {
            return Some(limit.count.clone());
        }
        // The exit has been passed, so the count is not 0.
        match limit.count.as_atom().map(|id| self.atom(id)).as_deref() {
            Some(Atom::Extreme { of: [zero, count], is_max: true, .. }) if zero.as_constant() == Some(0) => {
                count.offset(-1)
            }
            _ => limit.count.offset(-1),
        }
    }

    pub(crate) fn interval(&self, poly: &Poly, at: BlockId) -> Range {
        let term = |(factors, coefficient): &(Vec<Factor>, i128)| {
            factors
                .iter()
                .fold(Range::only(*coefficient), |product, &factor| product * self.factor_interval(factor, at))
        };
        poly.terms().iter().map(term).fold(Range::only(0), |sum, term| sum + term)
    }

    fn factor_interval(&self, factor: Factor, at: BlockId) -> Range {
        let id = match factor {
            Factor::Choose(header, n) => {
                return Range::new(0, choose(self.get_max_iteration(header, at), n).unwrap_or(INFINITY));
            }
            Factor::Atom(id) => id,
        };
        let atom = self.atom(id);
        let both = |a, b| [a, b].map(|part| self.interval(part, at));
        match &*atom {
            Atom::Value(_, width) => Range::of_type(*width, true),
            Atom::Wrap { width, is_signed, .. } => Range::of_type(*width, *is_signed),
            Atom::Quotient(a, b) => {
                let [a, b] = both(a, b);
                Range::new(0, if a.most < INFINITY { a.most.max(0) / b.least.max(1) } else { INFINITY })
            }
            Atom::Remainder(a, b) => {
                let [a, b] = both(a, b);
                Range::new(
                    0,
                    a.most.min(b.most).max(0) - i128::from(b.most <= a.most && (1..INFINITY).contains(&b.most)),
                )
            }
            Atom::Extreme { of: [a, b], is_max, .. } => {
                let ([a, b], pick) = (both(a, b), if *is_max { i128::max } else { i128::min });
                Range::new(pick(a.least, b.least), pick(a.most, b.most))
            }
        }
    }

    pub(crate) fn is_within(&self, poly: &Poly, window: Range, at: BlockId) -> bool {
        let plain = self.interval(poly, at);
        (plain.least >= window.least || self.lower(poly, at) >= window.least)
            && (plain.most <= window.most || self.upper(poly, at) <= window.most)
    }

    pub(crate) fn lower(&self, poly: &Poly, at: BlockId) -> i128 {
        -self.upper(&poly.negated(), at)
    }

    pub(crate) fn upper(&self, poly: &Poly, at: BlockId) -> i128 {
        let padded = self.assumed.iter().filter_map(|fact| poly.plus(fact));
        padded.map(|padded| self.interval(&padded, at).most).fold(self.upper_within(poly, at, DEPTH), i128::min)
    }

    fn upper_within(&self, poly: &Poly, at: BlockId, depth: u32) -> i128 {
        let plain = self.interval(poly, at).most;
        let better = || {
            let upper = |poly: &Poly| self.upper_within(poly, at, depth - 1);
            if let Some(highest) = self.highest(poly, at) {
                return Some(upper(&highest));
            }
            poly.factors().find_map(|factor| {
                let (Factor::Atom(id), (coefficient, rest)) = (factor, poly.split(factor)) else { return None };
                let scale = coefficient.as_constant()?;
                let with = |part: &Poly, scale: i128| Some(upper(&part.times(&scale.into())?.plus(&rest)?));
                match &*self.atom(id) {
                    Atom::Extreme { of: [a, b], is_max, .. } => {
                        let (a, b) = (with(a, scale)?, with(b, scale)?);
                        Some(if *is_max == (scale > 0) { a.max(b) } else { a.min(b) })
                    }
                    Atom::Quotient(a, b) => {
                        with(a, scale / b.as_constant().filter(|&b| b > 0 && scale > 0 && scale % b == 0)?)
                    }
                    _ => None,
                }
            })
        };
        if depth == 0 { plain } else { better().map_or(plain, |better| better.min(plain)) }
    }

    /// A polynomial that is no less than this one, with the iteration of its innermost loop set to the first or the
    /// last.
    pub(crate) fn highest(&self, poly: &Poly, at: BlockId) -> Option<Poly> {
        let header = self.innermost(poly)?;
        let (step, rest) = poly.split(Factor::Choose(header, 1));
        match self.interval(&step, at) {
            _ if step.terms().is_empty() => None,
            Range { most: ..=0, .. } => Some(rest),
            Range { least: 0.., .. } => step.times(&self.last_iteration(header, at)?)?.plus(&rest),
            _ => None,
        }
    }

    /// The deepest loop whose iteration is a factor.
    pub fn innermost(&self, poly: &Poly) -> Option<BlockId> {
        let headers = poly
            .factors()
            .filter_map(|factor| if let Factor::Choose(header, _) = factor { Some(header) } else { None });
        headers.max_by_key(|&header| self.loops.depth(header))
    }
}
