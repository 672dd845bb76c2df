//! Runs verified IR, and says where its behaviour is undefined.
//!
//! [`semantics`] is the one place that says what an instruction means. An [`Interpreter`] adds memory, calls and a
//! small C library; it touches no file, network or clock, so a run can be repeated exactly, and that is how a
//! [`Debugger`] steps backwards. [`threads`] runs the threads of a program step by step, for a model checker.

mod debugger;
mod execution;
mod expected_value;
mod literal;
mod memory;
mod profile;
mod provenance;
pub mod semantics;
mod type_layout;
mod value;
mod value_parser;

pub use debugger::{Debugger, StepCommand};
pub use execution::{
    EdgeCount, InstLocation, Interpreter, Limits, Observation, Options, StopReason, Stream, StubCall, Termination,
    UbOrigin, UbReport, default_entry, globals_in, is_library_function, threads, variables_in_reach,
};
pub use expected_value::ExpectedValue;
pub use profile::{profile_edits, weights_edit};
pub use type_layout::TypeLayouts;
pub use value::{Cause, EvalError, Origin, Scalar};
pub use value_parser::split_list;
