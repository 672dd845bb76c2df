//! How a command ends.

use phiddle_core::commands::CommandError;

/// Why a command does not answer yes.
pub enum Failure {
    /// The answer is no, and the reasons have been shown.
    No,
    /// The command exits with this status, and has nothing more to print.
    Status(u8),
    /// The call is invalid, or a file cannot be read or written.
    Usage(String),
}

pub type Outcome = Result<(), Failure>;

/// The exit status of a command that cannot decide.
pub const UNDECIDED: Failure = Failure::Status(3);

impl From<CommandError> for Failure {
    fn from(error: CommandError) -> Self {
        Self::Usage(error.to_string())
    }
}
