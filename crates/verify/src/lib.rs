//! LLVM's rules for a module, warnings about what is valid but surely unintended, and the reference that explains
//! both.
//!
//! A [`Document`] is a text with its verdict. Only a [`Verified`] module, which nothing else can make, reaches a pass.
//! A rule about an instruction or a global gives at most one error, and rests only on what is known to be sound: what
//! the parser marked as broken is skipped, and so is all that depends on a control-flow graph with unknown edges.

/// Returns a flaw unless the condition holds. `Code[i]` blames an operand, and `Code lacking X` says what is missing; a
/// second string is the help.
macro_rules! ensure {
    (
        $holds:expr, $code:ident $([$operand:expr])? $(lacking $lack:ident)?,
        $message:literal $(, $argument:expr)* $(; $help:expr)?
    ) => {
        if !$holds {
            if !phiddle_ir::require_full_build() {
                return Err(phiddle_text::typing::violation(phiddle_text::Code::$code, None, std::string::String::new(), ""));
            }
            let (operand, help) = (None$(.or(Some($operand)))?, None$(.or(Some($help)))?);
            let message = format!($message $(, $argument)*);
            let violation = phiddle_text::typing::violation(phiddle_text::Code::$code, operand, message, help.unwrap_or(""));
            return Err(violation$(.lacking(phiddle_text::typing::MissingSyntax::$lack))?);
        }
    };
}

mod attrs;
mod document;
mod function;
mod intrinsic;
mod metadata;
mod module;
mod reference;
mod string_attrs;
mod verdict;
mod verified;

pub use document::Document;
pub use intrinsic::intrinsic_stem;
pub use reference::{Explanation, explain};
pub use verified::{Verified, VerifiedBody};
