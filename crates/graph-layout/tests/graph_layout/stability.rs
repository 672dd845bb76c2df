//! Small changes to a graph make small changes to its picture.

use fastrand::Rng;
use phiddle_graph_layout::{Edge, Graph, Layout, layout};

use crate::generate::{generate_program, generate_random_graph, resize};

/// Of the pairs of blocks that stand side by side in both drawings: how many changed sides, and how many there are.
/// `renumber` maps a block of `before` to the same block in `after`.
fn swaps(before: &Layout, after: &Layout, renumber: impl Fn(usize) -> usize) -> (usize, usize) {
    let is_left = |drawing: &Layout, a: usize, b: usize| {
        (drawing.nodes[a].y == drawing.nodes[b].y).then(|| drawing.nodes[a].x < drawing.nodes[b].x)
    };
    let pairs = (0..before.nodes.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let sides = pairs.filter_map(|(a, b)| is_left(before, a, b).zip(is_left(after, renumber(a), renumber(b))));
    sides.fold((0, 0), |(swapped, all), (was, is)| (swapped + usize::from(was != is), all + 1))
}

/// The percentage of pairs that change sides when `edit` is made to many programs. It returns the index at which it
/// inserted a block, if it did.
fn percent_swapped(edit: impl Fn(&mut Graph, &mut Rng) -> Option<usize>) -> f64 {
    let (mut swapped, mut all) = (0, 0);
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut graph = generate_program(&mut random, 30, true);
        let before = layout(&graph);
        let inserted = edit(&mut graph, &mut random).unwrap_or(usize::MAX);
        let counts = swaps(&before, &layout(&graph), |block| block + usize::from(block >= inserted));
        (swapped, all) = (swapped + counts.0, all + counts.1);
    }
    let percent = 100.0 * swapped as f64 / all as f64;
    println!("{percent:.2}% of {all} pairs changed sides");
    percent
}

#[test]
fn the_order_of_successors_changes_nothing() {
    for seed in 0..200 {
        for mut graph in [
            generate_program(&mut Rng::with_seed(seed), 30, true),
            generate_random_graph(&mut Rng::with_seed(seed), 20),
        ] {
            // Parallel edges keep their order at the ports, so they trade places along with their labels.
            graph.edges.iter_mut().for_each(|edge| edge.label_width = 8.0);
            let before = layout(&graph);
            graph.edges.reverse();
            assert_eq!(before.nodes, layout(&graph).nodes, "seed {seed}");
        }
    }
}

#[test]
fn sizes_do_not_change_the_order() {
    let resize_all = |graph: &mut Graph, random: &mut Rng| {
        resize(random, graph);
        None
    };
    assert_eq!(percent_swapped(resize_all), 0.0);
}

#[test]
fn splitting_an_edge_moves_little() {
    let split = |graph: &mut Graph, random: &mut Rng| {
        let index = random.usize(..graph.edges.len());
        let Edge { from, to, .. } = graph.edges[index];
        let new = to.max(from + 1);
        graph.nodes.insert(new, graph.nodes[from]);
        for end in graph.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]) {
            *end += usize::from(*end >= new);
        }
        let to = std::mem::replace(&mut graph.edges[index].to, new);
        graph.edges.push(Edge::new(new, to));
        Some(new)
    };
    assert!(percent_swapped(split) < 2.0);
}

#[test]
fn folding_a_branch_moves_little() {
    let fold = |graph: &mut Graph, random: &mut Rng| {
        let edges = &graph.edges;
        let is_spare = |edge: Edge| {
            edges.iter().filter(|other| other.from == edge.from).count() > 1
                && edges.iter().filter(|other| other.to == edge.to && other.from < other.to).count() > 1
        };
        let spare: Vec<usize> = (0..edges.len()).filter(|&index| is_spare(edges[index])).collect();
        graph.edges.remove(spare[random.usize(..spare.len())]);
        None
    };
    assert!(percent_swapped(fold) < 2.0);
}
