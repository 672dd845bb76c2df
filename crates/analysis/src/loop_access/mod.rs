//! The loads and stores in loops: the monotonicity of their addresses, and the dependences between them.

mod dependences;
mod equations;
mod info;
mod monotonicity;
mod pair;
mod samples;

pub use dependences::{Collision, Dependence, DependenceKind, Dependences, Limitation};
pub use equations::{DependenceTest, Directions, Level, Solution};
pub use info::{LoopAccess, LoopAccessInfo, Monotonicity, Witness};
pub use pair::{AccessAddress, Obstacle};
pub use samples::{Sample, Sampler, do_overlap};
