//! `getelementptr`.

use num_bigint::BigInt;
use phiddle_ir::{Flags, TypeId};

use super::number::Lane;
use super::{EvalResult, Number, Operation};
use crate::value::{mask, worst};
use crate::{Cause, Scalar};

impl Operation<'_> {
    pub(super) fn address(&mut self, source: TypeId, out: &mut Vec<Scalar>) -> EvalResult {
        let (types, flags, result) = (&self.ctx.types, self.inst.flags, self.leaf(self.inst.ty)?);
        let width = self.layouts.layout.index_bits(types.address_space(types.scalar(self.inst.ty)).unwrap_or(0));
        let (is_inbounds, no_unsigned_wrap) = (flags.contains(Flags::INBOUNDS), flags.contains(Flags::NUW));
        let no_signed_wrap = is_inbounds || flags.contains(Flags::NUSW);
        for position in 0..result.lanes {
            let base: Lane<i128> = self.lane(0, position)?;
            let bounds = (self.bounds)(base.bits as u64);
            let (mut address, mut total, mut inside) = (base.bits.wrap(width), 0i128, source);
            let (mut taint, mut cause) = (base.taint, None);
            for operand in 1..self.operands.len() {
                let own = self.leaf(self.operands[operand].0)?.width;
                let (index, index_taint) = if own <= 64 {
                    self.lane::<i128>(operand, position).map(|lane| (lane.bits.signed(own), lane.taint))?
                } else {
                    let lane = self.lane::<BigInt>(operand, position)?;
                    let low = i128::from(lane.bits.limbs().next().unwrap_or(0));
                    (i64::try_from(lane.bits.signed(own)).map_or(low | 1 << 64, i128::from), lane.taint)
                };
                let is_cut = own > width && !self.lane::<BigInt>(operand, position)?.bits.fits(width, false);
                let short = index.wrap(width).signed(width);
                let (count, stride) = match types.fields(inside).filter(|_| operand > 1) {
                    Some(_) => self.layouts.member(self.ctx, inside, short as usize).map(|(field, offset)| {
                        inside = field;
                        (1, offset)
                    })?,
                    None => {
                        inside = if operand > 1 { types.contained(inside)[0] } else { inside };
                        (short, self.layouts.stride(self.ctx, inside)?)
                    }
                };
                let (offset, unsigned_offset) = (count * i128::from(stride), count.wrap(width).times(stride.into()));
                total = total.saturating_add(offset);
                let moved = address + offset.wrap(width).signed(width);
                let wraps_signed = index != short
                    || !offset.fits(width, true)
                    || !total.fits(width, true)
                    || !moved.fits(width, false);
                let wraps_unsigned =
                    is_cut || !unsigned_offset.fits(width, false) || !(address + unsigned_offset).fits(width, false);
                let is_inside =
                    |address: i128| bounds.is_some_and(|(first, last)| (first..=last).contains(&(address as u64)));
                cause = cause.or(match () {
                    () if is_inbounds && offset != 0 && !(is_inside(address) && is_inside(moved)) => {
                        Some(Cause::OutOfBounds)
                    }
                    () if no_signed_wrap && wraps_signed => Some(Cause::SignedWrap),
                    () => (no_unsigned_wrap && wraps_unsigned).then_some(Cause::UnsignedWrap),
                });
                (address, taint) = (moved.wrap(width), worst([taint, index_taint]));
            }
            let bits = base.bits & !i128::from(mask(width)) | address;
            Lane::tainted(bits, result.width, taint.or(cause.map(|cause| self.here.because(cause))))
                .write(result.width, out);
        }
        Ok(())
    }
}
