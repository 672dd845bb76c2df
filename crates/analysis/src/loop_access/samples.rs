//! An offset in single iterations: for the plot, and as evidence that it turns or that two accesses meet.

use phiddle_ir::{BlockId, Value};

use super::pair::AccessAddress;
use crate::scev::algebra::Point;
use crate::scev::{Atom, ExitLimit, Range, ScalarEvolution};

/// An iteration, and the offset then.
pub type Sample = (i128, i128);

/// An access in the iterations of one of its loops, with the others in their first.
pub struct Sampler<'a> {
    /// The analysis of the function.
    pub evolution: &'a ScalarEvolution<'a>,
    /// The access.
    pub site: &'a AccessAddress,
    /// The sampled loop.
    pub header: BlockId,
    /// The values of symbols.
    pub value: &'a dyn Fn(Value) -> Option<i128>,
}

impl Sampler<'_> {
    fn point(&self, iteration: i128) -> Point<'_> {
        Point { value: self.value, ..Point::new(self.header, iteration) }
    }

    /// The offset in `iteration`, if all its symbols have values.
    pub fn offset(&self, iteration: i128, is_signed: bool) -> Option<i128> {
        self.evolution.algebra.evaluate(self.site.expr.reading(is_signed), &self.point(iteration))
    }

    /// Whether some part of the offset has wrapped since the iteration before.
    pub fn wraps(&self, iteration: i128, is_signed: bool) -> bool {
        let lost = |iteration| {
            let ideal = Point { ignores_wrapping: true, ..self.point(iteration) };
            self.evolution
                .algebra
                .evaluate(self.site.expr.reading(is_signed), &ideal)?
                .checked_sub(self.offset(iteration, is_signed)?)
        };
        iteration > 0 && lost(iteration) != lost(iteration - 1)
    }

    /// The last iteration of `header` in which control gets as far as the access, given the iteration of the sampled
    /// loop.
    fn last_of(&self, header: BlockId, iteration: i128) -> Option<i128> {
        let algebra = &self.evolution.algebra;
        let count = algebra.counts[header].as_ref().filter(|count| count.exact.is_some())?;
        let last = |limit: &ExitLimit| {
            let is_passed = limit.is_passed(&algebra.dominators, self.site.block);
            Some(algebra.evaluate(&limit.count, &self.point(iteration))? - i128::from(is_passed))
        };
        count.limits.iter().map(last).min()?
    }

    /// The last iteration in which the access runs, if that is known.
    pub fn last(&self) -> Option<i128> {
        self.last_of(self.header, 0)
    }

    /// Whether the access is sure to run in this iteration, once its nest is entered.
    pub(crate) fn runs(&self, iteration: i128) -> bool {
        let (evolution, mut inner) = (self.evolution, self.site.block);
        self.site.headers.iter().all(|&header| {
            let is_on_every_path = evolution.summaries.is_on_every_path(&evolution.algebra.dominators, header, inner);
            inner = header;
            is_on_every_path
                && self.last_of(header, iteration) >= Some(if header == self.header { iteration } else { 0 })
        })
    }

    /// The first `count` iterations, and those around the first wrap of each counter that the offset is made of.
    pub fn iterations(&self, count: i128, around: i128) -> Vec<i128> {
        let (algebra, expr) = (&self.evolution.algebra, &self.site.expr);
        let first_wrap = |atom: &Atom| {
            let Atom::Wrap { of, width, is_signed } = atom else { return None };
            let window = Range::of_type(*width, *is_signed);
            let [start, next] = [0, 1].map(|iteration| algebra.evaluate(of, &self.point(iteration)));
            let step = Range::of_type(*width, true).wrap(next?.checked_sub(start?)?);
            (step != 0).then_some((window + Range::only(-window.wrap(start?))).over(step).most + 1)
        };
        let atoms = [&expr.signed, &expr.unsigned].map(|reading| algebra.atoms(reading)).concat();
        let wraps = atoms.iter().filter_map(|atom| first_wrap(&atom.1)).flat_map(|wrap| wrap - around..wrap + around);
        let last = self.last().unwrap_or(count - 1);
        let mut all: Vec<_> = (0..count).chain(wraps).filter(|iteration| (0..=last).contains(iteration)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Offsets that the access is sure to have.
    pub(crate) fn list_certain_samples(&self, count: i128, is_signed: bool) -> Vec<Sample> {
        let running = self.iterations(count, 2).into_iter().filter(|&iteration| self.runs(iteration));
        running.map_while(|iteration| Some((iteration, self.offset(iteration, is_signed)?))).collect()
    }
}

/// Three samples over which the offset rises and falls.
pub(crate) fn find_turn(samples: &[Sample]) -> Option<[Sample; 3]> {
    let mut changes = samples.to_vec();
    changes.dedup_by_key(|sample| sample.1);
    changes.array_windows().find(|[a, b, c]| (a.1 < b.1) != (b.1 < c.1)).copied()
}

/// Whether accesses of these sizes at these offsets overlap.
pub fn do_overlap(offsets: [i128; 2], sizes: [u64; 2]) -> bool {
    offsets[0] < offsets[1] + i128::from(sizes[1]) && offsets[1] < offsets[0] + i128::from(sizes[0])
}
