//! The ABI's rules and the lowering, driven by text through the public entry points.

mod abi;
mod lowering;
