//! The instructions that make, step through and access memory.

use phiddle_ir::{Access, Detail, Feature, Flags, Inst, Opcode, Ordering, RmwOp, Span, TypeId};

use super::{ParseResult, Parser, Reported};
use crate::{Code, Edit, Tok};

impl Parser<'_> {
    fn eat_flag(&mut self, word: &str, flag: Flags, inst: &mut Inst) {
        if self.eat_word(word) {
            inst.flags |= flag;
        }
    }

    pub(super) fn alloca(&mut self, inst: &mut Inst) -> ParseResult<()> {
        self.eat_flag("inalloca", Flags::INALLOCA, inst);
        self.eat_flag("swifterror", Flags::SWIFTERROR, inst);
        let ty = self.ty()?;
        let written = self.last_type;
        let (mut align, mut space, mut more) = (None, 0, self.more());
        if more && !matches!(self.word(), b"align" | b"addrspace") {
            self.typed_operand()?;
            more = self.more();
        }
        if more && self.eat_word("align") {
            align = self.alignment()?;
            more = self.more();
        }
        if more {
            space = self.address_space()?.ok_or_else(|| self.expected_one_of("`align` or `addrspace`", ["align"]))?;
        }
        // LLVM needs the size at once only to choose an alignment.
        if align.is_none() {
            self.last_type = written;
            self.require_complete(ty);
        }
        (inst.detail, inst.ty) = (Detail::Alloca { ty, align }, self.ctx.types.ptr(space));
        Ok(())
    }

    /// Reads `T, P`, the type in memory and the type of the pointer to it.
    #[inline]
    pub(super) fn pointee_and_pointer(&mut self) -> ParseResult<(TypeId, TypeId)> {
        if self.at(Tok::Local) && self.bare_value().is_some() || self.at(Tok::Global) {
            return Err(self.stop(
                Code::MissingType,
                self.token.span,
                "the type in memory and the pointer's type come first",
            ));
        }
        let first = self.ty()?;
        if !self.eat(Tok::Comma) {
            return self.pointer_alone(first);
        }
        self.require_complete(first);
        Ok((first, self.ty()?))
    }

    #[cold]
    pub(super) fn pointer_alone(&mut self, pointer: TypeId) -> ParseResult<(TypeId, TypeId)> {
        let span = self.last_type.1;
        let has_value =
            !matches!(self.word(), b"ptr") && (!self.starts_type(self.token) || self.bare_value().is_some());
        let Some(pointee) = self.pointee_text(span).filter(|_| has_value) else {
            if has_value && self.ctx.types.is_ptr(pointer) && !self.is_cut_short() {
                return Err(self.stop(
                    Code::MissingType,
                    span,
                    "the type in memory comes first, since a `ptr` does not say it",
                ));
            }
            return self.expect(Tok::Comma).and(Err(Reported));
        };
        let written = self.written(pointee);
        let message = format!("since LLVM 3.7 the type in memory comes first: `{}, ptr`", self.quote(pointee));
        self.old_syntax(span, &message, Edit::insert(span.start, format!("{written}, ")));
        let pointee = self.type_in(pointee)?;
        self.require_complete(pointee);
        self.last_type = (pointer, span);
        Ok((pointee, pointer))
    }

    pub(super) fn address_computation(&mut self, inst: &mut Inst) -> ParseResult<TypeId> {
        let (source, base) = self.pointee_and_pointer()?;
        inst.detail = Detail::Gep(source);
        self.operand(base)?;
        let mut result = base;
        while self.more() {
            let index = self.typed_operand()?;
            if index != TypeId::I64 && index != TypeId::I32 {
                result = self.result_of(Opcode::GetElementPtr, &[result, index]);
            }
        }
        Ok(result)
    }

    fn ordering(&mut self) -> ParseResult<Ordering> {
        let names = Ordering::ALL.iter().map(|ordering| ordering.name());
        self.eat_keyword(Ordering::from_name)
            .ok_or_else(|| self.expected_one_of("an ordering, such as `seq_cst`", names))
    }

    pub(super) fn access(&mut self, inst: &mut Inst) -> ParseResult<()> {
        let (op, mut access) = (inst.op, Access::default());
        let mut is_atomic = !matches!(op, Opcode::Load | Opcode::Store);
        if self.at(Tok::Word) && op != Opcode::Fence {
            if op == Opcode::CmpXchg {
                self.eat_flag("weak", Flags::WEAK, inst);
            }
            is_atomic = is_atomic || self.eat_word("atomic");
            self.eat_flag("volatile", Flags::VOLATILE, inst);
        }
        match op {
            Opcode::Load => {
                let (ty, pointer) = self.pointee_and_pointer()?;
                inst.ty = ty;
                self.operand(pointer)?;
            }
            Opcode::Store => {
                let ty = self.typed_operand()?;
                self.require_complete(ty);
                self.expect(Tok::Comma)?;
                self.typed_operand()?;
            }
            Opcode::CmpXchg => {
                inst.ty =
                    self.typed_operands::<3>().map(|types| self.ctx.types.tuple(&[types[1], TypeId::I1], false))?
            }
            Opcode::AtomicRmw => {
                let names = RmwOp::ALL.iter().map(|op| op.name());
                if self.eat_feature_word("elementwise", Feature::AtomicRmwOperation) {
                    inst.flags |= Flags::ELEMENTWISE;
                }
                let (span, rmw) = (self.token.span, self.eat_keyword(RmwOp::from_name));
                if matches!(rmw, Some(RmwOp::FMaximumNum | RmwOp::FMinimumNum)) {
                    self.record_feature(Feature::AtomicRmwOperation, span, None);
                }
                access.rmw = Some(rmw.ok_or_else(|| self.expected_one_of("an operation, such as `add`", names))?);
                inst.ty = self.typed_operands::<2>()?[1];
            }
            _ => {}
        }
        if is_atomic {
            self.orderings(op, &mut access)?;
        }
        while op != Opcode::Fence && self.more() {
            if self.is_cut_short() || !self.eat_word("align") {
                return Err(self.expected_one_of("`align`, or an attachment such as `!dbg`", ["align"]));
            }
            access.align = self.alignment()?;
        }
        inst.detail = Detail::Access(access);
        Ok(())
    }

    fn orderings(&mut self, op: Opcode, access: &mut Access) -> ParseResult<()> {
        if self.eat_word("syncscope") {
            access.scope = self.parenthesised(Self::string_symbol)?;
        } else if self.word() == b"singlethread" {
            let span = self.token.span;
            self.bump();
            self.old_syntax(
                span,
                "since LLVM 5 a scope is written `syncscope(\"…\")`",
                Edit::new(span, "syncscope(\"singlethread\")"),
            );
        }
        let (span, success) = (self.token.span, self.ordering()?);
        access.ordering = Some(success);
        if op != Opcode::CmpXchg {
            return Ok(());
        }
        access.failure = Some(match success {
            _ if !self.is_cut_short() && !self.at(Tok::Comma) => self.ordering()?,
            success => {
                let failure = match success {
                    Ordering::Release => Ordering::Monotonic,
                    Ordering::AcqRel => Ordering::Acquire,
                    same => same,
                };
                let message = "since LLVM 3.5 `cmpxchg` has a second ordering, for failure";
                self.old_syntax(span, message, Edit::new(Span::at(span.end), format!(" {failure}")));
                failure
            }
        });
        Ok(())
    }
}
