//! The rules for instructions, their operands and their alignment.

use phiddle_ir::{Body, Call, ConstKind, Detail, Flags, Inst, InstId, Opcode, TypeId, Value};

use super::globals::{NO_ASSEMBLY, NO_EXCEPTIONS, NO_METADATA, convention};
use super::{BrokenRule, Pnacl, RuleResult, Subject, i1, rule};

const ONE_FORM: &str = "With one way to make a pointer, a translator needs no pointer types";
const TOO_NEW: &str = "It came into LLVM after the ABI was frozen";
const ATOMICS: &str = "Intrinsics do this, always sequentially consistent, so that all processors agree";

pub(super) fn misaligned(bytes: u64) -> BrokenRule {
    let why = "Integers are aligned to 1, floats to 1 or their size, and vectors to their element, so that a \
               misaligned address does not fault on some processors only";
    rule("allows no `align {}` here", why).of(Subject::Number(bytes)).by("strip-attributes")
}

fn opcode(op: Opcode) -> RuleResult {
    use Opcode::*;
    let (why, pass) = match op {
        GetElementPtr => ("Addresses are computed as integers", Some("expand-getelementptr")),
        VaArg => ("Each processor passes variable arguments in its own way", Some("expand-varargs")),
        Invoke | LandingPad | Resume | CatchSwitch | CatchRet | CatchPad | CleanupPad | CleanupRet => {
            (NO_EXCEPTIONS, Some("lower-invoke"))
        }
        IndirectBr => ("A jump must name its targets, so that it can be sandboxed", Some("expand-indirectbr")),
        ShuffleVector => ("Lanes are moved one at a time", Some("expand-vectors")),
        ExtractValue | InsertValue => ("There are no aggregate values", Some("expand-struct-regs")),
        CmpXchg | AtomicRmw | Fence => (ATOMICS, Some("rewrite-atomics")),
        FNeg | Freeze | PtrToAddr => (TOO_NEW, Some("expand-new-instructions")),
        CallBr => (NO_ASSEMBLY, None),
        AddrSpaceCast => ("A program has one flat memory", None),
        _ if op.is_debug_record() => (NO_METADATA, Some("strip-metadata")),
        _ => return Ok(()),
    };
    Err(rule("allows no `{}`", why).word(op.name()).by(pass))
}

impl Pnacl<'_> {
    /// Whether the ABI has any instruction with the opcode `op`.
    pub fn allows_opcode(op: Opcode) -> bool {
        opcode(op).is_ok()
    }
}

/// Fast-math flags and `tail` are not examined, as in the ABI's own verifier.
fn flags(flags: Flags) -> RuleResult {
    let flags = flags.without(Flags::FAST);
    let markers = [(Flags::MUSTTAIL, "musttail"), (Flags::NOTAIL, "notail")];
    let why = "Where such a promise is broken, processors would give different results";
    let found = Flags::WORDS.iter().chain(&markers).find(|word| flags.contains(word.0));
    found.map_or(Ok(()), |word| Err(rule("allows no `{}`", why).word(word.1).by("strip-attributes")))
}

impl Pnacl<'_> {
    /// The first rule that an instruction breaks, its attachments aside.
    pub(super) fn inst(&self, body: &Body, id: InstId) -> RuleResult {
        let (inst, operands) = (&body[id], body.operands(id));
        if inst.op.is_debug_record() && self.debug_info {
            return Ok(());
        }
        opcode(inst.op)?;
        i1::broken_rule(self.ctx, body, id).map_or(Ok(()), Err)?;
        let type_of = |value| body.type_of(self.ctx, value);
        let is_i32 = |ty| {
            let other = rule("needs an address to be an `i32`, not `{}`", "Pointers have 32 bits");
            other.of(Subject::Type(ty)).by("replace-ptrs-with-ints").unless(ty == TypeId::I32)
        };
        match (inst.op, operands) {
            (Opcode::Alloca, _) => self.alloca(body, inst, operands.first().copied())?,
            (Opcode::Load, &[pointer]) => self.access(body, inst, inst.ty, pointer)?,
            (Opcode::Store, &[value, pointer]) => {
                self.access(body, inst, type_of(value), pointer)?;
                self.operand(value)?;
            }
            (Opcode::BitCast, &[pointer]) if self.ctx.types.is_ptr(inst.ty) => self.inherent(body, pointer)?,
            (Opcode::PtrToInt, &[pointer]) => self.inherent(body, pointer).and(is_i32(inst.ty))?,
            (Opcode::IntToPtr, &[address]) => is_i32(type_of(address)).and(self.operand(address))?,
            _ => match body.call(id) {
                Some(call) => self.call(body, call)?,
                None => self.computation(body, inst, operands)?,
            },
        }
        if inst.ty != TypeId::PTR {
            self.value_type(inst.ty)?;
        }
        flags(inst.flags)
    }

    /// Judges an instruction that has nothing to do with pointers.
    fn computation(&self, body: &Body, inst: &Inst, operands: &[Value]) -> RuleResult {
        use Opcode::*;
        self.value_type(inst.ty)?;
        let Some(&first) = operands.first() else { return Ok(()) };
        let (ty, types) = (body.type_of(self.ctx, first), &self.ctx.types);
        match inst.op {
            And | Or | Xor => {}
            op if op.is_int_binary() || matches!(op, ICmp | Switch) => {
                self.value_type(ty)?;
                let one_bit = rule("allows no `{}` on `i1`", "Only `and`, `or` and `xor` cannot overflow one bit");
                one_bit.word(op.name()).by("expand-vectors").unless(types.scalar(ty) != TypeId::I1)?;
            }
            ExtractElement | InsertElement => {
                let index = operands.last().and_then(|&index| self.ctx.as_unsigned(index));
                let is_lane = index.zip(types.lanes(ty)).is_some_and(|(index, lanes)| index < lanes.0.into());
                let why = "Processors choose a lane by a constant, and differ on one that is out of range";
                rule("needs a constant index within the vector", why).by("expand-vectors").unless(is_lane)?;
            }
            _ => {}
        }
        operands.iter().try_for_each(|&operand| self.operand(operand))
    }

    fn alloca(&self, body: &Body, inst: &Inst, count: Option<Value>) -> RuleResult {
        let typed = |message, ty| {
            rule(message, "The stack is reserved in bytes").of(Subject::Type(ty)).by("replace-ptrs-with-ints")
        };
        if let Detail::Alloca { ty, .. } = inst.detail {
            typed("needs an `alloca` of `i8`, not of `{}`", ty).unless(ty == TypeId::I8)?;
        }
        let Some(count) = count else { return Ok(()) };
        let ty = body.type_of(self.ctx, count);
        typed("needs an `alloca` to count in `i32`, not in `{}`", ty).unless(ty == TypeId::I32)?;
        self.operand(count)
    }

    fn access(&self, body: &Body, inst: &Inst, ty: TypeId, pointer: Value) -> RuleResult {
        let access = inst.access().unwrap_or_default();
        let ordered = |message| rule(message, ATOMICS).word(inst.op.name()).by("rewrite-atomics");
        ordered("allows no atomic `{}`").unless(access.ordering.is_none())?;
        ordered("allows no volatile `{}`").unless(!inst.flags.contains(Flags::VOLATILE))?;
        self.accessed_type(ty)?;
        self.normalised(body, pointer)?;
        let Some(bytes) = access.align.map(|align| align.bytes()) else {
            let why = "The default alignment depends on the target";
            return Err(rule("needs `align` on every `{}`", why).word(inst.op.name()).by("strip-attributes"));
        };
        let types = &self.ctx.types;
        let is_natural = types.scalar_bits(types.scalar(ty)).is_some_and(|bits| u64::from(bits) == bytes * 8);
        match types.lanes(ty) {
            Some(_) if bytes == 1 => misaligned(bytes).by("expand-vectors").unless(is_natural),
            Some(_) => misaligned(bytes).unless(is_natural),
            None => misaligned(bytes).unless(bytes == 1 || is_natural && types.is_float(ty)),
        }
    }

    fn call(&self, body: &Body, call: Call<'_>) -> RuleResult {
        let callee = call.callee.as_const().map(|callee| self.ctx.constants[callee].kind);
        rule("allows no inline assembly", NO_ASSEMBLY).unless(!matches!(callee, Some(ConstKind::InlineAsm { .. })))?;
        let mut is_memory_intrinsic = false;
        if let Some(callee) = self.ctx.as_global(call.callee).filter(|_| !self.is_plain_global(call.callee)) {
            let intrinsic = self.intrinsic(callee, call.site.ty)?;
            self.constant_arguments(intrinsic, call.args)?;
            is_memory_intrinsic = intrinsic.is_for_memory();
        } else {
            self.signature(call.site.ty)?;
            self.normalised(body, call.callee)?;
        }
        for &argument in call.args {
            match body.type_of(self.ctx, argument) {
                TypeId::PTR => self.normalised(body, argument)?,
                TypeId::METADATA => {}
                _ => self.operand(argument)?,
            }
        }
        convention(call.site.convention)?;
        rule("allows no operand bundle", TOO_NEW).by("strip-attributes").unless(call.site.bundles.is_empty())?;
        self.attributes(&call.site.attrs, is_memory_intrinsic)
    }

    /// Judges an operand where no pointer belongs. One that is no constant is judged where it is defined.
    fn operand(&self, value: Value) -> RuleResult {
        let Some(constant) = value.as_const() else { return Ok(()) };
        self.form_of_constant(value)?;
        self.value_type(self.ctx.constants[constant].ty)?;
        let literal = rule("allows no vector literal", "A vector is loaded, or built lane by lane");
        let kind = self.ctx.constants[constant].kind;
        literal.by("expand-vectors").unless(matches!(kind, ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Undef))
    }

    /// Rejects the constants that are wrong whatever their type.
    fn form_of_constant(&self, value: Value) -> RuleResult {
        match value.as_const().map(|constant| self.ctx.constants[constant].kind) {
            Some(ConstKind::Poison) => Err(rule("allows no `poison`", TOO_NEW).by("expand-new-instructions")),
            Some(ConstKind::BlockAddress { .. }) => {
                Err(rule("allows no `blockaddress`", "A jump must name its targets").by("expand-indirectbr"))
            }
            Some(ConstKind::Expr { .. } | ConstKind::Gep { .. }) => {
                let why = "It is a second, nested way to write instructions";
                Err(rule("allows no constant expression", why).by("expand-constant-expr"))
            }
            _ => Ok(()),
        }
    }

    /// Whether it is the address of a global that is no intrinsic.
    pub(super) fn is_plain_global(&self, value: Value) -> bool {
        self.ctx.as_global(value).is_some() && self.ctx.intrinsic_name(value).is_none()
    }

    fn is_inherent(&self, body: &Body, pointer: Value) -> bool {
        let Some(inst) = pointer.as_inst() else { return self.is_plain_global(pointer) };
        body[inst].op == Opcode::Alloca || body.intrinsic(self.ctx, inst).is_some()
    }

    fn inherent(&self, body: &Body, pointer: Value) -> RuleResult {
        self.form_of_constant(pointer)?;
        let derived = rule("allows a cast only of an `alloca`, a global or an intrinsic's pointer", ONE_FORM);
        derived.by("replace-ptrs-with-ints").unless(self.is_inherent(body, pointer))
    }

    fn normalised(&self, body: &Body, pointer: Value) -> RuleResult {
        self.form_of_constant(pointer)?;
        let ty = body.type_of(self.ctx, pointer);
        if ty != TypeId::PTR {
            return self.value_type(ty);
        }
        // A `bitcast` of anything but an inherent pointer is reported where it stands.
        let is_cast = pointer.as_inst().is_some_and(|inst| matches!(body[inst].op, Opcode::IntToPtr | Opcode::BitCast));
        let derived = rule("needs this pointer straight from an `inttoptr`, an `alloca` or a global", ONE_FORM);
        derived.by("replace-ptrs-with-ints").unless(is_cast || self.is_inherent(body, pointer))
    }
}
