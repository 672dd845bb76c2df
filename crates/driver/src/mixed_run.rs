//! One function through a pipeline that has passes of LLVM, with a step for each pass that LLVM runs on it.

use std::rc::Rc;

use phiddle_ir::{Context, GlobalId};
use phiddle_llvm::{LineTable, LlvmEntry, LlvmModule, Optimization, PassRun, RunOptions, Toolchain, optimize};
use phiddle_passes::Remark;
use phiddle_pnacl::REGISTRY;
use phiddle_protocol::{Pass, StepState};
use phiddle_text::Source;

use crate::input::DriverError;
use crate::mixed_pipeline::{convert_remark, get_remark_position};
use crate::module_sequence::ModuleSequence;
use crate::pipeline::get_llvm_entry;
use crate::pipeline_run::resolve_pass;

const NO_COST_MODEL: &str =
    "LLVM has no cost model for this module's target here, so a native LLVM may decide differently.";

/// The steps of one function.
pub struct MixedRun {
    pub passes: Vec<Pass>,
    pub sequence: ModuleSequence,
    /// The positions at each step, unless the module has debug information.
    pub lines: Vec<Option<Rc<LineTable>>>,
    /// The index of the pass that gave no output, and the reason.
    pub failure: Option<(usize, DriverError)>,
    /// Whether some pass skipped the function, because it is marked `optnone`.
    pub is_skipped: bool,
}

impl MixedRun {
    /// Runs `passes` on `input`, which is the valid module of `source`.
    pub fn new(
        source: &mut Source,
        input: LlvmModule,
        function: GlobalId,
        passes: &[Pass],
        toolchain: &dyn Toolchain,
    ) -> Self {
        let attrs = input.module.global(function).and_then(|global| global.function()).map(|it| it.attrs.function);
        let is_skipped =
            attrs.and_then(|set| input.module.function_attr(&source.ctx, set, phiddle_ir::AttrKind::OptNone)).is_some();
        let (mut sequence, lines) = (ModuleSequence::new(function), vec![input.lines]);
        sequence.push(&source.ctx, "input", input.module);
        let mut run = Self { passes: passes.to_vec(), sequence, lines, failure: None, is_skipped };
        for (index, pass) in passes.iter().enumerate() {
            let (first_step, entry) = (run.sequence.steps.len(), get_llvm_entry(pass));
            let result = match &entry {
                _ if pass.off => {
                    run.push_disabled(&pass.spelling());
                    Ok(())
                }
                Some(entry) => run.run_llvm_entry(source, entry, toolchain),
                None => run.run_own_pass(&mut source.ctx, pass),
            };
            for step in &mut run.sequence.steps[first_step..] {
                (step.status.pass_index, step.status.is_llvm) = (Some(index as u32), entry.is_some());
            }
            if let Err(error) = result {
                run.failure = Some((index, error));
                break;
            }
        }
        run
    }

    fn get_last_step(&self) -> usize {
        self.sequence.steps.len() - 1
    }

    fn push_unchanged(&mut self, name: &str) {
        self.sequence.push_unchanged(name);
        self.lines.push(self.lines[self.lines.len() - 1].clone());
    }

    fn push_disabled(&mut self, name: &str) {
        self.push_unchanged(name);
        let last = self.get_last_step();
        let status = &mut self.sequence.steps[last].status;
        (status.state, status.note) = (StepState::Idle, "off".to_owned());
    }

    fn push_output(&mut self, ctx: &Context, name: &str, LlvmModule { module, mut lines }: LlvmModule) {
        let parsed = module.body(self.sequence.function).cloned();
        self.sequence.push_matched(ctx, name, module);
        if let (Some(lines), Some(old), Some(new)) = (&mut lines, parsed, self.sequence.get_body(self.get_last_step()))
        {
            Rc::make_mut(lines).remap_function(self.sequence.function, &old, new);
        }
        self.lines.push(lines);
    }

    fn run_own_pass(&mut self, ctx: &mut Context, pass: &Pass) -> Result<(), DriverError> {
        let Some(step) = resolve_pass(pass).map_err(DriverError::StepFailed)? else { return Ok(()) };
        let mut module = self.sequence.verify_step(ctx, self.get_last_step())?.clone();
        let results = REGISTRY.run_on_module(&step, ctx, &mut module, true);
        let results = results.map_err(|error| DriverError::StepFailed(error.to_string()))?;
        let own_result = results.into_iter().find(|result| result.0 == self.sequence.function);
        self.lines.push(self.lines[self.get_last_step()].clone());
        let step = self.sequence.push(ctx, &pass.spelling(), module.module().clone());
        step.verified_base = Some(module);
        step.remarks = own_result.map(|result| result.1.remarks).unwrap_or_default();
        Ok(())
    }

    fn run_llvm_entry(
        &mut self,
        source: &mut Source,
        entry: &LlvmEntry,
        toolchain: &dyn Toolchain,
    ) -> Result<(), DriverError> {
        let last = self.get_last_step();
        let module = self.sequence.verify_step(&source.ctx, last)?.module().clone();
        let name = source.ctx.symbols.plain(source.ctx.global_names[self.sequence.function]).into_owned();
        let (input, options) = (
            LlvmModule { module, lines: self.lines[last].clone() },
            RunOptions { has_trace: true, function: Some(&name) },
        );
        let result = optimize(&mut source.ctx, &input, entry, options, toolchain)?;
        if !entry.is_pipeline() || result.runs.is_empty() {
            let output = result.parse_output(source)?;
            self.push_output(&source.ctx, &entry.text, output);
            self.annotate_step(&source.ctx, &result, &result.runs);
            let is_repeat = |run: &&PassRun| run.name == entry.text && run.unit == name;
            if let run_count @ 2.. = result.runs.iter().filter(is_repeat).count() {
                self.sequence.steps[last + 1].note =
                    Some(format!("The pass ran {run_count} times, as it does in `-O2`."));
            }
            return Ok(());
        }
        // The last dump lacks what happened to other functions afterwards.
        let last_run = result.runs.iter().rposition(|run| !run.is_skipped);
        for (index, run) in result.runs.iter().enumerate() {
            let name =
                run.get_loop_header().map_or_else(|| run.name.clone(), |header| format!("{} on {header}", run.name));
            let module = if Some(index) == last_run {
                Some(result.parse_output(source)?)
            } else {
                result.parse_dump(source, run)?
            };
            match module {
                Some(module) => self.push_output(&source.ctx, &name, module),
                None if run.is_skipped => self.push_disabled(&name),
                None => self.push_unchanged(&name),
            }
            self.annotate_step(&source.ctx, &result, std::slice::from_ref(run));
        }
        Ok(())
    }

    /// Gives the last step the remarks of `runs`, each at its instruction before the step or else after it.
    fn annotate_step(&mut self, ctx: &Context, result: &Optimization, runs: &[PassRun]) {
        let (last, function) = (self.get_last_step(), self.sequence.function);
        let quoted_name = format!("'{}'", ctx.symbols.plain(ctx.global_names[function]));
        let mut remarks = Vec::<Remark>::new();
        for (run, remark) in runs.iter().flat_map(|run| run.remarks.iter().map(move |remark| (run, remark))) {
            let inst = [last - 1, last].into_iter().find_map(|step| {
                let (body, lines) = (self.sequence.get_body(step)?, self.lines[step].as_deref());
                remark.find_inst(body, |inst| get_remark_position(ctx, lines, (function, body), inst))
            });
            // The remarks of a pass on several functions do not say which they are about.
            let is_own = run.list_functions().count() == 1 || inst.is_some() || remark.message.contains(&quoted_name);
            remarks.extend(Some(convert_remark(remark, inst)).filter(|it| is_own && remarks.last() != Some(it)));
        }
        let step = &mut self.sequence.steps[last];
        step.remarks.splice(0..0, remarks);
        if step.status.note.is_empty() && !step.remarks.is_empty() {
            step.status.note = phiddle_text::count(step.remarks.len(), "remark");
        }
        if runs.iter().any(|run| result.lacks_cost_model(run)) {
            step.note = Some(NO_COST_MODEL.to_owned());
            if step.status.note.is_empty() {
                step.status.note = "no cost model".to_owned();
            }
        }
        if step.status.note == "deleted" {
            step.remarks.push(Remark {
                changed: true,
                inst: None,
                message: "this pass or an earlier inliner deleted the function, which had no use left".to_owned(),
            });
        }
    }
}
