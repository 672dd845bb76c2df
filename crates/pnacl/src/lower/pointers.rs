//! `replace-ptrs-with-ints`: a pointer is an `i32` everywhere but at the instruction that uses it as an address.
//!
//! Some values are pointers by nature: an `alloca`, a global, the result of an intrinsic. Where one is used as a number
//! it gets a `ptrtoint`. Every other pointer becomes a number, and gets an `inttoptr` just before each access.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Align, AttrList, ConstKind, Context, Detail, InstId, Opcode, TypeId, Value};
use phiddle_passes::{LoweringResult, ModulePassContext, UnsupportedInput};
use phiddle_transform::{Builder, get_debug_location};

use super::conventions::{calls_function, drop_musttail, retype};
use super::legality::{require_32_bits, require_no_funclets, require_portable};

fn lowered(ty: TypeId) -> TypeId {
    if ty == TypeId::PTR { TypeId::I32 } else { ty }
}

fn lowered_signature(ctx: &mut Context, ty: TypeId) -> TypeId {
    let Some(signature) = ctx.types.signature(ty) else { return ty };
    let params: Vec<_> = ctx.types.lists[signature.params].iter().copied().map(lowered).collect();
    ctx.types.function(lowered(signature.result), &params, signature.variadic)
}

/// Whether an instruction only carries a pointer, so that it can carry a number as well.
fn carries(scope: FunctionView<'_>, inst: InstId) -> bool {
    use Opcode::*;
    matches!(scope.body[inst].op, Load | Store | Phi | Select | Freeze | Ret | ICmp | BitCast | PtrToInt | IntToPtr)
        || calls_function(scope, inst)
}

fn is_pointer_by_nature(scope: FunctionView<'_>, value: Value) -> bool {
    match value.as_const() {
        Some(constant) => {
            !matches!(scope.ctx.constants[constant].kind, ConstKind::Null | ConstKind::Undef | ConstKind::Poison)
        }
        None => value.as_inst().is_some_and(|inst| !carries(scope, inst)),
    }
}

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    require_32_bits(pass)?;
    require_portable(pass)?;
    require_no_funclets(pass)?;
    for id in pass.list_globals(|id, global| global.function().is_some() && !pass.is_special(id)) {
        let old = pass.module.global(id).map(|global| global.ty).unwrap_or_default();
        let ty = lowered_signature(pass.ctx, old);
        pass.edit_function(id, &mut |b| {
            for index in 0..b.editor.params.len() {
                let ty = lowered(b.editor.params[index].ty);
                b.editor.set_param_type(index, ty);
            }
            drop_musttail(b);
            b.walk(&mut lower);
            if ty != old {
                b.emit_remark(None, Ok("takes and returns its pointers as `i32`"));
            }
        });
        if ty != old {
            retype(pass, id, ty, |_, _| AttrList::default());
            if pass.module.body(id).is_none() {
                pass.emit_applied(id, "takes and returns its pointers as `i32`");
            }
        }
    }
    Ok(())
}

fn as_number(b: &mut Builder, value: Value) -> Value {
    match value.as_const().map(|constant| b.ctx.constants[constant].kind) {
        _ if is_pointer_by_nature(b.original_view(), value) => b.cast(Opcode::PtrToInt, value, TypeId::I32),
        Some(ConstKind::Null) => b.zero(TypeId::I32),
        Some(_) => b.undef(TypeId::I32),
        None => value,
    }
}

fn as_address(b: &mut Builder, value: Value) -> Value {
    if is_pointer_by_nature(b.original_view(), value) {
        return value;
    }
    let number = as_number(b, value);
    b.emit(phiddle_ir::Inst::new(Opcode::IntToPtr, TypeId::PTR), &[number])
}

fn lower(b: &mut Builder, id: InstId) -> Option<LoweringResult> {
    let (inst, old, is_carrier) = (b.editor[id], b.operands(id), carries(b.original_view(), id));
    if let Detail::Alloca { ty, align } = inst.detail {
        return allocate_bytes(b, id, ty, align);
    }
    let is_pointer = |b: &Builder, value| b.original_view().type_of(value) == TypeId::PTR;
    match (inst.op, old.first()) {
        (Opcode::LandingPad, _) => return None,
        (Opcode::PtrToInt, Some(&pointer))
            if inst.ty == TypeId::I32 && is_pointer_by_nature(b.original_view(), pointer) =>
        {
            return None;
        }
        (Opcode::PtrToInt | Opcode::IntToPtr | Opcode::BitCast, Some(&from))
            if inst.ty == TypeId::PTR || is_pointer(b, from) =>
        {
            let number = if is_pointer(b, from) { as_number(b, from) } else { from };
            // In unreachable code a pointer may be used before it has become a number.
            let result = if b.type_of(number) == TypeId::PTR {
                b.undef(lowered(inst.ty))
            } else {
                b.resize(number, lowered(inst.ty), false)
            };
            b.editor.inst_mut(id).ty = lowered(inst.ty);
            b.replace_current(result);
            return Some(Ok("is no longer a pointer cast: the pointer is an integer already"));
        }
        _ => {}
    }
    let address = if matches!(inst.op, Opcode::Load | Opcode::Store) {
        Some(old.len() - 1)
    } else {
        inst.op.is_call().then_some(0)
    };
    b.convert_operands(id, &mut |b, index, operand| match is_carrier && Some(index) != address {
        _ if !is_pointer(b, operand) => operand,
        true => as_number(b, operand),
        false => as_address(b, operand),
    });
    let mut is_retyped = is_carrier && inst.ty == TypeId::PTR;
    if is_retyped {
        let own = b.editor.inst_mut(id);
        (own.ty, own.attachments) = (TypeId::I32, get_debug_location(b.ctx, &inst));
    }
    if let (Detail::Call(call), true) = (inst.detail, is_carrier) {
        let site = b.editor.calls[call];
        if is_retyped || old[1..].iter().any(|&operand| is_pointer(b, operand)) {
            let ty = lowered_signature(b.ctx, site.ty);
            b.editor.set_call_site(call, phiddle_ir::CallSite { ty, attrs: AttrList::default(), ..site });
            is_retyped = true;
        }
    }
    match is_retyped {
        true => Some(Ok("has `i32` in place of `ptr`")),
        false => {
            (b.editor.operands(id) != old).then_some(Ok("converts between an integer and a pointer where it needs to"))
        }
    }
}

fn allocate_bytes(b: &mut Builder, inst: InstId, ty: TypeId, align: Option<Align>) -> Option<LoweringResult> {
    let (count, size) = (b.operands(inst).pop(), b.original_view().size(ty)?);
    if ty == TypeId::I8 && count.is_none_or(|count| b.type_of(count) == TypeId::I32) {
        return None;
    }
    let count = count.map(|count| b.resize(count, TypeId::I32, false));
    let bytes = match count.map_or(Some(1), |count| b.ctx.as_unsigned(count)) {
        Some(count) => match u32::try_from(u128::from(count) * u128::from(size.stride())) {
            Ok(bytes) => b.int(TypeId::I32, bytes),
            Err(_) => return Some(Err("stays: it is larger than all of memory")),
        },
        None => b.with(Opcode::Mul, count?, size.stride()),
    };
    b.editor.inst_mut(inst).detail = Detail::Alloca { ty: TypeId::I8, align: align.or(Align::new(size.align)) };
    b.editor.set_operands(inst, &[bytes]);
    Some(Ok("asks for a number of bytes"))
}
