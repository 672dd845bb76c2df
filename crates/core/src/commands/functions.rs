//! The functions that a [`FunctionRequest`] selects, and their versions before and after its passes.

use std::rc::Rc;

use phiddle_driver::{Driver, DriverError, FunctionVersion, ModuleInput, ModuleSequence, has_llvm_pass, parse_passes};
use phiddle_ir::GlobalId;
use phiddle_protocol::{Overlay, Pass};
use phiddle_render::{AnalysisOverlay, Comparison, Snapshot};
use phiddle_text::{list, nearest};
use phiddle_verify::Verified;

use super::error::CommandError;
use super::host::Host;
use super::request::{FunctionRequest, read_document, report_diagnostics, strip_sigil, verify_document};
use super::steps::is_pass_log;

/// A function definition and its name.
pub type NamedFunction = (GlobalId, String);

/// A module, and the passes to run on the selected functions.
pub struct FunctionSelection {
    pub input: ModuleInput,
    pub passes: Vec<Pass>,
    /// The module after the passes, if any is LLVM's.
    llvm_output: Option<Verified>,
    /// The function that was requested last, in the input and in that module.
    sequence: Option<ModuleSequence>,
}

impl FunctionSelection {
    /// As [`Self::read_input_functions`], without the functions that the passes delete, unless one is requested.
    pub fn read(
        text: Vec<u8>,
        request: &FunctionRequest,
        error_host: Option<&dyn Host>,
    ) -> Result<(Self, Vec<NamedFunction>), CommandError> {
        let (selection, mut functions) = Self::read_input_functions(text, request, error_host)?;
        if let Some(output) = selection.llvm_output.as_ref().filter(|_| request.function.is_none()) {
            functions.retain(|function| output.module().body(function.0).is_some());
        }
        Ok((selection, functions))
    }

    /// Reads `text`, and selects the requested function or else all. With `error_host` and no passes, the module may be
    /// invalid, and that host is given its diagnostics.
    pub fn read_input_functions(
        text: Vec<u8>,
        request: &FunctionRequest,
        error_host: Option<&dyn Host>,
    ) -> Result<(Self, Vec<NamedFunction>), CommandError> {
        let passes = parse_passes(&request.passes)?;
        let mut document = read_document(text, request.llvm, request.remove_optnone);
        if !document.is_valid() {
            match error_host.filter(|_| {
                passes.is_empty() && document.module().bodies().next().is_some() && !is_pass_log(document.text())
            }) {
                Some(host) => host.report_errors(&report_diagnostics(&document)),
                None => drop(verify_document(&document)?),
            }
        }
        let llvm_output =
            has_llvm_pass(&passes).then(|| request.tools.run_passes(&mut document, &passes)).transpose()?;
        let input = Driver::default().open_document(document);
        let mut functions = input.list_definitions();
        if let Some(name) = request.function.as_deref().map(strip_sigil) {
            let index = functions.iter().position(|function| function.1 == name);
            let index = index.ok_or_else(|| describe_unknown_function(name, functions.iter().map(|it| &it.1)))?;
            functions = vec![functions.swap_remove(index)];
        }
        Ok((Self { input, passes, llvm_output, sequence: None }, functions))
    }

    /// `function` before and after the passes, where it exists. The second has what `overlay` needs.
    fn get_versions(
        &mut self,
        function: GlobalId,
        overlay: Option<Overlay>,
    ) -> Result<[Option<FunctionVersion<'_>>; 2], CommandError> {
        let Some(output) = &self.llvm_output else {
            return Ok(self.input.run_passes(function, &self.passes, overlay)?.map(Some));
        };
        let input = self.input.document().verified().ok_or(DriverError::InvalidInput)?;
        let sequence =
            self.sequence.insert(ModuleSequence::of_verified(self.input.document().ctx(), function, [&input, output]));
        if overlay == Some(Overlay::Sccp) {
            sequence.propagate_constants(self.input.get_context_mut(), 1);
        }
        Ok([0, 1].map(|step| sequence.get_version(self.input.document().source(), step)))
    }

    /// `function` after the passes, with what `overlay` needs.
    pub fn get_output(
        &mut self,
        function: GlobalId,
        overlay: Option<Overlay>,
    ) -> Result<FunctionVersion<'_>, CommandError> {
        Ok(self.get_versions(function, overlay)?[1].ok_or(DriverError::FunctionRemoved)?)
    }

    /// `function` before and after the passes, aligned.
    pub fn compare(&mut self, function: GlobalId) -> Result<Comparison, CommandError> {
        let (has_separate_modules, [input, output]) = (self.llvm_output.is_some(), self.get_versions(function, None)?);
        let print = |version: Option<FunctionVersion<'_>>| Rc::new(version.map(Snapshot::new).unwrap_or_default());
        let (before, is_same) =
            (print(input), input.zip(output).is_some_and(|(old, new)| Rc::ptr_eq(old.body, new.body)));
        let after = if is_same { before.clone() } else { print(output) };
        Ok(Comparison::new([before, after], has_separate_modules))
    }

    /// An analysis of `function` after the passes.
    pub fn analyze(&mut self, function: GlobalId, overlay: Overlay) -> Result<AnalysisOverlay, CommandError> {
        Ok(AnalysisOverlay::for_report(self.get_output(function, Some(overlay))?, overlay))
    }
}

pub fn describe_unknown_function<'a>(name: &str, functions: impl Iterator<Item = &'a String> + Clone) -> CommandError {
    let names = || functions.clone();
    let advice = match nearest(name, names()) {
        Some(suggestion) => format!("; did you mean `{suggestion}`?"),
        None if names().next().is_none() => String::new(),
        None => format!(", only {}", list(names(), "and")),
    };
    CommandError::InvalidRequest(format!("the file defines no function `{name}`{advice}"))
}
