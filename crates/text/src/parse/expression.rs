//! Constant expressions (LangRef, "Constant Expressions"), and the other constants that start with a keyword.

use num_bigint::BigInt;
use phiddle_ir::{
    ConstId, ConstKind, Detail, Flags, FloatKind, GlobalId, Inst, List, Opcode, Span, Type, TypeId, Value,
};

use super::{NameUse, ParseResult, Parser, Target};
use crate::typing::Operation;
use crate::{Code, Edit, Tok, insert_line_before};

impl Parser<'_> {
    pub(super) fn expression(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        use Opcode::*;
        let (start, written_type) = (self.start(), self.last_type);
        let constant = match (self.word(), Opcode::from_name(self.word())) {
            (_, Some(_)) if self.token.starts_line && !self.opens_operands() => return self.not_a_value(ty),
            (
                _,
                Some(
                    op @ (GetElementPtr | Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast
                    | AddrSpaceCast | ExtractElement | InsertElement | ShuffleVector),
                ),
            ) if self.opens_operands() => self.operation(op)?,
            (_, Some(op)) if self.opens_operands() => return self.removed_expression(op, ty),
            (b"splat", _) => {
                self.bump();
                let element = self.parenthesised(Self::typed_constant)?;
                let own = self.ctx.constants[element].ty;
                if self.ctx.types.lanes(ty).is_none() || self.ctx.types.scalar(ty) != own {
                    return Ok(self.unsuited(
                        ty,
                        self.since(start),
                        &format!("a vector of `{}`", self.show(own)),
                        None,
                    ));
                }
                self.ctx.constants.intern(ty, ConstKind::Splat(element))
            }
            (b"blockaddress", _) => {
                self.bump();
                let kind = self.parenthesised(|p| {
                    let function = p.function_name(ty)?;
                    p.expect(Tok::Comma)?;
                    if !matches!(p.token.kind, Tok::Local | Tok::LocalId) {
                        return Err(p.expected("a block, such as `%entry`"));
                    }
                    let block = p.name(p.token);
                    p.findings.mentions.push(NameUse { target: Target::Block(function, block), span: p.token.span });
                    p.bump();
                    Ok(ConstKind::BlockAddress { function, block })
                })?;
                self.pointer_constant(ty, kind)
            }
            (word @ (b"dso_local_equivalent" | b"no_cfi"), _) => {
                self.bump();
                let make = if word == b"no_cfi" { ConstKind::NoCfi } else { ConstKind::DsoLocalEquivalent };
                let span = self.token.span;
                let function = self.function_name(ty)?;
                if word != b"no_cfi" {
                    self.findings.mentions.push(NameUse { target: Target::Function(function), span });
                }
                self.pointer_constant(ty, make(function))
            }
            (b"ptrauth", _) => self.signed_pointer()?,
            _ => return self.not_a_value(ty),
        };
        self.last_type = written_type;
        match self.ctx.constants[constant].ty {
            own if own == ty => Ok(constant),
            _ if self.broken => Ok(self.poison(ty)),
            own => Ok(self.unsuited(ty, self.since(start), &format!("of type `{}`", self.show(own)), None)),
        }
    }

    /// Whether a parenthesis follows the current word and its flags.
    fn opens_operands(&self) -> bool {
        let next = self.ahead().take(10).find(|token| token.kind != Tok::Word || self.starts_type(*token));
        next.is_some_and(|token| token.kind == Tok::LParen)
    }

    fn pointer_constant(&mut self, ty: TypeId, kind: ConstKind) -> ConstId {
        self.ctx.constants.intern(if self.ctx.types.is_ptr(ty) { ty } else { TypeId::PTR }, kind)
    }

    fn function_name(&mut self, ty: TypeId) -> ParseResult<GlobalId> {
        if !matches!(self.token.kind, Tok::Global | Tok::GlobalId) {
            return Err(self.expected("a function, such as `@f`"));
        }
        let (id, space) = (self.global_named(self.token).0, self.ctx.types.address_space(ty).unwrap_or(0));
        self.findings.mentions.push(NameUse { target: Target::Global(id, space), span: self.token.span });
        self.bump();
        Ok(id)
    }

    fn signed_pointer(&mut self) -> ParseResult<ConstId> {
        let (start, mut parts) = (self.start(), Vec::new());
        self.bump();
        self.expect(Tok::LParen)?;
        self.list(Tok::RParen, |p| p.typed_constant().map(|part| parts.push(part)))?;
        let suits = |(index, &part): (usize, &ConstId)| {
            let (constant, is_int) = (self.ctx.constants[part], self.ctx.constants.as_int(part).is_some());
            match index {
                1 => is_int && constant.ty == TypeId::I32,
                2 => is_int && constant.ty == TypeId::I64,
                4 => matches!(constant.kind, ConstKind::Global(_) | ConstKind::Null),
                _ => self.ctx.types.is_ptr(constant.ty),
            }
        };
        if !(2..=5).contains(&parts.len()) || !parts.iter().enumerate().all(suits) {
            let message = "`ptrauth` takes a pointer, an `i32` key, and then perhaps an `i64`, a pointer and a global";
            return Err(self.stop(Code::InvalidConstant, self.since(start), message));
        }
        let operands = self.ctx.constants.lists.intern(&parts);
        Ok(self.ctx.constants.intern(self.ctx.constants[parts[0]].ty, ConstKind::PtrAuth(operands)))
    }

    /// The bounds in `inrange(a, b)`, if that comes next.
    fn in_range(&mut self) -> ParseResult<Option<[ConstId; 2]>> {
        if !self.eat_word("inrange") {
            return Ok(None);
        }
        let start = self.start();
        let (low, high) = self.parenthesised(Self::signed_pair)?;
        if low >= high {
            return Err(self.stop(Code::InvalidConstant, self.since(start), "a range must end after it starts"));
        }
        Ok(Some([low, high].map(|bound| self.ctx.constants.int(TypeId::I64, 64, bound))))
    }

    /// Two integers with a comma between them.
    pub(super) fn signed_pair(&mut self) -> ParseResult<(i64, i64)> {
        let signed = |p: &mut Self| {
            let value = i64::try_from(p.integer()?).map_err(|_| p.expected("an integer of 64 bits"))?;
            p.bump();
            Ok(value)
        };
        let low = signed(self)?;
        self.expect(Tok::Comma)?;
        Ok((low, signed(self)?))
    }

    pub(super) fn operation(&mut self, op: Opcode) -> ParseResult<ConstId> {
        let (start, is_gep) = (self.start(), op == Opcode::GetElementPtr);
        self.bump();
        let mut inst = Inst::new(op, TypeId::UNKNOWN);
        inst.flags = if op.is_cast() { Flags::NONE } else { self.flags(op) };
        let range = if is_gep { self.in_range()? } else { None };
        self.expect(Tok::LParen)?;
        let (mut operands, mut source) = (Vec::new(), TypeId::UNKNOWN);
        if is_gep {
            let (pointee, pointer) = self.pointee_and_pointer()?;
            operands.push(self.constant(pointer)?);
            (source, inst.detail) = (pointee, Detail::Gep(pointee));
        } else {
            operands.push(self.typed_constant()?);
        }
        if op.is_cast() {
            self.expect_word("to")?;
            inst.ty = self.ty()?;
        }
        while !op.is_cast() && self.eat(Tok::Comma) {
            if is_gep && self.word() == b"inrange" {
                let word = self.token.span;
                self.bump();
                self.old_syntax(
                    word,
                    "`inrange` on an index was replaced in LLVM 19",
                    Edit::new(word.to(Span::at(self.start())), ""),
                );
            }
            operands.push(self.typed_constant()?);
        }
        self.expect(Tok::RParen)?;
        let span = self.since(start);
        let wanted = match op {
            Opcode::InsertElement | Opcode::ShuffleVector => 3,
            _ if is_gep || op.is_cast() => operands.len(),
            _ => 2,
        };
        if operands.len() != wanted {
            return Err(self.stop(Code::Syntax, span, &format!("`{op}` takes {wanted} operands")));
        }
        let types: Vec<TypeId> = operands.iter().map(|&operand| self.ctx.constants[operand].ty).collect();
        if !op.is_cast() {
            inst.ty = self.result_of(op, &types);
        }
        self.broken |= types.contains(&TypeId::UNKNOWN) || inst.ty == TypeId::UNKNOWN;
        let values: Vec<Value> = operands.iter().map(|&operand| operand.into()).collect();
        let layout = &self.info.data_layout;
        let operation = Operation { ctx: self.ctx, layout, body: &self.body, inst: &inst, operands: &values };
        if !self.broken
            && let Err(violation) = operation.check()
        {
            let diagnostic = self.error(violation.code, span, violation.message).help(violation.help);
            for better in violation
                .better
                .iter()
                .filter(|op| matches!(op, Opcode::PtrToInt | Opcode::IntToPtr | Opcode::AddrSpaceCast))
            {
                diagnostic.replace(Span::new(start, start + op.name().len() as u32), better.name());
            }
        }
        if !self.broken && self.ctx.types.traits(source).is_scalable {
            self.error(Code::UnsizedType, span, "a constant `getelementptr` cannot step over a scalable vector");
        }
        if self.broken {
            return Ok(self.poison(inst.ty));
        }
        if let Some(folded) = self.folded(op, inst.ty, &operands) {
            return Ok(folded);
        }
        if op == Opcode::BitCast && types[0] == inst.ty {
            return Ok(operands[0]);
        }
        operands.extend(range.into_iter().flatten());
        let flags = inst.flags | if range.is_some() { Flags::IN_RANGE } else { Flags::NONE };
        let operands: List<ConstId> = self.ctx.constants.lists.intern(&operands);
        let kind =
            if is_gep { ConstKind::Gep { source, flags, operands } } else { ConstKind::Expr { op, flags, operands } };
        Ok(self.ctx.constants.intern(inst.ty, kind))
    }

    /// LLVM works an expression of literals out as it reads, so it may stand where only a literal can.
    fn folded(&mut self, op: Opcode, ty: TypeId, operands: &[ConstId]) -> Option<ConstId> {
        let number = |index: usize| self.ctx.constants.as_big_int(operands[index]);
        let constants = &self.ctx.constants;
        let value = match op {
            // A null pointer need not be null in another address space.
            _ if op.is_cast() && op != Opcode::AddrSpaceCast && constants.is_zero(operands[0]) => {
                return self.null_of(ty);
            }
            Opcode::ExtractElement => {
                let lane = usize::try_from(constants.as_int(operands[1])?).ok()?;
                let is_listed = matches!(constants[operands[0]].kind, ConstKind::Aggregate(_));
                return constants.operands(operands[0]).get(lane).copied().filter(|_| is_listed);
            }
            Opcode::BitCast | Opcode::Add | Opcode::Sub | Opcode::Xor if !phiddle_ir::require_full_build() => {
                return None;
            }
            // The order of the halves of a `ppc_fp128` depends on the target.
            Opcode::BitCast if [ty, constants[operands[0]].ty].contains(&FloatKind::DoubleDouble.ty()) => return None,
            Opcode::BitCast => match (constants[operands[0]].kind, self.ctx.types[ty]) {
                (ConstKind::Float([low, high]), _) => (u128::from(high) << 64 | u128::from(low)).into(),
                (_, Type::Float(kind)) => {
                    let bits = u128::try_from(number(0)? & BigInt::from(u128::MAX >> (128 - kind.bits()))).ok()?;
                    return Some(self.ctx.constants.intern(ty, ConstKind::Float([bits as u64, (bits >> 64) as u64])));
                }
                _ => return None,
            },
            Opcode::Add => number(0)? + number(1)?,
            Opcode::Sub => number(0)? - number(1)?,
            Opcode::Xor => number(0)? ^ number(1)?,
            Opcode::Trunc => number(0)?,
            _ => return None,
        };
        Some(self.ctx.constants.big_int(ty, self.ctx.types.int_bits(ty)?, value))
    }

    /// The constant whose bits are all zero, of a type that a cast can give.
    fn null_of(&mut self, ty: TypeId) -> Option<ConstId> {
        let kind = match self.ctx.types[ty] {
            Type::Int(_) | Type::Byte(_) => ConstKind::Int(0),
            Type::Float(_) => ConstKind::Float([0, 0]),
            Type::Ptr(_) => ConstKind::Null,
            Type::Vector { .. } => ConstKind::Zero,
            _ => return None,
        };
        Some(self.ctx.constants.intern(ty, kind))
    }

    /// What an operation gives for operands of these types, as far as they allow telling.
    pub(super) fn result_of(&mut self, op: Opcode, operands: &[TypeId]) -> TypeId {
        let types = &mut self.ctx.types;
        match op {
            Opcode::GetElementPtr => match operands.iter().find(|&&ty| types.lanes(ty).is_some()) {
                Some(&shape) if types.is_ptr(operands[0]) => types.with_lanes_of(shape, operands[0]),
                _ => operands[0],
            },
            Opcode::ExtractElement => types.scalar(operands[0]),
            Opcode::ShuffleVector => match types[operands[0]] {
                Type::Vector { element, .. } => types.with_lanes_of(operands[2], element),
                _ => operands[0],
            },
            _ => operands[0],
        }
    }

    #[cold]
    fn removed_expression(&mut self, op: Opcode, ty: TypeId) -> ParseResult<ConstId> {
        let start = self.start();
        while !self.at(Tok::LParen) {
            self.bump();
        }
        let open = self.token.span;
        let commas = self.skip_parentheses()?;
        let (span, close) = (self.since(start), self.last_end - 1);
        // In an instruction, the second operand of a binary operation or a comparison has no type of its own.
        let mut operands = self.written(Span::new(open.end, close)).into_owned();
        if let [comma] = commas[..]
            && (op.is_int_binary() || op.is_float_binary() || matches!(op, Opcode::ICmp | Opcode::FCmp))
        {
            let (first, second) = (self.written(Span::new(open.end, comma)), self.written(Span::new(comma + 1, close)));
            let shared = first.split_inclusive(' ').zip(second.trim_start().split_inclusive(' '));
            let ty: usize = shared
                .take_while(|(a, b)| a == b && a.ends_with(' '))
                .take(1 + 2 * usize::from(first.starts_with('<')))
                .map(|(a, _)| a.len())
                .sum();
            operands = format!("{first}, {}", &second.trim_start()[ty..]);
        }
        let place = self.locals.helper_place;
        let line = format!("{} {operands}", self.written(Span::new(start, open.start)).trim_end());
        let name = format!("%{op}.{}", start - self.body.span.start.min(start));
        let text = self.text;
        let diagnostic =
            self.error(Code::RemovedExpression, span, format!("LLVM no longer has `{op}` as a constant expression"));
        if let Some(place) = place {
            let edits = vec![insert_line_before(text, place, &format!("{name} = {line}")), Edit::new(span, name)];
            diagnostic.fix("Make it an instruction", edits);
        }
        Ok(self.poison(ty))
    }

    /// Skips from an opening parenthesis past its partner, and gives the commas directly between them.
    pub(super) fn skip_parentheses(&mut self) -> ParseResult<Vec<u32>> {
        let (mut depth, mut commas) = (0, Vec::new());
        loop {
            match self.token.kind {
                Tok::LParen | Tok::LBracket | Tok::LBrace | Tok::Less => depth += 1,
                Tok::RParen | Tok::RBracket | Tok::RBrace | Tok::Greater => depth -= 1,
                Tok::Comma if depth == 1 => commas.push(self.start()),
                Tok::Eof | Tok::Equal => return Err(self.expected("`)`")),
                _ => {}
            }
            self.bump();
            if depth <= 0 {
                return Ok(commas);
            }
        }
    }
}
