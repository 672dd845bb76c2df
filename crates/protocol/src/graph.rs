//! A control-flow graph, laid out and drawn.

use serde::{Deserialize, Serialize};

use crate::Key;

/// An upright rectangle; `x`, `y` is its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields explain themselves")]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    /// Whether the two share a point.
    pub fn meets(&self, other: &Self) -> bool {
        self.x <= other.x + other.width
            && other.x <= self.x + self.width
            && self.y <= other.y + other.height
            && other.y <= self.y + self.height
    }

    /// Whether `other` lies wholly inside.
    pub fn contains(&self, other: &Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.x + other.width <= self.x + self.width
            && other.y + other.height <= self.y + self.height
    }

    /// The middle, as `(x, y)`.
    pub fn centre(&self) -> (f32, f32) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The rectangle with each side moved outwards by `margin`.
    pub fn grown(&self, margin: f32) -> Self {
        let (width, height) = (self.width + 2.0 * margin, self.height + 2.0 * margin);
        Self { x: self.x - margin, y: self.y - margin, width, height }
    }
}

/// Where every block is: what the page needs to aim its camera and to follow edges by key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphMap {
    /// All that is drawn.
    pub bounds: Rect,
    /// The blocks, with the entry first.
    pub nodes: Vec<Node>,
    /// The estimated share of the edges taken that do not fall through to the next block of the text.
    pub jumps: Option<String>,
}

impl GraphMap {
    /// The block with this identity.
    pub fn node(&self, key: Key) -> Option<&Node> {
        self.nodes.iter().find(|node| node.key == key)
    }
}

/// A block's place in the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Its identity.
    pub key: Key,
    /// Its box.
    pub area: Rect,
    /// Whether it has a change or an error.
    pub marked: bool,
    /// Indices into [`GraphMap::nodes`], in the terminator's order.
    pub successors: Vec<u32>,
}

/// The part of a graph that lies in a [`Window`](crate::Window).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// In painting order.
    pub shapes: Vec<Shape>,
    /// What the picture says about an error, in words.
    pub caption: Option<String>,
    /// What the overlay says.
    pub legend: Option<crate::Legend>,
}

/// A block or an edge. The page leaves a shape alone while its markup stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// Unique in the picture.
    pub id: u32,
    /// SVG.
    pub markup: String,
}
