//! Operands, packed into 32 bits.

use cranelift_entity::EntityRef;

use crate::{BlockId, ConstId, InstId, MdId};

/// Anything that can be an operand.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

/// A [`Value`], unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// An operand that could not be read, or that names nothing. Only broken IR has one.
    Missing,
    /// An instruction's result.
    Inst(InstId),
    /// The parameter at this position.
    Param(usize),
    /// A block, as a label.
    Block(BlockId),
    /// A constant, or the address of a global.
    Const(ConstId),
    /// A metadata node.
    Metadata(MdId),
}

const TAG_BITS: u32 = 3;

impl Value {
    /// See [`ValueKind::Missing`].
    pub const MISSING: Value = Value(0);

    const fn pack(tag: u32, index: usize) -> Value {
        Value((index as u32) << TAG_BITS | tag)
    }

    /// The parameter at this position.
    pub fn param(index: usize) -> Value {
        Value::pack(2, index)
    }

    /// What it refers to.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = (self.0 >> TAG_BITS) as usize;
        match self.0 & ((1 << TAG_BITS) - 1) {
            1 => ValueKind::Inst(InstId::new(index)),
            2 => ValueKind::Param(index),
            3 => ValueKind::Block(BlockId::new(index)),
            4 => ValueKind::Const(ConstId::new(index)),
            5 => ValueKind::Metadata(MdId::new(index)),
            _ => ValueKind::Missing,
        }
    }

    /// Whether it belongs to one function: an instruction, a parameter or a block.
    pub fn is_local(self) -> bool {
        matches!(self.kind(), ValueKind::Inst(_) | ValueKind::Param(_) | ValueKind::Block(_))
    }
}

macro_rules! conversions {
    ($($tag:literal $variant:ident $id:ident $getter:ident,)*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Value {
                Value::pack($tag, id.index())
            }
        }

        impl Value {
            #[doc = concat!("The [`", stringify!($id), "`], if it is one.")]
            #[inline]
            pub fn $getter(self) -> Option<$id> {
                match self.kind() {
                    ValueKind::$variant(id) => Some(id),
                    _ => None,
                }
            }
        }
    )*};
}

conversions! {
    1 Inst InstId as_inst, 3 Block BlockId as_block, 4 Const ConstId as_const, 5 Metadata MdId as_metadata,
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}
