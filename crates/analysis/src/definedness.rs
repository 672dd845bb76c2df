//! Which values have no undefined bits (LangRef, "Undefined Values").

use phiddle_ir::{AttrKind, ConstKind, Opcode, Value, ValueKind};

use crate::FunctionView;

/// How many instructions back [`FunctionView::is_never_undef`] looks.
const MAX_DEPTH: u32 = 4;

impl FunctionView<'_> {
    /// Whether no bit of `value` is `undef`, so that all its uses see the same value. It may be poison.
    pub fn is_never_undef(&self, value: Value) -> bool {
        self.is_never_undef_within(value, MAX_DEPTH)
    }

    fn is_never_undef_within(&self, value: Value, depth: u32) -> bool {
        let FunctionView { ctx, body, .. } = *self;
        let id = match value.kind() {
            ValueKind::Inst(id) => id,
            ValueKind::Param(index) => return self.param_attr(index, AttrKind::NoUndef).is_some(),
            ValueKind::Const(id) => {
                return ctx.constants[id].kind.is_plain() || ctx.constants[id].kind == ConstKind::Poison;
            }
            _ => return false,
        };
        match body[id].op {
            Opcode::Freeze | Opcode::Alloca => true,
            Opcode::Load => {
                ctx.metadata.attachments(body[id].attachments).iter().any(|it| &ctx.symbols[it.kind] == b"noundef")
            }
            op if op.is_call() => {
                body.call(id).is_some_and(|call| ctx.attr(call.site.attrs.result, AttrKind::NoUndef).is_some())
            }
            op if op.is_int_binary() || op.is_cast() || matches!(op, Opcode::ICmp | Opcode::Select) => {
                depth > 0 && body.operands(id).iter().all(|&operand| self.is_never_undef_within(operand, depth - 1))
            }
            _ => false,
        }
    }
}
