//! A comparison as a file: a unified diff, or an SVG listing in the style of a graph's blocks.

use std::fmt::Write;

use phiddle_protocol::Mark;

use super::export::create_svg_file;
use super::metrics::{CHAR, GUTTER, LINE, MARGIN};
use super::svg::text;
use crate::comparison::Comparison;
use crate::markup::{self, Details, Style};

const STYLE: Style = Style { details: Details::None, indented: true, columns: 120 };

/// The [rows](Comparison::rows) of a function as a unified diff of one hunk.
///
/// Lines are compared as text, so a renumbered line counts as changed and `patch` can apply the result.
pub fn format_unified_diff(rows: &[[Option<(Mark, String)>; 2]]) -> String {
    let [before_count, after_count] = [0, 1].map(|side| rows.iter().filter(|row| row[side].is_some()).count());
    let mut out = format!("--- before\n+++ after\n@@ -1,{before_count} +1,{after_count} @@\n");
    let mut additions = String::new();
    for row in rows {
        match row.each_ref().map(|cell| cell.as_ref().map(|(_, line)| line.as_str())) {
            [Some(before), Some(after)] if before == after => {
                out.extend([&std::mem::take(&mut additions), " ", before, "\n"])
            }
            [before, after] => {
                out.extend(before.into_iter().flat_map(|line| ["-", line, "\n"]));
                additions.extend(after.into_iter().flat_map(|line| ["+", line, "\n"]));
            }
        }
    }
    out + &additions
}

/// The function as one highlighted listing, in which each old line stands above its replacement.
pub fn draw_diff_svg(comparison: &Comparison, dark: bool) -> String {
    let mut lines = Vec::new();
    for &row in &comparison.alignment.rows {
        let is_unchanged = comparison.alignment.mark(row) == Mark::Same;
        let marks = if is_unchanged { [None, Some(Mark::Same)] } else { [Some(Mark::Removed), Some(Mark::Added)] };
        lines.extend((0..2).filter_map(|side| {
            let index = row[side]?;
            Some((marks[side]?, &comparison.sides[side].lines[index], &comparison.alignment.changes[side][index].words))
        }));
    }
    let count_columns = |line, words| markup::plain(&markup::runs(line, words, STYLE)).chars().count();
    let column_count = lines.iter().map(|&(_, line, words)| count_columns(line, words)).max().unwrap_or(0);
    let (width, mut top) = ((GUTTER + column_count as f64 * CHAR + MARGIN).ceil(), MARGIN);
    let mut out = String::new();
    for (mark, line, words) in lines {
        let baseline = top + LINE - 4.5;
        _ = write!(out, "<g class=\"line {}\"><rect y=\"{top}\" width=\"{width}\" height=\"{LINE}\"/>", mark.name());
        text(&mut out, "sign", 5.0, baseline, mark.sign());
        _ = write!(out, "<text x=\"{GUTTER}\" y=\"{baseline}\">");
        markup::write_line(&mut out, "tspan", line, words, STYLE);
        out += "</text></g>\n";
        top += LINE;
    }
    create_svg_file(&comparison.sides[0].name, [width, top + MARGIN], dark, &out)
}
