//! The intrinsics that only compute (LangRef, "Intrinsic Functions").

use num_bigint::BigInt;
use phiddle_ir::{FloatKind, Opcode, RmwOp};

use super::number::Lane;
use super::rules::{self, Domain};
use super::{EvalResult, Number, Operation, float, int, narrow, undefined, wide, with_sign};
use crate::value::worst;
use crate::{EvalError, Scalar};

/// What a lane comes to, if the function is known.
type LaneResult<N> = Option<int::IntResult<N>>;

/// The nearest number that fits, as bits.
fn saturated<N: Number>(exact: N, width: u32, is_signed: bool) -> N {
    let most = N::ones(width) >> u32::from(is_signed);
    exact.clamp(if is_signed { !most.clone() } else { N::of(0) }, most).wrap(width)
}

/// A function of integers of one width, by its name without any types.
fn on_ints<N: Number>(name: &str, width: u32, result_width: u32, operands: &[N]) -> LaneResult<N> {
    // These take time quadratic in the width.
    if let ("clmul" | "pdep" | "pext", [a, b], ..=1024) = (name, operands, width) {
        let get_bit = |number: &N, index: u32| (number.clone() >> index) & N::of(1);
        // Each set bit of `b`, with its position and its rank among those.
        let set_bits = (0..width).filter(|&index| !get_bit(b, index).is_zero()).zip(0..);
        let terms = set_bits.map(|(index, rank)| match name {
            "clmul" => (a.clone() << index).wrap(width),
            "pdep" => get_bit(a, rank) << index,
            _ => get_bit(a, index) << rank,
        });
        return Some((terms.fold(N::of(0), |sum, term| sum ^ term), None));
    }
    let mut mishaps = int::HazardCollector::default();
    let bits = rules::intrinsic(int::numbers(), name, [width, result_width], operands, &mut |happens, what| {
        mishaps.note(happens, what)
    })?;
    Some((bits, mishaps.poison))
}

/// A function whose first operand is a floating-point number.
fn on_floats<N: Number>(
    name: &str,
    kind: FloatKind,
    result_width: u32,
    second_width: u32,
    operands: &[N],
) -> LaneResult<N> {
    let numbers: Vec<u128> = operands.iter().map(wide).collect();
    let a = numbers[0];
    let power = || {
        operands[1]
            .clone()
            .signed(second_width)
            .clamp(N::from(i128::from(i32::MIN)), N::of(i32::MAX as u64))
            .try_into()
            .map_or(0, |power: i128| power as i32)
    };
    let bits = match name {
        "is.fpclass" => (float::class(kind, a) & numbers[1] as u64 != 0).into(),
        "fptosi.sat" | "fptoui.sat" if result_width <= 128 => {
            let beyond = (a & float::sign(kind) != 0, if float::class(kind, a) < 4 { 0 } else { u128::MAX });
            return Some((
                saturated(with_sign(float::to_int(kind, a).unwrap_or(beyond)), result_width, name == "fptosi.sat"),
                None,
            ));
        }
        "lround" | "llround" | "lrint" | "llrint" => {
            let whole = float::to_int(kind, float::rounded(name.trim_start_matches('l'), kind, a)?);
            return Some((whole.map_or(N::of(0), with_sign).wrap(result_width), None));
        }
        "ldexp" if kind <= FloatKind::Double => float::from_f64(kind, libm::scalbn(float::to_f64(kind, a), power())),
        "powi" if kind <= FloatKind::Double => float::from_f64(kind, libm::pow(float::to_f64(kind, a), power().into())),
        "fadd" | "fsub" | "fmul" => float::binary(Opcode::from_name(name.as_bytes())?, kind, a, numbers[1]),
        "fminimum" | "fmaximum" | "fminimumnum" | "fmaximumnum" => float::function(&name[1..], kind, &numbers)?,
        _ => float::function(name, kind, &numbers)?,
    };
    Some((narrow(bits), None))
}

impl Operation<'_> {
    /// Appends the result of the intrinsic with this name, which lacks `llvm.` and any types. C's functions of numbers
    /// go by their names too.
    pub fn intrinsic(&mut self, name: &str, out: &mut Vec<Scalar>) -> EvalResult {
        let Some(&(_, first)) = self.operands.first() else { return Err(Self::unknown(name)) };
        match name {
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "threadlocal.address"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "arithmetic.fence"
            | "annotation"
            | "ptr.annotation" => out.extend_from_slice(first),
            "is.constant" => out.push(Scalar::known(0)),
            "objectsize" => {
                let width = self.leaf(self.inst.ty)?.width;
                Lane::tainted(
                    if self.operands[1].1[0].bits == 1 { BigInt::ZERO } else { BigInt::ones(width) },
                    width,
                    None,
                )
                .write(width, out);
            }
            "vector.reverse" => out.extend(first.chunks(self.leaf(self.inst.ty)?.limbs()).rev().flatten()),
            "frexp" | "modf" | "sincos" => self.pair(name, out)?,
            "ptrmask" => self.mask_pointer(out)?,
            _ if self.is_wide()? => self.intrinsic_on::<BigInt>(name, out)?,
            _ => self.intrinsic_on::<i128>(name, out)?,
        }
        Ok(())
    }

    fn unknown(name: &str) -> EvalError {
        EvalError::Unsupported(format!("`{name}`"))
    }

    /// `llvm.ptrmask`. The mask has the index width, and leaves the higher bits of the pointer alone.
    fn mask_pointer(&self, out: &mut Vec<Scalar>) -> EvalResult {
        let (pointer, mask_width) = (self.leaf(self.inst.ty)?, self.leaf(self.operands[1].0)?.width.min(64));
        for index in 0..pointer.lanes {
            let lanes = [self.lane::<i128>(0, index)?, self.lane(1, index)?];
            let bits = lanes[0].bits & (lanes[1].bits | !i128::ones(mask_width));
            self.strict((bits, None), pointer.width, &lanes).write(pointer.width, out);
        }
        Ok(())
    }

    /// An intrinsic that gives a struct of two numbers, or of two vectors.
    fn pair(&self, name: &str, out: &mut Vec<Scalar>) -> EvalResult {
        let (ty, unknown) = (self.operands[0].0, || Self::unknown(name));
        let (Some(kind), &[first, second]) = (self.format(ty)?, self.ctx.types.contained(self.inst.ty)) else {
            return Err(unknown());
        };
        for (part, to) in [self.leaf(first)?, self.leaf(second)?].into_iter().enumerate() {
            for index in 0..to.lanes {
                let lane = self.lane::<i128>(0, index)?;
                let parts = float::pair(name, kind, wide(&lane.bits)).filter(|_| to.width <= 64).ok_or_else(unknown)?;
                let given = (narrow::<i128>(parts[part]).wrap(to.width), self.excluded([(kind, wide(&lane.bits))]));
                self.strict(given, to.width, &[lane]).write(to.width, out);
            }
        }
        Ok(())
    }

    fn intrinsic_on<N: Number>(&self, name: &str, out: &mut Vec<Scalar>) -> EvalResult {
        let (last, from) = (self.operands.len() - 1, self.leaf(self.operands[0].0)?);
        if let Some((op, is_signed)) = rules::checked(name) {
            let (numbers, mut overflows) = (int::numbers(), Vec::new());
            for index in 0..from.lanes {
                let lanes = [self.lane::<N>(0, index)?, self.lane(1, index)?];
                let [a, b] = lanes.each_ref().map(|lane| &lane.bits);
                self.strict((N::of(numbers.overflows(op, is_signed, from.width, a, b).into()), None), 1, &lanes)
                    .write(1, &mut overflows);
                self.strict((numbers.binary(op, from.width, a, b), None), from.width, &lanes).write(from.width, out);
            }
            out.append(&mut overflows);
            return Ok(());
        }
        let to = self.leaf(self.inst.ty)?;
        if let Some(step) = name.strip_prefix("vector.reduce.") {
            let mut lanes = (0..self.leaf(self.operands[last].0)?.lanes).map(|index| self.lane::<N>(last, index));
            let start = if last > 0 { self.lane(0, 0) } else { lanes.next().ok_or_else(|| Self::unknown(name))? };
            lanes.try_fold(start?, |sum, lane| self.apply(step, to.width, &[sum, lane?]))?.write(to.width, out);
            return Ok(());
        }
        for index in 0..to.lanes {
            let lanes: Result<Vec<Lane<N>>, EvalError> = (0..=last).map(|operand| self.lane(operand, index)).collect();
            self.apply(name, to.width, &lanes?)?.write(to.width, out);
        }
        Ok(())
    }

    /// A function on one lane of each operand.
    fn apply<N: Number>(&self, name: &str, to: u32, lanes: &[Lane<N>]) -> Result<Lane<N>, EvalError> {
        let (ty, bits) = (self.operands[0].0, lanes.iter().map(|lane| lane.bits.clone()).collect::<Vec<_>>());
        let (from, format) = (self.leaf(ty)?.width, self.format(ty)?);
        let given = match format {
            Some(kind) => on_floats(name, kind, to, self.leaf(self.operands[self.operands.len() - 1].0)?.width, &bits),
            None => on_ints(name, from, to, &bits),
        };
        let (result, cause) = given.ok_or_else(|| Self::unknown(name))?;
        let taint = worst(lanes.iter().map(|lane| lane.taint)).filter(|taint| !taint.is_poison());
        // What only moves bits moves the undefined ones with them.
        if taint.is_some()
            && matches!(name, "bswap" | "bitreverse" | "fshl" | "fshr")
            && lanes.get(2).is_none_or(|amount| amount.taint.is_none())
        {
            let moved: Vec<N> =
                lanes.iter().take(2).map(|lane| lane.unknown.clone()).chain(bits.get(2).cloned()).collect();
            return Ok(Lane::new(result, on_ints(name, from, to, &moved).map_or(N::ones(to), |moved| moved.0), taint));
        }
        // Both lanes of a step of a reduction have the type of the vector's elements.
        let has_first_type = |index: usize| {
            self.ctx.types.scalar(self.operands[index.min(self.operands.len() - 1)].0) == self.ctx.types.scalar(ty)
        };
        let same_type = bits.iter().enumerate().filter(|&(index, _)| has_first_type(index));
        let numbers =
            same_type.map(|(_, bits)| (format, wide(bits))).chain([(self.format(self.inst.ty)?, wide(&result))]);
        let cause = cause.or_else(|| self.excluded(numbers.filter_map(|(kind, bits)| Some((kind?, bits)))));
        if let Some(taint) = taint.filter(|_| format.is_none() && cause.is_none()) {
            return Ok(Lane::new(result, undefined::intrinsic(name, to, lanes), Some(taint)));
        }
        Ok(self.strict((result, cause), to, lanes))
    }

    /// Appends what `atomicrmw` leaves in memory. The operands are the old value and the instruction's own.
    pub fn modified(&mut self, op: RmwOp, out: &mut Vec<Scalar>) -> EvalResult {
        let name = match op {
            RmwOp::Xchg => {
                out.extend_from_slice(self.operands[1].1);
                return Ok(());
            }
            RmwOp::Max => "smax",
            RmwOp::Min => "smin",
            RmwOp::USubSat => "usub.sat",
            RmwOp::Nand | RmwOp::UIncWrap | RmwOp::UDecWrap | RmwOp::USubCond => {
                let leaf = self.leaf(self.inst.ty)?;
                for index in 0..leaf.lanes {
                    let lanes = [self.lane::<BigInt>(0, index)?, self.lane(1, index)?];
                    let [old, operand] = lanes.each_ref().map(|lane| &lane.bits);
                    let new = match op {
                        RmwOp::Nand => !(old & operand),
                        RmwOp::UIncWrap if old >= operand => BigInt::ZERO,
                        RmwOp::UIncWrap => old + 1,
                        RmwOp::UDecWrap if Number::is_zero(old) || old > operand => operand.clone(),
                        RmwOp::UDecWrap => old - 1,
                        _ if old >= operand => old - operand,
                        _ => old.clone(),
                    };
                    self.strict((new.wrap(leaf.width), None), leaf.width, &lanes).write(leaf.width, out);
                }
                return Ok(());
            }
            other => other.name(),
        };
        self.intrinsic(name, out)
    }
}
