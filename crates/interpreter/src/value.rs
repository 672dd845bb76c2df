//! Values at run time. Every value is a run of [`Scalar`]s; see [`crate::TypeLayouts`].

use phiddle_ir::keywords;

keywords! {
    /// Why bits are unknown, in words that follow the instruction which made them so. All but the first three give
    /// poison.
    pub enum Cause {
        Uninitialised = "allocated the memory, which was never initialised",
        Undef = "uses the constant `undef`",
        Padding = "stored an aggregate, which makes its padding `undef`",
        Poison = "uses the constant `poison`",
        SignedWrap = "has signed overflow, which its no-wrap flag forbids",
        UnsignedWrap = "has unsigned overflow, which its no-wrap flag forbids",
        Inexact = "has a remainder, which `exact` forbids",
        ShiftTooFar = "shifts by the bit width or more",
        Overlap = "has a bit set in both operands, which `disjoint` forbids",
        Negative = "has a negative operand, which `nneg` forbids",
        SignsDiffer = "compares operands of different signs, which `samesign` forbids",
        OutOfBounds = "goes out of the bounds of its object, which `inbounds` forbids",
        Unrepresentable = "converts a value that is out of the integer type's range",
        NotANumber = "has a NaN operand or result, which `nnan` forbids",
        Infinite = "has an infinite operand or result, which `ninf` forbids",
        LaneOutOfRange = "has a vector index that is out of range",
        ZeroOperand = "has the operand 0, and `is_zero_poison` is true",
        IntMinOperand = "has the minimum signed value as its operand, and `is_int_min_poison` is true",
        ConstraintViolated = "has a value that violates its `range`, `nonnull` or `align`",
        ExcludedClass = "has a value that violates its `nofpclass`",
        DeadObject = "reads a stack object outside its lifetime",
        WriteOnly = "reads memory that a write-only call has not yet written",
    }
}

/// Why, where and when bits became unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(pub(crate) u64);

impl Origin {
    pub(crate) const CAUSE_BITS: u32 = 5;
    const SITE_BITS: u32 = 23;
    /// How many sites can be told apart. Site 0 stands for none.
    pub(crate) const SITES: usize = 1 << Self::SITE_BITS;
    /// How many steps can be told apart.
    pub(crate) const STEPS: u64 = 1 << (64 - Self::CAUSE_BITS - Self::SITE_BITS);

    /// Fresh memory, made by the instruction at `site` as step number `step`.
    #[inline]
    pub fn new(site: u32, step: u64) -> Self {
        Self((step << Self::SITE_BITS | u64::from(site)) << Self::CAUSE_BITS)
    }

    /// The same place and time, with another cause.
    pub fn because(self, cause: Cause) -> Self {
        Self(self.0 >> Self::CAUSE_BITS << Self::CAUSE_BITS | cause as u64)
    }

    /// Why.
    pub fn cause(self) -> Cause {
        Cause::ALL.get(self.0 as usize % (1 << Self::CAUSE_BITS)).copied().unwrap_or(Cause::Uninitialised)
    }

    /// Whether it is poison, and not merely undefined bits.
    pub fn is_poison(self) -> bool {
        self.cause() >= Cause::Poison
    }

    pub(crate) fn site(self) -> u32 {
        (self.0 >> Self::CAUSE_BITS) as u32 % Self::SITES as u32
    }

    /// The cause and the site in one word. Two runs that reach the same state agree on these, but not on the step.
    pub fn pack_without_step(self) -> u32 {
        self.0 as u32 % (1 << (Self::CAUSE_BITS + Self::SITE_BITS))
    }

    /// The inverse of [`Self::pack_without_step`], with step 0.
    pub fn unpack_without_step(word: u32) -> Self {
        Self(word.into())
    }

    pub(crate) fn step(self) -> u64 {
        self.0 >> (Self::CAUSE_BITS + Self::SITE_BITS)
    }
}

/// Up to 64 bits of a value. Bits above its width are zero in both words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scalar {
    /// The bits. Where they are unknown, these are what a real machine would most likely have.
    pub bits: u64,
    /// The bits that are undefined. Poison has them all.
    pub unknown: u64,
    /// Where those came from. If there are none, it may hold a pointer's provenance.
    pub origin: Origin,
}

impl Scalar {
    /// A value whose bits are all known.
    #[inline]
    pub fn known(bits: u64) -> Self {
        Self { bits, ..Self::default() }
    }

    /// Where its unknown bits came from, if it has any.
    #[inline]
    pub fn taint(self) -> Option<Origin> {
        (self.unknown != 0).then_some(self.origin)
    }

    /// Whether it is poison.
    pub fn is_poison(self) -> bool {
        self.taint().is_some_and(Origin::is_poison)
    }
}

/// The origin that weighs most among these: poison before undefined bits, and then the first.
pub(crate) fn worst(origins: impl IntoIterator<Item = Option<Origin>>) -> Option<Origin> {
    origins.into_iter().flatten().min_by_key(|origin| !origin.is_poison())
}

/// The lowest `width` bits, of at most 64.
#[inline]
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width.min(64))
}

/// Why an operation has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EvalError {
    /// The program is wrong: what it does, and where the unknown operand that is to blame came from.
    Undefined(&'static str, Option<Origin>),
    /// The program may well be right, but this is not implemented.
    Unsupported(String),
}

/// Whether some of a value is undefined, and not poison.
pub(crate) fn has_undefined_bits(scalars: &[Scalar]) -> bool {
    scalars.iter().any(|scalar| scalar.unknown != 0 && !scalar.is_poison())
}

/// The origin that weighs most in a value, if any of its bits is unknown.
pub(crate) fn taint_of(scalars: &[Scalar]) -> Option<Origin> {
    worst(scalars.iter().map(|scalar| scalar.taint()))
}
