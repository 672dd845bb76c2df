//! A pair that stays wrong.
//!
//! Nearly any edit of one function makes a pair wrong, so a verdict alone would not keep the fault. A candidate must
//! differ in the same way on the original counterexample, and its own counterexample must be one of the original pair.
//! An edit of one function must also be unable to add a difference.

use std::cell::Cell;

use phiddle_interpreter::{Limits, Options, Termination};
use phiddle_ir::{GlobalId, Value};
use phiddle_refinement::{Argument, Behaviour, CheckOptions, Counterexample, RefinementChecker, Verdict};
use phiddle_text::Printer;
use phiddle_verify::{Document, Verified};

use super::undefined::mask_names;
use super::{Candidate, Fault, Oracle, run_module};
use crate::merge::{TARGET_SUFFIX, merge_modules};
use crate::search::Monitor;
use crate::subject::{Evidence, Subject};

/// How often a check may poll its budget. Polls stand in for time, so that the result does not depend on the machine.
const SEARCH_POLLS: u32 = 200_000;
const QUICK_POLLS: u32 = 500;
/// The most steps of the runs that give the values of a counterexample.
const MAX_STEPS: u64 = 2_000_000;

const TIMEOUT_REASON: &str = "no counterexample was found before the timeout";

/// A valid module.
struct Side<'a>(&'a Document, Verified);

struct PairOracle {
    original: Document,
    /// The names of the source and the target.
    names: [String; 2],
    options: CheckOptions,
    counterexample: Counterexample,
}

impl<'a> Side<'a> {
    fn new(document: &'a Document) -> Option<Self> {
        Some(Self(document, document.verified()?))
    }

    fn find_function(&self, name: &str) -> Option<GlobalId> {
        self.1.find(self.0.ctx(), name).filter(|&function| self.0.module().body(function).is_some())
    }

    fn list_names(&self) -> impl Iterator<Item = String> {
        let ctx = self.0.ctx();
        self.0.module().bodies().map(|body| ctx.symbols.plain(ctx.global_names[body.0]).into_owned())
    }

    /// The functions to search for a counterexample, or only `function`, each with a budget. All get a quick check
    /// first, so that a hard proof does not hide an easy counterexample.
    fn schedule_checks(&self, function: Option<&str>) -> impl Iterator<Item = (String, u32)> {
        let list_selected =
            move || self.list_names().filter(move |name| function.is_none_or(|function| function == name));
        [QUICK_POLLS, SEARCH_POLLS].into_iter().flat_map(move |polls| list_selected().map(move |name| (name, polls)))
    }

    fn create_checker<'b>(&'b self, target: &'b Side<'_>, options: CheckOptions) -> RefinementChecker<'b> {
        RefinementChecker::new((self.0.ctx(), &self.1), (target.0.ctx(), &target.1), options)
    }

    /// For each parameter of `function`, the first of `arguments` that is for a parameter of its type and name.
    fn select_arguments(&self, function: GlobalId, arguments: &[&[Argument]]) -> Option<Vec<String>> {
        let (ctx, module) = (self.0.ctx(), self.0.module());
        let (body, mut printer) = (module.body(function)?, Printer::new(ctx, module));
        printer.enter(function, body);
        let select = |index: usize| {
            let name = printer.value_text(Value::param(index));
            let parameter = format!("{} {name}", Printer::type_text(ctx, body.params[index].ty));
            arguments.iter().copied().flatten().find(|it| it.parameter == parameter).map(|it| it.value.clone())
        };
        (0..body.params.len()).map(select).collect()
    }
}

fn check_pair(checker: &RefinementChecker<'_>, pair: [GlobalId; 2], max_polls: u32, monitor: &dyn Monitor) -> Verdict {
    let poll_count = Cell::new(0);
    let budget = || {
        poll_count.set(poll_count.get() + 1);
        if monitor.is_timed_out() { f64::INFINITY } else { f64::from(poll_count.get()) / f64::from(max_polls) }
    };
    checker.check_function(pair[0], pair[1], &budget).verdict
}

fn get_counterexample(verdict: Verdict) -> Option<Counterexample> {
    if let Verdict::Wrong(counterexample) = verdict { Some(*counterexample) } else { None }
}

/// What a function does, without the values.
fn classify_behaviour(behaviour: &Behaviour) -> String {
    let text = behaviour.to_string();
    let taint = ["poison", "undef"].into_iter().find(|word| text.contains(word)).unwrap_or_default();
    match behaviour {
        Behaviour::Undefined(message) => mask_names(message).replace(|it: char| it.is_ascii_digit(), ""),
        Behaviour::Terminates { termination: Termination::Returned { .. }, .. } => format!("returns {taint}"),
        Behaviour::Terminates { .. } => "exits".to_owned(),
        Behaviour::Calls(call) => format!("calls {:?} {taint}", call.as_ref().map(|call| &call.callee)),
        Behaviour::Prints { .. } => "prints".to_owned(),
        Behaviour::Stores { .. } => format!("stores {taint}"),
    }
}

fn is_same_kind(first: &Counterexample, second: &Counterexample) -> bool {
    classify_behaviour(&first.target) == classify_behaviour(&second.target)
}

impl Fault {
    /// The first `@src…` of `document` that its `@tgt…` does not refine. With `function`, only the source of that name
    /// is checked. The error is a phrase that says why there is none.
    pub fn find_wrong_pair(
        document: &Document,
        function: Option<&str>,
        options: CheckOptions,
        monitor: &dyn Monitor,
    ) -> Result<Self, String> {
        let side = Side::new(document).ok_or("the module is not valid")?;
        let (checker, mut reason) = (side.create_checker(&side, options), "there is no pair of `@src` and `@tgt`");
        for (source, max_polls) in side.schedule_checks(function) {
            let Some(target) = source.strip_prefix("src").map(|suffix| format!("tgt{suffix}")) else { continue };
            let Some(pair) = side.find_function(&source).zip(side.find_function(&target)) else { continue };
            if monitor.is_timed_out() {
                break;
            }
            reason = "no counterexample was found for any pair";
            let Some(counterexample) = get_counterexample(check_pair(&checker, pair.into(), max_polls, monitor)) else {
                continue;
            };
            let copy = || Document::with_version(document.text(), document.get_pinned_version());
            let oracle = PairOracle { original: copy(), names: [source, target], options, counterexample };
            let document = copy();
            let evidence =
                Side::new(&document).and_then(|side| oracle.collect_evidence(&side, monitor)).ok_or(reason)?;
            return Ok(Self { document, evidence, oracle: Box::new(oracle) });
        }
        Err(if monitor.is_timed_out() { TIMEOUT_REASON } else { reason }.to_owned())
    }

    /// The first function of `source` that the function of the same name in `target` does not refine, as `@src` and
    /// `@tgt` of one module. With `function`, only that one is checked. The error is a phrase that says why there is none.
    pub fn find_wrong_function(
        [source, target]: [&Document; 2],
        function: Option<&str>,
        options: CheckOptions,
        monitor: &dyn Monitor,
    ) -> Result<Self, String> {
        let (source, target) = Side::new(source).zip(Side::new(target)).ok_or("a module is not valid")?;
        let checker = source.create_checker(&target, options);
        let mut reason = function.map_or("the modules define no function of the same name".to_owned(), |name| {
            format!("the modules do not both define `@{name}`")
        });
        let mut unmerged = None;
        for (name, max_polls) in source.schedule_checks(function) {
            let Some(pair) = source.find_function(&name).zip(target.find_function(&name)) else { continue };
            if monitor.is_timed_out() {
                return Err(TIMEOUT_REASON.to_owned());
            }
            reason = "no counterexample was found for any function".to_owned();
            if get_counterexample(check_pair(&checker, pair.into(), max_polls, monitor)).is_none() {
                continue;
            }
            for copies_callees in [false, true] {
                let text = merge_modules([source.0, target.0], pair.0, copies_callees);
                let merged = Document::with_version(text, source.0.get_pinned_version());
                if let Ok(fault) = Self::find_wrong_pair(&merged, Some("src"), options, monitor) {
                    return Ok(fault);
                }
            }
            unmerged.get_or_insert(name);
        }
        Err(unmerged.map_or(reason, |name| {
            format!("`@{name}` is wrong, but not once both versions share the variables and declarations of the source")
        }))
    }
}

impl PairOracle {
    fn find_pair(&self, side: &Side<'_>) -> Option<[GlobalId; 2]> {
        Some([side.find_function(&self.names[0])?, side.find_function(&self.names[1])?])
    }

    /// How the pair in `side` differs on `arguments`. A parameter that they lack gets its original argument.
    fn compare_on(&self, side: &Side<'_>, arguments: &[Argument]) -> Option<Counterexample> {
        let [source, target] = self.find_pair(side)?;
        let arguments = side.select_arguments(source, &[arguments, &self.counterexample.arguments])?;
        side.create_checker(side, self.options).check_input(source, target, arguments)
    }

    fn differs_on(&self, side: &Side<'_>, arguments: &[Argument]) -> bool {
        self.compare_on(side, arguments).is_some_and(|found| is_same_kind(&found, &self.counterexample))
    }

    fn find_counterexample(&self, side: &Side<'_>, monitor: &dyn Monitor) -> Option<Counterexample> {
        let checker = side.create_checker(side, self.options);
        get_counterexample(check_pair(&checker, self.find_pair(side)?, SEARCH_POLLS, monitor))
    }

    fn collect_evidence(&self, side: &Side<'_>, monitor: &dyn Monitor) -> Option<Evidence> {
        let pair = self.find_pair(side)?;
        let arguments = side.select_arguments(pair[0], &[&self.counterexample.arguments])?;
        let run = |name: &String| {
            let (function, arguments) = (name.clone(), arguments.clone());
            let limits = Limits { steps: MAX_STEPS, ..Limits::default() };
            let options = Options { function, arguments, has_stubs: true, limits, ..Options::default() };
            run_module((side.0, &side.1), options, &[], monitor).ok()
        };
        let find_copy = |name: String| Some([side.find_function(&name)?, side.find_function(&(name + TARGET_SUFFIX))?]);
        Some(Evidence {
            entry_functions: pair.to_vec(),
            function_pairs: [pair].into_iter().chain(side.list_names().filter_map(find_copy)).collect(),
            runs: self.names.iter().filter_map(run).collect(),
            forbids_null: self.counterexample.target.to_string().contains("null"),
            ..Evidence::default()
        })
    }

    /// Whether each source function of `side` allows all that its previous version did, and each target function does
    /// no more than its previous version. Then the edits have added no counterexample.
    fn adds_no_difference(&self, side: &Side<'_>, previous: &Subject, monitor: &dyn Monitor) -> bool {
        let Some(old) = Side::new(&previous.document) else { return false };
        let checkers = [side.create_checker(&old, self.options), old.create_checker(side, self.options)];
        let is_safe = |(index, &function): (usize, &GlobalId)| {
            let name = old.0.ctx().symbols.plain(old.0.ctx().global_names[function]);
            side.find_function(&name).is_none_or(|edited| {
                let pair = if index == 0 { [edited, function] } else { [function, edited] };
                let verdict = check_pair(&checkers[index], pair, QUICK_POLLS, monitor);
                matches!(verdict, Verdict::Proved | Verdict::Tested { .. })
            })
        };
        previous.evidence.function_pairs.iter().all(|pair| pair.iter().enumerate().all(is_safe))
    }
}

impl Oracle for PairOracle {
    fn test(&self, candidate: Candidate<'_>, monitor: &dyn Monitor) -> Option<Evidence> {
        let side = Side::new(candidate.document).filter(|side| self.differs_on(side, &[]))?;
        let found = self.find_counterexample(&side, monitor)?;
        let is_same_fault = is_same_kind(&found, &self.counterexample)
            && self.differs_on(&Side::new(&self.original)?, &found.arguments)
            && (!candidate.is_one_sided || self.adds_no_difference(&side, candidate.previous, monitor));
        // A check that the timeout cut short has not shown anything.
        (is_same_fault && !monitor.is_timed_out()).then(|| self.collect_evidence(&side, monitor))?
    }

    fn describe(&self, subject: &Subject) -> String {
        let found = Side::new(&subject.document).and_then(|side| self.compare_on(&side, &[]));
        found.as_ref().unwrap_or(&self.counterexample).to_string()
    }
}
