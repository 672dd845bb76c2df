//! The intrinsics that do more than compute.

use phiddle_ir::{Context, TypeId};

use super::super::{ExecResult, Interpreter, Termination, halt};
use crate::Scalar;
use crate::memory::Kind;
use crate::semantics::Operand;

impl Interpreter {
    /// Runs the intrinsic, if it is one of these, and gives the bits of its result.
    pub(super) fn effect(&mut self, ctx: &Context, name: &str, arguments: &[Operand<'_>]) -> ExecResult<Option<u64>> {
        let first = |index: usize| arguments[index].1[0];
        match name {
            "lifetime.start" | "lifetime.end" if first(arguments.len() - 1).unknown != 0 => {}
            "lifetime.start" | "lifetime.end" => {
                let (id, here) = (self.memory.id_at(first(arguments.len() - 1).bits), self.here());
                match (self.memory.objects[id].kind, name) {
                    (Kind::Stack, "lifetime.end") => self.memory.end_lifetime(id, here),
                    // A legacy call may be on a pointer into a frame that is gone.
                    (Kind::Stack, _) if arguments.len() == 1 || self.stack.contains(&id) => {
                        self.charge_bytes(self.memory.objects[id].size);
                        self.memory.start_lifetime(id, here);
                    }
                    _ => {}
                }
            }
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                let len = self.size_operand(arguments[2].1, "a length is")?;
                match name {
                    "memset" | "memset.inline" => self.fill(ctx, first(0), first(1), len)?,
                    "memmove" => self.copy(ctx, "`memmove`", [first(0), first(1)], len, true)?,
                    _ => self.copy(ctx, "`memcpy`", [first(0), first(1)], len, false)?,
                }
            }
            "assume" => {
                if self.require_known(arguments[0].1, "`llvm.assume` of")? == 0 {
                    self.undefined(|| "`llvm.assume` of a condition that is false".into(), None)?;
                }
                self.check_assume_bundles(ctx)?;
            }
            "trap" | "debugtrap" | "ubsantrap" => {
                return halt(Termination::Aborted(format!("the program called `llvm.{name}`")));
            }
            "stacksave" => return Ok(Some(self.stack.len() as u64)),
            "stackrestore" => self
                .release_stack((first(0).bits as usize).max(self.frames.last().map_or(0, |frame| frame.first_object))),
            "va_start" | "va_copy" => self.va_start(ctx, first(0), arguments.get(1).map(|source| source.1[0]))?,
            "load.relative" => {
                let width = self.layouts.leaf(ctx, arguments[1].0)?.width.min(64);
                let offset = (first(1).bits << (64 - width)) as i64 >> (64 - width);
                let relative = self.load(
                    ctx,
                    Scalar { bits: first(0).bits.wrapping_add_signed(offset), ..first(0) },
                    4,
                    TypeId::I32,
                )?;
                let relative = self.require_known(&relative, "`llvm.load.relative` reads")? as i32;
                let whole = self.untruncated(ctx, first(0).bits.wrapping_add_signed(offset))?;
                return Ok(Some(first(0).bits.wrapping_add(whole.unwrap_or(relative as u64))));
            }
            "va_end"
            | "donothing"
            | "sideeffect"
            | "prefetch"
            | "fake.use"
            | "var.annotation"
            | "invariant.start"
            | "invariant.end"
            | "experimental.noalias.scope.decl"
            | "pseudoprobe" => {}
            _ => return Ok(None),
        }
        Ok(Some(0))
    }
}
