//! Decides where edges meet boxes, and how wide each box must be for that.
//!
//! Everything is measured from a box's *axis*: the vertical line on which forward edges enter it and its heir leaves.
//! Each edge has a port of its own with room for its label on the right, inside the box's width, so labels cannot
//! touch anything else. The axis is the box's centre unless the ports do not fit that way.

use crate::Graph;
use crate::canonical::CanonicalGraph;
use crate::lanes::Lanes;
use crate::order::Order;
use crate::spacing::{LABEL_GAP, PORT_GAP, Px, grid_down, grid_up, whole};
use crate::tables::Lists;

#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// How far the box extends on each side of its axis.
    pub left: Px,
    pub right: Px,
    /// Where back edges enter.
    pub back_port: Px,
    /// The place, among the box's edges, of the one that leaves on the axis.
    pivot: usize,
}

pub struct Ports {
    pub frames: Vec<Frame>,
    /// Where each edge leaves its source.
    pub offset: Vec<Px>,
    /// The link of each edge.
    pub link: Vec<usize>,
    /// The edges of each block, from left to right.
    pub edges: Lists,
    /// The width that each edge takes, from its port to the next.
    room: Vec<Px>,
}

impl Ports {
    /// Packs the ports of each box around its axis.
    pub fn new(graph: &Graph, flow: &CanonicalGraph, order: &Order, lanes: &Lanes) -> Self {
        let room = graph.edges.iter().map(|edge| grid_up(whole(edge.label_width) + 2 * LABEL_GAP).max(PORT_GAP));
        let room: Vec<Px> = room.collect();
        let mut link = vec![0; room.len()];
        let mut offset = vec![0; room.len()];
        let members = order.exits.values().iter().flat_map(|&link| flow.edges[link].iter().map(move |&e| (link, e)));
        let by_source = members.map(|(its_link, edge)| {
            link[edge] = its_link;
            (flow.links[its_link].from, edge)
        });
        let edges = Lists::new(flow.blocks, by_source);

        let frames = graph.nodes.iter().enumerate().map(|(block, node)| {
            let edges = &edges[block];
            let heir = lanes.heir[lanes.box_of(block)];
            let pivot = edges.iter().position(|&edge| link[edge] == heir).unwrap_or(edges.len() / 2);
            let before: Px = edges[..pivot].iter().map(|&edge| room[edge]).sum();
            let mut after = -before;
            for &edge in edges {
                offset[edge] = after;
                after += room[edge];
            }
            // Both sides leave space for a port for back edges.
            let (least_left, least_right) = ((before + PORT_GAP).max(2 * PORT_GAP), after.max(2 * PORT_GAP));
            let width = whole(node.width).max(least_left + least_right);
            let left = (width / 2).clamp(least_left, width - least_right);
            let right = width - left;
            let inset = |extent: Px| grid_down(extent - 2 * PORT_GAP).max(PORT_GAP);
            let back_port = if order.rises_right[block] { inset(right) } else { -inset(left) };
            Frame { left, right, back_port, pivot }
        });
        Self { frames: frames.collect(), offset, link, edges, room }
    }

    /// Moves ports outwards, towards where their edges go: given the position `x` of each item, many become straight.
    pub fn slide(&mut self, flow: &CanonicalGraph, lanes: &Lanes, x: &[Px]) {
        for block in 0..flow.blocks {
            let (frame, item) = (self.frames[block], lanes.box_of(block));
            let wish = |edge: usize| x[lanes.carrier(self.link[edge], lanes.items[item].end)] - x[item];
            let (before, rest) = self.edges[block].split_at(frame.pivot);
            let mut limit = grid_up(2 * PORT_GAP - frame.left);
            for &edge in before {
                self.offset[edge] = wish(edge).max(limit).min(self.offset[edge]);
                limit = self.offset[edge] + self.room[edge];
            }
            limit = grid_down(frame.right - PORT_GAP);
            for &edge in rest.iter().skip(1).rev() {
                self.offset[edge] = wish(edge).min(limit - self.room[edge]).max(self.offset[edge]);
                limit = self.offset[edge];
            }
        }
    }
}
