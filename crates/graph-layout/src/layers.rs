//! Assigns blocks to layers: each as high as it can go, below its predecessors and below every loop that it exits.
//!
//! Links end at *goals*. A forward link's goal is its target. The back links of a loop share one goal, the loop's
//! *turn*, just below its lowest latch: there they meet and turn upwards. So later stages see only links that go down.
//! *Channel* `i` is the space above layer `i`, in which edges run sideways.

use crate::canonical::CanonicalGraph;
use crate::loops::Loops;
use crate::tables::{Gap, NONE, topological};

pub struct Layers {
    /// The layer of each goal: first the blocks, then the turn of each block, which is 0 if it heads no loop.
    pub of: Vec<usize>,
    /// The goal of each link.
    pub goal: Vec<usize>,
    /// The number of layers that hold blocks.
    pub count: usize,
}

impl Layers {
    /// The goal at which the back links to `block` meet, if there are any.
    pub fn turn(&self, block: usize) -> Option<usize> {
        Some(self.of.len() / 2 + block).filter(|&turn| self.of[turn] > 0)
    }
}

pub fn assign(flow: &CanonicalGraph, loops: &Loops) -> Layers {
    let blocks = flow.blocks;
    let nesting = Nesting::new(loops);
    // Stands for the lowest layer of a block and of the loop that it heads.
    let bottom = |block: usize| blocks + block;

    let mut gaps = Vec::new();
    for (block, &header) in loops.header.iter().enumerate() {
        gaps.push(Gap { before: block, after: bottom(block), gap: 0 });
        if header != NONE {
            gaps.push(Gap { before: bottom(block), after: bottom(header), gap: 0 });
        }
    }
    for (link, _) in flow.links.iter().zip(&loops.back).filter(|&(_, &back)| !back) {
        let before = nesting.outermost_left(link.from, link.to).map_or(link.from, bottom);
        gaps.push(Gap { before, after: link.to, gap: 1 });
    }

    let mut of = vec![0; 2 * blocks];
    let (order, starting) = topological(of.len(), &gaps);
    for index in order {
        for gap in starting[index].iter().map(|&gap| gaps[gap]) {
            of[gap.after] = of[gap.after].max(of[index] + gap.gap);
        }
    }
    let count = of.iter().max().map_or(0, |last| last + 1);

    of[blocks..].fill(0);
    let goals = flow.links.iter().zip(&loops.back).map(|(link, &back)| {
        let goal = if back { blocks + link.to } else { link.to };
        of[goal] = of[goal].max(of[link.from] + 1);
        goal
    });
    Layers { goal: goals.collect(), of, count }
}

/// The forest of loops, in which every block is a child of its header, prepared for ancestor queries.
struct Nesting<'a> {
    header: &'a [usize],
    /// A block's descendants, itself included, are numbered from `first` on; there are `size` of them.
    first: Vec<usize>,
    size: Vec<usize>,
    /// A farther ancestor, spaced so that a climb takes logarithmic time (Myers, "An applicative random-access stack").
    jump: Vec<usize>,
}

impl<'a> Nesting<'a> {
    fn new(loops: &'a Loops) -> Self {
        let header = &loops.header[..];
        let blocks = header.len();
        let mut size = vec![1; blocks];
        for &block in loops.postorder.iter().filter(|&&block| header[block] != NONE) {
            size[header[block]] += size[block];
        }
        let (mut first, mut depth) = (vec![0; blocks], vec![0; blocks]);
        let mut jump: Vec<usize> = (0..blocks).collect();
        // The next free number under each block; the last entry serves the roots.
        let mut free = vec![0; blocks + 1];
        for &block in loops.postorder.iter().rev() {
            let parent = header[block];
            first[block] = free[parent.min(blocks)];
            free[parent.min(blocks)] += size[block];
            free[block] = first[block] + 1;
            if parent != NONE {
                let far = jump[parent];
                depth[block] = depth[parent] + 1;
                let even = depth[parent] - depth[far] == depth[far] - depth[jump[far]];
                jump[block] = if even { jump[far] } else { parent };
            }
        }
        Self { header, first, size, jump }
    }

    /// The outermost ancestor of `from`, itself included, that does not hold `to`.
    fn outermost_left(&self, from: usize, to: usize) -> Option<usize> {
        let is_left = |block: usize| {
            block != NONE && !(self.first[block]..self.first[block] + self.size[block]).contains(&self.first[to])
        };
        let mut block = Some(from).filter(|&from| is_left(from))?;
        while is_left(self.header[block]) {
            block = if is_left(self.jump[block]) { self.jump[block] } else { self.header[block] };
        }
        Some(block)
    }
}
