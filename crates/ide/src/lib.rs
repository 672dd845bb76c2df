//! Help with IR as people have it: pasted in pieces, printed in a log of passes, or half typed.
//!
//! - [`repair`] makes a module of a fragment, and lists what it assumed.
//! - [`Log`] reads what LLVM prints between its passes, and [`Matching`] tells what is the same from one to the next.
//! - [`Editor`] answers an editor's questions: hover, definition, uses, completion and rename.
//! - [`c_header`] declares a module's types and functions for C.
//!
//! All positions are byte offsets.

mod editor;
mod fingerprint;
mod header;
mod lines;
mod log;
mod matching;
mod remap_ids;
mod repair;
mod scan;
mod subsequence;

pub use editor::{Completion, Completions, Editor, Hover, Uses};
pub use fingerprint::fingerprint_functions;
pub use header::c_header;
pub use log::{Coverage, History, Log, LogFunction, LogRemark, LogStep, RemarkKind};
pub use matching::{Matching, Pairs};
pub use remap_ids::{is_same, remap_ids};
pub use repair::{Repair, repair};
pub use subsequence::unmatched;
