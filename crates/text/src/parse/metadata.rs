//! Metadata nodes and attachments (LangRef, "Metadata"). Specialised nodes follow the table in [`MdKind::fields`].

use num_bigint::BigInt;
use phiddle_ir::{
    Attachment, Feature, FieldSpec, FieldType, List, Md, MdField, MdId, MdKind, MdNode, Span, Symbol, TypeId,
    Vocabulary,
};

use super::{NameUse, ParseResult, Parser, Reported, Target};
use crate::{Code, Edit, Tok, dwarf, list, nearest};

impl Parser<'_> {
    /// The node that the current `!N` names, made if it is new.
    #[inline]
    pub(super) fn numbered_node(&mut self) -> ParseResult<MdId> {
        let Ok(number) = u32::try_from(self.token.value) else { return Err(self.expected("a number of 32 bits")) };
        let span = self.token.span;
        let id = self.names.nodes.get(number).unwrap_or_else(|| {
            let missing = MdNode::inline(MdKind::Missing, List::EMPTY);
            let id = self.ctx.metadata.nodes.push(MdNode { numbered: true, number, offset: span.start, ..missing });
            self.names.nodes.set(number, Some(id));
            id
        });
        if self.names.is_complete && self.ctx.metadata[id].kind == MdKind::Missing {
            self.findings.mentions.push(NameUse { target: Target::Node(id), span });
        }
        self.bump();
        Ok(id)
    }

    /// `!N`, or a node written out.
    #[inline]
    pub(super) fn node(&mut self) -> ParseResult<MdId> {
        if self.at(Tok::MdId) { self.numbered_node() } else { self.nested(Self::inline_node) }
    }

    fn inline_node(&mut self) -> ParseResult<MdId> {
        let (kind, fields) = self.node_body(false)?;
        let is_common = kind == MdKind::Expression && fields.is_empty();
        let id = self.names.empty_expression.filter(|_| is_common);
        let id = id.unwrap_or_else(|| self.ctx.metadata.nodes.push(MdNode::inline(kind, fields)));
        if is_common {
            self.names.empty_expression = Some(id);
        }
        Ok(id)
    }

    /// `!{...}` or `!Kind(...)`.
    pub(super) fn node_body(&mut self, distinct: bool) -> ParseResult<(MdKind, List<MdField>)> {
        let first = self.scratch.fields.len();
        let kind = match self.token.kind {
            Tok::Bang => {
                self.bump();
                self.elements()?;
                MdKind::Tuple
            }
            Tok::MdName if phiddle_ir::require_full_build() => self.specialised(distinct)?,
            _ => return Err(self.expected("metadata, such as `!0` or `!{...}`")),
        };
        let fields = self.ctx.metadata.add_fields(&self.scratch.fields[first..]);
        self.scratch.fields.truncate(first);
        Ok((kind, fields))
    }

    fn elements(&mut self) -> ParseResult<()> {
        self.expect(Tok::LBrace)?;
        self.list(Tok::RBrace, |p| p.nullable().map(|element| p.scratch.fields.push(MdField::new(0, element))))
    }

    #[inline]
    fn nullable(&mut self) -> ParseResult<Md> {
        if self.at(Tok::MdId) {
            return self.numbered_node().map(Md::Node);
        }
        if self.eat_word("null") { Ok(Md::Null) } else { self.metadata() }
    }

    /// Takes the word `metadata` where LLVM once wanted it.
    pub(super) fn old_metadata_word(&mut self) {
        if self.word() == b"metadata" && matches!(self.peek().kind, Tok::Bang | Tok::MdId) {
            let word = self.token.span;
            self.bump();
            let message = "the word `metadata` has not been written here since LLVM 3.6";
            self.old_syntax(word, message, Edit::new(Span::new(word.start, self.start()), ""));
        }
    }

    /// A node, a string or a constant.
    pub(super) fn metadata(&mut self) -> ParseResult<Md> {
        self.old_metadata_word();
        match self.token.kind {
            Tok::Bang if self.peek().kind == Tok::String => {
                self.bump();
                self.md_string()
            }
            Tok::MdId | Tok::MdName | Tok::Bang => self.node().map(Md::Node),
            Tok::String => {
                let span = self.token.span;
                self.error(Code::Syntax, span, "a string in metadata starts with `!`")
                    .replace(Span::at(span.start), "!");
                self.md_string()
            }
            _ => {
                let (ty, first) = (self.metadata_type()?, self.findings.mentions.len());
                let constant = self.constant(ty)?;
                // Metadata may name an intrinsic.
                self.findings
                    .mentions
                    .extract_if(first.., |mention| matches!(mention.target, Target::Address(_)))
                    .count();
                Ok(Md::Const(constant))
            }
        }
    }

    /// The type of a value that is used as metadata.
    pub(super) fn metadata_type(&mut self) -> ParseResult<TypeId> {
        match self.ty()? {
            TypeId::METADATA => {
                Err(self.stop(Code::Metadata, self.last_type.1, "metadata cannot be wrapped as metadata"))
            }
            ty => Ok(ty),
        }
    }

    fn md_string(&mut self) -> ParseResult<Md> {
        let content = self.string()?;
        Ok(Md::String(self.ctx.symbols.add_text(&content)))
    }

    fn specialised(&mut self, distinct: bool) -> ParseResult<MdKind> {
        let head = self.token.span;
        let Some(kind) = MdKind::from_name(&self.text[head.start as usize + 1..head.end as usize]) else {
            let near = nearest(&self.written(head), MdKind::ALL.iter().map(|kind| format!("!{kind}")));
            self.expected("metadata, such as `!0` or `!{...}`");
            if let Some(near) = near {
                self.latest().replace(head, &near);
            }
            return Err(Reported);
        };
        self.bump();
        self.expect(Tok::LParen)?;
        let (specs, first) = (kind.fields(), self.scratch.fields.len());
        let (mut seen, mut next) = (0u64, 0);
        self.list(Tok::RParen, |p| {
            let field = match kind {
                MdKind::Expression => MdField::new(0, p.expression_element()?),
                MdKind::ArgList => MdField::new(0, Md::Const(p.typed_constant()?)),
                _ => {
                    let mut key = p.field_name(kind, next, seen)?;
                    loop {
                        (seen, next) = (seen | 1 << key, key + 1);
                        let field = MdField::new(key as u8, p.field_value(&specs[key])?);
                        let Some(next_key) = p.take_next_field_name(specs, next, seen) else { break field };
                        p.scratch.fields.push(field);
                        key = next_key;
                    }
                }
            };
            p.scratch.fields.push(field);
            Ok(())
        })?;
        if specs.iter().enumerate().any(|(key, spec)| spec.required && seen & 1 << key == 0) {
            let absent = specs.iter().enumerate().filter(|(key, spec)| spec.required && seen & 1 << key == 0);
            let message = format!("`!{kind}` needs {}", list(absent.map(|(_, spec)| format!("{}:", spec.name)), "and"));
            self.error(Code::DebugInfo, head, message);
        } else if kind != MdKind::Location {
            self.check_node(kind, head, first, distinct);
        }
        Ok(kind)
    }

    /// Takes a comma and the name of an unseen field from index `from` on, if they are spaced as LLVM prints them. Such
    /// names are a third of the tokens in a module with debug information, and this does not lex them.
    #[inline(always)]
    fn take_next_field_name(&mut self, specs: &[FieldSpec], from: usize, seen: u64) -> Option<usize> {
        let start = self.token.span.end as usize + 1;
        let text = self.text[start - 1..].strip_prefix(b" ").filter(|_| self.at(Tok::Comma))?;
        let head = *text.first_chunk()?;
        let key = from + specs[from..].iter().position(|spec| spec.is_label_of(head, text))?;
        (seen & 1 << key == 0).then(|| {
            self.seek((start + specs[key].name.len() + 1) as u32);
            key
        })
    }

    /// Takes a field's name. Fields nearly always come in the table's order, so the search starts at `from`.
    #[inline]
    fn field_name(&mut self, kind: MdKind, from: usize, seen: u64) -> ParseResult<usize> {
        let (specs, span) = (kind.fields(), self.token.span);
        if !self.at(Tok::Label) {
            return Err(self.expected("a field, such as `line:`"));
        }
        let name = &self.text[span.start as usize..span.end as usize - 1];
        let is_it =
            |&key: &usize| specs[key].name.len() == name.len() && specs[key].name.bytes().eq(name.iter().copied());
        match (from..specs.len()).find(is_it).or_else(|| (0..from).find(is_it)) {
            Some(key) if seen & 1 << key == 0 => {
                self.bump();
                Ok(key)
            }
            found => Err(self.wrong_field(kind, found.is_some())),
        }
    }

    #[cold]
    fn wrong_field(&mut self, kind: MdKind, is_repeated: bool) -> Reported {
        let (span, name) = (self.token.span, self.quote(self.token.span));
        if is_repeated {
            return self.stop(Code::DebugInfo, span, &format!("`{name}` is given twice"));
        }
        let names: Vec<_> = kind.fields().iter().map(|spec| format!("{}:", spec.name)).collect();
        let diagnostic = self.error(Code::DebugInfo, span, format!("`!{kind}` has no field `{name}`"));
        if let Some(near) = nearest(&name, &names) {
            diagnostic.help(format!("Did you mean `{near}`?")).replace(span, near);
        }
        Reported
    }

    /// The rules that tie a node's fields together.
    fn check_node(&mut self, kind: MdKind, head: Span, first: usize, distinct: bool) {
        let field = |name: &str| {
            let named = |field: &&MdField| kind.fields()[field.key as usize].name == name;
            self.scratch.fields[first..].iter().find(named).map(|field| field.value())
        };
        let word = |name| if let Some(Md::Word(word)) = field(name) { &self.ctx.symbols[word] } else { &[] };
        let is_definition = || match field("spFlags") {
            Some(Md::Int(flags)) => flags & 8 != 0,
            Some(_) => word("spFlags").split(|&byte| byte == b' ').any(|flag| flag == b"DISPFlagDefinition"),
            None => word("isDefinition") != b"false",
        };
        let feature = match kind {
            MdKind::BasicType | MdKind::FixedPointType if ["scope", "file", "line"].map(field) != [None; 3] => {
                Some(Feature::BasicTypeLocation)
            }
            MdKind::CompileUnit if field("dialect").is_some() || word("sourceLanguageName") == b"DW_LNAME_HIP" => {
                Some(Feature::LanguageDialect)
            }
            MdKind::Subprogram if field("type").is_none_or(|ty| ty == Md::Null) => Some(Feature::SubprogramWithoutType),
            _ => None,
        };
        let message = match kind {
            MdKind::CompileUnit | MdKind::AssignId | MdKind::Subprogram
                if !distinct && (kind != MdKind::Subprogram || is_definition()) =>
            {
                self.error(Code::DebugInfo, head, format!("this `!{kind}` must be `distinct`"))
                    .help("It has an identity, so it must not be uniqued with an equal node.")
                    .replace(Span::at(head.start), "distinct ");
                return;
            }
            MdKind::CompileUnit if field("language").is_some() == field("sourceLanguageName").is_some() => {
                "a compile unit needs one of `language:` and `sourceLanguageName:`"
            }
            MdKind::CompileUnit if field("sourceLanguageVersion").is_some() && field("language").is_some() => {
                "`sourceLanguageVersion:` goes with `sourceLanguageName:`"
            }
            MdKind::File if field("checksumkind").is_some() != field("checksum").is_some() => {
                "`checksumkind:` and `checksum:` go together"
            }
            MdKind::Enumerator if word("isUnsigned") == b"true" && word("value").starts_with(b"-") => {
                "an unsigned enumerator cannot be negative"
            }
            MdKind::CompileUnit if field("dialect") == Some(Md::Int(0)) => "`dialect:` must name a dialect",
            _ => return feature.into_iter().for_each(|feature| self.record_feature(feature, head, None)),
        };
        self.error(Code::DebugInfo, head, message);
    }

    /// Takes the current token, and keeps its text.
    fn md_word(&mut self) -> Md {
        let word = self.ctx.symbols.intern(&self.text[self.token.span.range()]);
        self.bump();
        Md::Word(word)
    }

    #[inline]
    fn md_number(&mut self, least: i128, most: i128) -> ParseResult<Md> {
        let value = self.token.value;
        if self.at(Tok::Int) && value <= u32::MAX.into() && i128::from(value) <= most {
            self.bump();
            return Ok(Md::Int(value as u32));
        }
        if !(BigInt::from(least)..=BigInt::from(most)).contains(&self.integer()?) {
            return Err(self.stop(Code::DebugInfo, self.token.span, &format!("this must be from {least} to {most}")));
        }
        Ok(self.md_word())
    }

    /// Takes a name from one of these vocabularies.
    fn md_name(&mut self, vocabularies: &[Vocabulary]) -> ParseResult<Symbol> {
        let word = self.word();
        let symbol = self.ctx.symbols.intern(word);
        if !vocabularies.iter().any(|&vocabulary| self.names.knows(vocabulary, symbol, word)) {
            let example = dwarf::names(vocabularies[0]).next().unwrap_or_default();
            self.expected_one_of(&format!("a name such as `{example}`"), dwarf::names(vocabularies[0]));
            self.latest().code = Code::DebugInfo;
            return Err(Reported);
        }
        self.bump();
        Ok(symbol)
    }

    fn expression_element(&mut self) -> ParseResult<Md> {
        match self.token.kind {
            Tok::Word => self.md_name(&[Vocabulary::Operation, Vocabulary::Encoding]).map(Md::Word),
            _ => self.md_number(0, u64::MAX.into()),
        }
    }

    #[inline]
    fn field_value(&mut self, spec: &FieldSpec) -> ParseResult<Md> {
        let (span, is_number) = (self.token.span, matches!(self.token.kind, Tok::Int | Tok::BigInt));
        match spec.ty {
            FieldType::Unsigned(bits) => self.md_number(0, (1 << bits) - 1),
            FieldType::NonNull if self.word() == b"null" => {
                Err(self.stop(Code::DebugInfo, span, &format!("`{}:` cannot be null", spec.name)))
            }
            FieldType::Signed(bits) => self.md_number(-1 << (bits - 1), (1 << (bits - 1)) - 1),
            FieldType::SignedOrRef if is_number => self.md_number(i64::MIN.into(), i64::MAX.into()),
            FieldType::UnsignedOrRef if is_number => self.md_number(0, u64::MAX.into()),
            FieldType::Count if is_number => self.md_number(-1, i64::MAX.into()),
            FieldType::Count if self.word() == b"null" => Err(self.expected("a count")),
            FieldType::Ref
            | FieldType::NonNull
            | FieldType::SignedOrRef
            | FieldType::UnsignedOrRef
            | FieldType::Count => self.nullable(),
            FieldType::NonEmpty if &self.text[span.range()] == b"\"\"" => {
                Err(self.stop(Code::DebugInfo, span, &format!("`{}:` cannot be empty", spec.name)))
            }
            FieldType::String | FieldType::NonEmpty => self.md_string(),
            FieldType::Bool if matches!(self.word(), b"true" | b"false") => Ok(self.md_word()),
            FieldType::Bool => Err(self.expected("`true` or `false`")),
            FieldType::Integer if is_number => Ok(self.md_word()),
            FieldType::Integer => Err(self.expected("an integer")),
            FieldType::Named(_, most) if is_number && most > 0 => self.md_number(0, most.into()),
            FieldType::Named(vocabulary, _) => self.md_name(&[vocabulary]).map(Md::Word),
            FieldType::Flags(vocabulary) => self.md_flags(vocabulary),
            FieldType::List => {
                let first = self.scratch.fields.len();
                self.nested(Self::elements)?;
                let elements: Vec<Md> = self.scratch.fields.drain(first..).map(MdField::value).collect();
                Ok(Md::Node(self.ctx.metadata.tuple(&elements)))
            }
        }
    }

    fn md_flags(&mut self, vocabulary: Vocabulary) -> ParseResult<Md> {
        self.scratch.bytes.clear();
        loop {
            let span = self.token.span;
            let flag = if self.at(Tok::Int) { Md::Int(self.u32()?) } else { Md::Word(self.md_name(&[vocabulary])?) };
            if self.scratch.bytes.is_empty() && !self.at(Tok::Bar) {
                return Ok(flag);
            }
            self.scratch.bytes.extend_from_slice(&self.text[span.range()]);
            if !self.eat(Tok::Bar) {
                return Ok(Md::Word(self.ctx.symbols.intern(&self.scratch.bytes)));
            }
            self.scratch.bytes.extend_from_slice(b" | ");
        }
    }

    /// Reads `!kind !node` onto the scratch list.
    #[inline]
    pub(super) fn attachment(&mut self) -> ParseResult<()> {
        let kind = match &self.text[self.token.span.range()] {
            b"!dbg" => Symbol::DBG,
            _ => self.ctx.symbols.intern(&self.token.content(self.text)),
        };
        self.bump();
        let node = self.node()?;
        self.scratch.attachments.push(Attachment { kind, node });
        Ok(())
    }

    /// Stores the attachments that have been read.
    #[inline]
    pub(super) fn take_attachments(&mut self) -> List<Attachment> {
        let list = self.ctx.metadata.add_attachments(&self.scratch.attachments);
        self.scratch.attachments.clear();
        list
    }
}
