//! Calls to LLVM's tools, which the core words and its host makes, and what the page shows of a source file.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Edit, Problem, SourceBuild, SourceFile};

/// Whether `bytes` start as bitcode or its wrapper does.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

/// One run of a tool. It writes its result to standard output.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Invocation {
    /// The tool's name, and then its arguments.
    pub arguments: Vec<String>,
    /// The name by which the arguments refer to `input`. It is `-` for standard input.
    pub file_name: String,
    /// The content of that file.
    pub input: Vec<u8>,
}

/// What a tool wrote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolOutput {
    /// Whether it exited with status 0.
    pub is_success: bool,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// An invocation whose output the core lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingInvocation {
    /// The key under which the core expects the output.
    pub key: u64,
    /// The invocation.
    pub invocation: Rc<Invocation>,
}

/// The result of compiling a source file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    /// Clang's diagnostics. Their offsets refer to the source file.
    pub problems: Vec<Problem>,
    /// The edits that turn the editor's text into the IR.
    pub edits: Vec<Edit>,
    /// What ties that IR to the source file, unless there are errors.
    pub build: Option<SourceBuild>,
}

/// The source column's part of a view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceView {
    /// Whether the IR was edited after it was compiled, so that compiling again would replace the user's work.
    pub is_ir_edited: bool,
    /// Whether the source file or its flags are not those that the IR was compiled from.
    pub is_outdated: bool,
    /// The file that the function's debug information names, without its directories.
    pub file_name: Option<String>,
    /// That file, if the debug information holds it.
    pub embedded: Option<Rc<SourceFile>>,
}
