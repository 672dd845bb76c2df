//! The arguments that `diff`, `cfg`, `analyze` and `loops` share: a file, some passes, and which of its functions.

use std::path::PathBuf;

use phiddle_core::commands::FunctionRequest;

use crate::outcome::Failure;
use crate::{dialect, pipeline, toolchain};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The IR, bitcode, or a C or C++ file
    pub file: PathBuf,
    #[command(flatten)]
    passes: pipeline::Args,
    #[command(flatten)]
    optnone: pipeline::Optnone,
    /// Only this function
    #[arg(long)]
    function: Option<String>,
}

impl Args {
    pub fn create_request(&self) -> Result<FunctionRequest, Failure> {
        Ok(FunctionRequest {
            llvm: dialect::get_pinned_version(),
            passes: self.passes.parse()?,
            remove_optnone: self.optnone.remove_optnone,
            function: self.function.clone(),
            tools: toolchain::get_tools(),
        })
    }
}
