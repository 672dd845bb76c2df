//! `target-pnacl` and `check-pnacl`: the two steps that say no.

use phiddle_analysis::FunctionView;
use phiddle_ir::{ConstKind, DataLayout, InstId, Opcode};
use phiddle_passes::{ModulePassContext, UnsupportedInput, refuse};
use phiddle_transform::ReferencedGlobals;

use super::legality::{require_32_bits, require_portable};
use super::stem::get_intrinsic_stem;
use crate::abi::{Pnacl, ViolationSite};

const LAYOUT: &str = "e-p:32:32-i64:64-n32";

/// How the triples of little-endian targets with 32-bit pointers start.
const TARGETS: [&str; 11] =
    ["wasm32", "le32", "asmjs", "i386", "i486", "i586", "i686", "arm-", "armv", "thumbv", "riscv32"];

pub(super) fn target(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let info = pass.module.info.clone();
    let triple = info.triple.map(|triple| pass.ctx.symbols.lossy(triple).into_owned());
    let is_open =
        triple.is_none_or(|triple| triple.is_empty() || TARGETS.iter().any(|start| triple.starts_with(start)));
    if info.data_layout_text.is_none() && is_open {
        require_no_address_width(pass)?;
        let info = pass.module.info_mut();
        info.data_layout = DataLayout::parse(LAYOUT).unwrap_or_default();
        info.data_layout_text = Some(pass.ctx.symbols.intern(LAYOUT.as_bytes()));
        for function in pass.list_globals(|_, global| global.body().is_some()) {
            pass.emit_applied(function, "is taken to have 32-bit pointers, since the module gives no data layout");
        }
    }
    require_32_bits(pass)?;
    require_portable(pass)
}

/// Refuses what is valid only as long as addresses keep the default width.
fn require_no_address_width(pass: &ModulePassContext) -> Result<(), UnsupportedInput> {
    let has_width = |scope: FunctionView<'_>, inst: InstId| {
        scope.body[inst].op == Opcode::PtrToAddr || get_intrinsic_stem(scope, inst) == Some("ptrmask")
    };
    let function = pass.functions_with(has_width).first().copied();
    let is_address = |it| matches!(pass.ctx.constants[it].kind, ConstKind::Expr { op: Opcode::PtrToAddr, .. });
    if function.is_some() || ReferencedGlobals::of_module(pass.ctx, &pass.module).constants.iter().any(is_address) {
        return refuse(function, "`ptrtoaddr` and `llvm.ptrmask` need the module to give its data layout");
    }
    Ok(())
}

pub(super) fn check(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let violations = Pnacl { ctx: pass.ctx, module: &pass.module, debug_info: false }.violations();
    let Some(first) = violations.first() else {
        pass.list_globals(|_, global| global.body().is_some())
            .into_iter()
            .for_each(|it| pass.emit_missed(it, "keeps the ABI"));
        return Ok(());
    };
    let more = (violations.len() > 1).then(|| format!(" (and {} more)", violations.len() - 1));
    let global = if let ViolationSite::Global(global) | ViolationSite::Inst(global, _) = first.place {
        Some(global)
    } else {
        None
    };
    refuse(global, format!("{}{}", first.message(pass.ctx), more.unwrap_or_default()))
}
