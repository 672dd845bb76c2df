//! The rules for a function's body.

mod bundles;
mod call;
mod context;
mod convergence;
mod dominance;
mod exceptions;
mod fixits;
mod funclets;
mod inline_asm;
mod inst;
mod lints;
mod phi;

use phiddle_analysis::{Cfg, Dominators};
use phiddle_ir::{AttrSet, Body, CallSite, Context, EntityRef, GlobalId, InstId, Module, Span, TypeId};
use phiddle_text::typing::RuleViolation;
use phiddle_text::{Code, Diagnostic, Source};
use rustc_hash::FxHashMap;

pub(crate) use self::context::{FunctionContext, FunctionDiagnostics};
use self::context::{InstPosition, MAX_DIAGNOSTICS};
use crate::attrs::AttrKindSet;
use crate::{intrinsic, metadata};

/// What has been worked out about the module, and holds for every function in it.
#[derive(Default)]
pub(crate) struct Memo {
    /// The calls whose attributes are in order, with all the kinds that their arguments have.
    sound_calls: FxHashMap<CallSite, AttrKindSet>,
    function_attrs: FxHashMap<AttrSet, AttrKindSet>,
    pub intrinsics: FxHashMap<(GlobalId, TypeId), intrinsic::Match>,
    pub nodes: metadata::Memo,
}

/// What a checker carries from one function to the next: its memo, and memory to work in.
#[derive(Default)]
pub(crate) struct VerifierCache {
    cfg: Cfg,
    dominators: Dominators,
    positions: Vec<InstPosition>,
    memo: Memo,
}

/// Judges the functions of one module in turn.
pub(crate) struct FunctionVerifier<'a> {
    ctx: &'a Context,
    module: &'a Module,
    /// The text, unless the bodies come from a pass.
    source: Option<&'a Source>,
    cache: &'a mut VerifierCache,
}

impl<'a> FunctionVerifier<'a> {
    pub fn new(ctx: &'a Context, module: &'a Module, source: Option<&'a Source>, cache: &'a mut VerifierCache) -> Self {
        Self { ctx, module, source, cache }
    }

    pub fn check(&mut self, id: GlobalId, body: &Body) -> Vec<Diagnostic> {
        let (ctx, module, source) = (self.ctx, self.module, self.source);
        let global = module.global(id);
        let parts = global.and_then(|global| Some((global, global.function()?, ctx.types.signature(global.ty)?)));
        let Some((global, function, signature)) = parts else {
            return vec![Diagnostic::new(Code::Global, Span::default(), "this body belongs to no function")];
        };
        let VerifierCache { cfg, dominators, positions, memo } = self.cache;
        cfg.compute(body);
        dominators.compute(cfg);
        positions.clear();
        positions.resize(body.insts.len(), InstPosition::default());
        for &block in &body.layout {
            for (&inst, position) in body[block].insts.iter().zip(1..) {
                positions[inst.index()] = InstPosition { block: block.as_u32(), position };
            }
        }
        let shift = source.map_or(0, |source| source.body_shift(id));
        let scope = FunctionContext {
            ctx,
            module,
            source,
            id,
            global,
            function,
            signature,
            body,
            cfg,
            dominators,
            positions,
            shift,
        };
        let mut report = FunctionDiagnostics::default();
        scope.check(memo, &mut report);
        let mut diagnostics = report.diagnostics;
        if diagnostics.iter().any(Diagnostic::is_error)
            || !diagnostics.is_empty() && source.is_some_and(|source| source.has_errors_in(id))
        {
            diagnostics.retain(Diagnostic::is_error);
        }
        diagnostics
    }
}

impl FunctionContext<'_> {
    fn check(&self, memo: &mut Memo, report: &mut FunctionDiagnostics) {
        let body = self.body;
        let mut exceptions = exceptions::ExceptionState::default();
        self.check_entry(report);
        for &block in &body.layout {
            self.check_block(block, report);
            for &id in &body[block].insts {
                let inst = &body[id];
                if inst.is_broken() || !self.check_uses(id, report) {
                    continue;
                }
                let operation = self.operation(id);
                let checked = self.check_inst(id, &operation, memo, &mut exceptions, report);
                if let Err(violation) = checked {
                    self.report_violation(id, *violation, report);
                } else if !inst.attachments.is_empty() {
                    metadata::check_attachments(self, id, &mut memo.nodes, report);
                }
                if report.is_full() {
                    let message = format!("after {MAX_DIAGNOSTICS} errors, the rest of this function is not checked");
                    self.emit(Code::Limit, id, self.span(id), message, report);
                    return;
                }
            }
        }
        self.check_params(report);
        // These rules look at the whole function, so they would repeat any mistake in a part.
        let is_sound = || {
            report.faulted.is_empty()
                && !body.flow_is_broken
                && !self.source.is_some_and(|source| source.has_errors_in(self.id))
        };
        if !is_sound() {
            return;
        }
        if exceptions.has_funclets && phiddle_ir::require_full_build() {
            self.check_funclets(report);
        }
        if report.has_token_calls && phiddle_ir::require_full_build() {
            self.check_convergence(report);
            intrinsic::check_token_uses(self, report);
        }
        if self.source.is_some() {
            metadata::check_function_debug_info(self, &mut memo.nodes, report);
        }
    }

    #[cold]
    pub fn report_violation(&self, inst: InstId, violation: RuleViolation, report: &mut FunctionDiagnostics) {
        // Several returns of one wrong type are one mistake, in the header.
        let is_same =
            |earlier: &&mut Diagnostic| violation.code == Code::ReturnType && earlier.message == violation.message;
        if let Some(earlier) = report.diagnostics.iter_mut().find(is_same) {
            earlier.related(self.span(inst), "and so does this").fixes.clear();
        } else if !report.faulted.contains(&inst) {
            let span = violation.operand.map_or(self.span(inst), |index| self.operand_span(inst, index));
            let diagnostic = self.emit(violation.code, inst, span, &violation.message, report).help(&violation.help);
            self.add_fixits(inst, &violation, diagnostic);
        }
    }
}
