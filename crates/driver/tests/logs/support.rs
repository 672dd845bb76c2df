//! What the tests share.

use phiddle_driver::{Driver, Input};
use phiddle_protocol::{Query, StepRange};
use phiddle_text::Printer;

pub fn open_log(text: impl AsRef<[u8]>, function: &str) -> Box<dyn Input> {
    let mut input = Driver::default().read_other_input(text.as_ref()).expect("the text is a log");
    input.load_function(function);
    input
}

/// The query that compares `step` with the step before.
pub fn create_query(step: usize) -> Query {
    Query { stage: Some(StepRange { before: step.saturating_sub(1) as u32, after: step as u32 }), ..Query::default() }
}

pub fn print_module(input: &dyn Input, step: usize) -> String {
    let (source, module) = input.get_parsed_module(step).unwrap();
    Printer::new(&source.ctx, module).module_text()
}

/// A line for each step: its name, state and short note, and whether it has no verified module.
pub fn describe_steps(input: &mut dyn Input) -> String {
    let steps = input.get_history(&Query::default()).steps;
    let describe = |(index, step): (usize, &phiddle_protocol::Step)| {
        let validity = if input.build_module(&[], index, None).is_ok() { "" } else { "(no module)" };
        let parts = [&format!("{}: {:?}", step.name, step.state), &*step.note, validity];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ") + "\n"
    };
    steps.iter().enumerate().map(describe).collect()
}
