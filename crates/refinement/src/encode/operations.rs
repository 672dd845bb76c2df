//! The instructions that only compute. Integers go by the interpreter's own rules; what is added here is how poison and
//! `undef` pass through, and how lanes are rearranged.

use phiddle_analysis::{Gep, Term as Step, gep_terms};
use phiddle_interpreter::semantics::rules::{self, Domain, Hazard};
use phiddle_ir::{Detail, Flags, Inst, InstId, Opcode, TypeId, Value};

use super::{Encoded, Encoder, Lane, lane_types, unsupported};
use crate::terms::{FALSE, Term};

/// What computes one lane. It is told what can go wrong.
pub(super) type Rule<'r> = &'r mut dyn FnMut(&[Term], &mut dyn FnMut(Term, Hazard)) -> Option<Term>;

/// The operands of each lane of a result. An operand with one lane serves for all.
pub(super) fn transpose(operands: &[Vec<Lane>]) -> Vec<Vec<Lane>> {
    let get_column = |index: usize| operands.iter().map(|lanes| lanes[index.min(lanes.len() - 1)]).collect();
    (0..operands.iter().map(Vec::len).max().unwrap_or(0)).map(get_column).collect()
}

impl Encoder<'_> {
    pub(super) fn operation(&mut self, id: InstId) -> Encoded<Vec<Lane>> {
        let inst = &self.scope.body[id];
        match inst.op {
            Opcode::Alloca => Ok(vec![Lane::plain(self.allocate(id)?)]),
            Opcode::Load | Opcode::Store => self.access(id),
            Opcode::Call => self.call(id),
            Opcode::Select => {
                self.compute(inst, self.scope.body.operands(id)).and_then(|lanes| self.relaxed(id, lanes))
            }
            _ => match self.scope.gep(id.into()) {
                Some(gep) if inst.ty == TypeId::PTR => Ok(vec![self.address(&gep)?]),
                _ => self.compute(inst, self.scope.body.operands(id)),
            },
        }
    }

    /// A lane that is poison if an operand is.
    pub(super) fn strict(&mut self, operands: &[Lane], rule: Rule<'_>) -> Option<Lane> {
        let (t, operands) = (self.t, self.sample_operands(operands));
        let (mut poison, mut undefined) = (t.any(operands.iter().map(|it| it.poison)), FALSE);
        let bits = rule(&operands.iter().map(|it| it.bits).collect::<Vec<_>>(), &mut |when, hazard| match hazard {
            Hazard::Poison(_) => poison = t.or(poison, when),
            Hazard::Undefined(_) => undefined = t.or(undefined, when),
        })?;
        self.undefined_if(undefined);
        Some(Lane { bits, poison, undef: FALSE })
    }

    /// Applies a rule to each lane.
    pub(super) fn lanewise(&mut self, operands: &[Vec<Lane>], rule: Rule<'_>) -> Option<Vec<Lane>> {
        transpose(operands).iter().map(|column| self.strict(column, rule)).collect()
    }

    pub(super) fn compute(&mut self, inst: &Inst, operands: &[Value]) -> Encoded<Vec<Lane>> {
        use Opcode::*;
        let (t, ctx, env, Inst { op, flags, .. }) = (self.t, self.scope.ctx, self.env, *inst);
        let is_float =
            op.is_float_binary() || matches!(op, FNeg | FCmp | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp);
        let is_cast = matches!(op, Trunc | ZExt | SExt | PtrToInt | PtrToAddr | BitCast);
        let moves_lanes = matches!(op, ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue);
        if !(op.is_int_binary() || is_float || is_cast || moves_lanes || matches!(op, ICmp | Select | Freeze)) {
            return unsupported(&format!("`{op}`{}", if op == GetElementPtr { " on vectors" } else { "" }));
        }
        // Only `ptrtoint` exposes a pointer's provenance, and the encoding has no `inttoptr` that would show it.
        let source = env.source.body;
        let other_cast = if op == PtrToInt { PtrToAddr } else { PtrToInt };
        if matches!(op, PtrToInt | PtrToAddr)
            && self.is_target()
            && source.inst_ids().any(|it| source[it].op == other_cast)
        {
            return unsupported("`ptrtoint` on one side and `ptrtoaddr` on the other");
        }
        let mut values = operands.iter().map(|&operand| self.value(operand)).collect::<Encoded<Vec<_>>>()?;
        let (from, widths) = (self.scope.type_of(operands[0]), env.widths(ctx, inst.ty)?);
        let (is_pointer, to) = (ctx.types.is_ptr(ctx.types.scalar(from)), widths.first().copied().unwrap_or(1));
        let number = |bits| if is_pointer { env.address(bits) } else { bits };
        let lanes = match (op, inst.detail) {
            (Freeze, _) => Some(values[0].iter().map(|&lane| self.freeze(lane)).collect()),
            (Select, _) => {
                let pick = |(index, (&yes, &no)): (usize, (&Lane, &Lane))| {
                    let (mut arms, mut condition) =
                        ([yes, no], [self.expand_undef(values[0][index.min(values[0].len() - 1)])]);
                    self.separate_samples([&mut arms[..], &mut condition], false);
                    Lane::choose(t, condition[0].bits, arms[0], arms[1]).poisoned(t, condition[0].poison)
                };
                Some(values[1].iter().zip(&values[2]).enumerate().map(pick).collect())
            }
            (_, Detail::Indices(path)) => {
                let count = |ty| lane_types(ctx, ty).map_or(0, |lanes| lanes.len());
                let (mut start, mut ty) = (0, from);
                for &index in &ctx.ints[path] {
                    let count_member = |member: u32| ctx.types.member(ty, member.into()).map_or(0, count);
                    start += match ctx.types.fields(ty) {
                        Some(_) => (0..index).map(count_member).sum(),
                        None => index as usize * count_member(0),
                    };
                    ty = ctx.types.member(ty, index.into()).unwrap_or(ty);
                }
                let new = values.get(1).cloned().unwrap_or_default();
                let old: Vec<_> = values[0].splice(start..start + count(ty), new).collect();
                Some(if op == ExtractValue { old } else { values.swap_remove(0) })
            }
            (ShuffleVector, _) => Some(self.rearrange(op, &values)),
            (ExtractElement | InsertElement, _) => {
                if let Some((index, others)) = values.split_last_mut() {
                    index[0] = self.expand_undef(index[0]);
                    let mut lanes = others.concat();
                    self.separate_samples([&mut lanes[..], index], false);
                    others.iter_mut().flatten().zip(lanes).for_each(|(old, new)| *old = new);
                }
                Some(self.rearrange(op, &values))
            }
            (BitCast, _) if values[0].len() == widths.len() => Some(values.swap_remove(0)),
            (BitCast, _) => {
                self.separate_samples(values[0].chunks_mut(1), false);
                Some(self.recut(&values[0], &widths, env.is_big_endian))
            }
            (_, Detail::ICmp(predicate)) => self.lanewise(&values, &mut |bits, hazard| {
                let [a, b] = [bits[0], bits[1]].map(number);
                Some(rules::compare(t, predicate, flags, t.width(a), [&a, &b], &mut |when, what| hazard(when, what)))
            }),
            (Trunc | ZExt | SExt | PtrToInt | PtrToAddr, _) => self.lanewise(&values, &mut |bits, hazard| {
                let a = number(bits[0]);
                Some(rules::resize(t, op, flags, [t.width(a), to], &a, &mut |when, what| hazard(when, what)))
            }),
            _ if op.is_int_binary() => {
                self.sort_operands(op, &mut values);
                // Poison may be taken for 0, or for the one dividend that overflows.
                for (&a, &b) in values[0].iter().zip(&values[1]).filter(|_| (UDiv..=SRem).contains(&op)) {
                    let [a, b] = self.sample_operands(&[a, b])[..] else { continue };
                    let may_overflow =
                        if matches!(op, SDiv | SRem) { t.and(a.poison, t.is(b.bits, -1)) } else { FALSE };
                    self.undefined_if(t.or(b.poison, may_overflow));
                }
                self.lanewise(&values, &mut |bits, hazard| {
                    Some(rules::binary(t, op, flags, to, [&bits[0], &bits[1]], &mut |when, what| hazard(when, what)))
                })
            }
            _ => {
                self.sort_operands(op, &mut values);
                return self.floating(inst, (op.name(), true), operands, &values);
            }
        };
        lanes.map_or_else(|| unsupported(&format!("`{op}`")), Ok)
    }

    /// Puts the lanes of a commutative operation's operands in an order that is the same on both sides.
    fn sort_operands(&self, op: Opcode, values: &mut [Vec<Lane>]) {
        let [left, right] = values else { return };
        for (a, b) in left.iter_mut().zip(right).filter(|_| op.is_commutative()) {
            if self.env.get_representative(a.bits) > self.env.get_representative(b.bits) {
                std::mem::swap(a, b);
            }
        }
    }

    fn rearrange(&mut self, op: Opcode, values: &[Vec<Lane>]) -> Vec<Lane> {
        let t = self.t;
        let is_at = |index: Lane, lane: usize| {
            if lane.checked_shr(t.width(index.bits)).unwrap_or(0) > 0 { FALSE } else { t.is(index.bits, lane) }
        };
        let is_off = |index: Lane, count: usize| {
            t.any([index.poison, index.undef, t.not(t.any((0..count).map(|lane| is_at(index, lane))))])
        };
        let pick = |lanes: &[Lane], index: Lane| {
            let chosen = lanes
                .iter()
                .enumerate()
                .fold(lanes[0], |rest, (at, &lane)| Lane::choose(t, is_at(index, at), lane, rest));
            chosen.poisoned(t, is_off(index, lanes.len()))
        };
        match op {
            Opcode::ExtractElement => vec![pick(&values[0], values[1][0])],
            Opcode::ShuffleVector => values[2].iter().map(|&index| pick(&values[..2].concat(), index)).collect(),
            _ => {
                let (index, is_off) = (values[2][0], is_off(values[2][0], values[0].len()));
                values[0]
                    .iter()
                    .enumerate()
                    .map(|(at, &old)| Lane::choose(t, is_at(index, at), values[1][0], old).poisoned(t, is_off))
                    .collect()
            }
        }
    }

    /// The same bits in lanes of other widths. A lane is poison if any of its bits is.
    pub(super) fn recut(&mut self, lanes: &[Lane], widths: &[u32], is_reversed: bool) -> Vec<Lane> {
        let (t, mut lanes, mut start) = (self.t, lanes.to_vec(), 0);
        if is_reversed {
            lanes.reverse();
        }
        let old = t.width(lanes[0].bits);
        let lane = |&width: &u32| {
            let sources = &lanes[(start / old) as usize..(start + width).div_ceil(old) as usize];
            let undef = t.all(sources.iter().map(|it| it.undef));
            let mut parts = sources.to_vec();
            if parts.iter().any(|it| it.undef != undef) {
                parts.iter_mut().for_each(|part| *part = self.expand_undef(*part));
                self.separate_samples(parts.chunks_mut(1), true);
            }
            let bits = parts.iter().map(|it| it.bits);
            let bits = t.slice(t.join_all(bits), start % old, width);
            start += width;
            Lane { bits, poison: t.any(parts.iter().map(|it| it.poison)), undef }
        };
        let mut cut: Vec<_> = widths.iter().map(lane).collect();
        if is_reversed {
            cut.reverse();
        }
        cut
    }

    /// An intrinsic on integers, if the rules have it.
    pub(super) fn intrinsic(&mut self, stem: &str, values: &[Vec<Lane>], to: u32) -> Option<Vec<Lane>> {
        let t = self.t;
        if let Some((op, is_signed)) = rules::checked(stem) {
            let results = self.lanewise(values, &mut |bits, _| {
                Some(t.join(t.overflows(op, is_signed, to, &bits[0], &bits[1]), t.apply(op, bits[0], bits[1])))
            })?;
            let part =
                |start, width| results.iter().map(move |lane| Lane { bits: t.slice(lane.bits, start, width), ..*lane });
            return Some(part(0, to).chain(part(to, 1)).collect());
        }
        let step = stem.strip_prefix("vector.reduce.");
        let rule: Rule<'_> =
            &mut |bits, hazard| rules::intrinsic(t, step.unwrap_or(stem), [t.width(bits[0]), to], bits, hazard);
        match step {
            Some(_) => {
                Some(vec![values[0][1..].iter().try_fold(values[0][0], |sum, &lane| self.strict(&[sum, lane], rule))?])
            }
            None => self.lanewise(values, rule),
        }
    }

    /// `getelementptr`. Each index is a step, with the flags of an `add` and a `mul`.
    pub(super) fn address(&mut self, gep: &Gep) -> Encoded<Lane> {
        let (t, env, word) = (self.t, self.env, self.env.word);
        let Some(steps) = gep_terms(self.scope.ctx, &self.scope.module.info.data_layout, gep.source, &gep.indices)
        else {
            return unsupported("scalable types");
        };
        let (mut operands, mut strides) = (vec![self.lane(gep.base)?], Vec::new());
        for step in steps {
            let (index, stride) = match step {
                Step::Field(offset) => (Lane::plain(t.int(word, 1)), offset),
                Step::Scaled(index, stride) => (self.lane(index)?, stride),
            };
            operands.push(index);
            strides.push(t.int(word, stride));
        }
        let (is_inbounds, is_unsigned) = (gep.flags.contains(Flags::INBOUNDS), gep.flags.contains(Flags::NUW));
        let flags = gep.flags & Flags::NUW
            | if is_inbounds || gep.flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::NONE };
        let lane = self.strict(&operands, &mut |bits, hazard| {
            let (block, mut pointer, mut total) = (env.block(bits[0]), bits[0], t.int(word, 0));
            let mut hazard = |when, what| hazard(when, what);
            for (index, stride) in bits[1..].iter().zip(&strides) {
                let op = if t.width(*index) > word { Opcode::Trunc } else { Opcode::SExt };
                let index = rules::resize(t, op, flags, [t.width(*index), word], index, &mut hazard);
                let step = rules::binary(t, Opcode::Mul, flags, word, [&index, stride], &mut hazard);
                total = rules::binary(t, Opcode::Add, flags, word, [&total, &step], &mut hazard);
                let next = t.join(block, t.apply(Opcode::Add, env.offset(pointer), step));
                let is_outside = |pointer| t.below(env.size(block), env.offset(pointer));
                let fell = || t.below(env.address(next), env.address(pointer));
                let strays = match is_inbounds {
                    true => t.and(t.not(t.is(step, 0)), t.or(is_outside(pointer), is_outside(next))),
                    false if flags.contains(Flags::NSW) => t.apply(Opcode::Xor, fell(), t.sign(step)),
                    false => FALSE,
                };
                hazard(
                    t.or(strays, if is_unsigned { fell() } else { FALSE }),
                    Hazard::Poison(phiddle_interpreter::Cause::OutOfBounds),
                );
                pointer = next;
            }
            Some(pointer)
        });
        lane.map_or_else(|| unsupported("this address"), Ok)
    }
}
