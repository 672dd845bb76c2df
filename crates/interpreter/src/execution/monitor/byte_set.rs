//! Sparse sets of the bytes of objects.

use rustc_hash::FxHashMap;

use super::Extent;

/// `N` sets of bytes, stored as a bit mask for each chunk of 64 bytes.
#[derive(Clone, Default)]
pub(super) struct ByteSets<const N: usize> {
    /// By the object's index and the chunk's.
    chunks: FxHashMap<(u32, u32), [u64; N]>,
}

impl<const N: usize> ByteSets<N> {
    /// The bytes that each chunk counts as, with the table's spare capacity.
    const CHUNK_SIZE: u64 = 2 * (8 + 8 * N as u64);

    pub fn get_size(&self) -> u64 {
        self.chunks.len() as u64 * Self::CHUNK_SIZE
    }

    pub fn contains(&self, object: usize, offset: usize, set: usize) -> bool {
        let chunk = self.chunks.get(&(object as u32, (offset / 64) as u32));
        chunk.is_some_and(|masks| masks[set] >> (offset % 64) & 1 == 1)
    }

    /// Adds `extent` to the set `set`. Returns the growth of [`Self::get_size`], and whether `extent` overlaps any of the
    /// sets `others`.
    pub fn insert(&mut self, (object, offset, len): Extent, set: usize, others: &[usize]) -> (u64, bool) {
        let (old_size, mut overlaps, mut start) = (self.get_size(), false, offset);
        while start < offset + len {
            let count = (64 - start % 64).min(offset + len - start);
            let mask = crate::value::mask(count as u32) << (start % 64);
            let masks = self.chunks.entry((object as u32, (start / 64) as u32)).or_insert([0; N]);
            masks[set] |= mask;
            overlaps |= others.iter().any(|&other| masks[other] & mask != 0);
            start += count;
        }
        (self.get_size() - old_size, overlaps)
    }
}
