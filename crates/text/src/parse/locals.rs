//! Defining and using a function's names. A use that cannot be settled at once waits for [`super::resolve`].

use phiddle_ir::{
    BlockId, GlobalId, Inst, InstId, List, Md, MdField, MdKind, MdNode, Name, Opcode, Span, TypeId, Value, ValueKind,
};

use super::names::Local;
use super::{ParseResult, Parser};
use crate::{Code, Edit, Site, Tok, insert_line_before};

/// A use of a name that was undefined so far, or defined with another type.
#[derive(Clone, Copy)]
pub(super) struct ForwardRef {
    pub name: Name,
    /// The type written for it; unknown in an instruction that could not be read.
    pub ty: TypeId,
    /// The text of that type; empty if the place implies it.
    pub type_span: Span,
    /// Its position in the operand pool.
    pub index: u32,
    pub inst: InstId,
}

/// What is known only while a function is being read.
#[derive(Default)]
pub(super) struct Locals {
    pub function: Option<GlobalId>,
    /// The block that takes the next instruction.
    pub block: Option<BlockId>,
    /// That block's instructions.
    pub insts: Vec<InstId>,
    pub inst: Option<InstId>,
    /// Where a fix could put an instruction for the current one to use.
    pub helper_place: Option<u32>,
    pub next_number: u32,
    pub pending: Vec<ForwardRef>,
    /// The operands of metadata wrappers, held back so that those of the instruction around them stay together.
    wrapped: Vec<(InstId, Value, Span, Option<ForwardRef>)>,
    /// Each definition that took a name from another, with the position of its diagnostic.
    pub usurpers: Vec<(Value, Span, usize)>,
    /// Each call that may be in the syntax of LLVM 3.6, with the position of the note that says so.
    pub old_calls: Vec<(InstId, usize)>,
    /// Whether text that was skipped may have defined a number.
    pub lost_number: bool,
    /// Whether a call of a debug intrinsic, and a debug record, have been read.
    pub debug_forms: [bool; 2],
}

impl Locals {
    pub fn site(&self) -> Site {
        Site { function: self.function, block: self.block, inst: self.inst, ..Site::default() }
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn local(&self, name: Name) -> Option<Value> {
        let local = self.names.locals.get(name);
        (local.stamp == self.names.stamp && self.locals.function.is_some()).then_some(local.value)
    }

    /// Binds a name, or else the next number, and gives what it bound.
    #[inline]
    pub(super) fn define_local(&mut self, mut name: Name, value: Value, span: Span) -> Name {
        if name == Name::NONE {
            name = Name::numbered(self.locals.next_number.min(Name::MAX_NUMBER));
        }
        match name.number() {
            Some(number) => {
                if number < self.locals.next_number {
                    self.misnumbered(name, value, span);
                }
                self.locals.next_number = number + 1;
            }
            None => {
                self.check_length(name, span);
                if let Some(earlier) = self.local(name) {
                    self.redefined(earlier, value, span);
                }
            }
        }
        self.names.locals.set(name, Local { stamp: self.names.stamp, value });
        name
    }

    /// The name in the definition of a local.
    pub(super) fn name_span(&self, value: Value) -> Span {
        let span = self.body.span_of(value);
        let first = crate::Lexer::at(self.text, span.start).next().filter(|_| value.as_inst().is_some());
        first.filter(|token| matches!(token.kind, Tok::Local | Tok::LocalId)).map_or(span, |token| token.span)
    }

    #[cold]
    fn redefined(&mut self, earlier: Value, value: Value, span: Span) {
        let (name, first) = (self.quote(span), self.name_span(earlier));
        let help = match (earlier.kind(), value.kind()) {
            (ValueKind::Block(_), ValueKind::Block(_)) => "Each block needs a label of its own.",
            (ValueKind::Block(_), _) | (_, ValueKind::Block(_)) => "Labels and values share one namespace.",
            (_, ValueKind::Param(_)) => "Each parameter needs a name of its own.",
            _ => {
                "In SSA form each name has one definition. Use a new name, with a `phi` where paths meet; or keep a \
                 variable in memory, with `alloca`, `store` and `load`."
            }
        };
        self.body.flow_is_broken |= earlier.as_block().is_some() || value.as_block().is_some();
        self.locals.usurpers.push((value, span, self.findings.diagnostics.len()));
        self.error(Code::Redefinition, span, format!("`{}` is defined twice", name.trim_end_matches(':')))
            .help(help)
            .related(first, "first defined here");
    }

    #[cold]
    fn misnumbered(&mut self, name: Name, value: Value, span: Span) {
        let (number, next) = (name.number().unwrap_or(0), self.locals.next_number);
        self.broken = true;
        let Some(taker) = self.local(name) else {
            self.locals.usurpers.push((value, span, self.findings.diagnostics.len()));
            let message = format!("`%{number}` comes after `%{}`, but numbers must increase", next - 1);
            self.error(Code::Numbering, span, message)
                .help(format!("Use `%{next}` or higher, or a name with a letter in it."));
            return;
        };
        let place = self.name_span(taker);
        if self.confirm_old_call(taker) {
            return;
        }
        let message = |by: &str| format!("`%{number}` is already taken, by {by}");
        match taker.kind() {
            ValueKind::Block(block) if place.is_empty() && block.as_u32() == 0 => {
                let line = crate::line_start(self.text, place.start);
                let at = if self.text[line as usize..place.start as usize].trim_ascii().is_empty() {
                    line
                } else {
                    place.start
                };
                let edit = insert_line_before(self.text, at, "entry:");
                self.error(Code::Numbering, span, message("the entry block"))
                    .help(
                        "A block without a label takes the next number, after the parameters. Label it, or count \
                        on from there.",
                    )
                    .related(place, format!("the entry block is `%{number}`"))
                    .fix("Label the entry block", vec![edit]);
            }
            ValueKind::Block(block) if place.is_empty() => {
                let last = self.body[block].insts.last().map(|&last| self.body[last].span);
                let first = self.body[block].insts.first().map_or(place, |&first| self.body[first].span);
                let before = self.text[..place.start as usize].trim_ascii_end().len() as u32;
                let from = if self.text[crate::line_start(self.text, before) as usize..before as usize].contains(&b';')
                {
                    place.start
                } else {
                    before
                };
                let diagnostic = self
                    .error(Code::Numbering, span, message("an implicit block"))
                    .help(
                        "A terminator ends its block. What follows it without a label is a new block, which takes \
                        the next number.",
                    )
                    .related(first, format!("this follows a terminator, so it starts the block `%{number}`"));
                if let Some(last) = last {
                    diagnostic.remove(Span::new(from, last.end), "the implicit block");
                }
            }
            _ if !matches!(self.text[place.start as usize], b'%' | b'0'..=b'9') => {
                self.locals.usurpers.push((value, span, self.findings.diagnostics.len()));
                self.error(Code::Numbering, span, message("an unnamed value"))
                    .help("Every result and parameter takes a number if it has no name, even if nothing uses it.")
                    .related(place, format!("this is `%{number}`"));
            }
            _ => self.redefined(taker, value, span),
        }
    }

    /// If this value is a call that may be in old syntax, reports that it is.
    pub(super) fn confirm_old_call(&mut self, value: Value) -> bool {
        let calls = &self.locals.old_calls;
        let found = value.as_inst().and_then(|inst| calls.binary_search_by_key(&inst, |call| call.0).ok());
        let note = found.and_then(|index| self.findings.diagnostics.get_mut(calls[index].1));
        note.filter(|note| note.code == Code::OldSyntax).map(|note| note.severity = crate::Severity::Error).is_some()
    }

    #[inline]
    pub(super) fn push_operand(&mut self, value: Value, span: Span) {
        self.body.operand_pool.push(value);
        self.body.operand_spans.push(span);
    }

    /// Reads an operand with its type, and gives that.
    #[inline]
    pub(super) fn typed_operand(&mut self) -> ParseResult<TypeId> {
        let ty = self.ty()?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// Reads an operand of this type onto the pool.
    pub(super) fn operand(&mut self, ty: TypeId) -> ParseResult<()> {
        let token = self.token;
        if !matches!(token.kind, Tok::Local | Tok::LocalId) {
            if token.kind != Tok::Int && self.is_typed_again(ty) {
                return self.drop_repeated_type(ty);
            }
            let constant = self.constant(ty)?;
            self.push_operand(constant.into(), self.since(token.span.start));
            return Ok(());
        }
        let name = self.name(token);
        let value = self.local(name).filter(|&value| self.body.type_of(self.ctx, value) == ty);
        if value.is_none() {
            self.defer(name, ty);
        }
        self.push_operand(value.unwrap_or(Value::MISSING), token.span);
        self.bump();
        Ok(())
    }

    /// Leaves the next operand to be filled in when the function is complete.
    pub(super) fn defer(&mut self, name: Name, ty: TypeId) {
        let inst = self.locals.inst.expect("operands belong to an instruction");
        let (last, span) = self.last_type;
        let type_span = if last == ty && span.start >= self.body[inst].span.start { span } else { Span::default() };
        self.locals.pending.push(ForwardRef { name, ty, type_span, index: self.body.operand_pool.len() as u32, inst });
    }

    /// Reads `label %name`.
    pub(super) fn label(&mut self) -> ParseResult<()> {
        if !self.eat_word("label") {
            if !matches!(self.token.kind, Tok::Local | Tok::LocalId) {
                return Err(self.expected_one_of("`label`", ["label"]));
            }
            self.assume_type(TypeId::LABEL);
        }
        self.last_type = Default::default();
        self.block_name()
    }

    /// Reads the `%name` of a block.
    pub(super) fn block_name(&mut self) -> ParseResult<()> {
        let token = self.token;
        match token.kind {
            Tok::Local | Tok::LocalId => self.operand(TypeId::LABEL),
            Tok::Word | Tok::Int if !token.starts_line && !crate::highlight::is_constant_word(self.word()) => {
                let written = self.quote(token.span);
                self.error(Code::Syntax, token.span, format!("a block is named with `%`, as in `%{written}`"))
                    .help("Only the label that starts the block is written without it.")
                    .fix("Insert `%`", vec![Edit::insert(token.span.start, "%")]);
                Err(super::Reported)
            }
            _ => Err(self.expected("a block, such as `%next`")),
        }
    }

    /// Reads what follows the type `metadata`, or an operand of a debug record.
    pub(super) fn metadata_operand(&mut self) -> ParseResult<()> {
        let start = self.start();
        let is_list = self.at(Tok::MdName) && &self.text[self.token.span.range()] == b"!DIArgList";
        let value = if matches!(self.token.kind, Tok::MdId | Tok::MdName | Tok::Bang) && !is_list {
            match self.metadata()? {
                Md::Node(node) => node.into(),
                other => {
                    let fields = self.ctx.metadata.add_fields(&[MdField::new(0, other)]);
                    self.ctx.metadata.nodes.push(MdNode::inline(MdKind::Operand, fields)).into()
                }
            }
        } else {
            let wrapper = self.body.insts.push(Inst::new(Opcode::AsMetadata, TypeId::METADATA));
            if is_list {
                self.bump();
                self.body[wrapper].flags = phiddle_ir::Flags::ARG_LIST;
                self.expect(Tok::LParen)?;
                self.list(Tok::RParen, |p| p.wrapped_operand(wrapper))?;
            } else {
                self.wrapped_operand(wrapper)?;
            }
            self.body[wrapper].span = self.since(start);
            wrapper.into()
        };
        self.push_operand(value, self.since(start));
        Ok(())
    }

    fn wrapped_operand(&mut self, wrapper: InstId) -> ParseResult<()> {
        let (ty, waiting) = (self.metadata_type()?, self.locals.pending.len());
        self.operand(ty)?;
        let pending = self.locals.pending.drain(waiting..).next();
        if let Some((value, span)) = self.body.operand_pool.pop().zip(self.body.operand_spans.pop()) {
            self.locals.wrapped.push((wrapper, value, span, pending));
        }
        Ok(())
    }

    /// Gives the current instruction's wrappers their operands, or forgets them if it could not be read.
    #[inline]
    pub(super) fn flush_wrapped(&mut self, keep: bool) {
        for index in 0..if keep { self.locals.wrapped.len() } else { 0 } {
            let (wrapper, value, span, pending) = self.locals.wrapped[index];
            let end = self.body.operand_pool.len() + 1;
            self.locals.pending.extend(pending.map(|pending| ForwardRef { index: end as u32 - 1, ..pending }));
            self.push_operand(value, span);
            let inst = &mut self.body[wrapper];
            inst.operands = List::of(end - 1 - inst.operands.len()..end);
        }
        self.locals.wrapped.clear();
    }
}
