//! `expand-varargs`: the caller packs the extra arguments into a buffer, and passes its address as one more parameter.
//!
//! A `va_list` is then just a pointer into that buffer. Each argument starts at a multiple of 4 bytes, or of its own
//! alignment if that is greater, which is where clang's code for 32-bit targets looks for it.

use phiddle_analysis::FunctionView;
use phiddle_ir::{AttrList, CallSite, Context, Flags, InstId, Opcode, Signature, Type, TypeId};
use phiddle_passes::{LoweringResult, ModulePassContext, UnsupportedInput, refuse};
use phiddle_transform::{Builder, MemoryOperand};

use super::conventions::{
    add_param, by_value, calls_function, copy_of, drop_musttail, parts, require_plain_calls, retype,
};
use super::legality::{require_32_bits, require_portable};
use super::stem::get_intrinsic_stem;

const WORD: u64 = 4;

fn variadic(ctx: &Context, ty: TypeId) -> Option<Signature> {
    ctx.types.signature(ty).filter(|signature| signature.variadic)
}

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    require_32_bits(pass)?;
    require_portable(pass)?;
    let is_call = |scope: FunctionView<'_>, inst| {
        calls_function(scope, inst)
            && scope.body.call(inst).is_some_and(|call| variadic(scope.ctx, call.site.ty).is_some())
    };
    require_plain_calls(pass, &is_call)?;
    let forwards = |scope: FunctionView<'_>, inst: InstId| {
        scope.body[inst].flags.contains(Flags::MUSTTAIL) && is_call(scope, inst)
    };
    if let Some(&function) = pass.functions_with(forwards).first() {
        return refuse(function, "its `musttail` call passes on arguments that it does not name");
    }
    pass.lower(&is_call, &mut pack);
    let reads = |scope: FunctionView<'_>, inst: InstId| {
        scope.body[inst].op == Opcode::VaArg || matches!(get_intrinsic_stem(scope, inst), Some("va_end" | "va_copy"))
    };
    pass.lower(&reads, &mut read);
    for id in pass.list_globals(|id, global| global.function().is_some() && !pass.is_special(id)) {
        let Some(old) = pass.module.global(id).and_then(|global| variadic(pass.ctx, global.ty)) else { continue };
        pass.edit_function(id, &mut |b| {
            drop_musttail(b);
            let buffer = add_param(b, "varargs");
            b.emit_remark(None, Ok("takes the address of its extra arguments as a last parameter"));
            b.walk(&mut |b, inst| {
                (get_intrinsic_stem(b.original_view(), inst) == Some("va_start")).then(|| {
                    let store = b.store(buffer, MemoryOperand::new(b.operands(inst)[1], WORD), 0);
                    b.replace_current(store);
                    Ok("points the list at the first extra argument")
                })
            });
        });
        let params = [&pass.ctx.types.lists[old.params], &[TypeId::PTR]].concat();
        let ty = pass.ctx.types.function(old.result, &params, false);
        retype(pass, id, ty, |_, attrs| AttrList { function: Default::default(), ..attrs });
        pass.emit_applied(id, "is not variadic any more");
    }
    Ok(())
}

fn pack(b: &mut Builder, inst: InstId) -> LoweringResult {
    let (callee, mut args, site) = parts(b, inst);
    let (signature, result) = (variadic(b.ctx, site.ty).ok_or("is not variadic")?, b.editor[inst].ty);
    let function =
        b.ctx.as_global(callee).and_then(|callee| b.module.global(callee)).filter(|it| it.function().is_some());
    // C calls a function that has no prototype as if it were variadic.
    let is_fixed = function.is_some_and(|function| variadic(b.ctx, function.ty).is_none());
    let fixed = if is_fixed { args.len() } else { signature.params.len() };
    let (mut places, mut end, mut most) = (Vec::new(), 0u64, WORD);
    for (index, mut arg) in args.split_off(fixed).into_iter().enumerate() {
        let mut copied = by_value(b.original_view(), inst, fixed + index);
        if let Some(pointee) = copied.take_if(|_| b.module.info.has_indirect_varargs(b.ctx)) {
            arg = copy_of(b, arg, pointee);
        }
        let (size, align) = b.layout_of(copied.map_or(b.type_of(arg), |pointee| pointee.0));
        let start = end.checked_next_multiple_of(align.max(WORD)).unwrap_or(0);
        places.push((arg, start, copied.map(|_| size)));
        (end, most) = (start.saturating_add(size), most.max(align));
    }
    if !is_fixed {
        let ty = b.ctx.types.intern(Type::Array { len: end.div_ceil(WORD), element: TypeId::I32 });
        let buffer = if places.is_empty() { b.zero(TypeId::PTR) } else { b.slot(ty, most) };
        for (arg, start, copied) in places {
            match copied {
                Some(size) => {
                    let operands = [b.offset(buffer, start), arg, b.int(TypeId::I32, size)];
                    b.move_bytes("memcpy", operands, false)
                }
                None => b.store(arg, MemoryOperand::new(buffer, most), start),
            };
        }
        args.push(buffer);
    }
    let params = b.ctx.attr_lists[site.attrs.params].iter().take(fixed).copied().collect::<Vec<_>>();
    let attrs = AttrList { params: b.ctx.attr_lists.intern(&params), function: Default::default(), ..site.attrs };
    let ty = b.signature_for(result, &args);
    let call = b.call_as(CallSite { ty, attrs, ..site }, callee, &args);
    b.replace_current(call);
    Ok(if is_fixed {
        "takes the type of its callee, which is not variadic"
    } else {
        "passes its extra arguments in a buffer on the stack"
    })
}

fn read(b: &mut Builder, inst: InstId) -> LoweringResult {
    let (operands, ty) = (b.operands(inst), b.editor[inst].ty);
    let list = |index: usize| MemoryOperand::new(operands[index], WORD);
    let (result, words) = match get_intrinsic_stem(b.original_view(), inst) {
        Some("va_end") => return (b.remove_current(), Ok("is removed: a list holds nothing to release")).1,
        Some(_) => {
            let next = b.load(TypeId::PTR, list(2), 0);
            (b.store(next, list(1), 0), "copies a pointer")
        }
        None => {
            let ((size, align), mut start) = (b.layout_of(ty), b.load(TypeId::PTR, list(0), 0));
            if align > WORD {
                let address = b.as_bits(start);
                let beyond = b.with(Opcode::Add, address, align - 1);
                let aligned = b.with(Opcode::And, beyond, -i128::from(align));
                start = b.with_bits(aligned, TypeId::PTR);
            }
            let next = b.offset(start, size.div_ceil(WORD).saturating_mul(WORD));
            b.store(next, list(0), 0);
            (b.load(ty, MemoryOperand::new(start, align), 0), "loads from the buffer, and moves the list on")
        }
    };
    b.replace_current(result);
    Ok(words)
}
