//! Passes over LLVM IR, and pipelines of them.
//!
//! A [`Catalog`] describes passes and parses pipelines; a [`Registry`] holds their code and runs them. The caller
//! chooses both.
//!
//! A pass is one module, one entry function and one row of [`PASSES`]. It works on one verified function or
//! module, keeps the handles of the blocks and instructions that live on, and explains itself in [`Remark`]s. What it
//! changes is verified before anyone sees it, and compared with its input by [`check_control_flow`] if the pass only
//! rearranges control flow.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/internals/writing-a-pass.md")]
mod writing_a_pass {}

mod atomics;
mod builtin;
mod catalog;
mod cfg;
mod cfg_validator;
mod extract;
mod function_context;
mod lowering_context;
mod module_context;
mod optnone;
mod pass_manager;
mod pipeline;
mod registry;
mod remarks;
mod scalar;

pub use atomics::lower_atomicrmw::expand_atomicrmw;
pub use builtin::{INVERT_BRANCHES, PASSES, PRESETS, PROMOTE_I1};
pub use catalog::{Catalog, Parameter, PassInfo, Preset};
pub use cfg_validator::check_control_flow;
pub use extract::extract;
pub use function_context::FunctionPassContext;
pub use lowering_context::{LoweringContext, LoweringResult};
pub use module_context::{ModulePassContext, UnsupportedInput, refuse};
pub use optnone::remove_optnone;
pub use pass_manager::{PassError, PassErrorKind};
pub use pipeline::{PipelineEntry, PipelineError, Step};
pub use registry::{FunctionPassFn, ModulePassFn, Pass, Registry};
pub use remarks::{PassResult, Remark, Remarks, quote_global, quoted};
pub use scalar::promote_i1::{Promotion, get_promotion};
pub use scalar::sccp::{Lattice, Round, constant_rounds};
