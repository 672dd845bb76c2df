//! Graphs for the tests: from a list of edges, at random, or shaped like a program. A seed fixes each one.

use fastrand::Rng;
use phiddle_graph_layout::{Edge, Graph, Node};

/// A graph of equal boxes, with as many as the edges need.
pub fn graph(edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let edges: Vec<Edge> = edges.into_iter().map(|(from, to)| Edge::new(from, to)).collect();
    let count = edges.iter().map(|edge| edge.from.max(edge.to) + 1).max().unwrap_or(1);
    Graph { nodes: vec![Node { width: 120.0, height: 40.0 }; count], edges }
}

/// Gives every box and label a new size. Few sizes are used, so that lines often fall on the same x.
pub fn resize(random: &mut Rng, graph: &mut Graph) {
    for node in &mut graph.nodes {
        *node =
            Node { width: [1.0, 48.0, 93.6, 432.0][random.usize(..4)], height: 16.0 * (1 + random.usize(..6)) as f64 };
    }
    for edge in &mut graph.edges {
        edge.label_width = [0.0, 0.0, 7.2, 36.0][random.usize(..4)];
    }
}

/// Edges with no pattern: irreducible, unreachable and parallel ones are all common.
pub fn generate_random_graph(random: &mut Rng, blocks: usize) -> Graph {
    let edges = random.usize(..3 * blocks);
    let mut graph = graph((0..edges).map(|_| (random.usize(..blocks), random.usize(..blocks))));
    resize(random, &mut graph);
    graph
}

/// The graph of a structured program. With `jumps`, it also has `break`, `continue` and early `return`.
pub fn generate_program(random: &mut Rng, statements: usize, jumps: bool) -> Graph {
    let mut program = Program { random, jumps, blocks: 1, edges: Vec::new(), returns: Vec::new() };
    let last = program.statements(0, statements, &mut Vec::new());
    program.returns.push(last);
    let returns = std::mem::take(&mut program.returns);
    program.block(&returns);
    let mut graph = graph(program.edges);
    resize(random, &mut graph);
    graph
}

struct Program<'a> {
    random: &'a mut Rng,
    jumps: bool,
    blocks: usize,
    edges: Vec<(usize, usize)>,
    returns: Vec<usize>,
}

impl Program<'_> {
    fn block(&mut self, predecessors: &[usize]) -> usize {
        self.edges.extend(predecessors.iter().map(|&from| (from, self.blocks)));
        self.blocks += 1;
        self.blocks - 1
    }

    /// Appends `count` statements to `last` and returns the block they end in. `loops` holds the header of each
    /// enclosing loop and the blocks that leave it.
    fn statements(&mut self, mut last: usize, mut count: usize, loops: &mut Vec<(usize, Vec<usize>)>) -> usize {
        while count > 0 {
            let inner = self.random.usize(..count.min(12));
            count -= inner + 1;
            let mut arm = |program: &mut Self, from: usize, count: usize| {
                let first = program.block(&[from]);
                program.statements(first, count, loops)
            };
            let ends = match self.random.usize(..if self.jumps { 7 } else { 5 }) {
                0 | 1 => vec![last, arm(self, last, inner)],
                2 => vec![arm(self, last, inner / 2), arm(self, last, inner - inner / 2)],
                3 => (0..4).map(|_| arm(self, last, inner / 4)).collect(),
                4 => {
                    let header = self.block(&[last]);
                    loops.push((header, vec![header]));
                    let body = self.block(&[header]);
                    let latch = self.statements(body, inner, loops);
                    self.edges.push((latch, header));
                    loops.pop().unwrap().1
                }
                _ => {
                    match (self.random.usize(..3), loops.last_mut()) {
                        (0, Some((header, _))) => self.edges.push((last, *header)),
                        (1, Some((_, exits))) => exits.push(last),
                        _ => self.returns.push(last),
                    }
                    count += inner;
                    vec![last]
                }
            };
            last = self.block(&ends);
        }
        last
    }
}
