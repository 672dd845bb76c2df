//! `lower-cmpxchg`: a compare-and-exchange is an exclusive load, a comparison, a conditional store and a pair.
//!
//! IR has no exclusive accesses, so they are calls of declared functions that the interpreter knows. The store fails if
//! another thread has written since the load, and on most processors may fail for no reason. A weak exchange passes
//! such a failure on; a strong one starts again, so it fails only on a value that it really saw.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Flags, Inst, InstId, IntPredicate, Opcode, Ordering, TypeId};
use phiddle_transform::Builder;

use crate::module_context::{ModulePassContext, UnsupportedInput};

/// The pass's parameters, in the order of [`Target`].
pub(crate) const TARGETS: [&str; 5] = ["c11", "armv8", "riscv", "power", "x86"];

#[derive(Clone, Copy, PartialEq)]
enum Target {
    C11,
    Armv8,
    Riscv,
    Power,
    X86,
}

/// C11's `memory_order`, with its numbers.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Relaxed = 0,
    Acquire = 2,
    Release = 3,
    SeqCst = 5,
}

/// How a target orders one exchange with the accesses around it.
struct Mapping {
    load: Order,
    store: Order,
    /// The fences before the load, and after the exchange whether or not it succeeds.
    before: Option<&'static str>,
    after: Option<&'static str>,
}

impl Mapping {
    /// The load comes before the outcome is known, so it must satisfy both orderings, and either may be the stronger.
    fn new(target: Target, success: Ordering, failure: Ordering) -> Self {
        let is_total = [success, failure].contains(&Ordering::SeqCst);
        let acquires =
            is_total || failure == Ordering::Acquire || matches!(success, Ordering::Acquire | Ordering::AcqRel);
        let releases = is_total || matches!(success, Ordering::Release | Ordering::AcqRel);
        let (load, store) = match target {
            Target::Power => (Order::Relaxed, Order::Relaxed),
            Target::X86 => (Order::SeqCst, Order::SeqCst),
            Target::C11 if is_total => (Order::SeqCst, Order::SeqCst),
            Target::Riscv if is_total => (Order::SeqCst, Order::Release),
            _ => (
                if acquires { Order::Acquire } else { Order::Relaxed },
                if releases { Order::Release } else { Order::Relaxed },
            ),
        };
        let has_fences = target == Target::Power;
        let before = (has_fences && releases).then_some(if is_total { "sync" } else { "lwsync" });
        Self { load, store, before, after: (has_fences && acquires).then_some("isync") }
    }

    fn explain(&self, target: Target) -> String {
        let name = |order, [relaxed, one_way, total]: [&'static str; 3]| match order {
            Order::Relaxed => relaxed,
            Order::Acquire | Order::Release => one_way,
            Order::SeqCst => total,
        };
        let (place, loads, stores) = match target {
            Target::C11 => ("In C11", ["relaxed", "acquire", "seq_cst"], ["relaxed", "release", "seq_cst"]),
            Target::Armv8 => ("On ARMv8", ["ldxr", "ldaxr", "ldaxr"], ["stxr", "stlxr", "stlxr"]),
            Target::Riscv => ("On RISC-V", ["lr", "lr.aq", "lr.aqrl"], ["sc", "sc.rl", "sc.rl"]),
            Target::X86 => return "On x86 all this is one `lock cmpxchg`, which orders everything".to_owned(),
            Target::Power => {
                let before = self.before.map(|fence| format!("`{fence}` before them releases"));
                let after = self.after.map(|fence| format!("`{fence}` after them acquires"));
                let fences: String = before.into_iter().chain(after).map(|words| format!("; {words}")).collect();
                return format!("On Power the two accesses order nothing{fences}");
            }
        };
        format!("{place} the load is `{}` and the store `{}`", name(self.load, loads), name(self.store, stores))
    }
}

pub(crate) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let chosen = TARGETS.iter().position(|&name| name == pass.argument).unwrap_or(0);
    let target = [Target::C11, Target::Armv8, Target::Riscv, Target::Power, Target::X86][chosen];
    let is_due = |scope: FunctionView<'_>, inst: InstId| scope.body[inst].op == Opcode::CmpXchg;
    pass.lower(&is_due, &mut |b, inst| lower(b, inst, target));
    Ok(())
}

fn lower(b: &mut Builder, id: InstId, target: Target) -> Result<String, &'static str> {
    let inst = b.editor[id];
    let (Some(access), &[pointer, expected, new]) = (inst.access(), b.editor.operands(id)) else {
        return Err("is not a `cmpxchg`");
    };
    let ty = b.type_of(expected);
    if access.align.is_some_and(|align| b.original_view().size(ty).is_some_and(|size| align.bytes() * 8 < size.bits)) {
        return Err("stays: its alignment is less than its size, and an exclusive access must be aligned");
    }
    let [success, failure] = [access.ordering, access.failure].map(|it| it.unwrap_or(Ordering::SeqCst));
    let (mapping, is_weak) = (Mapping::new(target, success, failure), inst.flags.contains(Flags::WEAK));
    let retries = !is_weak || target == Target::X86;
    let may_fail = match target {
        Target::C11 => is_weak,
        Target::X86 => false,
        _ => true,
    };
    // One name has one type, so a pointer into another address space is spelt too.
    let space = Some(b.type_of(pointer)).filter(|&it| it != TypeId::PTR);
    let suffix = b.overloads(&[ty].into_iter().chain(space).collect::<Vec<_>>());

    fence(b, mapping.before);
    if retries {
        let start = b.create_block("try");
        b.branch(&[start.into()], start);
    }
    let (start, attempt, done) = (b.current_block(), b.create_block("store"), b.create_block("done"));
    let order = b.int(TypeId::I32, mapping.load as u8);
    let old = b.call(&format!("phiddle.load.exclusive{suffix}"), ty, &[pointer, order]);
    let is_equal = b.compare(IntPredicate::Eq, old, expected);
    b.branch(&[is_equal, attempt.into(), done.into()], attempt);
    let args = [pointer, new, b.int(TypeId::I32, mapping.store as u8), b.int(TypeId::I1, u8::from(may_fail))];
    let is_stored = b.call(&format!("phiddle.store.conditional{suffix}"), TypeId::I1, &args);
    b.set_names(&[(old, "old"), (is_equal, "equal"), (is_stored, "stored")]);
    let succeeds = if retries {
        b.branch(&[is_stored, done.into(), start.into()], done);
        is_equal
    } else {
        b.branch(&[done.into()], done);
        let no = b.int(TypeId::I1, 0);
        let either = b.emit(Inst::new(Opcode::Phi, TypeId::I1), &[no, start.into(), is_stored, attempt.into()]);
        b.set_names(&[(either, "success")]);
        either
    };
    fence(b, mapping.after);
    let pair = b.assemble(inst.ty, &[old, succeeds]);
    b.replace_current(pair);

    let strength = match (is_weak, retries) {
        (false, _) => "It is strong, so if the store fails it starts again",
        (true, false) => "It is weak, so if the store fails it gives the expected value and `false`",
        (true, true) => "It is weak, but this target never fails spuriously, so if the store fails it starts again",
    };
    let on_success = Mapping::new(target, success, Ordering::Monotonic);
    let cause =
        if (on_success.load, on_success.before, on_success.after) == (mapping.load, mapping.before, mapping.after) {
            String::new()
        } else {
            format!(", since a failure must be `{}`", failure.name())
        };
    let orders = mapping.explain(target);
    Ok(format!("becomes an exclusive load, a comparison and a conditional store. {strength}. {orders}{cause}"))
}

fn fence(b: &mut Builder, name: Option<&str>) {
    if let Some(name) = name {
        b.call(&format!("phiddle.fence.{name}"), TypeId::VOID, &[]);
    }
}
