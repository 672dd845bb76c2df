//! Which attributes suit which types, and each other (LangRef, "Parameter Attributes" and "Function Attributes").

use phiddle_ir::AttrKind::{self, *};
use phiddle_ir::{AttrList, AttrSet, AttrValue, Context, Module, TypeId};
use phiddle_text::Printer;
use phiddle_text::typing::{RuleResult, converts, holds_floats};

/// A set of kinds of attribute.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct AttrKindSet(u128);

const _: () = assert!(AttrKind::ALL.len() <= 128);

impl AttrKindSet {
    pub const fn of(mut kinds: &[AttrKind]) -> Self {
        let mut bits = 0;
        while let [kind, rest @ ..] = kinds {
            (bits, kinds) = (bits | 1 << *kind as u8, rest);
        }
        Self(bits)
    }

    #[inline]
    pub fn in_set(ctx: &Context, set: AttrSet) -> Self {
        Self(ctx.attrs[set].iter().fold(0, |bits, attr| bits | 1 << attr.kind as u8))
    }

    pub fn has(self, kind: AttrKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    pub fn shared(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The name of the member at `index`.
    fn name(self, index: usize) -> &'static str {
        AttrKind::ALL.iter().filter(|&&kind| self.has(kind)).nth(index).map_or("", |kind| kind.name())
    }
}

const FOR_POINTERS: AttrKindSet = AttrKindSet::of(&[
    AllocPtr,
    ByRef,
    ByVal,
    Captures,
    DeadOnReturn,
    DeadOnUnwind,
    Dereferenceable,
    DereferenceableOrNull,
    ElementType,
    InAlloca,
    Initializes,
    Nest,
    NoAlias,
    NoCapture,
    NonNull,
    Preallocated,
    ReadNone,
    ReadOnly,
    SRet,
    SwiftError,
    Writable,
]);
const FOR_INTEGERS: AttrKindSet = AttrKindSet::of(&[SignExt, ZeroExt]);
/// Those that need more than a look at the kind of type.
const INTRICATE: AttrKindSet = AttrKindSet::of(&[ByRef, ByVal, InAlloca, Preallocated, SRet, Range, NoFpClass, ImmArg]);
/// Those that at most one parameter may have.
const UNIQUE: AttrKindSet = AttrKindSet::of(&[Nest, Returned, SRet, SwiftSelf, SwiftAsync, SwiftError]);

/// Of each of these sets, a value has at most one.
const RIVALS_ON_VALUES: [AttrKindSet; 7] = [
    AttrKindSet::of(&[ByVal, InAlloca, Preallocated, SRet, Nest, ByRef]),
    AttrKindSet::of(&[ByVal, InAlloca, Preallocated, InReg, Nest, ByRef]),
    AttrKindSet::of(&[ReadNone, ReadOnly, WriteOnly]),
    AttrKindSet::of(&[ReadNone, ReadOnly, Writable]),
    AttrKindSet::of(&[InAlloca, ReadOnly]),
    AttrKindSet::of(&[SRet, Returned]),
    AttrKindSet::of(&[ZeroExt, SignExt, NoExt]),
];

const RIVALS_ON_FUNCTIONS: [AttrKindSet; 4] = [
    AttrKindSet::of(&[NoInline, AlwaysInline]),
    AttrKindSet::of(&[OptNone, OptSize, OptDebug]),
    AttrKindSet::of(&[OptNone, MinSize, OptDebug]),
    AttrKindSet::of(&[SanitizeRealtime, SanitizeRealtimeBlocking]),
];

#[inline]
fn no_rivals(kinds: AttrKindSet, rivals: &[AttrKindSet]) -> RuleResult {
    for both in rivals.iter().map(|&rivals| kinds.shared(rivals)) {
        ensure!(
            both.0 & both.0.wrapping_sub(1) == 0,
            Attribute,
            "`{}` and `{}` are incompatible",
            both.name(0),
            both.name(1);
            "Remove one of them."
        );
    }
    Ok(())
}

/// Judges the attributes of a parameter, an argument or a result.
pub(crate) fn check_value(ctx: &Context, module: &Module, set: AttrSet, ty: TypeId) -> RuleResult {
    let (types, kinds) = (&ctx.types, AttrKindSet::in_set(ctx, set));
    if ty == TypeId::UNKNOWN {
        return Ok(());
    }
    let demands = [
        (FOR_POINTERS, types.is_ptr(ty), "pointers"),
        (FOR_INTEGERS, types.is_int(ty) || types.get_byte_type_bits(ty).is_some(), "integers"),
        (AttrKindSet::of(&[AllocAlign]), types.is_int(ty), "integers"),
        (AttrKindSet::of(&[Align]), types.is_ptr(types.scalar(ty)), "pointers"),
        (AttrKindSet::of(&[NoUndef]), ty != TypeId::VOID, "values"),
    ];
    for (unsuited, what) in demands.iter().filter(|demand| !demand.1).map(|demand| (kinds.shared(demand.0), demand.2)) {
        ensure!(
            unsuited.is_empty(),
            Attribute,
            "`{}` is for {what}, not for `{}`",
            unsuited.name(0),
            Printer::type_text(ctx, ty);
            "Remove it, or change the type."
        );
    }
    no_rivals(kinds, &RIVALS_ON_VALUES)?;
    if kinds.has(String) {
        crate::string_attrs::check_booleans(ctx, module, set)?;
    }
    for attr in ctx.attrs[set].iter().filter(|_| !kinds.shared(INTRICATE).is_empty()) {
        match (attr.kind, attr.value) {
            (ElementType | SRet, _) => {}
            (kind, AttrValue::Type(pointee)) => {
                let (traits, size) = (ctx.get_traits(pointee), module.info.data_layout.size(types, pointee));
                ensure!(!traits.is_unsized, Attribute, "`{kind}` needs a sized type");
                ensure!(
                    size.is_none_or(|size| size.stride() < 1 << 32),
                    Attribute,
                    "the type in `{kind}` must be under 4 GiB"
                );
                ensure!(kind != ByVal || !traits.not_local, Attribute, "this type cannot be passed `byval`");
            }
            (_, AttrValue::Range(bound, _)) => {
                ensure!(
                    ctx.constants[bound].ty == types.scalar(ty),
                    Attribute,
                    "this `range` is not of the type `{}`",
                    Printer::type_text(ctx, ty)
                );
            }
            (NoFpClass, _) => ensure!(holds_floats(ctx, ty), Attribute, "`nofpclass` is for floating-point values"),
            (ImmArg, _) => ensure!(
                ctx.attrs[set].iter().all(|other| matches!(other.kind, ImmArg | Range)),
                Attribute,
                "`immarg` is incompatible with every attribute but `range`"
            ),
            _ => {}
        }
    }
    Ok(())
}

/// Judges the attributes of the result and the parameters of a function or a call. A flaw's operand is the position of
/// the parameter at fault.
pub(crate) fn check_values(
    ctx: &Context,
    module: &Module,
    attrs: &AttrList,
    result: TypeId,
    params: &[TypeId],
) -> RuleResult {
    check_value(ctx, module, attrs.result, result)?;
    let mut seen = AttrKindSet::default();
    for (index, (&set, &ty)) in
        ctx.attr_lists[attrs.params].iter().zip(params).enumerate().filter(|param| !param.1.0.is_empty())
    {
        check_value(ctx, module, set, ty).map_err(|mut violation| {
            violation.operand = Some(index);
            violation
        })?;
        let kinds = AttrKindSet::in_set(ctx, set);
        ensure!(
            kinds.shared(seen).is_empty(),
            Attribute[index],
            "only one parameter may be `{}`",
            kinds.shared(seen).name(0)
        );
        seen.0 |= kinds.shared(UNIQUE).0;
        let is_vector = |ty| ctx.types.lanes(ty).is_some() || ty == TypeId::AMX;
        let returnable = || {
            ty == result || is_vector(ty) && is_vector(result) && converts(ctx, phiddle_ir::Opcode::BitCast, ty, result)
        };
        ensure!(
            !kinds.has(Returned) || returnable(),
            Attribute[index],
            "a `returned` parameter has the type of the result"
        );
        ensure!(!kinds.has(SRet) || index < 2, Attribute[index], "`sret` belongs on the first or the second parameter");
        ensure!(
            !kinds.has(InAlloca) || index + 1 == params.len(),
            Attribute[index],
            "`inalloca` belongs on the last parameter"
        );
    }
    Ok(())
}

/// The kinds among the attributes of a function or call itself, its groups' included.
pub(crate) fn function_kinds(ctx: &Context, module: &Module, set: AttrSet) -> AttrKindSet {
    AttrKindSet(module.function_attrs(ctx, set).fold(0, |bits, attr| bits | 1 << attr.kind as u8))
}

/// Judges the attributes of a function or call itself, as far as they do not depend on its type.
pub(crate) fn check_function(ctx: &Context, module: &Module, set: AttrSet) -> RuleResult {
    let kinds = function_kinds(ctx, module, set);
    no_rivals(kinds, &RIVALS_ON_FUNCTIONS)?;
    ensure!(
        !kinds.has(OptNone) || kinds.has(NoInline),
        Attribute lacking Attribute,
        "`optnone` needs `noinline`";
        "Add `noinline`, or remove `optnone`."
    );
    for attr in module.function_attrs(ctx, set) {
        match (attr.kind, attr.value) {
            (VScaleRange, AttrValue::Args(bounds, _)) => {
                let (least, most) = ((bounds >> 32) as u32, bounds as u32);
                let is_valid = least.is_power_of_two() && (most == 0 || most.is_power_of_two() && least <= most);
                ensure!(is_valid, Attribute, "the bounds of `vscale_range` are powers of two, the least first");
            }
            (AllocKind, AttrValue::Args(bits, _)) => {
                ensure!(
                    (bits & 7).is_power_of_two(),
                    Attribute,
                    "`allockind` names one of `alloc`, `realloc` and `free`"
                );
                ensure!(bits & 4 == 0 || bits == 4, Attribute, "`free` takes no modifiers in `allockind`");
                ensure!(bits & 24 != 24, Attribute, "memory cannot be both `zeroed` and `uninitialized`");
            }
            _ => {}
        }
    }
    crate::string_attrs::check_values(ctx, module, set)
}

/// Judges the attributes of a function or call that speak of its parameters. `kinds` are its [`function_kinds`].
pub(crate) fn check_references(
    ctx: &Context,
    module: &Module,
    attrs: &AttrList,
    kinds: AttrKindSet,
    params: &[TypeId],
) -> RuleResult {
    let argument = |kind| match kinds.has(kind).then(|| module.function_attr(ctx, attrs.function, kind)) {
        Some(Some(AttrValue::Args(meaning, _))) => Some(meaning),
        _ => None,
    };
    for index in argument(AllocSize)
        .iter()
        .flat_map(|pair| [(pair >> 32) as u32, *pair as u32])
        .filter(|&index| index != u32::MAX)
    {
        let is_integer = params.get(index as usize).is_some_and(|&ty| ctx.types.is_int(ty));
        ensure!(
            is_integer,
            Attribute,
            "`allocsize` names parameter {index}, which is not an integer";
            "Parameters count from 0."
        );
    }
    if argument(Memory).is_some_and(|memory| memory & 2 == 0) {
        let is_writable = ctx.attr_lists[attrs.params].iter().any(|&set| AttrKindSet::in_set(ctx, set).has(Writable));
        ensure!(!is_writable, Attribute, "a `writable` parameter needs `memory(argmem: write)`");
    }
    Ok(())
}
