//! Several whole modules as the input, in the format of [`format_module_log`](crate::format_module_log).

use phiddle_ide::fingerprint_functions;
use phiddle_ir::{GlobalId, Module};
use phiddle_protocol::{Function, Pass, Query, StepState};
use phiddle_text::{Printer, Source};
use phiddle_verify::{Document, Verified};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::PassHistory;
use crate::input::{DriverError, Input};
use crate::log_sequence::LogSequence;
use crate::module_log::split_module_log;

/// One of the modules.
struct NamedModule {
    name: String,
    /// The module, or a message about its first syntax error.
    module: Result<Module, String>,
    /// The same, if it is valid.
    verified: Option<Verified>,
    /// The fingerprint of each function, by its name.
    fingerprints: FxHashMap<String, u64>,
}

/// Modules that are compared in order. All are parsed at once, into one context.
pub struct ModuleLogInput {
    modules: Vec<NamedModule>,
    functions: Vec<(GlobalId, Function)>,
    /// The index of the selected function.
    selected: Option<usize>,
    sequence: LogSequence,
    generation: u32,
}

impl ModuleLogInput {
    /// The modules in `text`, if it has the format.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let ranges = split_module_log(text)?;
        let mut source = Source::new(Vec::new());
        let parse = |(name, range): (String, std::ops::Range<usize>)| {
            let text = &text[range];
            let module = source.parse_version(text).map_err(|error| {
                let line = memchr::memchr_iter(b'\n', &text[..text.len().min(error.span.start as usize)]).count() + 1;
                format!("`{name}` is not a valid module: line {line}: {}.", error.message)
            });
            let printed = module.as_ref().map(|module| Printer::new(&source.ctx, module).module_text());
            let fingerprints = fingerprint_functions(printed.unwrap_or_default().as_bytes()).into_iter().collect();
            let empty = Document::new("").verified();
            let verified = module.clone().ok().and_then(|module| empty?.check_module(&source.ctx, module).ok());
            NamedModule { name, module, verified, fingerprints }
        };
        let modules: Vec<_> = ranges.into_iter().map(parse).collect();
        let (mut functions, mut seen) = (Vec::new(), FxHashSet::default());
        let bodies = modules.iter().flat_map(|it| &it.module).flat_map(Module::bodies);
        for (id, body) in bodies.filter(|it| seen.insert(it.0)) {
            let name = source.ctx.symbols.plain(source.ctx.global_names[id]).into_owned();
            let changed = (1..modules.len()).any(|step| has_changed(&modules, step, &name) == Some(true));
            let instruction_count = Some(body.inst_ids().count() as u32);
            functions.push((id, Function { name, demangled: None, changed, broken: false, instruction_count }));
        }
        Some(Self { modules, functions, selected: None, sequence: LogSequence::new(source), generation: 0 })
    }
}

/// Whether `function` differs between the module at `step` and the one before, if both could be parsed.
fn has_changed(modules: &[NamedModule], step: usize, function: &str) -> Option<bool> {
    let [before, after] = [&modules[step.checked_sub(1)?], &modules[step]];
    (before.module.is_ok() && after.module.is_ok())
        .then(|| before.fingerprints.get(function) != after.fingerprints.get(function))
}

impl Input for ModuleLogInput {
    /// Without a name that a module has, this selects the first function that changes, or else the first.
    fn update(&mut self, query: &Query, _caret: Option<u32>) {
        self.load_function(query.function.as_deref().unwrap_or_default());
        self.sequence.update(query);
    }

    fn get_history(&self, query: &Query) -> PassHistory<'_> {
        let mut history = self.sequence.get_history(query);
        let syntax_error = self.modules.iter().find_map(|it| it.module.as_ref().err().cloned());
        let has_no_function = self.functions.is_empty().then(|| "No module defines a function.".to_owned());
        history.note = syntax_error.or(has_no_function).or(history.note);
        history
    }

    fn list_functions(&mut self, _query: &Query) -> Vec<Function> {
        self.functions.iter().map(|it| it.1.clone()).collect()
    }

    fn build_module(&mut self, _: &[Pass], step: usize, function: Option<GlobalId>) -> Result<Verified, DriverError> {
        self.sequence.build_module(step, function)
    }

    fn get_parsed_module(&self, step: usize) -> Option<(&Source, &Module)> {
        self.sequence.get_parsed_module(step).filter(|_| self.modules[step].module.is_ok())
    }

    fn load_function(&mut self, name: &str) {
        let index = (self.functions.iter().position(|it| it.1.name == name))
            .or_else(|| self.functions.iter().position(|it| it.1.changed))
            .unwrap_or(0);
        let Some((id, function)) = self.functions.get(index).filter(|_| self.selected != Some(index)) else { return };
        (self.selected, self.generation) = (Some(index), self.generation + 1);
        let (ctx, sequence) = self.sequence.restart(*id);
        for (index, NamedModule { name, module, verified, .. }) in self.modules.iter().enumerate() {
            let step = sequence.push_matched(ctx, name, module.clone().unwrap_or_default());
            step.verified_base = verified.clone();
            let status = &mut step.status;
            match (module, has_changed(&self.modules, index, &function.name)) {
                (Err(message), _) => {
                    (status.state, status.note) = (StepState::Failed, "invalid".to_owned());
                    step.error = Some(message.clone());
                }
                (_, None) => (status.state, status.note) = (StepState::Idle, String::new()),
                (_, Some(false)) => (status.state, status.note) = (StepState::Unchanged, String::new()),
                (_, Some(true)) if status.state == StepState::Unchanged => {
                    (status.state, status.note) = (StepState::Changed, "changed".to_owned());
                    step.note =
                        Some("The header differs, or attributes or metadata that the function uses.".to_owned());
                }
                (_, Some(true)) => {}
            }
        }
    }

    fn get_generation(&self) -> u32 {
        self.generation
    }
}
