//! A graph as a file: SVG that stands alone, DOT, or its geometry.

use std::fmt::Write;
use std::rc::Rc;

use phiddle_protocol::{Mark, Rect, Window};
use serde::Serialize;

use super::metrics::{CHAR, GUTTER, HEAD, PADDING};
use super::svg::text;
use super::{Drawing, Entry};
use crate::comparison::Comparison;
use crate::markup::{escape, plain};

const PALETTE: &str = include_str!("../../styles/palette.css");
const DRAWING: &str = include_str!("../../styles/drawing.css");

/// Where a function's blocks and edges are, as `phiddle cfg --format json` prints it.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Geometry {
    name: String,
    width: u32,
    height: u32,
    blocks: Vec<BlockGeometry>,
    edges: Vec<EdgeGeometry>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct BlockGeometry {
    name: String,
    /// With `y`, the top left corner.
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct EdgeGeometry {
    from: String,
    to: String,
    label: String,
    back: bool,
    trace: bool,
    points: Vec<[u32; 2]>,
}

/// The style sheet with one theme's colours written in, since slide programs know no CSS variables.
fn style_sheet(dark: bool) -> String {
    PALETTE.lines().fold(DRAWING.to_owned(), |sheet, line| {
        let colours = line.trim().strip_suffix(");").and_then(|line| line.split_once(": light-dark("));
        match colours.and_then(|(name, pair)| Some((name, pair.split(", ").nth(dark.into())?))) {
            Some((name, colour)) => sheet.replace(&format!("var({name})"), colour),
            None => sheet,
        }
    })
}

/// Text for a quoted DOT string, in which Graphviz also reads entities.
fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

/// An SVG file of `width` by `height` pixels that holds `content` and needs no other file.
pub(super) fn create_svg_file(title: &str, [width, height]: [f64; 2], dark: bool, content: &str) -> String {
    let (width, height) = (width.max(1.0), height.max(1.0));
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"cfg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" xml:space=\"preserve\">\n<title>"
    );
    escape(&mut out, title);
    _ = writeln!(out, "</title>\n<style>{}</style>", style_sheet(dark));
    _ = writeln!(out, "<rect class=\"backdrop\" width=\"{width}\" height=\"{height}\"/>");
    out + content + "</svg>\n"
}

/// One SVG file with the graph before on the left and the graph after on the right.
pub fn draw_comparison_svg(drawings: [&Drawing; 2], dark: bool, traces: bool) -> String {
    let (mut content, mut width, mut height) = (String::new(), 0.0, 0.0f64);
    for (drawing, heading) in drawings.into_iter().zip(["Before", "After"]) {
        text(&mut content, "name", width + GUTTER, HEAD - PADDING, heading);
        _ = writeln!(content, "<g transform=\"translate({width} {HEAD})\">\n{}</g>", drawing.draw_shapes(traces));
        width += drawing.width().max(2.0 * GUTTER + heading.len() as f64 * CHAR);
        height = height.max(HEAD + drawing.layout.height);
    }
    create_svg_file(&drawings[0].snapshot().name, [width, height], dark, &content)
}

/// The Graphviz attributes for the CSS class of a block's or an edge's role in an overlay.
fn get_role_attributes(class: &str) -> &'static str {
    match class {
        "above" | "returns" => ", color=purple, penwidth=2",
        "below" | "opened" => ", color=darkgreen, penwidth=2",
        "border" | "leaves" => ", color=darkorange, penwidth=2",
        "idle" => ", color=gray, fontcolor=gray40",
        _ => "",
    }
}

impl Drawing {
    /// The same graph without change marks. Its overlay has no highlights until [`Drawing::focus`] is called.
    pub fn create_unmarked(&self) -> Self {
        let snapshot = &self.comparison.sides[self.side as usize];
        let comparison = Rc::new(Comparison::new([snapshot.clone(), snapshot.clone()], false));
        Self::new(comparison, self.side, self.markers.clone(), self.analysis.clone(), self.hides_instructions, None)
    }

    /// An SVG file that needs no other.
    pub fn svg(&self, dark: bool, traces: bool) -> String {
        create_svg_file(&self.snapshot().name, [self.width(), self.layout.height], dark, &self.draw_shapes(traces))
    }

    fn draw_shapes(&self, traces: bool) -> String {
        let area = Rect { x: 0.0, y: 0.0, width: self.width() as f32, height: self.layout.height as f32 };
        self.picture(Window { area, near: true }, traces).shapes.into_iter().map(|shape| shape.markup + "\n").collect()
    }

    /// The graph for Graphviz to lay out, with the overlay's sets, roles, lattice values and def-use edges.
    pub fn dot(&self) -> String {
        let mut out = format!("digraph \"{}\" {{\n", quoted(&self.snapshot().name));
        out += "  node [shape=box, style=rounded, fontname=monospace];\n  edge [fontname=monospace];\n";
        let (analysis, round) = (self.analysis.as_deref(), self.highlights.round);
        for (index, block_box) in self.boxes.iter().enumerate() {
            let role = analysis.and_then(|it| it.get_block_role(&self.highlights, index));
            let tag = role.map(|(tag, _)| format!("  ; {tag}")).unwrap_or_default();
            _ = write!(out, "  b{index} [label=\"{}:{tag}\\l", quoted(&block_box.name));
            for entry in &block_box.entries {
                _ = match *entry {
                    Entry::Line(line) => {
                        let value = analysis.and_then(|it| it.get_lattice_text(&self.snapshot().lines[line], round));
                        let text = plain(&self.runs(line)) + &value.map(|it| format!("  ; {it}")).unwrap_or_default();
                        write!(out, "{:2}{}\\l", self.changes()[line].mark.sign(), quoted(&text))
                    }
                    Entry::Gap(count) => write!(out, "  … {count} more\\l"),
                    Entry::SetRow(ref row) => {
                        let text = analysis.map(|it| it.format_set_row(row, round));
                        write!(out, "; {}\\l", quoted(&text.unwrap_or_default()))
                    }
                };
            }
            _ = writeln!(out, "\"{}];", role.map_or("", |(_, class)| get_role_attributes(class)));
        }
        for arrow in &self.arrows {
            let style = if arrow.mark == Mark::Removed {
                "dotted"
            } else if arrow.trace {
                "bold"
            } else {
                "solid"
            };
            let (label, role) = (quoted(&arrow.label), self.get_edge_role(arrow).map_or("", get_role_attributes));
            _ = writeln!(out, "  b{} -> b{} [label=\"{label}\", style={style}{role}];", arrow.from, arrow.to);
        }
        for (from, to, name) in analysis.map(|it| it.list_def_use_edges(&self.highlights)).unwrap_or_default() {
            let attributes = "style=dashed, color=blue, fontcolor=blue, constraint=false";
            _ = writeln!(out, "  b{from} -> b{to} [label=\"{}\", {attributes}];", quoted(name));
        }
        out + "}\n"
    }

    /// The coordinates of the blocks and edges.
    pub fn geometry(&self) -> Geometry {
        let name = |block: usize| self.snapshot().blocks[block].name.clone();
        let blocks = self.layout.nodes.iter().enumerate().map(|(block, rect)| {
            let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|length| length as u32);
            BlockGeometry { name: name(block), x, y, width, height }
        });
        let edges = self.arrows.iter().zip(&self.layout.edges).map(|(arrow, route)| EdgeGeometry {
            from: name(arrow.from),
            to: name(arrow.to),
            label: arrow.label.clone(),
            back: route.back,
            trace: arrow.trace,
            points: route.points.iter().map(|point| [point.x as u32, point.y as u32]).collect(),
        });
        let (width, height) = (self.layout.width as u32, self.layout.height as u32);
        Geometry { name: self.snapshot().name.clone(), width, height, blocks: blocks.collect(), edges: edges.collect() }
    }
}
