//! The Threads tab: a search of the module on the right, moved on by a slice at a time, and one schedule through it.

use std::rc::Rc;

use phiddle_driver::{DriverError, Input, clamp_step_range, inst_key};
use phiddle_explore::{ExploreOptions, Explorer, Failure, Replay, ReplayEnd, ScheduleStep, Verdict};
use phiddle_interpreter::InstLocation;
use phiddle_ir::GlobalId;
use phiddle_protocol::threads::{Interleaving, Search, ThreadsQuery};
use phiddle_protocol::{CodeLocation, Note, Pass, Progress, Query, Run, RunStatus, View};
use phiddle_text::{Printer, Source};
use phiddle_verify::Verified;

use super::run::progress::format_thousands;
use super::run::source_line::prefix_position;
use crate::viewer::offsets::Offsets;

/// How much work a slice is: a few milliseconds.
const SLICE: u64 = 40_000;

/// What the search and the replay may take of the worker's memory.
const SEARCH_MEMORY: u64 = 192 << 20;
const REPLAY_MEMORY: u64 = 64 << 20;

const STEPS_SHOWN: usize = 200;
const OUTPUT_SHOWN: usize = 4 << 10;

/// The work on one module.
struct Exploration {
    module: Verified,
    /// The positions of its instructions in the source column.
    lines: Option<phiddle_llvm::LineTable>,
    /// Until it has a verdict.
    explorer: Option<Explorer>,
    search: Search,
    /// What is wrong at the end of the failing schedule.
    failure: Option<Failure>,
    replay: Replay,
    /// The moves and the point that `shown` is for.
    asked: Option<(String, Option<u32>)>,
    shown: Rc<Interleaving>,
    /// The last step's instruction, and then where the other threads stand, each with words for it.
    marks: Vec<(InstLocation, String, bool)>,
}

/// The search of the current text.
#[derive(Default)]
pub struct Threads {
    exploration: Option<Result<Box<Exploration>, String>>,
    /// The step that it searches, and the passes before that.
    step: (u32, Vec<Pass>),
    /// Whether that is of an earlier text. Even freeing it is left for a slice.
    is_stale: bool,
    slice: u32,
}

impl Threads {
    /// Notes that the text has changed.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    /// Does a slice of work if one is asked for and `may_work`, and fills in the tab's parts of the view.
    pub fn advance(
        &mut self,
        input: &mut dyn Input,
        offsets: &Offsets,
        query: &Query,
        may_work: bool,
        view: &mut View,
    ) {
        let error = |why: &str| Rc::new(Search { error: Some(why.into()), ..Search::default() });
        let Some(asked) = &query.threads else { return self.exploration = None };
        let step_count = view.steps.len() - usize::from(view.summary.pair);
        let stage = clamp_step_range(Some(view.summary.stage), step_count);
        let passes = &query.passes[..query.passes.len().min(stage.after as usize)];
        let may_work = std::mem::replace(&mut self.slice, asked.slice) != asked.slice && may_work;
        self.is_stale |= self.exploration.is_none() || self.step.0 != stage.after || self.step.1 != passes;
        if self.is_stale && may_work {
            self.exploration = None;
            self.exploration = Some(Exploration::start(input, passes, stage.after as usize).map(Box::new));
            (self.step, self.is_stale) = ((stage.after, passes.to_vec()), false);
        }
        match &mut self.exploration {
            Some(Err(why)) if !self.is_stale => view.search = error(why),
            Some(Ok(exploration)) if !self.is_stale => {
                let Some((source, _)) = input.get_parsed_module(0) else { return };
                if may_work && !asked.is_stopped {
                    exploration.search(source);
                }
                let is_shown = exploration.follow(source, asked);
                (view.search, view.interleaving) =
                    (Rc::new(exploration.status(asked.is_stopped, is_shown)), exploration.shown.clone());
                let function =
                    view.summary.function.as_ref().and_then(|name| exploration.module.module().find(&source.ctx, name));
                let marked = exploration.marks(
                    source,
                    function,
                    (stage.after == 0 && input.get_document().is_some()).then_some(offsets),
                );
                let unmarked = (stage.before != stage.after).then(|| Progress { notes: Vec::new(), ..marked.clone() });
                view.run = Rc::new(Run { sides: unmarked.into_iter().chain([marked]).collect(), ..Run::default() });
            }
            exploration => {
                // The last schedule stays in sight while the user types.
                view.interleaving = exploration
                    .iter()
                    .flatten()
                    .map(|exploration| exploration.shown.clone())
                    .next()
                    .unwrap_or_default();
                view.search = Rc::new(Search { is_busy: true, summary: "Searching…".into(), ..Search::default() });
            }
        }
    }
}

fn sentence(phrase: &str) -> String {
    let mut letters = phrase.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

impl Exploration {
    fn start(input: &mut dyn Input, passes: &[Pass], step: usize) -> Result<Self, String> {
        let module = input.build_module(passes, step, None).map_err(|error| match error {
            DriverError::InvalidInput => "The threads are explored once the errors are fixed.".to_owned(),
            error => error.to_string(),
        })?;
        let (source, _) = input.get_parsed_module(0).ok_or("There is no module.")?;
        let (ctx, settings) = (&source.ctx, ExploreOptions { memory: SEARCH_MEMORY, ..ExploreOptions::default() });
        let refused = |why: String| format!("Nothing can be explored: {why}.");
        Ok(Self {
            explorer: Some(Explorer::new(ctx, &module, settings).map_err(refused)?),
            replay: Replay::new(ctx, &module).map_err(refused)?,
            module,
            lines: input.get_line_table(step).cloned(),
            search: Search { summary: "Searching…".into(), ..Search::default() },
            failure: None,
            asked: None,
            shown: Rc::default(),
            marks: Vec::new(),
        })
    }

    fn search(&mut self, source: &Source) {
        let Some(explorer) = &mut self.explorer else { return };
        let verdict = explorer.run(&source.ctx, SLICE).cloned();
        self.search.progress = format!("{} states", format_thousands(explorer.states() as u64));
        let Some(verdict) = verdict else { return };
        self.search.summary = sentence(&format!("{}: {}", verdict.name(), verdict.message()));
        (self.search.caveats, self.explorer, self.asked) = (verdict.caveats(), None, None);
        self.search.status = match verdict {
            Verdict::Pass { .. } => RunStatus::Finished,
            Verdict::Unknown(..) => RunStatus::Undecided,
            Verdict::Fail(failure, moves) => {
                (self.search.failing, self.failure) = (Some(ScheduleStep::format_list(&moves)), Some(failure));
                RunStatus::Failed
            }
        };
    }

    fn status(&self, is_stopped: bool, is_shown: bool) -> Search {
        let mut search = Search { is_busy: !is_shown || self.explorer.is_some() && !is_stopped, ..self.search.clone() };
        if is_stopped && self.explorer.is_some() {
            (search.status, search.summary) =
                (RunStatus::Paused, "Unknown: no failure was found, but the search was stopped.".into());
        }
        search
    }

    /// Takes the replay towards the schedule that is asked for, and tells whether it is there.
    fn follow(&mut self, source: &Source, asked: &ThreadsQuery) -> bool {
        let text = asked.schedule.moves.clone().or(self.search.failing.clone()).unwrap_or_default();
        let wanted = (text, asked.schedule.at);
        if self.asked.as_ref() == Some(&wanted) {
            return true;
        }
        let (ctx, replay, moves) = (&source.ctx, &mut self.replay, Vec::from_iter(ScheduleStep::parse_list(&wanted.0)));
        replay.truncate(replay.steps().iter().zip(&moves).take_while(|(step, action)| step.action == **action).count());
        let (last, mut cut) = (replay.work() + SLICE, None);
        for &action in &moves[replay.steps().len()..] {
            if replay.work() > last {
                return false;
            } else if replay.bytes() > REPLAY_MEMORY {
                cut = Some("The schedule is too long to follow further.".to_owned());
            } else if !replay.push(ctx, action) {
                cut = Some(format!("The schedule goes on with a move that thread {} cannot make here.", action.thread));
            }
            if cut.is_some() {
                break;
            }
        }
        let failed = |failure: &Failure| {
            let text = sentence(&format!("{}: {}", failure.kind.name(), failure.message));
            (
                RunStatus::Failed,
                prefix_position(
                    ctx,
                    (self.module.module(), self.lines.as_ref()),
                    failure.stack.first().copied(),
                    &text,
                ),
            )
        };
        let ending = match replay.ending(ctx) {
            Some(ReplayEnd::Ended(status)) => {
                Some((RunStatus::Finished, format!("The program ends with status {status}.")))
            }
            Some(ReplayEnd::Failed(failure)) => Some(failed(&failure)),
            Some(ReplayEnd::Unexplored(why)) => {
                Some((RunStatus::Undecided, format!("The thread goes no further: {why}.")))
            }
            None if cut.is_some() => cut.map(|why| (RunStatus::Undecided, why)),
            // Only the search knows that threads which keep working can never finish.
            None => self.failure.as_ref().filter(|_| self.search.failing.as_ref() == Some(&wanted.0)).map(failed),
        };
        self.shown = Rc::new(Interleaving { ending, ..self.show(source, wanted.1) });
        self.asked = Some(wanted);
        true
    }

    fn show(&mut self, source: &Source, at: Option<u32>) -> Interleaving {
        let (ctx, module, replay) = (&source.ctx, self.module.module(), &mut self.replay);
        let name = |function: GlobalId| ctx.symbols.plain(ctx.global_names[function]).into_owned();
        let len = replay.steps().len();
        let at = at.map_or(len, |at| len.min(at as usize));
        let last = replay.steps()[..at].last().cloned();
        let thread = last.as_ref().map_or(0, |step| step.action.thread);
        let (candidates, scene) = (replay.list_candidates(ctx, at), replay.view_state(ctx, at, thread));

        let done = last.iter().filter_map(|it| {
            Some((it.location?, format!("thread {thread} {}", it.description.replace('`', "")), true))
        });
        let next = candidates.iter().filter(|offer| offer.step.action.choice == 0).filter_map(|offer| {
            let verb = if offer.is_blocked { "waits" } else { "is here" };
            Some((offer.step.location?, format!("thread {} {verb}", offer.step.action.thread), false))
        });
        self.marks = done.chain(next).collect();

        let mut values = Vec::new();
        if let Some(((function, own), body)) = scene.values.and_then(|it| module.body(it.0).map(|body| (it, body))) {
            let mut printer = Printer::new(ctx, module);
            printer.enter(function, body);
            values.extend(own.into_iter().take(40).map(|(value, text)| (printer.value_text(value), text)));
        }
        // The window moves in strides, so that stepping does not shift the rows.
        let first = (at / (STEPS_SHOWN / 2) * (STEPS_SHOWN / 2)).saturating_sub(STEPS_SHOWN / 4);
        let steps = (1..).zip(replay.steps()).skip(first).take(STEPS_SHOWN);
        let output = &scene.output[scene.output.floor_char_boundary(scene.output.len().saturating_sub(OUTPUT_SHOWN))..];
        Interleaving {
            moves: ScheduleStep::format_list(&Vec::from_iter(replay.steps().iter().map(|step| step.action))),
            len: len as u32,
            at: at as u32,
            thread_functions: replay
                .functions()
                .into_iter()
                .map(|function| function.map(name).unwrap_or_default())
                .collect(),
            steps: steps.map(|(number, step)| (number, step.action.thread, step.description.clone())).collect(),
            ending: None,
            candidates: candidates
                .into_iter()
                .map(|it| {
                    (
                        it.step.action.thread,
                        it.step.description,
                        (!it.is_blocked).then(|| ScheduleStep::format_list(&[it.step.action])),
                    )
                })
                .collect(),
            location: last
                .and_then(|step| step.location)
                .map(|it| CodeLocation { function: name(it.function), key: inst_key(it.inst) }),
            thread,
            values,
            memory: scene.objects,
            output: output.into(),
        }
    }

    /// The notes beside the lines of a function. `offsets` is given if the editor holds the module.
    fn marks(&self, source: &Source, function: Option<GlobalId>, offsets: Option<&Offsets>) -> Progress {
        let mut notes: Vec<Note> = Vec::new();
        for (place, text, is_next) in self.marks.iter().filter(|mark| Some(mark.0.function) == function) {
            let key = inst_key(place.inst);
            if let Some(note) = notes.iter_mut().find(|note| note.key == key) {
                note.text += &format!("; {text}");
                continue;
            }
            let span = self.module.module().body(place.function).map(|body| body[place.inst].span);
            let at =
                offsets.zip(span).map(|(offsets, span)| offsets.unit(source.body_span(place.function, span).start));
            notes.push(Note { key, at, text: text.clone(), is_next: *is_next, stops: false });
        }
        notes.sort_by_key(|note| note.at);
        Progress { standing: RunStatus::Paused, notes, ..Progress::default() }
    }
}
