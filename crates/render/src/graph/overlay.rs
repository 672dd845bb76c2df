//! An analysis drawn on a graph: sets in the boxes, lattice values beside the instructions, and def-use edges.
//!
//! Boxes are sized for every round and every selection at once, so stepping and selecting move nothing.

use std::fmt::Write;
use std::rc::Rc;

use phiddle_driver::{FunctionVersion, block_key, key_of};
use phiddle_ir::{BlockId, Value};
use phiddle_protocol::{Key, Legend, Mark, Overlay};
use phiddle_text::LineKind;
use rustc_hash::FxHashMap;

use super::metrics::{CHAR, COLUMNS, GUTTER, HEAD, LINE, MARGIN, PADDING};
use super::svg::text;
use super::{BlockBox, Drawing, Entry, GraphEdge, GraphOverlay, SetRow};
use crate::markup::{escape, truncate};
use crate::overlay::AnalysisOverlay;
use crate::overlay::constants::{UNSEEN, VARIES};
use crate::overlay::highlights::OverlayHighlights;
use crate::overlay::sets::SetPosition;
use crate::snapshot::Line;

/// How far def-use edges may reach out to the right of the boxes.
const REACH: f64 = 64.0;
const TITLE_COLUMNS: usize = 9;
const NAME_COLUMNS: usize = 24;
/// The most rows of one set.
const ROWS: usize = 3;
const MORE_COLUMNS: usize = 9;

impl SetRow {
    fn new(title: &'static str) -> Self {
        Self { title, members: Vec::new(), more: Vec::new(), columns: TITLE_COLUMNS }
    }
}

/// The rows that a block's box has at its top and at its bottom.
fn list_set_rows(analysis: &AnalysisOverlay, block: BlockId) -> [Vec<Entry>; 2] {
    let mut places = [Vec::new(), Vec::new()];
    for mut set in analysis.sets(block).into_iter().filter(|set| set.place != SetPosition::Hidden) {
        set.members.sort_by_key(|member| member.round);
        let (mut rows, mut row) = (Vec::new(), SetRow::new(set.title));
        for member in set.members {
            let columns = analysis.name(member.value).chars().take(NAME_COLUMNS + 1).count() + 1;
            if row.columns + columns + MORE_COLUMNS > COLUMNS && rows.len() + 1 < ROWS {
                rows.push(std::mem::replace(&mut row, SetRow::new("")));
            }
            if row.columns + columns + MORE_COLUMNS > COLUMNS || !row.more.is_empty() {
                row.more.push(member.round);
            } else {
                row.members.push((member, row.columns));
                row.columns += columns;
            }
        }
        row.columns = (row.columns + if row.more.is_empty() { 0 } else { MORE_COLUMNS }).max(TITLE_COLUMNS + 4);
        places[set.place as usize].extend(rows.into_iter().chain([row]).map(|row| Entry::SetRow(Box::new(row))));
    }
    places
}

/// A lattice value as it stands beside its instruction.
fn format_lattice_value(lattice_value: &str) -> String {
    match lattice_value {
        UNSEEN | VARIES => lattice_value.to_owned(),
        constant => format!("= {}", truncate(constant, NAME_COLUMNS)),
    }
}

fn highlight(out: &mut String, x: f64, top: f64, columns: usize) {
    let (x, y, width, height) = (x - 2.0, top + 1.0, columns as f64 * CHAR + 4.0, LINE - 2.0);
    _ = write!(out, "<rect class=\"news\" x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{height}\" rx=\"3\"/>");
}

/// The value that `line` defines.
fn get_result(line: &Line) -> Option<Value> {
    if let LineKind::Inst(inst) = line.id.0 { Some(inst.into()) } else { None }
}

impl GraphOverlay for AnalysisOverlay {
    fn is_for(&self, version: FunctionVersion<'_>, overlay: Overlay) -> bool {
        self.overlay == overlay && Rc::ptr_eq(&self.body, version.body) && self.is_verified == version.is_verified
    }

    fn get_highlights(&self, round: Option<u32>, selected: Option<Key>) -> OverlayHighlights {
        self.compute_highlights(round, selected)
    }

    fn get_legend(&self, highlights: &OverlayHighlights) -> Legend {
        self.create_legend(highlights)
    }

    fn get_right_margin(&self) -> f64 {
        if self.overlay == Overlay::DefUse { REACH } else { 0.0 }
    }

    fn add_set_rows(&self, boxes: &mut [BlockBox]) {
        for (block_box, &block) in boxes.iter_mut().zip(self.blocks()) {
            let lines = std::mem::take(&mut block_box.entries);
            if !self.is_tree() {
                let [top, bottom] = list_set_rows(self, block);
                block_box.entries.extend([top, lines, bottom].into_iter().flatten());
            }
        }
    }

    fn list_tree_edges(&self) -> Option<Vec<GraphEdge>> {
        let tree = self.tree()?;
        let places: FxHashMap<BlockId, usize> = self.blocks().iter().copied().zip(0..).collect();
        let arrow = |[from, to]: [usize; 2]| GraphEdge {
            from,
            to,
            label: String::new(),
            mark: Mark::Same,
            trace: false,
            probability: None,
            has_error: false,
        };
        Some(tree.into_iter().map(|edge| arrow(edge.map(|block| places[&block]))).collect())
    }

    fn format_set_row(&self, row: &SetRow, round: u32) -> String {
        let present = row.members.iter().filter(|(member, _)| member.round <= round);
        let names = present.map(|(member, _)| self.name(member.value));
        let more = row.more.iter().any(|&joins| joins <= round).then_some("…");
        format!("{:TITLE_COLUMNS$}{}", row.title, names.chain(more).collect::<Vec<_>>().join(" "))
    }

    fn write_set_row(&self, out: &mut String, row: &SetRow, round: u32, top: f64, width: u32) {
        let baseline = top + LINE - 4.5;
        let x = |column: usize| (GUTTER + column as f64 * CHAR).round();
        _ = write!(out, "<g class=\"set\"><rect y=\"{top}\" width=\"{width}\" height=\"{LINE}\"/>");
        text(out, "what", GUTTER, baseline, row.title);
        let present = &row.members[..row.members.partition_point(|(member, _)| member.round <= round)];
        if present.is_empty() && !row.title.is_empty() {
            text(out, "elided", x(TITLE_COLUMNS), baseline, "none");
        }
        let is_new = |joins: u32| joins == round && round > 0;
        for &(member, column) in present {
            let name = truncate(self.name(member.value), NAME_COLUMNS);
            if is_new(member.round) {
                highlight(out, x(column), top, name.chars().count());
            }
            let class = if member.value.as_block().is_some() { "t-label" } else { "t-local" };
            let key = key_of(member.value).map(|key| key.to_string()).unwrap_or_default();
            _ = write!(out, "<text x=\"{}\" y=\"{baseline}\"><tspan class=\"{class}\" data-key=\"{key}\">", x(column));
            escape(out, &name);
            out.push_str("</tspan></text>");
        }
        let more = &row.more[..row.more.partition_point(|&joins| joins <= round)];
        if !more.is_empty() {
            text(out, "elided", x(row.columns - MORE_COLUMNS), baseline, &format!("… {}", more.len()));
        }
        if more.last().copied().or(present.last().map(|last| last.0.round)).is_some_and(is_new) {
            text(out, "sign", 5.0, baseline, "+");
        }
        out.push_str("</g>");
    }

    fn count_lattice_columns(&self, line: &Line) -> usize {
        let steps = || self.constants()?.values.get(&get_result(line)?);
        steps().map_or(0, |steps| {
            steps.iter().map(|step| format_lattice_value(&step.1).chars().count()).fold(6, usize::max) + 2
        })
    }

    fn write_lattice_value(&self, out: &mut String, line: &Line, round: u32, top: f64, width: u32) -> Option<()> {
        let (lattice_value, is_new) = self.constants()?.lattice_value(get_result(line)?, round)?;
        let (words, right) = (format_lattice_value(lattice_value), f64::from(width) - MARGIN);
        if is_new {
            highlight(out, right - words.chars().count() as f64 * CHAR, top, words.chars().count());
        }
        let class = if words.starts_with('=') { "constant" } else { lattice_value };
        text(out, &format!("belief {class}{}", if is_new { " new" } else { "" }), right, top + LINE - 4.5, &words);
        Some(())
    }

    fn get_lattice_text(&self, line: &Line, round: u32) -> Option<String> {
        Some(format_lattice_value(self.constants()?.lattice_value(get_result(line)?, round)?.0))
    }

    fn list_def_use_edges(&self, highlights: &OverlayHighlights) -> Vec<(usize, usize, &str)> {
        let indices: FxHashMap<BlockId, usize> = self.blocks().iter().copied().zip(0..).collect();
        let find_index = |value| indices.get(&self.home(value)?).copied();
        let create_edge = |&[definition, user]: &[Value; 2]| {
            Some((find_index(definition)?, find_index(user)?, self.name(definition)))
        };
        let mut edges: Vec<_> = highlights.links.iter().filter_map(create_edge).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    fn get_block_role(&self, highlights: &OverlayHighlights, index: usize) -> Option<(&'static str, &'static str)> {
        let Some(constants) = self.constants() else {
            return highlights.roles.get(&block_key(self.blocks()[index])).map(|role| (role.tag, role.class));
        };
        match constants.blocks.get(&self.blocks()[index]) {
            Some(&since) if since < highlights.round => None,
            Some(&since) if since == highlights.round => Some(("now reached", "below")),
            _ if highlights.round == constants.rounds => Some(("never runs", "idle")),
            _ => Some(("not reached", "idle")),
        }
    }

    fn get_edge_role(&self, highlights: &OverlayHighlights, edge: &GraphEdge) -> Option<&'static str> {
        let ends = [edge.from, edge.to].map(|index| self.blocks()[index]);
        let Some(constants) = self.constants() else {
            return highlights.edges.get(&ends.map(block_key)).copied();
        };
        match constants.edges.get(&ends) {
            Some(&since) if since < highlights.round => None,
            Some(&since) if since == highlights.round => Some("opened"),
            _ => Some("idle"),
        }
    }

    fn draw_def_use_edges(&self, drawing: &Drawing) -> Option<String> {
        let links: Vec<[Key; 2]> =
            drawing.highlights.links.iter().filter_map(|it| Some([key_of(it[0])?, key_of(it[1])?])).collect();
        let entry = drawing.layout.nodes.first().filter(|_| !links.is_empty())?;
        let start = (entry.x + entry.width, entry.y + HEAD / 2.0);
        let mut ends: FxHashMap<Key, Option<(f64, f64)>> = links.iter().flatten().map(|&key| (key, None)).collect();
        for ((block_box, block), rect) in
            drawing.boxes.iter().zip(&drawing.snapshot().blocks).zip(&drawing.layout.nodes)
        {
            let mut lines = drawing.snapshot().lines[block.lines.clone()].iter();
            for (row, entry) in block_box.entries.iter().enumerate() {
                let point = (rect.x + rect.width, rect.y + HEAD + PADDING + (row as f64 + 0.5) * LINE);
                for key in lines.by_ref().take(entry.lines()).filter_map(|line| line.key()) {
                    ends.entry(key).and_modify(|end| _ = end.get_or_insert(point));
                }
            }
        }
        let mut out = String::from("<g class=\"links\">");
        for [definition, user] in links {
            let ((x0, y0), (x1, y1)) = (ends[&definition].unwrap_or(start), ends[&user].unwrap_or(start));
            let (y0, y1) = (y0 + 2.5, y1 - 2.5);
            let side = (x0.max(x1) + (18.0 + (y1 - y0).abs() / 4.0).min(REACH)).round();
            _ = write!(
                out,
                "<g class=\"link\" data-definition=\"{definition}\" data-user=\"{user}\">\
                 <path class=\"curve\" d=\"M{x0} {y0}C{side} {y0} {side} {y1} {} {y1}\"/>\
                 <circle cx=\"{x0}\" cy=\"{y0}\" r=\"2.2\"/><path d=\"M{x1} {y1}l7-3v6z\"/></g>",
                x1 + 6.0
            );
        }
        Some(out + "</g>")
    }
}
