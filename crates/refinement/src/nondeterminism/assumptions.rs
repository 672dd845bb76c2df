//! The attributes and metadata of the source that a run may have violated undetected. The source would then have
//! undefined behaviour, and allow anything.

use phiddle_analysis::{Aliasing, Cfg, Effects, FunctionView, Location};
use phiddle_ir::{Attr, AttrKind, Context, Flags, GlobalId, InstId, Md, MdId, Opcode, Ordering};
use rustc_hash::FxHashSet;

use super::{ExecutedCode, ExecutedFunction, RunConditions, holds_pointer};
use crate::access_attrs::{PointerBase, find_forbidding_attr, find_pointer_base};
use crate::classify::{
    AttrClass, AttrPosition, IntrinsicClass, MetadataClass, classify_attr, classify_intrinsic, classify_metadata,
    get_header_attrs, has_byval_param, list_attrs,
};
use crate::inputs::{MIN_BUFFER_BYTES, get_required_bytes};

/// How many accesses with `!tbaa` are compared in pairs.
const MAX_TAGGED_ACCESSES: usize = 200;

/// Whether the interpreter checks `attr` wherever it stands, or it promises nothing about a run that has ended.
fn is_checked(ctx: &Context, attr: &Attr, conditions: RunConditions) -> bool {
    use AttrKind::*;
    match (classify_attr(ctx, attr), attr.kind) {
        (AttrClass::Hint | AttrClass::Value, _) | (_, NoUnwind | MustProgress | NoCallback | NoFree | NoReturn) => true,
        (AttrClass::Interface, kind) => !matches!(kind, ByRef | ByVal | SRet),
        (_, kind) => kind == WillReturn && conditions.has_returned,
    }
}

/// Whether a stub keeps the promise of `attr`, as it accesses no memory and calls nothing.
fn is_satisfied_by_stub(ctx: &Context, attr: &Attr) -> bool {
    use AttrKind::*;
    match classify_attr(ctx, attr) {
        AttrClass::Memory => !matches!(attr.kind, DeadOnReturn | DeadOnUnwind | Initializes | Writable),
        _ => matches!(attr.kind, NoRecurse | NoSync),
    }
}

/// The function that `inst` calls directly.
fn get_callee(scope: FunctionView<'_>, inst: InstId) -> Option<GlobalId> {
    // An intrinsic need not be declared.
    let callee = scope.ctx.as_global(scope.body.call(inst)?.callee)?;
    scope.module.global(callee).is_none_or(|global| global.function().is_some()).then_some(callee)
}

fn get_tbaa_tag(scope: FunctionView<'_>, inst: InstId) -> Option<MdId> {
    let attachments = scope.ctx.metadata.attachments(scope.body[inst].attachments);
    attachments.iter().find(|it| &scope.ctx.symbols[it.kind] == b"tbaa").map(|it| it.node)
}

/// Whether a `!tbaa` tag says that the memory is constant. That flag comes last, after the offset.
fn is_constant_tag(ctx: &Context, tag: MdId) -> bool {
    let mut elements = ctx.metadata.elements(tag);
    let least_length = if matches!(elements.clone().next(), Some(Md::String(_))) { 3 } else { 4 };
    elements.len() >= least_length
        && matches!(elements.next_back(), Some(Md::Const(it)) if ctx.as_int(it.into()) == Some(1))
}

fn has_unchecked_metadata(scope: FunctionView<'_>, inst: InstId) -> bool {
    let (ctx, op) = (scope.ctx, scope.body[inst].op);
    ctx.metadata.attachments(scope.body[inst].attachments).iter().any(|attachment| {
        match &ctx.symbols[attachment.kind] {
            b"range" => op != Opcode::Load && !op.is_call(),
            b"nonnull" | b"align" | b"noundef" | b"dereferenceable" | b"dereferenceable_or_null" => op != Opcode::Load,
            b"tbaa" => !matches!(op, Opcode::Load | Opcode::Store) || is_constant_tag(ctx, attachment.node),
            kind => classify_metadata(kind) != MetadataClass::Hint,
        }
    })
}

/// With `has_frame`, the caller has an `alloca` or a `byval` parameter.
fn has_unchecked_call_assumption(
    scope: FunctionView<'_>,
    inst: InstId,
    has_frame: bool,
    conditions: RunConditions,
) -> bool {
    let (ctx, body) = (scope.ctx, scope.body);
    let Some(call) = body.call(inst) else { return false };
    let (intrinsic, callee) = (classify_intrinsic(scope, inst), get_callee(scope, inst));
    let declaration =
        callee.and_then(|it| scope.module.global(it)).filter(|it| it.is_declaration() && intrinsic.is_none());
    let name = String::from_utf8_lossy(callee.map_or(&[][..], |callee| ctx.global_name(callee)));
    let is_library = declaration.is_some() && phiddle_interpreter::is_library_function(&name);
    let is_kept = |(position, attr): (AttrPosition, &Attr)| match attr.kind {
        _ if is_checked(ctx, attr, conditions) => true,
        // Of the library functions that a run may call without a choice, only the `sprintf` family writes to a parameter.
        AttrKind::Captures | AttrKind::NoCapture | AttrKind::ReadOnly if is_library => {
            position != AttrPosition::Function && !name.ends_with("sprintf") && !name.ends_with("snprintf")
        }
        _ if is_library => false,
        _ if declaration.is_some() => is_satisfied_by_stub(ctx, attr),
        kind => kind == AttrKind::ByVal && callee.is_some(),
    };
    let lists = [Some(call.site.attrs), declaration.and_then(|global| Some(global.function()?.attrs))];
    let may_access_frame = intrinsic.is_none_or(|it| it.0 == IntrinsicClass::Transfer);
    !lists.into_iter().flatten().flat_map(|list| list_attrs(scope, list)).all(is_kept)
        || !call.site.bundles.is_empty()
        || body[inst].flags.intersects(Flags::TAIL | Flags::MUSTTAIL) && may_access_frame && has_frame
        // Which declaration an indirect call reached is not known, and neither are its promises.
        || callee.is_none() && conditions.has_stub_calls
        // C makes these undefined for an invalid pointer even if they access no bytes.
        || is_library && name.starts_with("mem")
}

impl ExecutedCode<'_> {
    pub(super) fn has_unchecked_assumption(&self, conditions: RunConditions) -> bool {
        let calls = || self.iter_insts().filter(|it| it.0.body[it.1].op.is_call());
        let callees: FxHashSet<_> = calls().map(|(scope, inst)| get_callee(scope, inst)).collect();
        let has_synchronisation = self.iter_insts().any(|(scope, inst)| {
            let is_ordered =
                scope.body[inst].access().is_some_and(|access| access.ordering > Some(Ordering::Unordered));
            is_ordered || scope.body[inst].flags.contains(Flags::VOLATILE)
        });
        let has_unchecked = |function: &ExecutedFunction<'_>| {
            let (scope, body) = (function.scope, function.scope.body);
            let has_frame = body.inst_ids().any(|inst| body[inst].op == Opcode::Alloca) || has_byval_param(scope);
            let is_called = callees.contains(&None) || callees.contains(&Some(scope.function));
            let is_root = scope.function == self.entry.function && !is_called;
            let is_unchecked = |&inst: &InstId| {
                has_unchecked_metadata(scope, inst) || has_unchecked_call_assumption(scope, inst, has_frame, conditions)
            };
            function.insts.iter().any(is_unchecked) || !function.keeps_header(conditions, is_root, has_synchronisation)
        };
        self.functions.iter().any(has_unchecked) || self.may_violate_tbaa(conditions)
    }

    /// Whether two accesses with different `!tbaa` tags may have touched the same byte.
    fn may_violate_tbaa(&self, conditions: RunConditions) -> bool {
        let tagged: Vec<_> =
            self.iter_insts().filter_map(|(scope, inst)| Some((scope, inst, get_tbaa_tag(scope, inst)?))).collect();
        if tagged.iter().all(|access| access.2 == tagged[0].2) {
            return false;
        }
        let scope = self.entry;
        let is_called = self
            .iter_insts()
            .any(|it| it.0.body[it.1].op.is_call() && get_callee(it.0, it.1).is_none_or(|it| it == scope.function));
        if is_called
            || tagged.len() > MAX_TAGGED_ACCESSES
            || tagged.iter().any(|access| access.0.function != scope.function)
        {
            return true;
        }
        let aliasing = Aliasing::new(scope, &Cfg::new(scope.body));
        // Each argument has its own buffer, which is no global.
        let is_distinct_object = |pointer| {
            let root = aliasing.root(pointer);
            let is_param = matches!(find_pointer_base(scope, &aliasing, root), PointerBase::Param(_));
            is_param && !conditions.has_shared_buffer
                || scope.ctx.as_global(root).and_then(|it| scope.module.global(it)?.variable()).is_some()
        };
        let may_overlap = |a: InstId, b: InstId| {
            let (Some(a), Some(b)) = (Location::of(scope, a), Location::of(scope, b)) else { return true };
            let is_same_root = aliasing.root(a.pointer) == aliasing.root(b.pointer);
            let [base_a, base_b] = [a, b].map(|it| scope.constant_offset(it.pointer).0);
            // A base that an instruction computes may have another value in each iteration of a loop.
            let has_fixed_base =
                base_a == base_b && base_a.as_inst().is_none_or(|it| scope.body[it].op == Opcode::Alloca);
            match is_same_root {
                true => !has_fixed_base || aliasing.may_overlap(a, b),
                false => !(is_distinct_object(a.pointer) && is_distinct_object(b.pointer)),
            }
        };
        tagged.iter().enumerate().any(|(index, a)| tagged[..index].iter().any(|b| a.2 != b.2 && may_overlap(a.1, b.1)))
    }
}

impl ExecutedFunction<'_> {
    /// With `is_root`, only the checker called it, so its arguments are the checker's inputs. With
    /// `has_synchronisation`, the run had a volatile or an ordered access.
    fn keeps_header(&self, conditions: RunConditions, is_root: bool, has_synchronisation: bool) -> bool {
        use AttrKind::*;
        let (scope, may_capture, keeps_access_attrs) = (self.scope, self.may_capture(), self.keeps_access_attrs());
        let is_kept = |(position, attr): (AttrPosition, &Attr)| match (attr.kind, position) {
            _ if is_checked(scope.ctx, attr, conditions) => true,
            (_, AttrPosition::Result) => false,
            (SRet | ByRef | ByVal, AttrPosition::Param(index)) if is_root => {
                // The checker's buffer stands for the copy, so what is left in it, and its address, mean nothing.
                let is_copy_seen = attr.kind == ByVal && (conditions.is_difference_in_memory || may_capture);
                !is_copy_seen && get_required_bytes(scope, index).is_some_and(|bytes| bytes <= MIN_BUFFER_BYTES)
            }
            (NoAlias | Writable | DeadOnUnwind, _) => is_root,
            (ByVal, _) => true,
            (Captures | NoCapture, _) => !may_capture,
            (Memory | ReadNone | ReadOnly | WriteOnly | ArgMemOnly, _) => keeps_access_attrs,
            (NoSync, _) => !has_synchronisation,
            (NoRecurse, _) => is_root || !self.insts.iter().any(|&inst| self.may_enter_function(inst)),
            _ => false,
        };
        list_attrs(scope, get_header_attrs(scope)).all(is_kept)
    }

    fn may_enter_function(&self, inst: InstId) -> bool {
        let scope = self.scope;
        scope.body[inst].op.is_call() && get_callee(scope, inst).is_none_or(|it| scope.module.body(it).is_some())
    }

    /// Whether a pointer other than a global's is used for more than an access.
    fn may_capture(&self) -> bool {
        let (scope, body) = (self.scope, self.scope.body);
        self.insts.iter().any(|&inst| {
            let captured = match (body[inst].op, classify_intrinsic(scope, inst)) {
                (Opcode::Load | Opcode::GetElementPtr | Opcode::Phi | Opcode::Select, _) => &[],
                (_, Some((IntrinsicClass::Lifetime | IntrinsicClass::Transfer, _))) => &[],
                (Opcode::Store, _) => &body.operands(inst)[..1],
                _ => body.operands(inst),
            };
            captured.iter().any(|&it| it.is_local() && holds_pointer(scope, scope.type_of(it)))
        })
    }

    /// Whether every access is a plain one that the header evidently allows.
    fn keeps_access_attrs(&self) -> bool {
        let (scope, aliasing) = (self.scope, Aliasing::new(self.scope, &Cfg::new(self.scope.body)));
        let mut checked = FxHashSet::default();
        self.insts.iter().all(|&inst| {
            let (op, effects) = (scope.body[inst].op, Effects::of(scope, inst));
            match (Location::of(scope, inst), classify_intrinsic(scope, inst)) {
                (Some(location), _) if !effects.is_pinned => {
                    let base = find_pointer_base(scope, &aliasing, location.pointer);
                    let base = if base == PointerBase::Loaded { PointerBase::Unknown } else { base };
                    !checked.insert((base, op)) || find_forbidding_attr(scope, base, op == Opcode::Store).is_none()
                }
                (_, Some((class, _))) => !matches!(class, IntrinsicClass::Transfer | IntrinsicClass::Trap),
                _ => !effects.reads && !effects.writes,
            }
        })
    }
}
