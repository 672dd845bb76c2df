//! Addresses that do not depend on the schedule.

use rustc_hash::FxHashMap;

use crate::Origin;
use crate::memory::{Kind, Memory};

/// Gives an object the same address in every run, whatever other threads have made before it.
#[derive(Clone, Default)]
pub(crate) struct Placement {
    pub(super) thread: u8,
    /// How many blocks the thread has taken from the heap.
    pub(super) allocations: usize,
    objects: FxHashMap<(u8, usize, u32, (u64, u64)), usize>,
    /// The thread that allocated each object.
    pub(super) owners: FxHashMap<usize, u8>,
}

impl Placement {
    /// A heap block is known by how many the thread has made before. Anything else is known by its `height` on the
    /// stack, so that a loop with a call in it can come back to the same state.
    pub fn allocate(
        &mut self,
        memory: &mut Memory,
        height: usize,
        (size, align): (u64, u64),
        kind: Kind,
        made: Origin,
    ) -> Option<usize> {
        self.allocations += usize::from(kind == Kind::Heap);
        let key = (self.thread, if kind == Kind::Heap { self.allocations } else { height }, made.site(), (size, align));
        if let Some(&id) = self.objects.get(&key) {
            memory.start_lifetime(id, made);
            return Some(id);
        }
        let id = memory.allocate(size, align, kind, made)?;
        self.objects.insert(key, id);
        self.owners.insert(id, self.thread);
        Some(id)
    }
}
