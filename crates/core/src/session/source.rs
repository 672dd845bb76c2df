//! The source column: compiling, and the lines that tie a source file to the instructions of every step.

use std::rc::Rc;

use phiddle_driver::{FunctionVersion, inst_key, value_of};
use phiddle_ir::{Body, Context, DebugLocation, GlobalId, InstId, Md, MdId, Module, Span, Symbol, strip_directories};
use phiddle_llvm::{CompileOutput, LineTable, ToolError, Toolchain, compile};
use phiddle_protocol::llvm::{Compilation, SourceView};
use phiddle_protocol::{Change, Key, Pick, Problem, Query, Selection, SourceFile, View, hash_text};
use phiddle_text::{Code, Edit, count};

use crate::viewer::text::Text;
use crate::viewer::{Viewer, problems};

/// How many instructions of one line are lit on each side.
const MAX_LIT_COUNT: usize = 500;

/// Finds the source lines of the instructions of one module.
struct SourceLines<'a> {
    ctx: &'a Context,
    table: Option<&'a LineTable>,
    /// The name of the source file in the debug information.
    file_name: Option<&'a [u8]>,
}

impl SourceLines<'_> {
    /// The line of `inst`. Code that was inlined from another file has the line of its call.
    fn get_line(&self, function: GlobalId, body: &Body, inst: InstId) -> Option<u32> {
        if let Some(table) = self.table {
            return Some(table.get_position(function, body, inst)?.line);
        }
        let mut locations = DebugLocation::of_inst(self.ctx, body, inst)?.iter_inlined_at(self.ctx);
        let is_in_file = |it: &DebugLocation| it.get_file_name(self.ctx).map(strip_directories) == self.file_name;
        Some(locations.find(is_in_file)?.get_position(self.ctx).line).filter(|&line| line > 0)
    }

    fn list_insts(&self, function: GlobalId, body: &Body, line: u32) -> Vec<InstId> {
        body.inst_ids().filter(|&inst| self.get_line(function, body, inst) == Some(line)).collect()
    }
}

fn get_string<'a>(ctx: &'a Context, node: MdId, field: &str) -> Option<&'a [u8]> {
    if let Md::String(text) = ctx.metadata.field(node, field)? { Some(&ctx.symbols[text]) } else { None }
}

/// The `DIFile` of the subprogram of `function`.
fn find_file(ctx: &Context, module: &Module, function: GlobalId) -> Option<MdId> {
    ctx.metadata.node_field(ctx.metadata.attached(module.global(function)?.attachments, Symbol::DBG)?, "file")
}

/// The one edit that turns `old` into `new`, with their common ends left alone.
fn create_minimal_edit(old: &str, new: &str) -> Edit {
    let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let suffix_length = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = old.ceil_char_boundary(old.len() - suffix_length);
    Edit::new(Span::new(start as u32, end as u32), &new[start..new.len() - (old.len() - end)])
}

impl Viewer {
    /// `c` or `c++`, if the text is source code and not IR.
    pub(super) fn guess_source_language(&self) -> Option<&'static str> {
        self.get_document()?.diagnostics().first().filter(|diagnostic| diagnostic.code == Code::NotIr)?;
        phiddle_text::guess_source_language(self.text.string.as_bytes())
    }

    pub(super) fn compile_source(
        &self,
        source: &SourceFile,
        toolchain: &dyn Toolchain,
    ) -> Result<Compilation, ToolError> {
        // The editor's offsets count a line break as one unit.
        let normalized = SourceFile { text: source.text.replace("\r\n", "\n").replace('\r', "\n"), ..source.clone() };
        let CompileOutput { diagnostics, ir } = compile(&normalized, toolchain)?;
        let mut text = Text::default();
        text.change(vec![Change::Load(normalized.text)]);
        let problems = problems::listed(&diagnostics, &text, None).into_iter();
        let edit =
            ir.as_ref().filter(|ir| ir.0 != self.text.string).map(|ir| create_minimal_edit(&self.text.string, &ir.0));
        Ok(Compilation {
            problems: problems.map(|problem| Problem { code: String::new(), ..problem }).collect(),
            edits: self.text.edits(edit.as_slice()),
            build: ir.map(|(ir, positions)| source.create_build(&ir, positions)),
        })
    }

    /// The finder of lines at `step`, for the file of `function`'s debug information unless `query` names one.
    fn get_source_lines<'a>(&'a self, query: &'a Query, step: u32, version: FunctionVersion<'a>) -> SourceLines<'a> {
        let ctx = &version.source.ctx;
        let own_name =
            || get_string(ctx, find_file(ctx, version.module, version.function)?, "filename").map(strip_directories);
        let name = query.source.as_ref().and_then(|source| match (&source.name, &source.build) {
            (Some(name), _) => Some(name.as_bytes()),
            (None, build) => build.as_ref().map(|_| phiddle_llvm::SOURCE_FILE_NAME.as_bytes()),
        });
        SourceLines { ctx, table: self.input.get_line_table(step as usize), file_name: name.or_else(own_name) }
    }

    /// The function that has instructions from `line`, unless the function shown has.
    fn find_function_at_line(&mut self, query: &Query, line: u32) -> Option<String> {
        self.input.update(query, None);
        let input = self.input.get_history(query).input?;
        let (lines, ctx) = (self.get_source_lines(query, 0, input), &input.source.ctx);
        let has_line = |&(function, body): &(GlobalId, &Rc<Body>)| !lines.list_insts(function, body, line).is_empty();
        let (function, _) = [(input.function, input.body)].into_iter().chain(input.module.bodies()).find(has_line)?;
        Some(ctx.symbols.plain(ctx.global_names[function]).into_owned())
    }

    /// The view for `query`, with the state of its source file and the lines of its selection.
    pub(super) fn build_view_with_source(&mut self, query: &Query) -> View {
        let function = match query.pick {
            Some(Pick::SourceLine(line)) => self.find_function_at_line(query, line),
            _ => None,
        };
        let query = &Query { function: function.or_else(|| query.function.clone()), ..query.clone() };
        let mut view = self.build_view(query);
        let history = self.input.get_history(query);
        let is_halted = history.halted.is_some();
        let steps = [history.range.before, history.range.after].map(|step| if is_halted { 0 } else { step });
        let sides = steps.into_iter().zip(history.sides).filter_map(|(step, version)| Some((step, version?)));
        let versions: Vec<_> = sides.chain(history.input.map(|input| (0, input))).collect();
        let Some(&(_, first)) = versions
            .first()
            .filter(|it| query.source.is_some() || find_file(&it.1.source.ctx, it.1.module, it.1.function).is_some())
        else {
            view.source = Rc::new(self.describe_source(query, None));
            return view;
        };
        view.source = Rc::new(self.describe_source(query, Some(history.input.unwrap_or(first))));
        let selection = Rc::make_mut(&mut view.selection);
        match query.pick {
            Some(Pick::SourceLine(line)) => {
                self.select_line(query, &versions, history.input.is_some(), line, selection)
            }
            _ => {
                let find_line = |key: Key| {
                    versions.iter().find_map(|&(step, version)| {
                        let inst = value_of(version.body, key)?.as_inst()?;
                        self.get_source_lines(query, step, version).get_line(version.function, version.body, inst)
                    })
                };
                selection.source_line = selection.caret_line.or(selection.key).and_then(find_line);
            }
        }
        if matches!(query.pick, Some(Pick::SourceLine(_))) {
            (selection.row, selection.blocks) = self.cache.locate_keys(&selection.kin, &query.diff);
        }
        view
    }

    /// Lights the instructions of `line` in `versions`, of which the last is the editor's if `has_input`.
    fn select_line(
        &self,
        query: &Query,
        versions: &[(u32, FunctionVersion<'_>)],
        has_input: bool,
        line: u32,
        selection: &mut Selection,
    ) {
        for (index, &(step, version)) in versions.iter().enumerate() {
            let insts = self.get_source_lines(query, step, version).list_insts(version.function, version.body, line);
            if has_input && index + 1 == versions.len() {
                let get_range = |&inst: &InstId| {
                    self.text.offsets.range(version.source.body_span(version.function, version.body[inst].span))
                };
                selection.uses = insts.iter().map(get_range).collect();
            } else {
                selection.description = format!("Line {line}: {}", count(insts.len(), "instruction"));
                selection.kin.extend(insts.into_iter().map(inst_key).take(MAX_LIT_COUNT));
            }
        }
        selection.source_line = Some(line);
    }

    fn describe_source(&self, query: &Query, version: Option<FunctionVersion<'_>>) -> SourceView {
        let build = query.source.as_ref().and_then(|source| Some((source, source.build.as_ref()?)));
        let is_ir_edited = build.is_some_and(|(_, build)| hash_text(&self.text.string) != build.ir_hash);
        let is_outdated = build.is_some_and(|(source, build)| source.hash_inputs() != build.source_hash);
        let file = version.and_then(|it| Some((&it.source.ctx, find_file(&it.source.ctx, it.module, it.function)?)));
        let get_field = |field| file.and_then(|(ctx, file)| get_string(ctx, file, field));
        let file_name = get_field("filename").map(|path| String::from_utf8_lossy(strip_directories(path)).into_owned());
        let embedded = get_field("source").filter(|text| !text.is_empty() && query.source.is_none()).map(|text| {
            Rc::new(SourceFile {
                text: String::from_utf8_lossy(text).into_owned(),
                name: file_name.clone(),
                ..SourceFile::default()
            })
        });
        SourceView {
            is_ir_edited: is_ir_edited && !self.text.string.trim().is_empty(),
            is_outdated,
            file_name,
            embedded,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_minimal_edit_gives_the_new_text(old in "[aéè€]{0,6}", new in "[aéè€]{0,6}") {
            let edit = super::create_minimal_edit(&old, &new);
            prop_assert_eq!(phiddle_text::apply_edits(old.as_bytes(), &[edit]), new.into_bytes());
        }
    }
}
