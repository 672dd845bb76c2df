//! What a query can add to the steps of a module: `@tgt` as a last step, ABI violations, and the rounds of `sccp`.

use std::rc::Rc;

use phiddle_ide::remap_ids;
use phiddle_ir::{Body, GlobalId};
use phiddle_passes::constant_rounds;
use phiddle_protocol::{Abi, Overlay, Pass, Query};

use crate::abi::{Violations, list_abi_errors};
use crate::input::DriverError;
use crate::module_input::{Annotators, ModuleInput, TargetStep};
use crate::version::FunctionVersion;

pub static ANNOTATORS: Annotators = Annotators { list_abi_errors, annotate_steps };

fn annotate_steps(input: &mut ModuleInput, query: &Query) {
    input.target = input.pair.and_then(|[_, target]| input.create_target_step(target));
    input.find_violations(query.abi);
    if query.overlay == Some(Overlay::Sccp) {
        let range = input.get_step_range(query);
        // The input is shown if a pass fails.
        [0, range.before, range.after].into_iter().for_each(|step| _ = input.propagate_constants(step as usize));
    }
}

impl ModuleInput {
    /// The step that follows the run of `@src`, unless a pass failed.
    fn create_target_step(&mut self, function: GlobalId) -> Option<TargetStep> {
        let last = self.run.as_ref().filter(|run| run.failure.is_none())?.bodies.last()?;
        let cache_key = [last, self.document.module().body(function)?].map(Rc::clone);
        let is_current = |cached: &TargetStep| cached.cache_key.iter().zip(&cache_key).all(|(a, b)| Rc::ptr_eq(a, b));
        self.target.take().filter(is_current).or_else(|| {
            let body = Rc::new(remap_ids(&cache_key[0], &cache_key[0], Body::clone(&cache_key[1])));
            Some(TargetStep { cache_key, function, body, constants: None })
        })
    }

    /// Finds the violations of `abi` at each step, unless they are cached.
    fn find_violations(&mut self, abi: Option<Abi>) -> Option<()> {
        let step_count = self.run.as_ref().filter(|run| run.violations.0 != abi)?.bodies.len();
        let versions: Vec<_> = (0..step_count).filter_map(|step| self.get_version(step)).collect();
        self.run.as_mut()?.violations = (abi, abi.map(|abi| Violations::of_steps(abi, &versions)).unwrap_or_default());
        Some(())
    }

    /// Finds the rounds of `sccp` at `step`, unless they are cached.
    fn propagate_constants(&mut self, step: usize) -> Option<()> {
        let (function, run) = (self.function?, self.run.as_mut()?);
        if let Some(it) = self.target.as_mut().filter(|it| step == run.bodies.len() && it.constants.is_none()) {
            let module = self.document.module().clone();
            it.constants = Some(constant_rounds(self.document.ctx_mut(), &module, it.function, &it.body));
        }
        let body = run.bodies.get(step).filter(|body| !run.constants.iter().any(|it| Rc::ptr_eq(&it.0, body)))?;
        let module = run.get_module(step).unwrap_or(self.document.module()).clone();
        run.constants.push((body.clone(), constant_rounds(self.document.ctx_mut(), &module, function, body)));
        Some(())
    }

    /// Runs `passes` on `function`, and returns its versions before and after them. With no passes, the module may be
    /// invalid. The second version has what `overlay` needs.
    pub fn run_passes(
        &mut self,
        function: GlobalId,
        passes: &[Pass],
        overlay: Option<Overlay>,
    ) -> Result<[FunctionVersion<'_>; 2], DriverError> {
        self.select(Some(function), passes);
        if overlay == Some(Overlay::Sccp) {
            self.propagate_constants(passes.len());
        }
        self.run.as_ref().and_then(|run| run.failure.clone()).map_or(Ok(()), Err)?;
        let versions = self.get_version(0).zip(self.get_version(passes.len()));
        versions.map(Into::into).ok_or(DriverError::InvalidInput)
    }
}
