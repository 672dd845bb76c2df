//! Finds the loop of a function that a dump shows after a pass, and pairs their blocks and names.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::function_text::{BlockText, FunctionText, InstText, LocalName, LoopText, NaturalLoop};

/// Unnamed blocks that are less similar than this are not paired.
const MIN_SIMILARITY: f64 = 0.4;

/// An unnamed block is compared with this many of the old ones at most, those nearest in order.
const MAX_CANDIDATES: usize = 64;

/// How the names of a dump relate to those of the function before the pass.
#[derive(Default)]
pub(super) struct NamePairs<'a> {
    /// The new name of each old label and unnamed value of the paired blocks, where it is evident.
    pub new_names: FxHashMap<&'a LocalName, &'a LocalName>,
    /// The old name that stands where the dump uses a number, in an instruction that is otherwise the same.
    pub old_operands: FxHashMap<&'a LocalName, &'a LocalName>,
}

/// The index of a block in the function, for each block of the dump that it has.
pub(super) type BlockPairs = Vec<Option<usize>>;

/// The Jaccard index of two sets.
fn compute_similarity<T: Hash + Eq>(a: &FxHashSet<T>, b: &FxHashSet<T>) -> f64 {
    let common_count = a.intersection(b).count();
    common_count as f64 / (a.len() + b.len() - common_count).max(1) as f64
}

/// The instructions of `blocks` without their names, and the names that they define.
fn collect_features<'a>(blocks: impl Iterator<Item = &'a BlockText>) -> (FxHashSet<u64>, FxHashSet<&'a LocalName>) {
    let (mut shapes, mut names) = (FxHashSet::default(), FxHashSet::default());
    for block in blocks {
        shapes.extend(block.insts.iter().map(|inst| FxBuildHasher.hash_one(&inst.parts)));
        names.extend(block.iter_definitions());
    }
    (shapes, names)
}

/// The loop of `function` that is most like `dump`.
pub(super) fn find_loop(function: &FunctionText, dump: &LoopText) -> Option<NaturalLoop> {
    let (shapes, names) = collect_features(dump.blocks[1..dump.first_exit].iter());
    let score = |candidate: NaturalLoop| {
        let (old_shapes, old_names) = collect_features(candidate.blocks.iter().map(|&it| &function.blocks[it]));
        (compute_similarity(&shapes, &old_shapes) + 2.0 * compute_similarity(&names, &old_names), candidate)
    };
    function.find_loops().into_iter().map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

/// Pairs the blocks along their edges, if the dump has the control-flow graph of `old`.
pub(super) fn pair_by_edges(function: &FunctionText, old: &NaturalLoop, dump: &LoopText) -> Option<BlockPairs> {
    let successors = function.list_successors();
    let indices: FxHashMap<_, _> = dump.blocks.iter().enumerate().map(|(index, it)| (&it.label, index)).collect();
    let (mut pairs, mut pending) = (vec![None; dump.blocks.len()], vec![(0, old.preheader)]);
    while let Some((new_index, old_index)) = pending.pop() {
        let (new_block, old_label) = (&dump.blocks[new_index], &function.blocks[old_index].label);
        match pairs[new_index].replace(old_index) {
            Some(known) if known == old_index => continue,
            None if new_block.label == *old_label || new_block.label.number().and(old_label.number()).is_some() => {}
            _ => return None,
        }
        if new_block.iter_successors().count() != successors[old_index].len() {
            return None;
        }
        for (label, &old_successor) in new_block.iter_successors().zip(&successors[old_index]) {
            if new_index < dump.first_exit {
                pending.push((*indices.get(label)?, old_successor));
            }
        }
    }
    let paired: FxHashSet<_> = pairs.iter().flatten().collect();
    let is_bijection = paired.len() == pairs.len() && pairs.len() == 1 + old.blocks.len() + old.exits.len();
    is_bijection.then_some(pairs)
}

/// Pairs the blocks by their labels, and the unnamed ones by their role and content.
pub(super) fn pair_by_content(function: &FunctionText, old: &NaturalLoop, dump: &LoopText) -> BlockPairs {
    let indices: FxHashMap<_, _> = function.blocks.iter().enumerate().map(|(index, it)| (&it.label, index)).collect();
    let find_named = |block: &BlockText| indices.get(&block.label).copied().filter(|_| block.label.number().is_none());
    let mut pairs: BlockPairs = dump.blocks.iter().map(find_named).collect();
    let roles =
        [(&[old.preheader][..], 0..1), (&old.blocks, 1..dump.first_exit), (&old.exits, dump.first_exit..pairs.len())];
    for (old_indices, new_indices) in roles {
        let old_blocks = list_unnamed_blocks(&function.blocks, old_indices.iter().copied());
        let mut scores = Vec::new();
        for (rank, (new_index, shapes)) in list_unnamed_blocks(&dump.blocks, new_indices).into_iter().enumerate() {
            let nearby =
                old_blocks.iter().enumerate().skip(rank.saturating_sub(MAX_CANDIDATES / 2)).take(MAX_CANDIDATES);
            for (old_rank, (old_index, old_shapes)) in nearby {
                scores.push((compute_similarity(&shapes, old_shapes), rank.abs_diff(old_rank), new_index, *old_index));
            }
        }
        scores.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut paired = FxHashSet::default();
        for (_, _, new_index, old_index) in scores.into_iter().take_while(|it| it.0 >= MIN_SIMILARITY) {
            if pairs[new_index].is_none() && paired.insert(old_index) {
                pairs[new_index] = Some(old_index);
            }
        }
    }
    pairs
}

/// The blocks at `indices` that have no name, in the order of their numbers, each with the shapes of its instructions.
fn list_unnamed_blocks(blocks: &[BlockText], indices: impl Iterator<Item = usize>) -> Vec<(usize, FxHashSet<u64>)> {
    let mut indices: Vec<_> = indices.filter(|&index| blocks[index].label.number().is_some()).collect();
    indices.sort_by_key(|&index| blocks[index].label.number());
    indices.into_iter().map(|index| (index, collect_features([&blocks[index]].into_iter()).0)).collect()
}

/// Pairs the names in the paired blocks. Instructions of one shape are paired in order, if their number has not changed.
pub(super) fn pair_names<'a>(
    function: &'a FunctionText,
    old_loop: &NaturalLoop,
    dump: &'a LoopText,
    pairs: &BlockPairs,
) -> NamePairs<'a> {
    let mut names = NamePairs::default();
    for (new, old) in dump.blocks.iter().zip(pairs).filter_map(|(new, old)| Some((new, &function.blocks[(*old)?]))) {
        names.new_names.insert(&old.label, &new.label);
        let mut groups = FxHashMap::<_, [Vec<&InstText>; 2]>::default();
        for (side, block) in [old, new].into_iter().enumerate() {
            block.insts.iter().for_each(|inst| groups.entry(&inst.parts).or_default()[side].push(inst));
        }
        let complete_groups = groups.into_values().filter(|[old, new]| old.len() == new.len());
        for (old, new) in complete_groups.flat_map(|[old, new]| old.into_iter().zip(new)) {
            let are_unnamed = |(a, b): &(&LocalName, &LocalName)| a.number().and(b.number()).is_some();
            names.new_names.extend(old.get_result().zip(new.get_result()).filter(are_unnamed));
            names.old_operands.extend(new.iter_operands().zip(old.iter_operands()).filter(are_unnamed));
        }
    }
    // A new exit block splits the edge to an old one.
    let new_exits = dump.blocks.iter().zip(pairs).skip(dump.first_exit).filter(|it| it.1.is_none());
    let targets = new_exits.flat_map(|it| it.0.iter_successors()).filter(|label| label.number().is_some());
    let old_exits = old_loop.exits.iter().filter(|&&exit| !pairs.contains(&Some(exit)));
    let old_labels = old_exits.map(|&exit| &function.blocks[exit].label).filter(|label| label.number().is_some());
    names.old_operands.extend(targets.zip(old_labels));
    names
}
