//! The top level of a module, but for its globals.

use std::rc::Rc;

use phiddle_ir::{
    AttrGroup, AttrPlace, Comdat, ComdatKind, DataLayout, EntityRef, Feature, MdKind, MdNode, ModuleAsm, NamedMetadata,
    Span, Symbol, Type, TypeId,
};
use rustc_hash::FxHashSet;

use super::{BodyRange, MAX_ERRORS, NameUse, ParseOutput, ParseResult, Parser, Reported, Target};
use crate::lines::line_end;
use crate::{Code, Edit, Tok, line_start};

impl Parser<'_> {
    /// Reads the whole text.
    pub fn read_module(mut self) -> (ParseOutput, Vec<BodyRange>) {
        let (mut failures, mut header_end) = (0, None);
        let mut comdats = rustc_hash::FxHashMap::default();
        self.bump();
        while !self.at(Tok::Eof) {
            let (first, said) = (self.token, self.findings.diagnostics.len());
            self.broken = false;
            let result = match (first.kind, self.word()) {
                (Tok::MdId, _) => self.node_definition(),
                (_, b"target" | b"source_filename") => self.property(header_end),
                (_, b"define" | b"declare") => self.function(self.word() == b"define"),
                (Tok::Global | Tok::GlobalId, _) => self.global(),
                (Tok::Local | Tok::LocalId, _) => self.named_type_definition(),
                (Tok::Comdat, _) => self.comdat_definition(&mut comdats),
                (Tok::MdName, _) => self.named_metadata(),
                (_, b"attributes") => self.attr_group(),
                (_, b"module") => self.module_asm(),
                (_, b"uselistorder" | b"uselistorder_bb") if phiddle_ir::require_full_build() => self.global_use_list(),
                (Tok::SummaryId, _) if phiddle_ir::require_full_build() => self.parse_summary_entry(),
                _ => self.odd_entity(),
            };
            if header_end.is_none() && !matches!(self.word_of(first), b"target" | b"source_filename") && result.is_ok()
            {
                header_end = Some(first.span.start);
            }
            if result.is_err() {
                self.recover_entity(first, said);
            }
            if self.findings.diagnostics.len() > said {
                self.settle(said, None);
                failures += usize::from(self.broken);
                if failures == MAX_ERRORS {
                    self.give_up();
                }
            }
        }
        self.take_strays(0, u32::MAX);
        self.mention_missing_nodes();
        self.check_summary_references();
        self.names.is_complete = true;
        self.module.info = Rc::new(self.info);
        (self.findings, self.regions)
    }

    /// Nearly every node is used before it is defined, so only the first use is remembered, in the node itself.
    fn mention_missing_nodes(&mut self) {
        let own_nodes = self.ctx.metadata.nodes.iter().skip(self.names.inherited_node_count);
        for (id, node) in own_nodes.filter(|(_, node)| node.kind == MdKind::Missing) {
            let span = crate::Lexer::at(self.text, node.offset).next().unwrap_or_default().span;
            let after = self.regions.partition_point(|region| region.inside.start <= span.start);
            let region = self.regions[..after].last_mut().filter(|region| span.start < region.inside.end);
            let findings = region.map_or(&mut self.findings, |region| {
                region.stands_alone = false;
                &mut region.findings
            });
            findings.mentions.push(NameUse { target: Target::Node(id), span });
        }
    }

    /// `target triple`, `target datalayout` or `source_filename`.
    fn property(&mut self, header_end: Option<u32>) -> ParseResult<()> {
        let start = self.start();
        let which = if self.eat_word("source_filename") {
            2
        } else {
            self.bump();
            self.choice(&["triple", "datalayout"])?
        };
        self.expect(Tok::Equal)?;
        let (span, value) = (self.token.span, self.string_symbol()?);
        if let Some(header_end) = header_end {
            let (whole, line) =
                (self.since(start), Span::new(line_start(self.text, start), line_end(self.text, self.last_end)));
            let edits = vec![Edit::insert(header_end, format!("{}\n", self.written(whole))), Edit::new(whole, "")];
            self.names.is_entangled = true;
            self.error(Code::Syntax, Span::new(start, line.end.max(start)), "this must be at the top of the module")
                .help("`source_filename` and `target` come before everything else.")
                .fix("Move it to the top", edits);
        }
        *[&mut self.info.triple, &mut self.info.data_layout_text, &mut self.info.source_filename][which] = Some(value);
        if which == 1 {
            let text = self.ctx.symbols.lossy(value).into_owned();
            match DataLayout::parse(&text) {
                Ok(layout) => {
                    self.info.data_layout = layout;
                    let has_null_flag = |flags: &str| flags.trim_start_matches(['u', 'e']).starts_with(['z', 'o']);
                    if text.split('-').any(|spec| spec == "ve" || spec.strip_prefix('p').is_some_and(has_null_flag)) {
                        self.record_feature(Feature::DataLayoutSpecifier, span, None);
                    }
                }
                Err((part, why)) => {
                    let part = crate::message_format::excerpt(part.as_bytes());
                    self.error(
                        Code::DataLayout,
                        span,
                        format!("`{part}` is not a valid data layout specification: {why}"),
                    );
                }
            }
        }
        Ok(())
    }

    fn module_asm(&mut self) -> ParseResult<()> {
        let start = self.start();
        self.bump();
        self.expect_word("asm")?;
        let open = self.start();
        if self.eat(Tok::LParen) {
            loop {
                self.eat_key(&["target_features", "target_cpu"])
                    .ok_or_else(|| self.expected("`target_features:` or `target_cpu:`"))?;
                self.string()?;
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
            self.expect(Tok::RParen)?;
        }
        let (properties, mut lines) = (self.normal_spelling(self.since(open)), Vec::new());
        while lines.is_empty() || self.at(Tok::String) {
            let (span, text) = (self.token.span, self.string_symbol()?);
            self.info.asm.push(ModuleAsm { text, properties });
            lines.push(format!("module asm {}", self.written(span)));
        }
        if properties != Symbol::EMPTY || lines.len() > 1 {
            let replacement = (properties == Symbol::EMPTY).then(|| lines.join("\n"));
            self.record_feature(Feature::ModuleAsmBlock, self.since(start), replacement);
        }
        Ok(())
    }

    /// Reports a second definition of something outside functions.
    pub(super) fn defined_twice(&mut self, span: Span, first: Span) -> &mut crate::Diagnostic {
        self.error(Code::Redefinition, span, format!("`{}` is defined twice", self.quote(span)))
            .related(first, "first defined here")
    }

    fn named_type_definition(&mut self) -> ParseResult<()> {
        let token = self.token;
        if self.peek_opcode(2).is_some() {
            return self.odd_entity();
        }
        let known = self.names.types.len();
        let entry = self.type_name(token);
        let (was_used, first) = (self.names.types.len() == known, self.ctx.types.named[entry.id].span);
        self.names.is_entangled |= !self.regions.is_empty();
        self.bump();
        if phiddle_ir::IS_FULL_BUILD
            && self.names.inherited_types.remove(&self.ctx.types.named[entry.id].name).is_some()
        {
            self.expect(Tok::Equal).and_then(|()| self.expect_word("type"))?;
            let inherited = self.ctx.types.named[entry.id].body.map(|body| (body, 0));
            self.names.has_type_conflict |= self.type_definition()? != inherited;
            self.info.types.push(entry.id);
            return Ok(());
        }
        if !first.is_empty() {
            self.defined_twice(token.span, first);
            return Err(Reported);
        }
        let mentions = self.findings.mentions.len();
        let definition =
            self.expect(Tok::Equal).and_then(|()| self.expect_word("type")).and_then(|()| self.type_definition());
        let was_used =
            was_used || self.findings.mentions[mentions..].iter().any(|m| m.target == Target::Type(entry.id));
        let unknown = self.ctx.types.tuple(&[TypeId::UNKNOWN], false);
        let (body, short_for) = match definition {
            Ok(None) => (None, None),
            Ok(Some((ty, 0))) if !was_used || !self.contains_type(ty, entry.ty) => (Some(ty), None),
            Ok(Some((_, 0))) => {
                self.error(Code::InvalidType, token.span, format!("`{}` contains itself", self.quote(token.span)))
                    .help("A recursive type has infinite size. Use a `ptr` instead.");
                (Some(unknown), Some((TypeId::UNKNOWN, 0)))
            }
            Ok(Some(alias)) if !was_used => (None, Some(alias)),
            Ok(Some(_)) => {
                self.error(Code::InvalidType, token.span, "only a struct type may be used before its definition")
                    .help("Move this above its first use.");
                (Some(unknown), Some((TypeId::UNKNOWN, 0)))
            }
            Err(Reported) => (Some(unknown), Some((TypeId::UNKNOWN, 0))),
        };
        self.ctx.types.define(entry.id, body, token.span);
        self.names.undefined_types -= u32::from(body != Some(unknown));
        match short_for {
            Some((ty, weight)) => drop(
                self.names
                    .types
                    .insert(self.ctx.types.named[entry.id].name, super::names::TypeName { ty, weight, ..entry }),
            ),
            None => self.info.types.push(entry.id),
        }
        definition.map(drop)
    }

    fn contains_type(&self, outer: TypeId, wanted: TypeId) -> bool {
        let (types, mut stack, mut seen) = (&self.ctx.types, vec![outer], FxHashSet::default());
        while let Some(ty) = stack.pop() {
            if ty == wanted {
                return true;
            }
            let is_compound =
                |ty: TypeId| matches!(types[ty], Type::Array { .. } | Type::Struct { .. } | Type::Named(_));
            stack.extend(types.contained(ty).iter().filter(|&&inner| is_compound(inner) && seen.insert(inner.index())));
        }
        false
    }

    fn comdat_definition(&mut self, defined: &mut rustc_hash::FxHashMap<Symbol, Span>) -> ParseResult<()> {
        let span = self.token.span;
        let name = self.name(self.token).symbol().unwrap_or_default();
        self.bump();
        if let Some(first) = defined.insert(name, span) {
            self.defined_twice(span, first);
        }
        let kinds: Vec<_> = ComdatKind::ALL.iter().map(|kind| kind.name()).collect();
        let kind = self.expect(Tok::Equal).and_then(|()| self.expect_word("comdat")).and_then(|()| self.choice(&kinds));
        self.info.comdats.push(Comdat { name, kind: ComdatKind::ALL[*kind.as_ref().unwrap_or(&0)], span });
        kind.map(drop)
    }

    fn attr_group(&mut self) -> ParseResult<()> {
        let start = self.start();
        self.bump();
        let number = u32::try_from(self.token.value).ok().filter(|_| self.at(Tok::GroupId));
        let number = number.ok_or_else(|| self.expected("the group's number, such as `#0`"))?;
        self.bump();
        self.expect(Tok::Equal)?;
        self.expect(Tok::LBrace)?;
        let mut attrs = self.attr_run(AttrPlace::Function, true)?;
        if !self.eat(Tok::RBrace) {
            return Err(
                self.expected_one_of("an attribute or `}`", phiddle_ir::AttrKind::ALL.iter().map(|kind| kind.name()))
            );
        }
        let span = self.since(start);
        if let Some(earlier) = self.info.attr_groups.get(&number) {
            attrs = self.ctx.attrs.intern(&[&self.ctx.attrs[earlier.attrs], &self.ctx.attrs[attrs]].concat());
        }
        if attrs.is_empty() {
            self.error(Code::Attribute, span, "a group needs at least one attribute").remove(span, "the group");
        }
        self.info.attr_groups.insert(number, AttrGroup { attrs, span });
        Ok(())
    }

    fn node_definition(&mut self) -> ParseResult<()> {
        let span = self.token.span;
        let id = self.numbered_node()?;
        let earlier = self.ctx.metadata[id];
        if earlier.kind != MdKind::Missing {
            self.defined_twice(span, Span::new(earlier.offset, earlier.offset + (span.end - span.start)));
            return Err(Reported);
        }
        self.ctx.metadata.nodes[id] = MdNode { kind: MdKind::Invalid, offset: span.start, ..earlier };
        self.info.metadata.push(id);
        self.expect(Tok::Equal)?;
        self.old_metadata_word();
        let distinct = self.eat_word("distinct");
        let (kind, fields) = self.node_body(distinct)?;
        if kind == MdKind::ArgList {
            return Err(self.stop(
                Code::DebugInfo,
                span,
                "`!DIArgList` is written where it is used, and has no number",
            ));
        }
        if !self.broken {
            self.ctx.metadata.nodes[id] = MdNode { kind, distinct, fields, offset: span.start, ..earlier };
        }
        Ok(())
    }

    fn named_metadata(&mut self) -> ParseResult<()> {
        let (start, mut nodes) = (self.start(), Vec::new());
        let name = self.ctx.symbols.intern(&self.token.content(self.text));
        self.bump();
        [Tok::Equal, Tok::Bang, Tok::LBrace].into_iter().try_for_each(|mark| self.expect(mark))?;
        self.list(Tok::RBrace, |p| {
            if !p.at(Tok::MdId) && &p.text[p.token.span.range()] != b"!DIExpression" {
                return Err(p.expected("a numbered node, such as `!0`"));
            }
            p.node().map(|node| nodes.push(node))
        })?;
        self.info.named_metadata.push(NamedMetadata { name, nodes, span: self.since(start) });
        Ok(())
    }
}
