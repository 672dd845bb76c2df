//! Finds the goals of a step that no answer can meet.
//!
//! An answer is assumed to keep the functions of the starting IR, with their types. The search is incomplete: goals that
//! pass it may still be too hard to meet.

use phiddle_interpreter::{ExpectedValue, Interpreter};
use phiddle_ir::{Context, Module, Opcode, Signature, TypeId};
use phiddle_pnacl::Pnacl;
use phiddle_protocol::Abi;
use phiddle_text::{count, list, nearest};
use phiddle_verify::Document;

use super::call::{find_signature, has_returned, parse_expected, run_call};
use super::goal::{Call, Condition, Counted, Goal};
use super::loop_scope::list_loop_blocks;
use super::step::ParsedStep;

/// Fails with a message that quotes the first goal of `step` that cannot be met, and gives the cause.
pub fn validate_goals(step: &ParsedStep) -> Result<(), String> {
    if step.goals.is_empty() {
        return Ok(());
    }
    let (start, original) = (Document::new(&*step.shown.start.text), Document::new(step.get_original()));
    for goal in &step.goals {
        validate_goal(goal, &start, &original).map_err(|cause| format!("`{}` cannot be met: {cause}", goal.source))?;
    }
    for goal in &step.goals {
        let conflicts = |other: &&Goal| has_other_result(goal, other, &start) || is_excluded_by_abi(goal, other);
        if let Some(other) = step.goals.iter().find(conflicts) {
            return Err(describe_conflict(&[goal, other]));
        }
        validate_against_original(goal, &step.goals, &original)?;
        validate_upper_bound(goal, &step.goals)?;
    }
    Ok(())
}

fn describe_conflict(goals: &[&Goal]) -> String {
    let sources = Vec::from_iter(goals.iter().map(|goal| goal.source.as_str()));
    format!("the goals {} contradict each other", list(&sources, "and"))
}

fn validate_goal(goal: &Goal, start: &Document, original: &Document) -> Result<(), String> {
    match &goal.condition {
        Condition::Returns(call, expected) => validate_call(call, Some(expected), start, original),
        Condition::Jumps(call, _) => validate_call(call, None, start, original),
        // A pass may create the header, and an answer may add the loop that a lower bound asks for.
        Condition::InLoops(bound, Some(header)) if !goal.is_of_output && matches!(**bound, Condition::AtMost(..)) => {
            match start.is_valid() && list_loop_blocks(start.ctx(), start.module(), Some(header)).is_empty() {
                true => Err(format!("the starting IR has no loop with the header `{header}`")),
                false => Ok(()),
            }
        }
        Condition::Refines(name) => {
            let names = get_function_names(original, true);
            match name {
                Some(name) if !names.contains(name) => Err(describe_unknown_function("the original", name, &names)),
                None if names.is_empty() => Err("the original defines no function".into()),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// The names of the functions that `document` defines, and without `is_defined` also of those that it declares.
fn get_function_names(document: &Document, is_defined: bool) -> Vec<String> {
    let ctx = document.ctx();
    let functions = document.module().globals().filter(|(_, global)| ctx.types.signature(global.ty).is_some());
    let functions = functions.filter(|(_, global)| !is_defined || global.body().is_some());
    functions.map(|(id, _)| ctx.symbols.plain(ctx.global_names[id]).into_owned()).collect()
}

fn describe_unknown_function(module_name: &str, name: &str, known_names: &[String]) -> String {
    let suggestion = nearest(name, known_names.iter().map(String::as_str));
    let suggestion = suggestion.map(|known| format!("; did you mean `@{known}`?")).unwrap_or_default();
    format!("{module_name} has no function `@{name}`{suggestion}")
}

/// Checks the arguments of `call` and its `expected` result against the type of its function.
fn validate_call(call: &Call, expected: Option<&str>, start: &Document, original: &Document) -> Result<(), String> {
    let find_in =
        |document| Some((document, find_signature(Document::ctx(document), document.module(), &call.function)?));
    let Some((document, signature)) = find_in(start).or_else(|| find_in(original)) else {
        let names = get_function_names(start, false);
        // With no function to start from, the exercise is to write one. A syntax error can hide a definition.
        let may_be_hidden =
            !start.is_valid() && String::from_utf8_lossy(start.text()).contains(&format!("@{}(", call.function));
        return match names.is_empty() || may_be_hidden {
            true => Ok(()),
            false => Err(describe_unknown_function("the starting IR", &call.function, &names)),
        };
    };
    let (ctx, module) = (document.ctx(), document.module());
    let param_types = &ctx.types.lists[signature.params];
    if param_types.iter().chain([&signature.result]).any(|&ty| ty == TypeId::UNKNOWN) {
        return Ok(());
    }
    parse_arguments(ctx, module, call, signature)?;
    let Some(expected) = expected else { return Ok(()) };
    for address in parse_expected(ctx, module, signature.result, expected)?.get_addresses() {
        // `→` starts a pointer as a run prints it, which may name an object that is no global.
        let name = address.strip_prefix('@').and_then(|rest| rest.split([' ', '+']).next());
        let is_known = name.is_some_and(|name| module.find(ctx, name.trim_matches('"')).is_some());
        if !is_known && !address.starts_with('→') && !address.starts_with("0x") {
            return Err(format!("the pointer `{address}` is neither `null` nor a global of the starting IR"));
        }
    }
    Ok(())
}

/// The value of each argument of `call`. `None` stands for one that only a run can resolve.
fn parse_arguments(
    ctx: &Context,
    module: &Module,
    call: &Call,
    signature: Signature,
) -> Result<Vec<Option<ExpectedValue>>, String> {
    if module.find(ctx, &call.function).is_some_and(|function| Interpreter::takes_argv(ctx, module, function)) {
        return Ok(vec![None; call.arguments.len()]);
    }
    let param_types = &ctx.types.lists[signature.params];
    if param_types.len() != call.arguments.len() {
        let (expected, actual) = (count(param_types.len(), "argument"), call.arguments.len());
        return Err(format!("`@{}` takes {expected}, not {actual}", call.function));
    }
    let parse = |(index, (text, &ty)): (usize, (&String, &TypeId))| {
        // `=1` is the same as the first argument.
        let repeated = text.strip_prefix('=').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
        if repeated.is_some_and(|earlier| earlier < index && param_types[earlier] == ty) {
            return Ok(None);
        }
        let value =
            parse_expected(ctx, module, ty, text).map_err(|cause| format!("in argument {}, {cause}", index + 1))?;
        let has_address = value.get_addresses().next().is_some();
        Ok((!has_address).then_some(value))
    };
    call.arguments.iter().zip(param_types).enumerate().map(parse).collect()
}

/// Whether two `returns` goals expect different results of the same call.
fn has_other_result(goal: &Goal, other: &Goal, start: &Document) -> bool {
    let (Condition::Returns(call, expected), Condition::Returns(other_call, other_expected)) =
        (&goal.condition, &other.condition)
    else {
        return false;
    };
    let (ctx, module) = (start.ctx(), start.module());
    let compare = || {
        let signature = find_signature(ctx, module, &call.function)?;
        let [arguments, other_arguments] =
            [call, other_call].map(|it| parse_arguments(ctx, module, it, signature).ok());
        let pairs = arguments?.into_iter().zip(other_arguments?).zip(call.arguments.iter().zip(&other_call.arguments));
        let is_same_call = pairs.into_iter().all(|(values, texts)| match values {
            // NaNs compare equal, but a function can tell them apart.
            (Some(left), Some(right)) if !left.has_nan(ctx) => left.is_equal(ctx, &right),
            _ => texts.0 == texts.1,
        });
        let [result, other_result] =
            [expected, other_expected].map(|text| parse_expected(ctx, module, signature.result, text).ok());
        Some(is_same_call && !result?.is_equal(ctx, &other_result?))
    };
    goal.is_of_output == other.is_of_output
        && (&call.function, call.arguments.len()) == (&other_call.function, other_call.arguments.len())
        && compare() == Some(true)
}

/// Whether `goal` requires an opcode that the ABI of `other` does not have.
fn is_excluded_by_abi(goal: &Goal, other: &Goal) -> bool {
    let (Condition::AtLeast(1.., Counted::Op(op)), Condition::Abi(Abi::Pnacl)) = (&goal.condition, &other.condition)
    else {
        return false;
    };
    goal.is_of_output == other.is_of_output && !Pnacl::allows_opcode(*op)
}

/// Fails if `goal` expects another result than that of a function which one of `goals` requires to be refined.
fn validate_against_original(goal: &Goal, goals: &[Goal], original: &Document) -> Result<(), String> {
    let Condition::Returns(call, expected) = &goal.condition else { return Ok(()) };
    // With `refines @f`, the result may still change through a callee.
    let is_leaf = || {
        let body = original.module().find(original.ctx(), &call.function).and_then(|id| original.module().body(id));
        body.is_some_and(|body| body.inst_ids().all(|inst| body.call(inst).is_none() && body[inst].op != Opcode::Load))
    };
    let covers_call = |other: &&Goal| match &other.condition {
        Condition::Refines(name) => name.as_ref().is_none_or(|name| *name == call.function && is_leaf()),
        _ => false,
    };
    let (Some(refines), Some(module)) = (goals.iter().find(covers_call), original.verified()) else { return Ok(()) };
    let ctx = original.ctx();
    let Ok((machine, actual)) = run_call(ctx, &module, call) else { return Ok(()) };
    let observation = machine.observation(ctx);
    let is_determined = !observation.has_chosen && observation.result.iter().all(|scalar| scalar.unknown == 0);
    if is_determined && !has_returned(ctx, &module, call, (&machine, &actual), expected) {
        return Err(format!("{}: in the original, {call} returns `{actual}`", describe_conflict(&[refines, goal])));
    }
    Ok(())
}

/// Fails if `goal` is an `at most` whose bound is below what the other `goals` require.
fn validate_upper_bound(goal: &Goal, goals: &[Goal]) -> Result<(), String> {
    let (condition, scope) = match &goal.condition {
        Condition::InLoops(bound, header) => (&**bound, Some(header)),
        condition => (condition, None),
    };
    let Condition::AtMost(maximum, bounded) = *condition else { return Ok(()) };
    let is_in_scope = |other: &Goal| match (scope, &other.condition) {
        (Some(header), Condition::InLoops(_, other_header)) => header.is_none() || header == other_header,
        _ => scope.is_none(),
    };
    // The greatest lower bound of each thing that counts towards `bounded`, with the goal that sets it.
    let mut bounds: Vec<(Counted, usize, &Goal)> = Vec::new();
    for other in goals.iter().filter(|other| other.is_of_output == goal.is_of_output && is_in_scope(other)) {
        for (minimum, counted) in
            get_lower_bounds(&other.condition).into_iter().filter(|it| counts_towards(it.1, bounded))
        {
            match bounds.iter_mut().find(|bound| bound.0 == counted) {
                Some(bound) if bound.1 >= minimum => {}
                Some(bound) => *bound = (counted, minimum, other),
                None => bounds.push((counted, minimum, other)),
            }
        }
    }
    // Instructions with different opcodes add up. Any other bound stands alone.
    let (opcode_bounds, other_bounds): (Vec<_>, Vec<_>) =
        bounds.into_iter().partition(|it| matches!(it.0, Counted::Op(_)));
    for group in other_bounds.chunks(1).chain([&opcode_bounds[..]]) {
        let minimum = group.iter().fold(0, |sum: usize, bound| sum.saturating_add(bound.1));
        if minimum > maximum {
            let conflicting = Vec::from_iter([goal].into_iter().chain(group.iter().map(|bound| bound.2)));
            return Err(format!(
                "{}: an answer needs at least {}",
                describe_conflict(&conflicting),
                bounded.amount(minimum)
            ));
        }
    }
    Ok(())
}

/// What each module that meets `condition` has at least.
fn get_lower_bounds(condition: &Condition) -> Vec<(usize, Counted)> {
    match condition {
        Condition::AtLeast(0, _) | Condition::AtMost(..) | Condition::Verifies | Condition::Abi(_) => Vec::new(),
        Condition::AtLeast(minimum, counted) => vec![(*minimum, *counted), (1, Counted::Blocks)],
        Condition::InLoops(bound, _) => get_lower_bounds(bound),
        Condition::Returns(..) | Condition::Jumps(..) => vec![(1, Counted::Op(Opcode::Ret))],
        Condition::Refines(_) | Condition::ThreadsPass => vec![(1, Counted::Blocks)],
        // The entry block cannot be in a loop, and the loop has an access and a terminator.
        Condition::Monotonic | Condition::Independent => vec![(2, Counted::Blocks), (3, Counted::Instructions)],
    }
}

/// Whether a module with n of `part` has at least n of `whole`.
fn counts_towards(part: Counted, whole: Counted) -> bool {
    match (part, whole) {
        (Counted::Op(op), Counted::Instructions) => !op.is_debug_record(),
        (Counted::Op(op), Counted::Blocks) => op.is_terminator(),
        (Counted::Blocks, Counted::Instructions) => true,
        _ => part == whole,
    }
}
