//! Passes over the control-flow graph: simplification, branch prediction, superblocks and block layout.

mod chains;
pub(crate) mod invert_branches;
pub(crate) mod layout_traces;
pub(crate) mod predict_branches;
pub(crate) mod simplifycfg;
pub(crate) mod tail_duplicate;
