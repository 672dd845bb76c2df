//! Answers every request of the page.

mod branch_weight_edit;
mod bug_report;
mod editor;
mod export;
mod lesson;
mod loops;
mod qr_code;
mod reduce;
mod run;
mod share;
mod source;
mod threads;

use std::rc::Rc;

use phiddle_driver::{Driver, Violations, parse_passes};
use phiddle_llvm::{OutputCache, ToolError, disassemble};
use phiddle_protocol::{Explanation, Key, Pick, Query, Request, RequestEnvelope, Response, Side};
use phiddle_render::{AnalysisOverlay, demangle};
use phiddle_text::{Code, Edit};

use self::branch_weight_edit::create_branch_weight_edit;
use crate::link;
use crate::viewer::Viewer;
use crate::viewer::cache::ViewTools;

static VIEW_TOOLS: ViewTools = ViewTools {
    create_overlay: |version, overlay| Rc::new(AnalysisOverlay::for_page(version, overlay)),
    describe_violations: Violations::describe_line,
    demangle,
};

/// One page's state in the core: a [`Viewer`], and the tools of the page's tabs.
pub struct Session {
    viewer: Viewer,
    runner: run::Runner,
    loops: loops::Loops,
    threads: threads::Threads,
    /// The outputs of LLVM, which the page runs.
    llvm: Rc<OutputCache>,
    /// The generation of the input that the tools have worked on.
    generation: u32,
    /// Returns the time in seconds since any fixed moment.
    clock: fn() -> f64,
}

fn create_error(message: impl ToString) -> Response {
    Response::Error(message.to_string())
}

impl Session {
    /// A session on the empty text, whose inputs `driver` reads.
    pub fn new(driver: Driver) -> Self {
        let (runner, loops, threads) = Default::default();
        let llvm = Rc::<OutputCache>::default();
        let viewer = Viewer::new(driver.with_toolchain(llvm.clone()), Some(&VIEW_TOOLS));
        Self { viewer, llvm, runner, loops, threads, generation: 0, clock: || 0.0 }
    }

    /// The same session with a `clock` in seconds. Without one, no request has a timeout.
    pub fn with_clock(self, clock: fn() -> f64) -> Self {
        Self { clock, ..self }
    }

    /// Applies the changes in `envelope`, and answers its request.
    pub fn handle(&mut self, mut envelope: RequestEnvelope) -> Response {
        let is_typing = !envelope.changes.is_empty();
        if self.viewer.apply_changes(&mut envelope) {
            self.invalidate_tools();
        }
        self.respond(envelope.request, is_typing).unwrap_or(Response::Empty)
    }

    fn invalidate_tools(&mut self) {
        self.runner.reset();
        self.threads.invalidate();
    }

    fn respond(&mut self, request: Request, is_typing: bool) -> Option<Response> {
        let viewer = &mut self.viewer;
        let (text, offsets) = (&viewer.text.string, &viewer.text.offsets);
        let convert_edits = |edits: Vec<Edit>| Response::Edits(viewer.text.edits(&edits));
        Some(match request {
            Request::View(query) => self.update_view(query, is_typing),
            Request::Locate(function) => Response::Location(viewer.locate_function(&function)?),
            Request::OpenLink(fragment) => link::open(&fragment),
            Request::Functions => {
                let mut functions = viewer.input.list_functions(&viewer.query);
                functions.iter_mut().for_each(|function| function.demangled = demangle(&function.name));
                Response::Functions(functions)
            }
            Request::Hover(offset) => Response::Hover(viewer.get_hover(offset)?),
            Request::Complete(offset) => Response::Completions(viewer.list_completions(offset)?),
            Request::Definition(offset) => {
                Response::Location(offsets.range(viewer.get_editor()?.definition(offsets.byte(offset))?))
            }
            Request::Rename(offset, name) => {
                viewer.get_editor()?.rename(offsets.byte(offset), &name).map_or_else(create_error, convert_edits)
            }
            Request::Explain(code) => Response::Explanation(explain_code(Code::from_name(code.as_bytes())?)),
            Request::Repair => match viewer.guess_source_language() {
                Some(language) => Response::SourceLanguage(language.to_owned()),
                None => Response::Repair(viewer.repair_fragment().unwrap_or_default()),
            },
            Request::Compile(source) => {
                let result = viewer.compile_source(&source, &*self.llvm);
                self.convert_tool_result(result.map(|compilation| Response::Compilation(Box::new(compilation))))?
            }
            Request::Disassemble(bitcode) => {
                self.convert_tool_result(disassemble(&bitcode, &*self.llvm).map(Response::Text))?
            }
            Request::CompareModules(modules) => {
                let steps: Vec<_> = modules.iter().map(|(name, text)| (&**name, text.as_bytes())).collect();
                Response::Text(String::from_utf8_lossy(&phiddle_driver::format_module_log(&steps)).into_owned())
            }
            Request::StoreOutput(key, output) => {
                self.llvm.store_output(key, output);
                Response::Empty
            }
            Request::WriteBugReport(site, verdict) => {
                viewer.write_bug_report(&site, verdict.as_deref()).map_or_else(create_error, Response::Text)
            }
            Request::Profile => self
                .runner
                .create_profile_edits(viewer.get_document()?.source())
                .map_or_else(create_error, convert_edits),
            Request::SetLikelyEdge(from, to) => set_likely_edge(viewer, from, to)?,
            Request::RemoveOptnone => convert_edits(phiddle_passes::remove_optnone(text.as_bytes())),
            Request::MakePair => {
                let (document, function) = (viewer.get_document()?, viewer.view.as_ref()?.summary.function.as_ref()?);
                editor::create_pair_edits(document, function, &viewer.cache.source(Side::After))
                    .map_or_else(create_error, convert_edits)
            }
            Request::Reduce => reduce::create_reduction_edits(viewer, &self.runner, self.clock)
                .map_or_else(create_error, convert_edits),
            Request::ParsePasses(text) => parse_passes(&text).map_or_else(create_error, Response::Passes),
            Request::ReadLesson(markdown) => lesson::read_lesson(&markdown),
            Request::Grade(state, passes) => lesson::grade_answer(&state, text, &passes, viewer.llvm, &self.llvm),
            Request::WriteExercise(notes, goals) => lesson::write_exercise(&notes, &goals, text, &viewer.query),
            Request::AppendStep(notes, goals) => lesson::append_step(&notes, &goals, text, &viewer.query),
            Request::Export(export) => viewer.export_file(export).map_or_else(create_error, Response::Text),
            Request::DrawQrCode(url) => qr_code::draw_qr_code(&url).map_or_else(create_error, Response::Text),
            Request::ShareSteps => viewer.encode_steps_link().map_or_else(create_error, Response::Text),
            Request::Share { is_cut } => viewer.encode_link(is_cut).map_or_else(create_error, Response::Text),
        })
    }

    fn convert_tool_result(&self, result: Result<Response, ToolError>) -> Option<Response> {
        match result {
            Err(ToolError::Pending) => self.llvm.take_pending().map(Response::NeedsLlvm),
            result => Some(result.unwrap_or_else(create_error)),
        }
    }

    /// Builds the view, and lets the run and the search of interleavings each do a slice of their work.
    fn update_view(&mut self, query: Query, is_typing: bool) -> Response {
        self.llvm.take_pending();
        let mut view = self.viewer.build_view_with_source(&query);
        view.pending_invocation = Rc::new(self.llvm.take_pending());
        // The list of steps would otherwise collapse at each keystroke.
        if let Some(last) = self.viewer.view.as_ref().filter(|_| view.pending_invocation.is_some())
            && self.viewer.query.passes.iter().map(|pass| &pass.name).eq(query.passes.iter().map(|pass| &pass.name))
            && !last.summary.log
        {
            view.steps = last.steps.clone();
            Rc::make_mut(&mut view.summary).stage = last.summary.stage;
        }
        let generation = self.viewer.input.get_generation();
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.invalidate_tools();
        }
        let (input, offsets) = (&mut *self.viewer.input, &self.viewer.text.offsets);
        self.loops.update(input, &query, view.selection.key);
        (view.nests, view.focus) = (self.loops.nests.clone(), self.loops.focus.clone());
        view.run = Rc::new(self.runner.advance(input, offsets, &query, &view));
        self.threads.advance(input, offsets, &query, !is_typing, &mut view);
        // A keystroke does not wait for a search of the whole text.
        if let Some(Pick::Caret(caret)) = query.pick.filter(|_| !is_typing) {
            self.viewer.highlight_global(caret, &mut view);
        }
        self.viewer.publish_view(query, view)
    }
}

fn set_likely_edge(viewer: &Viewer, from: Key, to: Option<Key>) -> Option<Response> {
    let (document, summary) = (viewer.get_document()?, &viewer.view.as_ref()?.summary);
    if !document.is_valid() {
        return Some(create_error("Cannot set branch weights until the errors are fixed."));
    }
    let (source, comparison) = (document.source(), viewer.cache.get_comparison());
    let function = source.module().find(&source.ctx, summary.function.as_ref()?);
    let edit = function.and_then(|function| create_branch_weight_edit(source, function, from, to, comparison));
    Some(match edit {
        Some(edit) => Response::Edits(viewer.text.edits(&[edit])),
        None => {
            create_error("Cannot set branch weights: the edge is not from a conditional `br` or `switch` in the input.")
        }
    })
}

fn explain_code(code: Code) -> Explanation {
    let phiddle_verify::Explanation { title, text, wrong, right, .. } = phiddle_verify::explain(code);
    Explanation { code: code.name().to_owned(), title, text, wrong, right }
}
