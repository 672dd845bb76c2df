//! What a step reads and writes, which tells whether the order of two steps matters.

use phiddle_interpreter::threads::{AccessKind, MemoryAccess, SyncObject};
use rustc_hash::FxHashMap;

/// Which thread allocated a cell, relative to the thread that accesses it. Two threads never conflict on their own
/// allocations.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OwnershipClass {
    Shared,
    Own,
    Foreign,
}

/// For each [`OwnershipClass`], sets of cells. Cells may share a bit, so two footprints can seem to conflict when they
/// do not, but never the reverse.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    reads: [u128; 3],
    writes: [u128; 3],
}

impl Footprint {
    /// Whether one writes what the other, which is another thread's, reads or writes.
    pub fn conflicts(&self, other: &Self) -> bool {
        use OwnershipClass::{Foreign, Own, Shared};
        [(Shared, Shared), (Own, Foreign), (Foreign, Own), (Foreign, Foreign)].into_iter().any(|(a, b)| {
            let (a, b) = (a as usize, b as usize);
            self.writes[a] & (other.reads[b] | other.writes[b]) | self.reads[a] & other.writes[b] != 0
        })
    }

    /// Adds the cells of `other`, and returns whether any is new.
    pub fn merge(&mut self, other: &Self) -> bool {
        let sets = self.reads.iter_mut().chain(&mut self.writes).zip(other.reads.iter().chain(&other.writes));
        sets.fold(false, |has_grown, (set, more)| has_grown | (std::mem::replace(set, *set | more) != *set))
    }

    fn set(&mut self, ownership: OwnershipClass, kind: AccessKind) -> &mut u128 {
        &mut (if kind == AccessKind::Read { &mut self.reads } else { &mut self.writes })[ownership as usize]
    }
}

/// Something that steps may conflict on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    /// An object, and which four of its bytes.
    Word(usize, usize),
    Sync(SyncObject),
}

/// Gives each cell a bit, in the order in which they are met.
#[derive(Default)]
pub(crate) struct Cells {
    bits: FxHashMap<Cell, u32>,
    /// How many have been met: those that are common, and the others.
    counts: [u32; 2],
}

impl Cells {
    fn bit(&mut self, cell: Cell, ownership: OwnershipClass) -> u128 {
        let count = &mut self.counts[usize::from(ownership != OwnershipClass::Shared)];
        1 << *self.bits.entry(cell).or_insert_with(|| std::mem::replace(count, *count + 1) % u128::BITS)
    }

    pub fn add_sync_access(&mut self, footprint: &mut Footprint, object: SyncObject, kind: AccessKind) {
        *footprint.set(OwnershipClass::Shared, kind) |= self.bit(Cell::Sync(object), OwnershipClass::Shared);
    }

    pub fn add_memory_access(&mut self, footprint: &mut Footprint, access: MemoryAccess, ownership: OwnershipClass) {
        let words = access.offset / 4..(access.offset + access.len.max(1)).div_ceil(4);
        *footprint.set(ownership, access.kind) |= if words.len() > u128::BITS as usize {
            u128::MAX
        } else {
            words.fold(0, |set, word| set | self.bit(Cell::Word(access.object, word), ownership))
        };
    }

    pub fn bytes(&self) -> u64 {
        self.bits.capacity() as u64 * 32
    }
}
