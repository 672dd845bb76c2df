//! Lays out a control-flow graph: box sizes and edges in, coordinates out.
//!
//! [`layout`] is a pure function. It accepts any graph, does not recurse, and takes near-linear time and memory.
//! Which block lies left of or above which depends only on the set of edges and on the order of the nodes: never on
//! sizes, labels or the order of the edges. Each stage is a module; `docs/internals/graph-layout.md` describes them.
//!
//! ```
//! use phiddle_graph_layout::{Edge, Graph, Node, layout};
//!
//! let graph = Graph {
//!     nodes: vec![Node { width: 120.0, height: 48.0 }; 3],
//!     edges: vec![Edge::new(0, 1), Edge { from: 1, to: 1, label_width: 8.0 }, Edge::new(1, 2)],
//! };
//! let drawing = layout(&graph);
//! assert!(drawing.nodes[0].y < drawing.nodes[1].y);
//! assert!(drawing.edges[1].back);
//! ```

mod canonical;
mod columns;
mod graph;
mod lanes;
mod layers;
mod loops;
mod order;
mod ports;
mod route;
mod spacing;
mod tables;
mod tracks;
mod tree;

pub use self::graph::{Edge, Graph, Layout, Node, Point, Rect, Route};

/// The height that is kept free for an edge's label.
pub const LABEL_HEIGHT: f64 = spacing::LABEL_HEIGHT as f64;

/// Lays out `graph`.
pub fn layout(graph: &Graph) -> Layout {
    if graph.nodes.is_empty() {
        return Layout { edges: vec![Route::default(); graph.edges.len()], ..Layout::default() };
    }
    let flow = canonical::CanonicalGraph::new(graph);
    let loops = loops::find(&flow);
    let layers = layers::assign(&flow, &loops);
    let tree = tree::Tree::new(&flow, &loops, &layers);
    let order = order::choose(&flow, &tree);
    let lanes = lanes::sweep(&flow, &layers, &order);
    let mut ports = ports::Ports::new(graph, &flow, &order, &lanes);
    let x = columns::place(&lanes, &ports);
    ports.slide(&flow, &lanes, &x);
    route::draw(graph, &flow, &layers, &lanes, &ports, &x)
}
