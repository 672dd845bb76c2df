//! Analyses of a function's control flow and data flow.
//!
//! All of them accept broken IR and use no recursion. They take near-linear time on any shape of graph, but for those
//! whose answer can be quadratic, which take a limit. Each describes the body as it was when the analysis ran.

mod address;
mod aliasing;
mod branch_probability;
mod cfg;
mod definedness;
mod denormals;
mod dfs_numbering;
mod dominators;
mod effects;
mod frequencies;
mod frontiers;
mod function_view;
mod idf;
mod known_bits;
mod linking;
mod liveness;
pub mod loop_access;
mod loops;
mod memory_effects;
mod post_dominators;
pub mod scev;
mod traces;
mod users;

pub use address::{Gep, Term, gep_terms};
pub use aliasing::{Aliasing, Location};
pub use branch_probability::{
    BranchFeature, BranchProbabilityInfo, ContextFeature, FeatureSet, HeuristicMatch, Heuristics, Prediction,
    Predictor, ProbabilitySource, Rule, SuccessorFeature, negated_operand, weight_fields, weights,
};
pub use cfg::Cfg;
pub use denormals::{DenormalEnvironment, DenormalKind, DenormalMode};
pub use dominators::Dominators;
pub use effects::Effects;
pub use frequencies::Frequencies;
pub use frontiers::Frontiers;
pub use function_view::FunctionView;
pub use idf::{IdfCalculator, NearestDominator};
pub use known_bits::{KnownBits, KnownBitsQuery};
pub use liveness::{Live, Liveness};
pub use loops::{Loop, Loops};
pub use memory_effects::MemoryEffects;
pub use post_dominators::PostDominators;
pub use traces::Traces;
pub use users::Users;

/// Makes `vector` hold `len` copies of `value`, in the memory that it already has.
fn refill<T: Clone>(vector: &mut Vec<T>, len: usize, value: T) {
    vector.clear();
    vector.resize(len, value);
}
