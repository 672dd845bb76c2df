//! Interners, which give equal values equal indices, so that states share their parts.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Lists of words. Number 0 is the empty list.
pub(crate) struct ListInterner {
    words: Vec<u32>,
    /// Where each list starts, and where the last ends.
    starts: Vec<u32>,
    /// Each number with its list's hash, so that growing reads no list.
    index: HashTable<(u32, u32)>,
}

/// Spreads a short hash over the bits that the table looks at.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl ListInterner {
    pub fn new() -> Self {
        let mut lists = Self { words: Vec::new(), starts: vec![0], index: HashTable::new() };
        lists.intern(&[]);
        lists
    }

    pub fn get(&self, id: u32) -> &[u32] {
        &self.words[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }

    pub fn intern(&mut self, list: &[u32]) -> u32 {
        let hash = FxBuildHasher.hash_one(list) as u32;
        if let Some(found) = self.index.find(widen(hash), |entry| entry.1 == hash && self.get(entry.0) == list) {
            return found.0;
        }
        let id = self.starts.len() as u32 - 1;
        self.words.extend_from_slice(list);
        self.starts.push(self.words.len() as u32);
        self.index.insert_unique(widen(hash), (id, hash), |entry| widen(entry.1));
        id
    }

    pub fn bytes(&self) -> u64 {
        (self.words.capacity() + self.starts.capacity()) as u64 * 4 + self.index.capacity() as u64 * 10
    }
}

/// Records, numbered from 0.
pub(crate) struct RecordInterner<T> {
    all: Vec<T>,
    /// The bytes that the records own on the heap.
    heap_size: u64,
    index: HashTable<(u32, u32)>,
}

impl<T: Hash + Eq> RecordInterner<T> {
    pub fn new() -> Self {
        Self { all: Vec::new(), heap_size: 0, index: HashTable::new() }
    }

    pub fn get(&self, id: u32) -> &T {
        &self.all[id as usize]
    }

    pub fn intern(&mut self, record: T, get_heap_size: impl FnOnce(&T) -> u64) -> u32 {
        let hash = FxBuildHasher.hash_one(&record) as u32;
        let is_it = |entry: &(u32, u32)| entry.1 == hash && self.all[entry.0 as usize] == record;
        if let Some(found) = self.index.find(widen(hash), is_it) {
            return found.0;
        }
        let id = self.all.len() as u32;
        self.heap_size += get_heap_size(&record);
        self.all.push(record);
        self.index.insert_unique(widen(hash), (id, hash), |entry| widen(entry.1));
        id
    }

    pub fn bytes(&self) -> u64 {
        self.all.capacity() as u64 * size_of::<T>() as u64 + self.heap_size + self.index.capacity() as u64 * 10
    }
}
