//! A function's body: its blocks, and the frame around each instruction.

use std::mem::take;
use std::rc::Rc;

use phiddle_ir::{Block, BlockId, Body, Flags, GlobalId, Inst, List, Name, Opcode, Span, Type, TypeId, Value};

use super::{BodyRange, MAX_ERRORS, ParseOutput, ParseResult, Parser, Reported};
use crate::lines::line_end;
use crate::{Code, Edit, Tok, Token, line_start, spell_name};

impl Parser<'_> {
    /// Reads a function's body again, now that its text starts `shift` bytes from where it did.
    pub fn reread(mut self, function: GlobalId, old: &Body, shift: i32, inside: u32) -> (BodyRange, Rc<Body>) {
        self.body
            .params
            .extend(old.params.iter().map(|&param| phiddle_ir::Param { span: param.span.shifted(shift), ..param }));
        self.seek(inside);
        self.function_body(function, old.span.start.wrapping_add_signed(shift), inside)
    }

    /// Reads from `inside`, just after the opening brace, to the closing one. The parameters are in place.
    pub(super) fn function_body(&mut self, function: GlobalId, start: u32, inside: u32) -> (BodyRange, Rc<Body>) {
        let outer = take(&mut self.findings);
        self.names.stamp += 1;
        self.body.span = Span::at(start);
        (self.locals.function, self.locals.next_number, self.locals.lost_number) = (Some(function), 0, false);
        for index in 0..self.body.params.len() {
            let param = self.body.params[index];
            self.locals.lost_number |= param.ty == TypeId::UNKNOWN;
            self.body.params[index].name = self.define_local(param.name, Value::param(index), param.span);
        }
        let use_lists = self.statements();
        let (is_closed, close) = (self.at(Tok::RBrace), self.start());
        self.end_block(None);
        if is_closed {
            self.take_strays(inside, close);
            self.bump();
        } else {
            let end = Span::at(line_end(self.text, self.last_end));
            self.report(Code::Syntax, Span::at(self.last_end), "this function has no closing `}`").replace(end, "\n}");
        }
        self.body.span.end = self.last_end;
        self.body.layout.extend(self.body.blocks.keys());
        self.resolve();
        self.check_use_lists(&use_lists);
        self.locals.old_calls.clear();
        self.locals.debug_forms = [false; 2];
        (self.locals.function, self.locals.block, self.locals.inst, self.locals.helper_place) =
            (None, None, None, None);
        let findings: ParseOutput = std::mem::replace(&mut self.findings, outer);
        (
            BodyRange { function, inside: Span::new(inside, close), stands_alone: is_closed, findings },
            Rc::new(self.take_body()),
        )
    }

    /// Copies the function out, and leaves the room that it took for the next.
    fn take_body(&mut self) -> Body {
        let blocks = self.body.blocks.values_mut().map(take).collect();
        self.body.blocks.clear();
        let body = Body { blocks, ..self.body.clone() };
        let scratch = &mut self.body;
        scratch.params.clear();
        scratch.layout.clear();
        scratch.insts.clear();
        scratch.operand_pool.clear();
        scratch.operand_spans.clear();
        scratch.calls.clear();
        scratch.flow_is_broken = false;
        body
    }

    /// Reads up to the closing brace, or to what shows that there is none.
    fn statements(&mut self) -> Vec<super::use_list::UseList> {
        let (mut use_lists, mut failures) = (Vec::new(), 0);
        loop {
            let (first, last_end) = (self.token, self.last_end);
            self.broken = false;
            let name = match first.kind {
                Tok::RBrace | Tok::Eof => return use_lists,
                Tok::Label | Tok::LabelId => {
                    self.bump();
                    self.labelled_block(first, first.span);
                    continue;
                }
                Tok::Local | Tok::LocalId => {
                    self.bump();
                    self.eat(Tok::Equal).then_some(first)
                }
                _ => None,
            };
            if let Some(op) = self.opcode().filter(|_| name.is_some() || self.start() == first.span.start) {
                self.statement(first, name, op);
            } else {
                self.rewind(first, last_end);
                if self.word() == b"uselistorder" && phiddle_ir::require_full_build() {
                    use_lists.extend(self.local_use_list());
                } else if self.starts_entity(first) && self.peek_opcode(2).is_none() {
                    if !self.skip_misplaced_entity() {
                        return use_lists;
                    }
                } else {
                    self.odd_statement();
                }
            }
            failures += usize::from(
                self.broken && self.findings.diagnostics.last().is_some_and(|d| d.span.end >= first.span.start),
            );
            if failures == MAX_ERRORS {
                self.give_up();
                return use_lists;
            }
        }
    }

    /// The opcode that the current token starts.
    #[inline]
    pub(super) fn opcode(&self) -> Option<Opcode> {
        self.opcode_of(self.token)
    }

    #[inline]
    pub(super) fn opcode_of(&self, token: Token) -> Option<Opcode> {
        let word = matches!(token.kind, Tok::Word | Tok::Record).then(|| &self.text[token.span.range()])?;
        Opcode::from_name(word).or_else(|| matches!(word, b"tail" | b"musttail" | b"notail").then_some(Opcode::Call))
    }

    /// The opcode that the token `distance` after the current one starts.
    pub(super) fn peek_opcode(&self, distance: usize) -> Option<Opcode> {
        self.opcode_of(self.ahead().nth(distance - 1)?)
    }

    pub(super) fn labelled_block(&mut self, label: Token, span: Span) {
        let name = self.name(label);
        self.end_block(Some(name));
        self.start_block(name, span);
    }

    fn start_block(&mut self, name: Name, span: Span) -> BlockId {
        let block = self.body.blocks.push(Block { name, span, ..Block::default() });
        (self.locals.block, self.locals.inst) = (Some(block), None);
        self.body.blocks[block].name = self.define_local(name, block.into(), span);
        block
    }

    fn close_block(&mut self, block: BlockId) {
        self.body.blocks[block].insts = self.locals.insts.clone();
        self.locals.insts.clear();
        self.locals.block = None;
    }

    /// Ends the block that is still open, if one is, at the label `next` or else at the end of the function.
    #[inline]
    fn end_block(&mut self, next: Option<Name>) {
        if self.locals.block.is_some() || next.is_none() && self.body.blocks.is_empty() {
            self.missing_terminator(next);
        }
    }

    #[cold]
    fn missing_terminator(&mut self, next: Option<Name>) {
        let block = self.locals.block.unwrap_or_else(|| self.start_block(Name::NONE, Span::at(self.last_end)));
        let last = self.locals.insts.last().copied();
        self.body.flow_is_broken = true;
        if let Some(unread) =
            last.filter(|&last| self.body[last].op == Opcode::Invalid && self.body[last].ty == TypeId::VOID)
        {
            self.body[unread].op = Opcode::InvalidTerminator;
            return self.close_block(block);
        }
        let span = last.map_or(self.body[block].span, |last| self.body[last].span);
        let stand_in = Inst {
            block,
            flags: Flags::BROKEN,
            span: Span::at(span.end),
            ..Inst::new(Opcode::InvalidTerminator, TypeId::VOID)
        };
        self.locals.insts.push(self.body.insts.push(stand_in));
        self.locals.inst = last;
        if self.report_after_terminator(block, span) {
            return self.close_block(block);
        }
        let lines = match (next, self.result()) {
            (Some(next), _) if next != Name::NONE => vec![format!("br label {}", spell_name(self.ctx, "%", next))],
            (_, TypeId::VOID) => vec!["ret void".into(), "unreachable".into()],
            (_, result) => {
                let computed =
                    last.map(|last| self.body[last]).filter(|last| last.ty == result && result != TypeId::UNKNOWN);
                let zero = matches!(self.ctx.types[result], Type::Int(_)).then(|| "0".into());
                let value = computed.map(|last| spell_name(self.ctx, "%", last.name)).or(zero);
                value
                    .map(|value| format!("ret {} {value}", self.show(result)))
                    .into_iter()
                    .chain(["unreachable".into()])
                    .collect()
            }
        };
        let indent = match last {
            Some(_) => self
                .written(Span::new(line_start(self.text, span.start), span.start))
                .chars()
                .take_while(|c| " \t".contains(*c))
                .collect(),
            None => String::from("  "),
        };
        let rest = Span::new(span.end, line_end(self.text, span.end));
        let at = if self.text[rest.range()].trim_ascii_start().starts_with(b";") { rest.end } else { span.end };
        let which = if self.body[block].span.is_empty() {
            "this block".into()
        } else {
            format!("the block `{}`", spell_name(self.ctx, "%", self.body[block].name))
        };
        let diagnostic = self.report(Code::MissingTerminator, span, format!("{which} has no terminator"));
        diagnostic.help(match next {
            Some(_) => {
                "Blocks do not fall through. End each with `br`, `ret` or another terminator, even if the \
                next comes right below."
            }
            None => "There is no implicit return. End each block with `ret`, `br` or another terminator.",
        });
        for line in lines {
            diagnostic.fix(format!("Add `{line}`"), vec![Edit::insert(at, format!("\n{indent}{line}"))]);
        }
        self.close_block(block);
    }

    /// If `block`, which has no terminator and ends at `last`, has no label either, reports that its instructions stand
    /// after the terminator of the block before.
    fn report_after_terminator(&mut self, block: BlockId, last: Span) -> bool {
        let previous =
            block.as_u32().checked_sub(1).map(BlockId::from_u32).filter(|_| self.body[block].span.is_empty());
        let terminator = previous.and_then(|previous| self.body.terminator(previous)).map(|inst| self.body[inst]);
        let Some(terminator) = terminator.filter(|inst| !inst.op.is_invalid()) else { return false };
        let (stray, op) = (Span::new(self.body[block].span.start, last.end), terminator.op);
        let swap =
            vec![Edit::new(terminator.span, self.written(stray)), Edit::new(stray, self.written(terminator.span))];
        self.report(Code::MissingTerminator, stray, format!("this follows `{op}`, which ends its block"))
            .help("A terminator is the last instruction of its block. What follows it is a new block, which needs a terminator of its own.")
            .related(terminator.span, "the block ends here")
            .fix(format!("Move it above `{op}`"), swap)
            .remove(stray, "it");
        true
    }

    /// The type of the function being read.
    pub(super) fn signature(&self) -> Option<phiddle_ir::Signature> {
        self.ctx.types.signature(self.module.global(self.locals.function?)?.ty)
    }

    /// What the function being read returns.
    pub(super) fn result(&self) -> TypeId {
        self.signature().map_or(TypeId::UNKNOWN, |signature| signature.result)
    }

    /// Reads an instruction whose text starts at `first`. The current token is its opcode.
    pub(super) fn statement(&mut self, first: Token, name: Option<Token>, op: Opcode) {
        let start = first.span.start;
        let block = self.locals.block.unwrap_or_else(|| self.start_block(Name::NONE, Span::at(start)));
        let mut inst = Inst { block, span: Span::at(start), ..Inst::new(op, TypeId::VOID) };
        let id = self.body.insts.push(inst);
        self.locals.inst = Some(id);
        self.locals.helper_place = (op != Opcode::Phi && !op.is_eh_pad()).then_some(start);
        let (operands, pending, said) =
            (self.body.operand_pool.len(), self.locals.pending.len(), self.findings.diagnostics.len());
        let is_read = self.instruction(&mut inst).and_then(|()| self.instruction_end(&mut inst)).is_ok();
        if !is_read {
            self.body.operand_pool.truncate(operands);
            self.body.operand_spans.truncate(operands);
            self.locals.pending.truncate(pending);
            inst = self.recover_instruction(inst, first, said, name.is_some());
        }
        inst.operands = List::of(operands..self.body.operand_pool.len());
        inst.span = self.since(start);
        self.flush_wrapped(is_read);
        if self.findings.diagnostics.len() > said {
            self.settle(said, Some(op));
        }
        if let Some(name) = name.filter(|_| inst.ty == TypeId::VOID) {
            self.named_void(name, op);
            inst.ty = TypeId::UNKNOWN;
        }
        if inst.ty != TypeId::VOID {
            let (written, span) = name.map_or((Name::NONE, inst.span), |token| (self.name(token), token.span));
            inst.name = self.define_local(written, id.into(), span);
        }
        if self.broken {
            inst.flags |= Flags::BROKEN;
        }
        self.body[id] = inst;
        self.locals.insts.push(id);
        if inst.op.is_terminator() {
            self.close_block(block);
        }
    }

    #[cold]
    fn named_void(&mut self, name: Token, op: Opcode) {
        let after_equal =
            crate::Lexer::at(self.text, name.span.end).nth(1).map_or(name.span.end, |token| token.span.start);
        let (span, what) = (
            Span::new(name.span.start, after_equal),
            if op.is_call() { "this call".into() } else { format!("`{op}`") },
        );
        if !self.broken {
            self.error(Code::VoidResult, name.span, format!("{what} has no result, so it cannot be named"))
                .remove(span, "the name");
        }
    }

    /// Whether a comma and another operand follow. A comma before an attachment is left to the instruction's end.
    #[inline]
    pub(super) fn more(&mut self) -> bool {
        if self.ate_comma || !self.eat(Tok::Comma) {
            return false;
        }
        self.ate_comma = self.at(Tok::MdName);
        !self.ate_comma
    }

    #[inline]
    fn instruction_end(&mut self, inst: &mut Inst) -> ParseResult<()> {
        if !inst.op.is_debug_record() && (take(&mut self.ate_comma) || self.eat(Tok::Comma)) {
            loop {
                if !self.at(Tok::MdName) {
                    return Err(self.surplus_comma());
                }
                self.attachment()?;
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
            inst.attachments = self.take_attachments();
        }
        if self.token.starts_line && !self.at(Tok::Equal) { Ok(()) } else { self.same_line(inst.span.start) }
    }

    #[cold]
    fn surplus_comma(&mut self) -> Reported {
        let comma = Span::new(self.last_end - 1, self.last_end);
        if self.is_cut_short() {
            self.error(Code::Syntax, comma, "nothing follows this comma").remove(comma, "the comma");
            return Reported;
        }
        self.expected("the end of the instruction, or an attachment such as `!dbg`")
    }

    /// Judges what follows an instruction on its line, which may only be another statement.
    #[cold]
    fn same_line(&mut self, start: u32) -> ParseResult<()> {
        if self.at(Tok::Equal)
            && let line = line_start(self.text, self.last_end)
            && line > start
        {
            let end = crate::Lexer::at(&self.text[..line as usize], start).last().map_or(line, |token| token.span.end);
            return Err(self.stop(Code::Syntax, Span::at(end), "expected a value, but the line ends"));
        }
        if self.at(Tok::Eof) || self.starts_statement(self.token) || self.word() == b"uselistorder" {
            return Ok(());
        }
        let attributes = phiddle_ir::AttrKind::ALL.iter().map(|kind| kind.name());
        let is_operand = self.starts_operand() || matches!(self.word(), b"align") || self.at(Tok::MdName);
        let place = Span::at(self.last_end);
        self.expected_one_of("the end of the instruction", attributes);
        if is_operand {
            self.latest().replace(place, ",");
        }
        Err(Reported)
    }
}
