//! Passes over values and instructions: SSA construction, scalar optimizations, and the promotion of `i1`.

pub(crate) mod dce;
pub(crate) mod early_cse;
pub(crate) mod instsimplify;
pub(crate) mod licm;
pub(crate) mod mem2reg;
pub(crate) mod promote_i1;
pub(crate) mod sccp;
