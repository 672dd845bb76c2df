//! Huge graphs need neither a deep stack nor long routes.

use phiddle_graph_layout::layout;

use crate::generate::graph;

const BLOCKS: usize = 10_000;
const LAST: usize = BLOCKS - 1;

/// Lays out a chain of blocks with `extra` edges, on a stack far smaller than WebAssembly's.
fn chain_with(extra: impl Iterator<Item = (usize, usize)>) {
    let graph = graph((0..LAST).map(|block| (block, block + 1)).chain(extra));
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(move || layout(&graph));
    let drawing = thread.unwrap().join().unwrap();
    assert!(drawing.edges.iter().all(|route| (2..=40).contains(&route.points.len())));
}

#[test]
fn a_ladder_of_early_exits() {
    chain_with((0..LAST).map(|block| (block, LAST)));
}

#[test]
fn long_edges_to_distinct_targets() {
    chain_with((0..BLOCKS / 2).map(|block| (block, block + BLOCKS / 2)));
}

#[test]
fn early_exits_between_nested_branches() {
    chain_with((0..BLOCKS / 2).map(|block| (block, if block % 2 == 0 { LAST } else { LAST - block })));
}

#[test]
fn a_switch_whose_arms_fall_through() {
    chain_with((1..BLOCKS).map(|block| (0, block)));
}

#[test]
fn deeply_nested_loops_with_exits() {
    chain_with((1..BLOCKS / 2).flat_map(|header| [(LAST - header, header), (header, LAST)]));
}
