//! Which types each pure operation takes and gives. Instructions and constant expressions obey the same rules.

use phiddle_ir::{Body, ConstKind, Context, DataLayout, Detail, Flags, Inst, Opcode, Type, TypeId, Value};

use crate::{Code, Printer, count};

/// Why an operation is ill-typed.
pub struct RuleViolation {
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// The operand at fault, if it is one alone.
    pub operand: Option<usize>,
    /// Opcodes that would suit these types.
    pub better: Vec<Opcode>,
    /// What is missing, if adding that would mend it.
    pub missing_syntax: Option<MissingSyntax>,
}

impl RuleViolation {
    /// The same flaw, which says what is missing.
    pub fn lacking(mut self: Box<Self>, lack: MissingSyntax) -> Box<Self> {
        self.missing_syntax = Some(lack);
        self
    }
}

/// Something that should have been written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingSyntax {
    /// `, align N`.
    Alignment,
    /// An attribute that another one needs beside it.
    Attribute,
}

/// The verdict on one rule, or on several in turn.
pub type RuleResult = Result<(), Box<RuleViolation>>;

/// A flaw that no other opcode would mend.
#[cold]
pub fn violation(code: Code, operand: Option<usize>, message: String, help: &str) -> Box<RuleViolation> {
    Box::new(RuleViolation { code, message, help: help.into(), operand, better: Vec::new(), missing_syntax: None })
}

/// An operation to judge. None of its types may be unknown.
#[allow(missing_docs)]
pub struct Operation<'a> {
    pub ctx: &'a Context,
    pub layout: &'a DataLayout,
    /// The function that any local operands belong to.
    pub body: &'a Body,
    pub inst: &'a Inst,
    pub operands: &'a [Value],
}

/// The member of an aggregate that a path of `extractvalue` leads to.
pub fn member_at(ctx: &Context, aggregate: TypeId, path: &[u32]) -> Option<TypeId> {
    path.iter().try_fold(aggregate, |ty, &index| ctx.types.member(ty, index.into()))
}

/// The integer that a constant is, or that it has in every lane.
pub fn uniform_int(ctx: &Context, value: Value) -> Option<i64> {
    let constant = value.as_const()?;
    match (ctx.constants[constant].kind, ctx.constants.operands(constant)) {
        (ConstKind::Zero, _) => Some(0),
        (ConstKind::Splat(_) | ConstKind::Aggregate(_), [first, rest @ ..])
            if rest.iter().all(|lane| lane == first) =>
        {
            ctx.constants.as_int(*first)
        }
        _ => ctx.constants.as_int(constant),
    }
}

/// Whether a type is made of one floating-point type alone, as fast-math flags and `nofpclass` need.
pub fn holds_floats(ctx: &Context, whole: TypeId) -> bool {
    let (types, mut ty) = (&ctx.types, whole);
    while let Type::Array { element, .. } = types[ty] {
        ty = element;
    }
    if let (Type::Struct { .. }, [first, rest @ ..]) = (types[whole], types.contained(whole))
        && rest.iter().all(|field| field == first)
    {
        ty = *first;
    }
    types.is_float(types.scalar(ty))
}

/// Whether `op` converts `from` to `to`.
pub fn converts(ctx: &Context, op: Opcode, from: TypeId, to: TypeId) -> bool {
    use Opcode::*;
    let types = &ctx.types;
    let (from_lanes, to_lanes) = (types.lanes(from), types.lanes(to));
    let (source, target) = (types[types.scalar(from)], types[types.scalar(to)]);
    if op == BitCast {
        let lanes = |lanes: Option<(u32, bool)>| lanes.unwrap_or((1, false));
        let size = |ty| {
            let (len, scalable) = lanes(types.lanes(ty));
            let scalar = types.scalar(ty);
            let bits =
                if ty == TypeId::AMX { 8192 } else { types.scalar_bits(scalar).or(types.get_byte_type_bits(scalar))? };
            Some((u64::from(bits) * u64::from(len), scalable))
        };
        return match (source, target) {
            (Type::Ptr(a), Type::Ptr(b)) => a == b && lanes(from_lanes) == lanes(to_lanes),
            // The widths are not compared, since that of a pointer depends on the data layout.
            (Type::Ptr(_), Type::Byte(_)) | (Type::Byte(_), Type::Ptr(_)) => true,
            (Type::Ptr(_), _) | (_, Type::Ptr(_)) => false,
            _ => {
                size(from) == size(to) && [from, to].iter().all(|&t| types.is_first_class(t) && !types.is_aggregate(t))
            }
        };
    }
    from_lanes == to_lanes
        && match (op, source, target) {
            (Trunc, Type::Int(a), Type::Int(b)) => a > b,
            (ZExt | SExt, Type::Int(a), Type::Int(b)) => a < b,
            (FpTrunc, Type::Float(a), Type::Float(b)) => a.bits() > b.bits(),
            (FpExt, Type::Float(a), Type::Float(b)) => a.bits() < b.bits(),
            (AddrSpaceCast, Type::Ptr(a), Type::Ptr(b)) => a != b,
            (FpToUi | FpToSi, Type::Float(_), Type::Int(_))
            | (UiToFp | SiToFp, Type::Int(_), Type::Float(_))
            | (PtrToInt | PtrToAddr, Type::Ptr(_), Type::Int(_))
            | (IntToPtr, Type::Int(_), Type::Ptr(_)) => true,
            _ => false,
        }
}

/// The casts that turn a value of `from` into the same value of `to`; failing those, `bitcast` if it fits.
pub fn conversions(ctx: &Context, from: TypeId, to: TypeId) -> Vec<Opcode> {
    use Opcode::*;
    let casts = [Trunc, ZExt, SExt, FpTrunc, FpExt, FpToSi, FpToUi, SiToFp, UiToFp, PtrToInt, IntToPtr, AddrSpaceCast];
    let mut fitting: Vec<_> = casts.into_iter().filter(|&op| converts(ctx, op, from, to)).collect();
    fitting.extend((fitting.is_empty() && converts(ctx, BitCast, from, to)).then_some(BitCast));
    fitting
}

/// Each integer operation beside its floating-point counterpart.
const COUNTERPARTS: [(Opcode, Opcode); 7] = {
    use Opcode::*;
    [(Add, FAdd), (Sub, FSub), (Mul, FMul), (SDiv, FDiv), (UDiv, FDiv), (SRem, FRem), (URem, FRem)]
};

impl Operation<'_> {
    /// The type of an operand.
    #[inline]
    pub fn ty(&self, index: usize) -> TypeId {
        self.operands.get(index).map_or(TypeId::VOID, |&operand| self.body.type_of(self.ctx, operand))
    }

    /// A type, for a message.
    pub fn show(&self, ty: TypeId) -> String {
        Printer::type_text(self.ctx, ty)
    }

    /// Requires that the operand at `index` be what `wanted` says.
    #[inline]
    pub fn require(&self, index: usize, holds: bool, wanted: &str) -> RuleResult {
        if holds { Ok(()) } else { Err(self.wrong_operand(index, wanted)) }
    }

    #[cold]
    fn wrong_operand(&self, index: usize, wanted: &str) -> Box<RuleViolation> {
        let message = format!("`{}` needs {wanted} here, not `{}`", self.inst.op, self.show(self.ty(index)));
        violation(Code::InvalidOperand, Some(index), message, "")
    }

    /// Requires that the operand at `index` have this type.
    #[inline]
    pub fn require_type(&self, index: usize, ty: TypeId) -> RuleResult {
        if self.ty(index) == ty { Ok(()) } else { Err(self.wrong_operand(index, &format!("`{}`", self.show(ty)))) }
    }

    /// Requires that memory can hold this type.
    #[inline]
    pub fn require_sized(&self, ty: TypeId) -> RuleResult {
        if !self.ctx.get_traits(ty).is_unsized {
            return Ok(());
        }
        let message = format!("`{}` needs a sized type, but `{}` is unsized", self.inst.op, self.show(ty));
        Err(violation(Code::UnsizedType, None, message, ""))
    }

    fn gives(&self, holds: bool) -> RuleResult {
        let message = || format!("this `{}` cannot give `{}`", self.inst.op, self.show(self.inst.ty));
        if holds { Ok(()) } else { Err(violation(Code::TypeMismatch, None, message(), "")) }
    }

    /// Judges the operation. Any opcode that is not pure passes.
    #[inline]
    pub fn check(&self) -> RuleResult {
        use Opcode::*;
        let (types, op, result, first) = (&self.ctx.types, self.inst.op, self.inst.ty, self.ty(0));
        if self.inst.flags.intersects(Flags::FAST) && op != FCmp && !op.is_float_binary() {
            self.fast_math()?;
        }
        match op {
            GetElementPtr => self.address(),
            _ if op.is_int_binary() || op.is_float_binary() || op == FNeg => self.arithmetic(),
            _ if op.is_cast() => self.cast(),
            ICmp | FCmp => self.comparison(),
            Select => {
                let fits = types.lanes(first).is_none() || types.lanes(first) == types.lanes(self.ty(1));
                self.require(0, types.scalar(first) == TypeId::I1 && fits, "an `i1`, or one for each lane,")?;
                self.require(1, self.ty(1) != TypeId::TOKEN, "a non-token value")?;
                self.require_type(2, self.ty(1))?;
                self.gives(result == self.ty(1))
            }
            ExtractElement | InsertElement => {
                let index = self.operands.len().saturating_sub(1);
                self.require(0, types.lanes(first).is_some(), "a vector")?;
                if op == InsertElement {
                    self.require_type(1, types.scalar(first))?;
                }
                self.require(index, types.is_int(self.ty(index)), "an integer")?;
                self.gives(result == if op == InsertElement { first } else { types.scalar(first) })
            }
            ShuffleVector => self.shuffle(),
            ExtractValue | InsertValue => self.member(),
            Freeze => self.gives(result == first),
            _ => Ok(()),
        }
    }

    fn fast_math(&self) -> RuleResult {
        if holds_floats(self.ctx, self.inst.ty) {
            return Ok(());
        }
        let message =
            format!("fast-math flags are for floating-point results, and this is `{}`", self.show(self.inst.ty));
        Err(violation(Code::InvalidFlag, None, message, "Remove the flags."))
    }

    #[inline]
    fn arithmetic(&self) -> RuleResult {
        let (types, op, ty) = (&self.ctx.types, self.inst.op, self.ty(0));
        let (scalar, wants_int) = (types.scalar(ty), op.is_int_binary());
        if if wants_int { types.is_int(scalar) } else { types.is_float(scalar) } {
            if op != Opcode::FNeg {
                self.require_type(1, ty)?;
            }
            return self.gives(self.inst.ty == ty);
        }
        let kind = if wants_int { "integers" } else { "floating-point numbers" };
        let mut violation =
            violation(Code::InvalidOperand, None, format!("`{op}` works on {kind}, not on `{}`", self.show(ty)), "");
        if types.is_ptr(scalar) {
            violation.help = "Step through memory with `getelementptr`, or make an integer with `ptrtoint`.".into();
        } else if types.get_byte_type_bits(scalar).is_some() {
            violation.help = "A byte type only carries memory. Convert it with `bitcast` first.".into();
        } else if types.scalar_bits(scalar).is_some() {
            let pairs = COUNTERPARTS.iter().map(|&(int, float)| if wants_int { (int, float) } else { (float, int) });
            violation.better = pairs.filter(|pair| pair.0 == op).map(|pair| pair.1).collect();
            violation.help = "Integers and floating-point numbers have instructions of their own.".into();
        }
        Err(violation)
    }

    #[inline]
    fn comparison(&self) -> RuleResult {
        let (types, ty) = (&self.ctx.types, self.ty(0));
        let scalar = types.scalar(ty);
        let (holds, kind, other) = match self.inst.op {
            Opcode::ICmp => (
                types.is_int(scalar) || types.is_ptr(scalar),
                "integers or pointers",
                "Compare floating-point numbers with `fcmp`, as in `fcmp olt`, and aggregates field by field.",
            ),
            _ => (types.is_float(scalar), "floating-point numbers", "Compare integers with `icmp`, as in `icmp slt`."),
        };
        if !holds {
            let message = format!("`{}` compares {kind}, not `{}`", self.inst.op, self.show(ty));
            return Err(violation(Code::InvalidOperand, None, message, other));
        }
        self.require_type(1, ty)?;
        self.gives(types.scalar(self.inst.ty) == TypeId::I1 && types.lanes(self.inst.ty) == types.lanes(ty))
    }

    fn cast(&self) -> RuleResult {
        let (types, op, from, to) = (&self.ctx.types, self.inst.op, self.ty(0), self.inst.ty);
        if !converts(self.ctx, op, from, to) {
            let message = format!("`{op}` cannot cast `{}` to `{}`", self.show(from), self.show(to));
            let better = conversions(self.ctx, from, to);
            let help = match &better[..] {
                _ if from == to => "The types are the same, so no cast is needed: use the value itself.".into(),
                [] if types.lanes(from) != types.lanes(to) => "A cast keeps the number of lanes.".into(),
                [] => "No single cast does that.".into(),
                ops => format!("Use {}.", crate::list(ops.iter().map(|op| op.name()), "or")),
            };
            let better = if from == to { Vec::new() } else { better };
            return Err(Box::new(RuleViolation {
                code: Code::InvalidCast,
                message,
                help,
                operand: None,
                better,
                missing_syntax: None,
            }));
        }
        if op == Opcode::PtrToAddr {
            let bits = self.layout.index_bits(types.address_space(types.scalar(from)).unwrap_or(0));
            if types.int_bits(types.scalar(to)) != Some(bits) {
                let message = format!("`ptrtoaddr` gives an integer as wide as an address, which is `i{bits}`");
                return Err(violation(Code::InvalidCast, None, message, "Use that type, or `ptrtoint`."));
            }
        }
        Ok(())
    }

    fn address(&self) -> RuleResult {
        let (types, base) = (&self.ctx.types, self.ty(0));
        let Detail::Gep(mut inside) = self.inst.detail else { return self.gives(false) };
        self.require(0, types.is_ptr(types.scalar(base)), "a pointer")?;
        if self.operands.len() > 1 {
            self.require_sized(inside)?;
        }
        if types.fields(inside).is_some() && types.traits(inside).is_scalable {
            let message = "`getelementptr` cannot step through a struct of scalable vectors".into();
            return Err(violation(Code::UnsizedType, None, message, "Its fields have no fixed offsets."));
        }
        let mut lanes = types.lanes(base);
        for index in 1..self.operands.len() {
            let ty = self.ty(index);
            self.require(index, types.is_int(types.scalar(ty)), "an integer index")?;
            if let Some(own) = types.lanes(ty) {
                self.require(index, *lanes.get_or_insert(own) == own, "as many lanes as its other vectors have")?;
            }
            if index > 1 {
                inside = self.step(inside, index)?;
            }
        }
        self.gives(types.scalar(self.inst.ty) == types.scalar(base) && types.lanes(self.inst.ty) == lanes)
    }

    /// What the index at `index` picks inside `outer`.
    fn step(&self, outer: TypeId, index: usize) -> Result<TypeId, Box<RuleViolation>> {
        let (types, ty) = (&self.ctx.types, self.ty(index));
        let fail = |message: String, help: &str| Err(violation(Code::InvalidIndex, Some(index), message, help));
        if let Type::Array { element, .. } | Type::Vector { element, .. } = types[outer] {
            return Ok(element);
        }
        let Some((fields, _)) = types.fields(outer) else {
            let help = "The first index steps over whole values, and each further one goes inside an array or a struct. \
                        To follow a pointer, `load` it first.";
            return fail(format!("cannot index into `{}`, which is not an aggregate", self.show(outer)), help);
        };
        let is_i32 = types.scalar(ty) == TypeId::I32 && types.lanes(ty).is_none_or(|lanes| !lanes.1);
        match uniform_int(self.ctx, self.operands[index]) {
            None => fail(
                format!("a field index into `{}` must be a constant", self.show(outer)),
                "Fields differ in type, so the index must be known. To index at run time, use an array.",
            ),
            Some(_) if !is_i32 => fail(
                format!("a struct's field index must be an `i32`, not `{}`", self.show(ty)),
                "An array's index may have any width, but a field's is always an `i32` constant.",
            ),
            Some(field) => fields.get(field as u32 as usize).copied().map_or_else(
                || {
                    let message =
                        format!("`{}` has {}, so no field {field}", self.show(outer), count(fields.len(), "field"));
                    fail(message, "Fields count from 0.")
                },
                Ok,
            ),
        }
    }

    fn shuffle(&self) -> RuleResult {
        let (types, constants) = (&self.ctx.types, &self.ctx.constants);
        let Some((len, scalable)) = types.lanes(self.ty(0)) else { return self.require(0, false, "a vector") };
        self.require_type(1, self.ty(0))?;
        let lanes = types.lanes(self.ty(2));
        let is_mask = types.scalar(self.ty(2)) == TypeId::I32 && lanes.is_some_and(|lanes| lanes.1 == scalable);
        self.require(2, is_mask, "a vector of `i32`")?;
        let picks = |lane| match constants[lane].kind {
            ConstKind::Int(index) => {
                if scalable {
                    index == 0
                } else {
                    u64::from(index as u32) < 2 * u64::from(len)
                }
            }
            kind => matches!(kind, ConstKind::Undef | ConstKind::Poison),
        };
        let valid = self.operands[2].as_const().is_some_and(|mask| match constants[mask].kind {
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => constants.operands(mask).iter().all(|&lane| picks(lane)),
            kind => matches!(kind, ConstKind::Undef | ConstKind::Poison | ConstKind::Zero),
        });
        if !valid {
            let limit = if scalable { 1 } else { 2 * u64::from(len) };
            let message = format!("each lane of this mask must be a constant below {limit}, or `poison`");
            return Err(violation(
                Code::InvalidIndex,
                Some(2),
                message,
                "The mask indexes the two vectors, concatenated.",
            ));
        }
        self.gives(types.lanes(self.inst.ty) == lanes && types.scalar(self.inst.ty) == types.scalar(self.ty(0)))
    }

    fn member(&self) -> RuleResult {
        let (types, whole) = (&self.ctx.types, self.ty(0));
        let Detail::Indices(path) = self.inst.detail else { return self.gives(false) };
        if !types.is_aggregate(whole) {
            let mut violation = self.wrong_operand(0, "a struct or an array");
            violation.help = "A vector takes `extractelement` or `insertelement`; memory takes `getelementptr`.".into();
            return Err(violation);
        }
        let Some(member) = member_at(self.ctx, whole, &self.ctx.ints[path]) else {
            let path: Vec<_> = self.ctx.ints[path].iter().map(u32::to_string).collect();
            let message = format!("`{}` has no member at {}", self.show(whole), path.join(", "));
            return Err(violation(
                Code::InvalidIndex,
                None,
                message,
                "Members count from 0; each index goes one level in.",
            ));
        };
        if self.inst.op == Opcode::InsertValue {
            self.require_type(1, member)?;
        }
        self.gives(self.inst.ty == if self.inst.op == Opcode::InsertValue { whole } else { member })
    }
}
