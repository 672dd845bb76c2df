//! `rewrite-atomics`: the ABI has one memory order, the strongest, and reaches it through intrinsics on integers.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Flags, InstId, IntPredicate, Opcode, RmwOp, TypeId, Value};
use phiddle_passes::{LoweringResult, ModulePassContext, UnsupportedInput, expand_atomicrmw};
use phiddle_transform::Builder;

use super::legality::{is_barrier, require_portable};
use super::startup::runs_alone;

const SEQUENTIALLY_CONSISTENT: u8 = 6;

/// The operations of `llvm.nacl.atomic.rmw`, which numbers them from 1.
const OPERATIONS: [RmwOp; 6] = [RmwOp::Add, RmwOp::Sub, RmwOp::Or, RmwOp::And, RmwOp::Xor, RmwOp::Xchg];

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    require_portable(pass)?;
    let is_alone = runs_alone(pass);
    let needs_loop = |scope: FunctionView<'_>, inst: InstId| {
        let is_vector = scope.ctx.types.lanes(scope.body[inst].ty).is_some();
        scope.body[inst].access().and_then(|it| it.rmw).is_some_and(|op| is_vector || !OPERATIONS.contains(&op))
    };
    pass.lower(&needs_loop, &mut expand_atomicrmw);
    let is_due = |scope: FunctionView<'_>, inst: InstId| {
        let own = &scope.body[inst];
        own.access().is_some_and(|it| it.ordering.is_some() || own.flags.contains(Flags::VOLATILE))
            || is_barrier(scope, inst)
    };
    pass.lower(&is_due, &mut |b, inst| match b.editor[inst].op {
        Opcode::Call if is_alone => {
            b.remove_current();
            Ok("is removed: this program has only one thread, so nothing sees the order")
        }
        _ if is_alone => {
            b.editor.inst_mut(inst).flags = Flags::NONE;
            Ok("is not `volatile` any more: this program has no atomics and no host, so nothing else can see its \
                memory")
        }
        _ => rewrite(b, inst),
    });
    Ok(())
}

fn rewrite(b: &mut Builder, id: InstId) -> LoweringResult {
    let (inst, operands, order) = (b.editor[id], b.operands(id), b.int(TypeId::I32, SEQUENTIALLY_CONSISTENT));
    let fence = |b: &mut Builder| b.intrinsic("nacl.atomic.fence.all", &[], TypeId::VOID, &[]);
    let ty = match inst.op {
        Opcode::Call | Opcode::Fence => {
            let call = if inst.op == Opcode::Call {
                fence(b)
            } else {
                b.intrinsic("nacl.atomic.fence", &[], TypeId::VOID, &[order])
            };
            b.replace_current(call);
            return Ok("becomes a sequentially consistent fence");
        }
        Opcode::Store => b.type_of(operands[0]),
        Opcode::CmpXchg => b.type_of(operands[1]),
        _ => inst.ty,
    };
    let size = b.original_view().size(ty).filter(|_| !b.ctx.types.is_aggregate(ty) && b.ctx.types.lanes(ty).is_none());
    let is_aligned = |bits: &u64| b.get_memory_operand(id).is_none_or(|place| place.align * 8 >= *bits);
    let Some(bits) = size.map(|size| size.bits).filter(|bits| matches!(bits, 8 | 16 | 32 | 64) && is_aligned(bits))
    else {
        b.get_memory_operand(id).ok_or("stays: the ABI's atomics have 8 to 64 bits")?;
        fence(b);
        b.editor.inst_mut(id).flags = Flags::NONE;
        return Ok("becomes a plain access after a fence, since no atomic has its size and alignment");
    };
    let word = b.int_type(bits as u32);
    let atomic = |b: &mut Builder, name: &str, args: &[Value]| {
        b.intrinsic(
            &format!("nacl.atomic.{name}"),
            &[word],
            if name == "store" { TypeId::VOID } else { word },
            &[args, &[order]].concat(),
        )
    };
    let result = match (inst.op, inst.access().and_then(|access| access.rmw)) {
        (Opcode::Store, _) => {
            let value = b.as_bits(operands[0]);
            atomic(b, "store", &[value, operands[1]])
        }
        (Opcode::CmpXchg, _) => {
            let [expected, new] = [1, 2].map(|index| b.as_bits(operands[index]));
            let old = atomic(b, "cmpxchg", &[operands[0], expected, new, order]);
            let members = [b.with_bits(old, ty), b.compare(IntPredicate::Eq, old, expected)];
            b.assemble(inst.ty, &members)
        }
        (_, Some(op)) => {
            let (code, value) = (OPERATIONS.iter().position(|&it| it == op).unwrap_or(0) + 1, b.as_bits(operands[1]));
            let code = b.int(TypeId::I32, code);
            let old = atomic(b, "rmw", &[code, operands[0], value]);
            b.with_bits(old, ty)
        }
        _ => {
            let loaded = atomic(b, "load", &operands);
            b.with_bits(loaded, ty)
        }
    };
    b.replace_current(result);
    Ok("becomes a sequentially consistent intrinsic")
}
