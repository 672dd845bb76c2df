//! Values as bytes: what memory holds, and what `bitcast` goes through.

use crate::provenance::Provenance;
use crate::type_layout::Leaf;
use crate::value::{mask, worst};
use crate::{Origin, Scalar};

/// A byte, as [`Scalar`] is a word.
#[derive(Clone, Copy, Default)]
pub struct Byte {
    /// The bits.
    pub bits: u8,
    /// Those that are undefined.
    pub unknown: u8,
    /// Where they came from; or, in a fully defined byte of a stray pointer, its provenance.
    pub origin: Origin,
}

/// For each scalar of a leaf: its position among them, and each run of its bits that lies within one byte, as the first
/// bit in the scalar, the byte, the first bit in that, and their number.
fn runs(leaf: Leaf, big_endian: bool) -> impl Iterator<Item = (usize, u32, usize, u32, u32)> {
    leaf.widths().enumerate().flat_map(move |(index, width)| {
        let (lane, limb) = (index / leaf.limbs(), index % leaf.limbs());
        let start = if big_endian { leaf.lanes - 1 - lane } else { lane } * leaf.width as usize
            + leaf.get_limb_width() as usize * limb;
        let mut done = 0;
        std::iter::from_fn(move || {
            let (first, at) = (done, start + done as usize);
            let count = (8 - at as u32 % 8).min(width - done);
            done += count;
            (count > 0).then(|| {
                (index, first, if big_endian { leaf.bytes() - 1 - at / 8 } else { at / 8 }, at as u32 % 8, count)
            })
        })
    })
}

/// Writes a number or a vector into its bytes.
pub fn pack(leaf: Leaf, big_endian: bool, scalars: &[Scalar], bytes: &mut [Byte]) {
    bytes[..leaf.bytes()].fill(Byte::default());
    for (index, first, byte, shift, count) in runs(leaf, big_endian) {
        let (scalar, byte) = (scalars[index], &mut bytes[byte]);
        let [bits, unknown] = [scalar.bits, scalar.unknown].map(|word| ((word >> first & mask(count)) << shift) as u8);
        let is_stray = count == 8 && scalar.get_provenance().get_stray_object().is_some();
        let origin = worst([(byte.unknown != 0).then_some(byte.origin), (unknown != 0).then_some(scalar.origin)]);
        let origin = origin.or(is_stray.then_some(scalar.origin)).unwrap_or_default();
        *byte = Byte { bits: byte.bits | bits, unknown: byte.unknown | unknown, origin };
    }
}

/// Reads a number or a vector from its bytes. A lane with any poison in it is poison, unless it has a byte type.
pub fn unpack(leaf: Leaf, big_endian: bool, bytes: &[Byte], out: &mut Vec<Scalar>) {
    let start = out.len();
    out.resize(start + leaf.scalars(), Scalar::default());
    let scalars = &mut out[start..];
    for (index, first, byte, shift, count) in runs(leaf, big_endian) {
        let (scalar, byte) = (&mut scalars[index], bytes[byte]);
        let [bits, unknown] = [byte.bits, byte.unknown].map(|part| (u64::from(part) >> shift & mask(count)) << first);
        // A value has a provenance only if all its bytes have the same one.
        let provenance = (first == 0 || scalar.origin == byte.origin).then(|| Provenance::from_origin(byte.origin));
        let origin = worst([scalar.taint(), (unknown != 0).then_some(byte.origin)]);
        let origin = origin.or(provenance.map(Provenance::to_origin)).unwrap_or_default();
        *scalar = Scalar { bits: scalar.bits | bits, unknown: scalar.unknown | unknown, origin };
    }
    for lane in scalars.chunks_mut(leaf.limbs()).filter(|_| !leaf.is_bytes) {
        if let Some(poison) = lane.iter().find(|limb| limb.is_poison()).map(|limb| limb.origin) {
            taint(Leaf { lanes: 1, ..leaf }, poison, lane);
        }
    }
}

/// Makes every bit of a number or a vector unknown.
pub fn taint(leaf: Leaf, origin: Origin, scalars: &mut [Scalar]) {
    for (scalar, width) in scalars.iter_mut().zip(leaf.widths()) {
        (scalar.unknown, scalar.origin) = (mask(width), origin);
    }
}
