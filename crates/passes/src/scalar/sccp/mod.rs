//! `sccp`: sparse conditional constant propagation (Wegman and Zadeck, "Constant Propagation with Conditional
//! Branches", 1991).
//!
//! It is an optimist: no block runs and no value varies until that is shown. So it finds constants that folding never
//! can, such as a variable that a loop changes only on a path that the variable itself rules out. [`solver`] finds the
//! facts, and this module acts on them. Branches whose conditions have become constants are left to `simplifycfg`.

mod solver;

use phiddle_ir::{Body, Context, GlobalId, Module, Opcode};

use self::solver::Solver;
pub use self::solver::{Lattice, Round};
use crate::function_context::FunctionPassContext;
use crate::remarks::quoted;

/// What `sccp` learns about a verified body in each round, up to its fixed point.
pub fn constant_rounds(ctx: &mut Context, module: &Module, function: GlobalId, body: &Body) -> Vec<Round> {
    Solver::solve(ctx, module, function, body, true).rounds
}

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let facts = Solver::solve(pass.ctx, pass.module, pass.function, &pass.editor, false);
    let (body, remarks, mut is_changed) = (pass.editor.original().clone(), &mut pass.remarks, false);
    let name = |value: phiddle_ir::Value| quoted(pass.ctx, &body, value);
    for &block in &body.layout {
        if !facts.reached.contains(block) {
            let message = || {
                format!("{} is not executable, so its values are ignored; `simplifycfg` deletes it", name(block.into()))
            };
            remarks.emit_missed(body.terminator(block), message);
            continue;
        }
        for &inst in &body[block].insts {
            let Lattice::Constant(constant) = facts.values[inst] else { continue };
            pass.editor.replace(inst, constant.into());
            is_changed = true;
            remarks.emit_applied(inst, || {
                let why = match body[inst].op {
                    Opcode::Phi => "that is the incoming value on every executable edge",
                    Opcode::Load => "it reads a constant",
                    _ => "the operands that decide it are constants",
                };
                format!("{} is always {}: {why}", name(inst.into()), name(constant.into()))
            });
        }
    }
    if !is_changed {
        remarks.emit_missed(None, || "no value is constant: none is the same in every run".to_owned());
    }
}
