//! One run of a function in the interpreter, and how two runs differ in what a caller can see.

use phiddle_analysis::FunctionView;
use phiddle_interpreter::semantics::float;
use phiddle_interpreter::{Interpreter, Observation, Scalar, Stream, Termination};
use phiddle_ir::{Type, TypeId};

use crate::counterexample::Behaviour;
use crate::encode::lane_types;

/// How many bytes of output a counterexample shows.
const SHOWN_OUTPUT_BYTES: usize = 200;

/// A run that has ended.
pub(crate) struct Execution {
    pub interpreter: Interpreter,
    pub end: Termination,
    pub observation: Observation,
    output: Vec<u8>,
}

/// Whether `target` is something that `source` cannot be. Undefined bits can be anything.
fn contradicts(source: &Scalar, target: &Scalar) -> bool {
    !source.is_poison() && (target.is_poison() || (source.bits ^ target.bits) & !source.unknown != 0)
}

fn find_contradiction(source: &[Scalar], target: &[Scalar]) -> Option<usize> {
    source.iter().zip(target).position(|(source, target)| contradicts(source, target))
}

/// Makes each scalar of `own` that is within `reach` of one that differs in `other` match any value.
fn mask_differences(own: &mut [Scalar], other: &[Scalar], reach: usize) {
    let indices: Vec<_> = (0..own.len().min(other.len())).filter(|&it| own[it].bits != other[it].bits).collect();
    for index in indices {
        let range = index.saturating_sub(reach)..own.len().min(index + reach + 1);
        own[range].iter_mut().filter(|it| !it.is_poison()).for_each(make_undefined);
    }
}

fn make_undefined(scalar: &mut Scalar) {
    *scalar = Scalar { unknown: u64::MAX, ..Scalar::default() };
}

impl Execution {
    pub fn new(scope: FunctionView<'_>, interpreter: Interpreter, end: Termination) -> Self {
        let parts = interpreter.output().iter().filter(|part| part.0 == Stream::Out);
        let output = parts.flat_map(|part| part.1.iter().copied()).collect();
        Self { observation: interpreter.observation(scope.ctx), interpreter, end, output }
    }

    /// Forgets all that differs in `shifted`, a run of the same function whose objects have other addresses. False if
    /// the course of the run depends on them.
    pub fn mask_addresses(&mut self, shifted: &Execution, pointer_bytes: usize) -> bool {
        let (own, other) = (&mut self.observation, &shifted.observation);
        mask_differences(&mut own.result, &other.result, 0);
        own.calls.iter_mut().zip(&other.calls).for_each(|it| mask_differences(&mut it.0.arguments, &it.1.arguments, 0));
        for ((_, bytes), (_, others)) in own.memory.iter_mut().zip(&other.memory) {
            mask_differences(bytes, others, pointer_bytes - 1);
        }
        let is_same_end =
            matches!((&self.end, &shifted.end), (Termination::Returned { .. }, Termination::Returned { .. }))
                || self.end == shifted.end;
        is_same_end && self.output == shifted.output && self.interpreter.steps() == shifted.interpreter.steps()
    }

    /// Forgets the bits of each NaN in the result of `source` where `target` has a NaN too.
    pub fn mask_nans(&mut self, target: &Execution, source: FunctionView<'_>) {
        let (ctx, mut start) = (source.ctx, 0);
        let signature = source.module.global(source.function).and_then(|global| ctx.types.signature(global.ty));
        for ty in lane_types(ctx, signature.map_or(TypeId::VOID, |it| it.result)).unwrap_or_default() {
            let range = start..start + ctx.types.scalar_bits(ty).unwrap_or(1).div_ceil(64) as usize;
            start = range.end;
            let Type::Float(kind) = ctx.types[ty] else { continue };
            let is_nan = |result: &[Scalar]| {
                let limbs = result.get(range.clone()).filter(|limbs| !limbs.iter().any(|limb| limb.is_poison()));
                let bits =
                    limbs.map(|limbs| limbs.iter().rev().fold(0, |high, limb| high << 64 | u128::from(limb.bits)));
                bits.is_some_and(|bits| float::to_f64(kind, bits).is_nan())
            };
            if is_nan(&self.observation.result) && is_nan(&target.observation.result) {
                self.observation.result[range].iter_mut().for_each(make_undefined);
            }
        }
    }

    fn get_termination(&self, differing_word: Option<(usize, Scalar)>) -> Behaviour {
        match self.interpreter.reports().last() {
            Some(report) if self.end == Termination::Undefined => Behaviour::Undefined(report.message.clone()),
            _ => Behaviour::Terminates { termination: self.end.clone(), differing_word },
        }
    }
}

/// The first thing that `target` does and `source` does not. Of memory, only the objects that `is_compared` count.
pub(crate) fn find_difference(
    source: &Execution,
    target: &Execution,
    is_compared: &dyn Fn(&str) -> bool,
) -> Option<[Behaviour; 2]> {
    let runs = [source, target];
    compare_ends(runs)
        .or_else(|| compare_calls(runs))
        .or_else(|| compare_output(runs))
        .or_else(|| compare_memory(runs, is_compared))
}

fn compare_ends(runs: [&Execution; 2]) -> Option<[Behaviour; 2]> {
    let [source, target] = runs.map(|run| &run.observation.result);
    let index = match runs.map(|run| &run.end) {
        [Termination::Returned { .. }, Termination::Returned { .. }] => find_contradiction(source, target)?,
        [Termination::Aborted(_), Termination::Aborted(_)] => return None,
        [Termination::Exited(a), Termination::Exited(b)] if a == b => return None,
        _ => return Some(runs.map(|run| run.get_termination(None))),
    };
    // The text of a value leaves out the payload of a NaN, the defined bits among undefined ones, and late elements.
    let is_ambiguous = runs[0].get_termination(None).to_string() == runs[1].get_termination(None).to_string();
    Some(runs.map(|run| run.get_termination(is_ambiguous.then(|| (index, run.observation.result[index])))))
}

fn compare_calls(runs: [&Execution; 2]) -> Option<[Behaviour; 2]> {
    // An attribute on any call may be true of the callee, whichever side has it.
    let all_calls = runs.iter().flat_map(|run| &run.observation.calls);
    let elidable: rustc_hash::FxHashSet<_> =
        all_calls.filter(|call| call.may_be_elided).map(|call| &call.callee).collect();
    let [source, target] = runs
        .map(|run| run.observation.calls.iter().filter(|call| !elidable.contains(&call.callee)).collect::<Vec<_>>());
    let is_same = |index: usize| {
        source.get(index).zip(target.get(index)).is_some_and(|(a, b)| {
            (&a.callee, a.arguments.len()) == (&b.callee, b.arguments.len())
                && find_contradiction(&a.arguments, &b.arguments).is_none()
        })
    };
    let index = (0..source.len().max(target.len())).find(|&index| !is_same(index))?;
    Some([source, target].map(|calls| Behaviour::Calls(calls.get(index).map(|&call| call.clone()))))
}

fn compare_output(runs: [&Execution; 2]) -> Option<[Behaviour; 2]> {
    let [source, target] = runs.map(|run| &run.output);
    let common_length = source.iter().zip(target).take_while(|(a, b)| a == b).count();
    let start = common_length.saturating_sub(SHOWN_OUTPUT_BYTES / 2);
    let describe = |output: &Vec<u8>| Behaviour::Prints {
        offset: start,
        bytes: output[start..output.len().min(start + SHOWN_OUTPUT_BYTES)].to_vec(),
    };
    (source != target).then(|| [source, target].map(describe))
}

fn compare_memory([source, target]: [&Execution; 2], is_compared: &dyn Fn(&str) -> bool) -> Option<[Behaviour; 2]> {
    let has_returned = matches!(source.end, Termination::Returned { .. });
    source.observation.memory.iter().filter(|_| has_returned).find_map(|(name, bytes)| {
        let others = &target.observation.memory.iter().find(|object| object.0 == *name)?.1;
        let offset = find_contradiction(bytes, others).filter(|_| is_compared(name))?;
        Some([bytes, others].map(|bytes| Behaviour::Stores { object: name.clone(), offset, byte: bytes[offset] }))
    })
}
