//! A function at one step of a pipeline.

use std::rc::Rc;

use phiddle_ir::{Body, GlobalId, Module};
use phiddle_text::Source;

/// A function at one step.
#[derive(Clone, Copy)]
pub struct FunctionVersion<'a> {
    /// What the function was first read from.
    pub source: &'a Source,
    /// The module that holds its declarations.
    pub module: &'a Module,
    /// The function.
    pub function: GlobalId,
    /// Its body at this step.
    pub body: &'a Rc<Body>,
    /// Whether the module passed the verifier, so that analyses may rely on it.
    pub is_verified: bool,
    /// What `sccp` learns of it in each round, if that was asked for. Finding it changes the context, so comes first.
    pub constants: Option<&'a [phiddle_passes::Round]>,
}
