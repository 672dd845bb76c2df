//! The values of constants.

use phiddle_ir::{ConstId, ConstKind, Context, Detail, Flags, Inst, Opcode};

use super::slow_path::Values;
use super::{ExecResult, Interpreter, Termination, halt};
use crate::memory::Kind;
use crate::value::mask;
use crate::{Origin, Scalar, literal};

impl Interpreter {
    /// The first of the slots that hold a constant.
    pub(super) fn constant_slot(&mut self, ctx: &Context, constant: ConstId) -> ExecResult<u32> {
        if let Some(&slot) = self.code.constants.get(&constant) {
            return Ok(slot);
        }
        let (value, slot) = (self.constant(ctx, constant)?, self.slots.len() as u32);
        self.make_room((value.len() * size_of::<Scalar>()) as u64)?;
        self.slots.extend(value);
        self.code.constants.insert(constant, slot);
        Ok(slot)
    }

    pub(super) fn constant(&mut self, ctx: &Context, id: ConstId) -> ExecResult<Vec<Scalar>> {
        let (ty, parts) = (ctx.constants[id].ty, ctx.constants.operands(id));
        let shape = self.layouts.of(ctx, ty)?;
        let (inst, parts) = match ctx.constants[id].kind {
            ConstKind::Splat(lane) => return Ok(self.constant(ctx, lane)?.repeat(shape.leaves[0].lanes)),
            ConstKind::Aggregate(_) => {
                return parts
                    .iter()
                    .map(|&part| self.constant(ctx, part))
                    .collect::<ExecResult<Vec<_>>>()
                    .map(|parts| parts.concat());
            }
            ConstKind::Global(global) | ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => {
                let address = self.address(ctx, global)?;
                let fits = address <= mask(shape.leaves[0].width);
                return if fits {
                    Ok(vec![Scalar::known(address)])
                } else {
                    halt(Termination::Unsupported("pointers of different sizes".into()))
                };
            }
            ConstKind::BlockAddress { function, block } => {
                return Ok(vec![Scalar::known(self.label_address(ctx, function, block)?)]);
            }
            ConstKind::InlineAsm { .. } => return halt(Termination::Unsupported("inline assembly".into())),
            ConstKind::PtrAuth(_) => return halt(Termination::Unsupported("`ptrauth`".into())),
            ConstKind::Expr { op, flags, .. } => (Inst { flags, ..Inst::new(op, ty) }, parts),
            ConstKind::Gep { source, flags, .. } => {
                let bounds = if flags.contains(Flags::IN_RANGE) { 2 } else { 0 };
                (
                    Inst { flags, detail: Detail::Gep(source), ..Inst::new(Opcode::GetElementPtr, ty) },
                    &parts[..parts.len() - bounds],
                )
            }
            _ => return Ok(literal::simple(ctx, &shape, id).unwrap_or_default()),
        };
        let mut values = Values::default();
        for &part in parts {
            let start = values.scalars.len();
            values.scalars.append(&mut self.constant(ctx, part)?);
            values.parts.push((ctx.constants[part].ty, start..values.scalars.len()));
        }
        let mut result = self.compute(ctx, &inst, &values.operands(), |it, out| it.evaluate(out))?;
        for scalar in result.iter_mut().filter(|scalar| scalar.unknown != 0) {
            scalar.origin = Origin::default().because(scalar.origin.cause());
        }
        Ok(result)
    }

    /// What an entry of a constant table of `i32` was before its `trunc`. Globals lie too far apart here for 32 bits to
    /// hold the distances that such tables are made of.
    pub(super) fn untruncated(&mut self, ctx: &Context, address: u64) -> ExecResult<Option<u64>> {
        let object = self.memory.at(address);
        let table = match object.kind {
            Kind::Global(id) if object.is_constant => {
                self.module.global(id).and_then(|global| global.variable()?.initializer)
            }
            _ => None,
        };
        let entry = table.and_then(|table| ctx.constants.operands(table).get(object.offset(address, 4)? / 4));
        match entry.map(|&entry| (ctx.constants[entry].kind, ctx.constants.operands(entry))) {
            Some((ConstKind::Expr { op: Opcode::Trunc, .. }, &[whole])) => Ok(Some(self.constant(ctx, whole)?[0].bits)),
            _ => Ok(None),
        }
    }
}
