//! Passes that lower locks and atomic operations.

pub(crate) mod lower_atomicrmw;
pub(crate) mod lower_cmpxchg;
pub(crate) mod lower_pthread_locks;
