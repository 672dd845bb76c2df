//! The operand bundles of `llvm.assume` (LangRef, "Assume Operand Bundles").

use phiddle_ir::Context;

use super::super::{ExecResult, Interpreter};
use crate::semantics::Operand;

impl Interpreter {
    /// Reports each bundle of the current call that does not hold.
    pub(super) fn check_assume_bundles(&mut self, ctx: &Context) -> ExecResult {
        let site = self.code.sites[self.pc as usize];
        let function = self.code.functions[site.function as usize].clone();
        let Some(call) = function.body.call(site.inst).filter(|call| !call.site.bundles.is_empty()) else {
            return Ok(());
        };
        let values = self.gather(ctx, &function, site.inst)?;
        let operands = values.operands();
        self.charge_scalars(values.scalars.len() + operands.len());
        let mut rest = &operands[1 + call.args.len()..];
        for bundle in &ctx.bundles[call.site.bundles] {
            let own = rest.split_off(..bundle.len as usize).unwrap_or_default();
            self.check_assumption(ctx, &ctx.symbols.lossy(bundle.tag), own)?;
        }
        Ok(())
    }

    fn check_assumption(&mut self, ctx: &Context, tag: &str, operands: &[Operand<'_>]) -> ExecResult {
        if !matches!(
            tag,
            "noundef" | "nonnull" | "align" | "dereferenceable" | "dereferenceable_or_null" | "separate_storage"
        ) {
            return Ok(());
        }
        let (action, mut numbers) = (format!("`llvm.assume` with a `\"{tag}\"` bundle on"), Vec::new());
        // No bytes are dereferenceable at any pointer, poison included.
        if let ("dereferenceable" | "dereferenceable_or_null", [_, (_, [size])]) = (tag, operands)
            && size.bits | size.unknown == 0
        {
            return Ok(());
        }
        for operand in operands {
            numbers.push(self.require_known(operand.1, &action)?);
        }
        let holds = match (tag, operands, &numbers[..]) {
            ("nonnull", [(_, [_])], &[address]) => address != 0,
            ("align", [(_, [_]), ..], &[address, align, ref offset @ ..]) => {
                let address = address.wrapping_sub(offset.first().copied().unwrap_or(0));
                if align.is_power_of_two() { address.is_multiple_of(align) } else { address == 0 }
            }
            ("dereferenceable_or_null", _, [0, _]) => true,
            ("dereferenceable" | "dereferenceable_or_null", &[(ty, &[pointer]), _], &[_, byte_count]) => {
                return self.require_dereferenceable(ctx, (ty, pointer), byte_count, "assumption");
            }
            ("separate_storage", &[(_, &[a]), (_, &[b])], _) => {
                let [a, b] =
                    [a, b].map(|it| it.get_provenance().get_stray_object().unwrap_or(self.memory.find_owner(it.bits)));
                a != b || a == 0
            }
            _ => true,
        };
        if holds {
            Ok(())
        } else {
            self.undefined(|| format!("`llvm.assume` with a `\"{tag}\"` bundle that does not hold"), None)
        }
    }
}
