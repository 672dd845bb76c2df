//! Literals and aggregates (LangRef, "Constants"). A constant that does not suit its type is read as poison.

use num_bigint::BigInt;
use phiddle_ir::{ConstId, ConstKind, Feature, FloatKind, GlobalId, LlvmVersion, Span, Type, TypeId};

use super::{NameUse, ParseResult, Parser, Target};
use crate::{Code, Edit, Tok, Token, count, float};

/// Reading a decimal integer takes time quadratic in its length.
pub(super) const MAX_DIGITS: usize = 20_000;

/// The escapes of C, and how IR writes them.
const C_ESCAPES: [(u8, &str); 4] = [(b'n', "\\0A"), (b't', "\\09"), (b'r', "\\0D"), (b'0', "\\00")];

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> ParseResult<ConstId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn poison(&mut self, ty: TypeId) -> ConstId {
        self.ctx.constants.intern(ty, ConstKind::Poison)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        match (self.token.kind, self.ctx.types[ty]) {
            (Tok::Int, Type::Int(bits)) => {
                let value = self.token.value as i64;
                if bits < 63 && !(-1 << (bits - 1)..1 << bits).contains(&value) {
                    self.overflow(ty, bits, value.into());
                }
                self.bump();
                Ok(self.ctx.constants.int(ty, bits, value))
            }
            (Tok::Global | Tok::GlobalId, Type::Ptr(space)) => Ok(self.address(ty, space)),
            _ => self.nested(|p| p.other_constant(ty)),
        }
    }

    #[cold]
    fn overflow(&mut self, ty: TypeId, bits: u32, value: BigInt) {
        let (span, wrapped) = (self.token.span, self.ctx.constants.big_int(ty, bits, value));
        let wrapped = self.ctx.constants.format_int(wrapped);
        let message = format!("{} does not fit in `{}`, so it is read as {wrapped}", self.quote(span), self.show(ty));
        self.report(Code::LiteralOverflow, span, message).replace(span, &wrapped);
    }

    /// The value of the current token, which is an integer.
    pub(super) fn integer(&mut self) -> ParseResult<BigInt> {
        let written = &self.text[self.token.span.range()];
        if written.len() > MAX_DIGITS {
            return Err(self.stop(
                Code::Limit,
                self.token.span,
                &format!("a number may have at most {MAX_DIGITS} digits"),
            ));
        }
        let value = match written {
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            // The highest bit that is set is the sign.
            [b's', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16)
                .map(|value| if value.bits() == 0 { value } else { &value - (BigInt::from(1) << value.bits()) }),
            _ => BigInt::parse_bytes(written, 10),
        };
        value.ok_or_else(|| self.expected("an integer"))
    }

    /// The global that a token names, with its address as a plain `ptr`.
    pub(super) fn global_named(&mut self, token: Token) -> (GlobalId, ConstId) {
        let name = self.name(token);
        self.global_for(name)
    }

    pub(super) fn global_for(&mut self, name: phiddle_ir::Name) -> (GlobalId, ConstId) {
        *self.names.globals.entry(name).or_insert_with(|| {
            let id = self.ctx.add_global_name(name);
            (id, self.ctx.constants.intern(TypeId::PTR, ConstKind::Global(id)))
        })
    }

    fn address(&mut self, ty: TypeId, space: u32) -> ConstId {
        let token = self.token;
        let (id, plain) = self.global_named(token);
        self.bump();
        let is_intrinsic = self.ctx.global_name(id).starts_with(b"llvm.") && self.mention_intrinsic(id, token.span);
        if !is_intrinsic && self.module.global(id).is_none_or(|global| global.address_space != space) {
            self.findings.mentions.push(NameUse { target: Target::Global(id, space), span: token.span });
        }
        if space == 0 { plain } else { self.ctx.constants.intern(ty, ConstKind::Global(id)) }
    }

    /// Notes a use of a name that starts with `llvm.`, and tells whether it is a call, which needs no declaration.
    fn mention_intrinsic(&mut self, id: GlobalId, span: Span) -> bool {
        let name = &self.ctx.global_name(id)[b"llvm.".len()..];
        let is_called = self.at(Tok::LParen) && self.locals.inst.is_some();
        if is_called && matches!(name, b"dbg.value" | b"dbg.declare" | b"dbg.assign") {
            self.mention_debug_form(false, span);
        } else if !is_called && !self.is_in_attached_call {
            self.findings.mentions.push(NameUse { target: Target::Address(id), span });
        }
        is_called
    }

    /// Notes the first debug record of a function, or its first call of a debug intrinsic.
    pub(super) fn mention_debug_form(&mut self, is_record: bool, span: Span) {
        if !std::mem::replace(&mut self.locals.debug_forms[usize::from(is_record)], true) {
            self.findings.mentions.push(NameUse { target: Target::DebugForm { is_record }, span });
        }
    }

    /// Reports that the constant at `span` is `what`, and so no `ty`.
    #[cold]
    pub(super) fn unsuited(&mut self, ty: TypeId, span: Span, what: &str, instead: Option<String>) -> ConstId {
        self.broken = true;
        if self.require_complete(ty) {
            let message = format!("`{}` is {what}, but the type here is `{}`", self.quote(span), self.show(ty));
            let diagnostic = self.error(Code::InvalidConstant, span, message);
            if let Some(instead) = instead {
                diagnostic
                    .help(format!("There are no implicit conversions: write `{instead}`."))
                    .replace(span, &instead);
            }
        }
        self.poison(ty)
    }

    /// The literal that means `number` in `ty`, if there is one.
    pub(super) fn literal_for(&self, ty: TypeId, number: f64) -> Option<String> {
        match self.ctx.types[ty] {
            Type::Int(_) if number.fract() == 0.0 && number.abs() < 1e15 => Some((number as i64).to_string()),
            Type::Float(FloatKind::Double | FloatKind::Float) if number.fract() == 0.0 && number.abs() < 1e7 => {
                Some(format!("{number:.1}"))
            }
            Type::Float(kind) => {
                Some(float::spell(kind, float::from_double(number.to_bits(), kind).0, LlvmVersion::OLDEST))
            }
            Type::Ptr(_) if number == 0.0 => Some("null".into()),
            Type::Vector { .. } | Type::Array { .. } | Type::Struct { .. } | Type::Named(_) if number == 0.0 => {
                Some("zeroinitializer".into())
            }
            Type::Vector { element, .. } => {
                Some(format!("splat ({} {})", self.show(element), self.literal_for(element, number)?))
            }
            _ => None,
        }
    }

    fn other_constant(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        let (token, shape) = (self.token, self.ctx.types[ty]);
        let span = token.span;
        let constant = match (token.kind, self.word()) {
            (Tok::Int | Tok::BigInt, _) => match (self.integer()?, shape) {
                (value, Type::Int(bits) | Type::Byte(bits)) => {
                    if value.bits() > bits.into() {
                        self.overflow(ty, bits, value.clone());
                    }
                    self.ctx.constants.big_int(ty, bits, value)
                }
                _ => {
                    let instead =
                        self.written(span).parse::<i128>().ok().and_then(|number| self.literal_for(ty, number as f64));
                    self.unsuited(ty, span, "an integer", instead)
                }
            },
            (Tok::Float, _) if phiddle_ir::require_full_build() => self.parse_float_literal(ty)?,
            (Tok::Global | Tok::GlobalId, _) => {
                let errors = self.findings.diagnostics.len();
                let constant = self.unsuited(ty, span, "an address", None);
                if self.findings.diagnostics.len() > errors {
                    self.offer_load(ty, span);
                }
                constant
            }
            (Tok::LBracket | Tok::LBrace | Tok::Less, _) if !self.is_typed_again(ty) => return self.aggregate(ty),
            (_, b"c") if self.peek().kind == Tok::String => return self.bytes(ty),
            (_, word @ (b"true" | b"false")) => match i64::from(word == b"true") {
                value if ty == TypeId::I1 => self.ctx.constants.int(ty, 1, value),
                value => self.unsuited(ty, span, "an `i1`", self.literal_for(ty, value as f64)),
            },
            (_, b"null") if self.ctx.types.is_ptr(ty) => self.ctx.constants.intern(ty, ConstKind::Null),
            (_, b"null") => self.unsuited(ty, span, "a pointer", self.literal_for(ty, 0.0)),
            (_, b"none") if ty == TypeId::TOKEN => self.ctx.constants.intern(ty, ConstKind::None),
            (_, b"none") => self.unsuited(ty, span, "a token", self.literal_for(ty, 0.0)),
            (_, b"undef") => self.filler(ty, ConstKind::Undef),
            (_, b"poison") => self.filler(ty, ConstKind::Poison),
            (_, b"zeroinitializer") => match shape {
                Type::Int(_) | Type::Byte(_) => self.filler(ty, ConstKind::Int(0)),
                Type::Float(_) => self.filler(ty, ConstKind::Float([0, 0])),
                Type::Ptr(_) => self.filler(ty, ConstKind::Null),
                Type::Token => self.filler(ty, ConstKind::None),
                _ => self.filler(ty, ConstKind::Zero),
            },
            _ => return self.expression(ty),
        };
        self.bump();
        Ok(constant)
    }

    /// `undef`, `poison` or `zeroinitializer`.
    fn filler(&mut self, ty: TypeId, kind: ConstKind) -> ConstId {
        let types = &self.ctx.types;
        let no_zero = kind == ConstKind::Zero && matches!(types[ty], Type::Target { traits, .. } if traits.no_zero);
        if ty == TypeId::LABEL || no_zero || !types.is_first_class(ty) {
            return self.unsuited(ty, self.token.span, "a value", None);
        }
        if kind == ConstKind::Zero && matches!(types[ty], Type::Target { traits, .. } if traits.is_recent) {
            self.record_feature(Feature::RecentTargetType, self.token.span, None);
        }
        self.ctx.constants.intern(ty, kind)
    }

    /// The length in the text of an array or vector type, if that is the type just read.
    fn length_span(&self, ty: TypeId) -> Option<Span> {
        let (last, span) = self.last_type;
        let length = crate::Lexer::at(self.text, span.start).nth(1)?;
        (last == ty && length.kind == Tok::Int && length.span.end < span.end).then_some(length.span)
    }

    fn bytes(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        let start = self.start();
        self.bump();
        let quoted = self.token.span;
        let content = self.string()?;
        let len = match self.ctx.types[ty] {
            Type::Array { len, element } if matches!(self.ctx.types[element], Type::Int(8) | Type::Byte(8)) => {
                Some(len)
            }
            _ => None,
        };
        let Some(len) = len else {
            let array = format!("[{} x i8]", content.len());
            let (last, type_span) = self.last_type;
            let errors = self.findings.diagnostics.len();
            let constant = self.unsuited(ty, self.since(start), &format!("a `{array}`"), None);
            if last == ty && self.locals.function.is_none() && self.findings.diagnostics.len() > errors {
                self.latest()
                    .help("A string is an array of bytes; the global's name is its address.")
                    .replace(type_span, &array);
            }
            return Ok(constant);
        };
        if len != content.len() as u64 && self.text[quoted.range()].contains(&b'\n') {
            return Err(self.stop(
                Code::StringLength,
                quoted,
                "this string runs over several lines, and its length does not match its type",
            ));
        }
        let escapes = if content.contains(&b'\\') { self.c_escapes(quoted) } else { Vec::new() };
        if len != content.len() as u64 || !escapes.is_empty() {
            self.wrong_length(ty, self.since(start), len, &content, escapes);
        }
        let symbol = self.ctx.symbols.intern(&content);
        Ok(self.ctx.constants.intern(ty, ConstKind::Bytes(symbol)))
    }

    /// The edits that turn escapes written as in C into IR's.
    fn c_escapes(&self, quoted: Span) -> Vec<Edit> {
        let (mut edits, mut at) = (Vec::new(), quoted.start as usize);
        while let [first, second, third, ..] = self.text[at..quoted.end as usize] {
            let is_escape =
                first == b'\\' && (second == b'\\' || second.is_ascii_hexdigit() && third.is_ascii_hexdigit());
            let in_c = C_ESCAPES.iter().find(|escape| first == b'\\' && !is_escape && escape.0 == second);
            edits.extend(in_c.map(|escape| Edit::new((at..at + 2).into(), escape.1)));
            at += if is_escape { 2 } else { 1 };
        }
        edits
    }

    #[cold]
    fn wrong_length(&mut self, ty: TypeId, span: Span, len: u64, content: &[u8], mut edits: Vec<Edit>) {
        let (length_span, meant) = (self.length_span(ty), (content.len() - edits.len()) as u64);
        let escape = edits.first().map(|edit| (self.quote(edit.span), edit.text.clone()));
        edits.extend(length_span.filter(|_| meant != len).map(|length| Edit::new(length, meant.to_string())));
        let diagnostic = match &escape {
            Some((written, _)) if len == content.len() as u64 => self.report(
                Code::StringEscape,
                span,
                format!("`{written}` is two bytes here, as IR has no such escape"),
            ),
            _ => {
                let message = format!("this string has {}, but its type says {len}", count(content.len(), "byte"));
                self.error(Code::StringLength, span, message)
            }
        };
        if let Some((written, instead)) = escape {
            let letter = &written[1..];
            diagnostic.help(format!(
                "`{written}` is a backslash and then `{letter}`. Write the byte in hexadecimal: `{instead}`."
            ));
            diagnostic.fix(format!("Write `{instead}`"), edits);
            return;
        }
        if meant + 1 == len && content.last() != Some(&0) {
            diagnostic.help("No zero is added at the end: write `\\00` there.").replace(Span::at(span.end - 1), "\\00");
        } else if !content.is_ascii() {
            diagnostic.help("The length counts bytes. A letter outside ASCII takes several, and `\\00` takes one.");
        }
        if !edits.is_empty() {
            diagnostic.fix(format!("Make the length {meant}"), edits);
        }
    }

    fn aggregate(&mut self, ty: TypeId) -> ParseResult<ConstId> {
        let (start, open, written_type) = (self.start(), self.token.kind, self.last_type);
        self.bump();
        let packed = open == Tok::Less && self.eat(Tok::LBrace);
        let (close, what, wanted) = match (open, self.ctx.types[ty]) {
            (Tok::LBracket, Type::Array { len, .. }) => (Tok::RBracket, "an array", Some(len)),
            (Tok::LBracket, _) => (Tok::RBracket, "an array", None),
            (Tok::Less, Type::Vector { len, scalable: false, .. }) if !packed => {
                (Tok::Greater, "a vector", Some(len.into()))
            }
            (Tok::Less, _) if !packed => (Tok::Greater, "a vector", None),
            _ => {
                let fields = self.ctx.types.fields(ty).filter(|fields| fields.1 == packed);
                (Tok::RBrace, if packed { "a packed struct" } else { "a struct" }, fields.map(|f| f.0.len() as u64))
            }
        };
        let (first, mut fits) = (self.scratch.constants.len(), wanted.is_some());
        self.list(close, |p| {
            let (element_start, index) = (p.start(), p.scratch.constants.len() - first);
            let members = p.ctx.types.contained(ty);
            let member = members.get(if close == Tok::RBrace { index } else { 0 }).copied();
            let own = match member {
                Some(member) if matches!(p.token.kind, Tok::Int | Tok::Float | Tok::Global) => p.assume_type(member),
                _ => p.ty()?,
            };
            let type_span = p.since(element_start);
            let element = p.constant(own)?;
            if fits && let Some(member) = member.filter(|&member| member != own) {
                fits = false;
                p.wrong_member(ty, member, own, type_span);
            }
            p.scratch.constants.push(element);
            Ok(())
        })?;
        if packed {
            self.expect(Tok::Greater)?;
        }
        let elements = self.ctx.constants.lists.intern(&self.scratch.constants[first..]);
        self.scratch.constants.truncate(first);
        self.last_type = written_type;
        match wanted {
            None => return Ok(self.unsuited(ty, self.since(start), what, None)),
            Some(len) if fits && len != elements.len() as u64 => {
                let message =
                    format!("this has {}, but `{}` has {len}", count(elements.len(), "element"), self.show(ty));
                let length = self.length_span(ty);
                let diagnostic = self.error(Code::InvalidConstant, Span::new(start, self.last_end), message);
                diagnostic.help("Every element must be written. For all zeros, write `zeroinitializer`.");
                if let Some(length) = length {
                    diagnostic.fix(
                        format!("Make the length {}", elements.len()),
                        vec![Edit::new(length, elements.len().to_string())],
                    );
                }
            }
            _ if fits => return Ok(self.ctx.constants.intern(ty, ConstKind::Aggregate(elements))),
            _ => {}
        }
        Ok(self.poison(ty))
    }

    #[cold]
    fn wrong_member(&mut self, whole: TypeId, member: TypeId, own: TypeId, span: Span) {
        self.broken = true;
        if own != TypeId::UNKNOWN && member != TypeId::UNKNOWN {
            let (whole, member, own) = (self.show(whole), self.show(member), self.show(own));
            self.error(Code::TypeMismatch, span, format!("`{whole}` holds `{member}` here, not `{own}`"))
                .help("Each element's type must match the aggregate's type.")
                .replace(span, &member);
        }
    }
}
