//! Grades an answer with the verifier, the interpreter, the checker and the analyses.
//!
//! Budgets count work and not time, so an answer gets the same grades on every machine.

use std::cell::Cell;

use phiddle_analysis::FunctionView;
use phiddle_analysis::loop_access::{LoopAccessInfo, Monotonicity};
use phiddle_analysis::scev::ScalarEvolution;
use phiddle_driver::{Driver, DriverError, Input, find_violations, has_llvm_pass, run_mixed_pipeline};
use phiddle_explore::{self as explore, ExploreOptions, Explorer};
use phiddle_interpreter::EdgeCount;
use phiddle_ir::{BlockId, Body, Context, GlobalId};
use phiddle_llvm::{ToolError, Toolchain};
use phiddle_protocol::{Grade, Pass};
use phiddle_refinement::{CheckOptions, RefinementChecker, Verdict, format_arguments, format_names};
use phiddle_text::{LineIndex, count};
use phiddle_verify::{Document, Verified};

use super::call::{has_returned, run_call};
use super::goal::{Condition, Counted, Goal};
use super::loop_scope::{describe_scope, list_loop_blocks};

const SEARCH_FUEL: u64 = 3_000_000;
const SEARCH_MEMORY: u64 = 128 << 20;
/// How often the checker may ask whether to go on, for one goal.
const CHECK_POLLS: f64 = 20_000.0;

/// The evidence that a goal is met, or else its grade.
type GoalResult = Result<String, Grade>;

/// A grade for each of `goals`, for the answer `document` with the pipeline `passes`.
pub fn grade_answer(
    goals: &[Goal],
    original: &str,
    options: CheckOptions,
    mut document: Document,
    passes: &[Pass],
    toolchain: Option<&dyn Toolchain>,
) -> Vec<Grade> {
    let Some(input) = document.verified() else {
        let error = document.diagnostics().iter().find(|diagnostic| diagnostic.is_error());
        let lines = LineIndex::new(document.text());
        let why = error.map_or_else(String::new, |it| format!("line {}: {}", lines.line(it.span.start), it.message));
        let grade = |goal: &Goal| match goal.condition {
            Condition::Verifies => Grade::Missed(why.clone()),
            _ => Grade::Undecided("it must verify first".into()),
        };
        return goals.iter().map(grade).collect();
    };
    let needs_output = goals.iter().any(|goal| goal.is_of_output);
    let llvm_output = (needs_output && has_llvm_pass(passes)).then(|| {
        let toolchain = toolchain.ok_or_else(|| ToolError::Unavailable("LLVM's passes cannot run here".to_owned()))?;
        run_mixed_pipeline(&mut document, passes, toolchain, None, None)
    });
    let mut program = Driver::default().open_document(document);
    let output = match llvm_output {
        Some(output) => output,
        None if needs_output => program.build_module(passes, passes.len(), None),
        None => Ok(input.clone()),
    };
    let output = output.map_err(|error| match error {
        DriverError::Tool(_) => Grade::Undecided(error.to_string()),
        _ => Grade::Missed(error.to_string()),
    });
    let grade = |goal: &Goal| {
        let module = if goal.is_of_output { output.as_ref().map_err(Clone::clone)? } else { &input };
        Answer { ctx: program.document().ctx(), module, options }.check_condition(&goal.condition, original)
    };
    goals.iter().map(|goal| grade(goal).map_or_else(|grade| grade, Grade::Met)).collect()
}

fn fail_if(failure: Option<String>) -> GoalResult {
    failure.map_or(Ok(String::new()), |why| Err(Grade::Missed(why)))
}

struct Answer<'a> {
    ctx: &'a Context,
    module: &'a Verified,
    options: CheckOptions,
}

impl Answer<'_> {
    fn check_condition(&self, condition: &Condition, original: &str) -> GoalResult {
        match condition {
            Condition::Verifies => Ok(String::new()),
            Condition::Returns(call, expected) => {
                let (machine, actual) = run_call(self.ctx, self.module, call)?;
                let is_met = has_returned(self.ctx, self.module, call, (&machine, &actual), expected);
                fail_if((!is_met).then(|| format!("it returns `{actual}`")))
            }
            Condition::Jumps(call, most) => {
                let machine = run_call(self.ctx, self.module, call)?.0;
                let all = self.module.module().bodies().map(|(function, body)| jumps(body, &machine.edges(function)));
                let taken: u64 = all.sum();
                let words = format!("it takes {}", count(taken, "jump"));
                if taken <= *most { Ok(words) } else { Err(Grade::Missed(words)) }
            }
            Condition::Refines(only) => self.refines(original, only.as_deref()),
            Condition::Abi(abi) => {
                let found = find_violations(*abi, self.ctx, self.module.module());
                fail_if(
                    found.first().map(|it| format!("{}: {}", count(found.len(), "violation"), it.message(self.ctx))),
                )
            }
            Condition::AtMost(most, what) => self.count(*what, 0..=*most),
            Condition::AtLeast(least, what) => self.count(*what, *least..=usize::MAX),
            Condition::InLoops(bound, header) => self.count_in_loops(bound, header.as_deref()),
            Condition::Monotonic => self.in_loops(find_non_monotonic_access),
            Condition::Independent => self.in_loops(find_dependence),
            Condition::ThreadsPass => self.explore(),
        }
    }

    fn refines(&self, original: &str, only: Option<&str>) -> GoalResult {
        let original = Document::new(original);
        let (ctx, module) =
            (original.ctx(), original.verified().ok_or(Grade::Undecided("the original is invalid".into()))?);
        let name = |function: GlobalId| ctx.symbols.plain(ctx.global_names[function]);
        let functions = module.module().bodies().map(|body| body.0);
        let functions: Vec<_> = functions.filter(|&function| only.is_none_or(|only| name(function) == only)).collect();
        let checker = RefinementChecker::new((ctx, &module), (self.ctx, self.module), self.options);
        let mut verdicts = Vec::new();
        for &function in &functions {
            let (name, own) = (name(function), self.module.module());
            let answer = own.find(self.ctx, &name).filter(|&answer| own.body(answer).is_some());
            let answer = answer.ok_or_else(|| Grade::Missed(format!("it does not define `@{name}`")))?;
            let polls = Cell::new(0.0);
            let budget = || polls.replace(polls.get() + 1.0) * functions.len() as f64 / CHECK_POLLS;
            verdicts.push((checker.check_function(function, answer, &budget), name));
        }
        if only.is_none() && !verdicts.is_empty() {
            verdicts.extend(checker.check_exported_data().into_iter().map(|(name, verdict)| (verdict, name.into())));
        }
        let has_several = verdicts.len() > 1;
        let (worst, name) = (verdicts.into_iter().min_by_key(|it| it.0.rank()))
            .ok_or(Grade::Undecided("the original defines no such function".into()))?;
        let prefix = if has_several { format!("in `@{name}`, ") } else { String::new() };
        match &worst.verdict {
            // With `only`, the callees have no verdicts of their own.
            Verdict::Proved if only.is_some() && !worst.changed_callees.is_empty() => Ok(format!(
                "proved, provided that changed callees are refined too: {}",
                format_names(&worst.changed_callees)
            )),
            Verdict::Proved => Ok("proved for every input".into()),
            Verdict::Tested { input_count, .. } => {
                Ok(format!("{prefix}tested on {}, not proved", count(*input_count, "input")))
            }
            Verdict::Wrong(it) => {
                let given = format_arguments(&it.arguments);
                Err(Grade::Missed(format!("{prefix}{given}the original {}, but yours {}", it.source, it.target)))
            }
            Verdict::Unknown(_) => Err(Grade::Undecided(format!("{prefix}{worst}"))),
        }
    }

    fn count(&self, what: Counted, allowed: std::ops::RangeInclusive<usize>) -> GoalResult {
        let count_in_body =
            |body: &Body| body.layout.iter().map(|&block| count_in_block(what, body, block)).sum::<usize>();
        let found = self.module.module().bodies().map(|(_, body)| count_in_body(body)).sum();
        fail_if((!allowed.contains(&found)).then(|| format!("it has {}", what.amount(found))))
    }

    /// An answer without a loop that has `header` fails, since renaming the block would otherwise meet the goal.
    fn count_in_loops(&self, bound: &Condition, header: Option<&str>) -> GoalResult {
        let (counted, allowed) = match *bound {
            Condition::AtMost(maximum, counted) => (counted, 0..=maximum),
            Condition::AtLeast(minimum, counted) => (counted, minimum..=usize::MAX),
            _ => unreachable!("`Goal::parse` scopes only bounds"),
        };
        let blocks = list_loop_blocks(self.ctx, self.module.module(), header);
        if let Some(name) = header.filter(|_| blocks.is_empty()) {
            return Err(Grade::Missed(format!("it has no loop with the header `{name}`")));
        }
        let found = blocks.into_iter().map(|(body, block)| count_in_block(counted, body, block)).sum();
        fail_if(
            (!allowed.contains(&found)).then(|| format!("it has {} {}", counted.amount(found), describe_scope(header))),
        )
    }

    /// Looks for a fault in each function's loops. An answer with no access in a loop has dodged the question.
    fn in_loops(&self, fault: fn(&LoopAccessInfo<'_>) -> Option<Grade>) -> GoalResult {
        let (ctx, module, mut has_access) = (self.ctx, self.module.module(), false);
        for (function, body) in module.bodies() {
            let view = FunctionView { ctx, module, function, body };
            let info = LoopAccessInfo::new(ScalarEvolution::new(view, Default::default()));
            fault(&info).map_or(Ok(()), Err)?;
            has_access |= info.accesses.iter().any(|access| access.header.is_some());
        }
        fail_if((!has_access).then(|| "no loop has a load or a store".into()))
    }

    fn explore(&self) -> GoalResult {
        let settings = ExploreOptions { memory: SEARCH_MEMORY, ..ExploreOptions::default() };
        let mut explorer = Explorer::new(self.ctx, self.module, settings).map_err(Grade::Missed)?;
        explorer.run(self.ctx, SEARCH_FUEL);
        let verdict = explorer.stop(self.ctx, "the search is too long for an exercise");
        match verdict {
            // A program that never gets to its assertions fails none.
            explore::Verdict::Pass { ends: false, .. } => Err(Grade::Missed("no run ends".into())),
            explore::Verdict::Pass { model, .. } => {
                Ok([vec![format!("all were explored under {model}")], verdict.caveats()].concat().join(". "))
            }
            explore::Verdict::Fail(..) => Err(Grade::Missed(verdict.message())),
            explore::Verdict::Unknown(..) => Err(Grade::Undecided(verdict.message())),
        }
    }
}

fn count_in_block(counted: Counted, body: &Body, block: BlockId) -> usize {
    let opcodes = body[block].insts.iter().map(|&inst| body[inst].op);
    match counted {
        Counted::Blocks => 1,
        Counted::Instructions => opcodes.filter(|op| !op.is_debug_record()).count(),
        Counted::Op(expected) => opcodes.filter(|&op| op == expected).count(),
    }
}

/// How often a run did not fall through. Only a `br` does, to the next block, and only along its false or only side.
fn jumps(body: &Body, edges: &[EdgeCount]) -> u64 {
    let mut next = body.block_map::<Option<_>>();
    body.layout.windows(2).for_each(|pair| next[pair[0]] = Some(pair[1]));
    let of_block = |edges: &[EdgeCount]| {
        let is_br = body.terminator(edges[0].from).is_some_and(|inst| body[inst].op == phiddle_ir::Opcode::Br);
        let fallen = edges.last().filter(|edge| is_br && next[edge.from] == Some(edge.to));
        edges.iter().map(|edge| edge.count).sum::<u64>() - fallen.map_or(0, |edge| edge.count)
    };
    edges.chunk_by(|a, b| a.from == b.from).map(of_block).sum()
}

fn format_access(info: &LoopAccessInfo<'_>, index: usize) -> String {
    let view = info.evolution.view;
    let mut printer = phiddle_text::Printer::new(view.ctx, view.module);
    printer.enter(view.function, view.body);
    format!("`{}`", printer.inst_text(info.accesses[index].inst))
}

fn find_non_monotonic_access(info: &LoopAccessInfo<'_>) -> Option<Grade> {
    info.accesses.iter().enumerate().find_map(|(index, access)| {
        let Monotonicity::Unknown { witness, .. } = info.get_monotonicity(access, true) else { return None };
        Some(match witness {
            Some(_) => Grade::Missed(format!("the offset of {} rises and falls", format_access(info, index))),
            None => Grade::Undecided(format!("the offset of {} is not proved monotonic", format_access(info, index))),
        })
    })
}

fn find_dependence(info: &LoopAccessInfo<'_>) -> Option<Grade> {
    let found = info.find_dependences();
    let Some(pair) = found.pairs.iter().find(|pair| !pair.result.as_ref().is_ok_and(|it| it.is_independent())) else {
        return found.limitations.first().map(|limitation| Grade::Undecided(limitation.to_string()));
    };
    let source = format_access(info, pair.source);
    let sink = if pair.source == pair.sink { "itself".to_owned() } else { format_access(info, pair.sink) };
    Some(match pair.result.as_ref().is_ok_and(|it| it.is_exact) || pair.collision.is_some() {
        true => Grade::Missed(format!("{source} touches the same bytes as {sink}")),
        false => Grade::Undecided(format!("{source} may touch the same bytes as {sink}")),
    })
}
