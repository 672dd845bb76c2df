//! The memory that a function may access (LangRef, `memory(...)` and the attributes that it replaced).

use phiddle_ir::{Attr, AttrForm, AttrKind, AttrValue};

/// A mask of permitted accesses, laid out as the argument of `memory`; see [`AttrForm::Memory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects(u64);

impl MemoryEffects {
    /// No access.
    pub const NONE: Self = Self(0);
    /// Any access.
    pub const ALL: Self = Self(u64::MAX);
    /// The bit of a location's access mask that permits reads.
    pub const READ: u8 = 1;
    /// The bit of a location's access mask that permits writes.
    pub const WRITE: u8 = 2;

    const READS: u64 = 0x5555_5555_5555_5555;
    const ARGUMENTS: u64 = 3;
    const INACCESSIBLE: u64 = 3 << 2;

    /// These effects, less those that the function attribute `attr` excludes.
    pub fn restrict(self, attr: &Attr) -> Self {
        Self(
            self.0
                & match (attr.kind, attr.value) {
                    (AttrKind::Memory, AttrValue::Args(allowed, _)) => allowed,
                    (AttrKind::ReadNone, _) => 0,
                    (AttrKind::ReadOnly, _) => Self::READS,
                    (AttrKind::WriteOnly, _) => !Self::READS,
                    (AttrKind::ArgMemOnly, _) => Self::ARGUMENTS,
                    (AttrKind::InaccessibleMemOnly, _) => Self::INACCESSIBLE,
                    (AttrKind::InaccessibleMemOrArgMemOnly, _) => Self::ARGUMENTS | Self::INACCESSIBLE,
                    _ => u64::MAX,
                },
        )
    }

    /// These effects, and reads through pointer arguments.
    pub fn with_argument_reads(self) -> Self {
        Self(self.0 | u64::from(Self::READ))
    }

    /// These effects in a module that contains the C library, so that `inaccessiblemem` and `errnomem` are ordinary
    /// variables: the default location permits what they do.
    pub fn with_library_state(self) -> Self {
        Self(self.0 | ((self.0 >> 2 | self.0 >> 4) & 3) << (2 * AttrForm::LOCATIONS.len()))
    }

    /// Whether any location may be read.
    pub fn may_read(self) -> bool {
        self.0 & Self::READS != 0
    }

    /// Whether any location may be written.
    pub fn may_write(self) -> bool {
        self.0 & !Self::READS != 0
    }

    /// Whether every access is to `argmem` or `inaccessiblemem`.
    pub fn is_argument_or_inaccessible_only(self) -> bool {
        self.0 & !(Self::ARGUMENTS | Self::INACCESSIBLE) == 0
    }

    /// The access mask of `argmem`.
    pub fn argument_access(self) -> u8 {
        self.0 as u8 & 3
    }

    /// The access mask of `inaccessiblemem`.
    pub fn inaccessible_access(self) -> u8 {
        (self.0 >> 2) as u8 & 3
    }

    /// The access mask of the default location, which includes global variables.
    pub fn default_access(self) -> u8 {
        (self.0 >> (2 * AttrForm::LOCATIONS.len())) as u8 & 3
    }
}
