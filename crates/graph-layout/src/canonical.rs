//! The graph in canonical form: parallel edges become one *link*, and links are sorted by source, then target.
//!
//! The stages that decide the picture's shape see only links, which is why successor order cannot affect it.

use crate::Graph;
use crate::tables::Lists;

/// All the edges from one block to another.
#[derive(Clone, Copy, PartialEq)]
pub struct Link {
    pub from: usize,
    pub to: usize,
}

pub struct CanonicalGraph {
    /// The number of blocks.
    pub blocks: usize,
    pub links: Vec<Link>,
    /// The links that leave each block, by ascending target.
    pub outgoing: Lists,
    /// The links that enter each block, by ascending source.
    pub incoming: Lists,
    /// The input's edges behind each link.
    pub edges: Lists,
}

impl CanonicalGraph {
    /// Drops the edges that name a missing node.
    pub fn new(graph: &Graph) -> Self {
        let blocks = graph.nodes.len();
        let valid = graph.edges.iter().enumerate().filter(|(_, edge)| edge.from < blocks && edge.to < blocks);
        let by_target = Lists::new(blocks, valid.map(|(index, edge)| (edge.to, index)));
        let sorted = Lists::new(blocks, by_target.values().iter().map(|&index| (graph.edges[index].from, index)));

        let mut links = Vec::new();
        let members = sorted.values().iter().map(|&index| {
            let link = Link { from: graph.edges[index].from, to: graph.edges[index].to };
            if links.last() != Some(&link) {
                links.push(link);
            }
            (links.len() - 1, index)
        });
        let edges = Lists::new(graph.edges.len(), members);
        let outgoing = Lists::new(blocks, links.iter().enumerate().map(|(index, link)| (link.from, index)));
        let incoming = Lists::new(blocks, links.iter().enumerate().map(|(index, link)| (link.to, index)));
        Self { blocks, links, outgoing, incoming, edges }
    }
}
