//! Compiles a function into ops.

use std::ops::Range;
use std::rc::Rc;

use phiddle_analysis::{DenormalEnvironment, FunctionView};
use phiddle_ir::{
    BlockId, Body, Context, Detail, EntitySet, Flags, GlobalId, InstId, Opcode, SecondaryMap, Type, TypeId, Value,
    ValueKind,
};
use rustc_hash::FxHashMap;

use super::bytecode::{Binary, CompiledFunction, Jump, Op, Site, Transfer};
use super::constraints::{Constraint, has_constraints};
use super::tbaa::{AccessType, UNTYPED};
use super::{ExecResult, Interpreter, Termination, halt};
use crate::value::mask;
use crate::{Origin, Scalar};

/// An edge with more copies than this takes the general path, which counts their cost.
const MAX_QUICK_MOVES: usize = 256;

/// The `alloca`s of `body` that an `llvm.lifetime.start` names, directly or through a `bitcast`.
fn find_initially_dead(ctx: &Context, body: &Body) -> EntitySet<InstId> {
    let is_start = |&inst: &InstId| body.intrinsic(ctx, inst).is_some_and(|name| name.starts_with(b"lifetime.start"));
    let mut allocas = EntitySet::new();
    for pointer in body.inst_ids().filter(is_start).filter_map(|inst| body.call(inst)?.args.last()?.as_inst()) {
        let source = body.operands(pointer).first().filter(|_| body[pointer].op == Opcode::BitCast);
        allocas.insert(source.and_then(|source| source.as_inst()).unwrap_or(pointer));
    }
    allocas
}

impl Interpreter {
    /// The position of a function in the code, compiled if it is new.
    pub(super) fn compiled(&mut self, ctx: &Context, global: GlobalId, body: &Rc<Body>) -> ExecResult<u32> {
        if let Some(position) = self.code.positions[global] {
            return Ok(position);
        }
        let (position, first_op, first_slot) =
            (self.code.functions.len() as u32, self.code.ops.len() as u32, self.slots.len());
        let locals = self.find_locals(ctx, body);
        let params = body.params.iter().map(|param| self.reserve(ctx, param.ty)).collect::<ExecResult<_>>()?;
        let mut results = SecondaryMap::new();
        for inst in body.inst_ids() {
            results[inst] = self.reserve(ctx, body[inst].ty)?;
        }
        let elided = if self.options.is_watched {
            EntitySet::new()
        } else {
            super::locals::elide_copies(body, &locals, &mut results)
        };
        // The edge into a block computes its phis. One with `nnan` or `ninf` also has an op, which applies the flags.
        let runs = |&inst: &InstId| match body[inst].op {
            Opcode::Phi => body[inst].flags.intersects(Flags::NNAN | Flags::NINF),
            op => !op.is_debug_record() && !elided.contains(inst),
        };
        let (mut starts, mut end) = (SecondaryMap::<BlockId, u32>::new(), first_op);
        for &block in &body.layout {
            starts[block] = end;
            end += body[block].insts.iter().copied().filter(runs).count() as u32;
        }
        if end as usize >= Origin::SITES {
            return halt(Termination::Limit(format!("the run reached more than {} instructions", Origin::SITES)));
        }
        let function = Rc::new(CompiledFunction {
            global,
            body: body.clone(),
            slots: first_slot..self.slots.len(),
            params,
            results,
            locals,
            ops: first_op..end,
            initially_dead: find_initially_dead(ctx, body),
            denormals: DenormalEnvironment::of(FunctionView { ctx, module: &self.module, function: global, body }),
        });
        let moves = self.phi_moves(ctx, &function)?;
        for inst in body.inst_ids().filter(runs) {
            let (edge, from) = (self.code.jumps.len() as u32, body[inst].block);
            for to in body.successors(from).filter(|_| body[inst].op.is_terminator()) {
                self.code.jumps.push(Jump {
                    target: starts[to],
                    moves: moves.get(&(from, to)).cloned().unwrap_or_default(),
                    count: 0,
                });
            }
            let is_heavy = self.code.jumps[edge as usize..].iter().any(|jump| jump.moves.len() > MAX_QUICK_MOVES);
            let op = self.select_op(ctx, &function, inst, edge).filter(|op| !is_heavy || matches!(op, Op::Call { .. }));
            self.code.ops.push(op.unwrap_or(Op::General));
            self.code.sites.push(Site { function: position, inst, edge });
        }
        self.code.functions.push(function);
        self.code.active.push(0);
        self.code.positions[global] = Some(position);
        self.plant_breakpoints(first_op);
        Ok(position)
    }

    /// Slots for a value. One that is not supported gets none, and stops the run only if it is reached.
    fn reserve(&mut self, ctx: &Context, ty: TypeId) -> ExecResult<u32> {
        let (first, count) = (self.slots.len(), self.layouts.of(ctx, ty).map_or(0, |shape| shape.scalars));
        self.make_room((count * size_of::<Scalar>()) as u64)?;
        self.slots.resize(first + count, Scalar::default());
        Ok(first as u32)
    }

    /// The width of a number or a pointer that fits one slot.
    pub(super) fn width(&self, ctx: &Context, ty: TypeId) -> Option<u8> {
        let leaf = self
            .layouts
            .leaf(ctx, ty)
            .ok()
            .filter(|leaf| leaf.width <= 64 && !leaf.is_bytes && ctx.types.lanes(ty).is_none())?;
        Some(leaf.width as u8)
    }

    /// The first slot of a value.
    pub(super) fn slot(&mut self, ctx: &Context, function: &CompiledFunction, value: Value) -> ExecResult<u32> {
        Ok(match value.kind() {
            ValueKind::Inst(inst) => function.results[inst],
            ValueKind::Param(index) => function.params[index],
            ValueKind::Const(constant) => self.constant_slot(ctx, constant)?,
            _ => 0,
        })
    }

    /// For each edge, the copies that its target's phis stand for. They happen at once, so if one would overwrite the
    /// source of another, all go through spare slots.
    fn phi_moves(
        &mut self,
        ctx: &Context,
        function: &CompiledFunction,
    ) -> ExecResult<FxHashMap<(BlockId, BlockId), Range<u32>>> {
        let (body, mut edges) = (&*function.body, FxHashMap::default());
        for &block in &body.layout {
            let mut copies = Vec::new();
            for phi in body.phis(block) {
                let len = self.layouts.of(ctx, body[phi].ty)?.scalars as u32;
                for &[value, from] in body.incoming(phi) {
                    let source = self.slot(ctx, function, value)?;
                    self.make_room(12 * (self.code.moves.len() + copies.len()) as u64)?;
                    copies.extend(
                        (0..len)
                            .filter_map(|part| Some((from.as_block()?, function.results[phi] + part, source + part))),
                    );
                }
            }
            copies.sort_unstable();
            copies.dedup();
            for edge in copies.chunk_by(|a, b| a.0 == b.0) {
                let (first, spare) = (self.code.moves.len() as u32, self.slots.len() as u32);
                if edge.iter().any(|&(_, to, from)| (edge[0].1..to).contains(&from)) {
                    self.slots.resize(self.slots.len() + edge.len(), Scalar::default());
                    self.code.moves.extend(edge.iter().zip(spare..).map(|(copy, spare)| (spare, copy.2)));
                    self.code.moves.extend(edge.iter().zip(spare..).map(|(copy, spare)| (copy.1, spare)));
                } else {
                    self.code.moves.extend(edge.iter().map(|copy| (copy.1, copy.2)));
                }
                edges.insert((edge[0].0, block), first..self.code.moves.len() as u32);
            }
        }
        Ok(edges)
    }

    /// The `!tbaa` type of the load or store `inst`. The state of a thread has no room for such types.
    pub(super) fn get_access_type(&mut self, ctx: &Context, inst: &phiddle_ir::Inst) -> AccessType {
        let ty = if self.is_shared { UNTYPED } else { self.monitor.tbaa.intern_access_type(ctx, inst) };
        self.monitor.is_enabled |= ty != UNTYPED;
        ty
    }

    /// The quick op for an instruction, if there is one.
    fn select_op(&mut self, ctx: &Context, function: &CompiledFunction, id: InstId, edge: u32) -> Option<Op> {
        let (body, to) = (&*function.body, function.results[id]);
        let (inst, operands) = (&body[id], body.operands(id));
        let slots: Vec<u32> =
            operands.iter().map(|&operand| self.slot(ctx, function, operand).ok()).collect::<Option<_>>()?;
        let ty = |index: usize| operands.get(index).map_or(TypeId::VOID, |&operand| body.type_of(ctx, operand));
        let is_local = |index: usize| operands[index].as_inst().is_some_and(|inst| function.locals.contains(inst));
        if let Some(call) = body.call(id) {
            if ctx.intrinsic_name(call.callee).is_some_and(|name| name.starts_with(b"dbg.")) {
                return Some(Op::Nothing);
            }
            let first = self.code.arguments.len() as u32;
            for (index, &slot) in slots.iter().enumerate().take(call.args.len() + 1) {
                self.make_room(4 * self.code.arguments.len() as u64).ok()?;
                self.code.arguments.extend(slot..slot + self.layouts.of(ctx, ty(index)).ok()?.scalars as u32);
            }
            return self
                .layouts
                .of(ctx, inst.ty)
                .ok()
                .map(|_| Op::Call { first, len: self.code.arguments.len() as u32 - first });
        }
        let binary =
            |width| Some(Binary { to, a: slots[0], b: slots[slots.len() - 1], flags: inst.flags, width: width? });
        let (first_width, is_fast_math) = (self.width(ctx, ty(0)), inst.flags.intersects(Flags::NNAN | Flags::NINF));
        let format = if let Type::Float(kind) = ctx.types[ty(0)] { Some(kind) } else { None };
        Some(match (inst.op, inst.detail) {
            _ if is_fast_math
                || format.is_some()
                    && !function.denormals.is_ieee()
                    && inst.op != Opcode::Store
                    && inst.op != Opcode::Ret =>
            {
                return None;
            }
            (Opcode::Alloca, Detail::Alloca { ty, .. }) if function.locals.contains(id) => {
                Op::Local { to, unknown: mask(self.width(ctx, ty)?.into()) }
            }
            (Opcode::Load, _) if is_local(0) => Op::Copy { to, from: slots[0] },
            (Opcode::Store, _) if is_local(1) => Op::Copy { to: slots[1], from: slots[0] },
            (op @ (Opcode::Load | Opcode::Store), Detail::Access(access)) => {
                let (accessed, slot) = if op == Opcode::Load { (inst.ty, to) } else { (ty(0), slots[0]) };
                let misaligned = u32::try_from(self.alignment(ctx, access, accessed) - 1).ok()?;
                let size = [8, 16, 32, 64].iter().position(|&bits| Some(bits) == self.width(ctx, accessed))?;
                let ops = if op == Opcode::Load {
                    [Op::Load1, Op::Load2, Op::Load4, Op::Load8]
                } else {
                    [Op::Store1, Op::Store2, Op::Store4, Op::Store8]
                };
                // The inner loop loads only fully defined values, which is all that `!noundef` requires.
                let is_constrained = Constraint::from_metadata(ctx, inst).any(|it| it.affects_defined_values());
                let is_plain = !self.is_shared && !self.layouts.layout.big_endian && !is_constrained;
                let access_type = self.get_access_type(ctx, inst);
                is_plain
                    .then(|| ops[size](Transfer { slot, pointer: slots[slots.len() - 1], misaligned, access_type }))?
            }
            (_, Detail::Gep(source)) => self.address_op(ctx, body, id, source, to, &slots)?,
            (_, Detail::ICmp(predicate)) => Op::Compare(predicate, binary(first_width)?),
            (_, Detail::FCmp(predicate)) => Op::FloatCompare(predicate, format?, binary(first_width)?),
            (op, _) if op.is_float_binary() => Op::Float(op, format?, binary(first_width)?),
            (op @ (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem), _) => {
                Op::Divide(op, binary(first_width)?)
            }
            (op, _) if op.is_int_binary() => {
                let ops = [Op::Add, Op::Sub, Op::Mul, Op::Shl, Op::LShr, Op::AShr, Op::And, Op::Or, Op::Xor];
                ops[op as usize - Opcode::Add as usize - if op > Opcode::Mul { 4 } else { 0 }](binary(first_width)?)
            }
            (op, _) if op.is_cast() => {
                let (from, width) = (first_width?, self.width(ctx, inst.ty)?);
                let cast = Binary { b: width.into(), ..binary(first_width)? };
                match op {
                    Opcode::BitCast if from == width && ctx.types.is_ptr(ty(0)) == ctx.types.is_ptr(inst.ty) => {
                        Op::Copy { to, from: slots[0] }
                    }
                    Opcode::ZExt => Op::ZExt(cast),
                    Opcode::SExt => Op::SExt(cast),
                    Opcode::Trunc => Op::Trunc(cast),
                    Opcode::PtrToInt => Op::PtrToInt(cast),
                    Opcode::IntToPtr if !has_constraints(ctx, body, id) => Op::IntToPtr(cast),
                    _ => return None,
                }
            }
            (Opcode::Select, _)
                if (1..3).any(|index| {
                    !operands[index].is_local()
                        && self.slots.get(slots[index] as usize).is_some_and(|slot| slot.unknown != 0)
                }) =>
            {
                return None;
            }
            (Opcode::Select, _) => {
                self.width(ctx, inst.ty).map(|_| Op::Select { to, condition: slots[0], yes: slots[1], no: slots[2] })?
            }
            (Opcode::Br, _) if operands.len() == 1 => Op::Jump { edge },
            (Opcode::Br, _) => Op::Branch { condition: slots[0], edge },
            (Opcode::Switch, _) => {
                let first_case = first_width.map(|_| self.code.cases.len())?;
                let cases = body.cases(id).iter().zip(edge + 1..);
                self.code.cases.extend(cases.filter_map(|(case, edge)| Some((ctx.as_unsigned(case[0])?, edge))));
                self.code.cases[first_case..].sort_unstable();
                Op::Switch {
                    condition: slots[0],
                    edge,
                    first_case: first_case as u32,
                    cases: (self.code.cases.len() - first_case) as u32,
                }
            }
            (Opcode::Ret, _) => Op::Return {
                from: slots.first().copied().unwrap_or(0),
                len: self.layouts.of(ctx, ty(0)).ok()?.scalars as u32,
            },
            _ => return None,
        })
    }

    /// A `getelementptr` whose constant steps all go forwards, with at most one index that varies, and that last.
    fn address_op(
        &mut self,
        ctx: &Context,
        body: &Body,
        id: InstId,
        source: TypeId,
        to: u32,
        slots: &[u32],
    ) -> Option<Op> {
        let (operands, flags) = (body.operands(id), body[id].flags);
        let (mut inside, mut offset, mut varying) = (source, 0u64, None);
        (body[id].ty == TypeId::PTR && self.layouts.layout.index_bits(0) == self.layouts.layout.pointer_bits(0))
            .then_some(())?;
        for (position, &index) in operands.iter().enumerate().skip(1) {
            let constant = ctx.as_int(index).and_then(|constant| u32::try_from(constant).ok());
            if position > 1 && ctx.types.fields(inside).is_some() {
                let (field, start) = self.layouts.member(ctx, inside, constant? as usize).ok()?;
                (inside, offset) = (field, offset.checked_add(start)?);
                (varying.is_none() || start == 0).then_some(())?;
                continue;
            }
            inside = if position > 1 { ctx.types.contained(inside)[0] } else { inside };
            let stride = self.layouts.stride(ctx, inside).ok()?;
            match (constant, varying) {
                (Some(0), _) => {}
                (Some(count), None) => offset = offset.checked_add(stride.checked_mul(count.into())?)?,
                (None, None) => {
                    varying =
                        Some((slots[position], u32::try_from(stride).ok()?, self.width(ctx, body.type_of(ctx, index))?))
                }
                _ => return None,
            }
        }
        let (base, offset, is_unsigned) = (slots[0], u32::try_from(offset).ok()?, flags.contains(Flags::NUW));
        Some(match varying {
            None => Op::Field { to, base, offset },
            Some((index, scale, width)) => Op::Element { to, base, index, scale, offset, width, is_unsigned },
        })
    }
}
