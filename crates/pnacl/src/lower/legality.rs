//! What no step can be right for. `target-pnacl` refuses all of it, and a step that is run alone what it would get
//! wrong.

use phiddle_analysis::FunctionView;
use phiddle_ir::{AttrKind, AttrList, CallConv, ConstKind, Context, Flags, GlobalKind, InstId, Opcode, Symbol, TypeId};
use phiddle_passes::{ModulePassContext, UnsupportedInput, refuse};

use super::intrinsics::is_known;

/// How the names start of the intrinsics that the ABI has, or that a step other than `expand-intrinsics` removes.
const HANDLED: [&str; 8] = ["nacl.", "trap", "stacksave", "stackrestore", "va_", "threadlocal.", "dbg.", "eh.typeid."];

const TARGETS_OWN: &str =
    "it has `inalloca`, `preallocated` or `swifterror`, which only a target's own convention can pass";

/// Refuses a module whose pointers are not the ABI's.
pub(super) fn require_32_bits(pass: &ModulePassContext) -> Result<(), UnsupportedInput> {
    let layout = &pass.module.info.data_layout;
    match layout.pointer_bits(0) {
        32 if layout.big_endian => refuse(None, "it is big-endian, and the ABI is little-endian"),
        32 => Ok(()),
        bits => refuse(
            None,
            format!("it is for {bits}-bit pointers, and the ABI's have 32 bits. Compile it with `--target=wasm32`"),
        ),
    }
}

/// Refuses a module with code whose types, attributes or convention a target or an unknown intrinsic dictates.
pub(super) fn require_portable(pass: &ModulePassContext) -> Result<(), UnsupportedInput> {
    if !pass.module.info.asm.is_empty() {
        return refuse(None, "it has `module asm`, and assembly is not portable");
    }
    for (id, global) in pass.module.globals() {
        if global.function().is_some_and(|it| it.prefix.is_some() || it.prologue.is_some() || it.gc.is_some()) {
            return refuse(id, "the ABI has no `prefix`, `prologue` or `gc`");
        }
        if global.function().is_some_and(|it| is_passed_by_target(pass.ctx, it.attrs)) {
            return refuse(id, TARGETS_OWN);
        }
        let is_handler =
            global.function().is_some_and(|it| CallConv::name(it.convention).is_some_and(|it| it.ends_with("intrcc")));
        if is_handler || matches!(global.kind, GlobalKind::IFunc(_)) {
            return refuse(id, "the ABI has no interrupt handlers, and no loader to resolve an `ifunc`");
        }
    }
    for scope in pass.iter_functions() {
        if let Some(why) = scope.body.inst_ids().find_map(|inst| obstacle(scope, inst)) {
            return refuse(scope.function, why);
        }
    }
    Ok(())
}

fn is_passed_by_target(ctx: &Context, attrs: AttrList) -> bool {
    let mut all = ctx.attr_lists[attrs.params].iter().flat_map(|&set| &ctx.attrs[set]);
    all.any(|attr| matches!(attr.kind, AttrKind::InAlloca | AttrKind::Preallocated | AttrKind::SwiftError))
}

pub(super) fn is_assembly(scope: FunctionView<'_>, inst: InstId) -> bool {
    let callee = scope.body.call(inst).and_then(|call| call.callee.as_const());
    callee.is_some_and(|it| matches!(scope.ctx.constants[it].kind, ConstKind::InlineAsm { .. }))
}

/// Refuses a module in which an edge may need an instruction, and lead from a block that can have none.
pub(super) fn require_no_funclets(pass: &ModulePassContext) -> Result<(), UnsupportedInput> {
    pass.iter_functions()
        .find(|&scope| has_funclets(scope))
        .map_or(Ok(()), |scope| refuse(scope.function, "its funclet pads allow no insertion; run `lower-invoke` first"))
}

/// Whether something may need to be put before a `catchswitch`, where nothing can stand.
pub(super) fn has_funclets(scope: FunctionView<'_>) -> bool {
    scope.body.inst_ids().any(|inst| matches!(scope.body[inst].op, Opcode::CatchSwitch | Opcode::CleanupPad))
}

/// Whether it is `asm volatile("" ::: "memory")`, which only stops a compiler from reordering accesses.
pub(super) fn is_barrier(scope: FunctionView<'_>, inst: InstId) -> bool {
    let callee = scope.body.call(inst).and_then(|call| call.callee.as_const()).map(|it| scope.ctx.constants[it].kind);
    let inst = &scope.body[inst];
    matches!(callee, Some(ConstKind::InlineAsm { text: Symbol::EMPTY, .. }))
        && (inst.op, inst.ty) == (Opcode::Call, TypeId::VOID)
}

/// What an instruction has that no step handles, and that some would get wrong.
fn obstacle(scope: FunctionView<'_>, inst: InstId) -> Option<String> {
    let (ctx, body) = (scope.ctx, scope.body);
    let types = body.operands(inst).iter().map(|&operand| scope.type_of(operand)).chain([body[inst].ty]);
    if types.clone().any(|ty| ctx.types.get_byte_type_bits(ctx.types.scalar(ty)).is_some()) {
        return Some("it uses a byte type, which the ABI lacks".into());
    }
    if body[inst].flags.contains(Flags::ELEMENTWISE) {
        return Some("it has an `elementwise` atomic operation, which the ABI lacks".into());
    }
    if let Some(space) = types.filter_map(|ty| ctx.types.address_space(ctx.types.scalar(ty))).find(|&space| space != 0)
    {
        return Some(format!("it uses `addrspace({space})`, and the ABI has only one address space"));
    }
    let is_passed = body.call(inst).is_some_and(|call| is_passed_by_target(ctx, call.site.attrs));
    if is_passed || body[inst].flags.intersects(Flags::INALLOCA | Flags::SWIFTERROR) {
        return Some(TARGETS_OWN.into());
    }
    let call = body.call(inst)?;
    match ctx.intrinsic_name(call.callee).map(String::from_utf8_lossy) {
        _ if is_assembly(scope, inst) && !is_barrier(scope, inst) => {
            Some("it has inline assembly, which is not portable".into())
        }
        Some(name) if !is_known(scope, inst) && !HANDLED.iter().any(|start| name.starts_with(start)) => {
            Some(format!("it calls `@llvm.{name}`, which the ABI lacks and no step expands"))
        }
        None if !call.site.bundles.is_empty() => {
            Some("a call has an operand bundle, which the ABI cannot express".into())
        }
        _ => None,
    }
}
