//! Rules that remove the edges of a `br` or `switch` that are never taken, or make no difference.

use phiddle_ir::{BlockId, Opcode, Value};

use super::simplifier::CfgSimplifier;
use super::weights;

/// A branch whose condition is known goes one way.
pub(super) fn fold_known(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let terminator = cfg.get_terminator(block);
    let (target, message, because) = if let Some((condition, sides)) = cfg.get_conditional_branch(block) {
        if let Some(bit) = cfg.ctx.as_int(condition) {
            (sides[usize::from(bit == 0)], "the branch in {} always goes to {}: its condition is {}", condition)
        } else {
            let pred = cfg.get_single_pred(block)?;
            let (_, above) = cfg.get_conditional_branch(pred).filter(|above| above.0 == condition)?;
            let message = "the branch in {} always goes to {}: {} has just tested the same condition";
            (sides[usize::from(above[1] == block)], message, pred.into())
        }
    } else {
        let tested =
            *cfg.body().operands(terminator).first().filter(|_| cfg.body()[terminator].op == Opcode::Switch)?;
        let tested = cfg.resolve(tested);
        cfg.ctx.constants.as_big_int(tested.as_const()?)?;
        let case = cfg.body().cases(terminator).iter().find(|case| case[0] == tested);
        let target = case.map_or(cfg.body().operands(terminator)[1], |case| case[1]).as_block()?;
        (target, "the `switch` in {} always goes to {}: its value is {}", tested)
    };
    cfg.emit_applied(terminator, message, &[block.into(), target.into(), because]);
    cfg.set_terminator(block, Opcode::Br, &[target.into()]);
    Some(())
}

/// Whether running a block is undefined at once.
fn is_dead_end(cfg: &CfgSimplifier, block: BlockId) -> bool {
    cfg.body()[cfg.get_terminator(block)].op == Opcode::Unreachable && cfg.is_block_empty(block)
}

/// No correct run takes an edge to `unreachable`, and no choice is needed among edges that lead to one block.
pub(super) fn drop_needless_edges(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let terminator = Some(cfg.get_terminator(block))
        .filter(|&terminator| matches!(cfg.body()[terminator].op, Opcode::Br | Opcode::Switch))?;
    let mut live = cfg.body().successors(block).filter(|&next| !is_dead_end(cfg, next));
    let only = live.next().map(|first| live.all(|next| next == first).then_some(first));
    drop(live);
    match only {
        None => {
            cfg.emit_applied(
                terminator,
                "{} now ends in `unreachable`, which is all that could follow it",
                &[block.into()],
            );
            cfg.set_terminator(block, Opcode::Unreachable, &[]);
        }
        Some(Some(_)) if cfg.get_jump_target(block).is_some() => return None,
        Some(Some(target)) => {
            let message = match cfg.body().successors(block).all(|next| next == target) {
                true => "{} needs no test: all its edges lead to {}",
                false => "{} always goes to {}: its other edges lead only to `unreachable`",
            };
            cfg.emit_applied(terminator, message, &[block.into(), target.into()]);
            cfg.set_terminator(block, Opcode::Br, &[target.into()]);
        }
        Some(None) => return drop_needless_cases(cfg, block),
    }
    Some(())
}

/// The default of a `switch` can take the cases that lead there anyway, and those that cannot happen.
fn drop_needless_cases(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let switch = Some(cfg.get_terminator(block)).filter(|&terminator| cfg.body()[terminator].op == Opcode::Switch)?;
    let (cases, default) = (cfg.body().cases(switch), cfg.body().operands(switch)[1]);
    let is_needless = |to: Value| to == default || to.as_block().is_some_and(|to| is_dead_end(cfg, to));
    cases.iter().find(|case| is_needless(case[1]))?;
    let old = weights::of(cfg, block);
    let mut operands = cfg.body().operands(switch)[..2].to_vec();
    let mut new = old.as_ref().map(|old| vec![old[0]]);
    for (index, case) in cases.iter().enumerate() {
        let is_kept = !is_needless(case[1]);
        operands.extend(case.iter().filter(|_| is_kept));
        match old.as_ref().zip(new.as_mut()) {
            Some((old, new)) if is_kept => new.push(old[index + 1]),
            Some((old, new)) => new[0] += old[index + 1],
            None => {}
        }
    }
    let message = "the `switch` in {} loses the cases that lead to its default, {}, or only to `unreachable`";
    cfg.emit_applied(switch, message, &[block.into(), default]);
    cfg.set_terminator(block, Opcode::Switch, &operands);
    weights::set(cfg, switch, new.as_deref());
    Some(())
}
