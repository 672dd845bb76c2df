//! Handles to the entities of a function.

use cranelift_entity::entity_impl;

/// A handle to a [`Block`](crate::Block) in one function. Passes keep it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

/// A handle to an [`Inst`](crate::Inst) in one function. Passes keep it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

/// A handle to a [`CallSite`](crate::CallSite) in one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallId(u32);
entity_impl!(CallId, "call");
