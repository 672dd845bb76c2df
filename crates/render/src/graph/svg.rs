//! Blocks and edges as SVG, for the page and for exported files alike.

use std::fmt::Write;

use phiddle_graph_layout::{LABEL_HEIGHT, Point};
use phiddle_protocol::{Mark, Picture, Rect, Shape, Window};
use rustc_hash::FxHashSet;

use super::metrics::{CHAR, GUTTER, HEAD, LINE, MARGIN, PADDING, RADIUS};
use super::{Drawing, Entry, GraphEdge, STYLE, area, percentage};
use crate::markup::{escape, truncate, write_line};

const TIP_LENGTH: f64 = 8.0;
/// How far a trace's band reaches out from its blocks.
const BAND: f64 = 5.0;
/// In a window wider than this, even names are too small to read.
const LEGIBLE_WIDTH: f32 = 60_000.0;

impl Drawing {
    /// The shapes that meet `window`: bands, then edges, then blocks.
    pub fn picture(&self, window: Window, traces: bool) -> Picture {
        let segment = |pair: &[Point]| {
            let (x, y) = (pair[0].x.min(pair[1].x), pair[0].y.min(pair[1].y));
            let (width, height) = ((pair[0].x - pair[1].x).abs(), (pair[0].y - pair[1].y).abs());
            area(&phiddle_graph_layout::Rect { x, y, width, height })
        };
        let in_sight = |rect: Rect| window.area.meets(&rect);
        let mut edges: Vec<usize> = (0..self.arrows.len())
            .filter(|&edge| self.layout.edges[edge].points.windows(2).map(segment).any(in_sight))
            .collect();
        // Edges share stretches of line, and the one that says more goes on top.
        edges.sort_by_cached_key(|&edge| {
            let arrow = &self.arrows[edge];
            let role = self.get_edge_role(arrow).map_or(1, |role| if role == "idle" { 0 } else { 2 });
            u32::from_be_bytes([
                arrow.has_error.into(),
                role,
                (arrow.mark != Mark::Same).into(),
                (arrow.trace && traces).into(),
            ])
        });
        // With an error on the graph, a second kind of thick line would only confuse.
        let traces = traces && self.markers.edges.is_empty() && self.analysis.is_none();
        let blocks: Vec<usize> =
            (0..self.boxes.len()).filter(|&block| in_sight(area(&self.layout.nodes[block]))).collect();
        let shape = |kind: u32, index: usize, markup| Shape { id: 4 * index as u32 + kind, markup };
        let mut shapes = Vec::new();
        if traces {
            let on_traces = edges.iter().filter(|&&edge| self.arrows[edge].trace);
            let band = |edge: usize| format!("<path class=\"band\" d=\"{}\"/>", wire(&self.layout.edges[edge].points));
            shapes.extend(on_traces.map(|&edge| shape(2, edge, band(edge))));
            let continued: FxHashSet<usize> =
                self.arrows.iter().filter(|arrow| arrow.trace).map(|arrow| arrow.to).collect();
            shapes.extend(blocks.iter().filter_map(|&block| {
                Some(shape(3, block, self.band(block, window.near && !continued.contains(&block))?))
            }));
        }
        shapes.extend(edges.into_iter().map(|edge| shape(0, edge, self.edge(edge, window.near, traces))));
        shapes.extend(blocks.into_iter().map(|block| shape(1, block, self.block(block, window))));
        shapes.extend(
            self.analysis
                .as_ref()
                .and_then(|it| it.draw_def_use_edges(self))
                .map(|markup| Shape { id: u32::MAX, markup }),
        );
        let legend = self.analysis.as_ref().map(|analysis| analysis.get_legend(&self.highlights));
        Picture { shapes, caption: self.markers.caption.clone(), legend }
    }

    pub(super) fn get_edge_role(&self, edge: &GraphEdge) -> Option<&'static str> {
        self.analysis.as_ref()?.get_edge_role(&self.highlights, edge)
    }

    /// The part of a trace's band that lies behind a block.
    fn band(&self, index: usize, is_labelled: bool) -> Option<String> {
        let (number, rect) = (self.snapshot().blocks[index].trace?, self.layout.nodes[index]);
        let (x, y, width, height) = (rect.x - BAND, rect.y - BAND, rect.width + 2.0 * BAND, rect.height + 2.0 * BAND);
        let mut out =
            format!("<g class=\"band\" data-trace=\"{number}\" data-block=\"{}\">", self.snapshot().blocks[index].key);
        _ = write!(out, "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{}\"/>", RADIUS + BAND);
        if is_labelled {
            text(&mut out, "", x + BAND, y - 3.0, &format!("likely path {number}"));
            out += "<title>A trace: a path that is likely to run from end to end</title>";
        }
        Some(out + "</g>")
    }

    fn block(&self, index: usize, window: Window) -> String {
        let (block_box, rect, key) = (&self.boxes[index], self.layout.nodes[index], self.snapshot().blocks[index].key);
        let (width, height) = (rect.width as u32, rect.height as u32);
        let outline =
            |class| format!("<rect class=\"{class}\" width=\"{width}\" height=\"{height}\" rx=\"{RADIUS}\"/>");
        // A role takes the place of a change's colour, whose sign stays on the lines. An error outranks both.
        let role = self.analysis.as_ref().and_then(|it| it.get_block_role(&self.highlights, index));
        let (tag, class) = role.filter(|_| block_box.class != "faulty").unwrap_or((&block_box.tag, block_box.class));
        let mut out =
            format!("<g class=\"block {class}\" data-key=\"{key}\" transform=\"translate({} {})\">", rect.x, rect.y);
        if window.near {
            out += &outline("box");
            let (r, top) = (RADIUS, rect.width - RADIUS);
            if block_box.entries.is_empty() {
                out += &outline("head");
            } else {
                _ = write!(
                    out,
                    "<path class=\"head\" d=\"M0 {HEAD}V{r}Q0 0 {r} 0H{top}Q{width} 0 {width} {r}V{HEAD}z\"/>"
                );
            }
            text(&mut out, "name", GUTTER, HEAD - 7.0, &block_box.name);
            if !tag.is_empty() {
                text(&mut out, "tag", rect.width - MARGIN, HEAD - 7.5, tag);
            }
            for (row, entry) in block_box.entries.iter().enumerate() {
                self.entry(&mut out, entry, HEAD + PADDING + row as f64 * LINE, width);
            }
        } else {
            out += &outline("head");
            if window.area.width < LEGIBLE_WIDTH {
                let name = format!("{}{}", block_box.sign, truncate(&block_box.name, 20));
                let fitting = 12.0 * (rect.width - MARGIN) / (name.chars().count().max(1) as f64 * CHAR);
                let size = fitting.min(rect.height * 0.75).min(64.0).floor();
                let (x, y) = (width / 2, (rect.height / 2.0 + size * 0.35).round());
                _ = write!(out, "<text class=\"title\" x=\"{x}\" y=\"{y}\" font-size=\"{size}\">");
                escape(&mut out, &name);
                out += "</text>";
            }
        }
        out + &outline("frame") + "</g>"
    }

    fn entry(&self, out: &mut String, entry: &Entry, top: f64, width: u32) {
        let baseline = top + LINE - 4.5;
        let at = match *entry {
            Entry::Gap(count) => return text(out, "elided", GUTTER, baseline, &format!("… {count} more")),
            Entry::SetRow(ref row) => {
                return self
                    .analysis
                    .iter()
                    .for_each(|it| it.write_set_row(out, row, self.highlights.round, top, width));
            }
            Entry::Line(at) => at,
        };
        let (line, change) = (&self.snapshot().lines[at], &self.changes()[at]);
        let (class, sign) = if self.has_error(at) { ("faulty", "!") } else { (change.mark.name(), change.mark.sign()) };
        let key = line.key().map(|key| key.to_string()).unwrap_or_default();
        _ = write!(
            out,
            "<g class=\"line {class}\" data-key=\"{key}\"><rect y=\"{top}\" width=\"{width}\" height=\"{LINE}\"/>"
        );
        if !sign.is_empty() {
            text(out, "sign", 5.0, baseline, sign);
        }
        _ = write!(out, "<text x=\"{GUTTER}\" y=\"{baseline}\">");
        write_line(out, "tspan", line, &change.words, STYLE);
        out.push_str("</text>");
        self.analysis.as_ref().and_then(|it| it.write_lattice_value(out, line, self.highlights.round, top, width));
        out.push_str("</g>");
    }

    fn edge(&self, index: usize, near: bool, traces: bool) -> String {
        let (arrow, route) = (&self.arrows[index], &self.layout.edges[index]);
        let flags = [(route.back, " back"), (arrow.trace && traces, " trace"), (arrow.has_error, " faulty")];
        let mut classes: String = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        classes.extend(
            arrow.probability.filter(|_| traces).map(|probability| format!(" odds-{}", (probability * 4.0).round())),
        );
        classes.extend(self.get_edge_role(arrow).map(|role| format!(" {role}")));
        let [from, to] = [arrow.from, arrow.to].map(|block| self.snapshot().blocks[block].key);
        let mut out =
            format!("<g class=\"edge {}{classes}\" data-from=\"{from}\" data-to=\"{to}\">", arrow.mark.name());
        let path = wire(&route.points);
        if let Some((probability, reason)) =
            arrow.probability.zip(self.snapshot().blocks[arrow.from].reason.as_ref()).filter(|_| near)
        {
            out += "<title>";
            escape(&mut out, &format!("{}: {}", percentage(probability), reason.replace('`', "")));
            _ = write!(out, "</title><path class=\"choice\" d=\"{path}\"/>");
        }
        _ = write!(out, "<path class=\"wire\" d=\"{path}\"/>");
        if let Some(Point { x, y }) = route.points.last() {
            _ = write!(out, "<path class=\"tip\" d=\"M{x} {y}l-4.5-{TIP_LENGTH}h9z\"/>");
        }
        if near && !arrow.label.is_empty() {
            text(&mut out, "label", route.label.x, route.label.y + LABEL_HEIGHT - 3.0, &arrow.label);
        }
        out + "</g>"
    }
}

pub(super) fn text(out: &mut String, class: &str, x: f64, y: f64, words: &str) {
    _ = write!(out, "<text class=\"{class}\" x=\"{x}\" y=\"{y}\">");
    escape(out, words);
    out.push_str("</text>");
}

/// An orthogonal polyline with round corners, which ends where the arrowhead begins.
fn wire(points: &[Point]) -> String {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return String::new() };
    let mut path = format!("M{} {}", first.x, first.y);
    for &[before, corner, after] in points.array_windows() {
        let distance = |other: Point| (other.x - corner.x).abs() + (other.y - corner.y).abs();
        let radius = RADIUS.min(distance(before) / 2.0).min(distance(after) / 2.0);
        let towards = |other: Point| {
            let step = |delta: f64| delta.clamp(-radius, radius);
            (corner.x + step(other.x - corner.x), corner.y + step(other.y - corner.y))
        };
        let ((x0, y0), (x1, y1)) = (towards(before), towards(after));
        _ = write!(path, "L{x0} {y0}Q{} {} {x1} {y1}", corner.x, corner.y);
    }
    _ = write!(path, "L{} {}", last.x, last.y - TIP_LENGTH + 1.0);
    path
}
