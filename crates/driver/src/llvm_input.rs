//! A module as the input, with the passes of both Phiddle and LLVM as the back end, and the positions of a source file.

use std::rc::Rc;

use phiddle_ide::{is_same, remap_ids};
use phiddle_ir::{Body, GlobalId, Module, Span};
use phiddle_llvm::{LineTable, ToolError, Toolchain};
use phiddle_protocol::{Function, Overlay, Pass, Query, SourceBuild, Step, StepState, hash_text};
use phiddle_text::{Reread, Source};
use phiddle_verify::{Document, Verified};

use crate::abi::Violations;
use crate::history::{PassHistory, clamp_step_range};
use crate::input::{DriverError, Input};
use crate::mixed_pipeline::locate_module;
use crate::mixed_run::MixedRun;
use crate::module_input::ModuleInput;
use crate::pair::find_definition;
use crate::pipeline::{get_llvm_entry, has_llvm_pass};
use crate::version::FunctionVersion;

/// A [`ModuleInput`], which handles every pipeline that has no pass of LLVM.
pub struct LlvmInput {
    base: ModuleInput,
    toolchain: Rc<dyn Toolchain>,
    /// The build of the last query, with its positions if the text is still its IR.
    source_lines: Option<(SourceBuild, Option<Rc<LineTable>>)>,
    /// The steps of the selected function, if the pipeline has a pass of LLVM and the module is valid.
    run: Option<MixedRun>,
    violations: Vec<Violations>,
    generation: u32,
}

/// `query` with nothing to run.
fn remove_passes(query: &Query) -> Query {
    Query { passes: Vec::new(), stage: None, ..query.clone() }
}

impl LlvmInput {
    pub fn new(base: ModuleInput, toolchain: Rc<dyn Toolchain>) -> Self {
        Self { base, toolchain, source_lines: None, run: None, violations: Vec::new(), generation: 0 }
    }

    fn get_source_lines(&self) -> Option<&Rc<LineTable>> {
        self.source_lines.as_ref()?.1.as_ref()
    }

    fn update_source_lines(&mut self, build: Option<&SourceBuild>) {
        if self.source_lines.as_ref().map(|cached| &cached.0) != build {
            let document = &self.base.document;
            let parse_lines = |build: &SourceBuild| {
                let is_current = str::from_utf8(document.text()).is_ok_and(|text| hash_text(text) == build.ir_hash);
                (is_current && !build.positions.is_empty())
                    .then(|| LineTable::parse(&build.positions, document.module()))
            };
            (self.source_lines, self.run) = (build.map(|build| (build.clone(), parse_lines(build).map(Rc::new))), None);
        }
    }

    /// Runs `passes` on the selected function, unless that is cached. A run that waits for the engine is not.
    fn update_run(&mut self, passes: &[Pass]) -> Option<&MixedRun> {
        let function = self.base.function.filter(|_| self.base.document.is_valid());
        self.run.take_if(|run| {
            let is_pending = matches!(run.failure, Some((_, DriverError::Tool(ToolError::Pending))));
            is_pending || run.passes != passes || Some(run.sequence.function) != function
        });
        if self.run.is_none() {
            let (function, input) = (function?, locate_module(&self.base.document, self.get_source_lines().cloned()));
            self.run = Some(MixedRun::new(self.base.document.source_mut(), input, function, passes, &*self.toolchain));
            self.generation += 1;
        }
        self.run.as_ref()
    }
}

impl Input for LlvmInput {
    fn update(&mut self, query: &Query, caret: Option<u32>) {
        self.update_source_lines(query.source.as_ref().and_then(|source| source.build.as_ref()));
        if !has_llvm_pass(&query.passes) {
            self.generation += u32::from(self.run.take().is_some());
            return self.base.update(query, caret);
        }
        self.base.update(&remove_passes(query), caret);
        self.update_run(&query.passes);
        let Some(MixedRun { sequence, .. }) = &self.run else { return };
        if query.overlay == Some(Overlay::Sccp) {
            let range = clamp_step_range(query.stage, sequence.steps.len());
            for step in [0, range.before, range.after] {
                sequence.propagate_constants(self.base.document.ctx_mut(), step as usize);
            }
        }
        self.violations = query.abi.map_or_else(Vec::new, |abi| {
            let versions =
                (0..sequence.steps.len()).map_while(|step| sequence.get_version(self.base.document.source(), step));
            Violations::of_steps(abi, &Vec::<FunctionVersion<'_>>::from_iter(versions))
        });
    }

    fn get_history(&self, query: &Query) -> PassHistory<'_> {
        let mark_llvm_steps = |steps: &mut [Step]| {
            for step in steps {
                step.is_llvm =
                    step.pass_index.is_some_and(|index| get_llvm_entry(&query.passes[index as usize]).is_some());
            }
        };
        if !has_llvm_pass(&query.passes) {
            let mut history = self.base.get_history(query);
            mark_llvm_steps(&mut history.steps);
            return history;
        }
        let base = self.base.get_history(&remove_passes(query));
        let mut history = match &self.run {
            Some(run) => PassHistory {
                input: base.input,
                diagnostics: base.diagnostics,
                violations: &self.violations,
                skipped: run.is_skipped,
                ..run
                    .sequence
                    .get_history(self.base.document.source(), clamp_step_range(query.stage, run.sequence.steps.len()))
            },
            None => PassHistory {
                halted: (!self.base.document.is_valid()).then(|| DriverError::InvalidInput.to_string()),
                steps: base.steps[..1].to_vec(),
                is_pair: false,
                target: None,
                range: Default::default(),
                sides: [base.input; 2],
                ..base
            },
        };
        if self.base.pair.is_some() && history.note.is_none() {
            history.note = Some("`@tgt` is not compared while the pipeline has passes of LLVM.".to_owned());
        }
        let failure = self.run.as_ref().and_then(|run| run.failure.as_ref());
        let first_unreached = if self.run.is_some() { failure.map_or(query.passes.len(), |it| it.0) } else { 0 };
        let reached_count = history.steps.len();
        for (index, pass) in query.passes.iter().enumerate().skip(first_unreached) {
            let (state, note) = match failure.filter(|it| it.0 == index).map(|it| &it.1) {
                Some(DriverError::Tool(ToolError::Pending)) | None => (StepState::Idle, ""),
                Some(_) => (StepState::Failed, "failed"),
            };
            let step = Step::new(&pass.spelling(), state, note.to_owned());
            history.steps.push(Step { pass_index: Some(index as u32), ..step });
        }
        let range = clamp_step_range(query.stage, history.steps.len());
        if range.after as usize >= reached_count {
            (history.range, history.sides, history.note) = (range, [history.input; 2], None);
            history.remarks.clear();
            history.halted = failure.map_or(history.halted, |(index, error)| match error {
                DriverError::Tool(ToolError::Pending) => Some(error.to_string()),
                _ => Some(format!(
                    "`{}` failed: {}.",
                    query.passes[*index].spelling(),
                    error.to_string().trim_end_matches('.')
                )),
            });
        }
        mark_llvm_steps(&mut history.steps);
        history
    }

    fn list_functions(&mut self, query: &Query) -> Vec<Function> {
        if !has_llvm_pass(&query.passes) {
            return self.base.list_functions(query);
        }
        let mut functions = self.base.list_functions(&remove_passes(query));
        if let Some(output) = self.run.as_ref().and_then(|run| run.sequence.steps.last()) {
            for (function, (id, input)) in functions.iter_mut().zip(self.base.document.module().bodies()) {
                let is_unchanged = |body: &Rc<Body>| is_same(input, &remap_ids(input, input, Body::clone(body)));
                function.changed = !output.get_module().body(id).is_some_and(is_unchanged);
            }
        }
        functions
    }

    /// `passes` may be cut short after the one that `step` belongs to.
    fn build_module(
        &mut self,
        passes: &[Pass],
        step: usize,
        function: Option<GlobalId>,
    ) -> Result<Verified, DriverError> {
        if !has_llvm_pass(passes) {
            return self.base.build_module(passes, step, function);
        }
        if !self.run.as_ref().is_some_and(|run| run.passes.starts_with(passes)) {
            self.update_run(passes);
        }
        let run = self.run.as_ref().ok_or(DriverError::InvalidInput)?;
        match run.failure.as_ref().filter(|_| step >= run.sequence.steps.len()) {
            Some((_, error)) => Err(error.clone()),
            None => run.sequence.verify_step(self.base.document.ctx(), step).cloned(),
        }
    }

    fn get_parsed_module(&self, step: usize) -> Option<(&Source, &Module)> {
        match self.run.as_ref().and_then(|run| run.sequence.steps.get(step)) {
            Some(step) => Some((self.base.document.source(), step.get_module())),
            None => self.base.get_parsed_module(step),
        }
    }

    fn get_line_table(&self, step: usize) -> Option<&LineTable> {
        let input_lines = self.get_source_lines()?;
        self.run.as_ref().and_then(|run| run.lines.get(step)).map_or(Some(input_lines), Option::as_deref)
    }

    fn get_document(&self) -> Option<&Document> {
        self.base.get_document()
    }

    fn edit(&mut self, span: Span, insert: &[u8]) -> Option<Reread> {
        (self.source_lines, self.run) = (None, None);
        self.base.edit(span, insert)
    }

    fn load_function(&mut self, name: &str) {
        let document = &self.base.document;
        self.base.function = find_definition(document.ctx(), document.module(), name).or(self.base.function);
        self.run.take_if(|run| Some(run.sequence.function) != self.base.function);
    }

    fn get_generation(&self) -> u32 {
        self.generation
    }
}
