//! Reductions across calls: parameters, inlining, and a shorter way to the fault.

use std::ops::Range;

use phiddle_interpreter::InstLocation;
use phiddle_ir::{GlobalId, Opcode, Span, TypeId, Value};
use phiddle_text::{Printer, Tok, spell_name, spell_word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::instructions::list_uses;
use crate::edit::Edit;
use crate::subject::{Scope, Subject};

/// How many frames of the stack, from the innermost, may become the entry function's callee.
const MAX_ENTERED_FRAMES: usize = 32;

/// For each name of a global, the indices of the parentheses that follow it: in its header, and in direct calls.
fn index_argument_lists(subject: &Subject) -> FxHashMap<&[u8], Vec<usize>> {
    let (outline, mut lists) = (&subject.outline, FxHashMap::<_, Vec<_>>::default());
    for index in (1..outline.tokens.len()).filter(|&index| outline.get_kind(index) == Tok::LParen) {
        if matches!(outline.get_kind(index - 1), Tok::Global | Tok::GlobalId) {
            lists.entry(subject.get_token_text(index - 1)).or_default().push(index);
        }
    }
    lists
}

/// Removes parameters with their arguments. The function of a run keeps its own, and a pair loses only unused ones.
pub fn remove_parameters(subject: &Subject, _: Scope) -> Plan<'_> {
    let (ctx, module, evidence) = (subject.document.ctx(), subject.document.module(), &subject.evidence);
    let mut items: Vec<(Vec<GlobalId>, usize)> = Vec::new();
    for (function, global) in module.globals() {
        let Some(signature) = ctx.types.signature(global.ty).filter(|it| !it.variadic) else { continue };
        let functions = match evidence.function_pairs.iter().find(|pair| pair.contains(&function)) {
            Some(pair) if pair[0] == function => pair.to_vec(),
            Some(_) => continue,
            None if evidence.entry_functions.contains(&function) => continue,
            // The interpreter's library and the verifier know the signatures of declarations.
            None if global.is_declaration() && subject.document.is_valid() => continue,
            None if ctx.global_name(function).starts_with(b"llvm.") => continue,
            None => vec![function],
        };
        let bodies = functions.iter().filter_map(|&it| module.body(it)).filter(|_| functions.len() > 1);
        let used: FxHashSet<Value> = bodies.flat_map(|body| body.operand_pool.iter().copied()).collect();
        let indices = (0..signature.params.len()).filter(|&index| !used.contains(&Value::param(index)));
        items.extend(indices.map(|index| (functions.clone(), index)));
    }
    let lists = index_argument_lists(subject);
    Plan::new(items, move |items| {
        let mut edits = Vec::new();
        for items in items.chunk_by(|first, second| first.0 == second.0) {
            let is_removed = |index| items.iter().any(|item| item.1 == index);
            for &function in &items[0].0 {
                for &open in lists.get(subject.spell_global(function).as_bytes()).into_iter().flatten() {
                    edits.extend(subject.outline.delete_elements(&subject.outline.split_list(open), is_removed));
                }
                let Some(body) = module.body(function) else { continue };
                let removed: Vec<Value> = items.iter().map(|item| Value::param(item.1)).collect();
                let uses = list_uses(body).filter(|it| removed.contains(&it.0));
                edits.extend(uses.map(|(value, span)| Edit::replace(span, subject.spell_substitute(function, value))));
                // The number of an entry block without a label depends on the parameters.
                if let Some(&entry) = body.layout.first().filter(|&&entry| body[entry].span.is_empty())
                    && body.operand_pool.contains(&entry.into())
                {
                    let start = phiddle_text::line_start(subject.document.text(), body[entry].span.start);
                    edits.push(Edit::replace(Span::at(start), spell_name(ctx, "", body[entry].name) + ":\n"));
                }
            }
        }
        edits
    })
}

/// Makes the entry function call a function of the stack directly, with the arguments that it had.
pub fn enter_frame(subject: &Subject, scope: Scope) -> Plan<'_> {
    let (ctx, module, stack) = (subject.document.ctx(), subject.document.module(), &subject.evidence.stack);
    let enter = |frame: &InstLocation| {
        let entry = *subject.evidence.entry_functions.first().filter(|&&entry| entry != frame.function)?;
        let (entry_body, callee) = (subject.get_body(entry), module.global(frame.function)?);
        let spell_type = |ty| Printer::type_text(ctx, ty);
        let arguments = subject.get_body(frame.function).params.iter().enumerate().map(|(index, param)| {
            format!("{} {}", spell_type(param.ty), subject.spell_substitute(frame.function, Value::param(index)))
        });
        let convention = callee.function()?.convention.name().filter(|&name| name != "ccc");
        let call = format!(
            "call {}{} {}({})",
            convention.map(|name| format!("{name} ")).unwrap_or_default(),
            spell_type(ctx.types.signature(callee.ty)?.result),
            subject.spell_global(frame.function),
            arguments.collect::<Vec<_>>().join(", ")
        );
        let result = match ctx.types.signature(module.global(entry)?.ty)?.result {
            TypeId::VOID => "void".to_owned(),
            ty => format!("{} {}", spell_type(ty), subject.spell_constant(ty, None)),
        };
        let first = subject.outline.find_tokens(Span::at(entry_body[*entry_body.layout.first()?].span.start)).start;
        let span = Span::new(subject.outline.get_span_with_gap(first..first).start, entry_body.span.end);
        Some(Edit::replace(span, format!("\n  {call}\n  ret {result}\n}}")))
    };
    let frames = match scope {
        Scope::Frame(depth) => stack.get(depth..=depth).unwrap_or_default(),
        _ => &stack[..stack.len().min(MAX_ENTERED_FRAMES)],
    };
    // The last item is tried first, and the items exclude each other.
    let edits = frames.iter().rev().filter_map(enter).filter(|edit| !subject.has_anchor(edit.span));
    Plan::new(edits.collect(), |edits| edits[edits.len() - 1..].to_vec())
}

/// The edits that replace `call` with the one block of `callee`, and delete `callee`.
fn inline_call(subject: &Subject, call: InstLocation, callee: GlobalId) -> Option<Vec<Edit>> {
    let (ctx, outline) = (subject.document.ctx(), &subject.outline);
    let (caller_body, body) = (subject.get_body(call.function), subject.get_body(callee));
    let &[block] = &body.layout[..] else { return None };
    let (&last, insts) = body[block].insts.split_last()?;
    let argument_count = caller_body.call(call.inst)?.args.len();
    if !matches!(body[last].op, Opcode::Ret | Opcode::Unreachable) || argument_count != body.params.len() {
        return None;
    }
    let mut taken: FxHashSet<String> = caller_body.locals().map(|it| subject.spell_local(caller_body, it)).collect();
    let mut texts: FxHashMap<Value, Vec<u8>> = (0..argument_count)
        .map(|index| (Value::param(index), subject.get_text(caller_body.operand_span(call.inst, index + 1)).to_vec()))
        .collect();
    for &inst in insts.iter().filter(|&&inst| body[inst].ty != TypeId::VOID) {
        let stem = body[inst].name.symbol().map_or("v".into(), |symbol| ctx.symbols.lossy(symbol));
        let spell = |number| {
            format!(
                "%{}",
                spell_word(if number == 0 { stem.to_string() } else { format!("{stem}{number}") }.as_bytes())
            )
        };
        texts.insert(inst.into(), (0..).map(spell).find(|name| taken.insert(name.clone()))?.into_bytes());
    }
    let renames: FxHashMap<u32, &[u8]> = list_uses(body)
        .chain(
            insts
                .iter()
                .map(|&inst| (inst.into(), body[inst].span))
                .filter(|it| subject.get_text(it.1).starts_with(b"%")),
        )
        .filter_map(|(value, span)| Some((span.start, &texts.get(&value)?[..])))
        .collect();
    let copy_tokens = |tokens: Range<usize>| {
        let copy = |index: usize| {
            let span = outline.tokens[index].span;
            let gap = Span::new(
                if index == tokens.start { span.start } else { outline.tokens[index - 1].span.end },
                span.start,
            );
            [subject.get_text(gap), renames.get(&span.start).copied().unwrap_or(subject.get_text(span))].concat()
        };
        tokens.clone().flat_map(copy).collect::<Vec<u8>>()
    };
    let mut inlined = Edit::delete_lines(subject.document.text(), caller_body[call.inst].span);
    for &inst in insts {
        inlined.text.extend(b"  ");
        inlined.moved_offsets.push((body[inst].span.start, inlined.text.len() as u32));
        inlined.text.extend(copy_tokens(outline.find_tokens(body[inst].span)));
        inlined.text.push(b'\n');
    }
    let result = match body.operands(last) {
        [] => subject.spell_substitute(call.function, call.inst.into()).into_bytes(),
        _ => copy_tokens(outline.find_tokens(body.operand_span(last, 0))),
    };
    let uses =
        list_uses(caller_body).filter(|it| it.0 == call.inst.into()).map(|it| Edit::replace(it.1, result.clone()));
    let definition = Edit::delete(outline.entities[outline.find_entity_at(body.span.start)?].span);
    Some(uses.chain([inlined, definition]).collect())
}

/// Inlines the functions of one block that have one call, in a module that is run.
pub fn inline_calls(subject: &Subject, scope: Scope) -> Plan<'_> {
    let (ctx, module, lists) = (subject.document.ctx(), subject.document.module(), index_argument_lists(subject));
    let inline = |group: Vec<InstLocation>| {
        let (call, body) = (group[0], subject.get_body(group[0].function));
        let callee = ctx.as_global(body.call(call.inst).filter(|_| body[call.inst].op == Opcode::Call)?.callee)?;
        let has_one_call = lists.get(subject.spell_global(callee).as_bytes())?.len() == 2;
        (has_one_call && callee != call.function && module.body(callee).is_some())
            .then(|| inline_call(subject, call, callee))?
    };
    let groups = subject.list_groups(scope).into_iter().filter(|_| !subject.evidence.stack.is_empty());
    Plan::new(groups.filter_map(inline).collect(), |items| items[items.len() - 1].clone())
}
