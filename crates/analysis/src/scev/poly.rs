//! Polynomials with integer coefficients.
//!
//! The iteration number `k` of a loop enters as the binomial coefficients C(k, 1), C(k, 2) and so on, because their
//! coefficients are just the entries of a chain of recurrences: `{a,+,b,+,c}` is a + b·C(k, 1) + c·C(k, 2) (Bachmann,
//! Wang and Zima, "Chains of Recurrences", 1994). An operation whose result would be too large gives `None`.

use phiddle_ir::BlockId;

const MAX_TERMS: usize = 32;
const MAX_FACTORS: usize = 6;
const MAX_ORDER: u8 = 4;
const MAX_COEFFICIENT: u128 = 1 << 126;

/// A handle to an [`crate::algebra::Atom`].
pub type AtomId = u32;

/// An unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Factor {
    /// C(k, n) for the iteration k of the loop with this header. A term has at most one for each loop.
    Choose(BlockId, u8),
    /// An atom.
    Atom(AtomId),
}

/// A coefficient times some factors, which are sorted.
pub type Term = (Vec<Factor>, i128);

/// A sum of terms. They are sorted and distinct, and none is zero, so equal polynomials are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly(Vec<Term>);

/// C(k, n).
pub(crate) fn choose(k: i128, n: u8) -> Option<i128> {
    (0..i128::from(n)).try_fold(1i128, |product, step| Some(product.checked_mul(k - step)? / (step + 1)))
}

impl From<i128> for Poly {
    fn from(number: i128) -> Poly {
        Poly(Vec::from_iter((number != 0).then_some((Vec::new(), number))))
    }
}

impl From<Factor> for Poly {
    fn from(factor: Factor) -> Poly {
        Poly(vec![(vec![factor], 1)])
    }
}

impl Poly {
    /// The sum of any terms.
    pub(crate) fn sum(mut terms: Vec<Term>) -> Option<Poly> {
        terms.sort_unstable();
        let mut merged: Vec<Term> = Vec::with_capacity(terms.len());
        for (factors, coefficient) in terms {
            match merged.last_mut() {
                Some(last) if last.0 == factors => last.1 = last.1.checked_add(coefficient)?,
                _ => merged.push((factors, coefficient)),
            }
        }
        merged.retain(|term| term.1 != 0);
        let is_small = |term: &Term| term.0.len() <= MAX_FACTORS && term.1.unsigned_abs() <= MAX_COEFFICIENT;
        (merged.len() <= MAX_TERMS && merged.iter().all(is_small)).then_some(Poly(merged))
    }

    /// The iteration number of a loop.
    pub(crate) fn iteration(header: BlockId) -> Poly {
        Factor::Choose(header, 1).into()
    }

    /// Its terms, in order.
    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub(crate) fn factors(&self) -> impl Iterator<Item = Factor> + '_ {
        self.0.iter().flat_map(|term| term.0.iter().copied())
    }

    pub(crate) fn constant_term(&self) -> i128 {
        self.0.first().filter(|term| term.0.is_empty()).map_or(0, |term| term.1)
    }

    /// Its value, if it is a constant.
    pub fn as_constant(&self) -> Option<i128> {
        self.factors().next().is_none().then(|| self.constant_term())
    }

    /// The atom that it is, and nothing more.
    pub(crate) fn as_atom(&self) -> Option<AtomId> {
        match &self.0[..] {
            [(factors, 1)] if let [Factor::Atom(atom)] = factors[..] => Some(atom),
            _ => None,
        }
    }

    pub(crate) fn plus(&self, other: &Poly) -> Option<Poly> {
        Poly::sum([&self.0[..], &other.0[..]].concat())
    }

    pub(crate) fn minus(&self, other: &Poly) -> Option<Poly> {
        self.plus(&other.negated())
    }

    pub(crate) fn offset(&self, number: i128) -> Option<Poly> {
        self.plus(&number.into())
    }

    /// Its negation.
    pub fn negated(&self) -> Poly {
        self.map_coefficients(|coefficient| -coefficient)
    }

    pub(crate) fn map_coefficients(&self, map: impl Fn(i128) -> i128) -> Poly {
        Poly(self.0.iter().map(|term| (term.0.clone(), map(term.1))).filter(|term| term.1 != 0).collect())
    }

    /// The quotient, if `divisor` divides every coefficient.
    pub(crate) fn divided(&self, divisor: i128) -> Option<Poly> {
        self.0.iter().all(|term| term.1 % divisor == 0).then(|| self.map_coefficients(|it| it / divisor))
    }

    /// The terms for which `is_first` holds, and the rest.
    pub fn partition(&self, is_first: impl Fn(&[Factor]) -> bool) -> (Poly, Poly) {
        let (first, rest) = self.0.iter().cloned().partition(|term| is_first(&term.0));
        (Poly(first), Poly(rest))
    }

    /// `(c, r)` such that this is `c * factor + r`, and `r` lacks the factor.
    pub(crate) fn split(&self, factor: Factor) -> (Poly, Poly) {
        let (mut with, rest) = self.partition(|factors| factors.contains(&factor));
        for (factors, _) in &mut with.0 {
            factors.remove(factors.partition_point(|&other| other < factor));
        }
        with.0.sort_unstable();
        (with, rest)
    }

    pub(crate) fn times(&self, other: &Poly) -> Option<Poly> {
        let mut terms = Vec::new();
        for (a, b) in self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b))) {
            let mut factors = [&a.0[..], &b.0[..]].concat();
            factors.sort_unstable();
            push_product(&mut terms, factors, a.1.checked_mul(b.1)?)?;
        }
        Poly::sum(terms)
    }

    /// The sum of this over the iterations of a loop before the current one. No atom may vary in that loop.
    pub(crate) fn summed(&self, header: BlockId) -> Option<Poly> {
        let raise = |(factors, coefficient): &Term| {
            let (own, mut rest): (Vec<_>, Vec<_>) = factors.iter().partition(|it| order_in(**it, header).is_some());
            let order = own.first().and_then(|&it| order_in(it, header)).unwrap_or(0) + 1;
            rest.push(Factor::Choose(header, order));
            rest.sort_unstable();
            (order <= MAX_ORDER).then_some((rest, *coefficient))
        };
        Poly::sum(self.0.iter().map(raise).collect::<Option<_>>()?)
    }

    /// The entries of this as a chain of recurrences in a loop.
    pub fn chain(&self, header: BlockId) -> Vec<Poly> {
        let order = self.factors().filter_map(|factor| order_in(factor, header)).max().unwrap_or(0);
        let start = self.partition(|factors| factors.iter().any(|&factor| order_in(factor, header).is_some())).1;
        std::iter::once(start).chain((1..=order).map(|n| self.split(Factor::Choose(header, n)).0)).collect()
    }

    /// This, with each factor replaced by a polynomial.
    pub(crate) fn expand(&self, replace: &mut dyn FnMut(Factor) -> Option<Poly>) -> Option<Poly> {
        let mut terms = Vec::new();
        for (factors, coefficient) in &self.0 {
            terms.extend(
                factors.iter().try_fold(Poly::from(*coefficient), |product, &it| product.times(&replace(it)?))?.0,
            );
        }
        Poly::sum(terms)
    }
}

fn order_in(factor: Factor, header: BlockId) -> Option<u8> {
    match factor {
        Factor::Choose(own, order) if own == header => Some(order),
        _ => None,
    }
}

/// Adds a term whose factors may have two for one loop: C(k, a)·C(k, b) is the sum of C(n, a)·C(a, n − b)·C(k, n).
fn push_product(terms: &mut Vec<Term>, factors: Vec<Factor>, coefficient: i128) -> Option<()> {
    let clash = factors.windows(2).enumerate().find_map(|(at, pair)| match pair[0] {
        Factor::Choose(header, a) => Some((at, header, a, order_in(pair[1], header)?)),
        Factor::Atom(_) => None,
    });
    let Some((at, header, a, b)) = clash else {
        terms.push((factors, coefficient));
        return (terms.len() <= MAX_TERMS * MAX_TERMS).then_some(());
    };
    (b..=Some(a + b).filter(|&order| order <= MAX_ORDER)?).try_for_each(|n| {
        let factors = [&factors[..at], &[Factor::Choose(header, n)], &factors[at + 2..]].concat();
        push_product(terms, factors, coefficient.checked_mul(choose(n.into(), a)? * choose(a.into(), n - b)?)?)
    })
}
