//! Attributes of functions, parameters, results and calls.

use crate::keywords;
use crate::{ConstId, List, Symbol, TypeId};

/// An interned set of attributes, in the order written; see [`crate::Context::attrs`].
pub type AttrSet = List<Attr>;

/// One attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr {
    /// Which one it is.
    pub kind: AttrKind,
    /// Its argument.
    pub value: AttrValue,
}

/// The argument of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrValue {
    /// It has none.
    None,
    /// A number of bytes, or the number of a group.
    Int(u64),
    /// A type.
    Type(TypeId),
    /// The bounds of `range`.
    Range(ConstId, ConstId),
    /// The key and the value of a string attribute.
    Pair(Symbol, Symbol),
    /// A list in parentheses: what it means (see [`AttrForm`]), and its text.
    Args(u64, Symbol),
}

/// The attributes of a function or a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    /// Those of the function itself, which may name groups.
    pub function: AttrSet,
    /// Those of the result.
    pub result: AttrSet,
    /// Those of each parameter, up to the last that has any; see [`crate::Context::param_attrs`].
    pub params: List<AttrSet>,
}

/// How an attribute's argument is written, and what [`AttrValue::Args`] holds for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrForm {
    /// No argument.
    Flag,
    /// `align 8`
    Align,
    /// `alignstack(8)`
    StackAlign,
    /// `dereferenceable(8)`
    Bytes,
    /// `byval(i32)`
    Type,
    /// `range(i32 0, 10)`
    Range,
    /// `initializes((0, 4), (8, 12))`
    Ranges,
    /// `memory(read, argmem: write)`: read 1 and write 2, in two bits for each of [`AttrForm::LOCATIONS`] and then two
    /// for all other memory.
    Memory,
    /// `captures(address, ret: provenance)`
    Captures,
    /// `nofpclass(nan inf)`: the mask of `llvm.is.fpclass`.
    FpClass,
    /// `allockind("alloc,zeroed")`: a bit for each of [`AttrForm::ALLOC_KINDS`].
    AllocKind,
    /// `allocsize(0, 1)`: the first number in the high half; the second, or all ones, in the low half.
    AllocSize,
    /// `vscale_range(1, 16)`: the least in the high half, the greatest in the low half.
    VScaleRange,
    /// `uwtable`, or `uwtable(sync)`
    UwTable,
    /// `dead_on_return`, or `dead_on_return(8)` as [`AttrValue::Int`].
    OptionalBytes,
    /// `denormal_fpenv(preservesign|ieee, float: dynamic)`: an index into [`AttrForm::DENORMAL_MODES`] in each two bits,
    /// for outputs, inputs, `float` outputs and `float` inputs. It is 0 if all are `ieee`.
    DenormalFpEnv,
}

impl AttrForm {
    /// The kinds of memory that `memory` can name.
    pub const LOCATIONS: [&str; 5] = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
    /// The modes of `denormal_fpenv`.
    pub const DENORMAL_MODES: [&str; 4] = ["ieee", "preservesign", "positivezero", "dynamic"];
    /// The words of `allockind`.
    pub const ALLOC_KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
}

/// What an attribute can be put on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrPlace {
    /// A function or a call.
    Function = 1,
    /// A parameter or an argument.
    Param = 2,
    /// A result.
    Result = 4,
}

macro_rules! attributes {
    ($($variant:ident = $text:literal $form:ident $places:ident,)*) => {
        keywords! {
            /// The attributes that LLVM reads, the old spellings that it upgrades among them.
            pub enum AttrKind { $($variant = $text),* }
        }

        impl AttrKind {
            /// How its argument is written.
            pub fn form(self) -> AttrForm {
                const FORMS: &[AttrForm] = &[$(AttrForm::$form),*];
                FORMS[self as usize]
            }

            /// Whether it can be put there.
            pub fn applies_to(self, place: AttrPlace) -> bool {
                const F: u8 = AttrPlace::Function as u8;
                const P: u8 = AttrPlace::Param as u8;
                const PR: u8 = P | AttrPlace::Result as u8;
                const FP: u8 = F | P;
                const FPR: u8 = F | PR;
                const PLACES: &[u8] = &[$($places),*];
                PLACES[self as usize] & place as u8 != 0
            }
        }
    };
}

// The last column says where each may stand: on a Function, a Parameter or a Result.
attributes! {
    Group = "#group" Flag F,
    String = "#string" Flag FPR,
    Align = "align" Align PR,
    AlignStack = "alignstack" StackAlign FPR,
    AllocAlign = "allocalign" Flag P,
    AllocKind = "allockind" AllocKind F,
    AllocPtr = "allocptr" Flag P,
    AllocSize = "allocsize" AllocSize F,
    AlwaysInline = "alwaysinline" Flag F,
    ArgMemOnly = "argmemonly" Flag F,
    Builtin = "builtin" Flag F,
    ByRef = "byref" Type P,
    ByVal = "byval" Type P,
    Captures = "captures" Captures P,
    Cold = "cold" Flag F,
    Convergent = "convergent" Flag F,
    CoroElideSafe = "coro_elide_safe" Flag F,
    CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete" Flag F,
    DeadOnReturn = "dead_on_return" OptionalBytes P,
    DeadOnUnwind = "dead_on_unwind" Flag P,
    DenormalFpEnv = "denormal_fpenv" DenormalFpEnv F,
    Dereferenceable = "dereferenceable" Bytes PR,
    DereferenceableOrNull = "dereferenceable_or_null" Bytes PR,
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation" Flag F,
    ElementType = "elementtype" Type PR,
    Flatten = "flatten" Flag F,
    FnRetThunkExtern = "fn_ret_thunk_extern" Flag F,
    Hot = "hot" Flag F,
    HybridPatchable = "hybrid_patchable" Flag F,
    ImmArg = "immarg" Flag P,
    InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly" Flag F,
    InaccessibleMemOnly = "inaccessiblememonly" Flag F,
    InAlloca = "inalloca" Type P,
    Initializes = "initializes" Ranges P,
    InlineHint = "inlinehint" Flag F,
    InReg = "inreg" Flag PR,
    JumpTable = "jumptable" Flag F,
    Memory = "memory" Memory F,
    MinSize = "minsize" Flag F,
    MustProgress = "mustprogress" Flag F,
    Naked = "naked" Flag F,
    Nest = "nest" Flag P,
    NoAlias = "noalias" Flag PR,
    NoBuiltin = "nobuiltin" Flag F,
    NoCallback = "nocallback" Flag F,
    NoCapture = "nocapture" Flag P,
    NoCfCheck = "nocf_check" Flag F,
    NoCreateUndefOrPoison = "nocreateundeforpoison" Flag F,
    NoDivergenceSource = "nodivergencesource" Flag F,
    NoDuplicate = "noduplicate" Flag F,
    NoExt = "noext" Flag PR,
    NoFpClass = "nofpclass" FpClass PR,
    NoFree = "nofree" Flag FP,
    NoImplicitFloat = "noimplicitfloat" Flag F,
    NoInline = "noinline" Flag F,
    NoIpa = "noipa" Flag F,
    NoMerge = "nomerge" Flag F,
    NonLazyBind = "nonlazybind" Flag F,
    NonNull = "nonnull" Flag PR,
    NoOutline = "nooutline" Flag F,
    NoProfile = "noprofile" Flag F,
    NoRecurse = "norecurse" Flag F,
    NoRedZone = "noredzone" Flag F,
    NoReturn = "noreturn" Flag F,
    NoSanitizeBounds = "nosanitize_bounds" Flag F,
    NoSanitizeCoverage = "nosanitize_coverage" Flag F,
    NoSync = "nosync" Flag F,
    NoUndef = "noundef" Flag PR,
    NoUnwind = "nounwind" Flag F,
    NullPointerIsValid = "null_pointer_is_valid" Flag F,
    OptDebug = "optdebug" Flag F,
    OptForFuzzing = "optforfuzzing" Flag F,
    OptNone = "optnone" Flag F,
    OptSize = "optsize" Flag F,
    Preallocated = "preallocated" Type FP,
    PresplitCoroutine = "presplitcoroutine" Flag F,
    Range = "range" Range PR,
    ReadNone = "readnone" Flag FP,
    ReadOnly = "readonly" Flag FP,
    Returned = "returned" Flag P,
    ReturnsTwice = "returns_twice" Flag F,
    SafeStack = "safestack" Flag F,
    SanitizeAddress = "sanitize_address" Flag F,
    SanitizeAllocToken = "sanitize_alloc_token" Flag F,
    SanitizeHwaddress = "sanitize_hwaddress" Flag F,
    SanitizeMemory = "sanitize_memory" Flag F,
    SanitizeMemtag = "sanitize_memtag" Flag F,
    SanitizeNumericalStability = "sanitize_numerical_stability" Flag F,
    SanitizeRealtime = "sanitize_realtime" Flag F,
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking" Flag F,
    SanitizeThread = "sanitize_thread" Flag F,
    SanitizeType = "sanitize_type" Flag F,
    ShadowCallStack = "shadowcallstack" Flag F,
    SignExt = "signext" Flag PR,
    SkipProfile = "skipprofile" Flag F,
    Speculatable = "speculatable" Flag F,
    SpeculativeLoadHardening = "speculative_load_hardening" Flag F,
    SRet = "sret" Type P,
    Ssp = "ssp" Flag F,
    SspReq = "sspreq" Flag F,
    SspStrong = "sspstrong" Flag F,
    StrictFp = "strictfp" Flag F,
    SwiftAsync = "swiftasync" Flag P,
    SwiftError = "swifterror" Flag P,
    SwiftSelf = "swiftself" Flag P,
    UwTable = "uwtable" UwTable F,
    VScaleRange = "vscale_range" VScaleRange F,
    WillReturn = "willreturn" Flag F,
    Writable = "writable" Flag P,
    WriteOnly = "writeonly" Flag FP,
    ZeroExt = "zeroext" Flag PR,
}
