//! Trip counts: how often a loop goes back to its header.
//!
//! An exit that is tested in every iteration gives a count of its own: the first iteration in which it is taken. Each
//! such count bounds the loop's, and if every exit has one, the loop's is the least. Branching on poison is undefined,
//! so the forms of a condition's operands are exact in every iteration that tests it.

use std::cmp::Ordering;
use std::rc::Rc;

use phiddle_ir::{BlockId, Detail, IntPredicate, Opcode, Value};

use super::algebra::{Atom, Point};
use super::evolution::{CacheEntry, ScalarEvolution, ScevExpr};
use super::exit_limit::{BackedgeTakenInfo, ExitLimit};
use super::poly::Poly;
use super::range::Range;
use crate::negated_operand;

/// How many exits of a loop, blocks above it, levels of a condition, and single iterations are looked at.
const MAX_EXITS: usize = 8;
const MAX_GUARDS: usize = 8;
const MAX_LEVELS: u32 = 3;
const MAX_TRIED: i128 = 257;

/// A comparison that keeps a loop going.
struct Test {
    header: BlockId,
    at: BlockId,
    predicate: IntPredicate,
    sides: [ScevExpr; 2],
}

impl ScalarEvolution<'_> {
    /// Computes the backedge-taken count of the loop at `header`, or returns the cached one.
    pub fn get_backedge_taken_info(&mut self, header: BlockId) -> Option<Rc<BackedgeTakenInfo>> {
        if self.algebra.counts[header].is_none() {
            self.algebra.counts[header] = Some(Rc::default());
            self.trail.push(CacheEntry::TripCount(header));
            let (mark, assumed) = (self.trail.len(), std::mem::take(&mut self.algebra.assumed));
            self.algebra.assumed = self.guards(header);
            let count = self.count_exits(header);
            self.forget(mark);
            (self.algebra.counts[header], self.algebra.assumed) = (Some(Rc::new(count.unwrap_or_default())), assumed);
        }
        self.algebra.counts[header].clone()
    }

    /// What the branches on the way to a loop have shown not to be negative.
    fn guards(&mut self, header: BlockId) -> Vec<Poly> {
        let (body, dominators) = (self.view.body, &self.algebra.dominators);
        let passed = |block| {
            let (condition, yes, no) = body.two_way(body.terminator(block)?)?;
            Some((condition, [yes, no].into_iter().find(|&to| dominators.edge_dominates(block, to, header))? == yes))
        };
        let above = std::iter::successors(dominators.idom(header), |&block| dominators.idom(block));
        let conditions: Vec<_> = above.take(MAX_GUARDS).filter_map(passed).collect();
        let fact = |(condition, outcome): (Value, bool)| {
            let test = self.test(condition, outcome, header, header)?;
            match test.predicate {
                IntPredicate::Ne => {
                    (test.sides[1].signed.as_constant() == Some(0)).then(|| test.sides[0].unsigned.offset(-1))?
                }
                _ => test.ordered().and_then(|[low, high]| high.minus(&low)?.offset(-1)),
            }
        };
        conditions.into_iter().filter_map(fact).collect()
    }

    fn count_exits(&mut self, header: BlockId) -> Option<BackedgeTakenInfo> {
        let (body, loop_bodies) = (self.view.body, &self.loop_bodies.as_ref()?[header]);
        let is_tested = |from| self.summaries.is_on_every_path(&self.algebra.dominators, header, from);
        let exits: Vec<_> =
            loop_bodies.exits.iter().take(MAX_EXITS).filter(|exit| is_tested(exit.0)).copied().collect();
        let (mut is_exact, mut limits) = (exits.len() == loop_bodies.exits.len(), Vec::new());
        let is_only = loop_bodies.exits.len() == 1;
        for (at, exit) in exits {
            let found = body.terminator(at).and_then(|branch| body.two_way(branch)).and_then(|(condition, yes, no)| {
                let stay = (at, if yes == exit { no } else { yes });
                Some((self.rounds(condition, yes != exit, (header, at), is_only, MAX_LEVELS, &mut is_exact)?, stay))
            });
            is_exact &= found.is_some();
            limits.extend(found.map(|((count, width), stay)| ExitLimit {
                most: self.algebra.upper(&count, header),
                count,
                width,
                stay,
            }));
        }
        let mut counts = limits.iter().map(|limit| Some(limit.count.clone())).filter(|_| is_exact);
        let first = counts.next().flatten();
        let exact = counts.fold(first, |least, count| self.algebra.extreme([least?, count?], false, false, header));
        Some(BackedgeTakenInfo { exact, limits })
    }

    /// For how many iterations a condition has this `outcome`, with the width of what it compares. Clears `is_exact` if
    /// that is only an upper bound.
    fn rounds(
        &mut self,
        condition: Value,
        outcome: bool,
        (header, at): (BlockId, BlockId),
        is_only: bool,
        levels: u32,
        is_exact: &mut bool,
    ) -> Option<(Poly, u32)> {
        let (ctx, body) = (self.view.ctx, self.view.body);
        if let Some(bit) = ctx.as_int(condition) {
            return ((bit != 0) != outcome).then_some((Poly::default(), 64));
        }
        let inst = condition.as_inst()?;
        if let Some(inner) = negated_operand(ctx, body, condition) {
            return self.rounds(inner, !outcome, (header, at), is_only, levels.checked_sub(1)?, is_exact);
        }
        let both = match (body[inst].op, outcome, body.operands(inst)) {
            (Opcode::And, true, &[a, b]) | (Opcode::Or, false, &[a, b]) => [a, b],
            (Opcode::Select, true, &[a, b, no]) if ctx.as_int(no) == Some(0) => [a, b],
            (Opcode::Select, false, &[a, yes, b]) if ctx.as_int(yes) == Some(-1) => [a, b],
            _ => {
                let test = self.test(condition, outcome, header, at)?;
                let count = match test.predicate {
                    IntPredicate::Ne => self.until_equal(&test, is_only),
                    _ => self.while_less(&test),
                };
                return Some((count.or_else(|| self.by_trying(&test))?, test.sides[0].width));
            }
        };
        let levels = levels.checked_sub(1)?;
        match both.map(|part| self.rounds(part, outcome, (header, at), false, levels, is_exact)) {
            [Some(a), Some(b)] => Some((self.algebra.extreme([a.0, b.0], false, false, header)?, a.1.max(b.1))),
            [a, b] => {
                *is_exact = false;
                a.or(b)
            }
        }
    }

    fn test(&mut self, condition: Value, outcome: bool, header: BlockId, at: BlockId) -> Option<Test> {
        let (inst, body) = (condition.as_inst()?, self.view.body);
        let Detail::ICmp(predicate) = body[inst].detail else { return None };
        let [a, b] =
            [0, 1].map(|side| self.get_expr_at(body.operands(inst)[side], at).and_then(|it| self.as_number(&it, at)));
        Some(Test { header, at, predicate: if outcome { predicate } else { predicate.negated() }, sides: [a?, b?] })
    }

    fn while_less(&mut self, test: &Test) -> Option<Poly> {
        let Test { header, at, .. } = *test;
        let [low, high] = test.ordered()?;
        let gap = high.minus(&low)?;
        let gap = match self.algebra.linear(&gap, header) {
            Some(_) => gap,
            None if self.algebra.varies(&high, header) => {
                self.until_wrap(&high, &low, header, at, false)?.minus(&low)?
            }
            None => {
                // Equality is folded into `low`, so it is moved to the side that stays still.
                let own = -i128::from(test.predicate.accepts(Ordering::Equal));
                let high = high.offset(-own)?;
                high.minus(&self.until_wrap(&low.offset(-own)?, &high, header, at, true)?)?
            }
        };
        let (start, step) = self.algebra.linear(&gap, header)?;
        let stride = -step.as_constant().filter(|&step| step < 0)?;
        let distance = self.algebra.extreme([Poly::default(), start], true, true, header)?;
        self.algebra.quotient(&distance.offset(stride - 1)?, &stride.into(), header)
    }

    /// A counter that may wrap, as one that does not: it must be sure to pass `bound`, and so end the loop, first.
    fn until_wrap(&mut self, counter: &Poly, bound: &Poly, header: BlockId, at: BlockId, rises: bool) -> Option<Poly> {
        let Atom::Wrap { of, width, is_signed } = &*self.algebra.atom(counter.as_atom()?) else { return None };
        let (start, step) = self.algebra.linear(of, header).filter(|_| !self.algebra.varies(bound, header))?;
        let (stride, window) =
            (step.as_constant().filter(|&it| it != 0 && (it > 0) == rises)?, Range::of_type(*width, *is_signed));
        let is_safe = match rises {
            true => self.algebra.upper(bound, at) - 1 + stride <= window.most,
            false => self.algebra.lower(bound, at) + 1 + stride >= window.least,
        };
        let start = self.algebra.wrap(&start, *width, *is_signed, header).filter(|_| is_safe)?;
        start.plus(&step.times(&Poly::iteration(header))?)
    }

    /// Solves `start + step * k = 0` in the arithmetic of the type.
    fn until_equal(&mut self, test: &Test, is_only: bool) -> Option<Poly> {
        let (header, [a, b]) = (test.header, &test.sides);
        let exact =
            [true, false].into_iter().find_map(|it| self.algebra.linear(&a.reading(it).minus(b.reading(it))?, header));
        let modular = || self.algebra.linear(&self.algebra.modular(&a.signed.minus(&b.signed)?, a.width)?, header);
        let (start, step) = exact.clone().or_else(modular)?;
        let step = step.as_constant().filter(|step| step.trailing_zeros() < a.width)?;
        let (zeros, towards) = (step.trailing_zeros(), if step > 0 { start.negated() } else { start });
        if let Some(steps) = towards.divided(1 << zeros) {
            // Newton's method doubles the bits of an odd number's inverse that are right, from three.
            let odd = (step.abs() >> zeros) as u64;
            let inverse =
                (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
            return self.algebra.wrap(
                &steps.times(&i128::from(inverse as i64).into())?,
                a.width - zeros,
                false,
                header,
            );
        }
        // A counter that cannot wrap must meet its bound, if nothing else can end the loop before it becomes poison.
        let must_meet = exact.is_some() && is_only && !self.summaries.may_stop(header);
        let distance = self.algebra.wrap(&towards, a.width, false, header).filter(|_| must_meet)?;
        self.algebra.quotient(&distance, &step.abs().into(), header)
    }

    /// Where all is constant, a short loop can simply be counted.
    fn by_trying(&self, test: &Test) -> Option<Poly> {
        let sides = test.sides.each_ref().map(|side| side.reading(test.predicate.is_signed()));
        let outer = self.algebra.loops.around(test.at).filter(|&other| other != test.header);
        let mentions = |side: &Poly, other| {
            let parts = self.algebra.atoms(side);
            parts.iter().flat_map(|part| part.1.parts()).chain([side]).any(|part| part.chain(other).len() > 1)
        };
        if outer.take(64).any(|other| sides.iter().any(|side| mentions(side, other)))
            || self.algebra.loops.depth(test.at) > 64
        {
            return None;
        }
        for iteration in 0..MAX_TRIED {
            let [a, b] = sides.map(|side| self.algebra.evaluate(side, &Point::new(test.header, iteration)));
            if !test.predicate.accepts(a?.cmp(&b?)) {
                return Some(iteration.into());
            }
        }
        None
    }
}

impl Test {
    /// `[low, high]` such that the test is `low < high`.
    fn ordered(&self) -> Option<[Poly; 2]> {
        use IntPredicate::*;
        let [a, b] = self.sides.each_ref().map(|side| side.reading(self.predicate.is_signed()).clone());
        match self.predicate {
            Ult | Slt => Some([a, b]),
            Ugt | Sgt => Some([b, a]),
            Ule | Sle => Some([a.offset(-1)?, b]),
            Uge | Sge => Some([b.offset(-1)?, a]),
            Eq | Ne => None,
        }
    }
}
