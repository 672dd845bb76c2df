//! Where a function promises to make progress (LangRef, "mustprogress" and "llvm.loop.mustprogress").
//!
//! A simulation matches an infinite run of the target with an infinite run of the source. If the target's run is
//! undefined because it makes no progress, the source's must be too.

use phiddle_analysis::{Cfg, Dominators, FunctionView, Loops};
use phiddle_ir::{AttrKind, BlockId, Md};
use rustc_hash::{FxHashMap, FxHashSet};

/// The blocks in which an infinite run without side effects is undefined.
pub(crate) struct ProgressPromises {
    /// Those for which every reading of the metadata says so.
    pub certain: FxHashSet<BlockId>,
    /// Those for which some reading does. The attributes of the function are left out, as they are compared anyway.
    pub possible: FxHashSet<BlockId>,
}

/// Whether the terminator of `block` has `llvm.loop.mustprogress`.
fn has_progress_metadata(scope: FunctionView<'_>, block: BlockId) -> bool {
    let (ctx, Some(&terminator)) = (scope.ctx, scope.body[block].insts.last()) else { return false };
    let attachments = ctx.metadata.attachments(scope.body[terminator].attachments).iter();
    let mut properties =
        attachments.filter(|it| &ctx.symbols[it.kind] == b"llvm.loop").flat_map(|it| ctx.metadata.elements(it.node));
    properties.any(|property| match property {
        Md::Node(node) => matches!(
            ctx.metadata.elements(node).next(),
            Some(Md::String(name)) if &ctx.symbols[name] == b"llvm.loop.mustprogress"
        ),
        _ => false,
    })
}

impl ProgressPromises {
    /// `back_edges` are the retreating edges of `cfg`, each a latch and a header.
    pub fn new(scope: FunctionView<'_>, cfg: &Cfg, back_edges: &[(BlockId, BlockId)]) -> Self {
        let (dominators, blocks) = (Dominators::new(cfg), || cfg.rpo().iter().copied());
        let (mut certain, mut possible) = (FxHashSet::default(), FxHashSet::default());
        if back_edges.iter().all(|&(latch, header)| dominators.dominates(header, latch)) {
            // For each header: whether all of its latches have the metadata, and whether any has.
            let mut marks: FxHashMap<BlockId, (bool, bool)> = FxHashMap::default();
            for &(latch, header) in back_edges {
                let (is_marked, mark) =
                    (has_progress_metadata(scope, latch), marks.entry(header).or_insert((true, false)));
                *mark = (mark.0 && is_marked, mark.1 || is_marked);
            }
            let loops = Loops::new(cfg, &dominators);
            // A header precedes the blocks of its loop, and its immediate parent's header precedes it.
            for block in blocks() {
                let outer = if loops.is_header(block) { loops.parent(block) } else { loops.innermost(block) };
                let (is_certain, is_possible) = marks.get(&block).copied().unwrap_or_default();
                for (set, is_marked) in [(&mut certain, is_certain), (&mut possible, is_possible)] {
                    if is_marked || outer.is_some_and(|header| set.contains(&header)) {
                        set.insert(block);
                    }
                }
            }
        } else if blocks().any(|block| has_progress_metadata(scope, block)) {
            possible.extend(blocks());
        }
        if [AttrKind::MustProgress, AttrKind::WillReturn].iter().any(|&kind| scope.function_attr(kind).is_some()) {
            certain.extend(blocks());
        }
        Self { certain, possible }
    }
}
