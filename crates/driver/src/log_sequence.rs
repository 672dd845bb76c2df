//! What the inputs that hold their own steps share: a context, and the steps of the selected function.

use phiddle_ir::{Context, GlobalId, Module};
use phiddle_protocol::{Overlay, Query};
use phiddle_text::Source;
use phiddle_verify::Verified;

use crate::history::{PassHistory, clamp_step_range};
use crate::input::DriverError;
use crate::module_sequence::ModuleSequence;

/// A [`ModuleSequence`] with its context. It has no steps until a function is selected.
pub struct LogSequence {
    source: Source,
    sequence: Option<ModuleSequence>,
}

impl LogSequence {
    pub fn new(source: Source) -> Self {
        Self { source, sequence: None }
    }

    /// Selects `function`, and returns its empty sequence. The caller must push at least one step.
    pub fn restart(&mut self, function: GlobalId) -> (&Context, &mut ModuleSequence) {
        (&self.source.ctx, self.sequence.insert(ModuleSequence::new(function)))
    }

    /// Computes what the overlay of `query` needs.
    pub fn update(&mut self, query: &Query) {
        if let Some(sequence) = self.sequence.as_ref().filter(|_| query.overlay == Some(Overlay::Sccp)) {
            let range = clamp_step_range(query.stage, sequence.steps.len());
            for step in [range.before, range.after] {
                sequence.propagate_constants(&mut self.source.ctx, step as usize);
            }
        }
    }

    pub fn get_history(&self, query: &Query) -> PassHistory<'_> {
        let history = self.sequence.as_ref().map(|sequence| {
            let range = clamp_step_range(query.stage, sequence.steps.len());
            let mut history = sequence.get_history(&self.source, range);
            if let Err(error) = sequence.verify_step(&self.source.ctx, range.before as usize) {
                history.note.get_or_insert_with(|| error.to_string());
            }
            history
        });
        PassHistory { is_log: true, has_separate_modules: true, ..history.unwrap_or_default() }
    }

    /// The module at `step`, which must define `function` if one is given.
    pub fn build_module(&self, step: usize, function: Option<GlobalId>) -> Result<Verified, DriverError> {
        let module = self.sequence.as_ref().ok_or(DriverError::NoSuchStep)?.verify_step(&self.source.ctx, step)?;
        match function {
            Some(function) if module.module().body(function).is_none() => Err(DriverError::FunctionRemoved),
            _ => Ok(module.clone()),
        }
    }

    pub fn get_parsed_module(&self, step: usize) -> Option<(&Source, &Module)> {
        Some((&self.source, self.sequence.as_ref()?.steps.get(step)?.get_module()))
    }

    /// Why the module at `step` must not be taken for the output of its pass, if that is so.
    pub fn get_error(&self, step: usize) -> Option<&str> {
        self.sequence.as_ref()?.steps.get(step)?.error.as_deref()
    }
}
