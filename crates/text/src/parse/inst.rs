//! Instructions (LangRef, "Instruction Reference"), but for calls and those that touch memory.

use phiddle_ir::{Detail, Feature, Flags, FloatPredicate, Inst, IntPredicate, Opcode, Type, TypeId};

use super::{ParseResult, Parser, Reported};
use crate::typing::member_at;
use crate::{Code, Tok};

impl Parser<'_> {
    /// Reads from the opcode to the last operand.
    #[inline]
    pub(super) fn instruction(&mut self, inst: &mut Inst) -> ParseResult<()> {
        use Opcode::*;
        let op = inst.op;
        match op {
            Call | Invoke | CallBr => return self.call(inst),
            Invalid => return Err(self.unknown_instruction()),
            _ => self.bump(),
        }
        match op {
            Load | Store | CmpXchg | AtomicRmw | Fence => return self.access(inst),
            Alloca => return self.alloca(inst),
            Br => return self.branch(),
            _ => inst.flags = self.flags(op),
        }
        inst.ty = match op {
            GetElementPtr => self.address_computation(inst)?,
            _ if op.is_int_binary() || op.is_float_binary() => self.operand_pair()?,
            _ if op.is_cast() => {
                self.typed_operand()?;
                self.expect_word("to")?;
                self.ty()?
            }
            ICmp | FCmp => {
                inst.detail = self.predicate(op)?;
                let ty = self.operand_pair()?;
                self.ctx.types.with_lanes_of(ty, TypeId::I1)
            }
            Phi => self.phi()?,
            Select => self.typed_operands::<3>()?[1],
            FNeg | Freeze => self.typed_operand()?,
            ExtractElement => self.typed_operands::<2>().map(|types| self.result_of(op, &types))?,
            InsertElement | ShuffleVector => self.typed_operands::<3>().map(|types| self.result_of(op, &types))?,
            ExtractValue | InsertValue => self.member_access(inst)?,
            VaArg => {
                self.typed_operand()?;
                self.expect(Tok::Comma)?;
                self.ty()?
            }
            LandingPad => self.landing_pad(inst)?,
            CatchSwitch | CatchPad | CleanupPad => self.pad(inst).map(|()| TypeId::TOKEN)?,
            _ => return self.without_result(op),
        };
        Ok(())
    }

    fn without_result(&mut self, op: Opcode) -> ParseResult<()> {
        match op {
            Opcode::Ret => self.ret(),
            Opcode::Switch => {
                self.typed_operand()?;
                self.expect(Tok::Comma)?;
                self.label()?;
                self.expect(Tok::LBracket)?;
                while !self.eat(Tok::RBracket) {
                    if self.is_cut_short() {
                        return self.expect(Tok::RBracket);
                    }
                    self.typed_operand()?;
                    self.expect(Tok::Comma)?;
                    self.label()?;
                    if self.at(Tok::Comma) {
                        let comma = self.token.span;
                        self.error(Code::Syntax, comma, "cases are not separated by commas").remove(comma, "the comma");
                        self.bump();
                    }
                }
                Ok(())
            }
            Opcode::IndirectBr => {
                self.typed_operand()?;
                self.expect(Tok::Comma)?;
                self.labels()
            }
            Opcode::Resume => self.typed_operand().map(drop),
            Opcode::CatchRet | Opcode::CleanupRet => {
                self.expect_word("from")?;
                self.operand(TypeId::TOKEN)?;
                if op == Opcode::CleanupRet {
                    return self.unwind_target().map(drop);
                }
                self.expect_word("to")?;
                self.label()
            }
            Opcode::Unreachable => Ok(()),
            _ => self.debug_record(op),
        }
    }

    /// The flags after an opcode.
    #[inline]
    pub(super) fn flags(&mut self, op: Opcode) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) = self.at(Tok::Word).then(|| Flags::from_word(self.word())).flatten() {
            let may_repeat = op == Opcode::GetElementPtr || flag.intersects(Flags::FAST);
            if matches!(op, Opcode::UiToFp | Opcode::SiToFp) && flag.intersects(Flags::FAST) {
                self.record_feature(Feature::IntToFloatFastMath, self.token.span, None);
                if flags.contains(Flags::NNEG) {
                    self.error(Code::InvalidFlag, self.token.span, "fast-math flags come before `nneg`");
                }
            }
            if !op.allowed_flags().contains(flag) || flags.contains(flag) && !may_repeat {
                self.wrong_flag(op, flags.contains(flag));
            }
            flags |= flag;
            self.bump();
        }
        flags & op.allowed_flags()
    }

    #[cold]
    fn wrong_flag(&mut self, op: Opcode, is_repeated: bool) {
        let (span, word) = (self.token.span, self.quote(self.token.span));
        let allowed = Flags::WORDS.iter().filter(|flag| op.allowed_flags().contains(flag.0)).map(|flag| flag.1);
        let help = match crate::list(allowed, "and") {
            none if none.is_empty() => format!("`{op}` takes no flags."),
            some => format!("`{op}` takes {some}."),
        };
        let message =
            if is_repeated { format!("`{word}` is written twice") } else { format!("`{op}` has no flag `{word}`") };
        let whole = phiddle_ir::Span::new(self.last_end, span.end);
        self.error(Code::InvalidFlag, span, message).help(help).remove(whole, &format!("`{word}`"));
    }

    /// `T a, b`
    #[inline]
    fn operand_pair(&mut self) -> ParseResult<TypeId> {
        let ty = self.typed_operand()?;
        self.expect(Tok::Comma)?;
        self.operand(ty)?;
        Ok(ty)
    }

    #[inline]
    pub(super) fn typed_operands<const N: usize>(&mut self) -> ParseResult<[TypeId; N]> {
        let mut types = [TypeId::UNKNOWN; N];
        for (index, ty) in types.iter_mut().enumerate() {
            if index > 0 {
                self.expect(Tok::Comma)?;
            }
            *ty = self.typed_operand()?;
        }
        Ok(types)
    }

    fn predicate(&mut self, op: Opcode) -> ParseResult<Detail> {
        let found = match op {
            Opcode::ICmp => self.eat_keyword(IntPredicate::from_name).map(Detail::ICmp),
            _ => self.eat_keyword(FloatPredicate::from_name).map(Detail::FCmp),
        };
        found.ok_or_else(|| self.unknown_predicate(op))
    }

    #[cold]
    fn unknown_predicate(&mut self, op: Opcode) -> Reported {
        let (span, word) = (self.token.span, String::from_utf8_lossy(self.word()));
        let (all, help): (Vec<_>, _) = match op {
            Opcode::ICmp => (
                IntPredicate::ALL.iter().map(|p| p.name()).collect(),
                "Integer types are signless: `slt`, `sle`, `sgt` and `sge` read them as signed, and `ult`, \
                 `ule`, `ugt` and `uge` as unsigned. `eq` and `ne` suit both.",
            ),
            _ => (
                FloatPredicate::ALL.iter().map(|p| p.name()).collect(),
                "`oeq`, `one`, `olt`, `ole`, `ogt` and `oge` are false if an operand is NaN; with `u` for `o`, true.",
            ),
        };
        let relation = match &*word {
            "neq" => "ne",
            "lte" => "le",
            "gte" => "ge",
            _ => word.get(word.len().saturating_sub(2)..).filter(|_| (2..=3).contains(&word.len())).unwrap_or("?"),
        };
        self.expected(&format!("a predicate for `{op}`"));
        let diagnostic = self.latest().help(help);
        let mut meant: Vec<_> = all.iter().filter(|name| name.len() <= 3 && name.ends_with(relation)).collect();
        meant.sort_by_cached_key(|name| u32::from(name.starts_with('u')));
        meant.iter().fold(diagnostic, |diagnostic, name| diagnostic.replace(span, name));
        Reported
    }

    fn branch(&mut self) -> ParseResult<()> {
        let is_bare = matches!(self.token.kind, Tok::Local | Tok::LocalId) && {
            let next = self.peek();
            next.starts_line || next.kind == Tok::RBrace
        };
        if self.word() == b"label" || is_bare && self.bare_value().is_none_or(|ty| ty == TypeId::LABEL) {
            return self.label();
        }
        self.typed_operand()?;
        for _ in 0..2 {
            self.expect(Tok::Comma)?;
            self.label()?;
        }
        Ok(())
    }

    fn ret(&mut self) -> ParseResult<()> {
        if self.is_cut_short() && self.result() == TypeId::VOID && !self.starts_type(self.token) {
            let place = phiddle_ir::Span::at(self.last_end);
            self.error(Code::MissingType, place, "`ret` needs `void` when there is no value").replace(place, " void");
            return Ok(());
        }
        let ty = match self.token.kind {
            Tok::Int | Tok::Float if self.result() != TypeId::VOID => self.assume_type(self.result()),
            _ => self.result_type()?,
        };
        if ty == TypeId::VOID { Ok(()) } else { self.operand(ty) }
    }

    /// `[label %a, label %b]`
    pub(super) fn labels(&mut self) -> ParseResult<()> {
        self.expect(Tok::LBracket)?;
        self.list(Tok::RBracket, Self::label)
    }

    fn phi(&mut self) -> ParseResult<TypeId> {
        if self.at(Tok::LBracket) && self.ahead().nth(1).is_some_and(|token| token.kind == Tok::Comma) {
            return Err(self.stop(Code::MissingType, self.token.span, "`phi` needs a type before its entries"));
        }
        let ty = self.ty()?;
        if self.at(Tok::LBracket) {
            loop {
                self.expect(Tok::LBracket)?;
                self.operand(ty)?;
                self.expect(Tok::Comma)?;
                if self.word() == b"label" {
                    let word = self.token.span;
                    self.bump();
                    let whole = phiddle_ir::Span::new(word.start, self.start());
                    self.error(Code::Syntax, word, "`label` is not written in a `phi`").remove(whole, "`label`");
                }
                self.block_name()?;
                self.expect(Tok::RBracket)?;
                if !self.more() {
                    break;
                }
            }
        }
        Ok(ty)
    }

    fn member_access(&mut self, inst: &mut Inst) -> ParseResult<TypeId> {
        let whole = self.typed_operand()?;
        let is_complete = self.require_complete(whole);
        if inst.op == Opcode::InsertValue {
            self.expect(Tok::Comma)?;
            self.typed_operand()?;
        }
        self.expect(Tok::Comma)?;
        let mut path = vec![self.member_index()?];
        while self.more() {
            path.push(self.member_index()?);
        }
        inst.detail = Detail::Indices(self.ctx.ints.intern(&path));
        let member = member_at(self.ctx, whole, &path).filter(|_| is_complete).unwrap_or(TypeId::UNKNOWN);
        Ok(if inst.op == Opcode::InsertValue { whole } else { member })
    }

    fn member_index(&mut self) -> ParseResult<u32> {
        if self.at(Tok::IntType) && self.peek().kind == Tok::Int {
            let ty = self.token.span;
            self.bump();
            let whole = phiddle_ir::Span::new(ty.start, self.start());
            self.error(Code::Syntax, ty, "this index is a plain number, with no type").remove(whole, "the type");
        }
        self.u32()
    }

    fn landing_pad(&mut self, inst: &mut Inst) -> ParseResult<TypeId> {
        let ty = self.ty()?;
        if self.eat_word("cleanup") {
            inst.flags |= Flags::CLEANUP;
        }
        while let word @ (b"catch" | b"filter") = self.word() {
            let start = self.start();
            self.bump();
            let clause = self.typed_constant()?;
            let is_array = matches!(self.ctx.types[self.ctx.constants[clause].ty], Type::Array { .. });
            if is_array != (word == b"filter") {
                self.error(
                    Code::Exceptions,
                    self.since(start),
                    "`catch` takes a pointer, and `filter` an array of them",
                );
            }
            self.push_operand(clause.into(), self.since(start));
        }
        Ok(ty)
    }

    fn pad(&mut self, inst: &mut Inst) -> ParseResult<()> {
        self.expect_word("within")?;
        if !matches!(self.token.kind, Tok::Local | Tok::LocalId)
            && (self.word() != b"none" || inst.op == Opcode::CatchPad)
        {
            return Err(self.expected("the parent pad"));
        }
        self.operand(TypeId::TOKEN)?;
        if inst.op == Opcode::CatchSwitch {
            self.labels()?;
            if self.unwind_target()? {
                inst.flags |= Flags::UNWINDS;
            }
            return Ok(());
        }
        self.expect(Tok::LBracket)?;
        self.list(Tok::RBracket, |p| p.ty().and_then(|ty| p.argument(ty)))
    }

    /// Reads `unwind to caller` or `unwind label %x`, and tells whether it was the second.
    fn unwind_target(&mut self) -> ParseResult<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| false) } else { self.label().map(|()| true) }
    }

    fn debug_record(&mut self, op: Opcode) -> ParseResult<()> {
        self.mention_debug_form(true, self.since(self.last_end - op.name().len() as u32));
        // For each operand, whether it may be a value.
        let shape: &[bool] = match op {
            Opcode::DbgLabel => &[false, false],
            Opcode::DbgAssign => &[true, false, false, false, true, false, false],
            _ => &[true, false, false, false],
        };
        for (index, &may_be_value) in shape.iter().enumerate() {
            self.expect(if index == 0 { Tok::LParen } else { Tok::Comma })?;
            if may_be_value {
                self.metadata_operand()?;
            } else {
                let (start, node) = (self.start(), self.node()?);
                self.push_operand(node.into(), self.since(start));
            }
        }
        self.expect(Tok::RParen)
    }
}
