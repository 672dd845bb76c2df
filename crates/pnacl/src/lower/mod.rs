//! The steps of `pnacl-simplify`, which takes a 32-bit C program into Portable Native Client's subset of IR.
//!
//! Each step removes one kind of thing, and leaves alone what it cannot handle. The first step refuses a module that
//! no step could be right for, and the last refuses one in which anything is left, so nothing is lowered by guesswork.

mod addresses;
mod atomics;
mod constant_expr;
mod constants;
mod control;
mod conventions;
mod ends;
mod flatten_globals;
mod intrinsics;
mod legality;
mod limits;
mod linkage;
mod newer;
mod pointers;
mod split;
mod startup;
mod stem;
mod strip;
mod thread_locals;
mod varargs;

use phiddle_passes::{ModulePassFn, Pass, Preset};

/// The steps, in order.
const PIPELINE: &str = "target-pnacl,strip-metadata,lower-invoke,internalize,expand-indirectbr,expand-ctors,\
    resolve-aliases,global-cleanup,expand-constant-expr,expand-tls,rewrite-library-calls,expand-varargs,expand-byval,\
    rewrite-atomics,expand-intrinsics,expand-struct-regs,expand-vectors,expand-small-arguments,promote-integers,\
    promote-i1,expand-getelementptr,flatten-globals,expand-new-instructions,replace-ptrs-with-ints,strip-attributes,\
    dce,strip-dead-prototypes,check-pnacl";

pub(crate) const PRESET: Preset = Preset {
    name: "pnacl-simplify",
    title: "Lower to PNaCl",
    summary: "Take a 32-bit C program, step by step, into Portable Native Client's small and stable subset",
    passes: PIPELINE,
};

const fn step(name: &'static str, run: ModulePassFn, summary: &'static str) -> Pass {
    Pass::new_module_pass(name, "The steps of pnacl-simplify", run, summary)
}

#[rustfmt::skip]
pub(crate) const STEPS: &[Pass] = &[
    step("target-pnacl", ends::target, "Refuse what can never be lowered, such as 64-bit pointers or inline assembly"),
    step("strip-metadata", strip::metadata, "Remove all metadata and debug records"),
    step("lower-invoke", control::invokes, "Drop exception handling: an invoke becomes a call"),
    step("internalize", linkage::internalize, "Hide every symbol but _start"),
    step("expand-indirectbr", control::computed_jumps, "Number the blocks whose address is taken, and switch on that"),
    step("expand-ctors", startup::constructors, "Turn the lists of constructors and destructors into calls"),
    step("resolve-aliases", linkage::aliases, "Put each alias's target in its place"),
    step("global-cleanup", linkage::clean_up, "Drop @llvm.used, and make missing weak symbols null"),
    step("expand-constant-expr", constant_expr::run, "Turn constant expressions into instructions, operands first"),
    step("expand-tls", thread_locals::run, "Find thread-local variables from the thread pointer"),
    step("rewrite-library-calls", linkage::library_calls, "Turn calls of memcpy, setjmp and the like into intrinsics"),
    step("expand-varargs", varargs::run, "Pass variadic arguments in a buffer on the stack"),
    step("expand-byval", conventions::in_memory, "Pass structs and other large values through the caller's memory"),
    step("rewrite-atomics", atomics::run, "Turn atomic and volatile accesses into sequentially consistent intrinsics"),
    step("expand-intrinsics", intrinsics::run, "Spell out overflow checks, min, max, rotates and other new intrinsics"),
    step("expand-struct-regs", split::aggregates, "Split struct and array values into their members"),
    step("expand-vectors", split::vectors, "Do lane by lane what the ABI's vectors cannot do"),
    step("expand-small-arguments", conventions::widened, "Pass and return integers as i32 or i64"),
    step("promote-integers", split::integers, "Compute odd and very wide integers in i8, i16, i32 and i64"),
    step("expand-getelementptr", addresses::run, "Compute addresses with integer arithmetic"),
    step("flatten-globals", flatten_globals::run, "Turn initialisers into bytes and addresses"),
    step("expand-new-instructions", newer::run, "Rewrite fneg, freeze and poison, which the ABI predates"),
    step("replace-ptrs-with-ints", pointers::run, "Hold pointers in i32, and make them pointers only to use them"),
    step("strip-attributes", strip::attributes, "Remove attributes, conventions and flags, and lower alignments"),
    step("strip-dead-prototypes", linkage::dead_prototypes, "Remove the declarations that nothing uses"),
    step("check-pnacl", ends::check, "Refuse the module if anything that the ABI forbids is left"),
];
