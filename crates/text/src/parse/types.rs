//! Types (LangRef, "Type System"). A typed pointer such as `i8*` is read as `ptr`.

use phiddle_ir::{Feature, FloatKind, NamedType, Span, Traits, Type, TypeId, Types};

use super::names::TypeName;
use super::{NameUse, ParseResult, Parser, Reported, Target};
use crate::highlight::{is_type_word, parse_byte_type};
use crate::{Code, Tok, Token};

/// How much text one type may stand for, once the names that are short for other types are written out.
const MAX_WEIGHT: u32 = 1 << 16;

impl Parser<'_> {
    /// Whether a type can start with this token.
    pub(super) fn starts_type(&self, token: Token) -> bool {
        matches!(token.kind, Tok::IntType | Tok::LBrace | Tok::LBracket | Tok::Less | Tok::Local | Tok::LocalId)
            || is_type_word(self.word_of(token))
    }

    /// Any type but `void`.
    #[inline]
    pub(super) fn ty(&mut self) -> ParseResult<TypeId> {
        let ty = self.result_type()?;
        if ty == TypeId::VOID { Err(self.misplaced_void()) } else { Ok(ty) }
    }

    #[cold]
    fn misplaced_void(&mut self) -> Reported {
        self.error(Code::InvalidType, self.last_type.1, "no value has the type `void`")
            .help("`void` only says that a function returns nothing.");
        Reported
    }

    /// Any type.
    pub(super) fn result_type(&mut self) -> ParseResult<TypeId> {
        let start = self.start();
        let mut ty = match self.token.kind {
            Tok::IntType if (1..=Types::MAX_INT_BITS.into()).contains(&self.token.value) => {
                let ty = self.ctx.types.int(self.token.value as u32);
                self.bump();
                ty
            }
            Tok::Word if self.word() == b"ptr" => {
                self.bump();
                let ty = if self.word() == b"addrspace" { self.pointer()? } else { TypeId::PTR };
                if self.at(Tok::Star) {
                    self.star_after_ptr(start);
                }
                ty
            }
            _ => self.nested(Self::other_type)?,
        };
        if matches!(self.token.kind, Tok::Star | Tok::LParen) || self.word() == b"addrspace" {
            ty = self.suffixes(ty, start)?;
        }
        self.last_type = (ty, self.since(start));
        Ok(ty)
    }

    #[cold]
    fn star_after_ptr(&mut self, start: u32) {
        let end = self.last_end;
        while self.eat(Tok::Star) {}
        let stars = self.since(end);
        self.report(Code::InvalidType, Span::new(start, stars.end), "`ptr` takes no `*`")
            .help("A pointer to a pointer is just a `ptr` too.")
            .remove(stars, "the `*`");
    }

    fn pointer(&mut self) -> ParseResult<TypeId> {
        let space = self.address_space()?.unwrap_or(0);
        Ok(self.ctx.types.ptr(space))
    }

    /// `addrspace(N)`, if that comes next.
    #[inline]
    pub(super) fn address_space(&mut self) -> ParseResult<Option<u32>> {
        if self.eat_word("addrspace") { self.parenthesised(Self::space_number).map(Some) } else { Ok(None) }
    }

    fn space_number(&mut self) -> ParseResult<u32> {
        if !self.at(Tok::String) {
            return Ok(self.unsigned((1 << 24) - 1)? as u32);
        }
        let (span, name) = (self.token.span, self.string()?);
        let space = self.info.data_layout.find_named_space(&String::from_utf8_lossy(&name));
        space.ok_or_else(|| self.stop(Code::InvalidType, span, "the data layout names no such address space"))
    }

    fn other_type(&mut self) -> ParseResult<TypeId> {
        let token = self.token;
        let ty = match (token.kind, self.word()) {
            (Tok::Local | Tok::LocalId, _) => match self.bare_value() {
                Some(ty) => return Ok(self.assume_type(ty)),
                None => self.named_type(token),
            },
            (_, b"void") => TypeId::VOID,
            (_, b"label") => TypeId::LABEL,
            (Tok::LBracket, _) => return self.sequence(Tok::RBracket),
            (Tok::LBrace, _) => return self.structure(false),
            (Tok::Less, _) if self.peek().kind == Tok::LBrace => return self.structure(true),
            (Tok::Less, _) => return self.sequence(Tok::Greater),
            (_, b"metadata") => TypeId::METADATA,
            (_, b"token") => TypeId::TOKEN,
            (_, b"x86_amx") => TypeId::AMX,
            (_, b"target") if self.peek().kind == Tok::LParen || !token.starts_line => return self.target_type(),
            (Tok::IntType, _) => {
                let message = format!("an integer has from 1 to {} bits", Types::MAX_INT_BITS);
                return Err(self.stop(Code::InvalidType, token.span, &message));
            }
            (_, word) if let Some(bits) = parse_byte_type(word) => {
                if !(1..=Types::MAX_INT_BITS).contains(&bits) {
                    let message = format!("a byte type has from 1 to {} bits", Types::MAX_INT_BITS);
                    return Err(self.stop(Code::InvalidType, token.span, &message));
                }
                self.record_feature(Feature::ByteType, token.span, None);
                self.ctx.types.intern(Type::Byte(bits))
            }
            (_, word) => match FloatKind::from_name(word) {
                Some(kind) => kind.ty(),
                None => return self.unknown_type(),
            },
        };
        self.bump();
        Ok(ty)
    }

    /// The entry for `%name`, made if it is new.
    pub(super) fn type_name(&mut self, token: Token) -> TypeName {
        let name = self.name(token);
        *self.names.types.entry(name).or_insert_with(|| {
            if let Some(&inherited) = self.names.inherited_types.get(&name) {
                return inherited;
            }
            let id = self.ctx.types.named.push(NamedType { name, body: None, span: Span::default() });
            self.names.undefined_types += 1;
            TypeName { id, ty: self.ctx.types.intern(Type::Named(id)), weight: 0 }
        })
    }

    fn named_type(&mut self, token: Token) -> TypeId {
        let TypeName { id, ty, weight } = self.type_name(token);
        if self.ctx.types.named[id].span.is_empty() {
            self.findings.mentions.push(NameUse { target: Target::Type(id), span: token.span });
        }
        self.names.type_weight = self.names.type_weight.saturating_add(weight);
        ty
    }

    /// Whether the fields of every struct in `ty` are known. If not, the statement is broken, and what is said about
    /// it depends on the rest of the module.
    #[inline]
    pub(super) fn require_complete(&mut self, ty: TypeId) -> bool {
        let complete =
            self.names.undefined_types == 0 && ty != TypeId::UNKNOWN || !self.ctx.types.traits(ty).is_incomplete;
        if !complete {
            self.mention_incomplete(ty);
        }
        complete
    }

    #[cold]
    fn mention_incomplete(&mut self, mut ty: TypeId) {
        let types = &self.ctx.types;
        self.broken = true;
        for _ in 0..types.count() {
            match types.contained(ty).iter().find(|&&inner| types.traits(inner).is_incomplete) {
                Some(&inner) => ty = inner,
                None => break,
            }
        }
        if let Type::Named(id) = types[ty]
            && types.named[id].span.is_empty()
        {
            self.findings.mentions.push(NameUse { target: Target::TypeBody(id), span: self.last_type.1 });
        }
    }

    /// What follows `type` in a definition, with its weight; nothing for `opaque`.
    pub(super) fn type_definition(&mut self) -> ParseResult<Option<(TypeId, u32)>> {
        if self.eat_word("opaque") {
            return Ok(None);
        }
        let (start, packed) = (self.start(), self.at(Tok::Less) && self.peek().kind == Tok::LBrace);
        if packed || self.at(Tok::LBrace) {
            return Ok(Some((self.structure(packed)?, 0)));
        }
        self.names.type_weight = 0;
        let ty = self.ty()?;
        let weight = self.names.type_weight.saturating_add(self.last_end - start);
        if weight > MAX_WEIGHT || Self::nesting(&self.show(ty)) > super::MAX_DEPTH {
            let most = format!("{} KiB or {} levels", MAX_WEIGHT >> 10, super::MAX_DEPTH);
            let message = format!("with its named types expanded, this type has more than {most}");
            return Err(self.stop(Code::Limit, self.since(start), &message));
        }
        Ok(Some((ty, weight)))
    }

    fn nesting(type_text: &str) -> u32 {
        let depths = type_text.bytes().scan(0u32, |depth, byte| {
            *depth = (*depth + u32::from(b"[{(".contains(&byte))).saturating_sub(b"]})".contains(&byte).into());
            Some(*depth)
        });
        depths.max().unwrap_or(0)
    }

    /// The type of an array's element or a struct's field.
    fn member_type(&mut self, container: &str) -> ParseResult<TypeId> {
        let ty = self.ty()?;
        match self.ctx.types[ty] {
            Type::Amx if container == "a struct" => Ok(ty),
            Type::Label | Type::Metadata | Type::Token | Type::Function(_) | Type::Amx => {
                let message = format!("{container} cannot hold `{}`", self.show(ty));
                Err(self.stop(Code::InvalidType, self.last_type.1, &message))
            }
            _ => Ok(ty),
        }
    }

    fn structure(&mut self, packed: bool) -> ParseResult<TypeId> {
        self.eat(Tok::Less);
        self.bump();
        let first = self.scratch.types.len();
        self.list(Tok::RBrace, |p| p.member_type("a struct").map(|field| p.scratch.types.push(field)))?;
        if packed {
            self.expect(Tok::Greater)?;
        }
        let ty = self.ctx.types.tuple(&self.scratch.types[first..], packed);
        self.scratch.types.truncate(first);
        Ok(ty)
    }

    fn sequence(&mut self, close: Tok) -> ParseResult<TypeId> {
        let (start, is_vector) = (self.start(), close == Tok::Greater);
        self.bump();
        let scalable = is_vector && self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let header = self.unsigned(if is_vector { u32::MAX.into() } else { u64::MAX });
        let len = header.and_then(|len| self.expect_word("x").map(|()| len)).inspect_err(|Reported| {
            self.latest().help("An array type is written `[4 x i32]`, and a vector type `<4 x i32>`.");
        })?;
        let element = self.member_type(if is_vector { "a vector" } else { "an array" })?;
        self.expect(close)?;
        let fault = match self.ctx.types[element] {
            _ if !is_vector => return Ok(self.ctx.types.intern(Type::Array { len, element })),
            _ if len == 0 => "a vector has at least one lane",
            Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_) | Type::Unknown => {
                return Ok(self.ctx.types.intern(Type::Vector { len: len as u32, scalable, element }));
            }
            _ => "a vector holds only integers, bytes, floating-point numbers or pointers",
        };
        Err(self.stop(Code::InvalidType, self.since(start), fault))
    }

    fn target_type(&mut self) -> ParseResult<TypeId> {
        let start = self.start();
        self.bump();
        self.expect(Tok::LParen)?;
        let (name, mut types, mut ints) = (self.string_symbol()?, Vec::new(), Vec::new());
        while self.eat(Tok::Comma) {
            if self.at(Tok::Int) || !ints.is_empty() { ints.push(self.u32()?) } else { types.push(self.result_type()?) }
        }
        self.expect(Tok::RParen)?;
        let counts = (types.len(), ints.len());
        let wanted = match &self.ctx.symbols[name] {
            b"aarch64.svcount" => (0, 0),
            b"riscv.vector.tuple" => (1, 1),
            b"amdgcn.named.barrier" => (0, 1),
            _ => counts,
        };
        if &self.ctx.symbols[name] == b"amdgpu.stridemark" && (counts.0 > 0 || counts.1 > 1) {
            self.record_feature(Feature::StrideMarkParameters, self.since(start), None);
        }
        if counts != wanted {
            let message =
                format!("this takes {} and {}", crate::count(wanted.0, "type"), crate::count(wanted.1, "number"));
            return Err(self.stop(Code::InvalidType, self.since(start), &message));
        }
        let (types, ints) = (self.ctx.types.lists.intern(&types), self.ctx.ints.intern(&ints));
        let traits = Traits::of_target(&self.ctx.symbols[name]);
        Ok(self.ctx.types.intern(Type::Target { name, types, ints, traits }))
    }

    /// Reads any `*` and parameter lists after a type.
    fn suffixes(&mut self, mut ty: TypeId, start: u32) -> ParseResult<TypeId> {
        loop {
            if self.at(Tok::LParen) {
                ty = self.nested(|p| p.function_type(ty, start))?;
                continue;
            }
            let pointer = match self.word() {
                b"addrspace" => self.pointer()?,
                _ if self.at(Tok::Star) => TypeId::PTR,
                _ => return Ok(ty),
            };
            if !self.eat(Tok::Star) {
                return Err(self.expected("`*`"));
            }
            if matches!(ty, TypeId::VOID | TypeId::LABEL | TypeId::METADATA | TypeId::TOKEN | TypeId::AMX) {
                while self.eat(Tok::Star) {}
                let (span, pointee) = (self.since(start), self.show(ty));
                self.report(Code::UnknownType, span, format!("there is no type `{pointee}*`"))
                    .help("Every pointer has the type `ptr`, whatever it points to.")
                    .replace(span, "ptr");
            }
            ty = pointer;
        }
    }

    /// Refuses a type that no function can return.
    pub(super) fn check_result(&mut self, ty: TypeId, span: Span) -> ParseResult<()> {
        if matches!(self.ctx.types[ty], Type::Label | Type::Metadata | Type::Function(_)) {
            return Err(self.stop(Code::InvalidType, span, &format!("a function cannot return `{}`", self.show(ty))));
        }
        Ok(())
    }

    /// The type of a parameter.
    pub(super) fn param_type(&mut self) -> ParseResult<TypeId> {
        let ty = self.ty()?;
        match self.ctx.types[ty] {
            Type::Named(id) if self.ctx.types.named[id].span.is_empty() => drop(self.require_complete(ty)),
            _ if ty != TypeId::LABEL && self.ctx.types.is_first_class(ty) => {}
            _ => {
                let message = format!("a parameter cannot have the type `{}`", self.show(ty));
                self.error(Code::InvalidType, self.last_type.1, message).help("Pass a `ptr` instead.");
            }
        }
        Ok(ty)
    }

    fn function_type(&mut self, result: TypeId, start: u32) -> ParseResult<TypeId> {
        self.check_result(result, self.since(start))?;
        self.bump();
        let (first, mut variadic) = (self.scratch.types.len(), false);
        self.list(Tok::RParen, |p| {
            variadic = p.eat_last_dots()?;
            if !variadic {
                let param = p.param_type()?;
                p.scratch.types.push(param);
            }
            Ok(())
        })?;
        let ty = self.ctx.types.function(result, &self.scratch.types[first..], variadic);
        self.scratch.types.truncate(first);
        Ok(ty)
    }

    /// Takes `...`, which must end its list.
    pub(super) fn eat_last_dots(&mut self) -> ParseResult<bool> {
        let found = self.eat(Tok::Dots);
        if found && !self.at(Tok::RParen) { Err(self.expected("`)` after `...`")) } else { Ok(found) }
    }
}
