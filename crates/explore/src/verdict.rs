//! The results of a search.

use phiddle_interpreter::InstLocation;
use phiddle_interpreter::threads::ThreadStop;
use phiddle_ir::Ordering;
use phiddle_text::count;

use crate::schedule::ScheduleStep;

/// The outcome of one execution.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The program ends.
    Ended {
        /// What `main` returned or `exit` was given.
        status: i32,
        /// What it has printed.
        output: String,
    },
    /// It aborts, with this message.
    Aborted(String),
    /// Its behaviour is undefined.
    Undefined,
    /// It deadlocks: its threads block or spin for ever.
    Deadlocked,
    /// It never terminates, though it keeps having effects.
    Nonterminating,
}

/// The kind of a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An assertion fails, or the program aborts.
    Aborted,
    /// The behaviour is undefined.
    Undefined,
    /// The threads that are left wait or spin for ever.
    Deadlock,
    /// The threads keep working, but can never finish, though in other runs they do.
    Livelock,
}

impl FailureKind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["aborted", "undefined behaviour", "deadlock", "livelock"][self as usize]
    }
}

/// A property violation. In its messages, code stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Its kind.
    pub kind: FailureKind,
    /// What happened.
    pub message: String,
    /// The instruction, and then the calls that led to it. It is empty where no one thread is at fault.
    pub stack: Vec<InstLocation>,
    /// The earlier instruction that made the poison or freed the memory, with a description.
    pub origin: Option<(InstLocation, String)>,
}

impl Failure {
    /// The failure that `stop` is, if it is an abort or undefined behaviour.
    pub(crate) fn from_stop(stop: &ThreadStop) -> Option<Self> {
        let (kind, message, stack, origin) = match stop {
            ThreadStop::Aborted(message, stack) => (FailureKind::Aborted, message, stack, None),
            ThreadStop::Undefined(it) => (FailureKind::Undefined, &it.message, &it.stack, it.origin.as_ref()),
            ThreadStop::Unexplored(..) | ThreadStop::AssumptionFailed => return None,
        };
        let origin = origin.map(|origin| (origin.location, origin.message.clone()));
        Some(Self { kind, message: message.clone(), stack: stack.clone(), origin })
    }
}

/// The verdict of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every state was explored, and none fails.
    Pass {
        /// The memory model under which that holds.
        model: &'static str,
        /// The orderings that were run as if they were `seq_cst`, each with how many instructions ask for it.
        weak_orderings: Vec<(Ordering, usize)>,
        /// Whether any run ends.
        ends: bool,
    },
    /// This failure occurs on this schedule.
    Fail(Failure, Vec<ScheduleStep>),
    /// No explored state fails. The search is incomplete for this reason, at this instruction.
    Unknown(String, Option<InstLocation>),
}

impl Verdict {
    /// `pass`, `record_failure` or `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass { .. } => "pass",
            Self::Fail(..) => "fail",
            Self::Unknown(..) => "unknown",
        }
    }

    /// The verdict in a phrase.
    pub fn message(&self) -> String {
        match self {
            Self::Pass { model, .. } => format!("no interleaving fails under {model}"),
            Self::Fail(failure, _) => failure.message.clone(),
            Self::Unknown(reason, _) => format!("no failure was found, but {reason}"),
        }
    }

    /// The limits of a passing verdict, as sentences.
    pub fn caveats(&self) -> Vec<String> {
        let Self::Pass { weak_orderings, ends, .. } = self else { return Vec::new() };
        let listed: Vec<_> =
            weak_orderings.iter().map(|(name, uses)| format!("`{name}` ({})", count(*uses, "instruction"))).collect();
        let orderings = format!(
            "Weaker orderings were run as `seq_cst`, so the reorderings that they allow were not explored: {}.",
            listed.join(", ")
        );
        let endless = "No execution terminates: each one loops for ever, or fails an assumption.";
        [(!weak_orderings.is_empty()).then_some(orderings), (!ends).then(|| endless.into())]
            .into_iter()
            .flatten()
            .collect()
    }
}
