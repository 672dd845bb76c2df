//! One side of a comparison as a graph: what each box and edge says, and where it goes.

pub mod diff_export;
pub mod export;
pub mod markers;
mod metrics;
mod overlay;
mod svg;

use std::rc::Rc;

use phiddle_driver::FunctionVersion;
use phiddle_graph_layout::{Graph, Layout};
use phiddle_protocol::{GraphMap, Key, Legend, Mark, Node, Overlay, Rect, Side};
use rustc_hash::{FxHashMap, FxHashSet};

use self::markers::DiagnosticMarkers;
use self::metrics::{CHAR, COLUMNS, GUTTER, HEAD, LINE, MARGIN, PADDING};
use crate::comparison::Comparison;
use crate::diff::LineChange;
use crate::markup::{Details, Style, truncate};
use crate::overlay::highlights::OverlayHighlights;
use crate::overlay::sets::Member;
use crate::snapshot::{Line, Snapshot};
use crate::{markup, snapshot};

/// A block with more lines than this shows only its ends and its marked lines.
const TALLEST: usize = 48;
const ENDS: usize = 16;
/// The characters of the longest role that an overlay gives a block.
const ROLE_COLUMNS: usize = 15;
const CASES: usize = 4;
const STYLE: Style = Style { details: Details::None, indented: false, columns: COLUMNS };

/// A row of a box.
pub enum Entry {
    /// A line of the snapshot.
    Line(usize),
    /// This many lines are left out.
    Gap(usize),
    /// A row of one of the overlay's sets.
    SetRow(Box<SetRow>),
}

impl Entry {
    /// How many lines of the snapshot it stands for.
    fn lines(&self) -> usize {
        match *self {
            Self::Line(_) => 1,
            Self::Gap(count) => count,
            Self::SetRow(_) => 0,
        }
    }
}

/// What a block's box says.
pub struct BlockBox {
    name: String,
    /// A word at the right of the name, which says what colour alone would not.
    tag: String,
    /// The same as a sign, for a change or an error.
    sign: &'static str,
    class: &'static str,
    entries: Vec<Entry>,
}

/// What an edge says.
pub struct GraphEdge {
    from: usize,
    to: usize,
    label: String,
    mark: Mark,
    trace: bool,
    /// How often it is taken, if its source has a choice.
    probability: Option<f64>,
    has_error: bool,
}

/// A row of a set, in a box.
pub struct SetRow {
    /// The set's title, in its first row.
    pub title: &'static str,
    /// In the order in which they join, each with the column at which it starts.
    pub members: Vec<(Member, usize)>,
    /// The rounds in which the members that found no room join.
    pub more: Vec<u32>,
    pub columns: usize,
}

/// An analysis drawn on a graph. It is a trait object, so that a binary that creates none links none of its code.
pub trait GraphOverlay {
    /// Whether this is the analysis `overlay` of `version`.
    fn is_for(&self, version: FunctionVersion<'_>, overlay: Overlay) -> bool;
    /// The highlights for `selected` after `round`; without one, at the fixed point.
    fn get_highlights(&self, round: Option<u32>, selected: Option<Key>) -> OverlayHighlights;
    /// The text beneath the graph.
    fn get_legend(&self, highlights: &OverlayHighlights) -> Legend;
    /// The width that it needs to the right of the boxes.
    fn get_right_margin(&self) -> f64;
    /// The edges of the tree that replaces the graph, if one does.
    fn list_tree_edges(&self) -> Option<Vec<GraphEdge>>;
    /// Adds each block's sets to its box. The boxes of a tree are emptied.
    fn add_set_rows(&self, boxes: &mut [BlockBox]);
    /// A row of a set after `round`, as plain text.
    fn format_set_row(&self, row: &SetRow, round: u32) -> String;
    /// Appends the same as SVG.
    fn write_set_row(&self, out: &mut String, row: &SetRow, round: u32, top: f64, width: u32);
    /// How many characters the lattice values of a line's result need.
    fn count_lattice_columns(&self, line: &Line) -> usize;
    /// Appends the lattice value of a line's result after `round`, if it has one.
    fn write_lattice_value(&self, out: &mut String, line: &Line, round: u32, top: f64, width: u32) -> Option<()>;
    /// The same as plain text.
    fn get_lattice_text(&self, line: &Line, round: u32) -> Option<String>;
    /// The def-use edges between blocks: the indices of the definition's and the user's block, and the value's name.
    fn list_def_use_edges(&self, highlights: &OverlayHighlights) -> Vec<(usize, usize, &str)>;
    /// The tag and the CSS class of the block at `index`.
    fn get_block_role(&self, highlights: &OverlayHighlights, index: usize) -> Option<(&'static str, &'static str)>;
    /// The CSS class of an edge.
    fn get_edge_role(&self, highlights: &OverlayHighlights, edge: &GraphEdge) -> Option<&'static str>;
    /// The def-use edges, as curves between the right ends of rows. Parameters start at the entry's name.
    fn draw_def_use_edges(&self, drawing: &Drawing) -> Option<String>;
}

/// A function's graph, laid out.
pub struct Drawing {
    comparison: Rc<Comparison>,
    side: Side,
    markers: DiagnosticMarkers,
    analysis: Option<Rc<dyn GraphOverlay>>,
    hides_instructions: bool,
    highlights: OverlayHighlights,
    boxes: Vec<BlockBox>,
    arrows: Vec<GraphEdge>,
    /// What was laid out.
    graph: Graph,
    layout: Layout,
}

fn area(rect: &phiddle_graph_layout::Rect) -> Rect {
    Rect { x: rect.x as f32, y: rect.y as f32, width: rect.width as f32, height: rect.height as f32 }
}

impl Drawing {
    /// Lays out one side of a comparison. Most keystrokes resize no box, and then the `earlier` layout serves.
    pub fn new(
        comparison: Rc<Comparison>,
        side: Side,
        markers: DiagnosticMarkers,
        analysis: Option<Rc<dyn GraphOverlay>>,
        hides_instructions: bool,
        earlier: Option<Self>,
    ) -> Self {
        let (highlights, boxes, arrows, graph, layout) = Default::default();
        let mut drawing =
            Self { comparison, side, markers, analysis, hides_instructions, highlights, boxes, arrows, graph, layout };
        drawing.boxes = drawing.snapshot().blocks.iter().map(|block| drawing.block_box(block)).collect();
        let tree_edges = drawing.analysis.as_ref().and_then(|analysis| analysis.list_tree_edges());
        if let Some(analysis) = &drawing.analysis {
            analysis.add_set_rows(&mut drawing.boxes);
        }
        drawing.arrows = tree_edges.unwrap_or_else(|| drawing.arrows());
        let edge = |arrow: &GraphEdge| phiddle_graph_layout::Edge {
            from: arrow.from,
            to: arrow.to,
            label_width: arrow.label.chars().count() as f64 * CHAR,
        };
        let nodes = drawing.boxes.iter().map(|block_box| drawing.size(block_box)).collect();
        drawing.graph = Graph { nodes, edges: drawing.arrows.iter().map(edge).collect() };
        drawing.layout = match earlier {
            Some(earlier) if earlier.graph == drawing.graph => earlier.layout,
            _ => phiddle_graph_layout::layout(&drawing.graph),
        };
        drawing
    }

    /// Whether this is the drawing that [`Drawing::new`] would make of the same.
    pub fn shows(
        &self,
        comparison: &Rc<Comparison>,
        markers: &DiagnosticMarkers,
        analysis: Option<&Rc<dyn GraphOverlay>>,
        hides_instructions: bool,
    ) -> bool {
        let same_overlay =
            self.analysis.as_ref().map(|it| Rc::as_ptr(it).addr()) == analysis.map(|it| Rc::as_ptr(it).addr());
        Rc::ptr_eq(&self.comparison, comparison)
            && self.markers == *markers
            && same_overlay
            && self.hides_instructions == hides_instructions
    }

    /// Shows the overlay after a round, or else at its fixed point, as seen from the selection.
    pub fn focus(&mut self, round: Option<u32>, selected: Option<Key>) {
        self.highlights =
            self.analysis.as_ref().map(|analysis| analysis.get_highlights(round, selected)).unwrap_or_default();
    }

    /// The width of all that is drawn.
    fn width(&self) -> f64 {
        self.layout.width + self.analysis.as_ref().map_or(0.0, |analysis| analysis.get_right_margin())
    }

    fn snapshot(&self) -> &Snapshot {
        &self.comparison.sides[self.side as usize]
    }

    fn changes(&self) -> &[LineChange] {
        &self.comparison.alignment.changes[self.side as usize]
    }

    fn has_error(&self, line: usize) -> bool {
        self.snapshot().lines[line].key().is_some_and(|key| self.markers.marked.contains(&key))
    }

    fn block_box(&self, block: &snapshot::Block) -> BlockBox {
        let marked = |line: usize| self.changes()[line].mark != Mark::Same || self.has_error(line);
        let lines = block.lines.clone();
        // The edges say what the cases of a long `switch` do.
        let parts = lines.clone().last().map_or(0, |last| self.snapshot().lines[last].id.1 as usize);
        let cases = if parts > CASES { lines.end - parts..lines.end - 1 } else { 0..0 };
        let is_short = lines.len() - cases.len() <= TALLEST;
        let mut entries = Vec::new();
        for line in lines.clone().filter(|_| !self.hides_instructions) {
            let at_an_end = line < lines.start + ENDS || line + ENDS + cases.len() >= lines.end;
            let shown = marked(line) || !cases.contains(&line) && (is_short || at_an_end);
            match entries.last_mut() {
                _ if shown => entries.push(Entry::Line(line)),
                Some(Entry::Gap(count)) => *count += 1,
                _ => entries.push(Entry::Gap(1)),
            }
        }
        let mark = self.comparison.block_mark(self.side, block);
        let has_error = self.markers.marked.contains(&block.key) || lines.clone().any(|line| self.has_error(line));
        let (tag, class) = match () {
            () if has_error => ("error", "faulty"),
            () if self.markers.definition == Some(block.key) => ("defined here", "on-path"),
            () if mark != Mark::Same => (mark.name(), mark.name()),
            () if !block.reachable => ("unreachable", "unreachable"),
            () => ("", ""),
        };
        let sign = if has_error { "!" } else { mark.sign() };
        let copy = block.original.as_ref().filter(|_| !has_error).map(|name| format!("copy of {}", truncate(name, 20)));
        let tag = copy.unwrap_or_else(|| tag.to_owned());
        BlockBox { name: truncate(&block.name, COLUMNS), tag, sign, class, entries }
    }

    fn size(&self, block_box: &BlockBox) -> phiddle_graph_layout::Node {
        let columns = |entry: &Entry| match *entry {
            Entry::Line(line) => {
                markup::width(&self.snapshot().lines[line], &self.changes()[line].words, STYLE)
                    + self.analysis.as_ref().map_or(0, |it| it.count_lattice_columns(&self.snapshot().lines[line]))
            }
            Entry::Gap(_) => 0,
            Entry::SetRow(ref note) => note.columns,
        };
        let body = block_box.entries.iter().map(columns).max().unwrap_or(0) as f64 * CHAR;
        let tag = block_box.tag.chars().count().max(if self.analysis.is_some() { ROLE_COLUMNS } else { 0 });
        let head = block_box.name.chars().count() as f64 * CHAR + (tag + 2) as f64 * CHAR;
        let height = HEAD
            + block_box.entries.len() as f64 * LINE
            + if block_box.entries.is_empty() { 0.0 } else { 2.0 * PADDING };
        phiddle_graph_layout::Node { width: GUTTER + body.max(head) + MARGIN, height }
    }

    fn runs(&self, line: usize) -> Vec<markup::Run<'_>> {
        markup::runs(&self.snapshot().lines[line], &self.changes()[line].words, STYLE)
    }

    fn arrows(&self) -> Vec<GraphEdge> {
        let (own, other) = (self.snapshot(), &self.comparison.sides[self.side.other() as usize]);
        let ends = |snapshot: &Snapshot, edge: &snapshot::Edge| [edge.from, edge.to].map(|at| snapshot.blocks[at].key);
        let others: FxHashMap<_, _> = other.edges.iter().map(|edge| (ends(other, edge), &edge.label)).collect();
        let mut unmet: FxHashSet<_> = self.markers.edges.iter().copied().collect();
        let arrow = |edge: &snapshot::Edge| {
            let mark = match others.get(&ends(own, edge)) {
                Some(&label) if *label == edge.label => Mark::Same,
                Some(_) => Mark::Changed,
                None => [Mark::Removed, Mark::Added][self.side as usize],
            };
            let probability = edge.probability.filter(|_| edge.is_stated).map(percentage).unwrap_or_default();
            let mut label = String::from(mark.sign());
            for word in [truncate(&edge.label, 16), probability].iter().filter(|word| !word.is_empty()) {
                label.extend([if label.is_empty() { "" } else { " " }, word]);
            }
            let has_error = unmet.remove(&ends(own, edge));
            GraphEdge {
                from: edge.from,
                to: edge.to,
                label,
                mark,
                trace: edge.trace,
                probability: edge.probability,
                has_error,
            }
        };
        let mut arrows: Vec<GraphEdge> = own.edges.iter().map(arrow).collect();
        // A phi may name a block that does not lead to it. The edge that it believes in is drawn as missing.
        for wanted in self.markers.edges.iter().filter(|&wanted| unmet.remove(wanted)) {
            if let [Some(from), Some(to)] = wanted.map(|key| own.blocks.iter().position(|block| block.key == key)) {
                let label = "no such edge".to_owned();
                arrows.push(GraphEdge {
                    from,
                    to,
                    label,
                    mark: Mark::Removed,
                    trace: false,
                    probability: None,
                    has_error: true,
                });
            }
        }
        arrows
    }

    /// Where the blocks are, for the page's camera and keys.
    pub fn map(&self) -> GraphMap {
        let node = |(index, block): (usize, &snapshot::Block)| {
            let marked = !self.boxes[index].sign.is_empty();
            Node { key: block.key, area: area(&self.layout.nodes[index]), marked, successors: Vec::new() }
        };
        let mut nodes: Vec<Node> = self.snapshot().blocks.iter().enumerate().map(node).collect();
        // An edge that a phi only believes in comes after the real ones.
        for arrow in self.arrows.iter().take(self.snapshot().edges.len()) {
            nodes[arrow.from].successors.push(arrow.to as u32);
        }
        let (width, height) = (self.width() as f32, self.layout.height as f32);
        GraphMap { bounds: Rect { x: 0.0, y: 0.0, width, height }, nodes, jumps: self.snapshot().jumps.map(percentage) }
    }
}

/// Rounding must not turn a rare edge into an impossible one.
fn percentage(probability: f64) -> String {
    match (probability * 100.0).round() as u32 {
        0 if probability > 0.0 => "<1%".to_owned(),
        100 if probability < 1.0 => ">99%".to_owned(),
        percent => format!("{percent}%"),
    }
}
