//! How the familiar shapes of control flow are drawn.

use phiddle_graph_layout::{Layout, Point, Rect};

use crate::check::{checked, crossings};
use crate::generate::graph;

/// Lays out a graph that must be drawn without crossings.
fn untangled(edges: impl IntoIterator<Item = (usize, usize)>) -> Layout {
    let graph = graph(edges);
    let drawing = checked(&graph);
    assert_eq!(crossings(&graph, &drawing), 0);
    drawing
}

fn is_above(upper: Rect, lower: Rect) -> bool {
    upper.y + upper.height < lower.y
}

/// The lower end of the stretch on which an edge climbs.
fn foot_of_riser(drawing: &Layout, edge: usize) -> Point {
    drawing.edges[edge].points.windows(2).find(|ends| ends[1].y < ends[0].y).unwrap()[0]
}

fn back_edges(drawing: &Layout) -> Vec<usize> {
    (0..drawing.edges.len()).filter(|&edge| drawing.edges[edge].back).collect()
}

#[test]
fn a_chain_is_straight() {
    assert!(untangled([(0, 1), (1, 2), (2, 3)]).edges.iter().all(|route| route.points.len() == 2));
}

#[test]
fn the_arms_of_a_diamond_are_in_program_order() {
    let nodes = untangled([(0, 2), (0, 1), (1, 3), (2, 3)]).nodes;
    assert!(nodes[1].x < nodes[2].x && nodes[1].y == nodes[2].y);
    assert_eq!(nodes[0].x, nodes[3].x);
}

#[test]
fn an_exit_is_below_its_loop() {
    let nodes = untangled([(0, 1), (1, 2), (1, 3), (3, 4), (4, 1)]).nodes;
    assert!(is_above(nodes[4], nodes[2]));
}

#[test]
fn an_exit_from_two_loops_is_below_both() {
    let nodes = untangled([(0, 1), (1, 2), (2, 3), (2, 6), (3, 2), (3, 4), (4, 5), (5, 1)]).nodes;
    assert!(is_above(nodes[5], nodes[6]));
}

#[test]
fn back_edges_climb_the_left_side_and_nest() {
    let drawing = untangled([(0, 1), (1, 2), (2, 3), (3, 2), (3, 4), (4, 1), (4, 5)]);
    assert_eq!(back_edges(&drawing), [3, 5]);
    let (inner, outer) = (foot_of_riser(&drawing, 3), foot_of_riser(&drawing, 5));
    assert!(outer.x < inner.x && inner.x < drawing.nodes[2].x);
}

#[test]
fn several_latches_share_a_riser() {
    let drawing = untangled([(0, 1), (1, 2), (2, 1), (2, 3), (3, 1), (3, 4), (4, 1), (4, 5)]);
    assert_eq!(back_edges(&drawing), [2, 4, 6]);
    assert!([4, 6].iter().all(|&edge| foot_of_riser(&drawing, edge).x == foot_of_riser(&drawing, 2).x));
}

#[test]
fn a_self_loop_goes_round_its_box() {
    let drawing = untangled([(0, 1), (1, 1), (1, 2)]);
    assert_eq!(back_edges(&drawing), [1]);
    assert_eq!(drawing.edges[1].points.len(), 6);
}

#[test]
fn an_irreducible_region_is_a_loop_with_a_side_entrance() {
    let drawing = untangled([(0, 1), (0, 2), (1, 2), (2, 1), (2, 3)]);
    assert_eq!(back_edges(&drawing), [3]);
    assert!(is_above(drawing.nodes[2], drawing.nodes[3]));
}

#[test]
fn unreachable_blocks_stand_to_the_right() {
    let nodes = untangled([(0, 1), (1, 4), (3, 2), (2, 4)]).nodes;
    assert!(nodes[0].x < nodes[3].x && nodes[1].x < nodes[2].x && is_above(nodes[3], nodes[2]));
}

#[test]
fn early_exits_are_bundled() {
    let drawing = untangled((0..20).flat_map(|block| [(block, block + 1), (block, 21)]).chain([(20, 21)]));
    assert!(drawing.width < 2.0 * drawing.nodes[0].width);
}

#[test]
fn interleaved_exits_take_opposite_sides() {
    untangled((0..8).flat_map(|block| [(block, block + 1), (block, 9 + block % 2)]).chain([(8, 9), (9, 10)]));
}

#[test]
fn a_switch_is_centred_over_its_arms() {
    let nodes = untangled((1..=41).flat_map(|arm| [(0, arm), (arm, 42)])).nodes;
    assert!(nodes[1..=41].is_sorted_by_key(|rect| rect.x));
    assert_eq!(nodes[21].x, nodes[42].x);
    assert!(nodes[0].x < nodes[21].x && nodes[21].x < nodes[0].x + nodes[0].width);
}

#[test]
fn arms_that_meet_become_neighbours() {
    untangled([(0, 1), (0, 2), (0, 3), (0, 4), (1, 5), (3, 5), (2, 6), (4, 6), (5, 7), (6, 7)]);
}

#[test]
fn a_box_widens_for_the_labels_of_parallel_edges() {
    let mut graph = graph([(0, 1); 8]);
    graph.edges.iter_mut().for_each(|edge| edge.label_width = 30.0);
    assert!(checked(&graph).nodes[0].width > 8.0 * 30.0);
}
