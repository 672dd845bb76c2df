//! Whether two accesses can touch the same byte: the guard that decides if a test may run, and the tests on symbols.

use std::rc::Rc;

use num_integer::gcd;
use phiddle_ir::{BlockId, InstId, Value};

use super::equations::{DependenceTest, Index, Solution, classify, solve};
use super::monotonicity::LoopNest;
use crate::scev::{Algebra, Atom, Factor, Poly, Range, ScevExpr};

/// The largest stride or distance that the tests take.
const MAX_NUMBER: u128 = 1 << 66;

/// The address of a `load` or a `store`, as an expression.
pub struct AccessAddress {
    pub(crate) inst: InstId,
    pub(crate) block: BlockId,
    /// The loops around it, innermost first.
    pub headers: Vec<BlockId>,
    /// The address.
    pub expr: Rc<ScevExpr>,
    /// The number of bytes accessed, unless that depends on `vscale`.
    pub size: Option<u64>,
}

impl AccessAddress {
    /// Whether `factor` changes in one of the loops around the access.
    pub fn varies_with(&self, algebra: &Algebra, factor: Factor) -> bool {
        self.nest(algebra).changes(factor)
    }

    pub(crate) fn nest<'a>(&'a self, algebra: &'a Algebra) -> LoopNest<'a> {
        LoopNest { algebra, headers: &self.headers, at: self.block }
    }
}

/// Why no test may run.
pub enum Obstacle {
    /// The accesses have these different bases, which may point into one object.
    DifferentBases([Value; 2]),
    /// This common base changes in a loop.
    VaryingBase(Value),
    /// The function has a cycle that is not a natural loop.
    Irreducible,
    /// The offset of the source (0) or the sink (1) is not linear, because of this factor if one is given.
    NotLinear(usize, Option<Factor>),
    /// The size of an access depends on `vscale`.
    UnknownSize,
    /// An access may straddle the point at which offsets wrap.
    MayStraddleWrap,
    /// This test needs the value of this polynomial.
    Symbolic(DependenceTest, Poly),
}

/// Two accesses with one base, which does not change in their loops.
pub(crate) struct AccessPair<'a> {
    pub(crate) algebra: &'a Algebra,
    pub(crate) sites: [&'a AccessAddress; 2],
}

impl AccessPair<'_> {
    /// The loops around both, outermost first.
    pub(crate) fn common(&self) -> Vec<BlockId> {
        let [a, b] = self.sites.map(|site| site.headers.iter().rev());
        a.zip(b).take_while(|pair| pair.0 == pair.1).map(|pair| *pair.0).collect()
    }

    /// Tests the signed offsets; or, if those may wrap, the unsigned ones.
    pub(crate) fn test(&self) -> Result<Solution, Obstacle> {
        let reading = |is_signed| {
            let offsets = self.sites.map(|site| site.expr.reading(is_signed));
            let is_clear = |(site, offset): (&&AccessAddress, &Poly)| {
                let end = Range::of_type(site.expr.width, is_signed).most + 1 - i128::from(site.size.unwrap_or(0));
                site.size == Some(1)
                    || is_signed && site.expr.is_in_object
                    || self.algebra.upper(offset, site.block) <= end
            };
            self.test_offsets(offsets).and_then(|solution| match self.sites.iter().zip(offsets).all(is_clear) {
                true => Ok(solution),
                false => Err(Obstacle::MayStraddleWrap),
            })
        };
        reading(true).or_else(|obstacle| reading(false).map_err(|_| obstacle))
    }

    /// What the tests say if wrapping is ignored.
    pub(crate) fn test_unguarded(&self) -> Option<Solution> {
        let [a, b] = self.sites.map(|site| self.unwrapped(&site.expr.signed));
        self.test_offsets([&a?, &b?]).ok()
    }

    fn unwrapped(&self, poly: &Poly) -> Option<Poly> {
        poly.expand(&mut |factor| match factor {
            Factor::Atom(id) if let Atom::Wrap { of, .. } = &*self.algebra.atom(id) => self.unwrapped(of),
            _ => Some(factor.into()),
        })
    }

    /// An offset's start, and its stride in each loop of its access.
    fn linear(&self, side: usize, offset: &Poly) -> Result<(Poly, Vec<Poly>), Obstacle> {
        let (site, mut start) = (self.sites[side], offset.clone());
        let mut stride = |&header| {
            let (stride, rest) = start.split(Factor::Choose(header, 1));
            start = rest;
            stride
        };
        let strides: Vec<_> = site.headers.iter().map(&mut stride).collect();
        let nest = site.nest(self.algebra);
        let changing = strides.iter().chain([&start]).flat_map(Poly::factors).find(|&factor| nest.changes(factor));
        match changing {
            Some(factor) => Err(Obstacle::NotLinear(side, Some(factor).filter(|it| matches!(it, Factor::Atom(_))))),
            None => Ok((start, strides)),
        }
    }

    fn test_offsets(&self, offsets: [&Poly; 2]) -> Result<Solution, Obstacle> {
        let ([a, b], common) = (self.sites, self.common());
        let (first, second) = (self.linear(0, offsets[0])?, self.linear(1, offsets[1])?);
        let sizes = a.size.zip(b.size).ok_or(Obstacle::UnknownSize)?;
        // The values of the first offset less the second at which they overlap.
        let overlap = Range::new(1 - i128::from(sizes.0), i128::from(sizes.1) - 1);
        let gap = first.0.minus(&second.0).ok_or(Obstacle::NotLinear(0, None))?;

        let own = |site: &AccessAddress| site.headers.iter().rev().skip(common.len()).copied().collect::<Vec<_>>();
        let headers = [common.clone(), own(a), own(b)].concat();
        let place = |site: &AccessAddress, header| site.headers.iter().position(|&it| it == header);
        let stride =
            |site, strides: &[Poly], header| place(site, header).map_or(Poly::default(), |at| strides[at].clone());
        let strides: Vec<_> = headers.iter().map(|&it| [stride(a, &first.1, it), stride(b, &second.1, it)]).collect();

        let number = |poly: &Poly| poly.as_constant().filter(|number| number.unsigned_abs() <= MAX_NUMBER);
        let index = |(&header, [x, y]): (&BlockId, &[Poly; 2])| {
            let last =
                self.sites.map(|it| place(it, header).map_or(0, |_| self.algebra.get_max_iteration(header, it.block)));
            Some(Index { strides: [number(x)?, number(y)?], last, is_common: common.contains(&header) })
        };
        let indices = headers.iter().zip(&strides).map(index).collect::<Option<Vec<_>>>();
        let numeric = indices.zip(number(&gap)).map(|it| solve(&it.0, overlap + Range::only(-it.1), a.inst == b.inst));

        let used: Vec<_> = strides.iter().filter(|pair| pair.iter().any(|it| !it.terms().is_empty())).collect();
        let shape: Vec<_> = used.iter().map(|pair| pair.each_ref().map(|it| !it.terms().is_empty())).collect();
        let test = classify(&shape, used.iter().all(|pair| pair[0] == pair[1]));
        let independent = |test| Ok(Solution { test, is_exact: true, levels: None });
        let symbolic = gap.terms().iter().filter(|term| !term.0.is_empty());
        let divisor = strides.iter().flatten().flat_map(Poly::terms).chain(symbolic).map(|term| term.1).fold(0, gcd);
        match numeric {
            Some(solution) if solution.levels.is_none() => Ok(solution),
            _ if self.is_below(offsets, overlap.least, 0) || self.is_below(offsets, -overlap.most, 1) => {
                independent(test)
            }
            Some(solution) => Ok(solution),
            None if (overlap + Range::only(-gap.constant_term())).over(divisor).is_empty() => {
                independent(DependenceTest::Gcd)
            }
            None => {
                let unknown = strides.iter().flatten().find(|stride| number(stride).is_none()).unwrap_or(&gap);
                Err(Obstacle::Symbolic(test, unknown.clone()))
            }
        }
    }

    /// Whether the offset on this side, at its highest, less the other at its lowest, is below `limit`.
    fn is_below(&self, offsets: [&Poly; 2], limit: i128, side: usize) -> bool {
        let highest = |site: &AccessAddress, mut poly: Poly| {
            while self.algebra.innermost(&poly).is_some() {
                poly = self.algebra.highest(&poly, site.block)?;
            }
            (!site.nest(self.algebra).varies(&poly)).then_some(poly)
        };
        let (own, other) = (
            highest(self.sites[side], offsets[side].clone()),
            highest(self.sites[1 - side], offsets[1 - side].negated()),
        );
        own.zip(other)
            .and_then(|it| it.0.plus(&it.1))
            .is_some_and(|most| self.algebra.upper(&most, self.sites[0].block) < limit)
    }
}
