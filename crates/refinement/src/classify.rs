//! The allow-lists: what each attribute, flag, metadata kind and intrinsic means to the checker.
//!
//! Whatever is not listed here is unsupported, and prevents both a proof and a counterexample. So a new construct in
//! the IR cannot cause a false verdict until someone classifies it.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Attr, AttrKind, AttrList, AttrValue, Context, Flags, Inst, InstId, Opcode};
use phiddle_text::Printer;

/// What an attribute says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AttrClass {
    /// It guides optimisation or code generation, and has no effect on behaviour.
    Hint,
    /// It makes one value poison, or its use undefined.
    Value,
    /// It is part of the interface, so a rewrite may neither add nor drop it.
    Interface,
    /// It changes what floating-point instructions compute.
    FloatMode,
    /// It promises which memory is accessed, or how a pointer is used.
    Memory,
    /// It promises something of the calls that a function makes, or that it ends.
    Control,
    /// Any other promise that a rewrite may drop.
    Promise,
    Unsupported,
}

/// The keys of the string attributes that only guide code generation.
const HINT_KEYS: &str = "frame-pointer min-legal-vector-width no-trapping-math prefer-vector-width probe-stack \
    stack-protector-buffer-size target-cpu tune-cpu";

pub(crate) fn classify_attr(ctx: &Context, attr: &Attr) -> AttrClass {
    use AttrKind::*;
    match (attr.kind, attr.value) {
        (String, AttrValue::Pair(key, value)) => match (ctx.symbols.lossy(key), &ctx.symbols[value]) {
            (key, _) if contains_word(HINT_KEYS, &key) => AttrClass::Hint,
            (key, b"false") if key.contains("fp-math") => AttrClass::Hint,
            (key, _) if key.contains("fp-math") || key.contains("fpmad") => AttrClass::FloatMode,
            _ => AttrClass::Interface,
        },
        (DenormalFpEnv, AttrValue::Args(0, _)) | (Flatten | NoOutline, _) => AttrClass::Hint,
        (DenormalFpEnv | StrictFp, _) => AttrClass::FloatMode,
        (AlwaysInline | Cold | Hot | ImmArg | InlineHint | MinSize | NoInline | NoMerge | NonLazyBind, _)
        | (NoProfile | OptDebug | OptForFuzzing | OptNone | OptSize | SkipProfile | UwTable | VScaleRange, _) => {
            AttrClass::Hint
        }
        (Align | Dereferenceable | DereferenceableOrNull | NoFpClass | NonNull | NoUndef | Range, _) => {
            AttrClass::Value
        }
        (AlignStack | Builtin | ByRef | ByVal | Convergent | ElementType | InReg | Nest | NoBuiltin | NoCfCheck, _)
        | (NoExt | NoImplicitFloat | NoRedZone | SignExt | SRet | Ssp | SspReq | SspStrong | ZeroExt, _) => {
            AttrClass::Interface
        }
        (DisableSanitizerInstrumentation | FnRetThunkExtern | NoSanitizeBounds | NoSanitizeCoverage | SafeStack, _)
        | (SanitizeAddress | SanitizeHwaddress | SanitizeMemory | SanitizeThread | ShadowCallStack, _)
        | (NoIpa | SpeculativeLoadHardening, _) => AttrClass::Interface,
        (
            ArgMemOnly | Captures | DeadOnReturn | DeadOnUnwind | InaccessibleMemOnly | InaccessibleMemOrArgMemOnly,
            _,
        )
        | (Initializes | Memory | NoAlias | NoCapture | ReadNone | ReadOnly | Writable | WriteOnly, _) => {
            AttrClass::Memory
        }
        (MustProgress | NoCallback | NoFree | NoRecurse | NoSync | NoUnwind | WillReturn, _) => AttrClass::Control,
        (AllocAlign | AllocKind | AllocPtr | AllocSize | NoCreateUndefOrPoison | NoReturn | Returned, _)
        | (Speculatable, _) => AttrClass::Promise,
        _ => AttrClass::Unsupported,
    }
}

/// What an attribute is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AttrPosition {
    Function,
    Result,
    Param(usize),
}

/// Every attribute in `list`, with groups replaced by their members.
pub(crate) fn list_attrs(scope: FunctionView<'_>, list: AttrList) -> impl Iterator<Item = (AttrPosition, &Attr)> {
    let ctx = scope.ctx;
    let params = ctx.attr_lists[list.params].iter().enumerate().map(|(index, &set)| (AttrPosition::Param(index), set));
    let values = params.chain([(AttrPosition::Result, list.result)]);
    let values = values.flat_map(move |(position, set)| ctx.attrs[set].iter().map(move |attr| (position, attr)));
    scope.module.function_attrs(ctx, list.function).map(|attr| (AttrPosition::Function, attr)).chain(values)
}

/// An attribute and its position, as text that is the same in every module.
pub(crate) fn format_attr(scope: FunctionView<'_>, position: AttrPosition, &Attr { kind, value }: &Attr) -> String {
    let ctx = scope.ctx;
    let text = match value {
        AttrValue::None => kind.to_string(),
        AttrValue::Int(number) => format!("{kind}({number})"),
        AttrValue::Type(ty) => format!("{kind}({})", Printer::type_text(ctx, ty)),
        AttrValue::Range(low, high) => format!("{kind}{:?}", [low, high].map(|it| Printer::constant_text(ctx, it))),
        AttrValue::Pair(key, value) => format!("{:?}={:?}", ctx.symbols.lossy(key), ctx.symbols.lossy(value)),
        AttrValue::Args(_, text) => format!("{kind}({})", ctx.symbols.lossy(text).trim_matches(['(', ')'])),
    };
    match position {
        AttrPosition::Function => format!("`{text}`"),
        AttrPosition::Result => format!("`{text}` on the result"),
        AttrPosition::Param(index) => format!("`{text}` on parameter {}", index + 1),
    }
}

/// The attributes in the header of the function of `scope`.
pub(crate) fn get_header_attrs(scope: FunctionView<'_>) -> AttrList {
    scope.module.global(scope.function).and_then(|it| it.function()).map(|it| it.attrs).unwrap_or_default()
}

pub(crate) fn has_byval_param(scope: FunctionView<'_>) -> bool {
    (0..scope.body.params.len()).any(|index| scope.param_attr(index, AttrKind::ByVal).is_some())
}

/// What a kind of metadata on an instruction says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MetadataClass {
    /// It has no effect on behaviour.
    Hint,
    /// It makes the result poison, or the instruction undefined.
    Value,
    /// It promises that the access is independent of certain others.
    Aliasing,
    /// It allows further results, or makes another promise, and a rewrite may drop it.
    Droppable,
    Unsupported,
}

pub(crate) fn classify_metadata(kind: &[u8]) -> MetadataClass {
    match kind {
        b"dbg" | b"DIAssignID" | b"annotation" | b"heapallocsite" | b"irr_loop" | b"llvm.loop" | b"nontemporal"
        | b"nosanitize" | b"prof" | b"srcloc" | b"unpredictable" => MetadataClass::Hint,
        b"align" | b"dereferenceable" | b"dereferenceable_or_null" | b"nonnull" | b"noundef" | b"range" => {
            MetadataClass::Value
        }
        b"alias.scope" | b"invariant.load" | b"noalias" | b"tbaa" | b"tbaa.struct" => MetadataClass::Aliasing,
        b"callees" | b"captures" | b"fpmath" | b"invariant.group" | b"llvm.access.group" => MetadataClass::Droppable,
        _ => MetadataClass::Unsupported,
    }
}

/// Whether every flag of `inst` is one that the checker knows for its opcode.
pub(crate) fn has_known_flags(inst: &Inst) -> bool {
    use Opcode::*;
    let known = match inst.op {
        Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        ZExt | UiToFp => Flags::NNEG,
        ICmp => Flags::SAMESIGN,
        GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Phi | Select => Flags::FAST,
        Call => Flags::FAST | Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL,
        Load | Store | AtomicRmw => Flags::VOLATILE,
        CmpXchg => Flags::VOLATILE | Flags::WEAK,
        _ => Flags::NONE,
    };
    known.contains(inst.flags)
}

/// What an intrinsic does. The attributes of its declaration play no part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IntrinsicClass {
    /// It has no effect and no result.
    NoOp,
    /// It returns its first argument.
    Identity,
    Assume,
    Lifetime,
    /// It copies or fills bytes.
    Transfer,
    /// It ends the program.
    Trap,
    /// It computes on integers.
    Integer,
    /// It computes on floating-point numbers, and has one result up to the bits of a NaN.
    ExactFloat,
    /// It computes on floating-point numbers, and may have several results.
    InexactFloat,
    /// It is a function of its operands that the encoding leaves uninterpreted.
    Uninterpreted,
    Unsupported,
}

const INTRINSICS: [(IntrinsicClass, &str); 10] = [
    (IntrinsicClass::NoOp, "dbg.assign dbg.declare dbg.label dbg.value donothing"),
    (IntrinsicClass::Identity, "expect expect.with.probability ssa.copy"),
    (IntrinsicClass::Assume, "assume"),
    (IntrinsicClass::Lifetime, "lifetime.start lifetime.end"),
    (IntrinsicClass::Transfer, "memcpy memcpy.inline memmove memset memset.inline"),
    (IntrinsicClass::Trap, "trap ubsantrap"),
    (
        IntrinsicClass::Integer,
        "abs bitreverse bswap ctlz ctpop cttz fshl fshr scmp smax smin ucmp umax umin sadd.sat sshl.sat ssub.sat \
         uadd.sat ushl.sat usub.sat sadd.with.overflow smul.with.overflow ssub.with.overflow uadd.with.overflow \
         umul.with.overflow usub.with.overflow vector.reduce.add vector.reduce.and vector.reduce.mul vector.reduce.or \
         vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.xor",
    ),
    (
        IntrinsicClass::ExactFloat,
        "ceil copysign fabs floor fma fptosi.sat fptoui.sat is.fpclass maximum minimum nearbyint rint round roundeven \
         sqrt trunc",
    ),
    (
        IntrinsicClass::InexactFloat,
        "acos asin atan atan2 canonicalize cos cosh exp exp10 exp2 fmuladd ldexp llrint llround log log10 log2 lrint \
         lround maximumnum maxnum minimumnum minnum pow powi sin sinh tan tanh",
    ),
    (
        IntrinsicClass::Uninterpreted,
        "frexp modf ptrmask sincos threadlocal.address vector.reduce.fadd vector.reduce.fmax vector.reduce.fmaximum \
         vector.reduce.fmin vector.reduce.fminimum vector.reduce.fmul vector.reverse",
    ),
];

/// If `inst` calls an intrinsic: its class, and its name without `llvm.` and types.
pub(crate) fn classify_intrinsic(scope: FunctionView<'_>, inst: InstId) -> Option<(IntrinsicClass, &'static str)> {
    let name = scope.body.intrinsic(scope.ctx, inst)?;
    let stem = phiddle_verify::intrinsic_stem(&format!("llvm.{}", String::from_utf8_lossy(name))).unwrap_or_default();
    let stem = stem.strip_prefix("experimental.").filter(|it| it.starts_with("vector.reduce.")).unwrap_or(stem);
    let class = INTRINSICS.iter().find(|row| contains_word(row.1, stem)).map(|row| row.0);
    Some((class.unwrap_or(IntrinsicClass::Unsupported), stem))
}

/// Whether `word` is in a `list` that spaces separate.
pub(crate) fn contains_word(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
