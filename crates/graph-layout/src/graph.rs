//! The input and the output of a layout.

/// What to lay out. Lengths are in pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// The blocks in program order. The first is the entry.
    pub nodes: Vec<Node>,
    /// The edges, in any order. Parallel edges and self-loops are allowed.
    pub edges: Vec<Edge>,
}

/// The size of a block's box. Lengths are rounded up to whole pixels and held between 1 and a million.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Node {
    /// The least width. The box is widened if its edges and their labels need more.
    pub width: f64,
    /// The height.
    pub height: f64,
}

/// A transfer of control.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Edge {
    /// The source's index in [`Graph::nodes`].
    pub from: usize,
    /// The target's index in [`Graph::nodes`].
    pub to: usize,
    /// The width of the label beside the edge's start, or 0 if it has none.
    pub label_width: f64,
}

impl Edge {
    /// An edge without a label.
    pub fn new(from: usize, to: usize) -> Self {
        Self { from, to, label_width: 0.0 }
    }
}

/// Where everything goes. The origin is at the top left, y grows downwards, and all coordinates are whole numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// The width of the drawing, margins included.
    pub width: f64,
    /// The height of the drawing, margins included.
    pub height: f64,
    /// A box for each of [`Graph::nodes`]. Draw it at this width, which may exceed the width asked for.
    pub nodes: Vec<Rect>,
    /// A route for each of [`Graph::edges`].
    pub edges: Vec<Route>,
}

/// A block's box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The left side.
    pub x: f64,
    /// The top side.
    pub y: f64,
    /// The width.
    pub width: f64,
    /// The height.
    pub height: f64,
}

/// A place in the drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// The distance from the left.
    pub x: f64,
    /// The distance from the top.
    pub y: f64,
}

/// The course of one edge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// An orthogonal polyline from the bottom side of the source to the top side of the target, including stretches
    /// shared with other edges to that target. The last segment points down and is long enough for an arrowhead.
    /// Empty if the edge names a node that does not exist.
    pub points: Vec<Point>,
    /// Whether the edge runs upwards: it closes a loop, or leads to the entry.
    pub back: bool,
    /// The top left corner of a free area of [`Edge::label_width`] by [`crate::LABEL_HEIGHT`], right of the edge's
    /// start.
    pub label: Point,
}
