//! Opcodes, and the flags, predicates and orderings that modify them.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::keywords;

keywords! {
    /// What an instruction does. Terminators come first; see [`crate::Inst`] for each one's operands.
    pub enum Opcode {
        Ret = "ret", Br = "br", Switch = "switch", IndirectBr = "indirectbr", Invoke = "invoke", CallBr = "callbr",
        Resume = "resume", CatchSwitch = "catchswitch", CatchRet = "catchret", CleanupRet = "cleanupret",
        Unreachable = "unreachable",
        /// : a terminator that could not be read. Its operands are the labels that could be made out.
        InvalidTerminator = "<invalid terminator>",
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem", FNeg = "fneg",
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext", FpToUi = "fptoui",
        FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp", PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr", BitCast = "bitcast", AddrSpaceCast = "addrspacecast",
        Alloca = "alloca", Load = "load", Store = "store", Fence = "fence", CmpXchg = "cmpxchg",
        AtomicRmw = "atomicrmw", GetElementPtr = "getelementptr",
        ExtractElement = "extractelement", InsertElement = "insertelement", ShuffleVector = "shufflevector",
        ExtractValue = "extractvalue", InsertValue = "insertvalue",
        ICmp = "icmp", FCmp = "fcmp", Phi = "phi", Select = "select", Freeze = "freeze", Call = "call",
        VaArg = "va_arg", LandingPad = "landingpad", CatchPad = "catchpad", CleanupPad = "cleanuppad",
        DbgValue = "#dbg_value", DbgDeclare = "#dbg_declare", DbgDeclareValue = "#dbg_declare_value",
        DbgAssign = "#dbg_assign", DbgLabel = "#dbg_label",
        /// : wraps its operands as one `metadata` operand. It is in no block, so it keeps nothing alive.
        AsMetadata = "<metadata>",
        /// : an instruction that could not be read.
        Invalid = "<invalid>",
    }
}

impl Opcode {
    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        self <= Opcode::InvalidTerminator
    }

    /// Whether it combines two integers of one type.
    pub fn is_int_binary(self) -> bool {
        (Opcode::Add..=Opcode::Xor).contains(&self)
    }

    /// Whether it combines two floating-point numbers of one type.
    pub fn is_float_binary(self) -> bool {
        (Opcode::FAdd..=Opcode::FRem).contains(&self)
    }

    /// Whether its two operands may be exchanged.
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    /// Whether it is written `op value to type`.
    pub fn is_cast(self) -> bool {
        (Opcode::Trunc..=Opcode::AddrSpaceCast).contains(&self)
    }

    /// Whether it is `call`, `invoke` or `callbr`.
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    /// Whether it is a debug record, which describes the source program and has no effect.
    pub fn is_debug_record(self) -> bool {
        (Opcode::DbgValue..=Opcode::DbgLabel).contains(&self)
    }

    /// Whether it receives an exception, and so must be the first in its block after the phis.
    pub fn is_eh_pad(self) -> bool {
        matches!(self, Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch)
    }

    /// Whether it stands for text that could not be read.
    pub fn is_invalid(self) -> bool {
        matches!(self, Opcode::Invalid | Opcode::InvalidTerminator)
    }

    /// The flags that may follow the opcode, in any order.
    pub fn allowed_flags(self) -> Flags {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt => Flags::NNEG,
            UiToFp => Flags::FAST | Flags::NNEG,
            SiToFp => Flags::FAST,
            ICmp => Flags::SAMESIGN,
            GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Phi | Select | Call => Flags::FAST,
            _ => Flags::NONE,
        }
    }
}

/// The one-bit properties of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

macro_rules! flags {
    ($($(#[$doc:meta])* $bit:literal $name:ident $($word:literal)?,)*) => {
        impl Flags {
            $($(#[doc = concat!("`", $word, "`")])? $(#[$doc])* pub const $name: Flags = Flags(1 << $bit);)*

            /// The flags that are written after the opcode, in the order in which they are printed.
            pub const WORDS: &[(Flags, &str)] = &[$($((Flags::$name, $word),)?)*];

            /// The flag that is written so.
            #[inline]
            pub fn from_word(word: &[u8]) -> Option<Flags> {
                $($(if word == $word.as_bytes() { return Some(Flags::$name); })?)*
                (word == b"fast").then_some(Flags::FAST)
            }
        }
    };
}

flags! {
    0 REASSOC "reassoc", 1 NNAN "nnan", 2 NINF "ninf", 3 NSZ "nsz", 4 ARCP "arcp", 5 CONTRACT "contract", 6 AFN "afn",
    7 INBOUNDS "inbounds", 8 NUSW "nusw", 9 NUW "nuw", 10 NSW "nsw", 11 EXACT "exact", 12 DISJOINT "disjoint",
    13 NNEG "nneg", 14 SAMESIGN "samesign", 15 WEAK "weak", 16 VOLATILE "volatile", 17 INALLOCA "inalloca",
    18 SWIFTERROR "swifterror",
    /// `tail call`
    19 TAIL,
    /// `musttail call`
    20 MUSTTAIL,
    /// `notail call`
    21 NOTAIL,
    /// A `landingpad` that is a `cleanup`.
    22 CLEANUP,
    /// A `catchswitch` whose last operand is where it unwinds to.
    23 UNWINDS,
    /// Values wrapped as `!DIArgList(...)`.
    24 ARG_LIST,
    /// A constant `getelementptr` with `inrange`.
    25 IN_RANGE,
    /// A mistake in this instruction has been reported; rules about it would only repeat that.
    26 BROKEN,
    /// : an `atomicrmw` that is atomic in each lane only.
    27 ELEMENTWISE "elementwise",
}

impl Flags {
    /// No flags.
    pub const NONE: Flags = Flags(0);
    /// `fast`: all the fast-math flags.
    pub const FAST: Flags = Flags(0x7f);

    /// Whether all of `flags` are set.
    pub fn contains(self, flags: Flags) -> bool {
        self & flags == flags
    }

    /// Whether any of `flags` is set.
    pub fn intersects(self, flags: Flags) -> bool {
        self & flags != Flags::NONE
    }

    /// These flags, less `flags`.
    pub fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Flags;

    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

keywords! {
    /// What `icmp` asks.
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Ule = "ule", Uge = "uge", Ult = "ult",
        Sgt = "sgt", Sle = "sle", Sge = "sge", Slt = "slt",
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not. Opposites are declared in pairs.
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Uge, Ule, Ugt, Slt, Sge, Sle, Sgt][self as usize]
    }

    /// The outcomes that it accepts: less 1, equal 2, greater 4.
    #[inline(always)]
    pub fn outcomes(self) -> u8 {
        [2, 5, 4, 3, 6, 1, 4, 3, 6, 1][self as usize]
    }

    /// Whether it holds of two numbers that compare in this way.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        self.outcomes() & 1 << (order as i8 + 1) != 0
    }

    /// Whether it orders its operands as signed numbers.
    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Sgt
    }
}

keywords! {
    /// What `fcmp` asks. Each one's number is the set of outcomes that it accepts: equal 1, greater 2, less 4, and
    /// unordered (a NaN) 8.
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one does not, on NaN too: `olt` becomes `uge`.
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }
}

keywords! {
    /// How an atomic access is ordered with others.
    pub enum Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    /// What `atomicrmw` does to the value in memory.
    pub enum RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor", Max = "max",
        Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
    }
}

impl RmwOp {
    /// Whether it works on floating-point numbers.
    pub fn is_float(self) -> bool {
        self >= RmwOp::FAdd
    }
}
