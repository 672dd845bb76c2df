//! Pass logs and logs of whole modules as inputs.

mod llvm;
mod modules;
mod passes;
mod support;
