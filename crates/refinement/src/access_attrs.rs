//! Whether the attributes in a function's header allow one of its accesses (LangRef, "memory" and "readonly").

use phiddle_analysis::{Aliasing, FunctionView};
use phiddle_ir::{Attr, AttrForm, AttrKind, AttrValue, Opcode, Value, ValueKind};

use crate::classify::{AttrPosition, get_header_attrs, list_attrs};

/// The maximum number of pointers that [`list_pointer_bases`] follows.
const MAX_ROOTS: usize = 256;

/// What a pointer is based on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PointerBase {
    /// An `alloca` or a constant, which every function may access.
    Exempt,
    Param(usize),
    /// Anything but a parameter.
    Other,
    /// A pointer that comes from memory or from a call.
    Loaded,
    /// A parameter or anything else.
    Unknown,
}

pub(crate) fn find_pointer_base(scope: FunctionView<'_>, aliasing: &Aliasing<'_>, pointer: Value) -> PointerBase {
    let root = aliasing.root(pointer);
    let variable = scope.ctx.as_global(root).and_then(|global| scope.module.global(global)?.variable());
    match root.kind() {
        ValueKind::Param(index) => PointerBase::Param(index),
        ValueKind::Inst(inst) => match scope.body[inst].op {
            Opcode::Alloca => PointerBase::Exempt,
            Opcode::Load | Opcode::Call => PointerBase::Loaded,
            _ => PointerBase::Unknown,
        },
        _ if variable.is_some_and(|variable| variable.is_constant) => PointerBase::Exempt,
        _ => PointerBase::Other,
    }
}

/// The base of each pointer that `pointer` may be derived from by `getelementptr`, phis and `select`.
pub(crate) fn list_pointer_bases(scope: FunctionView<'_>, aliasing: &Aliasing<'_>, pointer: Value) -> Vec<PointerBase> {
    let (body, mut roots, mut bases, mut index) = (scope.body, vec![aliasing.root(pointer)], Vec::new(), 0);
    while let Some(&root) = roots.get(index) {
        let operands = match root.as_inst().map(|inst| (inst, body[inst].op)) {
            Some((phi, Opcode::Phi)) => body.incoming(phi).iter().map(|pair| pair[0]).collect(),
            Some((select, Opcode::Select)) => body.operands(select)[1..].to_vec(),
            _ => {
                bases.push(find_pointer_base(scope, aliasing, root));
                Vec::new()
            }
        };
        for operand in operands.into_iter().map(|operand| aliasing.root(operand)) {
            if roots.len() > MAX_ROOTS {
                return vec![PointerBase::Unknown];
            }
            roots.extend((!roots.contains(&operand)).then_some(operand));
        }
        index += 1;
    }
    bases
}

/// An attribute of the function that may forbid a read, or with `writes` a write, through a pointer with this `base`.
/// A [`PointerBase::Loaded`] is taken not to be based on a parameter.
pub(crate) fn find_forbidding_attr(
    scope: FunctionView<'_>,
    base: PointerBase,
    writes: bool,
) -> Option<(AttrPosition, &Attr)> {
    use AttrKind::*;
    let may_be_param = matches!(base, PointerBase::Param(_) | PointerBase::Unknown);
    let may_be_other = !matches!(base, PointerBase::Param(_));
    let applies = |position| match position {
        AttrPosition::Param(index) => base == PointerBase::Param(index) || base == PointerBase::Unknown,
        _ => true,
    };
    let forbids = |attr: &Attr| match (attr.kind, attr.value) {
        (ReadNone | InaccessibleMemOnly, _) => true,
        (ReadOnly, _) => writes,
        (WriteOnly | Initializes, _) => !writes,
        (ArgMemOnly | InaccessibleMemOrArgMemOnly, _) => may_be_other,
        (Memory, AttrValue::Args(allowed, _)) => {
            let allows = |location: usize| allowed >> (2 * location) >> u32::from(writes) & 1 == 1;
            may_be_param && !allows(0) || may_be_other && !allows(AttrForm::LOCATIONS.len())
        }
        _ => false,
    };
    list_attrs(scope, get_header_attrs(scope)).find(|it| base != PointerBase::Exempt && applies(it.0) && forbids(it.1))
}
