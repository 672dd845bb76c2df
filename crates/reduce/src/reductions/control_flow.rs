//! Reductions of branches and blocks.

use std::collections::VecDeque;

use phiddle_interpreter::InstLocation;
use phiddle_ir::{BlockId, Body, GlobalId, InstId, Opcode, SecondaryMap, Span, TypeId, Value};
use phiddle_text::{Printer, Tok};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instructions::{delete_outside_slice, list_uses};
use super::{Plan, list_culprits};
use crate::edit::Edit;
use crate::subject::{Scope, Subject, is_back_edge};

/// An edge is hot if it was taken at least once in this many steps of a run.
const HOT_BRANCH_DIVISOR: u64 = 200;

/// What a terminator becomes.
#[derive(Clone, Copy)]
enum Exit {
    /// A branch to its successor at this index.
    Branch(usize),
    /// A branch to the successor at this index of its first successor.
    Skip(usize),
    Return,
}

fn list_predecessors(body: &Body) -> SecondaryMap<BlockId, Vec<BlockId>> {
    let mut predecessors = body.block_map::<Vec<BlockId>>();
    for &block in &body.layout {
        body.successors(block).for_each(|successor| predecessors[successor].push(block));
    }
    predecessors
}

/// The text of `block`, from its label to its last instruction.
fn get_block_span(body: &Body, block: BlockId) -> Span {
    let spans = body[block].insts.iter().map(|&inst| body[inst].span).filter(|span| !span.is_empty());
    spans.fold(body[block].span, |all, span| Span::new(all.start, all.end.max(span.end)))
}

/// Replaces `inst` with a branch to `target`, or else with `ret`. An `invoke` leaves its call.
fn replace_terminator(subject: &Subject, function: GlobalId, inst: InstId, target: Option<BlockId>) -> Vec<Edit> {
    let (ctx, body) = (subject.document.ctx(), subject.get_body(function));
    let result =
        subject.document.module().global(function).and_then(|it| ctx.types.signature(it.ty)).map(|it| it.result);
    let text = match (target, result) {
        (Some(block), _) => format!("br label {}", subject.spell_local(body, block.into())),
        (None, None | Some(TypeId::VOID)) => "ret void".to_owned(),
        (None, Some(ty)) => format!("ret {} {}", Printer::type_text(ctx, ty), subject.spell_constant(ty, None)),
    };
    let find_word =
        |word: &[u8]| subject.outline.find_tokens(body[inst].span).rfind(|&it| subject.get_token_text(it) == word);
    match find_word(b"invoke").zip(find_word(b"to")).filter(|_| body[inst].op == Opcode::Invoke) {
        Some((invoke, to)) => {
            // The old keyword may hold an anchor.
            let keyword = subject.outline.tokens[invoke].span;
            let call = Edit { moved_offsets: vec![(keyword.start, 0)], ..Edit::replace(keyword, "call") };
            let targets = Span::new(subject.outline.get_span_with_gap(to..to + 1).start, body[inst].span.end);
            vec![call, Edit::replace(targets, format!("\n  {text}"))]
        }
        None => vec![Edit::replace(body[inst].span, text)],
    }
}

/// Replaces the `chosen` terminators, deletes the blocks that become unreachable, and updates the phis.
fn replace_terminators(subject: &Subject, function: GlobalId, chosen: &[(InstId, Exit)]) -> Vec<Edit> {
    let (body, text, mut edits) = (subject.get_body(function), subject.document.text(), Vec::new());
    let mut successors = body.block_map::<Vec<BlockId>>();
    body.layout.iter().for_each(|&block| successors[block].extend(body.successors(block)));
    let old_successors = successors.clone();
    for &(inst, exit) in chosen {
        let block = body[inst].block;
        let target = match exit {
            Exit::Branch(index) => old_successors[block].get(index).copied(),
            Exit::Skip(index) => old_successors[block].first().and_then(|&it| old_successors[it].get(index).copied()),
            Exit::Return => None,
        };
        edits.extend(replace_terminator(subject, function, inst, target));
        successors[block] = Vec::from_iter(target);
    }
    let culprit_blocks = list_culprits(subject, function).into_iter().map(|inst| body[inst].block);
    let mut pending: Vec<BlockId> = culprit_blocks.filter(|_| !subject.document.is_valid()).collect();
    pending.extend(body.layout.first());
    let mut reachable = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if reachable.insert(block) {
            pending.extend(&successors[block]);
        }
    }
    for &block in &body.layout {
        if !reachable.contains(&block) {
            edits.push(Edit::delete_lines(text, get_block_span(body, block)));
            continue;
        }
        for phi in body.phis(block) {
            let count_edges = |edges: &[BlockId]| edges.iter().filter(|&&target| target == block).count();
            let mut seen = FxHashMap::<BlockId, usize>::default();
            let is_stale = |entry: &[Value; 2]| {
                let Some(from) = entry[1].as_block() else { return false };
                let (old_count, index) = (count_edges(&old_successors[from]), seen.entry(from).or_default());
                *index += 1;
                !reachable.contains(&from) || *index > count_edges(&successors[from]) && *index <= old_count
            };
            let is_removed: Vec<bool> = body.incoming(phi).iter().map(is_stale).collect();
            if is_removed.contains(&true) {
                edits.extend(
                    subject.outline.delete_elements(&list_phi_entries(subject, body, phi), |it| is_removed[it]),
                );
            }
        }
    }
    // Only a block that is kept for its culprit can use a value of a deleted one.
    let is_deleted = |value: Value| {
        value.as_inst().is_some_and(|it| {
            !body[it].span.is_empty() && body[it].op != Opcode::AsMetadata && !reachable.contains(&body[it].block)
        })
    };
    let dangling = list_uses(body).filter(|it| !subject.document.is_valid() && is_deleted(it.0));
    edits.extend(dangling.map(|(value, span)| Edit::replace(span, subject.spell_substitute(function, value))));
    edits
}

/// The tokens of each `[value, block]` of `phi`.
fn list_phi_entries(subject: &Subject, body: &Body, phi: InstId) -> Vec<std::ops::Range<usize>> {
    let find_entry = |index: usize| {
        let open = subject.outline.find_tokens(body.operand_span(phi, 2 * index)).start.checked_sub(1)?;
        (subject.outline.get_kind(open) == Tok::LBracket).then(|| open..subject.outline.skip_group(open))
    };
    (0..body.incoming(phi).len()).map(find_entry).collect::<Option<_>>().unwrap_or_default()
}

/// A plan for the terminators in `scope`. `create_chooser` is called once for each function.
fn plan_exits<'a, C: Fn(BlockId, &[BlockId]) -> Option<Exit>>(
    subject: &'a Subject,
    scope: Scope,
    create_chooser: impl Fn(GlobalId) -> C,
) -> Plan<'a> {
    let mut choosers = FxHashMap::default();
    let choose = |InstLocation { function, inst }| {
        let body = subject.get_body(function);
        let is_pinned = body[inst].op != Opcode::Invoke && subject.has_anchor(body[inst].span);
        if !body[inst].op.is_terminator() || body[inst].span.is_empty() || is_pinned {
            return None;
        }
        let successors: Vec<BlockId> = body.successors(body[inst].block).collect();
        let exit = choosers.entry(function).or_insert_with(|| create_chooser(function))(body[inst].block, &successors)?;
        let is_noop = matches!(exit, Exit::Branch(_)) && successors.len() == 1 && body[inst].op == Opcode::Br;
        let is_unwind_edge = matches!(exit, Exit::Branch(1..)) && body[inst].op == Opcode::Invoke;
        (!is_noop && !is_unwind_edge && !successors.is_empty()).then_some(exit)
    };
    Plan::from_instructions((subject, scope), choose, replace_terminators)
}

/// Folds each branch that always went the same way, and ends each block that the run did not leave.
pub fn fold_to_taken_edge(subject: &Subject, _: Scope) -> Plan<'_> {
    plan_exits(subject, Scope::Module, |function| {
        let runs = subject.evidence.runs.iter().flat_map(|run| run.edges(function));
        let taken: FxHashSet<_> = runs.filter(|edge| edge.count > 0).map(|edge| (edge.from, edge.to)).collect();
        let culprit_blocks: Vec<_> =
            list_culprits(subject, function).iter().map(|&it| subject.get_body(function)[it].block).collect();
        let has_run = subject.find_run(function).is_some();
        move |block, successors: &[BlockId]| {
            let is_taken = |successor: &BlockId| taken.contains(&(block, *successor));
            match successors.iter().position(is_taken) {
                Some(index) if successors.iter().all(|it| *it == successors[index] || !is_taken(it)) => {
                    Some(Exit::Branch(index))
                }
                None if has_run && culprit_blocks.contains(&block) => Some(Exit::Return),
                _ => None,
            }
        }
    })
}

/// Folds the branches that account for much of a long run to their rarest edge, which ends loops early. Every later test
/// is then quicker.
pub fn fold_hot_branches(subject: &Subject, _: Scope) -> Plan<'_> {
    plan_exits(subject, Scope::Module, |function| {
        let run = subject.find_run(function).filter(|_| subject.has_long_run());
        let threshold = run.map_or(u64::MAX, |run| run.steps() / HOT_BRANCH_DIVISOR);
        let edges = run.into_iter().flat_map(|run| run.edges(function));
        let counts: FxHashMap<_, _> = edges.map(|edge| ((edge.from, edge.to), edge.count)).collect();
        move |block, successors: &[BlockId]| {
            let get_count = |index: &usize| counts.get(&(block, successors[*index])).copied().unwrap_or(0);
            let taken = (0..successors.len()).filter(|index| get_count(index) > 0);
            let is_hot = taken.clone().any(|index| get_count(&index) >= threshold);
            taken.min_by_key(get_count).filter(|_| is_hot).map(Exit::Branch)
        }
    })
}

/// The number of edges from each block of `function` to the nearest culprit.
fn measure_distances(subject: &Subject, function: GlobalId) -> FxHashMap<BlockId, u32> {
    let (body, mut distances) = (subject.get_body(function), FxHashMap::default());
    let predecessors = list_predecessors(body);
    let mut pending: VecDeque<_> = list_culprits(subject, function).iter().map(|&it| (body[it].block, 0)).collect();
    while let Some((block, distance)) = pending.pop_front() {
        distances.entry(block).or_insert_with(|| {
            pending.extend(predecessors[block].iter().map(|&predecessor| (predecessor, distance + 1)));
            distance
        });
    }
    distances
}

/// Folds branches along the shortest path to a culprit.
pub fn fold_towards_culprit(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_exits(subject, scope, |function| {
        let distances = measure_distances(subject, function);
        move |block, successors: &[BlockId]| {
            let nearest = (0..successors.len()).filter_map(|it| Some((distances.get(&successors[it])?, it))).min();
            if distances.get(&block) == Some(&0) { Some(Exit::Return) } else { nearest.map(|it| Exit::Branch(it.1)) }
        }
    })
}

/// Cuts each function of the stack down to the shortest path to its culprit, and to what that uses. Folding alone often
/// fails, since the code on the path relies on the conditions.
pub fn cut_to_culprit(subject: &Subject, _: Scope) -> Plan<'_> {
    let (stack, mut seen) = (&subject.evidence.stack, FxHashSet::default());
    let depths: Vec<usize> = (0..stack.len()).filter(|&depth| seen.insert(stack[depth].function)).collect();
    let cut = |depth: usize| {
        let folds = fold_towards_culprit(subject, Scope::Frame(depth));
        [(folds.create_edits)(0..folds.item_count), delete_outside_slice(subject, stack[depth].function, false)]
            .concat()
    };
    let items = depths.into_iter().rev().map(cut).filter(|edits| !edits.is_empty());
    Plan::new(items.collect(), <[_]>::concat)
}

/// Replaces branches with `ret`.
pub fn return_early(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_exits(subject, scope, |function| {
        let distances = measure_distances(subject, function);
        move |block, _: &[BlockId]| distances.get(&block).is_none_or(|&distance| distance == 0).then_some(Exit::Return)
    })
}

/// Folds branches to their successor at `INDEX`.
pub fn fold_to_successor<const INDEX: usize>(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_exits(subject, scope, |_| {
        |_, successors: &[BlockId]| (INDEX < successors.len()).then_some(Exit::Branch(INDEX))
    })
}

/// Redirects each jump back to a loop's header to the header's successor at `INDEX`, so that the body runs once.
pub fn break_back_edges<const INDEX: usize>(subject: &Subject, scope: Scope) -> Plan<'_> {
    plan_exits(subject, scope, |function| {
        let body = subject.get_body(function);
        move |block, successors: &[BlockId]| {
            let &[header] = successors else { return None };
            let exit = body.successors(header).nth(INDEX)?;
            (is_back_edge(body, block, header) && !is_back_edge(body, block, exit)).then_some(Exit::Skip(INDEX))
        }
    })
}

/// The only target of `block`, if it ends in an unconditional `br`.
fn get_jump(body: &Body, block: BlockId) -> Option<(InstId, BlockId)> {
    let inst = body.terminator(block).filter(|&inst| body[inst].op == Opcode::Br)?;
    let &[target] = body.operands(inst) else { return None };
    Some((inst, target.as_block()?))
}

/// A plan whose items each remove a block and rename the references to it. `list_items` gives the block, the one that
/// takes its place, and the span to delete. These edits keep a function's behaviour, so they suit one side of a pair.
fn plan_block_removals<'a>(
    subject: &'a Subject,
    list_items: impl Fn(&Body) -> Vec<(BlockId, BlockId, Span)>,
) -> Plan<'a> {
    let list_in = |function| list_items(subject.get_body(function)).into_iter().map(move |item| (function, item));
    let items = subject.list_functions(Scope::Module).into_iter().flat_map(list_in);
    Plan::new(items.filter(|it| !subject.has_anchor(it.1.2)).collect(), |items| {
        let mut edits = Vec::new();
        for items in items.chunk_by(|first, second| first.0 == second.0) {
            let body = subject.get_body(items[0].0);
            let substitutes: FxHashMap<_, _> = items.iter().map(|it| (it.1.0, it.1.1)).collect();
            edits.extend(items.iter().map(|it| Edit::delete_lines(subject.document.text(), it.1.2)));
            for (block, span) in list_uses(body).filter_map(|it| Some((it.0.as_block()?, it.1))) {
                let chain = std::iter::successors(substitutes.get(&block), |block| substitutes.get(block));
                let last = chain.take(items.len()).last();
                edits.extend(last.map(|&block| Edit::replace(span, subject.spell_local(body, block.into()))));
            }
        }
        edits
    })
}

/// Joins each block to the one before it, if that is its only predecessor. In an invalid module, an unreachable block
/// may take the place of a `ret` too.
pub fn merge_blocks(subject: &Subject, _: Scope) -> Plan<'_> {
    plan_block_removals(subject, |body| {
        let predecessors = list_predecessors(body);
        let merge = |&[first, second]: &[BlockId; 2]| {
            let is_only_edge =
                get_jump(body, first).is_some_and(|it| it.1 == second) && predecessors[second].len() == 1;
            let is_detached = predecessors[second].is_empty() && body.successors(first).next().is_none();
            let jump =
                body.terminator(first).filter(|_| is_only_edge || is_detached && !subject.document.is_valid())?;
            let span = Span::new(body[jump].span.start, body[second].span.end.max(body[jump].span.end));
            body.phis(second).next().is_none().then_some((second, first, span))
        };
        body.layout.array_windows().filter_map(merge).collect()
    })
}

/// Removes the blocks that only branch to a block without phis, and those that have no predecessor.
pub fn bypass_blocks(subject: &Subject, _: Scope) -> Plan<'_> {
    plan_block_removals(subject, |body| {
        let predecessors = list_predecessors(body);
        let bypass = |&block: &BlockId| {
            let target =
                get_jump(body, block).filter(|it| body[block].insts.len() == 1 && body.phis(it.1).next().is_none());
            let target = target.map(|it| it.1).or(predecessors[block].is_empty().then_some(block))?;
            Some((block, target, get_block_span(body, block)))
        };
        body.layout.iter().skip(1).filter_map(bypass).collect()
    })
}
