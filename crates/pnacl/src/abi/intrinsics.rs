//! The intrinsics that the ABI allows. Name and type must both match.

use phiddle_ir::{FloatKind, GlobalId, Type, TypeId, Value};

use super::globals::NO_METADATA;
use super::{BrokenRule, Pnacl, RuleResult, Subject, rule};

/// One form of an intrinsic.
#[derive(Clone, Copy)]
pub(super) struct Intrinsic {
    /// What follows `llvm.`, without suffixes for types.
    name: &'static str,
    /// A letter for the result and one for each parameter; see [`Pnacl::letter`]. `T` is any one of `choices`. Other
    /// capitals are constants of type `i32`: `O`rder, `R`ead-modify-write operation, `S`ize and `A`lignment.
    shape: &'static str,
    choices: &'static str,
    /// The letters of the types that its name may end with.
    suffixes: &'static str,
}

const fn row(name: &'static str, shape: &'static str, choices: &'static str, suffixes: &'static str) -> Intrinsic {
    Intrinsic { name, shape, choices, suffixes }
}

const ALLOWED: &[Intrinsic] = &[
    row("bswap", "TT", "sil", "T"),
    row("ctlz", "TT1", "il", "T"),
    row("cttz", "TT1", "il", "T"),
    row("ctpop", "TT", "il", "T"),
    row("sqrt", "TT", "fd", "T"),
    row("memcpy", "vppi1", "", "ppi"),
    row("memmove", "vppi1", "", "ppi"),
    row("memset", "vpbi1", "", "pi"),
    // Until LLVM 7, the alignment was an argument.
    row("memcpy", "vppiA1", "", "ppi"),
    row("memmove", "vppiA1", "", "ppi"),
    row("memset", "vpbiA1", "", "pi"),
    row("trap", "v", "", ""),
    row("stacksave", "p", "", "p"),
    row("stackrestore", "vp", "", "p"),
    row("nacl.read.tp", "p", "", ""),
    row("nacl.setjmp", "ip", "", ""),
    row("nacl.longjmp", "vpi", "", ""),
    row("nacl.atomic.load", "TpO", "bsil", "T"),
    row("nacl.atomic.store", "vTpO", "bsil", "T"),
    row("nacl.atomic.rmw", "TRpTO", "bsil", "T"),
    row("nacl.atomic.cmpxchg", "TpTTOO", "bsil", "T"),
    row("nacl.atomic.fence", "vO", "", ""),
    row("nacl.atomic.fence.all", "v", "", ""),
    row("nacl.atomic.is.lock.free", "1Sp", "", ""),
    row("dbg.declare", "vmmm", "", ""),
    row("dbg.value", "vmmm", "", ""),
];

impl Intrinsic {
    pub(super) fn is_for_memory(self) -> bool {
        self.name.starts_with("mem")
    }

    /// Whether it has this name and these letters when `T` stands for `choice`.
    fn matches(self, name: &[u8], letters: &[u8], choice: u8) -> bool {
        let resolve = |letter| match letter {
            b'T' => choice,
            b'A'..=b'Z' => b'i',
            _ => letter,
        };
        let Some(suffixes) = name.strip_prefix(self.name.as_bytes()) else { return false };
        let mut written = suffixes.split(|&byte| byte == b'.');
        let spelt = |suffix: &[u8]| match suffix {
            b"i8" => b'b',
            b"i16" => b's',
            b"i32" => b'i',
            b"i64" => b'l',
            b"f32" => b'f',
            b"f64" => b'd',
            b"p0" | b"p0i8" => b'p',
            _ => b'?',
        };
        self.shape.bytes().map(resolve).eq(letters.iter().copied())
            && written.next() == Some(b"")
            && (suffixes.is_empty() || written.map(spelt).eq(self.suffixes.bytes().map(resolve)))
    }
}

impl Pnacl<'_> {
    fn letter(&self, ty: TypeId) -> u8 {
        match self.ctx.types[ty] {
            Type::Void => b'v',
            Type::Int(1) => b'1',
            Type::Int(8) => b'b',
            Type::Int(16) => b's',
            Type::Int(32) => b'i',
            Type::Int(64) => b'l',
            Type::Float(FloatKind::Float) => b'f',
            Type::Float(FloatKind::Double) => b'd',
            Type::Ptr(0) => b'p',
            Type::Metadata => b'm',
            _ => b'?',
        }
    }

    /// The allowed intrinsic that has the name of `global` and the type `ty`.
    pub(super) fn intrinsic(&self, global: GlobalId, ty: TypeId) -> Result<Intrinsic, BrokenRule> {
        let (name, types) = (self.ctx.global_name(global).strip_prefix(b"llvm.").unwrap_or_default(), &self.ctx.types);
        let unlisted = rule("has no intrinsic `{}` of this type", "Only a few intrinsics are promised to stay");
        let unlisted = unlisted.of(Subject::Global(global));
        if name.starts_with(b"dbg.") && !self.debug_info {
            return Err(BrokenRule { message: "allows no `{}`", why: NO_METADATA, ..unlisted }.by("strip-metadata"));
        }
        let mut letters = Vec::new();
        if let Some(signature) = types.signature(ty).filter(|signature| !signature.variadic) {
            letters.extend([signature.result].iter().chain(&types.lists[signature.params]).map(|&ty| self.letter(ty)));
        }
        let suits = |row: &&Intrinsic| row.choices.bytes().chain([0]).any(|choice| row.matches(name, &letters, choice));
        let pass = if name.starts_with(b"va_") { "expand-varargs" } else { "expand-intrinsics" };
        ALLOWED.iter().find(suits).copied().ok_or(unlisted.by((!name.starts_with(b"nacl.")).then_some(pass)))
    }

    pub(super) fn constant_arguments(&self, intrinsic: Intrinsic, arguments: &[Value]) -> RuleResult {
        for (letter, &argument) in intrinsic.shape.bytes().skip(1).zip(arguments) {
            let (allowed, found): (&[i64], _) = match letter {
                b'O' => (&[6], rule("needs the memory order 6", "All processors agree on sequential consistency")),
                b'R' => {
                    let why = "These are add, sub, or, and, xor and exchange";
                    (&[1, 2, 3, 4, 5, 6], rule("needs a constant operation from 1 to 6", why))
                }
                b'S' => (&[1, 2, 4, 8], rule("needs the size 1, 2, 4 or 8", "Atomic accesses have these sizes")),
                b'A' => {
                    let why = "A misaligned address must not fault on some processors only";
                    (&[1], rule("needs the alignment 1", why).by("strip-attributes"))
                }
                _ => continue,
            };
            found.unless(self.ctx.as_int(argument).is_some_and(|value| allowed.contains(&value)))?;
        }
        Ok(())
    }
}
