//! `invert-branches`, after CompCert-KVX: each two-way branch that is likely to take its true side has its condition
//! negated and its targets swapped, so that the likely path is the false side, the one that falls through.
//!
//! No edge comes or goes, so phis stay as they are. The pass is its own fixed point.

use phiddle_analysis::{BranchProbabilityInfo, Cfg, Traces, negated_operand};
use phiddle_ir::{BlockId, Body, Context, Detail, EntitySet, Inst, InstId, Opcode, SecondaryMap, TypeId, Value};
use phiddle_transform::{FunctionEditor, InsertPoint, get_debug_location};

use crate::function_context::FunctionPassContext;
use crate::remarks::{Remark, percent, quoted};

/// The argument that inverts every branch whose true side is likely.
pub(crate) const LIKELY: &str = "likely";
/// The argument that inverts a branch only where its trace goes on along the true side.
pub(crate) const IN_TRACE: &str = "in-trace";

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let (ctx, body) = (&*pass.ctx, &*pass.editor);
    let cfg = Cfg::new(body);
    let odds = BranchProbabilityInfo::new(ctx, pass.module, body, &cfg);
    let judge = Judge { ctx, body, traces: Traces::new(&cfg, &odds), odds, only_in_trace: pass.argument == IN_TRACE };
    *pass.remarks = body.layout.iter().filter_map(|&block| judge.remark(block)).collect();
    if pass.remarks.is_empty() {
        pass.remarks.push(Remark::missed(None, "there is no two-way branch to invert"));
    }
    let chosen: Vec<InstId> = pass.remarks.iter().filter(|remark| remark.changed).filter_map(|it| it.inst).collect();
    if chosen.is_empty() {
        return;
    }
    let mut inverter = Inverter::new(pass.ctx, &pass.editor, &chosen);
    for (branch, remark) in chosen.into_iter().zip(pass.remarks.iter_mut().filter(|remark| remark.changed)) {
        remark.message += &inverter.invert(&mut pass.editor, branch);
    }
}

/// Decides which branches to invert.
struct Judge<'a> {
    ctx: &'a Context,
    body: &'a Body,
    odds: BranchProbabilityInfo,
    traces: Traces,
    only_in_trace: bool,
}

impl Judge<'_> {
    /// Whether the two-way branch that ends a block is to change, and why.
    fn remark(&self, block: BlockId) -> Option<Remark> {
        let branch = self.body.terminator(block)?;
        let (_, yes, no) = self.body.two_way(branch)?;
        let name = |block| quoted(self.ctx, self.body, block);
        let stays = |why: &str| Some(Remark::missed(branch, format!("the branch in {} stays: {why}", name(block))));
        let reason = self.odds.reason(block);
        if self.traces.trace_of(block).is_none() {
            return stays("it is never reached");
        }
        if yes == no {
            return stays("both sides go to one block");
        }
        let Some(likely) = self.odds.prediction(block) else {
            return stays(&format!("neither side is likelier, because {reason}"));
        };
        let (target, chance) = (name(likely.target), percent(likely.probability));
        let odds = format!("{target} is likely ({chance}) because {reason}");
        if likely.target == no {
            stays(&format!("{odds}, and is the false side already"))
        } else if self.only_in_trace && self.traces.next(block) != Some(yes) {
            stays(&format!("{odds}, but the trace ends here"))
        } else {
            Some(Remark::applied(branch, format!("the branch in {} is inverted: {odds}", name(block))))
        }
    }
}

/// The opposite comparison, with its predicate's name.
fn opposite(detail: Detail) -> Option<(Detail, &'static str)> {
    match detail {
        Detail::ICmp(predicate) => Some((Detail::ICmp(predicate.negated()), predicate.negated().name())),
        Detail::FCmp(predicate) => Some((Detail::FCmp(predicate.negated()), predicate.negated().name())),
        _ => None,
    }
}

struct Inverter<'a> {
    ctx: &'a mut Context,
    /// How many uses each instruction has besides the branches that are being inverted. Debug records count, since a
    /// debugger would show the wrong value.
    other_uses: SecondaryMap<InstId, u32>,
    /// The comparisons that are negated in place already.
    negated: EntitySet<InstId>,
}

impl<'a> Inverter<'a> {
    fn new(ctx: &'a mut Context, body: &Body, branches: &[InstId]) -> Self {
        let mut other_uses = body.use_counts();
        let wrappers = body.insts.keys().filter(|&inst| body[inst].op == Opcode::AsMetadata);
        wrappers.flat_map(|inst| body.operands(inst)).filter_map(|it| it.as_inst()).for_each(|it| other_uses[it] += 1);
        branches.iter().filter_map(|&branch| body.operands(branch)[0].as_inst()).for_each(|it| other_uses[it] -= 1);
        Self { ctx, other_uses, negated: EntitySet::new() }
    }

    /// Inverts a branch, and says how in clauses that continue its remark.
    fn invert(&mut self, editor: &mut FunctionEditor, branch: InstId) -> String {
        let (condition, how) = self.negate(editor, branch);
        let [yes, no] = [1, 2].map(|index| editor.operands(branch)[index]);
        editor.set_operands(branch, &[condition, no, yes]);
        let had_weights = editor.select_branch_weights(self.ctx, branch, [1, 0]);
        format!("; {how}{}", if had_weights { ", and the weights are swapped" } else { "" })
    }

    /// The opposite of a branch's condition, and where that comes from.
    fn negate(&mut self, editor: &mut FunctionEditor, branch: InstId) -> (Value, String) {
        let condition = editor.operands(branch)[0];
        if let Some(bit) = self.ctx.as_int(condition) {
            return (self.ctx.constants.int(TypeId::I1, 1, !bit).into(), "the constant is flipped".to_owned());
        }
        let name = quoted(self.ctx, editor, condition);
        let exclusive = condition.as_inst().filter(|&inst| self.other_uses[inst] == 0);
        if let Some(operand) = negated_operand(self.ctx, editor, condition) {
            exclusive.into_iter().for_each(|negation| editor.remove(negation));
            return (operand, format!("it tests what {name} negated"));
        }
        let Some((compare, (detail, predicate))) =
            condition.as_inst().and_then(|it| Some((it, opposite(editor[it].detail)?)))
        else {
            let ones = self.ctx.constants.int(TypeId::I1, 1, -1).into();
            let negation = self.insert(editor, branch, Inst::new(Opcode::Xor, TypeId::I1), &[condition, ones]);
            return (
                negation,
                format!("the condition is not a comparison, so {} negates it", quoted(self.ctx, editor, negation)),
            );
        };
        let Inst { op, flags, .. } = editor[compare];
        let nan = if op == Opcode::FCmp { ", which is the opposite on NaN too" } else { "" };
        if exclusive.is_none() {
            let operands = editor.operands(compare).to_vec();
            let copy = self.insert(editor, branch, Inst { flags, detail, ..Inst::new(op, TypeId::I1) }, &operands);
            (copy, format!("{name} has other users, so {} tests `{predicate}`{nan}", quoted(self.ctx, editor, copy)))
        } else if self.negated.insert(compare) {
            editor.inst_mut(compare).detail = detail;
            (condition, format!("{name} now tests `{predicate}`{nan}"))
        } else {
            (condition, format!("{name} is negated already, for an earlier branch"))
        }
    }

    /// Puts the negation of a branch's condition just before the branch.
    fn insert(&mut self, editor: &mut FunctionEditor, branch: InstId, inst: Inst, operands: &[Value]) -> Value {
        let (condition, attachments) = (editor.operands(branch)[0], get_debug_location(self.ctx, &editor[branch]));
        let name = editor.derive_name(self.ctx, editor.name_of(condition), "not");
        editor.insert(InsertPoint::Before(branch), Inst { name, attachments, ..inst }, operands, branch).into()
    }
}
