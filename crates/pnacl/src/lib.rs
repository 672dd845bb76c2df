//! Portable Native Client: the rules of its stable ABI, and the passes that lower a module to it.
//!
//! The lowering also runs passes of `phiddle-passes`, so [`REGISTRY`] and [`CATALOG`] hold those of both crates.

mod abi;
mod lower;
mod registry;

pub use abi::{Pnacl, Violation, ViolationSite, i1_violations};
pub use registry::{CATALOG, REGISTRY};
