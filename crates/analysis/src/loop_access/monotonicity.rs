//! Whether an offset moves one way only as each loop goes on. It is an exact polynomial, so this is a matter of signs.

use phiddle_ir::BlockId;

use crate::scev::{Algebra, Atom, Factor, Poly, Range};

/// How a polynomial moves as one loop goes on, with the others held still.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Flat,
    Up,
    Down,
    /// Up throughout the nest, or down throughout.
    Either,
}

impl Trend {
    fn and(self, other: Trend) -> Option<Trend> {
        match (self, other) {
            (Trend::Flat, other) | (other, Trend::Flat) => Some(other),
            _ => (self == other && self != Trend::Either).then_some(self),
        }
    }
}

/// The loops around a block, innermost first.
pub(crate) struct LoopNest<'a> {
    pub(crate) algebra: &'a Algebra,
    pub(crate) headers: &'a [BlockId],
    pub(crate) at: BlockId,
}

impl LoopNest<'_> {
    pub(crate) fn changes(&self, factor: Factor) -> bool {
        self.headers.last().is_some_and(|&outermost| self.algebra.changes(factor, outermost))
    }

    pub(crate) fn varies(&self, poly: &Poly) -> bool {
        poly.factors().any(|factor| self.changes(factor))
    }

    /// The error is the factor that prevents a proof, if one alone does.
    pub(crate) fn prove_monotonic(&self, poly: &Poly) -> Result<(), Option<Factor>> {
        let is_erratic = |atom: &Atom| matches!(atom, Atom::Value(..) | Atom::Wrap { .. } | Atom::Remainder(..));
        if let Some((factor, _)) =
            self.algebra.atoms(poly).into_iter().find(|it| is_erratic(&it.1) && self.changes(it.0))
        {
            return Err(Some(factor));
        }
        self.headers.iter().try_for_each(|&header| self.trend(poly, header).map(drop)).ok_or(None)
    }

    fn trend(&self, poly: &Poly, header: BlockId) -> Option<Trend> {
        let mut moving: Vec<_> = poly.factors().filter(|&factor| self.moves_with(factor, header)).collect();
        moving.sort_unstable();
        moving.dedup();
        moving.iter().try_fold(Trend::Flat, |sum, &factor| {
            let scale = Some(poly.split(factor).0).filter(|scale| !scale.factors().any(|it| moving.contains(&it)))?;
            sum.and(match (self.factor_trend(factor, header)?, self.algebra.interval(&scale, self.at)) {
                (trend @ Trend::Flat, _) | (trend, Range { least: 0.., .. }) => trend,
                (Trend::Up, Range { most: ..=0, .. }) => Trend::Down,
                (Trend::Down, Range { most: ..=0, .. }) => Trend::Up,
                _ => (!self.varies(&scale)).then_some(Trend::Either)?,
            })
        })
    }

    fn moves_with(&self, factor: Factor, header: BlockId) -> bool {
        match factor {
            Factor::Choose(own, _) => own == header,
            Factor::Atom(id) => self
                .algebra
                .atom(id)
                .parts()
                .into_iter()
                .flat_map(Poly::factors)
                .any(|inner| self.moves_with(inner, header)),
        }
    }

    fn factor_trend(&self, factor: Factor, header: BlockId) -> Option<Trend> {
        let Factor::Atom(id) = factor else { return Some(Trend::Up) };
        match &*self.algebra.atom(id) {
            Atom::Quotient(a, b) if self.trend(b, header)? == Trend::Flat => self.trend(a, header),
            Atom::Extreme { of: [a, b], .. } => self.trend(a, header)?.and(self.trend(b, header)?),
            _ => None,
        }
    }
}
