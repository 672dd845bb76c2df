//! `expand-byval` and `expand-small-arguments`: how values get into and out of functions.
//!
//! A function's new type follows from its old type alone, so an indirect call needs no knowledge of its callee. Both
//! sides of every call must be in the module.

use phiddle_analysis::FunctionView;
use phiddle_ir::{
    AttrKind, AttrList, AttrValue, CallSite, Context, Flags, GlobalId, GlobalKind, InstId, Name, Opcode, Signature,
    Type, TypeId, Value,
};
use phiddle_passes::{LoweringContext, ModulePassContext, UnsupportedInput, refuse};
use phiddle_transform::{Builder, MemoryOperand};

use super::legality::{is_assembly, require_portable};
use crate::abi::is_legal_vector;

/// The type that stands for a type in signatures, if that is another. `ptr` means that the value is passed in memory.
type Rule = fn(&Context, TypeId) -> Option<TypeId>;

pub(super) fn widened(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    require_portable(pass)?;
    apply(pass, |ctx, ty| match ctx.types.int_bits(ty)? {
        ..=31 => Some(TypeId::I32),
        33..=63 => Some(TypeId::I64),
        _ => None,
    })
}

pub(super) fn in_memory(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    require_portable(pass)?;
    copy_by_value(pass)?;
    apply(pass, |ctx, ty| {
        let is_large = match ctx.types[ty] {
            Type::Int(bits) => bits > 64,
            Type::Vector { .. } => !is_legal_vector(ctx, ty),
            _ => ctx.types.is_aggregate(ty),
        };
        (is_large && ctx.types.traits(ty) == Default::default()).then_some(TypeId::PTR)
    })
}

/// Whether it is a call of a function of the program, and neither of an intrinsic nor of assembly.
pub(super) fn calls_function(scope: FunctionView<'_>, inst: InstId) -> bool {
    scope.body.call(inst).is_some_and(|call| scope.ctx.intrinsic_name(call.callee).is_none())
        && !is_assembly(scope, inst)
}

/// Refuses if a call that must change is a terminator, after which nothing can be put.
pub(super) fn require_plain_calls(
    pass: &ModulePassContext,
    is_due: &dyn Fn(FunctionView<'_>, InstId) -> bool,
) -> Result<(), UnsupportedInput> {
    let others = pass.functions_with(|scope, inst| is_due(scope, inst) && scope.body[inst].op != Opcode::Call);
    others.first().map_or(Ok(()), |&function| {
        refuse(function, "it has an `invoke` whose arguments must change; run `lower-invoke` first")
    })
}

/// What stays true of a function or a call when some of its parameters change. What it promised about memory need not.
pub(super) fn kept_attrs(
    ctx: &mut Context,
    attrs: AttrList,
    keeps_result: bool,
    keeps_param: &dyn Fn(usize) -> bool,
) -> AttrList {
    let mut params = ctx.attr_lists[attrs.params].to_vec();
    for (index, set) in params.iter_mut().enumerate() {
        let is_kept =
            |kind| keeps_param(index) && !matches!(kind, AttrKind::Returned | AttrKind::ByVal | AttrKind::SRet);
        let kept: Vec<_> = ctx.attrs[*set].iter().copied().filter(|attr| is_kept(attr.kind)).collect();
        *set = ctx.attrs.intern(&kept);
    }
    params.truncate(params.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1));
    AttrList {
        result: if keeps_result { attrs.result } else { Default::default() },
        params: ctx.attr_lists.intern(&params),
        ..AttrList::default()
    }
}

/// Gives a function another type and other attributes.
pub(super) fn retype(
    pass: &mut ModulePassContext,
    function: GlobalId,
    ty: TypeId,
    attrs: impl FnOnce(&mut Context, AttrList) -> AttrList,
) {
    pass.module.edit_global(function, |global| {
        global.ty = ty;
        if let GlobalKind::Function(function) = &mut global.kind {
            function.attrs = attrs(pass.ctx, function.attrs);
        }
    });
}

/// The type of what an argument points to, if the callee is to get a copy of that; and the copy's alignment.
pub(super) fn by_value(scope: FunctionView<'_>, inst: InstId, index: usize) -> Option<(TypeId, u64)> {
    let (ctx, call) = (scope.ctx, scope.body.call(inst)?);
    let declared =
        ctx.as_global(call.callee).and_then(|callee| scope.module.global(callee)?.function()).map(|it| it.attrs);
    let attr = |kind| {
        [call.site.attrs].iter().chain(&declared).find_map(|attrs| ctx.attr(ctx.param_attrs(attrs, index), kind))
    };
    let AttrValue::Type(ty) = attr(AttrKind::ByVal)? else { return None };
    Some((ty, if let Some(AttrValue::Int(align)) = attr(AttrKind::Align) { align } else { scope.size(ty)?.align }))
}

/// A copy on the stack of what a pointer points to.
pub(super) fn copy_of(b: &mut Builder, pointer: Value, (ty, align): (TypeId, u64)) -> Value {
    let (copy, size) = (b.slot(ty, align), b.int(TypeId::I64, b.layout_of(ty).0));
    b.move_bytes("memcpy", [copy, pointer, size], false);
    copy
}

fn copy_by_value(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let is_marked = |ctx: &Context, attrs: AttrList| {
        ctx.attr_lists[attrs.params]
            .iter()
            .flat_map(|&set| &ctx.attrs[set])
            .any(|it| matches!(it.kind, AttrKind::ByVal | AttrKind::SRet))
    };
    let is_due = |scope: FunctionView<'_>, inst| {
        let call = scope.body.call(inst).filter(|_| calls_function(scope, inst));
        call.is_some_and(|it| {
            is_marked(scope.ctx, it.site.attrs) || (0..it.args.len()).any(|at| by_value(scope, inst, at).is_some())
        })
    };
    require_plain_calls(pass, &is_due)?;
    pass.lower(&is_due, &mut |b, inst| {
        let (callee, mut args, site) = parts(b, inst);
        for (index, arg) in args.iter_mut().enumerate() {
            *arg = by_value(b.original_view(), inst, index).map_or(*arg, |pointee| copy_of(b, *arg, pointee));
        }
        let attrs = kept_attrs(b.ctx, site.attrs, true, &|_| true);
        let call = b.call_as(CallSite { attrs, ..site }, callee, &args);
        b.replace_current(call);
        Ok("passes plain pointers: the caller makes the copy that `byval` asks for, and `sret` is only a hint")
    });
    for function in pass.list_globals(|_, global| global.function().is_some_and(|it| is_marked(pass.ctx, it.attrs))) {
        let ty = pass.module.global(function).map(|global| global.ty).unwrap_or_default();
        retype(pass, function, ty, |ctx, attrs| kept_attrs(ctx, attrs, true, &|_| true));
        pass.emit_applied(function, "takes plain pointers for `byval` and `sret`");
    }
    Ok(())
}

/// A call's callee, arguments and manner. Its operand bundles are left out.
pub(super) fn parts(b: &Builder, inst: InstId) -> (Value, Vec<Value>, CallSite) {
    let call = b.editor.call(inst).expect("only calls are due");
    (call.callee, call.args.to_vec(), CallSite { bundles: Default::default(), ..*call.site })
}

fn changes(ctx: &Context, rule: Rule, ty: TypeId) -> Option<Signature> {
    ctx.types
        .signature(ty)
        .filter(|it| ctx.types.lists[it.params].iter().chain([&it.result]).any(|&ty| rule(ctx, ty).is_some()))
}

/// The new type and attributes of a function or a call. A result in memory is written through a last parameter.
fn convert(ctx: &mut Context, rule: Rule, old: Signature, attrs: AttrList) -> (TypeId, AttrList) {
    let (types, result) = (ctx.types.lists[old.params].to_vec(), rule(ctx, old.result));
    let mut params: Vec<_> = types.iter().map(|&ty| rule(ctx, ty).unwrap_or(ty)).collect();
    let attrs =
        kept_attrs(ctx, attrs, result.is_none(), &|index| types.get(index).is_some_and(|&ty| ty == params[index]));
    params.extend(result.filter(|&ty| ty == TypeId::PTR));
    let result = result.map_or(old.result, |ty| if ty == TypeId::PTR { TypeId::VOID } else { ty });
    (ctx.types.function(result, &params, old.variadic), attrs)
}

fn apply(pass: &mut ModulePassContext, rule: Rule) -> Result<(), UnsupportedInput> {
    let call_changes = |scope: FunctionView<'_>, inst| {
        changes(scope.ctx, rule, scope.body.call(inst).filter(|_| calls_function(scope, inst))?.site.ty)
    };
    let is_due = |scope: FunctionView<'_>, inst| call_changes(scope, inst).is_some();
    require_plain_calls(pass, &is_due)?;
    pass.lower(&is_due, &mut |b, inst| {
        let ((callee, mut args, site), old) = (parts(b, inst), call_changes(b.original_view(), inst).ok_or("stays")?);
        for (index, arg) in args.iter_mut().enumerate().take(old.params.len()) {
            let (ty, is_signed) =
                (b.type_of(*arg), b.ctx.attr(b.ctx.param_attrs(&site.attrs, index), AttrKind::SignExt).is_some());
            *arg = match rule(b.ctx, ty) {
                Some(TypeId::PTR) => {
                    let place = room(b, ty);
                    (b.store(*arg, place, 0), place.pointer).1
                }
                new => new.map_or(*arg, |new| b.resize(*arg, new, is_signed)),
            };
        }
        let place = (rule(b.ctx, old.result) == Some(TypeId::PTR)).then(|| room(b, old.result));
        args.splice(old.params.len()..old.params.len(), place.map(|place| place.pointer));
        let (ty, attrs) = convert(b.ctx, rule, old, site.attrs);
        let call = b.call_as(CallSite { ty, attrs, ..site }, callee, &args);
        let result =
            place.map(|place| b.load(old.result, place, 0)).unwrap_or_else(|| b.cast(Opcode::Trunc, call, old.result));
        b.replace_current(result);
        Ok(if rule(b.ctx, TypeId::I8).is_some() {
            "passes whole words"
        } else {
            "passes its large values through memory"
        })
    });
    for id in pass.list_globals(|id, global| global.function().is_some() && !pass.is_special(id)) {
        let old = pass.module.global(id).and_then(|it| Some((changes(pass.ctx, rule, it.ty)?, it.function()?.attrs)));
        let Some((old, attrs)) = old else { continue };
        pass.edit_function(id, &mut |b| receive(b, rule, old, attrs));
        let (ty, attrs) = convert(pass.ctx, rule, old, attrs);
        retype(pass, id, ty, |_, _| attrs);
        pass.emit_applied(id, &format!("now has the type `{}`", phiddle_text::Printer::type_text(pass.ctx, ty)));
    }
    Ok(())
}

fn room(b: &mut Builder, ty: TypeId) -> MemoryOperand {
    let align = b.layout_of(ty).1;
    MemoryOperand::new(b.slot(ty, align), align)
}

/// Makes plain calls of those that tie a function's type and its `ret` to their own. The ABI has no such calls.
pub(super) fn drop_musttail(b: &mut Builder) {
    for id in b.editor.original().clone().inst_ids() {
        if b.editor[id].op == Opcode::Call && b.editor[id].flags.contains(Flags::MUSTTAIL) {
            b.editor.inst_mut(id).flags = b.editor[id].flags.without(Flags::MUSTTAIL);
        }
    }
}

/// Adds a pointer to the parameters of a definition.
pub(super) fn add_param(b: &mut Builder, name: &str) -> Value {
    let name = b.editor.derive_name(b.ctx, Name::NONE, name);
    b.editor.add_param(name, TypeId::PTR)
}

/// The callee's side.
fn receive(b: &mut LoweringContext, rule: Rule, old: Signature, attrs: AttrList) {
    drop_musttail(b);
    let mut originals = Vec::new();
    for index in 0..b.editor.params.len() {
        let (param, ty) = (Value::param(index), b.editor.params[index].ty);
        let new_type = rule(b.ctx, ty).unwrap_or(ty);
        b.editor.set_param_type(index, new_type);
        let place = MemoryOperand::new(param, b.layout_of(ty).1);
        originals.push(b.at_entry(|b| {
            if rule(b.ctx, ty) == Some(TypeId::PTR) { b.load(ty, place, 0) } else { b.cast(Opcode::Trunc, param, ty) }
        }));
    }
    b.editor.map_operands(&mut |operand| match operand.kind() {
        phiddle_ir::ValueKind::Param(index) => originals[index],
        _ => operand,
    });
    b.emit_remark(None, Ok("converts its parameters and its result"));
    let Some(result) = rule(b.ctx, old.result) else { return };
    let place = (result == TypeId::PTR).then(|| MemoryOperand::new(add_param(b, "result"), b.layout_of(old.result).1));
    let is_signed = b.ctx.attr(attrs.result, AttrKind::SignExt).is_some();
    b.walk::<&str>(&mut |b, inst| {
        let value = *b.editor.operands(inst).first().filter(|_| b.editor[inst].op == Opcode::Ret)?;
        let operands = match place {
            Some(place) => (b.store(value, place, 0), Vec::new()).1,
            None => vec![b.resize(value, result, is_signed)],
        };
        b.editor.set_operands(inst, &operands);
        None
    });
}
