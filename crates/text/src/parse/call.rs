//! `call`, `invoke` and `callbr`.

use phiddle_ir::{
    AsmFlags, AttrList, AttrPlace, AttrSet, Bundle, CallSite, ConstKind, Detail, Flags, Inst, List, Opcode, Span,
    TypeId,
};

use super::{ParseResult, Parser};
use crate::{Code, Edit, Severity, Tok};

impl Parser<'_> {
    pub(super) fn call(&mut self, inst: &mut Inst) -> ParseResult<()> {
        inst.flags = match self.word() {
            b"tail" => Flags::TAIL,
            b"musttail" => Flags::MUSTTAIL,
            b"notail" => Flags::NOTAIL,
            _ => Flags::NONE,
        };
        self.bump();
        if inst.flags != Flags::NONE {
            self.expect_word("call")?;
        }
        inst.flags |= self.flags(inst.op);
        let convention = self.convention()?;
        let result_attrs = self.attrs(AttrPlace::Result)?;
        let space = if inst.op == Opcode::CallBr { None } else { self.address_space()? };
        let written = self.callee_type()?;
        let type_span = self.last_type.1;
        let pointer = self.ctx.types.ptr(space.unwrap_or(self.info.data_layout.program_space));
        self.last_type = Default::default();
        self.callee(pointer)?;
        let first = self.scratch.types.len();
        let params = self.arguments(inst.flags.contains(Flags::MUSTTAIL))?;
        let arg_count = (self.scratch.types.len() - first) as u32;
        let ty = match self.ctx.types.signature(written) {
            Some(_) => written,
            None => {
                self.check_result(written, type_span)?;
                if self.text[type_span.range()].ends_with(b")*") {
                    self.maybe_old_call(type_span, first);
                }
                self.ctx.types.function(written, &self.scratch.types[first..], false)
            }
        };
        self.scratch.types.truncate(first);
        inst.ty = self.ctx.types.signature(ty).map_or(written, |signature| signature.result);
        let attrs = AttrList { function: self.attrs(AttrPlace::Function)?, result: result_attrs, params };
        let bundles = if self.eat(Tok::LBracket) { self.bundles()? } else { List::EMPTY };
        inst.detail = Detail::Call(self.body.calls.push(CallSite { ty, convention, attrs, arg_count, bundles }));
        if inst.op != Opcode::Call {
            self.expect_word("to")?;
            self.label()?;
        }
        match inst.op {
            Opcode::Invoke => self.expect_word("unwind").and_then(|()| self.label()),
            Opcode::CallBr => self.labels(),
            _ => Ok(()),
        }
    }

    fn callee_type(&mut self) -> ParseResult<TypeId> {
        if !self.at(Tok::Global) {
            return self.result_type();
        }
        Err(self.stop(Code::MissingType, self.token.span, "a call needs its return type before the callee"))
    }

    fn callee(&mut self, pointer: TypeId) -> ParseResult<()> {
        let start = self.start();
        if !self.eat_word("asm") {
            return self.operand(pointer);
        }
        let flags = AsmFlags(AsmFlags::WORDS.map(|word| self.eat_word(word)));
        let text = self.string_symbol()?;
        self.expect(Tok::Comma)?;
        let constraints = self.string_symbol()?;
        let asm = self.ctx.constants.intern(TypeId::PTR, ConstKind::InlineAsm { text, constraints, flags });
        self.push_operand(asm.into(), self.since(start));
        Ok(())
    }

    #[inline]
    pub(super) fn argument(&mut self, ty: TypeId) -> ParseResult<()> {
        if ty == TypeId::METADATA { self.metadata_operand() } else { self.operand(ty) }
    }

    /// Reads the arguments, leaves their types on the scratch stack, and gives their attributes.
    fn arguments(&mut self, must_tail: bool) -> ParseResult<List<AttrSet>> {
        let (open, mut forwards) = (self.start(), false);
        self.expect(Tok::LParen)?;
        self.scratch.attr_sets.clear();
        self.list(Tok::RParen, |p| {
            forwards = p.eat_last_dots()?;
            if forwards {
                return Ok(());
            }
            let ty = p.ty()?;
            let attrs = if ty == TypeId::METADATA { AttrSet::EMPTY } else { p.attrs(AttrPlace::Param)? };
            p.scratch.attr_sets.push(attrs);
            p.scratch.types.push(ty);
            p.argument(ty)
        })?;
        if (forwards || must_tail) && forwards != (must_tail && self.signature().is_some_and(|own| own.variadic)) {
            let message = "`...` ends the arguments of a `musttail` call in a variadic function, and of no other call";
            self.error(Code::TailCall, self.since(open), message);
        }
        Ok(self.take_param_attrs())
    }

    /// Stores the sets on the scratch list, up to the last that is not empty.
    pub(super) fn take_param_attrs(&mut self) -> List<AttrSet> {
        let used = self.scratch.attr_sets.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
        self.ctx.attr_lists.intern(&self.scratch.attr_sets[..used])
    }

    fn bundles(&mut self) -> ParseResult<List<Bundle>> {
        let mut bundles = Vec::new();
        if self.at(Tok::RBracket) {
            return Err(self.expected("an operand bundle"));
        }
        self.list(Tok::RBracket, |p| {
            let (tag, first) = (p.string_symbol()?, p.body.operand_pool.len());
            p.expect(Tok::LParen)?;
            p.is_in_attached_call = p.ctx.symbols[tag] == *b"clang.arc.attachedcall";
            let operands = p.list(Tok::RParen, |p| p.ty().and_then(|ty| p.argument(ty)));
            p.is_in_attached_call = false;
            operands?;
            bundles.push(Bundle { tag, len: (p.body.operand_pool.len() - first) as u32 });
            Ok(())
        })?;
        Ok(self.ctx.bundles.intern(&bundles))
    }

    /// Before LLVM 3.7 a call gave the type of a pointer to the function. Today that reads as a call that returns a
    /// pointer, which may well be valid, so this is a note until something else shows that the text is old.
    #[cold]
    fn maybe_old_call(&mut self, type_span: Span, first_argument: usize) {
        let star = Span::new(type_span.end - 1, type_span.end);
        let Ok(ty) = self.type_in(Span::new(type_span.start, star.start)) else { return };
        let arguments = &self.scratch.types[first_argument..];
        let suits = self.ctx.types.signature(ty).is_some_and(|signature| {
            let params = &self.ctx.types.lists[signature.params];
            if signature.variadic { arguments.starts_with(params) } else { arguments == params }
        });
        if suits && let Some(inst) = self.locals.inst {
            self.locals.old_calls.push((inst, self.findings.diagnostics.len()));
            self.old_syntax(
                type_span,
                "since LLVM 3.7 a call gives the function's type, not a pointer to it",
                Edit::new(star, ""),
            );
            self.latest().severity = Severity::Note;
        }
    }
}
