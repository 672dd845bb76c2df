//! The supported LLVM versions, and the one table of what differs between them.
//!
//! To support another version: add it to [`LlvmVersion`], add a row to the table below for each construct that it starts
//! or stops accepting, and regenerate the intrinsic tables. No other code compares versions.

use std::cell::Cell;
use std::ops::RangeInclusive;

use crate::keywords;

keywords! {
    /// A major version of LLVM.
    #[derive(Default)]
    pub enum LlvmVersion { #[default] V22 = "22", V23 = "23" }
}

impl LlvmVersion {
    /// The oldest supported version.
    pub const OLDEST: Self = Self::ALL[0];
    /// The newest supported version.
    pub const NEWEST: Self = Self::ALL[Self::ALL.len() - 1];

    /// The version with this number, if it is supported.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|version| version.get_number() == number)
    }

    /// The version's number, such as 22.
    pub fn get_number(self) -> u32 {
        self.name().parse().unwrap_or_default()
    }
}

macro_rules! features {
    (@range since $version:ident) => { LlvmVersion::$version..=LlvmVersion::NEWEST };
    (@range until $version:ident) => { LlvmVersion::OLDEST..=LlvmVersion::$version };
    ($($name:ident $bound:ident $version:ident $description:literal,)*) => {
        /// A construct that some supported versions accept and others reject.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Feature { $(#[doc = $description] $name),* }

        impl Feature {
            /// The versions that accept the construct.
            pub fn get_versions(self) -> RangeInclusive<LlvmVersion> {
                match self { $(Self::$name => features!(@range $bound $version)),* }
            }

            /// The construct, as a noun phrase for diagnostics.
            pub fn get_description(self) -> &'static str {
                match self { $(Self::$name => $description),* }
            }
        }
    };
}

features! {
    // Syntax, which the parser records.
    FloatLiteral since V23 "this form of floating-point literal",
    RoundedFloatLiteral since V23 "a floating-point literal that is not exact in its type",
    OutOfRangeFloatLiteral until V22 "a literal that overflows or underflows `double`",
    ByteType since V23 "a byte type",
    InliningAttribute since V23 "`flatten`, `noipa` or `nooutline`",
    DenormalFpEnv since V23 "the attribute `denormal_fpenv`",
    DeadOnReturnSize since V23 "a size in `dead_on_return`",
    ElementTypeOnResult since V23 "`elementtype` on a result",
    TargetMemory since V23 "the memory location `target_mem`",
    PreferredAlignment since V23 "`prefalign`",
    ModuleAsmBlock since V23 "`module asm` with properties or several strings",
    AtomicRmwOperation since V23 "`elementwise`, `fmaximumnum` or `fminimumnum` in `atomicrmw`",
    IntToFloatFastMath since V23 "a fast-math flag on `uitofp` or `sitofp`",
    DataLayoutSpecifier since V23 "`ve`, `pz` or `po` in a data layout",
    BasicTypeLocation since V23 "`scope:`, `file:` or `line:` in a basic or fixed-point type",
    LanguageDialect since V23 "`dialect:` or `DW_LNAME_HIP` in a compile unit",
    SubprogramWithoutType until V22 "a `!DISubprogram` without `type:`",
    StrideMarkParameters until V22 "`amdgpu.stridemark` with a type or with several numbers",
    BlockUseListOrder until V22 "`uselistorder_bb`",
    BlockAddressIsUse until V22 "a `uselistorder` that counts a `blockaddress` as a use of its block",
    BlockAddressIsNoUse since V23 "a `uselistorder` that does not count a `blockaddress` as a use of its block",
    SummaryRenameFlag since V23 "`noRenameOnPromotion:` in a summary",
    // Rules, which the verifier asks about.
    AtomicIntegerVector since V23 "an integer `atomicrmw` on a vector",
    MustTailBitcast until V22 "a `bitcast` between a `musttail` call and its `ret`",
    UnusedMistypedIntrinsic until V22 "an unused declaration of an intrinsic with a wrong type",
    RecentTargetType since V23 "the size and properties of `wasm.externref`, `wasm.funcref` and `amdgpu.stridemark`",
    OversizedGlobal until V22 "a global variable that is larger than its address space",
    UncheckedFpMathString since V23 "any value in a string attribute that `denormal_fpenv` or a fast-math flag replaces",
    LaxFunctionAttribute until V22 "a malformed `modular-format` or `alloc-variant-zeroed` that passes the basic checks",
    UnconditionalBranchWeights until V22 "branch weights on an unconditional `br`",
    UncheckedMetadata until V22 "a misplaced or malformed attachment of a kind that later versions check",
    AggregateAccuracy since V23 "`!fpmath` on an array or a struct",
    MalformedLocation until V22 "an instruction's `!dbg` that is not a `!DILocation`",
    FormatWithoutArguments since V23 "0 as the index of the first argument in `modular-format`",
    VariableAssumptionSize since V23 "a computed size in a `dereferenceable_or_null` assumption, or any operands in `ignore`",
    TypeMetadataCallee until V22 "a `!callee_type` entry with an offset before its name",
    CallGraphMetadataCallee since V23 "a `!callee_type` entry that is a name alone",
    UncheckedModuleFlag until V22 "a malformed pointer-authentication or AMDGPU module flag",
    LaxIntrinsicOperand until V22 "an operand of `llvm.assume`, a coroutine intrinsic or `llvm.sponentry` that later versions check",
    SpliceOffsetOutOfRange since V23 "an offset outside the vector in `llvm.vector.splice`",
    AttributeAssumption until V22 "any attribute as the tag of an `llvm.assume` bundle",
    LaxDebugInfo until V22 "debug information that breaks a rule which only later versions have",
    RetainedGlobalOrType since V23 "a type or a global variable in `retainedNodes:`",
}

/// The version that a module is verified and printed for.
#[derive(Debug, Default)]
pub struct Dialect {
    /// The version.
    pub version: LlvmVersion,
    has_diverged: Cell<bool>,
}

impl Dialect {
    /// Whether the version accepts `feature`. Ask only after finding the construct: the question is recorded as a
    /// divergence, which costs a second verification.
    pub fn accepts(&self, feature: Feature) -> bool {
        self.mark_divergence();
        feature.get_versions().contains(&self.version)
    }

    /// Records that another version may reach another verdict.
    pub fn mark_divergence(&self) {
        self.has_diverged.set(true);
    }

    /// Whether a divergence was recorded since the last call.
    pub fn take_divergence(&self) -> bool {
        self.has_diverged.take()
    }
}
