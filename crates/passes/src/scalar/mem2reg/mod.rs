//! `mem2reg`: turns variables on the stack into SSA values (Cytron, Ferrante, Rosen, Wegman and Zadeck, "Efficiently
//! Computing Static Single Assignment Form and the Control Dependence Graph", 1991).
//!
//! A load reads what the last store wrote. Where only one store can be the last, the load becomes that store's value.
//! Where several can, their paths meet on the iterated dominance frontier of the blocks that store, and a phi there
//! chooses among them. A phi is made only when a load or another phi asks for it, so the form is pruned (Choi, Cytron
//! and Ferrante, 1991) with no analysis of liveness.
//!
//! [`variables`] finds the allocas that can go, [`promote`] replaces them, [`explain`] says why each phi is there, and
//! [`debug`] keeps the debugger informed.

mod debug;
mod explain;
mod promote;
mod variables;

use crate::function_context::FunctionPassContext;

/// Promoting a pointer can free the variable that it pointed to. This many levels of that are followed.
const MAX_ROUNDS: usize = 32;

pub(crate) fn run(pass: &mut FunctionPassContext) {
    for round in 0.. {
        let (promotable, kept): (Vec<_>, Vec<_>) =
            variables::find(pass.ctx, &pass.editor).into_iter().partition(|variable| variable.obstacle.is_none());
        if !promotable.is_empty() {
            let checkpoint = pass.editor.create_checkpoint(pass.ctx);
            if round < MAX_ROUNDS && promote::all(pass.ctx, &mut pass.editor, &promotable, &mut pass.remarks).is_some()
            {
                pass.editor.commit(pass.ctx);
                if kept.iter().any(|variable| variable.is_stored) {
                    continue;
                }
            } else {
                pass.editor.roll_back(checkpoint);
                let why = "the remaining variables stay in memory: promoting them would exceed the step limit";
                pass.remarks.emit_missed(None, || why.to_owned());
            }
        }
        for variable in &kept {
            let Some(obstacle) = variable.obstacle else { continue };
            pass.remarks.emit_missed(variable.alloca, || explain::refusal(pass.ctx, &pass.editor, variable, obstacle));
        }
        break;
    }
    pass.remarks.emit_fallback("there is no `alloca` to promote");
}
