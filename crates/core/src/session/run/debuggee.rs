//! One side of the Run tab: a module under the debugger.

use phiddle_driver::value_of;
use phiddle_interpreter::{Debugger, InstLocation};
use phiddle_ir::{GlobalId, Opcode};
use phiddle_protocol::{CodeLocation, DebugCommand};
use phiddle_text::Source;
use phiddle_verify::Verified;

/// A module at one step, and its run.
pub struct Debuggee {
    pub module: Verified,
    /// The positions of its instructions in the source column.
    pub lines: Option<phiddle_llvm::LineTable>,
    pub debugger: Debugger,
    /// `@src` and `@tgt`, if the second is run in place of the first.
    pub pair: Option<[GlobalId; 2]>,
}

/// The first instruction at or after `location` that takes a step of its own.
fn resolve_breakpoint(source: &Source, debuggee: &Debuggee, location: &CodeLocation) -> Option<InstLocation> {
    let function = debuggee.resolve_function(debuggee.module.module().find(&source.ctx, &location.function)?);
    let body = debuggee.module.module().body(function)?;
    let value = value_of(body, location.key)?;
    let block = value
        .as_block()
        .or(value.as_inst().map(|inst| body[inst].block))
        .filter(|&block| body.blocks.is_valid(block))?;
    let from = body[block].insts.iter().copied().skip_while(|&inst| value.as_inst().is_some_and(|first| first != inst));
    from.into_iter()
        .find(|&inst| body[inst].op != Opcode::Phi && !body[inst].op.is_debug_record())
        .map(|inst| InstLocation { function, inst })
}

impl Debuggee {
    /// The function that stands for another at this step.
    pub fn resolve_function(&self, function: GlobalId) -> GlobalId {
        self.pair.filter(|pair| pair[0] == function).map_or(function, |pair| pair[1])
    }

    pub fn send_command(&mut self, source: &Source, command: DebugCommand, breakpoints: &[CodeLocation]) {
        let command = match command {
            DebugCommand::Stop => return self.debugger.stop(),
            DebugCommand::Step => phiddle_interpreter::StepCommand::Step,
            DebugCommand::Block => phiddle_interpreter::StepCommand::Block,
            DebugCommand::Continue => phiddle_interpreter::StepCommand::Continue,
            DebugCommand::Back => phiddle_interpreter::StepCommand::Back,
            DebugCommand::BackBlock => phiddle_interpreter::StepCommand::BackBlock,
            DebugCommand::Reverse => phiddle_interpreter::StepCommand::Reverse,
            DebugCommand::To(step) => phiddle_interpreter::StepCommand::To(step as u64),
        };
        let locations: Vec<_> =
            breakpoints.iter().filter_map(|location| resolve_breakpoint(source, self, location)).collect();
        self.debugger.go(command, &locations);
    }
}
