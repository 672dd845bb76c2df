//! `lower-atomicrmw`: any read-modify-write is a loop around a compare-and-exchange (Herlihy, "Wait-Free
//! Synchronization", 1991). The loop computes the new value from the one that it last saw, and tries again if another
//! thread got in between.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Access, Detail, Flags, Inst, InstId, IntPredicate, Opcode, Ordering, RmwOp, TypeId, Value};
use phiddle_transform::Builder;

use crate::lowering_context::LoweringResult;
use crate::module_context::{ModulePassContext, UnsupportedInput};

pub(crate) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    pass.lower(&|scope, inst| scope.body[inst].op == Opcode::AtomicRmw, &mut expand_atomicrmw);
    Ok(())
}

/// Expands the `atomicrmw` `id` into a loop around a `cmpxchg`.
pub fn expand_atomicrmw(b: &mut Builder, id: InstId) -> LoweringResult {
    let (inst, operands) = (b.editor[id], b.operands(id));
    let Some(access @ Access { rmw: Some(op), .. }) = inst.access() else { return Err("is not an `atomicrmw`") };
    if inst.flags.contains(Flags::ELEMENTWISE) {
        return Err("stays: it is atomic in each lane only, and the whole vector may be too large for one `cmpxchg`");
    }
    // `cmpxchg` compares bits, and takes only integers and pointers.
    let size = b.module.info.data_layout.size(&b.ctx.types, inst.ty).map_or(8, |size| size.bits as u32);
    let ty = if b.ctx.types.is_ptr(inst.ty) { inst.ty } else { b.int_type(size) };
    let (pair, flags) = (b.ctx.types.tuple(&[ty, TypeId::I1], false), inst.flags & Flags::VOLATILE);
    let align = access.align.or(phiddle_ir::Align::new(u64::from(size / 8)));
    let access = Access { rmw: None, align, ..access };
    let failure = match access.ordering {
        Some(Ordering::Release) => Some(Ordering::Monotonic),
        Some(Ordering::AcqRel) => Some(Ordering::Acquire),
        other => other,
    };
    let relaxed = Detail::Access(Access { ordering: Some(Ordering::Monotonic), ..access });
    // These operations use the operand twice, and both uses must see one value.
    let is_compared = matches!(
        op,
        RmwOp::Max | RmwOp::Min | RmwOp::UMax | RmwOp::UMin | RmwOp::UDecWrap | RmwOp::USubCond | RmwOp::USubSat
    );
    let scope = FunctionView { body: b.editor, ..b.original_view() };
    let mut operand = operands[1];
    if is_compared && !scope.is_never_undef(operand) {
        operand = b.emit(Inst::new(Opcode::Freeze, inst.ty), &[operand]);
        b.set_names(&[(operand, "operand")]);
    }
    let first = b.emit(Inst { flags, detail: relaxed, ..Inst::new(Opcode::Load, ty) }, &operands[..1]);
    let old = b.emit_loop([first], |b, [seen]| {
        let old = b.cast(Opcode::BitCast, seen, inst.ty);
        let new = modified(b, op, old, operand);
        let (new, detail) = (b.cast(Opcode::BitCast, new, ty), Detail::Access(Access { failure, ..access }));
        let exchange = Inst { flags: flags | Flags::WEAK, detail, ..Inst::new(Opcode::CmpXchg, pair) };
        let result = b.emit(exchange, &[operands[0], seen, new]);
        let (found, succeeds) = (b.member(result, 0), b.member(result, 1));
        b.set_names(&[(first, "first"), (seen, "seen"), (result, "pair"), (found, "found"), (succeeds, "success")]);
        ([found], succeeds, old)
    });
    b.replace_current(old);
    Ok("becomes a loop that computes the new value, and tries a weak `cmpxchg` until no other thread got in between")
}

/// What the operation leaves in memory (LangRef, "atomicrmw").
fn modified(b: &mut Builder, op: RmwOp, old: Value, operand: Value) -> Value {
    let mut pick = |predicate| {
        let keeps = b.compare(predicate, old, operand);
        b.select(keeps, old, operand)
    };
    match op {
        RmwOp::Xchg => operand,
        RmwOp::Max => pick(IntPredicate::Sgt),
        RmwOp::Min => pick(IntPredicate::Slt),
        RmwOp::UMax => pick(IntPredicate::Ugt),
        RmwOp::UMin => pick(IntPredicate::Ult),
        RmwOp::Nand => {
            let both = b.binary(Opcode::And, old, operand);
            b.with(Opcode::Xor, both, -1)
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (b.compare(IntPredicate::Uge, old, operand), b.with(Opcode::Add, old, 1));
            let zero = b.like(old, 0);
            b.select(wraps, zero, next)
        }
        // From 0, one less is greater than any operand.
        RmwOp::UDecWrap => {
            let next = b.with(Opcode::Sub, old, 1);
            let wraps = b.compare(IntPredicate::Uge, next, operand);
            b.select(wraps, operand, next)
        }
        RmwOp::USubCond | RmwOp::USubSat => {
            let (fits, difference) = (b.compare(IntPredicate::Uge, old, operand), b.binary(Opcode::Sub, old, operand));
            let otherwise = if op == RmwOp::USubCond { old } else { b.like(old, 0) };
            b.select(fits, difference, otherwise)
        }
        _ => match Opcode::from_name(op.name().as_bytes()) {
            Some(op) => b.binary(op, old, operand),
            None => {
                let stem =
                    if op <= RmwOp::FMin { format!("{}num", &op.name()[1..]) } else { op.name()[1..].to_owned() };
                let ty = b.type_of(old);
                b.intrinsic(&stem, &[ty], ty, &[old, operand])
            }
        },
    }
}
