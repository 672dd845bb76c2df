//! Constant folding: running an instruction now, because its operands are known. The interpreter's rules do the
//! arithmetic, so folding and running cannot disagree.

use phiddle_analysis::{DenormalEnvironment, Effects, FunctionView};
use phiddle_interpreter::semantics::Operation;
use phiddle_interpreter::{Cause, Origin, Scalar, TypeLayouts};
use phiddle_ir::{
    AttrKind, Body, ConstId, ConstKind, Context, Detail, GlobalId, InstId, Module, Opcode, Type, TypeId, Types, Value,
};

/// How deep a folded constant may nest, and how many parts and words it may have. Each use spells it out in full.
const MAX_DEPTH: u32 = 8;
const MAX_SCALARS: usize = 1024;

/// The intrinsics whose answer the interpreter makes up, or that exist to hide a value from the optimiser.
const OPAQUE: [&str; 6] =
    ["is.constant", "objectsize", "threadlocal.address", "arithmetic.fence", "canonicalize", "powi"];

/// An instruction's value.
#[derive(Clone, Copy)]
pub struct Folded {
    /// The folded value.
    pub constant: ConstId,
    /// Why the instruction itself made poison.
    pub cause: Option<Cause>,
}

/// Folds the instructions of one function.
pub struct Folder<'a> {
    module: &'a Module,
    function: GlobalId,
    /// Made when first needed.
    shapes: Option<TypeLayouts>,
}

impl<'a> Folder<'a> {
    /// Creates a folder for the instructions of `function`.
    pub fn new(module: &'a Module, function: GlobalId) -> Self {
        Self { module, function, shapes: None }
    }

    /// The value of an instruction, given the constant that each operand is. An instruction with an effect has none,
    /// and neither has one whose behaviour is undefined.
    #[inline]
    pub fn fold(
        &mut self,
        ctx: &mut Context,
        body: &Body,
        inst: InstId,
        constant: impl Fn(Value) -> Option<ConstId>,
    ) -> Option<Folded> {
        let operands = body.operands(inst);
        if body[inst].ty == TypeId::VOID || operands.is_empty() || !operands.iter().all(|&it| constant(it).is_some()) {
            return None;
        }
        self.fold_constants(ctx, body, inst, &operands.iter().filter_map(|&it| constant(it)).collect::<Vec<_>>())
    }

    fn fold_constants(&mut self, ctx: &mut Context, body: &Body, id: InstId, operands: &[ConstId]) -> Option<Folded> {
        let (scope, inst) = (FunctionView { ctx, module: self.module, function: self.function, body }, &body[id]);
        if inst.op == Opcode::Alloca || !Effects::of(scope, id).is_removable() {
            return None;
        }
        let plain = |constant| Some(Folded { constant, cause: None });
        let (stem, operands) = match inst.op {
            Opcode::Load => {
                count_parts(&ctx.types, inst.ty, MAX_DEPTH)?;
                let (base, offset) = scope.constant_offset(operands[0].into());
                let whole = scope.get_constant_value(self.module.global(ctx.as_global(base)?)?)?;
                return plain(self.part(ctx, whole, offset.try_into().ok()?, inst.ty)?);
            }
            Opcode::Call => {
                let name = std::str::from_utf8(ctx.global_name(ctx.as_global(operands[0].into())?)).ok()?;
                (Some(phiddle_verify::intrinsic_stem(name).filter(|stem| !OPAQUE.contains(stem))?), &operands[1..])
            }
            _ => (None, operands),
        };
        let mut types = operands.iter().map(|&it| ctx.constants[it].ty).chain([inst.ty]);
        if types.any(|ty| ctx.types.is_float(ctx.types.scalar(ty))) && !has_default_fp_environment(scope) {
            return None;
        }
        self.compute(ctx, inst, stem, operands).or_else(|| plain(expression(ctx, inst, operands)?))
    }

    fn compute(
        &mut self,
        ctx: &mut Context,
        inst: &phiddle_ir::Inst,
        stem: Option<&str>,
        operands: &[ConstId],
    ) -> Option<Folded> {
        let shapes = self.shapes.get_or_insert_with(|| TypeLayouts::new(self.module.info.data_layout.clone()));
        let mut types = operands.iter().map(|&it| ctx.constants[it].ty).chain([inst.ty]);
        let is_small = |ty| {
            count_parts(&ctx.types, ty, MAX_DEPTH).is_some()
                && shapes.of(ctx, ty).is_ok_and(|shape| (1..=MAX_SCALARS).contains(&shape.scalars))
        };
        // The null pointer need not be zero in every address space.
        if operands.is_empty() || inst.op == Opcode::AddrSpaceCast || !types.all(is_small) {
            return None;
        }
        let values = operands.iter().map(|&it| shapes.value_of(ctx, it)).collect::<Option<Vec<_>>>()?;
        let typed: Vec<_> =
            operands.iter().zip(&values).map(|(&it, value)| (ctx.constants[it].ty, &value[..])).collect();
        let (here, mut result) = (Origin::new(1, 0), Vec::new());
        let mut operation =
            Operation { ctx, layouts: shapes, inst, operands: &typed, here, bounds: &|_| Some((0, u64::MAX)) };
        match stem {
            Some(stem) => operation.intrinsic(stem, &mut result).ok()?,
            None => operation.evaluate(&mut result).ok()?,
        }
        // What is computed from `undef` can seldom take every value, so one of those that it can take is chosen.
        if !(Opcode::ExtractElement..=Opcode::InsertValue).contains(&inst.op) {
            result
                .iter_mut()
                .filter(|scalar| !scalar.is_poison())
                .for_each(|scalar| *scalar = Scalar::known(scalar.bits));
        }
        let own = result.iter().find(|scalar| scalar.is_poison() && scalar.origin.cause() != Cause::Poison);
        let cause = own.map(|scalar| scalar.origin.cause());
        Some(Folded { constant: shapes.constant(ctx, inst.ty, &result, MAX_DEPTH)?, cause })
    }

    /// The constant of type `ty` that lies `offset` bytes into `whole`.
    fn part(&mut self, ctx: &mut Context, mut whole: ConstId, mut offset: u64, ty: TypeId) -> Option<ConstId> {
        let layout = &self.module.info.data_layout;
        let wanted = layout.size(&ctx.types, ty).filter(|_| !ctx.types.traits(ty).is_scalable)?.stored();
        loop {
            let outer = ctx.constants[whole].ty;
            if offset.checked_add(wanted)? > layout.size(&ctx.types, outer)?.stored() {
                return None;
            }
            let (index, start) = match (ctx.constants[whole].kind, ctx.types[outer]) {
                _ if outer == ty => return Some(whole),
                (ConstKind::Zero, _) => return create_int_constant(ctx, ty, 0),
                (ConstKind::Bytes(bytes), _) if ty == TypeId::I8 => {
                    return create_int_constant(ctx, ty, ctx.symbols[bytes][offset as usize].into());
                }
                (ConstKind::Aggregate(_), Type::Array { element, .. }) => {
                    let stride = layout.size(&ctx.types, element)?.stride();
                    (offset.checked_div(stride)? as usize, offset - offset % stride)
                }
                (ConstKind::Aggregate(_), Type::Struct { .. } | Type::Named(_)) => {
                    let offsets = layout.offsets(&ctx.types, outer)?;
                    let field = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                    (field, offsets[field])
                }
                _ => return None,
            };
            (whole, offset) = (*ctx.constants.operands(whole).get(index)?, offset - start);
        }
    }
}

/// How many members and lanes a value of this type has, unless they are too many or nest deeper than `depth`.
fn count_parts(types: &Types, ty: TypeId, depth: u32) -> Option<usize> {
    let copies = match types[ty] {
        Type::Array { len, .. } => usize::try_from(len).ok()?,
        Type::Vector { len, .. } => len as usize,
        _ => 1,
    };
    let inner = Some(types.contained(ty)).filter(|inner| inner.len() <= MAX_SCALARS)?;
    inner.iter().try_fold(0usize, |sum, &part| {
        let each = count_parts(types, part, depth.checked_sub(1)?)? + 1;
        sum.checked_add(each.checked_mul(copies)?).filter(|&sum| sum <= MAX_SCALARS)
    })
}

/// Whether the function keeps subnormal numbers, rounds to nearest, and ignores floating-point exceptions.
pub fn has_default_fp_environment(scope: FunctionView<'_>) -> bool {
    DenormalEnvironment::of(scope).is_ieee() && scope.function_attr(AttrKind::StrictFp).is_none()
}

/// An integer in every lane of `ty`; or, if it is 0, the zero of any plain type.
pub fn create_int_constant(ctx: &mut Context, ty: TypeId, value: i64) -> Option<ConstId> {
    let kind = match ctx.types[ty] {
        Type::Int(bits) => return Some(ctx.constants.int(ty, bits, value)),
        Type::Vector { element, .. } if value != 0 => ConstKind::Splat(create_int_constant(ctx, element, value)?),
        _ if value != 0 => return None,
        Type::Float(_) => ConstKind::Float([0, 0]),
        Type::Ptr(_) => ConstKind::Null,
        Type::Vector { .. } => ConstKind::Zero,
        _ => return None,
    };
    Some(ctx.constants.intern(ty, kind))
}

/// What only the linker can work out, as a constant expression: an offset from a global, or an address as a number.
fn expression(ctx: &mut Context, inst: &phiddle_ir::Inst, operands: &[ConstId]) -> Option<ConstId> {
    let (constants, &first) = (&ctx.constants, operands.first()?);
    let nesting = std::iter::successors(Some(first), |&it| constants.operands(it).first().copied());
    let are_numbers = operands[1..].iter().all(|&index| constants.as_int(index).is_some());
    if nesting.count() > MAX_DEPTH as usize || !are_numbers || ctx.types.lanes(inst.ty).is_some() {
        return None;
    }
    let is_still = operands[1..].iter().all(|&index| constants.is_zero(index));
    let (flags, operands) = (inst.flags, ctx.constants.lists.intern(operands));
    let kind = match (inst.op, inst.detail) {
        (_, Detail::Gep(_)) if is_still => return Some(first),
        (_, Detail::Gep(source)) if !ctx.types.traits(source).is_scalable => ConstKind::Gep { source, flags, operands },
        (op @ (Opcode::PtrToInt | Opcode::IntToPtr), _) => ConstKind::Expr { op, flags, operands },
        _ => return None,
    };
    Some(ctx.constants.intern(inst.ty, kind))
}
