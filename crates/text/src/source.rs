//! A text, kept together with what was read from it.
//!
//! An edit inside a function's braces re-reads that function alone, and moves no span that is stored. So stored spans
//! go stale: pass those of a body through [`Source::body_span`], and all others through [`Source::span`].

use std::collections::BTreeMap;

use phiddle_ir::{AttrSet, Context, GlobalId, Module, Name, Span};

use crate::parse::{BodyRange, NameUse, Names, ParseOutput, Parser, StableNames};
use crate::{Diagnostic, FeatureUse, MAX_BYTES, input_format};

/// What an edit made necessary to read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reread {
    /// This function's body. Every other handle means what it did.
    Function(GlobalId),
    /// Everything, into a new context. No earlier handle means anything.
    All,
}

struct ParsedBody {
    /// Its `inside` counts as the last reading of the whole text did; its findings, as its own last reading did.
    region: BodyRange,
    /// Where its inside started at its own last reading.
    read_at: u32,
}

/// A text and its module.
#[derive(Default)]
pub struct Source {
    text: Vec<u8>,
    /// What the module refers to. Passes add to it.
    pub ctx: Context,
    module: Module,
    pub(crate) names: Names,
    /// The names in the other versions of the module.
    pub(crate) version_names: Names,
    /// The number of each attribute group of any version, by its members.
    pub(crate) group_numbers: Vec<(AttrSet, u32)>,
    findings: ParseOutput,
    bodies: Vec<ParsedBody>,
    /// By how much each edited body has grown, by where it ended when the whole text was read.
    growth: BTreeMap<u32, i32>,
    /// How many bytes have been read again. Each reading leaves some litter in the context.
    pub(crate) reread_bytes: usize,
}

impl Source {
    /// Reads a text.
    pub fn new(text: Vec<u8>) -> Self {
        Self::parse(text, Context::default(), Names::default())
    }

    pub(crate) fn parse(text: Vec<u8>, ctx: Context, names: Names) -> Self {
        let mut source = Self { text, ctx, names, ..Self::default() };
        if let Some(refusal) = input_format::binary(&source.text) {
            source.findings.diagnostics.push(refusal);
            return source;
        }
        let parser = Parser::new(&source.text, &mut source.ctx, &mut source.module, &mut source.names);
        let (mut findings, mut regions) = parser.read_module();
        let settled = StableNames::new(&source.ctx, &source.module);
        for findings in regions.iter_mut().map(|region| &mut region.findings).chain([&mut findings]) {
            findings.mentions.retain(|mention| !settled.holds(mention.target));
            findings.mentions.shrink_to_fit();
        }
        source.findings = findings;
        source.bodies = regions.into_iter().map(|region| ParsedBody { read_at: region.inside.start, region }).collect();
        source
    }

    /// The text as it is now.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The module, which may be broken.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The global with this name, if the text mentions one.
    pub fn global(&self, name: Name) -> Option<GlobalId> {
        self.names.global(name)
    }

    fn offset(&self, stored: u32) -> u32 {
        stored.wrapping_add_signed(self.growth.range(..stored).map(|(_, growth)| growth).sum())
    }

    /// Where a span that is stored outside any body lies now.
    pub fn span(&self, stored: Span) -> Span {
        Span::new(self.offset(stored.start), self.offset(stored.end))
    }

    fn body(&self, function: GlobalId) -> Option<&ParsedBody> {
        let start = self.module.global(function)?.span.start;
        let found = self.bodies.get(self.bodies.partition_point(|body| body.region.inside.start <= start));
        found.filter(|body| body.region.function == function)
    }

    fn shift(&self, body: &ParsedBody) -> i32 {
        self.offset(body.region.inside.start).wrapping_sub(body.read_at) as i32
    }

    /// How far a function's body has moved since it was read.
    pub fn body_shift(&self, function: GlobalId) -> i32 {
        self.body(function).map_or(0, |body| self.shift(body))
    }

    /// Where a span that is stored in a function's body lies now.
    pub fn body_span(&self, function: GlobalId, stored: Span) -> Span {
        stored.shifted(self.body_shift(function))
    }

    /// The function whose definition a caret at `offset` is in.
    pub fn function_at(&self, offset: u32) -> Option<GlobalId> {
        let index = self.bodies.partition_point(|body| self.offset(body.region.inside.end + 1) < offset);
        let function = self.bodies.get(index)?.region.function;
        self.body_span(function, self.module.body(function)?.span).touches(offset).then_some(function)
    }

    /// Whether the parser found an error in this function's body.
    pub fn has_errors_in(&self, function: GlobalId) -> bool {
        self.body(function).is_some_and(|body| body.region.findings.diagnostics.iter().any(Diagnostic::is_error))
    }

    /// Puts `insert` in the place of `span`, which is cut down to the text.
    pub fn edit(&mut self, span: Span, insert: &[u8]) -> Reread {
        let end = span.end.min(self.text.len() as u32);
        let span = Span::new(span.start.min(end), end);
        self.text.splice(span.range(), insert.iter().copied());
        match self.reread(span, insert.len() as i32 - span.range().len() as i32) {
            Some(function) => Reread::Function(function),
            None => {
                *self = Self::new(std::mem::take(self).text);
                Reread::All
            }
        }
    }

    /// Reads the function around an edit again, if that is sure to give what reading everything would.
    fn reread(&mut self, edited: Span, growth: i32) -> Option<GlobalId> {
        const LITTER: usize = 8 << 20;
        let index =
            self.bodies.partition_point(|body| self.offset(body.region.inside.start) <= edited.start).checked_sub(1)?;
        let body = &self.bodies[index];
        let (function, stored, shift) = (body.region.function, body.region.inside, self.shift(body));
        let inside = Span::new(self.offset(stored.start), self.offset(stored.end + 1) - 1);
        self.reread_bytes += inside.range().len();
        let is_due = self.reread_bytes > LITTER + 4 * self.text.len() || self.text.len() > MAX_BYTES;
        if edited.end > inside.end || !body.region.stands_alone || self.names.is_entangled || is_due {
            return None;
        }
        let old = self.module.body(function)?.clone();
        let parser = Parser::new(&self.text, &mut self.ctx, &mut self.module, &mut self.names);
        let (region, new) = parser.reread(function, &old, shift, inside.start);
        if !region.stands_alone
            || region.inside.end != inside.end.wrapping_add_signed(growth)
            || self.names.is_entangled
        {
            return None;
        }
        self.module.set_body(function, new);
        self.bodies[index] = ParsedBody { region: BodyRange { inside: stored, ..region }, read_at: inside.start };
        *self.growth.entry(stored.end).or_default() += growth;
        Some(function)
    }

    /// The uses of names that the module does not settle, in order, each with its function.
    pub(crate) fn mentions(&self) -> Vec<(NameUse, Option<GlobalId>)> {
        let outside =
            self.findings.mentions.iter().map(|&mention| (NameUse { span: self.span(mention.span), ..mention }, None));
        let mut all: Vec<_> = outside.collect();
        for body in self.bodies.iter().filter(|body| !body.region.findings.mentions.is_empty()) {
            let (shift, function) = (self.shift(body), Some(body.region.function));
            all.extend(
                body.region.findings.mentions.iter().map(|&m| (NameUse { span: m.span.shifted(shift), ..m }, function)),
            );
        }
        all.retain(|(mention, _)| !self.names.is_cut_short && !self.names.excuses(mention.target));
        all.sort_by_cached_key(|(mention, _)| mention.span.start);
        all
    }

    /// The syntax in the text as it is now that only some LLVM versions accept, in the order of first use.
    pub fn list_feature_uses(&self) -> Vec<FeatureUse> {
        let mut uses: Vec<_> = self.findings.features.iter().map(|it| it.map_spans(&|span| self.span(span))).collect();
        for body in self.bodies.iter().filter(|body| !body.region.findings.features.is_empty()) {
            let shift = self.shift(body);
            for feature_use in &body.region.findings.features {
                feature_use.map_spans(&|span| span.shifted(shift)).merge_into(&mut uses);
            }
        }
        uses.sort_by_cached_key(|feature_use| feature_use.span.start);
        uses
    }

    /// The diagnostics that were recorded while parsing, with their spans in the current text.
    pub(crate) fn list_recorded_diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = self.findings.diagnostics.clone();
        all.iter_mut().for_each(|diagnostic| diagnostic.map_spans(|span| self.span(span)));
        for body in self.bodies.iter().filter(|body| !body.region.findings.diagnostics.is_empty()) {
            let (first, shift) = (all.len(), self.shift(body));
            all.extend_from_slice(&body.region.findings.diagnostics);
            all[first..].iter_mut().for_each(|diagnostic| diagnostic.map_spans(|span| span.shifted(shift)));
        }
        all
    }
}
