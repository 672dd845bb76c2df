//! The shape of blocks: the entry has no predecessor, phis come first, and each has one entry for each edge.

use phiddle_ir::{BlockId, InstId, Opcode, Span, Value};
use phiddle_text::{Code, Edit, insert_line_before, list};

use super::{FunctionContext, FunctionDiagnostics};

/// How a phi's entries differ from its block's edges.
#[derive(Default, PartialEq)]
struct Mismatch {
    /// A block for each edge that has no entry.
    missing: Vec<BlockId>,
    /// A block for each entry that has no edge.
    surplus: Vec<BlockId>,
}

impl FunctionContext<'_> {
    pub(super) fn check_entry(&self, report: &mut FunctionDiagnostics) {
        let Some(entry) = self.cfg.entry() else { return };
        let jumps = |&pred: &BlockId| {
            Some((pred, self.body.terminator(pred).filter(|&jump| !self.body[jump].op.is_invalid())?))
        };
        let Some((pred, jump)) = self.cfg.preds(entry).iter().find_map(jumps) else { return };
        let index = self.body.operands(jump).iter().position(|&operand| operand == entry.into()).unwrap_or(0);
        let name = self.name(entry);
        let diagnostic = self.emit(
            Code::EntryBranch,
            jump,
            self.operand_span(jump, index),
            format!("`{name}` is the entry block, so it cannot have predecessors"),
            report,
        );
        diagnostic.site.edge = Some((pred, entry));
        let label = self.body[entry].span.shifted(self.shift);
        if let Some(source) = self.source.filter(|_| !label.is_empty()) {
            let fresh = self.fresh_name(Value::MISSING, "start");
            let edit = insert_line_before(source.text(), label.start, &format!("{}:\n  br label {name}", &fresh[1..]));
            diagnostic.related(label, "the entry block").fix("Add a new entry block", vec![edit]);
        }
    }

    #[inline]
    pub(super) fn check_block(&self, block: BlockId, report: &mut FunctionDiagnostics) {
        let insts = &self.body[block].insts;
        match insts.last() {
            Some(&last) if self.body[last].op.is_terminator() => {}
            last => {
                let message = format!("the block `{}` has no terminator", self.name(block));
                report.diagnostics.push(phiddle_text::Diagnostic::new(
                    Code::MissingTerminator,
                    last.map_or(Span::default(), |&last| self.span(last)),
                    message,
                ));
                return;
            }
        }
        if self.body[insts[0]].op == Opcode::Phi && !self.body.flow_is_broken {
            self.check_phis(block, report);
        }
        if self.body[block].span.is_empty() && self.cfg.entry() != Some(block) && self.cfg.preds(block).is_empty() {
            self.hidden_block(block, report);
        }
    }

    fn check_phis(&self, block: BlockId, report: &mut FunctionDiagnostics) {
        let preds = self.cfg.preds(block);
        // A branch to the entry was meant for another block, or needs a new one: either changes the edges.
        if self.cfg.entry().is_some_and(|entry| !self.cfg.preds(entry).is_empty()) {
            return;
        }
        let (mut sorted, mut entries) = (Vec::new(), Vec::new());
        let mut last: Option<(Mismatch, usize)> = None;
        for phi in self.body.phis(block).filter(|&phi| !self.body[phi].is_broken()) {
            let incoming = self.body.incoming(phi);
            if let ([[_, a], [_, b]], &[p, q]) = (incoming, preds)
                && p != q
                && ([*a, *b] == [p.into(), q.into()] || [*a, *b] == [q.into(), p.into()])
            {
                continue;
            }
            if sorted.len() != preds.len() {
                sorted.extend_from_slice(preds);
                sorted.sort_unstable();
            }
            entries.clear();
            entries.extend(incoming.iter().filter_map(|&[value, from]| Some((from.as_block()?, value))));
            entries.sort_unstable();
            if entries.iter().map(|entry| entry.0).eq(sorted.iter().copied()) && entries.len() == incoming.len() {
                if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
                    self.two_values(phi, pair[0].0, report);
                }
                continue;
            }
            let mismatch = Mismatch::between(entries.iter().map(|entry| entry.0), &sorted);
            match last.as_ref().filter(|last| last.0 == mismatch).map(|last| last.1) {
                // One wrong edge shows in every phi of its block.
                Some(known) => {
                    report.faulted.insert(phi);
                    let diagnostic = report.diagnostics[known].related(self.span(phi), "and likewise here");
                    diagnostic.fixes.iter_mut().for_each(|fix| fix.edits.extend(self.mending(phi, &mismatch)));
                }
                None if report.has_room() => {
                    self.report_mismatch(phi, &mismatch, report);
                    last = Some((mismatch, report.diagnostics.len() - 1));
                }
                None => return,
            }
        }
    }

    /// The position of the last entry for this block.
    fn entry_for(&self, phi: InstId, from: BlockId) -> Option<usize> {
        self.body.incoming(phi).iter().rposition(|entry| entry[1] == from.into())
    }

    #[cold]
    fn two_values(&self, phi: InstId, from: BlockId, report: &mut FunctionDiagnostics) {
        let span = self.operand_span(phi, 2 * self.entry_for(phi, from).unwrap_or(0));
        let diagnostic = self.emit(
            Code::PhiEdges,
            phi,
            span,
            format!("this `phi` has two different incoming values for `{}`", self.name(from)),
            report,
        );
        diagnostic.help(
            "A phi sees which block control came from, not which edge. To tell the edges apart, put a \
            block on one, or use `select`.",
        );
        diagnostic.site.edge = Some((from, self.block_of(phi)));
    }

    #[cold]
    fn report_mismatch(&self, phi: InstId, mismatch: &Mismatch, report: &mut FunctionDiagnostics) {
        let (block, here) = (self.block_of(phi), self.name(self.block_of(phi)));
        let names = |blocks: &[BlockId]| list(blocks.chunk_by(BlockId::eq).map(|same| self.name(same[0])), "and");
        let Some(&culprit) = mismatch.surplus.first().or(mismatch.missing.first()) else {
            self.emit(Code::PhiEdges, phi, self.span(phi), "an entry of this `phi` names no block", report);
            return;
        };
        let (name, entry) = (self.name(culprit), self.entry_for(phi, culprit));
        let edges = self.cfg.preds(block).iter().filter(|&&pred| pred == culprit).count();
        let (message, help, title) = match (&mismatch.surplus[..], &mismatch.missing[..]) {
            ([_], [instead]) if edges == 0 => (
                format!("`{name}` is not a predecessor of `{here}`, but `{}` is", self.name(*instead)),
                "A phi names the block that branches directly to its own, not an earlier one.",
                format!("Write `{}`", self.name(*instead)),
            ),
            ([], _) if entry.is_some() => (
                format!("`{name}` reaches `{here}` by {edges} edges, and this `phi` needs an entry for each"),
                "A phi has one entry for each edge, not for each block. Repeat the entry, with the same value.",
                "Repeat the entry".into(),
            ),
            ([], missing) => (
                format!("this `phi` has no incoming value for {}", names(missing)),
                "A phi needs an entry for every edge into its block.",
                "Add entries with `poison`, to fill in".into(),
            ),
            _ if edges > 0 => (
                format!("this `phi` lists `{name}` more often than that branches to `{here}`"),
                "A phi has exactly one entry for each edge into its block.",
                "Make the entries match the edges".into(),
            ),
            _ => (
                format!("`{name}` is not a predecessor of `{here}`"),
                "A phi has entries only for the blocks that branch to its own.",
                "Make the entries match the edges".into(),
            ),
        };
        let span = entry.map_or(self.span(phi), |entry| self.operand_span(phi, 2 * entry + 1));
        let diagnostic = self.emit(Code::PhiEdges, phi, span, message, report).help(help);
        diagnostic.site.edge = Some((mismatch.missing.first().copied().unwrap_or(culprit), block));
        for jump in mismatch.missing.chunk_by(BlockId::eq).take(3).filter_map(|same| self.body.terminator(same[0])) {
            diagnostic.related(self.span(jump), format!("this branches to `{here}`"));
        }
        let edits = self.mending(phi, mismatch);
        if !edits.is_empty() {
            diagnostic.fix(title, edits);
        }
    }

    /// The edits that make a phi's entries match.
    fn mending(&self, phi: InstId, mismatch: &Mismatch) -> Vec<Edit> {
        const MOST: usize = 100;
        let (incoming, mut missing) = (self.body.incoming(phi), mismatch.missing.iter());
        let Some(text) =
            self.source.map(|source| source.text()).filter(|_| mismatch.missing.len() + mismatch.surplus.len() <= MOST)
        else {
            return Vec::new();
        };
        let Some(last) = incoming.len().checked_sub(1).filter(|_| !self.cfg.preds(self.block_of(phi)).is_empty())
        else {
            return Vec::new();
        };
        let written = |index| String::from_utf8_lossy(&text[self.operand_span(phi, index).range()]).into_owned();
        let (mut kept, mut surplus) = (Vec::new(), mismatch.surplus.clone());
        for (index, entry) in incoming.iter().enumerate().rev() {
            match surplus.iter().position(|&block| entry[1] == block.into()).map(|at| surplus.swap_remove(at)) {
                Some(_) => kept.extend(missing.next().map(|&instead| (written(2 * index), self.name(instead)))),
                None => kept.push((written(2 * index), written(2 * index + 1))),
            }
        }
        kept.reverse();
        kept.extend(missing.map(|&from| {
            (self.entry_for(phi, from).map_or("poison".into(), |entry| written(2 * entry)), self.name(from))
        }));
        let entries: Vec<_> = kept.iter().map(|(value, from)| format!("{value}, {from}")).collect();
        vec![Edit::new(self.operand_span(phi, 0).to(self.operand_span(phi, 2 * last + 1)), entries.join(" ], [ "))]
    }
}

impl Mismatch {
    /// Both lists are sorted.
    fn between(entries: impl Iterator<Item = BlockId>, mut preds: &[BlockId]) -> Self {
        let mut mismatch = Self::default();
        for entry in entries {
            mismatch
                .missing
                .extend_from_slice(preds.split_off(..preds.partition_point(|&pred| pred < entry)).unwrap_or_default());
            match preds {
                [first, rest @ ..] if *first == entry => preds = rest,
                _ => mismatch.surplus.push(entry),
            }
        }
        mismatch.missing.extend_from_slice(preds);
        mismatch
    }
}
