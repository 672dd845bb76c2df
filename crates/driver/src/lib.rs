//! Inputs and pipelines in, one [`PassHistory`] out.
//!
//! A [`Driver`] reads a text as an [`Input`]: a module, on which passes run, or a log of LLVM's passes. Every
//! input gives the same history of one function, and a [`Verified`](phiddle_verify::Verified) module for each step.
//! Work is done on demand and cached.

mod abi;
mod annotations;
mod driver;
mod history;
mod input;
mod key;
mod llvm_input;
mod log_sequence;
mod mixed_pipeline;
mod mixed_run;
mod module_input;
mod module_log;
mod module_log_input;
mod module_sequence;
mod pair;
mod pass_log_input;
mod pipeline;
mod pipeline_run;
mod renumbering;
mod version;

pub use abi::{Violations, find_violations};
pub use driver::Driver;
pub use history::{PassHistory, clamp_step_range};
pub use input::{DriverError, Input};
pub use key::{block_key, inst_key, key_of, value_of};
pub use mixed_pipeline::{GlobalRemark, run_mixed_pipeline};
pub use module_input::ModuleInput;
pub use module_log::format_module_log;
pub use module_sequence::{ModuleSequence, SequenceStep};
pub use pair::{PAIR, build_target_module, find_definition, find_first_pair, find_pair};
pub use pass_log_input::has_dump_header;
pub use pipeline::{MAX_PASSES, get_llvm_entry, has_llvm_pass, parse_any_passes, parse_own_passes, parse_passes};
pub use version::FunctionVersion;
