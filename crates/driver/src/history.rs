//! The history of one function through the steps, whether those are Phiddle's passes or the dumps of a log.

use phiddle_ir::Body;
use phiddle_protocol::{Key, Remark, Step, StepRange};
use phiddle_text::Diagnostic;

use crate::abi::Violations;
use crate::key::{inst_key, key_of};
use crate::version::FunctionVersion;

/// What a query finds in the input.
#[derive(Default)]
pub struct PassHistory<'a> {
    /// Whether the steps are the dumps of a pass log.
    pub is_log: bool,
    /// Whether the steps were parsed from separate texts, whose numbers of metadata are unrelated.
    pub has_separate_modules: bool,
    /// Whether `@tgt` follows the passes as one more step.
    pub is_pair: bool,
    /// The function's name, if the input has any function.
    pub function: Option<String>,
    /// The input, then a step for each pass.
    pub steps: Vec<Step>,
    /// The steps compared.
    pub range: StepRange,
    /// The function at each of those, where it exists.
    pub sides: [Option<FunctionVersion<'a>>; 2],
    /// The function at each step that was reached. `None` where a step does not show all of it.
    pub bodies: Vec<Option<&'a Body>>,
    /// The function as it stands in the editor.
    pub input: Option<FunctionVersion<'a>>,
    /// `@tgt`, if the right side shows it.
    pub target: Option<FunctionVersion<'a>>,
    /// The violations of the chosen ABI at each step that was reached.
    pub violations: &'a [Violations],
    /// The diagnostics of the text.
    pub diagnostics: &'a [Diagnostic],
    /// The remarks of the passes between the compared steps.
    pub remarks: Vec<Remark>,
    /// Why the passes did not get to the right side. Then both sides are the input.
    pub halted: Option<String>,
    /// What a reader must know about the comparison.
    pub note: Option<String>,
    /// Whether a pass skipped the function, because it is marked `optnone`.
    pub skipped: bool,
}

impl PassHistory<'_> {
    /// The step that created the instruction or block `key`, and the step that removed it. `key` is of a compared step.
    pub fn find_lifetime(&self, key: Key) -> [Option<u32>; 2] {
        let is_in_step = |step: u32| {
            let body = (*self.bodies.get(step as usize)?)?;
            Some(match key {
                Key::Inst(_) => body.inst_ids().any(|inst| inst_key(inst) == key),
                _ => body.locals().any(|local| key_of(local) == Some(key)),
            })
        };
        let Some(start) =
            [self.range.before, self.range.after].into_iter().find(|&step| is_in_step(step) == Some(true))
        else {
            return [None; 2];
        };
        let last_without = (0..start).rfind(|&step| is_in_step(step) == Some(false));
        let creating_step =
            last_without.and_then(|last| (last + 1..=start).find(|&step| is_in_step(step) == Some(true)));
        [creating_step, (start + 1..self.bodies.len() as u32).find(|&step| is_in_step(step) == Some(false))]
    }
}

/// `requested`, clamped to `step_count` steps; without it, the first step and the last.
pub fn clamp_step_range(requested: Option<StepRange>, step_count: usize) -> StepRange {
    let last = step_count.saturating_sub(1) as u32;
    let after = requested.map_or(last, |range| range.after.min(last));
    StepRange { before: requested.map_or(0, |range| range.before.min(after)), after }
}
