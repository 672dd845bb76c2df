//! Floating point. Comparisons and changes of sign are encoded bit by bit. Arithmetic on constants is left to the
//! interpreter. Other arithmetic is an unknown function, so it is proved only where both sides do the same. Each
//! execution chooses the bits of a NaN anew (LangRef, "Behavior of Floating-Point NaN values").

use num_bigint::BigInt;
use phiddle_interpreter::semantics::{Number, Operation, float};
use phiddle_interpreter::{Origin, Scalar, TypeLayouts};
use phiddle_ir::{Detail, Flags, FloatKind, Inst, InstId, Opcode, Type, TypeId, Value};

use super::choices::Freedom;
use super::operations::transpose;
use super::{Encoded, Encoder, Lane, unsupported};
use crate::classify::{AttrClass, classify_attr, get_header_attrs, list_attrs};
use crate::terms::{FALSE, Term, Terms};

/// The flags that allow other results, and not only poison.
fn loosening(flags: Flags) -> Flags {
    flags & Flags::FAST.without(Flags::NNAN | Flags::NINF)
}

fn magnitude(t: &Terms, bits: Term) -> Term {
    t.slice(bits, 0, t.width(bits) - 1)
}

fn infinity(t: &Terms, kind: FloatKind) -> Term {
    t.int(kind.bits() - 1, float::from_f64(kind, f64::INFINITY))
}

fn is_nan(t: &Terms, kind: FloatKind, bits: Term) -> Term {
    t.below(infinity(t, kind), magnitude(t, bits))
}

/// The highest bit of the significand, which is set in a quiet NaN.
fn get_quiet_bit(kind: FloatKind) -> u128 {
    1 << (float::from_f64(kind, f64::INFINITY).trailing_zeros() - 1)
}

/// Whether a number is in one of the classes of `mask`, which is as `llvm.is.fpclass` takes it.
pub(super) fn is_in_class(t: &Terms, kind: FloatKind, bits: Term, mask: u64) -> Term {
    let (infinity, quiet_bit) = (float::from_f64(kind, f64::INFINITY), get_quiet_bit(kind));
    let is_below = |bound: u128| t.below(magnitude(t, bits), t.int(kind.bits() - 1, bound));
    let get_bit = |index: u32| t.int(1, mask >> index & 1);
    // The bounds of zeros, subnormals, normals and infinities, whose bits lie on both sides of the middle of the mask.
    let bounds = [1, 2 * quiet_bit, infinity, infinity + 1].into_iter().zip(0..4).rev();
    let nans = t.choose(is_below(infinity + quiet_bit), get_bit(0), get_bit(1));
    bounds.fold(nans, |rest, (bound, distance)| {
        t.choose(is_below(bound), t.choose(t.sign(bits), get_bit(5 - distance), get_bit(6 + distance)), rest)
    })
}

/// Whether `nnan` or `ninf` rules a number out.
fn is_excluded(t: &Terms, flags: Flags, kind: Option<FloatKind>, bits: Term) -> Term {
    let Some(kind) = kind else { return FALSE };
    let tests = [(Flags::NNAN, is_nan(t, kind, bits)), (Flags::NINF, t.equal(magnitude(t, bits), infinity(t, kind)))];
    t.any(tests.into_iter().filter(|test| flags.contains(test.0)).map(|test| test.1))
}

/// The outcomes of a comparison, in the order of the bits of a predicate: equal, greater, less, unordered.
fn outcomes(t: &Terms, kind: FloatKind, a: Term, b: Term) -> [Term; 4] {
    let unordered = t.or(is_nan(t, kind, a), is_nan(t, kind, b));
    // With a sign bit of its own, a magnitude orders as an integer does, and both zeros are 0.
    let [x, y] = [a, b].map(|bits| {
        let positive = t.join(crate::terms::TRUE, magnitude(t, bits));
        t.choose(t.sign(bits), t.apply(Opcode::Sub, t.int(kind.bits(), 0), positive), positive)
    });
    let [equal, greater, less] = [t.equal(x, y), t.below(y, x), t.below(x, y)].map(|it| t.and(t.not(unordered), it));
    [equal, greater, less, unordered]
}

impl Encoder<'_> {
    pub(super) fn get_format(&self, ty: TypeId) -> Encoded<Option<FloatKind>> {
        let (ctx, scope) = (self.scope.ctx, self.scope);
        let has_mode =
            || list_attrs(scope, get_header_attrs(scope)).any(|it| classify_attr(ctx, it.1) == AttrClass::FloatMode);
        match ctx.types[ctx.types.scalar(ty)] {
            Type::Float(_) if has_mode() => unsupported("attributes that change the floating-point environment"),
            Type::Float(
                kind @ (FloatKind::Half | FloatKind::BFloat | FloatKind::Float | FloatKind::Double | FloatKind::Quad),
            ) => Ok(Some(kind)),
            Type::Float(kind) => unsupported(&format!("`{kind}`")),
            _ => Ok(None),
        }
    }

    /// What fast-math flags make of the result of a `select`, a phi or a call.
    pub(super) fn relaxed(&mut self, id: InstId, lanes: Vec<Lane>) -> Encoded<Vec<Lane>> {
        let (t, inst) = (self.t, &self.scope.body[id]);
        if !inst.flags.intersects(Flags::FAST) {
            return Ok(lanes);
        }
        let Some(kind) = self.get_format(inst.ty)? else { return unsupported("fast-math flags on an aggregate") };
        let relax = |lane: Lane| {
            let lane = self.expand_undef(lane);
            let bits = if inst.flags.contains(Flags::NSZ) { self.either_zero(lane.bits) } else { lane.bits };
            Lane { bits, ..lane }.poisoned(t, is_excluded(t, inst.flags, Some(kind), lane.bits))
        };
        Ok(lanes.into_iter().map(relax).collect())
    }

    fn either_zero(&mut self, bits: Term) -> Term {
        let t = self.t;
        let sign = self.choose(Freedom::Any, self.env.get_representative(t.sign(bits)));
        t.join(t.choose(t.is(magnitude(t, bits), 0), sign, t.sign(bits)), magnitude(t, bits))
    }

    /// An instruction on floating-point numbers, or the intrinsic `name`. With `is_exact` it has one result, up to the
    /// bits of a NaN.
    pub(super) fn floating(
        &mut self,
        inst: &Inst,
        (name, is_exact): (&str, bool),
        operands: &[Value],
        values: &[Vec<Lane>],
    ) -> Encoded<Vec<Lane>> {
        let (t, scope, types) = (self.t, self.scope, &self.scope.ctx.types);
        let lane_types: Vec<_> = operands.iter().map(|&operand| types.scalar(scope.type_of(operand))).collect();
        let formats = lane_types.iter().map(|&ty| self.get_format(ty)).collect::<Encoded<Vec<_>>>()?;
        let (result, own) = (self.get_format(inst.ty)?, Inst { ty: types.scalar(inst.ty), ..*inst });
        let width = self.env.widths(scope.ctx, own.ty)?.first().copied().unwrap_or(1);
        let is_exact = is_exact && loosening(inst.flags) == Flags::NONE;
        let tag = format!("{name} {:?} {formats:?} {result:?}", loosening(inst.flags));
        let compute = |column: Vec<Lane>| {
            self.env.check_budget()?;
            let column = self.sample_operands(&column);
            let bits: Vec<_> = column.iter().map(|lane| lane.bits).collect();
            let mut poison = t.any(column.iter().map(|lane| lane.poison));
            let word = match (name, inst.detail, formats[0]) {
                (_, Detail::FCmp(predicate), Some(kind)) => {
                    let outcomes = outcomes(t, kind, bits[0], bits[1]).into_iter().enumerate();
                    t.any(outcomes.filter(|it| predicate as u8 >> it.0 & 1 == 1).map(|it| it.1))
                }
                ("fneg", ..) if is_exact => t.join(t.not(t.sign(bits[0])), magnitude(t, bits[0])),
                ("fabs", ..) if is_exact => t.join(FALSE, magnitude(t, bits[0])),
                ("copysign", ..) if is_exact => t.join(t.sign(bits[1]), magnitude(t, bits[0])),
                ("is.fpclass", _, Some(kind)) if let Some(mask) = t.value(bits[1]) => {
                    is_in_class(t, kind, bits[0], mask.clamped())
                }
                _ => {
                    let known = is_exact.then(|| evaluate(t, scope, &own, &lane_types, &bits)).flatten();
                    let known = known.filter(|it| result.is_none_or(|kind| is_nan(t, kind, it.0) == FALSE));
                    let may_fail = matches!(inst.op, Opcode::FpToSi | Opcode::FpToUi);
                    let (word, fails) = known.unwrap_or_else(|| {
                        let fails = if may_fail { t.unknown(&format!("{tag} {width} fails"), 1, &bits) } else { FALSE };
                        let nan_format = result.filter(|_| formats[0].is_some() && !inst.flags.contains(Flags::NNAN));
                        (self.apply_uninterpreted(&tag, (width, nan_format), is_exact, &bits), fails)
                    });
                    poison =
                        t.any([poison, fails, if inst.flags.contains(Flags::NNEG) { t.sign(bits[0]) } else { FALSE }]);
                    word
                }
            };
            let numbers = formats.iter().zip(&bits).chain([(&result, &word)]);
            let excluded = t.any(numbers.map(|(&kind, &bits)| is_excluded(t, inst.flags, kind, bits)));
            Ok(Lane { bits: word, poison: t.or(poison, excluded), undef: FALSE })
        };
        transpose(values).into_iter().map(compute).collect()
    }

    /// The result of the operation `tag`, of `width` bits. With a `nan_format`, it may be a NaN of that format.
    fn apply_uninterpreted(
        &mut self,
        tag: &str,
        (width, nan_format): (u32, Option<FloatKind>),
        is_exact: bool,
        operands: &[Term],
    ) -> Term {
        let t = self.t;
        match (is_exact, nan_format) {
            (false, _) => t.unknown(tag, width, &self.append_seed(tag, operands)),
            (true, None) => t.unknown(tag, width, operands),
            (true, Some(kind)) => {
                let (number, nan) =
                    (t.unknown(tag, width, operands), t.unknown(tag, width, &self.append_seed(tag, operands)));
                t.choose(t.and(is_nan(t, kind, number), is_nan(t, kind, nan)), nan, number)
            }
        }
    }
}

/// The bits of an instruction on constants, and whether they are poison.
fn evaluate(
    t: &Terms,
    scope: phiddle_analysis::FunctionView<'_>,
    inst: &Inst,
    types: &[TypeId],
    bits: &[Term],
) -> Option<(Term, Term)> {
    let scalars = |&term: &Term| {
        Some(
            t.value(term)?
                .limbs()
                .chain(std::iter::repeat(0))
                .take(t.width(term).div_ceil(64) as usize)
                .map(Scalar::known)
                .collect(),
        )
    };
    let values: Vec<Vec<Scalar>> =
        bits.iter().map(scalars).collect::<Option<_>>().filter(|_| inst.op != Opcode::Call)?;
    let operands: Vec<_> = types.iter().copied().zip(values.iter().map(Vec::as_slice)).collect();
    let (layouts, mut result) = (&mut TypeLayouts::new(scope.module.info.data_layout.clone()), Vec::new());
    Operation { ctx: scope.ctx, layouts, inst, operands: &operands, here: Origin::default(), bounds: &|_| None }
        .evaluate(&mut result)
        .ok()?;
    let word = t.int(scope.ctx.types.scalar_bits(inst.ty)?, BigInt::from_limbs(result.iter().map(|limb| limb.bits)));
    Some((word, t.int(1, u8::from(result[0].is_poison()))))
}
