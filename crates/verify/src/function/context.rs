//! The function that is being verified, and its diagnostics.

use phiddle_analysis::{Cfg, Dominators};
use phiddle_ir::{
    BlockId, Body, Context, EntityRef, Function, Global, GlobalId, InstId, Module, Signature, Span, Value,
};
use phiddle_text::typing::Operation;
use phiddle_text::{Code, Diagnostic, Site, Source, spell_name};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many diagnostics are listed for one function.
pub(super) const MAX_DIAGNOSTICS: usize = 100;

/// Where an instruction stands. Position 0 means in no block.
#[derive(Clone, Copy, Default)]
pub(super) struct InstPosition {
    pub(super) block: u32,
    pub(super) position: u32,
}

/// The function that is being judged.
pub(crate) struct FunctionContext<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub source: Option<&'a Source>,
    pub id: GlobalId,
    pub global: &'a Global,
    pub function: &'a Function,
    pub signature: Signature,
    pub body: &'a Body,
    pub cfg: &'a Cfg,
    pub(super) dominators: &'a Dominators,
    pub(super) positions: &'a [InstPosition],
    /// How far the body has moved in the text since it was read.
    pub(super) shift: i32,
}

/// What is said about a function.
#[derive(Default)]
pub(crate) struct FunctionDiagnostics {
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The instructions that have an error, so that none gets a second.
    pub(super) faulted: FxHashSet<InstId>,
    /// For each definition that does not dominate some use, the position of the diagnostic.
    pub(super) undominated: FxHashMap<InstId, usize>,
    /// Whether some intrinsic in the function gives a token.
    pub has_token_calls: bool,
}

impl<'a> FunctionContext<'a> {
    #[inline]
    pub fn operation(&self, id: InstId) -> Operation<'a> {
        let (ctx, body) = (self.ctx, self.body);
        Operation { ctx, layout: &self.module.info.data_layout, body, inst: &body[id], operands: body.operands(id) }
    }

    /// The block that an instruction is in.
    pub fn block_of(&self, inst: InstId) -> BlockId {
        BlockId::from_u32(self.positions[inst.index()].block)
    }

    /// The instructions after this one in its block, debug records aside.
    pub fn following(&self, inst: InstId) -> impl Iterator<Item = InstId> + 'a {
        let body = self.body;
        let rest = &body[self.block_of(inst)].insts[self.positions[inst.index()].position as usize..];
        rest.iter().copied().filter(move |&next| !body[next].op.is_debug_record())
    }

    /// The instruction that a value is the result of.
    pub fn definition(&self, value: Value) -> Option<&'a phiddle_ir::Inst> {
        value.as_inst().map(|inst| &self.body[inst])
    }

    pub fn span(&self, inst: InstId) -> Span {
        self.body[inst].span.shifted(self.shift)
    }

    pub fn operand_span(&self, inst: InstId, index: usize) -> Span {
        self.body.operand_span(inst, index).shifted(self.shift)
    }

    /// Where a span from outside any body lies now.
    pub fn outer_span(&self, stored: Span) -> Span {
        self.source.map_or(stored, |source| source.span(stored))
    }

    /// A local's name, or a constant, for a message.
    pub fn name(&self, value: impl Into<Value>) -> String {
        let value = value.into();
        match value.as_const() {
            Some(constant) => phiddle_text::Printer::constant_text(self.ctx, constant),
            None => spell_name(self.ctx, "%", self.body.name_of(value)),
        }
    }

    #[cold]
    pub fn emit<'r>(
        &self,
        code: Code,
        inst: InstId,
        span: Span,
        message: impl Into<String>,
        report: &'r mut FunctionDiagnostics,
    ) -> &'r mut Diagnostic {
        let mut diagnostic = Diagnostic::new(code, span, message);
        diagnostic.site =
            Site { function: Some(self.id), block: Some(self.block_of(inst)), inst: Some(inst), ..Site::default() };
        if diagnostic.is_error() {
            report.faulted.insert(inst);
        }
        report.diagnostics.push_mut(diagnostic)
    }
}

impl FunctionDiagnostics {
    pub(super) fn is_full(&self) -> bool {
        self.faulted.len() >= MAX_DIAGNOSTICS
    }

    /// Whether there is room for one more warning.
    pub fn has_room(&self) -> bool {
        self.diagnostics.len() < MAX_DIAGNOSTICS
    }
}
