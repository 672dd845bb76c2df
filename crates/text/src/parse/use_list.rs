//! `uselistorder` directives. They fix an order inside LLVM's memory and mean nothing, so they are checked and dropped.

use phiddle_ir::{
    Body, ConstId, ConstKind, EntityRef, Feature, GlobalId, GlobalKind, Name, Opcode, Span, TypeId, Value,
};
use rustc_hash::FxHashMap;

use super::{ParseResult, Parser};
use crate::{Code, Tok, count};

/// What a directive in a function orders the uses of.
enum UseListTarget {
    Local(Name, TypeId),
    Constant(ConstId),
}

/// A directive in a function.
pub(super) struct UseList {
    subject: UseListTarget,
    len: usize,
    span: Span,
}

/// How often each constant is used in the text read so far. It is brought up to date only when a directive asks.
#[derive(Default)]
pub(super) struct UseCounts {
    counts: FxHashMap<ConstId, usize>,
    /// The globals whose own operands have not been counted yet.
    pub uncounted_globals: Vec<GlobalId>,
    counted_constants: usize,
    counted_bodies: usize,
}

/// How often each value is an operand in `body`. The blocks that a `phi` names are no operands in LLVM.
fn count_operands(body: &Body) -> FxHashMap<Value, usize> {
    let mut counts = FxHashMap::default();
    for inst in body.inst_ids() {
        let is_use = |operand: &&Value| body[inst].op != Opcode::Phi || operand.as_block().is_none();
        body.operands(inst).iter().filter(is_use).for_each(|&operand| *counts.entry(operand).or_default() += 1);
    }
    counts
}

impl Parser<'_> {
    /// Reads `, { 1, 0 }`, and gives its length.
    fn permutation(&mut self) -> ParseResult<usize> {
        self.expect(Tok::Comma)?;
        let (start, mut indices) = (self.start(), Vec::new());
        self.expect(Tok::LBrace)?;
        self.list(Tok::RBrace, |p| p.u32().map(|index| indices.push(index)))?;
        let is_unchanged = indices.is_sorted();
        indices.sort_unstable();
        if is_unchanged || !indices.iter().copied().eq(0..indices.len() as u32) {
            return Err(self.stop(
                Code::UseListOrder,
                self.since(start),
                "this must list each index from 0 once, in a new order",
            ));
        }
        Ok(indices.len())
    }

    pub(super) fn local_use_list(&mut self) -> Option<UseList> {
        let (first, said) = (self.token, self.findings.diagnostics.len());
        let mut read = || {
            self.bump();
            let ty = self.ty()?;
            let subject = if matches!(self.token.kind, Tok::Local | Tok::LocalId) {
                let name = self.name(self.token);
                self.bump();
                UseListTarget::Local(name, ty)
            } else {
                self.names.is_entangled = true;
                UseListTarget::Constant(self.constant(ty)?)
            };
            let (len, span) = (self.permutation()?, self.since(first.span.start));
            if self.locals.block.is_some() || !self.at(Tok::RBrace) && self.word() != b"uselistorder" {
                self.error(Code::UseListOrder, span, "`uselistorder` goes after a function's last block");
            }
            Ok(Some(UseList { subject, len, span }))
        };
        read().unwrap_or_else(|super::Reported| {
            self.recover_instruction(phiddle_ir::Inst::new(Opcode::Invalid, TypeId::VOID), first, said, false);
            None
        })
    }

    pub(super) fn check_use_lists(&mut self, lists: &[UseList]) {
        if lists.is_empty()
            || !phiddle_ir::require_full_build()
            || self.findings.diagnostics.iter().any(crate::Diagnostic::is_error)
        {
            return;
        }
        let counts = count_operands(&self.body);
        for list in lists {
            match list.subject {
                UseListTarget::Constant(constant) => self.check_constant_uses(constant, &counts, list.len, list.span),
                UseListTarget::Local(name, ty) => {
                    let value = self.local(name).filter(|&value| self.body.type_of(self.ctx, value) == ty);
                    let use_count = value.and_then(|value| counts.get(&value)).copied().unwrap_or(0);
                    let has_address =
                        |function| ty == TypeId::LABEL && self.ctx.constants.has_block_address(function, name);
                    self.names.is_entangled |= ty == TypeId::LABEL;
                    if !self.locals.function.is_some_and(has_address) {
                        self.check_use_count(use_count, list.len, list.span);
                    } else if list.len == use_count {
                        self.record_feature(Feature::BlockAddressIsNoUse, list.span, None);
                    } else {
                        self.record_feature(Feature::BlockAddressIsUse, list.span, None);
                        self.check_use_count(use_count + 1, list.len, list.span);
                    }
                }
            }
        }
    }

    fn check_use_count(&mut self, use_count: usize, len: usize, span: Span) {
        if use_count != len {
            self.error(
                Code::UseListOrder,
                span,
                format!("this orders {}, but the value has {use_count}", count(len, "use")),
            );
        }
    }

    /// Checks a directive of `len` indices on a constant. `local_counts` are the uses in the function being read.
    fn check_constant_uses(
        &mut self,
        constant: ConstId,
        local_counts: &FxHashMap<Value, usize>,
        len: usize,
        span: Span,
    ) {
        self.update_use_counts();
        let constant = self.strip_zero_offsets(constant);
        // LLVM keeps no use list for plain data.
        if self.has_use_list(constant) && !self.broken {
            let use_count =
                self.use_counts.counts.get(&constant).into_iter().chain(local_counts.get(&constant.into())).sum();
            self.check_use_count(use_count, len, span);
        }
    }

    fn has_use_list(&self, id: ConstId) -> bool {
        let constants = &self.ctx.constants;
        let is_number = |&part: &ConstId| matches!(constants[part].kind, ConstKind::Int(_) | ConstKind::Float(_));
        match constants[id].kind {
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                let is_struct = self.ctx.types.fields(constants[id].ty).is_some();
                !constants.is_zero(id) && (is_struct || !constants.operands(id).iter().all(is_number))
            }
            ConstKind::Undef | ConstKind::Poison | ConstKind::None | ConstKind::Bytes(_) => false,
            kind => matches!(kind, ConstKind::Global(_)) || !kind.is_plain(),
        }
    }

    /// The constant that LLVM folds a `getelementptr` with only zero indices to.
    fn strip_zero_offsets(&self, mut id: ConstId) -> ConstId {
        let constants = &self.ctx.constants;
        while let (ConstKind::Gep { .. }, [base, rest @ ..]) = (constants[id].kind, constants.operands(id))
            && constants[*base].ty == constants[id].ty
            && rest.iter().all(|&index| constants.is_zero(index))
        {
            id = *base;
        }
        id
    }

    fn update_use_counts(&mut self) {
        let mut uses: Vec<(ConstId, usize)> = Vec::new();
        let first = std::mem::replace(&mut self.use_counts.counted_constants, self.ctx.constants.count());
        for id in (first..self.ctx.constants.count()).map(ConstId::new) {
            let constant = self.ctx.constants[id];
            match constant.kind {
                ConstKind::Splat(element) => {
                    uses.push((element, self.ctx.types.lanes(constant.ty).map_or(1, |it| it.0 as usize)))
                }
                ConstKind::NoCfi(global) | ConstKind::DsoLocalEquivalent(global) => {
                    uses.push((self.ctx.constants.intern(constant.ty, ConstKind::Global(global)), 1));
                }
                _ if self.strip_zero_offsets(id) != id => {}
                _ => uses.extend(self.ctx.constants.operands(id).iter().map(|&operand| (operand, 1))),
            }
        }
        for global in self.use_counts.uncounted_globals.drain(..).filter_map(|id| self.module.global(id)) {
            let operands = match &global.kind {
                GlobalKind::Variable(variable) => [variable.initializer, None, None],
                GlobalKind::Function(function) => [function.prefix, function.prologue, function.personality],
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
                GlobalKind::Invalid => continue,
            };
            uses.extend(operands.into_iter().flatten().map(|operand| (operand, 1)));
        }
        for region in &self.regions[std::mem::replace(&mut self.use_counts.counted_bodies, self.regions.len())..] {
            let counts = self.module.body(region.function).into_iter().flat_map(|body| count_operands(body));
            uses.extend(counts.filter_map(|(value, use_count)| Some((value.as_const()?, use_count))));
        }
        for (constant, use_count) in uses {
            *self.use_counts.counts.entry(self.strip_zero_offsets(constant)).or_default() += use_count;
        }
    }

    pub(super) fn global_use_list(&mut self) -> ParseResult<()> {
        let start = self.start();
        self.names.is_entangled = true;
        if !self.eat_feature_word("uselistorder_bb", Feature::BlockUseListOrder) {
            self.bump();
            let (constant, len) = (self.typed_constant()?, self.permutation()?);
            self.check_constant_uses(constant, &FxHashMap::default(), len, self.since(start));
            return Ok(());
        }
        let (function, label) = (self.token, self.ahead().nth(1).unwrap_or_default());
        let id = matches!(function.kind, Tok::Global | Tok::GlobalId).then(|| self.global_named(function).0);
        let name = (label.kind == Tok::Local).then(|| self.name(label));
        let use_count = id.zip(name).and_then(|(id, name)| {
            let body = self.module.body(id)?;
            let block = *body.layout.iter().find(|&&block| body[block].name == name)?;
            let branch_count = count_operands(body).get(&block.into()).copied().unwrap_or(0);
            Some(branch_count + usize::from(self.ctx.constants.has_block_address(id, name)))
        });
        let message = "this takes a function defined above, and a named block of it";
        let use_count = use_count.ok_or_else(|| self.stop(Code::UseListOrder, function.span, message))?;
        self.bump();
        self.expect(Tok::Comma)?;
        self.bump();
        let len = self.permutation()?;
        self.check_use_count(use_count, len, self.since(start));
        Ok(())
    }
}
