//! Gives each item its x.
//!
//! An item and its line of heirs form a *column* with one axis, so the edges along it are straight, as in the blocks
//! of Brandes and Köpf ("Fast and simple horizontal coordinate assignment", 2001). Columns are paths of a planar
//! tree, so "left of" has no cycles. The spine's column passes through every layer; the others are packed against it
//! from both sides, and then move towards the port that they hang from, as far as there is room.

use crate::lanes::Lanes;
use crate::ports::Ports;
use crate::spacing::{BOX_GAP, BOX_LANE_GAP, LANE_GAP, Px, grid_up};
use crate::tables::{Gap, Lists, NONE, topological};

/// The length, in layers, from which a lane off the spine is a column of its own. Tied to the boxes at its ends, it
/// would hold a box's width free all the way down.
const LONG_LANE: usize = 4;

/// The position of each item's axis, with the spine at 0.
pub fn place(lanes: &Lanes, ports: &Ports) -> Vec<Px> {
    let count = lanes.items.len();
    let column = columns(lanes);
    let mut port = vec![0; count];
    for &edge in ports.edges.values().iter().rev() {
        port[ports.link[edge]] = ports.offset[edge];
    }
    let gaps: Vec<Gap<Px>> = (lanes.neighbours.iter())
        .map(|&(left, right)| Gap { before: column[left], after: column[right], gap: gap(lanes, ports, left, right) })
        .collect();
    let (mut order, starting) = topological(count, &gaps);
    let ending = Lists::new(count, gaps.iter().enumerate().map(|(index, gap)| (gap.after, index)));
    order.retain(|&top| column[top] == top && (top == lanes.spine || starting[top].len() + ending[top].len() > 0));

    let least = |x: &[Px], top: usize| ending[top].iter().map(|&gap| x[gaps[gap].before] + gaps[gap].gap).max();
    let most = |x: &[Px], top: usize| starting[top].iter().map(|&gap| x[gaps[gap].after] - gaps[gap].gap).min();
    // Until its parent is placed, a column wishes to be near the spine.
    let wish = |x: &[Px], top: usize| column.get(lanes.items[top].parent).map_or(0, |&parent| x[parent] + port[top]);

    let (left, right) = order.split_at(order.iter().position(|&top| top == lanes.spine).unwrap_or(0));
    let right = &right[1..];
    let mut x = vec![0; count];
    for &top in left.iter().rev() {
        x[top] = wish(&x, top).min(most(&x, top).unwrap_or(0));
    }
    for &top in right {
        x[top] = wish(&x, top).max(least(&x, top).unwrap_or(0));
    }
    for &top in left.iter().chain(right.iter().rev()) {
        x[top] = wish(&x, top).max(least(&x, top).unwrap_or(Px::MIN)).min(most(&x, top).unwrap_or(Px::MAX));
    }
    column.iter().map(|&top| x[top]).collect()
}

/// The column of each item, named after its topmost item.
fn columns(lanes: &Lanes) -> Vec<usize> {
    let is_long = |item: usize| lanes.items[item].end - lanes.items[item].start >= LONG_LANE;
    let mut column = vec![NONE; lanes.items.len()];
    for first in (0..column.len()).filter(|&item| lanes.heir.get(lanes.items[item].parent) != Some(&item)) {
        let mut top = first;
        let mut member = first;
        while member != NONE {
            column[member] = top;
            let heir = lanes.heir[member];
            if first != lanes.spine && heir != NONE && (is_long(member) || is_long(heir)) {
                top = heir;
            }
            member = heir;
        }
    }
    column
}

/// The least distance between the axes of two neighbours.
fn gap(lanes: &Lanes, ports: &Ports, left: usize, right: usize) -> Px {
    let frame = |item: usize| lanes.block(item).map(|block| ports.frames[block]);
    grid_up(match (frame(left), frame(right)) {
        (Some(left), Some(right)) => left.right + BOX_GAP + right.left,
        (Some(left), None) => left.right + BOX_LANE_GAP,
        (None, Some(right)) => BOX_LANE_GAP + right.left,
        (None, None) => LANE_GAP,
    })
}
