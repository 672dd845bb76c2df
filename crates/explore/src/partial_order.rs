//! Partial-order reduction, by persistent sets (Godefroid, *Partial-Order Methods for the Verification of Concurrent
//! Systems*).
//!
//! From a state it is enough to step a set of threads, if nothing that the others can ever do conflicts with the next
//! steps of those. What a thread can do is learned from the search itself: for each state of a single thread, what its
//! next step has been seen to touch, and what any later one has. When more is learned, the sets are checked again. Once
//! that adds nothing the search is complete, since the first unknown step of any run could be brought forward, past
//! known steps that it does not conflict with, to a state that was explored.

use rustc_hash::FxHashSet;

use crate::footprint::Footprint;

#[derive(Clone, Default)]
struct ThreadFootprints {
    next: Footprint,
    /// Of the next step, all later ones, and the threads that those create.
    future: Footprint,
    before: Vec<u32>,
}

/// The footprints that have been observed, indexed by interned thread state.
#[derive(Default)]
pub(crate) struct FootprintTable {
    entries: Vec<ThreadFootprints>,
    links: FxHashSet<(u32, u32)>,
    /// Whether a footprint has grown since this was last cleared.
    pub has_grown: bool,
    pub work: u64,
}

/// The positions of the bits that are set.
pub(crate) fn iter_bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

impl FootprintTable {
    fn reserve(&mut self, thread: u32) {
        self.entries.resize(self.entries.len().max(thread as usize + 1), ThreadFootprints::default());
    }

    /// Records a step of `thread`, which leaves it and the threads that it creates as `after`.
    pub fn record_step(&mut self, thread: u32, mut footprint: Footprint, after: impl Iterator<Item = u32>) {
        self.reserve(thread);
        self.has_grown |= self.entries[thread as usize].next.merge(&footprint);
        for next in after {
            if self.links.insert((thread, next)) {
                self.reserve(next);
                self.entries[next as usize].before.push(thread);
                footprint.merge(&self.entries[next as usize].future);
            }
        }
        let (mut pending, mut next) = (Vec::new(), Some(thread));
        while let Some(thread) = next {
            let entry = &mut self.entries[thread as usize];
            if entry.future.merge(&footprint) {
                pending.extend_from_slice(&entry.before);
                (self.has_grown, self.work) = (true, self.work + 1);
            }
            next = pending.pop();
        }
    }

    /// The least persistent set that holds `set`, among the `running` ones of a state's threads.
    pub fn compute_closure(&self, threads: &[u32], running: u32, mut set: u32) -> u32 {
        let entry = |index: usize| self.entries.get(threads[index] as usize);
        let (mut steps, mut added) = (Footprint::default(), set);
        while added != 0 {
            for entry in iter_bits(added).filter_map(entry) {
                steps.merge(&entry.next);
            }
            let conflicts = |&other: &usize| entry(other).is_some_and(|entry| entry.future.conflicts(&steps));
            added = iter_bits(running & !set).filter(conflicts).map(|other| 1 << other).sum();
            set |= added;
        }
        set
    }

    pub fn bytes(&self) -> u64 {
        self.entries.capacity() as u64 * (size_of::<ThreadFootprints>() as u64 + 16) + self.links.capacity() as u64 * 10
    }
}
