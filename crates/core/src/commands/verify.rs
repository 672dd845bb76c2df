//! `verify` and `fix`.

use phiddle_ide::repair;
use phiddle_ir::LlvmVersion;
use phiddle_pnacl::{Pnacl, i1_violations};
use phiddle_protocol::Abi;
use phiddle_text::{Code, Diagnostic, LineIndex, apply_edits};
use phiddle_verify::Document;
use serde::{Deserialize, Serialize};

use super::diagnostics::DiagnosticReport;
use super::host::Host;
use super::request::{ReadRequest, deserialize_version, report_diagnostics};
use super::steps::is_pass_log;

/// The text is read again after each fix, since that may change what the other fixes should be.
const MAX_FIXES: usize = 100;

/// The options of `verify`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "VerifyOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct VerifyRequest {
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// An ABI that a valid module must conform to.
    pub abi: Option<Abi>,
    /// Lets the PNaCl ABI admit debug information.
    pub allow_debug_info: bool,
    /// Completes what was pasted without its declarations, and lists each assumption as a note.
    pub fragment: bool,
}

/// The result of `verify`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Verdict")]
pub struct VerifyResult {
    /// Whether no diagnostic is an error.
    pub valid: bool,
    /// The diagnostics.
    #[serde(flatten)]
    pub report: DiagnosticReport,
}

impl VerifyResult {
    /// The number of assumptions with which a fragment was completed.
    pub fn count_assumptions(&self) -> usize {
        self.report.diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::Assumption.name()).count()
    }
}

/// The result of `fix`.
#[derive(Debug, Serialize)]
pub struct FixResult {
    /// The text after the fixes.
    pub text: Vec<u8>,
    /// The fixes, in the order in which they were applied.
    pub applied: Vec<AppliedFix>,
    /// The diagnostics that remain.
    pub report: DiagnosticReport,
}

/// An error that was fixed.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct AppliedFix {
    /// Its line at the time.
    pub line: u32,
    /// Its message.
    pub message: String,
    /// The title of its fix.
    pub title: String,
}

/// Verifies a module. The ranges of a fragment's diagnostics refer to the text as it was given.
pub fn verify(text: Vec<u8>, request: &VerifyRequest, host: &dyn Host) -> VerifyResult {
    let report = if request.fragment {
        let repair = repair(&text);
        let document = Document::with_version(repair.text(), request.llvm);
        let mut diagnostics = verify_module(&document, request);
        diagnostics.iter_mut().for_each(|diagnostic| repair.locate(diagnostic));
        diagnostics.extend_from_slice(repair.assumptions());
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        DiagnosticReport::new(&text, &document, &diagnostics)
    } else {
        let document = Document::with_version(text, request.llvm);
        let report = match document.is_valid() {
            true => DiagnosticReport::new(document.text(), &document, &verify_module(&document, request)),
            false => report_diagnostics(&document),
        };
        host.release(Box::new(document));
        report
    };
    let valid = report.list_errors().next().is_none();
    VerifyResult { valid, report }
}

/// The diagnostics of `document`, with the violations of the requested ABI.
fn verify_module(document: &Document, request: &VerifyRequest) -> Vec<Diagnostic> {
    let (ctx, module, mut diagnostics) = (document.ctx(), document.module(), document.diagnostics().to_vec());
    let violations = match request.abi.filter(|_| document.is_valid()) {
        None => return diagnostics,
        Some(Abi::I1) => module.bodies().flat_map(|(function, body)| i1_violations(ctx, function, body)).collect(),
        Some(Abi::Pnacl) => Pnacl { ctx, module, debug_info: request.allow_debug_info }.violations(),
    };
    diagnostics.extend(violations.iter().map(|violation| violation.diagnostic(document.source())));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics
}

/// Applies the first fix of the first error that has one, until none is left or one repeats.
pub fn fix(text: Vec<u8>, request: &ReadRequest) -> FixResult {
    let (mut document, mut applied) = (Document::with_version(text, request.llvm), Vec::new());
    let is_log = is_pass_log(document.text());
    while applied.len() < MAX_FIXES && !is_log {
        let mut errors = document.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
        let Some((error, fix)) = errors.find_map(|error| Some((error, error.fixes.first()?))) else { break };
        let line = LineIndex::new(document.text()).line(error.span.start);
        let next = AppliedFix { line, message: error.message.clone(), title: fix.title.clone() };
        if applied.last() == Some(&next) {
            break;
        }
        applied.push(next);
        document = Document::with_version(apply_edits(document.text(), &fix.edits), request.llvm);
    }
    FixResult { text: document.text().to_vec(), applied, report: report_diagnostics(&document) }
}
