//! Calls to Clang and LLVM's tools: their arguments, and the parsing of their output.
//!
//! A [`Toolchain`] runs them. The command line's starts the installed programs. The page's is an [`OutputCache`] in front
//! of the engine, which is Clang built for WebAssembly and has no `opt`.

mod bitcode;
mod cache;
mod clang_diagnostics;
mod compile;
mod line_table;
mod optimize;
mod pass_trace;
mod passes;
mod toolchain;

pub use bitcode::disassemble;
pub use cache::OutputCache;
pub use compile::{CompileOutput, SOURCE_FILE_NAME, compile, create_clang_arguments, remove_line_tables};
pub use line_table::LineTable;
pub use optimize::{LlvmModule, Optimization, RunOptions, optimize};
pub use pass_trace::PassRun;
pub use passes::{ENGINE_PASSES, EnginePass, LlvmEntry, is_llvm_pass_name};
pub use toolchain::{ENGINE_VERSION, ToolError, Toolchain};
