//! Reductions that remove instructions, and give their users other operands.

use phiddle_interpreter::InstLocation;
use phiddle_ir::{Body, GlobalId, InstId, Opcode, Span, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Plan, list_culprits};
use crate::edit::Edit;
use crate::subject::{Scope, Subject};

/// How many instructions before a load are searched for the store that it reads.
const MAX_STORE_DISTANCE: usize = 200;

/// What takes the place of a removed instruction.
#[derive(Clone)]
enum Substitute {
    Constant(String),
    /// Its own operand at this index.
    Operand(usize),
    /// The value of the last store to its address.
    StoredValue,
}

/// Each operand in `body` that has its own text, with the span of that text.
pub fn list_uses(body: &Body) -> impl Iterator<Item = (Value, Span)> {
    body.operand_pool.iter().copied().zip(body.operand_spans.iter().copied()).filter(|it| !it.1.is_empty())
}

/// The instructions of `function` that are not to be removed: the culprits, and those that an anchor or a statement
/// with a syntax error names.
fn list_pinned(subject: &Subject, function: GlobalId) -> FxHashSet<InstId> {
    let (body, mut pinned) = (subject.get_body(function), FxHashSet::from_iter(list_culprits(subject, function)));
    if !subject.document.is_valid() {
        pinned.extend(list_uses(body).filter(|it| subject.has_anchor(it.1)).filter_map(|it| it.0.as_inst()));
        let broken = pinned.iter().filter(|&&inst| body[inst].is_broken() || body[inst].op.is_invalid());
        let tokens = broken.flat_map(|&inst| subject.outline.find_tokens(body[inst].span));
        let names: FxHashSet<&[u8]> = tokens.map(|index| subject.get_token_text(index)).collect();
        pinned.extend(body.inst_ids().filter(|&it| names.contains(subject.spell_local(body, it.into()).as_bytes())));
    }
    pinned
}

/// Whether the control flow needs `inst`, or it has no text.
fn is_structural(body: &Body, inst: InstId) -> bool {
    body[inst].op.is_terminator() || body[inst].op.is_eh_pad() || body[inst].span.is_empty()
}

/// The last store before `load` in its block that has the same address and type.
fn find_store(subject: &Subject, body: &Body, load: InstId) -> Option<InstId> {
    let (insts, address) = (&body[body[load].block].insts, *body.operands(load).first()?);
    let earlier = insts[..insts.binary_search(&load).ok()?].iter().rev().take(MAX_STORE_DISTANCE);
    let store =
        earlier.copied().find(|&it| body[it].op == Opcode::Store && body.operands(it).get(1) == Some(&address))?;
    (body.type_of(subject.document.ctx(), body.operands(store)[0]) == body[load].ty).then_some(store)
}

fn replace_instructions(subject: &Subject, function: GlobalId, chosen: &[(InstId, Substitute)]) -> Vec<Edit> {
    let (body, mut edits) = (subject.get_body(function), Vec::new());
    let mut texts = FxHashMap::<Value, &[u8]>::default();
    for (inst, substitute) in chosen {
        let get_operand = |user: InstId, index: usize| {
            let own_text = subject.get_text(body.operand_span(user, index));
            body.operands(user).get(index).map(|operand| texts.get(operand).copied().unwrap_or(own_text))
        };
        let text = match substitute {
            Substitute::Constant(text) => Some(text.as_bytes()),
            Substitute::Operand(index) => get_operand(*inst, *index),
            Substitute::StoredValue => find_store(subject, body, *inst).and_then(|store| get_operand(store, 0)),
        };
        let Some(text) = text else { return Vec::new() };
        texts.insert((*inst).into(), text);
        edits.push(Edit::delete_lines(subject.document.text(), body[*inst].span));
    }
    edits.extend(list_uses(body).filter_map(|(value, span)| Some(Edit::replace(span, *texts.get(&value)?))));
    edits
}

fn plan_replacements<'a>(
    subject: &'a Subject,
    scope: Scope,
    mut choose: impl FnMut(&Body, InstLocation) -> Option<Substitute>,
) -> Plan<'a> {
    let mut pinned = FxHashMap::default();
    let choose = |location @ InstLocation { function, inst }| {
        let body = subject.get_body(function);
        let is_pinned = pinned.entry(function).or_insert_with(|| list_pinned(subject, function)).contains(&inst);
        let substitute = if is_pinned || is_structural(body, inst) { None } else { choose(body, location) }?;
        // On one side, a constant would fold the very instructions that differ.
        let is_allowed = scope != Scope::OneSide
            || match substitute {
                Substitute::Constant(_) => !body.operand_pool.contains(&inst.into()),
                Substitute::Operand(index) => body.operands(inst)[index].is_local(),
                Substitute::StoredValue => true,
            };
        is_allowed.then_some(substitute)
    };
    Plan::from_instructions((subject, scope), choose, replace_instructions)
}

fn choose_constant(subject: &Subject, InstLocation { function, inst }: InstLocation) -> Substitute {
    Substitute::Constant(subject.spell_substitute(function, inst.into()))
}

pub fn remove_instructions(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_replacements(subject, scope, |_, location| Some(choose_constant(subject, location)))
}

/// Removes the calls of defined functions that have returned to a function of the stack. Each may save much of a run.
pub fn remove_finished_calls(subject: &Subject, _: Scope) -> Plan<'_> {
    plan_replacements(subject, Scope::Module, |body, location| {
        let callee = subject.document.ctx().as_global(body.call(location.inst)?.callee)?;
        let is_on_stack = subject.evidence.stack.iter().any(|frame| frame.function == location.function);
        (is_on_stack && subject.find_run(callee).is_some()).then(|| choose_constant(subject, location))
    })
}

/// The instructions that the culprits of `function` depend on, through operands and through stores. With
/// `keeps_conditions`, also those that its terminators depend on.
fn compute_slice(subject: &Subject, function: GlobalId, keeps_conditions: bool) -> FxHashSet<InstId> {
    let (body, mut pending) = (subject.get_body(function), list_culprits(subject, function));
    let mut stores = FxHashMap::<Value, Vec<InstId>>::default();
    for inst in body.inst_ids() {
        match (body[inst].op, body.operands(inst)) {
            (Opcode::Store, &[_, address]) => stores.entry(address).or_default().push(inst),
            (op, _) if op == Opcode::Invoke || op.is_terminator() && keeps_conditions => pending.push(inst),
            _ => {}
        }
    }
    let mut slice = FxHashSet::default();
    while let Some(inst) = pending.pop() {
        if !slice.insert(inst) {
            continue;
        }
        for operand in body.operands(inst) {
            pending.extend(operand.as_inst().into_iter().chain(stores.remove(operand).unwrap_or_default()));
        }
    }
    slice
}

/// The edits that remove what the culprits of `function` do not seem to depend on.
pub fn delete_outside_slice(subject: &Subject, function: GlobalId, keeps_conditions: bool) -> Vec<Edit> {
    let (body, slice) = (subject.get_body(function), compute_slice(subject, function, keeps_conditions));
    let pinned = list_pinned(subject, function);
    let outside = body.inst_ids().filter(|it| !slice.contains(it) && !pinned.contains(it) && !is_structural(body, *it));
    let chosen: Vec<_> =
        outside.map(|inst| (inst, choose_constant(subject, InstLocation { function, inst }))).collect();
    replace_instructions(subject, function, &chosen)
}

/// Removes what is outside the slice, in the functions that have a culprit. One test often settles all of it.
pub fn remove_outside_slice(subject: &Subject, scope: Scope) -> Plan<'_> {
    let functions = subject.list_functions(scope).into_iter().filter(|&it| !list_culprits(subject, it).is_empty());
    Plan::from_edits(subject, functions.map(|function| delete_outside_slice(subject, function, true)))
}

/// Replaces instructions with their operand at `INDEX`, where that has the same type.
pub fn forward_operand<const INDEX: usize>(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_replacements(subject, scope, |body, InstLocation { inst, .. }| {
        let (ctx, &operand) = (subject.document.ctx(), body.operands(inst).get(INDEX)?);
        let is_address = body[inst].op == Opcode::Load || INDEX == 0 && body[inst].op.is_call();
        let is_plain = operand.as_const().is_none_or(|constant| ctx.constants[constant].kind.is_plain());
        let is_forced = body[inst].op == Opcode::Phi && body.operands(inst).len() == 2;
        (body.type_of(ctx, operand) == body[inst].ty && !is_address && (is_plain || is_forced))
            .then_some(Substitute::Operand(INDEX))
    })
}

/// Replaces loads with the value that was stored earlier in their block.
pub fn forward_stores(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_replacements(subject, scope, |body, InstLocation { inst, .. }| {
        (body[inst].op == Opcode::Load && find_store(subject, body, inst).is_some()).then_some(Substitute::StoredValue)
    })
}

/// Replaces single operands with constants. In a pair, that would edit one side.
pub fn replace_operands(subject: &Subject, scope: Scope) -> Plan<'_> {
    let (ctx, mut items) = (subject.document.ctx(), Vec::new());
    for function in subject.list_functions(scope).into_iter().filter(|_| subject.evidence.function_pairs.is_empty()) {
        let body = subject.get_body(function);
        for inst in body.inst_ids().filter(|&inst| !body[inst].is_broken()) {
            for (index, &operand) in body.operands(inst).iter().enumerate().skip(usize::from(body[inst].op.is_call())) {
                let is_compound = operand.as_const().is_some_and(|it| !ctx.constants.operands(it).is_empty());
                if is_compound || ctx.as_global(operand).is_some() || operand.is_local() && operand.as_block().is_none()
                {
                    let text = subject.spell_substitute(function, operand);
                    items.push(vec![Edit::replace(body.operand_span(inst, index), text)]);
                }
            }
        }
    }
    Plan::from_edits(subject, items)
}
