//! The two halves of a comparison.

use serde::{Deserialize, Serialize};

/// One half of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The left.
    Before,
    /// The right.
    After,
}

impl Side {
    /// Both, in the order in which they index arrays.
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];

    /// The opposite side.
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}
