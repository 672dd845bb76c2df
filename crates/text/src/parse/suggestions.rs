//! What people write instead of IR: habits from C and assembly, older LLVM, and text damaged by copying.

use phiddle_ir::{AttrKind, CallConv, ConstId, FloatKind, Linkage, Opcode, Span, TypeId};

use super::{ParseResult, Parser, Reported};
use crate::highlight::is_constant_word;
use crate::lines::line_end;
use crate::{Code, Edit, Lexer, Tok, line_start, list, nearest};

/// Other languages' names for types.
const TYPE_NAMES: [(&str, &str); 9] = [
    ("i1", "bool boolean"),
    ("i8", "char byte u8 int8 int8_t uint8_t sbyte ubyte"),
    ("i16", "short u16 int16 int16_t uint16_t"),
    ("i32", "int uint unsigned integer u32 int32 int32_t uint32_t"),
    ("i64", "long u64 usize isize size_t int64 int64_t uint64_t"),
    ("float", "f32"),
    ("double", "f64 real"),
    ("ptr", "pointer string str"),
    ("<1 x i64>", "x86_mmx"),
];

/// Other languages' names for instructions, what IR has for them, and why.
const INSTRUCTION_NAMES: [(&str, &[&str], &str); 13] = [
    ("div idiv", &["sdiv", "udiv", "fdiv"], "Division is signed, unsigned or floating-point."),
    ("rem mod", &["srem", "urem", "frem"], "A remainder is signed, unsigned or floating-point."),
    ("shr sar", &["ashr", "lshr"], "`ashr` copies the sign bit, and `lshr` shifts zeros in."),
    ("jmp jump goto branch b", &["br"], "A jump is written `br label %next`."),
    ("return", &["ret"], "A return is written `ret i32 %x`, or `ret void`."),
    ("cmp compare", &["icmp", "fcmp"], "A comparison is written `icmp slt i32 %a, %b`."),
    ("gep", &["getelementptr"], "The name is written in full."),
    ("alloc", &["alloca"], "Stack memory is allocated with `alloca`."),
    ("not", &[], "Flip the bits with `xor i32 %x, -1`, or an `i1` with `xor i1 %c, true`."),
    ("neg", &[], "Negate with `sub i32 0, %x`, or with `fneg` for floating-point."),
    ("mov move copy set let", &[], COPY_ADVICE),
    ("if else while for", &[], "Control flow is made of blocks and `br i1 %condition, label %then, label %else`."),
    ("malloc free print printf", &[], "Declare the C library's function, and `call` it."),
];

const STRING_ADVICE: &str =
    "Put it in a global, as in `@text = constant [3 x i8] c\"hi\\00\"`, and use that global's address.";

const COPY_ADVICE: &str = "IR has no assignment or copy: a name is the result of an instruction. Use the value itself \
                           wherever it is needed, or keep a variable in memory with `alloca` and `store`.";

impl Parser<'_> {
    /// Reports syntax that LLVM has dropped. All such places become one diagnostic with one fix.
    #[cold]
    pub(super) fn old_syntax(&mut self, span: Span, message: &str, edit: Edit) {
        self.report(Code::OldSyntax, span, message).fix("Update to today's syntax", vec![edit]);
    }

    /// The text of what a typed pointer points to.
    pub(super) fn pointee_text(&self, pointer: Span) -> Option<Span> {
        let mut pointee = self.text[pointer.range()].strip_suffix(b"*")?.trim_ascii_end();
        if let Some(at) = memchr::memmem::rfind(pointee, b"addrspace(")
            .filter(|&at| !pointee[at..].contains(&b'*') && pointee.ends_with(b")"))
        {
            pointee = pointee[..at].trim_ascii_end();
        }
        Some(Span::new(pointer.start, pointer.start + pointee.len() as u32))
    }

    /// Reads a type from a span that has been read before.
    pub(super) fn type_in(&mut self, span: Span) -> ParseResult<TypeId> {
        let saved = (self.token, self.last_end, self.last_type, self.findings.diagnostics.len(), self.broken);
        let lexer = std::mem::replace(&mut self.lexer, Lexer::at(&self.text[..span.end as usize], span.start));
        self.bump();
        let ty = self.result_type().unwrap_or(TypeId::UNKNOWN);
        // A statement that is broken with no diagnostic would escape the verifier.
        self.findings.diagnostics.truncate(saved.3);
        self.broken = saved.4;
        (self.lexer, self.token, self.last_end, self.last_type) = (lexer, saved.0, saved.1, saved.2);
        Ok(ty)
    }

    /// The type of the local that the current token names, if it stands where its type should.
    pub(super) fn bare_value(&mut self) -> Option<TypeId> {
        self.locals.inst.filter(|_| self.depth <= 1)?;
        let name = self.name(self.token);
        let value = self.local(name)?;
        let is_type = self.names.types.get(&name).is_some_and(|ty| !self.ctx.types.named[ty.id].span.is_empty());
        let next = self.peek();
        let ends = next.starts_line
            || matches!(next.kind, Tok::Comma | Tok::RParen | Tok::RBrace | Tok::Eof)
            || self.word_of(next) == b"to";
        (ends && !is_type).then(|| self.body.type_of(self.ctx, value))
    }

    /// Reports that the current token lacks its type, and goes on with `ty`.
    #[cold]
    pub(super) fn assume_type(&mut self, ty: TypeId) -> TypeId {
        let span = self.token.span;
        self.broken = true;
        if ty != TypeId::UNKNOWN {
            let shown = self.show(ty);
            self.error(Code::MissingType, span, format!("`{}` needs its type before it", self.quote(span)))
                .replace(Span::at(span.start), &format!("{shown} "));
        }
        self.last_end = span.start;
        ty
    }

    #[cold]
    pub(super) fn unknown_type(&mut self) -> ParseResult<TypeId> {
        let (span, word) = (self.token.span, String::from_utf8_lossy(self.word()));
        let of_literal = match (self.token.kind, &*word) {
            (Tok::Int, _) => Some(TypeId::I32),
            (Tok::Float, _) => Some(FloatKind::Double.ty()),
            (Tok::Global, _) | (_, "null") => Some(TypeId::PTR),
            (_, "true" | "false") => Some(TypeId::I1),
            _ => None,
        };
        if let Some(ty) = of_literal.filter(|_| self.depth == 1 && self.locals.inst.is_some() && !self.is_cut_short()) {
            return Ok(self.assume_type(ty));
        }
        let lower = word.to_ascii_lowercase();
        let foreign = TYPE_NAMES.iter().find(|entry| entry.0 == lower || entry.1.split(' ').any(|name| name == lower));
        if let Some(&(name, _)) = foreign {
            self.report(Code::UnknownType, span, format!("IR has no type `{word}`"))
                .help(format!(
                    "Write `{name}`. An integer type is `i` and a width, and has no sign; every pointer is `ptr`."
                ))
                .replace(span, name);
            self.bump();
            let types = &mut self.ctx.types;
            return Ok(match (name, FloatKind::from_name(name.as_bytes()), name[1..].parse()) {
                (_, Some(kind), _) => kind.ty(),
                (_, _, Ok(bits)) => types.int(bits),
                ("ptr", ..) => TypeId::PTR,
                _ => types.intern(phiddle_ir::Type::Vector { len: 1, scalable: false, element: TypeId::I64 }),
            });
        }
        let words = [
            "void",
            "ptr",
            "label",
            "metadata",
            "token",
            "i16",
            "i32",
            "i64",
            "dso_local",
            "inbounds",
            "volatile",
            "atomic",
        ];
        let words = words
            .into_iter()
            .chain(FloatKind::ALL.iter().map(|kind| kind.name()))
            .chain(CallConv::NAMES.iter().copied());
        let words = words
            .chain(AttrKind::ALL.iter().map(|kind| kind.name()))
            .chain(Linkage::ALL.iter().map(|linkage| linkage.name()));
        Err(self.expected_one_of("a type", words))
    }

    /// Whether a type stands where only a value of `ty` belongs, as in `add i32 %a, i32 %b`.
    pub(super) fn is_typed_again(&self, ty: TypeId) -> bool {
        match self.token.kind {
            Tok::IntType => !self.token.starts_line,
            Tok::Word => !self.token.starts_line && crate::highlight::is_type_word(self.word()),
            Tok::Less => {
                self.ctx.types.lanes(ty).is_some()
                    && self.ahead().nth(1).is_some_and(|token| self.word_of(token) == b"x")
            }
            _ => false,
        }
    }

    #[cold]
    pub(super) fn drop_repeated_type(&mut self, ty: TypeId) -> ParseResult<()> {
        let (start, written) = (self.start(), self.last_type);
        self.ty()?;
        let (span, whole) = (self.since(start), Span::new(start, self.start()));
        if self.is_cut_short() || !self.starts_operand() || self.is_typed_again(ty) {
            return Err(self.stop(
                Code::Syntax,
                span,
                &format!("expected a value, found the type `{}`", self.quote(span)),
            ));
        }
        self.last_type = written;
        self.error(Code::Syntax, span, "this value's type has been given already").remove(whole, "the type");
        self.operand(ty)
    }

    /// Explains that the global at `span` is an address, where a `ty` was wanted.
    pub(super) fn offer_load(&mut self, ty: TypeId, span: Span) {
        let (place, (last, type_span)) = (self.locals.helper_place, self.last_type);
        let (line, text) = (format!("load {}, ptr {}", self.show(ty), self.written(span)), self.text);
        let name = format!("%loaded.{}", span.start - self.body.span.start.min(span.start));
        let diagnostic =
            self.latest().help("A global's name is its address, which is a `ptr`. To get what is there, `load` it.");
        if let Some(place) = place {
            let edits =
                vec![crate::insert_line_before(text, place, &format!("{name} = {line}")), Edit::new(span, name)];
            diagnostic.fix(format!("Insert `{line}`"), edits);
        }
        if last == ty {
            diagnostic.fix("Write the type `ptr`", vec![Edit::new(type_span, "ptr")]);
        }
    }

    /// Explains what stands where a constant of `ty` belongs.
    #[cold]
    pub(super) fn not_a_value(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        let (token, word, next) = (self.token, self.quote(self.token.span), self.peek());
        let (span, before) = (token.span, Span::at(token.span.start));
        let name = self.ctx.symbols.find(self.word()).map(phiddle_ir::Name::from);
        match token.kind {
            _ if self.is_cut_short() => return Err(self.expected("a value")),
            Tok::Local | Tok::LocalId => {
                self.error(Code::InvalidConstant, span, format!("expected a constant, found `{word}`")).help(
                    "Build the value with instructions, such as `insertvalue` or `insertelement`. A global is \
                    written with `@`.",
                )
            }
            Tok::String if self.ctx.types.is_aggregate(ty) => {
                self.error(Code::Syntax, span, "a string constant starts with `c`").replace(before, "c")
            }
            Tok::Word if next.kind == Tok::Error && next.span.start == span.end => {
                self.bump();
                return Err(self.strange_character());
            }
            // The string has been taken for an attribute.
            Tok::RParen | Tok::Comma if self.text[..self.last_end as usize].ends_with(b"\"") => {
                self.error(Code::InvalidConstant, Span::at(self.last_end), "a string cannot be an operand")
                    .help(STRING_ADVICE);
                return Err(Reported);
            }
            Tok::Word | Tok::LParen
                if self.locals.inst.is_some()
                    && (self.opcode().is_some() || self.opcode_of(next).is_some() && !next.starts_line) =>
            {
                self.error(Code::Syntax, span, "an operand cannot be an instruction")
                    .help("Instructions do not nest. Give each its own line and a name, and use that name here.");
                return Err(Reported);
            }
            Tok::String => self.error(Code::InvalidConstant, span, "a string cannot be an operand").help(STRING_ADVICE),
            Tok::Word if next.kind == Tok::LParen && self.ctx.types.is_ptr(ty) => {
                self.error(Code::Syntax, span, "a function's name starts with `@`").replace(before, "@")
            }
            Tok::Word if name.is_some_and(|name| self.local(name).is_some()) => self
                .error(Code::Syntax, span, format!("a local value is written with `%`, as `%{word}`"))
                .replace(before, "%"),
            Tok::Word if matches!(&*word, "NULL" | "nullptr" | "nil") => {
                self.error(Code::Syntax, span, "the null pointer is written `null`").replace(span, "null")
            }
            _ => {
                return Err(
                    self.expected_one_of("a value", ["true", "false", "null", "undef", "poison", "zeroinitializer"])
                );
            }
        };
        self.bump();
        Ok(self.poison(ty))
    }

    /// Reports the current token, which is no part of IR.
    #[cold]
    pub(super) fn strange_character(&mut self) -> Reported {
        let span = self.token.span;
        let (character, line) = (self.written(span), Span::new(span.start, line_end(self.text, span.start)));
        let rest = self.written(line);
        let plain = |c: char| match c {
            '“' | '”' | '„' => '"',
            '−' | '–' | '—' | '‑' => '-',
            '×' => 'x',
            other => other,
        };
        let diagnostic = self.error(
            Code::Syntax,
            span,
            format!("`{}` has no meaning here", crate::message_format::excerpt(character.as_bytes())),
        );
        match character.chars().next().unwrap_or_default() {
            c if plain(c) != c => {
                diagnostic.help("A word processor or a web page has changed it.");
                diagnostic
                    .fix("Use plain characters", vec![Edit::new(line, rest.chars().map(plain).collect::<String>())]);
            }
            '\'' => drop(
                diagnostic
                    .help("A character is written as its number, such as `i8 65`; a string goes in double quotes."),
            ),
            '\x1b' => {
                diagnostic.message = "this starts a terminal's colour code".into();
                diagnostic.help("Save the text without colours. The page and `verify --fragment` ignore them.");
            }
            '/' if character.starts_with("/*") => diagnostic.message = "this comment has no closing `*/`".into(),
            '+' | '-' | '/' | '&' => drop(
                diagnostic.help("IR has no operators. Each step is an instruction, as in `%sum = add i32 %a, %b`."),
            ),
            '.' if character.len() > 1 && character[1..].parse::<u64>().is_ok() => {
                diagnostic.replace(Span::at(span.start), "0");
            }
            _ => {}
        }
        Reported
    }

    /// Reports what the lexer skipped between two offsets.
    pub(super) fn take_strays(&mut self, from: u32, to: u32) {
        let first = self.lexer.strays.iter().rposition(|stray| stray.start < from).map_or(0, |before| before + 1);
        let mut strays = self.lexer.strays.split_off(first);
        strays.sort_by_cached_key(|stray| stray.start);
        strays.dedup();
        (self.locals.block, self.locals.inst) = (None, None);
        for span in strays.into_iter().filter(|stray| stray.end <= to) {
            let (message, title, edit) = match self.text[span.range()] {
                [b'/', ..] => (
                    "a comment starts with `;`",
                    "Use `;` for comments",
                    Edit::new(Span::new(span.start, span.start + 2), ";"),
                ),
                [b'#', ..] => (
                    "a comment starts with `;`",
                    "Use `;` for comments",
                    Edit::new(Span::new(span.start, span.start + 1), ";"),
                ),
                [b'`', ..] => ("this is a Markdown fence, which is not IR", "Remove the fences", Edit::new(span, "")),
                [0xc2, 0xa0] => (
                    "this is a no-break space, as in text copied from a page",
                    "Use plain spaces",
                    Edit::new(span, " "),
                ),
                _ => ("this looks like a space, but is another character", "Use plain spaces", Edit::new(span, " ")),
            };
            self.report(Code::StrayText, span, message).fix(title, vec![edit]);
        }
    }

    /// Reads a line of a function that starts like no instruction.
    #[cold]
    pub(super) fn odd_statement(&mut self) {
        let (first, second) = (self.token, self.peek());
        let (span, is_local) = (first.span, matches!(first.kind, Tok::Local | Tok::LocalId));
        let is_outdented = line_start(self.text, span.start) == span.start;
        let is_alone = second.starts_line && first.starts_line && (self.locals.block.is_none() || is_outdented);
        let after_equal = self.peek_opcode(2).filter(|_| second.kind == Tok::Equal);
        if is_local && second.kind == Tok::Colon || is_alone && first.kind == Tok::Word {
            let whole = if is_local { span.to(second.span) } else { span };
            let label = format!("{}:", self.written(span).trim_start_matches('%'));
            self.locals.inst = None;
            self.error(Code::Syntax, whole, "a label is its name and a colon, with no `%`").replace(whole, &label);
            self.seek(whole.end);
            return self.labelled_block(first, whole);
        }
        let (name, op) = match (first.kind, self.opcode_of(second), after_equal) {
            (Tok::Local | Tok::LocalId, Some(op), _) if !second.starts_line => {
                self.error(Code::Syntax, Span::at(span.end), "expected `=` after the result's name")
                    .replace(Span::at(span.end), " =");
                self.bump();
                (Some(first), op)
            }
            (Tok::Word | Tok::Global, _, Some(op)) => {
                let sigil = Span::new(span.start, span.start + u32::from(first.kind == Tok::Global));
                self.error(Code::Syntax, span, "the name of an instruction's result starts with `%`")
                    .replace(sigil, "%");
                self.seek(second.span.end);
                (Some(first), op)
            }
            _ if is_local && second.kind == Tok::Equal => {
                self.seek(second.span.end);
                (Some(first), Opcode::Invalid)
            }
            // Most likely a result whose name or `=` is damaged.
            _ => (is_local.then_some(first), Opcode::Invalid),
        };
        self.statement(first, name, op);
    }

    #[cold]
    pub(super) fn unknown_instruction(&mut self) -> Reported {
        let (span, word) = (self.token.span, self.quote(self.token.span));
        let after_equal = self.text[..self.last_end as usize].ends_with(b"=") && !self.token.starts_line;
        let is_value = self.starts_operand() || is_constant_word(self.word());
        if after_equal && is_value {
            self.error(Code::UnknownInstruction, span, format!("expected an instruction, found `{word}`"))
                .help(COPY_ADVICE);
            return Reported;
        }
        if matches!(self.token.kind, Tok::Local | Tok::LocalId) && !self.token.starts_line || !self.at(Tok::Word) {
            return self.expected_here("an instruction");
        }
        let lower = word.to_ascii_lowercase();
        let known = INSTRUCTION_NAMES.iter().find(|entry| entry.0.split(' ').any(|name| name == lower));
        let near = nearest(&word, Opcode::ALL.iter().map(|op| op.name()));
        let diagnostic = self.error(Code::UnknownInstruction, span, format!("there is no instruction `{word}`"));
        match (known, near) {
            (Some(&(_, names, advice)), _) => {
                names.iter().fold(diagnostic.help(advice), |d, name| d.replace(span, name))
            }
            (_, Some(near)) => diagnostic.help(format!("Did you mean {}?", list([near], ""))).replace(span, near),
            _ => diagnostic,
        };
        Reported
    }

    /// As [`Self::expected`], where the current token starts its statement and so is itself at fault.
    fn expected_here(&mut self, what: &str) -> Reported {
        let after_equal = self.text[..self.last_end as usize].ends_with(b"=");
        self.token.starts_line &= after_equal;
        self.expected(what)
    }

    /// Reads something at the top level that starts like nothing that belongs there.
    #[cold]
    pub(super) fn odd_entity(&mut self) -> ParseResult<()> {
        let (token, word) = (self.token, self.quote(self.token.span));
        let line = &self.text[..line_end(self.text, token.span.start) as usize];
        let names_function = || {
            let tokens: Vec<_> = Lexer::at(line, token.span.start).map(|token| token.kind).collect();
            tokens
                .windows(2)
                .any(|pair| pair == [Tok::Global, Tok::LParen])
                .then(|| tokens.last() == Some(&Tok::LBrace))
        };
        if self.opcode().is_some()
            || self.peek_opcode(2).is_some() && self.peek().kind == Tok::Equal
            || matches!(token.kind, Tok::Label | Tok::LabelId)
        {
            self.error(Code::Syntax, token.span, "this is outside any function")
                .help("Instructions go in a function's body, as in `define i32 @main() { … }`.");
            return Err(Reported);
        }
        if let Some(has_body) = names_function().filter(|_| token.kind == Tok::Word || self.starts_type(token)) {
            let keyword = if has_body { "define" } else { "declare" };
            let place = if self.starts_type(token) { Span::at(token.span.start) } else { token.span };
            let text = if place.is_empty() { format!("{keyword} ") } else { keyword.into() };
            self.error(Code::Syntax, token.span, format!("this function must start with `{keyword}`"))
                .replace(place, &text);
            return self.function(has_body);
        }
        if word == "deplibs" {
            let whole = Span::new(line_start(self.text, token.span.start), line.len() as u32);
            self.old_syntax(token.span, "LLVM no longer has `deplibs`", Edit::new(whole, ""));
            return Err(Reported);
        }
        self.token.starts_line = false;
        Err(self.expected_one_of(
            "a function, a global, a type or metadata",
            ["define", "declare", "attributes", "target", "source_filename"],
        ))
    }
}
