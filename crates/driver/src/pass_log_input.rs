//! A log of LLVM's own passes as the input. Only the selected function is read, and a dump is verified on demand.

use phiddle_ide::{Coverage, History, Log, LogRemark, LogStep, RemarkKind};
use phiddle_ir::{Body, Context, DebugLocation, GlobalId, Linkage, Module};
use phiddle_protocol::{Function, Pass, Query, StepState};
use phiddle_text::Source;
use phiddle_verify::Verified;

use crate::history::PassHistory;
use crate::input::{DriverError, Input};
use crate::log_sequence::LogSequence;
use crate::module_sequence::ModuleSequence;

const OMISSIONS: &str = "This text is from a pass log, which omits !tbaa and all other metadata, attribute groups, and the\n\
    definitions of other globals. LLVM may optimise it differently. A log made with -print-module-scope keeps them.";

/// Whether `text` has the header of a dump, as every pass log does.
pub fn has_dump_header(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"*** IR Dump ").is_some()
}

/// A log, with the dumps of one of its functions.
pub struct PassLogInput {
    log: Log,
    /// The index of the selected function in the log's list.
    selected: Option<usize>,
    sequence: LogSequence,
    /// Whether no step of the function depends on what a dump omits.
    is_complete: bool,
    generation: u32,
}

impl PassLogInput {
    /// The log in `text`, if it is one.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let log = Log::parse(text)?;
        Some(Self {
            log,
            selected: None,
            sequence: LogSequence::new(Source::default()),
            is_complete: false,
            generation: 0,
        })
    }
}

/// Whether `module` has one global, whose callers are unknown.
fn is_self_contained(module: &Module) -> bool {
    module.globals().count() == 1
        && module.globals().all(|(_, global)| !matches!(global.linkage, Linkage::Internal | Linkage::Private))
}

fn push_step(ctx: &Context, sequence: &mut ModuleSequence, step: LogStep) {
    let LogStep { name, module, coverage, error, note, remarks } = step;
    let (index, is_repeated) = (sequence.steps.len(), module.is_none());
    _ = match module {
        Some(module) => Some(sequence.push_matched(ctx, &name, module)),
        None => sequence.push_unchanged(&name),
    };
    // A remark describes the input of its pass, so an instruction that the pass deletes can be found.
    let bodies = [index.saturating_sub(1), index].map(|step| sequence.get_body(step).cloned());
    let Some(step) = sequence.steps.get_mut(index) else { return };
    step.remarks
        .extend(remarks.iter().map(|remark| convert_remark(ctx, remark, bodies.iter().flatten().map(|it| &**it))));
    (step.error, step.note) = (error, note);
    let status = &mut step.status;
    match coverage {
        Coverage::Whole if step.error.is_some() && !is_repeated => {
            (status.state, status.note) = (StepState::Failed, "invalid".to_owned());
        }
        Coverage::Whole => {}
        Coverage::Partial if is_repeated => {}
        Coverage::Partial => (status.state, status.note) = (StepState::Changed, "incomplete".to_owned()),
        Coverage::Loop => (status.state, status.note) = (StepState::Idle, "one loop".to_owned()),
        Coverage::Nothing => (status.state, status.note) = (StepState::Idle, "not printed".to_owned()),
    }
}

/// `remark`, tied to an instruction of the first of `bodies` that has one at its position.
fn convert_remark<'a>(
    ctx: &Context,
    remark: &LogRemark,
    mut bodies: impl Iterator<Item = &'a Body>,
) -> phiddle_passes::Remark {
    let LogRemark { kind, file, position, message } = remark;
    let is_same_file = |name: &[u8]| name.ends_with(file.as_bytes()) || file.as_bytes().ends_with(name);
    let inst = bodies.find_map(|body| {
        remark.find_inst(body, |inst| {
            let location = DebugLocation::of_inst(ctx, body, inst)?;
            location.get_file_name(ctx).is_none_or(is_same_file).then(|| location.get_position(ctx))
        })
    });
    let message = match file.is_empty() {
        true => message.clone(),
        false => format!("{file}:{}:{}: {message}", position.line, position.column),
    };
    phiddle_passes::Remark { changed: *kind == RemarkKind::Passed, inst, message }
}

impl Input for PassLogInput {
    /// Without a name that the log has, this selects its first function.
    fn update(&mut self, query: &Query, _caret: Option<u32>) {
        self.load_function(query.function.as_deref().unwrap_or_default());
        self.sequence.update(query);
    }

    fn get_history(&self, query: &Query) -> PassHistory<'_> {
        let mut history = self.sequence.get_history(query);
        history.function = self.selected.map(|index| self.log.get_functions()[index].name.clone());
        if history.steps.is_empty() {
            history.note = Some("The log's dumps of this function could not be read.".to_owned());
        }
        history
    }

    fn list_functions(&mut self, _query: &Query) -> Vec<Function> {
        let describe = |function: &phiddle_ide::LogFunction| Function {
            name: function.name.clone(),
            demangled: None,
            changed: function.is_changed,
            broken: false,
            instruction_count: function.instruction_count,
        };
        self.log.get_functions().iter().map(describe).collect()
    }

    fn build_module(&mut self, _: &[Pass], step: usize, function: Option<GlobalId>) -> Result<Verified, DriverError> {
        self.sequence.build_module(step, function)
    }

    fn get_parsed_module(&self, step: usize) -> Option<(&Source, &Module)> {
        self.sequence.get_parsed_module(step)
    }

    fn load_function(&mut self, name: &str) {
        let index = self.log.get_functions().iter().position(|function| function.name == name).unwrap_or(0);
        if self.selected.replace(index) == Some(index) {
            return;
        }
        (self.sequence, self.generation) = (LogSequence::new(Source::default()), self.generation + 1);
        let Some(History { source, function, steps }) = self.log.build_history(&self.log.get_functions()[index].name)
        else {
            return;
        };
        self.is_complete = self.log.has_module_scope()
            || (!self.log.has_metadata() && steps.iter().flat_map(|step| &step.module).all(is_self_contained));
        self.sequence = LogSequence::new(source);
        let (ctx, sequence) = self.sequence.restart(function);
        steps.into_iter().for_each(|step| push_step(ctx, sequence, step));
    }

    fn get_generation(&self) -> u32 {
        self.generation
    }

    /// Without module scope, a dump lacks metadata, the attributes and bodies of other globals, and the callers of a local
    /// function.
    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn describe_omissions(&self, step: usize) -> Option<String> {
        let omissions = (!self.log.has_module_scope()).then_some(OMISSIONS);
        let parts = Vec::from_iter(omissions.into_iter().chain(self.sequence.get_error(step)));
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}
