//! Recognising calls of intrinsics.

use phiddle_analysis::FunctionView;
use phiddle_ir::{InstId, Opcode};

/// The name of the intrinsic that a `call` calls, without `llvm.` and its types.
pub(super) fn get_intrinsic_stem(scope: FunctionView<'_>, inst: InstId) -> Option<&'static str> {
    let call = scope.body.call(inst).filter(|_| scope.body[inst].op == Opcode::Call)?;
    scope.ctx.intrinsic_name(call.callee)?;
    phiddle_verify::intrinsic_stem(std::str::from_utf8(scope.ctx.global_name(scope.ctx.as_global(call.callee)?)).ok()?)
}
