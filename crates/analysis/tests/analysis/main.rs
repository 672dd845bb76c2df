//! The analyses against slow, obvious versions of them, on small graphs of every shape and on huge ones.

mod dominance;
mod frontiers;
mod graphs;
mod liveness;
mod loops;
mod post_dominance;
mod traces;
