//! How a run stands, as the Run tab, the listings and the graphs show it.

use phiddle_analysis::{BranchProbabilityInfo, Cfg};
use phiddle_driver::{block_key, inst_key, key_of};
use phiddle_interpreter::{InstLocation, Interpreter, Termination, UbReport};
use phiddle_ir::{BlockId, Body, Context, GlobalId, Module, Opcode, SecondaryMap, TypeId, Value};
use phiddle_protocol::{CodeLocation, Finding, Key, Note, Progress, RunStatus};
use phiddle_text::{Printer, Source, count};
use rustc_hash::FxHashMap;

use super::debuggee::Debuggee;
use super::source_line::prefix_position;
use crate::source_position::remove_debug_attachment;
use crate::viewer::offsets::Offsets;

const OUTPUT_SHOWN: usize = 16 << 10;
const STACK_SHOWN: usize = 12;
const FINDINGS_SHOWN: usize = 20;

/// A count with its thousands set apart.
pub fn format_thousands(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", format_thousands(number / 1000), number % 1000) }
}

impl Debuggee {
    /// `offsets` is given if the editor holds this debuggee's module.
    pub(super) fn progress(
        &mut self,
        source: &Source,
        shown: Option<GlobalId>,
        breakpoints: &[CodeLocation],
        offsets: Option<&Offsets>,
    ) -> Progress {
        let version = shown.map(|function| self.resolve_function(function));
        let is_moving = self.debugger.is_moving();
        let mut state = InterpreterView {
            ctx: &source.ctx,
            module: self.module.module(),
            lines: self.lines.as_ref(),
            machine: self.debugger.interpreter(),
        };
        let mut progress = state.outline(is_moving);
        if is_moving {
            return progress;
        }
        let values = state.machine.values(state.ctx);
        state.show_state(&values, &mut progress);
        let Some((function, body)) = version.and_then(|function| Some((function, state.module.body(function)?))) else {
            return progress;
        };

        let current = state.machine.stack().next().filter(|place| place.function == function);
        let mut said: FxHashMap<Value, String> = values.into_iter().filter(|_| current.is_some()).collect();
        state.show_counts(function, body, &mut said, &mut progress);
        let name = state.name(shown.unwrap_or(function));
        let stops: Vec<Key> = breakpoints.iter().filter(|spot| spot.function == name).map(|spot| spot.key).collect();
        let lines = |&block: &BlockId| {
            [Value::from(block)].into_iter().chain(body[block].insts.iter().map(|&inst| inst.into()))
        };
        for value in body.layout.iter().flat_map(lines) {
            let (Some(key), span) = (key_of(value), body.span_of(value)) else { continue };
            let is_result = value.as_inst().is_some_and(|inst| body[inst].ty != TypeId::VOID);
            let equated =
                |text: String| if is_result && !text.starts_with("holds") { format!("= {text}") } else { text };
            let note = Note {
                key,
                at: offsets.filter(|_| !span.is_empty()).map(|it| it.unit(source.body_span(function, span).start)),
                text: said.remove(&value).map(equated).unwrap_or_default(),
                is_next: current.is_some_and(|place| value == place.inst.into()),
                stops: stops.contains(&key),
            };
            progress.notes.extend((note.is_next || note.stops || !note.text.is_empty()).then_some(note));
        }
        progress
    }
}

/// A machine between two steps, with the module that it runs.
struct InterpreterView<'a> {
    ctx: &'a Context,
    module: &'a Module,
    lines: Option<&'a phiddle_llvm::LineTable>,
    machine: &'a mut Interpreter,
}

impl InterpreterView<'_> {
    fn name(&self, function: GlobalId) -> String {
        self.ctx.symbols.plain(self.ctx.global_names[function]).into_owned()
    }

    /// The start of an instruction's text.
    fn text(&self, InstLocation { function, inst }: InstLocation) -> String {
        let print =
            |body: &std::rc::Rc<Body>| Printer::new(self.ctx, self.module).enter(function, body).inst_text(inst);
        let printed = self.module.body(function).map(print).unwrap_or_default();
        remove_debug_attachment(printed.lines().next().unwrap_or_default()).chars().take(160).collect()
    }

    /// An event of a [`Finding`].
    fn create_event(&self, message: &str, location: InstLocation, step: u64) -> (String, String, f64) {
        (
            prefix_position(self.ctx, (self.module, self.lines), Some(location), message),
            self.text(location),
            step as f64,
        )
    }

    /// What is shown even while the run moves: its standing, its output and its undefined behaviour.
    fn outline(&self, is_moving: bool) -> Progress {
        let machine = &*self.machine;
        let next = || machine.stack().next().map(|place| self.text(place)).unwrap_or_default();
        let (standing, summary) = match machine.termination() {
            _ if is_moving => (RunStatus::Running, "Running…".to_owned()),
            None => (RunStatus::Paused, format!("Next: `{}`", next())),
            Some(Termination::Returned { value: None, .. }) => (RunStatus::Finished, "Returned".to_owned()),
            Some(Termination::Returned { value: Some(value), .. }) => {
                (RunStatus::Finished, format!("Returned `{value}`"))
            }
            Some(Termination::Exited(status)) => (RunStatus::Finished, format!("Exited with status {status}")),
            Some(Termination::Aborted(why)) => (RunStatus::Failed, format!("Aborted: {why}")),
            Some(Termination::Undefined) => (RunStatus::Failed, "Undefined behaviour".to_owned()),
            Some(Termination::Unsupported(what)) => (RunStatus::Undecided, format!("Not supported: {what}")),
            Some(Termination::Limit(which)) => (RunStatus::Undecided, format!("Stopped at a limit: {which}")),
        };
        let mut printed: Vec<u8> =
            machine.output().iter().flat_map(|part| &part.1).copied().rev().take(OUTPUT_SHOWN).collect();
        printed.reverse();
        let cut = if printed.len() == OUTPUT_SHOWN { "…" } else { "" };
        let output = format!("{cut}{}", String::from_utf8_lossy(&printed));
        let steps = count(machine.steps(), "step").replacen(
            &machine.steps().to_string(),
            &format_thousands(machine.steps()),
            1,
        );
        let poison_result = (machine.find_poison_result_origin())
            .map(|origin| Finding { events: vec![self.create_event(&origin.message, origin.location, origin.step)] });
        let reports = machine.reports().iter().take(FINDINGS_SHOWN);
        let findings = reports.map(|report| self.finding(report)).chain(poison_result).collect();
        Progress { standing, summary, steps, output, findings, ..Progress::default() }
    }

    fn finding(&self, report: &UbReport) -> Finding {
        let own = report.stack.first().map(|&location| self.create_event(&report.message, location, report.step));
        let blamed = report.origin.iter().map(|it| self.create_event(&it.message, it.location, it.step));
        Finding { events: own.into_iter().chain(blamed).collect() }
    }

    /// Adds the stack and the memory. `values` are those of the innermost call.
    fn show_state(&mut self, values: &[(Value, String)], progress: &mut Progress) {
        let frame = |at: InstLocation| {
            let text = prefix_position(self.ctx, (self.module, self.lines), Some(at), &self.text(at));
            (CodeLocation { function: self.name(at.function), key: inst_key(at.inst) }, text)
        };
        progress.stack = self.machine.stack().take(STACK_SHOWN).map(frame).collect();
        if let Some(place) = self.machine.stack().next()
            && let Some(body) = self.module.body(place.function)
        {
            let mut printer = Printer::new(self.ctx, self.module);
            printer.enter(place.function, body);
            let kept = values.iter().filter(|it| it.0.as_inst().is_none_or(|inst| body[inst].op == Opcode::Alloca));
            progress.memory = kept
                .map(|(value, content)| (printer.value_text(*value), content.trim_start_matches("holds ").to_owned()))
                .collect();
        }
        progress.memory.extend(self.machine.objects(self.ctx));
    }

    /// Adds each edge's heat, and says how often each block was entered and each prediction missed.
    fn show_counts(
        &self,
        function: GlobalId,
        body: &Body,
        said: &mut FxHashMap<Value, String>,
        progress: &mut Progress,
    ) {
        let edges = self.machine.edges(function);
        let hottest = edges.iter().map(|edge| edge.count).max().unwrap_or(0);
        let mut arrivals = SecondaryMap::<_, u64>::new();
        for edge in &edges {
            arrivals[edge.to] += edge.count;
            let heat = if edge.count == 0 { 0 } else { 1 + 3 * edge.count.ilog2() / hottest.ilog2().max(1) };
            progress.heat.push((block_key(edge.from), block_key(edge.to), if edge.is_latest { 5 } else { heat as u8 }));
        }
        // Parallel edges are drawn as one, which takes the mark that comes last.
        progress.heat.sort_by_key(|edge| edge.2);
        let entered = arrivals.iter().filter(|arrived| *arrived.1 > 0);
        said.extend(entered.map(|(block, &times)| (block.into(), format!("×{}", format_thousands(times)))));

        let (odds, mut misses, mut tries) =
            (BranchProbabilityInfo::new(self.ctx, self.module, body, &Cfg::new(body)), 0, 0);
        for edges in edges.chunk_by(|a, b| a.from == b.from).filter(|all| all.iter().any(|edge| edge.to != all[0].to)) {
            let Some((likely, branch)) = odds.prediction(edges[0].from).zip(body.terminator(edges[0].from)) else {
                continue;
            };
            let all: u64 = edges.iter().map(|edge| edge.count).sum();
            let missed: u64 = edges.iter().filter(|edge| edge.to != likely.target).map(|edge| edge.count).sum();
            (misses, tries) = (misses + missed, tries + all);
            if missed > 0 {
                let verdict = if 2 * missed > all { "wrongly predicted: " } else { "" };
                said.entry(branch.into()).or_insert(format!(
                    "{verdict}missed {} of {}",
                    format_thousands(missed),
                    format_thousands(all)
                ));
            }
        }
        if tries > 0 {
            let (name, misses, tries) = (self.name(function), format_thousands(misses), format_thousands(tries));
            progress.predictions = format!("Predictions in `@{name}` missed {misses} of {tries} times.");
        }
    }
}
