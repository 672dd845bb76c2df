//! Runs one entry of a pipeline, with `opt` or with the engine's `clang -cc1`.

use std::rc::Rc;

use phiddle_ide::RemarkKind;
use phiddle_ir::{Context, Module, Symbol};
use phiddle_protocol::llvm::{Invocation, ToolOutput};
use phiddle_text::{Printer, Source};
use rustc_hash::FxHashSet;

use crate::line_table::LineTable;
use crate::pass_trace::{PassRun, parse_trace};
use crate::passes::{ENGINE_PASSES, LlvmEntry};
use crate::toolchain::{ToolError, Toolchain, run_checked};

/// The file that attached line tables name.
const LINE_TABLE_FILE: &str = "input";

/// Clang needs a triple. With this one it has no cost model, as `opt` has none for a module without a triple.
const FALLBACK_TRIPLE: &str = "x86_64-unknown-linux-gnu";

/// The passes that may delete their loop. `-print-changed` prints nothing then, but `-print-after` does.
const LOOP_DELETING_PASSES: &str = "loop-deletion,loop-unroll-full,simple-loop-unswitch,loop-simplifycfg";

/// The pass that ends every `-O` pipeline.
const LAST_PASS: &str = "rel-lookup-table-converter";

/// The passes that only `-O3` has.
const O3_PASSES: [&str; 3] = ["callsite-splitting", "argpromotion", "chr"];

/// The passes that need `loop-simplify` and `lcssa` before them.
const LOOP_PASSES: [&str; 9] = [
    "licm",
    "indvars",
    "loop-rotate",
    "simple-loop-unswitch",
    "loop-idiom",
    "loop-deletion",
    "loop-unroll-full",
    "loop-instsimplify",
    "loop-simplifycfg",
];

/// The passes whose first run in a pipeline is a weaker variant than `opt -passes=` runs.
const WEAK_FIRST_RUN: [&str; 2] = ["licm", "function-attrs"];

/// The passes whose decisions depend on the target's cost model.
const COST_MODEL_PASSES: [&str; 7] = [
    "loop-vectorize",
    "slp-vectorizer",
    "vector-combine",
    "loop-unroll",
    "loop-unroll-full",
    "inline",
    "div-rem-pairs",
];

/// A module, with the positions of its instructions unless it has debug information of its own.
#[derive(Clone)]
pub struct LlvmModule {
    /// The module.
    pub module: Module,
    /// The positions. Without them, LLVM is given the module as it is.
    pub lines: Option<Rc<LineTable>>,
}

/// What a caller needs besides the output module.
#[derive(Clone, Copy, Default)]
pub struct RunOptions<'a> {
    /// Whether it needs the passes that ran, with their remarks.
    pub has_trace: bool,
    /// The function after each change of which it needs the module.
    pub function: Option<&'a str>,
}

/// The result of [`optimize`].
pub struct Optimization {
    /// The passes that ran on the function of [`RunOptions`] or on the module; without a function, all.
    pub runs: Vec<PassRun>,
    /// The output whose standard error the runs refer to.
    output: Rc<ToolOutput>,
    /// The text of the module after the entry.
    module_text: String,
    has_line_tables: bool,
    /// The input's triple.
    triple: Option<Symbol>,
    has_cost_model: bool,
}

impl LlvmModule {
    /// Whether `module` has debug information.
    pub fn has_debug_info(ctx: &Context, module: &Module) -> bool {
        let has_location = |list| ctx.metadata.attached(list, Symbol::DBG).is_some();
        module.info.named_metadata.iter().any(|named| &ctx.symbols[named.name] == b"llvm.dbg.cu")
            || module.globals().any(|(_, global)| has_location(global.attachments))
            || module.bodies().any(|(_, body)| body.inst_ids().any(|inst| has_location(body[inst].attachments)))
    }
}

impl Optimization {
    /// Parses the output into the context of `source`.
    pub fn parse_output(&self, source: &mut Source) -> Result<LlvmModule, ToolError> {
        self.parse_module(source, &self.module_text)
    }

    /// Parses the module after `run`, if that was printed.
    pub fn parse_dump(&self, source: &mut Source, run: &PassRun) -> Result<Option<LlvmModule>, ToolError> {
        run.dump.clone().map(|range| self.parse_module(source, &self.output.stderr[range])).transpose()
    }

    /// Whether `run` would consult the target's cost model, which the toolchain lacks.
    pub fn lacks_cost_model(&self, run: &PassRun) -> bool {
        !self.has_cost_model && !run.is_skipped && COST_MODEL_PASSES.contains(&&*run.name)
    }

    fn parse_module(&self, source: &mut Source, text: &str) -> Result<LlvmModule, ToolError> {
        let mut module = (source.parse_version(text.as_bytes()))
            .map_err(|error| ToolError::Failed(format!("LLVM's output cannot be parsed: {}", error.message)))?;
        let info = Rc::make_mut(&mut module.info);
        (info.triple, info.source_filename) = (self.triple, source.module().info.source_filename);
        let lines = self.has_line_tables.then(|| LineTable::extract(&mut source.ctx, &mut module, LINE_TABLE_FILE));
        Ok(LlvmModule { module, lines: lines.map(Rc::new) })
    }
}

/// Runs `entry` on `input`, which must be valid.
pub fn optimize(
    ctx: &mut Context,
    input: &LlvmModule,
    entry: &LlvmEntry,
    options: RunOptions<'_>,
    toolchain: &dyn Toolchain,
) -> Result<Optimization, ToolError> {
    let own_version = std::mem::replace(&mut ctx.dialect.version, toolchain.get_version());
    let text = Printer::new(ctx, &input.module).module_text();
    ctx.dialect.version = own_version;
    let text = match &input.lines {
        Some(lines) => lines.attach(&input.module, text, LINE_TABLE_FILE),
        None => text.into_bytes(),
    };
    let triple = input.module.info.triple.map(|triple| ctx.symbols.lossy(triple)).filter(|triple| !triple.is_empty());
    let is_wasm = triple.as_ref().is_some_and(|triple| triple.starts_with("wasm"));
    let run = |arguments, file_name: &str| {
        run_checked(toolchain, Invocation { arguments, file_name: file_name.to_owned(), input: text.clone() })
    };
    // LLVM's filter is a comma-separated list of names, and an unnamed function has none.
    let filter = options.function.filter(|name| !name.contains([',', '\n']) && name.parse::<u32>().is_err());
    let dump_options = options.function.filter(|_| entry.is_pipeline()).map(|_| list_dump_options(filter));
    let run_entry = |has_trace, dump_options| match toolchain.is_native() {
        true => run_opt(entry, has_trace, dump_options, &|arguments| run(arguments, "-")),
        false => {
            let triple = triple.as_deref().unwrap_or(FALLBACK_TRIPLE);
            run_engine(entry, triple, dump_options, &|arguments| run(arguments, "input.ll"))
        }
    };
    let is_output_filtered = filter.is_some() && dump_options.is_some();
    let (output, mut runs) = run_entry(options.has_trace, dump_options.unwrap_or_default())?;
    // With a filter, standard output has only that function, so the module is the last pass's dump or needs another run.
    let module_text = match runs.last().and_then(|run| run.dump.clone()) {
        _ if !is_output_filtered => output.stdout.clone(),
        Some(dump) => output.stderr[dump].to_owned(),
        None => run_entry(false, Vec::new())?.0.stdout.clone(),
    };
    let is_relevant = |run: &PassRun| match (options.function, filter) {
        (_, Some(name)) => run.list_functions().any(|it| it == name) || run.list_functions().all(str::is_empty),
        (Some(_), None) => run.dump.is_some() || !entry.is_pipeline(),
        (None, None) => true,
    };
    runs.retain(|run| !run.is_adaptor() && is_relevant(run));
    let has_cost_model = if toolchain.is_native() { triple.is_some() } else { is_wasm };
    Ok(Optimization {
        runs,
        output,
        module_text,
        has_line_tables: input.lines.is_some(),
        triple: input.module.info.triple,
        has_cost_model,
    })
}

type RunTool<'a> = &'a dyn Fn(Vec<String>) -> Result<Rc<ToolOutput>, ToolError>;

fn convert_words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// The options that print the module after each change of `function`, or of any.
fn list_dump_options(function: Option<&str>) -> Vec<String> {
    let mut options = convert_words(&["-print-changed=quiet", "-print-module-scope"]);
    options.push(format!("-print-after={LOOP_DELETING_PASSES},{LAST_PASS}"));
    options.extend(function.map(|name| format!("-filter-print-funcs={name}")));
    options
}

/// The options that switch off `passes`, and print a line for each pass that runs or is skipped.
fn list_gate_options<'a>(passes: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<_> = ["none"].into_iter().chain(passes).collect();
    vec![format!("-opt-disable={}", names.join(",")), "-opt-disable-enable-verbosity".to_owned()]
}

fn run_opt(
    entry: &LlvmEntry,
    has_trace: bool,
    dump_options: Vec<String>,
    run: RunTool<'_>,
) -> Result<(Rc<ToolOutput>, Vec<PassRun>), ToolError> {
    let common = [convert_words(&["opt", "-S", "-"]), entry.list_opt_arguments()].concat();
    if !has_trace {
        return Ok((run(common)?, Vec::new()));
    }
    let remarks = convert_words(&["-pass-remarks=.*", "-pass-remarks-missed=.*", "-pass-remarks-analysis=.*"]);
    let output = run([&common[..], &list_gate_options([]), &remarks, &dump_options].concat())?;
    let mut runs = parse_trace(&output.stderr);
    if runs.iter().any(|run| !run.remarks.is_empty()) {
        // `opt` does not print the kind of a remark, so a second run lists those that report a change.
        let passed = parse_trace(&run([&common[..], &remarks[..1]].concat())?.stderr);
        let passed: FxHashSet<_> = passed.iter().flat_map(|run| &run.remarks).map(|it| &it.message).collect();
        for remark in runs.iter_mut().flat_map(|run| &mut run.remarks) {
            remark.kind = if passed.contains(&remark.message) { RemarkKind::Passed } else { RemarkKind::Missed };
        }
    }
    Ok((output, runs))
}

/// Clang takes no `-passes=`, so a single pass is an `-O` pipeline in which all others are switched off.
fn run_engine(
    entry: &LlvmEntry,
    triple: &str,
    dump_options: Vec<String>,
    run: RunTool<'_>,
) -> Result<(Rc<ToolOutput>, Vec<PassRun>), ToolError> {
    let name = &*entry.text;
    let level = match entry.get_level() {
        Some(level @ ("O1" | "O2" | "O3" | "Os" | "Oz")) => level,
        None if O3_PASSES.contains(&name) => "O3",
        None if ENGINE_PASSES.iter().any(|pass| pass.name == name) => "O2",
        _ => {
            return Err(ToolError::Unavailable(format!(
                "the page runs `default<O1>` to `default<O3>`, `default<Os>`, `default<Oz>` and each of their passes \
                 without parameters, but not `{name}`; the command line runs any pipeline"
            )));
        }
    };
    let mut common = convert_words(&["clang", "-cc1", "-triple", triple, "-emit-llvm", "-o", "-", "input.ll", "-w"]);
    common.extend(convert_words(&[&format!("-{level}"), "-Rpass=.*", "-Rpass-missed=.*", "-Rpass-analysis=.*"]));
    if !matches!(level, "O1" | "Oz") {
        common.extend(convert_words(&["-vectorize-loops", "-vectorize-slp"]));
    }
    if triple.starts_with("wasm") {
        common.extend(convert_words(&["-target-feature", "+simd128"]));
    }
    let run_with = |options: Vec<String>| {
        let options = options.into_iter().flat_map(|option| ["-mllvm".to_owned(), option]);
        let output = run(common.iter().cloned().chain(options).collect())?;
        let runs = parse_trace(&output.stderr);
        Ok((output, runs))
    };
    if entry.is_pipeline() {
        return run_with([list_gate_options(entry.disabled.iter().map(String::as_str)), dump_options].concat());
    }
    let is_needed =
        |other: &str| other == name || LOOP_PASSES.contains(&name) && ["loop-simplify", "lcssa"].contains(&other);
    let (output, runs) =
        run_with(list_gate_options(ENGINE_PASSES.iter().map(|pass| pass.name).filter(|it| !is_needed(it))))?;
    let (output, mut runs) = match list_first_runs(&runs, name).filter(|_| !WEAK_FIRST_RUN.contains(&name)) {
        Some(numbers) => run_with(vec![format!("-opt-bisect={numbers}")])?,
        None => (output, runs),
    };
    runs.retain(|run| !run.is_skipped);
    Ok((output, runs))
}

/// The numbers, for `-opt-bisect`, of the runs before the pipeline repeats the pass `name`. `None` if it does not, or if it
/// repeats the pass before it has reached every function.
fn list_first_runs(runs: &[PassRun], name: &str) -> Option<String> {
    let mut units = FxHashSet::default();
    let end = runs.iter().position(|run| run.name == name && !units.insert(&run.unit))?;
    let (first, rest) = runs.split_at(end);
    let reached: FxHashSet<_> = first.iter().filter(|run| run.name == name).flat_map(PassRun::list_functions).collect();
    let mut later = rest.iter().filter(|run| run.name == name).flat_map(PassRun::list_functions);
    let numbers = first.iter().zip(1..).filter(|(run, _)| !run.is_skipped).map(|(_, number)| number.to_string());
    later.all(|function| reached.contains(function)).then(|| numbers.collect::<Vec<_>>().join(","))
}
