//! Runs the call of a `returns` or `jumps` goal, and compares its result with the expected value.

use phiddle_interpreter::{ExpectedValue, Interpreter, Limits, Options, StopReason, Termination, TypeLayouts};
use phiddle_ir::{Context, Module, Signature, TypeId};
use phiddle_protocol::Grade;
use phiddle_verify::Verified;

use super::goal::Call;

const LIMITS: Limits = Limits { steps: 5_000_000, memory: 64 << 20, depth: 10_000, output: 1 << 20 };

/// The finished run of `call` and its printed result, or the grade of a run that did not return.
pub fn run_call(ctx: &Context, module: &Verified, call: &Call) -> Result<(Interpreter, String), Grade> {
    let Call { function, arguments } = call.clone();
    let options = Options { function, arguments, limits: LIMITS, ..Options::default() };
    let mut machine = Interpreter::new(ctx, module, options).map_err(Grade::Missed)?;
    if machine.run(ctx, u64::MAX) == StopReason::Reading {
        machine.feed(&[], true);
        machine.run(ctx, u64::MAX);
    }
    Err(match machine.termination().cloned() {
        Some(Termination::Returned { value, .. }) => return Ok((machine, value.unwrap_or_else(|| "void".into()))),
        Some(Termination::Exited(status)) => Grade::Missed(format!("it exits with status {status}")),
        Some(Termination::Aborted(why)) => Grade::Missed(why),
        Some(Termination::Undefined) => {
            let why = machine.reports().last().map_or("", |report| &report.message);
            Grade::Missed(format!("its behaviour is undefined: {why}"))
        }
        Some(Termination::Unsupported(why) | Termination::Limit(why)) => Grade::Undecided(why),
        None => Grade::Undecided("the run did not end".into()),
    })
}

/// Whether `machine`, a finished run of `call` whose result is printed as `actual`, returned the value `expected`.
pub fn has_returned(
    ctx: &Context,
    module: &Verified,
    call: &Call,
    (machine, actual): (&Interpreter, &str),
    expected: &str,
) -> bool {
    let Some(signature) = find_signature(ctx, module.module(), &call.function) else { return false };
    match parse_expected(ctx, module.module(), signature.result, expected) {
        Ok(expected) => expected.is_result_of(ctx, machine),
        // A goal may quote a printed result that is no value, such as `uninitialised` or an abbreviated array.
        Err(_) => actual == expected || actual.rsplit(' ').next() == Some(expected),
    }
}

/// The type of the function `name`, if `module` defines or declares it.
pub fn find_signature(ctx: &Context, module: &Module, name: &str) -> Option<Signature> {
    ctx.types.signature(module.global(module.find(ctx, name)?)?.ty)
}

/// Parses `text` as a value of type `ty`, under the data layout of `module`.
pub fn parse_expected(ctx: &Context, module: &Module, ty: TypeId, text: &str) -> Result<ExpectedValue, String> {
    ExpectedValue::parse(ctx, &mut TypeLayouts::new(module.info.data_layout.clone()), ty, text)
}
