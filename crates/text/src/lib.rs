//! LLVM IR as text: the lexer, the parser, the printer, and the diagnostics that they and the verifier give.
//!
//! Text is bytes, as in LLVM, and every position is a byte offset. A [`Source`] always yields a module, however wrong
//! its text is. The parser judges what only the text can get wrong, such as names, literals and the types written
//! beside values. Rules that a pass could break too are the verifier's.

mod code;
mod diagnostic;
mod dwarf;
mod examples;
mod feature_use;
mod float;
mod highlight;
mod input_format;
mod lexer;
mod lines;
mod message_format;
mod parse;
mod print;
mod source;
mod source_diagnostics;
mod source_version;
pub mod typing;
mod unresolved;

pub use code::{Code, Severity};
pub use diagnostic::{Diagnostic, Edit, Fix, Related, Site, apply_edits};
pub use examples::example;
pub use feature_use::FeatureUse;
pub use highlight::{Class, highlight, is_type_word};
pub use input_format::{MAX_BYTES, guess_source_language};
pub use lexer::{Lexer, Tok, Token, is_name_byte, unescape};
pub use lines::{LineIndex, insert_line_before, line_end, line_start};
pub use message_format::{count, list, nearest};
pub use phiddle_ir::LlvmVersion;
pub use print::{Line, LineKind, Piece, Printer, spell_name, spell_word};
pub use source::{Reread, Source};
pub use unresolved::{Missing, MissingKind};
