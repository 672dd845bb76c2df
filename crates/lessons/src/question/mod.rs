//! Prediction questions: how they are written, and the candidates that a student picks from.
//!
//! A question is about the step's own IR, so its solution is computed when the lesson is read.

mod control_flow;
mod pass_effects;

use phiddle_analysis::{Cfg, Dominators, Loops};
use phiddle_driver::{Driver, FunctionVersion, Input, block_key, key_of};
use phiddle_ir::{BlockId, Body, InstId, Opcode, Span, TypeId, Value, ValueKind};
use phiddle_protocol::{Candidate, Grade, Pass, Playground, Query, Question, Range, StepRange};
use phiddle_text::{Printer, list, nearest};

const FORMS: &str = "`predict phi %variable`, `predict dominated %block`, `predict loop %header`, \
                     `predict live-in %block`, `predict removed` and `predict hoisted`";
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_CANDIDATES: usize = 100;

/// A question as its author wrote it. Names have their `%`.
#[derive(Clone)]
pub enum QuestionKind {
    Phi(String),
    Dominated(String),
    Loop(String),
    LiveIn(String),
    Removed,
    Hoisted,
}

/// A block, value or instruction, whether it belongs to the solution, and the reason.
type Finding = (Value, bool, String);

impl QuestionKind {
    /// Parses a `line` of a `goals` block. Returns `None` if its first word is not `predict`.
    pub fn parse(line: &str) -> Option<Result<Self, String>> {
        let (keyword, rest) = split_first_word(line);
        let (kind, name) = split_first_word(rest);
        let local = format!("%{}", name.strip_prefix('%').unwrap_or(name));
        (keyword == "predict").then(|| match (kind, name.is_empty()) {
            ("phi", false) => Ok(Self::Phi(local)),
            ("dominated", false) => Ok(Self::Dominated(local)),
            ("loop", false) => Ok(Self::Loop(local)),
            ("live-in", false) => Ok(Self::LiveIn(local)),
            ("removed", true) => Ok(Self::Removed),
            ("hoisted", true) => Ok(Self::Hoisted),
            _ => Err(format!("`{line}` is not a question; questions are written like {FORMS}")),
        })
    }

    /// Solves the question for the IR of `start`, and moves the settings that would reveal the solution out of `start`.
    pub fn build_question(&self, start: &mut Playground) -> Result<Question, String> {
        if start.text.len() > MAX_TEXT_BYTES {
            return Err(format!("the IR of a question is limited to {} KiB", MAX_TEXT_BYTES >> 10));
        }
        let passes = match self {
            Self::Phi(_) => vec![Pass::named("mem2reg")],
            Self::Removed | Self::Hoisted if start.passes.is_empty() => {
                return Err("the question is about the step's passes, but the step has none".into());
            }
            Self::Removed | Self::Hoisted => start.passes.clone(),
            _ => Vec::new(),
        };
        let stage = Some(StepRange { before: 0, after: passes.len() as u32 });
        let query = Query { passes, stage, function: start.function.clone(), ..Query::default() };
        let mut input = Driver::default().read_module(start.text.clone().into_bytes(), start.llvm);
        if let Some(error) = input.document().diagnostics().iter().find(|it| it.is_error()) {
            return Err(format!("a question needs valid IR: {}", error.message));
        }
        input.update(&query, None);
        let history = input.get_history(&query);
        let (Some(version), Some(name)) = (history.input, history.function.clone()) else {
            return Err("the IR of the question defines no function".into());
        };
        if let Some(requested) = start.function.as_ref().filter(|&requested| *requested != name && !history.is_pair) {
            return Err(format!("the starting IR has no function `@{requested}`"));
        }
        if let Some(cause) = &history.halted {
            return Err(format!("the passes of the question fail: {}", cause.trim_end_matches('.')));
        }
        let function = AnalyzedFunction::new(version);
        if function.body.layout.len() > MAX_CANDIDATES {
            return Err(format!("the function of a question is limited to {MAX_CANDIDATES} blocks"));
        }
        let subject = match self {
            Self::Dominated(name) | Self::Loop(name) | Self::LiveIn(name) => Some(function.find_block(name)?),
            _ => None,
        };
        let pipeline = match &query.passes[..] {
            [pass] => format!("`{}`", pass.spelling()),
            passes => format!("the pipeline `{}`", Vec::from_iter(passes.iter().map(Pass::spelling)).join(",")),
        };
        let (prompt, findings) = match (self, subject) {
            (Self::Dominated(name), Some(block)) => {
                (format!("Which blocks does `{name}` dominate?"), function.list_dominated(block))
            }
            (Self::Loop(name), Some(block)) => {
                (format!("Which blocks form the loop with the header `{name}`?"), function.list_loop_blocks(block)?)
            }
            (Self::LiveIn(name), Some(block)) => {
                (format!("Which values are live on entry to `{name}`?"), function.list_live_values(block)?)
            }
            (Self::Phi(name), _) => {
                (format!("Which blocks get a phi for `{name}` from `mem2reg`?"), function.list_phis(name, &history)?)
            }
            (Self::Hoisted, _) => {
                (format!("Which instructions does {pipeline} hoist out of a loop?"), function.list_hoisted(&history)?)
            }
            _ => (format!("Which instructions does {pipeline} remove?"), function.list_removed(&history)?),
        };
        if !(1..=MAX_CANDIDATES).contains(&findings.len()) {
            return Err(format!("a question has 1 to {MAX_CANDIDATES} candidates, but this has {}", findings.len()));
        }
        let is_about_values = matches!(self, Self::LiveIn(_));
        let create_candidate = |finding| function.create_candidate(finding, &start.text, is_about_values);
        let candidates = findings.into_iter().filter_map(create_candidate).collect();
        (start.stage, start.loops, start.function) = (None, None, Some(name.clone()));
        let step_passes = std::mem::take(&mut start.passes);
        Ok(Question {
            prompt,
            function: name,
            candidates,
            is_about_values,
            subject: subject.map(block_key),
            passes: if step_passes.is_empty() { query.passes.clone() } else { step_passes },
            overlay: start.overlay.take(),
        })
    }
}

fn split_first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Grades the candidates that `answer` names, separated by line breaks, spaces or commas. There is a row for each
/// candidate that is picked or expected. Fails on a name that is not a candidate's.
pub fn grade_prediction(question: &Question, answer: &str) -> Result<Vec<(String, Grade)>, String> {
    let candidates = &question.candidates;
    let find_index = |name: &str| candidates.iter().position(|it| it.name == name || it.name[1..] == *name);
    let mut is_picked = vec![false; candidates.len()];
    for line in answer.lines().map(str::trim) {
        // A quoted name may contain a separator.
        let separators: &[char] = if find_index(line).is_some() { &[] } else { &[' ', '\t', ','] };
        for name in line.split(separators).filter(|name| !name.is_empty()) {
            let index = find_index(name).ok_or_else(|| {
                let names = list(candidates.iter().map(|it| &it.name), "and");
                format!("`{name}` is not a candidate of the question, which has {names}")
            })?;
            is_picked[index] = true;
        }
    }
    let create_row = |(candidate, is_picked): (&Candidate, bool)| {
        let sentence = format!("`{}` is {}", candidate.label, candidate.get_outcome(is_picked)?);
        let create_grade = if is_picked == candidate.is_expected { Grade::Met } else { Grade::Missed };
        Some((sentence, create_grade(candidate.reason.clone())))
    };
    let mut rows: Vec<_> = candidates.iter().zip(is_picked).filter_map(create_row).collect();
    if rows.is_empty() {
        rows.push((question.prompt.clone(), Grade::Met("none".into())));
    }
    Ok(rows)
}

/// The function that a question is about, with its control-flow analyses.
struct AnalyzedFunction<'a> {
    version: FunctionVersion<'a>,
    body: &'a Body,
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    printer: std::cell::RefCell<Printer<'a>>,
}

impl<'a> AnalyzedFunction<'a> {
    fn new(version: FunctionVersion<'a>) -> Self {
        let body: &Body = version.body;
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut printer = Printer::of_source(version.source).with_module(version.module);
        printer.enter(version.function, body);
        Self { version, body, cfg, dominators, loops, printer: printer.into() }
    }

    /// The name of a local, with its `%`.
    fn format_name(&self, value: impl Into<Value>) -> String {
        self.printer.borrow_mut().value_text(value.into())
    }

    fn format_inst(&self, inst: InstId) -> String {
        self.printer.borrow_mut().inst_text(inst)
    }

    fn format_path(&self, path: &[BlockId]) -> String {
        Vec::from_iter(path.iter().map(|&block| self.format_name(block))).join(" -> ")
    }

    fn list_reachable_blocks(&self) -> impl Iterator<Item = BlockId> {
        self.body.layout.iter().copied().filter(|&block| self.cfg.is_reachable(block))
    }

    /// The one of `locals` that has `name`. `noun` says what they are, for the error message.
    fn find_local<T: Copy + Into<Value>>(&self, locals: &[T], name: &str, noun: &str) -> Result<T, String> {
        let names = Vec::from_iter(locals.iter().map(|&local| self.format_name(local)));
        names.iter().position(|it| it == name).map(|index| locals[index]).ok_or_else(|| {
            let suggestion = nearest(name, &names).map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            format!("the function has no {noun} `{name}`{suggestion}")
        })
    }

    fn find_block(&self, name: &str) -> Result<BlockId, String> {
        let block = self.find_local(&self.body.layout, name, "block")?;
        if self.cfg.is_reachable(block) { Ok(block) } else { Err(format!("the block `{name}` is unreachable")) }
    }

    fn list_allocas(&self) -> Vec<InstId> {
        self.body.inst_ids().filter(|&inst| self.body[inst].op == Opcode::Alloca).collect()
    }

    fn create_candidate(&self, finding: Finding, text: &str, is_about_values: bool) -> Option<Candidate> {
        let (body, (value, is_expected, reason)) = (self.body, finding);
        let (mut name, mut span) = (None, body.span_of(value));
        match value.kind() {
            ValueKind::Block(block) => span = Span { end: body[body.terminator(block)?].span.end, ..span },
            ValueKind::Inst(inst) if body[inst].ty == TypeId::VOID => {
                let index = body[body[inst].block].insts.iter().position(|&other| other == inst)?;
                name = Some(format!("{}:{}", self.format_name(body[inst].block), index + 1));
            }
            _ => {}
        }
        let name = name.unwrap_or_else(|| self.format_name(value));
        let label = value.as_inst().filter(|_| !is_about_values).map_or(name.clone(), |inst| self.format_inst(inst));
        let span = self.version.source.body_span(self.version.function, span);
        let convert_offset = |offset: u32| text.get(..offset as usize).map_or(0, |it| it.encode_utf16().count() as u32);
        let range = Range { from: convert_offset(span.start), to: convert_offset(span.end) };
        Some(Candidate { name, label, key: key_of(value)?, range, is_expected, reason })
    }
}
