//! Pass implementations, and the set of them that a caller can run.

use crate::catalog::{Parameter, PassInfo};
use crate::function_context::FunctionPassContext;
use crate::module_context::{ModulePassContext, UnsupportedInput};

/// The entry point of a function pass.
pub type FunctionPassFn = fn(&mut FunctionPassContext);
/// The entry point of a module pass.
pub type ModulePassFn = fn(&mut ModulePassContext) -> Result<(), UnsupportedInput>;

/// The passes that can be run. Only the passes in some registry are linked into a program.
#[derive(Clone, Copy, Debug)]
pub struct Registry {
    passes: &'static [Pass],
}

impl Registry {
    /// Creates a registry of `passes`.
    pub const fn new(passes: &'static [Pass]) -> Self {
        Self { passes }
    }

    /// Finds the pass called `name`.
    pub fn find(&self, name: &str) -> Option<&'static Pass> {
        self.passes.iter().find(|pass| pass.info.name == name)
    }
}

/// A pass: its description and its entry point.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its description.
    pub info: PassInfo,
    pub(crate) has_cfg_validation: bool,
    pub(crate) kind: PassKind,
}

/// The unit of IR that a pass runs on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PassKind {
    Function(FunctionPassFn),
    Module(ModulePassFn),
}

impl Pass {
    const fn new(name: &'static str, group: &'static str, kind: PassKind, summary: &'static str) -> Self {
        let is_module_pass = matches!(kind, PassKind::Module(_));
        let info = PassInfo { name, summary, group, in_opt: None, parameter: None, is_module_pass };
        Self { info, has_cfg_validation: false, kind }
    }

    /// Creates a pass that calls `run` on each function definition.
    pub const fn new_function_pass(
        name: &'static str,
        group: &'static str,
        run: FunctionPassFn,
        summary: &'static str,
    ) -> Self {
        Self::new(name, group, PassKind::Function(run), summary)
    }

    /// Creates a pass that calls `run` once, on the module.
    pub const fn new_module_pass(
        name: &'static str,
        group: &'static str,
        run: ModulePassFn,
        summary: &'static str,
    ) -> Self {
        Self::new(name, group, PassKind::Module(run), summary)
    }

    /// Sets [`PassInfo::in_opt`].
    pub const fn with_opt_name(mut self, name: &'static str) -> Self {
        self.info.in_opt = Some(name);
        self
    }

    /// Sets [`PassInfo::parameter`].
    pub const fn with_parameter(mut self, parameter: Parameter) -> Self {
        self.info.parameter = Some(parameter);
        self
    }

    /// Has each run validated by [`crate::check_control_flow`]. For a function pass that only rearranges control flow.
    pub const fn with_cfg_validation(mut self) -> Self {
        self.has_cfg_validation = true;
        self
    }
}
