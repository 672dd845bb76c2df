//! Numbering a forest so that ancestry is one comparison.

use crate::refill;

/// The run of places that a node and its descendants take in a preorder. The default is in no forest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Subtree {
    start: u32,
    len: u32,
}

impl Subtree {
    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn preorder_range(self) -> std::ops::Range<u32> {
        self.start..self.start + self.len
    }

    /// Whether `other`, which must be in the forest, is part of this subtree.
    #[inline]
    pub(crate) fn contains(self, other: Subtree) -> bool {
        other.start.wrapping_sub(self.start) < self.len
    }
}

/// Memory to number forests in.
#[derive(Clone, Default)]
pub(crate) struct DfsNumbering {
    /// For each node, the size of its subtree; once it has a place, the next place for a child.
    counters: Vec<u32>,
}

impl DfsNumbering {
    /// The subtree of each of `count` nodes. Every parent comes before its children, so no walk is needed.
    pub(crate) fn subtrees(
        &mut self,
        count: usize,
        parent: impl Fn(usize) -> Option<usize>,
    ) -> impl Iterator<Item = Subtree> {
        let counters = &mut self.counters;
        refill(counters, count + 1, 1);
        for node in (0..count).rev() {
            if let Some(parent) = parent(node) {
                counters[parent] += counters[node];
            }
        }
        (0..count).map(move |node| {
            let above = parent(node).unwrap_or(count);
            let subtree = Subtree { start: counters[above], len: counters[node] };
            counters[above] += subtree.len;
            counters[node] = subtree.start + 1;
            subtree
        })
    }
}
