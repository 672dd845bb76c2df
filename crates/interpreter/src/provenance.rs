//! What a pointer is based on, where its address does not tell (LangRef, "Pointer Aliasing Rules").

use crate::{Origin, Scalar};

/// The provenance of a pointer. It is kept in the [`Origin`] of a fully defined [`Scalar`], which has no other use.
///
/// Most pointers have [`Provenance::NONE`]: they are based on the object at their address. A *stray* pointer has been
/// moved out of the address range reserved for its object, and names that object. A *tagged* pointer is derived from
/// an argument whose attributes restrict its use, and names that argument's borrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Provenance(u64);

impl Provenance {
    pub const NONE: Self = Self(0);

    /// Reading through the pointer is undefined behaviour.
    pub const NO_READ: u64 = 1 << 8;
    /// Writing through the pointer is undefined behaviour.
    pub const NO_WRITE: u64 = 1 << 9;
    /// Reading bytes that the call has not written gives poison.
    pub const WRITE_ONLY: u64 = 1 << 10;
    /// The pointer is stray.
    pub const STRAY: u64 = 1 << 11;

    /// The low bits of an origin that holds a provenance. No [`crate::Cause`] has this number.
    const MARKER: u64 = (1 << Origin::CAUSE_BITS) - 1;

    /// The provenance of a stray pointer that is based on the object with the index `object`.
    pub fn new_stray(object: usize) -> Self {
        Self((object as u64) << 32 | Self::STRAY | Self::MARKER)
    }

    /// The provenance of a pointer that is derived from the borrow with the index `borrow`.
    pub fn new_tagged(borrow: u32, restrictions: u64) -> Self {
        Self(u64::from(borrow) << 32 | restrictions | Self::MARKER)
    }

    #[inline(always)]
    pub fn from_origin(origin: Origin) -> Self {
        if origin.0 & Self::MARKER == Self::MARKER { Self(origin.0) } else { Self::NONE }
    }

    #[inline(always)]
    pub fn to_origin(self) -> Origin {
        Origin(self.0)
    }

    /// Those of `flags` that are set.
    #[inline(always)]
    pub fn get_flags(self, flags: u64) -> u64 {
        self.0 & flags
    }

    /// The index of the object that a stray pointer is based on.
    #[inline]
    pub fn get_stray_object(self) -> Option<usize> {
        (self.0 & Self::STRAY != 0).then_some((self.0 >> 32) as usize)
    }

    /// The index of a tagged pointer's borrow; 0 for any other pointer.
    #[inline(always)]
    pub fn get_borrow(self) -> u32 {
        if self.0 & Self::STRAY == 0 { (self.0 >> 32) as u32 } else { 0 }
    }
}

impl Scalar {
    #[inline(always)]
    pub(crate) fn get_provenance(self) -> Provenance {
        Provenance::from_origin(self.origin)
    }

    /// The same value with another provenance. One with undefined bits keeps their origin instead.
    #[inline]
    pub(crate) fn with_provenance(self, provenance: Provenance) -> Self {
        if self.unknown == 0 { Self { origin: provenance.to_origin(), ..self } } else { self }
    }

    /// The pointer `offset` bytes further, with the same provenance.
    #[inline]
    pub(crate) fn add_offset(self, offset: u64) -> Self {
        Self { bits: self.bits.wrapping_add(offset), ..self }
    }
}
