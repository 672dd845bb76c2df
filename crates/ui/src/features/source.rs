//! The source column's state. `www/editor/source-column.ts`, which is loaded on demand, builds its elements.

use std::rc::Rc;

use js_sys::Promise;
use phiddle_protocol::llvm::Compilation;
use phiddle_protocol::{Change, Pass, Pick, Playground, Problem, Range, Request, Response, Severity, SourceFile};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::documents::Target;
use super::llvm::{LOAD_FAILURE, LlvmAction};
use crate::codemirror::js;
use crate::embed;
use crate::message::{Action, Sender};
use crate::shell::{Cause, Event, Feature, Notice, Pane, Shell};

#[wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    #[wasm_bindgen(js_name = showSource)]
    fn show_source(model: JsValue, host: &JsValue) -> Promise;
}

pub enum SourceAction {
    /// The user changed the language, the text or the flags.
    Edited(SourceFile),
    SelectLine(u32),
    Compile,
    /// The response to the compilation that was started at this count of edits.
    Compiled(u32, Box<Response>),
    /// The IR editor holds source code in this language.
    MoveFromEditor(String),
    /// Show this file beside IR whose debug information names it.
    Attach(SourceFile),
}

impl Action for SourceAction {}

/// What the column calls; `SourceHost` in TypeScript describes each method.
#[wasm_bindgen]
pub struct SourceHost(Sender);

#[wasm_bindgen]
impl SourceHost {
    #[wasm_bindgen(js_name = reportEdit)]
    pub fn report_edit(&self, language: String, text: String, flags: String) {
        self.0.emit(SourceAction::Edited(SourceFile { language, text, flags, ..SourceFile::default() }));
    }

    #[wasm_bindgen(js_name = selectLine)]
    pub fn select_line(&self, line: u32) {
        self.0.emit(SourceAction::SelectLine(line));
    }

    pub fn compile(&self) {
        self.0.emit(SourceAction::Compile);
    }
}

/// `SourceModel` in TypeScript.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    file: Option<Rc<SourceFile>>,
    problems: Option<Vec<Problem>>,
    line: u32,
    is_read_only: bool,
    is_ir_edited: bool,
    is_compiling: bool,
}

#[derive(Default)]
pub struct SourceColumn {
    /// The file that the column has.
    shown_file: Option<Rc<SourceFile>>,
    /// The last model sent, without its file and its problems.
    shown_model: Model,
    unsent_problems: Option<Vec<Problem>>,
    host: Option<JsValue>,
    /// Counts the edits and the documents, so that the compilation of an earlier text is discarded.
    edit_count: u32,
    is_compiling: bool,
    /// Whether the last compilation gave no IR.
    has_errors: bool,
    /// The revision of the IR when the compilation was started.
    compiled_revision: u32,
    /// Whether the next view decides if a newly opened source file must be compiled.
    is_newly_opened: bool,
}

/// A new document with `text` in the source column, and LLVM's usual pipeline.
pub fn create_source_playground(language: &str, text: String) -> Playground {
    let source = SourceFile { language: language.to_owned(), text, ..SourceFile::default() };
    Playground { source: Some(Rc::new(source)), passes: vec![Pass::named("default<O2>")], ..Playground::default() }
}

impl Feature for SourceColumn {
    type Action = SourceAction;

    fn handle_action(&mut self, action: SourceAction, shell: &mut Shell) {
        match action {
            SourceAction::Edited(file) => {
                let Some(old) = shell.query.source.take() else { return };
                shell.query.source = Some(Rc::new(SourceFile { build: old.build.clone(), ..file }));
                self.shown_file.clone_from(&shell.query.source);
                shell.mark_modified();
                if shell.view.source.is_ir_edited {
                    (self.edit_count, self.is_compiling) = (self.edit_count + 1, false);
                } else {
                    self.compile(shell);
                }
            }
            SourceAction::SelectLine(line) => shell.select(Some(Pick::SourceLine(line))),
            SourceAction::Compile => self.compile(shell),
            SourceAction::Compiled(edit_count, _) if edit_count != self.edit_count => {}
            SourceAction::Compiled(_, response) => {
                self.is_compiling = false;
                self.has_errors = !matches!(&*response, Response::Compilation(it) if it.build.is_some());
                match *response {
                    Response::Compilation(compilation) => self.apply_compilation(*compilation, shell),
                    Response::Error(message) => self.unsent_problems = Some(vec![create_problem(message)]),
                    _ => {}
                }
            }
            SourceAction::MoveFromEditor(language) => {
                let playground = create_source_playground(&language, shell.editor.text());
                load_ir("", shell);
                if shell.query.source.is_some() {
                    return shell.send.emit(Target::new(playground, Cause::Creation));
                }
                (shell.query.source, shell.query.passes) = (playground.source, playground.passes);
                // As IR the text had errors, which brought up the graph before.
                (shell.screen.tab, shell.screen.prefers_graph_before) = (Pane::Source, false);
                shell.mark_modified();
                self.compile(shell);
            }
            SourceAction::Attach(file) => {
                shell.query.source = Some(Rc::new(file));
                shell.mark_modified();
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::SettingsLoaded(settings) => {
                shell.query.source.clone_from(&settings.playground.source);
                (self.edit_count, self.is_compiling, self.is_newly_opened) = (self.edit_count + 1, false, true);
                (self.shown_file, self.unsent_problems, self.has_errors) = (None, None, false);
            }
            Event::ViewUpdated { is_current: true, .. } => {
                let (state, source) = (&shell.view.source, shell.query.source.as_ref());
                if std::mem::take(&mut self.is_newly_opened) && source.is_some_and(|source| source.name.is_none()) {
                    let is_empty = shell.editor.take_snapshot().line_count() == 0;
                    if is_empty {
                        shell.screen.tab = Pane::Source;
                    }
                    if is_empty || state.is_outdated && !state.is_ir_edited {
                        self.compile(shell);
                    }
                }
            }
            // The user is editing the IR, which the compilation would replace.
            Event::TextChanged if self.is_compiling && shell.revision != self.compiled_revision => {
                (self.edit_count, self.is_compiling) = (self.edit_count + 1, false);
            }
            Event::Sync => {
                shell.screen.has_source = shell.query.source.is_some() || shell.view.source.embedded.is_some()
            }
            Event::Rendered { .. } => self.update_column(shell),
            _ => {}
        }
    }
}

fn create_problem(message: String) -> Problem {
    let (code, help, related, fixes) = Default::default();
    Problem {
        severity: Severity::Error,
        code,
        message,
        help,
        range: Range::default(),
        line: 1,
        column: 1,
        related,
        fixes,
    }
}

/// Replaces the IR, and its undo history.
fn load_ir(text: &str, shell: &mut Shell) {
    shell.editor.load(&text.into(), &JsValue::UNDEFINED);
    let change = shell.read_text();
    shell.push_change(change);
}

impl SourceColumn {
    /// What the header says in place of the IR's verdict, which would pass for that of the source.
    pub fn describe_fault(&self, shell: &Shell) -> Option<&'static str> {
        match shell.view.source.is_ir_edited {
            false if self.has_errors => Some("Source has errors"),
            false if self.is_compiling && shell.view.summary.function.is_none() => Some("Not compiled"),
            _ => None,
        }
    }

    fn compile(&mut self, shell: &mut Shell) {
        let Some(source) = shell.query.source.clone() else { return };
        (self.edit_count, self.is_compiling) = (self.edit_count + 1, true);
        self.compiled_revision = shell.revision;
        shell.query.pick.take_if(|pick| !matches!(pick, Pick::SourceLine(_)));
        let edit_count = self.edit_count;
        let reply = shell.send.with(move |response| SourceAction::Compiled(edit_count, Box::new(response)));
        shell.send.emit(LlvmAction::Start(Box::new(Request::Compile(source)), reply));
    }

    fn apply_compilation(&mut self, Compilation { problems, edits, build }: Compilation, shell: &mut Shell) {
        self.unsent_problems = Some(problems);
        let Some(source) = shell.query.source.as_mut().filter(|_| build.is_some()) else { return };
        Rc::make_mut(source).build = build;
        self.shown_file = self.shown_file.as_ref().and(shell.query.source.clone());
        match edits.first() {
            None => shell.mark_view_modified(),
            // Compiling a link's or an example's source is no change by the user.
            Some(edit) if shell.editor.take_snapshot().line_count() == 0 => {
                load_ir(&edit.insert, shell);
                shell.mark_view_modified();
            }
            Some(_) => {
                // The core must get the text and its build together, so the editor's own report is skipped.
                shell.editor.apply(js(&edits));
                shell.applied_edit_count = shell.workspace.edit_count.get();
                shell.push_change(Change::Edit(edits));
                shell.mark_modified();
            }
        }
    }

    fn update_column(&mut self, shell: &Shell) {
        let Some(file) = shell.query.source.as_ref().or(shell.view.source.embedded.as_ref()) else { return };
        let state = Model {
            line: shell.view.selection.source_line.unwrap_or(0),
            is_read_only: embed::is_read_only(),
            is_ir_edited: shell.view.source.is_ir_edited,
            is_compiling: self.is_compiling,
            ..Model::default()
        };
        let file = (self.shown_file.replace(file.clone()).as_ref() != Some(file)).then(|| file.clone());
        let model = Model { file, problems: self.unsent_problems.take(), ..state };
        if model != self.shown_model {
            let host = self.host.get_or_insert_with(|| SourceHost(shell.send.clone()).into());
            let (promise, send) = (show_source(js(&model), host), shell.send.clone());
            spawn_local(async move {
                _ = JsFuture::from(promise).await.inspect_err(|_| send.emit(Notice::error(LOAD_FAILURE)))
            });
        }
        self.shown_model = state;
    }
}
