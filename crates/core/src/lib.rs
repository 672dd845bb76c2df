//! The facade, for the page's workers, the command line and the JavaScript module. It touches no DOM, file or clock.
//!
//! [`commands`] work on a whole file, through typed requests and results. A [`Session`] answers the page's requests on
//! demand: an edit re-reads one function, the passes run on the function that is shown, and only the visible rows and
//! blocks become markup. A [`StepChecker`] answers the page's checks, and [`link`] encodes its state.

mod catalogue;
mod checker;
pub mod commands;
pub mod link;
pub mod loop_report;
mod session;
mod source_position;
mod verdict_report;
mod viewer;

pub use phiddle_driver::Driver;

pub use catalogue::{catalogue, create_page_catalogue};
pub use checker::StepChecker;
pub use session::Session;
pub use viewer::Viewer;
pub use viewer::cache::ViewTools;

/// The types of other crates that requests and results hold.
pub mod types {
    pub use phiddle_interpreter::{Limits, Stream};
    pub use phiddle_ir::{LlvmVersion, Span};
    pub use phiddle_protocol::loops::{Access, Dependence, Nests, parse_setting};
    pub use phiddle_protocol::{
        Abi, FIREFOX_MAX_URL_LENGTH, Grade, LessonState, Mark, Overlay, Playground, Severity, SourceFile,
    };
}

/// What a host needs to run LLVM's tools for the commands.
pub mod llvm {
    pub use phiddle_llvm::{ToolError, Toolchain, create_clang_arguments, disassemble, remove_line_tables};
    pub use phiddle_protocol::get_source_language;
    pub use phiddle_protocol::llvm::{Invocation, ToolOutput, is_bitcode};

    pub use crate::commands::tools::Tools;
}

/// What a front end needs to list passes, and to quote the text in its messages.
pub mod presentation {
    pub use phiddle_pnacl::CATALOG;
    pub use phiddle_text::{LineIndex, MAX_BYTES, count, list, spell_word};
}
