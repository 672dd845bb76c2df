//! Going on after a mistake, so that every mistake is found at once and none is reported twice.
//!
//! People write one statement to a line, so recovery goes by lines: it returns to the line after the one where the
//! statement started, and skips those that can only continue it.

use phiddle_ir::{Inst, Opcode, Span, TypeId, Value};

use super::{MAX_ERRORS, Parser};
use crate::highlight::is_constant_word;
use crate::lines::line_end;
use crate::{Code, Lexer, Tok, Token};

impl Parser<'_> {
    /// Makes `token` the current one again.
    pub(super) fn rewind(&mut self, token: Token, last_end: u32) {
        (self.token, self.last_end, self.lexer.offset) = (token, last_end, token.span.end as usize);
    }

    fn after(&self, token: Token) -> Lexer<'_> {
        let near = &self.text[..self.text.len().min(token.span.end as usize + 200)];
        Lexer::at(&near[..line_end(near, token.span.end) as usize], token.span.end)
    }

    /// Whether something outside functions starts at this token.
    pub(super) fn starts_entity(&self, token: Token) -> bool {
        let mut after = self.after(token);
        let (second, third) = (after.next().unwrap_or_default(), after.next().unwrap_or_default());
        match token.kind {
            Tok::Word => match self.word_of(token) {
                b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" | b"uselistorder_bb" => true,
                word => word == b"target" && second.kind == Tok::Word,
            },
            Tok::Global | Tok::GlobalId | Tok::MdId | Tok::MdName | Tok::Comdat | Tok::SummaryId => {
                second.kind == Tok::Equal
            }
            Tok::Local | Tok::LocalId => second.kind == Tok::Equal && self.word_of(third) == b"type",
            _ => false,
        }
    }

    /// Whether a statement of any kind starts at this token, or a function ends there.
    pub(super) fn starts_statement(&self, token: Token) -> bool {
        match token.kind {
            Tok::Label | Tok::LabelId | Tok::RBrace => true,
            Tok::Local | Tok::LocalId => {
                self.after(token).next().is_some_and(|next| matches!(next.kind, Tok::Equal | Tok::Colon))
            }
            _ => self.opcode_of(token).is_some() || self.starts_entity(token),
        }
    }

    /// Whether the current token could start one more operand on the same line.
    pub(super) fn starts_operand(&self) -> bool {
        let is_value = matches!(self.token.kind, Tok::Global | Tok::GlobalId | Tok::Int | Tok::Float | Tok::MdId);
        !self.token.starts_line && (is_value || self.starts_type(self.token) || is_constant_word(self.word()))
    }

    /// The first token of the first line after `offset` that has one.
    pub(super) fn first_on_next_line(&self, mut offset: u32) -> Option<Token> {
        loop {
            let start = line_end(self.text, offset) + 1;
            offset = line_end(self.text, Some(start).filter(|&start| start as usize <= self.text.len())?);
            if let Some(token) = Lexer::at(&self.text[..offset as usize], start).next() {
                return Some(token);
            }
        }
    }

    /// Forgets what the statement that started at `first` left half done. If a string in it has no end, all that was
    /// said since `said` came of that.
    pub(super) fn unwind(&mut self, first: Token, said: usize) {
        self.scratch = Default::default();
        (self.ate_comma, self.broken) = (false, true);
        let read = Span::new(first.span.start, line_end(self.text, self.token.span.end.max(first.span.start)));
        let read_text = &self.text[read.range()];
        let reaches = |what: &[u8]| memchr::memmem::find(&read_text[1.min(read_text.len())..], what).is_some();
        self.names.is_entangled |= reaches(b"/*") || reaches(b"define");
        let mut start = read.start;
        while start < read.end {
            let end = line_end(self.text, start);
            let is_open = |token: &Token| token.kind == Tok::Error && self.text[token.span.range()].ends_with(b"\"");
            if let Some(quote) = Lexer::at(&self.text[..end as usize], start).find(is_open) {
                self.names.is_entangled = true;
                self.findings.diagnostics.truncate(said);
                self.findings.mentions.retain(|mention| mention.span.end <= quote.span.start);
                self.report(Code::Syntax, quote.span, "this string has no closing quote on its line")
                    .help("A quote inside a string is written `\\22`.")
                    .replace(Span::at(end), "\"");
                return;
            }
            start = end + 1;
        }
    }

    /// Goes to the first line after that of `first` whose first token is wanted, and gives the tokens on the way.
    fn skip_lines(&mut self, first: Token, wanted: impl Fn(&Self, Token) -> bool) -> Vec<Token> {
        let (mut skipped, mut start) = (Vec::new(), first.span.start);
        let next = loop {
            let end = line_end(self.text, start);
            skipped.extend(Lexer::at(&self.text[..end as usize], start));
            match self.first_on_next_line(end) {
                Some(token) if !wanted(self, token) => start = token.span.start,
                _ => break end,
            }
        };
        self.seek(next);
        self.last_end = skipped.last().map_or(first.span.end.min(next), |last| last.span.end);
        skipped
    }

    /// Skips the rest of an instruction that stopped, and gives what stands in for it.
    #[cold]
    pub(super) fn recover_instruction(&mut self, inst: Inst, first: Token, said: usize, is_named: bool) -> Inst {
        self.unwind(first, said);
        let mut skipped = self.skip_lines(first, |p, token| {
            let continues = matches!(p.word_of(token), b"" | b"to" | b"unwind" | b"catch" | b"filter" | b"cleanup");
            p.starts_statement(token) || !continues && !p.starts_type(token)
        });
        // The function may end on this very line.
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(token.kind == Tok::LBrace) - i32::from(token.kind == Tok::RBrace);
            depth < 0
        };
        if let Some(close) = skipped.iter().position(closes).filter(|&close| close > 0 && close + 1 == skipped.len())
            && (self.at(Tok::Eof) || self.starts_entity(self.token))
        {
            self.rewind(skipped[close], skipped[close - 1].span.end);
            skipped.truncate(close);
        }
        for (index, &token) in
            skipped.iter().enumerate().filter(|(_, token)| matches!(token.kind, Tok::Local | Tok::LocalId))
        {
            let name = self.name(token);
            if inst.op.is_terminator() && index > usize::from(is_named) {
                self.defer(name, TypeId::UNKNOWN);
                self.push_operand(Value::MISSING, token.span);
            }
        }
        self.locals.lost_number |=
            !is_named && !matches!(inst.op, Opcode::Store | Opcode::Br | Opcode::Ret | Opcode::Switch);
        self.body.flow_is_broken |= inst.op.is_terminator();
        let op = if inst.op.is_terminator() { Opcode::InvalidTerminator } else { Opcode::Invalid };
        Inst { block: inst.block, ..Inst::new(op, if is_named { TypeId::UNKNOWN } else { TypeId::VOID }) }
    }

    /// Skips to the next thing outside functions.
    #[cold]
    pub(super) fn recover_entity(&mut self, first: Token, said: usize) {
        self.unwind(first, said);
        let skipped = self.skip_lines(first, Self::starts_entity);
        // What the skipped text may have defined is not missed.
        for pair in skipped
            .windows(2)
            .filter(|pair| pair[0].kind == Tok::Global && matches!(pair[1].kind, Tok::LParen | Tok::Equal))
            .take(1)
        {
            let id = self.global_named(pair[0]).0;
            self.names.excused.insert(id);
        }
    }

    /// If the current line is a global or a declaration with more of the function after it, reports and skips it.
    #[cold]
    pub(super) fn skip_misplaced_entity(&mut self) -> bool {
        let first = self.token;
        let lines = std::iter::successors(Some(first), |token| self.first_on_next_line(token.span.start));
        let after = lines.take(20).find(|&token| !self.starts_entity(token) || self.word_of(token) == b"define");
        if !after.is_some_and(|after| self.starts_statement(after) && !self.starts_entity(after)) {
            return false;
        }
        self.names.is_entangled = true;
        let line = Span::new(first.span.start, line_end(self.text, first.span.start));
        if let Some(name) =
            Lexer::at(&self.text[..line.end as usize], line.start).find(|token| token.kind == Tok::Global)
        {
            let id = self.global_named(name).0;
            self.names.excused.insert(id);
        }
        let moved = crate::Edit::insert(self.body.span.start, format!("{}\n", self.written(line)));
        self.locals.inst = None;
        self.error(Code::Syntax, line, "this is not allowed inside a function")
            .help("Globals, types and declarations go at the top level. For a local variable, use `alloca`.")
            .fix("Move it above the function", vec![moved, crate::Edit::new(line, "")]);
        self.seek(line.end);
        true
    }

    /// Stops reading, since so much is wrong that the text is hardly IR.
    #[cold]
    pub(super) fn give_up(&mut self) {
        let (first, in_function) = (self.token, self.locals.function.is_some());
        let what = if in_function { "function" } else { "module" };
        self.report(Code::Limit, first.span, format!("after {MAX_ERRORS} errors, the rest of this {what} is not read"));
        if !in_function {
            self.names.is_cut_short = true;
            return self.seek(self.text.len() as u32);
        }
        if !self.at(Tok::RBrace) {
            self.skip_lines(first, |p, token| token.kind == Tok::RBrace || p.starts_entity(token));
        }
        self.locals.pending.iter_mut().for_each(|pending| pending.ty = TypeId::UNKNOWN);
        self.body.flow_is_broken = true;
    }

    /// Keeps one error of those said about a statement since `said`. Later ones of its kind add their edits to its fix;
    /// those that are merged over the whole text stay.
    #[cold]
    pub(super) fn settle(&mut self, said: usize, op: Option<Opcode>) {
        let mut kept: Option<usize> = None;
        for mut diagnostic in self.findings.diagnostics.split_off(said) {
            let stays =
                !diagnostic.is_error() || crate::code::is_merged(diagnostic.code) || diagnostic.code == Code::Limit;
            match kept.map(|index| &mut self.findings.diagnostics[index]) {
                Some(first) if !stays => {
                    if first.code == diagnostic.code
                        && let ([fix], [more]) = (&mut first.fixes[..], &mut diagnostic.fixes[..])
                    {
                        let is_apart =
                            |edit: &crate::Edit| fix.edits.last().is_some_and(|last| last.span.end < edit.span.start);
                        if more.edits.iter().all(is_apart) {
                            fix.title = format!(
                                "{}, and fix the others like it",
                                fix.title.split(", and fix").next().unwrap_or_default()
                            );
                            fix.edits.append(&mut more.edits);
                        }
                    }
                }
                _ => {
                    if let Some(op) = op.filter(|_| {
                        diagnostic.help.is_empty() && matches!(diagnostic.code, Code::Syntax | Code::MissingType)
                    }) && let Some(example) = crate::example(op)
                    {
                        diagnostic.help(format!("It is written like this: `{example}`"));
                    }
                    kept = kept.or((!stays).then_some(self.findings.diagnostics.len()));
                    self.findings.diagnostics.push(diagnostic);
                }
            }
        }
    }
}
