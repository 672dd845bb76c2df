//! The Run tab: a debugger for each side, moved on by a slice with each query.

mod debuggee;
pub mod progress;
pub mod source_line;

use phiddle_driver::{DriverError, Input, build_target_module, clamp_step_range, find_definition, find_pair};
use phiddle_interpreter::{Debugger, Interpreter, Limits, Options, profile_edits};
use phiddle_ir::{GlobalId, Value};
use phiddle_protocol::{Call, DebugCommand, Pass, Query, Run, RunStatus, Side, StepRange, View};
use phiddle_text::{Edit, Printer, Source};

use self::debuggee::Debuggee;
use crate::viewer::offsets::Offsets;

/// How many steps a side runs for one query: few enough that a keystroke does not wait long.
const SLICE: u64 = 1_500_000;

/// Both runs share the worker's memory, with the copies that take them backwards.
const LIMITS: Limits = Limits { steps: 2_000_000_000, memory: 64 << 20, depth: 10_000, output: 1 << 20 };

const NO_FUNCTION: &str = "The text defines no function to run.";

/// The runs of the current text.
#[derive(Default)]
pub struct Runner {
    /// What the debuggees were started for: the call, the passes up to the right side, and the steps.
    started: Option<(Call, Vec<Pass>, StepRange)>,
    /// The parts of the answer that hold until they are started again.
    head: Run,
    debuggees: Vec<Debuggee>,
    /// The options of the debuggees, with the defaults filled in.
    options: Option<Options>,
    /// The number of the last order that was taken, and the debuggee that is still carrying it out.
    order: (u32, Option<usize>),
}

impl Runner {
    /// Forgets the runs, which were of another text.
    pub fn reset(&mut self) {
        *self = Self { order: (self.order.0, None), ..Self::default() };
    }

    /// Does a slice of work if the tab is open, and returns the state of the runs for `view`.
    pub fn advance(&mut self, input: &mut dyn Input, offsets: &Offsets, query: &Query, view: &View) -> Run {
        let (Some(run), Some((source, module))) = (&query.run, input.get_parsed_module(0)) else {
            self.reset();
            return Run { refusal: query.run.as_ref().map(|_| NO_FUNCTION.into()), ..Run::default() };
        };
        let (ctx, shown) = (&source.ctx, view.summary.function.as_deref());
        let find = |name: &str| find_definition(ctx, module, name);
        let called = Some(&*run.call.function).filter(|name| find(name).is_some());
        let pair = called.or(shown).and_then(|name| find_pair(ctx, module, name));
        let pair = pair.filter(|_| !view.summary.log && !phiddle_driver::has_llvm_pass(&query.passes));
        let shown_function = shown.and_then(|name| module.find(ctx, name));
        let step_count = view.steps.len() - usize::from(view.summary.pair) + usize::from(pair.is_some());
        let stage = clamp_step_range(query.stage.and(Some(view.summary.stage)), step_count);
        let key = (run.call.clone(), query.passes.iter().take(stage.after as usize).cloned().collect(), stage);
        let is_new = self.started.as_ref() != Some(&key);
        if is_new {
            self.reset();
            let source_name = pair.map(|[source, _]| ctx.symbols.plain(ctx.global_names[source]).into_owned());
            let entry = [source_name.as_deref(), called, Some("main"), shown]
                .into_iter()
                .flatten()
                .find(|it| find(it).is_some());
            self.head.function = entry.unwrap_or_default().to_owned();
            self.head.refusal = entry.map_or(Some(NO_FUNCTION.into()), |_| self.start(input, &key, pair).err());
            self.started = Some(key);
        }
        let Some((source, _)) = input.get_parsed_module(0) else { return Run::default() };
        if is_new {
            self.debuggees
                .iter_mut()
                .for_each(|debuggee| debuggee.send_command(source, DebugCommand::Continue, &run.breakpoints));
        }
        if let Some((number, side, motion)) = run.command.filter(|order| order.0 != self.order.0) {
            let index = (side as usize).min(self.debuggees.len().saturating_sub(1));
            self.debuggees
                .get_mut(index)
                .into_iter()
                .for_each(|debuggee| debuggee.send_command(source, motion, &run.breakpoints));
            self.order = (number, Some(index));
        }
        self.debuggees.iter_mut().for_each(|debuggee| debuggee.debugger.work(&source.ctx, SLICE));
        let editable =
            |index: usize| (index == 0 && stage.before == 0 && input.get_document().is_some()).then_some(offsets);
        let sides: Vec<_> = self
            .debuggees
            .iter_mut()
            .enumerate()
            .map(|(index, debuggee)| debuggee.progress(source, shown_function, &run.breakpoints, editable(index)))
            .collect();
        let arrived =
            self.order.1.and_then(|index| sides.get(index)).filter(|side| side.standing != RunStatus::Running);
        let arrival = arrived.and_then(|side| Some((self.order.0, side.stack.first()?.0.clone())));
        Run { sides, arrival, ..self.head.clone() }
    }

    fn start(
        &mut self,
        input: &mut dyn Input,
        (call, passes, stage): &(Call, Vec<Pass>, StepRange),
        pair: Option<[GlobalId; 2]>,
    ) -> Result<(), String> {
        let mut build = |step: u32| {
            let result = match pair.filter(|_| step as usize > passes.len()) {
                Some(both) => build_target_module(input, both, passes).map(|module| (module, pair)),
                None => input.build_module(passes, step as usize, None).map(|module| (module, None)),
            };
            result.map_err(|error| match error {
                DriverError::InvalidInput => "The program runs once the errors are fixed.".to_owned(),
                error => error.to_string(),
            })
        };
        let mut modules = vec![build(stage.before)?];
        if stage.before < stage.after {
            modules.push(build(stage.after)?);
        }
        let (source, module) = input.get_parsed_module(0).ok_or(NO_FUNCTION)?;
        let ctx = &source.ctx;
        let Some((id, body)) = module.find(ctx, &self.head.function).and_then(|id| Some((id, module.body(id)?))) else {
            return Ok(());
        };
        let mut printer = Printer::new(ctx, module);
        printer.enter(id, body);
        let typed = |index: usize| call.arguments.get(index).map_or("", |text| text.trim());
        let arguments = if Interpreter::takes_argv(ctx, module, id) {
            self.head.parameters = vec![("argv".to_owned(), "words".to_owned())];
            typed(0).split_whitespace().map(str::to_owned).collect()
        } else {
            let described = |(index, param): (usize, &phiddle_ir::Param)| {
                let example = if ctx.types.is_ptr(param.ty) { "zeros, null, text, i32[1, 2]" } else { "0" };
                (
                    format!("{} {}", Printer::type_text(ctx, param.ty), printer.value_text(Value::param(index))),
                    example.to_owned(),
                )
            };
            self.head.parameters = body.params.iter().enumerate().map(described).collect();
            (0..body.params.len())
                .map(|index| {
                    match typed(index) {
                        "" if ctx.types.is_ptr(body.params[index].ty) => "zeros",
                        "" => "zeroinitializer",
                        text => text,
                    }
                    .to_owned()
                })
                .collect()
        };
        let options = Options {
            function: self.head.function.clone(),
            arguments,
            keep_going: call.keep_going,
            has_stubs: call.has_stand_ins,
            limits: LIMITS,
            ..Options::default()
        };
        for ((module, pair), step) in modules.into_iter().zip([stage.before, stage.after]) {
            let target_name = pair.map(|[_, target]| ctx.symbols.plain(ctx.global_names[target]).into_owned());
            let function = target_name.unwrap_or_else(|| options.function.clone());
            let debugger = Debugger::new(ctx, &module, Options { function, ..options.clone() }, call.input.as_bytes())
                .map_err(|why| format!("The run cannot start: {why}."))?;
            self.debuggees.push(Debuggee {
                module,
                lines: input.get_line_table(step as usize).cloned(),
                debugger,
                pair,
            });
        }
        self.options = Some(options);
        Ok(())
    }

    /// The options and the standard input of the runs, if they have started.
    pub fn get_call(&self) -> Option<(&Options, &str)> {
        Some((self.options.as_ref()?, &self.started.as_ref()?.0.input))
    }

    /// The edits that write the counts of the input's run into it.
    pub fn create_profile_edits(&mut self, source: &Source) -> Result<Vec<Edit>, &'static str> {
        let is_of_input = self.started.as_ref().is_some_and(|started| started.2.before == 0);
        let debuggee = self
            .debuggees
            .get_mut(Side::Before as usize)
            .filter(|_| is_of_input)
            .ok_or("Cannot write a profile: only a run of the input has counts for its branches.")?;
        Some(profile_edits(source, debuggee.debugger.interpreter()))
            .filter(|edits| !edits.is_empty())
            .ok_or("Cannot write a profile: the run has executed no conditional branch.")
    }
}
