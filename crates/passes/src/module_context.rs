//! What a module pass is given.

use std::rc::Rc;

use phiddle_analysis::FunctionView;
use phiddle_ir::{Context, Global, GlobalId, InstId, Module};
use phiddle_transform::{Builder, ModuleAccess, ModuleEditor};

use crate::lowering_context::{LoweringContext, LoweringResult};
use crate::remarks::{ModuleResults, PassResult, quote_global};

/// Why a pass cannot handle its input.
pub struct UnsupportedInput {
    pub(crate) global: Option<GlobalId>,
    pub(crate) reason: String,
}

/// Returns the error that `global`, or else the module, is unsupported for `reason`.
pub fn refuse<T>(global: impl Into<Option<GlobalId>>, reason: impl Into<String>) -> Result<T, UnsupportedInput> {
    Err(UnsupportedInput { global: global.into(), reason: reason.into() })
}

/// One run of a pass on a module. A global counts as changed only if it has an applied remark.
pub struct ModulePassContext<'a> {
    /// The context of the module.
    pub ctx: &'a mut Context,
    /// The module's editor.
    pub module: ModuleEditor,
    /// The value of the pass's parameter.
    pub argument: &'a str,
    results: ModuleResults,
}

impl<'a> ModulePassContext<'a> {
    pub(crate) fn new(ctx: &'a mut Context, module: Module, argument: &'a str, with_remarks: bool) -> Self {
        Self { ctx, module: ModuleEditor::new(module), argument, results: ModuleResults::new(with_remarks) }
    }

    /// Returns the module if it has changed, and the result for each global.
    pub(crate) fn finish(self, input: &Module) -> (Option<Module>, Vec<(GlobalId, PassResult)>) {
        let (mut module, mut results) = (self.module.finish(), self.results);
        for (function, old) in input.bodies() {
            match results.get(function).map(|result| result.changed) {
                None => {
                    results.emit(function, None, false, || "this function has nothing for the pass to do".to_owned())
                }
                // Callers take a shared body to mean that the function's header is unchanged too.
                Some(true) if module.body(function).is_some_and(|new| Rc::ptr_eq(old, new)) => {
                    module.set_body(function, Rc::new((**old).clone()));
                }
                Some(_) => {}
            }
        }
        let is_changed = results.list.iter().any(|it| it.1.changed) || !Rc::ptr_eq(&module.info, &input.info);
        (is_changed.then_some(module), results.list)
    }

    /// Emits a remark about `global`: its name, followed by `describe`'s text.
    pub fn emit_remark(&mut self, global: GlobalId, is_applied: bool, describe: impl FnOnce(&Context) -> String) {
        self.results
            .emit(global, None, is_applied, || format!("{} {}", quote_global(self.ctx, global), describe(self.ctx)));
    }

    /// Reports a change to `global`. `message` follows its name.
    pub fn emit_applied(&mut self, global: GlobalId, message: &str) {
        self.emit_remark(global, true, |_| message.to_owned());
    }

    /// Reports why `global` is unchanged. `message` follows its name.
    pub fn emit_missed(&mut self, global: GlobalId, message: &str) {
        self.emit_remark(global, false, |_| message.to_owned());
    }

    /// The globals for which `is_match` holds.
    pub fn list_globals(&self, is_match: impl Fn(GlobalId, &Global) -> bool) -> Vec<GlobalId> {
        self.module.globals().filter(|global| is_match(global.0, global.1)).map(|global| global.0).collect()
    }

    /// Each function definition.
    pub fn iter_functions(&self) -> impl Iterator<Item = FunctionView<'_>> {
        self.module.bodies().map(|(function, body)| FunctionView {
            ctx: self.ctx,
            module: &self.module,
            function,
            body,
        })
    }

    /// The functions that have an instruction for which `is_match` holds.
    pub fn functions_with(&self, is_match: impl Fn(FunctionView<'_>, InstId) -> bool) -> Vec<GlobalId> {
        let has_match = |view: &FunctionView<'_>| view.body.inst_ids().any(|inst| is_match(*view, inst));
        self.iter_functions().filter(has_match).map(|view| view.function).collect()
    }

    /// Whether `global` is one of LLVM's own, such as an intrinsic or `@llvm.used`.
    pub fn is_special(&self, global: GlobalId) -> bool {
        self.ctx.global_name(global).starts_with(b"llvm.")
    }

    /// Calls `lower` on each instruction for which `is_match` holds, and emits its result as a remark.
    pub fn lower<T: AsRef<str>>(
        &mut self,
        is_match: &dyn Fn(FunctionView<'_>, InstId) -> bool,
        lower: &mut dyn FnMut(&mut Builder, InstId) -> LoweringResult<T>,
    ) {
        for function in self.functions_with(is_match) {
            self.edit_function(function, &mut |b| {
                b.walk(&mut |b, inst| is_match(b.original_view(), inst).then(|| lower(b, inst)))
            });
        }
    }

    /// Calls `edit` with a builder at the start of `function`, if that is defined. The edits are kept only if a change
    /// is reported.
    pub fn edit_function(&mut self, function: GlobalId, edit: &mut dyn FnMut(&mut LoweringContext)) {
        let Some(mut editor) = self.module.edit_function(function) else { return };
        let first = editor[editor.layout[0]].insts[0];
        let builder = Builder::new(self.ctx, ModuleAccess::Exclusive(&mut self.module), function, &mut editor, first);
        let mut context = LoweringContext { builder, results: &mut self.results, is_changed: false };
        edit(&mut context);
        if context.is_changed {
            self.module.finish_function(self.ctx, function, editor);
        }
    }
}
