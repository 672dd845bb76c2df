//! What a function pass is given.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Context, GlobalId, InstId, Module};
use phiddle_transform::{Builder, FunctionEditor, ModuleAccess};

use crate::remarks::Remarks;

/// One run of a pass on one function.
pub struct FunctionPassContext<'a> {
    /// The context of the module.
    pub ctx: &'a mut Context,
    /// The module, with the function as it was before the pass.
    pub module: &'a Module,
    /// The function.
    pub function: GlobalId,
    /// Its editor. The pass manager commits it, and the function has changed if there was any edit.
    pub editor: FunctionEditor,
    /// The value of the pass's parameter.
    pub argument: &'a str,
    /// The remarks so far.
    pub remarks: Remarks,
}

impl FunctionPassContext<'_> {
    /// The function in its current state.
    pub fn view(&self) -> FunctionView<'_> {
        FunctionView { ctx: self.ctx, module: self.module, function: self.function, body: &self.editor }
    }

    /// The same, with the remarks.
    pub fn split(&mut self) -> (FunctionView<'_>, &mut Remarks) {
        let view = FunctionView { ctx: self.ctx, module: self.module, function: self.function, body: &self.editor };
        (view, &mut self.remarks)
    }

    /// Creates a builder whose current instruction is `inst`.
    pub fn create_builder(&mut self, inst: InstId) -> Builder<'_> {
        Builder::new(self.ctx, ModuleAccess::Shared(self.module), self.function, &mut self.editor, inst)
    }
}
