//! Attributes and calling conventions. Whether an attribute suits its type is the verifier's business.

use phiddle_ir::{Attr, AttrForm, AttrKind, AttrPlace, AttrSet, AttrValue, CallConv, Feature, Span, Type};

use super::{ParseResult, Parser, Reported};
use crate::{Code, Edit, Tok, list};

const ACCESS_KINDS: [&str; 4] = ["none", "read", "write", "readwrite"];

const FP_CLASSES: [(&str, u64); 16] = [
    ("all", 0x3ff),
    ("nan", 3),
    ("snan", 1),
    ("qnan", 2),
    ("inf", 0x204),
    ("ninf", 4),
    ("pinf", 0x200),
    ("norm", 0x108),
    ("nnorm", 8),
    ("pnorm", 0x100),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
];

/// The string attributes that mean what `denormal_fpenv` does with `modes`.
fn spell_denormal_strings(modes: u64) -> String {
    let get_mode =
        |index: u64| ["ieee", "preserve-sign", "positive-zero", "dynamic"][(modes >> (2 * index) & 3) as usize];
    let default = format!(r#""denormal-fp-math"="{},{}""#, get_mode(0), get_mode(1));
    if modes >> 4 == modes & 15 {
        default
    } else {
        format!(r#"{default} "denormal-fp-math-f32"="{},{}""#, get_mode(2), get_mode(3))
    }
}

impl Parser<'_> {
    /// The attributes that come next, which may be none.
    #[inline]
    pub(super) fn attrs(&mut self, place: AttrPlace) -> ParseResult<AttrSet> {
        if matches!(self.token.kind, Tok::Word | Tok::String | Tok::GroupId) {
            self.attr_run(place, false)
        } else {
            Ok(AttrSet::EMPTY)
        }
    }

    pub(super) fn attr_run(&mut self, place: AttrPlace, in_group: bool) -> ParseResult<AttrSet> {
        let first = self.scratch.attrs.len();
        loop {
            let (kind, value) = match self.token.kind {
                Tok::Word => match AttrKind::from_name(self.word()) {
                    Some(kind) => (kind, self.attr_value(kind, place, in_group)?),
                    None => break,
                },
                Tok::GroupId if place == AttrPlace::Function && !in_group && self.token.value <= u32::MAX.into() => {
                    let number = self.token.value;
                    self.bump();
                    (AttrKind::Group, AttrValue::Int(number))
                }
                Tok::String => {
                    let key = self.string_symbol()?;
                    let value = if self.eat(Tok::Equal) { self.string_symbol()? } else { Default::default() };
                    (AttrKind::String, AttrValue::Pair(key, value))
                }
                _ => break,
            };
            self.scratch.attrs.push(Attr { kind, value });
        }
        let set = self.ctx.attrs.intern(&self.scratch.attrs[first..]);
        self.scratch.attrs.truncate(first);
        Ok(set)
    }

    fn attr_value(&mut self, kind: AttrKind, place: AttrPlace, in_group: bool) -> ParseResult<AttrValue> {
        let start = self.start();
        self.bump();
        let value = match kind.form() {
            AttrForm::Flag => AttrValue::None,
            AttrForm::Align | AttrForm::StackAlign => {
                let align = match () {
                    () if in_group => self.expect(Tok::Equal).and_then(|()| self.alignment())?,
                    () if kind == AttrKind::Align && !self.at(Tok::LParen) => self.alignment()?,
                    () => self.parenthesised(Self::alignment)?,
                };
                AttrValue::Int(align.map_or(1, |align| align.bytes()))
            }
            AttrForm::OptionalBytes if !self.at(Tok::LParen) => AttrValue::None,
            AttrForm::Bytes | AttrForm::OptionalBytes => match self.parenthesised(|p| p.unsigned(u64::MAX))? {
                0 => return Err(self.stop(Code::Attribute, self.since(start), "the number of bytes cannot be zero")),
                bytes => AttrValue::Int(bytes),
            },
            AttrForm::Type if !self.at(Tok::LParen) => self.untyped_attr(kind, start)?,
            AttrForm::Type => AttrValue::Type(self.parenthesised(Self::ty)?),
            AttrForm::Range => self.parenthesised(Self::range)?,
            AttrForm::UwTable if !self.at(Tok::LParen) => AttrValue::None,
            form => {
                let open = self.start();
                let meaning = self.parenthesised(|p| p.attr_args(form))?;
                AttrValue::Args(meaning, self.normal_spelling(self.since(open)))
            }
        };
        if !kind.applies_to(place) && kind != AttrKind::Align {
            self.misplaced_attr(kind, place, self.since(start));
        }
        let (feature, replacement) = match (kind, value) {
            (AttrKind::Flatten | AttrKind::NoIpa | AttrKind::NoOutline, _) => (Feature::InliningAttribute, None),
            (AttrKind::DeadOnReturn, AttrValue::Int(_)) => (Feature::DeadOnReturnSize, None),
            (AttrKind::ElementType, _) if place == AttrPlace::Result => (Feature::ElementTypeOnResult, None),
            (AttrKind::DenormalFpEnv, AttrValue::Args(modes, _)) => {
                (Feature::DenormalFpEnv, Some(spell_denormal_strings(modes)))
            }
            _ => return Ok(value),
        };
        self.record_feature(feature, self.since(start), replacement);
        Ok(value)
    }

    /// What stands between the parentheses of `denormal_fpenv`; see [`AttrForm::DenormalFpEnv`].
    fn parse_denormal_modes(&mut self) -> ParseResult<u64> {
        let parse_pair = |p: &mut Self| {
            let output = p.choice(&AttrForm::DENORMAL_MODES)?;
            let input = if p.eat(Tok::Bar) { p.choice(&AttrForm::DENORMAL_MODES)? } else { output };
            Ok((output | input << 2) as u64)
        };
        if self.eat_key(&["float"]).is_some() {
            return Ok(parse_pair(self)? << 4);
        }
        let default = parse_pair(self)?;
        if !self.eat(Tok::Comma) {
            return Ok(default | default << 4);
        }
        self.eat_key(&["float"]).ok_or_else(|| self.expected("`float:`"))?;
        Ok(default | parse_pair(self)? << 4)
    }

    #[cold]
    fn misplaced_attr(&mut self, kind: AttrKind, place: AttrPlace, span: Span) {
        let places =
            [(AttrPlace::Function, "a function"), (AttrPlace::Param, "a parameter"), (AttrPlace::Result, "a result")];
        let here = places.iter().find(|entry| entry.0 == place).map_or("", |entry| entry.1);
        let allowed: Vec<_> = places.iter().filter(|entry| kind.applies_to(entry.0)).map(|entry| entry.1).collect();
        let help = format!(
            "It is for {}. A result's attributes go before its type, a parameter's after its type, and a \
             function's after the parameters.",
            allowed.join(" or ")
        );
        self.error(Code::Attribute, span, format!("`{kind}` does not apply to {here}"))
            .help(help)
            .remove(span, &format!("`{kind}`"));
    }

    /// `byval` or the like, as written before it named a type.
    #[cold]
    fn untyped_attr(&mut self, kind: AttrKind, start: u32) -> ParseResult<AttrValue> {
        let span = self.since(start);
        let Some(pointee) = self.pointee_text(self.last_type.1) else {
            self.error(Code::Attribute, span, format!("`{kind}` needs a type"))
                .help(format!("Name what the pointer points to, as in `{kind}(i32)`."));
            return Err(Reported);
        };
        let message = format!("`{kind}` has needed a type since LLVM 13");
        self.old_syntax(span, &message, Edit::insert(span.end, format!("({})", self.written(pointee))));
        self.type_in(pointee).map(AttrValue::Type)
    }

    /// The tokens of a span, with the spacing that LLVM prints.
    pub(super) fn normal_spelling(&mut self, span: Span) -> phiddle_ir::Symbol {
        self.scratch.bytes.clear();
        for token in crate::Lexer::at(&self.text[..span.end as usize], span.start) {
            let is_tight = matches!(token.kind, Tok::Comma | Tok::RParen | Tok::Colon | Tok::Bar);
            if !is_tight && self.scratch.bytes.last().is_some_and(|last| !b"(|".contains(last)) {
                self.scratch.bytes.push(b' ');
            }
            self.scratch.bytes.extend_from_slice(&self.text[token.span.range()]);
        }
        self.ctx.symbols.intern(&self.scratch.bytes)
    }

    fn range(&mut self) -> ParseResult<AttrValue> {
        let (start, written_type) = (self.start(), self.last_type);
        let ty = self.ty()?;
        self.last_type = written_type;
        let Type::Int(bits) = self.ctx.types[ty] else {
            return Err(self.stop(Code::Attribute, self.since(start), "a range is of an integer type"));
        };
        let bound = |p: &mut Self| {
            let value = p.integer()?;
            let is_negative = value.sign() == num_bigint::Sign::Minus;
            if if is_negative { (&value + 1u8).bits() + 1 } else { value.bits() } > bits.into() {
                return Err(p.stop(Code::Attribute, p.token.span, &format!("this bound does not fit in `i{bits}`")));
            }
            p.bump();
            Ok(p.ctx.constants.big_int(ty, bits, value))
        };
        let low = bound(self)?;
        self.expect(Tok::Comma)?;
        let high = bound(self)?;
        if low == high && !self.ctx.constants.is_zero(low) {
            return Err(self.stop(
                Code::Attribute,
                self.since(start),
                "a range's bounds may be equal only if both are 0",
            ));
        }
        Ok(AttrValue::Range(low, high))
    }

    /// Takes `word:` if `word` is among these, and gives its position.
    pub(super) fn eat_key(&mut self, words: &[&str]) -> Option<usize> {
        let is_key = self.at(Tok::Label) || self.at(Tok::Word) && self.peek().kind == Tok::Colon;
        let position = words.iter().position(|word| is_key && word.as_bytes() == &*self.token.content(self.text))?;
        self.bump();
        self.eat(Tok::Colon);
        Some(position)
    }

    /// What stands between an attribute's parentheses; see [`AttrForm`].
    fn attr_args(&mut self, form: AttrForm) -> ParseResult<u64> {
        let start = self.start();
        let fail = |p: &mut Self, message: &str| Err(p.stop(Code::Attribute, p.since(start), message));
        let mut meaning = 0;
        match form {
            AttrForm::UwTable => return Ok(self.choice(&["sync", "async"])? as u64),
            AttrForm::DenormalFpEnv => return self.parse_denormal_modes(),
            AttrForm::AllocSize | AttrForm::VScaleRange => {
                let first = self.u32()?;
                let second = if self.eat(Tok::Comma) { Some(self.u32()?) } else { None };
                if form == AttrForm::AllocSize && second == Some(first) {
                    return fail(self, "the size and the count must be different parameters");
                }
                let default = if form == AttrForm::AllocSize { u32::MAX } else { first };
                return Ok(u64::from(first) << 32 | u64::from(second.unwrap_or(default)));
            }
            AttrForm::AllocKind => {
                for word in self.string()?.split(|&byte| byte == b',') {
                    match AttrForm::ALLOC_KINDS.iter().position(|kind| kind.as_bytes() == word) {
                        Some(bit) => meaning |= 1 << bit,
                        None => {
                            return fail(self, &format!("`allockind` takes {}", list(AttrForm::ALLOC_KINDS, "and")));
                        }
                    }
                }
                return Ok(meaning);
            }
            AttrForm::FpClass if self.at(Tok::Int) => {
                let mask = self.unsigned(0x3ff)?;
                return if mask == 0 { fail(self, "the mask must name some class") } else { Ok(mask) };
            }
            AttrForm::FpClass => {
                while meaning == 0 || !self.at(Tok::RParen) {
                    meaning |= FP_CLASSES[self.choice(&FP_CLASSES.map(|class| class.0))?].1;
                }
                return Ok(meaning);
            }
            _ => {}
        }
        let (mut keyed, mut items, mut saw_none, mut end) = (false, 0, false, None);
        let mut has_target_location = false;
        loop {
            match form {
                AttrForm::Ranges => {
                    let (low, high) = self.parenthesised(Self::signed_pair)?;
                    if low >= high || end.replace(high).is_some_and(|end| end >= low) {
                        return fail(self, "these ranges must be sorted, disjoint and not empty");
                    }
                }
                AttrForm::Memory if let (key_start, Some(_)) = (self.start(), self.eat_key(&["target_mem"])) => {
                    if has_target_location {
                        return fail(self, "`target_mem` must come before `target_mem0` and `target_mem1`");
                    }
                    let (word, access) = (self.quote(self.token.span), self.choice(&ACCESS_KINDS)? as u64);
                    let replacement = format!("target_mem0: {word}, target_mem1: {word}");
                    self.record_feature(Feature::TargetMemory, self.since(key_start), Some(replacement));
                    (meaning, keyed) = (meaning & !0x3c0 | (access * 0x140), true);
                }
                AttrForm::Memory => {
                    let location = self.eat_key(&AttrForm::LOCATIONS);
                    has_target_location |=
                        location.is_some_and(|index| AttrForm::LOCATIONS[index].starts_with("target"));
                    let access = self.choice(&ACCESS_KINDS)? as u64;
                    match location {
                        Some(location) => meaning = meaning & !(3 << (2 * location)) | access << (2 * location),
                        None if keyed => return fail(self, "the access to all other memory must come first"),
                        None => meaning = access * 0x555,
                    }
                    keyed |= location.is_some();
                }
                _ => {
                    if self.eat_key(&["ret"]).is_some() {
                        if std::mem::replace(&mut keyed, true) {
                            return fail(self, "`ret:` may appear only once");
                        }
                        (items, saw_none) = (0, false);
                    }
                    saw_none |=
                        self.choice(&["none", "address", "address_is_null", "provenance", "read_provenance"])? == 0;
                    items += 1;
                    if saw_none && items > 1 {
                        return fail(self, "`none` must be alone");
                    }
                }
            }
            if !self.eat(Tok::Comma) {
                return Ok(meaning);
            }
        }
    }

    /// The calling convention that comes next, or the default.
    #[inline]
    pub(super) fn convention(&mut self) -> ParseResult<CallConv> {
        match self.word() {
            b"" | b"void" | b"ptr" | b"noundef" => Ok(CallConv::default()),
            _ => self.written_convention(),
        }
    }

    fn written_convention(&mut self) -> ParseResult<CallConv> {
        const RISCV_VLS_32: u32 = 112;
        if self.eat_word("cc") {
            return self.u32().map(CallConv);
        }
        if !self.eat_word("riscv_vls_cc") {
            return Ok(self.eat_keyword(CallConv::from_name).unwrap_or_default());
        }
        let start = self.start();
        match if self.at(Tok::LParen) { self.parenthesised(Self::u32)? } else { 128 } {
            bits @ 32..=65536 if bits.is_power_of_two() => Ok(CallConv(RISCV_VLS_32 + bits.ilog2() - 5)),
            _ => Err(self.stop(
                Code::CallingConvention,
                self.since(start),
                "this must be a power of two from 32 to 65536",
            )),
        }
    }
}
