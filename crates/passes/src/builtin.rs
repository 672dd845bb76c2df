//! The table of this crate's passes and presets, which feeds the menu, the command line's help and the tests.

use crate::atomics::{lower_atomicrmw, lower_cmpxchg, lower_pthread_locks};
use crate::catalog::{Parameter, Preset};
use crate::cfg::{invert_branches, layout_traces, predict_branches, simplifycfg, tail_duplicate};
use crate::registry::Pass;
use crate::scalar::{dce, early_cse, instsimplify, licm, mem2reg, promote_i1, sccp};

const SSA: &str = "SSA form and clean-up";
const BRANCHES: &str = "Branches and layout";
const LOWERING: &str = "Lowering";

/// Every pass of this crate. The menu shows the groups in the order in which they first appear.
pub const PASSES: &[Pass] = &[
    Pass::new_function_pass(
        "mem2reg",
        SSA,
        mem2reg::run,
        "Turn variables on the stack into SSA values, with a phi where different stores meet",
    )
    .with_opt_name("mem2reg"),
    Pass::new_function_pass(
        "instsimplify",
        SSA,
        instsimplify::run,
        "Fold constants, and apply identities such as x + 0 = x",
    )
    .with_opt_name("instsimplify"),
    Pass::new_function_pass(
        "sccp",
        SSA,
        sccp::run,
        "Sparse conditional constant propagation: find the constants on executable paths",
    )
    .with_opt_name("sccp"),
    Pass::new_function_pass(
        "simplifycfg",
        SSA,
        simplifycfg::run,
        "Fold known branches, merge and remove blocks, and turn short branches into select",
    )
    .with_opt_name("simplifycfg"),
    Pass::new_function_pass(
        "early-cse",
        SSA,
        early_cse::run,
        "Common subexpression elimination: reuse what is computed, loaded or stored on every path",
    )
    .with_opt_name("early-cse"),
    Pass::new_function_pass(
        "licm",
        SSA,
        licm::run,
        "Loop-invariant code motion: hoist what a loop does not change into its preheader",
    )
    .with_opt_name("loop-mssa(licm)"),
    Pass::new_function_pass(
        "dce",
        SSA,
        dce::run,
        "Dead code elimination: delete the instructions whose results do not matter",
    )
    .with_opt_name("dce"),
    PROMOTE_I1,
    Pass::new_module_pass(
        "lower-atomicrmw",
        LOWERING,
        lower_atomicrmw::run,
        "Turn each atomicrmw into a loop around a cmpxchg",
    ),
    Pass::new_module_pass(
        "lower-cmpxchg",
        LOWERING,
        lower_cmpxchg::run,
        "Turn each cmpxchg into an exclusive load, a comparison and a conditional store",
    )
    .with_parameter(Parameter {
        summary: "Whose orderings and fences to use",
        choices: &lower_cmpxchg::TARGETS,
        is_number: false,
    }),
    Pass::new_module_pass(
        "lower-pthread-locks",
        LOWERING,
        lower_pthread_locks::run,
        "Turn mutexes, read-write locks and condition waits into loops around a cmpxchg",
    ),
    Pass::new_function_pass(
        "predict-branches",
        BRANCHES,
        predict_branches::run,
        "Estimate the probabilities of each branch that has no profile, and write them as !prof weights",
    )
    .with_parameter(Parameter {
        summary: "Which heuristics: all of them weighed together, or the first of CompCert's to answer",
        choices: &[predict_branches::COMBINED, predict_branches::COMPCERT],
        is_number: false,
    })
    .with_cfg_validation(),
    INVERT_BRANCHES,
    Pass::new_function_pass(
        "tail-duplicate",
        BRANCHES,
        tail_duplicate::run,
        "Copy the tail of each trace for its side entrances, so that the likely path is entered only at its head",
    )
    .with_parameter(Parameter {
        summary: "The budget, any whole number: a tail is copied if it has fewer instructions",
        choices: &["16"],
        is_number: true,
    })
    .with_cfg_validation(),
    Pass::new_function_pass(
        "layout-traces",
        BRANCHES,
        layout_traces::run,
        "Order the blocks so that the edges taken most often fall through",
    )
    .with_cfg_validation(),
];

/// The pass `promote-i1`.
pub const PROMOTE_I1: Pass = Pass::new_function_pass(
    "promote-i1",
    LOWERING,
    promote_i1::run,
    "Do one-bit loads, stores, arithmetic and comparisons on bytes, and turn a one-bit switch into a br",
);

/// The pass `invert-branches`.
pub const INVERT_BRANCHES: Pass = Pass::new_function_pass(
    "invert-branches",
    BRANCHES,
    invert_branches::run,
    "Negate conditions and swap targets, so that the likely path is the false side of each branch",
)
.with_parameter(Parameter {
    summary: "Which branches: all whose true side is likely, or only those whose trace goes on that way",
    choices: &[invert_branches::LIKELY, invert_branches::IN_TRACE],
    is_number: false,
})
.with_cfg_validation();

/// Every preset of this crate.
pub const PRESETS: &[Preset] = &[
    Preset {
        name: "to-ssa",
        title: "To SSA",
        summary: "Turn the allocas of clang -O0 into values and phis",
        passes: "mem2reg",
    },
    Preset {
        name: "clean-up",
        title: "Clean up",
        summary: "All the classic passes, in their usual order",
        passes: "mem2reg,instsimplify,sccp,simplifycfg,early-cse,licm,dce",
    },
    Preset {
        name: "propagate-constants",
        title: "Propagate constants",
        summary: "Find what is constant, and remove the branches and code that it makes dead",
        passes: "mem2reg,sccp,simplifycfg,dce",
    },
    Preset {
        name: "hoist-invariants",
        title: "Hoist invariants",
        summary: "Compute nothing twice, and nothing in a loop that could be computed before it",
        passes: "mem2reg,early-cse,licm",
    },
    Preset {
        name: "form-superblocks",
        title: "Form superblocks",
        summary: "Predict the likely path, and lay it out straight, with no side entrances",
        passes: "predict-branches,invert-branches,tail-duplicate,layout-traces",
    },
    Preset {
        name: "lower-atomics",
        title: "Lower locks and atomics",
        summary: "Take locks and read-modify-writes down to the exclusive loads and stores of ARMv8",
        passes: "lower-pthread-locks,lower-atomicrmw,lower-cmpxchg<armv8>",
    },
];
