//! Stepping through tokens, and reporting what was expected instead.

use std::borrow::Cow;

use phiddle_ir::{Align, Feature, Name, Namer, Span, Symbol, TypeId};

use super::{MAX_DEPTH, ParseResult, Parser, Reported};
use crate::message_format::excerpt;
use crate::{Code, Diagnostic, Edit, FeatureUse, Lexer, Printer, Tok, Token, nearest};

fn spelling(kind: Tok) -> &'static str {
    match kind {
        Tok::Equal => "=",
        Tok::Comma => ",",
        Tok::LParen => "(",
        Tok::RParen => ")",
        Tok::LBracket => "[",
        Tok::RBracket => "]",
        Tok::LBrace => "{",
        Tok::RBrace => "}",
        Tok::Less => "<",
        Tok::Greater => ">",
        Tok::Colon => ":",
        _ => "!",
    }
}

impl<'a> Parser<'a> {
    #[inline(never)]
    pub(super) fn bump(&mut self) {
        self.last_end = self.token.span.end;
        match self.lexer.plain_token() {
            Some(token) => self.token = token,
            None => self.bump_slowly(),
        }
    }

    #[inline(never)]
    fn bump_slowly(&mut self) {
        self.token = self.lexer.token();
    }

    /// Goes on reading at `offset`.
    pub(super) fn seek(&mut self, offset: u32) {
        self.lexer.offset = offset as usize;
        self.token.span = Span::at(offset);
        self.bump();
    }

    /// The tokens after the current one.
    pub(super) fn ahead(&self) -> Lexer<'a> {
        Lexer::at(self.text, self.token.span.end)
    }

    pub(super) fn peek(&self) -> Token {
        self.ahead().next().unwrap_or_default()
    }

    #[inline]
    pub(super) fn start(&self) -> u32 {
        self.token.span.start
    }

    /// From `start` to the end of the last token taken.
    #[inline]
    pub(super) fn since(&self, start: u32) -> Span {
        Span::new(start, self.last_end.max(start))
    }

    #[inline]
    pub(super) fn at(&self, kind: Tok) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub(super) fn eat(&mut self, kind: Tok) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, kind: Tok) -> ParseResult<()> {
        if self.eat(kind) { Ok(()) } else { self.missing_mark(kind) }
    }

    /// The current token if it is a word, or else nothing.
    #[inline]
    pub(super) fn word(&self) -> &'a [u8] {
        self.word_of(self.token)
    }

    #[inline]
    pub(super) fn word_of(&self, token: Token) -> &'a [u8] {
        if token.kind == Tok::Word { &self.text[token.span.range()] } else { &[] }
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word.as_bytes();
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &'static str) -> ParseResult<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_one_of(&format!("`{word}`"), [word])) }
    }

    /// Takes the current word if `lookup` knows it.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, lookup: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        if !self.at(Tok::Word) {
            return None;
        }
        let found = lookup(self.word())?;
        self.bump();
        Some(found)
    }

    /// Takes one of `words`, and gives its position.
    pub(super) fn choice(&mut self, words: &[&'static str]) -> ParseResult<usize> {
        let found = self.eat_keyword(|word| words.iter().position(|known| known.as_bytes() == word));
        found.ok_or_else(|| self.expected_one_of(&crate::list(words, "or"), words.iter().copied()))
    }

    /// Reads items, with commas between them, up to and with `close`.
    #[inline]
    pub(super) fn list(&mut self, close: Tok, mut item: impl FnMut(&mut Self) -> ParseResult<()>) -> ParseResult<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(Tok::Comma) {
                if self.eat(close) {
                    return Ok(());
                }
                self.missing_separator(close)?;
            }
        }
    }

    pub(super) fn parenthesised<T>(&mut self, inner: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        self.expect(Tok::LParen)?;
        let result = inner(self)?;
        self.expect(Tok::RParen)?;
        Ok(result)
    }

    /// Reads something that can hold more of its kind.
    #[inline]
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.depth >= MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    #[cold]
    pub(super) fn too_deep(&mut self) -> Reported {
        self.stop(Code::Limit, self.token.span, &format!("this nests more than {MAX_DEPTH} levels deep"))
    }

    /// Takes a number of at most `max`.
    #[inline]
    pub(super) fn unsigned(&mut self, max: u64) -> ParseResult<u64> {
        let value = self.token.value;
        let value =
            if self.at(Tok::Int) && value <= max && value as i64 > 0 { value } else { self.rare_unsigned(max)? };
        self.bump();
        Ok(value)
    }

    fn rare_unsigned(&mut self, max: u64) -> ParseResult<u64> {
        let written = &self.text[self.token.span.range()];
        if written == b"0" {
            return Ok(0);
        }
        if !matches!(self.token.kind, Tok::Int | Tok::BigInt) || matches!(written, [b'-' | b's', ..]) {
            return Err(self.expected("a non-negative number"));
        }
        let value = u64::try_from(self.integer()?).ok().filter(|&value| value <= max);
        value.ok_or_else(|| self.stop(Code::Syntax, self.token.span, &format!("this number may be at most {max}")))
    }

    pub(super) fn u32(&mut self) -> ParseResult<u32> {
        Ok(self.unsigned(u32::MAX.into())? as u32)
    }

    /// Takes the number after `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> ParseResult<Option<Align>> {
        let span = self.token.span;
        let bytes = self.unsigned(u64::MAX)?;
        let align = Align::new(bytes);
        if align.is_none() {
            let lower = if bytes == 0 { 1 } else { 1u64 << bytes.trailing_zeros().min(32) };
            let message = format!("an alignment is a power of two up to 2^32, and {bytes} is not");
            self.error(Code::Alignment, span, message).replace(span, &lower.to_string());
        }
        Ok(align)
    }

    pub(super) fn string(&mut self) -> ParseResult<Cow<'a, [u8]>> {
        if !self.at(Tok::String) {
            return Err(self.expected("a string in double quotes"));
        }
        let content = self.token.content(self.text);
        self.bump();
        Ok(content)
    }

    pub(super) fn string_symbol(&mut self) -> ParseResult<Symbol> {
        let content = self.string()?;
        Ok(self.ctx.symbols.intern(&content))
    }

    /// The name that a token spells. An empty one is [`Name::NONE`].
    #[inline]
    pub(super) fn name(&mut self, token: Token) -> Name {
        match token.kind {
            Tok::LocalId | Tok::GlobalId | Tok::LabelId if token.value <= Name::MAX_NUMBER.into() => {
                Name::numbered(token.value as u32)
            }
            Tok::Local => self.short_name(token, token.span.start + 1, token.span.end),
            Tok::Label => self.short_name(token, token.span.start, token.span.end - 1),
            _ => self.spelt_name(token),
        }
    }

    /// Most local names are short and were met a moment ago, so they are looked up by their bytes, as one number.
    #[inline]
    fn short_name(&mut self, token: Token, start: u32, end: u32) -> Name {
        let (Some(&chunk), length @ 1..=16) = (self.text[start as usize..].first_chunk(), end - start) else {
            return self.spelt_name(token);
        };
        let key = u128::from_le_bytes(chunk) << (128 - 8 * length);
        let key = [key as u64, (key >> 64) as u64];
        let slot = ((key[0] ^ key[1] ^ key[1] >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 53) as usize;
        match self.names.recent.get(slot) {
            Some(&(known, name)) if known == key => name,
            _ => self.recall_name(token, slot, key),
        }
    }

    #[inline(never)]
    fn recall_name(&mut self, token: Token, slot: usize, key: [u64; 2]) -> Name {
        let said = self.findings.diagnostics.len();
        let name = self.spelt_name(token);
        self.names.recent.resize(1 << 11, Default::default());
        // A label may start with a digit, but its uses then need quotes.
        if self.findings.diagnostics.len() == said && !self.text[token.span.start as usize].is_ascii_digit() {
            self.names.recent[slot] = (key, name);
        }
        name
    }

    fn lacks_quotes(&self, token: Token) -> bool {
        let written = &self.text[token.span.range()];
        let has_sigil = matches!(token.kind, Tok::Local | Tok::Global);
        (has_sigil || token.kind == Tok::Label)
            && written[usize::from(has_sigil)] != b'"'
            && (has_sigil && written[1].is_ascii_digit() || !written.is_ascii())
    }

    fn spelt_name(&mut self, token: Token) -> Name {
        let content = token.content(self.text);
        if matches!(token.kind, Tok::LocalId | Tok::GlobalId | Tok::LabelId) {
            self.error(Code::Limit, token.span, format!("a name's number may be at most {}", Name::MAX_NUMBER));
        } else if content.len() + 1 < token.span.range().len() && memchr::memchr(0, &content).is_some() {
            self.error(Code::Syntax, token.span, "a name cannot contain a null byte").help("Remove the `\\00`.");
        } else if self.lacks_quotes(token) {
            let bare = token.span.start + u32::from(token.kind != Tok::Label);
            let edits = [bare, bare + content.len() as u32].map(|at| crate::Edit::insert(at, "\""));
            self.report(
                Code::StrayText,
                token.span,
                "a name that starts with a digit, or has letters outside ASCII, needs quotes",
            )
            .help("Without quotes a name has only `a-z`, `A-Z`, `0-9`, `.`, `_`, `-` and `$`, or is a number.")
            .fix("Put such names in quotes", edits.into());
        }
        self.ctx.symbols.intern(&content).into()
    }

    /// Refuses a local name that LLVM would cut short.
    #[inline]
    pub(super) fn check_length(&mut self, name: Name, span: Span) {
        let is_long = |symbol: Symbol| self.ctx.symbols[symbol].len() > Namer::MAX_LENGTH;
        if span.range().len() > Namer::MAX_LENGTH && name.symbol().is_some_and(is_long) {
            self.error(Code::Limit, span, format!("LLVM takes local names of at most {} bytes", Namer::MAX_LENGTH));
        }
    }

    /// The text of a span, for a message.
    pub(super) fn quote(&self, span: Span) -> String {
        excerpt(&self.text[span.range()])
    }

    pub(super) fn written(&self, span: Span) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[span.range()])
    }

    pub(super) fn show(&self, ty: TypeId) -> String {
        Printer::type_text(self.ctx, ty)
    }

    /// Reports something after which the statement can still be trusted.
    #[cold]
    pub(super) fn report(&mut self, code: Code, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        let mut diagnostic = Diagnostic::new(code, span, message);
        diagnostic.site = self.locals.site();
        self.findings.diagnostics.push_mut(diagnostic)
    }

    /// Records that the text at `span` needs `feature`. `replacement` is a spelling that all versions accept.
    #[cold]
    pub(super) fn record_feature(&mut self, feature: Feature, span: Span, replacement: Option<String>) {
        let edits = replacement.map(|text| vec![Edit::new(span, text)]);
        FeatureUse { feature, span, function: self.locals.function, edits }.merge_into(&mut self.findings.features);
    }

    /// Takes the current token if it is `word`, which needs `feature`.
    pub(super) fn eat_feature_word(&mut self, word: &str, feature: Feature) -> bool {
        if self.word() == word.as_bytes() {
            self.record_feature(feature, self.token.span, None);
        }
        self.eat_word(word)
    }

    /// Reports a mistake that leaves the statement broken.
    #[cold]
    pub(super) fn error(&mut self, code: Code, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.broken = true;
        self.report(code, span, message)
    }

    /// The diagnostic given last, to add to.
    pub(super) fn latest(&mut self) -> &mut Diagnostic {
        self.findings.diagnostics.last_mut().expect("a diagnostic was just given")
    }

    #[cold]
    pub(super) fn stop(&mut self, code: Code, span: Span, message: &str) -> Reported {
        self.error(code, span, message);
        Reported
    }

    /// Whether what is missing belongs at the end of the line before the current token.
    pub(super) fn is_cut_short(&self) -> bool {
        self.at(Tok::Eof) || self.token.starts_line && self.starts_statement(self.token)
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Reported {
        if self.is_cut_short() {
            let place = if self.at(Tok::Eof) { "text" } else { "line" };
            return self.stop(Code::Syntax, Span::at(self.last_end), &format!("expected {what}, but the {place} ends"));
        }
        if self.at(Tok::Error) {
            return self.strange_character();
        }
        let found = self.quote(self.token.span);
        self.stop(Code::Syntax, self.token.span, &format!("expected {what}, found `{found}`"))
    }

    /// As [`Self::expected`], and offers the one of `words` that the current word is close to.
    #[cold]
    pub(super) fn expected_one_of<T: AsRef<str>>(
        &mut self,
        what: &str,
        words: impl IntoIterator<Item = T>,
    ) -> Reported {
        let (span, cut_short) = (self.token.span, self.is_cut_short());
        let near = nearest(&String::from_utf8_lossy(self.word()), words).filter(|_| !cut_short);
        self.expected(what);
        if let Some(near) = near {
            self.latest().help(format!("Did you mean `{}`?", near.as_ref())).replace(span, near.as_ref());
        }
        Reported
    }

    #[cold]
    fn missing_mark(&mut self, kind: Tok) -> ParseResult<()> {
        let (mark, place) = (spelling(kind), Span::at(self.last_end));
        let fits = self.is_cut_short() && kind != Tok::Comma || kind == Tok::Comma && self.starts_operand();
        self.expected(&format!("`{mark}`"));
        if fits {
            self.latest().replace(place, mark);
        }
        Err(Reported)
    }

    #[cold]
    fn missing_separator(&mut self, close: Tok) -> ParseResult<()> {
        let (place, mark) = (Span::at(self.last_end), spelling(close));
        let fix = if self.starts_operand() { Some(",") } else { self.is_cut_short().then_some(mark) };
        self.expected(&format!("`,` or `{mark}`"));
        if let Some(fix) = fix {
            self.latest().replace(place, fix);
        }
        Err(Reported)
    }
}
