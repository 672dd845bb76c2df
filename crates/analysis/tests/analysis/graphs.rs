//! Functions that are nothing but edges.

use phiddle_ir::{Block, BlockId, Body, EntityRef, Inst, Opcode, TypeId, Value};

pub const HUGE: usize = 60_000;

pub fn block(index: usize) -> BlockId {
    BlockId::new(index)
}

/// A function whose block `i` leads to the blocks `targets[i]`. One that leads nowhere has no terminator.
pub fn function(targets: impl IntoIterator<Item = Vec<usize>>) -> Body {
    let mut body = Body::default();
    for targets in targets {
        let operands: Vec<Value> = targets.into_iter().map(|target| block(target).into()).collect();
        let jump = body.create(Inst::new(Opcode::IndirectBr, TypeId::VOID), &operands, None);
        let insts = if operands.is_empty() { vec![] } else { vec![jump] };
        body.layout.push(body.blocks.push(Block { insts, ..Block::default() }));
    }
    body
}

/// Seeded graphs with no pattern: irreducible cycles, unreachable blocks, parallel edges and edges into the entry are
/// all common.
pub fn generate_random_cfgs() -> impl Iterator<Item = Body> {
    (0..1500u64).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = 1 + rng.usize(..14);
        function((0..count).map(|from| {
            let degree = [0, 1, 1, 2, 2, 2, 2, 3][rng.usize(..8)];
            (0..degree)
                .map(|_| if rng.usize(..2) == 0 { rng.usize(..count) } else { (from + 1 + rng.usize(..2)) % count })
                .collect()
        }))
    })
}

/// The blocks that paths from `start` reach along the edges that are `allowed`.
pub fn reached(body: &Body, start: BlockId, allowed: impl Fn(BlockId, BlockId) -> bool) -> Vec<BlockId> {
    let mut found = vec![start];
    let mut done = 0;
    while let Some(&from) = found.get(done) {
        done += 1;
        for to in body.successors(from) {
            if allowed(from, to) && !found.contains(&to) {
                found.push(to);
            }
        }
    }
    found
}

/// Loops nested `HUGE / 2` deep: block `i` and the `i`th from the end are a header and its latch.
pub fn deep_nest() -> Body {
    function((0..HUGE).map(|i| match i {
        _ if i == HUGE - 1 => vec![],
        _ if i < HUGE / 2 => vec![i + 1],
        _ => vec![HUGE - 1 - i, i + 1],
    }))
}
