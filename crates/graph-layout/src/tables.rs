//! Containers over dense indices that the stages share. None allocates per element or depends on hashing.

use std::ops::Index;

/// The absent index.
pub const NONE: usize = usize::MAX;

/// A list of indices for each key, stored end to end.
pub struct Lists {
    starts: Vec<usize>,
    values: Vec<usize>,
}

impl Lists {
    /// Groups `(key, value)` pairs by key, keeping their order. Keys are below `keys`.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        Self::from_slice(keys, &pairs.collect::<Vec<_>>())
    }

    fn from_slice(keys: usize, pairs: &[(usize, usize)]) -> Self {
        let mut starts = vec![0; keys + 1];
        for &(key, _) in pairs {
            starts[key] += 1;
        }
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut values = vec![0; pairs.len()];
        for &(key, value) in pairs.iter().rev() {
            starts[key] -= 1;
            values[starts[key]] = value;
        }
        Self { starts, values }
    }

    /// Every value, by ascending key.
    pub fn values(&self) -> &[usize] {
        &self.values
    }
}

impl Index<usize> for Lists {
    type Output = [usize];

    fn index(&self, key: usize) -> &[usize] {
        &self.values[self.starts[key]..self.starts[key + 1]]
    }
}

/// A stack of indices for each key, for lists that grow while they are read.
pub struct Stacks {
    tops: Vec<usize>,
    /// A value, and the cell beneath it.
    cells: Vec<(usize, usize)>,
}

impl Stacks {
    pub fn new(keys: usize) -> Self {
        Self { tops: vec![NONE; keys], cells: Vec::new() }
    }

    pub fn push(&mut self, key: usize, value: usize) {
        self.cells.push((value, self.tops[key]));
        self.tops[key] = self.cells.len() - 1;
    }

    pub fn pop(&mut self, key: usize) -> Option<usize> {
        let &(value, beneath) = self.cells.get(self.tops[key])?;
        self.tops[key] = beneath;
        Some(value)
    }
}

/// Disjoint sets in which the caller chooses each set's leader.
pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    pub fn new(len: usize) -> Self {
        Self((0..len).collect())
    }

    pub fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Puts the set led by `leader` into the set of `member`.
    pub fn merge(&mut self, leader: usize, member: usize) {
        self.0[leader] = member;
    }
}

/// A demand that `after` be placed at least `gap` beyond `before`.
#[derive(Clone, Copy)]
pub struct Gap<T> {
    pub before: usize,
    pub after: usize,
    pub gap: T,
}

/// Orders `0..len` so that each of the acyclic `gaps` points forwards, and lists the gaps that start at each index.
pub fn topological<T>(len: usize, gaps: &[Gap<T>]) -> (Vec<usize>, Lists) {
    let starting = Lists::new(len, gaps.iter().enumerate().map(|(index, gap)| (gap.before, index)));
    let mut waiting = vec![0_usize; len];
    for gap in gaps {
        waiting[gap.after] += 1;
    }
    let mut order: Vec<usize> = (0..len).filter(|&index| waiting[index] == 0).collect();
    let mut done = 0;
    while let Some(&index) = order.get(done) {
        done += 1;
        for &gap in &starting[index] {
            let after = gaps[gap].after;
            waiting[after] -= 1;
            if waiting[after] == 0 {
                order.push(after);
            }
        }
    }
    debug_assert_eq!(order.len(), len, "the gaps form a cycle");
    (order, starting)
}
