//! Scalar evolution (SCEV): how values change from one iteration to the next, and the trip counts of loops.
//!
//! Each value gets two polynomials in the iteration numbers of its loops: one for its signed reading and one for its
//! unsigned. Both are *exact*, over the integers of mathematics, whenever the value is computed and is not poison.
//! Wrapping that cannot be ruled out stays in the polynomial, as a factor that nothing can see through. So a test that
//! is handed a linear polynomial needs no further guard, and a flag such as `nsw` says something only about the values
//! that would be poison without it, never about another value that happens to be computed the same way.

pub(crate) mod algebra;
mod bounds;
mod evolution;
mod exit_limit;
mod loop_summaries;
mod operations;
mod poly;
mod range;
mod trip_count;

pub use algebra::{Algebra, Atom};
pub use evolution::{ScalarEvolution, ScevExpr};
pub use exit_limit::{BackedgeTakenInfo, ExitLimit};
pub use poly::{AtomId, Factor, Poly, Term};
pub use range::{INFINITY, Range};
