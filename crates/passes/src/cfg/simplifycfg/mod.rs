//! `simplifycfg`: tidies the control-flow graph with small rules, until none applies (after "Clean" in Cooper and
//! Torczon's "Engineering a Compiler"; the making of `select` is the if-conversion of Allen, Kennedy, Porterfield and
//! Warren, 1983).
//!
//! A rule looks at one block and its neighbours, and leaves fewer edges, blocks or phis, which may let another rule
//! apply. Each family of rules has a file, and all edit the function through a [`CfgEditor`].

mod blocks;
mod branches;
mod calls;
mod selects;
mod simplifier;
mod switches;
mod weights;

use phiddle_analysis::Cfg;
use phiddle_ir::BlockId;
use phiddle_transform::CfgEditor;

use self::simplifier::CfgSimplifier;
use crate::function_context::FunctionPassContext;

/// The rules, in the order in which they are tried. Each gives `Some` if it changed the function.
const RULES: &[fn(&mut CfgSimplifier, BlockId) -> Option<()>] = &[
    blocks::drop_needless_phis,
    branches::fold_known,
    branches::drop_needless_edges,
    calls::simplify_invoke,
    blocks::merge_successor,
    selects::flatten_arms,
    switches::gather_tests,
    selects::join_conditions,
    blocks::thread_known_phi,
    blocks::bypass_empty,
];

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let (checkpoint, is_header) = (pass.editor.create_checkpoint(pass.ctx), pass.editor.block_map());
    let editor = CfgEditor::new(pass.ctx, pass.module, pass.function, &mut pass.editor);
    let mut cfg = CfgSimplifier { editor, remarks: &mut pass.remarks, is_header, has_changed: false };
    for block in cfg.body().layout.clone() {
        calls::cut_after_noreturn(&mut cfg, block);
    }
    while sweep(&mut cfg) {}
    if !cfg.has_fuel() {
        cfg.remarks.emit_missed(None, || "the step limit was reached, so more may be possible".to_owned());
    }
    if cfg.has_changed {
        cfg.editor.finish();
    } else {
        pass.editor.roll_back(checkpoint);
        pass.remarks.emit_fallback("no branch can be folded, and no block can be merged, bypassed or removed");
    }
}

/// Removes the unreachable blocks, and tries the rules on the others. Tells whether any rule applied.
fn sweep(cfg: &mut CfgSimplifier) -> bool {
    cfg.compact_layout();
    let snapshot = Cfg::new(cfg.body());
    for block in cfg.body().layout.clone().into_iter().filter(|&block| !snapshot.is_reachable(block)) {
        cfg.delete_unreachable(block);
    }
    cfg.delete_dead_code();
    let mut is_passed = cfg.body().block_map::<bool>();
    cfg.is_header = cfg.body().block_map();
    for &block in snapshot.rpo() {
        is_passed[block] = true;
        snapshot.succs(block).iter().filter(|&&next| is_passed[next]).for_each(|&next| cfg.is_header[next] = true);
    }

    let mut has_changed = false;
    let mut pending: Vec<BlockId> = snapshot.rpo().iter().rev().copied().collect();
    while let Some(block) = pending.pop().filter(|_| cfg.has_fuel()) {
        if cfg.is_deleted(block) {
            continue;
        }
        let steps = cfg.get_phis(block).len() + cfg.body().operands(cfg.get_terminator(block)).len() + 1;
        cfg.consume_fuel(steps);
        let above = cfg.get_single_pred(block).filter(|&pred| cfg.get_conditional_branch(pred).is_some());
        if RULES.iter().any(|rule| rule(cfg, block).is_some()) {
            cfg.delete_dead_code();
            has_changed = true;
            // A simpler arm may let the branch above it go, so nests collapse from the inside in one sweep.
            pending.extend(above.into_iter().chain([block]));
        }
    }
    has_changed
}
