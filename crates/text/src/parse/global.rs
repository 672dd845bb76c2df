//! Global variables, aliases and ifuncs, and what they share with functions.

use phiddle_ir::{
    AttrPlace, ConstId, DllStorage, Global, GlobalId, GlobalKind, Linkage, Name, Preemption, Sanitizer, Span, Symbol,
    TlsModel, TypeId, UnnamedAddr, Variable, Visibility,
};

use super::{NameUse, ParseResult, Parser, Target};
use crate::{Code, Edit, Tok, Token};

impl Parser<'_> {
    /// Reads the words that say how a global is linked, and tells whether its linkage was written.
    pub(super) fn linkage(&mut self, global: &mut Global) -> bool {
        if let old @ (b"linker_private" | b"linker_private_weak") = self.word() {
            let (span, message) =
                (self.token.span, format!("LLVM 3.5 replaced `{}` with `private`", old.escape_ascii()));
            self.old_syntax(span, &message, Edit::new(span, "private"));
            self.bump();
        }
        let linkage = self.eat_keyword(Linkage::from_name);
        global.linkage = linkage.unwrap_or_default();
        global.preemption = self.eat_keyword(Preemption::from_name);
        global.visibility = self.eat_keyword(Visibility::from_name).unwrap_or_default();
        global.dll_storage = self.eat_keyword(DllStorage::from_name);
        linkage.is_some()
    }

    /// Gives a global its name. A second one of that name gets a handle that nothing refers to.
    pub(super) fn claim(&mut self, token: Token, global: &mut Global) -> GlobalId {
        let written = self.name(token);
        let next = self.names.next_global;
        (global.name, global.name_span) =
            (if written == Name::NONE { Name::numbered(next) } else { written }, token.span);
        let id = self.global_for(global.name).0;
        if let Some(first) = self.module.global(id) {
            let (span, was_declared) = (first.name_span, first.is_declaration().then_some(first.span));
            let diagnostic = self.defined_twice(token.span, span);
            match was_declared {
                Some(declaration) => diagnostic
                    .help("A global is declared or defined, never both. It may be used above its definition.")
                    .remove(declaration, "the declaration"),
                None => diagnostic.help("Each global needs a name of its own; functions cannot be overloaded."),
            };
            return self.ctx.global_names.push(global.name);
        }
        if let Some(number) = global.name.number() {
            if number < next {
                self.error(
                    Code::Numbering,
                    token.span,
                    format!("`@{number}` comes after `@{}`, but numbers must increase", next - 1),
                );
            }
            self.names.next_global = next.max((number + 1).min(Name::MAX_NUMBER));
        }
        id
    }

    pub(super) fn global(&mut self) -> ParseResult<()> {
        let (token, mut global) = (self.token, Global::default());
        let id = self.claim(token, &mut global);
        self.bump();
        let result = self.global_definition(&mut global);
        global.attachments = self.take_attachments();
        global.span = self.since(token.span.start);
        if self.broken {
            global.kind = GlobalKind::Invalid;
        }
        self.module.define(id, global);
        self.use_counts.uncounted_globals.push(id);
        result
    }

    fn global_definition(&mut self, global: &mut Global) -> ParseResult<()> {
        self.expect(Tok::Equal)?;
        let linkage_start = self.start();
        let is_declaration = self.linkage(global) && global.linkage.suits_declaration();
        if self.eat_word("thread_local") {
            let model = if self.at(Tok::LParen) {
                self.parenthesised(|p| p.choice(&["localdynamic", "initialexec", "localexec"]))? + 1
            } else {
                0
            };
            global.thread_local = Some(TlsModel::ALL[model]);
        }
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_name);
        if let word @ (b"alias" | b"ifunc") = self.word() {
            self.bump();
            return self.alias(global, word == b"ifunc");
        }
        global.address_space = self.address_space()?.unwrap_or(0);
        let mut variable =
            Variable { externally_initialized: self.eat_word("externally_initialized"), ..Variable::default() };
        if self.starts_type(self.token) {
            let place = Span::at(self.start());
            self.error(Code::Syntax, self.token.span, "a global variable says `global` or `constant` before its type")
                .replace(place, "global ")
                .replace(place, "constant ");
        } else {
            variable.is_constant = self.choice(&["global", "constant"])? == 1;
        }
        global.ty = self.ty()?;
        let is_over =
            self.at(Tok::Comma) || self.is_cut_short() && !self.at(Tok::Global) || self.starts_entity(self.token);
        if is_declaration
            && !is_over
            && !self.token.starts_line
            && !matches!(self.token.kind, Tok::GroupId | Tok::String)
        {
            let word = crate::Lexer::at(self.text, linkage_start).nth(1).map_or(linkage_start, |next| next.span.start);
            self.error(
                Code::Linkage,
                self.token.span,
                format!("an `{}` variable is a declaration, so it has no initialiser", global.linkage),
            )
            .remove(Span::new(linkage_start, word), &format!("`{}`", global.linkage));
            return Err(super::Reported);
        }
        if !is_declaration && is_over {
            let (end, is_plain) = (Span::at(self.last_end), global.linkage == Linkage::External);
            let diagnostic = self.error(Code::Syntax, end, "this variable has no initialiser");
            diagnostic
                .help("Give it one, or say `external` if it is defined elsewhere.")
                .replace(end, " zeroinitializer");
            if is_plain {
                diagnostic.replace(Span::at(linkage_start), "external ");
            }
        } else if !is_declaration {
            variable.initializer = Some(self.constant(global.ty)?);
        }
        while self.eat(Tok::Comma) {
            self.variable_property(global, &mut variable)?;
        }
        variable.attrs = self.attrs(AttrPlace::Function)?;
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn variable_property(&mut self, global: &mut Global, variable: &mut Variable) -> ParseResult<()> {
        if self.at(Tok::MdName) {
            self.attachment()?;
        } else if self.eat_word("align") {
            global.align = self.alignment()?;
        } else if let Some(sanitizer) = self.eat_keyword(Sanitizer::from_name) {
            variable.sanitizers.push(sanitizer);
        } else if self.eat_word("code_model") {
            let (span, model) = (self.token.span, self.string_symbol()?);
            if !matches!(&self.ctx.symbols[model], b"tiny" | b"small" | b"kernel" | b"medium" | b"large") {
                self.error(Code::Global, span, "a code model is `tiny`, `small`, `kernel`, `medium` or `large`");
            }
            variable.code_model = Some(model);
        } else if let Some(section) = self.keyed_string("section")? {
            global.section = Some(section);
        } else if let Some(partition) = self.keyed_string("partition")? {
            global.partition = Some(partition);
        } else if !self.comdat(global)? {
            let words = ["align", "section", "partition", "comdat", "code_model"];
            return Err(self.expected_one_of("`align`, `section`, `comdat` or an attachment", words));
        }
        Ok(())
    }

    /// `word "text"`, if that comes next.
    pub(super) fn keyed_string(&mut self, word: &str) -> ParseResult<Option<Symbol>> {
        if self.eat_word(word) { self.string_symbol().map(Some) } else { Ok(None) }
    }

    /// `word T constant`, if that comes next.
    pub(super) fn keyed_constant(&mut self, word: &str) -> ParseResult<Option<ConstId>> {
        if self.eat_word(word) { self.typed_constant().map(Some) } else { Ok(None) }
    }

    /// Reads `comdat` or `comdat($name)`, if that comes next.
    pub(super) fn comdat(&mut self, global: &mut Global) -> ParseResult<bool> {
        let mut span = self.token.span;
        if !self.eat_word("comdat") {
            return Ok(false);
        }
        let name = if self.eat(Tok::LParen) {
            if !self.at(Tok::Comdat) {
                return Err(self.expected("a comdat, such as `$name`"));
            }
            span = self.token.span;
            let name = self.name(self.token);
            self.bump();
            self.expect(Tok::RParen)?;
            name.symbol().unwrap_or_default()
        } else {
            let message = "a global without a name must name its comdat";
            global.name.symbol().ok_or_else(|| self.stop(Code::Global, span, message))?
        };
        global.comdat = Some(name);
        self.findings.mentions.push(NameUse { target: Target::Comdat(name), span });
        Ok(true)
    }

    fn alias(&mut self, global: &mut Global, is_ifunc: bool) -> ParseResult<()> {
        let (ty, start) = (self.ty()?, self.start());
        global.ty = ty;
        let pointer;
        if !self.eat(Tok::Comma) {
            (global.ty, pointer) = self.pointer_alone(ty)?;
        } else if matches!(self.word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr") {
            pointer = TypeId::UNKNOWN;
        } else {
            pointer = self.ty()?;
        }
        let target = match phiddle_ir::Opcode::from_name(self.word()).filter(|_| pointer == TypeId::UNKNOWN) {
            Some(op) => self.operation(op)?,
            None => self.constant(pointer)?,
        };
        match self.ctx.types.address_space(self.ctx.constants[target].ty) {
            Some(space) => global.address_space = space,
            None if self.broken => {}
            None => drop(self.error(Code::Global, self.since(start), "an aliasee or resolver must be a pointer")),
        }
        while self.eat(Tok::Comma) {
            if is_ifunc && self.at(Tok::MdName) {
                self.attachment()?;
            } else {
                global.partition = Some(self.keyed_string("partition")?.ok_or_else(|| self.expected("`partition`"))?);
            }
        }
        global.kind = if is_ifunc { GlobalKind::IFunc(target) } else { GlobalKind::Alias(target) };
        Ok(())
    }
}
