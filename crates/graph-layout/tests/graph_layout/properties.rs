//! What holds for every graph.

use fastrand::Rng;
use phiddle_graph_layout::{Edge, Graph, Node, layout};

use crate::check::{checked, crossings};
use crate::generate::{generate_program, generate_random_graph, graph};

#[test]
fn every_graph_of_three_blocks_keeps_the_guarantees() {
    for edges in 0..1 << 9 {
        checked(&graph((0..9).filter(|bit| edges >> bit & 1 == 1).map(|bit| (bit / 3, bit % 3))));
    }
}

#[test]
fn random_graphs_keep_the_guarantees() {
    for seed in 0..1000 {
        checked(&generate_random_graph(&mut Rng::with_seed(seed), 1 + seed as usize % 30));
    }
}

#[test]
fn programs_keep_the_guarantees() {
    for seed in 0..200 {
        checked(&generate_program(&mut Rng::with_seed(seed), 1 + seed as usize % 40, true));
    }
}

#[test]
fn structured_programs_have_no_crossings() {
    for seed in 0..200 {
        let graph = generate_program(&mut Rng::with_seed(seed), 20, false);
        assert_eq!(crossings(&graph, &checked(&graph)), 0, "seed {seed}");
    }
}

#[test]
fn an_empty_graph_takes_no_space() {
    assert_eq!(layout(&Graph::default()), Default::default());
}

#[test]
fn an_edge_to_a_missing_node_has_no_route() {
    let mut graph = graph([(0, 1)]);
    graph.edges.extend([Edge::new(0, 2), Edge::new(usize::MAX, 1)]);
    let lengths: Vec<usize> = layout(&graph).edges.iter().map(|route| route.points.len()).collect();
    assert_eq!(lengths, [2, 0, 0]);
}

#[test]
fn senseless_sizes_give_a_finite_drawing() {
    for size in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1.0, 0.0] {
        let edges = [(0, 1), (0, 0), (0, 1)].map(|(from, to)| Edge { from, to, label_width: size });
        let drawing = layout(&Graph { nodes: vec![Node { width: size, height: size }; 2], edges: edges.to_vec() });
        assert!((1.0..1e7).contains(&drawing.width) && (1.0..1e7).contains(&drawing.height), "{size}");
    }
}
