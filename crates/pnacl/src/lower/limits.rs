//! The size limits that several steps share.

/// The most members or lanes that a value is split into.
pub(super) const MAX_PARTS: usize = 1024;
