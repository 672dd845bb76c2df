//! `instsimplify`: replaces an instruction by a constant, or by a value that the function already has.
//!
//! It never makes an instruction, so every step is a gain and the pass must end. Constants are folded, and then the
//! identities of algebra are tried, each on an instruction and the few that feed it: a peephole (McKeeman, "Peephole
//! Optimization", 1965). A replacement may be more defined than the original, never less: `x - x` may become 0 though
//! `x` may be poison, but `select c, x, false` may not become `and c, x`.

mod arithmetic;
mod comparisons;
mod others;

use phiddle_analysis::{Cfg, Dominators, FunctionView, KnownBitsQuery};
use phiddle_ir::{ConstKind, Detail, Flags, InstId, Opcode, TypeId, Value};
use phiddle_transform::{Folder, FunctionEditor, create_int_constant};

use crate::function_context::FunctionPassContext;
use crate::remarks::quoted;
use crate::scalar::dce;

/// How often the function is gone through. Only what comes round a loop to a phi needs a second time.
const MAX_ROUNDS: usize = 16;

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let cfg = Cfg::new(&pass.editor);
    let mut simplifier = Simplifier::new(pass, &cfg);
    simplifier.round(pass, true);
    simplifier.settle(pass);
    dce::sweep(pass);
    pass.remarks.emit_fallback("no instruction has only constant operands, and no identity applies");
}

/// Simplifies reachable instructions, each after those that dominate it.
pub(crate) struct Simplifier<'a> {
    folder: Folder<'a>,
    cfg: &'a Cfg,
    pub dominators: Dominators,
}

impl<'a> Simplifier<'a> {
    pub(crate) fn new<'w: 'a>(pass: &FunctionPassContext<'w>, cfg: &'a Cfg) -> Self {
        let (folder, dominators) = (Folder::new(pass.module, pass.function), Dominators::new(cfg));
        Self { folder, cfg, dominators }
    }

    /// Simplifies every instruction; or else only the phis, until one of them changes. Tells whether that happened.
    fn round(&mut self, pass: &mut FunctionPassContext, mut is_thorough: bool) -> bool {
        for &block in self.cfg.rpo() {
            for index in 0..pass.editor[block].insts.len() {
                let inst = pass.editor[block].insts[index];
                if !is_thorough && pass.editor[inst].op != Opcode::Phi {
                    break;
                }
                is_thorough |= self.simplify(pass, inst);
            }
        }
        is_thorough
    }

    /// Looks again at the phis, whose operands may have been simplified after them, and at what follows from that.
    pub(crate) fn settle(&mut self, pass: &mut FunctionPassContext) {
        (1..MAX_ROUNDS).all(|_| self.round(pass, false));
    }

    /// Tells whether it found a replacement.
    pub(crate) fn simplify(&mut self, pass: &mut FunctionPassContext, inst: InstId) -> bool {
        if pass.editor[inst].ty == TypeId::VOID || pass.editor.is_removed(inst) {
            return false;
        }
        let constant = |operand| pass.editor.resolve(operand).as_const();
        let (value, law, cause) = match self.folder.fold(pass.ctx, &pass.editor, inst, constant) {
            Some(folded) if pass.editor[inst].op == Opcode::Load => {
                (folded.constant.into(), "it reads a constant", None)
            }
            Some(folded) => (folded.constant.into(), "its operands are constants", folded.cause),
            None => {
                let (ty, scope) = (pass.editor[inst].ty, pass.view());
                let peephole = Peephole { scope, cfg: self.cfg, dominators: &self.dominators, editor: &pass.editor };
                let Some((answer, law)) = peephole.identity(inst) else { return false };
                let value = match answer {
                    Answer::Is(value) => Some(value),
                    Answer::Number(small) => create_int_constant(pass.ctx, ty, small).map(Value::from),
                    Answer::Poison => Some(pass.ctx.constants.intern(ty, ConstKind::Poison).into()),
                };
                let Some(value) = value.filter(|&value| value != inst.into()) else { return false };
                (value, law, None)
            }
        };
        pass.editor.replace(inst, value);
        let (FunctionView { ctx, body, .. }, remarks) = pass.split();
        remarks.emit_applied(inst, || {
            let why = cause.map_or(law.to_owned(), |cause| format!("it {cause}"));
            format!("{} is {}: {why}", quoted(ctx, body, inst), quoted(ctx, body, value))
        });
        true
    }
}

/// What an instruction comes to.
#[derive(Clone, Copy)]
enum Answer {
    Is(Value),
    /// This integer in every lane. `true` is -1.
    Number(i64),
    Poison,
}

/// An answer, with the identity that gives it.
type Found = Option<(Answer, &'static str)>;

fn is(value: Value, law: &'static str) -> Found {
    Some((Answer::Is(value), law))
}

fn equals(number: i64, law: &'static str) -> Found {
    Some((Answer::Number(number), law))
}

/// A view of the function with the replacements so far.
struct Peephole<'a> {
    scope: FunctionView<'a>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    editor: &'a FunctionEditor,
}

impl Peephole<'_> {
    fn identity(&self, id: InstId) -> Found {
        let inst = &self.scope.body[id];
        let spreads_poison = inst.op.is_int_binary()
            || inst.op.is_float_binary()
            || inst.op.is_cast()
            || matches!(inst.op, Opcode::ICmp | Opcode::FCmp | Opcode::GetElementPtr);
        if spreads_poison && self.operands(id).any(|operand| self.kind(operand) == Some(ConstKind::Poison)) {
            return Some((Answer::Poison, "an operand is poison"));
        }
        match (inst.op, inst.detail) {
            (_, Detail::ICmp(predicate)) => self.comparison(id, predicate),
            (op, _) if op.is_int_binary() => self.arithmetic(id),
            (op, _) if op.is_float_binary() => self.floating(id),
            _ => self.other(id),
        }
    }

    fn operands(&self, inst: InstId) -> impl Iterator<Item = Value> {
        self.scope.body.operands(inst).iter().map(|&operand| self.editor.resolve(operand))
    }

    fn operand(&self, inst: InstId, index: usize) -> Value {
        self.editor.resolve(self.scope.body.operands(inst)[index])
    }

    fn kind(&self, value: Value) -> Option<ConstKind> {
        Some(self.scope.ctx.constants[value.as_const()?].kind)
    }

    fn int(&self, value: Value) -> Option<i64> {
        self.scope.get_splat_int(value)
    }

    fn known_bits(&self) -> KnownBitsQuery<'_, impl Fn(Value) -> Value> {
        KnownBitsQuery { view: self.scope, resolve: |value| self.editor.resolve(value) }
    }

    /// The first and the last operand of a value that is an `op` with all of `flags`.
    fn made_by(&self, value: Value, op: Opcode, flags: Flags) -> Option<[Value; 2]> {
        let body = self.scope.body;
        let inst = value.as_inst().filter(|&inst| body[inst].op == op && body[inst].flags.contains(flags))?;
        Some([0, body.operands(inst).len() - 1].map(|index| self.operand(inst, index)))
    }

    /// If `value` is a commutative `op` of `known` and something else, that other operand.
    fn beside(&self, value: Value, op: Opcode, flags: Flags, known: Value) -> Option<Value> {
        let [a, b] = self.made_by(value, op, flags)?;
        if a == known { Some(b) } else { (b == known).then_some(a) }
    }
}
