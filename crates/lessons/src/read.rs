//! Cuts a lesson into steps, at its headings and labelled blocks. The prose between them is left as Markdown.
//!
//! Steps are cut only at markers in column 0, exactly as in the first release, so that a link keeps its steps. Other
//! spellings are handled before that by [`normalize`](super::normalize), and after it by [`hints`](super::hints).

use std::rc::Rc;

use phiddle_driver::parse_passes;
use phiddle_ir::LlvmVersion;
use phiddle_protocol::{Call, Overlay, Playground, StepRange};
use phiddle_verify::Document;

use super::goal::{Condition, Goal, parse_abi, split_arguments};
use super::hints::{MAX_HINTS, copy_link_definitions, split_hints};
use super::markdown::{is_closing_fence, parse_fence, strip_closing_hashes};
use super::normalize::normalize_headings;
use super::question::QuestionKind;
use super::step::ParsedStep;

const SETTINGS: &str = "`passes`, `flags`, `abi`, `llvm`, `function`, `show`, `compare`, `layout`, `instructions`, `run`, \
                        `check`, `disable-undef-input`, `loops` and `threads`";
const MAX_BYTES: usize = 256 << 10;
const MAX_STEPS: usize = 50;
const MAX_GOALS: usize = 20;

/// The title and the steps.
pub fn read(markdown: &str) -> Result<(String, Vec<ParsedStep>), String> {
    if markdown.len() > MAX_BYTES {
        return Err(format!("a lesson holds at most {} KiB", MAX_BYTES >> 10));
    }
    let (mut title, mut steps, mut step) = (None, Vec::<ParsedStep>::new(), ParsedStep::default());
    let markdown = normalize_headings(markdown.trim_start_matches('\u{feff}'));
    let mut lines = (1..).zip(markdown.lines());
    while let Some((number, line)) = lines.next() {
        let at = |offset: usize, why: String| format!("line {}: {why}", number + offset);
        if let Some((fence, label)) = parse_fence(line) {
            let inside = lines.by_ref().map(|line| line.1).take_while(|line| !is_closing_fence(line, fence));
            let body: String = inside.flat_map(|line| [line, "\n"]).collect();
            match label {
                "llvm start" => step.shown.start.text = body,
                "c start" | "c++ start" => {
                    let source = Rc::make_mut(step.shown.start.source.get_or_insert_default());
                    (source.language, source.text) = (label.trim_end_matches(" start").to_owned(), body);
                }
                "llvm original" => step.original = Some(body),
                "setup" => entries(&body).try_for_each(|(offset, entry)| {
                    set_up(&mut step.shown.start, entry).map_err(|why| at(offset, why))
                })?,
                "goals" => {
                    if step.goals.is_empty() {
                        step.goals.push(Goal::VERIFIES);
                    }
                    for (offset, entry) in entries(&body) {
                        if let Some(question) = QuestionKind::parse(entry) {
                            step.questions.push(question.map_err(|why| at(offset, why))?);
                            continue;
                        }
                        let goal = Goal::parse(entry).map_err(|why| at(offset, why))?;
                        step.goals.extend((!goal.is_implicit()).then_some(goal));
                    }
                }
                _ => *prose(&mut step) += &format!("{line}\n{body}{fence}\n"),
            }
        } else if let Some(heading) = line.strip_prefix("# ").filter(|_| title.is_none()) {
            title = Some(strip_closing_hashes(heading).to_owned());
        } else if let Some(heading) = line.strip_prefix("## ") {
            // What stands before the first heading opens the first step.
            if !step.shown.title.is_empty() || !step.goals.is_empty() || !step.shown.hints.is_empty() {
                finish(std::mem::take(&mut step), &mut steps)?;
            }
            step.shown.title = strip_closing_hashes(heading).to_owned();
        } else if line.trim_end().eq_ignore_ascii_case("### hint") {
            step.shown.hints.push(String::new());
        } else {
            prose(&mut step).extend([line, "\n"]);
        }
    }
    finish(step, &mut steps)?;
    copy_link_definitions(&mut steps);
    Ok((title.unwrap_or_else(|| "Exercise".into()), steps))
}

/// The lines of a block that say something, each with its number.
pub fn entries(block: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(block.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn prose(step: &mut ParsedStep) -> &mut String {
    step.shown.hints.last_mut().unwrap_or(&mut step.shown.notes)
}

fn finish(mut step: ParsedStep, steps: &mut Vec<ParsedStep>) -> Result<(), String> {
    let fault = |why: &str| Err(format!("step {}: {why}", steps.len() + 1));
    if steps.len() == MAX_STEPS || step.shown.hints.len() > MAX_HINTS || step.goals.len() > MAX_GOALS {
        return fault(&format!("a lesson has at most {MAX_STEPS} steps, of {MAX_HINTS} hints and {MAX_GOALS} goals"));
    }
    let start = &mut step.shown.start;
    let own_source = start.source.take();
    if own_source.as_ref().is_some_and(|source| !source.language.is_empty()) {
        start.source = own_source;
    } else {
        if let Some(last) = steps.last().filter(|_| start.text.is_empty()) {
            (start.text, start.source) = (last.shown.start.text.clone(), last.shown.start.source.clone());
        }
        match (own_source, &mut start.source) {
            (Some(own), Some(inherited)) => Rc::make_mut(inherited).flags.clone_from(&own.flags),
            (Some(_), None) => return fault("`flags` needs a block `c start` or `c++ start`"),
            (None, _) => {}
        }
    }
    if let Some(kind) = step.questions.first() {
        if step.questions.len() > 1 || step.goals.iter().any(|goal| !goal.is_implicit()) {
            return fault("a `predict` question must be the only goal of its step");
        }
        step.goals.clear();
        match kind.build_question(&mut step.shown.start) {
            Ok(question) => step.shown.question = Some(question),
            Err(cause) => return fault(&cause),
        }
    }
    let needs_original = step.goals.iter().any(|goal| matches!(goal.condition, Condition::Refines(_)));
    if needs_original && !Document::new(step.get_original()).is_valid() {
        return fault("`refines` needs a valid original. Fix the starting IR, or add a block `llvm original`");
    }
    split_hints(&mut step.shown);
    step.shown.goals = step.goals.iter().map(Goal::sentence).collect();
    steps.push(step);
    Ok(())
}

fn set_up(start: &mut Playground, entry: &str) -> Result<(), String> {
    let (key, value) = entry.split_once(':').map_or((entry, ""), |(key, value)| (key.trim(), value.trim()));
    match key {
        "passes" => start.passes = parse_passes(value).map_err(|error| error.0)?,
        "flags" => value.clone_into(&mut Rc::make_mut(start.source.get_or_insert_default()).flags),
        "abi" => start.abi = Some(parse_abi(value)?),
        "llvm" => {
            let version = LlvmVersion::from_name(value.as_bytes());
            start.llvm = Some(version.ok_or_else(|| format!("LLVM version `{value}` is not supported"))?.get_number());
        }
        "function" => start.function = Some(value.trim_start_matches('@').to_owned()),
        "show" if Overlay::from_name(value).is_some() => start.overlay = Some(value.to_owned()),
        "show" => return Err(format!("there is no analysis `{value}`")),
        "compare" => {
            let parse_step = |text: &str| text.trim().parse().ok();
            let steps = value.split_once(',').and_then(|(before, after)| parse_step(before).zip(parse_step(after)));
            let (before, after) = steps.ok_or("`compare` takes two step numbers, as in `compare: 0, 1`")?;
            start.stage = Some(StepRange { before, after });
        }
        "layout" if ["text", "graph", "both"].contains(&value) => {
            value.clone_into(&mut start.screen.get_or_insert_default().layout);
        }
        "layout" => return Err(format!("there is no layout `{value}`; try `text`, `graph` or `both`")),
        "instructions" if ["shown", "hidden"].contains(&value) => {
            start.screen.get_or_insert_default().shows_instructions = Some(value == "shown");
        }
        "instructions" => return Err(format!("`instructions` is `shown` or `hidden`, not `{value}`")),
        "run" => start.call = Some(Call { arguments: split_arguments(value), ..Call::default() }),
        "check" => start.check = true,
        "disable-undef-input" => start.disable_undef_input = true,
        "loops" => start.loops = Some(Default::default()),
        "threads" => start.threads = Some(Default::default()),
        _ => return Err(format!("there is no setting `{key}`; there are {SETTINGS}")),
    }
    Ok(())
}
