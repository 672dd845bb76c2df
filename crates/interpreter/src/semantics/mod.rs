//! What each pure instruction means (LangRef, "Instruction Reference" and "Poison Values").
//!
//! [`Operation::evaluate`] takes any operands, poison and undefined bits included. [`int`] and [`float`] are its rules
//! for one known lane, which the interpreter's fast paths call directly.

mod address;
pub mod bytes;
pub mod float;
pub mod int;
mod intrinsic;
mod number;
pub mod rules;
mod undefined;

use num_bigint::BigInt;
use phiddle_ir::{Context, Detail, Flags, FloatKind, Inst, Opcode, Type, TypeId};

use self::number::Lane;
pub use self::number::Number;
use crate::type_layout::Leaf;
use crate::value::worst;
use crate::{Cause, EvalError, Origin, Scalar, TypeLayouts};

/// A value with its type.
pub type Operand<'a> = (TypeId, &'a [Scalar]);

/// An instruction with the values of its operands.
pub struct Operation<'a> {
    /// What the types refer to.
    pub ctx: &'a Context,
    /// The layout of values.
    pub layouts: &'a mut TypeLayouts,
    /// The instruction. Its own list of operands is not read.
    pub inst: &'a Inst,
    /// The operands; for a call, the arguments.
    pub operands: &'a [Operand<'a>],
    /// The origin of any poison that it makes.
    pub here: Origin,
    /// The first and the last address of the object around an address, its end included, if there is one.
    pub bounds: &'a dyn Fn(u64) -> Option<(u64, u64)>,
}

type EvalResult = Result<(), EvalError>;

impl Operation<'_> {
    /// Appends the result to `out`.
    pub fn evaluate(&mut self, out: &mut Vec<Scalar>) -> EvalResult {
        let (inst, (first_type, first)) = (self.inst, self.operands[0]);
        match (inst.op, inst.detail) {
            (Opcode::Freeze, _) => {
                out.extend(first.iter().map(|it| Scalar::known(it.bits).with_provenance(it.get_provenance())));
            }
            (op, Detail::Indices(path)) => {
                let (member, start) = (self.layouts.scalars_at(self.ctx, first_type, &self.ctx.ints[path])?, out.len());
                if op == Opcode::ExtractValue {
                    out.extend_from_slice(&first[member]);
                } else {
                    out.extend_from_slice(first);
                    out[start..][member].copy_from_slice(self.operands[1].1);
                }
            }
            (_, Detail::Gep(source)) => self.address(source, out)?,
            (Opcode::Select, _) => self.select(out)?,
            (Opcode::BitCast, _) => {
                let (from, big_endian) = (self.leaf(first_type)?, self.layouts.layout.big_endian);
                let to = self.leaf(inst.ty)?;
                if from.lanes * from.width as usize != to.lanes * to.width as usize {
                    return Err(EvalError::Unsupported(
                        "a `bitcast` between a pointer and a byte type of another size".into(),
                    ));
                }
                let mut image = vec![bytes::Byte::default(); from.bytes()];
                bytes::pack(from, big_endian, first, &mut image);
                bytes::unpack(to, big_endian, &image, out);
            }
            (Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector, _) => self.rearrange(out)?,
            _ if self.is_wide()? => self.lanewise::<BigInt>(out)?,
            _ => self.lanewise::<i128>(out)?,
        }
        Ok(())
    }

    fn leaf(&self, ty: TypeId) -> Result<Leaf, EvalError> {
        self.layouts.leaf(self.ctx, ty)
    }

    /// Whether the first operand or the result has lanes of more than 64 bits.
    fn is_wide(&self) -> Result<bool, EvalError> {
        Ok(self.leaf(self.operands[0].0)?.width > 64 || self.leaf(self.inst.ty).is_ok_and(|leaf| leaf.width > 64))
    }

    /// A lane of an operand; the operand itself if it is no vector.
    fn lane<N: Number>(&self, operand: usize, index: usize) -> Result<Lane<N>, EvalError> {
        let (ty, scalars) = self.operands[operand];
        let leaf = self.leaf(ty)?;
        Ok(Lane::read(scalars, leaf.width, index.min(leaf.lanes - 1)))
    }

    /// The format of a floating-point type or of its lanes.
    fn format(&self, ty: TypeId) -> Result<Option<FloatKind>, EvalError> {
        match self.ctx.types[self.ctx.types.scalar(ty)] {
            Type::Float(FloatKind::DoubleDouble) => Err(EvalError::Unsupported("arithmetic on `ppc_fp128`".into())),
            Type::Float(kind) => Ok(Some(kind)),
            _ => Ok(None),
        }
    }

    /// A result that is unknown if any operand is, or poison for a cause of its own.
    fn strict<N: Number>(&self, (bits, cause): int::IntResult<N>, width: u32, operands: &[Lane<N>]) -> Lane<N> {
        let taint = worst(operands.iter().map(|lane| lane.taint)).or(cause.map(|cause| self.here.because(cause)));
        Lane::tainted(bits, width, taint)
    }

    /// The fast-math flag that one of these numbers breaks.
    fn excluded(&self, numbers: impl IntoIterator<Item = (FloatKind, u128)>) -> Option<Cause> {
        let flags = Some(self.inst.flags).filter(|flags| flags.intersects(Flags::NNAN | Flags::NINF))?;
        numbers.into_iter().find_map(|(kind, bits)| float::excluded(flags, kind, bits))
    }

    fn lanewise<N: Number>(&self, out: &mut Vec<Scalar>) -> EvalResult {
        let (from, to) = (self.leaf(self.operands[0].0)?, self.leaf(self.inst.ty)?);
        let formats = (self.format(self.operands[0].0)?, self.format(self.inst.ty)?);
        for index in 0..to.lanes {
            let lanes = [self.lane::<N>(0, index)?, self.lane(self.operands.len() - 1, index)?];
            let result = match formats {
                (None, None) => self.on_ints(from.width, to.width, &lanes)?,
                _ => self.strict(self.on_floats(formats, from.width, to.width, &lanes)?, to.width, &lanes),
            };
            result.write(to.width, out);
        }
        Ok(())
    }

    fn on_ints<N: Number>(&self, from: u32, to: u32, lanes: &[Lane<N>; 2]) -> Result<Lane<N>, EvalError> {
        let (Inst { op, flags, detail, .. }, [a, b]) = (*self.inst, lanes);
        if op == Opcode::AddrSpaceCast && from != to {
            return Err(EvalError::Unsupported("casts between pointers of different sizes".into()));
        }
        let is_division = (Opcode::UDiv..=Opcode::SRem).contains(&op);
        if is_division && let Some(taint) = b.taint.filter(|_| (b.bits.clone() & !b.unknown.clone()).is_zero()) {
            return Err(EvalError::Undefined("division by", Some(taint)));
        }
        // Poison may be the one dividend that overflows.
        if matches!(op, Opcode::SDiv | Opcode::SRem)
            && a.taint.is_some_and(Origin::is_poison)
            && b.bits == N::ones(from)
        {
            return Err(EvalError::Undefined("signed division by -1 of", a.taint));
        }
        let given = match detail {
            Detail::ICmp(predicate) => {
                let (holds, cause) = int::compare(predicate, flags, from, a.bits.clone(), b.bits.clone());
                (N::of(holds.into()), cause)
            }
            _ if op.is_cast() => int::resize(op, flags, from, to, a.bits.clone()),
            _ => int::binary(op, flags, from, a.bits.clone(), b.bits.clone())
                .map_err(|what| EvalError::Undefined(what, None))?,
        };
        let taint = worst([a.taint, b.taint]);
        if given.1 == Some(Cause::ShiftTooFar) && b.taint.is_none() && !taint.is_some_and(Origin::is_poison) {
            return Ok(self.strict(given, to, &[]));
        }
        let unknown = match detail {
            _ if taint.is_none_or(Origin::is_poison) => return Ok(self.strict(given, to, lanes)),
            Detail::ICmp(predicate) => N::of((!undefined::is_decided(predicate, from, a, b)).into()),
            _ if op.is_cast() => int::resize(op, Flags::NONE, from, to, a.unknown.clone()).0,
            _ => undefined::binary(op, from, a, b),
        };
        Ok(Lane::new(given.0, unknown, taint))
    }

    fn on_floats<N: Number>(
        &self,
        formats: (Option<FloatKind>, Option<FloatKind>),
        from: u32,
        to: u32,
        lanes: &[Lane<N>; 2],
    ) -> Result<int::IntResult<N>, EvalError> {
        let (op, [a, b]) = (self.inst.op, lanes.each_ref().map(|lane| wide(&lane.bits)));
        let too_wide =
            || EvalError::Unsupported("conversions between floating point and integers beyond 128 bits".into());
        let result = match (formats, self.inst.detail) {
            ((Some(kind), _), Detail::FCmp(predicate)) => float::compare(predicate, kind, a, b).into(),
            ((Some(kind), None), _) => {
                let whole = float::to_int(kind, a).map(with_sign::<N>);
                if whole.is_none() && to > 128 && float::excluded(Flags::FAST, kind, a).is_none() {
                    return Err(too_wide());
                }
                let whole = whole.filter(|whole| whole.fits(to, op == Opcode::FpToSi));
                return Ok(whole.map_or((N::of(0), Some(Cause::Unrepresentable)), |whole| (whole.wrap(to), None)));
            }
            ((None, Some(kind)), _) => {
                let number = lanes[0].bits.clone().read(from, op == Opcode::SiToFp);
                let magnitude = if number.is_negative() { N::of(0) - number.clone() } else { number.clone() };
                let bits = float::from_int(kind, number.is_negative(), magnitude.try_into().map_err(|_| too_wide())?);
                let cause = int::resize(op, self.inst.flags, from, from, lanes[0].bits.clone()).1;
                return Ok((narrow(bits), cause.or_else(|| self.excluded([(kind, bits)]))));
            }
            ((Some(kind), _), _) if op == Opcode::FNeg => a ^ float::sign(kind),
            ((Some(from), Some(to)), _) if op.is_cast() => float::convert(from, to, a),
            ((kind, _), _) => float::binary(op, kind.unwrap_or(FloatKind::Double), a, b),
        };
        let numbers = [(formats.0, a), (formats.0, b), (formats.1, result)];
        Ok((narrow(result), self.excluded(numbers.into_iter().filter_map(|(kind, bits)| Some((kind?, bits))))))
    }

    fn select(&mut self, out: &mut Vec<Scalar>) -> EvalResult {
        let (conditions, start, shape) = (self.operands[0].1, out.len(), self.layouts.of(self.ctx, self.inst.ty)?);
        let widths = shape.leaves.iter().flat_map(|leaf| leaf.widths());
        for (index, ((&yes, &no), width)) in self.operands[1].1.iter().zip(self.operands[2].1).zip(widths).enumerate() {
            let condition = conditions[index * conditions.len() / shape.scalars];
            let mut chosen = if condition.bits == 1 { yes } else { no };
            if let Some(taint) = condition.taint() {
                chosen.unknown = if taint.is_poison() {
                    crate::value::mask(width)
                } else {
                    (yes.bits ^ no.bits) | yes.unknown | no.unknown
                };
                chosen.origin = taint;
            }
            out.push(chosen);
        }
        self.apply_fast_math(&mut out[start..])
    }

    /// Makes poison of each lane of a result that breaks the instruction's fast-math flags.
    pub fn apply_fast_math(&self, result: &mut [Scalar]) -> EvalResult {
        if self.inst.flags.intersects(Flags::NNAN | Flags::NINF)
            && let Some(kind) = float::find_format(self.ctx, self.inst.ty)
        {
            let leaf = self.leaf(kind.ty())?;
            for lane in result.chunks_mut(leaf.limbs()).filter(|lane| lane[0].unknown == 0) {
                if let Some(cause) = self.excluded([(kind, float::join_limbs(kind, lane))]) {
                    bytes::taint(leaf, self.here.because(cause), lane);
                }
            }
        }
        Ok(())
    }

    /// The instructions that pick lanes.
    fn rearrange(&self, out: &mut Vec<Scalar>) -> EvalResult {
        let ((ty, vector), op, start) = (self.operands[0], self.inst.op, out.len());
        let (leaf, last) = (self.leaf(ty)?, self.operands.len() - 1);
        let (limbs, one) = (leaf.limbs(), Leaf { lanes: 1, ..leaf });
        let choices = if op == Opcode::ShuffleVector { 2 * leaf.lanes } else { leaf.lanes };
        for position in 0..self.leaf(self.operands[last].0)?.lanes {
            let (width, scalars) = (self.leaf(self.operands[last].0)?.width, self.operands[last].1);
            let limbs_of_index = &scalars[position * width.div_ceil(64) as usize..][..width.div_ceil(64) as usize];
            let index = Some(limbs_of_index[0].bits)
                .filter(|&index| index < choices as u64 && limbs_of_index[1..].iter().all(|limb| limb.bits == 0));
            let taint = worst(limbs_of_index.iter().map(|limb| limb.taint()))
                .map(|taint| if taint.is_poison() { taint } else { self.here.because(Cause::LaneOutOfRange) });
            let (taint, index) = (
                taint.or(index.is_none().then(|| self.here.because(Cause::LaneOutOfRange))),
                index.unwrap_or(0) as usize,
            );
            if op == Opcode::InsertElement {
                out.extend_from_slice(vector);
                out[start + index * limbs..][..limbs].copy_from_slice(self.operands[1].1);
            } else {
                out.extend_from_slice(&self.operands[index / leaf.lanes].1[index % leaf.lanes * limbs..][..limbs]);
            }
            if let Some(taint) = taint {
                bytes::taint(
                    if op == Opcode::InsertElement { leaf } else { one },
                    taint,
                    &mut out[start + position * limbs..],
                );
            }
        }
        Ok(())
    }
}

/// The bits of a floating-point lane.
fn wide<N: Number>(bits: &N) -> u128 {
    bits.clone().try_into().unwrap_or(0)
}

fn narrow<N: Number>(bits: u128) -> N {
    N::from_limbs([bits as u64, (bits >> 64) as u64].into_iter())
}

/// The integer with this sign and magnitude. One that `N` is not meant for comes out too large to fit its lanes.
fn with_sign<N: Number>((is_negative, magnitude): (bool, u128)) -> N {
    let number = if magnitude > u64::MAX.into() && narrow::<N>(1 << 64).is_zero() {
        N::from(1i128 << 100)
    } else {
        narrow(magnitude)
    };
    if is_negative { N::of(0) - number } else { number }
}
