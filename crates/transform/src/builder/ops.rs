//! The instructions and constants that lowerings are made of.

use crate::fold::create_int_constant;
use crate::module_editor::get_intptr_type;
use num_bigint::BigInt;
use phiddle_ir::{
    Access, Align, CallSite, ConstKind, Detail, Flags, FloatKind, FloatPredicate, Inst, IntPredicate, Opcode, Type,
    TypeId, Value,
};

use super::Builder;

impl Builder<'_> {
    /// The width of an integer or a floating-point number; 0 for anything else.
    pub fn bits(&self, value: Value) -> u32 {
        self.ctx.types.scalar_bits(self.type_of(value)).unwrap_or(0)
    }

    /// The integer type with `bits` bits.
    pub fn int_type(&mut self, bits: u32) -> TypeId {
        self.ctx.types.int(bits)
    }

    /// The constant of this type and kind.
    pub fn constant(&mut self, ty: TypeId, kind: ConstKind) -> Value {
        self.ctx.constants.intern(ty, kind).into()
    }

    /// The `undef` of `ty`.
    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constant(ty, ConstKind::Undef)
    }

    /// The zero of `ty`.
    pub fn zero(&mut self, ty: TypeId) -> Value {
        create_int_constant(self.ctx, ty, 0).map_or_else(|| self.constant(ty, ConstKind::Zero), Value::from)
    }

    /// The low bits of a number, as an integer constant.
    pub fn int(&mut self, ty: TypeId, value: impl Into<BigInt>) -> Value {
        let element = self.ctx.types.scalar(ty);
        let bits = self.ctx.types.int_bits(element).unwrap_or(1);
        let lane = self.ctx.constants.big_int(element, bits, value.into());
        if element == ty { lane.into() } else { self.constant(ty, ConstKind::Splat(lane)) }
    }

    /// The same, with the type of another value.
    pub fn like(&mut self, other: Value, value: impl Into<BigInt>) -> Value {
        self.int(self.type_of(other), value)
    }

    /// `a op b`.
    pub fn binary(&mut self, op: Opcode, a: Value, b: Value) -> Value {
        self.emit(Inst::new(op, self.type_of(a)), &[a, b])
    }

    /// `a op number`; or just `a`, if the number is a 0 that changes nothing.
    pub fn with(&mut self, op: Opcode, a: Value, number: impl Into<BigInt>) -> Value {
        let b = self.like(a, number);
        if self.ctx.as_int(b) == Some(0) && !matches!(op, Opcode::And | Opcode::Mul) {
            a
        } else {
            self.binary(op, a, b)
        }
    }

    /// An `icmp`.
    pub fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let operand_type = self.type_of(a);
        let ty = self.ctx.types.with_lanes_of(operand_type, TypeId::I1);
        self.emit(Inst { detail: Detail::ICmp(predicate), ..Inst::new(Opcode::ICmp, ty) }, &[a, b])
    }

    /// An `icmp` of `a` and the constant `number`.
    pub fn compare_with(&mut self, predicate: IntPredicate, a: Value, number: impl Into<BigInt>) -> Value {
        let b = self.like(a, number);
        self.compare(predicate, a, b)
    }

    /// An `fcmp` of two scalars.
    pub fn compare_floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.emit(Inst { detail: Detail::FCmp(predicate), ..Inst::new(Opcode::FCmp, TypeId::I1) }, &[a, b])
    }

    /// A `select`, unless `yes` and `no` are the same.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        if yes == no { yes } else { self.emit(Inst::new(Opcode::Select, self.type_of(yes)), &[condition, yes, no]) }
    }

    /// A cast, unless the value has that type.
    pub fn cast(&mut self, op: Opcode, value: Value, ty: TypeId) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Inst::new(op, ty), &[value]) }
    }

    /// An integer, extended or truncated.
    pub fn resize(&mut self, value: Value, ty: TypeId, is_signed: bool) -> Value {
        let from = self.bits(value);
        match value.as_const().and_then(|constant| self.ctx.constants.as_big_int(constant)) {
            Some(number) => self.int(ty, if is_signed { number } else { number & ((BigInt::from(1) << from) - 1) }),
            None if self.ctx.types.int_bits(ty) < Some(from) => self.cast(Opcode::Trunc, value, ty),
            None => self.cast(if is_signed { Opcode::SExt } else { Opcode::ZExt }, value, ty),
        }
    }

    /// The bits of a number or a pointer, as an integer.
    pub fn as_bits(&mut self, value: Value) -> Value {
        let (op, bits) = match self.ctx.types.address_space(self.type_of(value)) {
            Some(space) => (Opcode::PtrToInt, self.module.info.data_layout.pointer_bits(space)),
            None => (Opcode::BitCast, self.bits(value)),
        };
        let ty = self.int_type(bits);
        self.cast(op, value, ty)
    }

    /// The number or the pointer with these bits.
    pub fn with_bits(&mut self, bits: Value, ty: TypeId) -> Value {
        self.cast(if self.ctx.types.is_ptr(ty) { Opcode::IntToPtr } else { Opcode::BitCast }, bits, ty)
    }

    /// A lane of a vector, or a member of an array or a struct.
    pub fn member(&mut self, whole: Value, index: u32) -> Value {
        let (outer, types) = (self.type_of(whole), &self.ctx.types);
        let ty = types.member(outer, index.into()).unwrap_or(types.scalar(outer));
        match whole.as_const().map(|constant| (constant, self.ctx.constants[constant].kind)) {
            Some((constant, ConstKind::Aggregate(_))) => self.ctx.constants.operands(constant)[index as usize].into(),
            Some((_, ConstKind::Splat(lane))) => lane.into(),
            Some((_, ConstKind::Zero)) => self.zero(ty),
            Some((_, ConstKind::Bytes(bytes))) => self.int(ty, self.ctx.symbols[bytes][index as usize]),
            Some((_, kind @ (ConstKind::Undef | ConstKind::Poison))) => self.constant(ty, kind),
            _ => self.at_index([Opcode::ExtractElement, Opcode::ExtractValue], ty, &[whole], index),
        }
    }

    /// A vector, an array or a struct with these members.
    pub fn assemble(&mut self, ty: TypeId, members: &[Value]) -> Value {
        let (start, ops) = (self.undef(ty), [Opcode::InsertElement, Opcode::InsertValue]);
        members.iter().zip(0..).fold(start, |whole, (&member, index)| self.at_index(ops, ty, &[whole, member], index))
    }

    /// The first of `ops` if the first operand is a vector, and else the second.
    fn at_index(&mut self, ops: [Opcode; 2], ty: TypeId, operands: &[Value], index: u32) -> Value {
        if self.ctx.types.lanes(self.type_of(operands[0])).is_some() {
            let index = self.int(TypeId::I32, index);
            return self.emit(Inst::new(ops[0], ty), &[operands, &[index]].concat());
        }
        let detail = Detail::Indices(self.ctx.ints.intern(&[index]));
        self.emit(Inst { detail, ..Inst::new(ops[1], ty) }, operands)
    }

    /// The size and the alignment of a type in bytes, padding included.
    pub fn layout_of(&self, ty: TypeId) -> (u64, u64) {
        self.module.info.data_layout.size(&self.ctx.types, ty).map_or((0, 1), |size| (size.stride(), size.align))
    }

    /// Room on the stack, made once at the start of the function.
    pub fn slot(&mut self, ty: TypeId, align: u64) -> Value {
        let (detail, space) =
            (Detail::Alloca { ty, align: Align::new(align) }, self.module.info.data_layout.alloca_space);
        let pointer = self.ctx.types.ptr(space);
        self.at_entry(|b| b.emit(Inst { detail, ..Inst::new(Opcode::Alloca, pointer) }, &[]))
    }

    /// The address so many bytes further on.
    pub fn offset(&mut self, pointer: Value, bytes: u64) -> Value {
        let word = get_intptr_type(self.ctx, &self.module);
        let (inst, count) = (Inst::new(Opcode::GetElementPtr, self.type_of(pointer)), self.int(word, bytes));
        if bytes == 0 {
            pointer
        } else {
            self.emit(Inst { detail: Detail::Gep(TypeId::I8), ..inst }, &[pointer, count])
        }
    }

    /// A `load` or a `store` at `offset` from a pointer with the alignment and the volatility of `memory`.
    fn access(&mut self, op: Opcode, ty: TypeId, stored: Option<Value>, memory: MemoryOperand, offset: u64) -> Value {
        let align = Align::new(1 << (memory.align | offset).trailing_zeros());
        let (detail, pointer) =
            (Detail::Access(Access { align, ..Access::default() }), self.offset(memory.pointer, offset));
        let operands: Vec<_> = stored.into_iter().chain([pointer]).collect();
        self.emit(Inst { detail, flags: memory.flags, ..Inst::new(op, ty) }, &operands)
    }

    /// A `load` at `offset` bytes from `memory`.
    pub fn load(&mut self, ty: TypeId, memory: MemoryOperand, offset: u64) -> Value {
        self.access(Opcode::Load, ty, None, memory, offset)
    }

    /// A `store` at `offset` bytes from `memory`.
    pub fn store(&mut self, value: Value, memory: MemoryOperand, offset: u64) -> Value {
        self.access(Opcode::Store, TypeId::VOID, Some(value), memory, offset)
    }

    /// What a `load` or a `store` that is not atomic accesses.
    pub fn get_memory_operand(&self, inst: phiddle_ir::InstId) -> Option<MemoryOperand> {
        let (own, operands) = (&self.editor[inst], self.editor.operands(inst));
        let access = own.access().filter(|access| access.ordering.is_none())?;
        let natural = self.layout_of(if own.op == Opcode::Load { own.ty } else { self.type_of(operands[0]) }).1;
        Some(MemoryOperand {
            pointer: *operands.last()?,
            align: access.align.map_or(natural, Align::bytes),
            flags: own.flags,
        })
    }

    /// A call that is made as `site` says, but for the number of arguments.
    pub fn call_as(&mut self, site: CallSite, callee: Value, args: &[Value]) -> Value {
        let result = self.ctx.types.signature(site.ty).map_or(TypeId::VOID, |signature| signature.result);
        let detail = Detail::Call(self.editor.body_mut().calls.push(CallSite { arg_count: args.len() as u32, ..site }));
        self.emit(Inst { detail, ..Inst::new(Opcode::Call, result) }, &[&[callee], args].concat())
    }

    /// The type of a function that takes these arguments.
    pub fn signature_for(&mut self, result: TypeId, args: &[Value]) -> TypeId {
        let params: Vec<_> = args.iter().map(|&arg| self.type_of(arg)).collect();
        self.ctx.types.function(result, &params, false)
    }

    /// A plain call of the function with this name, which is declared if necessary. Only a module pass can do that.
    pub fn call(&mut self, name: &str, result: TypeId, args: &[Value]) -> Value {
        let ty = self.signature_for(result, args);
        let (module, ctx) = self.module_editor();
        let callee = module.declare_function(ctx, name, ty);
        self.call_value(callee, result, args)
    }

    /// A plain call of `callee`, with its calling convention.
    pub fn call_value(&mut self, callee: Value, result: TypeId, args: &[Value]) -> Value {
        let function = self.ctx.as_global(callee).and_then(|global| self.module.global(global)?.function());
        let (convention, (attrs, bundles)) = (function.map(|it| it.convention).unwrap_or_default(), Default::default());
        let ty = self.signature_for(result, args);
        self.call_as(CallSite { ty, convention, attrs, arg_count: 0, bundles }, callee, args)
    }

    /// A call of `llvm.STEM`, overloaded for these types.
    pub fn intrinsic(&mut self, stem: &str, types: &[TypeId], result: TypeId, args: &[Value]) -> Value {
        self.call(&format!("llvm.{stem}{}", self.overloads(types)), result, args)
    }

    /// How the name of an overloaded function ends for these types: `.i32.p0`.
    pub fn overloads(&self, types: &[TypeId]) -> String {
        let suffix = |&ty: &TypeId| {
            let lanes = self.ctx.types.lanes(ty).map(|lanes| format!("v{}", lanes.0)).unwrap_or_default();
            match self.ctx.types[self.ctx.types.scalar(ty)] {
                Type::Ptr(space) => format!(".{lanes}p{space}"),
                Type::Float(FloatKind::BFloat) => format!(".{lanes}bf16"),
                Type::Float(kind) => format!(".{lanes}f{}", kind.bits()),
                _ => format!(".{lanes}i{}", self.ctx.types.int_bits(self.ctx.types.scalar(ty)).unwrap_or(0)),
            }
        };
        types.iter().map(suffix).collect()
    }

    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`, with a length as wide as a pointer.
    pub fn move_bytes(&mut self, stem: &str, [to, from, length]: [Value; 3], is_volatile: bool) -> Value {
        let word = get_intptr_type(self.ctx, &self.module);
        let args = [to, from, self.resize(length, word, false), self.int(TypeId::I1, u8::from(is_volatile))];
        let types: Vec<_> =
            [to, from].iter().map(|&it| self.type_of(it)).filter(|&it| it != TypeId::I8).chain([word]).collect();
        self.intrinsic(stem, &types, TypeId::VOID, &args)
    }
}

/// An address, and how it is accessed.
#[derive(Clone, Copy)]
pub struct MemoryOperand {
    /// The address.
    pub pointer: Value,
    /// Its alignment in bytes.
    pub align: u64,
    /// The flags of the access, such as `volatile`.
    pub flags: Flags,
}

impl MemoryOperand {
    /// An operand that is not volatile.
    pub fn new(pointer: Value, align: u64) -> Self {
        Self { pointer, align, flags: Flags::NONE }
    }
}
