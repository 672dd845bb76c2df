//! The ops that functions are compiled to, and the tables that they refer to.

use std::ops::Range;
use std::rc::Rc;

use phiddle_analysis::DenormalEnvironment;
use phiddle_ir::{
    Body, ConstId, EntityRef, EntitySet, Flags, FloatKind, FloatPredicate, GlobalId, InstId, IntPredicate, Opcode,
    SecondaryMap,
};
use rustc_hash::FxHashMap;

use super::contracts::CallContract;
use super::tbaa::AccessType;

/// Two operands of at most 64 bits, and the slot of the result.
#[derive(Clone, Copy)]
pub(super) struct Binary {
    pub to: u32,
    pub a: u32,
    pub b: u32,
    pub flags: Flags,
    pub width: u8,
}

/// A load into a slot, or a store from one.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub slot: u32,
    pub pointer: u32,
    /// The bits of the address that its alignment promises are zero.
    pub misaligned: u32,
    pub access_type: AccessType,
}

/// One instruction. Numbers are slots, unless their names say otherwise.
#[derive(Clone, Copy)]
pub(super) enum Op {
    General,
    Break,
    Nothing,
    Copy {
        to: u32,
        from: u32,
    },
    /// An `alloca` that lives in its slot.
    Local {
        to: u32,
        unknown: u64,
    },
    Add(Binary),
    Sub(Binary),
    Mul(Binary),
    And(Binary),
    Or(Binary),
    Xor(Binary),
    Shl(Binary),
    LShr(Binary),
    AShr(Binary),
    Divide(Opcode, Binary),
    Compare(IntPredicate, Binary),
    /// For the casts, `b` is the width of the result.
    ZExt(Binary),
    SExt(Binary),
    Trunc(Binary),
    PtrToInt(Binary),
    IntToPtr(Binary),
    Float(Opcode, FloatKind, Binary),
    FloatCompare(FloatPredicate, FloatKind, Binary),
    Select {
        to: u32,
        condition: u32,
        yes: u32,
        no: u32,
    },
    Load1(Transfer),
    Load2(Transfer),
    Load4(Transfer),
    Load8(Transfer),
    Store1(Transfer),
    Store2(Transfer),
    Store4(Transfer),
    Store8(Transfer),
    /// `base + offset`
    Field {
        to: u32,
        base: u32,
        offset: u32,
    },
    /// `base + offset + index * scale`, with an index of `width` bits that may be negative unless `is_unsigned`.
    Element {
        to: u32,
        base: u32,
        index: u32,
        scale: u32,
        offset: u32,
        width: u8,
        is_unsigned: bool,
    },
    Jump {
        edge: u32,
    },
    Branch {
        condition: u32,
        edge: u32,
    },
    Switch {
        condition: u32,
        edge: u32,
        first_case: u32,
        cases: u32,
    },
    /// The callee and then the arguments are the slots in this part of [`Code::arguments`].
    Call {
        first: u32,
        len: u32,
    },
    Return {
        from: u32,
        len: u32,
    },
}

/// What an op was made from.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub function: u32,
    pub inst: InstId,
    /// The first of a terminator's edges, which are in the order of its successors.
    pub edge: u32,
}

/// An edge of the control-flow graph.
#[derive(Clone)]
pub(super) struct Jump {
    pub target: u32,
    /// What the target's phis do, in [`Code::moves`].
    pub moves: Range<u32>,
    pub count: u64,
}

pub(super) struct CompiledFunction {
    pub global: GlobalId,
    pub body: Rc<Body>,
    /// Its slots, with the parameters first.
    pub slots: Range<usize>,
    pub params: Vec<u32>,
    pub results: SecondaryMap<InstId, u32>,
    pub locals: EntitySet<InstId>,
    pub ops: Range<u32>,
    /// The `alloca`s that are dead until an `llvm.lifetime.start`.
    pub initially_dead: EntitySet<InstId>,
    pub denormals: DenormalEnvironment,
}

#[derive(Clone)]
pub(super) struct Code {
    pub ops: Vec<Op>,
    pub sites: Vec<Site>,
    pub jumps: Vec<Jump>,
    /// Pairs of slots: to, from.
    pub moves: Vec<(u32, u32)>,
    /// For each switch, its values in order, each with its edge.
    pub cases: Vec<(u64, u32)>,
    pub arguments: Vec<u32>,
    pub functions: Vec<Rc<CompiledFunction>>,
    /// How many calls of each have not returned.
    pub active: Vec<u32>,
    pub positions: SecondaryMap<GlobalId, Option<u32>>,
    pub constants: FxHashMap<ConstId, u32>,
    /// By the op that calls and the callee; and the bytes that they take.
    pub contracts: FxHashMap<(u32, GlobalId), Rc<CallContract>>,
    pub contract_size: u64,
}

impl Code {
    /// Op 0 stands for no instruction.
    pub fn new() -> Self {
        let (ops, sites) = (vec![Op::General], vec![Site { function: 0, inst: InstId::new(0), edge: 0 }]);
        let (jumps, moves, cases, arguments, functions, active, positions, constants) = Default::default();
        let (contracts, contract_size) = Default::default();
        Self {
            ops,
            sites,
            jumps,
            moves,
            cases,
            arguments,
            functions,
            active,
            positions,
            constants,
            contracts,
            contract_size,
        }
    }
}
