//! When the target refines the source.
//!
//! Memory is compared at one byte, the probe, which may be any. The claim is negated and searched for a counterexample,
//! so the solver looks for that byte too. Each attempt at the source's choices has its own probe, since each may fail
//! at another.

use super::calls::Call;
use super::env::{BLOCK_BITS, Kind};
use super::memory::{Change, Event};
use super::metadata::TaggedAccess;
use super::{Encoded, EncodedFunction, Lane, SymbolicEnv, unsupported};
use crate::terms::{FALSE, Role, TRUE, Term};

/// One attempt at showing that `target` refines `source`.
pub(crate) struct Comparison<'a> {
    pub env: &'a SymbolicEnv<'a>,
    pub source: &'a EncodedFunction,
    pub target: &'a EncodedFunction,
    pub attempt: u32,
}

/// A pair of cut points at which two segments may end. Each array has the source first.
pub(crate) struct Transition {
    /// When each side gets there.
    pub conditions: [Term; 2],
    /// The values of the source that must be refined there, each with the value that must refine it.
    pub values: Vec<[Vec<Lane>; 2]>,
}

impl Comparison<'_> {
    /// When the target's segment refines the source's, and any exit that either takes is part of one of `transitions`.
    /// `exit_conditions` has the condition of each exit of the source, and then of the target.
    pub fn encode_simulation_step(
        &self,
        exit_conditions: [Vec<Term>; 2],
        transitions: &[Transition],
        is_strict: bool,
    ) -> Encoded<Term> {
        let (t, mut claims) = (self.env.t, Vec::new());
        for &when in exit_conditions[1].iter().take_while(|_| !self.env.is_spent()) {
            let matches = transitions.iter().filter(|it| it.conditions[1] == when);
            claims.push(t.implies(when, t.any(matches.map(|it| it.conditions[0]))));
        }
        for Transition { conditions, values } in transitions {
            self.env.check_budget()?;
            let refinements = values.iter().map(|[source, target]| self.refines_lanes(source, target, is_strict));
            claims.push(t.implies(t.all(*conditions), t.all(refinements)));
        }
        let [source_continues, target_continues] = exit_conditions.map(|mut conditions| {
            conditions.sort_unstable();
            t.any(conditions)
        });
        let memory = self.refines_memory([&self.source.log, &self.target.log], Kind::Private, is_strict);
        claims.extend([t.equal(source_continues, target_continues), t.implies(target_continues, memory)]);
        Ok(t.and(self.encode_refinement()?, t.or(self.source.undefined, t.all(claims))))
    }

    /// When the target does nothing that the source could not.
    pub fn encode_refinement(&self) -> Encoded<Term> {
        let Comparison { env, source, target, .. } = *self;
        let t = env.t;
        if source.undefined != TRUE {
            if let Some(attr) = source.attrs.find_mismatch(&target.attrs) {
                return unsupported(&format!("{attr} on only one side"));
            }
            if let Some(width) = source.partial_byte_widths.difference(&target.partial_byte_widths).next() {
                return unsupported(&format!("a change to how the caller's memory holds an `i{width}`"));
            }
        }
        let is_strict = target.attrs.follows_values;
        let memory = self.refines_memory([&source.log, &target.log], Kind::Escaped, is_strict);
        let result = self.refines_lanes(&source.result, &target.result, is_strict);
        // Another thread could see a write even of the same value, and a promise could forbid a read.
        let probe = self.make_probe(Kind::Escaped);
        let mut accesses = t.implies(self.writes(target, probe), self.writes(source, probe));
        if target.attrs.limits_reads {
            accesses = t.and(accesses, t.implies(self.reads(target, probe), self.reads(source, probe)));
        }
        let is_same = t.all([
            t.equal(source.returns, target.returns),
            t.equal(source.call_count, target.call_count),
            t.implies(source.returns, t.and(result, memory)),
            accesses,
            t.all(target.tagged_accesses.iter().map(|access| self.refines_tags(access))),
            t.all(target.calls.iter().map(|call| self.refines_call(call)).collect::<Encoded<Vec<_>>>()?),
        ]);
        Ok(t.and(t.implies(target.undefined, source.undefined), t.or(source.undefined, is_same)))
    }

    /// With `is_strict`, only a constant may take the place of poison or `undef`: any other value could break a
    /// promise.
    fn refines_lanes(&self, source: &[Lane], target: &[Lane], is_strict: bool) -> Term {
        let t = self.env.t;
        let refines = |(source, &target): (&Lane, &Lane)| {
            let [was_open, is_open] = [*source, target].map(|lane| t.or(lane.poison, lane.undef));
            let is_harmless = !is_strict || t.value(target.bits).is_some_and(|it| it.bits() <= self.env.word.into());
            t.and(source.allows(t, target), if is_harmless { TRUE } else { t.implies(was_open, is_open) })
        };
        t.all(source.iter().zip(target).map(refines))
    }

    /// Any byte of an object of a kind before `kind_limit`.
    fn make_probe(&self, kind_limit: Kind) -> Term {
        let pointer = (phiddle_ir::TypeId::PTR, BLOCK_BITS + self.env.word);
        self.env.any_lane(None, &format!("probe {}", self.attempt), pointer, &[], kind_limit).bits
    }

    fn refines_liveness(&self, logs: [&[Event]; 2], kind_limit: Kind) -> Term {
        let block = self.env.block(self.make_probe(kind_limit));
        let [was_alive, is_alive] = logs.map(|log| self.env.is_alive(log, block));
        self.env.t.implies(was_alive, is_alive)
    }

    fn refines_memory(&self, logs: [&[Event]; 2], kind_limit: Kind, is_strict: bool) -> Term {
        let (env, t, probe) = (self.env, self.env.t, self.make_probe(kind_limit));
        let [old, new] = [(env.source_role, logs[0]), (Role::Target(0), logs[1])].map(|it| env.read(it.0, it.1, probe));
        let content = self.refines_lanes(&[old.number, old.pointer], &[new.number, new.pointer], is_strict);
        let width = t.any([t.equal(old.partial_width, new.partial_width), old.number.poison, old.number.undef]);
        t.or(env.is_constant(env.block(probe)), t.all([self.refines_liveness(logs, kind_limit), content, width]))
    }

    /// When `function` itself writes the byte at `probe`.
    fn writes(&self, function: &EncodedFunction, probe: Term) -> Term {
        let is_own = |event: &&Event| matches!(event.change, Change::Bytes(_) | Change::Fill(_) | Change::Copy(_));
        self.covers(function.log.iter().filter(is_own).map(|event| (event.when, event.pointer, event.length)), probe)
    }

    fn reads(&self, function: &EncodedFunction, probe: Term) -> Term {
        self.covers(function.reads.iter().copied(), probe)
    }

    /// When one of `accesses`, each a condition, a pointer and a length, includes the byte at `probe`.
    fn covers(&self, accesses: impl Iterator<Item = (Term, Term, Term)>, probe: Term) -> Term {
        let (env, accesses) = (self.env, accesses.take_while(|_| !self.env.is_spent()));
        env.t.any(accesses.map(|(when, pointer, length)| env.t.and(when, env.distance(probe, pointer, length).1)))
    }

    fn refines_tags(&self, new: &TaggedAccess) -> Term {
        let t = self.env.t;
        let has_tags =
            |old: &&TaggedAccess| old.writes == new.writes && new.tags.iter().all(|it| old.tags.contains(it));
        let is_same = |old: &TaggedAccess| {
            t.all([t.implies(new.when, old.when), t.equal(old.pointer, new.pointer), t.equal(old.length, new.length)])
        };
        let candidates = self.source.tagged_accesses.iter().take_while(|_| !self.env.is_spent());
        t.implies(new.when, t.any(candidates.filter(has_tags).map(is_same)))
    }

    fn refines_call(&self, new: &Call) -> Encoded<Term> {
        let (t, is_strict) = (self.env.t, self.target.attrs.follows_values || new.attrs.follows_values);
        let matches = |old: &Call| {
            let is_due = t.and(t.implies(new.when, old.when), t.equal(old.number, new.number));
            if is_due == FALSE {
                return FALSE;
            }
            let logs = [&self.source.log[..old.log_length], &self.target.log[..new.log_length]];
            let memory = match [old.effects, new.effects] {
                effects if effects.iter().any(|it| it.reads) => self.refines_memory(logs, Kind::Private, is_strict),
                // Whoever catches an exception sees all memory but this frame's.
                effects if effects.iter().any(|it| it.unwinds) => t.and(
                    self.refines_memory(logs, Kind::Escaped, is_strict),
                    self.refines_liveness(logs, Kind::Private),
                ),
                _ => self.refines_liveness(logs, Kind::Private),
            };
            t.all([is_due, self.refines_lanes(&old.operands, &new.operands, is_strict), memory])
        };
        // The last operand is the callee, or else the signature names it.
        let is_same_callee = |old: &&Call| {
            let mut callees = old.operands.last().zip(new.operands.last()).into_iter();
            old.signature == new.signature && callees.all(|(old, &new)| old.allows(t, new) != FALSE)
        };
        let candidates: Vec<_> = self.source.calls.iter().filter(is_same_callee).collect();
        let mismatches: Option<Vec<_>> = candidates.iter().map(|old| old.attrs.find_mismatch(&new.attrs)).collect();
        if let Some([attr, ..]) = mismatches.as_deref() {
            return unsupported(&format!("{attr} on only one side of a call"));
        }
        let candidates = candidates.into_iter().filter(|old| old.attrs.find_mismatch(&new.attrs).is_none());
        Ok(t.implies(new.when, t.any(candidates.map(matches))))
    }
}
