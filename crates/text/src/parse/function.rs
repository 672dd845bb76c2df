//! A function's header. One that cannot be read still yields a function, so that its body is checked and drawn.

use phiddle_ir::{AttrPlace, Feature, Function, Global, GlobalId, GlobalKind, Name, Param, Span, TypeId, UnnamedAddr};
use rustc_hash::FxHashSet;

use super::{ParseResult, Parser, Reported};
use crate::lines::line_end;
use crate::{Code, Lexer, Tok, Token};

/// A header, as far as it has been read.
#[derive(Default)]
struct Header {
    id: Option<GlobalId>,
    global: Global,
    function: Function,
    result: TypeId,
}

impl Parser<'_> {
    /// Reads from `define` or `declare`, or what stands for it.
    pub(super) fn function(&mut self, is_definition: bool) -> ParseResult<()> {
        let (keyword, mut header) = (self.token, Header::default());
        let said = self.findings.diagnostics.len();
        if !self.starts_type(keyword) {
            self.bump();
        }
        let result = self.header(&mut header, is_definition);
        let has_body = match result {
            Ok(()) => self.open_body(keyword, is_definition),
            Err(Reported) => self.salvage_header(keyword, said, &mut header, is_definition),
        };
        let Header { id, mut global, mut function, .. } = header;
        global.attachments = self.take_attachments();
        global.span = Span::new(
            keyword.span.start,
            self.text[..self.last_end as usize]
                .strip_suffix(b"{")
                .map_or(self.last_end, |head| head.trim_ascii_end().len() as u32)
                .max(keyword.span.end),
        );
        function.is_broken = self.broken;
        global.kind = GlobalKind::Function(function);
        let id = id.unwrap_or_else(|| self.ctx.global_names.push(Name::NONE));
        self.module.define(id, global);
        self.use_counts.uncounted_globals.push(id);
        if !has_body {
            self.check_declared_params();
            return result;
        }
        let is_broken = self.broken;
        let (mut region, body) = self.function_body(id, keyword.span.start, self.last_end);
        self.broken = is_broken;
        region.stands_alone &= !is_broken;
        self.regions.push(region);
        self.module.set_body(id, body);
        Ok(())
    }

    fn header(&mut self, header: &mut Header, is_definition: bool) -> ParseResult<()> {
        let Header { global, function, .. } = header;
        self.body.params.clear();
        while !is_definition && self.at(Tok::MdName) {
            self.attachment()?;
        }
        self.linkage(global);
        function.convention = self.convention()?;
        function.attrs.result = self.attrs(AttrPlace::Result)?;
        if self.at(Tok::Global) {
            let span = self.token.span;
            self.error(Code::MissingType, span, "a function needs its return type before its name")
                .help("Write the type of its result there, or `void` if it has none.");
            return Err(Reported);
        }
        header.result = self.result_type()?;
        self.check_result(header.result, self.last_type.1)?;
        let name = self.token;
        if matches!(name.kind, Tok::Word | Tok::Local) && self.peek().kind == Tok::LParen {
            let sigil = Span::new(name.span.start, name.span.start + u32::from(name.kind == Tok::Local));
            self.error(Code::Syntax, name.span, "a function's name starts with `@`").replace(sigil, "@");
        } else if !matches!(name.kind, Tok::Global | Tok::GlobalId) {
            return Err(self.expected("the function's name, such as `@main`"));
        }
        header.id = Some(self.claim(name, global));
        self.bump();
        let variadic = self.params(is_definition)?;
        let types: Vec<TypeId> = self.body.params.iter().map(|param| param.ty).collect();
        global.ty = self.ctx.types.function(header.result, &types, variadic);
        function.attrs.params = self.take_param_attrs();
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_name);
        global.address_space = self.address_space()?.unwrap_or(self.info.data_layout.program_space);
        function.attrs.function = self.attrs(AttrPlace::Function)?;
        global.section = self.keyed_string("section")?;
        global.partition = self.keyed_string("partition")?;
        self.comdat(global)?;
        if self.eat_word("align") {
            global.align = self.alignment()?;
        }
        if self.eat_feature_word("prefalign", Feature::PreferredAlignment) {
            function.preferred_align = self.parenthesised(Self::alignment)?;
        }
        function.gc = self.keyed_string("gc")?;
        function.prefix = self.keyed_constant("prefix")?;
        function.prologue = self.keyed_constant("prologue")?;
        function.personality = self.keyed_constant("personality")?;
        while is_definition && self.at(Tok::MdName) && (!self.token.starts_line || self.peek().kind != Tok::Equal) {
            self.attachment()?;
        }
        if self.at(Tok::LBrace) || self.at(Tok::Eof) || self.token.starts_line || self.starts_statement(self.token) {
            return Ok(());
        }
        let words = phiddle_ir::AttrKind::ALL.iter().map(|kind| kind.name());
        Err(self.expected_one_of(if is_definition { "an attribute or `{`" } else { "an attribute" }, words))
    }

    /// Reads the parameters into the scratch body, and tells whether `...` ends them.
    fn params(&mut self, is_definition: bool) -> ParseResult<bool> {
        let mut variadic = false;
        self.expect(Tok::LParen)?;
        self.scratch.attr_sets.clear();
        if self.word() == b"void" && self.peek().kind == Tok::RParen {
            let span = self.token.span;
            self.report(Code::Syntax, span, "a function without parameters has empty parentheses")
                .remove(span, "`void`");
            self.bump();
        }
        self.list(Tok::RParen, |p| {
            variadic = p.eat_last_dots()?;
            if variadic {
                return Ok(());
            }
            if is_definition && p.is_untyped_param() {
                let token = p.token;
                p.error(
                    Code::MissingType,
                    token.span,
                    format!("the parameter `{}` needs its type before it", p.quote(token.span)),
                );
                let name = p.name(token);
                p.body.params.push(Param { name, ty: TypeId::UNKNOWN, span: token.span });
                p.scratch.attr_sets.push(Default::default());
                p.bump();
                return Ok(());
            }
            let ty = p.param_type()?;
            let mut param = Param { name: Name::NONE, ty, span: p.last_type.1 };
            let attrs = p.attrs(AttrPlace::Param)?;
            p.scratch.attr_sets.push(attrs);
            let token = p.token;
            let is_bare = token.kind == Tok::Word && matches!(p.peek().kind, Tok::Comma | Tok::RParen);
            if is_bare {
                p.error(Code::Syntax, token.span, "a parameter's name starts with `%`")
                    .replace(Span::at(token.span.start), "%");
            }
            if is_bare || matches!(token.kind, Tok::Local | Tok::LocalId) {
                (param.name, param.span) = (p.name(token), token.span);
                p.bump();
            }
            p.body.params.push(param);
            Ok(())
        })?;
        Ok(variadic)
    }

    /// Whether the current token is a parameter's name alone, and no type.
    fn is_untyped_param(&mut self) -> bool {
        if !self.at(Tok::Local) || !matches!(self.peek().kind, Tok::Comma | Tok::RParen) {
            return false;
        }
        let name = self.name(self.token);
        self.names.types.get(&name).is_none_or(|ty| self.ctx.types.named[ty.id].span.is_empty())
    }

    /// The names of a declaration's parameters mean nothing, but must still differ.
    fn check_declared_params(&mut self) {
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        for param in std::mem::take(&mut self.body.params) {
            let number = param.name.number().or((param.name == Name::NONE).then_some(next));
            if number
                .map_or_else(|| !seen.insert(param.name), |number| number < std::mem::replace(&mut next, number + 1))
            {
                self.error(Code::Redefinition, param.span, format!("`{}` is already defined", self.quote(param.span)));
            }
        }
    }

    /// Takes the opening brace, and tells whether a body follows.
    fn open_body(&mut self, keyword: Token, is_definition: bool) -> bool {
        let (end, has_brace) = (Span::at(self.last_end), self.eat(Tok::LBrace));
        match (is_definition, has_brace) {
            (true, true) | (false, false) => {}
            (false, true) => {
                self.error(Code::Syntax, keyword.span, "a function with a body starts with `define`")
                    .replace(keyword.span, "define");
            }
            (true, false) if self.at(Tok::Eof) || self.starts_entity(self.token) => {
                self.error(Code::Syntax, keyword.span, "a function without a body starts with `declare`")
                    .replace(keyword.span, "declare");
            }
            (true, false) => {
                self.error(Code::Syntax, end, "a function's body starts with `{`").replace(end, " {");
                return true;
            }
        }
        has_brace
    }

    /// Makes what it can of a header that stopped, goes to the body, and tells whether there is one.
    #[cold]
    fn salvage_header(&mut self, keyword: Token, said: usize, header: &mut Header, is_definition: bool) -> bool {
        self.unwind(keyword, said);
        // The header goes on over lines until one ends with a brace, or the next is a statement.
        let (mut tokens, mut end) = (Vec::<Token>::new(), keyword.span.start);
        loop {
            let line = line_end(self.text, end);
            tokens.extend(Lexer::at(&self.text[..line as usize], end));
            match self.first_on_next_line(line) {
                Some(next)
                    if tokens.last().is_none_or(|last| last.kind != Tok::LBrace) && !self.starts_statement(next) =>
                {
                    end = next.span.start
                }
                _ => break,
            }
        }
        let name = tokens.iter().position(|token| matches!(token.kind, Tok::Global | Tok::GlobalId));
        if let (None, Some(name)) = (header.id, name) {
            header.id = Some(self.claim(tokens[name], &mut header.global));
        }
        // A body on the header's own line starts at the first brace that a statement follows.
        let opens = |at: usize| {
            tokens[at].kind == Tok::LBrace
                && tokens.get(at + 1).is_none_or(|&next| self.starts_statement(next) && next.kind != Tok::RBrace)
        };
        let last = (0..tokens.len()).find(|&at| opens(at)).unwrap_or(tokens.len().saturating_sub(1));
        if header.global.ty == TypeId::UNKNOWN {
            self.body.params.clear();
            for &token in
                tokens.get(name.unwrap_or(0)..=last).unwrap_or_default().iter().filter(|token| token.kind == Tok::Local)
            {
                let name = self.name(token);
                self.body.params.push(Param { name, ty: TypeId::UNKNOWN, span: token.span });
            }
            let mut seen = FxHashSet::default();
            self.body.params.retain(|param| seen.insert(param.name));
            // This one stands for the numbered ones, which may or may not be written.
            self.body.params.push(Param {
                name: self.ctx.symbols.intern(b"...").into(),
                ty: TypeId::UNKNOWN,
                span: keyword.span,
            });
            header.global.ty = self.ctx.types.function(header.result, &[], true);
        }
        let last = tokens.get(last).copied().unwrap_or(keyword);
        self.seek(last.span.end);
        let has_body =
            last.kind == Tok::LBrace || is_definition && !self.at(Tok::Eof) && !self.starts_entity(self.token);
        if !has_body {
            self.body.params.clear();
        }
        has_body
    }
}
