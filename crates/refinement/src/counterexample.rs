//! An input on which the target does not refine the source, and what each function does on it.

use std::fmt;

use phiddle_interpreter::{Scalar, StubCall, Termination};

/// An input, with the first observable difference between the two runs.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// One argument for each parameter.
    pub arguments: Vec<Argument>,
    /// What the source does.
    pub source: Behaviour,
    /// What the target does instead.
    pub target: Behaviour,
}

/// The argument for one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The parameter's type and name, as in `i8 %x`.
    pub parameter: String,
    /// The value, in the syntax of [`phiddle_interpreter::Options::arguments`].
    pub value: String,
}

/// One observable action of a run. It displays as a predicate, as in "returns `i8 3`".
#[derive(Clone, Debug)]
pub enum Behaviour {
    /// It returns, exits or aborts.
    Terminates {
        /// Which of those.
        termination: Termination,
        /// The index and the value of the first differing word of the result, if both results print alike.
        differing_word: Option<(usize, Scalar)>,
    },
    /// It has undefined behaviour, with this message.
    Undefined(String),
    /// It makes this call to a stub, or makes none where the other run does.
    Calls(Option<StubCall>),
    /// It writes to the standard output.
    Prints {
        /// The offset of `bytes` in the output.
        offset: usize,
        /// The output around the first difference.
        bytes: Vec<u8>,
    },
    /// It returns with this byte in memory.
    Stores {
        /// The label of the variable or of the argument's buffer.
        object: String,
        /// The offset of the byte in that object.
        offset: usize,
        /// The value of the byte.
        byte: Scalar,
    },
}

/// The start of a sentence about a run on `arguments`, as in "with `i8 %x = 1`, ". It is empty if there are none.
pub fn format_arguments(arguments: &[Argument]) -> String {
    let listed: String = arguments.iter().map(|it| format!("`{} = {}`, ", it.parameter, it.value)).collect();
    if listed.is_empty() { listed } else { format!("with {listed}") }
}

fn format_scalar(scalar: &Scalar) -> String {
    match scalar.unknown {
        0 => scalar.bits.to_string(),
        _ if scalar.is_poison() => "poison".to_owned(),
        unknown if unknown & (unknown.wrapping_add(1)) == 0 && unknown >= 0xff => "undef".to_owned(),
        unknown => format!("{} with the undefined bits {unknown:#x}", scalar.bits & !unknown),
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}the source {}, but the target {}", format_arguments(&self.arguments), self.source, self.target)
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Terminates { termination, differing_word } => {
                match termination {
                    Termination::Returned { value: Some(value), .. } => write!(f, "returns `{value}`")?,
                    Termination::Exited(status) => write!(f, "exits with status {status}")?,
                    Termination::Aborted(reason) => write!(f, "aborts ({reason})")?,
                    _ => f.write_str("returns")?,
                }
                match differing_word {
                    Some((index, word)) if word.is_poison() => write!(f, " with poison in word {index}"),
                    Some((index, word)) => write!(f, " with the bits {:#x} in word {index}", word.bits),
                    None => Ok(()),
                }
            }
            Self::Undefined(message) => write!(f, "has undefined behaviour: {message}"),
            Self::Calls(Some(StubCall { callee, arguments, .. })) => {
                write!(f, "calls `{callee}({})`", arguments.iter().map(format_scalar).collect::<Vec<_>>().join(", "))
            }
            Self::Calls(None) => f.write_str("makes no such call"),
            Self::Prints { offset, bytes } => {
                write!(f, "prints \"{}{}\"", if *offset > 0 { "…" } else { "" }, bytes.escape_ascii())
            }
            Self::Stores { object, offset, byte } => {
                write!(f, "leaves {} in byte {offset} of {object}", format_scalar(byte))
            }
        }
    }
}
