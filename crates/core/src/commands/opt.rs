//! `opt` and `header`, which print a whole module.

use std::collections::BTreeSet;

use phiddle_driver::{DriverError, GlobalRemark, has_llvm_pass, parse_any_passes, run_mixed_pipeline};
use phiddle_ir::{AttrKind, GlobalId, InstId, LlvmVersion, Span};
use phiddle_llvm::{LineTable, ToolError};
use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_protocol::Pass;
use phiddle_text::{LineIndex, Printer, spell_name, spell_word};
use phiddle_verify::Document;
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::host::{Host, Task};
use super::request::{ReadRequest, deserialize_version, read_document, verify_document};
use super::tools::Tools;

/// The options of `opt`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "PassOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct OptRequest {
    /// Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it.
    #[cfg_attr(test, ts(type = "LlvmVersion"))]
    #[serde(deserialize_with = "deserialize_version")]
    pub llvm: Option<LlvmVersion>,
    /// The passes to run, in order, as in `a,b<parameter>`.
    pub passes: String,
    /// Removes `optnone` from every function, so that no pass skips it.
    pub remove_optnone: bool,
    /// Returns no remarks, which saves time and memory.
    #[serde(skip)]
    pub omit_remarks: bool,
    /// The positions of the instructions in a source file, as a link has them. Remarks then give that file's lines.
    #[serde(skip)]
    pub positions: Option<String>,
    /// What runs LLVM's passes.
    #[serde(skip)]
    pub tools: Tools,
}

/// The result of `opt`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Optimised")]
pub struct OptResult {
    /// The module after the passes.
    pub text: String,
    /// The remarks of the passes.
    pub remarks: Vec<Remark>,
    /// How many functions were skipped, being `optnone`.
    pub skipped: usize,
    /// Why a pass has no output. Then `text` is empty, and the remarks are those up to that pass.
    #[serde(skip)]
    pub failure: Option<String>,
}

/// What a pass did, or why it did nothing.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Remark {
    /// The pass, with its parameter.
    pub pass: String,
    /// The function or other global, with its `@`.
    pub global: String,
    /// The line of the input, from 1.
    pub line: u32,
    /// Whether it reports a change.
    pub changed: bool,
    /// Its text.
    pub message: String,
}

/// Runs passes on a module, and prints it.
pub fn opt(text: Vec<u8>, request: &OptRequest, host: &dyn Host) -> Result<OptResult, CommandError> {
    let passes = parse_any_passes(&request.passes)?;
    if has_llvm_pass(&passes) || request.positions.is_some() && !request.omit_remarks {
        return run_with_llvm(text, &passes, request);
    }
    let (steps, has_remarks) = (CATALOG.parse_pipeline(&request.passes)?, !request.omit_remarks);
    let mut document = read_document(text, request.llvm, request.remove_optnone);
    let mut module = verify_document(&document)?;
    host.begin_task(Task::RunPasses((module.module().bodies().count() * steps.len()) as u64));
    let mut ctx = std::mem::take(document.ctx_mut());
    // Only remarks need the input. Without it, new bodies and the output reuse its memory, which saves page faults.
    let input = has_remarks.then_some(document);
    let (mut emitted, mut skipped, mut run_count) = (Vec::new(), BTreeSet::new(), 0);
    let result = REGISTRY.run_pipeline(&mut ctx, &mut module, &steps, has_remarks, |step, global, result| {
        skipped.extend(result.is_skipped.then_some(global));
        let remarks = result.remarks.into_iter().filter(|_| has_remarks);
        emitted.extend(remarks.map(|remark| (step.to_string(), global, remark)));
        run_count += 1;
        host.report_progress(run_count);
    });
    let remarks = input.map_or_else(Vec::new, |document| {
        let lines = LineIndex::new(document.text());
        let remarks = emitted.into_iter().map(|(pass, global, remark)| Remark {
            pass,
            global: spell_name(&ctx, "@", ctx.global_names[global]),
            line: lines.line(find_remark_span(&document, global, remark.inst).start),
            changed: remark.changed,
            message: remark.message,
        });
        remarks.collect()
    });
    let failure = result.err().map(|error| error.to_string());
    let text = if failure.is_some() { String::new() } else { Printer::new(&ctx, module.module()).module_text() };
    host.release(Box::new((ctx, module)));
    Ok(OptResult { text, remarks, skipped: skipped.len(), failure })
}

/// The same for a pipeline that has passes of LLVM, or whose remarks give the lines of a source file.
fn run_with_llvm(text: Vec<u8>, passes: &[Pass], request: &OptRequest) -> Result<OptResult, CommandError> {
    let mut document = read_document(text, request.llvm, request.remove_optnone);
    let (input, toolchain) = (verify_document(&document)?, request.tools.get_toolchain().map_err(DriverError::from)?);
    let lines = request.positions.as_ref().map(|positions| LineTable::parse(positions, input.module()).into());
    let mut emitted = Vec::new();
    let result =
        run_mixed_pipeline(&mut document, passes, toolchain, lines, (!request.omit_remarks).then_some(&mut emitted));
    let (text, failure) = match result {
        Ok(output) => (Printer::new(document.ctx(), output.module()).module_text(), None),
        Err(error @ DriverError::Tool(ToolError::Unavailable(_))) => return Err(error.into()),
        Err(error) => (String::new(), Some(error.to_string())),
    };
    let convert_remark = |GlobalRemark { pass, global, line, changed, message }| {
        let global = global.map_or_else(|| "the module".to_owned(), |name| format!("@{}", spell_word(name.as_bytes())));
        Remark { pass, global, line: u32::max(line, 1), changed, message }
    };
    let is_optnone = |&(function, _): &(GlobalId, _)| {
        let attrs = input.module().global(function).and_then(|global| global.function()).map(|it| it.attrs.function);
        attrs.and_then(|set| input.module().function_attr(document.ctx(), set, AttrKind::OptNone)).is_some()
    };
    let skipped = input.module().bodies().filter(is_optnone).count();
    Ok(OptResult { text, remarks: emitted.into_iter().map(convert_remark).collect(), skipped, failure })
}

/// The span of `inst`, or of `global` if the input has no such instruction.
fn find_remark_span(document: &Document, global: GlobalId, inst: Option<InstId>) -> Span {
    let Some(body) = document.module().body(global) else {
        return document.module().global(global).map(|global| global.span).unwrap_or_default();
    };
    inst.and_then(|inst| body.insts.get(inst)).map_or(body.span, |inst| inst.span)
}

/// Writes a C header for the named types and the external functions.
pub fn header(text: Vec<u8>, request: &ReadRequest, host: &dyn Host) -> Result<String, CommandError> {
    let document = Document::with_version(text, request.llvm);
    let header = phiddle_ide::c_header(document.ctx(), verify_document(&document)?.module());
    host.release(Box::new(document));
    Ok(header)
}
