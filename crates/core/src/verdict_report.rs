//! Converts the refinement checker's typed results to the protocol's messages.

use phiddle_protocol::check;
use phiddle_refinement::{CheckResult, Verdict};

/// The protocol's form of `result`.
pub(crate) fn report_verdict(result: CheckResult) -> check::Verdict {
    let message = result.to_string();
    match result.verdict {
        Verdict::Proved => check::Verdict::Proved { message, changed_callees: result.changed_callees },
        Verdict::Wrong(counterexample) => check::Verdict::Wrong(check::Counterexample {
            message,
            source: counterexample.source.to_string(),
            target: counterexample.target.to_string(),
            arguments: counterexample.arguments.into_iter().map(|it| (it.parameter, it.value)).collect(),
        }),
        Verdict::Tested { input_count, .. } => check::Verdict::Tested { message, inputs: input_count },
        Verdict::Unknown(_) => check::Verdict::Unknown(message),
    }
}
