//! Append-only pools that store each distinct value or list once, so that equality is a comparison of handles.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::{Index, Range};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Numbers distinct values from zero.
pub(crate) struct Interner<T> {
    pub(crate) items: Vec<T>,
    table: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: HashTable::new() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    #[inline]
    pub(crate) fn intern(&mut self, item: T) -> u32 {
        let hash = FxBuildHasher.hash_one(&item);
        let items = &mut self.items;
        if let Some(&index) = self.table.find(hash, |&index| items[index as usize] == item) {
            return index;
        }
        let index = items.len() as u32;
        items.push(item);
        self.table.insert_unique(hash, index, |&index| FxBuildHasher.hash_one(&items[index as usize]));
        index
    }
}

/// A handle to a slice in a pool.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct List<T> {
    start: u32,
    len: u32,
    element: PhantomData<fn() -> T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> List<T> {
    /// The empty list, in any pool.
    pub const EMPTY: Self = Self { start: 0, len: 0, element: PhantomData };

    /// The list of a pool's elements at these positions.
    pub fn of(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32, element: PhantomData }
    }

    /// Its positions in the pool.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether it has no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Copies `items` to the end of `pool`.
    pub(crate) fn push(pool: &mut Vec<T>, items: &[T]) -> Self
    where
        T: Copy,
    {
        let start = pool.len();
        pool.extend_from_slice(items);
        Self::of(start..pool.len())
    }
}

/// A pool of interned slices: equal slices get equal handles.
pub struct Lists<T> {
    pool: Vec<T>,
    table: HashTable<List<T>>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { pool: Vec::new(), table: HashTable::new() }
    }
}

impl<T: Copy + Hash + Eq> Lists<T> {
    /// The handle of this slice.
    #[inline]
    pub fn intern(&mut self, items: &[T]) -> List<T> {
        if items.is_empty() {
            return List::EMPTY;
        }
        let hash = FxBuildHasher.hash_one(items);
        let pool = &mut self.pool;
        if let Some(&list) = self.table.find(hash, |list| pool[list.range()].iter().eq(items)) {
            return list;
        }
        let list = List::push(pool, items);
        self.table.insert_unique(hash, list, |list| FxBuildHasher.hash_one(&pool[list.range()]));
        list
    }
}

impl<T> Index<List<T>> for Lists<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.pool[list.range()]
    }
}
