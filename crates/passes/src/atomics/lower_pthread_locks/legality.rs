//! What shows that a module needs the C library's own locks.

use phiddle_ir::{ConstId, ConstKind, Context, EntitySet, GlobalId, GlobalKind, Type};

use super::{Operation, operation};
use crate::module_context::ModulePassContext;
use crate::remarks::quote_global;

/// What the name of a function that works on a lock contains. C++'s library waits on its caller's mutex.
const FAMILIES: [&str; 4] = ["pthread_mutex_", "pthread_rwlock_", "pthread_cond_", "condition_variable"];

/// The first word of Apple's `PTHREAD_MUTEX_INITIALIZER`.
const APPLE_SIGNATURE: i64 = 0x32AA_ABA7;

/// Why no lock can be expanded, if there is a reason.
pub(super) fn first(pass: &ModulePassContext) -> Option<String> {
    // The constants that are left once the calls have gone, each with the global that holds it.
    let mut stack: Vec<(GlobalId, ConstId)> = Vec::new();
    for (id, global) in pass.module.globals() {
        match &global.kind {
            GlobalKind::Variable(variable) => stack.extend(variable.initializer.map(|it| (id, it))),
            GlobalKind::Alias(target) => stack.push((id, *target)),
            _ => {}
        }
    }
    for scope in pass.iter_functions() {
        for inst in scope.body.inst_ids() {
            let (operation, operands) = (operation(scope, inst), scope.body.operands(inst));
            let is_null = |index: usize| operands[index].as_const().is_some_and(|it| pass.ctx.constants.is_zero(it));
            if operation == Some(Operation::InitMutex) && !is_null(2) {
                let function = quote_global(pass.ctx, scope.function);
                return Some(format!("{function} gives a mutex attributes, which may make it recursive"));
            }
            let rest = &operands[usize::from(operation.is_some())..];
            stack.extend(rest.iter().filter_map(|operand| Some((scope.function, operand.as_const()?))));
        }
    }
    let mut seen = EntitySet::new();
    while let Some((holder, constant)) = stack.pop() {
        if !seen.insert(constant) {
            continue;
        }
        if let Some(used) = pass.ctx.as_global(constant.into()).filter(|&it| works_on_locks(pass, it)) {
            let (holder, used) = (quote_global(pass.ctx, holder), quote_global(pass.ctx, used));
            return Some(format!("{holder} needs the library's own {used}"));
        }
        if is_special_mutex(pass.ctx, constant) {
            return Some(format!("{} holds a mutex that is not of the default kind", quote_global(pass.ctx, holder)));
        }
        stack.extend(pass.ctx.constants.operands(constant).iter().map(|&part| (holder, part)));
    }
    None
}

fn works_on_locks(pass: &ModulePassContext, id: GlobalId) -> bool {
    let name = String::from_utf8_lossy(pass.ctx.global_name(id));
    // A function that the module defines is no obstacle, unless it stands in for the library's.
    let is_foreign = |global: &phiddle_ir::Global| {
        global.function().is_some() && (global.is_declaration() || name.starts_with("pthread_"))
    };
    FAMILIES.iter().any(|family| name.contains(family)) && pass.module.global(id).is_some_and(is_foreign)
}

/// Whether it is a static initialiser other than `PTHREAD_MUTEX_INITIALIZER`, going by clang's name for its type.
fn is_special_mutex(ctx: &Context, constant: ConstId) -> bool {
    let (Type::Named(named), ConstKind::Aggregate(_)) =
        (ctx.types[ctx.constants[constant].ty], ctx.constants[constant].kind)
    else {
        return false;
    };
    let name = ctx.types.named[named].name.symbol().map(|it| ctx.symbols.lossy(it)).unwrap_or_default();
    // A member that is an aggregate has a type of its own, and is looked at in its turn.
    let mut numbers = ctx.constants.operands(constant).iter().filter_map(|&part| ctx.constants.as_int(part));
    ["__pthread_mutex_s", "_opaque_pthread_mutex_t"].iter().any(|stem| name.contains(stem))
        && numbers.any(|number| number != 0 && number != APPLE_SIGNATURE)
}
