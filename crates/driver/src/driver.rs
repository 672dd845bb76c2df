//! Chooses the kind of input for a text.

use std::rc::Rc;

use phiddle_ir::LlvmVersion;
use phiddle_llvm::Toolchain;
use phiddle_passes::Registry;
use phiddle_verify::Document;

use crate::annotations::ANNOTATORS;
use crate::input::Input;
use crate::llvm_input::LlvmInput;
use crate::module_input::{Annotators, ModuleInput};
use crate::module_log_input::ModuleLogInput;
use crate::pass_log_input::PassLogInput;

/// Reads a text that is not a module, if it has the reader's format.
type InputReader = fn(&[u8]) -> Option<Box<dyn Input>>;

type InputWrapper = dyn Fn(ModuleInput) -> Box<dyn Input>;

/// The passes, readers and analyses that inputs are made with. They are function pointers, so that a binary links only those
/// that its driver has.
#[derive(Clone)]
pub struct Driver {
    registry: &'static Registry,
    read_other_input: InputReader,
    annotators: Option<&'static Annotators>,
    /// Adds LLVM's passes to a module's input.
    add_llvm: Option<Rc<InputWrapper>>,
}

impl Default for Driver {
    /// A driver with every pass and kind of input, ABI checks, `@src` and `@tgt` pairs and the rounds of `sccp`.
    fn default() -> Self {
        let read_log: InputReader = |text| match ModuleLogInput::parse(text) {
            Some(input) => Some(Box::new(input)),
            None => Some(Box::new(PassLogInput::parse(text)?)),
        };
        Self { annotators: Some(&ANNOTATORS), ..Self::new(&phiddle_pnacl::REGISTRY, read_log) }
    }
}

impl Driver {
    /// A driver that only runs the passes of `registry` on modules. `read_other_input` is tried first on each text.
    pub fn new(registry: &'static Registry, read_other_input: InputReader) -> Self {
        Self { registry, read_other_input, annotators: None, add_llvm: None }
    }

    /// The same driver, whose inputs run LLVM's passes with `toolchain`.
    pub fn with_toolchain(self, toolchain: Rc<dyn Toolchain>) -> Self {
        Self { add_llvm: Some(Rc::new(move |base| Box::new(LlvmInput::new(base, toolchain.clone())))), ..self }
    }

    /// `input`, with LLVM's passes if this driver has a toolchain.
    pub fn extend_input(&self, input: ModuleInput) -> Box<dyn Input> {
        match &self.add_llvm {
            Some(add_llvm) => add_llvm(input),
            None => Box::new(input),
        }
    }

    /// The input in `text`, unless that is to be read as a module.
    pub fn read_other_input(&self, text: &[u8]) -> Option<Box<dyn Input>> {
        (self.read_other_input)(text)
    }

    /// Reads `text` as a module, for the LLVM version with the number `llvm` if that is a supported one.
    pub fn read_module(&self, text: Vec<u8>, llvm: Option<u32>) -> ModuleInput {
        self.open_document(Document::with_version(text, llvm.and_then(LlvmVersion::from_number)))
    }

    /// The input for a module that has been read.
    pub fn open_document(&self, document: Document) -> ModuleInput {
        ModuleInput::new(document, self.registry, self.annotators)
    }
}
