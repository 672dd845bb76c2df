//! Running passes. Only verified IR goes in, and what comes out is verified again, in every build.

use std::fmt;
use std::rc::Rc;

use phiddle_ir::{AttrKind, Context, GlobalId};
use phiddle_text::Diagnostic;
use phiddle_transform::FunctionEditor;
use phiddle_verify::Verified;

use crate::cfg_validator::check_control_flow;
use crate::function_context::FunctionPassContext;
use crate::module_context::ModulePassContext;
use crate::optnone;
use crate::pipeline::Step;
use crate::registry::{FunctionPassFn, Pass, PassKind, Registry};
use crate::remarks::{PassResult, Remarks, quote_global};

/// Why a pass has no output.
#[derive(Clone, Debug)]
pub struct PassError {
    /// The pass.
    pub pass: &'static str,
    /// The global that it is about, with its `@`; or else `the module`.
    pub subject: String,
    /// What went wrong.
    pub kind: PassErrorKind,
}

/// What went wrong in a pass.
#[derive(Clone, Debug)]
pub enum PassErrorKind {
    /// The input has something that the pass cannot handle, as this says.
    Unsupported(String),
    /// The registry has no implementation of the pass.
    NotRegistered,
    /// The output is invalid. That is a bug in the pass, never a mistake in its input.
    Invalid(Vec<Diagnostic>),
    /// The output is valid, but the CFG validator rejects it for this reason. That is a bug too.
    Rejected(String),
}

impl PassError {
    fn new(step: &Step, ctx: &Context, global: Option<GlobalId>, kind: PassErrorKind) -> Self {
        let name = |global| quote_global(ctx, global);
        Self { pass: step.pass.name, subject: global.map_or("the module".to_owned(), name), kind }
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let PassError { pass, subject, kind } = self;
        match kind {
            PassErrorKind::NotRegistered => write!(f, "`{pass}` is not registered"),
            PassErrorKind::Unsupported(why) => write!(f, "`{pass}` cannot lower {subject}: {why}"),
            PassErrorKind::Rejected(why) => {
                write!(f, "the CFG validator rejects what `{pass}` made of {subject}, which is a bug in Phiddle: {why}")
            }
            PassErrorKind::Invalid(errors) => {
                write!(f, "`{pass}` made {subject} invalid, which is a bug in Phiddle")?;
                errors.first().map_or(Ok(()), |first| write!(f, ": {}", first.message))
            }
        }
    }
}

impl std::error::Error for PassError {}

impl Registry {
    fn get_pass(&self, step: &Step, ctx: &Context) -> Result<&'static Pass, PassError> {
        self.find(step.pass.name).ok_or_else(|| PassError::new(step, ctx, None, PassErrorKind::NotRegistered))
    }

    /// Runs `step` on `function`, or on all of `module` if it is a module pass, and returns the result for `function`.
    /// A declaration is left unchanged, and so is `module` on failure.
    pub fn run_on_function(
        &self,
        step: &Step,
        ctx: &mut Context,
        module: &mut Verified,
        function: GlobalId,
    ) -> Result<PassResult, PassError> {
        let pass = self.get_pass(step, ctx)?;
        if let PassKind::Function(run) = pass.kind {
            return run_function_pass((step, pass, run), ctx, module, function, true);
        }
        let own = self.run_on_module(step, ctx, module, true)?.into_iter().find(|result| result.0 == function);
        Ok(own.map(|result| result.1).unwrap_or_default())
    }

    /// Runs `step` on all of `module`. Returns a result for each function, and for each other global that has a
    /// remark. Remarks may be omitted unless `with_remarks`.
    pub fn run_on_module(
        &self,
        step: &Step,
        ctx: &mut Context,
        module: &mut Verified,
        with_remarks: bool,
    ) -> Result<Vec<(GlobalId, PassResult)>, PassError> {
        let pass = self.get_pass(step, ctx)?;
        match pass.kind {
            PassKind::Function(run) => list_definitions(module)
                .into_iter()
                .map(|id| Ok((id, run_function_pass((step, pass, run), ctx, module, id, with_remarks)?)))
                .collect(),
            PassKind::Module(run) => {
                let mut context =
                    ModulePassContext::new(ctx, module.module().clone(), step.get_argument(), with_remarks);
                let status = run(&mut context);
                let (output, results) = context.finish(module.module());
                status.map_err(|input| {
                    PassError::new(step, ctx, input.global, PassErrorKind::Unsupported(input.reason))
                })?;
                if let Some(output) = output {
                    let invalid = |errors: Vec<Diagnostic>| {
                        PassError::new(step, ctx, errors[0].site.function, PassErrorKind::Invalid(errors))
                    };
                    *module = module.check_module(ctx, output).map_err(invalid)?;
                }
                Ok(results)
            }
        }
    }

    /// Runs `steps` on all of `module`, and calls `report` with the result for each global. Unless `with_remarks`,
    /// remarks may be omitted, and the calls need not be in step order.
    pub fn run_pipeline(
        &self,
        ctx: &mut Context,
        module: &mut Verified,
        steps: &[Step],
        with_remarks: bool,
        mut report: impl FnMut(&Step, GlobalId, PassResult),
    ) -> Result<(), PassError> {
        for group in steps.chunk_by(|a, b| !with_remarks && !a.pass.is_module_pass && !b.pass.is_module_pass) {
            if let [step] = group {
                for (global, result) in self.run_on_module(step, ctx, module, with_remarks)? {
                    report(step, global, result);
                }
                continue;
            }
            // These passes read no other body, so a function can go through all of them while it is in the cache.
            let passes = group.iter().map(|step| self.get_pass(step, ctx)).collect::<Result<Vec<_>, _>>()?;
            for function in list_definitions(module) {
                for (step, &pass) in group.iter().zip(&passes) {
                    let PassKind::Function(run) = pass.kind else { continue };
                    report(step, function, run_function_pass((step, pass, run), ctx, module, function, with_remarks)?);
                }
            }
        }
        Ok(())
    }
}

fn list_definitions(module: &Verified) -> Vec<GlobalId> {
    module.module().bodies().map(|(function, _)| function).collect()
}

fn run_function_pass(
    (step, pass, run): (&Step, &Pass, FunctionPassFn),
    ctx: &mut Context,
    module: &mut Verified,
    function: GlobalId,
    with_remarks: bool,
) -> Result<PassResult, PassError> {
    let Some(input) = module.module().body(function) else { return Ok(PassResult::default()) };
    let (argument, remarks) = (step.get_argument(), Remarks { list: Vec::new(), are_wanted: with_remarks });
    let mut context = FunctionPassContext {
        ctx,
        module: module.module(),
        function,
        editor: FunctionEditor::new(input.clone()),
        argument,
        remarks,
    };
    let is_skipped = pass.info.in_opt.is_some() && context.view().function_attr(AttrKind::OptNone).is_some();
    match is_skipped {
        true => context.remarks.emit_fallback(optnone::REMARK),
        false => run(&mut context),
    }
    let remarks = context.remarks.list;
    let Some(output) = context.editor.finish(ctx) else {
        return Ok(PassResult { changed: false, is_skipped, remarks });
    };
    let error = |kind| PassError::new(step, ctx, Some(function), kind);
    let output = module
        .check(ctx, function, Rc::unwrap_or_clone(output))
        .map_err(|errors| error(PassErrorKind::Invalid(errors)))?;
    if pass.has_cfg_validation {
        check_control_flow(ctx, input, &output).map_err(|reason| error(PassErrorKind::Rejected(reason)))?;
    }
    module.replace(output);
    Ok(PassResult { changed: true, is_skipped, remarks })
}

#[cfg(test)]
mod tests {
    use phiddle_transform::InsertPoint;
    use phiddle_verify::Document;

    use super::*;

    fn reverse_instructions(context: &mut FunctionPassContext) {
        let editor = &mut context.editor;
        let [first, second] = [0, 1].map(|index| editor[editor.layout[0]].insts[index]);
        let (inst, operands) = (editor[second], editor.operands(second).to_vec());
        let copy = editor.insert(InsertPoint::Before(first), inst, &operands, second);
        editor.replace(second, copy.into());
    }

    const REVERSE: Pass = Pass::new_function_pass("reverse", "", reverse_instructions, "");

    /// Runs `reverse` from `registry`, checks that it fails and leaves the module unchanged, and returns the message.
    fn get_error(registry: Registry, text: &str) -> String {
        let mut document = Document::new(text);
        let mut module = document.verified().unwrap();
        let (function, input) = module.module().bodies().map(|(id, body)| (id, body.clone())).next().unwrap();
        let step = Step { pass: &REVERSE.info, argument: None };
        let error = registry.run_on_function(&step, document.ctx_mut(), &mut module, function).unwrap_err();
        assert!(Rc::ptr_eq(module.module().body(function).unwrap(), &input));
        error.to_string()
    }

    #[test]
    fn a_pass_that_the_checker_rejects_is_named_and_its_output_is_not_used() {
        let text = "define void @f(ptr %p) {\nstore i8 1, ptr %p\nstore i8 2, ptr %p\nret void\n}";
        let error = get_error(Registry::new(const { &[REVERSE.with_cfg_validation()] }), text);
        assert!(error.starts_with("the CFG validator rejects what `reverse` made of `@f`"), "{error}");
    }

    #[test]
    fn a_pass_that_breaks_a_function_is_named_and_its_output_is_not_used() {
        let text = "define i8 @f() {\n  %a = add i8 1, 2\n  %b = add i8 %a, 3\n  ret i8 %b\n}";
        let error = get_error(Registry::new(&[REVERSE]), text);
        assert!(error.starts_with("`reverse` made `@f` invalid, which is a bug in Phiddle: "), "{error}");
    }

    #[test]
    fn a_pass_outside_the_registry_is_an_error() {
        assert_eq!(get_error(Registry::new(&[]), "define void @f() {\nret void\n}"), "`reverse` is not registered");
    }
}
