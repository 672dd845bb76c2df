//! Identities of the things that can be selected.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A value or block of the function on screen. It is the same in every pane, and on both sides of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Key {
    /// A parameter.
    Argument(u32),
    /// An instruction, and its result.
    Inst(u32),
    /// A basic block.
    Block(u32),
}

impl Key {
    /// Reads what `Display` wrote, which is how keys stand in markup.
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, number) = text.split_at_checked(1)?;
        let number = number.parse().ok()?;
        match kind {
            "a" => Some(Self::Argument(number)),
            "i" => Some(Self::Inst(number)),
            "b" => Some(Self::Block(number)),
            _ => None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(number) => write!(f, "a{number}"),
            Self::Inst(number) => write!(f, "i{number}"),
            Self::Block(number) => write!(f, "b{number}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_survive_markup() {
        for key in [Key::Argument(0), Key::Inst(u32::MAX), Key::Block(17)] {
            assert_eq!(Key::parse(&key.to_string()), Some(key));
        }
        for text in ["", "i", "x1", "é1", "b-1"] {
            assert_eq!(Key::parse(text), None);
        }
    }
}
