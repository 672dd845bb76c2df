//! The files that the page can save.

use phiddle_driver::{DriverError, format_module_log};
use phiddle_ir::{Context, Module};
use phiddle_protocol::{Export, Query, Rect, Side, StepRange, Window};
use phiddle_render::{Drawing, draw_comparison_svg, draw_diff_svg, format_unified_diff};
use phiddle_text::Printer;

use crate::viewer::Viewer;

impl Viewer {
    /// The content of the file, or a message for the user.
    pub(super) fn export_file(&mut self, export: Export) -> Result<String, String> {
        let traces = self.query.traces;
        match export {
            Export::Svg { side, dark } => Ok(self.draw_graphs()?[side as usize].svg(dark, traces)),
            Export::CleanSvg { side, dark } => {
                let mut drawing = self.draw_graphs()?[side as usize].create_unmarked();
                drawing.focus(self.query.round, self.view.as_ref().and_then(|view| view.selection.key));
                Ok(drawing.svg(dark, false))
            }
            Export::ComparisonSvg { dark } => Ok(draw_comparison_svg(self.draw_graphs()?, dark, traces)),
            Export::Dot(side) => Ok(self.draw_graphs()?[side as usize].dot()),
            Export::Diff => Ok(format_unified_diff(&Vec::from_iter(self.cache.get_comparison().rows()))),
            Export::DiffSvg { dark } => Ok(draw_diff_svg(self.cache.get_comparison(), dark)),
            Export::Function(side) => {
                let range = self.view.as_ref().map(|view| view.summary.stage).unwrap_or_default();
                Ok(self.format_omissions([range.before, range.after][side as usize]) + &self.cache.source(side))
            }
            Export::Module(0) if self.get_document().is_some() => Ok(self.text.string.clone()),
            Export::Module(step) => match self.input.get_parsed_module(step as usize) {
                Some((source, module)) => {
                    Ok(self.format_omissions(step) + &Printer::of_source(source).with_module(module).module_text())
                }
                None => self.print_step(step, |ctx, module| Printer::new(ctx, module).module_text()),
            },
            Export::Steps(range) => self.export_steps(range),
            Export::Header(step) => self.print_step(step, phiddle_ide::c_header),
        }
    }

    /// A comment that says what the text of `step` lacks, or the empty string.
    fn format_omissions(&self, step: u32) -> String {
        let omissions = self.input.describe_omissions(step as usize).unwrap_or_default();
        omissions.lines().map(|line| format!("; {line}\n")).collect()
    }

    /// The graphs of both sides for the last query, including one whose pane is hidden.
    fn draw_graphs(&mut self) -> Result<[&Drawing; 2], &'static str> {
        let window = Window { area: Rect { x: 0.0, y: 0.0, width: 0.0, height: 0.0 }, near: false };
        self.build_view(&Query { windows: [Some(window); 2], ..self.query.clone() });
        let [before, after] = Side::BOTH.map(|side| self.cache.drawing(side));
        before.zip(after).map(Into::into).ok_or("There is no graph to export.")
    }

    /// The modules at the two steps of `range`, as a log that opens without LLVM.
    pub(super) fn export_steps(&mut self, range: StepRange) -> Result<String, String> {
        let steps = self.view.as_ref().map(|view| view.steps.clone()).unwrap_or_default();
        let name =
            steps.get(range.after as usize).ok_or_else(|| DriverError::NoSuchStep.to_string())?.name.split(' ').next();
        let name = if range.before + 1 == range.after { name.unwrap_or_default() } else { "pipeline" };
        let [before, after] = [range.before, range.after].map(|step| self.export_file(Export::Module(step)));
        let log = format_module_log(&[("input", before?.as_bytes()), (name, after?.as_bytes())]);
        String::from_utf8(log).map_err(|error| error.to_string())
    }

    /// Applies `print` to the module at `step`. The module at `@tgt` is that of the step before it.
    fn print_step(&mut self, step: u32, print: fn(&Context, &Module) -> String) -> Result<String, String> {
        let step_count = self.view.as_ref().map_or(1, |view| view.steps.len() - usize::from(view.summary.pair));
        let step = (step as usize).min(step_count.saturating_sub(1));
        let module = self.input.build_module(&self.query.passes, step, None).map_err(|error| error.to_string())?;
        let (source, _) = self.input.get_parsed_module(0).ok_or_else(|| DriverError::NoSuchStep.to_string())?;
        Ok(print(&source.ctx, module.module()))
    }
}
