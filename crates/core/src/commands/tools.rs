//! The LLVM that a request may use.

use std::fmt;
use std::rc::Rc;

use phiddle_driver::{DriverError, run_mixed_pipeline};
use phiddle_llvm::{ToolError, Toolchain};
use phiddle_protocol::Pass;
use phiddle_verify::{Document, Verified};

/// The caller's toolchain. The JavaScript module has none.
#[derive(Clone, Default)]
pub struct Tools(pub Option<Rc<dyn Toolchain>>);

impl Tools {
    /// The module of `document` after `passes`, which has passes of LLVM.
    pub(crate) fn run_passes(&self, document: &mut Document, passes: &[Pass]) -> Result<Verified, DriverError> {
        run_mixed_pipeline(document, passes, self.get_toolchain()?, None, None)
    }

    /// The toolchain, if there is one.
    pub fn get_toolchain(&self) -> Result<&dyn Toolchain, ToolError> {
        const MESSAGE: &str = "LLVM's passes run in the page and on the command line, but not in this module";
        self.0.as_deref().ok_or_else(|| ToolError::Unavailable(MESSAGE.to_owned()))
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Tools").field(&self.0.is_some()).finish()
    }
}
