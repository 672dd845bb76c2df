//! The passes, driven by text through the public entry points.

mod atomics;
mod branch_features;
mod branch_probability;
mod cfg_validator;
mod evaluate;
mod files;
mod generate;
mod invariants;
mod inversion;
mod locks;
mod mutations;
mod pipelines;
mod random_cfg;
mod refinement;
mod scalar_opts;
mod scale;
mod soundness;
mod ssa;
mod support;
