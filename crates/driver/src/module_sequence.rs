//! One function through whole modules that were printed and parsed again, so that only matching tells what is the same.

use std::cell::OnceCell;
use std::rc::Rc;

use phiddle_ide::{is_same, remap_ids};
use phiddle_ir::{Attr, Body, Context, Global, GlobalId, InstId, Module};
use phiddle_passes::{Round, constant_rounds};
use phiddle_protocol::{Remark, Step, StepRange, StepState};
use phiddle_text::{Printer, Source, count, list};
use phiddle_verify::{Document, Verified};

use crate::history::PassHistory;
use crate::input::DriverError;
use crate::key::inst_key;
use crate::version::FunctionVersion;

/// The module after one pass.
pub struct SequenceStep {
    /// Its row in the list of steps.
    pub status: Step,
    /// The remarks of the pass on the function.
    pub remarks: Vec<phiddle_passes::Remark>,
    /// What a reader must know about the step.
    pub note: Option<String>,
    /// Why the module is not the pass's output. With this, it is shown but never counts as verified.
    pub error: Option<String>,
    /// A verified module that shares bodies with this one, so that those are not verified again.
    pub verified_base: Option<Verified>,
    module: Rc<StepModule>,
}

/// A module, which the steps that print none share with the step before.
struct StepModule {
    module: Module,
    verified: OnceCell<Result<Verified, String>>,
    /// The rounds of `sccp`, once that overlay was requested.
    constants: OnceCell<Vec<Round>>,
}

/// The steps of one function. All modules belong to one context, and are verified on demand.
pub struct ModuleSequence {
    /// The function.
    pub function: GlobalId,
    /// The input, and then a step for each pass.
    pub steps: Vec<SequenceStep>,
    /// The last body that the function had.
    latest: Option<Rc<Body>>,
}

impl SequenceStep {
    /// The module, which may be invalid.
    pub fn get_module(&self) -> &Module {
        &self.module.module
    }
}

impl ModuleSequence {
    /// A sequence with no step.
    pub fn new(function: GlobalId) -> Self {
        Self { function, steps: Vec::new(), latest: None }
    }

    /// The sequence of two modules that are not verified again, except for `function`.
    pub fn of_verified(ctx: &Context, function: GlobalId, modules: [&Verified; 2]) -> Self {
        let mut sequence = Self::new(function);
        for (name, verified) in ["input", "output"].into_iter().zip(modules) {
            let step = &sequence.push_matched(ctx, name, verified.module().clone()).module;
            let mut verified = verified.clone();
            let body = step.module.body(function).map(|body| verified.check(ctx, function, Body::clone(body)));
            if let Ok(body) = body.transpose() {
                body.into_iter().for_each(|body| verified.replace(body));
                step.verified.get_or_init(|| Ok(verified));
            }
        }
        sequence
    }

    /// The function at `step`, if it is defined there.
    pub fn get_body(&self, step: usize) -> Option<&Rc<Body>> {
        self.steps.get(step)?.get_module().body(self.function)
    }

    /// Appends the output of the pass `name`. The function gets the handles that it has in the step before.
    pub fn push_matched(&mut self, ctx: &Context, name: &str, mut module: Module) -> &mut SequenceStep {
        if let Some((latest, body)) = self.latest.as_ref().zip(module.body(self.function)) {
            module.set_body(self.function, Rc::new(remap_ids(latest, latest, Body::clone(body))));
        }
        self.push(ctx, name, module)
    }

    /// Appends the output of the pass `name`, in which the function has kept its handles.
    pub fn push(&mut self, ctx: &Context, name: &str, module: Module) -> &mut SequenceStep {
        let (mut state, mut note, mut remarks) = (StepState::Idle, String::new(), Vec::new());
        if let Some(previous) = self.steps.last().map(SequenceStep::get_module) {
            remarks.extend(describe_attribute_changes(ctx, [previous, &module], self.function));
            let change = describe_change([previous, &module].map(|it| it.global(self.function)));
            state = if change.is_some() { StepState::Changed } else { StepState::Unchanged };
            note = change.unwrap_or_default();
        }
        self.latest = module.body(self.function).cloned().or(self.latest.take());
        let module = Rc::new(StepModule { module, verified: OnceCell::new(), constants: OnceCell::new() });
        self.steps.push_mut(SequenceStep {
            status: Step::new(name, state, note),
            remarks,
            note: None,
            error: None,
            verified_base: None,
            module,
        })
    }

    /// Appends a step that has the module of the step before, if there is one.
    pub fn push_unchanged(&mut self, name: &str) -> Option<&mut SequenceStep> {
        let (status, module) =
            (Step::new(name, StepState::Unchanged, String::new()), self.steps.last()?.module.clone());
        Some(self.steps.push_mut(SequenceStep {
            status,
            remarks: Vec::new(),
            note: None,
            error: None,
            verified_base: None,
            module,
        }))
    }

    /// The module at `step`, if it is valid.
    pub fn verify_step(&self, ctx: &Context, step: usize) -> Result<&Verified, DriverError> {
        let SequenceStep { status, module, error, verified_base, .. } =
            self.steps.get(step).ok_or(DriverError::NoSuchStep)?;
        error.clone().map_or(Ok(()), |error| Err(DriverError::StepFailed(error)))?;
        let result = module.verified.get_or_init(|| {
            let base =
                verified_base.clone().or_else(|| Document::new("").verified()).expect("the empty module is valid");
            base.check_module(ctx, module.module.clone()).map_err(|mut errors| errors.swap_remove(0).message)
        });
        result.as_ref().map_err(|cause| {
            DriverError::StepFailed(format!("The module after `{}` is not valid: {cause}.", status.name))
        })
    }

    /// Finds the rounds of `sccp` at `step`, unless they are cached.
    pub fn propagate_constants(&self, ctx: &mut Context, step: usize) {
        if let Some(body) = self.get_body(step).filter(|_| self.verify_step(ctx, step).is_ok()) {
            let StepModule { module, constants, .. } = &*self.steps[step].module;
            constants.get_or_init(|| constant_rounds(ctx, module, self.function, body));
        }
    }

    /// The function at `step`. `source` has the context.
    pub fn get_version<'a>(&'a self, source: &'a Source, step: usize) -> Option<FunctionVersion<'a>> {
        let (body, StepModule { module, constants, .. }) = (self.get_body(step)?, &*self.steps[step].module);
        let (is_verified, constants) =
            (self.verify_step(&source.ctx, step).is_ok(), constants.get().map(Vec::as_slice));
        Some(FunctionVersion { source, module, function: self.function, body, is_verified, constants })
    }

    /// The history in which the steps of `range` are compared. `range` must be within the sequence.
    pub fn get_history<'a>(&'a self, source: &'a Source, range: StepRange) -> PassHistory<'a> {
        let (before, after) = (range.before as usize, range.after as usize);
        let mut remarks = Vec::new();
        for (step, SequenceStep { remarks: own, .. }) in (0..).zip(&self.steps).take(after + 1).skip(before + 1) {
            remarks.extend(own.iter().map(|it| Remark {
                step,
                changed: it.changed,
                message: it.message.clone(),
                key: it.inst.map(inst_key),
            }));
        }
        let get_status = |step: &SequenceStep| Step { has_remarks: !step.remarks.is_empty(), ..step.status.clone() };
        let note = match self.verify_step(&source.ctx, after) {
            Err(error) => Some(error.to_string()),
            Ok(_) if self.get_body(after).is_none() => Some("The function is not defined at this step.".to_owned()),
            Ok(_) => self.steps[after].note.clone().filter(|_| before + 1 == after),
        };
        PassHistory {
            function: Some(source.ctx.symbols.plain(source.ctx.global_names[self.function]).into_owned()),
            has_separate_modules: true,
            steps: self.steps.iter().map(get_status).collect(),
            range,
            sides: [before, after].map(|step| self.get_version(source, step)),
            bodies: (self.steps.iter())
                .map(|step| Some(&**step.get_module().body(self.function).filter(|_| step.error.is_none())?))
                .collect(),
            remarks,
            note,
            ..PassHistory::default()
        }
    }
}

/// A step's note for a function whose instruction count goes from `before` to `after`.
fn describe_growth(before: usize, after: usize) -> String {
    match before.cmp(&after) {
        std::cmp::Ordering::Less => format!("+{}", count(after - before, "instruction")),
        std::cmp::Ordering::Greater => format!("\u{2212}{}", count(before - after, "instruction")),
        std::cmp::Ordering::Equal => "changed".to_owned(),
    }
}

/// A step's note, if the function differs. Of its metadata, only the number of attachments is compared.
fn describe_change(globals: [Option<&Global>; 2]) -> Option<String> {
    let get_header = |global: Option<&Global>| {
        let (global, function) = (global?, global?.function()?);
        let own = (function.convention, function.attrs, function.personality);
        Some((global.ty, global.linkage, global.unnamed_addr, global.visibility, global.align, own))
    };
    let (before, after) = match globals.map(|global| global?.body()) {
        [None, None] => return None,
        [None, Some(_)] => return Some("added".to_owned()),
        [Some(_), None] => return Some("deleted".to_owned()),
        [Some(before), Some(after)] => (before, after),
    };
    let has_same_attachments = |inst: InstId| before[inst].attachments.len() == after[inst].attachments.len();
    if !is_same(before, after) || !before.inst_ids().all(has_same_attachments) {
        return Some(describe_growth(before.inst_ids().count(), after.inst_ids().count()));
    }
    (get_header(globals[0]) != get_header(globals[1])).then(|| "attributes".to_owned())
}

/// Remarks on the attributes of `function`, which a listing shows only as the number of a group.
fn describe_attribute_changes(ctx: &Context, modules: [&Module; 2], function: GlobalId) -> Vec<phiddle_passes::Remark> {
    let sets = modules.map(|module| {
        let attrs = module.global(function)?.function()?.attrs.function;
        Some(Vec::from_iter(module.function_attrs(ctx, attrs)))
    });
    let [Some(before), Some(after)] = &sets else { return Vec::new() };
    let describe = |(verb, own, other): (&str, &Vec<&Attr>, &Vec<&Attr>)| {
        let names: Vec<_> = own
            .iter()
            .filter(|it| !other.contains(it))
            .map(|&it| Printer::attr_text(ctx, it).trim().to_owned())
            .collect();
        let message = format!("the function {verb} {}", list(&names, "and"));
        (!names.is_empty()).then_some(phiddle_passes::Remark { changed: true, inst: None, message })
    };
    [("gains", after, before), ("loses", before, after)].into_iter().filter_map(describe).collect()
}
