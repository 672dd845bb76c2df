//! Interned constants, constant expressions among them.

use std::ops::Index;

use cranelift_entity::entity_impl;
use num_bigint::BigInt;

use crate::intern::{Interner, List, Lists};
use crate::{Flags, GlobalId, Name, Opcode, Symbol, TypeId};

/// A handle to a [`Const`]. Constants that are written alike have equal handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstId(u32);
entity_impl!(ConstId, "const");

/// A constant and its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    /// Its type.
    pub ty: TypeId,
    /// Its value.
    pub kind: ConstKind,
}

/// The words between `asm` and its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AsmFlags(pub [bool; 4]);

impl AsmFlags {
    /// The words, in the order of the flags.
    pub const WORDS: [&str; 4] = ["sideeffect", "alignstack", "inteldialect", "unwind"];
}

/// The value of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ConstKind {
    /// An integer, sign-extended from its width: `i1 true` is -1.
    Int(i64),
    /// An integer that needs more than 64 bits, as signed little-endian bytes.
    BigInt(List<u8>),
    /// The bits of a floating-point number in its own format, low word first.
    Float([u64; 2]),
    Null,
    /// The token `none`.
    None,
    Undef,
    Poison,
    /// `zeroinitializer` of an aggregate, vector or target type.
    Zero,
    /// The elements of an array, vector or struct.
    Aggregate(List<ConstId>),
    /// `c"..."`.
    Bytes(Symbol),
    Splat(ConstId),
    Global(GlobalId),
    BlockAddress {
        function: GlobalId,
        block: Name,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth(List<ConstId>),
    /// A cast, `add`, `sub`, `xor` or vector operation.
    Expr {
        op: Opcode,
        flags: Flags,
        operands: List<ConstId>,
    },
    /// `getelementptr`. With [`Flags::IN_RANGE`], the last two operands are the bounds.
    Gep {
        source: TypeId,
        flags: Flags,
        operands: List<ConstId>,
    },
    InlineAsm {
        text: Symbol,
        constraints: Symbol,
        flags: AsmFlags,
    },
}

impl ConstKind {
    /// Whether it is a number, a zero or the address of a global, and so sure to be neither `undef` nor poison.
    pub fn is_plain(self) -> bool {
        use ConstKind::*;
        matches!(self, Int(_) | BigInt(_) | Float(_) | Null | Zero | Global(_))
    }
}

/// All constants. A constant's operands always have smaller handles than it has.
#[derive(Default)]
pub struct Constants {
    interner: Interner<Const>,
    /// Lists of elements and operands.
    pub lists: Lists<ConstId>,
    digits: Lists<u8>,
    block_addresses: rustc_hash::FxHashSet<(GlobalId, Name)>,
}

impl Index<ConstId> for Constants {
    type Output = Const;

    #[inline]
    fn index(&self, id: ConstId) -> &Const {
        &self.interner.items[id.0 as usize]
    }
}

impl Constants {
    /// The handle of a constant.
    #[inline]
    pub fn intern(&mut self, ty: TypeId, kind: ConstKind) -> ConstId {
        if let ConstKind::BlockAddress { function, block } = kind {
            self.block_addresses.insert((function, block));
        }
        ConstId(self.interner.intern(Const { ty, kind }))
    }

    /// Whether some constant is the address of this block.
    pub fn has_block_address(&self, function: GlobalId, block: Name) -> bool {
        self.block_addresses.contains(&(function, block))
    }

    /// How many constants there are.
    pub fn count(&self) -> usize {
        self.interner.items.len()
    }

    /// `value` wrapped to `bits`, the width of `ty`.
    #[inline]
    pub fn int(&mut self, ty: TypeId, bits: u32, value: i64) -> ConstId {
        let unused = 64u32.saturating_sub(bits);
        self.intern(ty, ConstKind::Int(value << unused >> unused))
    }

    /// `value` wrapped to `bits`, the width of `ty`.
    pub fn big_int(&mut self, ty: TypeId, bits: u32, mut value: BigInt) -> ConstId {
        if value.bits() >= u64::from(bits) {
            let modulus = BigInt::from(1) << bits;
            value &= &modulus - 1;
            if value.bit(u64::from(bits) - 1) {
                value -= modulus;
            }
        }
        let kind = match i64::try_from(&value) {
            Ok(small) => ConstKind::Int(small),
            Err(_) => ConstKind::BigInt(self.digits.intern(&value.to_signed_bytes_le())),
        };
        self.intern(ty, kind)
    }

    /// The signed value of an integer constant that fits 64 bits.
    pub fn as_int(&self, id: ConstId) -> Option<i64> {
        match self[id].kind {
            ConstKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The signed value of any integer constant.
    pub fn as_big_int(&self, id: ConstId) -> Option<BigInt> {
        match self[id].kind {
            ConstKind::Int(value) => Some(value.into()),
            ConstKind::BigInt(digits) => Some(BigInt::from_signed_bytes_le(&self.digits[digits])),
            _ => None,
        }
    }

    /// An integer constant in decimal, with its sign. Any other constant gives an empty string.
    pub fn format_int(&self, id: ConstId) -> String {
        match self[id].kind {
            ConstKind::Int(value) => value.to_string(),
            _ if crate::require_full_build() => self.as_big_int(id).map(|value| value.to_string()).unwrap_or_default(),
            _ => String::new(),
        }
    }

    /// The constants that this one is built from.
    pub fn operands(&self, id: ConstId) -> &[ConstId] {
        match &self[id].kind {
            ConstKind::Splat(element) => std::slice::from_ref(element),
            ConstKind::Aggregate(operands)
            | ConstKind::PtrAuth(operands)
            | ConstKind::Expr { operands, .. }
            | ConstKind::Gep { operands, .. } => &self.lists[*operands],
            _ => &[],
        }
    }

    /// A constant and its parts at any depth, each as often as it is written.
    pub fn written_parts(&self, id: ConstId) -> impl Iterator<Item = ConstId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || pending.pop().inspect(|&part| pending.extend(self.operands(part))))
    }

    /// The indices of a constant `getelementptr`: its operands but for the base and the bounds.
    pub fn gep_indices(&self, id: ConstId) -> &[ConstId] {
        let ConstKind::Gep { flags, operands, .. } = self[id].kind else { return &[] };
        &self.lists[operands][1..operands.len() - if flags.contains(Flags::IN_RANGE) { 2 } else { 0 }]
    }

    /// Whether all its bits are zero.
    pub fn is_zero(&self, id: ConstId) -> bool {
        match self[id].kind {
            ConstKind::Int(0) | ConstKind::Float([0, 0]) | ConstKind::Null | ConstKind::None | ConstKind::Zero => true,
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => self.operands(id).iter().all(|&part| self.is_zero(part)),
            _ => false,
        }
    }
}
