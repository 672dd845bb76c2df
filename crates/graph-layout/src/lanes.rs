//! Sweeps down the layers to bundle links and to find out what stands beside what.
//!
//! An *item* is something that takes up width: a box, a riser, or the *lane* in which a link runs down. A lane is one
//! item however many layers it passes, and the sweep only touches what starts or ends in a channel, so long edges
//! cost no more than short ones. Lanes with the same goal merge as soon as nothing stands between them, which never
//! adds a crossing.
//!
//! Items are numbered: first a lane for each link, then the boxes, then a riser for each block.

use crate::canonical::CanonicalGraph;
use crate::layers::Layers;
use crate::order::Order;
use crate::tables::{Lists, NONE};

/// The most merges that one link goes through before its goal. It bounds the number of points in a route.
const MAX_MERGES: usize = 6;

#[derive(Clone, Copy)]
pub struct Item {
    /// The item takes up width in the layers `start..end`. A lane that ends in the channel it starts in takes none.
    pub start: usize,
    pub end: usize,
    /// The item from which this one hangs, or `NONE`.
    pub parent: usize,
    /// The item into which a lane runs at its end.
    pub next: usize,
}

pub struct Lanes {
    pub items: Vec<Item>,
    /// Pairs of items, left then right, that are neighbours in some layer.
    pub neighbours: Vec<(usize, usize)>,
    /// The child of each item that continues straight down from it, or `NONE`: the one that leads farthest.
    pub heir: Vec<usize>,
    /// The root whose line of heirs passes through every layer.
    pub spine: usize,
    links: usize,
    blocks: usize,
}

impl Lanes {
    pub fn box_of(&self, block: usize) -> usize {
        self.links + block
    }

    pub fn riser_of(&self, block: usize) -> usize {
        self.links + self.blocks + block
    }

    pub fn is_lane(&self, item: usize) -> bool {
        item < self.links
    }

    /// The block whose box `item` is.
    pub fn block(&self, item: usize) -> Option<usize> {
        item.checked_sub(self.links).filter(|&block| block < self.blocks)
    }

    /// The item in which a line leaves `channel`, given that it runs into `item` there.
    pub fn carrier(&self, mut item: usize, channel: usize) -> usize {
        while self.is_lane(item) && self.items[item].end <= channel {
            item = self.items[item].next;
        }
        item
    }

    /// `by_layer` lists the blocks from the top down.
    fn choose_heirs(&mut self, order: &Order, by_layer: &[usize]) {
        // How far down each item leads: first by boxes, then by the lane itself.
        let mut reach: Vec<_> = self.items.iter().map(|item| (0, item.end)).collect();
        for &block in by_layer.iter().rev() {
            let item = self.box_of(block);
            let exits = order.exits[block].iter().copied();
            let exits = exits.filter(|&lane| self.heir[lane] != NONE || self.items[lane].start < self.items[lane].end);
            let farthest = exits.clone().map(|lane| reach[lane]).max();
            self.heir[item] = middle(exits.filter(|&lane| Some(reach[lane]) == farthest)).unwrap_or(NONE);
            reach[item] = (self.items[item].end.max(farthest.map_or(0, |(boxes, _)| boxes)), 0);
            let parent = self.items[item].parent;
            if parent != NONE {
                (self.heir[parent], reach[parent]) = (item, reach[item]);
            }
        }
        let roots = order.roots.iter().rev().map(|&block| self.box_of(block));
        self.spine = roots.max_by_key(|&item| reach[item]).unwrap_or(NONE);
    }
}

fn middle(mut items: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    items.nth(items.clone().count().checked_sub(1)? / 2)
}

pub fn sweep(flow: &CanonicalGraph, layers: &Layers, order: &Order) -> Lanes {
    let (links, blocks) = (flow.links.len(), flow.blocks);
    let count = links + 2 * blocks;
    let items = vec![Item { start: 0, end: 0, parent: NONE, next: NONE }; count];
    let mut goal = layers.goal.clone();
    goal.extend(0..2 * blocks);
    let mut sweep = Sweep {
        lanes: Lanes { items, neighbours: Vec::new(), heir: vec![NONE; count], spine: NONE, links, blocks },
        layers,
        order,
        goal,
        merges: vec![0; count],
        row: Row::new(count),
        channel: 0,
    };
    let arriving = Lists::new(2 * blocks, layers.goal.iter().enumerate().map(|(link, &goal)| (goal, link)));
    let by_layer = Lists::new(layers.count + 1, (0..blocks).map(|block| (layers.of[block], block)));
    let turns = (0..blocks).filter_map(|block| layers.turn(block));
    let turns = Lists::new(layers.count + 1, turns.map(|turn| (layers.of[turn], turn)));

    for &root in &order.roots {
        sweep.open_box(root, sweep.row.rim, NONE);
    }
    sweep.note_neighbours();
    for channel in 1..=layers.count {
        sweep.channel = channel;
        for &block in &by_layer[channel - 1] {
            sweep.leave(block);
        }
        for &turn in &turns[channel] {
            sweep.gather(&arriving[turn], links + turn);
            sweep.close(links + turn, NONE);
        }
        for &block in &by_layer[channel] {
            let lane = sweep.landing(block);
            sweep.open_box(block, lane, lane);
            sweep.gather(&arriving[block], links + block);
        }
        sweep.bundle();
        sweep.note_neighbours();
    }
    sweep.lanes.choose_heirs(order, by_layer.values());
    sweep.lanes
}

struct Sweep<'a> {
    lanes: Lanes,
    layers: &'a Layers,
    order: &'a Order,
    /// The goal of each item. A box is its own goal, and a riser has its loop's turn.
    goal: Vec<usize>,
    /// The most merges that any link in each lane has been through.
    merges: Vec<usize>,
    row: Row,
    channel: usize,
}

impl Sweep<'_> {
    fn open(&mut self, item: usize, left_of: usize, parent: usize) {
        self.lanes.items[item] = Item { start: self.channel, end: NONE, parent, next: NONE };
        self.row.insert(item, left_of);
    }

    fn close(&mut self, item: usize, next: usize) {
        self.lanes.items[item].end = self.channel;
        self.lanes.items[item].next = next;
        self.row.remove(item);
    }

    fn open_box(&mut self, block: usize, left_of: usize, parent: usize) {
        let item = self.lanes.box_of(block);
        self.open(item, left_of, parent);
        if self.layers.turn(block).is_some() {
            let left_of = if self.order.rises_right[block] { left_of } else { item };
            self.open(self.lanes.riser_of(block), left_of, item);
        }
    }

    /// Replaces a box by the lanes of its links.
    fn leave(&mut self, block: usize) {
        let item = self.lanes.box_of(block);
        for &link in &self.order.exits[block] {
            self.open(link, item, item);
        }
        self.close(item, NONE);
    }

    /// Ends those of `lanes` that are still open by running them into `item`.
    fn gather(&mut self, lanes: &[usize], item: usize) {
        for &lane in lanes {
            if self.row.holds(lane) {
                self.close(lane, item);
            }
        }
    }

    /// The lane under which `block` goes. Among the adjacent lanes around its trunk any would do, so it takes the
    /// middle one of those that come from the layer above, which centres the end of a switch.
    fn landing(&self, block: usize) -> usize {
        let trunk = self.lanes.carrier(self.order.trunk[block], self.channel);
        let arrives = |item: &usize| self.goal.get(*item) == Some(&block);
        let leftwards = std::iter::successors(Some(trunk), |&lane| Some(self.row.left[lane]).filter(arrives));
        let run = std::iter::successors(leftwards.last(), |&lane| Some(self.row.right[lane]).filter(arrives));
        middle(run.filter(|&lane| self.lanes.items[lane].start == self.channel)).unwrap_or(trunk)
    }

    /// Merges new neighbours that share a goal. The older one goes on, so that a bundle is one straight line.
    fn bundle(&mut self) {
        let mut done = 0;
        while let Some(&left) = self.row.changed.get(done) {
            done += 1;
            let Some(right) = self.row.neighbour(left).filter(|&right| self.goal[left] == self.goal[right]) else {
                continue;
            };
            let (older, younger) = if self.lanes.items[right].start < self.lanes.items[left].start {
                (right, left)
            } else {
                (left, right)
            };
            if self.merges[younger] < MAX_MERGES {
                self.merges[older] = self.merges[older].max(self.merges[younger] + 1);
                self.close(younger, older);
            }
        }
    }

    fn note_neighbours(&mut self) {
        while let Some(left) = self.row.changed.pop() {
            if let Some(right) = self.row.neighbour(left) {
                self.lanes.neighbours.push((left, right));
            }
        }
    }
}

/// The items of the current layer, as a ring through `rim`.
struct Row {
    left: Vec<usize>,
    right: Vec<usize>,
    rim: usize,
    /// The items whose right neighbour is new.
    changed: Vec<usize>,
}

impl Row {
    fn new(items: usize) -> Self {
        let mut ring = vec![NONE; items];
        ring.push(items);
        Self { left: ring.clone(), right: ring, rim: items, changed: Vec::new() }
    }

    fn holds(&self, item: usize) -> bool {
        item != self.rim && self.right[item] != NONE
    }

    /// The item to the right of `item`, if both are in the row.
    fn neighbour(&self, item: usize) -> Option<usize> {
        Some(self.right[item]).filter(|&right| self.holds(item) && right != self.rim)
    }

    fn join(&mut self, left: usize, right: usize) {
        (self.right[left], self.left[right]) = (right, left);
        self.changed.push(left);
    }

    fn insert(&mut self, item: usize, left_of: usize) {
        self.join(self.left[left_of], item);
        self.join(item, left_of);
    }

    fn remove(&mut self, item: usize) {
        self.join(self.left[item], self.right[item]);
        self.right[item] = NONE;
    }
}
