//! The instruction record.

use cranelift_entity::packed_option::ReservedValue;

use crate::{
    Attachment, AttrList, BlockId, CallConv, CallId, Flags, FloatPredicate, IntPredicate, List, Name, Opcode, Ordering,
    RmwOp, Span, Symbol, TypeId, Value,
};

/// An instruction. Its operands stand in the order in which they are written:
///
/// | Opcode | Operands |
/// |---|---|
/// | `br` | target; or condition, true side, false side |
/// | `switch` | condition, default, then value and target for each case |
/// | `phi` | value and block for each edge |
/// | `call`, `invoke`, `callbr` | callee, arguments, the bundles' operands, targets |
/// | `alloca` | the count, if one is written |
/// | `landingpad` | the clauses; one of array type is a `filter` |
/// | `catchswitch` | parent, handlers, and with [`Flags::UNWINDS`] the unwind target |
/// | `cleanupret` | pad, and the unwind target unless that is the caller |
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Opcode,
    /// Its flags.
    pub flags: Flags,
    /// The type of its result.
    pub ty: TypeId,
    /// The name of its result.
    pub name: Name,
    /// The block that it is in, or was last in.
    pub block: BlockId,
    /// Its operands; see [`crate::Body::operands`].
    pub operands: List<Value>,
    /// What else this opcode needs.
    pub detail: Detail,
    /// `!dbg`, `!prof` and the like; see [`crate::Metadata::attachments`].
    pub attachments: List<Attachment>,
    /// Its text, from its name to its last attachment.
    pub span: Span,
}

const _: () = assert!(size_of::<Inst>() == 56);

impl Inst {
    /// An instruction with no name, operands or place yet.
    pub fn new(op: Opcode, ty: TypeId) -> Self {
        Self {
            op,
            flags: Flags::NONE,
            ty,
            name: Name::NONE,
            block: BlockId::reserved_value(),
            operands: List::EMPTY,
            detail: Detail::None,
            attachments: List::EMPTY,
            span: Span::default(),
        }
    }

    /// Whether a mistake in it has been reported. Such an instruction is shown as it was written.
    pub fn is_broken(&self) -> bool {
        self.flags.contains(Flags::BROKEN)
    }

    /// The alignment and ordering of a memory access or fence.
    pub fn access(&self) -> Option<Access> {
        match self.detail {
            Detail::Access(access) => Some(access),
            _ => None,
        }
    }
}

/// The part of an instruction that depends on its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Detail {
    None,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Alloca {
        ty: TypeId,
        align: Option<Align>,
    },
    Access(Access),
    /// The type that `getelementptr` steps over.
    Gep(TypeId),
    /// The path of `extractvalue` or `insertvalue`; see [`crate::Context::ints`].
    Indices(List<u32>),
    Call(CallId),
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment, if it is written.
    pub align: Option<Align>,
    /// The ordering of an atomic access; for `cmpxchg`, on success.
    pub ordering: Option<Ordering>,
    /// The ordering of a `cmpxchg` that fails.
    pub failure: Option<Ordering>,
    /// The operation of `atomicrmw`.
    pub rmw: Option<RmwOp>,
    /// The `syncscope`; empty for the whole system.
    pub scope: Symbol,
}

/// A power of two, at most 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(std::num::NonZeroU8);

impl Align {
    /// An alignment to this many bytes, if LLVM allows it.
    pub fn new(bytes: u64) -> Option<Align> {
        let allowed = bytes.is_power_of_two() && bytes <= 1 << 32;
        std::num::NonZeroU8::new(bytes.trailing_zeros() as u8 + 1).filter(|_| allowed).map(Align)
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }
}

/// How a call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallSite {
    /// The function type that the call assumes. The callee may have another.
    pub ty: TypeId,
    /// The calling convention.
    pub convention: CallConv,
    /// The attributes on the call.
    pub attrs: AttrList,
    /// How many arguments follow the callee.
    pub arg_count: u32,
    /// The operand bundles; see [`crate::Context::bundles`].
    pub bundles: List<Bundle>,
}

/// An operand bundle, such as `"deopt"(i32 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Its tag.
    pub tag: Symbol,
    /// How many operands it has.
    pub len: u32,
}
