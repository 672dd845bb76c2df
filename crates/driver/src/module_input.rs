//! A module as the input, with Phiddle's passes as the back end.

use std::borrow::Cow;
use std::rc::Rc;

use phiddle_ir::{Body, GlobalId, Module, Span};
use phiddle_passes::{Registry, Round};
use phiddle_protocol::{Abi, Function, Pass, Query, Remark, Step, StepRange, StepState};
use phiddle_text::{Diagnostic, Reread, Source};
use phiddle_verify::{Document, Verified};
use rustc_hash::FxHashSet;

use crate::history::{PassHistory, clamp_step_range};
use crate::input::{DriverError, Input};
use crate::key::inst_key;
use crate::pair::{find_definition, find_first_pair, find_pair};
use crate::pipeline_run::{FunctionRun, ModulePassPrefix, get_step_status};
use crate::renumbering::Renumbering;
use crate::version::FunctionVersion;

/// The optional analyses of a [`ModuleInput`].
pub struct Annotators {
    pub list_abi_errors: fn(Abi, &Source) -> Vec<Diagnostic>,
    /// Runs after the passes, at each update.
    pub annotate_steps: fn(&mut ModuleInput, &Query),
}

/// `@tgt` with the handles of the step before it, so that the two can be compared like any other steps.
pub struct TargetStep {
    /// The step before, and `@tgt` as it was read.
    pub cache_key: [Rc<Body>; 2],
    pub function: GlobalId,
    pub body: Rc<Body>,
    /// The rounds of `sccp`, once that overlay was requested.
    pub constants: Option<Vec<Round>>,
}

/// A module, which may be invalid.
pub struct ModuleInput {
    registry: &'static Registry,
    pub(crate) document: Document,
    annotators: Option<&'static Annotators>,
    /// The diagnostics of the current text, with the ABI that they are for.
    diagnostics: Option<(Option<Abi>, Vec<Diagnostic>)>,
    /// The selected function.
    pub(crate) function: Option<GlobalId>,
    /// `@src` and `@tgt`, if the selected function is one of them.
    pub(crate) pair: Option<[GlobalId; 2]>,
    /// The steps of the selected function, if the module is valid.
    pub(crate) run: Option<FunctionRun>,
    /// The step after those, in a pair.
    pub(crate) target: Option<TargetStep>,
    /// The module-wide part of the last pipeline, on the current text.
    prefix: Option<Rc<ModulePassPrefix>>,
    /// A copy of the module after a prefix, for runs to work in. A new one for each function would copy every global.
    scratch: Option<(Rc<ModulePassPrefix>, Verified)>,
}

impl ModuleInput {
    pub(crate) fn new(
        document: Document,
        registry: &'static Registry,
        annotators: Option<&'static Annotators>,
    ) -> Self {
        let (diagnostics, function, pair, run, target, prefix, scratch) = Default::default();
        Self { registry, document, annotators, diagnostics, function, pair, run, target, prefix, scratch }
    }

    /// The text, its module and its diagnostics.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The context, for analyses that add to it.
    pub fn get_context_mut(&mut self) -> &mut phiddle_ir::Context {
        self.document.ctx_mut()
    }

    fn get_name(&self, function: GlobalId) -> Cow<'_, str> {
        let ctx = self.document.ctx();
        ctx.symbols.plain(ctx.global_names[function])
    }

    /// The function definitions, in order, with their names.
    pub fn list_definitions(&self) -> Vec<(GlobalId, String)> {
        self.document.module().bodies().map(|(function, _)| (function, self.get_name(function).into_owned())).collect()
    }

    /// The function of each error, counting the violations of `abi`.
    fn find_invalid_functions(&mut self, abi: Option<Abi>) -> impl Iterator<Item = GlobalId> {
        let cached = self.diagnostics.take().filter(|cached| cached.0 == abi).unwrap_or_else(|| {
            let mut diagnostics = self.document.diagnostics().to_vec();
            if let Some((abi, annotators)) = abi.zip(self.annotators).filter(|_| self.document.is_valid()) {
                diagnostics.append(&mut (annotators.list_abi_errors)(abi, self.document.source()));
            }
            (abi, diagnostics)
        });
        self.diagnostics.insert(cached).1.iter().filter(|it| it.is_error()).filter_map(|error| error.site.function)
    }

    /// Selects `function`, and runs `passes` on it unless the module is invalid.
    pub(crate) fn select(&mut self, function: Option<GlobalId>, passes: &[Pass]) {
        self.function = function;
        self.run = function.and_then(|function| self.run_function(function, passes));
    }

    fn run_function(&mut self, function: GlobalId, passes: &[Pass]) -> Option<FunctionRun> {
        let input = self.document.module().body(function).filter(|_| self.document.is_valid())?.clone();
        if let Some(run) = self.run.take().filter(|run| run.passes == passes && Rc::ptr_eq(&run.bodies[0], &input)) {
            return Some(run);
        }
        let (prefix, output) = self.run_prefix(passes)?;
        self.scratch.take_if(|scratch| !Rc::ptr_eq(&scratch.0, &prefix));
        let module = &mut self.scratch.get_or_insert((prefix.clone(), output)).1;
        let body = module.body(function)?;
        let run = FunctionRun::new(self.document.ctx_mut(), prefix, module, function, passes);
        module.replace(body);
        run
    }

    /// The part of a pipeline that must run on the whole module, and the module after it.
    fn run_prefix(&mut self, passes: &[Pass]) -> Option<(Rc<ModulePassPrefix>, Verified)> {
        let prefix = match self.prefix.take().filter(|prefix| prefix.is_prefix_of(passes)) {
            Some(prefix) => prefix,
            None => {
                let input = self.document.verified()?;
                Rc::new(ModulePassPrefix::new(self.registry, self.document.ctx_mut(), input, passes))
            }
        };
        let module = prefix.get_output().cloned().or_else(|| self.document.verified())?;
        Some((self.prefix.insert(prefix).clone(), module))
    }

    /// The selected function at `step`. Step 0 is the input, which may be invalid.
    pub(crate) fn get_version(&self, step: usize) -> Option<FunctionVersion<'_>> {
        let (source, function, run) = (self.document.source(), self.function?, self.run.as_ref());
        let body = if step == 0 { source.module().body(function)? } else { run?.bodies.get(step)? };
        let constants = run.and_then(|run| run.constants.iter().find(|it| Rc::ptr_eq(&it.0, body))).map(|it| &it.1[..]);
        let module = run.and_then(|run| run.get_module(step)).unwrap_or(source.module());
        Some(FunctionVersion { source, module, function, body, is_verified: run.is_some(), constants })
    }

    pub(crate) fn get_step_range(&self, query: &Query) -> StepRange {
        clamp_step_range(query.stage, query.passes.len() + 1 + usize::from(self.pair.is_some()))
    }

    fn list_steps(&self, passes: &[Pass]) -> Vec<Step> {
        let mut steps = vec![Step::new("input", StepState::Idle, String::new())];
        steps.extend(passes.iter().enumerate().map(|(index, pass)| get_step_status(pass, index, self.run.as_ref())));
        if let Some([source, target]) = self.pair {
            let state = if self.target.is_some() { StepState::Changed } else { StepState::Idle };
            steps[0].name = format!("@{}", self.get_name(source));
            steps.push(Step::new(&format!("@{}", self.get_name(target)), state, String::new()));
        }
        steps
    }
}

impl Input for ModuleInput {
    /// Without a caret in a function or a name, this selects the first function with an error, or else the first pair, or
    /// else the first function.
    fn update(&mut self, query: &Query, caret: Option<u32>) {
        let first_invalid = self.find_invalid_functions(query.abi).next();
        let (ctx, module) = (self.document.ctx(), self.document.module());
        let function = (caret.and_then(|caret| self.document.source().function_at(caret)))
            .or_else(|| find_definition(ctx, module, query.function.as_ref()?))
            .or(first_invalid)
            .or_else(|| Some(find_first_pair(ctx, module)?[0]))
            .or_else(|| Some(module.bodies().next()?.0));
        self.pair = function.and_then(|function| find_pair(ctx, module, &self.get_name(function)));
        // While there are errors, the graph on the left shows the one of the two that is being edited.
        self.select(self.pair.filter(|_| self.document.is_valid()).map(|pair| pair[0]).or(function), &query.passes);
        if let Some(annotators) = self.annotators {
            (annotators.annotate_steps)(self, query);
        }
    }

    fn get_history(&self, query: &Query) -> PassHistory<'_> {
        let (run, input, range) = (self.run.as_ref(), self.get_version(0), self.get_step_range(query));
        let mut history = PassHistory {
            is_pair: self.pair.is_some(),
            function: self.function.map(|function| self.get_name(function).into_owned()),
            steps: self.list_steps(&query.passes),
            range,
            sides: [input; 2],
            bodies: run
                .iter()
                .flat_map(|run| &run.bodies)
                .chain(self.target.iter().map(|it| &it.body))
                .map(|body| Some(&**body))
                .collect(),
            input,
            violations: run.map_or(&[], |run| &run.violations.1),
            diagnostics: self.diagnostics.as_ref().map_or(&[], |cached| &cached.1),
            skipped: run.is_some_and(|run| run.results.iter().any(|result| result.is_skipped)),
            ..PassHistory::default()
        };
        let (before, after) = (range.before as usize, range.after as usize);
        match run {
            Some(run) if after < run.bodies.len() || self.target.is_some() => {
                history.target = self.target.as_ref().filter(|_| after == run.bodies.len()).and_then(|target| {
                    let (function, body, constants) = (target.function, &target.body, target.constants.as_deref());
                    Some(FunctionVersion { function, body, constants, ..input? })
                });
                history.sides = [before, after].map(|step| self.get_version(step).or(history.target));
                for (step, result) in (1..).zip(&run.results).take(after).skip(before) {
                    let versions = (self.get_version(step as usize - 1))
                        .zip(self.get_version(after.min(run.bodies.len() - 1)))
                        .filter(|_| result.remarks.iter().any(|remark| Renumbering::is_needed_for(&remark.message)));
                    let renumbering = versions.map(|(old, new)| Renumbering::new(old, new)).unwrap_or_default();
                    history.remarks.extend(result.remarks.iter().map(|remark| Remark {
                        step,
                        changed: remark.changed,
                        message: renumbering.annotate_message(&remark.message),
                        key: remark.inst.map(inst_key),
                    }));
                }
                history.remarks.sort_by_cached_key(|remark| u32::from(!remark.changed));
            }
            Some(run) => {
                history.halted = run.failure.as_ref().map(|error| format!("Step {} failed: {error}.", run.bodies.len()))
            }
            None if after > 0 && !self.document.is_valid() => {
                history.halted = Some(match history.is_pair {
                    true => "The two are compared once the errors are fixed.".to_owned(),
                    false => DriverError::InvalidInput.to_string(),
                });
            }
            None if self.function.is_none() => history.note = Some("The text defines no function.".to_owned()),
            None => {}
        }
        history
    }

    fn list_functions(&mut self, query: &Query) -> Vec<Function> {
        let invalid: FxHashSet<_> = self.find_invalid_functions(query.abi).collect();
        let (mut prefix, mut functions) = (self.run_prefix(&query.passes), Vec::new());
        for (function, name) in self.list_definitions() {
            let run = prefix.as_mut().and_then(|(prefix, module)| {
                FunctionRun::new(self.document.ctx_mut(), prefix.clone(), module, function, &query.passes)
            });
            let changed = run.is_some_and(|run| run.bodies.iter().any(|body| !Rc::ptr_eq(body, &run.bodies[0])));
            let instruction_count = self.document.module().body(function).map(|body| body.inst_ids().count() as u32);
            functions.push(Function {
                name,
                demangled: None,
                changed,
                broken: invalid.contains(&function),
                instruction_count,
            });
        }
        functions
    }

    fn build_module(
        &mut self,
        passes: &[Pass],
        step: usize,
        function: Option<GlobalId>,
    ) -> Result<Verified, DriverError> {
        let passes = passes.get(..step).ok_or(DriverError::NoSuchStep)?;
        let (prefix, mut module) = self.run_prefix(passes).ok_or(DriverError::InvalidInput)?;
        prefix.failure.clone().map_or(Ok(()), Err)?;
        let functions = match function {
            Some(function) => vec![function],
            None => module.module().bodies().map(|(function, _)| function).collect(),
        };
        for function in functions {
            let run = FunctionRun::new(self.document.ctx_mut(), prefix.clone(), &mut module, function, passes);
            run.ok_or(DriverError::FunctionRemoved)?.failure.map_or(Ok(()), Err)?;
        }
        Ok(module)
    }

    fn get_parsed_module(&self, step: usize) -> Option<(&Source, &Module)> {
        (step == 0).then(|| (self.document.source(), self.document.module()))
    }

    fn get_document(&self) -> Option<&Document> {
        Some(&self.document)
    }

    fn edit(&mut self, span: Span, insert: &[u8]) -> Option<Reread> {
        (self.diagnostics, self.prefix, self.scratch) = (None, None, None);
        self.run.take_if(|run| run.is_module_wide());
        Some(self.document.edit(span, insert))
    }
}
