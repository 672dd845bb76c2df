//! Holding one value in several: a struct in its members, a vector in its lanes, a wide integer in words.
//!
//! The three steps differ only in what each operation does to the parts. What they share is here: phis and selects,
//! and the borders. A value that was not split is taken apart where its parts are wanted, and one that was is put
//! together again for a user that needs it whole, such as a call. So each step is right by itself, on any function.

mod aggregates;
mod integers;
mod lanes;
mod words;

use phiddle_analysis::FunctionView;
use phiddle_ir::{Flags, Inst, InstId, Opcode, TypeId, Value};
use phiddle_passes::{LoweringContext, LoweringResult, ModulePassContext};
use phiddle_transform::Builder;
use rustc_hash::FxHashMap;

pub(super) use self::aggregates::run as aggregates;
pub(super) use self::integers::run as integers;
pub(super) use self::lanes::run as vectors;
use super::legality::has_funclets;
use super::limits::MAX_PARTS;

/// One way of splitting values.
trait Kind {
    /// What to say of an instruction that now works on parts.
    fn words(&self) -> &'static str;
    /// Whether an instruction cannot stay as it is.
    fn is_due(&self, scope: FunctionView<'_>, inst: InstId) -> bool;
    /// The types of the parts, if values of this type are split.
    fn part_types(&self, b: &mut Builder, ty: TypeId) -> Option<Vec<TypeId>>;
    fn take_apart(&self, b: &mut Builder, whole: Value) -> Vec<Value>;
    fn put_together(&self, b: &mut Builder, ty: TypeId, parts: &[Value]) -> Value;
    /// The parts of an instruction's result; the result itself if its type is not split, and nothing if it has none.
    fn lower(&self, b: &mut Builder, parts: &Parts<'_>, inst: InstId) -> Option<Vec<Value>>;
    /// Whether an operand is a constant that may not be written as one.
    fn is_forbidden(&self, _: FunctionView<'_>, _: Value) -> bool {
        false
    }
}

/// The values of one function that have been split.
struct Parts<'a> {
    kind: &'a dyn Kind,
    known: FxHashMap<Value, Vec<Value>>,
}

impl Parts<'_> {
    /// The parts of a value. One whose type is not split is its only part.
    fn of(&self, b: &mut Builder, value: Value) -> Vec<Value> {
        match self.known.get(&value) {
            Some(parts) => parts.clone(),
            None if self.kind.part_types(b, b.type_of(value)).is_some() => self.kind.take_apart(b, value),
            None => vec![value],
        }
    }

    fn needs_joining(&self, b: &Builder, value: Value) -> bool {
        self.known.contains_key(&value) || self.kind.is_forbidden(b.original_view(), value)
    }

    /// Gives an instruction that stays the whole of each operand, and tells whether that took anything.
    fn join_operands(&self, b: &mut Builder, inst: InstId) -> bool {
        let is_needed = b.editor.operands(inst).iter().any(|&operand| self.needs_joining(b, operand));
        if is_needed {
            b.convert_operands(inst, &mut |b, _, operand| match self.needs_joining(b, operand) {
                true => {
                    let parts = self.of(b, operand);
                    self.kind.put_together(b, b.type_of(operand), &parts)
                }
                false => operand,
            });
        }
        is_needed
    }

    fn lower(&self, b: &mut Builder, id: InstId) -> Option<Vec<Value>> {
        let (inst, operands) = (b.editor[id], b.operands(id));
        match inst.op {
            // An `invoke` has no result yet at the end of its own block.
            Opcode::Phi
                if operands
                    .iter()
                    .step_by(2)
                    .any(|it| it.as_inst().is_some_and(|it| b.editor[it].op.is_terminator())) =>
            {
                None
            }
            Opcode::Phi => {
                Some(self.kind.part_types(b, inst.ty)?.iter().map(|&ty| b.emit(Inst::new(inst.op, ty), &[])).collect())
            }
            Opcode::Select if b.type_of(operands[0]) == TypeId::I1 => {
                self.kind.part_types(b, inst.ty)?;
                let (yes, no) = (self.of(b, operands[1]), self.of(b, operands[2]));
                Some(yes.into_iter().zip(no).map(|(yes, no)| b.select(operands[0], yes, no)).collect())
            }
            _ => self.kind.lower(b, self, id),
        }
    }

    fn visit(&mut self, b: &mut Builder, inst: InstId) -> Option<LoweringResult> {
        let (is_due, ty) = (self.kind.is_due(b.original_view(), inst), b.editor[inst].ty);
        let Some(parts) = is_due.then(|| self.lower(b, inst)).flatten() else {
            return match b.editor[inst].op != Opcode::Phi && self.join_operands(b, inst) {
                true => Some(Ok("has its operands put together from their parts")),
                false => is_due.then_some(Err("stays whole: this step cannot split it")),
            };
        };
        match parts[..] {
            _ if self.kind.part_types(b, ty).is_some() => {
                self.known.insert(inst.into(), parts);
                b.remove_current();
            }
            [result] => b.replace_current(result),
            _ => b.remove_current(),
        }
        Some(Ok(self.kind.words()))
    }

    /// Phis come last, since their operands may be defined after them.
    fn complete_phi(&self, b: &mut LoweringContext, phi: InstId) {
        let Some(phis) = self.known.get(&phi.into()) else {
            if self.join_operands(b, phi) {
                b.emit_remark(Some(phi), Ok("has its operands put together on their edges"));
            }
            return;
        };
        let (mut entries, mut on_edges) = (vec![Vec::new(); phis.len()], FxHashMap::default());
        for [value, from] in b.editor.incoming(phi).to_vec() {
            let Some(pred) = from.as_block() else { continue };
            let parts = on_edges.entry(pred).or_insert_with(|| b.on_edge(pred, phi, |b| self.of(b, value)));
            entries.iter_mut().zip(parts).for_each(|(entries, part)| entries.extend([*part, from]));
        }
        phis.iter()
            .filter_map(|phi| phi.as_inst())
            .zip(entries)
            .for_each(|(phi, entries)| b.editor.set_operands(phi, &entries));
    }
}

fn split(pass: &mut ModulePassContext, kind: &dyn Kind) {
    let is_due = |scope: FunctionView<'_>, inst| {
        kind.is_due(scope, inst) || scope.body.operands(inst).iter().any(|&it| kind.is_forbidden(scope, it))
    };
    for function in pass.functions_with(is_due) {
        pass.edit_function(function, &mut |b| {
            if has_funclets(b.original_view()) {
                return b.emit_remark(None, Err("stays as it is: its funclet pads allow no insertion"));
            }
            let (mut parts, original) = (Parts { kind, known: FxHashMap::default() }, b.editor.original().clone());
            b.walk(&mut |b, inst| parts.visit(b, inst));
            original.layout.iter().flat_map(|&block| original.phis(block)).for_each(|phi| parts.complete_phi(b, phi));
        });
    }
}

/// Whether `is_it` holds for the type of an instruction or of one of its operands.
fn involves(scope: FunctionView<'_>, inst: InstId, is_it: impl Fn(TypeId) -> bool) -> bool {
    is_it(scope.body[inst].ty) || scope.body.operands(inst).iter().any(|&operand| is_it(scope.type_of(operand)))
}

/// Whether an instruction is a border that the calling convention settles, and no step that splits.
fn is_border(scope: FunctionView<'_>, inst: InstId) -> bool {
    let (body, op) = (scope.body, scope.body[inst].op);
    // Nothing but one cast may stand between a `musttail` call and its `ret`.
    let is_handed_on = || {
        body.operands(inst)[0]
            .as_inst()
            .is_some_and(|it| body[it].op == Opcode::Call && body[it].flags.contains(Flags::MUSTTAIL))
    };
    op == Opcode::BitCast && is_handed_on()
        || op.is_call()
        || op.is_eh_pad()
        || matches!(op, Opcode::Ret | Opcode::Resume)
}
