//! The steps of a pass log or a pipeline, one function at a time.

use phiddle_driver::{Driver, DriverError, Input, PassHistory, has_dump_header, has_llvm_pass, parse_passes};
use phiddle_protocol::{Function, Pass, Query, StepRange};
use phiddle_verify::Document;

use super::error::CommandError;
use super::functions::describe_unknown_function;
use super::request::{FunctionRequest, read_document, strip_sigil, verify_document};

/// Whether the commands read `text` as a pass log. A valid module with `@src` is none, whatever its comments say.
pub fn is_pass_log(text: &[u8]) -> bool {
    let is_pair = || text.windows(4).any(|window| window == b"@src") && Document::new(text).is_valid();
    has_dump_header(text) && !is_pair() && Driver::default().read_other_input(text).is_some()
}

/// The input for `text` and the passes to give it. A text with no passes must be a log.
fn create_input(text: Vec<u8>, request: &FunctionRequest) -> Result<(Box<dyn Input>, Vec<Pass>), CommandError> {
    let (driver, passes) = (Driver::default(), parse_passes(&request.passes)?);
    if passes.is_empty() {
        let message = "the file is no pass log, so it has no steps; name some `--passes`";
        let input = driver.read_other_input(&text).ok_or_else(|| CommandError::InvalidRequest(message.to_owned()))?;
        return Ok((input, passes));
    }
    let document = read_document(text, request.llvm, request.remove_optnone);
    verify_document(&document)?;
    if has_llvm_pass(&passes) {
        request.tools.get_toolchain().map_err(DriverError::from)?;
    }
    let driver = request.tools.0.clone().into_iter().fold(driver, Driver::with_toolchain);
    Ok((driver.extend_input(driver.open_document(document)), passes))
}

/// An input, and the query that selects its passes and one of its functions.
pub struct StepSelection {
    pub input: Box<dyn Input>,
    pub query: Query,
}

impl StepSelection {
    /// Reads `text`, and lists the requested function or else all.
    pub fn read(text: Vec<u8>, request: &FunctionRequest) -> Result<(Self, Vec<Function>), CommandError> {
        let (mut input, passes) = create_input(text, request)?;
        let query = Query { passes, ..Query::default() };
        let mut functions = input.list_functions(&query);
        if let Some(name) = request.function.as_deref().map(strip_sigil) {
            let index = functions.iter().position(|function| function.name == name);
            let index = index.ok_or_else(|| describe_unknown_function(name, functions.iter().map(|it| &it.name)))?;
            functions = vec![functions.swap_remove(index)];
        }
        Ok((Self { input, query }, functions))
    }

    /// Selects `function`, and returns its history from the first step to the last.
    pub fn select_function(&mut self, function: &str) -> PassHistory<'_> {
        (self.query.function, self.query.stage) = (Some(function.to_owned()), None);
        self.input.update(&self.query, None);
        self.input.get_history(&self.query)
    }

    /// The history that compares `step` of the selected function with the step before.
    pub fn select_step(&mut self, step: u32) -> PassHistory<'_> {
        self.query.stage = Some(StepRange { before: step.saturating_sub(1), after: step });
        self.input.update(&self.query, None);
        self.input.get_history(&self.query)
    }
}
