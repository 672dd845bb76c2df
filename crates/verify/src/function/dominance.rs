//! Every use must be dominated by its definition (LangRef, "Well-Formedness"). Uses in unreachable blocks are exempt.

use phiddle_ir::{BlockId, EntityRef, InstId, Opcode, TypeId, ValueKind};
use phiddle_text::{Code, Edit, insert_line_before};

use super::{FunctionContext, FunctionDiagnostics};

impl FunctionContext<'_> {
    /// Checks that an instruction's operands exist and are available, and tells whether its other rules can be judged.
    #[inline]
    pub(super) fn check_uses(&self, user: InstId, report: &mut FunctionDiagnostics) -> bool {
        let (here, is_phi) = (self.positions[user.index()], self.body[user].op == Opcode::Phi);
        for (index, &operand) in self.body.operands(user).iter().enumerate() {
            let definition = match operand.kind() {
                ValueKind::Inst(definition) => definition,
                ValueKind::Missing => return self.dangling(user, report),
                _ => continue,
            };
            let there = self.positions[definition.index()];
            if there.block == here.block && there.position.wrapping_sub(1) < here.position - 1 && !is_phi {
                continue;
            }
            if there.position == 0 {
                let is_placed = |inner: &phiddle_ir::Value| {
                    inner.as_inst().is_none_or(|inner| self.positions[inner.index()].position > 0)
                };
                if self.body[definition].op != Opcode::AsMetadata
                    || !self.body.operands(definition).iter().all(is_placed)
                {
                    return self.dangling(user, report);
                }
            } else if !self.is_available(definition, user, index) {
                self.undominated(definition, user, index, report);
            }
        }
        true
    }

    #[cold]
    fn dangling(&self, user: InstId, report: &mut FunctionDiagnostics) -> bool {
        self.emit(Code::UndefinedValue, user, self.span(user), "an operand of this instruction is in no block", report);
        false
    }

    /// The block at whose end a phi uses the operand at `index`, or the user's own block.
    fn use_block(&self, user: InstId, index: usize) -> BlockId {
        let incoming = (self.body[user].op == Opcode::Phi).then(|| self.body.operands(user).get(index + 1)?.as_block());
        incoming.flatten().unwrap_or(self.block_of(user))
    }

    /// The block that an `invoke` goes to when it gives a value.
    fn normal_exit(&self, definition: InstId) -> Option<BlockId> {
        (self.body[definition].op == Opcode::Invoke).then(|| self.body.successors(self.block_of(definition)).next())?
    }

    #[inline]
    fn is_available(&self, definition: InstId, user: InstId, index: usize) -> bool {
        let (from, at, is_phi) =
            (self.block_of(definition), self.use_block(user, index), self.body[user].op == Opcode::Phi);
        let is_available = match self.normal_exit(definition) {
            Some(normal) if is_phi && at == from && self.block_of(user) == normal => true,
            Some(normal) => self.dominators.edge_dominates(from, normal, at),
            None if from == at => is_phi,
            None => self.dominators.dominates(from, at),
        };
        is_available
            || !self.cfg.is_reachable(at)
            || self.body[definition].is_broken()
            || self.body.flow_is_broken && from != at
    }

    #[cold]
    fn undominated(&self, definition: InstId, user: InstId, index: usize, report: &mut FunctionDiagnostics) {
        let (span, name) = (self.operand_span(user, index), self.name(definition));
        let (from, at, is_phi) =
            (self.block_of(definition), self.use_block(user, index), self.body[user].op == Opcode::Phi);
        // An entry for an edge that does not exist is the phi's mistake.
        if is_phi && (report.faulted.contains(&user) || !self.cfg.succs(at).contains(&self.block_of(user))) {
            return;
        }
        if self.body[definition].op == Opcode::Phi && report.faulted.contains(&definition) {
            return;
        }
        if let Some(&known) = report.undominated.get(&definition) {
            let diagnostic = &mut report.diagnostics[known];
            if diagnostic.related.len() < 6 {
                diagnostic.related(span, "also used here");
            }
            return;
        }
        if report.is_full() || !report.has_room() {
            return;
        }
        report.undominated.insert(definition, report.diagnostics.len());
        if definition == user && !is_phi {
            self.emit(Code::SelfReference, user, span, format!("`{name}` is used in its own definition"), report)
                .help("An SSA name has one value. Use a `phi` to carry a value around a loop.");
            return;
        }
        let normal = self.normal_exit(definition);
        if from == at && normal.is_none() {
            let diagnostic = self.emit(
                Code::Dominance,
                user,
                span,
                format!("the definition of `{name}` does not dominate this use: it comes later in the block"),
                report,
            );
            diagnostic.related(self.span(definition), "defined here");
            diagnostic.help(
                "Instructions run in order. Move the definition above its use; to use the previous iteration's value in a loop, add a `phi`.",
            );
            diagnostic.site.path = self.cfg.shortest_path(at, |_, _| true).unwrap_or_default();
            return diagnostic.fixes.extend(self.hoisting(definition, user));
        }
        let mut path = match normal {
            Some(normal) => self
                .cfg
                .shortest_path(at, |a, b| (a, b) != (from, normal))
                .or_else(|| self.cfg.shortest_path(at, |_, _| true)),
            None => self.cfg.path_avoiding(at, from),
        }
        .unwrap_or_default();
        path.extend(is_phi.then(|| self.block_of(user)));
        let label = |block: &BlockId| self.name(*block).split_off(1);
        let mut steps: Vec<String> = path.iter().take(3).map(label).collect();
        steps.extend((path.len() > 6).then(|| "…".into()));
        steps.extend(path.iter().skip(path.len().saturating_sub(3).max(3)).map(label));
        let diagnostic = self.emit(
            Code::Dominance,
            user,
            span,
            format!(
                "the definition of `{name}` does not dominate this use: the path `{}` skips it",
                steps.join(" -> ")
            ),
            report,
        );
        diagnostic.related(self.span(definition), format!("defined only in `{}`", self.name(from)));
        let mut common = from;
        while !self.dominators.dominates(common, at)
            && let Some(parent) = self.dominators.idom(common)
        {
            common = parent;
        }
        diagnostic.help(match normal {
            _ if !self.cfg.is_reachable(from) => {
                format!("`{}` is unreachable from the entry block. Is a branch to it missing?", self.name(from))
            }
            Some(_) => "An `invoke` defines its result only on its normal edge, not on its unwind edge.".into(),
            None if is_phi => {
                format!("A phi's incoming value must dominate the end of its incoming block, here `{}`.", self.name(at))
            }
            None => format!(
                "Add a `phi` where the paths meet, with a value for each, or compute it in `{}`.",
                self.name(common)
            ),
        });
        diagnostic.site.edge = is_phi.then(|| (at, self.block_of(user)));
        diagnostic.site.path = path;
        diagnostic.fixes.extend(self.merging(definition, user, at).filter(|_| !is_phi && normal.is_none()));
    }

    /// The fix that moves a definition above its use in one block, if that cannot change what it gives.
    fn hoisting(&self, definition: InstId, user: InstId) -> Option<phiddle_text::Fix> {
        let (op, text) = (self.body[definition].op, self.source?.text());
        let is_pure = (Opcode::Add..=Opcode::Alloca).contains(&op)
            || (Opcode::GetElementPtr..=Opcode::Freeze).contains(&op) && op != Opcode::Phi;
        let limit = self.positions[user.index()];
        let is_ready = |inst: InstId| {
            self.positions[inst.index()].block != limit.block || self.positions[inst.index()].position < limit.position
        };
        self.body
            .operands(definition)
            .iter()
            .filter_map(|operand| operand.as_inst())
            .all(is_ready)
            .then_some(())
            .filter(|()| is_pure)?;
        let moved = insert_line_before(
            text,
            self.span(user).start,
            &String::from_utf8_lossy(&text[self.span(definition).range()]),
        );
        Some(phiddle_text::Fix {
            title: "Move the definition up".into(),
            edits: vec![moved, self.deletion(definition)?],
        })
    }

    /// The fix that merges a definition with zero, in a phi at the top of the user's block.
    fn merging(&self, definition: InstId, user: InstId, at: BlockId) -> Option<phiddle_text::Fix> {
        let (text, ty, preds) = (self.source?.text(), self.body[definition].ty, self.cfg.preds(at));
        let has_it = |&pred: &BlockId| self.dominators.dominates(self.block_of(definition), pred);
        (preds.iter().any(has_it) && ty != TypeId::TOKEN && preds.len() <= 16).then_some(())?;
        let zero = match self.ctx.types[ty] {
            phiddle_ir::Type::Int(_) => "0",
            phiddle_ir::Type::Ptr(_) => "null",
            _ => "zeroinitializer",
        };
        let name = self.fresh_name(definition.into(), "merged");
        let entry = |pred| {
            format!("[ {}, {} ]", if has_it(pred) { self.name(definition) } else { zero.into() }, self.name(*pred))
        };
        let entries: Vec<_> = preds.iter().map(entry).collect();
        let line = format!("{name} = phi {} {}", self.operation(user).show(ty), entries.join(", "));
        let mut edits = vec![insert_line_before(text, self.span(self.body[at].insts[0]).start, &line)];
        for &inst in self.body[at].insts.iter().filter(|&&inst| self.body[inst].op != Opcode::Phi) {
            let uses = self.body.operands(inst).iter().enumerate().filter(|used| *used.1 == definition.into());
            edits.extend(uses.map(|used| Edit::new(self.operand_span(inst, used.0), &name)));
        }
        Some(phiddle_text::Fix { title: format!("Add a `phi` that gives `{zero}` on the other paths"), edits })
    }
}
