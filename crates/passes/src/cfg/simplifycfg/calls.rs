//! Rules about calls: nothing follows one that never returns, and one that cannot throw needs no handler.

use phiddle_ir::{AttrKind, BlockId, Flags, InstId, Opcode};

use super::simplifier::CfgSimplifier;

/// The personalities that catch hardware faults too, of which `nounwind` says nothing.
const ASYNCHRONOUS: [&[u8]; 3] = [b"_except_handler3", b"_except_handler4", b"__C_specific_handler"];

fn is_marked(cfg: &CfgSimplifier, inst: InstId, kind: AttrKind) -> bool {
    let call = cfg.body().call(inst).filter(|&call| !cfg.view().is_unknown_intrinsic(call));
    call.is_some_and(|call| cfg.view().module.call_attr(cfg.ctx, call, kind).is_some())
}

/// Ends a block at its first call that never returns.
pub(super) fn cut_after_noreturn(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    // A `musttail` call and some experimental intrinsics must be followed by `ret`.
    let stops = |&inst: &InstId| {
        is_marked(cfg, inst, AttrKind::NoReturn)
            && !cfg.body()[inst].flags.contains(Flags::MUSTTAIL)
            && !cfg.body().intrinsic(cfg.ctx, inst).is_some_and(|name| name.starts_with(b"experimental."))
    };
    let call = cfg.iter_insts(block).find(stops)?;
    if cfg.iter_insts(block).last() == Some(call) && cfg.body()[cfg.get_terminator(block)].op == Opcode::Unreachable {
        return None;
    }
    cfg.emit_applied(call, "a call in {} is `noreturn`, so `unreachable` replaces what followed it", &[block.into()]);
    let place = cfg.body()[block].insts.iter().position(|&inst| inst == call)?;
    cfg.truncate_block(block, place + 1);
    Some(())
}

/// An `invoke` is a plain call if it cannot throw, or if its handler does nothing.
pub(super) fn simplify_invoke(cfg: &mut CfgSimplifier, block: BlockId) -> Option<()> {
    let invoke = Some(cfg.get_terminator(block)).filter(|&terminator| cfg.body()[terminator].op == Opcode::Invoke)?;
    let handler = cfg.body().operands(invoke).last()?.as_block()?;
    // Without its unwind edge, a call in a funclet might disagree with the others about where that unwinds to.
    let pad = cfg.iter_insts(handler).next().filter(|&pad| cfg.body()[pad].op == Opcode::LandingPad)?;
    let personality = cfg.view().module.global(cfg.view().function)?.function()?.personality?;
    let is_asynchronous = |it| ASYNCHRONOUS.contains(&cfg.ctx.global_name(it));
    if cfg.body().intrinsic(cfg.ctx, invoke).is_some()
        || cfg.ctx.as_global(personality.into()).is_some_and(is_asynchronous)
    {
        return None;
    }
    let (end, is_idle) = (cfg.get_terminator(handler), cfg.iter_insts(handler).nth(1).is_none());
    let message = match cfg.body()[end].op {
        _ if is_marked(cfg, invoke, AttrKind::NoUnwind) => {
            "the `invoke` in {} becomes a `call`: it is `nounwind`, so it never goes to {}"
        }
        Opcode::Unreachable if is_idle => "the `invoke` in {} becomes a `call`: its handler {} is only `unreachable`",
        Opcode::Resume if is_idle && cfg.body().operands(pad).is_empty() => {
            (cfg.resolve(cfg.body().operands(end)[0]) == pad.into()).then_some(())?;
            "the `invoke` in {} becomes a `call`: its handler {} only rethrows the exception"
        }
        _ => return None,
    };
    cfg.emit_applied(invoke, message, &[block.into(), handler.into()]);
    cfg.convert_invoke_to_call(block);
    if is_marked(cfg, invoke, AttrKind::NoReturn) {
        cut_after_noreturn(cfg, block);
    }
    Some(())
}
