//! Runs any instruction from its IR, with every check.

use phiddle_ir::{Context, Detail, Flags, Inst, InstId, Opcode, TypeId};

use super::bytecode::{CompiledFunction, Op, Site};
use super::constraints::Constraint;
use super::denormals::is_float_arithmetic;
use super::{ExecResult, Interpreter, Termination, halt};
use crate::memory::{Kind, Object};
use crate::semantics::{Operand, Operation};
use crate::value::{has_undefined_bits, taint_of};
use crate::{EvalError, Scalar};

/// Values laid end to end, each with its type.
#[derive(Default)]
pub(super) struct Values {
    pub scalars: Vec<Scalar>,
    pub parts: Vec<(TypeId, std::ops::Range<usize>)>,
}

impl Values {
    pub fn operands(&self) -> Vec<Operand<'_>> {
        self.parts.iter().map(|(ty, range)| (*ty, &self.scalars[range.clone()])).collect()
    }
}

/// Whether a run takes just one of the outcomes that the instruction has for these operands.
fn is_choice(inst: &Inst, operands: &[Scalar]) -> bool {
    use Opcode::*;
    match inst.op {
        Freeze => taint_of(operands).is_some(),
        Load | Store => false,
        // The condition has at most a third of the scalars, and may select an operand that is poison.
        Select if inst.flags == Flags::NONE => has_undefined_bits(&operands[..operands.len().div_ceil(3)]),
        // Some value of the undefined bits may give poison, and the result is only taken to be undefined.
        op => {
            let can_poison =
                inst.flags != Flags::NONE || matches!(op, Shl | LShr | AShr | SDiv | SRem | FpToSi | FpToUi);
            can_poison && has_undefined_bits(operands)
        }
    }
}

impl Interpreter {
    pub(super) fn execute(&mut self, ctx: &Context, op: Op) -> ExecResult {
        self.passing.clear();
        match op {
            Op::Call { first, len } => {
                let slots = &self.code.arguments[first as usize..][..len as usize];
                self.passing.extend(slots[1..].iter().map(|&slot| self.slots[slot as usize]));
                let callee = self.slots[slots[0] as usize];
                self.charge_scalars(len as usize);
                self.call(ctx, callee)
            }
            Op::Return { from, len } => {
                self.passing.extend_from_slice(&self.slots[from as usize..][..len as usize]);
                self.charge_scalars(len as usize);
                self.leave(ctx)
            }
            _ if self.hidden.contains_key(&self.pc) && self.try_fast(op) => Ok(()),
            _ => {
                let site = self.code.sites[self.pc as usize];
                self.general(ctx, &self.code.functions[site.function as usize].clone(), site)
            }
        }
    }

    pub(super) fn gather(&mut self, ctx: &Context, function: &CompiledFunction, id: InstId) -> ExecResult<Values> {
        let mut values = Values::default();
        for &operand in function.body.operands(id) {
            let (ty, start) = (function.body.type_of(ctx, operand), values.scalars.len());
            let (len, slot) = (self.layouts.of(ctx, ty)?.scalars, self.slot(ctx, function, operand)? as usize);
            values.scalars.extend_from_slice(&self.slots[slot..][..len]);
            values.parts.push((ty, start..start + len));
            // A constant that is `undef` or `poison` is blamed on the instruction that has it.
            for scalar in values.scalars[start..].iter_mut().filter(|scalar| scalar.unknown != 0 && !operand.is_local())
            {
                scalar.origin = self.here().because(scalar.origin.cause());
            }
        }
        Ok(values)
    }

    /// Applies a rule of the semantics here.
    pub(super) fn compute(
        &mut self,
        ctx: &Context,
        inst: &Inst,
        operands: &[Operand<'_>],
        rule: impl FnOnce(&mut Operation<'_>, &mut Vec<Scalar>) -> Result<(), EvalError>,
    ) -> Result<Vec<Scalar>, EvalError> {
        let is_null_valid = inst.op == Opcode::GetElementPtr && self.is_null_valid(ctx, inst.ty);
        let (here, memory, mut result) = (self.here(), &self.memory, Vec::new());
        let bounds = |address| match memory.objects[memory.find_owner(address)] {
            // The bounds of an object whose record has been reused are no longer known.
            Object { kind: Kind::Nothing, .. } => {
                (is_null_valid || memory.id_at(address) != 0).then_some((0, u64::MAX))
            }
            Object { kind: Kind::External(_) | Kind::Function(_), .. } => Some((0, u64::MAX)),
            Object { start, size, .. } => Some((start, start + size)),
        };
        rule(&mut Operation { ctx, layouts: &mut self.layouts, inst, operands, here, bounds: &bounds }, &mut result)?;
        self.propagate_provenance(ctx, inst, operands, &mut result);
        Ok(result)
    }

    /// [`Self::compute`] in the denormal mode of the current function. `intrinsic` is empty unless `inst` calls one.
    pub(super) fn compute_in_mode(
        &mut self,
        ctx: &Context,
        (inst, intrinsic): (&Inst, &str),
        operands: &[Operand<'_>],
    ) -> Result<Vec<Scalar>, EvalError> {
        let rule = |it: &mut Operation<'_>, out: &mut Vec<Scalar>| match intrinsic {
            "" => it.evaluate(out),
            name => it.intrinsic(name, out),
        };
        let function = &self.code.functions[self.code.sites[self.pc as usize].function as usize];
        if function.denormals.is_ieee() || !is_float_arithmetic(inst, intrinsic) {
            return self.compute(ctx, inst, operands, rule);
        }
        let mut flushed: Vec<_> = operands.iter().map(|&(ty, value)| (ty, value.to_vec())).collect();
        flushed.iter_mut().for_each(|(ty, value)| self.flush_denormals(ctx, (*ty, value), true));
        let operands: Vec<_> = flushed.iter().map(|(ty, value)| (*ty, &value[..])).collect();
        let mut result = self.compute(ctx, inst, &operands, rule)?;
        self.flush_denormals(ctx, (inst.ty, &mut result), false);
        Ok(result)
    }

    /// Gives the current instruction its result, and moves past it.
    pub(super) fn finish(&mut self, function: &CompiledFunction, site: Site, result: &[Scalar]) {
        self.slots[function.results[site.inst] as usize..][..result.len()].copy_from_slice(result);
        if function.body[site.inst].op.is_terminator() { self.jump(site.edge) } else { self.pc += 1 }
    }

    fn jump(&mut self, edge: u32) {
        self.charge_scalars(self.code.jumps[edge as usize].moves.len());
        (self.pc, self.jumped) = (self.code.take::<true>(edge, &mut self.slots), (self.steps + 1, edge));
    }

    fn general(&mut self, ctx: &Context, function: &CompiledFunction, site: Site) -> ExecResult {
        let (body, id) = (&*function.body, site.inst);
        let inst = &body[id];
        let is_barrier = |callee: phiddle_ir::ConstId| {
            matches!(
                ctx.constants[callee].kind,
                phiddle_ir::ConstKind::InlineAsm { text: phiddle_ir::Symbol::EMPTY, .. }
            )
        };
        if inst.op == Opcode::Fence
            || inst.ty == TypeId::VOID && body.call(id).and_then(|call| call.callee.as_const()).is_some_and(is_barrier)
        {
            self.finish(function, site, &[]);
            return Ok(());
        }
        if inst.op == Opcode::Phi {
            let mut value =
                self.slots[function.results[id] as usize..][..self.layouts.of(ctx, inst.ty)?.scalars].to_vec();
            let constraints: Vec<_> = Constraint::from_flags(inst.flags).collect();
            self.charge_scalars(value.len());
            self.apply_constraints(ctx, &constraints, (inst.ty, &mut value), "phi")?;
            self.finish(function, site, &value);
            return Ok(());
        }
        let (values, len) = (self.gather(ctx, function, id)?, self.layouts.of(ctx, inst.ty)?.scalars);
        let operands = values.operands();
        self.charge_scalars(values.scalars.len() + values.parts.len() + len);
        self.observation.has_chosen |= is_choice(inst, &values.scalars);
        let mut result = match (inst.op, inst.detail) {
            (Opcode::Br | Opcode::Switch | Opcode::IndirectBr, _) => return self.branch(function, site, &operands),
            (Opcode::Unreachable, _) => return self.report_fatal_ub(|| "control reached `unreachable`".into(), None),
            (_, Detail::Alloca { ty, align }) => {
                let count =
                    operands.first().map_or(Ok(1), |count| self.size_operand(count.1, "`alloca` with a count of"))?;
                let align = align.map_or_else(|| self.get_default_alignment(ctx, ty), |align| align.bytes());
                let object = self.allocate(self.layouts.stride(ctx, ty)?.saturating_mul(count), align, Kind::Stack)?;
                self.stack.push(object);
                if function.initially_dead.contains(id) {
                    self.memory.end_lifetime(object, self.here());
                }
                vec![Scalar::known(self.memory.objects[object].start)]
            }
            (op, Detail::Access(access)) => {
                let (pointer_type, pointer) = operands[usize::from(op == Opcode::Store)];
                let (pointer, ty) = (
                    pointer[0],
                    if op == Opcode::Load { inst.ty } else { operands[usize::from(op != Opcode::Store)].0 },
                );
                if self.layouts.of(ctx, ty)?.bytes > 0 {
                    self.reject_external_address(ctx, (pointer_type, pointer), inst.flags.contains(Flags::VOLATILE))?;
                }
                let access_type = self.get_access_type(ctx, inst);
                let align = self.alignment(ctx, access, ty);
                match (op, access.rmw) {
                    (Opcode::Store, _) => {
                        self.store_typed(ctx, pointer, (align, access_type), operands[0]).map(|()| Vec::new())?
                    }
                    (Opcode::Load, _) => self.load_typed(ctx, pointer, (align, access_type), ty)?,
                    (_, Some(rmw)) => self.modify(ctx, (pointer, align), rmw, operands[1])?,
                    _ => {
                        let is_weak = inst.flags.contains(Flags::WEAK);
                        self.exchange(ctx, (pointer, align), [operands[1], operands[2]], is_weak)?
                    }
                }
            }
            (Opcode::VaArg, _) => self.va_arg(ctx, operands[0].1[0], inst.ty)?,
            (op, _) if op.is_terminator() || op.is_eh_pad() || op.is_call() => {
                return halt(Termination::Unsupported(format!("`{op}`")));
            }
            _ => match self.compute_in_mode(ctx, (inst, ""), &operands) {
                Err(EvalError::Undefined(what, taint)) => {
                    self.undefined(
                        || taint.map_or(what.into(), |taint| format!("{what} {}", super::report::noun(taint))),
                        taint,
                    )?;
                    vec![Scalar::default(); len]
                }
                result => result?,
            },
        };
        if matches!(inst.op, Opcode::Load | Opcode::IntToPtr) {
            let constraints: Vec<_> = Constraint::from_metadata(ctx, inst).collect();
            self.apply_constraints(ctx, &constraints, (inst.ty, &mut result), inst.op.name())?;
        }
        self.finish(function, site, &result);
        Ok(())
    }

    fn branch(&mut self, function: &CompiledFunction, site: Site, operands: &[Operand<'_>]) -> ExecResult {
        let (body, condition) = (&*function.body, operands[0].1);
        let bits = self.require_known(condition, "branch on")?;
        let taken = match body[site.inst].op {
            Opcode::Br => usize::from(operands.len() > 1 && bits == 0),
            Opcode::Switch => {
                let is_it = |case: &Operand<'_>| case.1.iter().zip(condition).all(|(a, b)| a.bits == b.bits);
                operands[2..].iter().step_by(2).position(is_it).map_or(0, |case| case + 1)
            }
            _ => {
                let is_it = |block| self.block_address(function.global, block) == Some(bits);
                match body.successors(body[site.inst].block).position(is_it) {
                    Some(taken) => taken,
                    None => {
                        return self
                            .report_fatal_ub(|| "`indirectbr` to an address that is not in its list".into(), None);
                    }
                }
            }
        };
        self.jump(site.edge + taken as u32);
        Ok(())
    }
}
