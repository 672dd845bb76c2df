//! Why a check has no proof, no test or no verdict.

#![allow(missing_docs, reason = "the message of each variant documents it")]

use phiddle_text::count;
use thiserror::Error;

use crate::counterexample::{Argument, format_arguments};

/// The maximum number of names that [`format_names`] lists.
const MAX_LISTED_NAMES: usize = 5;

/// Why the verdict is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum UnknownReason {
    #[error("the source or the target is only a declaration")]
    Declaration,
    #[error("the source does not define it")]
    MissingFromSource,
    #[error("the target does not define it")]
    MissingFromTarget,
    #[error("the two modules define it differently")]
    DefinitionChanged,
    #[error("the two modules define the type `{0}` differently")]
    NamedTypeChanged(String),
    #[error("the function types differ: `{0}` in the source and `{1}` in the target")]
    SignatureChanged(String, String),
    #[error("there is no proof, as {0}; and no test, as {1}")]
    Untested(ProofError, SkipReason),
    #[error("the solver found a candidate counterexample that the interpreter did not reproduce")]
    NotReproduced,
    /// It holds the parameter, if the `undef` input is an argument.
    #[error(
        "the solver found a candidate counterexample in which {} is `undef`, so that each use may see another value. \
         The target refines the source if no input is `undef`: add `noundef`, or disable `undef` inputs",
        .0.as_ref().map_or("a loaded value or a call's result".into(), |parameter| format!("`{parameter}`"))
    )]
    UndefInput(Option<String>),
    #[error(
        "{}the source terminates within {}, but the target {}: {error}",
        format_arguments(.arguments),
        count(*.source_steps, "step"),
        if matches!(.error, RunError::Timeout(_) | RunError::Limit(_)) { "does not terminate" } else { "cannot be run" }
    )]
    TargetIncomplete { arguments: Vec<Argument>, source_steps: u64, error: RunError },
    #[error("some runs differ, but the source may allow that: {0}")]
    Unconfirmed(Ambiguity),
}

/// Why the encoding or the solver gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum ProofError {
    #[error("the prover does not support {0}")]
    Unsupported(String),
    #[error("the prover timed out")]
    EncodingTimeout,
    #[error("the solver timed out")]
    SolverTimeout,
    #[error("the formula is too large")]
    FormulaTooLarge,
    #[error("the prover found no invariant that relates the iterations of the source to those of the target")]
    NoSimulation,
    #[error("{0} with `undef` inputs, though it has a proof without them")]
    WithUndefInputs(Box<ProofError>),
}

/// Why a run in the interpreter did not terminate.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum RunError {
    #[error("the check timed out after {0} steps")]
    Timeout(u64),
    /// It holds the message of [`phiddle_interpreter::Termination::Limit`].
    #[error("{0}")]
    Limit(String),
    #[error("the interpreter does not support {0}")]
    Unsupported(String),
    /// It holds the interpreter's message about the arguments.
    #[error("{0}")]
    InvalidArguments(String),
}

/// Why an input does not count as a test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Error)]
pub enum SkipReason {
    #[default]
    #[error("no input satisfied the attributes of the parameters")]
    ParameterAttributes,
    #[error("the source has undefined behaviour on every input that was tried")]
    SourceUndefined,
    #[error("the check timed out")]
    Timeout,
    #[error(transparent)]
    SourceIncomplete(RunError),
}

/// Why a difference between two runs is not a counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Ambiguity {
    #[error("the source has local linkage, so its callers may never pass such arguments, or may ignore the difference")]
    LocalLinkage,
    #[error("the source makes a nondeterministic choice, as `freeze` and the C library do")]
    Choice,
    #[error("the differing values print as the same text")]
    SameText,
    #[error("the source depends on the addresses of objects")]
    AddressDependence,
    #[error("the two modules have different data layouts")]
    DataLayouts,
    #[error("the source's flags or intrinsics allow several results")]
    SeveralResults,
    #[error("the checker does not model a type, an instruction, a flag or an attribute that was executed")]
    Unmodelled,
    #[error("a value whose width is not a multiple of 8 bits is loaded or stored")]
    PartialBytes,
    #[error("the source uses a constant expression, a block address or inline assembly")]
    UnsupportedConstant,
    #[error("the source compares addresses")]
    AddressComparison,
    #[error("the source stores the padding of a struct")]
    StoredPadding,
    #[error("the source stores an address")]
    StoredAddress,
    #[error("the source passes addresses inside aggregates or vectors")]
    NestedAddress,
    #[error("the sign and payload of a NaN are nondeterministic")]
    NanBits,
    #[error("the source has an attribute or metadata that the interpreter does not check")]
    UncheckedAssumption,
    #[error("the target uses undefined bits, which the interpreter over-approximates")]
    UndefinedBits,
    #[error("the target violates a precondition of the C library that LLVM relaxes")]
    LibraryPrecondition,
    #[error("a volatile access in the target may be valid at any address")]
    VolatileAccess,
}

/// The first few `names` as code, and the number of the others.
pub fn format_names(names: &[String]) -> String {
    let (listed, others) = names.split_at(names.len().min(MAX_LISTED_NAMES));
    let listed = format!("`{}`", listed.join("`, `"));
    if others.is_empty() { listed } else { format!("{listed} and {} more", others.len()) }
}
