//! Sets the heights and draws the edges.
//!
//! An edge is a series of *hops*: it runs vertically into a channel, sideways along a track, and on in another item.
//! Vertical lines stay in lanes and horizontal ones in channels, so no edge meets a box.

use crate::canonical::CanonicalGraph;
use crate::lanes::Lanes;
use crate::layers::Layers;
use crate::ports::Ports;
use crate::spacing::{ARROW_STRIP, GRID, LABEL_GAP, LABEL_HEIGHT, LABEL_STRIP, MARGIN, Px, TRACK_GAP, whole};
use crate::tables::{Lists, NONE};
use crate::tracks::{self, Net, NetKind};
use crate::{Graph, Layout, Point, Rect, Route};

#[derive(Clone, Copy)]
struct Hop {
    channel: usize,
    shape: NetKind,
    from: Px,
    to: Px,
    /// The item in which the edge goes on.
    item: usize,
    /// The height of the track.
    y: Px,
    /// Where the edge steps off the grid before it descends to its track, to avoid running along another.
    sidestep: Option<Px>,
}

pub fn draw(graph: &Graph, flow: &CanonicalGraph, layers: &Layers, lanes: &Lanes, ports: &Ports, x: &[Px]) -> Layout {
    let mut hops = hops(flow, lanes, ports, x);
    let mut heights = vec![0; layers.count + 1];
    for (node, &layer) in graph.nodes.iter().zip(&layers.of) {
        heights[layer] = heights[layer].max(whole(node.height));
    }
    let tops = stack_layers(&mut hops, &heights);

    let sides = |block: usize| {
        let (axis, frame) = (x[lanes.box_of(block)], ports.frames[block]);
        [axis - frame.left, axis + frame.right]
    };
    let used = || (0..flow.blocks).flat_map(sides).chain(hops.iter().flatten().map(|hop| hop.to));
    let (left, right) = (used().min().unwrap_or(0) - MARGIN, used().max().unwrap_or(0) + MARGIN);
    let point = |(x, y): (Px, Px)| Point { x: (x - left) as f64, y: y as f64 };
    let top = |block: usize| tops[layers.of[block]];
    let bottom = |block: usize| top(block) + whole(graph.nodes[block].height);

    let nodes = (0..flow.blocks).map(|block| {
        let [left, right] = sides(block);
        let Point { x, y } = point((left, top(block)));
        Rect { x, y, width: (right - left) as f64, height: (bottom(block) - top(block)) as f64 }
    });
    let mut corners = Vec::new();
    let edges = graph.edges.iter().zip(&hops).enumerate().map(|(index, (edge, &first))| {
        let Some(first) = first else { return Route::default() };
        corners.clear();
        corners.push((first.from, bottom(edge.from)));
        let mut end = first.to;
        for hop in std::iter::successors(Some(first), |hop| hops[graph.edges.len() + hop.item]) {
            if let Some(y) = hop.sidestep {
                let aside = hop.from + (hop.to - hop.from).signum() * GRID / 2;
                corners.extend([(hop.from, y), (aside, y), (aside, hop.y), (hop.to, hop.y)]);
            } else if hop.from != hop.to {
                corners.extend([(hop.from, hop.y), (hop.to, hop.y)]);
            }
            end = hop.to;
        }
        corners.push((end, top(edge.to)));
        Route {
            points: corners.iter().copied().map(point).collect(),
            back: layers.goal[ports.link[index]] != edge.to,
            label: point((first.from + LABEL_GAP, bottom(edge.from) + (LABEL_STRIP - LABEL_HEIGHT) / 2)),
        }
    });
    let height = (tops[layers.count] + MARGIN) as f64;
    Layout { width: (right - left) as f64, height, nodes: nodes.collect(), edges: edges.collect() }
}

/// The hop out of each edge's port, and then the hop out of each item that has one.
fn hops(flow: &CanonicalGraph, lanes: &Lanes, ports: &Ports, x: &[Px]) -> Vec<Option<Hop>> {
    let descent = |from: Px, into: usize, channel: usize| {
        let item = lanes.carrier(into, channel);
        let shape = if lanes.items[item].end == channel { NetKind::Turn } else { NetKind::Descent };
        Some(Hop { channel, shape, from, to: x[item], item, y: 0, sidestep: None })
    };
    let edges = ports.link.len();
    let mut hops = vec![None; edges + lanes.items.len()];
    for block in 0..flow.blocks {
        let (item, riser) = (lanes.box_of(block), lanes.riser_of(block));
        for &edge in &ports.edges[block] {
            hops[edge] = descent(x[item] + ports.offset[edge], ports.link[edge], lanes.items[item].end);
        }
        if lanes.items[riser].parent != NONE {
            let (channel, to) = (lanes.items[item].start, x[item] + ports.frames[block].back_port);
            hops[edges + riser] =
                Some(Hop { channel, shape: NetKind::Cap, from: x[riser], to, item, y: 0, sidestep: None });
        }
    }
    for (lane, item) in lanes.items[..flow.links.len()].iter().enumerate().filter(|(_, item)| item.start < item.end) {
        hops[edges + lane] = descent(x[lane], item.next, item.end);
    }
    hops
}

/// Gives each hop its height, and returns the top of each layer. The last layer is the empty one below the drawing.
fn stack_layers(hops: &mut [Option<Hop>], heights: &[Px]) -> Vec<Px> {
    let channels = hops.iter().enumerate().filter_map(|(index, hop)| Some((hop.as_ref()?.channel, index)));
    let channels = Lists::new(heights.len(), channels);
    let mut tops = Vec::with_capacity(heights.len());
    let mut members = Vec::new();
    let mut y = MARGIN;
    for (channel, height) in heights.iter().enumerate() {
        members.clear();
        members.extend(channels[channel].iter().filter_map(|&index| Some((index, hops[index]?))));
        if !members.is_empty() {
            let above = if channel == 0 { 0 } else { LABEL_STRIP };
            let below = if channel + 1 == heights.len() { 0 } else { ARROW_STRIP };
            y = fill_channel(&mut members, y + above) + below;
        }
        for &(index, hop) in &members {
            hops[index] = Some(hop);
        }
        tops.push(y);
        y += height;
    }
    tops
}

/// Puts the hops of one channel on tracks from `top` down, and returns the height of the last track.
fn fill_channel(hops: &mut [(usize, Hop)], top: Px) -> Px {
    hops.sort_unstable_by_key(|(_, hop)| (hop.shape, hop.to, hop.from));
    let same_net = |(_, a): &(usize, Hop), (_, b): &(usize, Hop)| (a.shape, a.to) == (b.shape, b.to);
    let sources: Vec<Px> = hops.iter().map(|(_, hop)| hop.from).collect();
    let mut rest = &sources[..];
    let nets = hops.chunk_by(same_net).map(|net| {
        let sources = rest.split_off(..net.len()).unwrap_or_default();
        Net { shape: net[0].1.shape, sources, target: net[0].1.to, track: 0 }
    });
    let mut nets: Vec<Net> = nets.collect();
    let tracks = tracks::assign(&mut nets);

    // Two nets that swap places cannot both be above the other, so a pin may come down where another already left.
    let clashes = |hop: &Hop, track: usize| {
        let other = nets.binary_search_by_key(&(NetKind::Descent, hop.from), |net| (net.shape, net.target));
        hop.shape == NetKind::Descent && other.is_ok_and(|other| nets[other].track < track)
    };
    let mut first_track = top;
    for (members, net) in hops.chunk_by_mut(same_net).zip(&nets) {
        for (_, hop) in members {
            hop.y = net.track as Px * TRACK_GAP;
            if clashes(hop, net.track) {
                hop.sidestep = Some(top);
                first_track = top + TRACK_GAP;
            }
        }
    }
    for (_, hop) in hops {
        hop.y += first_track;
    }
    first_track + tracks.saturating_sub(1) as Px * TRACK_GAP
}
