//! The reports for accesses that violate an attribute.

use phiddle_ir::Context;

use super::super::access::Action;
use super::super::{ExecResult, Interpreter};
use super::{Extent, Violation};
use crate::Scalar;
use crate::provenance::Provenance;

impl Interpreter {
    /// Checks an access through `pointer`, which is in bounds, against the attributes of the calls in progress.
    pub(in crate::execution) fn check_attributes(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        extent: Extent,
        Action(action, writes): Action<'_>,
    ) -> ExecResult {
        let checked =
            self.monitor.check_access(pointer.get_provenance(), &self.memory.objects[extent.0], extent, writes);
        self.make_room(0)?;
        self.monitor.renew_log_budget();
        let Err(violation) = checked else { return Ok(()) };
        self.undefined_by(|interpreter| {
            let (monitor, name) = (&interpreter.monitor, interpreter.object_name(ctx, &interpreter.memory.objects[extent.0]));
            let verb = if writes { "write" } else { "read" };
            let (message, call) = match violation {
                Violation::Argument(index) => {
                    let flag = if writes { Provenance::NO_WRITE } else { Provenance::NO_READ };
                    let chain = std::iter::successors(monitor.get_borrow(index), |borrow| {
                        monitor.get_borrow(borrow.parent.get_borrow())
                    });
                    let outermost = chain.take_while(|borrow| borrow.own.get_flags(flag) != 0).last();
                    let attrs = if writes { "`readonly`, `readnone`" } else { "`readnone`" };
                    (
                        format!("{action} violates {attrs} or `memory(…)`: no {verb} of {name} is permitted through this argument"),
                        outermost.map(|borrow| monitor.activations[borrow.activation as usize].call),
                    )
                }
                Violation::Effects(call) => {
                    (format!("{action} violates `memory(…)`: the call may not {verb} {name}"), Some(call))
                }
                Violation::NoAlias(call) => (
                    format!(
                        "{action} violates `noalias`: bytes of {name} that the call modifies are accessed both through \
                         the argument and through a pointer that is not based on it"
                    ),
                    Some(call),
                ),
            };
            (message, call.map(|call| (call, "the attribute applies to this call".into())))
        })
    }

    /// Reports output during a call whose `memory` attribute permits no observable write.
    pub(in crate::execution) fn check_output(&mut self) -> ExecResult {
        let Some(call) = self.monitor.find_call_without_output() else { return Ok(()) };
        let message = "output violates `memory(…)`: the call may write neither inaccessible nor other memory";
        self.undefined_by(|_| (message.into(), Some((call, "the attribute applies to this call".into()))))
    }
}
