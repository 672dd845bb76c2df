//! Replaces a loop of a function with the dump of that loop after a pass.
//!
//! The dump does not say which loop it replaces, lists blocks in another order than the function does, and numbers unnamed
//! values as the new function does. Those numbers are also a checksum: if numbering the result gives other ones, the pass
//! has changed something that is not printed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::function_text::{BlockText, FunctionText, InstText, LocalName, LoopText, NaturalLoop};
use super::loop_matching::{BlockPairs, NamePairs, find_loop, pair_by_content, pair_by_edges, pair_names};
use crate::scan::Key;

/// The words of the flags that LLVM may drop from an instruction whose value it reuses.
const POISON_FLAGS: [&[u8]; 8] = [b"nsw", b"nuw", b"nusw", b"exact", b"disjoint", b"nneg", b"inbounds", b"samesign"];

/// A function with one loop replaced.
pub(super) struct Splice {
    pub function: FunctionText,
    /// The loop's header, with its `%`.
    pub header: String,
    /// Whether the printed blocks have the edges that they had.
    pub has_same_graph: bool,
    /// Whether they do, and every name and number fits the blocks that are not printed.
    pub is_consistent: bool,
    /// Whether the printed blocks are as they were, but for their numbers.
    pub is_unchanged: bool,
    /// The hashes of the instructions that are not printed.
    pub outside_hashes: Vec<u64>,
    /// Of those, the ones that lost their last use, or that the loop depends on and that have a poison flag.
    pub operand_hashes: Vec<u64>,
}

/// The blocks of the result in order, each with whether it is from the dump.
fn arrange_blocks<'a>(
    function: &'a FunctionText,
    old: &NaturalLoop,
    dump: &'a LoopText,
    pairs: &BlockPairs,
) -> Vec<(&'a BlockText, bool)> {
    let mut slots: Vec<_> = function.blocks.iter().map(|block| vec![(block, false)]).collect();
    old.blocks.iter().chain(pairs.iter().flatten()).for_each(|&index| slots[index].clear());
    let mut previous = old.preheader;
    for (block, pair) in dump.blocks.iter().zip(pairs) {
        previous = pair.unwrap_or(previous);
        slots[previous].push((block, true));
    }
    let mut layout = slots.concat();
    // The numbers in the dump give the order of the blocks that have one.
    let get_number = |block: &BlockText| block.iter_definitions().find_map(Key::number);
    let positions: Vec<_> =
        (0..layout.len()).filter(|&it| layout[it].1 && get_number(layout[it].0).is_some()).collect();
    let mut numbered: Vec<_> = positions.iter().map(|&position| layout[position]).collect();
    numbered.sort_by_key(|it| get_number(it.0));
    positions.into_iter().zip(numbered).for_each(|(position, block)| layout[position] = block);
    layout
}

/// The name of each definition in the result, by its old name and whether that is a number of the dump.
struct Numbering<'a> {
    names: FxHashMap<(&'a LocalName, bool), LocalName>,
    /// Whether the dump's numbers are those that counting gives, and no name is defined twice.
    is_consistent: bool,
}

/// Numbers the definitions of `layout`. Numbers are skipped to keep those of the dump, and where `function` skips them.
fn number_definitions<'a>(function: &'a FunctionText, layout: &[(&'a BlockText, bool)]) -> Numbering<'a> {
    let parameters = || function.header.names.iter().map(|it| &it.0);
    let old_names = parameters().chain(function.blocks.iter().flat_map(BlockText::iter_definitions));
    let old_numbers: Vec<_> = old_names.filter_map(Key::number).collect();
    let gaps: FxHashMap<_, _> =
        old_numbers.windows(2).map(|it| (it[1], it[1].saturating_sub(it[0]).max(1) - 1)).collect();
    let (mut names, mut next_number, mut is_consistent) = (FxHashMap::default(), 0u64, true);
    let definitions = layout.iter().flat_map(|&(block, is_new)| block.iter_definitions().map(move |it| (it, is_new)));
    for (name, is_new) in parameters().map(|it| (it, false)).chain(definitions) {
        let Some(printed) = name.number() else {
            is_consistent &= names.insert((name, false), name.clone()).is_none();
            continue;
        };
        is_consistent &= !is_new || printed == next_number;
        let gap = if is_new { printed.saturating_sub(next_number) } else { gaps.get(&printed).copied().unwrap_or(0) };
        names.insert((name, is_new), Key::Number(next_number.saturating_add(gap)));
        next_number = next_number.saturating_add(gap).saturating_add(1);
    }
    Numbering { names, is_consistent }
}

/// Splices `dump` into `function`, unless that has no loop. With `is_outdated`, the numbers of `function` may be wrong.
pub(super) fn splice_loop(function: &FunctionText, dump: &LoopText, is_outdated: bool) -> Option<Splice> {
    let old = find_loop(function, dump)?;
    let pairs = pair_by_edges(function, &old, dump);
    let has_same_graph = pairs.is_some();
    let pairs = pairs.unwrap_or_else(|| pair_by_content(function, &old, dump));
    let NamePairs { new_names, mut old_operands } = pair_names(function, &old, dump, &pairs);
    let layout = arrange_blocks(function, &old, dump, &pairs);
    let Numbering { names, mut is_consistent } = number_definitions(function, &layout);
    is_consistent &= has_same_graph;
    if is_consistent && !is_outdated {
        // The numbers themselves say which values outside the loop the dump uses.
        old_operands.clear();
    }

    let outside_names: FxHashSet<_> = names.iter().filter(|it| !it.0.1).map(|it| it.1).collect();
    let find = |name: &LocalName, is_new: bool| names.get(&(name, is_new && name.number().is_some())).cloned();
    let mut rename = |name: &mut LocalName, is_new: bool| {
        let found = match is_new {
            true => (find(name, true).or_else(|| find(old_operands.get(name)?, false)))
                .or_else(|| outside_names.contains(name).then(|| name.clone())),
            false => new_names.get(name).map_or_else(|| find(name, false), |new| find(new, true)),
        };
        is_consistent &= found.is_some();
        match found {
            Some(found) => *name = found,
            None if name.number().is_some() => *name = Key::Word(format!("unknown.{name}").into_bytes().into()),
            None => {}
        }
    };
    let (old_preheader, old_header) = (&function.blocks[old.preheader], &function.blocks[old.blocks[0]].label);
    let mut blocks = Vec::new();
    for &(block, is_new) in &layout {
        let mut renamed = block.clone();
        for (name, _) in renamed.insts.iter_mut().flat_map(|inst| &mut inst.names) {
            // If the old preheader stays, it leads to the new one.
            let is_entry_edge = std::ptr::eq(block, old_preheader) && name == old_header;
            if is_entry_edge {
                *name = dump.blocks[0].label.clone();
            }
            rename(name, is_new || is_entry_edge);
        }
        rename(&mut renamed.label, is_new);
        blocks.push(renamed);
    }
    let result = FunctionText { header: function.header.clone(), blocks };
    // An exit block must lead where it did, since what follows it is not printed.
    is_consistent &= result.list_successors() == function.list_successors();

    let list_insts =
        |is_new: bool| result.blocks.iter().zip(&layout).filter(move |it| it.1.1 == is_new).flat_map(|it| &it.0.insts);
    let list_hashes = |block: &BlockText| Vec::from_iter(block.insts.iter().map(InstText::get_hash));
    let has_same_text = |(new, old): (&BlockText, &Option<usize>)| {
        old.is_some_and(|old| list_hashes(new) == list_hashes(&function.blocks[old]))
    };
    let is_unchanged = match is_outdated {
        true => has_same_graph && dump.blocks.iter().zip(&pairs).all(has_same_text),
        false => is_consistent && result == *function,
    };
    Some(Splice {
        header: format!("%{}", find(&dump.blocks[1].label, true)?),
        has_same_graph,
        is_consistent,
        is_unchanged,
        outside_hashes: list_insts(false).map(InstText::get_hash).collect(),
        operand_hashes: list_operand_hashes(&result, list_insts(true), list_insts(false)),
        function: result,
    })
}

/// The hashes for [`Splice::operand_hashes`].
fn list_operand_hashes<'a>(
    function: &FunctionText,
    inside: impl Iterator<Item = &'a InstText>,
    outside: impl Iterator<Item = &'a InstText>,
) -> Vec<u64> {
    let mut definitions: FxHashMap<_, _> = outside.filter_map(|inst| Some((inst.get_result()?, inst))).collect();
    let used: FxHashSet<_> = function.iter_instructions().flat_map(InstText::iter_operands).collect();
    let mut hashes: Vec<_> = definitions.iter().filter(|it| !used.contains(it.0)).map(|it| it.1.get_hash()).collect();
    let mut pending: Vec<_> = inside.flat_map(InstText::iter_operands).collect();
    while let Some(name) = pending.pop() {
        let Some(inst) = definitions.remove(name) else { continue };
        pending.extend(inst.iter_operands());
        let mut words = inst.parts.iter().flat_map(|part| part.split(|&byte| byte == b' '));
        hashes.extend(words.any(|word| POISON_FLAGS.contains(&word)).then(|| inst.get_hash()));
    }
    hashes
}
