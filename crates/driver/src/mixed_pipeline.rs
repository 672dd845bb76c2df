//! A whole module through a pipeline that has passes of both Phiddle and LLVM.

use std::rc::Rc;

use phiddle_ide::{LogRemark, RemarkKind};
use phiddle_ir::{Body, Context, DebugLocation, GlobalId, InstId, LineColumn};
use phiddle_llvm::{LineTable, LlvmModule, RunOptions, Toolchain, optimize};
use phiddle_passes::Remark;
use phiddle_pnacl::REGISTRY;
use phiddle_protocol::Pass;
use phiddle_text::LineIndex;
use phiddle_verify::{Document, Verified};

use crate::input::DriverError;
use crate::pipeline::get_llvm_entry;
use crate::pipeline_run::resolve_pass;

/// A remark of either kind of pass.
pub struct GlobalRemark {
    /// The pass.
    pub pass: String,
    /// The name of the function or other global, unless the remark is on the module.
    pub global: Option<String>,
    /// The line that it is about, or 0.
    pub line: u32,
    /// Whether it reports a change.
    pub changed: bool,
    /// Its text.
    pub message: String,
}

/// The module of `document` with the positions that LLVM's remarks will give: those of `source_lines`, or else of its debug
/// information, or else the lines of its text.
pub(crate) fn locate_module(document: &Document, source_lines: Option<Rc<LineTable>>) -> LlvmModule {
    let (source, module) = (document.source(), document.module().clone());
    if LlvmModule::has_debug_info(&source.ctx, &module) {
        return LlvmModule { module, lines: None };
    }
    let lines = source_lines.unwrap_or_else(|| {
        let index = LineIndex::new(source.text());
        Rc::new(LineTable::new(&module, |function, body, inst| {
            Some(LineColumn { line: index.line(source.body_span(function, body[inst].span).start), column: 1 })
        }))
    });
    LlvmModule { module, lines: Some(lines) }
}

/// The position that a remark on `inst` would have.
pub(crate) fn get_remark_position(
    ctx: &Context,
    lines: Option<&LineTable>,
    (function, body): (GlobalId, &Body),
    inst: InstId,
) -> Option<LineColumn> {
    match lines {
        Some(lines) => lines.get_position(function, body, inst),
        None => Some(DebugLocation::of_inst(ctx, body, inst)?.get_position(ctx)),
    }
}

/// One of LLVM's remarks as one of Phiddle's. The call site that ends an inliner's remark counts lines from the start of a
/// function, which a line table does not have.
pub(crate) fn convert_remark(remark: &LogRemark, inst: Option<InstId>) -> Remark {
    let message = remark.message.split_once(" at callsite ").map_or(&*remark.message, |parts| parts.0);
    Remark { changed: remark.kind == RemarkKind::Passed, inst, message: message.replace(" at input:", " at line ") }
}

/// Runs `passes` on the module of `document`, whose source positions may be `source_lines`. Remarks are added to `remarks`
/// if that is given.
pub fn run_mixed_pipeline(
    document: &mut Document,
    passes: &[Pass],
    toolchain: &dyn Toolchain,
    source_lines: Option<Rc<LineTable>>,
    mut remarks: Option<&mut Vec<GlobalRemark>>,
) -> Result<Verified, DriverError> {
    let mut module = document.verified().ok_or(DriverError::InvalidInput)?;
    let mut lines = remarks.as_ref().and_then(|_| locate_module(document, source_lines).lines);
    for pass in passes.iter().filter(|pass| !pass.off) {
        let has_trace = remarks.is_some();
        let mut emit = |pass: String, global, line, Remark { changed, message, .. }| {
            if let Some(remarks) = &mut remarks {
                remarks.push(GlobalRemark { pass, global, line, changed, message });
            }
        };
        let Some(entry) = get_llvm_entry(pass) else {
            let Some(step) = resolve_pass(pass).map_err(DriverError::StepFailed)? else { continue };
            let (ctx, input) = (document.ctx_mut(), module.clone());
            let results = REGISTRY.run_on_module(&step, ctx, &mut module, has_trace);
            for (global, result) in results.map_err(|error| DriverError::StepFailed(error.to_string()))? {
                for remark in result.remarks {
                    let body = [&input, &module].into_iter().filter_map(|it| it.module().body(global));
                    let position = remark.inst.and_then(|inst| {
                        let body = body.into_iter().find(|body| body.insts.is_valid(inst))?;
                        let get_position = |inst| get_remark_position(ctx, lines.as_deref(), (global, body), inst);
                        get_position(inst).or_else(|| body.inst_ids().find_map(get_position))
                    });
                    let name = ctx.symbols.plain(ctx.global_names[global]).into_owned();
                    emit(step.to_string(), Some(name), position.map_or(0, |it| it.line), remark);
                }
            }
            continue;
        };
        let input = LlvmModule { module: module.module().clone(), lines };
        let options = RunOptions { has_trace, function: None };
        let result = optimize(document.ctx_mut(), &input, &entry, options, toolchain)?;
        for run in &result.runs {
            let name = format!("llvm:{}", if run.name.is_empty() { &entry.text } else { &run.name });
            let global = run.list_functions().next().filter(|name| !name.is_empty()).map(str::to_owned);
            run.remarks
                .iter()
                .for_each(|it| emit(name.clone(), global.clone(), it.position.line, convert_remark(it, None)));
        }
        let output = result.parse_output(document.source_mut())?;
        module = module.check_module(document.ctx(), output.module).map_err(|errors| {
            DriverError::StepFailed(format!("the output of `{}` is not valid: {}", pass.spelling(), errors[0].message))
        })?;
        lines = output.lines;
    }
    Ok(module)
}
